package builtin

import (
	"math"
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/lanes"
	"searchd/sql/function"
)

// operator is a binary arithmetic function, by name.
type operator string

const (
	plus     operator = "plus"
	minus    operator = "minus"
	multiply operator = "multiply"
	divide   operator = "divide"
	intDiv   operator = "intDiv"
	modulo   operator = "modulo"
)

func arithmeticFunctions() []definition {
	return []definition{
		define("plus(a, b)", plus.bind, "a + b, for numbers, arrays or tuples of one length, or a date and a number or interval.").
			example("255 + 1, [1, 2] + [10, 20]", "256\t[11,22]"),
		define("minus(a, b)", minus.bind, "a - b, for numbers, arrays of one length, and dates.").
			example("1 - 2, toDate('2024-03-01') - 1", "-1\t2024-02-29"),
		define("multiply(a, b)", multiply.bind, "a * b, for numbers, or an array and a number.").
			example("[1, 2] * 0.5", "[0.5,1]"),
		define("divide(a, b)", divide.bind, "a / b as a Float64, or as a Decimal if a side is one, for numbers, or an array and a number.").
			example("7 / 2, 1 / 0", "3.5\tinf"),
		define("intDiv(a, b)", intDiv.bind, "a / b, rounded towards zero. Division by zero is an error.").
			example("intDiv(-7, 2)", "-3").canFail(),
		define("modulo(a, b)", modulo.bind, "a % b, with the sign of a. An integer division by zero is an error.").
			example("-7 % 3, 7.5 % 2", "-1\t1.5").alias("mod").anyCase().canFail(),
		define("negate(x)", bindNegate, "-x.").
			example("negate(toUInt8(200))", "-200"),
		define("abs(x Numeric)", bindAbs, "The magnitude of x.").
			example("abs(-128)", "128").anyCase(),
		define("sign(x Numeric)", asFloats(returns(types.Int8, evalSign)), "-1, 0 or 1.").
			example("sign(-2.5)", "-1").anyCase(),
	}
}

func (op operator) bind(args []function.Arg) (*types.Type, function.Eval, error) {
	a, b := args[0].Type, args[1].Type
	switch {
	case a.Kind == types.KindArray || b.Kind == types.KindArray:
		return op.bindArrays(args)
	case a.IsTimeOfDay() || b.IsTimeOfDay():
		return op.bindTimeOfDay(args)
	case a.IsTemporal() || b.IsTemporal() || isIntervals(a) || isIntervals(b):
		return op.bindTemporal(args)
	case a.Kind == types.KindTuple || b.Kind == types.KindTuple:
		return op.bindTuples(args)
	case a.Kind == types.KindIPv4 || b.Kind == types.KindIPv4:
		return op.bind([]function.Arg{{Type: a.Underlying()}, {Type: b.Underlying()}})
	case !a.IsNumeric() || !b.IsNumeric():
		return refuse(args)
	case a.IsNumber() && b.IsNumber():
		return op.bindNumbers(a, b)
	case a.IsFloat() || b.IsFloat() || op == divide && !a.IsDecimal() && !b.IsDecimal():
		return asFloats(op.bind)(args)
	case a.IsDecimal() || b.IsDecimal():
		return op.bindDecimals(a, b)
	}
	return op.bindWideIntegers(a, b)
}

func (op operator) bindNumbers(a, b *types.Type) (*types.Type, function.Eval, error) {
	t := op.resultType(a, b)
	return t, func(in []column.Column, rows int) (result column.Column, err error) {
		switch {
		case op == intDiv && (a.IsFloat() || b.IsFloat()):
			result, err = truncateQuotients(computeFloats(divide, in, rows).Values, t)
		case t.IsFloat():
			result = computeFloats(op, in, rows)
		case op == intDiv || op == modulo:
			result, err = divideIntegers(op, in, a, b, rows)
		case t.Width() <= 4: // two's complement does not care for signs
			result = computeIntegers[uint32](op, in, rows)
		default:
			result = computeIntegers[uint64](op, in, rows)
		}
		if err != nil {
			return nil, err
		}
		return convert.Wrap(result, t), nil
	}, nil
}

func (op operator) resultType(a, b *types.Type) *types.Type {
	wider, signed, float := 2*max(a.Width(), b.Width()), a.IsSigned() || b.IsSigned(), a.IsFloat() || b.IsFloat()
	switch {
	case op == intDiv:
		return types.Integer(signed, a.Width())
	case op == divide || float && (op == modulo || wider > 4):
		return types.Float64
	case float:
		return types.Float32
	case op == modulo && a.IsSigned():
		return types.Integer(true, 2*b.Width())
	case op == modulo:
		return types.Integer(false, b.Width())
	}
	return types.Integer(signed || op == minus, wider)
}

// computeIntegers adds, subtracts or multiplies.
func computeIntegers[T uint32 | uint64](op operator, in []column.Column, rows int) *column.Vector[T] {
	arena := column.ArenaOf(in...)
	a, b, out, sign := numbersOf[T](in[0]).values, numbersOf[T](in[1]).values, column.Make[T](arena, rows), T(1)
	if op == minus {
		sign = -sign
	}
	if len(a) < rows && len(b) < rows {
		a = slices.Repeat(a, rows)
	}
	switch {
	case rows == 0:
	case op == multiply && len(a) < rows:
		lanes.Scale(out, b, a[0], 0)
	case op == multiply && len(b) < rows:
		lanes.Scale(out, a, b[0], 0)
	case op == multiply:
		lanes.Multiply(out, a, b)
	case len(a) < rows:
		lanes.Scale(out, b, sign, a[0])
	case len(b) < rows:
		lanes.Scale(out, a, 1, sign*b[0])
	default:
		lanes.ScaleAdd(out, b, sign, a)
	}
	return column.VectorIn(arena, out)
}

var floatOperators = map[operator]lanes.Operator{plus: lanes.Add, minus: lanes.Subtract, multiply: lanes.Times, divide: lanes.Divide}

func computeFloats(op operator, in []column.Column, rows int) *column.Vector[float64] {
	a, b := numbersOf[float64](in[0]), numbersOf[float64](in[1])
	if op == modulo {
		return eachRow(rows, func(row int) float64 { return math.Mod(a.at(row), b.at(row)) })
	}
	arena := column.ArenaOf(in...)
	out := column.Make[float64](arena, rows)
	lanes.Floats(floatOperators[op], out, a.values, b.values)
	return column.VectorIn(arena, out)
}

// signMask is 1<<63 if values of t, widened to 64 bits, have a sign there.
func signMask(t *types.Type) uint64 { return uint64(flag(t.IsSigned())) << 63 }

// magnitude splits a widened integer. Sign is all ones if it is negative, else zero.
func magnitude(x, mask uint64) (size, sign uint64) {
	sign = uint64(int64(x&mask) >> 63)
	return x ^ sign - sign, sign
}

// divideIntegers works on magnitudes, which is exact for any mix of signed and unsigned.
func divideIntegers(op operator, in []column.Column, left, right *types.Type, rows int) (column.Column, error) {
	a, b := numbersOf[uint64](in[0]), numbersOf[uint64](in[1])
	aMask, bMask, remainder := signMask(left), signMask(right), op == modulo
	if b.mask == 0 && len(a.values) == rows && aMask == 0 && b.at(0) != 0 && b.at(0)&bMask == 0 {
		return divideByConstant(column.ArenaOf(in...), a.values, b.at(0), remainder), nil
	}
	out := make([]uint64, rows)
	least := uint64(1) << (8*left.Width() - 1)
	for i := range out {
		x, xSign := magnitude(a.at(i), aMask)
		y, ySign := magnitude(b.at(i), bMask)
		switch {
		case y == 0:
			return nil, errcode.IllegalDivision.Errorf("division by zero")
		case remainder:
			out[i] = x%y ^ xSign - xSign
		case x == least && y == 1 && xSign&ySign != 0:
			return nil, errcode.IllegalDivision.Errorf("division of the least %s by -1", left)
		default:
			out[i] = x/y ^ (xSign ^ ySign) - (xSign ^ ySign)
		}
	}
	return column.VectorOf(out...), nil
}

func truncateQuotients(quotients []float64, t *types.Type) (column.Column, error) {
	limit := math.Ldexp(1, 8*t.Width()-1)
	for _, q := range quotients {
		if math.IsNaN(q) || math.Abs(q) >= limit {
			return nil, errcode.IllegalDivision.Errorf("the quotient %v does not fit in %s", q, t)
		}
	}
	return column.VectorOf(quotients...), nil
}

// bindArrays adds or subtracts two arrays, or multiplies or divides an array and a number.
func (op operator) bindArrays(args []function.Arg) (*types.Type, function.Eval, error) {
	inner, lead := []function.Arg{{Type: args[0].Type}, {Type: args[1].Type}}, 1
	for i, arg := range args {
		if arg.Type.Kind == types.KindArray {
			inner[i].Type, lead = arg.Type.Elem.Plain(), min(lead, i)
		}
	}
	if both := args[0].Type.Kind == args[1].Type.Kind; both != (op == plus || op == minus) {
		return refuse(args)
	}
	elem, eval, err := op.bind(inner)
	return types.Array(elem), func(in []column.Column, _ int) (column.Column, error) {
		shape := column.Flatten(in[lead]).(*column.Array)
		other, err := alignElements(in[1-lead], shape.Offsets)
		if err != nil {
			return nil, err
		}
		operands := make([]column.Column, 2)
		operands[lead], operands[1-lead] = shape.Elems, other
		elems, err := eval(operands, shape.Elems.Len())
		if err != nil {
			return nil, err
		}
		return &column.Array{Offsets: shape.Offsets, Elems: column.Flatten(elems)}, nil
	}, err
}

// alignElements returns one value of c for each element that offsets marks: its elements, or a
// number repeated along the row.
func alignElements(c column.Column, offsets column.Offsets) (column.Column, error) {
	values, mask := unpack(c)
	if _, ok := values.(*column.Array); ok {
		array := column.Flatten(c).(*column.Array)
		return array.Elems, checkSameLengths(offsets, array.Offsets)
	}
	if mask == 0 {
		return column.Constant(values, offsets[len(offsets)-1]), nil
	}
	return values.Take(rowOfEachElement(offsets)), nil
}

func bindNegate(args []function.Arg) (*types.Type, function.Eval, error) {
	t := args[0].Type
	switch {
	case t.Kind == types.KindTuple:
		return bindEachField("negate", 1)(args)
	case !t.IsNumeric():
		return refuse(args)
	case t.IsWideInteger():
		return flipWides(t, types.AnyInteger(true, t.Bytes()), true)
	case t.Width() == 0:
		return flipWides(t, t, true)
	case t.IsUnsigned():
		t = types.Integer(true, 2*t.Width())
	}
	return t, func(in []column.Column, rows int) (column.Column, error) {
		operands := []column.Column{in[0], column.Constant(column.VectorOf[int8](-1), rows)}
		if t.IsFloat() {
			return convert.Wrap(computeFloats(multiply, operands, rows), t), nil
		}
		return convert.Wrap(computeIntegers[uint64](multiply, operands, rows), t), nil
	}, nil
}

func bindAbs(args []function.Arg) (*types.Type, function.Eval, error) {
	from := args[0].Type
	switch {
	case from.IsDecimal():
		return flipWides(from, from, false)
	case from.IsWideInteger():
		return flipWides(from, types.AnyInteger(false, from.Bytes()), false)
	case from.IsFloat():
		return from, func(in []column.Column, _ int) (column.Column, error) {
			return convert.Wrap(mapFloats(in[0], math.Abs), from), nil
		}, nil
	}
	t, mask := types.Integer(false, from.Width()), signMask(from)
	return t, func(in []column.Column, rows int) (column.Column, error) {
		x := numbersOf[uint64](in[0])
		return convert.Wrap(eachRow(rows, func(row int) uint64 {
			size, _ := magnitude(x.at(row), mask)
			return size
		}), t), nil
	}, nil
}

func evalSign(in []column.Column, rows int) (column.Column, error) {
	x := numbersOf[float64](in[0])
	return eachRow(rows, func(row int) int8 { return int8(flag(x.at(row) != 0) - 2*flag(x.at(row) < 0)) }), nil
}
