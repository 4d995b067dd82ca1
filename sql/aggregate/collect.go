package aggregate

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"strconv"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/engine/wide"
	"searchd/internal/errcode"
	"searchd/internal/lists"
	"searchd/loaders"
	"searchd/sql/function"
)

var collections = []*Function{
	{
		Name: "groupArray", Aliases: []string{"array_agg"}, minArgs: 1, maxArgs: 1, maxParams: 1,
		Doc:     "groupArray(x) is an array of the values, in the order of the input. groupArray(n)(x) keeps the first n.",
		Example: example("groupArray(number)", 3, "[0,1,2]"),
		bind:    bindGroupArray,
	},
	{
		Name: "groupUniqArray", minArgs: 1, maxArgs: 1, maxParams: 1, distinct: true,
		Doc:     "groupUniqArray(x) is an array of the distinct values. groupUniqArray(n)(x) keeps n of them.",
		Example: example("groupUniqArray(number % 2)", 5, "[0,1]"),
		bind:    bindGroupArray,
	},
	{
		Name: "groupArrayLast", minArgs: 1, maxArgs: 1, minParams: 1, maxParams: 1,
		Doc:     "groupArrayLast(n)(x) is an array of the last n values.",
		Example: example("groupArrayLast(2)(number)", 5, "[3,4]"),
		bind: bindSome(func(all grouped, n int) grouped {
			return all.filter(func(row, _, to int) bool { return to-row <= n })
		}),
	},
	{
		Name: "groupArraySorted", minArgs: 1, maxArgs: 1, minParams: 1, maxParams: 1,
		Doc:     "groupArraySorted(n)(x) is an array of the n least values, in ascending order.",
		Example: example("groupArraySorted(2)(9 - number)", 5, "[5,6]"),
		bind:    bindSome(func(all grouped, n int) grouped { return all.sortedBy(0, column.SortKey{}).first(n) }),
	},
	{
		Name: "groupArraySample", minArgs: 1, maxArgs: 1, minParams: 1, maxParams: 2,
		Doc:     "groupArraySample(n[, seed])(x) is an array of n values picked at random.",
		Example: example("length(groupArraySample(2)(number))", 5, "2"),
		bind:    bindSample,
	},
	{
		Name: "groupArrayInsertAt", minArgs: 2, maxArgs: 2, maxParams: 2,
		Doc:     "groupArrayInsertAt([filler[, length]])(x, position) is an array with each x at its position, counted from 0.",
		Example: example("groupArrayInsertAt(number + 1, number * 2)", 3, "[1,0,2,0,3]"),
		bind:    bindInsertAt,
	},
	{
		Name: "groupArrayMovingSum", minArgs: 1, maxArgs: 1, maxParams: 1,
		Doc:     "groupArrayMovingSum([n])(x) is an array of the sum of each value and the n - 1 before it, or all before it.",
		Example: example("groupArrayMovingSum(2)(number)", 4, "[0,1,3,5]"),
		bind:    bindMoving(false),
	},
	{
		Name: "groupArrayMovingAvg", minArgs: 1, maxArgs: 1, maxParams: 1,
		Doc:     "groupArrayMovingAvg([n])(x) is groupArrayMovingSum divided by n, or by the number of rows.",
		Example: example("groupArrayMovingAvg(2)(number)", 4, "[0,0.5,1.5,2.5]"),
		bind:    bindMoving(true),
	},
	{
		Name: "groupArrayIntersect", minArgs: 1, maxArgs: 1,
		Doc:     "groupArrayIntersect(a) is an array of the elements that all the arrays have.",
		Example: example("groupArrayIntersect([7, number])", 3, "[7]"),
		bind:    bindIntersect,
	},
	{
		Name: "groupConcat", Aliases: []string{"group_concat", "string_agg"}, AnyCase: true, minArgs: 1, maxArgs: 2, maxParams: 2,
		Doc:     "groupConcat([separator[, n]])(x), or groupConcat(x, separator), joins the text of the values, or of the first n.",
		Example: example("groupConcat('-')(number)", 3, "0-1-2"),
		bind:    bindConcat,
	},
	{
		Name: "groupFormat", minArgs: 1, maxArgs: function.Variadic, minParams: 1, maxParams: 1,
		Doc:     "groupFormat('Format')(x, ...) is the rows in an output format, with columns named c1, c2 and so on.",
		Example: example("groupFormat('Values')(number, number * 2)", 2, "(0,0),(1,2)"),
		bind:    bindFormat,
	},
}

func bindGroupArray(params parameters, args []*types.Type) (*types.Type, func() States, error) {
	limit, err := params.count(0, 0)
	return types.Array(args[0]), collecting(args, limit, func(all grouped) (column.Flat, error) { return all.array(0), nil }), err
}

// bindSome binds a function that picks as many values as its first parameter says.
func bindSome(pick func(all grouped, n int) grouped) binding {
	return func(params parameters, args []*types.Type) (*types.Type, func() States, error) {
		n, err := params.count(0, 0)
		return types.Array(args[0]), collecting(args, 0, func(all grouped) (column.Flat, error) { return pick(all, n).array(0), nil }), err
	}
}

func bindSample(params parameters, args []*types.Type) (*types.Type, func() States, error) {
	seed, err := params.number(1, float64(rand.Uint32()))
	if err != nil {
		return nil, nil, err
	}
	return bindSome(func(all grouped, n int) grouped {
		random := rand.New(rand.NewPCG(convert.WrapFloat(seed), 0))
		lots := lists.Map(all.offsets.Owners(nil), func(uint32) uint64 { return random.Uint64() })
		all.args = append(all.args, column.VectorOf(lots...))
		return all.sortedBy(1, column.SortKey{}).first(n)
	})(params, args)
}

func bindInsertAt(params parameters, args []*types.Type) (*types.Type, func() States, error) {
	t, filler := args[0], column.Defaults(args[0], 1)
	length, err := params.count(1, 0)
	if err == nil && len(params) > 0 {
		filler, err = convert.Column(params[0].Const, params[0].Type, t)
	}
	if err != nil {
		return nil, nil, err
	}
	return types.Array(t), collecting(args, 0, func(all grouped) (column.Flat, error) {
		all.args[0], all.args[1] = all.args[1], all.args[0]
		places := convert.Numbers[uint64](all.args[0])
		return scatter(all, t, filler, func(from, to int) int {
			if length > 0 {
				return length
			}
			needed := 0
			for _, place := range places[from:to] {
				needed = max(needed, int(min(place, maxScattered))+1)
			}
			return needed
		})
	}), want("an unsigned integer", (*types.Type).IsUnsigned, args[1])
}

func bindMoving(average bool) binding {
	return func(params parameters, args []*types.Type) (*types.Type, func() States, error) {
		t, result := args[0], sumType(args[0])
		if average && !t.IsDecimal() {
			result = types.Float64
		}
		window, err := params.count(0, 0)
		if err != nil {
			return nil, nil, err
		}
		if t.IsWideInteger() || t.IsDecimal() && t.Width() == 0 {
			return nil, nil, errcode.NotImplemented.Errorf("moving sums of %s are not supported", t)
		}
		return types.Array(result), collecting(args, 0, func(all grouped) (column.Flat, error) {
			var sums column.Flat
			switch {
			case result.IsFloat():
				sums = movingSums[float64](all, window, average)
			case result.IsDecimal():
				sums = wide.Store(wide.Load(movingSums[int64](all, window, average), types.Int64), result)
			default:
				sums = convert.Wrap(movingSums[int64](all, window, average), result)
			}
			return &column.Array{Offsets: all.offsets, Elems: sums}, nil
		}), wantNumbers(t)
	}
}

func movingSums[T int64 | float64](all grouped, window int, average bool) column.Flat {
	values := convert.Numbers[T](all.args[0])
	sums := make([]T, len(values))
	for group := range all.count() {
		from, to := all.offsets[group], all.offsets[group+1]
		width, sum := cmp.Or(window, to-from), T(0)
		for row := from; row < to; row++ {
			if sum += values[row]; row-width >= from {
				sum -= values[row-width]
			}
			if sums[row] = sum; average {
				sums[row] /= T(width)
			}
		}
	}
	return column.VectorOf(sums...)
}

func bindIntersect(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
	if err := wantKind("an array", types.KindArray, args...); err != nil {
		return nil, nil, err
	}
	return args[0], collecting(args, 0, func(all grouped) (column.Flat, error) {
		arrays := all.args[0].(*column.Array)
		rowOf, groupOf := arrays.Offsets.Owners(nil), all.offsets.Owners(nil)
		groups := lists.Map(rowOf, func(row uint32) uint32 { return groupOf[row] })
		// Each element is counted once per array, and must be in as many arrays as its group has.
		return reduce(byKey(args[0].Elem, onceEach([]*types.Type{types.UInt32}, counting.newStates), func(keys grouped) (column.Flat, error) {
			counts, group := column.Values[uint64](keys.args[1]), keys.offsets.Owners(nil)
			return keys.filter(func(row, _, _ int) bool { return int(counts[row]) == all.offsets.Length(int(group[row])) }).array(0), nil
		})(), Batch{Args: blockOf(arrays.Elems, column.VectorOf(rowOf...)), Groups: groups, GroupCount: all.count()})
	}), nil
}

func bindConcat(params parameters, args []*types.Type) (*types.Type, func() States, error) {
	separator, err := params.text(0)
	if err != nil {
		return nil, nil, err
	}
	limit, err := params.count(1, 0)
	if err != nil {
		return nil, nil, err
	}
	return types.String, collecting(args, limit, func(all grouped) (column.Flat, error) {
		converted, err := convert.Column(all.args[0], args[0], types.String)
		if err != nil {
			return nil, err
		}
		texts, joined := column.Flatten(converted).(*column.Strings), column.StringsOf()
		for group := range all.count() {
			for row := all.offsets[group]; row < all.offsets[group+1]; row++ {
				switch {
				case row == all.offsets[group]:
				case len(args) > 1:
					joined.Data = append(joined.Data, all.args[1].(*column.Strings).At(row)...)
				default:
					joined.Data = append(joined.Data, separator...)
				}
				joined.Data = append(joined.Data, texts.At(row)...)
			}
			joined.EndRow()
		}
		return joined, nil
	}), want("a string", (*types.Type).IsString, args[1:]...)
}

func bindFormat(params parameters, args []*types.Type) (*types.Type, func() States, error) {
	format, err := params.text(0)
	if err != nil {
		return nil, nil, err
	}
	header := make([]types.Field, len(args))
	for i, t := range args {
		header[i] = types.Field{Name: "c" + strconv.Itoa(i+1), Type: t}
	}
	_, err = loaders.Lookup(format)
	return types.String, collecting(args, 0, func(all grouped) (column.Flat, error) {
		rows, texts := all.batch(all.args...).Args, column.StringsOf()
		for group := range all.count() {
			text, err := render(format, header, rows.Slice(all.offsets[group], all.offsets[group+1]))
			if err != nil {
				return nil, err
			}
			texts.Add(text)
		}
		return texts, nil
	}), err
}

func render(format string, header []types.Field, rows column.Block) ([]byte, error) {
	var text bytes.Buffer
	w, err := loaders.NewWriter(format, &text, header, loaders.WriteOptions{})
	if err == nil && rows.Rows > 0 {
		err = w.Write(rows)
	}
	if err == nil {
		err = w.Close(loaders.Statistics{})
	}
	return text.Bytes(), err
}
