package builtin

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func arrayFunctions() []definition {
	return []definition{
		define("array([x, ...])", bindArray, "[x, ...], of the arguments' common type, or else a Variant of their types.").
			example("array(1, 2.5)", "[1,2.5]").exactTypes(),
		define("range(start Integer[, end Integer, step Integer])", bindRange, "The integers from start up to, but without, end. One argument is the end, from 0.").
			example("range(3), range(5, 0, -2)", "[0,1,2]\t[5,3,1]").canFail(),
		define("arrayWithConstant(n Integer, x)", bindArrayWithConstant, "An array of n times x.").
			example("arrayWithConstant(3, 0.5)", "[0.5,0.5,0.5]").handlesNulls().canFail(),
		define("arrayElement(a, i)", bindArrayElement(false), "a[i], from 1, or from the end if i is negative; or the first value of a key in a map. If there is none it is the default value.").
			example("[10, 20][-1], [10, 20][3], map(1, 2)[1]", "20\t0\t2"),
		define("arrayElementOrNull(a, i)", bindArrayElement(true), "arrayElement, with NULL for the default where the type allows it.").example("arrayElementOrNull([1], 2)", `\N`),
		define("arraySlice(a Array, offset Integer[, length Integer])", bindArraySlice, "The elements of a that substring would take of a string. A NULL is as if left out.").
			example("arraySlice([1, 2, 3, 4], 2, 2)", "[2,3]").handlesNulls(),
		define("arrayConcat(a Array, ...)", bindArrayConcat, "The arrays, joined.").
			example("arrayConcat([1], [2, 3])", "[1,2,3]"),
		define("arrayResize(a Array, size Integer[, filler])", bindArrayResize, "a cut or padded to a length: at its end, or at its start if size is negative.").
			example("arrayResize([1, 2], 3), arrayResize([1, 2], -1)", "[1,2,0]\t[2]").handlesNulls().canFail(),
		define("arrayReverse(a Array)", keepsType(evalArrayReverse), "a from last to first.").
			example("arrayReverse([1, 2, 3])", "[3,2,1]"),
		define("arrayStringConcat(a Array[, separator const String])", bindArrayStringConcat, "The texts of the elements other than NULL, joined.").
			example("arrayStringConcat(['a', 'b'], ', ')", "a, b").alias("array_to_string"),
	}
}

func bindArray(args []function.Arg) (*types.Type, function.Eval, error) {
	elem, err := commonType(args)
	if err != nil {
		list := make([]*types.Type, len(args))
		for i, arg := range args {
			list[i] = arg.Type
		}
		if elem, err = types.CommonOrVariant(list...); err != nil {
			return nil, nil, err
		}
	}
	eval, err := casting(args, func(int) *types.Type { return elem }, gatherArguments(elem))
	return types.Array(elem), eval, err
}

func gatherArguments(elem *types.Type) function.Eval {
	return func(in []column.Column, rows int) (column.Column, error) {
		if len(in) > 0 && elem.Width() > 0 && 8*rows*len(in) <= maxResultBytes {
			return &column.Array{Offsets: column.EvenOffsets(rows, len(in)), Elems: column.Interleave(in)}, nil
		}
		p := poolOf(elem, in)
		if err := checkArraySize(float64(rows*len(in)), p.values); err != nil {
			return nil, err
		}
		return pickElements(p.values, rows, func(picked []uint32, row int) []uint32 {
			for arg := range in {
				picked = append(picked, p.index(arg, row))
			}
			return picked
		}), nil
	}
}

func bindRange(args []function.Arg) (*types.Type, function.Eval, error) {
	elem, err := commonType(args)
	if err != nil {
		return nil, nil, err
	}
	elem = types.Of(elem.Layout())
	return types.Array(elem), func(in []column.Column, rows int) (column.Column, error) {
		starts, ends, steps := numbers[uint64]{values: []uint64{0}}, numbersOf[uint64](in[min(len(in), 2)-1]), numbers[uint64]{values: []uint64{1}}
		if len(in) > 1 {
			starts = numbersOf[uint64](in[0])
		}
		if len(in) > 2 {
			steps = numbersOf[uint64](in[2])
		}
		if slices.Contains(steps.values, 0) {
			return nil, errcode.ArgumentOutOfBound.Errorf("the step of a range cannot be 0")
		}
		offsets, err := sizedOffsets(rows, in[0], func(row int) uint64 {
			return rangeLength(starts.at(row), ends.at(row), steps.at(row), signMask(elem))
		})
		if err != nil {
			return nil, err
		}
		values := make([]uint64, offsets[rows])
		for row := range rows {
			for i, x := offsets[row], starts.at(row); i < offsets[row+1]; i, x = i+1, x+steps.at(row) {
				values[i] = x
			}
		}
		return &column.Array{Offsets: offsets, Elems: convert.Wrap(column.VectorOf(values...), elem)}, nil
	}, nil
}

func rangeLength(start, end, step, mask uint64) uint64 {
	step, sign := magnitude(step, mask)
	if start, end = start^mask, end^mask; sign != 0 { // flipping the sign bit orders them as unsigned
		start, end = end, start
	}
	if start >= end {
		return 0
	}
	return (end-start-1)/step + 1
}

func bindArrayWithConstant(args []function.Arg) (*types.Type, function.Eval, error) {
	if !args[0].Type.IsInteger() {
		return refuse(args)
	}
	return types.Array(args[1].Type), func(in []column.Column, rows int) (column.Column, error) {
		counts := countsOf(in[0], args[0].Type)
		if least := slices.Min(counts.values); least < 0 {
			return nil, errcode.TooLargeArraySize.Errorf("an array cannot have %d elements", least)
		}
		values, _ := unpack(in[1])
		offsets, err := sizedOffsets(rows, values, func(row int) uint64 { return uint64(counts.at(row)) })
		if err != nil {
			return nil, err
		}
		return &column.Array{Offsets: offsets, Elems: column.Flatten(in[1].Take(rowOfEachElement(offsets)))}, nil
	}, nil
}

func bindArrayElement(orNull bool) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		switch kind := args[0].Type.Kind; {
		case kind == types.KindMap && orNull:
			return lookUp("arrayElementOrNull")(args)
		case kind == types.KindMap:
			return lookUp("arrayElement")(args)
		case kind != types.KindArray || !args[1].Type.IsInteger():
			return refuse(args)
		}
		elem := args[0].Type.Elem.Plain()
		if orNull && elem.CanBeNullable() {
			elem = types.Nullable(elem)
		}
		return elem, func(in []column.Column, rows int) (column.Column, error) {
			a, indexes := arraysOf(in[0]), countsOf(in[1], args[1].Type)
			if orNull && elem.IsNullable() {
				a.elems = column.WithNulls(a.elems, nil)
			}
			return takeOrDefault(a.elems, elem, rows, func(row int) int { return a.element(row, int(indexes.at(row))) }), nil
		}, nil
	}
}

// element returns where in a.elems the element i of a row is, or -1.
func (a arrays) element(row, i int) int {
	switch from, to := a.span(row); {
	case 0 < i && i <= to-from:
		return from + i - 1
	case from-to <= i && i < 0:
		return to + i
	}
	return -1
}

// countsOrElse is optionalCounts for a function that takes a NULL for an absent argument.
func countsOrElse(args []function.Arg, in []column.Column, i int, otherwise int64) numbers[int64] {
	if i >= len(in) || !args[i].Type.IsNullable() {
		return optionalCounts(args, in, i, otherwise)
	}
	nullable := column.Flatten(in[i]).(*column.Nullable)
	counts := countsOf(nullable.Values, args[i].Type)
	counts.values = slices.Clone(counts.values)
	for _, row := range column.RowsWith(nullable.Nulls, 1) {
		counts.values[row] = otherwise
	}
	return counts
}

func bindArraySlice(args []function.Arg) (*types.Type, function.Eval, error) {
	return args[0].Type, func(in []column.Column, rows int) (column.Column, error) {
		a, offsets, lengths := arraysOf(in[0]), countsOrElse(args, in, 1, 1), countsOrElse(args, in, 2, toTheEnd)
		arena := column.ArenaOf(in...)
		starts, ends := column.Make[int](arena, rows), column.Make[int](arena, rows)
		for row := range starts {
			start, end := a.span(row)
			from, to := sliceBounds(end-start, offsets.at(row), lengths.at(row))
			starts[row], ends[row] = start+from, start+to
		}
		if like, plain := a.elems.(column.Numbers); plain && a.mask != 0 && like.Len() > 0 { // a column cannot grow, so it needs no limit
			return joinNumbers(arena, like, rows, like.Size()/like.Len(), []column.Spans{{Items: like.Bytes(), Starts: starts, Ends: ends, Mask: a.mask}}), nil
		}
		return copySpans(a.elems, rows, func(bounds []int, row int) []int { return append(bounds, starts[row], ends[row]) })
	}, nil
}

func bindArrayConcat(args []function.Arg) (*types.Type, function.Eval, error) {
	return inCommonType(func(t *types.Type) (*types.Type, function.Eval) {
		return t, func(in []column.Column, rows int) (column.Column, error) { return concatArrays(t, in, rows) }
	})(args)
}

func concatArrays(t *types.Type, in []column.Column, rows int) (column.Column, error) {
	if width := t.Elem.Width(); width > 0 {
		if like, plain := column.New(t.Elem).(column.Numbers); plain {
			sources, count := make([]column.Spans, len(in)), 0
			for i, arg := range in {
				a := arraysOf(arg)
				sources[i], count = a.spans(a.elems.(column.Numbers).Bytes()), count+a.total(rows)
			}
			if err := checkArraySize(float64(count), like); err != nil {
				return nil, err
			}
			return joinNumbers(column.ArenaOf(in...), like, rows, width, sources), nil
		}
	}
	p := poolOf(t, in)
	all := p.values.(*column.Array)
	return copySpans(all.Elems, rows, func(bounds []int, row int) []int {
		for arg := range in {
			i := p.index(arg, row)
			bounds = append(bounds, all.Offsets[i], all.Offsets[i+1])
		}
		return bounds
	})
}

func joinNumbers(arena *column.Arena, like column.Numbers, rows, width int, sources []column.Spans) column.Column {
	offsets, raw := column.JoinSpans(arena, rows, width, sources)
	return &column.Array{Offsets: offsets, Elems: column.ViewIn(arena, like, raw)}
}

func bindArrayResize(args []function.Arg) (*types.Type, function.Eval, error) {
	elem, err := args[0].Type.Elem, error(nil)
	if len(args) == 3 {
		elem, err = commonType([]function.Arg{{Type: elem}, args[2]})
	}
	if err != nil || !args[1].Type.IsInteger() {
		return refuse(args)
	}
	t := types.Array(elem)
	eval, err := casting(args, func(i int) *types.Type { return []*types.Type{t, nil, elem}[i] }, func(in []column.Column, rows int) (column.Column, error) {
		filler := column.Defaults(elem, rows)
		if len(in) == 3 {
			filler = in[2]
		}
		a := arraysOf(in[0])
		return resizeArrays(a, poolOf(elem, []column.Column{a.elems, filler}), countsOf(in[1], args[1].Type), rows)
	})
	return t, eval, err
}

// resizeArrays takes a pool of the elements of a and the filler.
func resizeArrays(a arrays, p pool, sizes numbers[int64], rows int) (column.Column, error) {
	if _, err := sizedOffsets(rows, p.values, func(row int) uint64 { return uint64(max(sizes.at(row), -sizes.at(row))) }); err != nil {
		return nil, err
	}
	return pickElements(p.values, rows, func(picked []uint32, row int) []uint32 {
		from, to := a.span(row)
		first, last := from, from+int(sizes.at(row))
		if last < first {
			first, last = to+int(sizes.at(row)), to
		}
		return appendOrFill(picked, first, last-first, from, to, p.index(1, row))
	}), nil
}

func evalArrayReverse(in []column.Column, rows int) (column.Column, error) {
	a := arraysOf(in[0])
	return pickElements(a.elems, rows, func(picked []uint32, row int) []uint32 {
		for from, to := a.span(row); to > from; to-- {
			picked = append(picked, uint32(to-1))
		}
		return picked
	}), nil
}

func bindArrayStringConcat(args []function.Arg) (*types.Type, function.Eval, error) {
	var separator string
	if len(args) == 2 {
		separator = constantString(args[1])
	}
	targets := []*types.Type{types.Array(types.Nullable(types.String)), nil}
	eval, err := casting(args, func(i int) *types.Type { return targets[i] }, func(in []column.Column, rows int) (column.Column, error) {
		a := arraysOf(in[0])
		elems := a.elems.(*column.Nullable)
		s := elems.Values.(*column.Strings)
		if err := checkStringSize(float64(len(s.Data) + s.Len()*len(separator))); err != nil {
			return nil, err
		}
		return eachText(rows, func(dst []byte, row int) []byte {
			gap := ""
			for i, to := a.span(row); i < to; i++ {
				if elems.Nulls[i] == 0 {
					dst, gap = append(append(dst, gap...), s.At(i)...), separator
				}
			}
			return dst
		}), nil
	})
	return types.String, eval, err
}
