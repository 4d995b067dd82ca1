package text

import (
	"bytes"
	"errors"
	"math"
	"math/bits"
	"strings"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/engine/wide"
	"searchd/internal/bf16"
	"searchd/internal/errcode"
	"searchd/internal/floatscan"
)

// ErrOutOfRange is the cause when an integer or a date is well formed, but does not fit its type.
var ErrOutOfRange = errors.New("out of range")

func (d dialect) numberParser(t *types.Type) Parser {
	switch t.Kind {
	case types.KindBool:
		return vectorParser(parseBool)
	case types.KindUInt8:
		return integerParser[uint8](d, t)
	case types.KindUInt16:
		return integerParser[uint16](d, t)
	case types.KindUInt32:
		return integerParser[uint32](d, t)
	case types.KindUInt64:
		return integerParser[uint64](d, t)
	case types.KindInt8:
		return integerParser[int8](d, t)
	case types.KindInt16:
		return integerParser[int16](d, t)
	case types.KindInt32:
		return integerParser[int32](d, t)
	case types.KindInt64:
		return integerParser[int64](d, t)
	case types.KindUInt128, types.KindUInt256, types.KindInt128, types.KindInt256:
		return wideParser(func(field []byte) (wide.Int, error) { return d.parseWideInteger(field, t) })
	case types.KindDecimal:
		return wideParser(func(field []byte) (wide.Int, error) { return parseDecimal(field, t) })
	case types.KindBFloat16:
		return vectorParser(func(field []byte) (bf16.Value, error) {
			f, err := parseFloat(field, t, floatscan.Float32[[]byte])
			return bf16.From(f), err
		})
	case types.KindFloat32:
		return vectorParser(func(field []byte) (float32, error) { return parseFloat(field, t, floatscan.Float32[[]byte]) })
	case types.KindFloat64:
		return vectorParser(parseFloat64)
	}
	return func(_ column.Flat, field []byte) error { return cannotRead(errcode.CannotParseText, field, t) }
}

func vectorParser[T column.Element](parse func(field []byte) (T, error)) Parser {
	return func(dst column.Flat, field []byte) error {
		value, err := parse(field)
		if err == nil {
			vector := dst.(*column.Vector[T])
			vector.Values = append(vector.Values, value)
		}
		return err
	}
}

func cannotRead(code errcode.Code, field []byte, t *types.Type) error {
	return code.Errorf("cannot read %s as %s", Excerpt(field), t)
}

func outOfRange(code errcode.Code, field []byte, t *types.Type) error {
	return code.Errorf("%s is %w for %s", Excerpt(field), ErrOutOfRange, t)
}

func parseBool(field []byte) (uint8, error) {
	switch strings.ToLower(string(field)) {
	case "1", "true", "t", "yes", "y", "on", "enable", "enabled":
		return 1, nil
	case "0", "false", "f", "no", "n", "off", "disable", "disabled":
		return 0, nil
	}
	return 0, cannotRead(errcode.CannotParseBool, field, types.Bool)
}

func cutSign(b []byte) (rest []byte, negative bool) {
	if at(b, 0, '-') || at(b, 0, '+') {
		return b[1:], b[0] == '-'
	}
	return b, false
}

// scanDigits reads the digits at the start of b, modulo 2^64.
func scanDigits(b []byte) (v uint64, n int, overflow bool) {
	for ; n < len(b) && b[n]-'0' <= 9; n++ {
		high, low := bits.Mul64(v, 10)
		v = low + uint64(b[n]-'0')
		overflow = overflow || high != 0 || v < low
	}
	return v, n, overflow
}

func integerParser[T column.Integer](d dialect, t *types.Type) Parser {
	return vectorParser(func(field []byte) (T, error) {
		digits, negative := cutSign(field)
		size, n, overflow := scanDigits(digits)
		if n == 0 || n < len(digits) && (d.cast || !isZeroFraction(digits[n:])) {
			return 0, cannotRead(errcode.CannotParseText, field, t)
		}
		if negative {
			size = -size
		}
		value := T(size)
		fits := !overflow && uint64(value) == size && (value == 0 || negative == (value < 0))
		if !fits && (!d.cast || negative && t.IsUnsigned()) {
			return 0, outOfRange(errcode.CannotParseNumber, field, t)
		}
		return value, nil
	})
}

// isZeroFraction accepts the end of 12.0, which is how data frames write integers. It leaves out
// 12.000, which may mean twelve thousand.
func isZeroFraction(b []byte) bool { return string(b) == ".0" || string(b) == ".00" }

func parseFloat64(field []byte) (float64, error) {
	return parseFloat(field, types.Float64, floatscan.Float64[[]byte])
}

func parseFloat[F float32 | float64](field []byte, t *types.Type, scan func([]byte) (F, int)) (F, error) {
	if f, n := scan(field); n > 0 && n == len(field) {
		return f, nil
	}
	switch name, negative := cutSign(field); {
	case bytes.EqualFold(name, []byte("nan")):
		return F(math.Float32frombits(0x7FC00000)), nil // ClickHouse's NaN; Go's has another payload
	case !bytes.EqualFold(name, []byte("inf")) && !bytes.EqualFold(name, []byte("infinity")):
		return 0, cannotRead(errcode.CannotParseNumber, field, t)
	case negative:
		return F(math.Inf(-1)), nil
	}
	return F(math.Inf(1)), nil
}
