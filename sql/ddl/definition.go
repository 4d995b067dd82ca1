package ddl

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"searchd/engine"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/parser"
)

// Definition returns the statement that creates an empty table equal to the given one.
func Definition(table *engine.TableView) (*ast.CreateTable, error) {
	var r reader
	schema := table.Schema
	s := &ast.CreateTable{
		Table:   ast.TableName{Database: table.Name.Database, Name: table.Name.Table},
		Comment: schema.Comment,
	}
	for _, c := range schema.Columns {
		s.Columns = append(s.Columns, r.column(c))
	}
	for _, index := range schema.Indexes {
		s.Indexes = append(s.Indexes, ast.IndexDef{
			Name: index.Name, Expr: r.expr(index.Expr), Type: r.call(index.Type), Granularity: uint64(index.Granularity),
		})
	}
	for _, c := range schema.Constraints {
		s.Constraints = append(s.Constraints, ast.Constraint{Name: c.Name, Check: r.expr(c.Check)})
	}
	r.storage(s, schema)
	if schema.View.Query != "" && r.err == nil {
		s.AsSelect, r.err = binder.ParseQuery(schema.View.Query)
		s.Object = ast.MaterializedView
	}
	if schema.Engine.Name == engine.ViewEngine {
		s.Object, s.Engine = ast.View, nil
	} else if s.AsSelect != nil && !schema.HasRows() {
		s.To, s.Engine, s.OrderBy = &ast.TableName{Database: schema.Target.Database, Name: schema.Target.Table}, nil, nil
	}
	return s, r.err
}

// storage fills in the engine and its clauses.
func (r *reader) storage(s *ast.CreateTable, schema *engine.Schema) {
	if s.Engine = engineCall(schema); len(schema.OrderBy) > 0 || strings.HasSuffix(s.Engine.Name, Engine) {
		s.OrderBy, s.Descending = r.key(schema.OrderBy), schema.Descending
	}
	if schema.External {
		s.Engine = r.call(schema.Engine)
	}
	if len(schema.PartitionBy) > 0 {
		s.PartitionBy = r.key(schema.PartitionBy)
	}
	for _, rule := range schema.TTL {
		s.TTL = append(s.TTL, ast.TTLRule{At: r.expr(rule.At), Where: r.expr(rule.Where)})
	}
	if schema.PrimaryKey < len(schema.OrderBy) {
		s.PrimaryKey = r.key(schema.OrderBy[:schema.PrimaryKey])
	}
	if len(schema.UniqueKey) > 0 {
		names := make([]string, len(schema.UniqueKey))
		for i, name := range schema.UniqueKey {
			names[i] = ast.QuoteIdent(name)
		}
		s.UniqueKey = r.key(names)
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Settings)) {
		s.TableSettings = append(s.TableSettings, ast.Setting{Name: name, Value: settingValue(schema.Settings[name])})
	}
}

func settingValue(text string) ast.Expr {
	if n, err := strconv.ParseUint(text, 10, 64); err == nil && strconv.FormatUint(n, 10) == text {
		return ast.NewUint(n)
	}
	return ast.NewString(text)
}

// reader parses the texts of a schema, and keeps the first error.
type reader struct{ err error }

// expr returns nil for no text.
func (r *reader) expr(text string) (e ast.Expr) {
	if text != "" && r.err == nil {
		e, r.err = parser.ParseExpr(text)
	}
	return e
}

func (r *reader) call(c engine.Call) *ast.Call {
	call := ast.NewCall(c.Name)
	for _, arg := range c.Args {
		call.Args = append(call.Args, r.expr(arg))
	}
	return call
}

func (r *reader) key(texts []string) ast.Expr {
	tuple := r.call(engine.Call{Name: "tuple", Args: texts})
	if len(texts) == 1 && len(ast.KeyParts(tuple.Args[0])) == 1 {
		return tuple.Args[0]
	}
	return tuple
}

func (r *reader) column(c engine.ColumnDef) ast.ColumnDef {
	def := ast.ColumnDef{Name: c.Name, Type: ast.Type(c.Type.String()), Default: r.expr(c.Default), Kind: string(c.Kind), TTL: r.expr(c.TTL)}
	if c.Comment != "" {
		def.Comment = &c.Comment
	}
	for _, codec := range c.Codec {
		def.Codecs = append(def.Codecs, r.call(codec))
	}
	return def
}
