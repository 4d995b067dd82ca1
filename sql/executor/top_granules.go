package executor

import (
	"cmp"
	"container/heap"
	"slices"
	"sync"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/sql/plan"
)

// groupGranules is how many neighbouring granules may be read as one task.
const groupGranules = maxBlockRows / part.GranuleRows

// granulePicker assigns the granules of a scan best first by their marks, until the rest cannot be among
// the first rows of a Sort. No row of a granule comes before its bound, which has the better mark of each key.
type granulePicker struct {
	directions []column.SortKey
	decisive   bool // a row that ties on these keys with an earlier one loses

	most    []int           // by part: the rows of one task
	bounds  []column.Column // by key, with a row for each granule of each marked part
	compare column.Comparator
	groups  []granuleGroup // a heap
	picked  int
	pending engine.PartRange

	mutex     sync.Mutex
	threshold column.Block // the keys of the last row of the best top so far
	position  int64        // of that row
}

// granule is the rows of a granule that pruning has left.
type granule struct {
	part, from, to uint32
	bound          int32 // a row of bounds, or unbounded
}

const unbounded = -1

func storedPosition(part, row int) int64 { return int64(part)<<32 | int64(row) }

func (g granule) position() int64 { return storedPosition(int(g.part), int(g.from)) }

// granuleGroup is neighbouring granules. Those that have been picked are empty.
type granuleGroup struct {
	granules []granule
	best     int
}

func (e *Execution) newGranulePicker(n *plan.Sort, order ordering) (*granulePicker, error) {
	scan, keys := n.Marked.Scan, n.Marked.Keys
	p := &granulePicker{directions: order.directions[:len(keys)], decisive: len(keys) == len(n.Keys) && !n.WithTies}
	pieces, first := make([][]column.Column, len(keys)), 0
	all := make([]granule, 0, scan.Table.Rows()/part.GranuleRows+len(scan.Table.Parts))
	for i, view := range scan.Table.Parts {
		p.most = append(p.most, e.rowsToRead(view, scan.FilterColumns))
		ranges := scan.Table.Prune(i, scan.Pruning)
		if len(ranges) == 0 {
			continue
		}
		from, to := ranges[0].From/part.GranuleRows, (ranges[len(ranges)-1].To-1)/part.GranuleRows+1
		bounds, known, err := p.boundsOf(view, keys, from, to)
		if err != nil {
			return nil, err
		}
		for _, r := range ranges {
			for row := r.From; row < r.To; row = int(all[len(all)-1].to) {
				g, bound := row/part.GranuleRows, unbounded
				if known[g-from] {
					bound = first + g - from
				}
				all = append(all, granule{uint32(i), uint32(row), uint32(min(r.To, (g+1)*part.GranuleRows)), int32(bound)})
			}
		}
		for k, bound := range bounds {
			pieces[k] = append(pieces[k], bound)
		}
		if bounds != nil {
			first += to - from
		}
	}
	for k, key := range keys {
		p.bounds = append(p.bounds, column.Concat(key.Type, pieces[k]))
	}
	p.compare = column.CompareAll(p.bounds, p.bounds, p.directions)
	for granules := range slices.Chunk(all, groupGranules) {
		p.groups = append(p.groups, granuleGroup{granules, p.bestOf(granules)})
	}
	heap.Init(p)
	return p, nil
}

// boundsOf returns the bounds of the granules from..to-1 of a part, and which of them hold.
func (p *granulePicker) boundsOf(view engine.PartView, keys []engine.ColumnRef, from, to int) (bounds []column.Column, known []bool, err error) {
	known, rows := slices.Repeat([]bool{true}, to-from), make([]uint32, to-from)
	for k, key := range keys {
		marks, err := view.Marks(key)
		if marks == nil || err != nil {
			return nil, make([]bool, to-from), err
		}
		direction := p.directions[k]
		compare := column.Compare(marks, marks, direction)
		for i := range rows {
			least := 2 * (from + i)
			switch rows[i] = uint32(least); {
			case !direction.Descending && !direction.NullsFirst:
			case compare(least, least+1) >= 0:
				rows[i]++
			case direction.Descending:
				known[i] = false // NULL or NaN has taken the place of the greatest value
			}
		}
		bounds = append(bounds, marks.Take(rows))
	}
	return bounds, known, nil
}

func (p *granulePicker) before(a, b granule) bool {
	order := cmp.Compare(min(a.bound, 0), min(b.bound, 0))
	if a.bound != unbounded && b.bound != unbounded {
		order = p.compare(int(a.bound), int(b.bound))
	}
	return order < 0 || order == 0 && a.position() < b.position()
}

// bestOf returns -1 if all have been picked.
func (p *granulePicker) bestOf(granules []granule) int {
	best := -1
	for i, g := range granules {
		if g.from < g.to && (best < 0 || p.before(g, granules[best])) {
			best = i
		}
	}
	return best
}

// raise tells the picker that enough rows have been found up to the given one.
func (p *granulePicker) raise(keys column.Block, position int64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.threshold.Rows == 0 || cmp.Or(column.CompareAll(keys.Columns, p.threshold.Columns, p.directions)(0, 0), cmp.Compare(position, p.position)) < 0 {
		p.threshold, p.position = keys, position
	}
}

// contending returns the test of whether a granule is yet to be picked and may hold one of the first rows.
func (p *granulePicker) contending() func(granule) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.threshold.Rows == 0 {
		return func(g granule) bool { return g.from < g.to }
	}
	compare, position := column.CompareAll(p.bounds, p.threshold.Columns, p.directions), p.position
	return func(g granule) bool {
		if g.from == g.to || g.bound == unbounded {
			return g.from < g.to
		}
		order := compare(int(g.bound), 0)
		return order < 0 || order == 0 && (!p.decisive || g.position() < position)
	}
}

func (p *granulePicker) claim(t *task, rows int) (bool, error) {
	if p.pending.Len() == 0 && !p.pick() {
		return false, nil
	}
	r := &p.pending
	t.part, t.from, t.to = r.Part, r.From, min(r.To, r.From+min(rows, p.most[r.Part]))
	r.From = t.to
	return true, nil
}

// pick makes the best granule pending. The more have been needed so far, the more of its neighbours come
// with it, so that a search that must read everything does so in large tasks.
func (p *granulePicker) pick() bool {
	contends := p.contending()
	if len(p.groups) == 0 || !contends(p.groups[0].granules[p.groups[0].best]) {
		return false
	}
	group := &p.groups[0]
	all, first, last, extra := group.granules, group.best, group.best, p.picked/4
	adjoin := func(a, b granule) bool { return a.part == b.part && a.to == b.from }
	for last-first < extra && last+1 < len(all) && adjoin(all[last], all[last+1]) && contends(all[last+1]) {
		last++
	}
	for last-first < extra && first > 0 && adjoin(all[first-1], all[first]) && contends(all[first-1]) {
		first--
	}
	p.pending = engine.PartRange{Part: int(all[first].part), RowRange: engine.RowRange{From: int(all[first].from), To: int(all[last].to)}}
	p.picked += last + 1 - first
	clear(all[first : last+1])
	if group.best = p.bestOf(all); group.best < 0 {
		heap.Pop(p)
	} else {
		heap.Fix(p, 0)
	}
	return true
}

func (p *granulePicker) Len() int      { return len(p.groups) }
func (p *granulePicker) Swap(i, j int) { p.groups[i], p.groups[j] = p.groups[j], p.groups[i] }
func (p *granulePicker) Push(x any)    { p.groups = append(p.groups, x.(granuleGroup)) }

func (p *granulePicker) Pop() any {
	p.groups = p.groups[:len(p.groups)-1]
	return nil
}

func (p *granulePicker) Less(i, j int) bool {
	a, b := p.groups[i], p.groups[j]
	return p.before(a.granules[a.best], b.granules[b.best])
}
