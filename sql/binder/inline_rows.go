package binder

import (
	"errors"
	"io"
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
