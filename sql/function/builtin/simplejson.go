package builtin

import (
	"bytes"
	"strconv"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/sql/function"
	"searchd/sql/function/jsontext"
)

// These search for "name": at any depth and read what follows at once, without checking the document.
func simpleJSONFunctions() []definition {
	simple := func(name string, bind func(field func(json []byte) []byte) function.Bind, doc, value, want string) definition {
		return define("simpleJSON"+name+"(json String, name const String)", func(args []function.Arg) (*types.Type, function.Eval, error) {
			key := []byte(`"` + constantString(args[1]) + `":`)
			return bind(func(json []byte) []byte { _, rest, _ := bytes.Cut(json, key); return rest })(args)
		}, doc).example("simpleJSON"+name+`('{"a":`+value+`}', 'a')`, want).alias("visitParam" + name)
	}
	return []definition{
		simple("Has", fieldNumber(types.UInt8, func(rest []byte) uint8 { return flag(rest != nil) }), `Whether "name": occurs in JSON without spaces.`, "1", "1"),
		simple("ExtractBool", fieldNumber(types.UInt8, func(rest []byte) uint8 { return flag(bytes.HasPrefix(rest, []byte("true"))) }), "Whether the first field of a name is true.", "true", "1"),
		simple("ExtractUInt", fieldNumber(types.UInt64, func(rest []byte) uint64 {
			n, _ := strconv.ParseUint(string(bytes.TrimPrefix(leadingNumber(rest, integerBytes), []byte("+"))), 10, 64)
			return n
		}), "The UInt64 that the first field of a name starts with, or 0.", `"4x"`, "4"),
		simple("ExtractInt", fieldNumber(types.Int64, func(rest []byte) int64 {
			n, _ := strconv.ParseInt(string(leadingNumber(rest, integerBytes)), 10, 64)
			return n
		}), "The Int64 that the first field of a name starts with, or 0.", "-4", "-4"),
		simple("ExtractFloat", fieldNumber(types.Float64, func(rest []byte) float64 {
			f, _ := strconv.ParseFloat(string(bytes.TrimRight(leadingNumber(rest, floatBytes), "eE+-")), 64)
			return f
		}), "The Float64 that the first field of a name starts with, or 0.", "1.5", "1.5"),
		simple("ExtractRaw", fieldText(rawField), "The text of the first field of a name.", "[1,2]", "[1,2]"),
		simple("ExtractString", fieldText(stringField), "The first field of a name, if it is a string.", `"x"`, "x"),
	}
}

var (
	integerBytes = byteSetOf(asciiDigits + "+-")
	floatBytes   = byteSetOf(asciiDigits + "+-.eE")
	fieldStops   = byteSetOf(`,}"[{`)
)

func fieldNumber[T column.Number](t *types.Type, read func(rest []byte) T) func(func([]byte) []byte) function.Bind {
	return func(field func([]byte) []byte) function.Bind {
		return measuring(t, func(json []byte) T { return read(field(json)) })
	}
}

func fieldText(read func(rest []byte) []byte) func(func([]byte) []byte) function.Bind {
	return func(field func([]byte) []byte) function.Bind {
		return mapTexts(func(json []byte) []byte { return read(field(json)) })
	}
}

func leadingNumber(rest []byte, allowed *byteSet) []byte {
	rest = bytes.TrimPrefix(rest, []byte(`"`))
	return rest[:allowed.span(rest, true)]
}

func rawField(rest []byte) []byte {
	end := fieldStops.span(rest, false)
	for end < len(rest) && rest[end] != ',' && rest[end] != '}' {
		n := text.JSONLength(rest[end:])
		if n == 0 {
			return rest
		}
		end += n + fieldStops.span(rest[end+n:], false)
	}
	return rest[:end]
}

func stringField(rest []byte) []byte {
	if !bytes.HasPrefix(rest, []byte(`"`)) {
		return nil
	}
	return jsontext.Parse(rest[:text.QuotedLength(rest)]).Unquoted()
}
