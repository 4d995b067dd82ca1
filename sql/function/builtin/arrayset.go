package builtin

import (
	"bytes"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
)

func arraySetFunctions() []definition {
	const pair = "(a Array, b Array)"
	return []definition{
		define("countEqual(a Array, x)", bindCountEqual, "How often x occurs in a. NULL equals NULL.").example("countEqual([1, NULL, NULL], NULL)", "2").handlesNulls(),
		define("arrayRemove(a Array, x)", composed(func(x []term) term { return apply("arrayExcept", x[0], apply("array", x[1])) }), "a without the elements equal to x.").
			example("arrayRemove([1, 2, 1], 1)", "[2]").alias("array_remove").handlesNulls(),
		define("arrayExcept"+pair, bindArrayExcept, "The elements of a that are not in b.").example("arrayExcept([1, 2, 2, 3], [3])", "[1,2,2]"),
		define("arrayUnion(a Array, ...)", composed(unionOfArrays), "The distinct elements of all the arrays.").example("arrayUnion([1, 2], [2, 3])", "[1,2,3]"),
		define("arraySymmetricDifference(a Array, ...)", composed(func(x []term) term { return apply("arrayExcept", unionOfArrays(x), apply("arrayIntersect", x...)) }),
			"The distinct elements that only some of the arrays have.").example("arraySymmetricDifference([1, 2], [2, 3])", "[1,3]"),
		define("arrayJaccardIndex"+pair, composed(arrayJaccardIndex), "The number of shared distinct elements, over the lengths of both less that number.").
			example("arrayJaccardIndex([1, 2, 3], [2, 3, 4])", "0.5"),
		define("hasSubstr"+pair, bindSequences(types.UInt8, hasRun), "Whether b occurs in a as a run of neighbours.").example("hasSubstr([1, 2, 3], [2, 3])", "1"),
		define("arrayLevenshteinDistance"+pair, bindSequences(types.UInt32, func(a, b []uint32) (uint32, error) {
			distance, err := editDistance(new([]int), a, b, false)
			return uint32(distance), err
		}), "editDistance of the elements.").example("arrayLevenshteinDistance([1, 2, 4], [1, 2, 3])", "1").canFail(),
		define("arrayUniq(a Array, ...)", composed(func(x []term) term { return apply("arrayMax", apply("arrayEnumerateDense", x...)) }),
			"The number of distinct elements, NULL included, or of distinct tuples across several arrays.").example("arrayUniq([3, 1, 3])", "2").canFail(),
		define("arrayEnumerate(a Array)", returns(types.Array(types.UInt32), evalArrayEnumerate), "The numbers from 1 to the length of a.").example("arrayEnumerate([7, 7])", "[1,2]"),
		define("arrayEnumerateUniq(a Array, ...)", enumerating(false), "For each element, which occurrence of its value it is.").example("arrayEnumerateUniq([7, 8, 7])", "[1,1,2]").canFail(),
		define("arrayEnumerateDense(a Array, ...)", enumerating(true), "For each element, the number of its value in order of first occurrence.").
			example("arrayEnumerateDense([7, 8, 7])", "[1,2,1]").canFail(),
		define("arrayCompact([lambda, ]a Array)", keepsLastType(reordering(column.SortKey{}, dropRepeats)), "a without the elements whose value repeats the one before.").example("arrayCompact([1, 1, 2, 1])", "[1,2,1]"),
	}
}

func bindCountEqual(args []function.Arg) (*types.Type, function.Eval, error) {
	return bindNeedle(args, func(next func(from, to, row int) int, from, to, row int) (n uint64) {
		for from = next(from, to, row); from < to; from = next(from+1, to, row) {
			n++
		}
		return n
	})
}

// absentFrom returns the elements of values at the places where a has an element that b lacks.
func absentFrom(values column.Flat, elem *types.Type, a, b column.Column, rows int) column.Column {
	list, marks := numberElements(elem, []column.Column{a, b})
	kept, dropped := list[0], list[1]
	return pickElements(values, rows, func(picked []uint32, row int) []uint32 {
		mark := dropped.mark(marks, row)
		for i, to := kept.span(row); i < to; i++ {
			if marks[kept.numbers[i]] != mark {
				picked = append(picked, uint32(i))
			}
		}
		return picked
	})
}

func bindArrayExcept(args []function.Arg) (*types.Type, function.Eval, error) {
	common, err := commonType(args)
	if err != nil {
		return nil, nil, err
	}
	with := []function.Arg{args[0], args[1], args[0]} // the result is taken from a as it came
	eval, err := casting(with, func(i int) *types.Type { return []*types.Type{common, common, nil}[i] }, func(in []column.Column, rows int) (column.Column, error) {
		return absentFrom(arraysOf(in[2]).elems, common.Elem, in[0], in[1], rows), nil
	})
	return args[0].Type, func(in []column.Column, rows int) (column.Column, error) {
		return eval([]column.Column{in[0], in[1], in[0]}, rows)
	}, err
}

func unionOfArrays(x []term) term { return apply("arrayIntersect", apply("arrayConcat", x...)) }

func arrayJaccardIndex(x []term) term {
	shared := apply("length", apply("arrayIntersect", x...))
	return apply("divide", shared, apply("minus", apply("plus", apply("length", x[0]), apply("length", x[1])), shared))
}

// hasRun searches the bytes of the numbers, which is linear, and skips matches that straddle them.
func hasRun(a, b []uint32) (uint8, error) {
	const width = 4
	for len(a) >= len(b) {
		i := bytes.Index(column.VectorOf(a...).Bytes(), column.VectorOf(b...).Bytes())
		if i < 0 || i%width == 0 {
			return flag(i >= 0), nil
		}
		a = a[i/width+1:]
	}
	return 0, nil
}

func evalArrayEnumerate(in []column.Column, rows int) (column.Column, error) {
	a := arraysOf(in[0])
	return buildNumberArrays(rows, func(values []uint32, row int) []uint32 {
		for i := range a.length(row) {
			values = append(values, uint32(i+1))
		}
		return values
	})
}

func enumerating(dense bool) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		tuples, zip, _ := bindArrayZip(args)
		return types.Array(types.UInt32), func(in []column.Column, rows int) (column.Column, error) {
			zipped, err := zip(in, rows)
			if err != nil {
				return nil, err
			}
			elem, a := tuples.Elem, flatArray(zipped)
			if len(in) == 1 {
				elem, a = elem.Fields[0].Type, flatArray(in[0])
			}
			list, marks := numberElements(elem, []column.Column{a})
			return buildNumberArrays(rows, func(values []uint32, row int) []uint32 { return appendRanks(values, list[0].row(row), marks, dense) })
		}, nil
	}
}

// appendRanks takes marks that are all zero, and leaves them so.
func appendRanks(ranks, numbers []uint32, marks []int, dense bool) []uint32 {
	distinct := 0
	for _, number := range numbers {
		if !dense {
			marks[number]++
		} else if marks[number] == 0 {
			distinct++
			marks[number] = distinct
		}
		ranks = append(ranks, uint32(marks[number]))
	}
	for _, number := range numbers {
		marks[number] = 0
	}
	return ranks
}

func dropRepeats(indexes []uint32, compare func(i, j uint32) int) []uint32 {
	return slices.CompactFunc(indexes, func(i, j uint32) bool { return compare(i, j) == 0 })
}
