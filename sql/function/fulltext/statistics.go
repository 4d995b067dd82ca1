package fulltext

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
	"searchd/textindex/query"
)

var errNoStatistics = errcode.BadArguments.Errorf("bm25 needs a column of a table, or an indexed expression, to take its statistics from")

// Weigh gives a search the statistics that it scores by.
func (s *Search) Weigh(stats *query.Stats) {
	s.stats, s.Scorer = stats, query.NewScorer(s.Query, stats)
}

func (s *Search) statistics(rows int) (column.Column, error) {
	if s.stats == nil {
		return nil, errNoStatistics
	}
	counts := append([]int64{s.stats.Rows, s.stats.Tokens}, s.stats.Holding...)
	return column.Constant(column.ArrayOf(column.VectorOf(counts...)), rows), nil
}

// withStatistics is searchBox for a call whose third argument is what statistics gives.
func withStatistics(s *Search, args []function.Arg, indexed *Analyzer) error {
	given := args[2]
	if given.Const == nil || given.Type.Kind != types.KindArray || !given.Type.Elem.IsInteger() && given.Type.Elem.Kind != types.KindNothing {
		return errcode.IllegalTypeOfArgument.Errorf("the statistics must be a constant array of integers")
	}
	if err := searchBox(s, slices.Delete(slices.Clone(args), 2, 3), indexed); err != nil {
		return err
	}
	converted, err := convert.Column(given.Const, given.Type, types.Array(types.Int64))
	if err != nil {
		return err
	}
	array, stats := column.Flatten(converted).(*column.Array), query.NewStats(s.Query)
	counts := column.Values[int64](array.Elems)[array.Offsets[0]:array.Offsets[1]]
	if len(counts) > 0 { // none are those of no rows
		if len(counts) < 2 || slices.Min(counts) < 0 || slices.ContainsFunc(counts[2:], func(n int64) bool { return n > counts[0] }) {
			return errcode.BadArguments.Errorf("the statistics are not those of any table")
		}
		// The terms of a query depend on the index, which the first binding does not know: so this error waits.
		if len(counts)-2 != len(stats.Holding) {
			s.Unfit = errcode.BadArguments.Errorf("the statistics are those of %d terms, and the query has %d", len(counts)-2, len(stats.Holding))
			return nil
		}
		stats = &query.Stats{Rows: counts[0], Tokens: counts[1], Holding: counts[2:]}
	}
	s.Weigh(stats)
	return nil
}
