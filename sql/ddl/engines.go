package ddl

import (
	"cmp"
	"slices"
	"strings"

	"searchd/engine"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/suggest"
	"searchd/sql/ast"
	"searchd/sql/binder"
)

// Engine is the name of the default table engine.
const Engine = "MergeTree"

// TableEngine describes a table engine.
type TableEngine struct{ Name, Doc string }

// Engines returns the table engines.
func Engines() []TableEngine {
	const plain = "A MergeTree without a sorting key. Its rows survive a restart."
	return []TableEngine{
		{Engine, "Keeps rows in sorted, immutable parts."},
		{engine.ReplacingEngine, "Keeps one row for each sorting key: the last, or that of the greatest version."},
		{engine.SummingEngine, "Adds up the numbers of rows that share a sorting key."},
		{engine.AggregatingEngine, "Merges the aggregate states of rows that share a sorting key."},
		{"Memory", plain}, {"Log", plain}, {"TinyLog", plain}, {"StripeLog", plain},
		{engine.NullEngine, "Discards rows, once its materialized views have seen them."},
		{engine.MergeEngine, "Reads as one all the tables whose names match a regular expression."},
		{engine.AliasEngine, "A second name for a table."},
	}
}

// otherEngines are ClickHouse's, beside the variants of MergeTree.
var otherEngines = strings.Fields(`Buffer Dictionary Distributed EmbeddedRocksDB File GenerateRandom Iceberg Join
	Kafka KeeperMap MySQL PostgreSQL S3 Set URL View`)

// EngineName returns what system.tables calls a table's engine.
func EngineName(schema *engine.Schema) string {
	if schema.View.Source != (engine.Name{}) {
		return "MaterializedView"
	}
	return cmp.Or(schema.Engine.Name, Engine)
}

// newEngine leaves the arguments of Merge and Alias to the caller, which knows the database.
func newEngine(call *ast.Call) (def engine.Call, err error) {
	if call == nil || call.Name == Engine && len(call.Args) == 0 {
		return def, nil
	}
	var known []string
	for _, e := range Engines() {
		known = append(known, e.Name)
	}
	switch def.Name = call.Name; {
	case def.Name == engine.MergeEngine || def.Name == engine.AliasEngine:
	case def.Name == engine.ReplacingEngine && len(call.Args) <= 2:
		def.Args, err = columnNames(call.Args, def.Name)
	case def.Name == engine.SummingEngine && len(call.Args) == 1:
		def.Args, err = columnNames(ast.KeyParts(call.Args[0]), def.Name)
	case slices.Contains(known, def.Name):
		if len(call.Args) > 0 {
			err = errcode.BadArguments.Errorf("the engine %s has too many arguments; use ORDER BY and SETTINGS", def.Name)
		}
	case strings.HasSuffix(def.Name, Engine) || slices.Contains(otherEngines, def.Name):
		err = errcode.NotImplemented.Errorf("the engine %s is not supported; use %s", def.Name, Engine)
	default:
		err = errcode.UnknownStorage.Errorf("unknown table engine %s%s", def.Name, suggest.Hint(def.Name, known))
	}
	return def, err
}

func columnNames(exprs []ast.Expr, clause string) (list []string, err error) {
	for _, e := range exprs {
		id, ok := e.(*ast.Ident)
		if !ok {
			return nil, errcode.BadArguments.Errorf("%s takes column names, not %s", clause, ast.Format(e))
		}
		list = append(list, strings.Join(id.Parts, "."))
	}
	return list, nil
}

// checkEngineColumns checks the columns that the engine's arguments name.
func checkEngineColumns(schema *engine.Schema) error {
	if !schema.HasRows() {
		return nil
	}
	name := schema.Engine.Name
	if strings.HasSuffix(name, Engine) && len(schema.OrderBy) == 0 {
		return errcode.BadArguments.Errorf("a %s needs an ORDER BY, or all its rows would become one", name)
	}
	if name == engine.SummingEngine && slices.ContainsFunc(schema.Columns, func(c engine.ColumnDef) bool { return binder.IsSecondMapKey(schema, c) }) {
		return errcode.NotImplemented.Errorf("summing a Nested column named ...Map by more than one key is not supported")
	}
	for i, arg := range schema.Engine.Args {
		c := schema.Column(arg)
		if c == nil || c.Kind == engine.Alias || c.Kind == engine.Ephemeral {
			return noColumn(arg)
		}
		fits := c.Type.Plain().NotNull().IsNumeric()
		if name == engine.ReplacingEngine && i == 0 {
			fits = c.Type.IsInteger() || c.Type.IsWideInteger() || isTime(c.Type)
		} else if name == engine.ReplacingEngine {
			fits = c.Type.Kind == types.KindUInt8 || c.Type.Kind == types.KindBool
		}
		if !fits {
			return errcode.BadTypeOfField.Errorf("column %s of type %s cannot be argument %d of %s", ast.QuoteIdent(arg), c.Type, i+1, name)
		}
	}
	return nil
}

func isTime(t *types.Type) bool {
	return t.IsDate() || t.Kind == types.KindDateTime || t.Kind == types.KindDateTime64
}

// engineCall is the ENGINE clause of a schema.
func engineCall(schema *engine.Schema) *ast.Call {
	call, args := ast.NewCall(cmp.Or(schema.Engine.Name, Engine)), schema.Engine.Args
	if call.Name == engine.AliasEngine {
		args = []string{schema.Target.Database, schema.Target.Table}
	}
	for _, arg := range args {
		if schema.HasRows() {
			call.Args = append(call.Args, ast.NewIdent(arg))
		} else {
			call.Args = append(call.Args, ast.NewString(arg))
		}
	}
	if call.Name == engine.SummingEngine && len(args) > 1 {
		call.Args = []ast.Expr{ast.NewCall("tuple", call.Args...)}
	}
	return call
}
