package builtin

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/sql/function"
)

// Each of these reads the lambda's values from its first argument and the array from its last.
// Without a lambda the two are one.
func lambdaFunctions() []definition {
	const parameters = "([lambda, ]a Array)"
	return []definition{
		define("arrayMap"+parameters, keepsType(firstArgument), "The lambda's value for each element. It may take several arrays of one length.").
			example("arrayMap((x, y) -> x * y, [1, 2], [3, 4])", "[3,8]"),
		define("arrayFilter"+parameters, overConditions(unchangedType, filterElements), "The elements for which the lambda is true.").
			example("arrayFilter(x -> x > 1, [1, 2, 3])", "[2,3]"),
		define("arrayCount"+parameters, bindCounting(types.UInt32, func(n, _ int) uint32 { return uint32(n) }), "The number of true values.").
			example("arrayCount(x -> x > 1, [1, 2, 3])", "2"),
		define("arrayExists"+parameters, bindCounting(types.UInt8, func(n, _ int) uint8 { return flag(n > 0) }), "Whether some value is true.").
			example("arrayExists(x -> x > 2, [1, 2, 3])", "1"),
		define("arrayAll"+parameters, bindCounting(types.UInt8, func(n, all int) uint8 { return flag(n == all) }), "Whether every value is true.").
			example("arrayAll(x -> x > 2, [1, 2, 3])", "0"),
		define("arraySum"+parameters, bindArraySum, "The sum of the values, in 64 bits.").
			example("arraySum(x -> x * x, [3, 4])", "25"),
		define("arrayAvg"+parameters, bindArrayAvg, "The mean of the values, or 0 of none.").
			example("arrayAvg([1, 2])", "1.5"),
		define("arrayMin"+parameters, bindArrayExtreme(column.SortKey{}), "The smallest value, or the default of none.").
			example("arrayMin([2, 1, 3])", "1"),
		define("arrayMax"+parameters, bindArrayExtreme(column.SortKey{Descending: true}), "The largest value, or the default of none.").
			example("arrayMax(x -> abs(x), [2, -5])", "5"),
		define("arraySort"+parameters, bindArraySort(column.SortKey{}), "The elements in ascending order of the values, with NaN and NULL last.").
			example("arraySort(x -> -x, [1, 3, 2])", "[3,2,1]"),
		define("arrayReverseSort"+parameters, bindArraySort(column.SortKey{Descending: true}), "arraySort, descending.").
			example("arrayReverseSort([1, 3, 2])", "[3,2,1]"),
	}
}

func holdsConditions(arg function.Arg) bool {
	elem := arg.Type.Elem.NotNull()
	return elem.IsNumber() || elem.Kind == types.KindNothing
}

// valuesAndElements returns the lambda's values and the elements that they belong to.
func valuesAndElements(in []column.Column) (values, elements *column.Array, err error) {
	values, elements = flatArray(in[0]), flatArray(in[len(in)-1])
	return values, elements, checkSameLengths(values.Offsets, elements.Offsets)
}

func filterElements(a *column.Array, keep []uint8) column.Column {
	// No branch, since conditions on data are hard to predict.
	picked, keptBefore, kept := make([]uint32, len(keep)), make([]uint32, len(keep)+1), uint32(0)
	for i, k := range keep {
		picked[kept] = uint32(i)
		kept += uint32(flag(k != 0))
		keptBefore[i+1] = kept
	}
	offsets := make(column.Offsets, len(a.Offsets))
	for row, end := range a.Offsets {
		offsets[row] = int(keptBefore[end])
	}
	return &column.Array{Offsets: offsets, Elems: a.Elems.Take(picked[:kept]).(column.Flat)}
}

func bindCounting[T uint8 | uint32](t *types.Type, result func(n, all int) T) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		if !holdsConditions(args[0]) {
			return refuse(args)
		}
		return t, func(in []column.Column, rows int) (column.Column, error) {
			a := arraysOf(in[0])
			flags, _ := rowsAre(1, a.elems)
			counts := sumRows[uint64](a.ragged, flags, rows).Values
			return eachRow(rows, func(row int) T { return result(int(counts[row]), a.length(row)) }), nil
		}, nil
	}
}

func sumRows[Sum, T column.Number](r ragged, values []T, rows int) *column.Vector[Sum] {
	return eachRow(rows, func(row int) (sum Sum) {
		from, to := r.span(row)
		for _, x := range values[from:to] {
			sum += Sum(x)
		}
		return sum
	})
}

func sumFloats(a arrays, rows int) *column.Vector[float64] {
	if singles, ok := a.elems.(*column.Vector[float32]); ok {
		return sumRows[float64](a.ragged, singles.Values, rows)
	}
	return sumRows[float64](a.ragged, convert.Numbers[float64](a.elems), rows)
}

func bindArraySum(args []function.Arg) (*types.Type, function.Eval, error) {
	switch elem := args[0].Type.Elem.Plain(); {
	case elem.IsFloat():
		return types.Float64, func(in []column.Column, rows int) (column.Column, error) {
			return sumFloats(arraysOf(in[0]), rows), nil
		}, nil
	case elem.IsInteger():
		t := types.Integer(elem.IsSigned(), 8)
		return t, func(in []column.Column, rows int) (column.Column, error) {
			a := arraysOf(in[0])
			return convert.Wrap(sumRows[uint64](a.ragged, convert.Numbers[uint64](a.elems), rows), t), nil
		}, nil
	case elem.IsNumeric():
		return composed(func(x []term) term { return apply("arrayReduce", stringTerm("sum"), x[0]) })(args)
	}
	return refuse(args)
}

func bindArrayAvg(args []function.Arg) (*types.Type, function.Eval, error) {
	if elem := args[0].Type.Elem.Plain(); !elem.IsNumeric() {
		return refuse(args)
	} else if !elem.IsNumber() {
		return composed(func(x []term) term { return apply("arrayAvg", x[0].as(types.Array(types.Float64))) })(args)
	}
	return types.Float64, func(in []column.Column, rows int) (column.Column, error) {
		a := arraysOf(in[0])
		means := sumFloats(a, rows)
		for row := range rows {
			means.Values[row] /= float64(max(a.length(row), 1))
		}
		return means, nil
	}, nil
}

func bindArrayExtreme(key column.SortKey) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		elem := args[0].Type.Elem.Plain()
		return elem, func(in []column.Column, rows int) (column.Column, error) {
			a := arraysOf(in[0])
			compare := column.Compare(a.elems, a.elems, key)
			return takeOrDefault(a.elems, elem, rows, func(row int) int {
				best := -1
				for i, to := a.span(row); i < to; i++ {
					if best < 0 || compare(i, best) < 0 {
						best = i
					}
				}
				return best
			}), nil
		}, nil
	}
}

func bindArraySort(key column.SortKey) function.Bind {
	return keepsLastType(reordering(key, func(indexes []uint32, compare func(i, j uint32) int) []uint32 {
		slices.SortStableFunc(indexes, compare)
		return indexes
	}))
}

func keepsLastType(eval function.Eval) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		return args[len(args)-1].Type, eval, nil
	}
}

// reordering is the Eval of a function that rearranges or drops, in place, the indexes of each row's elements.
func reordering(key column.SortKey, arrange func(indexes []uint32, compare func(i, j uint32) int) []uint32) function.Eval {
	return func(in []column.Column, rows int) (column.Column, error) {
		values, a, err := valuesAndElements(in)
		if err != nil {
			return nil, err
		}
		order := column.Compare(values.Elems, values.Elems, key)
		compare := func(i, j uint32) int { return order(int(i), int(j)) }
		return pickElements(a.Elems, rows, func(picked []uint32, row int) []uint32 {
			start := len(picked)
			for i := a.Offsets[row]; i < a.Offsets[row+1]; i++ {
				picked = append(picked, uint32(i))
			}
			return picked[:start+len(arrange(picked[start:], compare))]
		}), nil
	}
}
