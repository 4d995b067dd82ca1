package textindex

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

// vocabulary numbers distinct tokens from 0. A token of up to 8 bytes lies whole in its slot, so
// that finding it touches one line of memory, and nothing is allocated for each.
type vocabulary struct {
	slots  []slot // open addressing, at most half full
	bytes  []byte
	ends   []int // of each token in bytes, after a 0
	seed   maphash.Seed
	factor uint64
}

type slot struct {
	digest uint64 // the token's bytes, or their hash if there are more than 8
	size   uint32 // up to 9; 0 if the slot is free
	number uint32
}

func newVocabulary() vocabulary {
	return vocabulary{slots: make([]slot, 512), ends: []int{0}, seed: maphash.MakeSeed(), factor: rand.Uint64() | 1}
}

func (v *vocabulary) reset() {
	clear(v.slots)
	v.bytes, v.ends = v.bytes[:0], v.ends[:1]
}

func (v *vocabulary) count() int { return len(v.ends) - 1 }

func (v *vocabulary) token(number uint32) []byte { return v.bytes[v.ends[number]:v.ends[number+1]] }

func (v *vocabulary) home(digest uint64) int {
	high, low := bits.Mul64(digest, v.factor)
	return int((high ^ low) * 0x9e3779b97f4a7c15 >> 32)
}

func (v *vocabulary) number(token []byte) uint32 {
	var digest uint64
	switch {
	case len(token) > 8:
		digest = maphash.Bytes(v.seed, token)
	case cap(token) >= 8:
		digest = binary.LittleEndian.Uint64(token[:8]) & (^uint64(0) >> ((64 - 8*len(token)) & 63))
	default:
		digest = bits.ReverseBytes64(headOf(token))
	}
	size := uint32(min(len(token), 9))
	for at := v.home(digest); ; at++ {
		s := &v.slots[at&(len(v.slots)-1)]
		if s.digest == digest && s.size == size && (size <= 8 || bytes.Equal(v.token(s.number), token)) {
			return s.number
		}
		if s.size == 0 {
			number := uint32(v.count())
			*s = slot{digest, size, number}
			v.bytes = append(v.bytes, token...)
			if v.ends = append(v.ends, len(v.bytes)); 2*v.count() > len(v.slots) {
				v.grow()
			}
			return number
		}
	}
}

func (v *vocabulary) grow() {
	old := v.slots
	v.slots = make([]slot, 2*len(old))
	mask := len(v.slots) - 1
	for _, s := range old {
		if s.size != 0 {
			at := v.home(s.digest) & mask
			for v.slots[at].size != 0 {
				at = (at + 1) & mask
			}
			v.slots[at] = s
		}
	}
}
