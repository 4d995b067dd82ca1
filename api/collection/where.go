package collection

import (
	"strings"

	"searchd/api/jsonscan"
	"searchd/engine/text"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/parser"
)

const maxWhereSize = 256 << 10

// Params holds the values of a condition's {name:Type} parameters, as SQL takes them.
type Params map[string]string

// parseWhere reads a condition that can see nothing but the row, and cannot change the rest of the query.
func (c *Collection) parseWhere(where string) (ast.Expr, error) {
	if len(where) > maxWhereSize {
		return nil, errcode.LimitExceeded.Errorf("a condition may have at most %d bytes", maxWhereSize)
	}
	e, err := parser.ParseExpr(where)
	if err != nil {
		return nil, err
	}
	ast.Walk(e, func(e ast.Expr) bool {
		switch e := e.(type) {
		case *ast.Subquery:
			err = errcode.BadArguments.Errorf("a subquery is not allowed here")
		case *ast.Aliased: // it could hide a column from the filter
			err = errcode.BadArguments.Errorf("an alias is not allowed here")
		case *ast.Call:
			if c.readsTable(e) {
				err = errcode.BadArguments.Errorf("IN a table is not allowed here")
			}
		}
		return err == nil
	})
	return e, err
}

func (c *Collection) readsTable(call *ast.Call) bool {
	switch strings.TrimPrefix(strings.ToLower(call.Name), "global") {
	case "in", "notin", "nullin", "notnullin":
		if len(call.Args) == 2 {
			name, isName := call.Args[1].(*ast.Ident)
			return isName && (len(name.Parts) > 1 || c.schema.Column(name.Parts[0]) == nil)
		}
	}
	return false
}

func (p *Params) read(s *jsonscan.Scanner) error {
	*p = Params{}
	return s.Object(func(name string) error {
		value, err := appendParam(nil, s, 0)
		(*p)[name] = string(value)
		return err
	})
}

// appendParam writes a JSON value as a TabSeparated field.
func appendParam(dst []byte, s *jsonscan.Scanner, depth int) (_ []byte, err error) {
	style, null := text.Quoted, "NULL"
	if depth == 0 {
		style, null = text.Escaped, `\N`
	}
	switch first := s.Peek(); {
	case s.Null():
		return append(dst, null...), nil
	case first != '[':
		value, err := readScalar(s)
		if first == '"' {
			return text.AppendString(dst, []byte(value), style), err
		}
		return append(dst, value...), err
	case depth > maxFilterDepth:
		return nil, errcode.TooDeepAST.Errorf("arrays may be nested at most %d deep", maxFilterDepth)
	}
	dst = append(dst, '[')
	start := len(dst)
	err = s.Array(func() error {
		if len(dst) > start {
			dst = append(dst, ',')
		}
		dst, err = appendParam(dst, s, depth+1)
		return err
	})
	return append(dst, ']'), err
}
