package ddl

import (
	"cmp"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/eval"
	"searchd/sql/parser"
	"searchd/sql/plan"
)

// Defaults computes the DEFAULT expressions of a table, each after those that it reads.
type Defaults []columnDefault

type columnDefault struct {
	engine.ColumnDef
	position int
	program  *eval.Program
	constant bool
}

// CompileDefaults prepares the defaults for one INSERT by this user in this database.
func CompileDefaults(schema *engine.Schema, database, user string, serials binder.Serials) (Defaults, error) {
	order, err := defaultOrder(schema)
	if err != nil || len(order) == 0 {
		return nil, err
	}
	r := newRow(schema.Fields())
	r.env.Database, r.env.User, r.env.Serials = database, user, serials
	defaults := make(Defaults, len(order))
	for i, position := range order {
		c := &defaults[i]
		c.ColumnDef, c.position = schema.Columns[position], position
		if err := c.compile(r); err != nil {
			return nil, inColumn(c.Name, err)
		}
	}
	return defaults, nil
}

func (c *columnDefault) compile(r *row) error {
	bound, err := r.bind(c.Default, false)
	if err != nil {
		return err
	}
	_, c.constant = bound.(*plan.Const)
	if bound, err = plan.Cast(bound, c.Type); err == nil {
		c.program, err = eval.Compile([]plan.Expr{bound}, r.columns)
	}
	return err
}

// Backfill gives each new column whose default is a constant that value in the rows already stored.
func (d Defaults) Backfill(schema *engine.Schema) error {
	for _, c := range d {
		if c.ID != 0 || !c.constant || !c.HasStoredDefault() {
			continue
		}
		values, err := c.program.Run(column.Block{Columns: make([]column.Column, len(schema.Columns)), Rows: 1})
		if err == nil {
			err = schema.Columns[c.position].SetBackfill(values[0])
		}
		if err != nil {
			return inColumn(c.Name, err)
		}
	}
	return nil
}

// defaultOrder returns the places of the columns that have a default, each after those that it reads.
func defaultOrder(schema *engine.Schema) (order []int, err error) {
	const entered, done = 1, 2
	state := make([]uint8, len(schema.Columns))
	var visit func(i int) error
	visit = func(i int) error {
		def := schema.Columns[i]
		if def.Default == "" || state[i] == done {
			return nil
		}
		if state[i] == entered {
			return errcode.CyclicAliases.Errorf("the default of column %s depends on itself", ast.QuoteIdent(def.Name))
		}
		e, err := parser.ParseExpr(def.Default)
		state[i] = entered
		for j := 0; j < len(schema.Columns) && err == nil; j++ {
			if other := &schema.Columns[j]; other.Default != "" {
				binder.EachUse(e, other.Name, func(*ast.Ident) { err = cmp.Or(err, visit(j)) })
			}
		}
		state[i], order = done, append(order, i)
		return err
	}
	for i := 0; i < len(schema.Columns) && err == nil; i++ {
		err = visit(i)
	}
	return order, err
}

// Fill replaces the omitted values in a block of all the table's columns. For each column,
// omitted is nil or has a 1 for each row that lacks a value.
func (d Defaults) Fill(block column.Block, omitted [][]uint8) error {
	for _, c := range d {
		rows := column.RowsWith(omitted[c.position], 1)
		if len(rows) == 0 {
			continue
		}
		filled, err := c.fill(block, rows)
		if err != nil {
			return errcode.Of(err).Errorf("the default of column %s: %w", ast.QuoteIdent(c.Name), err)
		}
		block.Columns[c.position] = filled
	}
	return nil
}

// fill computes the default for the given rows alone, since it might fail on the others.
func (c columnDefault) fill(block column.Block, rows []uint32) (column.Column, error) {
	input := block
	if len(rows) < block.Rows {
		input = block.Take(rows)
	}
	results, err := c.program.Run(input)
	if err != nil {
		return nil, err
	}
	if len(rows) == block.Rows {
		return results[0], nil
	}
	sources := make([]uint32, block.Rows)
	for i := range sources {
		sources[i] = uint32(i)
	}
	for i, row := range rows {
		sources[row] = uint32(block.Rows + i)
	}
	return column.Concat(c.Type, []column.Column{block.Columns[c.position], results[0]}).Take(sources), nil
}
