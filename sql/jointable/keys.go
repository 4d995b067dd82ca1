package jointable

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/zeebo/xxh3"

	"searchd/engine/column"
	"searchd/internal/blob"
	"searchd/internal/lanes"
	"searchd/internal/lists"
)

// seed keeps anyone from choosing keys that collide. No result depends on it.
var seed = rand.Uint64()

// signed is how numbers of any type are read, since only their equality matters.
type signed interface{ int8 | int16 | int32 | int64 }

// interval is the span of one column's built values.
type interval struct {
	least, span uint64
}

// offset counts from the least value. Every value outside gets span.
func (v interval) offset(value int64) uint64 { return min(uint64(value)-v.least, v.span) }

func intervalOf(c column.Numbers) interval {
	switch raw := c.Bytes(); widthOf(c) {
	case 1:
		return spanned(blob.Cast[int8](raw))
	case 2:
		return spanned(blob.Cast[int16](raw))
	case 4:
		return spanned(blob.Cast[int32](raw))
	default:
		return spanned(blob.Cast[int64](raw))
	}
}

func widthOf(c column.Numbers) int { return c.Size() / max(c.Len(), 1) }

func spanned[T signed](values []T) interval {
	if len(values) == 0 {
		return interval{}
	}
	least, greatest := lanes.Bounds(values)
	return interval{uint64(least), min(uint64(greatest)-uint64(least), math.MaxUint64-1) + 1}
}

// packing turns a key of numbers into one word, in which each column's offset is a digit.
type packing struct {
	digits []interval
	span   uint64 // no word is greater
}

// newPacking returns nil unless keys are all numbers, and a word has room for them.
func newPacking(keys column.Block) *packing {
	p := &packing{}
	for i, key := range keys.Columns {
		numbers, ok := key.(column.Numbers)
		if !ok {
			return nil
		}
		digit := intervalOf(numbers)
		if i > 0 && bits.Len64(p.span)+bits.Len64(digit.span) > 64 {
			return nil
		}
		p.digits, p.span = append(p.digits, digit), p.span<<bits.Len64(digit.span)|digit.span
	}
	return p
}

// encoded is some keys, as words or else as text.
type encoded struct {
	words []uint64
	text  *column.Strings
}

// encode may use the memory of scratch. A nil packing gives text.
func (p *packing) encode(keys column.Block, scratch *[]uint64) encoded {
	if p == nil {
		return encoded{text: textOf(keys)}
	}
	*scratch = lists.Resize(*scratch, keys.Rows)
	p.pack(keys, *scratch)
	return encoded{words: *scratch}
}

func textOf(keys column.Block) *column.Strings {
	if len(keys.Columns) == 1 {
		if text, ok := column.Flatten(keys.Columns[0]).(*column.Strings); ok {
			return text
		}
	}
	return column.Keys(keys.Columns, keys.Rows)
}

func (p *packing) pack(keys column.Block, words []uint64) {
	if len(p.digits) == 0 {
		clear(words)
	}
	for i, digit := range p.digits {
		c := column.Flatten(keys.Columns[i]).(column.Numbers)
		switch raw := c.Bytes(); widthOf(c) {
		case 1:
			appendDigit(words, i == 0, digit, blob.Cast[int8](raw))
		case 2:
			appendDigit(words, i == 0, digit, blob.Cast[int16](raw))
		case 4:
			appendDigit(words, i == 0, digit, blob.Cast[int32](raw))
		default:
			appendDigit(words, i == 0, digit, blob.Cast[int64](raw))
		}
	}
}

func appendDigit[T signed](words []uint64, first bool, digit interval, values []T) {
	shift, words := bits.Len64(digit.span)&63, words[:len(values)]
	if first {
		for row, v := range values {
			words[row] = digit.offset(int64(v))
		}
		return
	}
	for row, v := range values {
		words[row] = words[row]<<shift | digit.offset(int64(v))
	}
}

// hashes returns the hash of each key, in the memory of scratch if that has room.
func (k encoded) hashes(scratch []uint64) []uint64 {
	if k.text != nil {
		hashes := lists.Resize(scratch, k.text.Len())
		for row := range hashes {
			hashes[row] = xxh3.HashSeed(k.text.At(row), seed)
		}
		return hashes
	}
	hashes := lists.Resize(scratch, len(k.words))
	for row, word := range k.words {
		high, low := bits.Mul64(word^seed, 0x9e3779b97f4a7c15)
		high, low = bits.Mul64(high^low, 0xbf58476d1ce4e5b9)
		hashes[row] = high ^ low
	}
	return hashes
}
