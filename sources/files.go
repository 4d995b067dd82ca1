package sources

import (
	"bufio"
	"context"
	"errors"
	"io"
	"iter"
	"path"
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/loaders"
	"searchd/sources/scan"
	"searchd/sources/store"
	"searchd/sql/external"
)

// files is a table of the files at a location.
type files struct {
	location
	call        external.Call
	format      string // empty if it goes by the name of each file
	compression string

	objects []store.Object
	columns []types.Field
	virtual []virtualColumn
	footers map[string]*loaders.ParquetFooter // that Describe has read
}

// virtualColumn says something of the file that a row came from.
type virtualColumn struct {
	types.Field
	of func(store.Object) column.Flat
}

var virtualColumns = []virtualColumn{
	{types.Field{Name: "_path", Type: types.LowCardinality(types.String)}, func(o store.Object) column.Flat { return column.StringsOf(o.String()) }},
	{types.Field{Name: "_file", Type: types.LowCardinality(types.String)}, func(o store.Object) column.Flat { return column.StringsOf(path.Base(o.String())) }},
	{types.Field{Name: "_size", Type: types.Nullable(types.UInt64)}, func(o store.Object) column.Flat { return unless(o.Size < 0, uint64(o.Size)) }},
	{types.Field{Name: "_time", Type: types.Nullable(types.Of(types.KindDateTime))}, func(o store.Object) column.Flat {
		return unless(o.Modified.IsZero(), uint32(o.Modified.Unix()))
	}},
}

func unless[T column.Element](unknown bool, value T) column.Flat {
	if unknown {
		return column.WithNulls(column.VectorOf[T](0), []uint8{1})
	}
	return column.WithNulls(column.VectorOf(value), nil)
}

func (f *files) formatOf(name string) (string, error) {
	if f.format != "" {
		return f.format, nil
	}
	format, err := loaders.FormatOfPath(name)
	if err != nil {
		return "", errcode.Of(err).Errorf("%w; name it after the address", err)
	}
	return format, nil
}

// hasRowGroups reports whether a file is Parquet that can be read in any order.
func (f *files) hasRowGroups(o store.Object) bool {
	format, _ := f.formatOf(o.String())
	compression, _ := loaders.CompressionOf(f.compression, o.String())
	return format == "Parquet" && compression == "" && !o.Stream
}

func (f *files) Describe(ctx context.Context) (d external.Description, err error) {
	if f.objects, err = store.Find(ctx, f.store, f.path); err != nil {
		return d, err
	}
	// Jobs leave empty files as markers.
	f.objects = slices.DeleteFunc(f.objects, func(o store.Object) bool { return o.Size == 0 })
	if f.columns = f.call.Columns; len(f.objects) == 0 && f.columns == nil {
		return d, errcode.CannotExtractTableStructure.Errorf("there is no data at %s to infer the columns from", f.store.Show(f.path))
	}
	if len(f.objects) > 0 {
		if d.Rows, err = f.inspect(ctx, f.objects[0]); err != nil {
			return d, err
		}
	}
	d.Columns, f.virtual = slices.Clone(f.columns), nil
	for _, v := range virtualColumns {
		if !slices.ContainsFunc(f.columns, func(c types.Field) bool { return c.Name == v.Name }) {
			d.Columns, f.virtual = append(d.Columns, v.Field), append(f.virtual, v)
		}
	}
	d.Virtual = len(f.virtual)
	return d, nil
}

// inspect infers the columns from one file unless they are declared, and estimates the rows of all.
func (f *files) inspect(ctx context.Context, sample store.Object) (rows float64, err error) {
	const usualRowBytes = 100
	var bytes float64
	for _, o := range f.objects {
		bytes += float64(max(o.Size, 0))
	}
	if !f.hasRowGroups(sample) {
		if f.columns == nil {
			err = f.withReader(ctx, sample, func(r loaders.Reader) error {
				f.columns = r.Header()
				return nil
			})
		}
		return bytes / usualRowBytes, store.About(sample, err)
	}
	footer, err := scan.Footer(ctx, sample)
	if err != nil {
		return 0, err
	}
	if f.footers = map[string]*loaders.ParquetFooter{sample.Path: footer}; f.columns == nil {
		f.columns, err = footer.Columns(f.call.Read.Inference)
	}
	return float64(footer.Rows()) * bytes / float64(sample.Size), store.About(sample, err)
}

func (f *files) withReader(ctx context.Context, o store.Object, use func(loaders.Reader) error) error {
	format, err := f.formatOf(o.String())
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	body := o.NewReader(ctx, 0, -1)
	defer body.Close()
	defer cancel()
	options := f.call.Read
	options.Columns, options.Inference.Vectors = f.columns, true
	reader, err := loaders.NewReader(format, bufio.NewReaderSize(body, 64<<10), options)
	if err != nil {
		return err
	}
	err = use(reader)
	cancel() // a format may be reading ahead
	return errors.Join(err, reader.Close())
}

func (f *files) Read(ctx context.Context, request external.Request) iter.Seq2[external.Piece, error] {
	count, _ := slices.BinarySearch(request.Columns, len(f.columns))
	stored, virtual := request.Columns[:count], request.Columns[count:]
	return scan.Files(ctx, len(f.objects), func(file int) (_ []scan.Part, err error) {
		o := f.objects[file]
		if !request.Filter.Admits(func(c engine.ColumnRef) column.Flat { return f.virtualExtremes(o, int(c.ID)) }) {
			return nil, nil
		}
		finish := func(block column.Block, _ int64) (column.Block, error) {
			for _, place := range virtual {
				block.Columns = append(block.Columns, column.Constant(f.virtual[place-len(f.columns)].of(o), block.Rows))
			}
			return block, nil
		}
		if !f.hasRowGroups(o) {
			return []scan.Part{{Piece: scan.Naming(o, f.whole(ctx, o, stored, finish))}}, nil
		}
		footer := f.footers[o.Path]
		if footer == nil {
			if footer, err = scan.Footer(ctx, o); err != nil {
				return nil, err
			}
		}
		return scan.Parquet{
			Object: o, Footer: footer, Table: f.columns, Columns: stored,
			Threads: f.call.Read.Threads, Lends: request.Lends, Filter: request.Filter, Finish: finish,
		}.Parts(ctx)
	})
}

func (f *files) virtualExtremes(o store.Object, place int) column.Flat {
	if place < len(f.columns) {
		return nil
	}
	return column.Flatten(column.Constant(f.virtual[place-len(f.columns)].of(o), 2))
}

// whole returns the piece that reads a file from start to end.
func (f *files) whole(ctx context.Context, o store.Object, places []int, finish func(column.Block, int64) (column.Block, error)) external.Piece {
	return func(push func(column.Block) error) error {
		return f.withReader(ctx, o, func(reader loaders.Reader) error {
			for {
				all, err := reader.Next()
				if err == io.EOF { //nolint:errorlint // a wrapped one is input that was cut short
					return nil
				}
				block := column.Block{Rows: all.Rows}
				for i := 0; i < len(places) && err == nil; i++ {
					block.Columns = append(block.Columns, all.Columns[places[i]])
				}
				if err == nil {
					block, err = finish(block, 0)
				}
				if err == nil {
					err = push(block)
				}
				if err != nil {
					return err
				}
			}
		})
	}
}
