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
	columns []types.Field
}

func inspect(input Input) (*file, error) {
	name, err := loaders.FormatOfPath(input.Name)
	if err != nil {
		return nil, err
	}
	formats := collection.FileFormats()
	i := slices.IndexFunc(formats, func(f collection.FileFormat) bool { return f.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("a %s file cannot be loaded into a collection", name)
	}
	f := &file{Input: input, format: formats[i]}
	return f, f.read(func(r loaders.Reader) error {
		f.columns = r.Header()
		return nil
	})
}

func (f *file) read(use func(loaders.Reader) error) error {
	source, release, err := f.Open()
	if err != nil {
		return err
	}
	defer release()
	reader, err := loaders.NewReader(f.format.Name, io.NewSectionReader(source, 0, f.Size), loaders.ReadOptions{Handmade: true})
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
	var sample column.Block
	err = f.read(func(r loaders.Reader) (err error) {
		sample, err = r.Next()
		return err
	})
	if errors.Is(err, io.EOF) {
		return d, errors.New("the file has no rows to make a collection from")
	} else if code := errcode.Of(err); code == errcode.CannotParseNumber || code == errcode.CannotParseDateTime {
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
	t := c.Type.NotNull()
	sample, _ = column.SplitNulls(column.Flatten(sample))
	if array, ok := sample.(*column.Array); ok {
		t, spec.Array = t.Elem.NotNull(), true
		if dimensions := array.Offsets.Length(0); isVector(c.Name, t, array) {
			return collection.FieldSpec{Type: collection.Vector, VectorSpec: collection.VectorSpec{Dimensions: dimensions, Metric: metric}}, nil
		}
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

// isVector takes numbers for a vector if their name says so, and floats if their rows have one length.
func isVector(name string, element *types.Type, rows *column.Array) bool {
	name, length := strings.ToLower(name), rows.Offsets.Length(0)
	isNamed := strings.Contains(name, "embedding") || strings.Contains(name, "vector")
	return length > 0 && (isNamed && element.IsNumber() || element.IsFloat() && rows.Offsets.FirstUneven(length) < 0)
}

func isProse(values *column.Strings) bool {
	for row := range values.Len() {
		if bytes.Count(values.At(row), []byte(" ")) >= wordsOfText-1 {
			return true
		}
	}
	return false
}
