package tokenize

import (
	"hash/crc32"

	"searchd/internal/errcode"
)

func (r *Row) ngrams(n int, text []byte) {
	start, characters := 0, 0
	for end := 0; end < len(text); {
		end = min(end+characterSize(text[end]), len(text))
		if characters++; characters >= n {
			r.add(start, end)
			start += characterSize(text[start])
		}
	}
}

// Sparse cuts text into sparse grams: the substrings whose two end pieces hash higher than every
// piece between them.
type Sparse struct{ shortest, longest, cutoff int }

// NewSparse takes the optional lengths min, max and cutoff.
func NewSparse(lengths ...int) (Sparse, error) {
	given := [3]int{3, 100, 0}
	if copy(given[:], lengths) < 3 {
		given[2] = given[0]
	}
	s := Sparse{given[0], given[1], given[2]}
	if s.shortest < 3 || s.longest < s.shortest || s.cutoff < s.shortest {
		return s, errcode.BadArguments.Errorf("sparseGrams needs 3 <= min <= max and min <= cutoff, not min %d, max %d and cutoff %d", s.shortest, s.longest, s.cutoff)
	}
	return s, nil
}

// Cut calls emit with the span of each gram. Lengths count UTF-8 characters or bytes.
func (s Sparse) Cut(text []byte, characters bool, emit func(start, end int)) {
	new(gramScratch).cut(s, text, characters, emit)
}

type gramScratch struct {
	starts []int
	peaks  []peak // pieces that no later one has topped yet
	word   [8]byte
}

type peak struct {
	index int
	hash  uint32
}

func (g *gramScratch) cut(s Sparse, text []byte, characters bool, emit func(start, end int)) {
	g.starts, g.peaks = g.starts[:0], g.peaks[:0]
	for at := 0; at < len(text); at++ {
		g.starts = append(g.starts, at)
		if characters {
			at += characterSize(text[at]) - 1
		}
	}
	g.starts = append(g.starts, len(text))
	piece := s.shortest - 1
	for j := 0; j < len(g.starts)-piece; j++ {
		end := g.starts[j+piece]
		hash := g.hash(text[g.starts[j]:end])
		for len(g.peaks) > 0 {
			top := g.peaks[len(g.peaks)-1]
			if length := j + piece - top.index; s.cutoff <= length && length <= s.longest {
				emit(g.starts[top.index], end)
			}
			if top.hash <= hash {
				g.peaks = g.peaks[:len(g.peaks)-1]
			}
			if top.hash >= hash {
				break
			}
		}
		g.peaks = append(g.peaks, peak{j, hash})
	}
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// hash is ClickHouse's: CRC-32C without inversions, of whole words and a word that holds the rest.
func (g *gramScratch) hash(piece []byte) uint32 {
	whole := len(piece) &^ 7
	crc, tail := crc32.Update(^uint32(0), castagnoli, piece[:whole]), piece[whole:]
	g.word = [8]byte{}
	switch {
	case len(tail) == 0:
		return ^crc
	case whole == 0:
		copy(g.word[:], tail)
		g.word[7] = byte(len(tail))
	default:
		copy(g.word[8-len(tail):], tail)
		g.word[0] = byte(len(tail))
	}
	return ^crc32.Update(crc, castagnoli, g.word[:])
}
