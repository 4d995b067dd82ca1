package loaders

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// jsonRows is how a format of the JSON family spells its rows.
type jsonRows struct {
	compact    bool // as arrays, not objects
	headerRows headerRows
	null       string // a second spelling of null, if not empty
}

func (f jsonRows) readEachRow(in *input, o ReadOptions) (Reader, error) {
	objects := &jsonObjects{in: newWindow(in), jsonRows: f}
	if !f.compact {
		objects.enterArray()
	}
	return objects.reader(o, objects.end)
}

func (j *jsonObjects) enterArray() {
	if first, err := j.peek(); err == nil && first == '[' {
		j.in.advance(1)
		j.inArray = true
	}
}

// readDocument reads the rows under "data". Without a destination, it takes the columns from "meta".
func (f jsonRows) readDocument(in *input, o ReadOptions) (Reader, error) {
	objects := &jsonObjects{in: newWindow(in), jsonRows: f}
	return objects.memberReader("data", objects.takeMeta, o)
}

func (j *jsonObjects) takeMeta(key string, value []byte) error {
	if key != "meta" {
		return nil
	}
	var meta []struct{ Name, Type string }
	if json.Unmarshal(value, &meta) != nil {
		return text.Expected("a list of names and types", value)
	}
	for _, c := range meta {
		j.names, j.typeNames = append(j.names, c.Name), append(j.typeNames, c.Type)
	}
	return nil
}

// readLabelled reads the values of one object as rows, and drops its keys.
func readLabelled(in *input, o ReadOptions) (Reader, error) {
	j := &jsonObjects{in: newWindow(in), inArray: true, labelled: true}
	if err := j.expect('{'); err != nil {
		return nil, err
	}
	return j.reader(o, j.end)
}

// NewMemberReader reads JSONEachRow's objects from the array under one key of a JSON object, such as
// {"documents": [...]}. It hands each other member to other: those before the array before it returns,
// and those after it before Next returns io.EOF. An object without the key has no rows.
func NewMemberReader(src io.Reader, key string, other func(key string, value []byte) error, o ReadOptions) (Reader, error) {
	return open(src, o, func(in *input, o ReadOptions) (Reader, error) {
		return (&jsonObjects{in: newWindow(in)}).memberReader(key, other, o)
	})
}

func (j *jsonObjects) memberReader(key string, other func(string, []byte) error, o ReadOptions) (Reader, error) {
	err := j.expect('{')
	if err == nil {
		j.inArray, err = j.members(key, other)
	}
	if err == nil && j.inArray {
		err = j.expect('[')
	}
	if err != nil {
		return nil, err
	}
	return j.reader(o, func() error {
		again, err := j.members(key, other)
		if again {
			return errcode.IncorrectData.Errorf("the key %q is repeated", key)
		}
		return err
	})
}

// jsonObjects is a text of JSON objects, one after another or in an array.
type jsonObjects struct {
	in       *window
	inArray  bool
	labelled bool // the array is an object, so each row follows a key
	jsonRows
	names, typeNames []string   // that the text declares
	orders           []dayOrder // of the columns being read
}

// peek skips white space and commas.
func (j *jsonObjects) peek() (byte, error) {
	return j.in.skip(func(b []byte, _ bool) int {
		i := text.SkipSpace(b, 0)
		for i < len(b) && b[i] == ',' {
			i = text.SkipSpace(b, i+1)
		}
		return i
	})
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
	case j.labelled && next == '}', j.inArray && !j.labelled && next == ']', !j.inArray && next == ';':
		return io.EOF
	case j.labelled && err == nil:
		if err = errors.Join(j.decode(new(string)), j.expect(':')); err == nil {
			if _, err = j.peek(); errors.Is(err, io.EOF) {
				err = text.Expected("an object", nil)
			}
		}
	}
	return err
}

// members reads an enclosing object up to the value under key, or else to its end.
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
			return true, nil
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
	if err := j.readHeader(); err != nil {
		return nil, err
	}
	if o.Columns == nil {
		if o.Columns, err = j.infer(o.Inference); err != nil {
			return nil, err
		}
	}
	var targets []int
	if j.compact {
		if targets, err = j.targets(o); err != nil {
			return nil, err
		}
	}
	j.learnDayOrders(o.Columns, func(observe valueReader) step {
		if j.compact {
			return eachTarget(o.Columns, targets, observe)
		}
		return eachKnownMember(o.Columns, observe)
	})
	parsing := func(j *jsonObjects) *rowReader {
		r, scan := j.rows(o.Columns, o, afterArray), j.scanners(o.Columns)
		if j.compact {
			r.parse = eachTarget(r.header, targets, func(i int, rest []byte) (int, error) { return scan[i](r.columns[i], rest) })
		} else {
			r.parse = objectParser(r, scan, o)
		}
		return r
	}
	r := parsing(j)
	if r.threads, r.rowStart = o.Threads, between('{', '}'); j.compact {
		r.rowStart = between('[', ']')
	}
	if !j.labelled {
		r.twin = func(in *window) *rowReader {
			objects := *j
			objects.in = in
			return parsing(&objects)
		}
	}
	return r, nil
}

// rows returns a reader that lacks only its parse step.
func (j *jsonObjects) rows(header []types.Field, o ReadOptions, afterArray func() error) *rowReader {
	r := &rowReader{in: j.in, header: header, seek: j.seek, finish: j.end, tolerance: o.Tolerance, extent: jsonExtent}
	if j.inArray {
		r.finish = func() error { j.in.advance(1); return afterArray() }
	}
	return r
}

// jsonExtent is the length of a bad row: the value, or the line if that is not whole.
func jsonExtent(b []byte) int {
	if n := text.JSONLength(b); n > 0 {
		return n
	}
	return max(indexUnescaped(b, '\n', false), 1)
}

func (j *jsonObjects) scanners(header []types.Field) []text.Scanner {
	all := scanners(header, text.JSON)
	for i, field := range header {
		if order := j.orders[i]; order != 0 {
			all[i] = withStrings(all[i], withDayOrder(text.NewParser(field.Type, text.Raw), order))
		}
	}
	for i := 0; i < len(all) && j.null != ""; i++ {
		scan, null := all[i], []byte(j.null)
		all[i] = func(dst column.Flat, b []byte) (int, error) {
			if !header[i].Type.IsNullable() || !bytes.HasPrefix(b, null) {
				return scan(dst, b)
			}
			column.AppendDefaults(dst, header[i].Type, 1)
			return len(null), nil
		}
	}
	return all
}

// valueReader reads the value at the start of rest for one of the columns, and returns its length.
type valueReader func(column int, rest []byte) (int, error)

func valueLength(b []byte) (int, error) {
	if n := text.JSONLength(b); n > 0 {
		return n, nil
	}
	return 0, text.Expected("a value", b)
}

func (j *jsonObjects) infer(rules Inference) ([]types.Field, error) {
	if j.typeNames != nil {
		return j.declared()
	}
	var columns guesses
	for _, name := range j.names {
		if _, err := columns.column(name); err != nil {
			return nil, err
		}
	}
	member := func(key, rest []byte) (int, error) {
		g, err := columns.column(string(key))
		if err != nil {
			return 0, err
		}
		n, err := g.wholeValue(rest)
		return n, inColumn(string(key), err)
	}
	observe := eachMember(member)
	if j.compact {
		observe = eachElement(len(j.names), func(i int, rest []byte) (int, error) {
			if i < len(j.names) {
				return member([]byte(j.names[i]), rest)
			}
			return member([]byte(unnamed(i)), rest)
		})
	}
	return columns.sample(j.in, j.seek, observe, rules)
}

// wholeValue observes the value at the start of b, unless it may be cut short, which would mislead.
func (g *guess) wholeValue(b []byte) (int, error) {
	if n := text.JSONLength(b); n == 0 || n == len(b) {
		return 0, text.Expected("a whole value", b)
	}
	return g.value(b, 0)
}
