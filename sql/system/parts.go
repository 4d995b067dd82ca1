package system

import (
	"strconv"
	"time"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/engine/types"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/ddl"
)

// piece is the rows that a part has of one partition.
type piece struct {
	engine.PartView
	partition, id string
	rows, deleted int
}

type partRow = element[piece]

// share returns as much of a part's bytes as the piece has of its rows.
func (p piece) share(bytes int) int { return bytes * p.rows / p.Rows() }

func pieceBytes(p partRow) int { return p.value.share(p.value.BytesWithIndexes()) }

func pieceIndexBytes(p partRow) (bytes int) {
	for _, index := range p.table.Schema.AllIndexes() {
		bytes += p.value.IndexBytes(index.Name)
	}
	return p.value.share(bytes)
}

func rawBytes(table *engine.TableView, p engine.PartView) (bytes int) {
	for _, c := range table.Schema.Columns {
		bytes += p.RawBytes(c.ID)
	}
	return bytes
}

var partFields = elementFields(
	text("partition", func(p partRow) string { return p.value.partition }),
	text("partition_id", func(p partRow) string { return p.value.id }),
	text("name", func(p partRow) string { return p.value.Name() }),
	flag("active", func(partRow) bool { return true }), // a snapshot holds no others
	flag("in_memory", func(p partRow) bool { return p.value.InMemory() }),
	count("rows", func(p partRow) int { return p.value.rows }),
	count("deleted_rows", func(p partRow) int { return p.value.deleted }),
	count("bytes_on_disk", pieceBytes),
	count("bytes", pieceBytes),
	count("data_compressed_bytes", func(p partRow) int { return p.value.share(p.value.Bytes()) }),
	count("data_uncompressed_bytes", func(p partRow) int { return p.value.share(rawBytes(p.table, p.value.PartView)) }),
	count("secondary_indices_compressed_bytes", pieceIndexBytes),
	count("secondary_indices_uncompressed_bytes", pieceIndexBytes),
	blank[partRow]("secondary_indices_marks_bytes", types.UInt64),
	flag("has_lightweight_delete", func(p partRow) bool { return p.value.deleted > 0 }),
	count("marks", func(p partRow) int { return (p.value.rows + part.GranuleRows - 1) / part.GranuleRows }),
	blank[partRow]("primary_key_bytes_in_memory", types.UInt64), // marks are read from the files
	field[partRow]{types.Field{Name: "modification_time", Type: types.DateTime}, func(dst column.Flat, p partRow) {
		dst.Append(column.VectorOf(uint32(p.value.Created().Unix())))
	}},
	text("disk_name", func(partRow) string { return "default" }),
	text("engine", func(p partRow) string { return ddl.EngineName(p.table.Schema) }),
)

func listParts(c Context) ([]partRow, error) {
	var failure error
	rows, err := listElements(c, func(t *engine.TableView) (pieces []piece) {
		for _, p := range t.Parts {
			if len(t.Schema.PartitionBy) == 0 {
				pieces = append(pieces, piece{p, "tuple()", "all", p.Rows(), p.DeletedRows})
			} else if failure == nil {
				pieces, failure = appendPieces(pieces, t.Schema, p)
			}
		}
		return pieces
	})
	if failure != nil {
		return nil, failure
	}
	return rows, err
}

// appendPieces adds the partitions that have live rows in a part, which is sorted by partition.
func appendPieces(pieces []piece, schema *engine.Schema, p engine.PartView) ([]piece, error) {
	key := column.Block{Rows: p.Rows()}
	for i := range schema.PartitionBy {
		values, err := p.Read(schema.PartitionKey(i), 0, p.Rows())
		if err != nil {
			return nil, err
		}
		key.Columns = append(key.Columns, column.Flatten(values))
	}
	compare := column.CompareAll(key.Columns, key.Columns, make([]column.SortKey, len(key.Columns)))
	var found []piece
	var starts []uint32
	for row := range p.Rows() {
		if row == 0 || compare(row-1, row) != 0 {
			found, starts = append(found, piece{PartView: p}), append(starts, uint32(row))
		}
		last := &found[len(found)-1]
		if last.rows++; p.Deleted != nil && p.Deleted.Has(uint32(row)) {
			last.deleted++
		}
	}
	names, err := partitionNames(schema, key.Take(starts))
	if err != nil {
		return nil, err
	}
	values, ids := column.Flatten(names[0]).(*column.Strings), column.Flatten(names[1]).(*column.Strings)
	for i, each := range found {
		if each.partition, each.id = string(values.At(i)), string(ids.At(i)); each.deleted < each.rows {
			pieces = append(pieces, each)
		}
	}
	return pieces, nil
}

// partitionNames returns the text and the id of each value of a partition key.
func partitionNames(schema *engine.Schema, key column.Block) ([]column.Column, error) {
	var fields []types.Field
	var parts []ast.Expr
	for i := range key.Columns {
		fields = append(fields, types.Field{Name: "key" + strconv.Itoa(i), Type: schema.PartitionKey(i).Type})
		parts = append(parts, ast.NewIdent(fields[i].Name))
	}
	value := parts[0]
	if len(parts) > 1 {
		value = ast.NewCall("tuple", parts...)
	}
	compute, _, err := ddl.Compiler{}.CompileKey([]string{
		"CAST(ifNull(toString(" + ast.Format(value) + "), 'NULL'), 'String')", ast.Format(binder.PartitionID(schema, parts)),
	}, fields)
	if err != nil {
		return nil, err
	}
	return compute(key)
}

// pieceColumn is what a piece has of one column.
type pieceColumn struct {
	piece
	column engine.ColumnDef
}

type partColumnRow = element[pieceColumn]

func pieceColumnBytes(c partColumnRow) int {
	return c.value.share(c.value.ColumnBytes(c.value.column.ID))
}

var partColumnFields = elementFields(
	text("partition", func(c partColumnRow) string { return c.value.partition }),
	text("partition_id", func(c partColumnRow) string { return c.value.id }),
	text("name", func(c partColumnRow) string { return c.value.Name() }),
	flag("active", func(partColumnRow) bool { return true }),
	count("rows", func(c partColumnRow) int { return c.value.rows }),
	text("column", func(c partColumnRow) string { return c.value.column.Name }),
	text("type", func(c partColumnRow) string { return c.value.column.Type.String() }),
	count("column_position", func(c partColumnRow) int { return c.position + 1 }),
	count("column_bytes_on_disk", pieceColumnBytes),
	count("column_data_compressed_bytes", pieceColumnBytes),
	count("column_data_uncompressed_bytes", func(c partColumnRow) int { return c.value.share(c.value.RawBytes(c.value.column.ID)) }),
)

func listPartColumns(c Context) (rows []partColumnRow, _ error) {
	parts, err := listParts(c)
	for _, p := range parts {
		for i, def := range binder.Kept(p.table.Schema) {
			rows = append(rows, partColumnRow{p.table, i, pieceColumn{p.value, def}})
		}
	}
	return rows, err
}

var mergeFields = []field[engine.Merge]{
	text("database", func(m engine.Merge) string { return m.Table.Database }),
	text("table", func(m engine.Merge) string { return m.Table.Table }),
	{types.Field{Name: "elapsed", Type: types.Float64}, func(dst column.Flat, m engine.Merge) {
		dst.Append(column.VectorOf(time.Since(m.Started).Seconds()))
	}},
	count("num_parts", func(m engine.Merge) int { return len(m.Parts) }),
	texts("source_part_names", func(m engine.Merge) []string { return m.Parts }),
	blank[engine.Merge]("is_mutation", types.UInt8),
	count("total_size_bytes_compressed", func(m engine.Merge) int { return m.Bytes }),
}

func listMerges(c Context) ([]engine.Merge, error) {
	views, err := allTables(c)
	return c.Merges(views), err
}
