// Package floatscan reads decimal numbers, correctly rounded, at the speed that vectors in text need.
//
// A number is an optional sign, digits with an optional point, and an optional exponent. There is no
// inf, nan, hexadecimal or underscore. A number too large for its type reads as an infinity.
//
// Digits are read eight at a time and scaled with one 64-bit multiplication. Its error is known, so
// the few numbers that land too near a rounding boundary, or have over 19 digits, go to strconv.
package floatscan

import (
	"math"
	"strconv"
	"unsafe"
)

// Text is a string or its bytes.
type Text interface{ string | []byte }

// Float64 reads the number at the start of b and returns its length, which is 0 if there is none.
func Float64[T Text](b T) (v float64, n int) { return float64At(view(b), 0) }

// Float32 is Float64 for float32. It rounds once, which converting a float64 does not.
func Float32[T Text](b T) (v float32, n int) { return float32At(view(b), 0) }

// AppendList appends the comma-separated numbers at the start of b, with any white space around them,
// until something else comes. It returns the offset after the last number and the space that follows it,
// where a well-formed array has its closing bracket.
func AppendList[F float32 | float64, T Text](dst []F, b T) (list []F, n int) {
	s := view(b)
	n = skipSpace(s, 0)
	for start := n; ; start = skipSpace(s, n+1) {
		var v F
		var end int
		if unsafe.Sizeof(v) == 4 {
			narrow, e := float32At(s, start)
			v, end = F(narrow), e
		} else {
			wide, e := float64At(s, start)
			v, end = F(wide), e
		}
		if end == start {
			return dst, n
		}
		dst = append(dst, v)
		if n = skipSpace(s, end); n == len(s) || s[n] != ',' {
			return dst, n
		}
	}
}

// view reads b in place: a slice header begins with a string header.
func view[T Text](b T) string { return *(*string)(unsafe.Pointer(&b)) }

func skipSpace(s string, i int) int {
	for i < len(s) && s[i] <= ' ' && (s[i] == ' ' || s[i] == '\n' || s[i] == '\t' || s[i] == '\r') {
		i++
	}
	return i
}

func float64At(s string, start int) (v float64, end int) {
	d, end := scan(s, start)
	if fraction, exponent := d.binary(); fraction != 0 {
		if mantissa, ok := round(fraction, 53); ok {
			return math.Float64frombits(d.sign<<63 | (uint64(exponent+1022)<<52 + mantissa)), end
		}
	} else if d.isZero() {
		return math.Float64frombits(d.sign << 63), end
	}
	v, _ = strconv.ParseFloat(s[start:end], 64) // the only possible error is the range, with v infinite
	return v, end
}

func float32At(s string, start int) (v float32, end int) {
	d, end := scan(s, start)
	if fraction, exponent := d.binary(); fraction != 0 && exponent >= -126 && exponent <= 127 {
		if mantissa, ok := round(fraction, 24); ok {
			return math.Float32frombits(uint32(d.sign<<31 | (uint64(exponent+126)<<23 + mantissa))), end
		}
	} else if d.isZero() {
		return math.Float32frombits(uint32(d.sign << 31)), end
	}
	wide, _ := strconv.ParseFloat(s[start:end], 32)
	return float32(wide), end
}
