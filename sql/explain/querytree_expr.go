package explain

import (
	"cmp"
	"fmt"

	"searchd/sql/plan"
)

func nameOf(c plan.Column) string { return cmp.Or(shortened(c.Name), fmt.Sprint("_", c.ID)) }

func (t *tree) list(depth int, title string, exprs []plan.Expr) {
	if len(exprs) == 0 {
		return
	}
	t.line(depth, "%s", title)
	t.line(depth+1, "LIST id: %d, nodes: %d", t.id(&exprs[0]), len(exprs))
	for _, e := range exprs {
		t.expr(depth+2, e)
	}
}

func (t *tree) expr(depth int, e plan.Expr) {
	_, shown := t.ids[e]
	switch e := e.(type) {
	case *plan.Ref:
		t.column(depth, e.Column)
	case *plan.Const:
		t.line(depth, "CONSTANT id: %d, constant_value: %s, constant_value_type: %s", t.id(e), value(e.Type, e.Value), e.Type)
	case *plan.Call:
		t.line(depth, "FUNCTION id: %d, function_name: %s, function_type: ordinary, result_type: %s", t.id(e), e.Function.Name, e.Function.Type)
		if !shown {
			t.list(depth+1, "ARGUMENTS", e.Args)
		}
	case *plan.Map:
		if t.line(depth, "LAMBDA id: %d, result_type: %s", t.id(e), e.ResultType()); shown {
			return
		}
		for _, param := range e.Params {
			t.sources[param.ID] = e
		}
		t.list(depth+1, "ARRAYS", e.Arrays)
		t.line(depth+1, "EXPRESSION")
		t.expr(depth+2, e.Body)
	}
}

// column shows what the query computes in place of the column that holds it.
func (t *tree) column(depth int, c plan.Column) {
	switch computed := t.computed[c.ID].(type) {
	case plan.Expr:
		t.expr(depth, computed)
	case *applied:
		_, shown := t.ids[computed]
		t.line(depth, "FUNCTION id: %d, function_name: %s, function_type: %s, result_type: %s", t.id(computed), computed.name, computed.kind, c.Type)
		if !shown {
			t.list(depth+1, "ARGUMENTS", computed.args)
		}
	default:
		t.line(depth, "COLUMN id: %d, column_name: %s, result_type: %s, source_id: %d", t.id(c.ID), nameOf(c), c.Type, t.id(t.sources[c.ID]))
	}
}
