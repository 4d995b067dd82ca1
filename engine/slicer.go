package engine

import (
	"cmp"
	"slices"
	"sort"

	"searchd/engine/column"
	"searchd/engine/part"
)

// maxRuns bounds the sorted runs that a Slicer follows at once. Past it, all rows are one slice.
const maxRuns = 1024

// PartRange is some rows of one of a table's parts.
type PartRange struct {
	Part int
	RowRange
}

// Slicer cuts the rows of a table into slices that follow its sorting key. Rows that agree on a prefix
// of the key fall in one slice, whichever parts and partitions hold them.
type Slicer struct {
	runs    []*sortedRun
	keys    []ColumnRef
	order   []column.SortKey
	reverse bool
	rows    int
	sharers int // how many runs had rows in the last slice
	err     error
}

// sortedRun is rows that are stored in key order: those of one partition in one part, less what was pruned.
// A place counts those rows from 0, in the order of storage.
type sortedRun struct {
	part     int
	view     *PartView
	ranges   []RowRange
	ends     []int // the place after each range
	from, to int   // the places that are not in a slice yet
	head     []column.Column

	granule RowRange // the last that was read
	values  []column.Column
}

// NewSlicer slices the rows that may satisfy c by the first prefix columns of the sorting key, from the last value back if reverse is set.
func (t *TableView) NewSlicer(c Condition, prefix int, reverse bool) (*Slicer, error) {
	partitions := len(t.Schema.PartitionBy)
	s := &Slicer{keys: t.Schema.sortRefs()[:partitions], order: t.Schema.order[:partitions]}
	for i := range t.Parts {
		whole := sortedRun{part: i, view: &t.Parts[i], ranges: t.Prune(i, c)}
		for _, r := range whole.ranges {
			whole.to += r.Len()
			whole.ends = append(whole.ends, whole.to)
		}
		for s.rows += whole.to; whole.from < whole.to; {
			run := whole
			if partitions > 0 && len(s.runs) <= maxRuns {
				run.to = run.from + s.upTo(&whole, s.keyAt(&whole, 0), 0)
			}
			s.runs, whole.from = append(s.runs, &run), run.to
			run.granule = RowRange{}
		}
	}
	s.keys, s.order = t.Schema.sortRefs()[partitions:][:prefix], t.Schema.order[partitions:][:prefix]
	s.reverse, s.sharers = reverse, len(s.runs)
	return s, s.err
}

// Rows returns the rows of all slices together, deleted ones too.
func (s *Slicer) Rows() int { return s.rows }

// Next returns the next slice, of about so many rows and in the order of storage, or nothing at the end.
func (s *Slicer) Next(rows int) (slice []PartRange, err error) {
	step := max(1, rows/max(s.sharers, 1))
	last := s.lastKey(step)
	s.sharers = 0
	for _, run := range s.runs {
		count := run.to - run.from
		if last != nil && s.compare(run.head, last)(0, 0) > 0 {
			continue
		} else if last != nil {
			count = s.upTo(run, last, step)
		}
		slice, s.sharers = s.take(slice, run, count), s.sharers+1
	}
	s.runs = slices.DeleteFunc(s.runs, func(run *sortedRun) bool { return run.from == run.to })
	slices.SortFunc(slice, func(a, b PartRange) int { return cmp.Or(a.Part-b.Part, a.From-b.From) })
	return slice, s.err
}

// lastKey returns the earliest key that some run reaches within step rows, or nil if all end before.
func (s *Slicer) lastKey(step int) (last []column.Column) {
	if len(s.runs) > maxRuns {
		return nil
	}
	for _, run := range s.runs {
		if run.head == nil {
			run.head = s.keyAt(run, 0)
		}
		if run.to-run.from <= step || last != nil && s.compare(run.head, last)(0, 0) > 0 {
			continue
		}
		if key := s.keyAt(run, step-1); last == nil || s.compare(key, last)(0, 0) < 0 {
			last = key
		}
	}
	return last
}

// upTo returns how many of a run's next rows do not come after key. It looks near the guess first.
func (s *Slicer) upTo(run *sortedRun, key []column.Column, guess int) int {
	var compare column.Comparator
	var compared RowRange
	after := func(i int) bool {
		row := s.load(run, i)
		if compared != run.granule {
			compare, compared = s.compare(run.values, key), run.granule
		}
		return s.err != nil || compare(row, 0) > 0
	}
	from, to, count := 0, guess, run.to-run.from
	if guess > 0 && guess <= count && !after(guess-1) {
		from = guess
	}
	for stride := 1; to < count && !after(to); stride *= 2 {
		from, to = to+1, to+stride
	}
	return max(1, from+sort.Search(min(to, count)-from, func(i int) bool { return after(from + i) }))
}

// take moves a run's next rows to a slice.
func (s *Slicer) take(slice []PartRange, run *sortedRun, count int) []PartRange {
	from, to := run.from, run.from+count
	if run.head = nil; s.reverse {
		from, to = run.to-count, run.to
		run.to = from
	} else {
		run.from = to
	}
	for from < to {
		i, row := run.locate(from)
		rows := min(to, run.ends[i]) - from
		slice, from = append(slice, PartRange{run.part, RowRange{From: row, To: row + rows}}), from+rows
	}
	return slice
}

// locate returns the range and the row of a place.
func (r *sortedRun) locate(place int) (i, row int) {
	i = sort.SearchInts(r.ends, place+1)
	return i, r.ranges[i].To - (r.ends[i] - place)
}

// load reads the keys around a run's i-th next row, and returns where that is among them.
func (s *Slicer) load(run *sortedRun, i int) int {
	place := run.from + i
	if s.reverse {
		place = run.to - 1 - i
	}
	_, row := run.locate(place)
	from := row / part.GranuleRows * part.GranuleRows
	if granule := (RowRange{From: from, To: min(from+part.GranuleRows, run.view.Rows())}); granule != run.granule {
		run.granule, run.values = granule, make([]column.Column, len(s.keys))
		for k, ref := range s.keys {
			values, err := run.view.Read(ref, granule.From, granule.To)
			if err != nil {
				s.err, values = err, column.Defaults(ref.Type, granule.Len())
			}
			run.values[k] = column.Flatten(values)
		}
	}
	return row - from
}

func (s *Slicer) keyAt(run *sortedRun, i int) []column.Column {
	row := s.load(run, i)
	return column.Block{Columns: run.values}.Slice(row, row+1).Columns
}

// compare orders keys as the slices come.
func (s *Slicer) compare(a, b []column.Column) column.Comparator {
	compare := column.CompareAll(a, b, s.order)
	if s.reverse {
		return func(i, j int) int { return -compare(i, j) }
	}
	return compare
}

// SortOrder returns the direction in which OrderBy[i] is stored.
func (s *Schema) SortOrder(i int) column.SortKey { return s.order[len(s.PartitionBy)+i] }
