package binder

import (
	"math"
	"unsafe"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/blob"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/eval"
	"searchd/sql/plan"
)

func isConst(e plan.Expr) bool {
	_, ok := e.(*plan.Const)
	return ok
}

func (s *scope) literal(l *ast.Literal) plan.Expr {
	sig := signature{form: literalForm + form(l.Kind), text: l.Str, bits: l.Uint | uint64(l.Int) | math.Float64bits(l.Float)}
	e, _ := s.once(sig, func() (plan.Expr, error) { return literalValue(l), nil })
	return e
}

// literalValue gives an integer the narrowest type that holds it.
func literalValue(l *ast.Literal) *plan.Const {
	switch u, i := l.Uint, l.Int; {
	case l.Kind == ast.NullLiteral:
		return null(types.Null)
	case l.Kind == ast.StringLiteral:
		return &plan.Const{Type: types.String, Value: column.StringsOf(l.Str)}
	case l.Kind == ast.FloatLiteral:
		return number(types.Float64, l.Float)
	case l.Kind == ast.BoolLiteral:
		return number(types.Bool, uint8(u))
	case i < math.MinInt32:
		return number(types.Int64, i)
	case i < math.MinInt16:
		return number(types.Int32, int32(i))
	case i < math.MinInt8:
		return number(types.Int16, int16(i))
	case i < 0:
		return number(types.Int8, int8(i))
	case u > math.MaxUint32:
		return number(types.UInt64, u)
	case u > math.MaxUint16:
		return number(types.UInt32, uint32(u))
	case u > math.MaxUint8:
		return number(types.UInt16, uint16(u))
	default:
		return number(types.UInt8, uint8(u))
	}
}

func number[T column.Number](t *types.Type, value T) *plan.Const {
	return &plan.Const{Type: t, Value: column.VectorOf(value)}
}

func null(t *types.Type) *plan.Const {
	return &plan.Const{Type: t, Value: column.Flatten(column.Defaults(t, 1))}
}

func arrayOf(elem *types.Type, values column.Column) *plan.Const {
	return &plan.Const{Type: types.Array(elem), Value: column.ArrayOf(column.Flatten(values))}
}

// bytesOf views numbers as text without copying, which is safe because syntax trees never change.
func bytesOf[T int64 | float64](values []T) string {
	raw := blob.Cast[byte](values)
	return unsafe.String(unsafe.SliceData(raw), len(raw))
}

func (s *scope) numberArray(a *ast.NumberArray) (plan.Expr, error) {
	if len(a.Ints) == 0 {
		return s.once(signature{form: floatsForm, text: bytesOf(a.Floats)}, func() (plan.Expr, error) {
			return arrayOf(types.Float64, column.VectorOf(a.Floats...)), nil
		})
	}
	return s.once(signature{form: intsForm, text: bytesOf(a.Ints)}, func() (plan.Expr, error) {
		elem, err := types.Parse(string(a.ElementType()))
		if err != nil {
			return nil, err
		}
		values, err := converted(column.VectorOf(a.Ints...), types.Int64, elem)
		if err != nil {
			return nil, err
		}
		return arrayOf(elem, values), nil
	})
}

func converted(c column.Column, from, to *types.Type) (column.Column, error) {
	cast, err := convert.New(from, to)
	if err != nil {
		return nil, err
	}
	return cast(c)
}

func parameter(p *ast.Param, params map[string]string) (*plan.Const, error) {
	field, ok := params[p.Name]
	if !ok {
		return nil, errcode.UnknownQueryParameter.Errorf("the query parameter %s is not set", p.Name)
	}
	t, err := types.Parse(string(p.Type))
	if err != nil {
		return nil, err
	}
	value := column.New(t)
	if err := text.NewParser(t, text.Escaped)(value, []byte(field)); err != nil {
		return nil, errcode.BadQueryParameter.Errorf("the query parameter %s is not a valid %s: %w", p.Name, t, err)
	}
	return &plan.Const{Type: t, Value: value}, nil
}

// fold replaces e by its value if that is known already. A failure in an argument that may go
// uncomputed is left for execution to meet or to skip.
func (s *scope) fold(e plan.Expr) (plan.Expr, error) {
	if !isFoldable(e) {
		return e, nil
	}
	c, err := evaluate(e)
	if err != nil {
		if s.guarded {
			return e, nil
		}
		return nil, err
	}
	return c, s.hold(c)
}

// hold charges a computed constant to the statement.
func (st *statement) hold(c *plan.Const) error {
	if st.constantBytes += c.Value.Size(); st.constantBytes > maxConstantBytes {
		return errcode.MemoryLimitExceeded.Errorf("the constants of the query take more than %d bytes", maxConstantBytes)
	}
	return nil
}

func isFoldable(e plan.Expr) bool {
	switch e := e.(type) {
	case *plan.Call:
		return !e.Function.Volatile && allConst(e.Args)
	case *plan.Map:
		return allConst(e.Arrays) && plan.ReadsOnly(e, nil) && !plan.IsVolatile(e)
	}
	return false
}

func allConst(exprs []plan.Expr) bool {
	for _, e := range exprs {
		if !isConst(e) {
			return false
		}
	}
	return true
}

// evaluate computes an expression that reads no column.
func evaluate(e plan.Expr) (*plan.Const, error) {
	program, err := eval.Compile([]plan.Expr{e}, nil)
	if err != nil {
		return nil, err
	}
	result, err := program.Run(column.Block{Rows: 1})
	if err != nil {
		return nil, err
	}
	return &plan.Const{Type: e.ResultType(), Value: column.Flatten(result[0])}, nil
}

// constant returns the value of e; what names it in messages.
func (s *scope) constant(e ast.Expr, what string) (*plan.Const, error) {
	bound, err := s.rowExpr(e, what)
	if err != nil {
		return nil, err
	}
	if c, ok := bound.(*plan.Const); ok {
		return c, nil
	}
	if !plan.ReadsOnly(bound, nil) {
		return nil, errcode.BadArguments.Errorf("%s must be a constant", what)
	}
	return evaluate(bound)
}

// rowCount returns the value of e, which must be a whole number that is not negative.
func (s *scope) rowCount(e ast.Expr, what string) (uint64, error) {
	if l, ok := e.(*ast.Literal); ok && l.Kind == ast.UintLiteral {
		return l.Uint, nil
	}
	c, err := s.constant(e, what)
	if err != nil {
		return 0, err
	}
	if c.Type.NotNull().IsNumber() {
		if exact, err := convert.NewExact(c.Type, types.UInt64); err == nil {
			if value, err := exact(c.Value); err == nil {
				return column.Values[uint64](value)[0], nil
			}
		}
	}
	value := text.NewPrinter(c.Type, c.Value, text.Quoted)(nil, 0)
	return 0, errcode.InvalidLimitExpression.Errorf("%s must be a whole number that is not negative, not %.40s", what, value)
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
