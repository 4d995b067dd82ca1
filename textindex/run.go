package textindex

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"slices"

	"searchd/internal/errcode"
	"searchd/textindex/tokenize"
)

const (
	common = uint32(len(commonWords))
	pairs  = common * common
)

// run gathers the occurrences of some rows, and sorts them by key in one pass. A key's number is
// that of its pair, or pairs plus that of its token. The common words are the first tokens.
type run struct {
	positions   bool
	vocabulary  vocabulary
	lengths     []uint32
	occurrences []occurrence
	sorted      []place
}

type place struct{ row, position uint32 }

type occurrence struct {
	key uint32
	place
}

func newRun(positions bool) *run {
	r := &run{positions: positions, vocabulary: newVocabulary()}
	r.reset()
	return r
}

func (r *run) reset() {
	r.vocabulary.reset()
	for _, word := range commonWords {
		r.vocabulary.number([]byte(word))
	}
	r.lengths, r.occurrences = r.lengths[:0], r.occurrences[:0]
}

// size returns the bytes that the run will have used by the time it is written.
func (r *run) size() int {
	return 20*len(r.occurrences) + 5*len(r.lengths) + 80*r.vocabulary.count() + len(r.vocabulary.bytes)
}

func (r *run) add(tokens *tokenize.Row) error {
	n := len(tokens.Tokens)
	if n > 0 && tokens.Tokens[n-1].Position >= math.MaxInt32 {
		return errcode.LimitExceeded.Errorf("text index: a row has more than %d positions, at one for each token and %d for each array element", math.MaxInt32, tokenize.ElementGap)
	}
	row, at := uint32(len(r.lengths)), len(r.occurrences)
	r.lengths = append(r.lengths, uint32(n))
	if at+2*n > cap(r.occurrences) {
		r.occurrences = slices.Grow(r.occurrences, max(2*n, at)) // append alone would copy it many times over
	}
	all := r.occurrences[:at+2*n]
	previous, adjacent := common, uint32(0)
	for i := range tokens.Tokens {
		number, position := r.vocabulary.number(tokens.Bytes(i)), uint32(tokens.Tokens[i].Position)
		all[at] = occurrence{pairs + number, place{row, position}}
		all[at+1] = occurrence{previous*common + number, place{row, position - 1}}
		at += 1 + one(r.positions)&one(max(previous, number) < common)&one(position == adjacent)
		previous, adjacent = number, position+1
	}
	r.occurrences = all[:at]
	return nil
}

// one compiles to no branch, for conditions that cannot be predicted.
func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// keysInOrder returns the numbers of all keys, in the order of their bytes.
func (r *run) keysInOrder() []uint32 {
	type entry struct {
		head   uint64
		number uint32
	}
	v := &r.vocabulary
	entries := make([]entry, v.count())
	for i := range entries {
		entries[i] = entry{headOf(v.token(uint32(i))), uint32(i)}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.head != b.head {
			return cmp.Compare(a.head, b.head)
		}
		return bytes.Compare(v.token(a.number), v.token(b.number))
	})
	keys := make([]uint32, 0, len(entries)+int(pairs))
	for _, e := range entries {
		keys = append(keys, pairs+e.number)
	}
	for pair := range pairs {
		keys = append(keys, pair)
	}
	return keys
}

// sort fills r.sorted, and returns where each key's places end in it.
func (r *run) sort(keys []uint32) []int {
	next := make([]int, len(keys))
	for _, o := range r.occurrences {
		next[o.key]++
	}
	total := 0
	for _, key := range keys {
		next[key], total = total, total+next[key]
	}
	sorted := slices.Grow(r.sorted[:0], total)[:total]
	for _, o := range r.occurrences {
		sorted[next[o.key]] = o.place
		next[o.key]++
	}
	r.sorted = sorted
	return next
}

func (r *run) write(dst io.Writer) error {
	w, keys := newWriter(dst, r.lengths, r.positions), r.keysInOrder()
	ends, start := r.sort(keys), 0
	var name []byte
	for _, key := range keys {
		if ends[key] == start {
			continue
		}
		r.writeList(w, r.sorted[start:ends[key]])
		if start = ends[key]; key < pairs {
			name = append(name[:0], pairKey, byte(key/common), byte(key%common))
		} else {
			name = append(append(name[:0], tokenKey), r.vocabulary.token(key-pairs)...)
		}
		if err := w.endKey(name); err != nil {
			return err
		}
	}
	return w.close()
}

func (r *run) writeList(w *writer, places []place) {
	first := 0
	for i, p := range places {
		if r.positions {
			w.positions = append(w.positions, p.position)
		}
		if i+1 == len(places) || places[i+1].row != p.row {
			w.add(p.row, uint32(i+1-first))
			first = i + 1
		}
	}
}
