package builtin

import (
	"bytes"
	"math"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
)

func splitFunctions() []definition {
	const (
		separated = "(separator const String, s String[, limit const Integer])"
		words     = "(s String[, limit const Integer])"
		marks     = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
	)
	return []definition{
		define("splitByChar"+separated, bindSplitByChar, "The parts of s between occurrences of one byte: only the first few if limit is positive.").example("splitByChar(',', 'a,,b')[3]", "b"),
		define("splitByString"+separated, bindSplitByString, "splitByChar for a separator of any length. An empty one gives single bytes.").example("splitByString('::', 'a::b')[2]", "b"),
		define("splitByRegexp"+separated, bindSplitByRegexp, "splitByString for the matches of an expression, up to the first empty one.").example("splitByRegexp('[0-9]+', 'a12b')[2]", "b"),
		define("splitByWhitespace"+words, splittingRuns(spaceBytes, false), "The runs of s without white space.").example("splitByWhitespace(' a  b, ')[2]", "b,"),
		define("splitByNonAlpha"+words, splittingRuns(byteSetOf(asciiSpaces+marks), false), "The runs of s without white space and punctuation.").example("splitByNonAlpha('a-b1!')[2]", "b1"),
		define("reverseBySeparator(s String[, separator const String])", composed(reverseParts), "The parts of s between separators, by default dots, from last to first.").
			example("reverseBySeparator('www.a.com')", "com.a.www"),
		define("alphaTokens"+words, splittingRuns(letterBytes, true), "The runs of ASCII letters in s.").example("alphaTokens('ab12cd')[2]", "cd").alias("splitByAlpha"),
	}
}

// pieceLimit reads the optional limit of a function that splits.
func pieceLimit(args []function.Arg, i int) int {
	if i < len(args) && constantInt(args[i]) > 0 {
		return constantInt(args[i])
	}
	return math.MaxInt
}

// splitAt is the Eval that cuts its second argument at separators. A finder gives the bounds of
// the next one, or a negative start.
func splitAt(args []function.Arg, newFinder func() func(s []byte, from int) (start, end int)) (*types.Type, function.Eval, error) {
	limit, bytewise := pieceLimit(args, 2), constantString(args[0]) == ""
	return types.Array(types.String), func(in []column.Column, rows int) (column.Column, error) {
		s, find := textsOf(in[1]), newFinder()
		return buildTextArrays(rows, func(pieces *column.Strings, row int) {
			value := s.at(row)
			if bytewise {
				for i := range min(len(value), limit) {
					pieces.Add(value[i : i+1])
				}
				return
			}
			for n, from := 0, 0; n < limit; n++ {
				start, end := find(value, from)
				if start < 0 {
					pieces.Add(value[from:])
					return
				}
				pieces.Add(value[from:start])
				from = end
			}
		})
	}, nil
}

func bindSplitByChar(args []function.Arg) (*types.Type, function.Eval, error) {
	if _, err := constantByte(args[0]); err != nil {
		return nil, nil, err
	}
	return bindSplitByString(args)
}

func bindSplitByString(args []function.Arg) (*types.Type, function.Eval, error) {
	separator := []byte(constantString(args[0]))
	return splitAt(args, func() func([]byte, int) (int, int) {
		return func(s []byte, from int) (start, end int) {
			if start = bytes.Index(s[from:], separator); start >= 0 {
				start += from
			}
			return start, start + len(separator)
		}
	})
}

func bindSplitByRegexp(args []function.Arg) (*types.Type, function.Eval, error) {
	r, err := patterns(args).Compile(constantString(args[0]))
	if err != nil {
		return nil, nil, err
	}
	return splitAt(args, func() func([]byte, int) (int, int) {
		m := r.NewMatch()
		return func(s []byte, from int) (start, end int) {
			if !r.Find(s, from, m) || m[0] == m[1] {
				return -1, -1
			}
			return m[0], m[1]
		}
	})
}

func splittingRuns(set *byteSet, inside bool) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		limit := pieceLimit(args, 1)
		return listing(func(pieces *column.Strings, s []byte) {
			for range limit {
				if s = s[set.span(s, !inside):]; len(s) == 0 {
					return
				}
				n := set.span(s, inside)
				pieces.Add(s[:n])
				s = s[n:]
			}
		})(args)
	}
}

func reverseParts(x []term) term {
	separator := stringTerm(".")
	if len(x) == 2 {
		separator = x[1]
	}
	return apply("arrayStringConcat", apply("arrayReverse", apply("splitByString", separator, x[0])), separator)
}
