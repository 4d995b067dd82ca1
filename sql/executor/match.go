package executor

import (
	"math"
	"slices"
	"sort"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/sql/jointable"
	"searchd/sql/plan"
)

const noRow = jointable.None

// lookup finds the built rows of a join by one list of keys.
type lookup struct {
	probing, built selection
	nullSafe       []int
	table          *jointable.Table
}

func (e *Execution) buildJoin(j *joiner, n *plan.Join, memory *account) (err error) {
	if n.Closest != nil {
		if err := e.sortForClosest(j, n); err != nil {
			return err
		}
	}
	j.padding = uint32(j.built.Rows - 1)
	for i, l := range j.lookups {
		if j.lookups[i].table, err = e.buildTable(j.builtKeys(l), l.nullSafe, memory); err != nil {
			return err
		}
	}
	if j.closest != nil {
		j.closest.findEnds(j.lookups[0].table, j.padding)
	}
	return nil
}

func (e *Execution) buildTable(keys column.Block, nullSafe []int, memory *account) (*jointable.Table, error) {
	workers := jointable.Workers{Count: 1, Spread: e.hashing(0), Charge: memory.charge}
	if int64(keys.Rows) >= e.settings.ParallelJoinThreshold && e.settings.JoinAlgorithm != "hash" {
		workers.Count, workers.Spread = e.threads(), e.hashing(keys.Rows)
	}
	return jointable.Build(nullSafe, keys, workers)
}

func (j *joiner) builtKeys(l lookup) column.Block {
	return flatten(l.built.of(j.built).Slice(0, int(j.padding)))
}

func (j *joiner) newLookups(n *plan.Join) (lookups []lookup, err error) {
	alternatives := n.Alternatives
	if len(alternatives) == 0 {
		alternatives = []plan.JoinKeys{n.JoinKeys}
	}
	for _, keys := range alternatives {
		l := lookup{nullSafe: keys.NullSafe}
		if l.probing, err = selectColumns(n.Left.Outputs(), keys.LeftKeys); err != nil {
			return nil, err
		}
		if l.built, err = selectColumns(n.Right.Outputs(), keys.RightKeys); err != nil {
			return nil, err
		}
		if j.swapped {
			l.probing, l.built = l.built, l.probing
		}
		lookups = append(lookups, l)
	}
	return lookups, nil
}

// matcher is one worker's search for the built rows whose keys match.
type matcher struct {
	*joiner
	finders []jointable.Finder
	cursors [][]uint32       // by lookup, the next match of each probing row
	table   *jointable.Table // if there is but one lookup
}

func (j *joiner) newMatcher() *matcher {
	m := &matcher{joiner: j, finders: make([]jointable.Finder, len(j.lookups)), cursors: make([][]uint32, len(j.lookups))}
	if len(j.lookups) == 1 {
		m.table = j.lookups[0].table
	}
	return m
}

// firsts returns the first match of each row of b.
func (m *matcher) firsts(b column.Block) []uint32 {
	for i, l := range m.lookups {
		m.cursors[i] = m.finders[i].Find(l.table, l.probing.of(b))
	}
	firsts := m.cursors[0]
	if len(m.lookups) > 1 {
		firsts = make([]uint32, b.Rows)
		for row := range firsts {
			firsts[row] = m.least(row)
		}
	}
	if m.closest != nil {
		m.closest.skip(b, m.built, firsts)
	}
	return firsts
}

func (m *matcher) least(row int) uint32 {
	least := uint32(noRow)
	for _, cursors := range m.cursors {
		least = min(least, cursors[row])
	}
	return least
}

// advance returns the match of a row, by any lookup, that follows the given one.
func (m *matcher) advance(row int, match uint32) uint32 {
	for i, cursors := range m.cursors {
		if cursors[row] == match {
			cursors[row] = m.lookups[i].table.After(match)
		}
	}
	return m.least(row)
}

// closest is the inequality of an ASOF join. The built rows of each key lie together, in the order
// that puts the closest match of any row before its other matches.
type closest struct {
	probing, built int // places of the columns
	direction      column.SortKey
	orEqual        bool
	ends           []uint32 // for each built row, the row after the last with its key
}

func (e *Execution) sortForClosest(j *joiner, n *plan.Join) error {
	outputs := n.Right.Outputs()
	c := &closest{
		probing: plan.Position(n.Left.Outputs(), n.Closest.Left), built: plan.Position(outputs, n.Closest.Right),
		direction: column.SortKey{Descending: !n.Closest.Less}, orEqual: n.Closest.OrEqual,
	}
	scratch := e.newAccount()
	defer scratch.release()
	if err := scratch.charge(j.built.Size()); err != nil {
		return err
	}
	j.built = flatten(j.built)
	all, keys := j.built.Slice(0, j.built.Rows-1), j.lookups[0].built
	table, err := e.buildTable(keys.of(all), j.lookups[0].nullSafe, scratch)
	if err != nil {
		return err
	}
	firsts := new(jointable.Finder).Find(table, keys.of(all))
	by := column.Block{Columns: []column.Column{column.VectorOf(firsts...), all.Columns[c.built]}, Rows: all.Rows}
	rows, err := e.sortRows(ordering{directions: []column.SortKey{{}, c.direction}}, by, 0)
	values, nulls := column.SplitNulls(all.Columns[c.built])
	if nulls != nil {
		rows = slices.DeleteFunc(rows, func(row uint32) bool { return nulls[row] != 0 })
	}
	if outputs[c.built].Type.Plain().NotNull().IsFloat() {
		floats := convert.Numbers[float64](values)
		rows = slices.DeleteFunc(rows, func(row uint32) bool { return math.IsNaN(floats[row]) })
	}
	j.built, j.closest = j.built.Take(append(rows, uint32(all.Rows))), c
	return err
}

func (c *closest) findEnds(table *jointable.Table, rows uint32) {
	c.ends = make([]uint32, rows)
	for row := range slices.Backward(c.ends) {
		c.ends[row] = uint32(row + 1)
		// A row with a NULL key is in no chain, and is never asked about.
		if following := table.After(uint32(row)); following != noRow {
			c.ends[row] = c.ends[following]
		}
	}
}

// skip moves each of firsts on to the first row of its key that meets the inequality.
func (c *closest) skip(b, built column.Block, firsts []uint32) {
	compare := column.Compare(column.Flatten(b.Columns[c.probing]), built.Columns[c.built], c.direction)
	for row, first := range firsts {
		if first == noRow {
			continue
		}
		count := int(c.ends[first] - first)
		skipped := sort.Search(count, func(i int) bool {
			order := compare(row, int(first)+i)
			return order < 0 || order == 0 && c.orEqual
		})
		if firsts[row] += uint32(skipped); skipped == count {
			firsts[row] = noRow
		}
	}
}
