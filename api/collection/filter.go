package collection

import (
	"cmp"
	"encoding/json"
	"strconv"

	"searchd/api/jsonscan"
	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
)

const maxFilterDepth = 32

// Filter is the JSON text of a filter.
type Filter []byte

// ID is a document's key as text.
type ID string

var comparisons = map[string]string{"gt": "greater", "gte": "greaterOrEquals", "lt": "less", "lte": "lessOrEquals"}

var errNotText = errcode.BadArguments.Errorf("applies only to text and keywords")

// condition returns the SQL form of a filter, or nil if it has nothing to ask.
func (c *Collection) condition(filter Filter) (e ast.Expr, err error) {
	if filter == nil {
		return nil, nil
	}
	err = jsonscan.Read(filter, func(s *jsonscan.Scanner) error {
		terms, err := c.terms(s, 0)
		if len(terms) > 0 {
			e = all(terms)
		}
		return err
	})
	return e, err
}

// terms reads one filter object, whose members must all hold.
func (c *Collection) terms(s *jsonscan.Scanner, depth int) (terms []ast.Expr, err error) {
	if depth > maxFilterDepth {
		return nil, errcode.TooDeepAST.Errorf("filters may be nested at most %d deep", maxFilterDepth)
	}
	err = s.Object(func(key string) error {
		term, err := c.term(s, key, depth)
		terms = append(terms, term)
		return err
	})
	return terms, err
}

func (c *Collection) term(s *jsonscan.Scanner, key string, depth int) (ast.Expr, error) {
	switch key {
	case "not":
		terms, err := c.terms(s, depth+1)
		return negate(all(terms)), err
	case "and", "or":
		var operands []ast.Expr
		err := s.Array(func() error {
			terms, err := c.terms(s, depth+1)
			operands = append(operands, all(terms))
			return err
		})
		return connect(key, operands), err
	}
	tested, err := c.subject(key)
	if err != nil {
		return nil, err
	}
	if s.Peek() != '{' {
		return test(tested, s, "eq")
	}
	var tests []ast.Expr
	err = s.Object(func(operator string) error {
		passes, err := test(tested, s, operator)
		tests = append(tests, passes)
		return err
	})
	if err == nil && len(tests) == 0 {
		err = errcode.BadArguments.Errorf("expected a value or at least one operator")
	}
	return all(tests), err
}

func all(operands []ast.Expr) ast.Expr { return connect("and", operands) }

// both joins conditions that may be nil.
func both(a, b ast.Expr) ast.Expr {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return ast.NewCall("and", a, b)
}

func connect(function string, operands []ast.Expr) ast.Expr {
	switch len(operands) {
	case 0:
		return ast.NewBool(function == "and")
	case 1:
		return operands[0]
	}
	return ast.NewCall(function, operands...)
}

// negate has two truth values: a test of an absent field fails, so its negation holds.
func negate(e ast.Expr) ast.Expr {
	return ast.NewCall("not", ast.NewCall("ifNull", e, ast.NewBool(false)))
}

// subject is what a filter can test.
type subject interface {
	present() ast.Expr
	// compare reads the operand of eq, in, contains, match or one of comparisons.
	compare(s *jsonscan.Scanner, operator string) (ast.Expr, error)
}

// test reads the operand of one operator.
func test(tested subject, s *jsonscan.Scanner, operator string) (ast.Expr, error) {
	switch operator {
	case "ne":
		equal, err := test(tested, s, "eq")
		return negate(equal), err
	case "exists":
		var wanted *bool
		if err := s.Decode(&wanted); err != nil || wanted == nil {
			return nil, errcode.BadArguments.Errorf("expected true or false")
		}
		if *wanted {
			return tested.present(), nil
		}
		return ast.NewCall("not", tested.present()), nil
	case "eq":
		if s.Null() {
			return ast.NewCall("not", tested.present()), nil
		}
	case "gt", "gte", "lt", "lte", "in", "contains", "match":
	default:
		return nil, errcode.BadArguments.Errorf("unknown operator; there are eq, ne, gt, gte, lt, lte, in, contains, match and exists")
	}
	return tested.compare(s, operator)
}

func (f *Field) compare(s *jsonscan.Scanner, operator string) (ast.Expr, error) {
	name := ast.NewIdent(f.Name)
	switch {
	case operator == "match" && f.element().IsString():
		query, err := s.String()
		return f.matches(query), err
	case operator == "match":
		return nil, errNotText
	case f.Type == JSON:
		return nil, errcode.BadArguments.Errorf("a filter compares a path of a json field, such as %s.name", f.Name)
	case f.Type == Vector || f.Type == "other":
		return nil, errcode.BadArguments.Errorf("a filter cannot compare values of %s; use where", f.Column.Type)
	case operator == "in" && f.Array:
		return f.testList(s, "hasAny", "array")
	case operator == "in":
		return f.testList(s, "in", "tuple")
	case operator == "contains" && f.Array && s.Peek() == '[':
		return f.testList(s, "hasAll", "array")
	}
	value, err := f.readValue(s, comparisons[operator] != "")
	switch {
	case err != nil:
		return nil, err
	case comparisons[operator] != "" && f.Array:
		const element = "_element"
		body := ast.NewCall(comparisons[operator], ast.NewIdent(element), value)
		return ast.NewCall("arrayExists", &ast.Lambda{Params: []string{element}, Body: body}, name), nil
	case comparisons[operator] != "":
		return ast.NewCall(comparisons[operator], name, value), nil
	case f.Array:
		return ast.NewCall("has", name, value), nil
	case operator == "eq":
		return ast.NewCall("equals", name, value), nil
	case f.element().IsString():
		return ast.NewCall("greater", ast.NewCall("position", name, value), number(0)), nil
	}
	return nil, errcode.BadArguments.Errorf("applies only to arrays, keywords and text")
}

func (f *Field) testList(s *jsonscan.Scanner, function, list string) (ast.Expr, error) {
	var values []ast.Expr
	err := s.Array(func() error {
		value, err := f.readValue(s, false)
		values = append(values, value)
		return err
	})
	if len(values) == 0 {
		return ast.NewBool(function == "hasAll"), err
	}
	return ast.NewCall(function, ast.NewIdent(f.Name), ast.NewCall(list, values...)), err
}

func (f *Field) present() ast.Expr {
	switch name := ast.NewIdent(f.Name); {
	case f.Column.Type.Kind == types.KindArray:
		return ast.NewCall("notEmpty", name)
	case f.Column.Type.IsNullable():
		return ast.NewCall("isNotNull", name)
	case f.Type == JSON:
		return hasMembers(name)
	}
	return ast.NewBool(true)
}

// readScalar returns a string's content, or the text of a number or a boolean.
func readScalar(s *jsonscan.Scanner) (string, error) {
	if s.Peek() == '"' {
		return s.String()
	}
	raw := s.Raw()
	if !json.Valid(raw) || raw[0] == '[' || raw[0] == '{' || raw[0] == 'n' {
		return "", errcode.BadArguments.Errorf("expected a string, a number or a boolean, found %s", text.Excerpt(raw))
	}
	return string(raw), nil
}

// readValue reads a constant to compare the field with. A bound on an integer may lie outside its type.
func (f *Field) readValue(s *jsonscan.Scanner, isBound bool) (ast.Expr, error) {
	value, err := readScalar(s)
	if err != nil {
		return nil, err
	}
	e, err := f.constant(value)
	if err != nil && isBound && f.element().IsInteger() {
		if bound, parseErr := strconv.ParseFloat(value, 64); parseErr == nil && -maxExactInteger < bound && bound < maxExactInteger {
			return ast.NewFloat(bound), nil
		}
	}
	return e, err
}

// constant returns one of the field's values, and refuses text that its type cannot hold.
func (f *Field) constant(value string) (ast.Expr, error) {
	t := f.element()
	if t.Kind == types.KindString {
		return ast.NewString(value), nil
	}
	if err := text.NewParser(t, text.Raw)(column.New(t), []byte(value)); err != nil {
		return nil, err
	}
	if t.IsInteger() && !f.Array {
		if n, err := strconv.ParseUint(value, 10, 64); err == nil {
			return ast.NewUint(n), nil
		}
	}
	return ast.NewCast(ast.NewString(value), ast.Type(t.String())), nil
}

// identifies returns the condition that picks a document.
func (c *Collection) identifies(id ID) (ast.Expr, error) {
	if c.Key == nil {
		return nil, errcode.BadArguments.Errorf("no single column is the key of this table, so its rows have no id")
	}
	value, err := c.Key.constant(string(id))
	return ast.NewCall("equals", ast.NewIdent(c.Key.Name), value), err
}
