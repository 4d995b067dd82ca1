package engine

import (
	"cmp"
	"slices"
	"sort"

	"searchd/engine/column"
	"searchd/engine/part"
)

// maxSearchedRows is how many rows of the sorting key are worth reading to find exact rows.
const maxSearchedRows = 64 * part.GranuleRows

// Prune returns ascending ranges that hold every row of one part that can satisfy c, deleted or not.
// What cannot be read is kept, and left for the reader of the rows to report.
func (t *TableView) Prune(partIndex int, c Condition) []RowRange {
	p := pruner{schema: t.Schema, PartView: &t.Parts[partIndex]}
	return p.narrow([]RowRange{{From: 0, To: p.Rows()}}, &c)
}

type pruner struct {
	schema *Schema
	*PartView
	trial *trialFile // may be nil
}

// keyPlace returns the place in the sorting key of a condition's column, or the key's length.
func (p pruner) keyPlace(c *Condition) (place int) {
	for place < len(p.schema.sortKey) && p.schema.keyColumn(place).ID != c.Column.ID {
		place++
	}
	return place
}

func (p pruner) narrow(ranges []RowRange, c *Condition) (kept []RowRange) {
	switch {
	case c.Kind == KeepAll || len(ranges) == 0:
		return ranges
	case c.Kind == And:
		// A key column is in order only where those before it are fixed, so they go first.
		for place := range len(p.schema.sortKey) + 1 {
			for i := range c.Children {
				if p.keyPlace(&c.Children[i]) == place {
					ranges = p.narrow(ranges, &c.Children[i])
				}
			}
		}
		return ranges
	case c.Kind == Or:
		var all []RowRange
		for i := range c.Children {
			all = append(all, p.narrow(ranges, &c.Children[i])...)
		}
		slices.SortFunc(all, func(a, b RowRange) int { return cmp.Compare(a.From, b.From) })
		for _, r := range all {
			kept = part.AppendRange(kept, r)
		}
		return kept
	}
	wanted := intervalsOf(c)
	if marks, err := p.Marks(c.Column); err == nil && marks != nil {
		ranges = byMarks(ranges, marks, wanted)
	}
	ranges = p.bySkipFiles(ranges, c, wanted)
	if place := p.keyPlace(c); place < len(p.schema.sortKey) {
		return p.byKey(ranges, place, wanted)
	}
	return ranges
}

// eachGranule calls visit with the pieces into which granules cut a range.
func eachGranule(r RowRange, visit func(piece RowRange)) {
	for from := r.From; from < r.To; {
		to := min(r.To, (from/part.GranuleRows+1)*part.GranuleRows)
		visit(RowRange{From: from, To: to})
		from = to
	}
}

func byMarks(ranges []RowRange, marks column.Flat, wanted intervals) (kept []RowRange) {
	below, above := wanted.against(marks)
	for _, r := range ranges {
		eachGranule(r, func(piece RowRange) {
			least := piece.From / part.GranuleRows * 2
			i := sort.Search(wanted.count, func(i int) bool { return !above(least, i) })
			if i < wanted.count && !below(least+1, i) {
				kept = part.AppendRange(kept, piece)
			}
		})
	}
	return kept
}

// byKey narrows a few granules to exact rows. For one interval of the first key column, only those
// at the ends of a range can hold other rows.
func (p pruner) byKey(ranges []RowRange, place int, wanted intervals) (kept []RowRange) {
	budget := maxSearchedRows
	for _, r := range ranges {
		eachGranule(r, func(piece RowRange) {
			search := budget > 0 && (place > 0 || wanted.count > 1 || piece.From == r.From || piece.To == r.To)
			if search {
				budget -= part.GranuleRows
			}
			if search && p.fixed(place, piece) {
				kept = p.appendMatches(kept, piece, place, wanted)
			} else {
				kept = part.AppendRange(kept, piece)
			}
		})
	}
	return kept
}

// fixed reports whether the first n columns of the sorting key are the same in all of some rows.
func (p pruner) fixed(n int, rows RowRange) bool {
	if n == 0 {
		return true
	}
	ends, err := p.FetchAll(p.schema.sortRefs()[:n], []uint32{uint32(rows.From), uint32(rows.To - 1)})
	return err == nil && column.CompareAll(ends, ends, ascending(n))(0, 1) == 0
}

// appendMatches adds those of some rows, which are in order of a key column, whose values are wanted.
func (p pruner) appendMatches(kept []RowRange, rows RowRange, place int, wanted intervals) []RowRange {
	ref, descending := p.schema.keyColumn(place), p.schema.order[place].Descending
	values, err := p.Read(ref, rows.From, rows.To)
	// NULL and NaN come last in either direction, so with them a descending column is no mirror of an ascending one.
	if err != nil || descending && column.Compare(values, values, column.SortKey{})(0, rows.Len()-1) < 0 {
		return part.AppendRange(kept, rows)
	}
	if !descending {
		return appendWanted(kept, rows.From, values, wanted)
	}
	backwards := RowsBetween(0, rows.Len())
	slices.Reverse(backwards)
	for _, r := range slices.Backward(appendWanted(nil, 0, values.Take(backwards), wanted)) {
		kept = part.AppendRange(kept, RowRange{From: rows.To - r.To, To: rows.To - r.From})
	}
	return kept
}

// appendWanted adds the rows of some ascending values that are wanted, counted from first.
func appendWanted(kept []RowRange, first int, values column.Column, wanted intervals) []RowRange {
	below, above := wanted.against(column.Flatten(values))
	n := values.Len()
	for at := 0; at < n; {
		i := sort.Search(wanted.count, func(i int) bool { return !above(at, i) })
		if i == wanted.count {
			break
		}
		from := sort.Search(n, func(row int) bool { return !below(row, i) })
		at = sort.Search(n, func(row int) bool { return above(row, i) })
		kept = part.AppendRange(kept, RowRange{From: first + from, To: first + at})
	}
	return kept
}

// intervals are ascending ranges of values: one for InRange, and a point for each value of InSet.
type intervals struct {
	low, high Bound // row i of each bounds interval i
	count     int
}

func intervalsOf(c *Condition) intervals {
	if c.Kind == InRange {
		return intervals{c.Low, c.High, 1}
	}
	set := column.Flatten(c.Set)
	points := Bound{Value: set.Take(column.SortedRows([]column.Column{set}, ascending(1), set.Len()))}
	return intervals{points, points, set.Len()}
}

// against returns tests of whether a row of values lies below, or above, interval i.
func (v intervals) against(values column.Flat) (below, above func(row, i int) bool) {
	return v.low.excludes(values, -1), v.high.excludes(values, 1)
}

// excludes returns a test of whether a row of values lies past the bound, on the given side.
func (b Bound) excludes(values column.Flat, side int) func(row, i int) bool {
	if b.Value == nil {
		return func(int, int) bool { return false }
	}
	limits := column.Flatten(b.Value)
	compare := column.Compare(nullableLike(values, limits), nullableLike(limits, values), column.SortKey{})
	return func(row, i int) bool {
		order := compare(row, i) * side
		return order > 0 || order == 0 && b.Exclusive
	}
}

// nullableLike returns c, made Nullable if other is.
func nullableLike(c, other column.Flat) column.Flat {
	_, is := c.(*column.Nullable)
	if _, wanted := other.(*column.Nullable); is || !wanted {
		return c
	}
	return &column.Nullable{Nulls: make([]uint8, c.Len()), Values: c}
}
