package optimizer

import (
	"slices"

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
		p.push(place, append(p.factored(plan.Conjuncts(n.Condition)), conjuncts...))
	case *plan.Scan:
		if n.Address != nil { // a scan knows the address of a row only once it has passed
			conjuncts, held = split(conjuncts, func(e plan.Expr) bool { return plan.ReadsOnly(e, n.Outputs()[:len(n.Columns)]) })
		}
		p.intoScan(n, conjuncts)
	case *plan.External:
		n.Pruning, held = filterColumns{&plan.Scan{Columns: n.Columns}}.combined(conjuncts, true, true), conjuncts
	case *plan.Numbers:
		boundNumbers(n, p.and(conjuncts))
		held = conjuncts
	case *plan.Project:
		held = p.throughProject(n, conjuncts)
	case *plan.Sort:
		held = p.through(&n.Input, conjuncts, func(plan.Expr) bool { return n.Top == 0 })
	case *plan.Aggregate:
		_, sets := n.Input.(*plan.GroupingSets)
		held = p.through(&n.Input, conjuncts, func(e plan.Expr) bool { return len(n.Keys) > 0 && !sets && plan.ReadsOnly(e, n.Keys) })
	case *plan.LimitBy:
		held = p.through(&n.Input, conjuncts, readsKeys(n, n.Keys))
	case *plan.Window:
		held = p.through(&n.Input, conjuncts, readsKeys(n, n.Partition))
	case *plan.ArrayJoin: // it drops rows, which may be what keeps a condition from failing
		held = p.through(&n.Input, conjuncts, func(e plan.Expr) bool { return plan.ReadsOnly(e, n.Input.Outputs()) && !plan.CanFail(e) })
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

// readsKeys returns a test of whether a condition reads only some outputs of n.
func readsKeys(n plan.Node, ids []plan.ID) func(plan.Expr) bool {
	return func(e plan.Expr) bool {
		return plan.ReadsOnly(e, slices.DeleteFunc(slices.Clone(n.Outputs()), func(c plan.Column) bool { return !slices.Contains(ids, c.ID) }))
	}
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
		rename, own := intoBranch(union, branch), make([]plan.Expr, len(moved))
		for k, e := range moved {
			own[k] = rename.Apply(e)
		}
		if p.push(&union.Branches[i], own); union.Branches[i] != branch {
			union.Branches[i] = passing(union.Branches[i], outputs)
		}
	}
	return held
}

// intoBranch rewrites expressions over a union's columns to read those of one branch.
func intoBranch(union *plan.Union, branch plan.Node) *plan.Substitution {
	renamed := &plan.Project{}
	for k, c := range branch.Outputs() {
		renamed.Assignments = append(renamed.Assignments, plan.Assignment{Column: union.Columns[k], Expr: &plan.Ref{Column: c}})
	}
	return inlining(renamed)
}

func passing(input plan.Node, columns []plan.Column) *plan.Project {
	project := &plan.Project{Input: input, Assignments: make([]plan.Assignment, len(columns))}
	for i, c := range columns {
		project.Assignments[i] = plan.Pass(c)
	}
	return project
}
