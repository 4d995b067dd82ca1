package loaders

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"searchd/internal/parallel"
)

// rowGroups gathers batches into row groups of a bounded size. Unlike pqarrow's writer, it encodes columns side by side.
type rowGroups struct {
	file    *file.Writer
	group   file.BufferedRowGroupWriter // nil between groups
	threads int
}

func openParquetFile(out *output, s *arrow.Schema) (RecordWriter, error) {
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Zstd), parquet.WithCompressionLevel(1),
		parquet.WithDictionaryPageSizeLimit(256<<10))
	schema, err := pqarrow.ToParquet(s, properties, pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	w, err := file.NewParquetWriterWithError(out, schema.Root(), file.WithWriterProps(properties))
	return &rowGroups{file: w, threads: out.threads}, err
}

func (g *rowGroups) Write(batch arrow.RecordBatch) (err error) {
	const groupBytes = 64 << 20
	if g.group == nil {
		if g.group, err = g.file.AppendBufferedRowGroupChecked(); err != nil {
			return err
		}
	}
	var leaves []leaf
	for i, c := range batch.Columns() {
		leaves = appendArrowLeaves(leaves, nil, nesting{c, batch.Schema().Field(i).Nullable})
	}
	err = parallel.For(context.Background(), cores(g.threads), len(leaves), func(_, i int) error {
		chunk, err := g.group.Column(i)
		if err != nil {
			return err
		}
		definitions, repetitions := leaves[i].levels()
		last := leaves[i][len(leaves[i])-1]
		return pqarrow.WriteArrowToColumn(pqarrow.NewArrowWriteContext(context.Background(), nil), chunk, last.Array, definitions, repetitions, last.nullable)
	})
	if err == nil && g.group.TotalBytesWritten() >= groupBytes {
		err, g.group = g.group.Close(), nil
	}
	return err
}

func (g *rowGroups) Close() error { return g.file.Close() }

// leaf is the arrays from a column down to one of its scalars. None has an offset.
type leaf []nesting

type nesting struct {
	arrow.Array
	nullable bool
}

func appendArrowLeaves(leaves []leaf, above leaf, n nesting) []leaf {
	path := append(above[:len(above):len(above)], n)
	switch a := n.Array.(type) {
	case array.ListLike:
		return appendArrowLeaves(leaves, path, nesting{a.ListValues(), a.DataType().(arrow.ListLikeType).ElemField().Nullable})
	case *array.Struct:
		for i, field := range a.DataType().(*arrow.StructType).Fields() {
			leaves = appendArrowLeaves(leaves, path, nesting{a.Field(i), field.Nullable})
		}
		return leaves
	}
	return append(leaves, path)
}

// levels returns, for each value and for each null or empty list above the values, how many optional or repeated
// steps lead to it, and the depth of the list that it continues.
func (l leaf) levels() (definitions, repetitions []int16) {
	size := max(l[0].Len(), l[len(l)-1].Len())
	definitions, repetitions = make([]int16, 0, size), make([]int16, 0, size)
	// visit walks some rows of one step. All but the first continue the list at depth.
	var visit func(l leaf, from, to int, defined, repeated, depth int16)
	visit = func(l leaf, from, to int, defined, repeated, depth int16) {
		list, isList := l[0].Array.(array.ListLike)
		hasNulls, present := l[0].NullN() > 0, defined+int16(flag(l[0].nullable))
		for row := from; row < to; row, repeated = row+1, depth {
			level := present
			switch {
			case hasNulls && l[0].IsNull(row):
				level = defined
			case isList:
				if start, end := list.ValueOffsets(row); start < end {
					visit(l[1:], int(start), int(end), present+1, repeated, depth+1)
					continue
				}
			case len(l) > 1:
				visit(l[1:], row, row+1, present, repeated, depth)
				continue
			}
			definitions, repetitions = append(definitions, level), append(repetitions, repeated)
		}
	}
	visit(l, 0, l[0].Len(), 0, 0, 0)
	return definitions, repetitions
}
