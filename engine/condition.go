package engine

import "searchd/engine/column"

// ConditionKind tells the nodes of a Condition apart.
type ConditionKind uint8

// The kinds of condition.
const (
	KeepAll ConditionKind = iota // nothing is known
	And                          // every child holds
	Or                           // some child holds; with no children, no row matches
	InRange                      // Column lies between Low and High
	InSet                        // Column is one of the rows of Set
)

// Condition is something that every row passing a filter satisfies. The zero value keeps everything.
//
// Values have the column's own type, with or without Nullable. They are compared as column.Compare
// does, so NaN and NULL lie after every other value.
type Condition struct {
	Kind      ConditionKind
	Children  []Condition
	Column    ColumnRef // a ColumnDef.Ref or a Schema.SortKey
	Low, High Bound
	Set       column.Column // in any order
}

// Bound is one end of a range.
type Bound struct {
	Value     column.Column // one row, or nil for no limit
	Exclusive bool
}
