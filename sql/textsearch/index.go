// Package textsearch ties text indexes to tables and queries.
//
// An index does two things. Its definition says what a search of its text means, wherever that stands in
// a query and whether or not the index is built (Resolve). Its files then answer filters, counts and
// rankings without the text (UseIndexes, Ranker). A part that lacks the file is read and tokenized instead.
package textsearch

import (
	"fmt"
	"slices"
	"strings"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/eval"
	"searchd/sql/function/fulltext"
	"searchd/sql/parser"
	"searchd/sql/plan"
)

const indexType = "text"

// Kind returns the engine's declaration of text indexes. Large builds keep files in tempDir.
func Kind(tempDir string) engine.IndexKind {
	return engine.IndexKind{Types: []string{indexType}, Plan: func(s *engine.Schema) (files []engine.IndexFile, _ error) {
		var declared []string
		for _, def := range s.Indexes {
			if !strings.EqualFold(def.Type.Name, indexType) {
				continue
			}
			ix, err := declare(s, def)
			if err == nil && slices.Contains(declared, def.Expr) {
				err = errcode.BadArguments.Errorf("%s has a text index already", def.Expr)
			}
			if err != nil {
				return nil, fmt.Errorf("index %s: %w", def.Name, err)
			}
			declared, files = append(declared, def.Expr), append(files, ix.describeFile(tempDir))
		}
		return files, nil
	}}
}

// index is a text of a table, and how it is analyzed and indexed.
type index struct {
	text
	analyzer  *fulltext.Analyzer
	name      string
	file      string // empty if the text has no index
	positions bool
	options   []string // as declared
}

func indexesOf(s *engine.Schema) (indexes []*index) {
	for _, file := range s.IndexFiles() {
		if ix, ok := file.Detail.(*index); ok {
			indexes = append(indexes, ix)
		}
	}
	return indexes
}

func declare(s *engine.Schema, def engine.IndexDef) (_ *index, err error) {
	ix := &index{analyzer: &fulltext.Analyzer{}, name: def.Name, file: fmt.Sprint("text/", def.ID), positions: true, options: def.Type.Args}
	var q plan.Query
	var stored []plan.StoredColumn
	for _, c := range s.Columns {
		if c.Kind != engine.Alias {
			stored = append(stored, plan.StoredColumn{Column: q.NewColumn(c.Name, c.Type), Source: c.Ref()})
		}
	}
	aliases, err := aliasesRead(s, def.Expr)
	if err != nil {
		return nil, err
	}
	for _, alias := range aliases {
		ix.file += "/" + ast.Format(alias) // a file that was built under another definition is not this one
	}
	expr, err := bind(def.Expr, columnsOf(stored), &q, aliases...)
	if err != nil {
		return nil, err
	}
	if err := fulltext.CheckText(expr.ResultType()); err != nil {
		return nil, errcode.BadArguments.Errorf("%w", err)
	}
	if ix.text, err = newText(expr, stored); err != nil {
		return nil, err
	}
	for _, arg := range def.Type.Args {
		if err := ix.setOption(arg, def.Expr); err != nil {
			return nil, err
		}
	}
	if ix.analyzer.Tokenizer == nil {
		return nil, errcode.BadArguments.Errorf("a text index needs a tokenizer, as in text(tokenizer = words)")
	}
	ix.positions = ix.positions && ix.analyzer.Tokenizer.HasPhrases()
	return ix, nil
}

// aliasesRead returns the definitions of the ALIAS columns that an expression reads, directly or through each other.
func aliasesRead(s *engine.Schema, expression string) (aliases []ast.Expr, _ error) {
	readers, unread := []string{expression}, slices.Clone(s.Columns)
	for {
		at := slices.IndexFunc(unread, func(c engine.ColumnDef) bool { return c.Kind == engine.Alias && binder.Reads(readers, c.Name) })
		if at < 0 {
			return aliases, nil
		}
		c := unread[at]
		e, err := parser.ParseExpr(c.Default)
		if err != nil {
			return nil, err
		}
		aliases = append(aliases, &ast.Aliased{Name: c.Name, Expr: ast.NewCast(e, ast.Type(c.Type.String()))})
		readers, unread = append(readers, c.Default), slices.Delete(unread, at, at+1)
	}
}

func (ix *index) setOption(arg, indexed string) error {
	e, err := parser.ParseExpr(arg)
	option, ok := e.(*ast.Call)
	if err != nil || !ok || option.Name != "equals" {
		return errcode.BadArguments.Errorf("the argument %s is not of the form name = value", arg)
	}
	switch name, value := ast.Format(option.Args[0]), option.Args[1]; name {
	case "tokenizer":
		ix.analyzer.Tokenizer, err = fulltext.ParseTokenizer(value)
	case "preprocessor":
		ix.analyzer.Before, err = newProcessor(name, ast.Format(value), indexed)
	case "postprocessor":
		ix.analyzer.After, err = newProcessor(name, ast.Format(value), indexed)
	case "support_phrase_search":
		ix.positions = !slices.Contains([]string{"0", "false"}, ast.Format(value))
	case "dictionary_block_size", "dictionary_block_frontcoding_compression", "posting_list_block_size", "posting_list_codec":
		// These tune ClickHouse's storage.
	default:
		err = errcode.BadArguments.Errorf("a text index has no option %s", name)
	}
	return err
}

// newProcessor compiles an expression in which the indexed one stands for a string.
func newProcessor(name, expression, indexed string) (fulltext.Processor, error) {
	var q plan.Query
	input := []plan.Column{q.NewColumn(strings.Trim(indexed, "`"), types.String)}
	if parsed, _ := parser.ParseExpr(indexed); !isName(parsed) {
		input[0].Name = "_text"
		expression = strings.ReplaceAll(expression, indexed, input[0].Name)
	}
	expr, err := bind(expression, input, &q)
	if err != nil {
		return nil, errcode.IncorrectQuery.Errorf("the %s may read only %s: %w", name, indexed, err)
	}
	if _, isCall := expr.(*plan.Call); !isCall || !expr.ResultType().Plain().IsString() || plan.IsVolatile(expr) {
		return nil, errcode.IncorrectQuery.Errorf("the %s must be a repeatable function of %s that gives a string", name, indexed)
	}
	program, err := eval.Compile([]plan.Expr{expr}, input)
	return func(texts *column.Strings) (*column.Strings, error) {
		results, err := program.Run(column.Block{Columns: []column.Column{texts}, Rows: texts.Len()})
		if err != nil {
			return nil, err
		}
		return column.Flatten(results[0]).(*column.Strings), nil
	}, err
}

func isName(e ast.Expr) bool {
	_, ok := e.(*ast.Ident)
	return ok
}

func bind(sql string, columns []plan.Column, q *plan.Query, aliases ...ast.Expr) (plan.Expr, error) {
	parsed, err := parser.ParseExpr(sql)
	if err != nil {
		return nil, err
	}
	exprs := []ast.Expr{parsed}
	if len(aliases) > 0 { // in one expression, they may use each other in any order
		exprs = []ast.Expr{ast.NewCall("tuple", aliases...), parsed}
	}
	bound, err := binder.Exprs(&binder.Env{}, exprs, columns, q)
	if err != nil {
		return nil, err
	}
	return bound[len(bound)-1], nil
}

func columnsOf(stored []plan.StoredColumn) (columns []plan.Column) {
	for _, c := range stored {
		columns = append(columns, c.Column)
	}
	return columns
}
