package optimizer

import (
	"cmp"
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/sql/eval"
	"searchd/sql/plan"
)

const (
	// unknownRows is the size of what may be endless, which must never be the side that is held.
	unknownRows = 1e15
	// guessedShare is the share of rows taken to pass a condition of which nothing is known.
	guessedShare = 0.25
	// minPlannedRows is the size below which joins run as written, which keeps the order of their rows.
	minPlannedRows = 10_000
)

// estimator guesses how many rows the steps of a query yield.
type estimator struct {
	useStatistics bool
	sources       map[plan.ID]source
	known         map[plan.Node]float64
}

// source is the stored column that another is a copy or a function of.
type source struct {
	reader plan.Node // tells two uses of one table apart
	table  *engine.TableView
	ref    engine.ColumnRef
}

func newEstimator(q *plan.Query) *estimator {
	e := &estimator{useStatistics: q.Settings.UseStatistics, sources: map[plan.ID]source{}, known: map[plan.Node]float64{}}
	e.findSources(q.Root)
	return e
}

func (e *estimator) findSources(n plan.Node) {
	for _, input := range n.Inputs() {
		e.findSources(*input)
	}
	stored := func(table *engine.TableView, columns []plan.StoredColumn) {
		for _, c := range columns {
			e.sources[c.ID] = source{n, table, c.Source}
		}
	}
	switch n := n.(type) {
	case *plan.Scan:
		stored(n.Table, n.Columns)
	case *plan.Fetch:
		stored(n.Table, n.Columns)
	case *plan.Project:
		for _, a := range n.Assignments {
			if id, ok := onlyColumn(a.Expr); ok {
				e.sources[a.ID] = e.sources[id]
			}
		}
	}
}

// onlyColumn returns the column that e reads, if it reads just one.
func onlyColumn(e plan.Expr) (id plan.ID, ok bool) {
	count := 0
	plan.EachRef(e, func(r *plan.Ref) {
		if count == 0 || r.ID != id {
			id, count = r.ID, count+1
		}
	})
	return id, count == 1
}

// distinct returns the number of values in a column's table, before any filter; or 0 if that is unknown.
func (e *estimator) distinct(id plan.ID) float64 {
	if s := e.sources[id]; s.table != nil && e.useStatistics {
		if statistics := s.table.Statistics(s.ref); statistics != nil {
			return statistics.Distinct
		}
	}
	return 0
}

// isLarge reports whether n may read enough rows for its plan to matter.
func isLarge(n plan.Node) bool { return mostRows(n) >= minPlannedRows }

// mostRows bounds the rows of any step under n, without looking at a value.
func mostRows(n plan.Node) (rows float64) {
	if join, ok := n.(*plan.Join); ok && len(join.LeftKeys)+len(join.Alternatives) == 0 {
		return max(mostRows(join.Left), 1) * max(mostRows(join.Right), 1)
	}
	for _, input := range n.Inputs() {
		rows = max(rows, mostRows(*input))
	}
	return max(rows, leafRows(n))
}

func leafRows(n plan.Node) float64 {
	switch n := n.(type) {
	case *plan.Scan:
		return float64(n.Table.Rows())
	case *plan.Numbers:
		return min(float64(n.Count), unknownRows)
	case *plan.Ranked:
		return float64(n.K)
	case *plan.External:
		return cmp.Or(n.Rows, unknownRows)
	case *plan.Source:
		if n.Next != nil {
			return unknownRows
		}
		return float64(n.Block.Rows)
	}
	return 0
}

func (e *estimator) rows(n plan.Node) float64 {
	rows, ok := e.known[n]
	if !ok {
		rows = max(e.compute(n), 1)
		e.known[n] = rows
	}
	return rows
}

func (e *estimator) compute(n plan.Node) (rows float64) {
	switch n := n.(type) {
	case *plan.Scan:
		return leafRows(n) * e.passingShare(n)
	case *plan.Filter:
		return scaled(e.rows(n.Input), guessedShare)
	case *plan.Limit:
		return min(float64(n.Count), e.rows(n.Input))
	case *plan.Aggregate:
		return e.groups(n)
	case *plan.Join:
		return e.joinRows(n, e.rows(n.Left), e.rows(n.Right))
	case *plan.ArrayJoin, *plan.Recursive, *plan.Fill:
		return unknownRows
	}
	for _, input := range n.Inputs() {
		rows += e.rows(*input)
	}
	return rows + leafRows(n)
}

// scaled leaves an unknown number unknown.
func scaled(rows, share float64) float64 {
	if rows >= unknownRows {
		return rows
	}
	return rows * share
}

func (e *estimator) groups(n *plan.Aggregate) float64 {
	groups, input := 1.0, e.rows(n.Input)
	for _, key := range n.Keys {
		distinct := e.distinct(key.ID)
		if distinct == 0 {
			return input
		}
		groups *= distinct
	}
	return min(groups, input)
}

// joinRows estimates a join whose sides have so many rows.
func (e *estimator) joinRows(n *plan.Join, left, right float64) float64 {
	pairs := e.pairs(left, right, n.LeftKeys, n.RightKeys)
	if len(n.Alternatives) > 0 {
		pairs = max(left, right)
	} else if n.Condition != nil {
		pairs = scaled(pairs, 2*guessedShare)
	}
	own := left
	if n.Kind == plan.RightJoin {
		own = right
	}
	switch {
	case n.Strictness == plan.Anti:
		return max(own-pairs, scaled(own, guessedShare))
	case n.Strictness == plan.Semi, n.Strictness != plan.All && n.Kind == plan.InnerJoin:
		return min(own, pairs)
	case n.Strictness != plan.All:
		return own
	case n.Kind == plan.FullJoin:
		return max(pairs, left, right)
	case n.Kind != plan.InnerJoin:
		return max(pairs, own)
	}
	return pairs
}

// pairs takes the values of each key to be spread evenly, with the fewer among the more.
func (e *estimator) pairs(left, right float64, leftKeys, rightKeys []plan.ID) float64 {
	if len(leftKeys) > 0 && max(left, right) >= unknownRows {
		return unknownRows
	}
	combinations := 1.0
	for i := range leftKeys {
		distinct := max(e.distinct(leftKeys[i]), e.distinct(rightKeys[i]))
		if distinct == 0 { // the smaller table is taken to be a list of keys
			return left * right / min(e.tableRows(leftKeys[i:i+1], left), e.tableRows(rightKeys[i:i+1], right))
		}
		combinations *= distinct
	}
	// Several keys between two tables are as a rule one composite key, and far from independent.
	if a, b := e.tableRows(leftKeys, 0), e.tableRows(rightKeys, 0); len(leftKeys) > 1 && a > 0 && b > 0 {
		combinations = min(combinations, a, b)
	}
	return left * right / combinations
}

// tableRows returns the size of the one table that all of ids come from, or else otherwise.
func (e *estimator) tableRows(ids []plan.ID, otherwise float64) float64 {
	if len(ids) == 0 {
		return otherwise
	}
	first := e.sources[ids[0]]
	if first.table == nil || slices.ContainsFunc(ids, func(id plan.ID) bool { return e.sources[id].reader != first.reader }) {
		return otherwise
	}
	return max(float64(first.table.Rows()), 1)
}

// passingShare runs a scan's filter on the table's sample, which knows of patterns and correlations alike.
func (e *estimator) passingShare(scan *plan.Scan) float64 {
	var columns []plan.Column
	var sample column.Block
	for _, c := range scan.FilterColumns {
		if !e.useStatistics {
			break
		}
		if statistics := scan.Table.Statistics(c.Source); statistics != nil && (sample.Rows == 0 || sample.Rows == statistics.Sample.Len()) {
			columns, sample.Columns, sample.Rows = append(columns, c.Column), append(sample.Columns, statistics.Sample), statistics.Sample.Len()
		}
	}
	share := 1.0
	sampled, guessed := split(plan.Conjuncts(scan.Filter), func(c plan.Expr) bool {
		return sample.Rows > 0 && plan.ReadsOnly(c, columns) && !plan.Contains(c, mayGrow)
	})
	if passing, ok := countPassing(sampled, columns, sample); ok {
		share = max(float64(passing), 0.5) / float64(sample.Rows)
	} else {
		guessed = plan.Conjuncts(scan.Filter)
	}
	for range guessed {
		share *= guessedShare
	}
	return share
}

// mayGrow reports whether e makes arrays or strings of any size, which only the executor keeps within bounds.
func mayGrow(e plan.Expr) bool {
	call, ok := e.(*plan.Call)
	if t := e.ResultType().NotNull(); ok && t.Bytes() == 0 {
		return !slices.Contains([]string{"substring", "lower", "upper"}, call.Function.Name)
	}
	_, lambda := e.(*plan.Map)
	return lambda
}

// countPassing reports false if there are no conditions, or if they fail, as a deleted row may make them.
func countPassing(conditions []plan.Expr, columns []plan.Column, sample column.Block) (count int, ok bool) {
	condition, err := plan.And(conditions)
	if condition == nil || err != nil {
		return 0, false
	}
	program, err := eval.Compile([]plan.Expr{condition}, columns)
	if err != nil {
		return 0, false
	}
	results, err := program.Run(sample)
	if err != nil {
		return 0, false
	}
	for _, holds := range eval.Truth(results[0]) {
		count += int(min(holds, 1))
	}
	return count, true
}
