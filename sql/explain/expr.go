package explain

import (
	"cmp"
	"fmt"
	"strings"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/lists"
	"searchd/sql/plan"
)

const (
	maxName     = 100 // bytes of a name or a value
	maxElements = 4   // of an array or a set
)

var operators = map[string]string{
	"plus": "+", "minus": "-", "multiply": "*", "divide": "/", "modulo": "%", "and": "AND", "or": "OR", "like": "LIKE",
	"equals": "=", "notEquals": "!=", "less": "<", "greater": ">", "lessOrEquals": "<=", "greaterOrEquals": ">=",
}

func (p *printer) expr(e plan.Expr) string {
	switch e := e.(type) {
	case *plan.Ref:
		return cmp.Or(p.names[e.ID], shortened(e.Name))
	case *plan.Const:
		return value(e.Type, e.Value)
	case *plan.Map:
		params := strings.Join(lists.Map(e.Params, func(c plan.Column) string { return c.Name }), ", ")
		return fmt.Sprintf("arrayMap((%s) -> %s, %s)", params, p.expr(e.Body), strings.Join(lists.Map(e.Arrays, p.expr), ", "))
	}
	call := e.(*plan.Call)
	switch f := call.Function; {
	case f.Set != nil && f.Name == "in":
		return fmt.Sprintf("%s IN (%s)", p.operand(call.Args[0]), elements(f.Set.Type, f.Set.Values))
	case f.Set != nil:
		return fmt.Sprintf("%s NOT IN (%s)", p.operand(call.Args[0]), elements(f.Set.Type, f.Set.Values))
	case f.Name == "CAST":
		return fmt.Sprintf("CAST(%s AS %s)", p.expr(call.Args[0]), f.Type)
	case operators[f.Name] != "":
		return strings.Join(lists.Map(call.Args, p.operand), " "+operators[f.Name]+" ")
	}
	return call.Function.Name + "(" + strings.Join(lists.Map(call.Args, p.expr), ", ") + ")"
}

func (p *printer) operand(e plan.Expr) string {
	if call, ok := e.(*plan.Call); ok && operators[call.Function.Name] != "" {
		return "(" + p.expr(e) + ")"
	}
	return p.expr(e)
}

// value prints the first row of c.
func value(t *types.Type, c column.Column) string {
	if array, ok := c.(*column.Array); ok {
		return "[" + elements(t.Elem, array.At(0)) + "]"
	}
	return shortened(string(text.NewPrinter(t, c, text.Quoted)(nil, 0)))
}

func elements(t *types.Type, c column.Column) string {
	var shown []string
	for row := range min(c.Len(), maxElements) {
		shown = append(shown, value(t, c.Slice(row, row+1)))
	}
	if c.Len() > maxElements {
		shown = append(shown, fmt.Sprintf("... %d in all", c.Len()))
	}
	return strings.Join(shown, ", ")
}

func shortened(s string) string {
	if len(s) <= maxName {
		return s
	}
	return strings.ToValidUTF8(s[:maxName], "") + "..."
}
