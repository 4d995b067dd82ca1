package types

import (
	"slices"

	"searchd/internal/errcode"
)

// MaxPrecision is the most digits that a Decimal has.
const MaxPrecision = 76

// words returns a type that is laid out as 64-bit words, of which the first carries any sign.
func words(kind Kind, first *Type, count int) *Type {
	fields := slices.Repeat([]Field{{Type: UInt64}}, count)
	fields[0].Type = first
	return &Type{Kind: kind, Fields: fields}
}

// AnyInteger returns the integer type of at least width bytes, and at most 32.
func AnyInteger(signed bool, width int) *Type {
	switch {
	case width <= 8:
		return Integer(signed, width)
	case width <= 16 && signed:
		return Int128
	case width <= 16:
		return UInt128
	case signed:
		return Int256
	}
	return UInt256
}

// Decimal returns Decimal(precision, scale).
func Decimal(precision, scale int) (*Type, error) {
	if precision < 1 || precision > MaxPrecision {
		return nil, errcode.ArgumentOutOfBound.Errorf("a Decimal has 1 to %d digits, not %d", MaxPrecision, precision)
	}
	if scale < 0 || scale > precision {
		return nil, errcode.ArgumentOutOfBound.Errorf("a Decimal of %d digits cannot have %d after the point", precision, scale)
	}
	return decimal(precision, scale), nil
}

// DecimalOfWidth returns the Decimal with all the digits of 4, 8, 16 or 32 bytes, which the scale must not exceed.
func DecimalOfWidth(width, scale int) *Type { return decimal(DecimalPrecision(width), scale) }

// DecimalPrecision returns the most digits of a Decimal of 4, 8, 16 or 32 bytes.
func DecimalPrecision(width int) int {
	return [...]int{4: 9, 8: 18, 16: 38, 32: MaxPrecision}[width]
}

func decimal(precision, scale int) *Type {
	return &Type{Kind: KindDecimal, Precision: precision, Scale: scale, Fields: AnyInteger(true, decimalWidth(precision)).Fields}
}

func decimalWidth(precision int) int {
	width := 4
	for width < 32 && DecimalPrecision(width) < precision {
		width *= 2
	}
	return width
}

// IsWideInteger reports whether t is an integer of 128 or 256 bits.
func (t *Type) IsWideInteger() bool { return KindUInt128 <= t.Kind && t.Kind <= KindInt256 }

// IsDecimal reports whether t is a Decimal.
func (t *Type) IsDecimal() bool { return t.Kind == KindDecimal }

// IsNumeric reports whether t is a number of any kind, including wide integers and decimals.
func (t *Type) IsNumeric() bool { return t.IsNumber() || t.IsWideInteger() || t.IsDecimal() }

// Underlying returns the integer type in which a Decimal, Enum, date, time, IP address or UUID is laid out.
// Any other type is its own.
func (t *Type) Underlying() *Type {
	switch {
	case t.IsDecimal():
		return AnyInteger(true, decimalWidth(t.Precision))
	case t.Kind == KindIPv6 || t.Kind == KindUUID:
		return UInt128
	case t.IsEnum() || t.IsTemporal() || t.IsTimeOfDay() || t.Kind == KindIPv4:
		return Of(t.Layout())
	}
	return t
}

// Bytes is Width, but also counts the types that are held as several words.
func (t *Type) Bytes() int {
	if t = t.Plain(); t.Underlying().IsWideInteger() {
		return 8 * len(t.Fields)
	}
	return t.Width()
}

// Digits returns the most decimal digits that a value of an integer type has.
func (t *Type) Digits() int {
	if t.Kind == KindInt64 {
		return 19
	}
	return [...]int{1: 3, 2: 5, 4: 10, 8: 20, 16: 39, 32: 78}[t.Bytes()]
}
