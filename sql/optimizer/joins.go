package optimizer

import (
	"bytes"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/plan"
)

// intoJoin moves nothing that can fail, since a side has rows that the join would have dropped.
func (p *filterPusher) intoJoin(join *plan.Join, conjuncts []plan.Expr) []plan.Expr {
	conjuncts = tightenByPresence(join, p.factored(conjuncts))
	left, right := join.Left.Outputs(), join.Right.Outputs()
	inner := isInner(join)
	within := func(columns []plan.Column, allowed bool) func(plan.Expr) bool {
		return func(e plan.Expr) bool { return allowed && plan.ReadsOnly(e, columns) && !plan.CanFail(e) }
	}
	// ON may filter a side whose rows are dropped without a match.
	onRight, on := split(p.factored(plan.Conjuncts(join.Condition)), within(right, join.DropsUnmatched(false)))
	onLeft, on := split(on, within(left, join.DropsUnmatched(true)))

	toLeft, held := split(overOwnKeys(join, conjuncts), within(left, passesFilters(join, true)))
	toRight, held := split(held, within(right, passesFilters(join, false)))
	both, held := split(held, func(e plan.Expr) bool { return inner && !plan.CanFail(e) && !comparesFloats(e) })
	join.Condition = nil
	p.fail(join.AddConditions(p.query, append(on, both...)))
	p.hashAlternatives(join)

	toLeft, toRight = append(onLeft, toLeft...), append(onRight, toRight...)
	toLeft, toRight = withMirrored(join, toLeft, toRight, true), withMirrored(join, toRight, toLeft, false)
	if p.query.Settings.PushDownDisjunctions {
		// An OR in ON binds only the rows that have a match, and one in WHERE only those that are not padded.
		where := p.and(held)
		for i, to := range []*[]plan.Expr{&toLeft, &toRight} {
			columns := (*join.Inputs()[i]).Outputs()
			if join.DropsUnmatched(i == 0) {
				*to = append(*to, p.implied(join.Condition, columns)...)
			}
			if passesFilters(join, i == 0) {
				*to = append(*to, p.implied(where, columns)...)
			}
		}
	}
	p.push(&join.Left, toLeft)
	p.push(&join.Right, toRight)
	return held
}

func isInner(join *plan.Join) bool { return join.Kind == plan.InnerJoin && join.Strictness == plan.All }

// passesFilters reports whether a condition on one side may be tested before the join as well as after.
// That side must never be padded, nor its rows compete to be another's one match.
func passesFilters(join *plan.Join, left bool) bool {
	if left {
		return join.Kind == plan.LeftJoin || join.Kind == plan.InnerJoin && join.Strictness != plan.Any
	}
	return join.Kind == plan.RightJoin || isInner(join)
}

// comparesFloats reports whether e is an equality that hashing would get wrong for NaN and -0.
func comparesFloats(e plan.Expr) bool {
	call, ok := e.(*plan.Call)
	return ok && call.Function.Name == "equals" && slices.ContainsFunc(call.Args, func(arg plan.Expr) bool {
		t := arg.ResultType()
		return t.Contains(types.KindFloat64) || t.Contains(types.KindFloat32) || t.Contains(types.KindBFloat16)
	})
}

// maxBranches is the most conditions in an OR that is taken apart.
const maxBranches = 32

// branches returns the conjuncts of each side of an OR, or nil if e is none that may be rearranged.
func branches(e plan.Expr) (all [][]plan.Expr) {
	disjuncts, budget := plan.Disjuncts(e), maxBranches*maxBranches
	if len(disjuncts) < 2 || len(disjuncts) > maxBranches || exceeds(e, &budget) || plan.CanFail(e) || plan.IsVolatile(e) {
		return nil
	}
	for _, disjunct := range disjuncts {
		all = append(all, plan.Conjuncts(disjunct))
	}
	return all
}

// anyOf is the inverse of branches. It returns nothing if one has no conditions, and so always holds.
func (p *filterPusher) anyOf(branches [][]plan.Expr) []plan.Expr {
	var disjuncts []plan.Expr
	for _, branch := range branches {
		if len(branch) == 0 {
			return nil
		}
		disjuncts = append(disjuncts, p.and(branch))
	}
	or, err := plan.Or(disjuncts)
	p.fail(err)
	return plan.Conjuncts(or)
}

// factored rewrites each (k AND x) OR (k AND y) as k and x OR y.
func (p *filterPusher) factored(conjuncts []plan.Expr) (result []plan.Expr) {
	if !p.query.Settings.ExtractCommonExpressions {
		return conjuncts
	}
	for _, e := range conjuncts {
		var common []plan.Expr
		parts := branches(e)
		if parts != nil {
			common = slices.DeleteFunc(slices.Clone(parts[0]), func(term plan.Expr) bool {
				return comparesFloats(term) || slices.ContainsFunc(parts, func(branch []plan.Expr) bool { return !hasSame(branch, term) })
			})
		}
		if len(common) == 0 {
			result = append(result, e)
			continue
		}
		for i := range parts {
			parts[i] = slices.DeleteFunc(parts[i], func(term plan.Expr) bool { return hasSame(common, term) })
		}
		result = slices.Concat(result, common, p.anyOf(parts))
	}
	return result
}

func hasSame(list []plan.Expr, e plan.Expr) bool {
	return slices.ContainsFunc(list, func(other plan.Expr) bool { return same(e, other) })
}

// same reports whether two expressions, which are not volatile, are sure to have the same values.
func same(a, b plan.Expr) bool {
	if s, t := a.ResultType(), b.ResultType(); a == b || !s.Equal(t) || s.NotNull().Zone != t.NotNull().Zone && s.String() != t.String() {
		return a == b
	}
	switch a := a.(type) {
	case *plan.Ref:
		b, ok := b.(*plan.Ref)
		return ok && a.ID == b.ID
	case *plan.Const:
		b, ok := b.(*plan.Const)
		key := func(c *plan.Const) []byte { return column.Keys([]column.Column{c.Value}, 1).At(0) } // 0 and -0 would compare as equal
		return ok && bytes.Equal(key(a), key(b))
	case *plan.Call:
		b, ok := b.(*plan.Call)
		if !ok || a.Function.Name != b.Function.Name || a.Function.Set != b.Function.Set {
			return false
		}
		return slices.EqualFunc(a.Args, b.Args, same) || a.Function.Name == "equals" && same(a.Args[0], b.Args[1]) && same(a.Args[1], b.Args[0])
	}
	return false
}

// implied returns what each OR in a join's condition demands of one side, whichever branch holds.
func (p *filterPusher) implied(condition plan.Expr, side []plan.Column) (demands []plan.Expr) {
	for _, e := range plan.Conjuncts(condition) {
		parts := branches(e)
		for i := range parts {
			parts[i] = slices.DeleteFunc(parts[i], func(term plan.Expr) bool { return !plan.ReadsOnly(term, side) })
		}
		demands = append(demands, p.anyOf(parts)...)
	}
	return demands
}

// hashAlternatives gives a join without keys a hash table for each branch of an OR of equalities.
func (p *filterPusher) hashAlternatives(join *plan.Join) {
	for _, e := range plan.Conjuncts(join.Condition) {
		if len(join.LeftKeys)+len(join.Alternatives) == 0 && join.Strictness != plan.Asof && branches(e) != nil && !plan.Contains(e, comparesFloats) {
			p.fail(join.AddAlternatives(p.query, plan.Disjuncts(e)))
		}
	}
}
