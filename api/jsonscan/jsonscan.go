// Package jsonscan walks the objects and arrays of a JSON text in one pass, so that a caller can read
// long arrays of numbers at speed and leave every other value to encoding/json.
package jsonscan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"searchd/engine/text"
	"searchd/internal/errcode"
	"searchd/internal/floatscan"
	"searchd/internal/lanes"
)

// FieldError is an error in one part of a request.
type FieldError struct {
	Path string // such as searches[2].filter.price
	Err  error
}

func (e *FieldError) Error() string { return e.Path + ": " + e.Err.Error() }
func (e *FieldError) Unwrap() error { return e.Err }

// At returns err as having happened under a key or an "[index]". It keeps nil.
func At(step string, err error) error {
	if err == nil {
		return nil
	}
	var inner *FieldError
	if !errors.As(err, &inner) {
		return &FieldError{step, err}
	}
	if !strings.HasPrefix(inner.Path, "[") {
		step += "."
	}
	return &FieldError{step + inner.Path, inner.Err}
}

// AtIndex is At for an element of an array.
func AtIndex(i int, err error) error {
	if err == nil {
		return nil
	}
	return At(fmt.Sprintf("[%d]", i), err)
}

// Scanner is a position in a JSON text. Each method reads one whole value.
type Scanner struct {
	text []byte
	at   int
}

// Read calls read for the one value that source holds.
func Read(source []byte, read func(*Scanner) error) error {
	s := &Scanner{text: source}
	if err := read(s); err != nil {
		return err
	}
	if s.Peek(); s.at < len(source) {
		return s.expected("the end of the JSON text")
	}
	return nil
}

// Peek returns the first byte of the next value, or 0 at the end.
func (s *Scanner) Peek() byte {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

func (s *Scanner) accept(c byte) bool {
	found := s.Peek() == c
	if found {
		s.at++
	}
	return found
}

func (s *Scanner) expected(what string) error {
	if s.at == len(s.text) {
		return errcode.BadArguments.Errorf("expected %s, found the end", what)
	}
	return errcode.BadArguments.Errorf("expected %s, found %s", what, text.Excerpt(s.text[s.at:]))
}

// Null reads a null, if one comes next.
func (s *Scanner) Null() bool {
	found := s.Peek() == 'n' && bytes.HasPrefix(s.text[s.at:], []byte("null"))
	if found {
		s.at += len("null")
	}
	return found
}

// maxKeys bounds an object, and so the cost of looking for repeated keys.
const maxKeys = 4096

// Object calls member for each key, to read its value. A repeated key is an error.
func (s *Scanner) Object(member func(key string) error) error {
	if !s.accept('{') {
		return s.expected("an object")
	}
	seen := make([]string, 0, 8)
	for !s.accept('}') {
		if len(seen) > 0 && !s.accept(',') {
			return s.expected("a comma or }")
		}
		key, err := s.String()
		switch {
		case err != nil:
			return err
		case !s.accept(':'):
			return s.expected("a colon")
		case slices.Contains(seen, key):
			return At(key, errcode.BadArguments.Errorf("given twice"))
		case len(seen) == maxKeys:
			return errcode.LimitExceeded.Errorf("an object may have at most %d keys", maxKeys)
		}
		seen = append(seen, key)
		if err := member(key); err != nil {
			return At(key, err)
		}
	}
	return nil
}

// Array calls element to read each element.
func (s *Scanner) Array(element func() error) error {
	if !s.accept('[') {
		return s.expected("an array")
	}
	for i := 0; !s.accept(']'); i++ {
		if i > 0 && !s.accept(',') {
			return s.expected("a comma or ]")
		}
		if err := element(); err != nil {
			return AtIndex(i, err)
		}
	}
	return nil
}

// Floats appends an array of numbers to dst.
func Floats[F float32 | float64](s *Scanner, dst []F) ([]F, error) {
	if !s.accept('[') {
		return dst, s.expected("an array of numbers")
	}
	all, n := floatscan.AppendList(dst, s.text[s.at:])
	if s.at += n; !s.accept(']') {
		return dst, s.expected("only numbers in the array")
	}
	return all, nil
}

// String reads a string.
func (s *Scanner) String() (string, error) {
	value, err := s.Bytes()
	return string(value), err
}

// Bytes reads a string, which stays in the scanner's text unless it has escapes.
func (s *Scanner) Bytes() ([]byte, error) {
	if s.Peek() != '"' {
		return nil, s.expected("a string")
	}
	raw := s.Raw()
	if least, _ := lanes.Bounds(raw); len(raw) >= 2 && raw[len(raw)-1] == '"' && least >= ' ' && bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1], nil
	}
	var decoded string
	err := unmarshal(raw, &decoded)
	return []byte(decoded), err
}

// Decode reads a value with encoding/json.
func (s *Scanner) Decode(into any) error { return unmarshal(s.Raw(), into) }

func unmarshal(raw []byte, into any) error {
	err := json.Unmarshal(raw, into)
	if err == nil {
		return nil
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return errcode.BadArguments.Errorf("expected %s, found %s", mismatch.Type, mismatch.Value)
	}
	return errcode.BadArguments.Errorf("%w", err)
}

// Raw returns the text of the next value in place. It finds where the value ends, and leaves checking it to whoever reads it.
func (s *Scanner) Raw() []byte {
	s.Peek()
	rest := s.text[s.at:]
	n := cmp.Or(text.JSONLength(rest), len(rest))
	s.at += n
	return rest[:n]
}

// ErrUnknownField is what the caller of Object returns for a key that it does not expect.
var ErrUnknownField = errcode.BadArguments.Errorf("unknown field")

// Optional calls read, unless a null comes next.
func (s *Scanner) Optional(read func() error) error {
	if s.Null() {
		return nil
	}
	return read()
}
