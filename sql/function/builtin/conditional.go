package builtin

import (
	"math"
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/lanes"
	"searchd/sql/function"
)

func conditionalFunctions() []definition {
	return []definition{
		define("if(condition, then, else)", bindMultiIf, "then where the condition is true, and else where it is 0 or NULL.").
			example("if(1 > 2, 'yes', 'no')", "no").handlesNulls().anyCase(),
		define("multiIf(condition, then, else, ...)", bindMultiIf, "The value after the first true condition, or the last argument.").
			example("multiIf(0, 'a', 1, 'b', 'c')", "b").handlesNulls(),
		define("caseWithExpression(x, when, then, else, ...)", composed(caseFormula), "CASE x WHEN ... THEN ... ELSE ... END.").
			example("CASE 2 WHEN 1 THEN 'one' WHEN 2 THEN 'two' ELSE 'many' END", "two").handlesNulls(),
		define("transform(x, from const Array, to const Array[, otherwise])", bindTransform, "The element of to at the place of x in from; else the last argument, or x.").
			example("transform(2, [1, 2], ['one', 'two'], 'many')", "two").handlesNulls(),
		define("clamp(x, low, high)", composed(clamp), "x, kept between two bounds.").example("clamp(15, 0, 10)", "10").canFail(),
		define("ifNotFinite(x Number, otherwise)", composed(func(x []term) term { return apply("if", apply("isFinite", x[0]), x[0], x[1]) }),
			"x, unless it is NaN or an infinity.").example("ifNotFinite(1 / 0, 7)", "7"),
		define("least(x, ...)", bindExtreme(column.SortKey{}), "The smallest argument that is not NULL.").
			example("least(3, 1.5, NULL)", "1.5").handlesNulls().anyCase(),
		define("greatest(x, ...)", bindExtreme(column.SortKey{Descending: true}), "The largest argument that is not NULL.").
			example("greatest('a', 'b')", "b").handlesNulls().anyCase(),
	}
}

func bindMultiIf(args []function.Arg) (*types.Type, function.Eval, error) {
	if len(args)%2 == 0 {
		return nil, nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("takes pairs of a condition and a value, then one more value")
	}
	isBranch := func(i int) bool { return i%2 == 1 || i == len(args)-1 }
	var branches []function.Arg
	for i, arg := range args {
		if isBranch(i) {
			branches = append(branches, arg)
		} else if err := (parameter{name: "condition", class: "Number"}).check(arg); err != nil {
			return nil, nil, err
		}
	}
	t, err := commonType(branches)
	if err != nil {
		list := make([]*types.Type, len(branches))
		for i, branch := range branches {
			list[i] = branch.Type
		}
		if t, err = types.CommonOrVariant(list...); err != nil {
			return nil, nil, err
		}
	}
	eval, err := casting(args, func(i int) *types.Type {
		if isBranch(i) {
			return t
		}
		return nil
	}, func(in []column.Column, rows int) (column.Column, error) { return chooseBranches(t, in, rows), nil })
	return t, eval, err
}

func chooseBranches(t *types.Type, in []column.Column, rows int) column.Column {
	switch width := t.Width(); {
	case width == 0 || t.IsFloat():
	case width <= 4:
		return convert.Wrap(chooseNumbers[uint32](in, rows), t)
	default:
		return convert.Wrap(chooseNumbers[uint64](in, rows), t)
	}
	var branches []column.Column
	for i := 1; i < len(in); i += 2 {
		branches = append(branches, in[i])
	}
	p, chosen := poolOf(t, append(branches, in[len(in)-1])), make([]uint32, rows)
	for row := range chosen {
		chosen[row] = p.index(len(branches), row)
	}
	for branch := len(branches) - 1; branch >= 0; branch-- {
		taken, _ := rowsAre(1, in[2*branch])
		base, mask := p.bases[branch], p.masks[branch]
		for row, flag := range taken {
			chosen[row] += uint32(flag) * (uint32(base+row&mask) - chosen[row]) // no branch to mispredict
		}
	}
	return column.Pick(p.values, chosen)
}

// chooseNumbers computes rest + taken * (then - rest), which has no branch to mispredict.
func chooseNumbers[T uint32 | uint64](in []column.Column, rows int) column.Column {
	arena, rest := column.ArenaOf(in...), in[len(in)-1]
	for i := len(in) - 3; i >= 0; i -= 2 {
		taken, _ := rowsAre(1, in[i])
		change := computeIntegers[T](minus, []column.Column{in[i+1], rest}, rows)
		lanes.Multiply(change.Values, change.Values, convert.Numbers[T](column.VectorIn(arena, taken)))
		rest = computeIntegers[T](plus, []column.Column{change, rest}, rows)
	}
	return rest
}

func caseFormula(x []term) term {
	var args []term
	for i := 1; i+1 < len(x); i += 2 {
		args = append(args, apply("isNotDistinctFrom", x[0], x[i]), x[i+1])
	}
	if len(x)%2 == 0 {
		args = append(args, x[len(x)-1])
	}
	return apply("multiIf", args...)
}

func bindTransform(args []function.Arg) (*types.Type, function.Eval, error) {
	if arraysOf(args[1].Const).elems.Len() != arraysOf(args[2].Const).elems.Len() {
		return nil, nil, errcode.BadArguments.Errorf("the two arrays must have the same length")
	}
	return composed(func(x []term) term {
		place := apply("indexOf", x[1], x[0])
		return apply("if", place, apply("arrayElement", x[2], place), x[3%len(x)])
	})(args)
}

func clamp(x []term) term {
	check := apply("throwIf", apply("greater", x[1], x[2]), stringTerm("the lower bound of clamp is above the upper"))
	return apply("if", check, x[0], apply("least", apply("greatest", x[0], x[1]), x[2]))
}

// bindExtreme picks the argument that sorts first, so NaN and NULL lose to any value. Numbers without
// a common type meet in Float64 or Int128.
func bindExtreme(key column.SortKey) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		if len(args) == 2 && args[0].Type.Kind == types.KindBool && args[1].Type.Layout() == types.KindUInt8 {
			// As in ClickHouse, a pair is arithmetic, which knows no Bool.
			return converting(func(int, *types.Type) *types.Type { return types.UInt8 }, bindFirstInOrder(key))(args)
		}
		if t := args[0].Type; len(args) == 2 && t.IsDecimal() && t.Equal(args[1].Type) { // and gives a Decimal its whole width
			return converting(func(int, *types.Type) *types.Type { return types.DecimalOfWidth(t.Bytes(), t.Scale) }, bindFirstInOrder(key))(args)
		}
		_, err := commonType(args)
		if err == nil || slices.ContainsFunc(args, func(arg function.Arg) bool { return !arg.Type.NotNull().IsNumeric() }) {
			return bindFirstInOrder(key)(args)
		}
		roomy := types.Int128
		if slices.ContainsFunc(args, func(arg function.Arg) bool { return arg.Type.NotNull().IsFloat() }) {
			roomy = types.Float64
		} else if slices.ContainsFunc(args, func(arg function.Arg) bool { return !arg.Type.NotNull().IsInteger() }) {
			return nil, nil, err
		}
		return converting(func(_ int, t *types.Type) *types.Type { return nullableLike(t, roomy) }, bindFirstInOrder(key))(args)
	}
}

func bindFirstInOrder(key column.SortKey) function.Bind {
	return inCommonType(func(t *types.Type) (*types.Type, function.Eval) {
		return t, func(in []column.Column, rows int) (column.Column, error) {
			switch {
			case t.IsFloat():
				return convert.Wrap(extremeFloats(in, key.Descending), t), nil
			case t.Layout() == types.KindUInt64:
				return extremeIntegers[uint64](in, key.Descending, rows), nil
			case t.Width() > 0:
				return convert.Wrap(extremeIntegers[int64](in, key.Descending, rows), t), nil
			}
			p, chosen := poolOf(t, in), make([]uint32, rows)
			compare := column.Compare(p.values, p.values, key)
			for row := range chosen {
				chosen[row] = p.index(0, row)
				for arg := 1; arg < len(in); arg++ {
					if other := p.index(arg, row); compare(int(other), int(chosen[row])) < 0 {
						chosen[row] = other
					}
				}
			}
			return p.values.Take(chosen), nil
		}
	})
}

func extremeIntegers[T int64 | uint64](in []column.Column, greatest bool, rows int) column.Column {
	var flip T // turning the bits over reverses the order
	if greatest {
		flip = ^flip
	}
	out, best := make([]T, rows), numbersOf[T](in[0])
	for _, arg := range in[min(1, len(in)-1):] {
		other := numbersOf[T](arg)
		for row := range out {
			out[row] = min(best.at(row)^flip, other.at(row)^flip) ^ flip
		}
		best = numbers[T]{out, -1}
	}
	return column.VectorOf(out...)
}

func extremeFloats(in []column.Column, greatest bool) column.Column {
	best := mapFloats(in[0], func(x float64) float64 { return x })
	for _, arg := range in[1:] {
		other := numbersOf[float64](arg)
		for row, x := range best.Values {
			if y := other.at(row); greatest && y >= x || !greatest && y <= x || math.IsNaN(x) {
				best.Values[row] = y
			}
		}
	}
	return best
}
