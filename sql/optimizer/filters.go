package optimizer

import (
	"slices"

	"searchd/engine/types"
	"searchd/sql/plan"
)

// pushFilters splits conditions at AND and moves each as far down as it can go, into a Scan if possible.
func pushFilters(q *plan.Query) error {
	p := filterPusher{query: q}
	p.push(&q.Root, nil)
	return p.err
}

type filterPusher struct {
	query *plan.Query
	err   error // the first
}

func (p *filterPusher) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *filterPusher) and(conjuncts []plan.Expr) plan.Expr {
	condition, err := plan.And(conjuncts)
	p.fail(err)
	return condition
}

// push makes a step yield only the rows that pass conjuncts.
func (p *filterPusher) push(place *plan.Node, conjuncts []plan.Expr) {
	var held []plan.Expr
	switch n := (*place).(type) {
	case *plan.Filter:
		*place = n.Input
		p.push(place, append(plan.Conjuncts(n.Condition), conjuncts...))
	case *plan.Scan:
		p.intoScan(n, conjuncts)
	case *plan.Project:
		held = p.throughProject(n, conjuncts)
	case *plan.Sort:
		held = p.through(&n.Input, conjuncts, func(plan.Expr) bool { return n.Top == 0 })
	case *plan.Aggregate:
		held = p.through(&n.Input, conjuncts, func(e plan.Expr) bool { return len(n.Keys) > 0 && plan.ReadsOnly(e, n.Keys) })
	case *plan.LimitBy:
		held = p.through(&n.Input, conjuncts, func(e plan.Expr) bool {
			keys := slices.DeleteFunc(slices.Clone(n.Outputs()), func(c plan.Column) bool { return !slices.Contains(n.Keys, c.ID) })
			return plan.ReadsOnly(e, keys)
		})
	case *plan.Union:
		held = p.intoUnion(n, conjuncts)
	case *plan.Join:
		held = p.intoJoin(n, conjuncts)
	default:
		for _, input := range n.Inputs() {
			p.push(input, nil)
		}
		held = conjuncts
	}
	if len(held) > 0 {
		*place = &plan.Filter{Unary: plan.Unary{Input: *place}, Condition: p.and(held)}
	}
}

// split parts conjuncts into those that may move and the rest. One that can fail never overtakes
// another, which may be its guard.
func split(conjuncts []plan.Expr, movable func(plan.Expr) bool) (moved, held []plan.Expr) {
	for _, e := range conjuncts {
		if movable(e) && !plan.IsVolatile(e) && (len(held) == 0 || !plan.CanFail(e)) {
			moved = append(moved, e)
		} else {
			held = append(held, e)
		}
	}
	return moved, held
}

func (p *filterPusher) through(input *plan.Node, conjuncts []plan.Expr, movable func(plan.Expr) bool) []plan.Expr {
	moved, held := split(conjuncts, movable)
	p.push(input, moved)
	return held
}

func (p *filterPusher) intoScan(scan *plan.Scan, conjuncts []plan.Expr) {
	if len(conjuncts) == 0 {
		return
	}
	var read idSet
	scan.Filter = p.and(conjuncts)
	read.addRefs(scan.Filter)
	for _, c := range scan.Columns {
		if read.has(c.ID) {
			scan.FilterColumns = append(scan.FilterColumns, c)
		}
	}
}

func (p *filterPusher) throughProject(project *plan.Project, conjuncts []plan.Expr) []plan.Expr {
	if len(conjuncts) == 0 || hasVolatile(project) {
		p.push(&project.Input, nil)
		return conjuncts
	}
	inline, budget := inlining(project), maxInlined
	moved, held := split(conjuncts, func(e plan.Expr) bool { return inline.Apply(e) == e || !exceeds(inline.Apply(e), &budget) })
	var inlined []plan.Expr
	for _, e := range moved {
		inlined = append(inlined, plan.Conjuncts(inline.Apply(e))...)
	}
	p.push(&project.Input, inlined)
	return held
}

func (p *filterPusher) intoUnion(union *plan.Union, conjuncts []plan.Expr) []plan.Expr {
	budget := 10 * maxInlined / len(union.Branches)
	moved, held := split(conjuncts, func(e plan.Expr) bool { return !exceeds(e, &budget) })
	for i, branch := range union.Branches {
		outputs := branch.Outputs()
		renamed := &plan.Project{Input: branch}
		for k, c := range union.Columns {
			renamed.Assignments = append(renamed.Assignments, plan.Assignment{Column: c, Expr: &plan.Ref{Column: outputs[k]}})
		}
		rename, own := inlining(renamed), make([]plan.Expr, len(moved))
		for k, e := range moved {
			own[k] = rename.Apply(e)
		}
		if p.push(&union.Branches[i], own); union.Branches[i] != branch {
			union.Branches[i] = passing(union.Branches[i], outputs)
		}
	}
	return held
}

func passing(input plan.Node, columns []plan.Column) *plan.Project {
	project := &plan.Project{Input: input, Assignments: make([]plan.Assignment, len(columns))}
	for i, c := range columns {
		project.Assignments[i] = plan.Pass(c)
	}
	return project
}

// intoJoin moves nothing that can fail, since a side has rows that the join would have dropped.
func (p *filterPusher) intoJoin(join *plan.Join, conjuncts []plan.Expr) []plan.Expr {
	inner, left, right := join.Kind == plan.InnerJoin, join.Left.Outputs(), join.Right.Outputs()
	within := func(columns []plan.Column, allowed bool) func(plan.Expr) bool {
		return func(e plan.Expr) bool { return allowed && plan.ReadsOnly(e, columns) && !plan.CanFail(e) }
	}
	onRight, on := split(plan.Conjuncts(join.Condition), within(right, true))
	onLeft, on := split(on, within(left, inner))
	join.Condition = p.and(on)

	toLeft, held := split(conjuncts, within(left, true))
	toRight, held := split(held, within(right, inner))
	both, held := split(held, func(e plan.Expr) bool { return inner && !plan.CanFail(e) && !comparesFloats(e) })
	p.fail(join.AddConditions(p.query, both))
	p.push(&join.Left, append(onLeft, toLeft...))
	p.push(&join.Right, append(onRight, toRight...))
	return held
}

// comparesFloats reports whether e is an equality that hashing would get wrong for NaN and -0.
func comparesFloats(e plan.Expr) bool {
	call, ok := e.(*plan.Call)
	return ok && call.Function.Name == "equals" && slices.ContainsFunc(call.Args, func(arg plan.Expr) bool {
		t := arg.ResultType()
		return t.Contains(types.KindFloat64) || t.Contains(types.KindFloat32) || t.Contains(types.KindBFloat16)
	})
}
