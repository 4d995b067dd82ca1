package builtin

import (
	"math/rand/v2"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func arrayShapeFunctions() []definition {
	list := []definition{
		define("arrayPushBack(a Array, x)", composed(func(x []term) term { return apply("arrayConcat", x[0], apply("array", x[1])) }), "a with x at its end.").
			example("arrayPushBack([1], 2)", "[1,2]").handlesNulls(),
		define("arrayPushFront(a Array, x)", composed(func(x []term) term { return apply("arrayConcat", apply("array", x[1]), x[0]) }), "a with x at its start.").
			example("arrayPushFront([1], 2)", "[2,1]").handlesNulls(),
		define("arrayPopBack(a Array)", composed(func(x []term) term { return apply("arraySlice", x[0], intTerm(1), intTerm(-1)) }), "a without its last element.").
			example("arrayPopBack([1, 2])", "[1]"),
		define("arrayPopFront(a Array)", composed(func(x []term) term { return apply("arraySlice", x[0], intTerm(2)) }), "a without its first element.").
			example("arrayPopFront([1, 2])", "[2]"),
		define("arrayFlatten(a Array)", bindArrayFlatten, "The innermost elements of nested arrays.").example("arrayFlatten([[1], [2, 3]])", "[1,2,3]").alias("flatten").anyCase(),
		define("arrayZip(a Array, ...)", bindArrayZip, "The tuples of the elements at each place in arrays of one length.").example("arrayZip([1, 2], [3, 4])", "[(1,3),(2,4)]").canFail(),
		define("arrayZipUnaligned(a Array, ...)", composed(zipUnaligned), "arrayZip, with NULL where an array is too short.").example("arrayZipUnaligned([1], [3, 4])", "[(1,3),(NULL,4)]"),
		define("arrayShingles(a Array, n Integer)", bindArrayShingles, "Every run of n neighbours.").example("arrayShingles([1, 2, 3], 2)", "[[1,2],[2,3]]").canFail(),
		define("arrayRotateLeft(a Array, n Integer)", rotating(1), "a with its first n elements moved to the end.").example("arrayRotateLeft([1, 2, 3], 1)", "[2,3,1]"),
		define("arrayRotateRight(a Array, n Integer)", rotating(-1), "a with its last n elements moved to the start.").example("arrayRotateRight([1, 2, 3], 1)", "[3,1,2]"),
		define("arrayShiftLeft(a Array, n Integer[, filler])", shifting(1), "a moved n places towards its start, and filled.").example("arrayShiftLeft([1, 2, 3], 1)", "[2,3,0]"),
		define("arrayShiftRight(a Array, n Integer[, filler])", shifting(-1), "a moved n places towards its end, and filled.").example("arrayShiftRight([1, 2, 3], 1, 9)", "[9,1,2]"),
		define("arrayShuffle(a Array[, seed const Integer])", bindArrayShuffle, "a in random order, which for one seed is the same in every row of one length.").
			example("arraySort(arrayShuffle([1, 2, 3]))", "[1,2,3]").anyCase().volatile(),
		define("arrayRandomSample(a Array, n Integer)", composed(func(x []term) term { return apply("arraySlice", apply("arrayShuffle", x[0]), intTerm(1), x[1]) }),
			"Up to n elements of a, chosen at random.").example("arrayRandomSample([7, 7, 7], 2)", "[7,7]").volatile(),
		define("emptyArrayToSingle(a Array)", composed(func(x []term) term {
			return apply("arrayResize", x[0], apply("plus", apply("length", x[0]), apply("empty", x[0])))
		}), "a, or one default value if a is empty.").example("emptyArrayToSingle(range(0))", "[0]"),
	}
	for _, t := range []*types.Type{
		types.UInt8, types.UInt16, types.UInt32, types.UInt64, types.Int8, types.Int16, types.Int32, types.Int64,
		types.Float32, types.Float64, types.Date, types.DateTime, types.String,
	} {
		call, empty := "emptyArray"+t.String()+"()", function.Always(column.ArrayOf(column.New(t)))
		list = append(list, define(call, returns(types.Array(t), empty), "The empty array of "+t.String()+".").example(call, "[]"))
	}
	return list
}

func flatArray(c column.Column) *column.Array {
	if value, ok := column.ConstantValue(c); ok {
		if s, ok := value.(*column.Array).Elems.(*column.Strings); ok { // such as the keys of a map
			return &column.Array{Offsets: column.EvenOffsets(c.Len(), s.Len()), Elems: s.Repeated(c.Len())}
		}
	}
	return column.Flatten(c).(*column.Array)
}

func bindArrayFlatten(args []function.Arg) (*types.Type, function.Eval, error) {
	t, depth := args[0].Type, 0
	for ; t.Elem.Kind == types.KindArray; t = t.Elem {
		depth++
	}
	return t, func(in []column.Column, _ int) (column.Column, error) {
		a := flatArray(in[0])
		offsets := slices.Clone(a.Offsets)
		for range depth {
			a = a.Elems.(*column.Array)
			for i, offset := range offsets {
				offsets[i] = a.Offsets[offset]
			}
		}
		return &column.Array{Offsets: offsets, Elems: a.Elems}, nil
	}, nil
}

func bindArrayZip(args []function.Arg) (*types.Type, function.Eval, error) {
	fields := make([]types.Field, len(args))
	for i, arg := range args {
		fields[i].Type = arg.Type.Elem.Plain()
	}
	return types.Array(types.Tuple(fields...)), func(in []column.Column, _ int) (column.Column, error) {
		first, tuples := flatArray(in[0]), &column.Tuple{}
		for _, arg := range in {
			a := flatArray(arg)
			if err := checkSameLengths(first.Offsets, a.Offsets); err != nil {
				return nil, err
			}
			tuples.Fields = append(tuples.Fields, a.Elems)
		}
		return &column.Array{Offsets: first.Offsets, Elems: tuples}, nil
	}, nil
}

func zipUnaligned(x []term) term {
	lengths, padded := make([]term, len(x)), make([]term, len(x))
	for i, a := range x {
		lengths[i] = apply("length", a)
	}
	for i, a := range x {
		padded[i] = apply("arrayResize", a, apply("arrayMax", apply("array", lengths...)), constant(types.Null, column.Defaults(types.Null, 1)))
	}
	return apply("arrayZip", padded...)
}

func bindArrayShingles(args []function.Arg) (*types.Type, function.Eval, error) {
	return types.Array(args[0].Type), func(in []column.Column, rows int) (column.Column, error) {
		a, sizes, offsets := arraysOf(in[0]), countsOf(in[1], args[1].Type), make(column.Offsets, rows+1)
		for row := range rows {
			size := int(sizes.at(row))
			if size < 1 || size > a.length(row) {
				return nil, errcode.BadArguments.Errorf("an array of %d elements has no runs of %d", a.length(row), size)
			}
			offsets[row+1] = offsets[row] + a.length(row) - size + 1
		}
		if err := checkArraySize(float64(offsets[rows]), a.elems); err != nil {
			return nil, err
		}
		rowOf := rowOfEachElement(offsets)
		runs, err := copySpans(a.elems, len(rowOf), func(bounds []int, run int) []int {
			row := int(rowOf[run])
			from, _ := a.span(row)
			from += run - offsets[row]
			return append(bounds, from, from+int(sizes.at(row)))
		})
		if err != nil {
			return nil, err
		}
		return &column.Array{Offsets: offsets, Elems: column.Flatten(runs)}, nil
	}, nil
}

func rotating(direction int) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		return args[0].Type, func(in []column.Column, rows int) (column.Column, error) {
			a, counts := arraysOf(in[0]), numbersOf[int64](in[1])
			return copySpans(a.elems, rows, func(bounds []int, row int) []int {
				from, to := a.span(row)
				n := max(to-from, 1)
				cut := from + (int(counts.at(row))%n*direction+n)%n
				return append(bounds, cut, to, from, cut)
			})
		}, nil
	}
}

func shifting(direction int) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		elem := args[0].Type.Elem
		eval, err := casting(args, func(i int) *types.Type { return []*types.Type{nil, nil, elem}[i] }, func(in []column.Column, rows int) (column.Column, error) {
			a, counts, filler := arraysOf(in[0]), countsOf(in[1], args[1].Type), column.Defaults(elem, rows)
			if len(in) == 3 {
				filler = in[2]
			}
			p := poolOf(elem, []column.Column{a.elems, filler})
			return pickElements(p.values, rows, func(picked []uint32, row int) []uint32 {
				from, to := a.span(row)
				return appendOrFill(picked, from+direction*int(counts.at(row)), to-from, from, to, p.index(1, row))
			}), nil
		})
		return args[0].Type, eval, err
	}
}

// appendOrFill appends count indexes starting at first, with filler for those outside from..to-1.
func appendOrFill(picked []uint32, first, count, from, to int, filler uint32) []uint32 {
	for i := first; i < first+count; i++ {
		if from <= i && i < to {
			picked = append(picked, uint32(i))
		} else {
			picked = append(picked, filler)
		}
	}
	return picked
}

func bindArrayShuffle(args []function.Arg) (*types.Type, function.Eval, error) {
	return args[0].Type, func(in []column.Column, rows int) (column.Column, error) {
		a, source := arraysOf(in[0]), rand.NewPCG(rand.Uint64(), rand.Uint64())
		generator := rand.New(source)
		return pickElements(a.elems, rows, func(picked []uint32, row int) []uint32 {
			if len(args) == 2 {
				source.Seed(numbersOf[uint64](args[1].Const).at(0), 0)
			}
			from, to := a.span(row)
			picked = appendOrFill(picked, from, to-from, from, to, 0)
			own := picked[len(picked)-(to-from):]
			generator.Shuffle(len(own), func(i, j int) { own[i], own[j] = own[j], own[i] })
			return picked
		}), nil
	}, nil
}
