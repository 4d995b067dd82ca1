package shards

import (
	"bytes"
	"slices"
	"strings"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/sql/ast"
	"searchd/sql/function/builtin"
	"searchd/sql/plan"
)

// maxText bounds the text of an expression, which a large set or shared operands could make enormous.
const maxText = 1 << 20

// print returns SQL that means e on a shard, or false.
func (l Leaf) print(e plan.Expr) (string, bool) {
	switch e := e.(type) {
	case *plan.Ref:
		if i := slices.IndexFunc(l.node.Columns, func(c plan.StoredColumn) bool { return c.ID == e.ID }); i >= 0 {
			return l.outputs[l.node.Columns[i].Source.ID].text, true
		}
	case *plan.Const:
		return printValue(e.Type, e.Value)
	case *plan.Call:
		return l.printCall(e)
	}
	return "", false
}

func (l Leaf) printCall(call *plan.Call) (string, bool) {
	f, size := call.Function, 0
	args := make([]string, len(call.Args))
	for i, arg := range call.Args {
		var ok bool
		args[i], ok = l.print(arg)
		if size += len(args[i]); !ok || size > maxText {
			return "", false
		}
	}
	switch {
	case f.Volatile || f.Name == "toJSONString": // that one follows settings, as a cast to Dynamic does
		return "", false
	case f.Name == "CAST":
		return cast(args[0], f.Type), !f.Type.IsDynamic()
	case f.Set != nil:
		set, ok := printValue(types.Array(f.Set.Type), column.ArrayOf(f.Set.Values))
		return f.Name + "(" + args[0] + ", " + set + ")", ok
	}
	return f.Name + "(" + strings.Join(args, ", ") + ")", isBuiltIn(call)
}

// isBuiltIn reports whether the name and the arguments of a call are all there is to it.
func isBuiltIn(call *plan.Call) bool {
	scalar, ok := builtin.Registry().Lookup(call.Function.Name)
	if !ok {
		return false
	}
	again, err := scalar.Resolve(plan.Args(call.Args))
	return err == nil && again.Type.Equal(call.Function.Type)
}

// printValue refuses a value that its text does not give back, such as a time in the hour that a zone repeats.
func printValue(t *types.Type, value column.Flat) (string, bool) {
	if nullable, ok := value.(*column.Nullable); ok && nullable.Nulls[0] != 0 {
		return cast("NULL", t), true
	}
	written := string(text.NewPrinter(t, value, text.Raw)(nil, 0))
	switch {
	case len(written) > maxText || t.IsDynamic():
		return "", false
	case t.Equal(types.String):
		return ast.QuoteString(written), true
	}
	read, err := convert.Column(column.StringsOf(written), types.String, t)
	return cast(ast.QuoteString(written), t), err == nil && bytes.Equal(keyOf(read), keyOf(value))
}

func keyOf(value column.Column) []byte { return column.Keys([]column.Column{value}, 1).At(0) }

func cast(value string, t *types.Type) string {
	return "CAST(" + value + ", " + ast.QuoteString(t.String()) + ")"
}
