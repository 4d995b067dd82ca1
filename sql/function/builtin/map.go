package builtin

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

// A map is held as the array of its (key, value) entries, so most of these are formulas of array functions.
func mapFunctions() []definition {
	const higher, like, sample = "([lambda, ]m)", "(m, pattern String)", "map(1, 5, 2, 3)"
	const text = "map('ab', 'x', 'c', 'y')"
	return []definition{
		define("map([key, value, ...])", composed(mapOfPairs), "The map of the given keys and values, which may repeat.").example("map(1, 2)", "{1:2}").exactTypes(),
		define("mapFromArrays(keys, values)", composed(mapFromArrays), "The map of two arrays of one length.").example("mapFromArrays([1], [2])", "{1:2}").alias("MAP_FROM_ARRAYS").canFail(),
		define("mapKeys(m)", composed(func(x []term) term { return x[0].mapPart(keyPart) }), "The array of keys.").example("mapKeys("+sample+")", "[1,2]"),
		define("mapValues(m)", composed(func(x []term) term { return x[0].mapPart(valuePart) }), "The array of values.").example("mapValues("+sample+")", "[5,3]"),
		define("mapContainsKey(m, key)", containing(keyPart), "Whether m has the key.").example("mapContainsKey("+sample+", 2)", "1").alias("mapContains").handlesNulls(),
		define("mapContainsValue(m, value)", containing(valuePart), "Whether m has the value.").example("mapContainsValue("+sample+", 2)", "0").handlesNulls(),
		define("mapContainsKeyLike"+like, likeEntries(keyPart, "mapExists"), "Whether some key is LIKE the pattern.").example("mapContainsKeyLike("+text+", 'a%')", "1"),
		define("mapContainsValueLike"+like, likeEntries(valuePart, "mapExists"), "Whether some value is LIKE the pattern.").example("mapContainsValueLike("+text+", 'a%')", "0"),
		define("mapExtractKeyLike"+like, likeEntries(keyPart, "mapFilter"), "The entries whose key is LIKE the pattern.").example("length(mapExtractKeyLike("+text+", 'a%'))", "1"),
		define("mapExtractValueLike"+like, likeEntries(valuePart, "mapFilter"), "The entries whose value is LIKE the pattern.").example("length(mapExtractValueLike("+text+", '_'))", "2"),
		define("mapFilter"+higher, overEntries("arrayFilter"), "The entries for which a lambda of key and value is true.").example("mapFilter((k, v) -> v > 4, "+sample+")", "{1:5}"),
		define("mapExists"+higher, overEntries("arrayExists"), "Whether the lambda is true of some entry.").example("mapExists((k, v) -> v > 4, "+sample+")", "1"),
		define("mapAll"+higher, overEntries("arrayAll"), "Whether the lambda is true of every entry.").example("mapAll((k, v) -> v > 4, "+sample+")", "0"),
		define("mapSort"+higher, overEntries("arraySort"), "The entries in order of the lambda's values, or of their keys.").example("mapSort((k, v) -> v, "+sample+")", "{2:3,1:5}"),
		define("mapReverseSort"+higher, overEntries("arrayReverseSort"), "mapSort, descending.").example("mapReverseSort("+sample+")", "{2:3,1:5}"),
		define("mapPartialSort([lambda, ]n, m)", overEntries("arrayPartialSort"), "m with at least its first n entries as mapSort has them.").example("mapKeys(mapPartialSort(1, "+sample+"))[1]", "1"),
		define("mapPartialReverseSort([lambda, ]n, m)", overEntries("arrayPartialReverseSort"), "mapPartialSort, descending.").example("mapKeys(mapPartialReverseSort(1, "+sample+"))[1]", "2"),
		define("mapApply"+higher, composed(func(x []term) term { return x[0].asMap() }), "The map of the (key, value) tuples that the lambda gives.").
			example("mapApply((k, v) -> (k, v * 2), "+sample+")", "{1:10,2:6}"),
		define("mapConcat(m, ...)", composed(concatMaps), "The entries of all the maps, even of equal keys.").example("mapConcat(map(1, 2), map(3, 4))", "{1:2,3:4}"),
		define("mapUpdate(m, changes)", bindMapUpdate, "The entries of m whose keys are not in changes, and then those of changes.").example("mapUpdate("+sample+", map(1, 0))", "{2:3,1:0}"),
		define("mapAdd(a, b, ...)", summingMaps(false), "The sum for each key, in order of key, over maps or (keys, values) tuples.").example("mapAdd("+sample+", map(1, 1))", "{1:6,2:3}").canFail(),
		define("mapSubtract(a, b, ...)", summingMaps(true), "mapAdd, subtracting all but the first.").example("mapSubtract("+sample+", map(1, 1))", "{1:4,2:3}").canFail(),
	}
}

// The places of the key and the value in an entry.
const (
	keyPart = iota
	valuePart
)

// then returns the term of the given type that next computes from t.
func (t term) then(to *types.Type, next func(c column.Column) (column.Column, error)) term {
	return term{Arg: function.Arg{Type: to}, err: t.err, eval: func(in []column.Column, rows int) (column.Column, error) {
		c, err := t.eval(in, rows)
		if err != nil {
			return nil, err
		}
		return next(c)
	}}
}

// mapEntries views a map as an array of tuples.
func (t term) mapEntries() term {
	switch {
	case t.err != nil:
	case t.Type.Kind != types.KindMap:
		t.err = errcode.IllegalTypeOfArgument.Errorf("expected a Map, not %s", t.Type)
	default:
		t.Type = types.Array(types.Tuple(types.Field{Type: t.Type.Key()}, types.Field{Type: t.Type.Value()}))
	}
	return t
}

// asMap undoes mapEntries.
func (t term) asMap() term {
	switch {
	case t.err != nil:
	case t.Type.Kind != types.KindArray || t.Type.Elem.Kind != types.KindTuple || len(t.Type.Elem.Fields) != 2:
		t.err = errcode.IllegalTypeOfArgument.Errorf("a map is made of (key, value) tuples, not of %s", t.Type)
	default:
		t.Type, t.err = types.CheckedMap(t.Type.Elem.Fields[keyPart].Type, t.Type.Elem.Fields[valuePart].Type)
	}
	return t
}

// mapPart returns the array of the keys or of the values of a map.
func (t term) mapPart(part int64) term {
	array := apply("tupleElement", t.mapEntries(), intTerm(part+1))
	if array.err == nil {
		array.Type = types.Array(array.Type.Elem.Plain())
	}
	return array
}

func mapOfPairs(x []term) term {
	if len(x)%2 != 0 {
		return term{err: errcode.NumberOfArgumentsDoesntMatch.Errorf("the last of %d arguments is a key without a value", len(x))}
	}
	var parts [2][]term
	for i, arg := range x {
		parts[i%2] = append(parts[i%2], arg)
	}
	return mapFromArrays([]term{apply("array", parts[keyPart]...), apply("array", parts[valuePart]...)})
}

func mapFromArrays(x []term) term {
	keys, values := x[0].elements(), x[1].elements()
	if keys.err == nil && keys.Type.Kind == types.KindArray && keys.Type.Elem.IsNullable() {
		keys = keys.as(types.Array(keys.Type.Elem.NotNull()))
	}
	entries := apply("arrayZip", keys, values)
	if entries.err == nil {
		entries.Type, entries.err = types.CheckedMap(keys.Type.Elem, values.Type.Elem)
	}
	return entries
}

// elements returns the entries of a map, and anything else as it is.
func (t term) elements() term {
	if t.err == nil && t.Type.Kind == types.KindMap {
		return t.mapEntries()
	}
	return t
}

func containing(part int64) function.Bind {
	return composed(func(x []term) term { return apply("has", x[0].mapPart(part), x[1]) })
}

// lookUp is m[key] by way of the named function of an array and an index.
func lookUp(element string) function.Bind {
	return composed(func(x []term) term {
		return apply(element, x[0].mapPart(valuePart), apply("indexOf", x[0].mapPart(keyPart), x[1]))
	})
}

// overEntries runs a higher-order function of arrays on a map. Without a lambda the values are the keys.
func overEntries(name string) function.Bind {
	return composed(func(x []term) term {
		m, operands := x[len(x)-1], slices.Clone(x[:len(x)-1])
		if len(operands) == 0 || operands[0].Type.Kind != types.KindArray {
			operands = slices.Insert(operands, 0, m.mapPart(keyPart))
		}
		result := apply(name, append(operands, m.mapEntries())...)
		if result.err == nil && result.Type.Kind == types.KindArray {
			result.Type = m.Type
		}
		return result
	})
}

// likeEntries calls a higher-order function of maps with whether a part of each entry is LIKE a pattern.
func likeEntries(part int64, name string) function.Bind {
	return composed(func(x []term) term {
		array := x[0].mapPart(part)
		if array.err != nil {
			return array
		}
		// This term runs on the elements, which it takes in place of the map.
		fits := apply("like", term{Arg: function.Arg{Type: array.Type.Elem}, eval: firstArgument}, x[1])
		if fits.err != nil {
			return fits
		}
		flags := term{Arg: function.Arg{Type: types.Array(fits.Type)}, eval: func(in []column.Column, rows int) (column.Column, error) {
			parts, err := array.eval(in, rows)
			if err != nil {
				return nil, err
			}
			a := flatArray(parts)
			result, err := fits.eval([]column.Column{a.Elems, column.Pick(in[1], rowOfEachElement(a.Offsets))}, a.Elems.Len())
			if err != nil {
				return nil, err
			}
			return &column.Array{Offsets: a.Offsets, Elems: column.Flatten(result)}, nil
		}}
		return apply(name, flags, x[0])
	})
}

func concatMaps(x []term) term {
	entries := make([]term, len(x))
	for i, m := range x {
		entries[i] = m.mapEntries()
	}
	return apply("arrayConcat", entries...).asMap()
}

func bindMapUpdate(args []function.Arg) (*types.Type, function.Eval, error) {
	if args[0].Type.Kind != types.KindMap || args[1].Type.Kind != types.KindMap {
		return refuse(args)
	}
	keys := func(m column.Column) column.Column {
		a := flatArray(m)
		return &column.Array{Offsets: a.Offsets, Elems: a.Elems.(*column.Tuple).Fields[keyPart]}
	}
	return inCommonType(func(t *types.Type) (*types.Type, function.Eval) {
		return t, func(in []column.Column, rows int) (column.Column, error) {
			m := flatArray(in[0])
			return concatArrays(t, []column.Column{absentFrom(m.Elems, t.Key(), keys(m), keys(in[1]), rows), in[1]}, rows)
		}
	})(args)
}

func summingMaps(subtract bool) function.Bind {
	return composed(func(x []term) term {
		maps, paired := slices.Clone(x), x[0].Type.Kind == types.KindTuple
		for i, arg := range x {
			if paired && arg.Type.Kind == types.KindTuple && len(arg.Type.Fields) == 2 {
				maps[i] = mapFromArrays(arg.fields())
			}
		}
		sum := sumMaps(maps, subtract)
		if paired {
			return apply("tuple", sum.mapPart(keyPart), sum.mapPart(valuePart))
		}
		return sum
	})
}

func sumMaps(maps []term, subtract bool) term {
	all := concatMaps(maps)
	if all.err != nil {
		return all
	}
	value, negate, total := all.Type.Value().Plain(), negateValues[float64], totalByKey[float64]
	switch {
	case value.IsFloat():
		value = types.Float64
	case value.IsUnsigned():
		value, negate, total = types.UInt64, negateValues[uint64], totalByKey[uint64]
	case value.IsInteger():
		value, negate, total = types.Int64, negateValues[int64], totalByKey[int64]
	default:
		return term{err: errcode.IllegalTypeOfArgument.Errorf("cannot sum values of type %s", value)}
	}
	t := types.Map(all.Type.Key(), value)
	for i := range maps {
		if maps[i] = maps[i].as(t); subtract && i > 0 {
			maps[i] = maps[i].then(t, negate)
		}
	}
	return apply("mapSort", concatMaps(maps)).then(t, total)
}

func splitMap[T column.Number](m column.Column) (column.Offsets, column.Flat, []T) {
	a := flatArray(m)
	parts := a.Elems.(*column.Tuple).Fields
	return a.Offsets, parts[keyPart], column.Values[T](parts[valuePart])
}

func joinMap(offsets column.Offsets, keys, values column.Flat) *column.Array {
	return &column.Array{Offsets: offsets, Elems: &column.Tuple{Fields: []column.Flat{keys, values}}}
}

func negateValues[T column.Number](m column.Column) (column.Column, error) {
	offsets, keys, values := splitMap[T](m)
	return joinMap(offsets, keys, eachRow(len(values), func(i int) T { return -values[i] })), nil
}

// totalByKey takes maps in order of key.
func totalByKey[T column.Number](m column.Column) (column.Column, error) {
	offsets, keys, values := splitMap[T](m)
	compare, totals := column.Compare(keys, keys, column.SortKey{}), []T{}
	distinct := flatArray(pickElements(keys, m.Len(), func(picked []uint32, row int) []uint32 {
		for i := offsets[row]; i < offsets[row+1]; i++ {
			if i == offsets[row] || compare(i-1, i) != 0 {
				picked, totals = append(picked, uint32(i)), append(totals, 0)
			}
			totals[len(totals)-1] += values[i]
		}
		return picked
	}))
	return joinMap(distinct.Offsets, distinct.Elems, column.VectorOf(totals...)), nil
}
