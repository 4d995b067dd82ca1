package plan

import "searchd/engine/column"

// ArrayJoin repeats each row once for each element of some arrays or maps, which must be equally long,
// and follows it with those elements.
type ArrayJoin struct {
	Unary
	Elements []Derived // each has the Elem type of its source
	Left     bool      // a row with no elements is kept once, beside their defaults
}

// Outputs implements Node.
func (a *ArrayJoin) Outputs() []Column { return appendDerived(a.Input.Outputs(), a.Elements) }

// Intersect yields the rows of Left that are among those of Right, or with Except those that are not.
// Each side is a Project, and their outputs pair up with equal types. NULL equals NULL. This is the
// ALL form, where each right row answers for one left row; for DISTINCT, Left must be made distinct first.
type Intersect struct {
	Left, Right Node
	Except      bool
}

// Outputs implements Node.
func (i *Intersect) Outputs() []Column { return i.Left.Outputs() }

// Inputs implements Node.
func (i *Intersect) Inputs() []*Node { return []*Node{&i.Left, &i.Right} }

// Recursive yields the rows of Start, and then runs Step on the rows of the last round until none
// come. Each is a Project whose outputs have the types of Columns.
type Recursive struct {
	Start, Step Node
	Columns     []Column
	MaxRounds   int          // of Step, past which it fails
	Last        column.Block // set by the executor
}

// Outputs implements Node.
func (r *Recursive) Outputs() []Column { return r.Columns }

// Inputs implements Node.
func (r *Recursive) Inputs() []*Node { return []*Node{&r.Start, &r.Step} }

// LastRound yields, within the Step of a Recursive, the rows of the round before.
type LastRound struct {
	leaf
	Of      *Recursive
	Columns []Column // new ones, with the types of Of.Columns
}

// Outputs implements Node.
func (l *LastRound) Outputs() []Column { return l.Columns }

// Tail is Limit from the end: it drops the last Offset rows, and keeps the last Count of the rest,
// which may be NoLimit. Mixed signs are a Limit and a Tail, with the one for OFFSET below.
type Tail struct {
	Unary
	Offset, Count uint64
}

// Fill adds rows in the gaps of its input, which is sorted by Keys. An added row holds the defaults
// of the other columns, but for the keys before the first that is filled, within whose values it works.
type Fill struct {
	Unary
	Keys []FillKey
	// Interpolate computes columns of an added row from the row before it, or at the start from
	// defaults. Each Column is one of the input's, and Expr has its type.
	Interpolate []Assignment
}

// FillKey is a key of ORDER BY. The constants are as written, of any type, and may be nil.
type FillKey struct {
	SortKey
	Filled                    bool
	From, To, Step, Staleness *Const
}
