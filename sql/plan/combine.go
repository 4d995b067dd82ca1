package plan

import (
	"slices"

	"searchd/engine/column"
	"searchd/sql/aggregate"
	"searchd/sql/window"
)

// AggregateCall computes one aggregate function over columns of the input.
type AggregateCall struct {
	Column
	Function *aggregate.Bound
	Args     []ID
}

// Aggregate yields Keys, which are columns of its input, and then Calls, once per group. Without
// keys it yields exactly one row.
type Aggregate struct {
	Input Node
	Keys  []Column
	Calls []AggregateCall
}

// Outputs implements Node.
func (a *Aggregate) Outputs() []Column {
	outputs := slices.Clone(a.Keys)
	for _, call := range a.Calls {
		outputs = append(outputs, call.Column)
	}
	return outputs
}

// Inputs implements Node.
func (a *Aggregate) Inputs() []*Node { return []*Node{&a.Input} }

// Totals yields its input, which is an Aggregate or a Filter of one, and sets aside one more row: the
// aggregates over all the groups that it yields, beside the defaults of the keys. That row goes
// through every later Project, and past the steps that drop or order rows.
type Totals struct {
	Unary
	Of  *Aggregate
	Row column.Block // set by the executor
}

// WithTotals returns the groups of a that pass having, which may be nil, WITH TOTALS.
func WithTotals(q *Query, a *Aggregate, having Expr) Node {
	q.HasTotals = true
	if having == nil {
		return &Totals{Unary: Unary{a}, Of: a}
	}
	return &Totals{Unary: Unary{&Filter{Unary{a}, having}}, Of: a}
}

// HasTotals reports whether there is a Totals at or under n.
func HasTotals(n Node) bool {
	return AnyNode(n, func(n Node) bool {
		_, ok := n.(*Totals)
		return ok
	})
}

// Derived is a column that a step makes from one column of its input.
type Derived struct {
	Column
	From ID
}

func appendDerived(outputs []Column, derived []Derived) []Column {
	outputs = slices.Clone(outputs)
	for _, c := range derived {
		outputs = append(outputs, c.Column)
	}
	return outputs
}

// GroupingSets yields each row once for each set, followed by Keys and Set. It is the direct input of
// an Aggregate that groups by just those, whose groups then come out set by set.
type GroupingSets struct {
	Unary
	Keys []Derived // each has the type of its source, and holds that type's default outside its sets
	Sets [][]int   // places in Keys
	Set  Column    // UInt64: the place in Sets
	// EvenIfEmpty gives each set without keys a group even if there are no rows.
	EvenIfEmpty bool
}

// Outputs implements Node.
func (g *GroupingSets) Outputs() []Column {
	return append(appendDerived(g.Input.Outputs(), g.Keys), g.Set)
}

// WindowCall computes one function over columns of the input.
type WindowCall struct {
	Column
	Function *window.Bound
	Args     []ID
	Frame    window.Frame // which has passed its Check
}

// Window yields its input, sorted by Partition and then Order, followed by Calls.
type Window struct {
	Unary
	Partition []ID
	Order     []SortKey
	Calls     []WindowCall
}

// Outputs implements Node.
func (w *Window) Outputs() []Column {
	outputs := slices.Clone(w.Input.Outputs())
	for _, call := range w.Calls {
		outputs = append(outputs, call.Column)
	}
	return outputs
}
