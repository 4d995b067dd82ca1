package system

import (
	"strconv"

	"searchd/engine"
	"searchd/engine/column"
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

func pieceBytes(p partRow) int { return p.value.Bytes() * p.value.rows / p.value.Rows() }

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
	count("data_compressed_bytes", pieceBytes),
	flag("has_lightweight_delete", func(p partRow) bool { return p.value.deleted > 0 }),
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
