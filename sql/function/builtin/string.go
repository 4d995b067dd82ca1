package builtin

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
)

func stringFunctions() []definition {
	return []definition{
		define("length(x)", bindLength, "The bytes of a string, or the elements of an array or QBit.").
			example("length('né'), length([1, 2])", "3\t2").alias("OCTET_LENGTH").anyCase(),
		define("lengthUTF8(s String)", returns(types.UInt64, evalLengthUTF8), "The code points of s.").
			example("lengthUTF8('né')", "2").alias("CHAR_LENGTH", "CHARACTER_LENGTH").anyCase(),
		define("empty(x)", bindEmpty(0), "Whether a string or array has nothing in it.").example("empty([])", "1"),
		define("notEmpty(x)", bindEmpty(1), "Whether a string or array has something in it.").example("notEmpty('a')", "1"),
		define("concat(x, ...)", bindConcat, "The texts of the arguments, joined. Arrays are joined as by arrayConcat.").
			example("concat('doc-', 7)", "doc-7").anyCase(),
		define("lower(s String)", keepsType(switchCase('A')), "s with ASCII letters in lower case.").example("lower('AbÉ')", "abÉ").alias("lcase").anyCase(),
		define("upper(s String)", keepsType(switchCase('a')), "s with ASCII letters in upper case.").example("upper('Ab')", "AB").alias("ucase").anyCase(),
		define("lowerUTF8(s String)", mapTexts(bytes.ToLower), "s with each code point in lower case.").example("lowerUTF8('É')", "é"),
		define("upperUTF8(s String)", mapTexts(bytes.ToUpper), "s with each code point in upper case.").example("upperUTF8('é')", "É"),
		define("substring(s String, offset Integer[, length Integer])", bindSubstring,
			"The bytes of s from offset, which counts from 1, or from the end if negative. A negative length leaves that many off the end.").
			example("substring('hello', 2, 3)", "ell").alias("substr", "mid").anyCase(),
		define("startsWith(s String, prefix String)", textTest(bytes.HasPrefix), "Whether s begins with prefix.").example("startsWith('hello', 'he')", "1"),
		define("endsWith(s String, suffix String)", textTest(bytes.HasSuffix), "Whether s ends with suffix.").example("endsWith('hello', 'he')", "0"),
		define("position(s String, needle String[, start Integer])", bindPosition, "Where needle first occurs in s, in bytes from 1, or 0.").
			example("position('hello', 'l')", "3").anyCase(),
		define("positionCaseInsensitive(s String, needle String[, start Integer])", composed(positionAnyCase), "position, with ASCII letters in any case.").
			example("positionCaseInsensitive('Hello', 'hE')", "1"),
		define("trimBoth(s String[, characters const String])", bindTrim(true, true), "s without spaces, or the given bytes, at either end.").
			example("trimBoth('  a b ')", "a b").alias("trim").anyCase(),
		define("trimLeft(s String[, characters const String])", bindTrim(true, false), "trimBoth at the start only.").
			example("trimLeft('007', '0')", "7").alias("ltrim").anyCase(),
		define("trimRight(s String[, characters const String])", bindTrim(false, true), "trimBoth at the end only.").
			example("trimRight('a//', '/')", "a").alias("rtrim").anyCase(),
		define("repeat(s String, n Integer)", bindRepeat, "s, n times over.").example("repeat('ab', 2)", "abab").anyCase().canFail(),
	}
}

func lengthsOf(c column.Column) column.Offsets {
	flat := column.Flatten(c)
	if array, ok := flat.(*column.Array); ok {
		return array.Offsets
	}
	return flat.(*column.Strings).Offsets
}

func bindLength(args []function.Arg) (*types.Type, function.Eval, error) {
	if t := args[0].Type; !t.IsString() && t.Layout() != types.KindArray {
		return refuse(args)
	}
	return types.UInt64, func(in []column.Column, rows int) (column.Column, error) {
		offsets := lengthsOf(in[0])
		return eachRow(rows, func(row int) uint64 { return uint64(offsets.Length(row)) }), nil
	}, nil
}

func evalLengthUTF8(in []column.Column, rows int) (column.Column, error) {
	s := textsOf(in[0])
	return eachRow(rows, func(row int) (n uint64) {
		for _, b := range s.at(row) {
			n += uint64(flag(utf8.RuneStart(b)))
		}
		return n
	}), nil
}

func bindEmpty(flip uint8) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		switch args[0].Type.Kind {
		case types.KindFixedString:
			return types.UInt8, func(in []column.Column, rows int) (column.Column, error) {
				s := textsOf(in[0])
				return eachRow(rows, func(row int) uint8 { return flag(len(unpad(s.at(row))) == 0) ^ flip }), nil
			}, nil
		case types.KindString, types.KindArray:
			return types.UInt8, func(in []column.Column, rows int) (column.Column, error) {
				offsets := lengthsOf(in[0])
				return eachRow(rows, func(row int) uint8 { return flag(offsets.Length(row) == 0) ^ flip }), nil
			}, nil
		}
		return refuse(args)
	}
}

func bindConcat(args []function.Arg) (*types.Type, function.Eval, error) {
	if !slices.ContainsFunc(args, func(arg function.Arg) bool { return arg.Type.Kind != types.KindArray }) {
		return bindArrayConcat(args)
	}
	eval, err := casting(args, func(i int) *types.Type {
		if args[i].Type.IsString() {
			return nil
		}
		return types.String
	}, evalConcat)
	return types.String, eval, err
}

func evalConcat(in []column.Column, rows int) (column.Column, error) {
	parts, size := make([]texts, len(in)), 0
	for i, arg := range in {
		parts[i] = textsOf(arg)
		size += parts[i].total(rows)
	}
	if err := checkStringSize(float64(size)); err != nil {
		return nil, err
	}
	return eachText(rows, func(dst []byte, row int) []byte {
		dst = slices.Grow(dst, size-len(dst))
		for i := range parts {
			dst = append(dst, parts[i].at(row)...)
		}
		return dst
	}), nil
}

// switchCase flips the case of the 26 letters from first.
func switchCase(first byte) function.Eval {
	return func(in []column.Column, _ int) (column.Column, error) {
		s := column.Flatten(in[0]).(*column.Strings)
		data := make([]byte, len(s.Data))
		for i, b := range s.Data {
			data[i] = b ^ flag(b-first < 26)<<5
		}
		return &column.Strings{Offsets: s.Offsets, Data: data}, nil
	}
}

func mapTexts(f func([]byte) []byte) function.Bind {
	return returns(types.String, func(in []column.Column, rows int) (column.Column, error) {
		s := textsOf(in[0])
		return eachText(rows, func(dst []byte, row int) []byte { return append(dst, f(s.at(row))...) }), nil
	})
}

func textTest(holds func(a, b []byte) bool) function.Bind {
	return returns(types.UInt8, func(in []column.Column, rows int) (column.Column, error) {
		a, b := textsOf(in[0]), textsOf(in[1])
		return eachRow(rows, func(row int) uint8 { return flag(holds(a.at(row), b.at(row))) }), nil
	})
}

// toTheEnd is the length of a slice that has none given.
const toTheEnd = 1 << 61

// sliceBounds returns the part of n items that substring and arraySlice take.
func sliceBounds(n int, offset, length int64) (from, to int) {
	switch from = int(offset) - 1; {
	case offset == 0:
		return 0, 0
	case offset < 0:
		from = n + int(offset)
	}
	if to = from + int(length); length < 0 {
		to = n + int(length)
	}
	from = min(max(from, 0), n)
	return from, min(max(to, from), n)
}

// optionalCounts reads argument i, or stands in for it if it is absent.
func optionalCounts(args []function.Arg, in []column.Column, i int, otherwise int64) numbers[int64] {
	if i < len(in) {
		return countsOf(in[i], args[i].Type)
	}
	return numbers[int64]{values: []int64{otherwise}}
}

func bindSubstring(args []function.Arg) (*types.Type, function.Eval, error) {
	return types.String, func(in []column.Column, rows int) (column.Column, error) {
		s, offsets, lengths := textsOf(in[0]), countsOf(in[1], args[1].Type), optionalCounts(args, in, 2, toTheEnd)
		return eachText(rows, func(dst []byte, row int) []byte {
			from, to := sliceBounds(s.length(row), offsets.at(row), lengths.at(row))
			return append(dst, s.at(row)[from:to]...)
		}), nil
	}, nil
}

func bindPosition(args []function.Arg) (*types.Type, function.Eval, error) {
	return types.UInt64, func(in []column.Column, rows int) (column.Column, error) {
		s, needles, starts := textsOf(in[0]), textsOf(in[1]), optionalCounts(args, in, 2, 1)
		return eachRow(rows, func(row int) uint64 {
			if skip := int(max(starts.at(row)-1, 0)); skip <= s.length(row) {
				if i := bytes.Index(s.at(row)[skip:], needles.at(row)); i >= 0 {
					return uint64(skip + i + 1)
				}
			}
			return 0
		}), nil
	}, nil
}

func positionAnyCase(x []term) term {
	return apply("position", append([]term{apply("lower", x[0]), apply("lower", x[1])}, x[2:]...)...)
}

func bindTrim(left, right bool) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		characters, cut := " ", [256]bool{}
		if len(args) == 2 {
			characters = constantString(args[1])
		}
		for _, b := range []byte(characters) {
			cut[b] = true
		}
		return mapTexts(func(s []byte) []byte {
			for left && len(s) > 0 && cut[s[0]] {
				s = s[1:]
			}
			for right && len(s) > 0 && cut[s[len(s)-1]] {
				s = s[:len(s)-1]
			}
			return s
		})(args)
	}
}

func bindRepeat(args []function.Arg) (*types.Type, function.Eval, error) {
	return types.String, func(in []column.Column, rows int) (column.Column, error) {
		s, counts, size := textsOf(in[0]), countsOf(in[1], args[1].Type), 0.0
		for row := range rows {
			size += float64(s.length(row)) * float64(max(counts.at(row), 0))
		}
		if err := checkStringSize(size); err != nil {
			return nil, err
		}
		return eachText(rows, func(dst []byte, row int) []byte {
			dst = slices.Grow(dst, int(size)-len(dst))
			for end := len(dst) + s.length(row)*int(max(counts.at(row), 0)); len(dst) < end; {
				dst = append(dst, s.at(row)...)
			}
			return dst
		}), nil
	}, nil
}
