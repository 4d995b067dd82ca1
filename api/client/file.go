package client

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"searchd/api/collection"
	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/loaders"
)

const (
	keyName    = "id"
	vectorName = "embedding"
	// A string column is text if some value has this many words, and else a keyword.
	wordsOfText = 5
)

// file is a file to load, and the columns that its first rows show.
type file struct {
	Input
	format  collection.FileFormat
	stated  loaders.Stated
	columns []types.Field
	unclear error // why no collection can be made from it; one that exists tells a header by its names
}

func inspect(input Input, stated loaders.Stated) (*file, error) {
	name, err := loaders.FormatOfPath(input.Name)
	if err != nil {
		return nil, err
	}
	formats := collection.FileFormats()
	i := slices.IndexFunc(formats, func(f collection.FileFormat) bool { return f.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("a %s file cannot be loaded into a collection", name)
	}
	f := &file{Input: input, format: formats[i], stated: stated}
	takeColumns := func(r loaders.Reader) error {
		f.columns = r.Header()
		return nil
	}
	if err = f.read(takeColumns); errors.Is(err, loaders.ErrUnclearHeader) {
		if f.unclear, f.stated.Header = err, new(true); f.read(takeColumns) == nil {
			return f, nil
		}
	}
	return f, err
}

func (f *file) read(use func(loaders.Reader) error) error {
	source, release, err := f.Open()
	if err != nil {
		return err
	}
	defer release()
	reader, err := loaders.NewReader(f.format.Name, io.NewSectionReader(source, 0, f.Size), loaders.ReadOptions{Handmade: true, Stated: f.stated})
	if err != nil {
		return err
	}
	defer reader.Close()
	return use(reader)
}

// body returns what to send of the open file, and its length.
func (f *file) body(source io.ReaderAt) (io.Reader, int64, error) {
	whole := io.NewSectionReader(source, 0, f.Size)
	if f.format.Name == "Parquet" {
		return loaders.ParquetInPieces(whole)
	}
	return whole, f.Size, nil
}

// isPositional reports whether the columns have no names but those that inference gave them.
func (f *file) isPositional() bool {
	for i, c := range f.columns {
		if c.Name != "c"+strconv.Itoa(i+1) {
			return false
		}
	}
	return true
}

// definition returns a collection that can hold the file.
func (f *file) definition(metric string) (d collection.Definition, err error) {
	if f.unclear != nil {
		return d, f.unclear
	}
	var sample column.Block
	err = f.read(func(r loaders.Reader) (err error) {
		sample, err = r.Next()
		return err
	})
	if errors.Is(err, io.EOF) {
		return d, errors.New("the file has no rows to make a collection from")
	} else if code := errcode.Of(err); code == errcode.CannotParseNumber || code == errcode.CannotParseDate || code == errcode.CannotParseDateTime {
		return d, fmt.Errorf("%w; to keep the column as text, create the collection first", err)
	} else if err != nil {
		return d, err
	}
	if i := slices.IndexFunc(f.columns, isKey); i >= 0 {
		d.Key = f.columns[i].Name
	} else {
		d.Fields = collection.Fields{{Name: keyName, FieldSpec: collection.FieldSpec{Type: "uint64"}}}
	}
	for i, c := range f.columns {
		if f.format.VectorsOnly {
			c.Name = vectorName
		} else if c.Name == "" { // the index column that pandas writes
			continue
		}
		spec, err := specOf(c, sample.Columns[i], metric)
		if err != nil {
			return d, fmt.Errorf("column %s: %w", c.Name, err)
		}
		d.Fields = append(d.Fields, collection.NamedField{Name: c.Name, FieldSpec: spec})
	}
	return d, nil
}

func isKey(c types.Field) bool { return strings.EqualFold(c.Name, keyName) }

func specOf(c types.Field, sample column.Column, metric string) (spec collection.FieldSpec, err error) {
	if dimensions := dimensionsOf(c, column.Flatten(sample)); dimensions > 0 {
		return collection.FieldSpec{Type: collection.Vector, VectorSpec: collection.VectorSpec{Dimensions: dimensions, Metric: metric}}, nil
	}
	t := c.Type.NotNull()
	sample, _ = column.SplitNulls(column.Flatten(sample))
	if _, spec.Array = sample.(*column.Array); spec.Array {
		t = t.Elem.NotNull()
	}
	switch spec.Type = collection.TypeOf(t); {
	case t.Kind == types.KindNothing:
		spec.Type = collection.Keyword
	case isKey(c) && t.IsFloat(): // pandas and spreadsheets write 1 as 1.0
		spec.Type = "int64"
	case spec.Type == "other":
		return spec, fmt.Errorf("no field can hold %s: create the table in SQL first", c.Type)
	case spec.Type == collection.Keyword && !spec.Array && !isKey(c) && isProse(sample.(*column.Strings)):
		spec.Type = collection.Text
	}
	return spec, nil
}

// dimensionsOf is 0 unless the column holds vectors: floats whose rows have one length or, if its name
// says so, any lists of numbers, even written as text.
func dimensionsOf(c types.Field, sample column.Flat) int {
	if name := strings.ToLower(c.Name); !strings.Contains(name, "embedding") && !strings.Contains(name, "vector") {
		if rows, ok := sample.(*column.Array); ok && c.Type.Elem.NotNull().IsFloat() && rows.Offsets.FirstUneven(rows.Offsets.Length(0)) < 0 {
			return rows.Offsets.Length(0)
		}
		return 0
	}
	asVector := types.Array(types.Nullable(types.Float64))
	spell, parse := text.NewPrinter(c.Type, sample, text.Raw), text.NewParser(asVector, text.Raw)
	for row := range sample.Len() {
		if vector := column.New(asVector).(*column.Array); parse(vector, spell(nil, row)) == nil && vector.Elems.Len() > 0 {
			return vector.Elems.Len()
		}
	}
	return 0
}

func isProse(values *column.Strings) bool {
	for row := range values.Len() {
		if bytes.Count(values.At(row), []byte(" ")) >= wordsOfText-1 {
			return true
		}
	}
	return false
}
