package textsearch

import (
	"bytes"
	"context"
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/bitmap"
	"searchd/internal/parallel"
	"searchd/sql/eval"
	"searchd/sql/plan"
)

// text is an expression over some stored columns.
type text struct {
	expr    plan.Expr
	inputs  []plan.StoredColumn
	program *eval.Program
}

func newText(expr plan.Expr, stored []plan.StoredColumn) (t text, err error) {
	t.expr = expr
	for _, c := range stored {
		if plan.Contains(expr, func(e plan.Expr) bool { ref, ok := e.(*plan.Ref); return ok && ref.ID == c.ID }) {
			t.inputs = append(t.inputs, c)
		}
	}
	t.program, err = eval.Compile([]plan.Expr{expr}, columnsOf(t.inputs))
	return t, err
}

// is reports whether e, over the columns of a scan, is this text.
func (t *text) is(e plan.Expr, scan *plan.Scan) bool { return t.same(t.expr, e, scan, true) }

// same compares two expressions. Unless it is exact, it overlooks that one may be NULL where the other may not.
func (t *text) same(ours, theirs plan.Expr, scan *plan.Scan, exact bool) bool {
	if !exact {
		ours, theirs = unwrapped(ours), unwrapped(theirs)
	}
	switch ours := ours.(type) {
	case *plan.Ref:
		stored, ok := scan.Stored(theirs)
		return ok && slices.ContainsFunc(t.inputs, func(c plan.StoredColumn) bool {
			return c.ID == ours.ID && c.Source.ID == stored.ID && c.Source.Type.Equal(stored.Type)
		})
	case *plan.Const:
		other, ok := theirs.(*plan.Const)
		return ok && ours.Type.Equal(other.Type) && bytes.Equal(keyOf(ours), keyOf(other))
	case *plan.Call:
		other, ok := theirs.(*plan.Call)
		return ok && ours.Function.Name == other.Function.Name && ours.Function.Set == nil &&
			(ours.ResultType().Equal(other.ResultType()) || !exact && holdSame(ours, other)) &&
			slices.EqualFunc(ours.Args, other.Args, func(a, b plan.Expr) bool { return t.same(a, b, scan, exact) })
	}
	return false
}

// unwrapped returns e without the casts that leave its values as they are, such as an outer join's to Nullable.
func unwrapped(e plan.Expr) plan.Expr {
	if inner := argumentOf(e, "CAST"); inner != nil && holdSame(e, inner) {
		return unwrapped(inner)
	}
	return e
}

func holdSame(a, b plan.Expr) bool {
	x, y := a.ResultType().NotNull(), b.ResultType().NotNull()
	return x.Equal(y) || x.Kind == types.KindString && y.Kind == types.KindString
}

func keyOf(c *plan.Const) []byte { return column.Keys([]column.Column{c.Value}, 1).Data }

// fetch computes the text of some rows, which ascend.
func (t *text) fetch(p engine.PartView, rows []uint32) (column.Column, error) {
	block := column.Block{Columns: make([]column.Column, len(t.inputs)), Rows: len(rows)}
	for i, c := range t.inputs {
		var err error
		if block.Columns[i], err = p.Fetch(c.Source, rows); err != nil {
			return nil, err
		}
	}
	results, err := t.program.Run(block)
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// scanRows is the rows that are read at once. They are whole words of a bitmap, so tasks may write to one side by side.
const scanRows = 1024

// scan gives visit the text of the allowed rows, some at a time and from several goroutines. nil allows all.
func (t *text) scan(ctx context.Context, p engine.PartView, allowed bitmap.Bitmap, visit func(rows []uint32, texts column.Column) error) error {
	if allowed == nil {
		allowed = bitmap.Full(p.Rows())
	}
	return parallel.For(ctx, engine.Threads(ctx), (p.Rows()+scanRows-1)/scanRows, func(_, task int) error {
		rows := allowed.AppendRows(nil, task*scanRows, min((task+1)*scanRows, p.Rows()))
		if len(rows) == 0 {
			return nil
		}
		texts, err := t.fetch(p, rows)
		if err != nil {
			return err
		}
		return visit(rows, texts)
	})
}
