package builtin

import (
	"bytes"
	"math"
	"unicode/utf8"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
	"searchd/sql/function/pattern"
)

func replaceFunctions() []definition {
	const (
		replace   = "(s String, pattern String, replacement String)"
		translate = "(s String, from const String, to const String)"
	)
	return []definition{
		define("replaceOne"+replace, replacingText(1), "s with the first occurrence of a text replaced.").example("replaceOne('a-b-c', '-', '+')", "a+b-c"),
		define("replaceAll"+replace, replacingText(math.MaxInt), "s with every occurrence of a text replaced.").example("replaceAll('a-b-c', '-', '')", "abc").alias("replace").anyCase(),
		define("replaceRegexpOne"+replace, replacingMatches(1), `s with the first match replaced. In the replacement, \0 is the match and \1 to \9 are its groups.`).
			example(`replaceRegexpOne('a-1', '(\\w)-(\\d)', '\\2\\1')`, "1a").canFail(),
		define("replaceRegexpAll"+replace, replacingMatches(math.MaxInt), "replaceRegexpOne for every match.").
			example(`replaceRegexpAll('a1b22', '\\d+', '#')`, "a#b#").alias("REGEXP_REPLACE").anyCase().canFail(),
		define("translate"+translate, translating(inBytes), "s with each byte of from replaced by the one at its place in to, or dropped if there is none.").
			example("translate('banana', 'an', 'o')", "booo"),
		define("translateUTF8"+translate, translating(inCodePoints), "translate in code points.").example("translateUTF8('żal', 'ż', 'z')", "zal"),
	}
}

func replacingText(limit int) function.Bind {
	return returns(types.String, func(in []column.Column, rows int) (column.Column, error) {
		s, needles, replacements := textsOf(in[0]), textsOf(in[1]), textsOf(in[2])
		return buildTexts(rows, len(s.data), func(dst []byte, row int) ([]byte, error) {
			rest, needle := s.at(row), needles.at(row)
			for n := 0; n < limit && len(needle) > 0 && len(dst) <= maxResultBytes; n++ {
				i := bytes.Index(rest, needle)
				if i < 0 {
					break
				}
				dst, rest = append(append(dst, rest[:i]...), replacements.at(row)...), rest[i+len(needle):]
			}
			return append(dst, rest...), nil
		})
	})
}

func replacingMatches(limit int) function.Bind {
	return func(args []function.Arg) (_ *types.Type, _ function.Eval, err error) {
		var fixed *pattern.Regexp
		if args[1].Const != nil {
			fixed, err = patterns(args).Compile(constantString(args[1]))
		}
		return types.String, rewritten(fixed, replacementPieces(fixed, args), func(in []column.Column, rows int) (column.Column, error) {
			s, sources, replacements := textsOf(in[0]), textsOf(in[1]), textsOf(in[2])
			r, m, compile := fixed, pattern.Match(nil), remembering(patterns(args).Compile)
			return buildTexts(rows, len(s.data), func(dst []byte, row int) (_ []byte, err error) {
				if sources.length(row) == 0 {
					return append(dst, s.at(row)...), nil
				}
				if fixed == nil {
					if r, err = compile(sources.at(row)); err != nil {
						return nil, err
					}
				}
				if len(m) != 2*r.Groups()+2 {
					m = r.NewMatch()
				}
				return appendReplaced(dst, s.at(row), r, m, replacements.at(row), limit)
			})
		}), err
	}
}

func appendReplaced(dst, s []byte, r *pattern.Regexp, m pattern.Match, replacement []byte, limit int) ([]byte, error) {
	done := 0
	for from := 0; limit > 0 && r.Find(s, from, m); from, limit = m.Next(s), limit-1 {
		dst, done = append(dst, s[done:m[0]]...), m[1]
		for i := 0; i < len(replacement); i++ {
			switch b, next := replacement[i], replacement[min(i+1, len(replacement)-1)]; {
			case len(dst) > maxResultBytes:
				return dst, nil
			case b == '\\' && digitBytes[next]:
				if int(next-'0') > r.Groups() {
					return nil, errcode.BadArguments.Errorf(`the replacement has \%c, and the pattern has %d groups`, next, r.Groups())
				}
				dst, i = append(dst, m.Group(s, int(next-'0'))...), i+1
			case b == '\\':
				dst, i = append(dst, next), i+1
			default:
				dst = append(dst, b)
			}
		}
	}
	return append(dst, s[done:]...), nil
}

func translating(u textUnit) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		from, to := []byte(constantString(args[1])), []byte(constantString(args[2]))
		if u.count(to) > u.count(from) || !utf8.Valid(from) || u == inBytes && (!allASCII(from) || !allASCII(to)) {
			return nil, nil, errcode.BadArguments.Errorf("from and to must be ASCII, or UTF-8 for translateUTF8, and to no longer than from")
		}
		table, starts := map[rune][]byte{}, &byteSet{}
		for len(from) > 0 {
			r, width := utf8.DecodeRune(from)
			table[r], starts[from[0]] = to[:u.skip(to, 1)], true
			from, to = from[width:], to[u.skip(to, 1):]
		}
		return types.String, rewrite(func(dst, s []byte) []byte {
			for len(s) > 0 {
				same := starts.span(s, false)
				r, width := utf8.DecodeRune(s[same:])
				if replacement, ok := table[r]; ok && width > 0 {
					dst = append(append(dst, s[:same]...), replacement...)
				} else {
					dst = append(dst, s[:same+width]...)
				}
				s = s[same+width:]
			}
			return dst
		}), nil
	}
}
