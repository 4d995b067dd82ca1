package jointable

import (
	"math/bits"

	"searchd/engine/column"
	"searchd/internal/bitmap"
	"searchd/internal/blob"
	"searchd/internal/lanes"
)

// bloomBitsPerKey lets about one stranger in a hundred pass.
const bloomBitsPerKey = 16

// Filter tells most values that a column lacks from those that it has. It is exact for integers that
// lie close together, and otherwise a Bloom filter. It is safe for concurrent use.
type Filter struct {
	packing *packing
	exact   bool
	bits    bitmap.Bitmap
}

// NewFilter returns a filter of the values of c, or nil if it would need more than so many bytes.
func NewFilter(c column.Flat, mostBytes int) *Filter {
	values, _ := column.SplitNulls(c) // what lies under a NULL merely passes too
	keys := column.Block{Columns: []column.Column{values}, Rows: c.Len()}
	f := &Filter{packing: newPacking(keys)}
	switch f.exact = f.packing != nil && f.packing.span < 8*uint64(mostBytes) && isDense(f.packing.span/16, keys.Rows); {
	case f.exact:
		f.bits = bitmap.New(int(f.packing.span) + 1)
	case keys.Rows <= mostBytes:
		f.bits = bitmap.New(min(bloomBitsPerKey*keys.Rows, 8*mostBytes) + 1)
	default:
		return nil
	}
	var words, hashes []uint64
	for from := 0; from < keys.Rows; from += chunkRows {
		batch := f.packing.encode(keys.Slice(from, min(from+chunkRows, keys.Rows)), &words)
		if f.exact {
			for _, word := range batch.words {
				f.bits[word/64] |= 1 << (word % 64)
			}
			continue
		}
		hashes = batch.hashes(hashes)
		for _, hash := range hashes {
			at, mask := f.bloomBits(hash)
			f.bits[at] |= mask
		}
	}
	return f
}

// bloomBits returns the three bits of a hash, which lie in one word and so take one cache miss.
func (f *Filter) bloomBits(hash uint64) (at, mask uint64) {
	at, _ = bits.Mul64(hash, uint64(len(f.bits)))
	return at, 1<<(hash%64) | 1<<(hash>>6%64) | 1<<(hash>>12%64)
}

// Size returns the bytes held.
func (f *Filter) Size() int { return 8 * len(f.bits) }

// Test returns a byte for each row of c, which is 0 if the value is surely absent and otherwise 1.
func (f *Filter) Test(c column.Column) []uint8 {
	values, _ := column.SplitNulls(column.Flatten(c))
	passes := column.Make[uint8](column.ArenaOf(c), c.Len())
	if !f.exact {
		clear(passes)
		var words []uint64
		batch := f.packing.encode(column.Block{Columns: []column.Column{values}, Rows: len(passes)}, &words)
		for row, hash := range batch.hashes(words) {
			if at, mask := f.bloomBits(hash); f.bits[at]&mask == mask {
				passes[row] = 1
			}
		}
		return passes
	}
	numbers, within := values.(column.Numbers), f.packing.digits[0]
	switch raw := numbers.Bytes(); widthOf(numbers) {
	case 1:
		testBits(f.bits, within, blob.Cast[int8](raw), passes)
	case 2:
		testBits(f.bits, within, blob.Cast[int16](raw), passes)
	case 4:
		testBits(f.bits, within, blob.Cast[int32](raw), passes)
	default:
		testBits(f.bits, within, blob.Cast[int64](raw), passes)
	}
	return passes
}

func testBits[T signed](set bitmap.Bitmap, within interval, values []T, passes []uint8) {
	lanes.Members(passes, values, set, T(within.least), within.span)
}
