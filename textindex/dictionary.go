package textindex

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sort"
)

// entry says where a posting list is.
type entry struct {
	count      int
	start, end int
}

// keyScanner walks the dictionary in order.
type keyScanner struct {
	key    []byte
	shared int // the bytes that key has in common with the one before, or fewer
	entry  entry

	index  *Reader
	number int // of the next key
	at     int // in the body
}

// seek moves to the first key at or after target, and reports whether there is one.
func (k *keyScanner) seek(index *Reader, target []byte) bool {
	k.index = index
	head := headOf(target)
	low, _ := slices.BinarySearch(index.heads, head)
	if rest := index.heads[low:]; len(rest) > 0 && rest[0] == head {
		low += sort.Search(len(rest), func(i int) bool {
			k.number = (low + i) * keysPerBlock
			return rest[i] > head || k.next() && bytes.Compare(k.key, target) > 0
		})
	}
	for k.number = max(low-1, 0) * keysPerBlock; k.next(); {
		if bytes.Compare(k.key, target) >= 0 {
			return true
		}
	}
	return false
}

func (k *keyScanner) next() bool {
	if k.number >= int(k.index.footer.keys) {
		return false
	}
	if k.number%keysPerBlock == 0 {
		block := int(k.index.blocks[k.number/keysPerBlock])
		k.at, k.key = block, k.key[:0]
		k.entry.end = block - k.varint()
	}
	k.number++
	shared, rest := k.varints()
	check(shared <= len(k.key) && shared+rest > 0)
	k.shared, k.key = shared, append(k.key[:shared], k.index.body[k.at:k.at+rest]...)
	k.at += rest
	count, size := k.varints()
	k.entry = entry{count, k.entry.end, k.entry.end + size}
	return true
}

func (k *keyScanner) varints() (a, b int) {
	if both := binary.LittleEndian.Uint16(k.index.body[k.at:]); both&0x8080 == 0 {
		k.at += 2
		return int(both & 0xff), int(both >> 8)
	}
	return k.varint(), k.varint()
}

func (k *keyScanner) varint() int {
	v, n := binary.Uvarint(k.index.body[k.at:])
	check(n > 0 && v < 1<<56)
	k.at += n
	return int(v)
}
