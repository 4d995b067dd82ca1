package loaders

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"regexp"
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// wireChunk is the credit of an input that has sent nothing yet.
const wireChunk = 1 << 20

// wireBuffer is how much is read at a time.
const wireBuffer = 128 << 10

// nullVariant is the discriminator of a Variant's NULL.
const nullVariant = 255

// wire reads the values that Native and RowBinary write alike.
type wire struct {
	in     *input
	format string
	depth  int // of the Dynamic being read
	left   int // bytes that the block may still take up

	jsonAsString bool
	parsers      map[*types.Type]text.Parser
	patterns     map[string]*regexp.Regexp
}

// startBlock returns io.EOF if the input has ended.
func (w *wire) startBlock() error {
	w.left = maxBatchBytes
	if w.in.Size() < wireBuffer && w.in.Buffered() > w.in.Size()/2 { // the input is not tiny
		w.in.Reader = bufio.NewReaderSize(w.in.Reader, wireBuffer)
	}
	_, err := w.in.Peek(1)
	return err
}

// reserve counts n values of some size against the limit of a block.
func (w *wire) reserve(n, size int) error {
	if n < 0 || size > 0 && n > w.left/size {
		return w.tooLarge()
	}
	w.left -= n * size
	return nil
}

func (w *wire) tooLarge() error {
	return errcode.LimitExceeded.Errorf("the %s input claims a block larger than the limit of %d bytes", w.format, maxBatchBytes)
}

func (w *wire) failure(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return errcode.CannotReadAllData.Errorf("the %s input is cut short", w.format)
	}
	return damaged(w.format, err)
}

func (w *wire) byte() (byte, error) {
	b, err := w.in.ReadByte()
	return b, w.failure(err)
}

// count reads a varint that says how many of something follow.
func (w *wire) count() (int, error) {
	n, err := binary.ReadUvarint(w.in.Reader)
	if err == nil && n > maxBatchBytes {
		return 0, w.tooLarge()
	}
	return int(n), w.failure(err)
}

func (w *wire) word() (uint64, error) {
	var raw [8]byte
	_, err := io.ReadFull(w.in, raw[:])
	return binary.LittleEndian.Uint64(raw[:]), w.failure(err)
}

// credit is the most that is allocated on the word of a length, before the bytes have arrived.
func (w *wire) credit() int { return wireChunk + int(min(8*w.in.stream.read, maxBatchBytes)) }

// appendBytes appends n values of some size.
func (w *wire) appendBytes(dst []byte, n, size int) ([]byte, error) {
	err := w.reserve(n, size)
	for left, step := n*size, 0; left > 0 && err == nil; left -= step {
		step = min(left, w.credit())
		dst = slices.Grow(dst, step)[:len(dst)+step]
		_, err = io.ReadFull(w.in, dst[len(dst)-step:])
		err = w.failure(err)
	}
	return dst, err
}

func (w *wire) appendString(dst []byte) ([]byte, error) {
	n, err := w.count()
	if err != nil {
		return dst, err
	}
	return w.appendBytes(dst, n, 1)
}

func (w *wire) name() (string, error) {
	name, err := w.appendString(nil)
	return string(name), err
}

// names reads n strings, where n counts columns, paths or types.
func (w *wire) names(n int) ([]string, error) {
	if err := checkColumnCount(n); err != nil {
		return nil, err
	}
	names := make([]string, n)
	for i := range names {
		var err error
		if names[i], err = w.name(); err != nil {
			return nil, err
		}
	}
	return names, nil
}

func checkColumnCount(n int) error {
	if n > maxColumns {
		return errcode.LimitExceeded.Errorf("the input claims %d columns, over the limit of %d", n, maxColumns)
	}
	return nil
}

// isScalar reports whether Native and RowBinary write a value of t in the same way.
func isScalar(t *types.Type) bool {
	return t.Kind != types.KindNothing && (t.IsString() || t.Bytes() > 0)
}

// scalars appends n values to dst. Those that nulls marks may hold anything.
func (w *wire) scalars(dst column.Flat, t *types.Type, n int, nulls []uint8) error {
	switch dst := dst.(type) {
	case *column.Strings:
		return w.strings(dst, t, n)
	case *column.Tuple:
		return w.wideNumbers(dst, t, n)
	}
	numbers, width := dst.(column.Numbers), t.Width()
	if err := w.reserve(n, width); err != nil {
		return err
	}
	for left, step := n, 0; left > 0; left -= step {
		if step = left; left*width > w.credit() { // read just enough to earn credit for the rest, since growing copies it
			step = min(left/8+1, w.credit()/width)
		}
		if _, err := io.ReadFull(w.in, numbers.Extend(step)); err != nil {
			return w.failure(err)
		}
	}
	switch from := dst.Len() - n; t.Kind {
	case types.KindBool:
		toFlags(numbers.Bytes()[from:])
	case types.KindEnum8:
		return checkMembers(column.Values[int8](dst)[from:], t, nulls)
	case types.KindEnum16:
		return checkMembers(column.Values[int16](dst)[from:], t, nulls)
	}
	return nil
}

func toFlags(raw []byte) {
	for i, b := range raw {
		raw[i] = min(b, 1)
	}
}

func checkMembers[T int8 | int16](values []T, t *types.Type, nulls []uint8) error {
	for i, value := range values {
		if nulls != nil && nulls[i] != 0 {
			values[i] = T(t.Members[0].Value)
		} else if _, ok := t.MemberIndex(int(value)); !ok {
			return errcode.IncorrectData.Errorf("%d is not a value of %s", value, t)
		}
	}
	return nil
}

func (w *wire) strings(dst *column.Strings, t *types.Type, n int) error {
	const offsetBytes = 8
	err := w.reserve(n, offsetBytes)
	for i := 0; i < n && err == nil; i++ {
		if t.Kind == types.KindString && n-i > 64 {
			all := w.buffered()
			if size := len(dst.Data); i > 0 && cap(dst.Data)-size < min(len(all), size/i*(n-i)) { // by the strings so far, guess at the rest
				dst.Data = slices.Grow(dst.Data, max(size/4, min((size+size/16)/i*(n-i)+n, w.credit())))
			}
			dst.Offsets = slices.Grow(dst.Offsets, min(n-i, w.credit()/offsetBytes))
			rest, taken := takeStrings(dst, all, min(n-i-1, 8*i+256))
			if i, err = i+taken, w.pass(len(all)-len(rest)); err != nil {
				break
			}
		}
		if t.Kind == types.KindFixedString {
			dst.Data, err = w.appendBytes(dst.Data, 1, t.Length)
		} else {
			dst.Data, err = w.appendString(dst.Data)
		}
		dst.EndRow()
	}
	return err
}

// wideNumbers reads the types that are held as words. They are little-endian, except for IPv6.
func (w *wire) wideNumbers(dst *column.Tuple, t *types.Type, n int) error {
	size := t.Bytes()
	raw, err := w.appendBytes(nil, n, size)
	if err != nil {
		return err
	}
	for at := 0; t.Kind == types.KindIPv6 && at < len(raw); at += size {
		slices.Reverse(raw[at : at+size])
	}
	for i, field := range dst.Fields {
		words := field.(column.Numbers).Extend(n)
		for row := range n {
			copy(words[row*8:row*8+8], raw[(row+1)*size-(i+1)*8:])
		}
	}
	return nil
}

// defaultBytes is about the memory that t's default takes up, although the input spends nothing on it.
func defaultBytes(t *types.Type) int {
	size := 8
	switch t.Kind {
	case types.KindFixedString:
		size += t.Length
	case types.KindQBit:
		size += t.Length * t.Elem.Width()
	case types.KindNullable, types.KindLowCardinality:
		size += defaultBytes(t.Elem)
	}
	for _, field := range t.Fields {
		size += defaultBytes(field.Type)
	}
	return size
}

// valuesOf takes the Nullable and LowCardinality off a column.
func valuesOf(c column.Flat, t *types.Type) values {
	data, nulls := column.SplitNulls(c)
	return values{data: data, typ: t.NotNull(), nulls: nulls}
}

// spanWriter appends the rows from..to-1 of a column.
type spanWriter func(dst []byte, from, to int) []byte

// scalarWriter undoes wire.scalars.
func scalarWriter(c column.Flat, t *types.Type) spanWriter {
	switch c := c.(type) {
	case *column.Strings:
		if t.Kind == types.KindFixedString {
			return func(dst []byte, from, to int) []byte { return append(dst, c.Data[c.Offsets[from]:c.Offsets[to]]...) }
		}
		return func(dst []byte, from, to int) []byte {
			for row := from; row < to; row++ {
				dst = appendSized(dst, c.At(row))
			}
			return dst
		}
	case *column.Tuple:
		return func(dst []byte, from, to int) []byte {
			for row := from; row < to; row++ {
				for _, field := range slices.Backward(c.Fields) {
					dst = append(dst, field.(column.Numbers).Bytes()[row*8:row*8+8]...)
				}
				if t.Kind == types.KindIPv6 {
					slices.Reverse(dst[len(dst)-16:])
				}
			}
			return dst
		}
	}
	raw, width := c.(column.Numbers).Bytes(), t.Width()
	return func(dst []byte, from, to int) []byte {
		start, size := from*width, (to-from)*width
		if size <= 8 && start+8 <= len(raw) { // one move in place of a call
			return binary.LittleEndian.AppendUint64(dst, binary.LittleEndian.Uint64(raw[start:]))[:len(dst)+size]
		}
		return append(dst, raw[start:start+size]...)
	}
}

func appendCount(dst []byte, n int) []byte { return binary.AppendUvarint(dst, uint64(n)) }

func appendSized[S string | []byte](dst []byte, s S) []byte {
	return append(appendCount(dst, len(s)), s...)
}

func unsupportedIn(format string, t *types.Type) error {
	return errcode.NotImplemented.Errorf("the type %s is not supported in the format %s", t, format)
}

func (w *wire) typeName() (*types.Type, error) {
	name, err := w.name()
	if err != nil {
		return nil, err
	}
	return types.Parse(name)
}

func inRow(row int, err error) error { return &convert.RowError{Row: row, Err: err} }

func inOrder(n int) []int {
	targets := make([]int, n)
	for i := range targets {
		targets[i] = i
	}
	return targets
}

// keepWanted drops the columns whose destination is -1.
func keepWanted(columns []values, targets []int) (kept []values, keptTargets []int) {
	for i, target := range targets {
		if target >= 0 {
			kept, keptTargets = append(kept, columns[i]), append(keptTargets, target)
		}
	}
	return kept, keptTargets
}
