package sql

import (
	"bytes"
	"errors"
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/suggest"
	"searchd/sql/ast"
	"searchd/sql/ddl"
)

// shaper turns the blocks of an INSERT's source into blocks of all the table's columns.
type shaper struct {
	schema    *engine.Schema
	positions []int // in the table, of each column of the source
	casts     []convert.Func
	defaults  ddl.Defaults
	rowsDone  int
}

// ordinaryColumns returns the columns that an INSERT gives unless it lists others.
func ordinaryColumns(schema *engine.Schema) []string {
	names := make([]string, 0, len(schema.Columns))
	for _, c := range schema.Columns {
		if c.Kind == engine.Ordinary {
			names = append(names, c.Name)
		}
	}
	return names
}

// columnPositions returns the place in the table of each name, or of every ordinary column if there are none.
func columnPositions(schema *engine.Schema, names []string) ([]int, error) {
	all := make([]string, len(schema.Columns))
	places := make(map[string]int, len(all))
	for i, c := range schema.Columns {
		all[i], places[c.Name] = c.Name, i
	}
	if names == nil {
		names = ordinaryColumns(schema)
	}
	positions := make([]int, len(names))
	for i, name := range names {
		place, unused := places[name]
		if !unused && slices.Contains(all, name) {
			return nil, errcode.DuplicateColumn.Errorf("column %s is listed twice", ast.QuoteIdent(name))
		} else if !unused {
			return nil, errcode.NoSuchColumnInTable.Errorf("the table has no column %s%s", ast.QuoteIdent(name), suggest.Hint(name, all))
		}
		positions[i] = place
		delete(places, name)
	}
	return positions, nil
}

func (r *run) newShaper(schema *engine.Schema, names []string, source []types.Field,
	newCast func(from, to *types.Type) (convert.Func, error),
) (s *shaper, err error) {
	s = &shaper{schema: schema, casts: make([]convert.Func, len(source))}
	if s.positions, err = columnPositions(schema, names); err != nil {
		return nil, err
	}
	if len(source) != len(s.positions) {
		return nil, errcode.NumberOfColumnsDoesntMatch.Errorf("%d columns are given for %d to insert", len(source), len(s.positions))
	}
	for i, field := range source {
		from, to := r.inZone(field.Type), r.inZone(schema.Columns[s.positions[i]].Type)
		if from.IsNullable() && !to.IsNullable() {
			from = from.NotNull() // a NULL counts as omitted
		}
		if s.casts[i], err = newCast(from, to); err != nil {
			return nil, s.columnError(i, err, nil)
		}
	}
	s.defaults, err = ddl.CompileDefaults(schema, r.session.Database, r.session.User, r.db)
	return s, err
}

// apply shapes one block. omitted may be nil, or mark for each column the rows that the source left out.
func (s *shaper) apply(source column.Block, omitted [][]uint8) (column.Block, error) {
	block := column.Block{Columns: make([]column.Column, len(s.schema.Columns)), Rows: source.Rows}
	missing := make([][]uint8, len(block.Columns))
	for i, position := range s.positions {
		var err error
		if block.Columns[position], missing[position], err = s.cast(i, source.Columns[i]); err != nil {
			return column.Block{}, err
		}
		if omitted != nil {
			missing[position] = column.EitherNull(missing[position], omitted[i])
		}
	}
	if err := s.alignNested(block, missing); err != nil {
		return column.Block{}, err
	}
	for position, def := range s.schema.Columns {
		if block.Columns[position] == nil {
			block.Columns[position] = column.Defaults(def.Type, block.Rows)
			if def.Default != "" && (def.Kind != engine.Alias || ddl.Used(s.schema, def.Name)) {
				missing[position] = bytes.Repeat([]uint8{1}, block.Rows)
			}
		}
	}
	s.rowsDone += block.Rows
	return block, s.defaults.Fill(block, missing)
}

// cast converts one column of the source. If the table's column cannot hold NULL, it also returns where there were any.
func (s *shaper) cast(i int, c column.Column) (result column.Column, nulls []uint8, err error) {
	to, count := s.schema.Columns[s.positions[i]].Type, c.Len()
	if !to.IsNullable() {
		c, nulls = column.SplitNulls(c)
	}
	var present []uint32
	if slices.Contains(nulls, 1) {
		present = column.RowsWith(nulls, 0)
		c = c.Take(present)
	}
	if c.Len() == 0 {
		return column.Defaults(to, count), nulls, nil
	}
	if result, err = s.casts[i](c); err != nil {
		return nil, nil, s.columnError(i, err, present)
	}
	if present != nil {
		result = column.Spread(result, to, present, count)
	}
	return result, nulls, nil
}

// columnError names the column, and the row if err has one. rows, unless nil, lists those that were converted.
func (s *shaper) columnError(i int, err error, rows []uint32) error {
	name := ast.QuoteIdent(s.schema.Columns[s.positions[i]].Name)
	failure, ok := errors.AsType[*convert.RowError](err)
	if !ok {
		return errcode.Of(err).Errorf("column %s: %w", name, err)
	}
	row := failure.Row
	if rows != nil {
		row = int(rows[row])
	}
	return errcode.Of(err).Errorf("row %d, column %s: %w", s.rowsDone+row+1, name, failure.Err)
}
