package system

import (
	"cmp"
	"slices"
	"strings"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/engine/types"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/ddl"
	"searchd/sql/parser"
)

var databaseFields = []field[string]{
	text("name", func(name string) string { return name }),
	text("engine", func(string) string { return "Atomic" }),
	text("engine_full", func(string) string { return "Atomic" }),
	blank[string]("uuid", types.UUID),
	blank[string]("comment", types.String),
}

func listDatabases(c Context) ([]string, error) {
	return slices.Sorted(slices.Values(append([]string{Database}, c.Snapshot.Databases()...))), nil
}

// allTables returns the stored tables, and then the system tables as if they had no parts.
func allTables(c Context) (views []*engine.TableView, err error) {
	for _, database := range c.Snapshot.Databases() {
		stored, err := c.Snapshot.Tables(database)
		if err != nil {
			return nil, err
		}
		views = append(views, stored...)
	}
	own := tables()
	for _, name := range Tables() {
		views = append(views, &engine.TableView{
			Name:   engine.Name{Database: Database, Table: name},
			Schema: &engine.Schema{Columns: ddl.Columns(own[name].header)},
		})
	}
	return views, nil
}

// element is a column, a part or an index, with its table.
type element[T any] struct {
	table    *engine.TableView
	position int
	value    T
}

func listElements[T any](c Context, of func(*engine.TableView) []T) (elements []element[T], err error) {
	views, err := allTables(c)
	for _, view := range views {
		for i, value := range of(view) {
			elements = append(elements, element[T]{view, i, value})
		}
	}
	return elements, err
}

// elementFields puts the database and the table before other fields.
func elementFields[T any](others ...field[element[T]]) []field[element[T]] {
	return append([]field[element[T]]{
		text("database", func(e element[T]) string { return e.table.Name.Database }),
		text("table", func(e element[T]) string { return e.table.Name.Table }),
	}, others...)
}

func sumOverParts(table *engine.TableView, size func(engine.PartView) int) (total int) {
	for _, part := range table.Parts {
		total += size(part)
	}
	return total
}

type tableRow struct {
	*engine.TableView
	engine, create, storage string
	feeds                   []engine.Name
}

var tableFields = []field[tableRow]{
	text("database", func(t tableRow) string { return t.Name.Database }),
	text("name", func(t tableRow) string { return t.Name.Table }),
	text("engine", func(t tableRow) string { return t.engine }),
	text("table", func(t tableRow) string { return t.Name.Table }),
	blank[tableRow]("uuid", types.UUID),
	text("engine_full", func(t tableRow) string { return parser.MaskSecrets(t.storage) }),
	flag("has_own_data", func(t tableRow) bool { return t.Name.Database != Database && t.Schema.HasRows() }),
	text("target_database", func(t tableRow) string { return t.Schema.Target.Database }),
	text("target_table", func(t tableRow) string { return t.Schema.Target.Table }),
	blank[tableRow]("sampling_key", types.String),
	blank[tableRow]("is_temporary", types.UInt8),
	text("create_table_query", func(t tableRow) string { return parser.MaskSecrets(t.create) }),
	text("as_select", func(t tableRow) string { return parser.MaskSecrets(t.Schema.View.Query) }),
	text("partition_key", func(t tableRow) string { return strings.Join(t.Schema.PartitionBy, ", ") }),
	text("sorting_key", func(t tableRow) string { return strings.Join(t.Schema.OrderBy, ", ") }),
	text("primary_key", func(t tableRow) string { return strings.Join(t.Schema.OrderBy[:t.Schema.PrimaryKey], ", ") }),
	texts("primary_key_parts", func(t tableRow) []string { return t.Schema.OrderBy[:t.Schema.PrimaryKey] }),
	text("unique_key", func(t tableRow) string { return strings.Join(t.Schema.UniqueKey, ", ") }),
	storedCount("total_rows", tableRow.Rows),
	storedCount("total_bytes", func(t tableRow) int { return sumOverParts(t.TableView, engine.PartView.BytesWithIndexes) }),
	storedCount("total_bytes_uncompressed", func(t tableRow) int {
		return sumOverParts(t.TableView, func(p engine.PartView) int { return rawBytes(t.TableView, p) })
	}),
	storedCount("total_marks", func(t tableRow) int {
		return sumOverParts(t.TableView, func(p engine.PartView) int { return (p.Rows() + part.GranuleRows - 1) / part.GranuleRows })
	}),
	dependents("dependencies_database", func(n engine.Name) string { return n.Database }),
	dependents("dependencies_table", func(n engine.Name) string { return n.Table }),
	count("parts", func(t tableRow) int { return len(t.Parts) }),
	count("active_parts", func(t tableRow) int { return len(t.Parts) }),
	text("comment", func(t tableRow) string { return t.Schema.Comment }),
}

// storedCount is NULL for a table that holds no rows of its own, or has a part that cannot be opened.
func storedCount(name string, get func(tableRow) int) field[tableRow] {
	return optionalCount(name, func(t tableRow) (int, bool) { return get(t), t.Schema.HasRows() && len(t.Damaged) == 0 })
}

func listTables(c Context) (rows []tableRow, err error) {
	views, err := allTables(c)
	fed := viewsBySource(views)
	for _, view := range views {
		row := tableRow{TableView: view, engine: "System", feeds: fed[view.Name]}
		if view.Name.Database != Database {
			definition, err := ddl.Definition(view)
			if err != nil {
				return nil, err
			}
			row.engine, row.create = ddl.EngineName(view.Schema), ast.Format(definition)
			row.storage = storageClauses(*definition)
		}
		rows = append(rows, row)
	}
	return rows, err
}

// storageClauses returns what follows ENGINE = in a definition, on one line.
func storageClauses(definition ast.CreateTable) string {
	definition.Table, definition.Columns, definition.Indexes, definition.Constraints = ast.TableName{Name: "t"}, nil, nil, nil
	definition.Comment, definition.AsSelect = "", nil
	_, clauses, _ := strings.Cut(ast.Format(&definition), "\nENGINE = ")
	return strings.ReplaceAll(clauses, "\n", " ")
}

type columnRow = element[engine.ColumnDef]

var columnFields = elementFields(
	text("name", func(c columnRow) string { return c.value.Name }),
	text("type", func(c columnRow) string { return c.value.Type.String() }),
	count("position", func(c columnRow) int { return c.position + 1 }),
	text("default_kind", func(c columnRow) string { return defaultKind(c.value) }),
	text("default_expression", func(c columnRow) string { return c.value.Default }),
	count("data_compressed_bytes", func(c columnRow) int {
		return sumOverParts(c.table, func(p engine.PartView) int { return p.ColumnBytes(c.value.ID) })
	}),
	count("data_uncompressed_bytes", func(c columnRow) int {
		return sumOverParts(c.table, func(p engine.PartView) int { return p.RawBytes(c.value.ID) })
	}),
	text("comment", func(c columnRow) string { return c.value.Comment }),
	text("statistics", func(c columnRow) string { return c.table.Schema.DescribeStatistics(c.value.Type) }),
	flag("is_in_partition_key", func(c columnRow) bool { return binder.Reads(c.table.Schema.PartitionBy, c.value.Name) }),
	flag("is_in_sorting_key", func(c columnRow) bool { return binder.Reads(c.table.Schema.OrderBy, c.value.Name) }),
	flag("is_in_primary_key", func(c columnRow) bool {
		return binder.Reads(c.table.Schema.OrderBy[:c.table.Schema.PrimaryKey], c.value.Name)
	}),
	blank[columnRow]("is_in_sampling_key", types.UInt8),
	ofType("character_octet_length", func(t *types.Type) (int, bool) { return t.Length, t.Kind == types.KindFixedString }),
	ofType("numeric_precision", func(t *types.Type) (int, bool) { return cmp.Or(t.Precision, 8*t.Bytes()), isExact(t) }),
	ofType("numeric_precision_radix", func(t *types.Type) (int, bool) { return 2 + 8*min(t.Precision, 1), isExact(t) }),
	ofType("numeric_scale", func(t *types.Type) (int, bool) { return t.Scale, isExact(t) }),
	ofType("datetime_precision", func(t *types.Type) (int, bool) { return t.Scale, t.IsTemporal() }),
	text("compression_codec", func(c columnRow) string {
		if len(c.value.Codec) == 0 {
			return ""
		}
		return "CODEC(" + formatCalls(c.value.Codec...) + ")"
	}),
)

// ofType is a measure of a column's type, which is NULL for the types that lack it.
func ofType(name string, measure func(*types.Type) (int, bool)) field[columnRow] {
	return optionalCount(name, func(c columnRow) (int, bool) { return measure(c.value.Type.NotNull()) })
}

func isExact(t *types.Type) bool { return t.IsNumeric() && !t.IsFloat() }

func listColumns(c Context) ([]columnRow, error) {
	return listElements(c, func(t *engine.TableView) []engine.ColumnDef {
		if target, err := c.Snapshot.Resolve(t.Name); err == nil {
			t = target
		}
		return t.Schema.Columns
	})
}

func defaultKind(c engine.ColumnDef) string {
	if c.Default == "" {
		return string(c.Kind)
	}
	return cmp.Or(string(c.Kind), "DEFAULT")
}

func formatCalls(calls ...engine.Call) string {
	texts := make([]string, len(calls))
	for i, call := range calls {
		if texts[i] = call.Name; len(call.Args) > 0 {
			texts[i] += "(" + strings.Join(call.Args, ", ") + ")"
		}
	}
	return strings.Join(texts, ", ")
}

var describeFields = []field[engine.ColumnDef]{
	text("name", func(c engine.ColumnDef) string { return c.Name }),
	text("type", func(c engine.ColumnDef) string { return c.Type.String() }),
	text("default_type", defaultKind),
	text("default_expression", func(c engine.ColumnDef) string { return c.Default }),
	text("comment", func(c engine.ColumnDef) string { return c.Comment }),
	text("codec_expression", func(c engine.ColumnDef) string { return formatCalls(c.Codec...) }),
	text("ttl_expression", func(c engine.ColumnDef) string { return c.TTL }),
}

// Describe returns the answer to DESCRIBE of these columns.
func Describe(columns []engine.ColumnDef) ([]types.Field, column.Block) {
	return header(describeFields), build(describeFields, columns)
}

type indexRow = element[engine.IndexDef]

var indexFields = elementFields(
	text("name", func(i indexRow) string { return i.value.Name }),
	text("type", func(i indexRow) string { return i.value.Type.Name }),
	text("type_full", func(i indexRow) string { return formatCalls(i.value.Type) }),
	text("expr", func(i indexRow) string { return i.value.Expr }),
	count("granularity", func(i indexRow) int { return i.value.Granularity }),
	count("data_compressed_bytes", indexBytes),
	count("data_uncompressed_bytes", indexBytes), // an index is searched as it is stored
	blank[indexRow]("marks_bytes", types.UInt64),
)

func indexBytes(i indexRow) int {
	return sumOverParts(i.table, func(p engine.PartView) int { return p.IndexBytes(i.value.Name) })
}

func listIndexes(c Context) ([]indexRow, error) {
	return listElements(c, func(t *engine.TableView) []engine.IndexDef { return t.Schema.AllIndexes() })
}
