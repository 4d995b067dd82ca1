package keytable

import (
	"bytes"
	"math/rand/v2"
	"slices"

	"github.com/zeebo/xxh3"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/blob"
)

// seed keeps anyone from choosing keys that collide. No result depends on it.
var seed = rand.Uint64()

// mix scrambles a word reversibly, so that equal results mean equal words.
func mix(x uint64) uint64 {
	x = (x ^ x>>32) * 0x9e3779b97f4a7c15
	x = (x ^ x>>29) * 0xbf58476d1ce4e5b9
	return x ^ x>>32
}

// layout says how the keys of some types are encoded.
type layout struct {
	fields []field // nil unless every column has a fixed width
	words  int     // per key; 0 if keys are encoded as text
}

// field is the place of one column in the words of a key.
type field struct {
	column      int
	word        int // of a value that is several words wide, else -1
	width       int
	value, null int // bit positions
}

func newLayout(keyTypes []*types.Type) layout {
	var l layout
	used := 0
	place := func(bits int) int {
		if used%64+bits > 64 {
			used += 64 - used%64
		}
		used += bits
		return used - bits
	}
	for i, t := range keyTypes {
		size := t.NotNull().Bytes()
		if size == 0 {
			return layout{}
		}
		f := field{column: i, word: -1, width: min(size, 8)}
		for word := range size / f.width {
			if f.value = place(8 * f.width); t.IsNullable() && word == 0 {
				f.null = place(8)
			}
			if size > f.width {
				f.word = word
			}
			l.fields = append(l.fields, f)
		}
	}
	l.words = max(1, (used+63)/64)
	return l
}

// keys is some encoded keys. One that fits in a word is wholly known by its hash.
type keys struct {
	hashes []uint64
	stride int // of words
	words  []uint64
	text   *column.Strings
}

// encode replaces k with the rows of columns, reusing its memory.
func (k *keys) encode(l layout, columns []column.Column, rows int) {
	k.hashes, k.stride = resize(k.hashes, rows), l.words
	switch l.words {
	case 0:
		k.text = encodeText(columns, rows)
		for row := range k.hashes {
			k.hashes[row] = xxh3.HashSeed(k.text.At(row), seed)
		}
	case 1:
		l.pack(k.hashes, columns)
		for row, word := range k.hashes {
			k.hashes[row] = mix(word ^ seed)
		}
	default:
		k.words = resize(k.words, rows*l.words)
		l.pack(k.words, columns)
		for row := range k.hashes {
			hash := seed
			for _, word := range k.wordsOf(row) {
				hash = mix(hash ^ word)
			}
			k.hashes[row] = hash
		}
	}
}

func encodeText(columns []column.Column, rows int) *column.Strings {
	if len(columns) == 1 {
		flat := column.Flatten(columns[0])
		if text, ok := flat.(*column.Strings); ok {
			return text
		}
		columns = []column.Column{flat}
	}
	return column.Keys(columns, rows)
}

func (l layout) pack(words []uint64, columns []column.Column) {
	clear(words)
	if len(words) == 0 {
		return
	}
	for _, f := range l.fields {
		values, nulls := column.SplitNulls(column.Flatten(columns[f.column]))
		if f.word >= 0 {
			values = values.(*column.Tuple).Fields[f.word]
		}
		raw, dst, shift := values.(column.Numbers).Bytes(), words[f.value/64:], uint(f.value%64)
		switch f.width {
		case 1:
			packField(dst, l.words, shift, raw, nulls)
		case 2:
			packField(dst, l.words, shift, blob.Cast[uint16](raw), nulls)
		case 4:
			packField(dst, l.words, shift, blob.Cast[uint32](raw), nulls)
		default:
			packField(dst, l.words, shift, blob.Cast[uint64](raw), nulls)
		}
		packField(words[f.null/64:], l.words, uint(f.null%64), nulls, nil)
	}
}

// packField puts each value that is not under a NULL into every stride-th word.
func packField[T uint8 | uint16 | uint32 | uint64](words []uint64, stride int, shift uint, values []T, nulls []uint8) {
	shift %= 64 // spares the loops a check
	if nulls == nil {
		for row, value := range values {
			words[row*stride] |= uint64(value) << shift
		}
		return
	}
	for row, value := range values {
		words[row*stride] |= uint64(value) & (uint64(nulls[row]) - 1) << shift
	}
}

func (k *keys) wordsOf(row int) []uint64 { return k.words[row*k.stride : (row+1)*k.stride] }

// equal compares two keys of more than one word.
func (k *keys) equal(row int, other *keys, otherRow int) bool {
	if k.stride == 0 {
		return bytes.Equal(k.text.At(row), other.text.At(otherRow))
	}
	return slices.Equal(k.wordsOf(row), other.wordsOf(otherRow))
}

// keep appends what equal needs of one of other's keys.
func (k *keys) keep(other *keys, row int) {
	if k.stride == 0 {
		k.text.Add(other.text.At(row))
	} else if k.stride > 1 {
		k.words = append(k.words, other.wordsOf(row)...)
	}
}

func (k *keys) size() int {
	size := 8 * (cap(k.hashes) + cap(k.words))
	if k.text != nil {
		size += k.text.Size()
	}
	return size
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
