package textsearch

import (
	"cmp"
	"context"
	"slices"

	"searchd/sql/function"
	"searchd/sql/function/fulltext"
	"searchd/sql/plan"
	"searchd/sql/shards"
)

// Resolve gives each search of a table's text the meaning that the text's index defines, and bm25 the
// table's statistics. It is not an optimization: it must run, and before any.
func Resolve(q *plan.Query) error {
	if !hasSearch(q.Root) {
		return nil
	}
	searchEachBranch(q, q.Root)
	if shards.AreRead(q.Root) {
		if err := searchOnShards(q, q.Root); err != nil {
			return err
		}
	}
	r := &resolver{ctx: contextOf(q), definitions: map[plan.ID]plan.Expr{}, branches: map[plan.ID][]plan.Expr{}, done: map[*plan.Call]plan.Expr{}}
	r.expand.Replace, r.rebind.Replace = r.definition, r.rebound
	r.visit(q.Root)
	return r.err
}

func contextOf(q *plan.Query) context.Context { return cmp.Or(q.Context, context.Background()) }

// eachExpr calls visit with the place of each expression that a step computes over its input.
func eachExpr(n plan.Node, visit func(*plan.Expr)) {
	switch n := n.(type) {
	case *plan.Project:
		for i := range n.Assignments {
			visit(&n.Assignments[i].Expr)
		}
	case *plan.Filter:
		visit(&n.Condition)
	case *plan.Scan:
		visit(&n.Filter)
	case *plan.Join:
		visit(&n.Condition)
	}
}

func isSearch(e plan.Expr) bool {
	call, ok := e.(*plan.Call)
	return ok && fulltext.IsSearch(call.Function.Name)
}

func hasSearch(n plan.Node) (found bool) {
	eachExpr(n, func(e *plan.Expr) { found = found || plan.Contains(*e, isSearch) })
	return found || slices.ContainsFunc(n.Inputs(), func(input *plan.Node) bool { return hasSearch(*input) })
}

type resolver struct {
	ctx            context.Context
	scans          []*plan.Scan
	definitions    map[plan.ID]plan.Expr   // of computed columns, over stored ones
	branches       map[plan.ID][]plan.Expr // of a union's columns, likewise
	expand, rebind plan.Substitution
	done           map[*plan.Call]plan.Expr
	err            error
}

func (r *resolver) visit(n plan.Node) {
	for _, input := range n.Inputs() {
		r.visit(*input)
	}
	if scan, ok := n.(*plan.Scan); ok {
		r.scans = append(r.scans, scan)
	} else if source, ok := n.(*plan.Source); ok && source.InPlaceOf != nil {
		r.scans = append(r.scans, source.InPlaceOf)
	}
	eachExpr(n, func(e *plan.Expr) {
		if *e != nil {
			*e = r.rebind.Apply(*e)
		}
	})
	r.trace(n)
}

// picking are the aggregates whose result is one of the values of their first argument.
var picking = []string{"any", "anyLast", "min", "max", "argMin", "argMax"}

// trace records where the new columns of a step come from.
func (r *resolver) trace(n plan.Node) {
	switch n := n.(type) {
	case *plan.Project:
		for _, a := range n.Assignments {
			if expanded := r.expand.Apply(a.Expr); !a.Passes() && isSmall(expanded) {
				r.definitions[a.ID] = expanded
			}
		}
	case *plan.GroupingSets:
		for _, key := range n.Keys {
			r.traceCopy(key.Column, key.From, n.Input)
		}
	case *plan.Aggregate:
		for _, call := range n.Calls {
			if slices.Contains(picking, call.Function.Name) {
				r.traceCopy(call.Column, call.Args[0], n.Input)
			}
		}
	case *plan.Union:
		for _, branch := range n.Branches {
			for i, c := range branch.Outputs() {
				r.branches[n.Columns[i].ID] = append(r.branches[n.Columns[i].ID], r.expand.Apply(&plan.Ref{Column: c}))
			}
		}
	}
}

// traceCopy records that c holds values of a column of input.
func (r *resolver) traceCopy(c plan.Column, from plan.ID, input plan.Node) {
	for _, source := range input.Outputs() {
		if source.ID != from {
			continue
		}
		if copied, err := plan.Cast(r.expand.Apply(&plan.Ref{Column: source}), c.Type); err == nil {
			r.definitions[c.ID] = copied
		}
	}
}

func (r *resolver) definition(e plan.Expr) plan.Expr {
	if ref, ok := e.(*plan.Ref); ok {
		return r.definitions[ref.ID]
	}
	return nil
}

// rebound returns a search bound to its text's analyzer, or nil for any other expression.
func (r *resolver) rebound(e plan.Expr) plan.Expr {
	if !isSearch(e) || r.err != nil {
		return nil
	}
	call := e.(*plan.Call)
	if r.done[call] == nil {
		args := slices.Clone(call.Args)
		args[0] = r.rebind.Apply(args[0])
		var bound *function.Bound
		if bound, r.err = r.bind(call); r.err != nil {
			return nil
		}
		r.done[call] = &plan.Call{Function: bound, Args: args}
	}
	return r.done[call]
}

func (r *resolver) bind(call *plan.Call) (*function.Bound, error) {
	scan, ix, whole, err := r.findText(r.expand.Apply(call.Args[0]))
	if ix == nil {
		return call.Function, err
	}
	bound, prepared, err := fulltext.Rebind(call.Function.Name, plan.Args(call.Args), ix.analyzer)
	if err != nil || !whole || prepared.Analyzer == nil { // a NULL argument leaves nothing to prepare
		return bound, err
	}
	s := &search{Search: prepared, index: ix, table: scan.Table}
	s.indexed = ix.file != "" && prepared.Analyzer == ix.analyzer && scan.Settings.UseSkipIndexes
	if prepared.Result == fulltext.Statistics { // the same for every row, so no index has more to add
		return bound, s.weigh(r.ctx)
	}
	if bound.Detail = s; prepared.Result == fulltext.Score && prepared.Scorer == nil {
		err = s.weigh(r.ctx)
	}
	return bound, cmp.Or(prepared.Unfit, err)
}

// findText returns the scan whose columns an expression reads, and the index of that text or else one
// that only stands for it. One value of an indexed map, or the text of several tables, is not that whole text.
func (r *resolver) findText(e plan.Expr) (_ *plan.Scan, _ *index, whole bool, _ error) {
	if ref, ok := unwrapped(e).(*plan.Ref); ok && r.branches[ref.ID] != nil {
		ix, err := r.sharedIndex(r.branches[ref.ID])
		return nil, ix, false, err
	}
	for _, scan := range r.scans {
		if plan.ReadsOnly(e, nil) || !plan.ReadsOnly(e, columnsOf(scan.Columns)) || plan.IsVolatile(e) {
			continue
		}
		indexes := indexesOf(scan.Table.Schema)
		if at := slices.IndexFunc(indexes, func(ix *index) bool { return ix.is(e, scan) }); at >= 0 {
			return scan, indexes[at], true, nil
		}
		for _, ix := range indexes {
			if ix.same(ix.expr, e, scan, false) {
				return scan, ix, true, nil
			}
			if values, element := argumentOf(ix.expr, "mapValues"), argumentOf(unwrapped(e), "arrayElement"); values != nil && ix.same(values, element, scan, false) {
				return scan, ix, false, nil
			}
		}
		unindexed, err := newText(e, scan.Columns)
		if err != nil {
			return nil, nil, false, err
		}
		return scan, &index{text: unindexed}, true, nil
	}
	return nil, nil, false, nil
}

// sharedIndex returns the index of one of some texts if all are indexed alike, or else nil.
func (r *resolver) sharedIndex(texts []plan.Expr) (shared *index, _ error) {
	for _, e := range texts {
		_, ix, _, err := r.findText(e)
		if ix == nil || ix.file == "" || shared != nil && !slices.Equal(shared.options, ix.options) {
			return nil, err
		}
		shared = ix
	}
	return shared, nil
}

// argumentOf returns the first argument of a call of the named function, or nil.
func argumentOf(e plan.Expr, name string) plan.Expr {
	if call, ok := e.(*plan.Call); ok && call.Function.Name == name {
		return call.Args[0]
	}
	return nil
}

// isSmall bounds what is traced through subqueries, each level of which could double an expression.
func isSmall(e plan.Expr) bool {
	budget := 1000
	return !plan.Contains(e, func(plan.Expr) bool { budget--; return budget < 0 })
}
