package plan

import (
	"slices"

	"searchd/sql/aggregate"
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

// JoinKind says what becomes of rows without a match.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	LeftJoin           // an unmatched left row is kept, beside the right types' defaults
)

// Join yields the columns of Left and then Right for each pair of rows whose keys are equal and
// that passes Condition. Keys pair up with equal types, and a NULL key matches nothing.
type Join struct {
	Left, Right         Node
	Kind                JoinKind
	LeftKeys, RightKeys []ID // none for a cross join
	Condition           Expr // may be nil
}

// Outputs implements Node.
func (j *Join) Outputs() []Column { return slices.Concat(j.Left.Outputs(), j.Right.Outputs()) }

// Inputs implements Node.
func (j *Join) Inputs() []*Node { return []*Node{&j.Left, &j.Right} }
