package system

import (
	"slices"
	"strings"

	"searchd/engine/types"
	"searchd/loaders"
	"searchd/sql/aggregate"
	"searchd/sql/binder"
	"searchd/sql/dictionary"
	"searchd/sql/function"
	"searchd/sql/function/builtin"
	"searchd/sql/settings"
	"searchd/sql/window"
)

// entry is a declaration under its name or one of its aliases.
type entry[T any] struct {
	name, aliasTo string
	value         T
}

func appendEntries[T any](entries []entry[T], value T, name string, aliases []string) []entry[T] {
	entries = append(entries, entry[T]{name, "", value})
	for _, alias := range aliases {
		entries = append(entries, entry[T]{alias, name, value})
	}
	return entries
}

func entryName[T any](e entry[T]) string    { return e.name }
func entryAliasTo[T any](e entry[T]) string { return e.aliasTo }

type functionInfo struct {
	name                 string
	aliases              []string
	source               string
	isAggregate, anyCase bool
	doc                  string
	example              function.Example
}

type functionRow = entry[functionInfo]

var functionFields = []field[functionRow]{
	text("name", entryName[functionInfo]),
	flag("is_aggregate", func(f functionRow) bool { return f.value.isAggregate }),
	flag("case_insensitive", func(f functionRow) bool { return f.value.anyCase }),
	text("alias_to", entryAliasTo[functionInfo]),
	text("description", func(f functionRow) string { return f.value.doc }),
	text("syntax", func(f functionRow) string { return f.value.doc[:strings.Index(f.value.doc, "):")+1] }),
	text("origin", functionOrigin), text("create_query", functionStatement),
	blank[functionRow]("arguments", types.String), blank[functionRow]("returned_value", types.String), blank[functionRow]("categories", types.String),
	text("examples", func(f functionRow) string { return f.value.example.SQL }),
	text("example_result", func(f functionRow) string { return f.value.example.Want }),
}

func allFunctions() (all []functionInfo) {
	for _, f := range append(builtin.Registry().All(), binder.Forms()...) {
		all = append(all, functionInfo{f.Name, f.Aliases, "sql/function", false, f.AnyCase, f.Doc, f.Example})
	}
	for _, f := range dictionary.Functions() {
		all = append(all, functionInfo{f.Name, f.Aliases, "sql/dictionary", false, f.AnyCase, f.Doc, f.Example})
	}
	for _, f := range aggregate.All() {
		all = append(all, functionInfo{f.Name, f.Aliases, "sql/aggregate", true, f.AnyCase, f.Doc, f.Example})
	}
	for _, f := range window.All() {
		if _, listed := aggregate.Lookup(f.Name); !listed {
			all = append(all, functionInfo{f.Name, f.Aliases, "sql/window", true, true, f.Doc, f.Example})
		}
	}
	return all
}

func listFunctions(c Context) (rows []functionRow, err error) {
	rows = userFunctions(c)
	for _, f := range allFunctions() {
		rows = appendEntries(rows, f, f.name, f.aliases)
	}
	return rows, nil
}

type settingInfo struct {
	settings.Declaration
	current  string
	readonly bool
}

type settingRow = entry[settingInfo]

var settingFields = []field[settingRow]{
	text("name", entryName[settingInfo]),
	text("value", func(s settingRow) string { return s.value.current }),
	flag("changed", func(s settingRow) bool { return s.value.current != s.value.Default }),
	text("description", func(s settingRow) string { return s.value.Doc }),
	flag("readonly", func(s settingRow) bool { return s.value.readonly }),
	text("type", func(s settingRow) string { return s.value.Type }),
	text("default", func(s settingRow) string { return s.value.Default }),
	text("alias_for", entryAliasTo[settingInfo]),
}

func listSettings(c Context) (rows []settingRow, err error) {
	for _, d := range settings.All() {
		rows = appendEntries(rows, settingInfo{d, d.Get(c.Settings), c.Settings.Readonly == 1}, d.Name, d.Aliases)
	}
	return rows, nil
}

type formatRow = entry[*loaders.Format]

var formatFields = []field[formatRow]{
	text("name", entryName[*loaders.Format]),
	flag("is_input", func(f formatRow) bool { return f.value.CanRead() }),
	flag("is_output", func(f formatRow) bool { return f.value.CanWrite() }),
	text("alias_to", entryAliasTo[*loaders.Format]),
	text("content_type", func(f formatRow) string { return f.value.ContentType }),
	text("description", func(f formatRow) string { return f.value.Doc }),
}

func listFormats(Context) (rows []formatRow, err error) {
	for _, f := range loaders.Formats() {
		rows = appendEntries(rows, f, f.Name, f.Aliases)
	}
	return rows, nil
}

type familyRow = entry[types.Family]

var familyFields = []field[familyRow]{
	text("name", entryName[types.Family]),
	flag("case_insensitive", func(f familyRow) bool { return slices.Contains(f.value.Aliases, f.name) }),
	text("alias_to", entryAliasTo[types.Family]),
	text("description", func(f familyRow) string { return f.value.Doc }),
}

func listFamilies(Context) (rows []familyRow, err error) {
	for _, f := range types.Families() {
		rows = appendEntries(rows, f, f.Name, f.Aliases)
	}
	return rows, nil
}
