package executor

import (
	"cmp"
	"slices"
	"sync/atomic"

	"searchd/engine/column"
	"searchd/internal/bitmap"
	"searchd/internal/lists"
	"searchd/sql/plan"
)

// condition is the neighbouring conjuncts of a scan's filter that read the same columns.
type condition struct {
	*computer
	places []int // in the filter's columns
	cost   int   // about what testing a row takes, in bytes of numbers
	share  int   // the rows left are tested alone once they are at most one in so many
	pinned bool  // no other may pass it, since it can fail or is volatile

	runtime *plan.RuntimeFilter // if that is what it is

	seen, dropped atomic.Int64 // rows
}

func (e *Execution) newConditions(n *plan.Scan) (conditions []*condition, err error) {
	if n.Filter == nil {
		return nil, nil
	}
	placesOf := func(e plan.Expr) (places []int) {
		for i, c := range n.FilterColumns {
			if plan.Contains(e, func(e plan.Expr) bool { ref, ok := e.(*plan.Ref); return ok && ref.ID == c.ID }) {
				places = append(places, i)
			}
		}
		return places
	}
	for rest := plan.Conjuncts(n.Filter); len(rest) > 0; {
		c, count := &condition{places: placesOf(rest[0]), cost: 1, share: 16}, 1
		c.runtime = plan.RuntimeFilterOf(rest[0])
		for count < len(rest) && c.runtime == nil && plan.RuntimeFilterOf(rest[count]) == nil && slices.Equal(placesOf(rest[count]), c.places) {
			count++
		}
		joined, err := plan.And(rest[:count])
		if err != nil {
			return nil, err
		}
		input := lists.Map(c.places, func(place int) plan.Column { return n.FilterColumns[place].Column })
		if c.computer, err = e.newComputer([]plan.Expr{joined}, input); err != nil {
			return nil, err
		}
		for _, own := range input {
			const textCost = 64
			if c.cost += own.Type.NotNull().Width(); own.Type.NotNull().Width() == 0 && own.Type.Plain() == own.Type {
				c.cost, c.share = c.cost+textCost, 4
			}
		}
		if plan.Contains(joined, isCostly) {
			c.cost, c.share = c.cost+16, min(c.share, 2)
		}
		c.pinned = c.CanFail() || plan.IsVolatile(joined)
		conditions, rest = append(conditions, c), rest[count:]
	}
	return conditions, nil
}

// isCostly reports whether e is more than a comparison or a connective, which take a fraction of what fetching a row does.
func isCostly(e plan.Expr) bool {
	call, ok := e.(*plan.Call)
	return ok && plan.RuntimeFilterOf(e) == nil && !slices.Contains(cheapFunctions, call.Function.Name)
}

var cheapFunctions = []string{"and", "or", "not", "equals", "notEquals", "less", "lessOrEquals", "greater", "greaterOrEquals"}

// worth is the share of rows that the condition has dropped, for its cost.
func (c *condition) worth() float64 {
	return float64(c.dropped.Load()+1) / float64(c.seen.Load()+2) / float64(c.cost)
}

// byWorth orders the conditions between the pinned ones, so that which rows can fail never changes.
func byWorth(conditions []*condition) []*condition {
	if len(conditions) < 2 {
		return conditions
	}
	conditions = slices.Clone(conditions)
	for from, to := 0, 0; from < len(conditions); from = to + 1 {
		to = from
		for to < len(conditions) && !conditions[to].pinned {
			to++
		}
		slices.SortStableFunc(conditions[from:to], func(a, b *condition) int { return cmp.Compare(b.worth(), a.worth()) })
	}
	return conditions
}

// test finds the rows of the task that are live and pass the filter.
func (r *reading) test() error {
	rows := r.t.to - r.t.from
	if err := r.e.countRead(rows, 0); err != nil {
		return err
	}
	r.passing, r.tested = bitmap.Full(rows), make([]column.Column, len(r.FilterColumns))
	if r.part.Deleted != nil {
		removeShifted(r.passing, r.part.Deleted, r.t.from)
	}
	left := r.passing.Count()
	for _, c := range byWorth(r.filter) {
		if left == 0 {
			break
		}
		if c.runtime.Skips() {
			continue
		}
		apply := r.testAll
		if left < rows && (c.CanFail() || left*c.share <= rows) {
			apply = r.testLeft
		}
		if err := apply(c); err != nil {
			return err
		}
		before := left
		left = r.passing.Count()
		c.runtime.Saw(before, left)
		c.seen.Add(int64(before))
		c.dropped.Add(int64(before - left))
	}
	return nil
}

// testAll reads and tests every row of the task.
func (r *reading) testAll(c *condition) (err error) {
	b := column.Block{Columns: make([]column.Column, len(c.places)), Rows: r.t.to - r.t.from}
	for i, place := range c.places {
		if stored := r.FilterColumns[place]; r.tested[place] == nil {
			if stored.Source.Arena = r.scratch; slices.ContainsFunc(r.Columns, sameSource(stored)) {
				stored.Source.Arena = r.out
			}
			if r.tested[place], err = r.e.readRange(r.part, stored.Source, r.t.from, r.t.to); err != nil {
				return err
			}
			if err := r.t.made(r.tested[place].Size()); err != nil {
				return err
			}
		}
		b.Columns[i] = r.tested[place]
	}
	truth, err := c.truth(r.t, b)
	for w, word := range toBitmap(truth) {
		r.passing[w] &= word
	}
	return err
}

// testLeft reads and tests only the rows that have passed so far.
func (r *reading) testLeft(c *condition) (err error) {
	rows := rowSet{r.t.from, r.t.to, column.RowsOf(r.scratch, r.passing), r.passing}
	b := column.Block{Columns: make([]column.Column, len(c.places)), Rows: rows.count()}
	for i, place := range c.places {
		if whole := r.tested[place]; whole != nil {
			b.Columns[i] = rows.of(r.scratch, whole)
		} else if b.Columns[i], err = r.e.readSetIn(r.scratch, r.scratch, r.part, r.FilterColumns[place].Source, rows); err != nil {
			return err
		}
	}
	if err := r.t.made(b.Size()); err != nil {
		return err
	}
	truth, err := c.truth(r.t, b)
	for i, holds := range truth {
		row := rows.offsets[i]
		r.passing[row/64] &^= uint64(1-min(holds, 1)) << (row % 64)
	}
	return err
}
