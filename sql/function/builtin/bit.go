package builtin

import (
	"math/bits"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func bitFunctions() []definition {
	return []definition{
		define("bitAnd(a Integer, b Integer)", bitwise(func(a, b uint64) uint64 { return a & b }), "The bits set in both.").example("bitAnd(12, 10)", "8"),
		define("bitOr(a Integer, b Integer)", bitwise(func(a, b uint64) uint64 { return a | b }), "The bits set in either.").example("bitOr(12, 10)", "14"),
		define("bitXor(a Integer, b Integer)", bitwise(func(a, b uint64) uint64 { return a ^ b }), "The bits set in just one.").example("bitXor(12, 10)", "6"),
		define("bitNot(x Integer)", bitwise(func(x, _ uint64) uint64 { return ^x }), "x with every bit flipped.").example("bitNot(1)", "254"),
		define("bitShiftLeft(x Integer, n Integer)", bindShift(false), "x moved up by n bits, in the wider of the two types.").
			example("bitShiftLeft(1, 7)", "128").canFail(),
		define("bitShiftRight(x Integer, n Integer)", bindShift(true), "x moved down by n bits, keeping its sign.").
			example("bitShiftRight(-8, 1)", "-4").canFail(),
		define("bitTest(x Integer, n Integer)", composed(bitTest), "Bit n of x, from 0 at the lowest.").
			example("bitTest(5, 2)", "1").canFail(),
		define("bitCount(x Number)", returns(types.UInt8, evalBitCount), "The number of bits set.").example("bitCount(-1)", "8"),
		define("bitHammingDistance(a Integer, b Integer)", composed(func(x []term) term { return apply("bitCount", apply("bitXor", x...)) }),
			"The number of bits that differ.").example("bitHammingDistance(12, 10)", "2"),
	}
}

func bitwiseType(a, b *types.Type) *types.Type {
	return types.Integer(a.IsSigned() || b.IsSigned(), max(a.Width(), b.Width()))
}

// bitwise gives f the first argument and the last, which may be the same.
func bitwise(f func(a, b uint64) uint64) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		t := bitwiseType(args[0].Type, args[len(args)-1].Type)
		return t, func(in []column.Column, rows int) (column.Column, error) {
			a, b := numbersOf[uint64](in[0]), numbersOf[uint64](in[len(in)-1])
			return convert.Wrap(eachRow(rows, func(row int) uint64 { return f(a.at(row), b.at(row)) }), t), nil
		}, nil
	}
}

func bindShift(down bool) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		width, signed := 8*uint64(args[0].Type.Width()), args[0].Type.IsSigned()
		t, shift, err := bitwise(func(x, n uint64) uint64 {
			switch {
			case n >= width:
				return 0
			case !down:
				return x << n
			case signed:
				return uint64(int64(x) >> n)
			}
			return x >> n
		})(args)
		return t, func(in []column.Column, rows int) (column.Column, error) {
			for _, n := range countsOf(in[1], args[1].Type).values {
				if n < 0 {
					return nil, errcode.ArgumentOutOfBound.Errorf("cannot shift by a negative number of bits: %d", n)
				}
			}
			return shift(in, rows)
		}, err
	}
}

func bitTest(x []term) term {
	return apply("toUInt8", apply("bitAnd", apply("bitShiftRight", x...), constant(types.UInt8, column.VectorOf[uint8](1))))
}

func evalBitCount(in []column.Column, rows int) (column.Column, error) {
	x := convert.Bits(in[0])
	return eachRow(rows, func(row int) uint8 { return uint8(bits.OnesCount64(x[row])) }), nil
}
