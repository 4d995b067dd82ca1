package builtin

import (
	"unicode/utf8"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
)

// rewrite is the Eval of a function of one string, whose result is at most a few times as long.
func rewrite(write func(dst, s []byte) []byte) function.Eval {
	return func(in []column.Column, rows int) (column.Column, error) {
		s := textsOf(in[0])
		return buildTexts(rows, len(s.data), func(dst []byte, row int) ([]byte, error) { return write(dst, s.at(row)), nil })
	}
}

func rewriting(write func(dst, s []byte) []byte) function.Bind {
	return returns(types.String, rewrite(write))
}

// mapTexts is the Bind of a function from a string to a string, such as a part of it.
func mapTexts(part func(s []byte) []byte) function.Bind {
	return rewriting(func(dst, s []byte) []byte { return append(dst, part(s)...) })
}

// measuring is the Bind of a function from a string to a number of type t.
func measuring[T column.Element](t *types.Type, measure func(s []byte) T) function.Bind {
	return returns(t, func(in []column.Column, rows int) (column.Column, error) {
		s := textsOf(in[0])
		return eachRow(rows, func(row int) T { return measure(s.at(row)) }), nil
	})
}

// buildTexts is eachText for a result of about size bytes, which may fail or grow too large.
func buildTexts(rows, size int, write func(dst []byte, row int) ([]byte, error)) (_ column.Column, err error) {
	data, offsets := make([]byte, 0, size), make(column.Offsets, rows+1)
	for row := range rows {
		if data, err = write(data, row); err != nil {
			return nil, err
		}
		if offsets[row+1] = len(data); len(data) > maxResultBytes {
			return nil, checkStringSize(float64(len(data)))
		}
	}
	return &column.Strings{Offsets: offsets, Data: data}, nil
}

// buildTextArrays returns the Array(String) of the pieces that split adds for each row.
func buildTextArrays(rows int, split func(pieces *column.Strings, row int)) (column.Column, error) {
	pieces, offsets := column.StringsOf(), make(column.Offsets, rows+1)
	for row := range rows {
		split(pieces, row)
		if offsets[row+1] = pieces.Len(); pieces.Size() > maxResultBytes {
			return nil, checkStringSize(float64(pieces.Size()))
		}
	}
	return &column.Array{Offsets: offsets, Elems: pieces}, nil
}

// listing is the Bind of a function from a string to an array of strings.
func listing(split func(pieces *column.Strings, s []byte)) function.Bind {
	return returns(types.Array(types.String), func(in []column.Column, rows int) (column.Column, error) {
		s := textsOf(in[0])
		return buildTextArrays(rows, func(pieces *column.Strings, row int) { split(pieces, s.at(row)) })
	})
}

// textUnit is what positions and lengths in a string count.
type textUnit bool

const (
	inBytes      textUnit = false
	inCodePoints textUnit = true
)

func (u textUnit) count(s []byte) (n int) {
	if u == inBytes {
		return len(s)
	}
	for _, b := range s {
		n += int(flag(utf8.RuneStart(b)))
	}
	return n
}

// skip returns the bytes that the first n units of s take, or all if there are fewer.
func (u textUnit) skip(s []byte, n int) int {
	if u == inBytes || n == 0 {
		return min(n, len(s))
	}
	for i, b := range s {
		if n -= int(flag(utf8.RuneStart(b))); n < 0 {
			return i
		}
	}
	return len(s)
}

// decode appends the units of s as numbers.
func (u textUnit) decode(dst []rune, s []byte) []rune {
	for len(s) > 0 {
		r, width := rune(s[0]), 1
		if u == inCodePoints && r >= utf8.RuneSelf {
			r, width = utf8.DecodeRune(s)
		}
		dst, s = append(dst, r), s[width:]
	}
	return dst
}

// byteSet is a set of bytes.
type byteSet [256]bool

func byteSetOf(members string) *byteSet {
	var set byteSet
	for _, b := range []byte(members) {
		set[b] = true
	}
	return &set
}

// span returns the length of the run at the start of s whose bytes are, or are not, in the set.
func (set *byteSet) span(s []byte, inside bool) int {
	for i, b := range s {
		if set[b] != inside {
			return i
		}
	}
	return len(s)
}

const (
	asciiLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	asciiDigits  = "0123456789"
	asciiSpaces  = " \t\n\r\f\v"
)

var (
	letterBytes = byteSetOf(asciiLetters)
	digitBytes  = byteSetOf(asciiDigits)
	spaceBytes  = byteSetOf(asciiSpaces)
	wordBytes   = byteSetOf(asciiLetters + asciiDigits)
)
