package aggregate

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/dynamic"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/lists"
	"searchd/sql/function"
)

var mapped = []*Function{
	perKey("sumMap", []string{"sumMappedArrays"}, "the sum, leaving out keys whose sums are all zero", "[2,4]", bindSum, true),
	perKey("sumMapWithOverflow", nil, "the sum in the type of the values", "[2,4]", bindSumWithOverflow, true),
	perKey("minMap", []string{"minMappedArrays"}, "the least value", "[0,1]", bindExtreme(false), false),
	perKey("maxMap", []string{"maxMappedArrays"}, "the greatest value", "[2,3]", bindExtreme(true), false),
	{
		Name: "distinctJSONPaths", minArgs: 1, maxArgs: 1,
		Doc:     "distinctJSONPaths(json) is the sorted array of the paths that some row has.",
		Example: example(`distinctJSONPaths('{"b":1,"a":{"c":2}}'::JSON)`, 1, "['a.c','b']"),
		bind: func(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
			return types.Array(types.String), after(pathsOf(args[0]), sortedNames()), wantKind("JSON", types.KindJSON, args...)
		},
	},
	{
		Name: "distinctJSONPathsAndTypes", minArgs: 1, maxArgs: 1,
		Doc:     "distinctJSONPathsAndTypes(json) is a map from each path to the sorted names of the types that it holds.",
		Example: example(`distinctJSONPathsAndTypes('{"a":1}'::JSON)`, 1, "{'a':['Int64']}"),
		bind: func(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
			return types.Map(types.String, types.Array(types.String)), after(pathsOf(args[0]), byKey(types.String, sortedNames(), asMap)),
				wantKind("JSON", types.KindJSON, args...)
		},
	},
	{
		Name: "distinctDynamicTypes", minArgs: 1, maxArgs: 1,
		Doc:     "distinctDynamicTypes(d) is the sorted array of the names of the types in a Dynamic.",
		Example: example("distinctDynamicTypes(number::Dynamic)", 2, "['UInt64']"),
		bind: func(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
			return types.Array(types.String), after(func(b Batch) (Batch, error) {
				cells := column.Flatten(b.Args.Columns[0]).(*column.Strings)
				b.Args = blockOf(dynamic.TypeNames(cells))
				return b.take(column.RowsWith(dynamic.Nulls(cells), 0)), nil
			}, sortedNames()), wantKind("Dynamic", types.KindDynamic, args...)
		},
	},
}

// sortedNames makes a sorted array of distinct strings.
func sortedNames() func() States {
	return byKey(types.String, counting.newStates, func(all grouped) (column.Flat, error) { return all.array(0), nil })
}

// pathsOf makes a row of each path in some documents, beside the name of its type.
func pathsOf(t *types.Type) func(Batch) (Batch, error) {
	return func(b Batch) (Batch, error) {
		b.Args = blockOf(dynamic.PathsWithTypes(column.Flatten(b.Args.Columns[0]), t))
		return entries(b)
	}
}

// perKey declares a function of a map, or of an array of keys and arrays of their values.
func perKey(name string, aliases []string, meaning, want string, bind binding, dropsZeros bool) *Function {
	inner := &Function{minArgs: 1, maxArgs: 1, bind: bind}
	return &Function{
		Name: name, Aliases: aliases, minArgs: 1, maxArgs: function.Variadic,
		Doc: name + "(keys, values, ...) is a tuple of the sorted keys and, for each array of values, " + meaning +
			". It also takes such a tuple, or a map, for which it returns a map.",
		Example: example(name+"([number % 2], [number])", 4, "([0,1],"+want+")"),
		bind: func(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
			if len(args) > 1 {
				return bindMappedArrays(inner, args, dropsZeros)
			}
			if args[0].Kind != types.KindTuple {
				return bindMap(inner, nil, args)
			}
			result, newStates, err := bindMappedArrays(inner, lists.Map(args[0].Fields, func(f types.Field) *types.Type { return f.Type }), dropsZeros)
			return result, after(func(b Batch) (Batch, error) {
				b.Args.Columns = asColumns(column.Flatten(b.Args.Columns[0]).(*column.Tuple).Fields)
				return b, nil
			}, newStates), err
		},
	}
}

func bindMappedArrays(inner *Function, args []*types.Type, dropsZeros bool) (*types.Type, func() States, error) {
	if len(args) < 2 {
		return nil, nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("needs an array of keys and an array of values")
	}
	if err := wantKind("an array", types.KindArray, args...); err != nil {
		return nil, nil, err
	}
	elems := lists.Map(args, func(t *types.Type) *types.Type { return t.Elem.Plain() })
	results, makers := slices.Clone(elems), make([]func() States, len(args)-1)
	for i := range makers {
		var err error
		if results[i+1], makers[i], err = inner.resolve(nil, elems[i+1:i+2]); err != nil {
			return nil, nil, err
		}
	}
	return tupleOf(lists.Map(results, types.Array)...), after(elements, byKey(elems[0], sideBySide(elems[1:], makers), func(all grouped) (column.Flat, error) {
		all.args = append(all.args[:1], all.args[1].(*column.Tuple).Fields...)
		if dropsZeros {
			all = withoutZeros(all, results)
		}
		arrays := &column.Tuple{}
		for i := range all.args {
			arrays.Fields = append(arrays.Fields, all.array(i))
		}
		return arrays, nil
	})), nil
}

// sideBySide makes a tuple of one function of each argument.
func sideBySide(args []*types.Type, makers []func() States) func() States {
	if len(makers) == 1 {
		return then(makers[0], func(c column.Flat) (column.Flat, error) { return &column.Tuple{Fields: []column.Flat{c}}, nil })
	}
	return collecting(args, 0, func(all grouped) (column.Flat, error) {
		results := &column.Tuple{Fields: make([]column.Flat, len(makers))}
		for i, newStates := range makers {
			var err error
			if results.Fields[i], err = reduce(newStates(), all.batch(all.args[i])); err != nil {
				return nil, err
			}
		}
		return results, nil
	})
}

// withoutZeros drops the rows in which all but the first column are zero.
func withoutZeros(all grouped, columnTypes []*types.Type) grouped {
	kept := make([]bool, all.args[0].Len())
	for i, t := range columnTypes[1:] {
		if isNothing(t.NotNull()) {
			continue
		}
		values, _ := column.SplitNulls(all.args[i+1])
		for row, x := range convert.Floats(values, t.NotNull()) {
			kept[row] = kept[row] || x != 0
		}
	}
	return all.filter(func(row, _, _ int) bool { return kept[row] })
}
