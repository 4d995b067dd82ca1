package plan

import (
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
)

// Expr is a typed, immutable expression. One that is shared by pointer is computed once per block.
type Expr interface {
	ResultType() *types.Type
}

// Ref reads a column of the input, or a lambda's parameter.
type Ref struct {
	Column
}

// Const is a value known before execution. Scalar subqueries and parameters arrive as these.
type Const struct {
	Type  *types.Type
	Value column.Flat // one row
}

// Call applies a scalar function. Operators, casts and IN are calls too.
type Call struct {
	Function *function.Bound
	Args     []Expr
}

// Map is an array of Body's values over the elements of Arrays, which must be equally long in each
// row. It is arrayMap, and the first argument of every other function that takes a lambda.
type Map struct {
	Params []Column // one per array
	Arrays []Expr
	Body   Expr
	// Fold makes it arrayFold. The last of Arrays is then the initial value, and the last of Params the
	// value so far. Both have the type of Body, whose last value is the result.
	Fold bool
}

// ResultType implements Expr.
func (r *Ref) ResultType() *types.Type { return r.Type }

// ResultType implements Expr.
func (c *Const) ResultType() *types.Type { return c.Type }

// ResultType implements Expr.
func (c *Call) ResultType() *types.Type { return c.Function.Type }

// ResultType implements Expr.
func (m *Map) ResultType() *types.Type {
	if m.Fold {
		return m.Body.ResultType()
	}
	return types.Array(m.Body.ResultType())
}
