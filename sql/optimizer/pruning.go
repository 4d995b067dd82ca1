package optimizer

import (
	"bytes"
	"math"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/sql/eval"
	"searchd/sql/plan"
)

// derivePruning tells a Scan what its filter implies about the values of stored columns.
func derivePruning(_ *plan.Query, n plan.Node) plan.Node {
	if scan, ok := n.(*plan.Scan); ok && scan.Filter != nil {
		bindKeys(scan)
		scan.Pruning = filterColumns{scan}.implied(scan.Filter, true)
	}
	return n
}

// PruningWith returns the pruning that a Scan would have if its table also kept the values of key.
func PruningWith(scan *plan.Scan, key plan.StoredExpr) engine.Condition {
	with := *scan
	with.Keys = []plan.StoredExpr{key}
	return engine.Condition{Kind: engine.And, Children: []engine.Condition{scan.Pruning, filterColumns{&with}.implied(scan.Filter, true)}}
}

func bindKeys(scan *plan.Scan) {
	if scan.Keys == nil && scan.BindKeys != nil {
		scan.Keys = scan.BindKeys()
	}
}

type filterColumns struct{ *plan.Scan }

var keepAll, keepNone = engine.Condition{}, engine.Condition{Kind: engine.Or}

// outcomes is the set of results of a three-way comparison that satisfy an operator.
type outcomes uint8

const (
	less outcomes = 1 << iota
	equal
	greater
)

var comparisons = map[string]outcomes{
	"less": less, "lessOrEquals": less | equal, "equals": equal,
	"greater": greater, "greaterOrEquals": greater | equal, "notEquals": less | greater,
}

// implied returns what holds of each row for which e is true, or with truth unset, false. NULL is neither.
func (f filterColumns) implied(e plan.Expr, truth bool) engine.Condition {
	if c, ok := e.(*plan.Const); ok && truth && eval.Truth(c.Value)[0] == 0 {
		return keepNone
	}
	call, ok := e.(*plan.Call)
	if !ok {
		return keepAll
	}
	switch name := call.Function.Name; {
	case name == "not":
		return f.implied(call.Args[0], !truth)
	case name == "and" || name == "or":
		return f.combined(call.Args, truth, (name == "and") == truth)
	case comparisons[name] != 0:
		return f.compared(call.Args[0], call.Args[1], comparisons[name], truth)
	case call.Function.Set != nil && (name == "in") == truth:
		if ref, ok := f.stored(call.Args[0]); ok {
			return engine.Condition{Kind: engine.InSet, Column: ref, Set: call.Function.Set.Values}
		}
	case truth && (name == "startsWith" || name == "like") && len(call.Args) == 2:
		return f.prefixed(call)
	}
	return keepAll
}

func (f filterColumns) combined(args []plan.Expr, truth, all bool) engine.Condition {
	c := engine.Condition{Kind: engine.Or}
	if all {
		c.Kind = engine.And
	}
	for _, arg := range args {
		switch child := f.implied(arg, truth); {
		case child.Kind == c.Kind:
			c.Children = append(c.Children, child.Children...)
		case child.Kind != engine.KeepAll:
			c.Children = append(c.Children, child)
		case !all:
			return keepAll
		}
	}
	switch {
	case len(c.Children) == 1:
		return c.Children[0]
	case len(c.Children) == 0 && all:
		return keepAll
	}
	return c
}

// stored returns the column or key that e is, if it holds plain values. A cast is not looked through,
// since few keep the order.
func (f filterColumns) stored(e plan.Expr) (engine.ColumnRef, bool) {
	if t := e.ResultType().NotNull(); t.Bytes() == 0 && !t.IsString() {
		return engine.ColumnRef{}, false
	}
	for _, key := range f.Keys {
		if same(key.Expr, e) {
			return key.Source, true
		}
	}
	return f.Stored(e)
}

func (f filterColumns) compared(a, b plan.Expr, holds outcomes, truth bool) engine.Condition {
	if _, ok := a.(*plan.Const); ok {
		a, b, holds = b, a, holds&equal|holds&less<<2|holds&greater>>2
	}
	ref, stored := f.stored(a)
	c, constant := b.(*plan.Const)
	// NaN fails a comparison and its opposite alike.
	if !stored || !constant || !truth && (ref.Type.NotNull().IsFloat() || c.Type.NotNull().IsFloat()) {
		return keepAll
	}
	if !truth {
		holds ^= less | equal | greater
	}
	value, exact := nearestValue(c, ref.Type.NotNull())
	if value == nil || holds == less|greater {
		return keepAll
	}
	condition := engine.Condition{Kind: engine.InRange, Column: ref}
	bound := engine.Bound{Value: value, Exclusive: exact && holds&equal == 0}
	if holds&less == 0 {
		condition.Low = bound
	}
	if holds&greater == 0 {
		condition.High = bound
	}
	return condition
}

// nearestValue returns c as a value of t, or else one with no other between it and c, or else nil.
func nearestValue(c *plan.Const, t *types.Type) (value column.Flat, exact bool) {
	from := c.Type.NotNull()
	given, nulls := column.SplitNulls(c.Value)
	if len(nulls) > 0 && nulls[0] == 1 || !comparesAs(from, t) {
		return nil, false
	}
	value, misfits, err := convert.Fit(given, from, t)
	if err != nil || t.IsFloat() && math.IsNaN(convert.Numbers[float64](value)[0]) {
		return nil, false
	}
	if misfits[0] == 0 {
		return value, true
	}
	if from.IsNumber() && t.IsNumber() && (t.IsFloat() || math.Abs(convert.Numbers[float64](given)[0]-convert.Numbers[float64](value)[0]) < 1) {
		return value, false
	}
	return nil, false
}

// comparesAs reports whether comparing a constant with a column is the same as converting it first.
func comparesAs(constant, stored *types.Type) bool {
	switch {
	case constant.Equal(stored), constant.IsNumber() && stored.IsNumber():
		return true
	case constant.IsInteger() && (stored.IsDecimal() || stored.IsWideInteger()):
		return true
	case constant.Kind == types.KindString:
		return stored.IsTemporal() || stored.Kind == types.KindUUID || stored.Kind == types.KindIPv4 || stored.Kind == types.KindIPv6
	case stored.IsTemporal() && constant.IsTemporal() && !stored.IsDate():
		return !constant.IsDate() || stored.Zone == nil
	}
	return false
}

// prefixed bounds a string by the start that startsWith or LIKE asks of it.
func (f filterColumns) prefixed(call *plan.Call) engine.Condition {
	ref, stored := f.stored(call.Args[0])
	c, constant := call.Args[1].(*plan.Const)
	if !stored || !constant || ref.Type.NotNull().Kind != types.KindString || c.Type.Kind != types.KindString {
		return keepAll
	}
	prefix := c.Value.(*column.Strings).At(0)
	if i := bytes.IndexAny(prefix, `%_\`); i >= 0 && call.Function.Name == "like" {
		prefix = prefix[:i]
	}
	if len(prefix) == 0 {
		return keepAll
	}
	condition := engine.Condition{Kind: engine.InRange, Column: ref, Low: engine.Bound{Value: column.StringsOf(string(prefix))}}
	if last := len(prefix) - 1; prefix[last] < math.MaxUint8 {
		next := bytes.Clone(prefix)
		next[last]++
		condition.High = engine.Bound{Value: column.StringsOf(string(next)), Exclusive: true}
	}
	return condition
}
