package textsearch

import (
	"context"
	"slices"
	"sync"
	"time"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/bitmap"
	"searchd/sql/function/fulltext"
	"searchd/sql/plan"
)

// UseIndexes answers the searches in each scan's filter, and in the projection over it, from indexes.
//
// A condition that must hold is looked up now, and the rows that fail it are hidden as deleted ones are,
// so that counts and vector searches need no filter for it. Any other search becomes a column of the scan.
// It reports whether the query reads any table with a text index.
func UseIndexes(q *plan.Query) (found bool, err error) {
	var visit func(plan.Node)
	indexed := func(n plan.Node) (*plan.Scan, bool) {
		scan, ok := n.(*plan.Scan)
		ok = ok && len(indexesOf(scan.Table.Schema)) > 0
		found = found || ok
		return scan, ok
	}
	visit = func(n plan.Node) {
		switch n := n.(type) {
		case *plan.Ranked:
			visit(n.Scan)
		case *plan.Project:
			if scan, ok := indexed(n.Input); ok {
				derive := deriving(contextOf(q), q, scan, &scan.Columns)
				eachExpr(n, func(e *plan.Expr) { *e = derive.Apply(*e) })
			}
		}
		if scan, ok := indexed(n); ok && err == nil && scan.Filter != nil && scan.Settings.UseSkipIndexes {
			err = narrow(contextOf(q), q, scan)
		}
		for _, input := range n.Inputs() {
			visit(*input)
		}
	}
	visit(q.Root)
	return found && err == nil, err
}

// Uses reports whether a scan, or the search that ranks it if there is one, reads the text index of this name.
func Uses(scan *plan.Scan, rankedBy plan.Ranker, name string) bool {
	if r, ok := rankedBy.(*ranker); ok && r.index.name == name {
		return true
	}
	return slices.ContainsFunc(scan.Lookups, func(l plan.Lookup) bool { return l.Index == name }) ||
		slices.ContainsFunc(slices.Concat(scan.Columns, scan.FilterColumns), func(c plan.StoredColumn) bool {
			derived, ok := c.Source.Derived.(*searchColumn)
			return ok && derived.index.name == name
		})
}

// searchIn returns the search that e makes of a scan's text, or nil. ifNull(e, 0) counts as e, and then NULL is false.
func searchIn(e plan.Expr, scan *plan.Scan) (_ *search, neverNull bool) {
	call, ok := e.(*plan.Call)
	if !ok {
		return nil, false
	}
	if call.Function.Name == "ifNull" && isZero(call.Args[1]) && call.ResultType().Equal(types.UInt8) {
		s, _ := searchIn(call.Args[0], scan)
		return s, true
	}
	s, ok := call.Function.Detail.(*search)
	if !ok || s.table.Schema != scan.Table.Schema || !s.index.is(call.Args[0], scan) {
		return nil, false
	}
	return s, !call.ResultType().IsNullable()
}

func isZero(e plan.Expr) bool {
	c, ok := e.(*plan.Const)
	return ok && c.Type.IsInteger() && convert.Truth(c.Value)[0] == 0
}

func narrow(ctx context.Context, q *plan.Query, scan *plan.Scan) (err error) {
	var rest []plan.Expr
	derive := deriving(ctx, q, scan, &scan.FilterColumns)
	for _, condition := range plan.Conjuncts(scan.Filter) {
		if s, _ := searchIn(condition, scan); s != nil && s.indexed && s.Result == fulltext.Match {
			err = keepMatches(scan, s.index, func(p engine.PartView) (bitmap.Bitmap, error) { return s.match(ctx, p, p.Live()) })
		} else {
			err = narrowByPattern(ctx, scan, condition)
			rest = append(rest, derive.Apply(condition))
		}
		if err != nil {
			return err
		}
	}
	return scan.SetFilter(rest)
}

// keepMatches hides all rows but those that find returns, which are live. Where it returns nil, a part stays as it is.
func keepMatches(scan *plan.Scan, ix *index, find func(engine.PartView) (bitmap.Bitmap, error)) error {
	table, started := *scan.Table, time.Now()
	table.Parts = slices.Clone(table.Parts)
	for i, p := range table.Parts {
		kept, err := find(p)
		if err != nil {
			return err
		}
		if kept != nil {
			table.Parts[i].DeletedRows = p.Rows() - kept.Count()
			kept.Invert(p.Rows())
			table.Parts[i].Deleted = kept
		}
	}
	scan.Lookups = append(scan.Lookups, plan.Lookup{Index: ix.name, Before: scan.Table.Rows(), After: table.Rows(), Elapsed: time.Since(started)})
	scan.Table = &table
	return nil
}

// deriving replaces searches with columns, which it adds to a list of the scan's.
func deriving(ctx context.Context, q *plan.Query, scan *plan.Scan, columns *[]plan.StoredColumn) *plan.Substitution {
	derived := map[*search]plan.Expr{}
	return &plan.Substitution{Replace: func(e plan.Expr) plan.Expr {
		s, neverNull := searchIn(e, scan)
		if s == nil || !s.indexed || !neverNull || s.Result == fulltext.Snippet {
			return nil
		}
		if derived[s] == nil {
			c := q.NewColumn("text index "+s.index.name, e.ResultType())
			source := engine.ColumnRef{Type: c.Type, Derived: &searchColumn{search: s, ctx: ctx}}
			*columns, derived[s] = append(*columns, plan.StoredColumn{Column: c, Source: source}), &plan.Ref{Column: c}
		}
		return derived[s]
	}}
}

// searchColumn is a search's result as a column of its table.
type searchColumn struct {
	*search
	ctx     context.Context
	matches sync.Map // by part: a function that finds its matching rows once
}

// Derive implements engine.Derivation.
func (c *searchColumn) Derive(p engine.PartView, rows []uint32) (column.Column, error) {
	if c.Result == fulltext.Score {
		scores, err := c.scores(c.ctx, p, rows)
		return column.VectorOf(scores...), err
	}
	find, _ := c.matches.LoadOrStore(p.Reader, sync.OnceValues(func() (bitmap.Bitmap, error) { return c.match(c.ctx, p, p.Live()) }))
	matching, err := find.(func() (bitmap.Bitmap, error))()
	if err != nil {
		return nil, err
	}
	truth := make([]uint8, len(rows))
	for i, row := range rows {
		truth[i] = uint8(matching[row/64] >> (row % 64) & 1)
	}
	return column.VectorOf(truth...), nil
}
