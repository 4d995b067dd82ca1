package builtin

import (
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/engine/wide"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

// wides is an integer or Decimal argument, copied into 256 bits.
type wides struct {
	values []wide.Int
	mask   int
	signed bool
}

func widesOf(c column.Column, t *types.Type) wides {
	values, mask := unpack(c)
	return wides{wide.Load(values, t), mask, t.Underlying().IsSigned()}
}

func (w wides) at(row int) *wide.Int  { return &w.values[row&w.mask] }
func (w wides) negative(row int) bool { return w.signed && w.at(row).Sign() < 0 }

// eachWide returns the column of type t of what f leaves in z for each row.
func eachWide(t *types.Type, rows int, f func(z *wide.Int, row int)) column.Flat {
	out := make([]wide.Int, rows)
	for row := range out {
		f(&out[row], row)
	}
	return wide.Store(out, t)
}

func negatedIf(negative bool, x wide.Int) wide.Int {
	if negative {
		x.Neg(&x)
	}
	return x
}

// bindWideIntegers takes two integers, of which one has 128 or 256 bits. Results wrap around.
func (op operator) bindWideIntegers(a, b *types.Type) (*types.Type, function.Eval, error) {
	t := types.AnyInteger(a.IsSigned() || b.IsSigned() || op == minus, max(a.Bytes(), b.Bytes()))
	switch {
	case op == intDiv:
		t = types.AnyInteger(t.IsSigned(), a.Bytes())
	case op == modulo && a.IsSigned() && b.Bytes() < 8:
		t = types.Integer(true, 2*b.Bytes())
	case op == modulo:
		t = types.AnyInteger(a.IsSigned(), b.Bytes())
	}
	return t, func(in []column.Column, rows int) (_ column.Column, err error) {
		x, y := widesOf(in[0], a), widesOf(in[1], b)
		result := eachWide(t, rows, func(z *wide.Int, row int) {
			if err == nil {
				err = op.computeWide(z, x.at(row), y.at(row), x.negative(row), y.negative(row))
			}
		})
		return result, err
	}, nil
}

func (op operator) computeWide(z, x, y *wide.Int, xNegative, yNegative bool) error {
	switch {
	case op == plus:
		z.Add(x, y)
	case op == minus:
		z.Sub(x, y)
	case op == multiply:
		z.Mul(x, y)
	case y.IsZero():
		return errcode.IllegalDivision.Errorf("division by zero")
	case op == modulo:
		xSize, ySize := negatedIf(xNegative, *x), negatedIf(yNegative, *y)
		*z = negatedIf(xNegative, *z.Mod(&xSize, &ySize))
	default:
		xSize, ySize := negatedIf(xNegative, *x), negatedIf(yNegative, *y)
		*z = negatedIf(xNegative != yNegative, *z.Div(&xSize, &ySize))
	}
	return nil
}

// flipWides negates every value of a Decimal or wide integer, or only those below zero.
func flipWides(from, t *types.Type, all bool) (*types.Type, function.Eval, error) {
	return t, func(in []column.Column, rows int) (column.Column, error) {
		x := widesOf(in[0], from)
		return eachWide(t, rows, func(z *wide.Int, row int) { *z = negatedIf(all || x.negative(row), *x.at(row)) }), nil
	}, nil
}

// exactNumbers compares integers and decimals of any widths and scales.
func (r relation) exactNumbers(left, right *types.Type) function.Eval {
	scale := max(left.Scale, right.Scale)
	return func(in []column.Column, rows int) (column.Column, error) {
		x, _ := shortUnits(in[0], left, scale-left.Scale)
		y, _ := shortUnits(in[1], right, scale-right.Scale)
		if x != nil && y != nil {
			return compareNumbers[int64](r, []column.Column{x, y}, rows), nil
		}
		a, b := widesOf(in[0], left), widesOf(in[1], right)
		return eachRow(rows, func(row int) uint8 {
			xNegative, yNegative := a.negative(row), b.negative(row)
			if xNegative != yNegative {
				return r.holds(int(flag(yNegative)) - int(flag(xNegative)))
			}
			x, y := negatedIf(xNegative, *a.at(row)), negatedIf(yNegative, *b.at(row))
			_, xOverflow := x.MulOverflow(&x, wide.Pow10(scale-left.Scale))
			_, yOverflow := y.MulOverflow(&y, wide.Pow10(scale-right.Scale))
			order := x.Cmp(&y)
			if xOverflow || yOverflow { // only one side is scaled
				order = int(flag(xOverflow)) - int(flag(yOverflow))
			}
			return r.holds(order * (1 - 2*int(flag(xNegative))))
		}), nil
	}
}
