// Package system holds the tables of the system database, which describe the data and the dialect.
//
// Each is built whole when a query reads it, from a snapshot or from the declarations of functions,
// settings, formats and types. Column names are ClickHouse's, since clients query them.
package system

import (
	"maps"
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/suggest"
	"searchd/sql/ast"
	"searchd/sql/external"
	"searchd/sql/settings"
)

// Database is the name of the system database.
const Database = "system"

// Context is what the tables describe.
type Context struct {
	Snapshot     *engine.Snapshot
	Settings     *settings.Settings
	Sources      external.Sources
	Activity     Activity
	Defined      Defined
	Hypothetical []HypotheticalIndex
	Server       func() Server
	Merges       func([]*engine.TableView) []engine.Merge
}

// table is a system table whose rows have lost their Go type.
type table struct {
	header []types.Field
	read   func(Context) (column.Block, error) // nil for those that the binder reads itself
}

func tables() map[string]table {
	return map[string]table{
		"one":                            {header: []types.Field{{Name: "dummy", Type: types.UInt8}}},
		"numbers":                        {header: []types.Field{{Name: "number", Type: types.UInt64}}},
		"databases":                      declare(databaseFields, listDatabases),
		"tables":                         declare(tableFields, listTables),
		"columns":                        declare(columnFields, listColumns),
		"parts":                          declare(partFields, listParts),
		"parts_columns":                  declare(partColumnFields, listPartColumns),
		"merges":                         declare(mergeFields, listMerges),
		"data_skipping_indices":          declare(indexFields, listIndexes),
		"processes":                      declare(processFields, listProcesses),
		"query_log":                      declare(queryLogFields, listQueryLog),
		"metrics":                        declare(metricFields, listMetrics),
		"events":                         declare(eventFields, listEvents),
		"disks":                          declare(diskFields, listDisks),
		"hypothetical_indexes":           declare(hypotheticalFields, listHypothetical),
		"mutations":                      absent("database table mutation_id command create_time:DateTime parts_to_do:Int64 is_done:UInt8 latest_fail_reason"), // one ends with its statement
		"dictionaries":                   declare(dictionaryFields, listDictionaries),
		"projections":                    absent("database table name type sorting_key:Array(String) query"),
		"clusters":                       absent("cluster shard_num:UInt32 replica_num:UInt32 host_name host_address port:UInt16 is_local:UInt8"),
		"replicas":                       absent("database table engine is_leader:UInt8 is_readonly:UInt8 replica_name queue_size:UInt32 absolute_delay:UInt64"),
		"macros":                         absent("macro substitution"),
		"table_functions":                declare(namedArticleFields, articlesOf("Table Function")),
		"aggregate_function_combinators": declare(namedArticleFields, articlesOf("Aggregate Function Combinator")),
		"table_engines":                  declare(engineFields, listEngines),
		"documentation":                  declare(articleFields, listArticles),
		"functions":                      declare(functionFields, listFunctions),
		"settings":                       declare(settingFields, listSettings),
		"formats":                        declare(formatFields, listFormats),
		"data_type_families":             declare(familyFields, listFamilies),
	}
}

// Tables returns the names of the system tables, in order.
func Tables() []string { return slices.Sorted(maps.Keys(tables())) }

// Read returns all of a system table other than one and numbers.
func Read(name string, c Context) ([]types.Field, column.Block, error) {
	t := tables()[name]
	if t.read == nil {
		return nil, column.Block{}, errcode.UnknownTable.Errorf("table %s.%s does not exist%s",
			Database, ast.QuoteIdent(name), suggest.Hint(name, Tables()))
	}
	block, err := t.read(c)
	return t.header, block, err
}

// field is a column of a table whose rows are R.
type field[R any] struct {
	types.Field
	add func(dst column.Flat, row R)
}

func declare[R any](fields []field[R], list func(Context) ([]R, error)) table {
	return table{header: header(fields), read: func(c Context) (column.Block, error) {
		rows, err := list(c)
		return build(fields, rows), err
	}}
}

func header[R any](fields []field[R]) []types.Field {
	header := make([]types.Field, len(fields))
	for i, f := range fields {
		header[i] = f.Field
	}
	return header
}

func build[R any](fields []field[R], rows []R) column.Block {
	block := column.Block{Rows: len(rows)}
	for _, f := range fields {
		values := column.New(f.Type)
		for _, row := range rows {
			f.add(values, row)
		}
		block.Columns = append(block.Columns, values)
	}
	return block
}

func text[R any](name string, get func(R) string) field[R] {
	return field[R]{types.Field{Name: name, Type: types.String}, func(dst column.Flat, row R) {
		dst.(*column.Strings).Add([]byte(get(row)))
	}}
}

func count[R any](name string, get func(R) int) field[R] {
	return field[R]{types.Field{Name: name, Type: types.UInt64}, func(dst column.Flat, row R) {
		dst.Append(column.VectorOf(uint64(get(row))))
	}}
}

func optionalCount[R any](name string, get func(R) (_ int, present bool)) field[R] {
	return field[R]{types.Field{Name: name, Type: types.Nullable(types.UInt64)}, func(dst column.Flat, row R) {
		n, present := get(row)
		null := []uint8{1}
		if present {
			null[0] = 0
		}
		dst.Append(column.WithNulls(column.VectorOf(uint64(n)), null))
	}}
}

func texts[R any](name string, get func(R) []string) field[R] {
	return field[R]{types.Field{Name: name, Type: types.Array(types.String)}, func(dst column.Flat, row R) {
		list := get(row)
		dst.Append(&column.Array{Offsets: column.Offsets{0, len(list)}, Elems: column.StringsOf(list...)})
	}}
}

func flag[R any](name string, get func(R) bool) field[R] {
	return field[R]{types.Field{Name: name, Type: types.UInt8}, func(dst column.Flat, row R) {
		var value uint8
		if get(row) {
			value = 1
		}
		dst.Append(column.VectorOf(value))
	}}
}

// blank is a column about something that no table can have, such as a sampling key.
func blank[R any](name string, t *types.Type) field[R] {
	return field[R]{types.Field{Name: name, Type: t}, func(dst column.Flat, _ R) { column.AppendDefaults(dst, t, 1) }}
}
