package optimizer

import (
	"math"
	"slices"

	"searchd/engine/part"
	"searchd/sql/plan"
)

// minSlicedRows is the least size of a table that is worth cutting into slices.
const minSlicedRows = 4 * part.GranuleRows

// workInKeyOrder sorts, groups and finds distinct rows a slice of the sorting key at a time. That
// takes little memory, stays in cache, and leaves the rest unread once a LIMIT is reached.
func workInKeyOrder(q *plan.Query) error {
	if !q.HasTotals {
		sliceUnder(&q.Root, false)
	}
	return nil
}

// sliceUnder is told whether a Limit may end the step early.
func sliceUnder(place *plan.Node, limited bool) {
	n := *place
	switch n := n.(type) {
	case *plan.Limit:
		limited = limited || n.Count != plan.NoLimit
	case *plan.Project, *plan.Filter, *plan.Fetch, *plan.Union:
	case *plan.Sort, *plan.Aggregate, *plan.LimitBy:
		if c, ok := chainOf(n); ok && c.pays(limited) {
			*place = &plan.KeySlices{Unary: plan.Unary{Input: n}, Scan: c.scan, Prefix: c.prefix, Reverse: c.reverse, Limited: limited, ByPrefix: c.byPrefix}
			return
		}
		_, streams := n.(*plan.LimitBy)
		limited = limited && streams
	default:
		limited = false
	}
	for _, input := range n.Inputs() {
		sliceUnder(input, limited)
	}
}

// chain is some steps over a Scan, which yield the same rows if they are run slice by slice.
type chain struct {
	scan                         *plan.Scan
	prefix                       int
	reverse                      bool
	sorts, aggregates, distincts bool
	byPrefix                     *plan.Aggregate
}

func chainOf(n plan.Node) (c chain, ok bool) {
	if scan := scanUnder(n); scan != nil {
		return chain{scan: scan, prefix: math.MaxInt}, scan.Table.Rows() >= minSlicedRows
	}
	if len(n.Inputs()) != 1 {
		return c, false
	}
	if c, ok = chainOf(*n.Inputs()[0]); !ok || isRowWise(n) {
		return c, ok
	}
	prefix, s := 0, c.scan.Settings
	switch n := n.(type) {
	case *plan.Sort:
		var reverse bool
		prefix, reverse = sortedPrefix(n, c.scan)
		ok = n.Marked == nil && (!c.sorts || reverse == c.reverse) && (c.aggregates && s.AggregationInOrderLimit || !c.aggregates && s.ReadInOrder)
		c.sorts, c.reverse = true, reverse
	case *plan.Aggregate:
		keys := make([]plan.ID, len(n.Keys))
		for i, key := range n.Keys {
			keys[i] = key.ID
		}
		prefix, ok, c.aggregates = groupedPrefix(n.Input, keys, c.scan), s.AggregationInOrder, true
		if scanUnder(n.Input) != nil && !slices.ContainsFunc(keys, func(id plan.ID) bool { return !comesInRuns(n.Input, id, c.scan, prefix) }) {
			c.byPrefix = n
		}
	case *plan.LimitBy:
		prefix, ok, c.distincts = groupedPrefix(n.Input, n.Keys, c.scan), s.DistinctInOrder && n.Marked == nil, true
	}
	c.prefix = min(c.prefix, prefix)
	return c, ok && c.prefix > 0
}

// comesInRuns reports whether an output of n is within a prefix of the sorting key. Floats are left out,
// since 0 and -0 sort as one value and group as two.
func comesInRuns(n plan.Node, id plan.ID, scan *plan.Scan, prefix int) bool {
	stored, ok := storedAs(n, id)
	for place := 0; ok && place < prefix; place++ {
		if scan.Table.Schema.SortKey(place).ID == stored.ID {
			return !stored.Type.NotNull().IsFloat()
		}
	}
	return false
}

// pays leaves out a few large groups, which a hash table holds in cache anyway, and the first rows of
// a DISTINCT, which streams anyway.
func (c chain) pays(limited bool) bool {
	switch {
	case !c.aggregates && !c.distincts, limited && (c.sorts || c.aggregates):
		return true
	case limited:
		return false
	}
	return variesWithinGranules(c.scan.Table, c.prefix)
}

// groupAsDistinct makes a DISTINCT of a GROUP BY without aggregates, so that a Limit can stop it.
func groupAsDistinct(q *plan.Query, n plan.Node) plan.Node {
	limit, ok := n.(*plan.Limit)
	if !ok || limit.Count == plan.NoLimit || q.HasTotals {
		return n
	}
	place := &limit.Input
	for isRowWise(*place) {
		place = (*place).Inputs()[0]
	}
	aggregate, ok := (*place).(*plan.Aggregate)
	if !ok || len(aggregate.Calls) > 0 || len(aggregate.Keys) == 0 {
		return n
	}
	if _, sets := aggregate.Input.(*plan.GroupingSets); sets {
		return n
	}
	distinct := &plan.LimitBy{Unary: plan.Unary{Input: passing(aggregate.Input, aggregate.Keys)}, Count: 1}
	for _, key := range aggregate.Keys {
		distinct.Keys = append(distinct.Keys, key.ID)
	}
	*place = distinct
	return n
}
