package binder

import (
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/loaders"
	"searchd/sql/ast"
	"searchd/sql/plan"
)

// foreignTableFunctions are ClickHouse's, and are refused as unsupported rather than unknown.
var foreignTableFunctions = strings.Fields(`azureBlobStorage cluster deltaLake file gcs generateRandom
	iceberg input mysql postgresql remote remoteSecure s3 url`)

// generated binds the table functions that make rows of their arguments alone.
func (s *scope) generated(call *ast.Call) (relation, error) {
	name, args := call.Name, call.Args
	if err := s.declareAliases(call); err != nil {
		return relation{}, err
	}
	if s.env.Outside != nil && s.env.Outside.HasFunction(name) {
		return s.externalFunction(call)
	}
	switch strings.ToLower(name) {
	case "numbers", "numbers_mt":
		return s.numbersFunction(args)
	case "generate_series", "generateseries":
		return s.series(args)
	case "zeros", "zeros_mt":
		return s.zeros(args)
	case "values":
		return s.values(args)
	case "format":
		return s.formatted(args)
	case "view":
		if len(args) == 1 {
			if sub, ok := args[0].(*ast.Subquery); ok {
				return s.union(sub.Query, s.query)
			}
		}
		return relation{}, errcode.BadArguments.Errorf("the table function view takes one SELECT")
	}
	if slices.ContainsFunc(foreignTableFunctions, func(known string) bool { return strings.EqualFold(known, name) }) {
		return relation{}, errcode.NotImplemented.Errorf("the table function %s is not supported", name)
	}
	return relation{}, errcode.UnknownFunction.Errorf("unknown table function %s", name)
}

// counts returns the values of the arguments of a table function that takes whole numbers.
func (s *scope) counts(function string, args []ast.Expr, least, most int) (counts []uint64, err error) {
	if len(args) < least || len(args) > most {
		return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("the table function %s takes %d to %d arguments, not %d", function, least, most, len(args))
	}
	counts = make([]uint64, len(args))
	for i := 0; i < len(args) && err == nil; i++ {
		counts[i], err = s.rowCount(args[i], "an argument of "+function)
	}
	return counts, err
}

// numbersFunction is numbers([[start,] length[, step]]).
func (s *scope) numbersFunction(args []ast.Expr) (relation, error) {
	n, err := s.counts("numbers", args, 0, 3)
	switch {
	case err != nil:
		return relation{}, err
	case len(n) == 0:
		return s.progression("number", 0, math.MaxUint64, 1)
	case len(n) == 1:
		return s.progression("number", 0, n[0], 1)
	}
	return s.progression("number", n[0], n[1], append(n, 1)[2])
}

// series is generate_series(first, last[, step]).
func (s *scope) series(args []ast.Expr) (relation, error) {
	n, err := s.counts("generate_series", args, 2, 3)
	if err != nil {
		return relation{}, err
	}
	var length uint64
	if n[1] >= n[0] {
		length = min(n[1]-n[0], math.MaxUint64-1) + 1
	}
	return s.progression("generate_series", n[0], length, append(n, 1)[2])
}

// progression yields every step-th of length numbers from start.
func (s *scope) progression(name string, start, length, step uint64) (relation, error) {
	node := &plan.Numbers{Column: s.query.NewColumn(name, types.UInt64), Start: start, Count: length}
	if step == 0 {
		return relation{}, errcode.BadArguments.Errorf("the step of a series must be positive")
	}
	if step == 1 {
		return relationOf(node), nil
	}
	node.Start, node.Count = 0, length/step+min(length%step, 1)
	e, err := s.apply("multiply", &plan.Ref{Column: node.Column}, number(types.UInt64, step))
	if err == nil {
		e, err = s.apply("plus", e, number(types.UInt64, start))
	}
	if err != nil {
		return relation{}, err
	}
	project := &plan.Project{Input: node}
	project.Yield(s.query, name, e)
	return relationOf(project), nil
}

func relationOf(node plan.Node) relation {
	return relation{node: node, columns: sourceColumns(node.Outputs(), qualifier{})}
}

func (s *scope) zeros(args []ast.Expr) (relation, error) {
	n, err := s.counts("zeros", args, 0, 1)
	if err != nil {
		return relation{}, err
	}
	project := &plan.Project{Input: &plan.Numbers{Column: s.query.NewColumn("number", types.UInt64), Count: append(n, math.MaxUint64)[0]}}
	project.Yield(s.query, "zero", number(types.UInt8, uint8(0)))
	return relationOf(project), nil
}

// structure reads a list of columns such as 'a UInt8, b String'.
func structure(text string) ([]types.Field, error) {
	t, err := types.Parse("Tuple(" + text + ")")
	if err != nil {
		return nil, err
	}
	if len(t.Fields) == 0 || t.Fields[0].Name == "" {
		return nil, errcode.BadArguments.Errorf("a structure is a list of names and types, such as 'a UInt8, b String'")
	}
	return t.Fields, nil
}

// values is values(['structure',] row, ...), where a row of several columns is a tuple.
func (s *scope) values(args []ast.Expr) (relation, error) {
	var header []types.Field
	if len(args) == 0 {
		return relation{}, errcode.NumberOfArgumentsDoesntMatch.Errorf("the table function values needs a row")
	}
	if l, ok := args[0].(*ast.Literal); ok && l.Kind == ast.StringLiteral && len(args) > 1 {
		if fields, err := structure(l.Str); err == nil {
			header, args = fields, args[1:]
		}
	}
	rows := make([][]*plan.Const, len(args))
	for i, arg := range args {
		row, err := s.constant(arg, "a row of values")
		if err != nil {
			return relation{}, err
		}
		rows[i] = cellsOf(row, header)
		if len(rows[i]) != len(rows[0]) || header != nil && len(rows[i]) != len(header) {
			return relation{}, errcode.BadArguments.Errorf("row %d of values has the wrong number of columns, %d", i+1, len(rows[i]))
		}
	}
	var err error
	if header == nil {
		if header, err = inferHeader(rows); err != nil {
			return relation{}, err
		}
	}
	block, err := blockOf(header, rows)
	return s.prepared("values", header, block), err
}

func cellsOf(row *plan.Const, header []types.Field) []*plan.Const {
	if row.Type.Kind != types.KindTuple || len(row.Type.Fields) == 0 || len(header) == 1 && header[0].Type.Kind == types.KindTuple {
		return []*plan.Const{row}
	}
	cells := make([]*plan.Const, len(row.Type.Fields))
	for i, field := range row.Type.Fields {
		cells[i] = &plan.Const{Type: field.Type, Value: row.Value.(*column.Tuple).Fields[i]}
	}
	return cells
}

func inferHeader(rows [][]*plan.Const) ([]types.Field, error) {
	header, each := make([]types.Field, len(rows[0])), make([]*types.Type, len(rows))
	for i := range header {
		for j, row := range rows {
			each[j] = row[i].Type
		}
		common, err := types.Common(each...)
		if err != nil {
			return nil, err
		}
		header[i] = types.Field{Name: "c" + strconv.Itoa(i+1), Type: common}
	}
	return header, nil
}

func blockOf(header []types.Field, rows [][]*plan.Const) (column.Block, error) {
	block := column.Block{Rows: len(rows)}
	for i, field := range header {
		values := column.New(field.Type)
		for _, row := range rows {
			exact, err := convert.NewExact(row[i].Type, field.Type)
			if err != nil {
				return block, err
			}
			value, err := exact(row[i].Value)
			if err != nil {
				return block, err
			}
			values.Append(value)
		}
		block.Columns = append(block.Columns, values)
	}
	return block, nil
}

// prepared returns the relation of rows that are at hand.
func (s *scope) prepared(name string, header []types.Field, block column.Block) relation {
	columns := make([]plan.Column, len(header))
	for i, field := range header {
		columns[i] = s.query.NewColumn(field.Name, field.Type)
	}
	return relationOf(plan.NewSource(name, columns, block))
}

// formatted is format(Name, ['structure',] 'data').
func (s *scope) formatted(args []ast.Expr) (_ relation, err error) {
	if len(args) < 2 || len(args) > 3 {
		return relation{}, errcode.NumberOfArgumentsDoesntMatch.Errorf("the table function format takes a format, an optional structure, and data")
	}
	texts := make([]string, len(args))
	for i := 0; i < len(args) && err == nil; i++ {
		if id, ok := args[i].(*ast.Ident); ok && i == 0 {
			texts[i] = ast.ColumnName(id)
		} else {
			texts[i], err = s.constantText(args[i], "an argument of format")
		}
	}
	var options loaders.ReadOptions
	if err == nil {
		options, err = ReadOptions(s.settings)
	}
	options.MaxBytes = maxConstantBytes
	if len(texts) == 3 && texts[1] != "auto" && err == nil {
		options.Columns, err = structure(texts[1])
	}
	if err != nil {
		return relation{}, err
	}
	reader, err := loaders.NewReader(texts[0], strings.NewReader(texts[len(texts)-1]), options)
	if err != nil {
		return relation{}, err
	}
	block, err := s.readAll(reader)
	return s.prepared("format", reader.Header(), block), errors.Join(err, reader.Close())
}

func (s *scope) readAll(reader loaders.Reader) (all column.Block, _ error) {
	for _, field := range reader.Header() {
		all.Columns = append(all.Columns, column.New(field.Type))
	}
	for {
		block, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		for i := 0; i < len(block.Columns) && err == nil; i++ {
			values := column.Flatten(block.Columns[i])
			all.Columns[i].(column.Flat).Append(values)
			err = s.hold(&plan.Const{Value: values})
		}
		if all.Rows += block.Rows; err != nil {
			return all, err
		}
	}
}

func (s *scope) constantText(e ast.Expr, what string) (string, error) {
	c, err := s.constant(e, what)
	if err != nil {
		return "", err
	}
	if c.Type.Plain().Kind != types.KindString {
		return "", errcode.IllegalTypeOfArgument.Errorf("%s must be a string, not %s", what, c.Type)
	}
	return string(c.Value.(*column.Strings).At(0)), nil
}
