package pages

import (
	"encoding/binary"
	"errors"
	"math"

	"searchd/internal/errcode"
	"searchd/internal/packed"
)

var (
	errShortPage       = errors.New("a page ends early")
	errPastDictionary  = errors.New("an index is past the end of the dictionary")
	errBitPackedLevels = errcode.NotImplemented.Errorf("levels in the BIT_PACKED encoding are not supported")
)

// group is the number of values that are packed together.
const group = 8

// runs decodes Parquet's hybrid of run lengths and bit packing, which holds levels and dictionary indexes.
type runs struct {
	data  []byte
	width uint // of a value, in bits; at most 32

	left   int    // values in the current run
	value  uint32 // of a repeated run
	packed []byte // of a bit-packed run; nil in a repeated one
	bit    uint   // of the next value in packed
}

// indexesOf returns the runs of a page of dictionary indexes, which starts with their width.
func indexesOf(page []byte) runs {
	if len(page) == 0 || page[0] > 32 {
		return runs{}
	}
	return runs{width: uint(page[0]), data: page[1:]}
}

// cut takes the runs from the start of a page, and returns the rest.
func (r *runs) cut(page []byte, size int) ([]byte, error) {
	if size < 0 || size > len(page) {
		return nil, errShortPage
	}
	r.data = page[:size]
	return page[size:], nil
}

// cutSized is cut for runs that follow their size.
func (r *runs) cutSized(page []byte) ([]byte, error) {
	if len(page) < 4 {
		return nil, errShortPage
	}
	return r.cut(page[4:], int(binary.LittleEndian.Uint32(page)))
}

// read fills dst with the next values.
func (r *runs) read(dst []uint32) error {
	for len(dst) > 0 {
		for r.left == 0 {
			if err := r.nextRun(); err != nil {
				return err
			}
		}
		n := min(r.left, len(dst))
		switch {
		case r.packed == nil:
			repeat(dst, n, r.value)
		case r.bit%8 != 0 && n > group: // the kernel starts at a whole byte, as each group does
			n = 1
			dst[0] = r.unpack(r.bit)
		case r.bit%8 == 0 && len(r.data) >= packed.Slack: // what is left of the data follows the run
			packed.Unpack(dst[:n], r.packed[r.bit/8:len(r.packed)+len(r.data)], int(r.width))
		default:
			for i := range dst[:n] {
				dst[i] = r.unpack(r.bit + uint(i)*r.width)
			}
		}
		r.skip(n)
		dst = dst[n:]
	}
	return nil
}

// repeat sets the first n of dst, and may spoil those that follow. Most runs are short.
func repeat(dst []uint32, n int, value uint32) {
	at := 0
	for ; at < n && at+group <= len(dst); at += group {
		g := (*[group]uint32)(dst[at:])
		g[0], g[1], g[2], g[3], g[4], g[5], g[6], g[7] = value, value, value, value, value, value, value, value
	}
	for ; at < n; at++ {
		dst[at] = value
	}
}

// peek returns the next value and how many times in a row it is known to come, at least once.
func (r *runs) peek() (value uint32, count int, err error) {
	for r.left == 0 {
		if err := r.nextRun(); err != nil {
			return 0, 0, err
		}
	}
	if r.packed == nil {
		return r.value, r.left, nil
	}
	return r.unpack(r.bit), 1, nil
}

// skip passes n values of the current run.
func (r *runs) skip(n int) { r.left, r.bit = r.left-n, r.bit+uint(n)*r.width }

func (r *runs) unpack(bit uint) uint32 {
	rest := r.packed[bit/8:]
	if len(rest) < 8 {
		var padded [8]byte
		copy(padded[:], rest)
		rest = padded[:]
	}
	return uint32(binary.LittleEndian.Uint64(rest) >> (bit % 8) & (1<<r.width - 1))
}

func (r *runs) nextRun() error {
	header, n := binary.Uvarint(r.data)
	if n <= 0 || header > math.MaxUint32 {
		return errShortPage
	}
	r.data, r.left, r.value, r.packed, r.bit = r.data[n:], int(header>>1), 0, nil, 0
	switch {
	case header&1 == 0:
		size := int(r.width+7) / 8
		if size > len(r.data) {
			return errShortPage
		}
		for i, b := range r.data[:size] {
			r.value |= uint32(b) << (8 * i)
		}
		r.data = r.data[size:]
	case r.width == 0:
		r.left *= group
	default: // groups of eight, the last of which some writers cut short
		size := min(r.left*int(r.width), len(r.data))
		r.packed, r.data, r.left = r.data[:size], r.data[size:], size*8/int(r.width)
	}
	return nil
}

// gather fills dst with the entries that the next indexes name.
func gather[T Element](dst, dictionary []T, indexes *runs) error {
	for len(dst) > 0 {
		index, _, err := indexes.peek()
		if err != nil {
			return err
		}
		n := min(indexes.left, len(dst))
		for i := range dst[:n] {
			if indexes.packed != nil {
				index = indexes.unpack(indexes.bit + uint(i)*indexes.width)
			}
			if int(index) >= len(dictionary) {
				return errPastDictionary
			}
			dst[i] = dictionary[index]
		}
		indexes.skip(n)
		dst = dst[n:]
	}
	return nil
}
