package system

import (
	"maps"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/ast"
	"searchd/sql/dictionary"
	"searchd/sql/function"
)

// Defined lists what users have defined.
type Defined interface {
	// UserFunctions returns the CREATE statement of each by name, or nothing for one of the configuration.
	UserFunctions() map[string]string
	Dictionaries() ([]Dictionary, error)
}

// Dictionary is a row of system.dictionaries.
type Dictionary struct {
	Statement *ast.CreateDictionary
	*dictionary.Definition
	dictionary.Status
}

var dictionaryFields = []field[Dictionary]{
	text("database", func(d Dictionary) string { return d.Statement.Table.Database }),
	text("name", func(d Dictionary) string { return d.Statement.Table.Name }),
	blank[Dictionary]("uuid", types.Of(types.KindUUID)),
	text("status", func(d Dictionary) string {
		switch {
		case !d.Loaded.IsZero():
			return "LOADED"
		case d.Failure != nil:
			return "FAILED"
		}
		return "NOT_LOADED"
	}),
	blank[Dictionary]("origin", types.String),
	text("type", func(d Dictionary) string { return d.Statement.Layout.Name }),
	texts("key.names", func(d Dictionary) []string { return types.Names(d.Keys) }),
	texts("attribute.names", func(d Dictionary) []string { return types.Names(d.Attributes) }),
	count("bytes_allocated", func(d Dictionary) int { return d.Bytes }),
	count("element_count", func(d Dictionary) int { return d.Elements }),
	text("source", func(d Dictionary) string { return d.Statement.Source.Name }),
	count("lifetime_min", func(d Dictionary) int { return int(d.Statement.MinLifetime) }),
	count("lifetime_max", func(d Dictionary) int { return int(d.Statement.MaxLifetime) }),
	{types.Field{Name: "last_successful_update_time", Type: types.Of(types.KindDateTime)}, func(dst column.Flat, d Dictionary) {
		dst.Append(column.VectorOf(uint32(max(0, d.Loaded.Unix()))))
	}},
	text("last_exception", func(d Dictionary) string {
		if d.Failure == nil {
			return ""
		}
		return d.Failure.Error()
	}),
	text("comment", func(d Dictionary) string { return d.Statement.Comment }),
}

func listDictionaries(c Context) ([]Dictionary, error) {
	if c.Defined == nil {
		return nil, nil
	}
	return c.Defined.Dictionaries()
}

func userFunctions(c Context) (rows []functionRow) {
	if c.Defined == nil {
		return nil
	}
	statements := c.Defined.UserFunctions()
	for _, name := range slices.Sorted(maps.Keys(statements)) {
		rows = append(rows, functionRow{name: name, value: functionInfo{name: name, source: userSource, example: function.Example{SQL: statements[name]}}})
	}
	return rows
}

// userSource is the source of a function that is not built in.
const userSource = "user"

func functionOrigin(f functionRow) string {
	if f.value.source == userSource {
		return "UserDefined"
	}
	return "System"
}

func functionStatement(f functionRow) string {
	if f.value.source == userSource {
		return f.value.example.SQL
	}
	return ""
}
