package sql

import (
	"strings"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
)

// alignNested checks that the given arrays of each Nested column have the same sizes, row by row, and gives
// those sizes to the arrays that the INSERT leaves out.
func (s *shaper) alignNested(block column.Block, missing [][]uint8) error {
	absent := func(position, row int) bool { return missing[position] != nil && missing[position][row] != 0 }
	for position, def := range s.schema.Columns {
		leader := s.firstOfNested(def.Name, def.Type)
		if leader < 0 || leader == position {
			continue
		}
		sizes := column.Flatten(block.Columns[leader]).(*column.Array).Offsets
		if block.Columns[position] == nil {
			if def.Default == "" {
				block.Columns[position] = &column.Array{Offsets: sizes, Elems: column.Flatten(column.Defaults(def.Type.Elem, sizes[block.Rows]))}
			}
			continue
		}
		own := column.Flatten(block.Columns[position]).(*column.Array).Offsets
		for row := range block.Rows {
			if own.Length(row) != sizes.Length(row) && !absent(position, row) && !absent(leader, row) {
				return errcode.SizesOfArraysDontMatch.Errorf("row %d: %s has %d elements, but %s has %d", s.rowsDone+row+1,
					ast.QuoteIdent(def.Name), own.Length(row), ast.QuoteIdent(s.schema.Columns[leader].Name), sizes.Length(row))
			}
		}
	}
	return nil
}

// firstOfNested returns the position of the first given array of the Nested that a column is part of, or -1.
func (s *shaper) firstOfNested(name string, t *types.Type) int {
	dot := strings.IndexByte(name, '.')
	if dot < 0 || t.Kind != types.KindArray {
		return -1
	}
	for _, position := range s.positions {
		if other := s.schema.Columns[position]; other.Type.Kind == types.KindArray && strings.HasPrefix(other.Name, name[:dot+1]) {
			return position
		}
	}
	return -1
}
