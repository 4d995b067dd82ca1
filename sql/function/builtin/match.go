package builtin

import (
	"bytes"
	"regexp"
	"strings"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func matchFunctions() []definition {
	const parameters = "(s String, pattern String)"
	return []definition{
		define("like"+parameters, bindMatch(compileLike, 0), `Whether all of s fits the pattern, where % is any text, _ is one character and \ escapes them.`).
			example("'hello' LIKE 'h_l%'", "1"),
		define("notLike"+parameters, bindMatch(compileLike, 1), "The opposite of like.").example("'hello' NOT LIKE '%ell%'", "0"),
		define("ilike"+parameters, bindMatch(compileILike, 0), "like, in any letter case.").example("'École' ILIKE 'éc%'", "1"),
		define("notILike"+parameters, bindMatch(compileILike, 1), "The opposite of ilike.").example("'a' NOT ILIKE 'A'", "0"),
		define("match"+parameters, bindMatch(compileRegexp, 0), "Whether an RE2 expression matches somewhere in s. A dot matches a line break too.").
			example("match('doc-42', '[0-9]+$')", "1").alias("REGEXP_MATCHES").canFail(),
	}
}

type matcher func(s []byte) bool

func bindMatch(compile func(pattern string) (matcher, error), flip uint8) function.Bind {
	return func(args []function.Arg) (_ *types.Type, _ function.Eval, err error) {
		var fixed matcher
		if args[1].Const != nil {
			fixed, err = compile(constantString(args[1]))
		}
		return types.UInt8, func(in []column.Column, rows int) (_ column.Column, err error) {
			s, patterns, matches, flags := textsOf(in[0]), textsOf(in[1]), fixed, make([]uint8, rows)
			for row := range flags {
				if fixed == nil && (row == 0 || !bytes.Equal(patterns.at(row), patterns.at(row-1))) {
					if matches, err = compile(string(patterns.at(row))); err != nil {
						return nil, err
					}
				}
				flags[row] = flag(matches(s.at(row))) ^ flip
			}
			return column.VectorOf(flags...), nil
		}, err
	}
}

func compileRegexp(pattern string) (matcher, error) {
	expression, err := regexp.Compile("(?s)" + pattern)
	if err != nil {
		return nil, errcode.BadArguments.Errorf("cannot compile the pattern: %.200s", err)
	}
	return expression.Match, nil
}

// likePattern is a LIKE pattern cut at each %. A piece is cut again at each _, into literal texts.
type likePattern [][]string

func parseLike(pattern string) (likePattern, error) {
	var pieces likePattern
	var piece []string
	var literal []byte
	for i := 0; i < len(pattern); i++ {
		switch b := pattern[i]; {
		case b == '%':
			pieces, piece, literal = append(pieces, append(piece, string(literal))), nil, nil
		case b == '_':
			piece, literal = append(piece, string(literal)), nil
		case b == '\\' && i+1 == len(pattern):
			return nil, errcode.BadArguments.Errorf("the LIKE pattern %.100q ends in a lone backslash", pattern)
		case b == '\\' && strings.IndexByte(`%_\`, pattern[i+1]) >= 0:
			i++
			fallthrough
		default:
			literal = append(literal, pattern[i])
		}
	}
	return append(pieces, append(piece, string(literal))), nil
}

func (p likePattern) regexp() string {
	pieces := make([]string, len(p))
	for i, piece := range p {
		quoted := make([]string, len(piece))
		for j, literal := range piece {
			quoted[j] = regexp.QuoteMeta(literal)
		}
		pieces[i] = strings.Join(quoted, ".")
	}
	return "^" + strings.Join(pieces, ".*") + "$"
}

// literals returns the matcher of a pattern without _, which needs only substring searches.
func (p likePattern) literals() (matcher, bool) {
	texts := make([][]byte, len(p))
	for i, piece := range p {
		if len(piece) > 1 {
			return nil, false
		}
		texts[i] = []byte(piece[0])
	}
	if len(texts) == 1 {
		return func(s []byte) bool { return bytes.Equal(s, texts[0]) }, true
	}
	return func(s []byte) bool {
		s, ok := bytes.CutPrefix(s, texts[0])
		for i := 1; ok && i < len(texts)-1; i++ {
			_, s, ok = bytes.Cut(s, texts[i])
		}
		return ok && bytes.HasSuffix(s, texts[len(texts)-1])
	}, true
}

func compileLike(pattern string) (matcher, error) {
	p, err := parseLike(pattern)
	if err != nil {
		return nil, err
	}
	if matches, ok := p.literals(); ok {
		return matches, nil
	}
	return compileRegexp(p.regexp())
}

func compileILike(pattern string) (matcher, error) {
	matches, err := compileLike(strings.ToLower(pattern))
	return func(s []byte) bool { return matches(bytes.ToLower(s)) }, err
}
