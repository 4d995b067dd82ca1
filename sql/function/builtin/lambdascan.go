package builtin

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/engine/wide"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

// These take their arguments as those of lambdaFunctions do, and walk each array in order.
func lambdaScanFunctions() []definition {
	const parameters, limited = "([lambda, ]a Array)", "([lambda, ]n, a)"
	found := func(element, index string) function.Bind {
		return composed(func(x []term) term { return apply(element, x[len(x)-1], apply(index, x...)) })
	}
	return []definition{
		define("arrayFirstIndex"+parameters, finding(false), "Where the first true value is, from 1, or 0.").example("arrayFirstIndex(x -> x > 1, [1, 2, 3])", "2"),
		define("arrayLastIndex"+parameters, finding(true), "Where the last true value is, from 1, or 0.").example("arrayLastIndex(x -> x > 1, [1, 2, 3])", "3"),
		define("arrayFirst"+parameters, found("arrayElement", "arrayFirstIndex"), "The first element whose value is true, or the default.").example("arrayFirst(x -> x > 1, [1, 5, 7])", "5"),
		define("arrayLast"+parameters, found("arrayElement", "arrayLastIndex"), "The last element whose value is true, or the default.").example("arrayLast(x -> x > 1, [1, 5, 7])", "7"),
		define("arrayFirstOrNull"+parameters, found("arrayElementOrNull", "arrayFirstIndex"), "arrayFirst, or NULL.").example("arrayFirstOrNull(x -> x > 9, [1])", `\N`),
		define("arrayLastOrNull"+parameters, found("arrayElementOrNull", "arrayLastIndex"), "arrayLast, or NULL.").example("arrayLastOrNull(x -> x > 9, [1])", `\N`),
		define("arrayFill"+parameters, filling(false), "a with each element whose value is false replaced by the one before it.").example("arrayFill(x -> x > 0, [1, 0, 4, 0])", "[1,1,4,4]"),
		define("arrayReverseFill"+parameters, filling(true), "arrayFill from the end.").example("arrayReverseFill(x -> x > 0, [1, 0, 4, 0])", "[1,4,4,0]"),
		define("arraySplit"+parameters, splittingArrays(0), "a cut before each element whose value is true.").example("arraySplit(x -> x = 3, [1, 3, 4])", "[[1],[3,4]]"),
		define("arrayReverseSplit"+parameters, splittingArrays(1), "a cut after each element whose value is true.").example("arrayReverseSplit(x -> x = 3, [1, 3, 4])", "[[1,3],[4]]"),
		define("arrayProduct"+parameters, bindArrayProduct, "The product of the values, or 0 of none.").example("arrayProduct([2, 3, 4])", "24"),
		define("arrayCumSum"+parameters, scanning(sumType, runningSums[uint64], runningSums[int64], runningSums[float64], wideSums), "The running sums of the values.").
			example("arrayCumSum([1, -2, 5])", "[1,-1,4]"),
		define("arrayCumSumNonNegative"+parameters, scanning(sumType, runningSums[uint64], flooredSums[int64], flooredSums[float64], nil), "arrayCumSum, never falling below 0.").
			example("arrayCumSumNonNegative([1, -2, 5])", "[1,0,5]"),
		define("arrayDifference"+parameters, scanning(differenceType, differences[uint64], differences[int64], differences[float64], wideDifferences), "Each value less the one before it, and 0 for the first.").
			example("arrayDifference([5, 3, 10])", "[0,-2,7]"),
		define("arrayPartialSort"+limited, ranking("arraySort", false), "a with at least its first n elements as arraySort has them.").example("arrayPartialSort(1, [9, 4, 7])[1]", "4"),
		define("arrayPartialReverseSort"+limited, ranking("arrayReverseSort", false), "arrayPartialSort, descending.").example("arrayPartialReverseSort(1, [4, 9, 7])[1]", "9"),
		define("arrayBottomK"+limited, ranking("arraySort", true), "The n elements with the smallest values other than NULL, in order.").example("arrayBottomK(2, [9, NULL, 4, 7])", "[4,7]"),
		define("arrayTopK"+limited, ranking("arrayReverseSort", true), "The n elements with the largest values other than NULL, in order.").example("arrayTopK(2, [9, NULL, 4, 7])", "[9,7]"),
	}
}

// overConditions is the Bind of a function of an array and of whether the value of each element is true.
func overConditions(result func(array *types.Type) *types.Type, eval func(a *column.Array, truths []uint8) column.Column) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		if !holdsConditions(args[0]) {
			return refuse(args)
		}
		return result(args[len(args)-1].Type), func(in []column.Column, _ int) (column.Column, error) {
			values, a, err := valuesAndElements(in)
			if err != nil {
				return nil, err
			}
			truths, _ := rowsAre(1, values.Elems)
			return eval(a, truths), nil
		}, nil
	}
}

func unchangedType(t *types.Type) *types.Type { return t }

func finding(last bool) function.Bind {
	return overConditions(func(*types.Type) *types.Type { return types.UInt32 }, func(a *column.Array, truths []uint8) column.Column {
		return eachRow(a.Len(), func(row int) (found uint32) {
			for i, truth := range truths[a.Offsets[row]:a.Offsets[row+1]] {
				if truth != 0 && (last || found == 0) {
					found = uint32(i + 1)
				}
			}
			return found
		})
	})
}

func filling(fromEnd bool) function.Bind {
	return overConditions(unchangedType, func(a *column.Array, truths []uint8) column.Column {
		sources := make([]uint32, len(truths))
		for row := range a.Len() {
			first, step := a.Offsets[row], 1
			if fromEnd {
				first, step = a.Offsets[row+1]-1, -1
			}
			for i, n := first, a.Offsets.Length(row); n > 0; i, n = i+step, n-1 {
				if sources[i] = uint32(i); i != first && truths[i] == 0 {
					sources[i] = sources[i-step]
				}
			}
		}
		return &column.Array{Offsets: a.Offsets, Elems: column.Flatten(a.Elems.Take(sources))}
	})
}

// splittingArrays cuts at a distance after the start of each true element.
func splittingArrays(distance int) function.Bind {
	return overConditions(types.Array, func(a *column.Array, truths []uint8) column.Column {
		parts, offsets := column.Offsets{0}, make(column.Offsets, len(a.Offsets))
		for row := range a.Len() {
			for i, to := a.Offsets[row]+1, a.Offsets[row+1]; i <= to; i++ {
				if i == to || truths[i-distance] != 0 {
					parts = append(parts, i)
				}
			}
			offsets[row+1] = len(parts) - 1
		}
		return &column.Array{Offsets: offsets, Elems: &column.Array{Offsets: parts, Elems: a.Elems}}
	})
}

func bindArrayProduct(args []function.Arg) (*types.Type, function.Eval, error) {
	elem := args[0].Type.Elem.Plain()
	if !elem.IsNumeric() {
		return refuse(args)
	}
	return types.Float64, func(in []column.Column, rows int) (column.Column, error) {
		a := arraysOf(in[0])
		values := convert.Floats(a.elems, elem)
		return eachRow(rows, func(row int) float64 {
			from, to := a.span(row)
			product := float64(flag(from < to))
			for _, x := range values[from:to] {
				product *= x
			}
			return product
		}), nil
	}, nil
}

func sumType(elem *types.Type) *types.Type {
	switch {
	case elem.IsInteger():
		return types.Integer(elem.IsSigned(), 8)
	case elem.IsDecimal():
		return types.DecimalOfWidth(max(elem.Bytes(), 16), elem.Scale)
	case elem.IsWideInteger():
		return elem
	}
	return nil
}

func differenceType(elem *types.Type) *types.Type {
	switch {
	case elem.IsInteger() || elem.IsDate() || elem.Kind == types.KindDateTime:
		return types.Integer(true, 2*elem.Width())
	case elem.IsDecimal() || elem.IsWideInteger() && elem.IsSigned():
		return elem
	}
	return nil
}

// scanning is the Bind of a function that rewrites each array of numbers. Floats give Float64, and
// anything else the exact type, which is nil for what is refused.
func scanning(exactType func(*types.Type) *types.Type, unsigned func([]uint64), signed func([]int64), floats func([]float64), wides func([]wide.Int)) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		elem := args[0].Type.Elem.Plain()
		switch t := exactType(elem); {
		case elem.IsFloat():
			return scanAs(types.Float64, floats)
		case t != nil && t.IsUnsigned():
			return scanAs(t, unsigned)
		case t != nil && t.IsInteger():
			return scanAs(t, signed)
		case t != nil && wides != nil:
			return scanWide(elem, t, wides)
		}
		return refuse(args)
	}
}

func scanWide(from, to *types.Type, scan func([]wide.Int)) (*types.Type, function.Eval, error) {
	return types.Array(to), func(in []column.Column, rows int) (column.Column, error) {
		a := flatArray(in[0])
		values := wide.Load(a.Elems, from)
		for row := range rows {
			scan(values[a.Offsets[row]:a.Offsets[row+1]])
		}
		return &column.Array{Offsets: a.Offsets, Elems: wide.Store(values, to)}, nil
	}, nil
}

func wideSums(values []wide.Int) {
	for i := 1; i < len(values); i++ {
		values[i].Add(&values[i], &values[i-1])
	}
}

func wideDifferences(values []wide.Int) {
	for i := len(values) - 1; i >= 0; i-- {
		values[i].Sub(&values[i], &values[max(i-1, 0)])
	}
}

func scanAs[T column.Number](elem *types.Type, scan func([]T)) (*types.Type, function.Eval, error) {
	return types.Array(elem), func(in []column.Column, rows int) (column.Column, error) {
		a := flatArray(in[0])
		values := slices.Clone(convert.Numbers[T](a.Elems))
		for row := range rows {
			scan(values[a.Offsets[row]:a.Offsets[row+1]])
		}
		return &column.Array{Offsets: a.Offsets, Elems: convert.Wrap(column.VectorOf(values...), elem)}, nil
	}, nil
}

func runningSums[T column.Number](values []T) {
	for i := 1; i < len(values); i++ {
		values[i] += values[i-1]
	}
}

func flooredSums[T column.Number](values []T) {
	var sum T
	for i, x := range values {
		sum = max(sum+x, 0)
		values[i] = sum
	}
}

func differences[T column.Number](values []T) {
	for i := len(values) - 1; i > 0; i-- {
		values[i] -= values[i-1]
	}
	clear(values[:min(len(values), 1)])
}

// ranking sorts by the named function, and with cut keeps only the first n elements whose value is not NULL.
func ranking(sort string, cut bool) function.Bind {
	return composed(func(x []term) term {
		values, n, a := x[0], x[len(x)-2], x[len(x)-1]
		if len(x) == 2 {
			values = a
		}
		if !n.Type.IsInteger() {
			return term{err: errcode.IllegalTypeOfArgument.Errorf("the argument n takes Integer, not %s", n.Type)}
		}
		sorted := apply(sort, values, a)
		if !cut || sorted.err != nil {
			return sorted
		}
		present := apply("length", apply("arrayRemove", values, constant(types.Null, column.Defaults(types.Null, 1))))
		top := apply("arraySlice", apply("arraySlice", sorted, intTerm(1), present), intTerm(1), n)
		if len(x) == 2 {
			return top.as(types.Array(a.Type.Elem.NotNull()))
		}
		return top
	})
}
