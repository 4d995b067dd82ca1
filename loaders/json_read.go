package loaders

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

func readJSONEachRow(in *input, o ReadOptions) (Reader, error) {
	objects := &jsonObjects{in: newWindow(in)}
	if first, err := objects.peek(); err == nil && first == '[' {
		objects.in.advance(1)
		objects.inArray = true
	}
	return objects.reader(o, objects.end)
}

// NewMemberReader reads JSONEachRow's objects from the array under one key of a JSON object, such as
// {"documents": [...]}. It hands each other member to other: those before the array before it returns,
// and those after it before Next returns io.EOF. An object without the key has no rows.
func NewMemberReader(src io.Reader, key string, other func(key string, value []byte) error, o ReadOptions) (Reader, error) {
	return open(src, o, func(in *input, o ReadOptions) (Reader, error) {
		objects := &jsonObjects{in: newWindow(in)}
		err := objects.expect('{')
		if err == nil {
			objects.inArray, err = objects.members(key, other)
		}
		if err != nil {
			return nil, err
		}
		return objects.reader(o, func() error {
			again, err := objects.members(key, other)
			if again {
				return errcode.IncorrectData.Errorf("the key %q is repeated", key)
			}
			return err
		})
	})
}

// jsonObjects is a text of JSON objects, one after another or in an array.
type jsonObjects struct {
	in      *window
	inArray bool
}

// peek skips white space and commas.
func (j *jsonObjects) peek() (byte, error) {
	return j.in.skip(func(b []byte, _ bool) int { return len(b) - len(bytes.TrimLeft(b, ", \t\r\n")) })
}

func (j *jsonObjects) expect(c byte) error {
	next, err := j.peek()
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if next != c {
		return text.Expected("'"+string(c)+"'", j.in.buf[j.in.pos:])
	}
	j.in.advance(1)
	return nil
}

// end checks that nothing is left.
func (j *jsonObjects) end() error {
	_, err := j.in.skip(func(b []byte, _ bool) int { return len(b) - len(bytes.TrimLeft(b, "; \t\r\n")) })
	if err == nil {
		return text.Expected("the end of the input", j.in.buf[j.in.pos:])
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// seek moves to the next object, or returns io.EOF.
func (j *jsonObjects) seek() error {
	next, err := j.peek()
	switch {
	case j.inArray && errors.Is(err, io.EOF):
		return text.Expected("']'", nil)
	case j.inArray && next == ']', !j.inArray && next == ';':
		return io.EOF
	}
	return err
}

// members reads an enclosing object up to the inside of the array under key, or else to its end.
func (j *jsonObjects) members(key string, other func(string, []byte) error) (found bool, err error) {
	for {
		if next, _ := j.peek(); next != '"' {
			if err := j.expect('}'); err != nil {
				return false, err
			}
			return false, j.end()
		}
		var name string
		var value json.RawMessage
		if err := errors.Join(j.decode(&name), j.expect(':')); err != nil {
			return false, err
		}
		if name == key {
			return true, j.expect('[')
		}
		if err := j.decode(&value); err != nil {
			return false, err
		}
		if err := other(name, value); err != nil {
			return false, err
		}
	}
}

func (j *jsonObjects) decode(into any) error {
	if _, err := j.peek(); err != nil {
		return text.Expected("a value", nil)
	}
	return j.in.run(func(b []byte, final bool) (int, error) {
		n := text.JSONLength(b)
		if !final && (n == 0 || n == len(b)) {
			return 0, errIncomplete
		}
		if json.Unmarshal(b[:n], into) != nil {
			return 0, text.Expected("a JSON value", b)
		}
		return n, nil
	})
}

// eachMember returns the step that reads an object. It learns where the object ends only if that fails.
func eachMember(member func(key, rest []byte) (int, error)) step {
	return func(b []byte, final bool) (int, error) {
		n, err := text.ScanObject(b, member)
		if err != nil && !final && b[0] == '{' && text.JSONLength(b) == 0 {
			err = errIncomplete
		}
		return n, err
	}
}

// reader reads the objects as rows, and calls afterArray behind the array that holds them.
func (j *jsonObjects) reader(o ReadOptions, afterArray func() error) (_ Reader, err error) {
	if o.Columns == nil {
		if o.Columns, err = j.infer(); err != nil {
			return nil, err
		}
	}
	r := &rowReader{in: j.in, header: o.Columns, seek: j.seek, finish: j.end}
	r.parse = objectParser(r, o)
	if j.inArray {
		r.finish = func() error { j.in.advance(1); return afterArray() }
	}
	return r, nil
}

func objectParser(r *rowReader, o ReadOptions) step {
	scan, positions := scanners(r.header, text.JSON), newNameIndex(r.header).exact
	return eachMember(func(key, rest []byte) (int, error) {
		i, known := positions[string(key)]
		switch {
		case known && r.columns[i].Len() > r.rows:
			return 0, inColumn(r.header[i].Name, errcode.IncorrectData.Errorf("the key is repeated"))
		case known:
			n, err := scan[i](r.columns[i], rest)
			return n, inColumn(r.header[i].Name, err)
		case !o.SkipUnknown:
			return 0, unknownColumn(string(key), r.header)
		}
		if n := text.JSONLength(rest); n > 0 {
			return n, nil
		}
		return 0, text.Expected("a value", rest)
	})
}

func (j *jsonObjects) infer() ([]types.Field, error) {
	var columns guesses
	observe := eachMember(func(key, rest []byte) (int, error) {
		g, err := columns.column(string(key))
		if err != nil {
			return 0, err
		}
		if n := text.JSONLength(rest); n == 0 || n == len(rest) {
			return 0, text.Expected("a whole value", rest) // the value may be cut short, and would mislead
		}
		n, err := g.value(rest, 0)
		return n, inColumn(string(key), err)
	})
	err := j.in.lookAhead(sampleRows, func() error {
		if err := j.seek(); err != nil {
			return err
		}
		return j.in.run(observe)
	})
	if err != nil {
		return nil, err
	}
	return columns.fields()
}
