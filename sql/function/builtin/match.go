package builtin

import (
	"bytes"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
	"searchd/sql/function/pattern"
)

func matchFunctions() []definition {
	const (
		one   = "(s String, pattern String)"
		fixed = "(s String, pattern const String)"
		many  = "(s String, patterns Array)"
	)
	exact, anyCase, groups := searchMode{}, searchMode{true, inCodePoints}, types.Array(types.String)
	return []definition{
		define("like"+one, bindMatch(exact, pattern.Compiler.Like, 0), `Whether all of s fits the pattern, where % is any text, _ is one character and \ escapes them.`).
			example("'hello' LIKE 'h_l%'", "1"),
		define("notLike"+one, bindMatch(exact, pattern.Compiler.Like, 1), "The opposite of like.").example("'hello' NOT LIKE '%ell%'", "0"),
		define("ilike"+one, bindMatch(anyCase, pattern.Compiler.Like, 0), "like, in any letter case.").example("'École' ILIKE 'éc%'", "1"),
		define("notILike"+one, bindMatch(anyCase, pattern.Compiler.Like, 1), "The opposite of ilike.").example("'a' NOT ILIKE 'A'", "0"),
		define("match"+one, bindMatch(exact, regexpTest, 0), "Whether an RE2 expression matches somewhere in s. A dot matches a line break too.").
			example("match('doc-42', '[0-9]+$')", "1").alias("REGEXP_MATCHES").anyCase().canFail(),
		define("multiMatchAny"+many, overPatterns(types.UInt8, func(s texts, lists ragged, tests []pattern.Test, rows int) (column.Column, error) {
			return anyTest(s, lists, tests, rows), nil
		}), "Whether some expression matches in s.").example(`multiMatchAny('error 503', ['^warn', '5\\d\\d'])`, "1").canFail(),
		define("multiMatchAllIndices"+many, overPatterns(types.Array(types.UInt64), matchingIndices), "Which of the expressions match in s, from 1.").
			example("multiMatchAllIndices('ab', ['a', 'x', 'b$'])", "[1,3]").canFail(),
		define("multiMatchAnyIndex"+many, composed(func(x []term) term { return apply("arrayMin", apply("multiMatchAllIndices", x...)) }),
			"The first of the expressions that matches in s, from 1, or 0.").example("multiMatchAnyIndex('ab', ['x', 'b'])", "2").canFail(),
		define("countMatches"+fixed, withRegexp("", types.UInt64, countMatches), "The number of matches that are not empty.").example("countMatches('a1 b22', '[0-9]+')", "2"),
		define("countMatchesCaseInsensitive"+fixed, withRegexp("(?i)", types.UInt64, countMatches), "countMatches in any letter case.").example("countMatchesCaseInsensitive('aA', 'a')", "2"),
		define("extract"+fixed, bindRegexpExtract, "The first match, or its first group if the expression has one.").example(`extract('id=41', 'id=(\\d+)')`, "41"),
		define("extractAll"+fixed, withRegexp("", groups, extractEvery), "extract for every match, up to the first empty one.").example(`length(extractAll('1 22', '\\d+'))`, "2"),
		define("regexpExtract(s String, pattern const String[, group Integer])", bindRegexpExtract, "A group of the first match, by default the first. Group 0 is the whole match.").
			example(`regexpExtract('10-20', '(\\d+)-(\\d+)', 2)`, "20").alias("REGEXP_EXTRACT", "REGEXP_SUBSTR").anyCase().canFail(),
		define("extractGroups"+fixed, withGroups(groups, extractGroups), "The groups of the first match, or none.").example(`extractGroups('a=1', '(\\w)=(\\d)')[2]`, "1"),
		define("extractAllGroupsVertical"+fixed, withGroups(types.Array(groups), groupsByMatch), "For each match, its groups.").
			example(`extractAllGroupsVertical('a=1,b=2', '(\\w)=(\\d)')[2][1]`, "b").alias("extractAllGroups"),
		define("extractAllGroupsHorizontal"+fixed, withGroups(types.Array(groups), matchesByGroup), "For each group, its text in every match.").
			example(`extractAllGroupsHorizontal('a=1,b=2', '(\\w)=(\\d)')[2][1]`, "1"),
		define("regexpQuoteMeta(s String)", rewriting(quoteMeta), "The expression that matches exactly s.").example("match('a+b', regexpQuoteMeta('a+b'))", "1"),
	}
}

func patterns(args []function.Arg) pattern.Compiler {
	return pattern.Compiler{General: args[0].GeneralPatterns}
}

func regexpTest(c pattern.Compiler, source string) (pattern.Test, error) {
	r, err := c.Compile(source)
	if err != nil {
		return pattern.Test{}, err
	}
	return r.Test(), nil
}

// maxRememberedPatterns bounds the compiled patterns that are kept while one block is computed.
const maxRememberedPatterns = 1000

// remembering returns compile for patterns that vary by row, which mostly repeat.
func remembering[T any](compile func(source string) (T, error)) func(source []byte) (T, error) {
	known := map[string]T{}
	return func(source []byte) (_ T, err error) {
		compiled, ok := known[string(source)]
		if !ok {
			if compiled, err = compile(string(source)); err == nil && len(known) < maxRememberedPatterns {
				known[string(source)] = compiled
			}
		}
		return compiled, err
	}
}

func bindMatch(m searchMode, testOf func(pattern.Compiler, string) (pattern.Test, error), flip uint8) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		compile := func(source string) (pattern.Test, error) { return testOf(patterns(args), source) }
		if args[1].Const != nil {
			test, err := compile(string(m.read(args[1].Const).at(0)))
			return types.UInt8, func(in []column.Column, rows int) (column.Column, error) {
				return m.read(in[0]).markedRows(rows, flip, test), nil
			}, err
		}
		return types.UInt8, func(in []column.Column, rows int) (column.Column, error) {
			s, sources, testOf, flags := m.read(in[0]), m.read(in[1]), remembering(compile), make([]uint8, rows)
			for row := range flags {
				test, err := testOf(sources.at(row))
				if err != nil {
					return nil, err
				}
				flags[row] = flag(test.Fits(s.at(row))) ^ flip
			}
			return column.VectorOf(flags...), nil
		}, nil
	}
}

func overPatterns(t *types.Type, eval func(s texts, lists ragged, tests []pattern.Test, rows int) (column.Column, error)) function.Bind {
	return overNeedles(searchMode{}, t, func(s texts, lists ragged, sources texts, rows int) (_ column.Column, err error) {
		tests, testOf := make([]pattern.Test, len(sources.offsets)-1), remembering(func(source string) (pattern.Test, error) { return regexpTest(pattern.Compiler{}, source) })
		for i := range tests {
			if tests[i], err = testOf(sources.at(i)); err != nil {
				return nil, err
			}
		}
		return eval(s, lists, tests, rows)
	})
}

func matchingIndices(s texts, lists ragged, tests []pattern.Test, rows int) (column.Column, error) {
	return buildNumberArrays(rows, func(indices []uint64, row int) []uint64 {
		from, to := lists.span(row)
		for i, test := range tests[from:to] {
			if test.Fits(s.at(row)) {
				indices = append(indices, uint64(i+1))
			}
		}
		return indices
	})
}

// regexpEval computes a function of strings and a constant expression. m is room for a match.
type regexpEval func(r *pattern.Regexp, m pattern.Match, s texts, rows int) (column.Column, error)

func withRegexp(flags string, t *types.Type, eval regexpEval) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		r, err := patterns(args).Compile(flags + constantString(args[1]))
		return t, func(in []column.Column, rows int) (column.Column, error) {
			return eval(r, r.NewMatch(), textsOf(in[0]), rows)
		}, err
	}
}

func withGroups(t *types.Type, eval regexpEval) function.Bind {
	return withRegexp("", t, func(r *pattern.Regexp, m pattern.Match, s texts, rows int) (column.Column, error) {
		if r.Groups() == 0 {
			return nil, errcode.BadArguments.Errorf("the pattern has no groups to extract")
		}
		return eval(r, m, s, rows)
	})
}

func countMatches(r *pattern.Regexp, m pattern.Match, s texts, rows int) (column.Column, error) {
	return eachRow(rows, func(row int) (n uint64) {
		for value, from := s.at(row), 0; r.Find(value, from, m); from = m.Next(value) {
			n += uint64(flag(m[1] > m[0]))
		}
		return n
	}), nil
}

func extractEvery(r *pattern.Regexp, m pattern.Match, s texts, rows int) (column.Column, error) {
	group := min(r.Groups(), 1)
	return buildTextArrays(rows, func(pieces *column.Strings, row int) {
		for value, from := s.at(row), 0; r.Find(value, from, m) && m[1] > m[0]; from = m[1] {
			pieces.Add(m.Group(value, group))
		}
	})
}

func bindRegexpExtract(args []function.Arg) (*types.Type, function.Eval, error) {
	r, err := patterns(args).Compile(constantString(args[1]))
	var pieces []pattern.Piece
	if err == nil && len(args) == 2 {
		pieces = []pattern.Piece{{Group: min(r.Groups(), 1)}}
	}
	return types.String, rewritten(r, pieces, func(in []column.Column, rows int) (column.Column, error) {
		s, groups, m := textsOf(in[0]), optionalCounts(args, in, 2, int64(min(r.Groups(), 1))), r.NewMatch()
		return buildTexts(rows, 0, func(dst []byte, row int) ([]byte, error) {
			group := int(groups.at(row))
			if group < 0 || group > r.Groups() {
				return nil, errcode.ArgumentOutOfBound.Errorf("the pattern has groups 0 to %d, not %d", r.Groups(), group)
			}
			if r.Find(s.at(row), 0, m) {
				dst = append(dst, m.Group(s.at(row), group)...)
			}
			return dst, nil
		})
	}), err
}

func addGroups(pieces *column.Strings, m pattern.Match, s []byte) {
	for group := 1; group < len(m)/2 && pieces.Size() <= maxResultBytes; group++ {
		pieces.Add(m.Group(s, group))
	}
}

func extractGroups(r *pattern.Regexp, m pattern.Match, s texts, rows int) (column.Column, error) {
	return buildTextArrays(rows, func(pieces *column.Strings, row int) {
		if r.Find(s.at(row), 0, m) {
			addGroups(pieces, m, s.at(row))
		}
	})
}

func groupsByMatch(r *pattern.Regexp, m pattern.Match, s texts, rows int) (column.Column, error) {
	offsets := make(column.Offsets, rows+1)
	all, err := buildTextArrays(rows, func(pieces *column.Strings, row int) {
		for value, from := s.at(row), 0; from < len(value) && r.Find(value, from, m); from = m.Next(value) {
			addGroups(pieces, m, value)
		}
		offsets[row+1] = pieces.Len() / r.Groups()
	})
	if err != nil {
		return nil, err
	}
	return &column.Array{Offsets: offsets, Elems: &column.Array{Offsets: column.EvenOffsets(offsets[rows], r.Groups()), Elems: all.(*column.Array).Elems}}, nil
}

func matchesByGroup(r *pattern.Regexp, m pattern.Match, s texts, rows int) (column.Column, error) {
	vertical, err := groupsByMatch(r, m, s, rows)
	if err != nil {
		return nil, err
	}
	matches, groups := arraysOf(vertical), r.Groups()
	lists := pickElements(arraysOf(matches.elems).elems, rows*groups, func(picked []uint32, list int) []uint32 {
		for match, to := matches.span(list / groups); match < to; match++ {
			picked = append(picked, uint32(match*groups+list%groups))
		}
		return picked
	})
	return &column.Array{Offsets: column.EvenOffsets(rows, groups), Elems: column.Flatten(lists)}, nil
}

func quoteMeta(dst, s []byte) []byte {
	for _, b := range s {
		if bytes.IndexByte([]byte("\x00\\|()^$.[]?*+{:-"), b) >= 0 {
			dst = append(dst, '\\')
		}
		dst = append(dst, b)
	}
	return dst
}
