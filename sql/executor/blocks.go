package executor

import (
	"cmp"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/lists"
	"searchd/sql/keytable"
	"searchd/sql/plan"
)

// slice is b.Slice, for free when that is all of b.
func slice(b column.Block, from, to int) column.Block {
	if to-from == b.Rows {
		return b
	}
	return b.Slice(from, to)
}

// keep returns the given rows of b, which ascend.
func keep(b column.Block, rows []uint32) column.Block {
	if len(rows) == b.Rows {
		return b
	}
	return b.Take(rows)
}

// pick returns the given rows of b without copying their values.
func pick(b column.Block, rows []uint32) column.Block {
	return column.Block{Columns: lists.Map(b.Columns, func(c column.Column) column.Column { return column.Pick(c, rows) }), Rows: len(rows)}
}

func defaultsOf(columns []plan.Column, rows int) column.Block {
	return column.Block{Columns: lists.Map(columns, func(c plan.Column) column.Column { return column.Defaults(c.Type, rows) }), Rows: rows}
}

func flatten(b column.Block) column.Block {
	columns := make([]column.Column, len(b.Columns))
	for i, c := range b.Columns {
		columns[i] = column.Flatten(c)
	}
	return column.Block{Columns: columns, Rows: b.Rows}
}

// selection is some columns of a node's blocks.
type selection struct {
	places []int
	types  []*types.Type
}

func selectColumns(from []plan.Column, ids []plan.ID) (selection, error) {
	s := selection{make([]int, len(ids)), make([]*types.Type, len(ids))}
	for i, id := range ids {
		if s.places[i] = plan.Position(from, id); s.places[i] < 0 {
			return s, errcode.LogicalError.Errorf("column #%d is not in the step's input", id)
		}
		s.types[i] = from[s.places[i]].Type
	}
	return s, nil
}

func (s selection) of(b column.Block) column.Block {
	return column.Block{Columns: lists.Map(s.places, func(place int) column.Column { return b.Columns[place] }), Rows: b.Rows}
}

func typesOf(columns []plan.Column) []*types.Type {
	return lists.Map(columns, func(c plan.Column) *types.Type { return c.Type })
}

// piece is a flat block and the position of the task that it came from.
type piece struct {
	column.Block
	position int64
}

// pieceOverhead is about what a column takes beside its values.
const pieceOverhead = 64

// hold returns b as a piece that is charged to a.
func (a *account) hold(t *task, b column.Block) (piece, error) {
	if err := a.charge(b.FlatSize() + pieceOverhead*(1+len(b.Columns))); err != nil {
		return piece{}, err
	}
	return piece{flatten(b), t.position}, nil
}

func byPosition(a, b piece) int { return cmp.Compare(a.position, b.position) }

// gather returns all rows of n, and then any extra ones, as one flat block charged to a.
func (e *Execution) gather(n plan.Node, a *account, extra ...column.Block) (column.Block, error) {
	held := newPerWorker(e, func() *[]piece { return new([]piece) })
	err := e.drain(n, func(t *task, b column.Block) error {
		p, err := a.hold(t, b)
		own := held.of(t.worker)
		*own = append(*own, p)
		return err
	})
	if err != nil {
		return column.Block{}, err
	}
	var pieces []piece
	for _, own := range held.all() {
		pieces, *own = append(pieces, *own...), nil
	}
	slices.SortStableFunc(pieces, byPosition)
	return e.concat(typesOf(n.Outputs()), append(lists.Map(pieces, func(p piece) column.Block { return p.Block }), extra...))
}

// concat puts blocks end to end.
func (e *Execution) concat(columnTypes []*types.Type, blocks []column.Block) (column.Block, error) {
	all, bytes := column.Block{Columns: make([]column.Column, len(columnTypes))}, 0
	for _, b := range blocks {
		all.Rows, bytes = all.Rows+b.Rows, bytes+b.FlatSize()
	}
	if all.Rows >= keytable.None {
		return all, errcode.TooManyRows.Errorf("cannot hold %d rows in memory at once", all.Rows)
	}
	if len(blocks) > 1 {
		if err := e.afford(bytes); err != nil {
			return all, err
		}
	}
	err := e.spread(all.Rows, len(columnTypes), func(i int) error {
		all.Columns[i] = column.Concat(columnTypes[i], lists.Map(blocks, func(b column.Block) column.Column { return b.Columns[i] }))
		return nil
	})
	return all, err
}

// hashing lets a key table of so many rows use the statement's workers.
func (e *Execution) hashing(rows int) keytable.Spread {
	return func(tasks int, do func(task int)) error {
		return e.spread(rows, tasks, func(task int) error {
			do(task)
			return nil
		})
	}
}
