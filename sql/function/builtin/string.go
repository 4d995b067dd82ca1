package builtin

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
)

func stringFunctions() []definition {
	return []definition{
		define("length(x)", bindLength, "The bytes of a string, or the elements of an array or QBit.").
			example("length('né'), length([1, 2])", "3\t2").alias("OCTET_LENGTH", "CARDINALITY").anyCase(),
		define("lengthUTF8(s String)", returns(types.UInt64, evalLengthUTF8), "The code points of s.").
			example("lengthUTF8('né')", "2").alias("CHAR_LENGTH", "CHARACTER_LENGTH").anyCase(),
		define("empty(x)", bindEmpty(0), "Whether a string or array has nothing in it.").example("empty([])", "1"),
		define("notEmpty(x)", bindEmpty(1), "Whether a string or array has something in it.").example("notEmpty('a')", "1"),
		define("concat([x, ...])", bindConcat, "The texts of the arguments, joined. Arrays, maps and tuples keep their kind.").
			example("concat('doc-', 7)", "doc-7").alias("concatAssumeInjective").anyCase(),
		define("trimBoth(s String[, characters const String])", bindTrim(true, true), "s without spaces, or the given bytes, at either end.").
			example("trimBoth('  a b ')", "a b").alias("trim").anyCase(),
		define("trimLeft(s String[, characters const String])", bindTrim(true, false), "trimBoth at the start only.").
			example("trimLeft('007', '0')", "7").alias("ltrim").anyCase(),
		define("trimRight(s String[, characters const String])", bindTrim(false, true), "trimBoth at the end only.").
			example("trimRight('a//', '/')", "a").alias("rtrim").anyCase(),
		define("repeat(s String, n Integer)", bindRepeat, "s, n times over.").example("repeat('ab', 2)", "abab").anyCase().canFail(),
		define("space(n Integer)", composed(func(x []term) term { return apply("repeat", stringTerm(" "), x[0]) }), "n spaces.").
			example("concat('[', space(2), ']')", "[  ]").anyCase().canFail(),
		define("concatWithSeparator(separator const String[, x, ...])", composed(concatWithSeparator), "concat, with a separator between the arguments.").
			example("concatWithSeparator('-', 'a', 7)", "a-7").alias("concat_ws", "concatWithSeparatorAssumeInjective").anyCase(),
		define("reverse(x)", bindReverse, "The bytes of a string, or the elements of an array or tuple, from last to first.").
			example("reverse('abc'), reverse([1, 2])", "cba\t[2,1]").anyCase(),
		define("ascii(s String)", measuring(types.Int32, firstByte), "The first byte of s, or 0.").example("ascii('Az')", "65").anyCase(),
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
	return eachRow(rows, func(row int) uint64 { return uint64(inCodePoints.count(s.at(row))) }), nil
}

func bindEmpty(flip uint8) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		switch args[0].Type.Kind {
		case types.KindFixedString:
			return types.UInt8, func(in []column.Column, rows int) (column.Column, error) {
				s := textsOf(in[0])
				return eachRow(rows, func(row int) uint8 { return flag(len(unpad(s.at(row))) == 0) ^ flip }), nil
			}, nil
		case types.KindJSON:
			return composed(func(x []term) term { return apply([]string{"empty", "notEmpty"}[flip], apply("JSONAllPaths", x[0])) })(args)
		case types.KindUUID, types.KindIPv4, types.KindIPv6:
			return composed(func(x []term) term {
				return apply([]string{"equals", "notEquals"}[flip], x[0], constant(x[0].Type, column.Defaults(x[0].Type, 1)))
			})(args)
		case types.KindString, types.KindArray, types.KindMap:
			return types.UInt8, func(in []column.Column, rows int) (column.Column, error) {
				offsets := lengthsOf(in[0])
				return eachRow(rows, func(row int) uint8 { return flag(offsets.Length(row) == 0) ^ flip }), nil
			}, nil
		}
		return refuse(args)
	}
}

func bindConcat(args []function.Arg) (*types.Type, function.Eval, error) {
	if len(args) > 1 && !slices.ContainsFunc(args, func(arg function.Arg) bool { return arg.Type.Kind != args[0].Type.Kind }) {
		switch args[0].Type.Kind {
		case types.KindArray:
			return bindArrayConcat(args)
		case types.KindMap:
			return composed(concatMaps)(args)
		case types.KindTuple:
			return composed(concatTuples)(args)
		}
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
	arena := column.ArenaOf(in...)
	sources := make([]column.Spans, len(parts))
	for i, part := range parts {
		sources[i] = part.spans(part.data)
	}
	offsets, data := column.JoinSpans(arena, rows, 1, sources)
	return column.StringsIn(arena, offsets, data), nil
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

func concatWithSeparator(x []term) term {
	parts := []term{stringTerm("")}
	for i, part := range x[1:] {
		if i > 0 {
			parts = append(parts, x[0])
		}
		parts = append(parts, part)
	}
	return apply("concat", parts...)
}

func bindReverse(args []function.Arg) (*types.Type, function.Eval, error) {
	switch t := args[0].Type; {
	case t.Kind == types.KindArray:
		return t, evalArrayReverse, nil
	case t.Kind == types.KindTuple:
		order := make([]int, len(t.Fields))
		for i := range order {
			order[i] = len(order) - 1 - i
		}
		return bindFields(t, order)
	case t.IsString():
		return t, rewrite(func(dst, s []byte) []byte {
			dst = append(dst, s...)
			slices.Reverse(dst[len(dst)-len(s):])
			return dst
		}), nil
	}
	return refuse(args)
}

func firstByte(s []byte) int32 {
	if len(s) == 0 {
		return 0
	}
	return int32(s[0])
}
