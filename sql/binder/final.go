package binder

import (
	"slices"
	"strconv"
	"strings"

	"searchd/engine"
	"searchd/engine/types"
	"searchd/sql/ast"
	"searchd/sql/parser"
)

// Folds reports whether a table's engine combines the rows that share a sorting key.
func Folds(schema *engine.Schema) bool {
	return schema.Engine.Name == engine.SummingEngine || schema.Engine.Name == engine.AggregatingEngine
}

// Reads reports whether any of the stored expressions reads the column.
func Reads(texts []string, columnName string) bool {
	return slices.ContainsFunc(texts, func(text string) (found bool) {
		if e, err := parser.ParseExpr(text); err == nil {
			EachUse(e, columnName, func(*ast.Ident) { found = true })
		}
		return found
	})
}

// EachUse calls visit for each name in e that means the column or a part of it.
func EachUse(e ast.Expr, columnName string, visit func(*ast.Ident)) {
	ast.Walk(e, func(e ast.Expr) bool {
		switch e := e.(type) {
		case *ast.Ident:
			if e.Parts[0] == columnName || strings.Join(e.Parts, ".") == columnName {
				visit(e)
			}
		case *ast.Lambda:
			return !slices.Contains(e.Params, columnName)
		}
		return true
	})
}

// Kept returns the columns whose values a table keeps.
func Kept(schema *engine.Schema) []engine.ColumnDef {
	return slices.DeleteFunc(slices.Clone(schema.Columns), func(c engine.ColumnDef) bool { return c.Kind == engine.Alias || c.Kind == engine.Ephemeral })
}

// SelectFrom returns SELECT columns FROM table.
func SelectFrom(table engine.Name, columns []engine.ColumnDef) *ast.Select {
	sel := &ast.Select{From: &ast.Table{TableName: ast.TableName{Database: table.Database, Name: table.Table}}}
	for _, c := range columns {
		sel.Columns = append(sel.Columns, ast.NewIdent(c.Name))
	}
	return sel
}

// spansPartitions reports whether rows of one sorting key can lie in different partitions.
func spansPartitions(schema *engine.Schema) bool {
	return slices.ContainsFunc(schema.PartitionBy, func(text string) bool {
		return !slices.Contains(schema.OrderBy, text) && slices.ContainsFunc(schema.Columns, func(c engine.ColumnDef) bool {
			return Reads([]string{text}, c.Name) && !slices.Contains(schema.OrderBy, ast.QuoteIdent(c.Name))
		})
	})
}

func differsWhenFinal(schema *engine.Schema) bool {
	return Folds(schema) || schema.Engine.Name == engine.ReplacingEngine && (len(schema.Engine.Args) > 1 || spansPartitions(schema))
}

func (s *scope) final(table *engine.TableView) (relation, error) {
	key, across := table.Schema.OrderBy, spansPartitions(table.Schema)
	if s.settings.FinalWithinPartitions {
		key, across = slices.Concat(table.Schema.PartitionBy, key), false
	}
	build := func() (*ast.Select, error) { return latestRows(table, across) }
	if Folds(table.Schema) {
		build = func() (*ast.Select, error) { return FoldedRows(table, key) }
	}
	sel, err := build()
	if err != nil {
		return relation{}, err
	}
	r, err := s.inline(ast.NewQuery(sel), func(env *Env) { env.Raw, env.Virtual = true, across })
	if err != nil {
		return relation{}, err
	}
	for i, c := range Kept(table.Schema) {
		r.columns[i].name = c.Name
	}
	if r, err = s.conform(r, table.Schema.Fields()); err != nil {
		return relation{}, err
	}
	return s.withComputed(table, r)
}

// latestRows selects the kept columns of a ReplacingMergeTree. Within a partition, commits have replaced rows already.
func latestRows(table *engine.TableView, acrossPartitions bool) (*ast.Select, error) {
	schema, args := table.Schema, table.Schema.Engine.Args
	sel := SelectFrom(table.Name, Kept(schema))
	if acrossPartitions {
		key, err := ParseAll(schema.OrderBy)
		if err != nil {
			return nil, err
		}
		for _, name := range slices.Concat(args[:min(1, len(args))], []string{"_block_number"}) {
			sel.OrderBy = append(sel.OrderBy, ast.Order{Expr: ast.NewIdent(name), Desc: true})
		}
		sel.LimitBy = &ast.LimitBy{Limit: ast.NewUint(1), By: key}
		sel = &ast.Select{Columns: sel.Columns, From: &ast.DerivedTable{Query: ast.NewQuery(sel)}}
	}
	if len(args) > 1 {
		sel.Where = ast.NewCall("not", ast.NewIdent(args[1]))
	}
	return sel, nil
}

// FoldedRows selects the kept columns of a table that Folds, with a row for each value of key.
func FoldedRows(table *engine.TableView, key []string) (_ *ast.Select, err error) {
	sel := SelectFrom(table.Name, nil)
	if sel.GroupBy, err = ParseAll(key); err != nil {
		return nil, err
	}
	nonZero, hasMap := ast.NewCall("or", ast.NewBool(false)), false
	for _, c := range Kept(table.Schema) {
		var e ast.Expr = ast.NewIdent(c.Name)
		switch {
		case slices.Contains(key, ast.Format(e)):
		case c.Type.Function != "":
			if e, err = mergeOf(c.Type, e); err != nil {
				return nil, err
			}
		case len(summedMap(table.Schema, c)) > 0:
			e = sumOfMap(summedMap(table.Schema, c), c)
			hasMap = true
		case isSummed(table.Schema, c):
			e = ast.NewCast(ast.NewCall("sum", e), ast.Type(c.Type.Plain().String()))
			keeps := ast.NewCall("notEquals", e, ast.NewUint(0))
			if c.Type.Plain().IsNullable() { // its zero is NULL
				keeps = ast.NewCall("isNotNull", e)
			}
			nonZero.Args = append(nonZero.Args, keeps)
		default:
			e = ast.NewCall("any", e)
		}
		sel.Columns = append(sel.Columns, e)
	}
	// A row whose sums are all zero goes, unless it has aggregate states or a map.
	if len(nonZero.Args) > 1 && !hasMap && !slices.ContainsFunc(table.Schema.Columns, func(c engine.ColumnDef) bool { return c.Type.Function != "" }) {
		sel.Having = nonZero
	}
	return sel, nil
}

func isSummed(schema *engine.Schema, c engine.ColumnDef) bool {
	return schema.Engine.Name == engine.SummingEngine && c.Type.Plain().NotNull().IsNumeric() &&
		(len(schema.Engine.Args) == 0 || slices.Contains(schema.Engine.Args, c.Name)) &&
		!Reads(schema.OrderBy, c.Name) && !Reads(schema.PartitionBy, c.Name)
}

// summedMap returns the fields of the Nested column that c is one of, if a SummingMergeTree takes that for a
// map: its name ends in Map, and its first field holds the keys of the numbers in the others.
func summedMap(schema *engine.Schema, c engine.ColumnDef) []engine.ColumnDef {
	nested, _, dotted := strings.Cut(c.Name, ".")
	if schema.Engine.Name != engine.SummingEngine || !dotted || !strings.HasSuffix(nested, "Map") {
		return nil
	}
	fields := slices.DeleteFunc(Kept(schema), func(f engine.ColumnDef) bool {
		return !strings.HasPrefix(f.Name, nested+".") || f.Type.Kind != types.KindArray
	})
	if len(fields) < 2 || slices.ContainsFunc(fields[1:], func(f engine.ColumnDef) bool { return !f.Type.Elem.IsNumeric() && !namesKey(f) }) {
		return nil
	}
	return fields
}

func namesKey(c engine.ColumnDef) bool {
	return strings.HasSuffix(c.Name, "ID") || strings.HasSuffix(c.Name, "Key") || strings.HasSuffix(c.Name, "Type")
}

// IsSecondMapKey reports whether ClickHouse would take c, by its name, for a further key of a summed map.
func IsSecondMapKey(schema *engine.Schema, c engine.ColumnDef) bool {
	fields := summedMap(schema, c)
	return fields != nil && fields[0].Name != c.Name && namesKey(c)
}

// sumOfMap returns one field of the sum of such a map, without the keys whose sums are all zero.
func sumOfMap(fields []engine.ColumnDef, c engine.ColumnDef) ast.Expr {
	sum, nonZero, place := ast.NewCall("sumMap"), ast.NewCall("or", ast.NewBool(false)), 0
	kept := &ast.Lambda{Params: []string{"x"}, Body: nonZero}
	var sums []ast.Expr
	for i, f := range fields {
		sum.Args = append(sum.Args, ast.NewIdent(f.Name))
		sums = append(sums, ast.NewCast(ast.NewCall("tupleElement", sum, ast.NewUint(uint64(i+1))), ast.Type(f.Type.String())))
		if f.Name == c.Name {
			place = i
		}
		if name := "sum" + strconv.Itoa(i); i > 0 {
			kept.Params, nonZero.Args = append(kept.Params, name), append(nonZero.Args, ast.NewCall("notEquals", ast.NewIdent(name), ast.NewUint(0)))
		}
	}
	return ast.NewCall("arrayFilter", append([]ast.Expr{kept, sums[place]}, sums[1:]...)...)
}

// mergeOf returns the call that combines the values of an AggregateFunction or a SimpleAggregateFunction.
func mergeOf(t *types.Type, values ast.Expr) (ast.Expr, error) {
	declared, err := parser.ParseExpr(t.Function)
	call := ast.NewCall(t.Function, values)
	if withParams, ok := declared.(*ast.Call); ok {
		call.Name, call.Params = withParams.Name, withParams.Args
	}
	if t.Kind == types.KindAggregateFunction {
		call.Name += "MergeState"
	}
	return call, err
}
