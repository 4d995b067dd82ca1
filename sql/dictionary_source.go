package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/loaders"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/dictionary"
	"searchd/sql/parser"
)

// sourceOptions lists the options of each kind of source. The first is needed, unless there is a QUERY.
var sourceOptions = map[string][]string{
	"CLICKHOUSE": {"TABLE", "DB", "WHERE", "QUERY"},
	"FILE":       {"PATH", "FORMAT"},
	"HTTP":       {"URL", "FORMAT"},
}

// dictionarySource turns SOURCE(...) into queries, which run read-only under the default settings.
func (e *Engine) dictionarySource(s *ast.CreateDictionary, keys, columns []types.Field) (dictionary.Source, error) {
	options := optionsOf(s.Source.Options)
	declared, _ := fieldsOf(s.Columns) // columns were made from them
	rows, err := sourceRows(s.Source.Name, options, declared)
	if err != nil {
		return nil, err
	}
	if len(parser.Secrets(ast.Format(rows))) > 0 { // inside a string, SHOW CREATE could not hide them
		return nil, errcode.BadArguments.Errorf("a dictionary's source cannot hold passwords or keys; create a table that has them, and name that")
	}
	const wanted = "_wanted_keys"
	all := ast.Select{From: &ast.DerivedTable{Query: rows}}
	for _, c := range columns {
		all.Columns = append(all.Columns, ast.NewCall("accurateCast", ast.NewIdent(c.Name), ast.NewString(c.Type.String())))
	}
	some, key := all, ast.Expr(ast.NewIdent(keys[0].Name))
	if len(keys) > 1 {
		key = ast.NewCall("tuple", identifiers(types.Names(keys))...)
	}
	some.Where = ast.NewCall("in", key, &ast.Subquery{Query: selectAll(&ast.Table{TableName: ast.TableName{Name: wanted}})})
	return func(ctx context.Context, asked *column.Block) (column.Block, error) {
		session, request := e.NewSession("default"), Request{Statement: ast.NewQuery(&all)}
		session.Database, session.Settings.Readonly = cmp.Or(options["DB"], s.Table.Database), 2
		if asked != nil {
			var data strings.Builder
			writer, err := loaders.NewWriter("RowBinary", &data, keys, loaders.WriteOptions{})
			if err != nil {
				return column.Block{}, err
			}
			if err := cmp.Or(writer.Write(*asked), writer.Close(loaders.Statistics{})); err != nil {
				return column.Block{}, err
			}
			request.Statement = ast.NewQuery(&some)
			request.Attached = map[string]binder.Attachment{wanted: {Format: "RowBinary", Structure: structureOf(keys), Data: data.String()}}
		}
		rows, err := session.collect(ctx, request, columns)
		if errors.Is(err, errcode.CannotInsertNullInOrdinaryColumn) {
			err = fmt.Errorf("%w: declare the attribute Nullable, or leave such rows out with WHERE", err)
		}
		return rows, err
	}, nil
}

func sourceRows(kind string, options map[string]string, declared []types.Field) (_ *ast.Query, err error) {
	known := sourceOptions[kind]
	if known == nil {
		return nil, errcode.NotImplemented.Errorf("the source %s is not supported; use CLICKHOUSE, FILE or HTTP", kind)
	}
	for name := range options {
		if !slices.Contains(known, name) {
			return nil, errcode.NotImplemented.Errorf("the source %s does not support %s", kind, name)
		}
	}
	place := options[known[0]]
	if (place == "") == (options["QUERY"] == "") {
		return nil, errcode.BadArguments.Errorf("the source %s needs %s, or for CLICKHOUSE a QUERY in its place", kind, known[0])
	}
	rows := &ast.Select{Columns: identifiers(types.Names(declared))}
	switch {
	case kind != "CLICKHOUSE":
		function := map[string]string{"FILE": "file", "HTTP": "url"}[kind]
		rows.From = &ast.TableFunction{Call: ast.NewCall(function, ast.NewString(place), ast.NewString(cmp.Or(options["FORMAT"], "auto")), ast.NewString(structureOf(declared)))}
	case place != "":
		rows.From = tableNamed(engine.Name{Table: place})
	default:
		query, err := binder.ParseQuery(options["QUERY"])
		if err != nil {
			return nil, err
		}
		rows.From = &ast.DerivedTable{Query: query}
	}
	if options["WHERE"] != "" {
		rows.Where, err = parser.ParseExpr(options["WHERE"])
	}
	return ast.NewQuery(rows), err
}

func identifiers(names []string) (all []ast.Expr) {
	for _, name := range names {
		all = append(all, ast.NewIdent(name))
	}
	return all
}

// structureOf undoes binder.Structure.
func structureOf(fields []types.Field) string {
	parts := make([]string, len(fields))
	for i, f := range fields {
		parts[i] = ast.QuoteIdent(f.Name) + " " + f.Type.String()
	}
	return strings.Join(parts, ", ")
}
