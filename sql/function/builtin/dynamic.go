package builtin

import (
	"searchd/engine/column"
	"searchd/engine/dynamic"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

// dynamicFunctions lists the functions that look inside a Variant, Dynamic or JSON.
func dynamicFunctions() []definition {
	const document, variant = `'{"a":{"b":1},"c":"x"}'::JSON`, "toUInt8(7)::Variant(UInt8, String)"
	return []definition{
		define("getSubcolumn(x, name const String)", bindSubcolumn, "The subcolumn x.name.").
			example("getSubcolumn("+document+", 'a.b')", "1").exactTypes(),
		define("variantType(v)", ofKind(types.KindVariant, bindVariantType), "The type of a Variant's value, or None for NULL.").
			example("variantType("+variant+")", "UInt8").handlesNulls(),
		define("variantElement(v, type const String[, otherwise])", ofKind(types.KindVariant, bindElement), "A Variant's value if it has that type, else NULL or an empty value.").
			example("variantElement("+variant+", 'String')", `\N`).handlesNulls(),
		define("dynamicType(d)", ofKind(types.KindDynamic, returns(types.LowCardinality(types.String), evalDynamicType)), "The type of a Dynamic's value, or None for NULL.").
			example("dynamicType('a'::Dynamic)", "String").handlesNulls(),
		define("dynamicElement(d, type const String)", ofKind(types.KindDynamic, bindElement), "A Dynamic's value if it has that type, else NULL or an empty value.").
			example("dynamicElement('a'::Dynamic, 'String')", "a").handlesNulls(),
		define("JSONAllPaths(json)", ofKind(types.KindJSON, bindPaths(pathsOnly)), "The paths that a JSON has, in order.").
			example("JSONAllPaths("+document+")", "['a.b','c']"),
		define("JSONAllPathsWithTypes(json)", ofKind(types.KindJSON, bindPaths(withTypes)), "A map from each path of a JSON to its type.").
			example("JSONAllPathsWithTypes("+document+")", "{'a.b':'Int64','c':'String'}"),
		define("JSONDynamicPaths(json)", ofKind(types.KindJSON, bindPaths(undeclared)), "The paths that a JSON has and its type does not declare.").
			example("JSONDynamicPaths("+document+"::JSON(c String))", "['a.b']"),
		define("JSONDynamicPathsWithTypes(json)", ofKind(types.KindJSON, bindPaths(undeclared|withTypes)), "A map from each undeclared path of a JSON to its type.").
			example("JSONDynamicPathsWithTypes("+document+"::JSON(c String))", "{'a.b':'Int64'}"),
	}
}

// ofKind refuses a first argument of any other kind.
func ofKind(kind types.Kind, bind function.Bind) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		if args[0].Type.Kind != kind {
			return refuse(args)
		}
		return bind(args)
	}
}

func selecting(selector dynamic.Selector) function.Eval {
	return func(in []column.Column, _ int) (column.Column, error) { return selector(column.Flatten(in[0])), nil }
}

func bindSubcolumn(args []function.Arg) (*types.Type, function.Eval, error) {
	t, selector, err := dynamic.Subcolumn(args[0].Type, constantString(args[1]))
	return t, selecting(selector), err
}

func bindElement(args []function.Arg) (*types.Type, function.Eval, error) {
	want, err := types.Parse(constantString(args[1]))
	if err != nil {
		return nil, nil, err
	}
	switch t, selector := dynamic.Element(args[0].Type, want); {
	case t != nil:
		return t, selecting(selector), nil
	case len(args) > 2:
		return args[2].Type, func(in []column.Column, _ int) (column.Column, error) { return in[2], nil }, nil
	}
	return nil, nil, errcode.IllegalTypeOfArgument.Errorf("%s never holds %s", args[0].Type, want)
}

func bindVariantType(args []function.Arg) (*types.Type, function.Eval, error) {
	members := []types.Member{{Name: "None", Value: -1}}
	for i, alternative := range args[0].Type.Alternatives() {
		members = append(members, types.Member{Name: alternative.String(), Value: int(int8(i))})
	}
	t, err := types.Enum(types.KindEnum8, members)
	return t, selecting(func(c column.Flat) column.Flat {
		values := make([]int8, c.Len())
		for row, place := range column.Values[uint8](c.(*column.Tuple).Fields[0]) {
			values[row] = int8(place - 1)
		}
		return column.VectorOf(values...)
	}), err
}

func evalDynamicType(in []column.Column, _ int) (column.Column, error) {
	return dynamic.TypeNames(column.Flatten(in[0]).(*column.Strings)), nil
}

// pathListing says which paths of a JSON to list, and how.
type pathListing uint8

const (
	pathsOnly pathListing = iota
	withTypes
	undeclared
)

func bindPaths(listing pathListing) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		t := args[0].Type
		if listing&undeclared != 0 {
			t = types.JSON
		}
		if listing&withTypes != 0 {
			return types.Map(types.String, types.String), selecting(func(c column.Flat) column.Flat { return dynamic.PathsWithTypes(c, t) }), nil
		}
		return types.Array(types.String), selecting(func(c column.Flat) column.Flat {
			pairs := dynamic.PathsWithTypes(c, t)
			return &column.Array{Offsets: pairs.Offsets, Elems: dynamic.EntriesIn(pairs).Paths}
		}), nil
	}
}
