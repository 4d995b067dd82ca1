// Package plan is the typed tree that the binder makes, the optimizer rewrites and the executor runs.
//
// Columns go by ID, unique within a statement, so moving a step never renumbers anything. A node's
// blocks hold its Outputs, in that order.
package plan

import (
	"context"
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/settings"
)

// ID identifies a column within one statement.
type ID int32

// Column is a column that a node yields. Name is for EXPLAIN and messages, and may be empty.
type Column struct {
	ID   ID
	Name string
	Type *types.Type
}

// Query is a bound SELECT. Header names Root's outputs.
type Query struct {
	Root   Node
	Header []types.Field
	// Context cancels the index lookups that are made while planning. It may be nil.
	Context   context.Context
	HasTotals bool               // set by WithTotals
	Settings  *settings.Settings // set by the optimizer
	lastID    ID
}

// NewColumn returns a column with an unused ID.
func (q *Query) NewColumn(name string, t *types.Type) Column {
	q.lastID++
	return Column{q.lastID, name, t}
}

// Node is one step of a query.
type Node interface {
	Outputs() []Column
	// Inputs returns the places of the node's inputs, so that a rule can replace them.
	Inputs() []*Node
}

type leaf struct{}

func (leaf) Inputs() []*Node { return nil }

// StoredColumn is a column read from a table.
type StoredColumn struct {
	Column
	Source engine.ColumnRef
}

// StoredExpr is an expression over a table's columns whose values the table keeps.
type StoredExpr struct {
	Text   string
	Expr   Expr
	Source engine.ColumnRef
}

// Scan reads the live rows of a table that pass Filter.
type Scan struct {
	leaf
	Table   *engine.TableView
	Columns []StoredColumn
	// Filter may be nil. It reads FilterColumns, which may share IDs with Columns, and the other
	// columns are read only for the rows that pass.
	Filter        Expr
	FilterColumns []StoredColumn
	Lookups       []Lookup         // that have narrowed Table
	Pruning       engine.Condition // implied by Filter; rules out granules
	Address       *Column          // if set, a last output: UInt64, part index << 32 | row
	// BindKeys, if not nil, returns the expressions that the table is sorted, partitioned or indexed by.
	// Pruning may speak of those in Keys.
	BindKeys func() []StoredExpr
	Keys     []StoredExpr
	// Settings are those of the SELECT that names the table, which may be a subquery with its own.
	Settings *settings.Settings
}

// Outputs implements Node.
func (s *Scan) Outputs() []Column {
	outputs := appendStored(nil, s.Columns)
	if s.Address != nil {
		outputs = append(outputs, *s.Address)
	}
	return outputs
}

func appendStored(outputs []Column, stored []StoredColumn) []Column {
	for _, c := range stored {
		outputs = append(outputs, c.Column)
	}
	return outputs
}

// Fetch adds stored columns to rows that carry their address, keeping their order.
type Fetch struct {
	Input   Node
	Table   *engine.TableView
	Address ID
	Columns []StoredColumn
}

// Outputs implements Node.
func (f *Fetch) Outputs() []Column { return appendStored(slices.Clone(f.Input.Outputs()), f.Columns) }

// Inputs implements Node.
func (f *Fetch) Inputs() []*Node { return []*Node{&f.Input} }

// Source yields blocks from outside the tables: a system table, inserted data, or the one row of a
// SELECT without FROM.
type Source struct {
	leaf
	Name    string
	Columns []Column
	// Next is called by one goroutine at a time, until it returns io.EOF.
	Next func() (column.Block, error)
	// Block holds all the rows if Next is nil. Such a source can be read again.
	Block column.Block
	// InPlaceOf, if set, is a scan with the same columns. A table's new rows take their meaning from it.
	InPlaceOf *Scan
}

// Outputs implements Node.
func (s *Source) Outputs() []Column { return s.Columns }

// Numbers counts upward from Start.
type Numbers struct {
	leaf
	Column       Column
	Start, Count uint64
}

// Outputs implements Node.
func (n *Numbers) Outputs() []Column { return []Column{n.Column} }

// Assignment computes a column. To pass one through, Expr is a Ref to Column itself.
type Assignment struct {
	Column
	Expr Expr
}

// Project yields its assignments, each over the input's columns, and nothing else.
type Project struct {
	Input       Node
	Assignments []Assignment
}

// Outputs implements Node.
func (p *Project) Outputs() []Column {
	outputs := make([]Column, len(p.Assignments))
	for i, a := range p.Assignments {
		outputs[i] = a.Column
	}
	return outputs
}

// Inputs implements Node.
func (p *Project) Inputs() []*Node { return []*Node{&p.Input} }

// Unary is embedded by the nodes that yield some of their input's rows unchanged.
type Unary struct {
	Input Node
}

// Outputs implements Node.
func (u *Unary) Outputs() []Column { return u.Input.Outputs() }

// Inputs implements Node.
func (u *Unary) Inputs() []*Node { return []*Node{&u.Input} }

// Filter keeps the rows whose Condition is neither zero nor NULL.
type Filter struct {
	Unary
	Condition Expr
}

// SortKey is a column to order by.
type SortKey struct {
	ID ID
	column.SortKey
}

// Sort orders its input. Rows that tie keep the input's order, whatever the number of threads.
type Sort struct {
	Unary
	Keys     []SortKey
	Top      uint64  // if not 0, only the first Top rows are needed
	WithTies bool    // and those that tie with the last of them
	Ranked   *Ranked // if set, the input comes in the order of this search, which is that of the first key
	Marked   *Marked // if set with Top, only the granules that may hold those rows are read
}

// NoLimit is the Count of a Limit that only skips rows.
const NoLimit = ^uint64(0)

// Limit skips Offset rows and keeps Count.
type Limit struct {
	Unary
	Offset, Count uint64
	Ties          []SortKey // WITH TIES: also keep the rows equal to the last on these keys
}

// LimitBy is Limit within each value of Keys, in the input's order. DISTINCT is its Count of 1.
type LimitBy struct {
	Unary
	Keys          []ID
	Offset, Count uint64
	Marked        *Marked // if set, this is a DISTINCT of one LowCardinality column
}

// End returns the number of a key's rows after which the others are dropped.
func (l *LimitBy) End() uint64 { return l.Offset + min(l.Count, NoLimit-l.Offset) }

// Union yields the rows of each branch in turn. Their outputs have the types of Columns.
type Union struct {
	Branches []Node
	Columns  []Column
}

// Outputs implements Node.
func (u *Union) Outputs() []Column { return u.Columns }

// Inputs implements Node.
func (u *Union) Inputs() []*Node {
	inputs := make([]*Node, len(u.Branches))
	for i := range u.Branches {
		inputs[i] = &u.Branches[i]
	}
	return inputs
}
