package collection

import (
	"slices"
	"strconv"
	"strings"

	"searchd/api/jsonscan"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
)

// jsonPath is a place inside a json field. Its values may be of any type, and are compared only with operands of their own.
type jsonPath struct {
	field    *Field
	name     string // as getSubcolumn takes it
	declared bool   // set if the column's type fixes the path's
}

// subject returns what a filter's key names: a field, or else a path such as meta.kind.
func (c *Collection) subject(key string) (subject, error) {
	named, err := c.Field(key)
	if err == nil {
		return named, nil
	}
	for _, f := range c.Fields {
		path, ok := strings.CutPrefix(key, f.Name+".")
		if !ok || f.Type != JSON {
			continue
		}
		steps := strings.Split(path, ".")
		for i, step := range steps {
			steps[i] = ast.QuoteIdent(step)
		}
		declared := slices.ContainsFunc(f.Column.Type.TypedPaths(), func(p types.Field) bool { return p.Name == path })
		return jsonPath{f, strings.Join(steps, "."), declared}, nil
	}
	return nil, err
}

func (p jsonPath) subcolumn(name string) ast.Expr {
	return ast.NewCall("getSubcolumn", ast.NewIdent(p.field.Name), ast.NewString(name))
}

// text returns the value as JSON, which is null if there is none, or an object.
func (p jsonPath) text() ast.Expr {
	return ast.NewCall("ifNull", ast.NewCall("toJSONString", p.subcolumn(p.name)), ast.NewString("null"))
}

func hasMembers(object ast.Expr) ast.Expr {
	return ast.NewCall("notEquals", ast.NewCall("toJSONString", object), ast.NewString("{}"))
}

func (p jsonPath) present() ast.Expr {
	isEmpty := ast.NewCall("in", p.text(), ast.NewCall("tuple", ast.NewString("null"), ast.NewString("[]")))
	return ast.NewCall("or", ast.NewCall("not", isEmpty), hasMembers(p.subcolumn("^"+p.name)))
}

func (p jsonPath) compare(s *jsonscan.Scanner, operator string) (ast.Expr, error) {
	connective := map[string]string{"in": "or", "contains": "and"}[operator]
	switch {
	case operator == "match":
		return nil, errNotText
	case operator == "in" || operator == "contains" && s.Peek() == '[':
		var tests []ast.Expr
		err := s.Array(func() error {
			if len(tests) == maxPathValues {
				return errcode.LimitExceeded.Errorf("a path may be compared with at most %d values", maxPathValues)
			}
			test, err := p.compareWith(s, "equals")
			tests = append(tests, test)
			return err
		})
		return connect(connective, tests), err
	case operator == "eq" || operator == "contains":
		return p.compareWith(s, "equals")
	}
	return p.compareWith(s, comparisons[operator])
}

// maxPathValues bounds a list, each value of which costs a pass over the path.
const maxPathValues = 100

// compareWith holds if the value, or some element of it, passes. The type that such an operand is
// usually stored as is compared in place, and others through their JSON text.
func (p jsonPath) compareWith(s *jsonscan.Scanner, function string) (ast.Expr, error) {
	const element = "_element"
	o, err := readOperand(s, ast.NewIdent(element))
	if err != nil {
		return nil, err
	}
	isArray := ast.NewCall("startsWith", p.text(), ast.NewString("["))
	elements := ast.NewCall("if", isArray, ast.NewCall("JSONExtractArrayRaw", p.text()), ast.NewCall("array", p.text()))
	var passes ast.Expr = ast.NewBool(false)
	for _, decoded := range slices.Backward(o.decodings) {
		passes = ast.NewCall("ifNull", ast.NewCall(function, decoded, o.value), passes)
	}
	general := ast.NewCall("arrayExists", &ast.Lambda{Params: []string{element}, Body: passes}, elements)
	if p.declared {
		return general, nil
	}
	usual := p.subcolumn(p.name + ".:" + o.usualType)
	return ast.NewCall("if", ast.NewCall("isNull", usual), general, ast.NewCall(function, usual, o.value)), nil
}

// operand is a JSON scalar in a filter.
type operand struct {
	value     ast.Expr
	usualType string
	decodings []ast.Expr // of a JSON text, the most exact first; each is NULL if the text is of another type
}

func readOperand(s *jsonscan.Scanner, text ast.Expr) (operand, error) {
	first := s.Peek()
	value, err := readScalar(s)
	only := func(condition, decoded ast.Expr) []ast.Expr {
		return []ast.Expr{ast.NewCall("if", condition, decoded, ast.NewNull())}
	}
	switch {
	case err != nil:
		return operand{}, err
	case first == '"':
		isString := ast.NewCall("startsWith", text, ast.NewString(`"`))
		return operand{ast.NewString(value), "String", only(isString, ast.NewCall("JSONExtractString", text))}, nil
	case first == 't' || first == 'f':
		isTrue := ast.NewCall("equals", text, ast.NewString("true"))
		isBool := ast.NewCall("or", isTrue, ast.NewCall("equals", text, ast.NewString("false")))
		return operand{ast.NewBool(first == 't'), "Bool", only(isBool, isTrue)}, nil
	}
	numbers := []ast.Expr{ast.NewCall("toInt128OrNull", text), ast.NewCall("toFloat64OrNull", text)}
	if n, err := strconv.ParseInt(value, 10, 64); err == nil {
		return operand{ast.NewInt(n), "Int64", numbers}, nil
	}
	if n, err := strconv.ParseUint(value, 10, 64); err == nil {
		return operand{ast.NewUint(n), "UInt64", numbers}, nil
	}
	x, err := strconv.ParseFloat(value, 64)
	if err != nil {
		err = errcode.BadArguments.Errorf("the number %s is out of range", value)
	}
	return operand{ast.NewFloat(x), "Float64", numbers}, err
}
