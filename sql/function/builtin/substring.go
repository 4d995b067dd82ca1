package builtin

import (
	"bytes"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func substringFunctions() []definition {
	const (
		part    = "(s String, offset Integer[, length Integer])"
		end     = "(s String, n Integer)"
		pad     = "(s String, length Integer[, filler const String])"
		overlay = "(s String, replacement String, offset Integer[, length Integer])"
	)
	return []definition{
		define("substring"+part, slicing(inBytes, sliceBounds),
			"The bytes of s from offset, which counts from 1, or from the end if negative. A negative length leaves that many off the end.").
			example("substring('hello', 2, 3)", "ell").alias("substr", "mid", "byteSlice").anyCase(),
		define("substringUTF8"+part, slicing(inCodePoints, clampedBounds), "substring in code points. An offset before the start is the start.").example("substringUTF8('żółw', 2, 2)", "ół"),
		define("left"+end, slicing(inBytes, leftBounds), "The first n bytes of s, or all but the last -n.").example("left('report', 3)", "rep").anyCase(),
		define("leftUTF8"+end, slicing(inCodePoints, leftBounds), "left in code points.").example("leftUTF8('żółw', 2)", "żó"),
		define("right"+end, slicing(inBytes, rightBounds), "The last n bytes of s, or all but the first -n.").example("right('report', 4)", "port").anyCase(),
		define("rightUTF8"+end, slicing(inCodePoints, rightBounds), "right in code points.").example("rightUTF8('żółw', 2)", "łw"),
		define("leftPad"+pad, padding(inBytes, true), "s cut to a length in bytes, or filled up to it on the left, by default with spaces.").
			example("leftPad('7', 3, '0')", "007").alias("lpad").anyCase().canFail(),
		define("leftPadUTF8"+pad, padding(inCodePoints, true), "leftPad in code points.").example("leftPadUTF8('ż', 3, 'ó')", "óóż").canFail(),
		define("rightPad"+pad, padding(inBytes, false), "leftPad, filling on the right.").example("rightPad('ab', 5, 'xy')", "abxyx").alias("rpad").anyCase().canFail(),
		define("rightPadUTF8"+pad, padding(inCodePoints, false), "rightPad in code points.").example("rightPadUTF8('ż', 2, '.')", "ż.").canFail(),
		define("overlay"+overlay, overlaying(inBytes), "s with the bytes from offset replaced: by default as many as the replacement has.").
			example("overlay('abcdef', 'XY', 3)", "abXYef").anyCase(),
		define("overlayUTF8"+overlay, overlaying(inCodePoints), "overlay in code points.").example("overlayUTF8('żółw', 'o', 2)", "żołw"),
		define("substringIndex(s String, delimiter const String, n Integer)", bindSubstringIndex, "s before its nth delimiter, or after the nth from the end if n is negative.").
			example("substringIndex('a.b.c', '.', 2)", "a.b").alias("SUBSTRING_INDEX", "substringIndexUTF8").anyCase(),
		define("compareSubstrings(a String, b String, offsetA Integer, offsetB Integer, n Integer)", bindCompareSubstrings, "-1, 0 or 1 as up to n bytes of a, from an offset from 0, order against those of b.").
			example("compareSubstrings('abc', 'xbd', 1, 1, 2)", "-1"),
		define("basename(path String)", mapTexts(func(s []byte) []byte { return s[bytes.LastIndexAny(s, `/\`)+1:] }), "What follows the last slash or backslash.").
			example("basename('/srv/f.txt')", "f.txt"),
		define("firstLine(s String)", mapTexts(func(s []byte) []byte { return s[:lineBreakBytes.span(s, false)] }), "s before its first line break.").example(`firstLine('a\nb')`, "a"),
		define("appendTrailingCharIfAbsent(s String, c const String)", bindTrailingChar, "s ending in the byte c, unless it is empty.").
			example("appendTrailingCharIfAbsent('dir', '/')", "dir/"),
	}
}

var lineBreakBytes = byteSetOf("\r\n")

func clampedBounds(n int, offset, length int64) (from, to int) {
	return sliceBounds(n, max(offset, -int64(n)), length)
}

func leftBounds(n int, count, _ int64) (from, to int) { return sliceBounds(n, 1, count) }

func rightBounds(n int, count, _ int64) (from, to int) {
	if count < 0 {
		return min(int(-count), n), n
	}
	return max(n-int(count), 0), n
}

func slicing(u textUnit, bounds func(n int, offset, length int64) (from, to int)) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		return types.String, func(in []column.Column, rows int) (column.Column, error) {
			s, offsets, lengths, unit := textsOf(in[0]), countsOf(in[1], args[1].Type), optionalCounts(args, in, 2, toTheEnd), u
			if unit == inCodePoints && allASCII(s.data) {
				unit = inBytes
			}
			return buildTexts(rows, len(s.data)/2, func(dst []byte, row int) ([]byte, error) {
				value := s.at(row)
				from, to := bounds(unit.count(value), offsets.at(row), lengths.at(row))
				value = value[unit.skip(value, from):]
				return append(dst, value[:unit.skip(value, to-from)]...), nil
			})
		}, nil
	}
}

func padding(u textUnit, left bool) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		filler := []byte(" ")
		if len(args) == 3 && u.count([]byte(constantString(args[2]))) > 0 {
			filler = []byte(constantString(args[2]))
		}
		width := u.count(filler)
		return types.String, func(in []column.Column, rows int) (column.Column, error) {
			s, lengths := textsOf(in[0]), countsOf(in[1], args[1].Type)
			if err := checkStringSize(float64(slices.Max(lengths.values)) * float64(len(filler)) / float64(width)); err != nil {
				return nil, err
			}
			return buildTexts(rows, len(s.data), func(dst []byte, row int) ([]byte, error) {
				value, length := s.at(row), int(max(lengths.at(row), 0))
				if value = value[:u.skip(value, length)]; !left {
					dst = append(dst, value...)
				}
				for missing := length - u.count(value); missing > 0; missing -= width {
					dst = append(dst, filler[:u.skip(filler, missing)]...)
				}
				if left {
					dst = append(dst, value...)
				}
				return dst, nil
			})
		}, nil
	}
}

func overlaying(u textUnit) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		return types.String, func(in []column.Column, rows int) (column.Column, error) {
			s, replacements, offsets, lengths := textsOf(in[0]), textsOf(in[1]), countsOf(in[2], args[2].Type), optionalCounts(args, in, 3, -1)
			return buildTexts(rows, len(s.data), func(dst []byte, row int) ([]byte, error) {
				value, from, length := s.at(row), int(offsets.at(row))-1, int(lengths.at(row))
				if from < 0 {
					from = max(u.count(value)+from+1, 0)
				}
				if length < 0 {
					length = u.count(replacements.at(row))
				}
				dst = append(append(dst, value[:u.skip(value, from)]...), replacements.at(row)...)
				return append(dst, value[u.skip(value, from+length):]...), nil
			})
		}, nil
	}
}

func bindSubstringIndex(args []function.Arg) (*types.Type, function.Eval, error) {
	delimiter := []byte(constantString(args[1]))
	if len(delimiter) == 0 {
		return nil, nil, errcode.BadArguments.Errorf("the delimiter is empty")
	}
	return types.String, func(in []column.Column, rows int) (column.Column, error) {
		s, counts := textsOf(in[0]), countsOf(in[2], args[2].Type)
		return buildTexts(rows, len(s.data)/2, func(dst []byte, row int) ([]byte, error) {
			return append(dst, upToDelimiter(s.at(row), delimiter, counts.at(row))...), nil
		})
	}, nil
}

func upToDelimiter(s, delimiter []byte, n int64) []byte {
	for rest := s; n != 0; {
		if n > 0 {
			_, after, found := bytes.Cut(rest, delimiter)
			if !found {
				return s
			}
			if rest, n = after, n-1; n == 0 {
				return s[:len(s)-len(rest)-len(delimiter)]
			}
			continue
		}
		i := bytes.LastIndex(rest, delimiter)
		if i < 0 {
			return s
		}
		if rest, n = rest[:i], n+1; n == 0 {
			return s[i+len(delimiter):]
		}
	}
	return nil
}

func constantByte(arg function.Arg) (byte, error) {
	s := constantString(arg)
	if len(s) != 1 {
		return 0, errcode.BadArguments.Errorf("expected a string of one byte, not %.100q", s)
	}
	return s[0], nil
}

func bindTrailingChar(args []function.Arg) (*types.Type, function.Eval, error) {
	c, err := constantByte(args[1])
	return types.String, rewrite(func(dst, s []byte) []byte {
		if dst = append(dst, s...); len(s) > 0 && s[len(s)-1] != c {
			return append(dst, c)
		}
		return dst
	}), err
}

func bindCompareSubstrings(args []function.Arg) (*types.Type, function.Eval, error) {
	return types.Int8, func(in []column.Column, rows int) (column.Column, error) {
		a, b, lengths := textsOf(in[0]), textsOf(in[1]), countsOf(in[4], args[4].Type)
		offsetsA, offsetsB := countsOf(in[2], args[2].Type), countsOf(in[3], args[3].Type)
		part := func(s []byte, offset, length int64) []byte {
			from, to := sliceBounds(len(s), max(offset, 0)+1, max(length, 0))
			return s[from:to]
		}
		return eachRow(rows, func(row int) int8 {
			return int8(bytes.Compare(part(a.at(row), offsetsA.at(row), lengths.at(row)), part(b.at(row), offsetsB.at(row), lengths.at(row))))
		}), nil
	}, nil
}
