package loaders

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/parallel"
	"searchd/loaders/pages"
)

// scanRows keeps a few columns of a block within a core's own cache.
const scanRows = 16384

// ParquetFooter describes a Parquet file whose row groups are read apart, in any order or at once.
type ParquetFooter struct {
	size    int64
	meta    *metadata.FileMetaData
	fields  []pqarrow.SchemaField
	renamed bool
}

// ReadParquetFooter reads only the end of src.
func ReadParquetFooter(src *io.SectionReader) (*ParquetFooter, error) {
	return decoding("Parquet", func() (*ParquetFooter, error) {
		source, err := openParquet(&input{file: src})
		if err != nil {
			return nil, err
		}
		return &ParquetFooter{size: src.Size(), meta: source.ParquetReader().MetaData(), fields: source.Manifest.Fields}, nil
	})
}

// Rows returns how many rows the file has.
func (f *ParquetFooter) Rows() int64 { return f.meta.NumRows }

func (f *ParquetFooter) arrowFields() []arrow.Field {
	fields := make([]arrow.Field, len(f.fields))
	for i, field := range f.fields {
		fields[i] = *field.Field
	}
	return fields
}

// Columns infers the columns, with ClickHouse's types.
func (f *ParquetFooter) Columns(rules Inference) ([]types.Field, error) {
	r, _, err := newArrowReader(f.arrowFields(), ReadOptions{Inference: rules})
	if err != nil {
		return nil, err
	}
	allowNullFloats(r.header, f.fields, f.meta)
	return r.header, nil
}

// Groups returns the row groups, as rows of some of a table's columns. Those that the file lacks hold their defaults.
func (f *ParquetFooter) Groups(table []types.Field, wanted []int) ([]*RowGroup, error) {
	index, sources := newNameIndex(table), make([]*pqarrow.SchemaField, len(table))
	var names []string
	for i, field := range f.arrowFields() {
		if field.Name == "" {
			field.Name = unnamed(i)
		}
		place := index.find(field.Name)
		if names = append(names, field.Name); place >= 0 && sources[place] != nil {
			return nil, errcode.DuplicateColumn.Errorf("the input has the column %q twice", field.Name)
		} else if place >= 0 {
			sources[place] = &f.fields[i]
		}
	}
	if !f.renamed && !slices.ContainsFunc(sources, func(s *pqarrow.SchemaField) bool { return s != nil }) {
		return nil, errcode.IncorrectData.Errorf("the input has none of the columns %s, but has %.200q", columnNames(table), strings.Join(names, ", "))
	}
	groups, first := make([]*RowGroup, f.meta.NumRowGroups()), int64(0)
	for i := range groups {
		groups[i] = &RowGroup{f, i, table, sources, wanted, first, max(f.meta.RowGroup(i).NumRows(), 0)}
		first += groups[i].Rows
	}
	return groups, nil
}

// RowGroup is some columns of one row group.
type RowGroup struct {
	footer  *ParquetFooter
	number  int
	table   []types.Field
	sources []*pqarrow.SchemaField // of each column of the table; nil if the file lacks it
	wanted  []int

	First, Rows int64 // in the file
}

// ByteRange is a part of a file.
type ByteRange = struct{ Offset, Length int64 }

func (g *RowGroup) chunk(leaf int) (*metadata.ColumnChunkMetaData, error) {
	return g.footer.meta.RowGroup(g.number).ColumnChunk(leaf)
}

// Ranges returns the bytes that Read needs. It reads each range from start to end.
func (g *RowGroup) Ranges() ([]ByteRange, error) {
	return decoding("Parquet", func() (ranges []ByteRange, _ error) {
		for _, place := range g.wanted {
			for _, leaf := range leavesOf(g.sources[place]) {
				chunk, err := g.chunk(leaf)
				if err != nil {
					return nil, err
				}
				r := ByteRange{chunk.DataPageOffset(), chunk.TotalCompressedSize()}
				if chunk.HasDictionaryPage() && chunk.DictionaryPageOffset() > 0 {
					r.Offset = min(r.Offset, chunk.DictionaryPageOffset())
				}
				if r.Offset < 0 || r.Length < 0 || r.Length > g.footer.size-r.Offset {
					return nil, errors.New("a column lies outside the file")
				}
				ranges = append(ranges, r)
			}
		}
		return ranges, nil
	})
}

func leavesOf(field *pqarrow.SchemaField) (leaves []int) {
	if field == nil {
		return nil
	} else if len(field.Children) == 0 {
		return []int{field.ColIndex}
	}
	for i := range field.Children {
		leaves = append(leaves, leavesOf(&field.Children[i])...)
	}
	return leaves
}

// plain returns the decoder of a column that is flat and of a common type.
func (g *RowGroup) plain(place int) (_ pages.Plain, ok bool) {
	source := g.sources[place]
	if source == nil || len(source.Children) > 0 {
		return pages.Plain{}, false
	}
	if source.Field.Type.ID() == arrow.TIME64 { // for a column that is declared as a count of ticks
		return pages.PlainOf(g.footer.meta.Schema.Column(source.ColIndex), types.Int64)
	}
	t, err := typeOfArrow(source.Field.Type, false, 0)
	if err != nil {
		return pages.Plain{}, false
	}
	return pages.PlainOf(g.footer.meta.Schema.Column(source.ColIndex), exactType(source.Field.Type, t))
}

// Read pushes the rows, reading them from src. It shares the columns among those threads that the file's other groups leave.
// If it lends, a block is valid only until push returns.
func (g *RowGroup) Read(ctx context.Context, src io.ReaderAt, threads int, lends bool, push func(column.Block) error) error {
	readers, err := decoding("Parquet", func() ([]chunkReader, error) { return g.open(src) })
	if err != nil {
		return err
	}
	workers := max(1, cores(threads)/g.footer.meta.NumRowGroups())
	rows := 1024 // until their size is known
	for done := int64(0); done < g.Rows; {
		block := column.Block{Columns: make([]column.Column, len(readers))}
		if block.Rows, err = decoding("Parquet", func() (int, error) { return toEndOfPage(readers, int(min(int64(rows), g.Rows-done))) }); err != nil {
			return err
		}
		var arena *column.Arena
		if lends {
			arena = column.NewArena()
		}
		err := parallel.For(ctx, workers, len(readers), func(_, i int) (err error) {
			block.Columns[i], err = decoding("Parquet", func() (column.Column, error) {
				c, err := readers[i].read(arena, block.Rows)
				return c, mustGoOn(err)
			})
			if err != nil {
				return fmt.Errorf("column %s: %w", g.table[g.wanted[i]].Name, err)
			}
			return nil
		})
		if err != nil {
			return err
		}
		done, rows = done+int64(block.Rows), max(1, min(blockBytes/(block.FlatSize()/block.Rows+1), scanRows))
		if err := push(block); err != nil {
			return err
		}
		if lends {
			arena.Release()
		}
	}
	return nil
}

type chunkReader struct {
	read  func(a *column.Arena, rows int) (column.Column, error)
	flat  *pages.FlatReader // if that is what reads
	bytes int64             // of a flat chunk
}

// toEndOfPage shortens a block to what is left of the largest column's page, which then need not be joined to the next.
func toEndOfPage(readers []chunkReader, rows int) (int, error) {
	const fewest = 256
	if len(readers) == 0 {
		return rows, nil
	}
	largest := slices.MaxFunc(readers, func(a, b chunkReader) int { return cmp.Compare(a.bytes, b.bytes) })
	if largest.flat == nil {
		return rows, nil
	}
	left, err := largest.flat.LeftInPage()
	return min(rows, max(left, fewest)), mustGoOn(err)
}

func (g *RowGroup) open(src io.ReaderAt) ([]chunkReader, error) {
	meta, err := g.footer.meta.Subset([]int{g.number})
	if err != nil {
		return nil, err
	}
	alone, err := file.NewParquetReader(io.NewSectionReader(src, 0, g.footer.size), file.WithMetadata(meta), file.WithReadProps(parquetProperties()))
	if err != nil {
		return nil, err
	}
	readers := make([]chunkReader, len(g.wanted))
	for i, place := range g.wanted {
		if readers[i], err = g.openColumn(alone, place); err != nil {
			return nil, fmt.Errorf("column %s: %w", g.table[place].Name, err)
		}
	}
	return readers, nil
}

func (g *RowGroup) openColumn(alone *file.Reader, place int) (r chunkReader, err error) {
	source, t := g.sources[place], g.table[place].Type
	if source == nil {
		return chunkReader{read: func(_ *column.Arena, rows int) (column.Column, error) { return column.Defaults(t, rows), nil }}, nil
	}
	if plain, ok := g.plain(place); ok {
		chunk, err := g.chunk(source.ColIndex)
		if err != nil {
			return r, err
		}
		if pages.IsFlat(chunk.Encodings()) {
			chunkPages, err := alone.RowGroup(0).GetColumnPageReader(source.ColIndex)
			if err != nil {
				return r, err
			}
			flat, err := pages.NewFlatReader(chunkPages, g.footer.meta.Schema.Column(source.ColIndex), plain, t)
			return chunkReader{flat.Read, flat, chunk.TotalUncompressedSize()}, err
		}
	}
	r.read, err = g.openAnyColumn(alone, source, t)
	return r, err
}

func (g *RowGroup) openAnyColumn(alone *file.Reader, source *pqarrow.SchemaField, t *types.Type) (func(*column.Arena, int) (column.Column, error), error) {
	if _, err := typeOfArrow(source.Field.Type, false, 0); err != nil {
		return nil, err
	}
	reader, err := pqarrow.NewFileReader(alone, pqarrow.ArrowReadProperties{BatchSize: 64}, &boundedAllocator{})
	if err != nil {
		return nil, err
	}
	read, err := openParquetColumn(reader, slices.IndexFunc(g.footer.fields, func(f pqarrow.SchemaField) bool { return f.Field == source.Field }))
	return func(_ *column.Arena, rows int) (column.Column, error) {
		v, err := read(rows)
		if err == nil && v.data.Len() != rows {
			err = errors.New("it has fewer rows than the file states")
		}
		if err != nil {
			return nil, err
		}
		if g.footer.renamed {
			v.data, v.typ = alignFields(column.Flatten(v.data), v.typ, t)
		}
		return v.as(t)
	}, err
}

// Extremes returns the least and the greatest value of a column of the table, as two rows, or nil if they are not known.
func (g *RowGroup) Extremes(place int) column.Flat {
	extremes, _ := decoding("Parquet", func() (column.Flat, error) { // statistics that cannot be read rule nothing out
		plain, ok := g.plain(place)
		t := g.table[place].Type
		if !ok || !keepsOrder(plain.Type, t.NotNull()) {
			return nil, nil
		}
		chunk, err := g.chunk(g.sources[place].ColIndex)
		if err != nil {
			return nil, err
		}
		stats, err := chunk.Statistics()
		if err != nil || stats == nil || !stats.HasMinMax() {
			return nil, err
		}
		if g.sources[place].Field.Nullable && !t.IsNullable() && (!stats.HasNullCount() || stats.NullCount() > 0) {
			return nil, nil // a null is read as the default, which may lie outside
		}
		var stored column.Flat = column.StringsOf(string(stats.EncodeMin()), string(stats.EncodeMax()))
		if !plain.Type.IsString() {
			if stored, _, err = plain.Decode(nil, stored.(*column.Strings).Data, 2); err != nil {
				return nil, err
			}
		}
		cast, err := convert.NewExact(plain.Type, t.NotNull())
		if err != nil {
			return nil, err
		}
		values, err := cast(stored)
		if err != nil {
			return nil, err
		}
		return column.Flatten(values), nil
	})
	return extremes
}

func keepsOrder(from, to *types.Type) bool {
	return from.Equal(to) || from.IsNumeric() && to.IsNumeric() && to.Kind != types.KindBool ||
		from.IsDate() && to.IsDate() || from.Kind == types.KindDateTime64 && to.IsTemporal() && !to.IsDate()
}
