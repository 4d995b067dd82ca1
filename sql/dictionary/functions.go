package dictionary

import (
	"fmt"
	"strings"

	"searchd/sql/function"
)

const exampleDictionary = "CREATE DICTIONARY IF NOT EXISTS example_squares (n UInt64, square UInt64) PRIMARY KEY n\n" +
	"SOURCE(CLICKHOUSE(QUERY 'SELECT number AS n, n * n AS square FROM numbers(9)')) LAYOUT(HASHED());\n"

// Functions describes the dictGet family, which the binder implements. That takes the name of any type after dictGet.
func Functions() (all []*function.Scalar) {
	add := func(name, doc, example, want string) {
		all = append(all, &function.Scalar{Name: name, Doc: name + doc, Example: function.Example{SQL: exampleDictionary + "SELECT " + example, Want: want}})
	}
	const args = "(dictionary const String, attribute const String, key"
	add("dictGet", args+"): The attribute of a key, or its DEFAULT if the key is missing. A tuple of attributes gives a tuple.",
		"dictGet('example_squares', 'square', 3)", "9")
	add("dictGetOrDefault", args+", value): The attribute of a key, or value if the key is missing.",
		"dictGetOrDefault('example_squares', 'square', 30, 7)", "7")
	add("dictGetOrNull", args+"): The attribute of a key, or NULL if the key is missing.",
		"dictGetOrNull('example_squares', 'square', 30) IS NULL", "1")
	add("dictHas", "(dictionary const String, key): Whether the dictionary has the key.", "dictHas('example_squares', 3)", "1")
	for t := range strings.FieldsSeq("UInt8 UInt16 UInt32 UInt64 Int8 Int16 Int32 Int64 Float32 Float64 String Date DateTime") {
		add("dictGet"+t, args+"): dictGet, cast to "+t+".", fmt.Sprintf("toTypeName(dictGet%s('example_squares', 'square', 3))", t), t)
		add("dictGet"+t+"OrDefault", args+", value): dictGetOrDefault, cast to "+t+".",
			fmt.Sprintf("toTypeName(dictGet%sOrDefault('example_squares', 'square', 30, 7))", t), t)
	}
	return all
}
