package executor

import (
	"math"
	"slices"

	"github.com/viterin/partial"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/lanes"
	"searchd/internal/lists"
	"searchd/sql/plan"
)

// gatherTop returns the rows that may be among the first n.Top, in the order of the input.
func (e *Execution) gatherTop(n *plan.Sort, order ordering, memory *account) (column.Block, error) {
	columnTypes := typesOf(n.Outputs())
	rule := topRule{order, int(min(n.Top, math.MaxUint32)), n.WithTies}
	var picker *granulePicker
	tops := newPerWorker(e, func() *top { return &top{topRule: rule, e: e, types: columnTypes, memory: memory, picker: picker} })
	err := e.feed(n.Input, func(s stream) (err error) {
		if n.Marked != nil {
			if picker, err = e.newGranulePicker(n, order); err != nil {
				return err
			}
			s.claim = picker.claim
		}
		return e.drive(s, func(t *task, b column.Block) error { return tops.of(t.worker).add(t, b) })
	})
	if err != nil {
		return column.Block{}, err
	}
	merged := tops.of(0)
	for _, other := range tops.all()[1:] {
		merged.blocks, merged.positions = append(merged.blocks, other.blocks...), append(merged.positions, other.positions...)
	}
	all, err := merged.candidates()
	if err != nil {
		return all, err
	}
	rows, _ := rule.best(order.of(all), lists.Sequence(all.Rows))
	return keep(all, rows), nil
}

type topRule struct {
	ordering
	count    int
	withTies bool
}

// best returns those of rows that belong to the top, still ascending, and the last in sorted order
// if they fill it. It reorders its argument.
func (r topRule) best(keys column.Block, rows []uint32) (kept []uint32, last uint32) {
	if len(rows) < r.count {
		return rows, 0
	}
	compare := r.compare(keys, keys)
	partial.TopKFunc(rows, r.count, stable(compare))
	kept, last = rows[:r.count], rows[r.count-1]
	if r.withTies {
		for _, row := range rows[r.count:] {
			if compare(int(row), int(last)) == 0 {
				kept = append(kept, row)
			}
		}
	}
	slices.Sort(kept)
	return kept, last
}

// top is one worker's candidates.
type top struct {
	topRule
	e      *Execution
	types  []*types.Type
	memory *account
	picker *granulePicker // if set, tasks come in its order and not in that of the input

	blocks    []column.Block
	positions []int64      // of each row's task
	threshold column.Block // the keys that a row must beat, once there are enough candidates
	position  int64        // of the row that set the threshold
	trimmed   int          // rows left by the last trim
	charged   int
	scratch   []uint32
}

func (p *top) add(t *task, b column.Block) error {
	position := t.position
	if p.picker != nil {
		position = storedPosition(t.part, t.from)
	}
	rows := p.contenders(p.of(b), position)
	if len(rows) == 0 {
		return nil
	}
	b = keep(b, rows)
	rows, _ = p.best(p.of(b), lists.Sequence(b.Rows))
	b = flatten(keep(b, rows))
	p.blocks, p.positions = append(p.blocks, b), append(p.positions, slices.Repeat([]int64{position}, b.Rows)...)
	if err := p.memory.resize(&p.charged, p.charged+b.Size()+8*b.Rows); err != nil {
		return err
	}
	if eager := p.picker != nil && p.trimmed < firstTaskRows; len(p.positions) < p.count || len(p.positions) < 2*p.trimmed && !eager {
		return nil
	}
	return p.trim()
}

// candidates returns them all, in the order of the input.
func (p *top) candidates() (column.Block, error) {
	all, err := p.e.concat(p.types, p.blocks)
	if err == nil && !slices.IsSorted(p.positions) {
		all = all.Take(column.SortedRows([]column.Column{column.VectorOf(p.positions...)}, []column.SortKey{{}}, all.Rows))
		slices.Sort(p.positions)
	}
	return all, err
}

// trim drops the candidates that have been beaten, and sets the threshold.
func (p *top) trim() error {
	all, err := p.candidates()
	if err != nil {
		return err
	}
	keys := p.of(all)
	rows, last := p.best(keys, lists.Sequence(all.Rows))
	p.threshold, p.position, p.trimmed = keys.Take([]uint32{last}), p.positions[last], len(rows)
	if p.picker != nil {
		p.picker.raise(p.threshold, p.position)
	}
	for i, row := range rows {
		p.positions[i] = p.positions[row]
	}
	p.blocks, p.positions = []column.Block{keep(all, rows)}, p.positions[:len(rows)]
	return p.memory.resize(&p.charged, p.blocks[0].Size()+8*len(rows))
}

// contenders returns the rows that beat the threshold. Of two that tie, the later in the input loses.
func (p *top) contenders(keys column.Block, position int64) []uint32 {
	if p.threshold.Rows == 0 {
		return lists.Sequence(keys.Rows)
	}
	rows := p.screen(keys.Columns[0], p.threshold.Columns[0])
	if len(rows) == 0 {
		return nil
	}
	compare, next := p.compare(keep(keys, rows), p.threshold), 0
	for i, row := range rows {
		if order := compare(i, 0); order < 0 || order == 0 && (p.withTies || position < p.position) {
			rows[next], next = row, next+1
		}
	}
	return rows[:next]
}

// screen quickly drops rows whose first key is a number that is plainly worse than the bound.
func (p *top) screen(first, bound column.Column) []uint32 {
	descending := p.directions[0].Descending
	switch t := p.selection.types[0].Plain(); {
	case t.Kind == types.KindFloat32:
		p.scratch = notWorse[float32](p.scratch[:0], first, bound, descending)
	case t.IsFloat():
		p.scratch = notWorse[float64](p.scratch[:0], first, bound, descending)
	case t.IsUnsigned():
		return integersNotWorse[uint64](first, bound, descending)
	case t.Width() > 0:
		return integersNotWorse[int64](first, bound, descending)
	default:
		return lists.Sequence(first.Len())
	}
	return p.scratch
}

func integersNotWorse[T uint64 | int64](values, bound column.Column, descending bool) []uint32 {
	low, high := lanes.Limits[T]()
	if limit := convert.Numbers[T](bound)[0]; descending {
		low = limit
	} else {
		high = limit
	}
	flags := make([]uint8, values.Len())
	lanes.Within(flags, convert.Numbers[T](values), low, high, 1)
	return trueRows(flags)
}

// notWorse appends to rows. A NaN on either side stays, for the comparator to place.
func notWorse[T column.Number](rows []uint32, values, bound column.Column, descending bool) []uint32 {
	limit := convert.Numbers[T](bound)[0]
	for row, value := range convert.Numbers[T](values) {
		if descending && value < limit || !descending && value > limit {
			continue
		}
		rows = append(rows, uint32(row))
	}
	return rows
}
