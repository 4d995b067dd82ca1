// Package loaders reads and writes rows in ClickHouse's formats and in the files that vectors come in.
//
// Every reader streams: it holds one block and one row, page or record batch of its input, and refuses
// a length past its limits before allocating it. Each format is declared beside its code.
package loaders

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/suggest"
)

// Format declares a way of writing rows down.
type Format struct {
	Name        string
	Aliases     []string
	Doc         string
	ContentType string
	// Whether the writer prints Progress, and Statistics.Exception.
	ShowsProgress, ShowsErrors bool

	extensions []string
	verbatim   bool // may start with any bytes, so they cannot tell that it is compressed
	read       func(in *input, o ReadOptions) (Reader, error)
	write      func(header []types.Field, o WriteOptions) encoder
}

// CanRead reports whether NewReader accepts the format.
func (f *Format) CanRead() bool { return f.read != nil }

// CanWrite reports whether NewWriter accepts the format.
func (f *Format) CanWrite() bool { return f.write != nil }

const (
	plainText   = "text/plain; charset=UTF-8"
	octetStream = "application/octet-stream"
)

var formats = slices.Concat(tsvFormats(), csvFormats(), jsonFormats(), lineFormats(), prettyFormats(), vecsFormats(),
	rowBinaryFormats(), customFormats(), []*Format{nativeFormat, rawFormat, xmlFormat},
	[]*Format{valuesFormat, verticalFormat, nullFormat, parquetFormat, arrowFormat, arrowStreamFormat, npyFormat})

// missingFormats are ClickHouse's other formats, in lower case.
const missingFormats = `avro avroconfluent bsoneachrow buffers capnproto dwarf form geojson hash msgpack mysqldump
	mysqlwire odbcdriver2 one orc parquetmetadata png postgresqlwire prometheus protobuf protobuflist protobufsingle
	regexp sqlinsert template templateignorespaces`

var formatsByName = sync.OnceValue(func() map[string]*Format {
	byName := map[string]*Format{}
	for _, f := range formats {
		for _, name := range append([]string{f.Name}, f.Aliases...) {
			byName[name], byName[strings.ToLower(name)] = f, f
		}
	}
	return byName
})

// Formats returns every supported format.
func Formats() []*Format { return slices.Clone(formats) }

// Lookup finds a format by its name or an alias, in any letter case.
func Lookup(name string) (*Format, error) {
	if f := formatsByName()[name]; f != nil {
		return f, nil
	}
	lower := strings.ToLower(name)
	if f := formatsByName()[lower]; f != nil {
		return f, nil
	}
	if slices.Contains(strings.Fields(missingFormats), lower) {
		return nil, errcode.NotImplemented.Errorf("the format %s is not supported", name)
	}
	var known []string
	for _, f := range formats {
		known = append(known, f.Name)
	}
	return nil, errcode.UnknownFormat.Errorf("unknown format %s%s", name, suggest.Hint(name, known))
}

// FormatOfPath returns the format that a file's name stands for, looking past an ending such as .gz.
func FormatOfPath(path string) (string, error) {
	name := strings.ToLower(path)
	if ending := filepath.Ext(name); slices.ContainsFunc(codecs, func(c codec) bool { return slices.Contains(c.extensions, ending) }) {
		name = strings.TrimSuffix(name, ending)
	}
	var known []string
	for _, f := range formats {
		if slices.Contains(f.extensions, filepath.Ext(name)) {
			return f.Name, nil
		}
		known = append(known, f.extensions...)
	}
	return "", errcode.UnknownFormat.Errorf("cannot tell the format of %s: its name ends in none of %s", path, strings.Join(known, " "))
}

// headerRows is how many lines precede the data: none, the names, or the names and the types.
type headerRows int

const (
	noHeader headerRows = iota
	withNames
	withNamesAndTypes
)

// withHeaders declares a format and its WithNames and WithNamesAndTypes variants.
func withHeaders(declare func(headerRows) Format) (family []*Format) {
	base := declare(noHeader)
	for i, variant := range []struct{ suffix, doc string }{
		{"WithNames", " after a line of column names."},
		{"WithNamesAndTypes", " after a line of column names and a line of types."},
	} {
		f := declare(headerRows(i + 1))
		f.Name, f.Doc, f.Aliases, f.extensions = base.Name+variant.suffix, base.Name+variant.doc, nil, nil
		for _, alias := range base.Aliases {
			f.Aliases = append(f.Aliases, alias+variant.suffix)
		}
		family = append(family, &f)
	}
	return append([]*Format{&base}, family...)
}
