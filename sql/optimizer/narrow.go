package optimizer

import "searchd/sql/plan"

// narrowing reads only a part of each stored column of some kind, where every use of it says what it needs.
type narrowing[Need any] struct {
	// partial returns what a call needs of the column that is its first argument, unless that is all of it.
	partial func(call *plan.Call, of *plan.Ref) (Need, bool)
	both    func(a, b Need) Need
	// apply is given each stored column that is used, and only in part.
	apply func(*plan.StoredColumn, Need)

	needs map[plan.ID]Need
	whole idSet
}

func (w narrowing[Need]) run(q *plan.Query) error {
	w.needs = map[plan.ID]Need{}
	for _, c := range q.Root.Outputs() {
		w.whole.add(c.ID)
	}
	w.visit(q.Root)
	return nil
}

func (w *narrowing[Need]) visit(n plan.Node) {
	switch n := n.(type) {
	case *plan.Scan:
		w.addUses(n.Filter)
		w.applyTo(n.Columns)
		w.applyTo(n.FilterColumns)
	case *plan.Fetch:
		w.applyTo(n.Columns)
		for _, c := range n.Columns { // a Scan below may read less of the same column
			delete(w.needs, c.ID)
			w.whole.remove(c.ID)
		}
	case *plan.Project:
		for _, a := range n.Assignments {
			if ref, ok := a.Expr.(*plan.Ref); ok {
				w.inherit(ref.ID, a.ID)
			} else {
				w.addUses(a.Expr)
			}
		}
	case *plan.Union:
		for _, branch := range n.Branches {
			for i, c := range branch.Outputs() {
				w.inherit(c.ID, n.Columns[i].ID)
			}
		}
	default:
		eachRead(n, w.addUses, w.whole.add)
	}
	for _, input := range n.Inputs() {
		w.visit(*input)
	}
}

// inherit adds to a column what is needed of its copy.
func (w *narrowing[Need]) inherit(id, copied plan.ID) {
	if need, ok := w.needs[copied]; ok {
		w.needs[id] = w.both(w.needs[id], need)
	}
	if w.whole.has(copied) {
		w.whole.add(id)
	}
}

func (w *narrowing[Need]) applyTo(columns []plan.StoredColumn) {
	for i, c := range columns {
		if need, ok := w.needs[c.ID]; ok && !w.whole.has(c.ID) {
			w.apply(&columns[i], need)
		}
	}
}

func (w *narrowing[Need]) addUses(e plan.Expr) {
	var operands []plan.Expr
	switch e := e.(type) {
	case *plan.Ref:
		w.whole.add(e.ID)
	case *plan.Map:
		w.addUses(e.Body)
		operands = e.Arrays
	case *plan.Call:
		if operands = e.Args; len(operands) < 2 {
			break
		}
		if ref, ok := operands[0].(*plan.Ref); ok {
			if need, ok := w.partial(e, ref); ok {
				w.needs[ref.ID], operands = w.both(w.needs[ref.ID], need), operands[1:]
			}
		}
	}
	for _, operand := range operands {
		w.addUses(operand)
	}
}
