package text

import (
	"bytes"
	"strconv"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/engine/wide"
	"searchd/internal/errcode"
)

// widePrinter prints a Decimal, or an integer of more than 64 bits.
func widePrinter(t *types.Type, c column.Column, s Style) Printer {
	switch t.Layout() {
	case types.KindInt32:
		return narrowDecimalPrinter[int32](c, t.Scale, s)
	case types.KindInt64:
		return narrowDecimalPrinter[int64](c, t.Scale, s)
	}
	values, signed := wide.Load(c, t), t.IsSigned()
	return func(dst []byte, row int) []byte {
		x := values[row]
		if signed && x.Sign() < 0 {
			dst = append(dst, '-')
			x.Neg(&x)
		}
		var buffer [24]byte
		digits := strconv.AppendUint(buffer[:0], x[0], 10)
		if !x.IsUint64() {
			digits = []byte(x.Dec())
		}
		return appendScaled(dst, digits, t.Scale, s&TrailingZeros != 0)
	}
}

// appendScaled puts a point before the last scale digits.
func appendScaled(dst, digits []byte, scale int, trailingZeros bool) []byte {
	whole := max(len(digits)-scale, 0)
	if dst = append(dst, digits[:whole]...); whole == 0 {
		dst = append(dst, '0')
	}
	fraction := digits[whole:]
	if !trailingZeros {
		fraction = bytes.TrimRight(fraction, "0")
	}
	if len(fraction) == 0 {
		return dst
	}
	dst = append(dst, '.')
	for range scale - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, fraction...)
}

func wideParser(parse func(field []byte) (wide.Int, error)) Parser {
	return func(dst column.Flat, field []byte) error {
		value, err := parse(field)
		if err == nil {
			wide.Append(dst, value)
		}
		return err
	}
}

func cutDigits(b []byte) (digits, rest []byte) {
	n := 0
	for n < len(b) && b[n]-'0' <= 9 {
		n++
	}
	return b[:n], b[n:]
}

// shiftIn writes digits after those of x, modulo 2^256.
func shiftIn(x *wide.Int, digits []byte) (overflow bool) {
	for len(digits) > 0 {
		chunk, n, _ := scanDigits(digits[:min(len(digits), 19)])
		_, product := x.MulOverflow(x, wide.Pow10(n))
		_, sum := x.AddOverflow(x, &wide.Int{chunk})
		overflow, digits = overflow || product || sum, digits[n:]
	}
	return overflow
}

func (d dialect) parseWideInteger(field []byte, t *types.Type) (x wide.Int, err error) {
	unsigned, negative := cutSign(field)
	digits, rest := cutDigits(unsigned)
	if len(digits) == 0 || len(rest) > 0 && (d.cast || !isZeroFraction(rest)) {
		return x, cannotRead(errcode.CannotParseText, field, t)
	}
	overflow := shiftIn(&x, digits)
	if negative {
		overflow = x.Neg(&x).Sign() > 0 || overflow
	}
	if (overflow || !wide.Fits(&x, negative, t)) && (!d.cast || negative && !t.IsSigned()) {
		return x, outOfRange(errcode.CannotParseNumber, field, t)
	}
	return x, nil
}

// parseDecimal cuts off the digits past the scale of t.
func parseDecimal(field []byte, t *types.Type) (x wide.Int, err error) {
	rest, negative := cutSign(field)
	whole, rest := cutDigits(rest)
	var fraction []byte
	if at(rest, 0, '.') {
		fraction, rest = cutDigits(rest[1:])
	}
	var exponent int64
	if at(rest, 0, 'e') || at(rest, 0, 'E') {
		exponent, err = strconv.ParseInt(string(rest[1:]), 10, 32)
		rest = nil
	}
	if err != nil || len(rest) > 0 || len(whole)+len(fraction) == 0 {
		return x, cannotRead(errcode.CannotParseText, field, t)
	}
	var buffer [64]byte
	digits := bytes.TrimLeft(append(append(buffer[:0], whole...), fraction...), "0")
	wanted := len(digits) - len(fraction) + int(exponent) + t.Scale // of the scaled integer
	switch {
	case len(digits) == 0 || wanted <= 0:
		return x, nil
	case wanted > t.Precision:
		return x, outOfRange(errcode.ArgumentOutOfBound, field, t)
	}
	shiftIn(&x, digits[:min(wanted, len(digits))])
	if x.Mul(&x, wide.Pow10(max(wanted-len(digits), 0))); negative {
		x.Neg(&x)
	}
	return x, nil
}
