package builtin

import (
	"cmp"
	"math/big"
	"math/bits"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/engine/wide"
	"searchd/internal/errcode"
	"searchd/internal/lanes"
	"searchd/sql/function"
)

func bitFunctions() []definition {
	return []definition{
		define("bitAnd(a, b)", bitOperator(lanes.And), "The bits set in both of two integers, or strings of one length.").example("bitAnd(12, 10)", "8"),
		define("bitOr(a, b)", bitOperator(lanes.Either), "The bits set in either.").example("bitOr(12, 10)", "14"),
		define("bitXor(a, b)", bitOperator(lanes.Xor), "The bits set in just one.").example("bitXor(12, 10)", "6"),
		define("bitNot(x)", bitwise(func(x, _ uint64) uint64 { return ^x }), "x with every bit flipped.").example("bitNot(1)", "254"),
		define("bitShiftLeft(x, n Integer)", bindShift(false), "The integer or string x moved up by n bits, in the wider of the two types.").
			example("bitShiftLeft(1, 7)", "128").canFail(),
		define("bitShiftRight(x, n Integer)", bindShift(true), "The integer or string x moved down by n bits, keeping its sign.").
			example("bitShiftRight(-8, 1)", "-4").canFail(),
		define("bitRotateLeft(x Integer, n Integer)", bindRotate(1), "x moved up by n bits, with those that leave coming in below.").example("bitRotateLeft(129, 1)", "3"),
		define("bitRotateRight(x Integer, n Integer)", bindRotate(-1), "The opposite of bitRotateLeft.").example("bitRotateRight(3, 1)", "129"),
		define("bitTest(x, n Integer)", testBits("and"), "Bit n of x, from 0 at the lowest.").example("bitTest(5, 2)", "1").canFail(),
		define("bitTestAll(x, n Integer, ...)", testBits("and"), "Whether all the given bits of x are set.").example("bitTestAll(5, 0, 1)", "0").canFail(),
		define("bitTestAny(x, n Integer, ...)", testBits("or"), "Whether any of the given bits of x is set.").example("bitTestAny(5, 0, 1)", "1").canFail(),
		define("bitCount(x)", bindBitCount, "The number of bits set in a number or a string.").example("bitCount(-1)", "8"),
		define("bitHammingDistance(a, b)", composed(func(x []term) term { return apply("bitCount", apply("bitXor", x...)) }),
			"The number of bits that differ.").example("bitHammingDistance(12, 10)", "2").canFail(),
		define("byteSwap(x Integer)", bindByteSwap, "x with its bytes in the opposite order.").example("hex(byteSwap(0x1234))", "3412"),
		define("bitmaskToArray(x Integer)", listBits(false), "The powers of two whose sum is x.").example("bitmaskToArray(22)", "[2,4,16]"),
		define("bitPositionsToArray(x Integer)", listBits(true), "The places of the bits set in x.").example("bitPositionsToArray(22)", "[1,2,4]"),
		define("bitmaskToList(x Integer)", composed(func(x []term) term {
			return apply("arrayStringConcat", apply("bitmaskToArray", x[0]).as(types.Array(types.String)), stringTerm(","))
		}), "bitmaskToArray as text.").example("bitmaskToList(22)", "2,4,16"),
	}
}

func hasBits(t *types.Type) bool {
	return t.IsInteger() || t.IsWideInteger() || t.Kind == types.KindIPv4
}

func bitwiseType(a, b *types.Type) *types.Type {
	return types.AnyInteger(a.IsSigned() || b.IsSigned(), max(a.Bytes(), b.Bytes()))
}

// bitwise gives f the first argument and the last, which may be the same.
func bitwise(f func(a, b uint64) uint64) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		last := len(args) - 1
		left, right := args[0].Type, args[last].Type
		if left.IsString() && left.Equal(right) {
			return left, bitwiseStrings(f), nil
		}
		if !hasBits(left) || !hasBits(right) {
			return refuse(args)
		}
		t := bitwiseType(left, right)
		return t, func(in []column.Column, rows int) (column.Column, error) {
			if t.IsWideInteger() {
				a, b := widesOf(in[0], left), widesOf(in[last], right)
				return eachWide(t, rows, func(z *wide.Int, row int) {
					for i := range z {
						z[i] = f(a.at(row)[i], b.at(row)[i])
					}
				}), nil
			}
			a, b := numbersOf[uint64](in[0]), numbersOf[uint64](in[last])
			arena := column.ArenaOf(in...)
			out := column.Make[uint64](arena, rows)
			for row := range out {
				out[row] = f(a.at(row), b.at(row))
			}
			return convert.Wrap(column.VectorIn(arena, out), t), nil
		}, nil
	}
}

// bitOperator is bitwise, with a kernel for what fits in a word.
func bitOperator(op lanes.BitOperator) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		t, eval, err := bitwise(op.Apply)(args)
		if err == nil && t.IsInteger() {
			eval = func(in []column.Column, rows int) (column.Column, error) { return combineWords(op, t, in, rows), nil }
		}
		return t, eval, err
	}
}

func combineWords(op lanes.BitOperator, t *types.Type, in []column.Column, rows int) column.Column {
	arena := column.ArenaOf(in...)
	out := column.Make[uint64](arena, rows)
	lanes.Bitwise(op, out, numbersOf[uint64](in[0]).values, numbersOf[uint64](in[1]).values)
	return convert.Wrap(column.VectorIn(arena, out), t)
}

func bitwiseStrings(f func(a, b uint64) uint64) function.Eval {
	return func(in []column.Column, rows int) (_ column.Column, err error) {
		a, b := textsOf(in[0]), textsOf(in[len(in)-1])
		return eachText(rows, func(dst []byte, row int) []byte {
			x, y := a.at(row), b.at(row)
			if len(x) != len(y) {
				err = errcode.IllegalTypeOfArgument.Errorf("the strings must have one length, not %d and %d", len(x), len(y))
				return dst
			}
			for i := range x {
				dst = append(dst, byte(f(uint64(x[i]), uint64(y[i]))))
			}
			return dst
		}), err
	}
}

var errNegativeShift = errcode.ArgumentOutOfBound.Errorf("cannot shift by a negative number of bits")

// shiftTexts moves the bits of strings, read with the first byte highest. A String grows or shrinks to hold
// them, unless they are moved by its whole length.
func shiftTexts(t, countType *types.Type, down bool) function.Eval {
	return func(in []column.Column, rows int) (column.Column, error) {
		texts, counts := textsOf(in[0]), countsOf(in[1], countType)
		var x big.Int
		return buildTexts(rows, 0, func(dst []byte, row int) ([]byte, error) {
			text, n := texts.at(row), int(counts.at(row))
			size := 0
			switch x.SetBytes(text); {
			case n < 0:
				return nil, errNegativeShift
			case n >= 8*len(text):
				x.SetUint64(0)
			case down:
				x.Rsh(&x, uint(n))
				size = len(text) - n/8
			default:
				x.Lsh(&x, uint(n))
				size = len(text) + (n+7)/8
			}
			shifted := x.FillBytes(make([]byte, max(size, t.Length)))
			return append(dst, shifted[len(shifted)-cmp.Or(t.Length, size):]...), nil
		})
	}
}

func bindShift(down bool) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		from := args[0].Type
		if from.IsString() {
			return from, shiftTexts(from, args[1].Type, down), nil
		}
		width, signed := 8*uint64(from.Bytes()), from.IsSigned()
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
			counts := countsOf(in[1], args[1].Type)
			switch least, greatest := lanes.Bounds(counts.values); {
			case least < 0:
				return nil, errNegativeShift
			case t.IsWideInteger():
				return shiftWides(t, widesOf(in[0], from), counts, down, rows), nil
			case uint64(greatest) >= width || down && signed:
				return shift(in, rows)
			case down:
				return combineWords(lanes.ShiftRight, t, in, rows), nil
			}
			return combineWords(lanes.ShiftLeft, t, in, rows), nil
		}, err
	}
}

func shiftWides(t *types.Type, x wides, counts numbers[int64], down bool, rows int) column.Column {
	return eachWide(t, rows, func(z *wide.Int, row int) {
		switch n := uint(counts.at(row)); {
		case n >= uint(8*t.Bytes()):
		case !down:
			z.Lsh(x.at(row), n)
		case x.signed:
			z.SRsh(x.at(row), n)
		default:
			z.Rsh(x.at(row), n)
		}
	})
}

func bindRotate(direction int64) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		width := 8 * uint64(bitwiseType(args[0].Type, args[1].Type).Width())
		return bitwise(func(x, n uint64) uint64 {
			n = n * uint64(direction) % width
			return x<<n | x&(1<<width-1)>>(width-n)
		})(args)
	}
}

func bindByteSwap(args []function.Arg) (*types.Type, function.Eval, error) {
	unused := 64 - 8*args[0].Type.Width()
	return bitwise(func(x, _ uint64) uint64 { return bits.ReverseBytes64(x) >> unused })(args)
}

func testBits(connective string) function.Bind {
	return composed(func(x []term) term {
		var tests []term
		for _, n := range x[1:] {
			tests = append(tests, apply("bitAnd", apply("bitShiftRight", x[0], n).as(types.UInt8), constant(types.UInt8, column.VectorOf[uint8](1))))
		}
		return fold(connective, tests)
	})
}

func bindBitCount(args []function.Arg) (*types.Type, function.Eval, error) {
	from, t := args[0].Type, types.UInt64
	switch {
	case from.IsNumber():
		return types.UInt8, func(in []column.Column, rows int) (column.Column, error) {
			arena := column.ArenaOf(in...)
			counts := column.Make[uint8](arena, rows)
			lanes.OnesCount(counts, convert.Bits(in[0]))
			return column.VectorIn(arena, counts), nil
		}, nil
	case from.IsWideInteger():
		t = types.Integer(false, from.Bytes()/16)
	case !from.IsString():
		return refuse(args)
	}
	return t, func(in []column.Column, rows int) (column.Column, error) {
		raw := rawBytes(in[0], from)
		return convert.Wrap(eachRow(rows, func(row int) (n uint64) {
			for s := raw.At(row); len(s) > 0; s = s[min(8, len(s)):] {
				n += uint64(bits.OnesCount64(paddedWord(s)))
			}
			return n
		}), t), nil
	}, nil
}

func listBits(places bool) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		elem := types.Of(args[0].Type.Layout())
		if places {
			elem = types.UInt64
		}
		return types.Array(elem), func(in []column.Column, rows int) (column.Column, error) {
			elems, offsets := []uint64{}, make(column.Offsets, 1, rows+1)
			for _, x := range convert.Bits(in[0]) {
				for ; x != 0; x &= x - 1 {
					if elems = append(elems, x&-x); places {
						elems[len(elems)-1] = uint64(bits.TrailingZeros64(x))
					}
				}
				offsets = append(offsets, len(elems))
			}
			return &column.Array{Offsets: offsets, Elems: convert.Wrap(column.VectorOf(elems...), elem)}, nil
		}, nil
	}
}
