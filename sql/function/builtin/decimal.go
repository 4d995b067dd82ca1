package builtin

import (
	"math/bits"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/engine/wide"
	"searchd/internal/errcode"
	"searchd/internal/lanes"
	"searchd/sql/function"
)

func decimalFunctions() []definition {
	const parameters = "(a Numeric, b Numeric[, scale const Integer])"
	return []definition{
		define("multiplyDecimal"+parameters, multiply.bindScaled, "a * b as a Decimal256, by default with the larger scale.").
			example("multiplyDecimal(toDecimal32(1.5, 1), toDecimal32(1.5, 1), 2)", "2.25").canFail(),
		define("divideDecimal"+parameters, divide.bindScaled, "a / b as a Decimal256, by default with the larger scale.").
			example("divideDecimal(toDecimal32(1, 0), toDecimal32(3, 0), 4)", "0.3333").canFail(),
	}
}

// bindDecimals takes two decimals, whose result is as wide as the wider, or one and an integer, which keeps its type.
func (op operator) bindDecimals(a, b *types.Type) (*types.Type, function.Eval, error) {
	scale := max(a.Scale, b.Scale)
	switch {
	case op == intDiv:
		return op.scaling(a, b, types.AnyInteger(true, a.Bytes()))
	case !b.IsDecimal():
		return op.scaling(a, b, a)
	case !a.IsDecimal():
		return op.scaling(a, b, b)
	case op == multiply:
		scale = a.Scale + b.Scale
	case op == divide:
		scale = a.Scale
	}
	t, err := types.Decimal(types.DecimalPrecision(max(a.Bytes(), b.Bytes())), scale)
	if err != nil {
		return nil, nil, err
	}
	return op.scaling(a, b, t)
}

func (op operator) bindScaled(args []function.Arg) (*types.Type, function.Eval, error) {
	a, b := args[0].Type, args[1].Type
	if !a.IsDecimal() || !b.IsDecimal() {
		return refuse(args)
	}
	t, err := types.Decimal(types.MaxPrecision, optionalInt(args, 2, max(a.Scale, b.Scale)))
	if err != nil {
		return nil, nil, err
	}
	return op.scaling(a, b, t)
}

// scaledOperation works on the integers inside decimals: it appends zeros to each side, applies the
// operator, and drops digits from the result.
type scaledOperation struct {
	op      operator
	sides   [2]*types.Type
	result  *types.Type
	zeros   [2]int
	dropped int
}

func (op operator) scaling(a, b, t *types.Type) (*types.Type, function.Eval, error) {
	s := scaledOperation{op: op, sides: [2]*types.Type{a, b}, result: t, zeros: [2]int{t.Scale - a.Scale, t.Scale - b.Scale}}
	switch op {
	case multiply:
		s.zeros, s.dropped = [2]int{max(t.Scale-a.Scale-b.Scale, 0), 0}, max(a.Scale+b.Scale-t.Scale, 0)
	case divide, intDiv:
		shift := t.Scale + b.Scale - a.Scale
		s.op, s.zeros = intDiv, [2]int{max(shift, 0), max(-shift, 0)}
	}
	if max(s.zeros[0], s.dropped) > types.MaxPrecision {
		return nil, nil, s.overflow()
	}
	return t, s.eval, nil
}

func (s scaledOperation) overflow() error {
	return errcode.DecimalOverflow.Errorf("the result does not fit in %s", s.result)
}

func (s scaledOperation) eval(in []column.Column, rows int) (column.Column, error) {
	a, aBits := shortUnits(in[0], s.sides[0], s.zeros[0])
	b, bBits := shortUnits(in[1], s.sides[1], s.zeros[1])
	needed := max(aBits, bBits) + 1
	if s.op == multiply {
		needed = aBits + bBits
	}
	if needed > 63 || s.dropped > 0 {
		return s.evalLong(in, rows)
	}
	if s.op != intDiv && s.op != modulo {
		return s.store(computeIntegers[uint64](s.op, []column.Column{a, b}, rows))
	}
	units, err := divideIntegers(s.op, []column.Column{a, b}, types.Int64, types.Int64, rows)
	if err != nil {
		return nil, err
	}
	return s.store(units)
}

// shortUnits returns the integers of a column, with zeros appended, as Int64, and a bound on the bits of
// their magnitudes. A bound of 64 or more says that they may not fit, and comes without a column.
func shortUnits(c column.Column, t *types.Type, zeros int) (column.Column, int) {
	values, mask := unpack(c)
	units, fit := lowWords(values, t)
	size := magnitudeBits(units)
	if zeros > 0 {
		size += wide.Pow10(zeros).BitLen()
	}
	if !fit || size > 63 {
		return nil, 64
	}
	arena := column.ArenaOf(values)
	scaled := column.VectorIn(arena, units)
	if zeros > 0 {
		scaled.Values = column.Make[int64](arena, len(units))
		lanes.Scale(scaled.Values, units, int64(wide.Pow10(zeros).Uint64()), 0)
	}
	if mask == 0 {
		return column.Constant(scaled, c.Len()), size
	}
	return scaled, size
}

// lowWords returns the low 64 bits of integers of any width, and whether those are their values.
func lowWords(c column.Flat, t *types.Type) (low []int64, fit bool) {
	var stray int64
	if words, ok := c.(*column.Tuple); ok {
		last := len(words.Fields) - 1
		low = convert.Numbers[int64](words.Fields[last])
		for _, field := range words.Fields[:last] {
			for row, word := range convert.Numbers[int64](field) {
				stray |= word ^ low[row]>>63
			}
		}
	} else {
		low = convert.Numbers[int64](c)
	}
	for row := 0; !t.Underlying().IsSigned() && t.Bytes() >= 8 && row < len(low); row++ {
		stray |= low[row] >> 63
	}
	return low, stray == 0
}

func magnitudeBits(values []int64) int {
	if len(values) == 0 {
		return 0
	}
	least, greatest := lanes.Bounds(values)
	return bits.Len64(max(uint64(-min(least, 0)), uint64(max(greatest, 0))))
}

func (s scaledOperation) store(c column.Column) (column.Column, error) {
	units := convert.Numbers[int64](c)
	switch width := s.result.Bytes(); {
	case width < 8 && magnitudeBits(units) >= 8*width:
		return nil, s.overflow()
	case width <= 8:
		return convert.Wrap(c, s.result), nil
	}
	signs := eachRow(len(units), func(row int) int64 { return units[row] >> 63 })
	words := &column.Tuple{Fields: []column.Flat{signs}}
	for range len(s.result.Fields) - 2 {
		words.Fields = append(words.Fields, convert.Wrap(signs, types.UInt64))
	}
	words.Fields = append(words.Fields, convert.Wrap(c, types.UInt64))
	return words, nil
}

func (s scaledOperation) evalLong(in []column.Column, rows int) (column.Column, error) {
	a, b, out := widesOf(in[0], s.sides[0]), widesOf(in[1], s.sides[1]), make([]wide.Int, rows)
	for side, operand := range []wides{a, b} {
		for i := range operand.values {
			if x := &operand.values[i]; !operand.signed && x.Sign() < 0 || !wide.Rescale(x, 0, s.zeros[side]) {
				return nil, s.overflow()
			}
		}
	}
	for row := range out {
		x, y, z := a.at(row), b.at(row), &out[row]
		if err := s.op.computeWide(z, x, y, x.Sign() < 0, y.Sign() < 0); err != nil {
			return nil, err
		}
		if wrapped(s.op, x, y, z) || !wide.Rescale(z, s.dropped, 0) || !wide.Fits(z, true, s.result) {
			return nil, s.overflow()
		}
	}
	return wide.Store(out, s.result), nil
}

// wrapped reports whether z, the signed result of op on x and y, has lost bits.
func wrapped(op operator, x, y, z *wide.Int) bool {
	switch op {
	case plus, minus:
		return (x.Sign() < 0) == (y.Sign() < 0 != (op == minus)) && (z.Sign() < 0) != (x.Sign() < 0)
	case multiply:
		var xSize, ySize wide.Int
		product, overflow := xSize.MulOverflow(xSize.Abs(x), ySize.Abs(y))
		return overflow || product.Sign() < 0
	}
	return false
}
