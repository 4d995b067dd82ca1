// Package textindex is the inverted index of one immutable part: which rows hold each token, how
// often and where. It gives the answers that package query defines, without reading any text.
//
// # The file
//
// After a versioned header come these sections:
//
//	body     for every 32 keys in order, their posting lists and then their dictionary block
//	lengths  each row's number of tokens, in 1, 2 or 4 bytes
//	heads    the first 8 bytes of each dictionary block's first key, as a big-endian number
//	blocks   the offset of each dictionary block in the body
//	footer   see the type
//
// A key is a token or, if positions are kept, a pair of neighbouring common words. A dictionary
// block is varints: the distance back to its first list, and for each key the bytes shared with
// the one before, the number of other bytes, those bytes, its rows and the size of its list.
//
// A posting list is blocks of 128 rows. A block is three widths of a byte each, and three packed
// runs: frequencies less one, gaps between rows less one, and positions. A list of several blocks
// ends with three tables: each block's last row, offset and cost (the least damping per occurrence,
// which bounds its scores). Before these, a dense list has a bitmap of its rows and, for each
// word of that, the number of rows in the words before.
package textindex

import (
	"encoding/binary"
	"runtime"

	"searchd/internal/errcode"
	"searchd/internal/packed"
	"searchd/internal/section"
)

var format = section.Format{Name: "text index", Magic: "TEXT", Version: 1}

const (
	// MaxRows is the most that an index holds.
	MaxRows = packed.NoRow

	blockRows    = packed.BlockSize
	blockHead    = 3
	keysPerBlock = 32
)

// footer fills one line.
type footer struct {
	bodyBytes, keys    uint64
	filledRows, tokens uint64 // the rows with a token, and the sum of their lengths
	lengthBytes        uint64
	positions          uint64 // 1 if they are kept
	_                  [2]uint64
}

func blocksOf(n, size int) int { return (n + size - 1) / size }

// isDense reports whether a list of count rows has a bitmap, which finds a row in one step.
func isDense(count, rows int) bool { return count > blockRows && count >= rows/32 }

// The first byte of a key.
const (
	tokenKey = 0 // then the token
	pairKey  = 1 // then the two words' places in commonWords
)

func headOf(key []byte) uint64 {
	var head [8]byte
	copy(head[:], key)
	return binary.BigEndian.Uint64(head[:])
}

// commonWords are those whose pairs are indexed, since a phrase of them alone has no rare word to
// start from. The list is part of the format: indexes with different pairs could not be merged.
var commonWords = [...]string{
	"the", "of", "a", "to", "and", "in", "is", "for", "that", "or", "be", "this", "it", "with", "as", "if",
	"by", "an", "are", "on", "not", "from", "can", "which", "will", "you", "at", "was", "all", "one", "when", "has",
	"have", "but", "its", "we", "may", "no", "any", "there", "used", "use", "so", "they", "he", "i", "his", "were",
	"been", "s", "t", "do", "than", "more", "other", "also", "The", "A", "This", "It", "In", "If", "I", "You",
}

var commonPlaces = func() map[string]byte {
	places := map[string]byte{}
	for i, word := range commonWords {
		places[word] = byte(i)
	}
	return places
}()

var errDamaged = errcode.CorruptedData.Errorf("text index: the contents are damaged")

// check stops the work on an index whose bytes make no sense; see catchDamage.
func check(ok bool) {
	if !ok {
		panic(errDamaged)
	}
}

// catchDamage is deferred by whatever reads stored bytes. Every offset in them passes a bounds
// check on its way to being used, so the hot loops need no second one that returns an error.
func catchDamage(err *error) {
	switch cause := recover().(type) {
	case nil:
	case interface{ Addr() uintptr }: // a mapped file could not be read
		panic(cause)
	case runtime.Error:
		*err = errcode.CorruptedData.Errorf("%w: %w", errDamaged, cause)
	default:
		if cause != any(errDamaged) {
			panic(cause)
		}
		*err = errDamaged
	}
}
