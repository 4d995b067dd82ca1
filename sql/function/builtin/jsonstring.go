package builtin

import (
	"strings"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
	"searchd/sql/function/jsontext"
)

// These take a document and a path of keys and of places from 1, which count from the end if negative.
// A document that is not valid JSON has nothing in it.
func jsonStringFunctions() []definition {
	const path, sample = "(json[, step, ...])", `'{"a": [1, 2.5], "b": "x"}'`
	list := []definition{
		define("isValidJSON(json String)", locating(false, jsonExists), "Whether a string is valid JSON.").example("isValidJSON('{')", "0"),
		define("JSONHas"+path, locating(false, jsonExists), "Whether there is a value at a path.").example("JSONHas("+sample+", 'a', 2)", "1"),
		define("JSONLength"+path, locating(false, jsonNumber(types.UInt64, func(v jsontext.Value) uint64 { return uint64(v.Len()) })), "The number of items of an array or object.").
			example("JSONLength("+sample+", 'a')", "2"),
		define("JSONType"+path, locating(false, jsonNumber(jsonKinds(), func(v jsontext.Value) int8 { return int8(v.Kind()) })), "The kind of the value at a path.").
			example("JSONType("+sample+", 'a', 2)", "Double"),
		define("JSONKey"+path, locating(false, jsonResult{types.String, addJSONKey}),
			"The key of the member at a path.").example("JSONKey("+sample+", -1)", "b"),
		define("JSONArrayLength(json String)", locating(false, jsonResult{types.Nullable(types.UInt64), addArrayLength}), "The length of an array, or NULL for anything else.").
			example("JSONArrayLength('[1, [2, 3]]')", "2").alias("JSON_ARRAY_LENGTH").anyCase(),
		define("JSON_EXISTS(json, path const String)", overJSONPath(types.UInt8, addWhetherSelected), "Whether a path such as $.a[0] selects anything.").example("JSON_EXISTS("+sample+", '$.a[2]')", "0"),
		define("JSON_VALUE(json, path const String)", overJSONPath(types.String, addFirstScalar), "The text of the first selected value that is not an array or object.").
			example("JSON_VALUE("+sample+", '$.b')", "x"),
		define("JSON_QUERY(json, path const String)", overJSONPath(types.String, addSelection), "The JSON array of the selected values, or nothing.").example("JSON_QUERY("+sample+", '$.a[*]')", "[1, 2.5]"),
		define("JSONMergePatch(json String, ...)", returns(types.String, evalMergePatch), "The merge of JSON objects, where a later value wins unless both are objects.").
			example(`JSONMergePatch('{"a":{"b":1}}', '{"a":{"c":2}}')`, `{"a":{"b":1,"c":2}}`).alias("jsonMergePatch").canFail(),
		define("toJSONString(x)", BindToJSONString(text.JSON), "x as JSON.").example("toJSONString(map('a', [1, NULL]))", `{"a":[1,null]}`),
	}
	for _, f := range []struct {
		name                 string
		bind                 func(anyCase bool) function.Bind
		doc, arguments, want string
	}{
		{"JSONExtractString", extracting(jsonAs(types.String)), "A string, or the JSON of another value.", ", 'b')", "x"},
		{"JSONExtractInt", extracting(jsonAs(types.Int64)), "A number as an Int64, or 0.", ", 'a', 2)", "2"},
		{"JSONExtractUInt", extracting(jsonAs(types.UInt64)), "A number as a UInt64, or 0.", ", 'a', 1)", "1"},
		{"JSONExtractFloat", extracting(jsonAs(types.Float64)), "A number as a Float64, or 0.", ", 'a', -1)", "2.5"},
		{"JSONExtractBool", extracting(jsonNumber(types.UInt8, jsonTruth)), "Whether a value is true, or an integer other than 0.", ", 'b')", "0"},
		{"JSONExtractRaw", extracting(jsonResult{types.String, addCompactJSON}), "A value as JSON.", ", 'a')", "[1,2.5]"},
		{"JSONExtractArrayRaw", extracting(jsonItems(jsontext.Array, jsonResult{types.String, addCompactJSON})), "The JSON of each element of an array.", ", 'a')[2]", "2.5"},
		{"JSONExtractKeys", extracting(jsonItems(jsontext.Object, jsonResult{types.String, addJSONKey})),
			"The keys of an object.", ")[2]", "b"},
		{"JSONExtractKeysAndValuesRaw", extracting(jsonMembers(types.String, func(dst column.Flat, v jsontext.Value) bool { addCompactJSON(dst, nil, v); return true })),
			"The (key, JSON) of each member of an object.", ")[2].2", `"x"`},
		{"JSONExtract", extractingType(jsonAs), "A value as the type that the last argument names, or its default.", ", 'a', 'Array(Float32)')", "[1,2.5]"},
		{"JSONExtractKeysAndValues", extractingType(jsonMembersAs), "The (key, value) of each member that fits the type that the last argument names.", ", 'String')[2].2", "x"},
	} {
		list = append(list, define(f.name+path, f.bind(false), f.doc).example(f.name+"("+sample+f.arguments, f.want),
			define(f.name+"CaseInsensitive"+path, f.bind(true), f.name+", with keys in any letter case.").example(f.name+"CaseInsensitive("+sample+strings.Replace(f.arguments, "'a'", "'A'", 1), f.want))
	}
	return list
}

func jsonKinds() *types.Type {
	t, _ := types.Parse("Enum8('Null' = 0, 'String' = 34, 'Array' = 91, 'Bool' = 98, 'Double' = 100, 'Int64' = 105, 'UInt64' = 117, 'Object' = 123)")
	return t
}

// jsonResult adds to a column of type t what a function makes of a value and the key that led to it.
type jsonResult struct {
	t   *types.Type
	add func(dst column.Flat, key, v jsontext.Value)
}

func jsonNumber[T column.Number](t *types.Type, of func(jsontext.Value) T) jsonResult {
	return jsonResult{t, func(dst column.Flat, _, v jsontext.Value) {
		vector := dst.(*column.Vector[T])
		vector.Values = append(vector.Values, of(v))
	}}
}

var jsonExists = jsonNumber(types.UInt8, func(v jsontext.Value) uint8 { return flag(v != nil) })

func jsonTruth(v jsontext.Value) uint8 {
	kind := v.Kind()
	return flag(string(v) == "true" || (kind == jsontext.Int64 || kind == jsontext.UInt64) && string(v) != "0" && string(v) != "-0")
}

func jsonAs(t *types.Type) jsonResult {
	reader := jsontext.NewReader(t)
	return jsonResult{t, func(dst column.Flat, _, v jsontext.Value) { reader.Read(dst, v) }}
}

func addCompactJSON(dst column.Flat, _, v jsontext.Value) {
	s := dst.(*column.Strings)
	s.Data = v.AppendCompact(s.Data)
	s.EndRow()
}

func addJSONKey(dst column.Flat, key, _ jsontext.Value) { dst.(*column.Strings).Add(key.Unquoted()) }

func addArrayLength(dst column.Flat, _, v jsontext.Value) {
	nullable := dst.(*column.Nullable)
	lengths := nullable.Values.(*column.Vector[uint64])
	lengths.Values, nullable.Nulls = append(lengths.Values, uint64(v.Len())), append(nullable.Nulls, flag(!v.Is(jsontext.Array)))
}

// jsonItems is the array of what item adds for each item of a value of the given kind.
func jsonItems(kind jsontext.Kind, item jsonResult) jsonResult {
	return jsonResult{types.Array(item.t), func(dst column.Flat, _, v jsontext.Value) {
		array := dst.(*column.Array)
		if v.Is(kind) {
			for key, value := range v.Items() {
				item.add(array.Elems, key, value)
			}
		}
		array.EndRow()
	}}
}

// jsonMembers is the array of (key, value) of the members whose value try adds.
func jsonMembers(t *types.Type, try func(dst column.Flat, v jsontext.Value) bool) jsonResult {
	return jsonItems(jsontext.Object, jsonResult{types.Tuple(types.Field{Type: types.String}, types.Field{Type: t}), func(dst column.Flat, key, v jsontext.Value) {
		if parts := dst.(*column.Tuple).Fields; try(parts[valuePart], v) {
			addJSONKey(parts[keyPart], key, v)
		}
	}})
}

func jsonMembersAs(t *types.Type) jsonResult {
	reader := jsontext.NewReader(t)
	return jsonMembers(t, func(dst column.Flat, v jsontext.Value) bool {
		if v.IsNull() && t.IsNullable() {
			column.AppendDefaults(dst, t, 1)
			return true
		}
		return reader.Try(dst, v)
	})
}

func extracting(result jsonResult) func(anyCase bool) function.Bind {
	return func(anyCase bool) function.Bind { return locating(anyCase, result) }
}

func extractingType(result func(*types.Type) jsonResult) func(anyCase bool) function.Bind {
	return func(anyCase bool) function.Bind {
		return func(args []function.Arg) (*types.Type, function.Eval, error) {
			last := args[len(args)-1]
			if len(args) < 2 || last.Const == nil || !last.Type.IsString() {
				return nil, nil, errcode.IllegalColumn.Errorf("the last argument must be the constant name of a type")
			}
			t, err := types.Parse(constantString(last))
			if err != nil {
				return nil, nil, err
			}
			t, eval, err := locating(anyCase, result(t))(args[:len(args)-1])
			return t, func(in []column.Column, rows int) (column.Column, error) { return eval(in[:len(in)-1], rows) }, err
		}
	}
}

// locating is the Bind of a function of the value at a path.
func locating(anyCase bool, result jsonResult) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		for _, step := range args[1:] {
			if !step.Type.IsString() && !step.Type.IsInteger() {
				return refuse(args)
			}
		}
		return overDocuments(args, result.t, func(in []column.Column, rows int) (column.Column, error) {
			documents, steps, dst := textsOf(in[0]), make([]jsonStep, len(args)-1), column.New(result.t)
			for i := range steps {
				steps[i] = newJSONStep(in[i+1], args[i+1].Type, anyCase)
			}
			for row := range rows {
				key, v := jsontext.Value(nil), jsontext.Parse(documents.at(row))
				for _, step := range steps {
					key, v = step(v, row)
				}
				if result.add(dst, key, v); dst.Size() > maxResultBytes {
					return nil, checkStringSize(float64(dst.Size()))
				}
			}
			return dst, nil
		})
	}
}

// overDocuments lets eval, whose first argument is JSON text, take a column of the type JSON too.
func overDocuments(args []function.Arg, t *types.Type, eval function.Eval) (*types.Type, function.Eval, error) {
	if args[0].Type.IsString() {
		return t, eval, nil
	}
	if args[0].Type.Kind != types.KindJSON {
		return refuse(args)
	}
	eval, err := casting(args, func(i int) *types.Type { return []*types.Type{types.String, nil}[min(i, 1)] }, eval)
	return t, eval, err
}

type jsonStep func(v jsontext.Value, row int) (key, value jsontext.Value)

func newJSONStep(c column.Column, t *types.Type, anyCase bool) jsonStep {
	if t.IsString() {
		names := textsOf(c)
		return func(v jsontext.Value, row int) (_, _ jsontext.Value) { return v.Member(names.at(row), anyCase) }
	}
	places := countsOf(c, t)
	return func(v jsontext.Value, row int) (_, _ jsontext.Value) { return v.Nth(int(places.at(row))) }
}

// overJSONPath is the Bind of a function of the values that a jsontext.Path selects.
func overJSONPath(t *types.Type, add func(dst column.Flat, selected []jsontext.Value)) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		path, err := jsontext.ParsePath(constantString(args[1]))
		if err != nil {
			return nil, nil, err
		}
		return overDocuments(args, t, func(in []column.Column, rows int) (column.Column, error) {
			documents, dst := textsOf(in[0]), column.New(t)
			var selected []jsontext.Value
			for row := range rows {
				selected = path.Select(selected[:0], jsontext.Parse(documents.at(row)))
				add(dst, selected)
			}
			return dst, nil
		})
	}
}

func addWhetherSelected(dst column.Flat, selected []jsontext.Value) {
	flags := dst.(*column.Vector[uint8])
	flags.Values = append(flags.Values, flag(len(selected) > 0))
}

func addFirstScalar(dst column.Flat, selected []jsontext.Value) {
	s := dst.(*column.Strings)
	for _, v := range selected {
		if v.Is(jsontext.String) {
			s.Add(v.Unquoted())
			return
		}
		if !v.Is(jsontext.Array) && !v.Is(jsontext.Object) {
			addCompactJSON(s, nil, v)
			return
		}
	}
	s.EndRow()
}

func addSelection(dst column.Flat, selected []jsontext.Value) {
	s, before := dst.(*column.Strings), "["
	for _, v := range selected {
		s.Data, before = v.AppendCompact(append(s.Data, before...)), ", "
	}
	if len(selected) > 0 {
		s.Data = append(s.Data, ']')
	}
	s.EndRow()
}

// BindToJSONString is toJSONString in a style.
func BindToJSONString(style text.Style) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		return types.String, func(in []column.Column, rows int) (column.Column, error) {
			return eachText(rows, text.NewPrinter(args[0].Type, in[0], style)), nil
		}, nil
	}
}

func evalMergePatch(in []column.Column, rows int) (column.Column, error) {
	objects := make([]jsontext.Value, len(in))
	return buildTexts(rows, 0, func(dst []byte, row int) ([]byte, error) {
		for i, arg := range in {
			document := textsOf(arg).at(row)
			if objects[i] = jsontext.Parse(document); !objects[i].Is(jsontext.Object) {
				return nil, errcode.BadArguments.Errorf("only JSON objects can be merged, not %.100q", document)
			}
		}
		return jsontext.AppendMerged(dst, objects), nil
	})
}
