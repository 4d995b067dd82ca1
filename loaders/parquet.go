package loaders

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/parallel"
	"searchd/loaders/pages"
)

var parquetFormat = &Format{
	Name:        "Parquet",
	Doc:         "Apache Parquet, with columns matched by name.",
	ContentType: octetStream,
	extensions:  []string{".parquet", ".pq"},
	write:       writeRecords(openParquetFile),
	read: func(in *input, o ReadOptions) (Reader, error) {
		return decoding("Parquet", func() (Reader, error) { return readParquet(in, o) })
	},
}

const maxPageBytes = 256 << 20

// parquetColumn returns the next rows of one column: as many as asked for, unless it ends.
type parquetColumn func(rows int) (values, error)

// parquetFile reads the wanted columns side by side, page by page, whatever the size of the row groups.
type parquetFile struct {
	names   []string
	columns []parquetColumn
	left    []int64 // rows, in runs that no batch crosses
	pace    pacer
	workers int
}

func readParquet(in *input, o ReadOptions) (Reader, error) {
	workers := cores(o.Threads)
	if head, _ := in.Peek(len(piecesMagic)); string(head) == piecesMagic {
		workers = 1 // the columns arrive one after another
	}
	source, err := openParquet(in)
	if err != nil {
		return nil, err
	}
	var fields []arrow.Field
	for _, field := range source.Manifest.Fields {
		fields = append(fields, *field.Field)
	}
	r, wanted, err := newArrowReader(fields, o)
	if err != nil {
		return nil, err
	}
	if o.Columns == nil {
		allowNullFloats(r.header, source.Manifest.Fields, source.ParquetReader().MetaData())
	}
	f := &parquetFile{left: rowRuns(source.ParquetReader().MetaData()), workers: workers}
	for position, i := range wanted {
		c, err := openParquetColumn(source, i)
		if err != nil {
			return nil, err
		}
		f.names, f.columns = append(f.names, r.header[r.targets[position]].Name), append(f.columns, c)
	}
	r.next, r.stop = readAhead(func() (batch, error) { return decoding("Parquet", f.next) })
	return r, nil
}

// rowRuns ends a run after each large row group. Otherwise one column would go on to the next group
// while another has yet to finish this one, which a file that is still arriving pays for.
func rowRuns(meta *metadata.FileMetaData) []int64 {
	runs := []int64{0}
	for i := range meta.NumRowGroups() {
		group := meta.RowGroup(i)
		if runs[len(runs)-1] += max(group.NumRows(), 0); group.TotalByteSize() >= largeChunkBytes {
			runs = append(runs, 0)
		}
	}
	return runs
}

func openParquet(in *input) (*pqarrow.FileReader, error) {
	src, err := in.randomAccess()
	if err != nil {
		return nil, err
	}
	footer, err := readFooter(src, "PAR1")
	if err == nil {
		err = checkParquetSchema(footer)
	}
	if err != nil {
		return nil, err
	}
	properties := parquetProperties()
	reader, err := file.NewParquetReader(src, file.WithReadProps(properties))
	if err != nil {
		return nil, err
	}
	reader.MetaData().FileMetaData.KeyValueMetadata = nil // an Arrow schema there adds nothing, and is unchecked
	return pqarrow.NewFileReader(reader, pqarrow.ArrowReadProperties{BatchSize: 64}, properties.Allocator())
}

func parquetProperties() *parquet.ReaderProperties {
	properties := parquet.NewReaderProperties(&boundedAllocator{})
	properties.BufferedStreamEnabled = true // or a whole column chunk is read at once
	properties.MaxCompressedPageSize, properties.MaxUncompressedPageSize = maxPageBytes, maxPageBytes
	return properties
}

func (f *parquetFile) next() (batch, error) {
	for f.left[0] <= 0 {
		if len(f.left) == 1 {
			return batch{}, io.EOF
		}
		f.left = f.left[1:]
	}
	b := batch{rows: f.pace.next(f.left[0]), columns: make([]values, len(f.columns))}
	err := parallel.For(context.Background(), f.workers, len(f.columns), func(_, i int) (err error) {
		b.columns[i], err = decoding("Parquet", func() (values, error) { return f.read(i, b.rows) })
		return err
	})
	if err != nil {
		return b, err
	}
	f.left[0] -= int64(b.rows)
	f.pace.saw(b)
	return b, nil
}

func (f *parquetFile) read(i, rows int) (values, error) {
	v, err := f.columns[i](rows)
	if err == nil && v.data.Len() != rows {
		err = errors.New("it has fewer rows than the file states")
	}
	if errcode.Of(err) != errcode.Unknown {
		return v, inColumn(f.names[i], err)
	} else if err != nil {
		return v, fmt.Errorf("column %s: %w", f.names[i], err)
	}
	return v, nil
}

func openParquetColumn(source *pqarrow.FileReader, i int) (parquetColumn, error) {
	field := source.Manifest.Fields[i]
	if _, isList := field.Field.Type.(arrow.ListLikeType); isList && len(field.Children) == 1 {
		switch leaf := field.Children[0]; leaf.Field.Type.ID() {
		case arrow.FLOAT16:
			return floatLists(source, leaf.ColIndex, types.Float32, fromHalves), nil
		case arrow.FLOAT32:
			return floatLists(source, leaf.ColIndex, types.Float32, inPlace[float32]), nil
		case arrow.FLOAT64:
			return floatLists(source, leaf.ColIndex, types.Float64, inPlace[float64]), nil
		}
	}
	if id := field.Field.Type.ID(); id == arrow.STRING || id == arrow.BINARY {
		if read := flatStrings(source.ParquetReader(), field.ColIndex); read != nil {
			return read, nil
		}
	}
	reader, err := source.GetColumn(context.Background(), i)
	return func(rows int) (values, error) {
		chunked, err := reader.NextBatch(int64(rows))
		if err != nil {
			return values{}, err
		}
		defer chunked.Release()
		if len(chunked.Chunks()) == 1 {
			return fromArrow(chunked.Chunk(0))
		}
		whole, err := array.Concatenate(chunked.Chunks(), &boundedAllocator{})
		if err != nil {
			return values{}, err
		}
		return fromArrow(whole)
	}, err
}

func inPlace[T column.Element](elems []T) *column.Vector[T] { return column.VectorOf(elems...) }

func floatLists[Stored pages.Element, F column.Element](source *pqarrow.FileReader, leaf int, elem *types.Type, decode func([]Stored) *column.Vector[F]) parquetColumn {
	reader := pages.NewListReader[Stored](source.ParquetReader(), leaf, pages.Limits{Dimension: maxDimension, Bytes: maxBatchBytes})
	return func(rows int) (values, error) {
		lists, err := reader.Read(rows)
		if err != nil {
			return values{}, err
		}
		elems, t := values{data: decode(lists.Elems), typ: elem, nulls: lists.NullElems}.nested()
		return values{&column.Array{Offsets: lists.Offsets, Elems: elems}, types.Array(t), lists.Nulls, nil}, nil
	}
}
