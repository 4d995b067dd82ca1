package loaders

import (
	"encoding/binary"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/blob"
)

// taker appends n values of RowBinary that lie whole at the start of b to its column, and returns what follows.
// If they do not, or need a closer look, it returns nil and may have appended some.
type taker func(b []byte, n int) (rest []byte)

// newTaker returns nil for a type whose values must be checked, or may be far larger than their bytes.
func newTaker(dst column.Flat, t *types.Type) taker {
	switch t = t.Plain(); {
	case t.Kind == types.KindString:
		return func(b []byte, n int) []byte {
			if rest, taken := takeStrings(dst.(*column.Strings), b, n); taken == n {
				return rest
			}
			return nil
		}
	case t.Kind == types.KindNullable:
		return nullableTaker(dst.(*column.Nullable), t)
	case t.Kind == types.KindArray:
		return arrayTaker(dst.(*column.Array), t)
	case !isScalar(t) || t.IsEnum() || t.Kind == types.KindBool:
		return nil
	}
	switch dst := dst.(type) {
	case *column.Vector[uint8]:
		return numberTaker(dst, 1)
	case *column.Vector[int8]:
		return numberTaker(dst, 1)
	case *column.Vector[uint16]:
		return numberTaker(dst, 2)
	case *column.Vector[int16]:
		return numberTaker(dst, 2)
	case *column.Vector[uint32]:
		return numberTaker(dst, 4)
	case *column.Vector[int32]:
		return numberTaker(dst, 4)
	case *column.Vector[float32]:
		return numberTaker(dst, 4)
	case *column.Vector[uint64]:
		return numberTaker(dst, 8)
	case *column.Vector[int64]:
		return numberTaker(dst, 8)
	case *column.Vector[float64]:
		return numberTaker(dst, 8)
	}
	return nil
}

func numberTaker[T column.Element](dst *column.Vector[T], width int) taker {
	return func(b []byte, n int) []byte {
		switch length := len(dst.Values); {
		case n > len(b) || n*width > len(b):
			return nil
		case length+n <= cap(dst.Values):
			dst.Values = dst.Values[:length+n]
			return b[copy(blob.Cast[byte](dst.Values[length:]), b):]
		}
		return b[copy(dst.Extend(n), b):]
	}
}

// takeStrings appends up to n strings that lie whole in b.
func takeStrings(dst *column.Strings, b []byte, n int) (rest []byte, taken int) {
	data, offsets := dst.Data, dst.Offsets
	for ; taken < n && len(b) > 0; taken++ {
		length, size := uint64(b[0]), 1
		if length >= 0x80 {
			length, size = binary.Uvarint(b)
		}
		if size <= 0 || length > uint64(len(b)-size) {
			break
		}
		data, b = append(data, b[size:][:length]...), b[size:][length:]
		offsets = append(offsets, len(data))
	}
	dst.Data, dst.Offsets = data, offsets
	return b, taken
}

func nullableTaker(dst *column.Nullable, t *types.Type) taker {
	value := newTaker(dst.Values, t.Elem)
	if value == nil {
		return nil
	}
	var zero [8]byte // is the default of each type that has a taker
	return func(b []byte, n int) []byte {
		for ; n > 0; n-- {
			if len(b) == 0 || b[0] > 1 {
				return nil
			}
			if dst.Nulls = append(dst.Nulls, b[0]); b[0] == 0 {
				b = value(b[1:], 1)
			} else {
				value(zero[:], 1)
				b = b[1:]
			}
		}
		return b
	}
}

func arrayTaker(dst *column.Array, t *types.Type) taker {
	elems := newTaker(dst.Elems, t.Elem)
	if elems == nil {
		return nil
	}
	return func(b []byte, n int) []byte {
		for ; n > 0; n-- {
			count, size := binary.Uvarint(b)
			if size <= 0 || count > uint64(len(b)) {
				return nil
			}
			b = elems(b[size:], int(count))
			dst.Offsets = append(dst.Offsets, dst.Offsets[len(dst.Offsets)-1]+int(count))
		}
		return b
	}
}

// buffered returns the input that has arrived and is not read yet.
func (w *wire) buffered() []byte {
	b, _ := w.in.Peek(w.in.Buffered())
	return b
}

// pass counts buffered bytes as read.
func (w *wire) pass(n int) error {
	_, _ = w.in.Discard(n)
	return w.reserve(n, 1)
}

// takeRows appends at most so many rows that lie whole in the buffer to columns that have some rows, and counts them.
func (w *wire) takeRows(columns []column.Flat, takers []taker, rows, most int) (taken int, _ error) {
	all := w.buffered()
	b := all
	for ; taken < most && len(b) > 0; taken++ {
		rest := b
		for i := 0; i < len(takers) && rest != nil; i++ {
			rest = takers[i](rest, 1)
		}
		if rest == nil {
			for _, c := range columns {
				c.Truncate(rows + taken)
			}
			break
		}
		b = rest
	}
	return taken, w.pass(len(all) - len(b))
}
