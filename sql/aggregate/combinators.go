package aggregate

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/lists"
	"searchd/sql/function"
)

// Combinator declares a suffix that changes any aggregate function. Suffixes can be stacked.
type Combinator struct {
	Suffix  string
	Doc     string
	Example function.Example

	seesNulls bool
	bind      func(inner *Function, params parameters, args []*types.Type) (*types.Type, func() States, error)
}

// around returns inner with the suffix. Its arguments and parameters are counted once they reach inner.
func (c Combinator) around(inner *Function) *Function {
	return &Function{
		Name: inner.Name + c.Suffix, NeverNull: inner.NeverNull, maxArgs: function.Variadic, maxParams: function.Variadic,
		seesNulls: c.seesNulls, inner: inner,
		bind: func(params parameters, args []*types.Type) (*types.Type, func() States, error) {
			return c.bind(inner, params, args)
		},
	}
}

var (
	ifCombinator = Combinator{
		"If", "fIf(x, ..., condition) sees only the rows where the condition holds.",
		example("sumIf(number, number > 1)", 4, "5"), true, bindIf,
	}
	distinctCombinator = Combinator{
		"Distinct", "fDistinct(x, ...), or f(DISTINCT x, ...), sees each value once.",
		example("sumDistinct(number % 3)", 9, "3"), false, bindDistinct,
	}
	combinators []Combinator
)

// The list is filled here because Merge looks functions up, which reads it.
func init() {
	combinators = []Combinator{
		ifCombinator, distinctCombinator,
		{"Array", "fArray(a, ...) sees the elements of arrays.", example("sumArray([number, 1])", 3, "6"), false, bindArray},
		{"ForEach", "fForEach(a, ...) is an array of f over each position of arrays.", example("sumForEach([number, 1])", 4, "[6,4]"), false, bindForEach},
		{"Map", "fMap(m) is a map of f over the values of each key.", example("avgMap(map(number % 2, number))", 4, "{0:1,1:2}"), false, bindMap},
		{"OrNull", "fOrNull(x, ...) is NULL for no rows.", example("sumOrNull(number)", 0, `\N`), false, bindOrNull},
		{"OrDefault", "fOrDefault(x, ...) is the default of its type for no rows.", example("avgOrDefault(number)", 0, "0"), false, bindOrDefault},
		{"Resample", "fResample(start, end, step)(x, ..., key) is an array of f over each step of the key.", example("sumResample(0, 6, 2)(number, number)", 4, "[1,5,0]"), false, bindResample},
		{"ArgMin", "fArgMin(x, ..., key) sees only the rows with the least key.", example("sumArgMin(number, number % 2)", 5, "6"), false, bindAtExtreme(false)},
		{"ArgMax", "fArgMax(x, ..., key) sees only the rows with the greatest key.", example("sumArgMax(number, number % 2)", 5, "4"), false, bindAtExtreme(true)},
		{"SimpleState", "fSimpleState(x) is f(x) as a SimpleAggregateFunction.", example("toTypeName(maxSimpleState(number))", 1, "SimpleAggregateFunction(max, UInt64)"), true, bindSimpleState},
		{"State", "fState(x, ...) is the unfinished state of f, which can be stored and merged.", example("finalizeAggregation(avgState(number))", 4, "1.5"), true, bindState},
		{"Merge", "fMerge(state) is the result of f over all that some states have seen.", example("sumMerge(initializeAggregation('sumState', number))", 4, "6"), true, bindMerge},
	}
}

// Combinators returns every suffix.
func Combinators() []Combinator { return slices.Clip(combinators) }

var errNoArguments = errcode.NumberOfArgumentsDoesntMatch.Errorf("cannot take 0 arguments")

func bindIf(inner *Function, params parameters, args []*types.Type) (*types.Type, func() States, error) {
	if len(args) == 0 {
		return nil, nil, errNoArguments
	}
	last := len(args) - 1
	result, newStates, err := inner.resolve(params, args[:last])
	if err != nil {
		return nil, nil, err
	}
	return result, after(whereLastHolds, newStates), wantConditions(args[last])
}

func bindDistinct(inner *Function, params parameters, args []*types.Type) (*types.Type, func() States, error) {
	if len(args) == 0 {
		return nil, nil, errNoArguments
	}
	seen := args
	if inner.Name == "count" {
		seen = args[:1] // count(DISTINCT a, b) counts pairs
	}
	result, newStates, err := inner.resolve(params, seen)
	return result, onceEach(args, newStates), err
}

func bindOrNull(inner *Function, params parameters, args []*types.Type) (*types.Type, func() States, error) {
	result, newStates, err := inner.resolve(params, args)
	if err != nil || result.IsNullable() {
		return result, newStates, err
	}
	if !result.CanBeNullable() {
		return result, orDefault(result, newStates), nil
	}
	result, newStates = orNull(result, newStates)
	return result, newStates, nil
}

func bindOrDefault(inner *Function, params parameters, args []*types.Type) (*types.Type, func() States, error) {
	result, newStates, err := inner.resolve(params, args)
	return result, orDefault(result, newStates), err
}

// resolveOnElements resolves a function for the elements of some arrays.
func resolveOnElements(inner *Function, params parameters, args []*types.Type) (*types.Type, func() States, error) {
	if len(args) == 0 {
		return nil, nil, errNoArguments
	}
	if err := wantKind("an array", types.KindArray, args...); err != nil {
		return nil, nil, err
	}
	return inner.resolve(params, lists.Map(args, func(t *types.Type) *types.Type { return t.Elem }))
}

// elements returns a row for each element of the arrays in a batch.
func elements(b Batch) (Batch, error) {
	arrays := lists.Map(b.Args.Columns, func(c column.Column) *column.Array { return column.Flatten(c).(*column.Array) })
	for _, a := range arrays[1:] {
		if !slices.Equal(a.Offsets, arrays[0].Offsets) {
			return b, errcode.SizesOfArraysDontMatch.Errorf("the arrays of an aggregate function differ in length")
		}
	}
	b.Args = blockOf(lists.Map(arrays, func(a *column.Array) column.Column { return a.Elems })...)
	b.Groups = lists.Map(arrays[0].Offsets.Owners(nil), func(row uint32) uint32 { return b.Groups[row] })
	return b, nil
}

func bindArray(inner *Function, params parameters, args []*types.Type) (*types.Type, func() States, error) {
	result, newStates, err := resolveOnElements(inner, params, args)
	return result, after(elements, newStates), err
}

func bindForEach(inner *Function, params parameters, args []*types.Type) (*types.Type, func() States, error) {
	result, newStates, err := resolveOnElements(inner, params, args)
	if err != nil {
		return nil, nil, err
	}
	return types.Array(result), after(func(b Batch) (Batch, error) {
		offsets := column.Flatten(b.Args.Columns[0]).(*column.Array).Offsets
		places := offsets.Owners(nil)
		for i, row := range places {
			places[i] = uint32(i - offsets[row])
		}
		b.Args.Columns = append([]column.Column{&column.Array{Offsets: offsets, Elems: column.VectorOf(places...)}}, b.Args.Columns...)
		return elements(b)
	}, byKey(types.UInt32, newStates, func(all grouped) (column.Flat, error) { return all.array(1), nil })), nil
}

func bindMap(inner *Function, params parameters, args []*types.Type) (*types.Type, func() States, error) {
	if len(args) != 1 {
		return nil, nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("takes one map, not %d arguments", len(args))
	}
	if err := wantKind("a map", types.KindMap, args...); err != nil {
		return nil, nil, err
	}
	key := args[0].Key().Plain()
	result, newStates, err := inner.resolve(params, []*types.Type{args[0].Value()})
	if err != nil {
		return nil, nil, err
	}
	return types.Map(key, result), after(entries, byKey(key, newStates, asMap)), nil
}

// entries returns a row of key and value for each entry of the maps in a batch.
func entries(b Batch) (Batch, error) {
	b, err := elements(b)
	fields := b.Args.Columns[0].(*column.Tuple).Fields
	b.Args = blockOf(fields[0], fields[1])
	return b, err
}

func asMap(all grouped) (column.Flat, error) {
	return &column.Array{Offsets: all.offsets, Elems: &column.Tuple{Fields: all.args}}, nil
}

const maxSteps = 1 << 20

func bindResample(inner *Function, params parameters, args []*types.Type) (*types.Type, func() States, error) {
	own, last := len(params)-3, len(args)-1
	if own < 0 || last < 0 {
		return nil, nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("needs a key, and the parameters start, end and step")
	}
	typed := append(lists.Map(params[own:], func(p function.Arg) *types.Type { return p.Type }), args[last])
	if err := want("an integer", func(t *types.Type) bool { return t.IsInteger() || t.IsTemporal() }, typed...); err != nil {
		return nil, nil, err
	}
	bounds := lists.Map(params[own:], func(p function.Arg) int64 { return convert.Numbers[int64](p.Const)[0] })
	start, end, step := bounds[0], bounds[1], bounds[2]
	if step < 1 || end > start && uint64(end-start)/uint64(step) > maxSteps {
		return nil, nil, errcode.ArgumentOutOfBound.Errorf("the step must be positive, and make at most %d ranges", maxSteps)
	}
	steps := 0
	if end > start {
		steps = int(uint64(end-start-1)/uint64(step)) + 1
	}
	result, newStates, err := inner.resolve(params[:own], args[:last])
	if err != nil {
		return nil, nil, err
	}
	divide := func(b Batch) (Batch, error) {
		rows, places := []uint32{}, make([]uint32, b.Args.Rows)
		for row, key := range convert.Numbers[int64](b.Args.Columns[last]) {
			if start <= key && key < end {
				rows, places[row] = append(rows, uint32(row)), uint32(uint64(key-start)/uint64(step))
			}
		}
		b.Args.Columns = append([]column.Column{column.VectorOf(places...)}, b.Args.Columns[:last]...)
		return b.take(rows), nil
	}
	return types.Array(result), after(divide, byKey(types.UInt32, newStates, func(all grouped) (column.Flat, error) {
		none, err := alone(newStates(), 1).Finish()
		if err != nil {
			return nil, err
		}
		return scatter(all, result, none, func(int, int) int { return steps })
	})), nil
}

const maxScattered = 1 << 28

// scatter makes an array per group from rows of a place and a value of type t. The first value for a
// place wins, and places without one get filler. length is given the bounds of a group.
func scatter(all grouped, t *types.Type, filler column.Column, length func(from, to int) int) (column.Flat, error) {
	places, offsets := convert.Numbers[uint64](all.args[0]), make(column.Offsets, len(all.offsets))
	for group := range all.count() {
		if offsets[group+1] = offsets[group] + length(all.offsets[group], all.offsets[group+1]); offsets[group+1] > maxScattered {
			return nil, errcode.TooLargeArraySize.Errorf("the arrays would have over %d elements", maxScattered)
		}
	}
	rows := make([]uint32, offsets[all.count()])
	for row, group := range slices.Backward(all.offsets.Owners(nil)) {
		if places[row] < uint64(offsets.Length(int(group))) {
			rows[offsets[group]+int(places[row])] = uint32(row + 1)
		}
	}
	values := column.Concat(t, []column.Column{filler, all.args[1]})
	return &column.Array{Offsets: offsets, Elems: column.Flatten(values.Take(rows))}, nil
}

func bindAtExtreme(greatest bool) func(*Function, parameters, []*types.Type) (*types.Type, func() States, error) {
	return func(inner *Function, params parameters, args []*types.Type) (*types.Type, func() States, error) {
		if len(args) == 0 {
			return nil, nil, errNoArguments
		}
		key, order := len(args)-1, column.SortKey{Descending: greatest}
		result, newStates, err := inner.resolve(params, args[:key])
		return result, collecting(args, 0, func(all grouped) (column.Flat, error) {
			all = all.sortedBy(key, order)
			compare := column.Compare(all.args[key], all.args[key], order)
			all = all.filter(func(row, from, _ int) bool { return compare(row, from) == 0 })
			return reduce(newStates(), all.batch(all.args[:key]...))
		}), err
	}
}
