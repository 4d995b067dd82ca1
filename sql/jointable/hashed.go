package jointable

import (
	"bytes"
	"math/bits"
	"sync/atomic"

	"searchd/engine/column"
	"searchd/engine/types"
)

// hashed is an open-addressed table, at most half full. A key's group is one of the rows that have it.
type hashed struct {
	slots []uint64 // half of the hash, above one more than the row; 0 if free
	keys  encoded  // by row
}

func hash(p *packing, keys column.Block, nulls []uint8, groups []uint32, w Workers) (*hashed, error) {
	all, err := encodeAll(p, keys, w)
	if err == nil {
		err = w.Charge(16 * keys.Rows)
	}
	if err != nil {
		return nil, err
	}
	h := &hashed{make([]uint64, 2*keys.Rows+1), all}
	return h, w.eachChunk(keys.Rows, func(from, to int) {
		var scratch [touchedAhead]uint64
		for ; from < to; from += len(scratch) {
			hashes := all.slice(from, min(from+len(scratch), to)).hashes(scratch[:0])
			h.touch(hashes)
			for i, hash := range hashes {
				if row := from + i; nulls != nil && nulls[row] != 0 {
					groups[row] = None
				} else {
					groups[row] = h.insert(hash, row)
				}
			}
		}
	})
}

func encodeAll(p *packing, keys column.Block, w Workers) (all encoded, err error) {
	if p != nil {
		if err := w.Charge(8 * keys.Rows); err != nil {
			return all, err
		}
		all.words = make([]uint64, keys.Rows)
		return all, w.eachChunk(keys.Rows, func(from, to int) { p.pack(keys.Slice(from, to), all.words[from:to]) })
	}
	if text, ok := keys.Columns[0].(*column.Strings); ok && len(keys.Columns) == 1 {
		return encoded{text: text}, nil
	}
	if err := w.Charge(keys.Size() + 8*keys.Rows); err != nil {
		return all, err
	}
	pieces := make([]column.Column, (keys.Rows+chunkRows-1)/chunkRows)
	if err := w.eachChunk(keys.Rows, func(from, to int) { pieces[from/chunkRows] = textOf(keys.Slice(from, to)) }); err != nil {
		return all, err
	}
	return encoded{text: column.Concat(types.String, pieces).(*column.Strings)}, nil
}

func (k encoded) slice(from, to int) encoded {
	if k.text != nil {
		return encoded{text: k.text.Slice(from, to).(*column.Strings)}
	}
	return encoded{words: k.words[from:to]}
}

// touchedAhead is how many slots are loaded before any is looked at, so that their cache misses overlap.
const touchedAhead = 256

func (h *hashed) touch(hashes []uint64) {
	for _, hash := range hashes {
		atomic.LoadUint64(&h.slots[h.start(hash)])
	}
}

func (h *hashed) start(hash uint64) uint64 {
	at, _ := bits.Mul64(hash, uint64(len(h.slots)))
	return at
}

func (h *hashed) following(at uint64) uint64 {
	if at++; at == uint64(len(h.slots)) {
		return 0
	}
	return at
}

// holds reports whether a slot that is not free has one of the given keys.
func (h *hashed) holds(slot uint64, keys *encoded, row int) bool {
	own := int(uint32(slot) - 1)
	if keys.text == nil {
		return h.keys.words[own] == keys.words[row]
	}
	return bytes.Equal(h.keys.text.At(own), keys.text.At(row))
}

// insert returns the group of a row, which is that row if its key is new.
func (h *hashed) insert(hash uint64, row int) uint32 {
	for at := h.start(hash); ; at = h.following(at) {
		if atomic.LoadUint64(&h.slots[at]) == 0 && atomic.CompareAndSwapUint64(&h.slots[at], 0, hash<<32|uint64(row+1)) {
			return uint32(row)
		}
		if slot := atomic.LoadUint64(&h.slots[at]); uint32(slot>>32) == uint32(hash) && h.holds(slot, &h.keys, row) {
			return uint32(slot) - 1
		}
	}
}

// seek returns the first slot from at on that is free or may hold hash.
func (h *hashed) seek(hash, at uint64) uint64 {
	for h.slots[at] != 0 && uint32(h.slots[at]>>32) != uint32(hash) {
		at = h.following(at)
	}
	return at
}

// find sets the group of each key, or None. Keys are compared in a pass of their own, whose cache
// misses overlap since its branch all but never fails.
func (h *hashed) find(keys encoded, hashes []uint64, groups []uint32) {
	for from := 0; from < len(hashes); from += touchedAhead {
		batch := hashes[from:min(from+touchedAhead, len(hashes))]
		h.touch(batch)
		for i, hash := range batch {
			groups[from+i] = uint32(h.slots[h.seek(hash, h.start(hash))]) - 1
		}
	}
	for row, group := range groups {
		if group == None || h.holds(uint64(group)+1, &keys, row) {
			continue
		}
		at := h.seek(hashes[row], h.start(hashes[row]))
		for h.slots[at] != 0 && !h.holds(h.slots[at], &keys, row) {
			at = h.seek(hashes[row], h.following(at))
		}
		groups[row] = uint32(h.slots[at]) - 1
	}
}
