package builtin

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
)

func timeOfDayFunctions() []definition {
	precise := func(args []function.Arg) (*types.Type, error) { return types.Time64(optionalInt(args, 1, 3)) }
	return slices.Concat(
		conversions("Time", "", fixedTarget(types.Time), "", "14:30:25", "00:00:00"),
		conversions("Time64", "[, digits const Integer]", precise, ", 1", "14:30:25.5", "00:00:00.0"))
}

// bindTimeOfDay is arithmetic where a side is a Time or Time64. A plain number counts seconds.
func (op operator) bindTimeOfDay(args []function.Arg) (*types.Type, function.Eval, error) {
	a, b := args[0].Type, args[1].Type
	unit := unitNamed(b.Unit)
	switch {
	case op != plus && op != minus:
	case op == plus && (a.IsInteger() || b.IsDate()):
		return composed(func(x []term) term { return apply("plus", x[1], x[0]) })(args)
	case op == plus && a.IsDate():
		t := types.DateTime
		if a.Kind == types.KindDate32 || b.Kind == types.KindTime64 {
			t = dateTime64In(nil, b.Scale)
		}
		exact := dateTime64In(nil, b.Scale)
		return composed(func(x []term) term {
			return apply("plus", x[0].as(exact).as(types.DecimalOfWidth(8, b.Scale)), x[1].as(b.Seconds())).as(exact).as(t)
		})(args)
	case op == minus && a.IsTimeOfDay() && b.IsTimeOfDay():
		common, _ := types.Common(a, b)
		eval, err := casting(args, func(int) *types.Type { return common }, minus.wrapping(common.Seconds()))
		return common.Seconds(), eval, err
	case a.IsTimeOfDay() && b.IsInteger() && (b.Unit == "" || unit.nanos != 0):
		step := constant(types.DecimalOfWidth(8, 9), column.VectorOf(max(unit.nanos, nanosPerSecond*int64(flag(b.Unit == "")))))
		return composed(func(x []term) term {
			wide := types.DecimalOfWidth(16, 9)
			return apply(string(op), x[0].as(wide), apply("multiply", step.as(wide), x[1].as(types.Int64))).as(a)
		})(args)
	}
	return refuse(args)
}
