package builtin

import (
	"bytes"
	endian "encoding/binary"
	"slices"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
)

func unicodeFunctions() []definition {
	normalizing := func(form norm.Form) function.Bind {
		return rewriting(func(dst, s []byte) []byte { return append(dst, form.Bytes(s)...) })
	}
	return []definition{
		define("lower(s String)", keepsType(switchCase('A')), "s with ASCII letters in lower case.").example("lower('AbÉ')", "abÉ").alias("lcase").anyCase(),
		define("upper(s String)", keepsType(switchCase('a')), "s with ASCII letters in upper case.").example("upper('Ab')", "AB").alias("ucase").anyCase(),
		define("lowerUTF8(s String)", transforming('A', func() transform.Transformer { return cases.Lower(language.Und) }), "s in lower case.").example("lowerUTF8('É')", "é"),
		define("upperUTF8(s String)", transforming('a', func() transform.Transformer { return cases.Upper(language.Und) }), "s in upper case.").example("upperUTF8('éß')", "ÉSS"),
		define("caseFoldUTF8(s String)", transforming('A', func() transform.Transformer { return transform.Chain(cases.Fold(), norm.NFC) }),
			"s in the form that compares equal whatever its case.").example("caseFoldUTF8('Maß')", "mass"),
		define("removeDiacriticsUTF8(s String)", transforming(0, func() transform.Transformer {
			return transform.Chain(norm.NFD, runes.Remove(runes.In(unicode.Mn)), norm.NFC)
		}),
			"s without accents and other combining marks.").example("removeDiacriticsUTF8('piñata')", "pinata").alias("removeAccentsUTF8"),
		define("normalizeUTF8NFC(s String)", normalizing(norm.NFC), "s in Unicode's composed form.").example(`length(normalizeUTF8NFC('e\xCC\x81'))`, "2"),
		define("normalizeUTF8NFD(s String)", normalizing(norm.NFD), "s in Unicode's decomposed form.").example("length(normalizeUTF8NFD('é'))", "3"),
		define("normalizeUTF8NFKC(s String)", normalizing(norm.NFKC), "s in Unicode's composed compatibility form.").example("normalizeUTF8NFKC('ﬁ２')", "fi2"),
		define("normalizeUTF8NFKD(s String)", normalizing(norm.NFKD), "s in Unicode's decomposed compatibility form.").example("normalizeUTF8NFKD('²')", "2"),
		define("initcap(s String)", keepsType(rewrite(capitalize(inBytes))), "s with each run of ASCII letters and digits capitalised.").example("initcap('wide-WORLD')", "Wide-World").anyCase(),
		define("initcapUTF8(s String)", rewriting(capitalize(inCodePoints)), "initcap for all letters.").example("initcapUTF8('éa ñ')", "Éa Ñ"),
		define("reverseUTF8(s String)", rewriting(reverseCodePoints), "The code points of s from last to first.").example("reverseUTF8('żółw')", "włóż"),
		define("isValidUTF8(s String)", measuring(types.UInt8, func(s []byte) uint8 { return flag(utf8.Valid(s)) }), "Whether s is well-formed UTF-8.").example(`isValidUTF8('\xC3')`, "0"),
		define("isValidASCII(s String)", measuring(types.UInt8, func(s []byte) uint8 { return flag(allASCII(s)) }), "Whether every byte of s is below 128.").
			example("isValidASCII('é')", "0").alias("isASCII"),
		define("toValidUTF8(s String)", mapTexts(validUTF8), "s with each run of invalid bytes replaced by U+FFFD.").example(`toValidUTF8('a\xFF\xFFb')`, "a\uFFFDb"),
	}
}

// everyByte times a byte repeats it across a word.
const everyByte = 0x0101010101010101

func allASCII(s []byte) bool {
	var seen uint64
	for ; len(s) >= 8; s = s[8:] {
		seen |= endian.LittleEndian.Uint64(s)
	}
	for _, b := range s {
		seen |= uint64(b)
	}
	return seen&(0x80*everyByte) == 0
}

// appendSwitched appends s with the case of the 26 letters from first flipped, eight bytes at a time.
func appendSwitched(dst, s []byte, first byte) []byte {
	dst = slices.Grow(dst, len(s))
	fromFirst, pastLast := uint64(0x80-first)*everyByte, uint64(0x80-first-26)*everyByte
	for ; len(s) >= 8; s = s[8:] {
		word := endian.LittleEndian.Uint64(s)
		low := word & (0x7F * everyByte)
		dst = endian.LittleEndian.AppendUint64(dst, word^((low+fromFirst)&^(low+pastLast)&^word&(0x80*everyByte))>>2)
	}
	for _, b := range s {
		dst = append(dst, b^flag(b-first < 26)<<5)
	}
	return dst
}

func switchCase(first byte) function.Eval {
	return func(in []column.Column, _ int) (column.Column, error) {
		s := column.Flatten(in[0]).(*column.Strings)
		return &column.Strings{Offsets: s.Offsets, Data: appendSwitched(nil, s.Data, first)}, nil
	}
}

// transforming is the Bind of a transformation that does to ASCII what switchCase(first) does, or nothing if first is 0.
func transforming(first byte, create func() transform.Transformer) function.Bind {
	return returns(types.String, func(in []column.Column, rows int) (column.Column, error) {
		s, transformer := textsOf(in[0]), create()
		return buildTexts(rows, len(s.data), func(dst []byte, row int) (_ []byte, err error) {
			switch value := s.at(row); {
			case !allASCII(value):
				dst, _, err = transform.Append(transformer, dst, value)
				return dst, err
			case first == 0:
				return append(dst, value...), nil
			default:
				return appendSwitched(dst, value, first), nil
			}
		})
	})
}

// appendMapped appends s with each character replaced. Invalid bytes stay, as do all beyond ASCII in bytes.
func (u textUnit) appendMapped(dst, s []byte, replace func(rune) rune) []byte {
	for len(s) > 0 {
		r, width := utf8.DecodeRune(s)
		if s[0] >= utf8.RuneSelf && (width == 1 || u == inBytes) {
			replace(utf8.RuneError)
			dst = append(dst, s[:width]...)
		} else {
			dst = utf8.AppendRune(dst, replace(r))
		}
		s = s[width:]
	}
	return dst
}

// lowered returns t in lower case, with each character in its place: only ASCII letters if u is bytes.
func (t texts) lowered(u textUnit) texts {
	if u == inBytes || allASCII(t.data) {
		return texts{t.ragged, appendSwitched(nil, t.data, 'A')}
	}
	result := eachText(len(t.offsets)-1, func(dst []byte, row int) []byte {
		if s := t.at(row); !allASCII(s) {
			return u.appendMapped(dst, s, unicode.ToLower)
		}
		return appendSwitched(dst, t.at(row), 'A')
	})
	return texts{ragged{result.Offsets, t.mask}, result.Data}
}

func capitalize(u textUnit) func(dst, s []byte) []byte {
	return func(dst, s []byte) []byte {
		inWord := false
		return u.appendMapped(dst, s, func(r rune) rune {
			change := unicode.ToUpper
			if inWord {
				change = unicode.ToLower
			}
			inWord = unicode.IsLetter(r) || unicode.IsDigit(r)
			return change(r)
		})
	}
}

func reverseCodePoints(dst, s []byte) []byte {
	for len(s) > 0 {
		_, width := utf8.DecodeLastRune(s)
		dst, s = append(dst, s[len(s)-width:]...), s[:len(s)-width]
	}
	return dst
}

func validUTF8(s []byte) []byte {
	if utf8.Valid(s) {
		return s
	}
	return bytes.ToValidUTF8(s, []byte("\uFFFD"))
}
