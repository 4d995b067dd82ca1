// Package binder turns a syntax tree into a typed plan, by ClickHouse's rules for names and types.
//
// Within one SELECT, equal expressions bind to the same pointer: that is how GROUP BY recognises its
// keys and how a repeated expression is computed once. Constants are folded, and subqueries that
// stand for a value or a set are run, as they are met.
package binder

import (
	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
	"searchd/sql/settings"
)

// Env is what the names of a statement refer to. Where tables and subqueries are not allowed, as in
// a DEFAULT expression, Snapshot, System and Subquery are nil.
type Env struct {
	Snapshot *engine.Snapshot
	Database string
	User     string
	Settings *settings.Settings // nil for the defaults
	Params   map[string]string  // as TabSeparated fields
	// System returns a table of the database system, other than one and numbers.
	System func(table string) ([]types.Field, column.Block, error)
	// Subquery optimizes and runs a query.
	Subquery func(*plan.Query) (column.Block, error)
	Tables
}

// Limits on a statement once its aliases and WITH queries are written out in full.
const (
	maxElements      = 500_000
	maxDepth         = 2000
	maxColumns       = 10_000 // in one FROM or one select list
	maxSelects       = 5000
	maxConstantBytes = 1 << 30
)

// statement is the state that all scopes of one statement share.
type statement struct {
	env                      *Env
	elements, depth, selects int
	constantBytes            int
	subqueries               map[subqueryUse]*plan.Const
}

// count charges n elements to the statement.
func (st *statement) count(n int) error {
	if st.elements += n; st.elements > maxElements {
		return errcode.LimitExceeded.Errorf("the query has more than %d elements once its aliases are expanded", maxElements)
	}
	return nil
}

// countUses charges n more uses of an expression that is bound already.
func (st *statement) countUses(e plan.Expr, n int) (err error) {
	plan.Contains(e, func(plan.Expr) bool {
		err = st.count(n)
		return err != nil
	})
	return err
}

// descend enters one level of nesting, which the caller leaves with ascend.
func (st *statement) descend() error {
	if st.depth++; st.depth > maxDepth {
		return errcode.TooDeepAST.Errorf("the query is nested more than %d deep once its aliases are expanded", maxDepth)
	}
	return st.count(1)
}

func (st *statement) ascend() { st.depth-- }

// Query binds a SELECT.
func Query(env *Env, q *ast.Query) (*plan.Query, error) {
	root := newRoot(env, nil)
	return root.zoneHeader(root.standalone(q))
}

// Exprs binds expressions over one row of columns, which q made.
func Exprs(env *Env, exprs []ast.Expr, columns []plan.Column, q *plan.Query) ([]plan.Expr, error) {
	s := newRoot(env, q)
	s.columns = sourceColumns(columns, qualifier{})
	bound := make([]plan.Expr, len(exprs))
	for i, e := range exprs {
		err := s.declareAliases(e)
		if err == nil {
			bound[i], err = s.rowExpr(e, "this expression")
		}
		if err == nil {
			err = s.refuseDeferred(bound[i], "this expression")
		}
		if err != nil {
			return nil, err
		}
	}
	return bound, nil
}

// Constant returns the value of an expression that reads no column.
func Constant(env *Env, e ast.Expr) (*plan.Const, error) {
	s := newRoot(env, &plan.Query{})
	if err := s.declareAliases(e); err != nil {
		return nil, err
	}
	return s.constant(e, "the value")
}

// Matching returns the query whose one output is the address of each row of table that passes where.
func Matching(env *Env, table *engine.TableView, where ast.Expr) (*plan.Query, error) {
	q := &plan.Query{}
	s := newRoot(env, q)
	scan, columns := s.scan(table, "")
	address := q.NewColumn(AddressColumn, types.UInt64)
	scan.Address = &address
	rows, err := s.withComputed(table, relation{scan, columns})
	if err != nil {
		return nil, err
	}
	s.columns = rows.columns
	if err := s.declareAliases(where); err != nil {
		return nil, err
	}
	node, err := s.filter(rows.node, where, "WHERE")
	if err != nil {
		return nil, err
	}
	q.Root = &plan.Project{Input: node, Assignments: []plan.Assignment{plan.Pass(address)}}
	q.Header = []types.Field{{Name: address.Name, Type: address.Type}}
	return q, nil
}
