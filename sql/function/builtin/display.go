package builtin

import (
	"bytes"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/engine/wide"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

var (
	binarySizes  = strings.Split(" B, KiB, MiB, GiB, TiB, PiB, EiB, ZiB, YiB", ",")
	decimalSizes = strings.Split(" B, KB, MB, GB, TB, PB, EB, ZB, YB", ",")
	quantities   = strings.Split(", thousand, million, billion, trillion, quadrillion, quintillion, sextillion, septillion, octillion, nonillion, decillion", ",")
)

func displayFunctions() []definition {
	const scaled = "(x Numeric[, digits const Integer])"
	list := []definition{
		define("formatReadableSize"+scaled, readable(1024, binarySizes), "A number of bytes in KiB, MiB and so on.").
			example("formatReadableSize(1536)", "1.50 KiB").alias("FORMAT_BYTES").anyCase(),
		define("formatReadableDecimalSize"+scaled, readable(1000, decimalSizes), "A number of bytes in KB, MB and so on.").example("formatReadableDecimalSize(1536)", "1.54 KB"),
		define("formatReadableQuantity"+scaled, readable(1000, quantities), "x in thousands, millions and so on.").example("formatReadableQuantity(7654321)", "7.65 million"),
		define("formatReadableTimeDelta(seconds Numeric[, largest const String, smallest const String])", asFloats(bindTimeDelta),
			"A duration in words, with units from 'years' down to 'nanoseconds'.").example("formatReadableTimeDelta(61)", "1 minute and 1 second"),
		define("toDecimalString(x Numeric, digits Integer)", bindDecimalString, "x with exactly that many fractional digits.").
			example("toDecimalString(2.5, 3)", "2.500").anyCase().canFail(),
		define("bar(x Numeric, low Numeric, high Numeric[, width const Number])", asFloats(bindBar), "A bar whose length, by default up to 80, shows x between two bounds.").
			example("bar(5, 0, 10, 5)", "██▌").canFail(),
		define("visibleWidth(x)", composed(func(x []term) term {
			return apply("lengthUTF8", apply("ifNull", apply("toString", x[0]), stringTerm("ᴺᵁᴸᴸ")))
		}),
			"The characters in the text of x.").example("visibleWidth([1, 2])", "5").handlesNulls(),
	}
	for _, failure := range []onFailure{orError, orNull, orZero} {
		name := "parseReadableSize" + string(failure)
		list = append(list, define(name+"(s String)", bindParseSize(failure), "The bytes that a size such as 2.5 KiB or 1 MB stands for."+failure.doc()).
			example(name+"('2.5 KiB')", "2560").canFail())
	}
	return list
}

// appendFixed prints x with some fractional digits. A tie goes away from zero.
func appendFixed(dst []byte, x float64, digits int) []byte {
	switch size := math.Abs(x); {
	case 0 <= digits && digits <= 3 && 0x1p-11 <= size && size < 0x1p52:
		return appendFewDigits(dst, x, digits)
	case math.IsNaN(x) || math.IsInf(x, 0):
		return text.AppendFloat(dst, x, 64, text.Raw)
	case math.Abs(math.Mod(math.Ldexp(x, digits+1), 2)) == 1:
		return append(dst, new(big.Rat).SetFloat64(x).FloatString(digits)...)
	}
	return strconv.AppendFloat(dst, x, 'f', digits, 64)
}

// appendFewDigits is appendFixed where the mantissa times the power of ten fits in a word, and so does the fraction.
func appendFewDigits(dst []byte, x float64, digits int) []byte {
	const fractionBits, bias = 52, 1023
	word, power := math.Float64bits(math.Abs(x)), [...]uint64{1, 10, 100, 1000}[digits]
	mantissa, shift := word&(1<<fractionBits-1)|1<<fractionBits, bias+fractionBits-word>>fractionBits
	scaled := (mantissa*power + 1<<(shift-1)) >> shift
	if x < 0 {
		dst = append(dst, '-')
	}
	if dst = strconv.AppendUint(dst, scaled/power, 10); digits == 0 {
		return dst
	}
	rest := scaled % power * (1000 / power)
	return append(dst, '.', byte('0'+rest/100), byte('0'+rest/10%10), byte('0'+rest%10))[:len(dst)+1+digits]
}

func checkDigits(digits int64) error {
	if digits < 0 || digits > 77 {
		return errcode.ArgumentOutOfBound.Errorf("can print 0 to 77 fractional digits, not %d", digits)
	}
	return nil
}

func readable(step float64, units []string) function.Bind {
	return asFloats(func(args []function.Arg) (*types.Type, function.Eval, error) {
		digits := optionalInt(args, 1, 2)
		return types.String, func(in []column.Column, rows int) (column.Column, error) {
			values := numbersOf[float64](in[0])
			return eachText(rows, func(dst []byte, row int) []byte {
				x, unit := values.at(row), 0
				for ; math.Abs(x) >= step && unit+1 < len(units); unit++ {
					x /= step
				}
				return append(appendFixed(dst, x, digits), units[unit]...)
			}), nil
		}, checkDigits(int64(digits))
	})
}

func bindParseSize(failure onFailure) function.Bind {
	return returns(failure.resultType(types.UInt64), func(in []column.Column, rows int) (column.Column, error) {
		s, failed := textsOf(in[0]), make([]uint8, rows)
		sizes := eachRow(rows, func(row int) uint64 {
			size, ok := parseSize(string(s.at(row)))
			failed[row] = flag(!ok)
			return size
		})
		if row := slices.Index(failed, 1); row >= 0 && failure == orError {
			return nil, errcode.CannotParseText.Errorf("%s is not a size", text.Excerpt(s.at(row)))
		}
		return failure.result(sizes, failed), nil
	})
}

func parseSize(s string) (size uint64, ok bool) {
	end := strings.LastIndexAny(s, "0123456789.") + 1
	number, err := strconv.ParseFloat(s[:end], 64)
	isUnit := func(unit string) bool { return strings.EqualFold(unit[1:], strings.TrimSpace(s[end:])) }
	step, power := 1024.0, slices.IndexFunc(binarySizes, isUnit)
	if power < 0 {
		step, power = 1000, slices.IndexFunc(decimalSizes, isUnit)
	}
	if number = math.Ceil(number * math.Pow(step, float64(power))); err != nil || power < 0 || math.Signbit(number) || number >= 1<<64 {
		return 0, false
	}
	return uint64(number), true
}

type durationUnit struct {
	name    string
	seconds float64
}

var durationUnits = []durationUnit{
	{"year", 365 * secondsPerDay}, {"month", 30.5 * secondsPerDay}, {"day", secondsPerDay}, {"hour", 3600}, {"minute", 60}, {"second", 1},
	{"millisecond", 1e-3}, {"microsecond", 1e-6}, {"nanosecond", 1e-9},
}

func bindTimeDelta(args []function.Arg) (*types.Type, function.Eval, error) {
	ends := [2]int{0, 5}
	for i, arg := range args[1:] {
		if name := constantString(arg); name != "" {
			if ends[i] = slices.IndexFunc(durationUnits, func(u durationUnit) bool { return u.name+"s" == name }); ends[i] < 0 {
				return nil, nil, errcode.BadArguments.Errorf("%.100q is not a unit from 'years' to 'nanoseconds'", name)
			}
			ends[1] = max(ends[1], ends[0]*(1-i))
		}
	}
	if ends[0] > ends[1] {
		return nil, nil, errcode.BadArguments.Errorf("the smallest unit is larger than the largest")
	}
	return types.String, func(in []column.Column, rows int) (column.Column, error) {
		x := numbersOf[float64](in[0])
		return eachText(rows, func(dst []byte, row int) []byte {
			return appendDuration(dst, x.at(row), durationUnits[ends[0]:ends[1]+1])
		}), nil
	}, nil
}

func appendDuration(dst []byte, seconds float64, units []durationUnit) []byte {
	if math.IsNaN(seconds) || math.IsInf(seconds, 0) {
		return appendFixed(dst, seconds, 0)
	}
	if seconds < 0 {
		dst = append(dst, '-')
	}
	rest, fraction := math.Modf(math.Abs(seconds))
	scale, words := 1.0, []string(nil)
	for i, unit := range units {
		if unit.seconds < 1 && scale == 1 { // go on in whole nanoseconds
			rest, scale = rest*1e9+math.Round(fraction*1e9), 1e9
		}
		size := math.Round(unit.seconds * scale)
		count := math.Floor(rest / size)
		if rest = math.Mod(rest, size); count > 0 || words == nil && i == len(units)-1 {
			words = append(words, strconv.FormatFloat(count, 'f', 0, 64)+" "+unit.name+"s"[:flag(count != 1)])
		}
	}
	if last := len(words) - 1; last > 0 {
		return append(dst, strings.Join(words[:last], ", ")+" and "+words[last]...)
	}
	return append(dst, words[0]...)
}

func bindDecimalString(args []function.Arg) (*types.Type, function.Eval, error) {
	t := args[0].Type
	return types.String, func(in []column.Column, rows int) (column.Column, error) {
		digits := countsOf(in[1], args[1].Type)
		for _, n := range digits.values {
			if err := checkDigits(n); err != nil {
				return nil, err
			}
		}
		if t.IsFloat() {
			x := numbersOf[float64](in[0])
			return eachText(rows, func(dst []byte, row int) []byte { return appendFixed(dst, x.at(row), int(digits.at(row))) }), nil
		}
		x, unit := widesOf(in[0], t), wide.Pow10(t.Scale).ToBig()
		return eachText(rows, func(dst []byte, row int) []byte {
			size := negatedIf(x.negative(row), *x.at(row))
			return append(append(dst, "-"[:flag(x.negative(row))]...), new(big.Rat).SetFrac(size.ToBig(), unit).FloatString(int(digits.at(row)))...)
		}), nil
	}, nil
}

func bindBar(args []function.Arg) (*types.Type, function.Eval, error) {
	const block, eighths = "█", "▏▎▍▌▋▊▉"
	width := 80.0
	if len(args) == 4 {
		width = numbersOf[float64](args[3].Const).at(0)
	}
	if math.IsNaN(width) || width < 1 || width > 1000 {
		return nil, nil, errcode.ArgumentOutOfBound.Errorf("the width must be from 1 to 1000, not %v", width)
	}
	full := bytes.Repeat([]byte(block), int(width))
	return types.String, func(in []column.Column, rows int) (column.Column, error) {
		x, low, high := numbersOf[float64](in[0]), numbersOf[float64](in[1]), numbersOf[float64](in[2])
		return eachText(rows, func(dst []byte, row int) []byte {
			share := (x.at(row) - low.at(row)) / (high.at(row) - low.at(row))
			if math.IsNaN(share) || x.at(row) <= low.at(row) {
				return dst
			}
			n := int(min(math.Abs(share), 1) * width * 8)
			if dst = append(dst, full[:n/8*len(block)]...); n%8 > 0 {
				dst = append(dst, eighths[(n%8-1)*len(block):][:len(block)]...)
			}
			return dst
		}), nil
	}, nil
}
