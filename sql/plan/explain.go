package plan

import (
	"fmt"
	"strings"
)

// describe prints a label and some outputs of n.
func describe(label string, n Node, ids []ID, expr func(Expr) string) []string {
	if len(ids) == 0 {
		return nil
	}
	outputs, names := n.Outputs(), make([]string, len(ids))
	for i, id := range ids {
		names[i] = expr(&Ref{outputs[Position(outputs, id)]})
	}
	return []string{label + ": " + strings.Join(names, ", ")}
}

// Explain describes the step.
func (w *Window) Explain(expr func(Expr) string) (title string, details []string) {
	order, functions := make([]ID, len(w.Order)), make([]string, len(w.Calls))
	for i, key := range w.Order {
		order[i] = key.ID
	}
	for i, call := range w.Calls {
		functions[i] = call.Function.Name
	}
	details = append(describe("Partition by", w, w.Partition, expr), describe("Order by", w, order, expr)...)
	return "Window", append(details, "Functions: "+strings.Join(functions, ", "))
}

// Explain describes the step.
func (a *ArrayJoin) Explain(expr func(Expr) string) (title string, details []string) {
	arrays := make([]ID, len(a.Elements))
	for i, element := range a.Elements {
		arrays[i] = element.From
	}
	if title = "ArrayJoin"; a.Left {
		title = "ArrayJoin (left)"
	}
	return title, describe("Arrays", a, arrays, expr)
}

// Explain describes the step.
func (i *Intersect) Explain(func(Expr) string) (title string, details []string) {
	if i.Except {
		return "Except", nil
	}
	return "Intersect", nil
}

// Explain describes the step.
func (t *Tail) Explain(func(Expr) string) (title string, details []string) {
	if t.Count != NoLimit {
		details = append(details, fmt.Sprint("Limit -", t.Count))
	}
	if t.Offset > 0 {
		details = append(details, fmt.Sprint("Offset -", t.Offset))
	}
	return "NegativeLimit", details
}
