package aggregate

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"github.com/viterin/partial"

	"searchd/engine/column"
	"searchd/internal/blob"
	"searchd/internal/lists"
)

const (
	mostBins = 8192 // is how many distinct values a histogram keeps exactly
	wideBins = 2048 // are enough for an estimate, and stay in cache

	mostPending = 2 * mostBins
)

// histogram counts floats in bins. A bin holds those that agree but for their last bits, and as few
// bits are ignored as leave few enough bins. So the bins do not depend on the order of the values,
// and grow only as wide as their spread demands.
type histogram struct {
	pending []uint64 // wait to be counted together, while the slots are in cache; a small group never needs those
	slots   []bin
	count   int
	ignored uint8
}

// bin is free if its weight is 0. Its bounds are floats in the form that ordered gives.
type bin struct{ least, greatest, weight uint64 }

const binBytes = int(unsafe.Sizeof(bin{}))

// ordered maps a float to an integer with the same place in the order.
func ordered(x float64) uint64 {
	word := math.Float64bits(x)
	return word ^ (uint64(int64(word)>>63) | 1<<63)
}

func unordered(word uint64) float64 {
	return math.Float64frombits(word ^ (uint64(int64(^word)>>63) | 1<<63))
}

// home returns the first slot in which the bin of a value may be.
func (h *histogram) home(value uint64) uint64 {
	hash := value >> (h.ignored & 63) * secretFactor
	at, _ := bits.Mul64((hash^hash>>32)*0x9e3779b97f4a7c15+uint64(len(h.slots))*hash, uint64(len(h.slots)))
	return at
}

// seek returns the bin of a value, or a free one.
func (h *histogram) seek(value uint64) *bin {
	key, at := value>>(h.ignored&63), h.home(value)
	for h.slots[at].weight != 0 && h.slots[at].least>>(h.ignored&63) != key {
		at = (at + 1) & uint64(len(h.slots)-1)
	}
	return &h.slots[at]
}

func (h *histogram) add(b bin) {
	if 2*h.count >= len(h.slots) && h.count < h.limit() {
		h.rebuild(max(4, 2*len(h.slots)), h.ignored)
	}
	own := h.seek(b.least)
	if own.weight != 0 {
		*own = bin{min(own.least, b.least), max(own.greatest, b.greatest), own.weight + min(b.weight, ^own.weight)}
		return
	}
	*own = b
	if h.count++; h.count > h.limit() {
		h.widen()
	}
}

// addSlowly takes a value that has a weight, or finds no room among the pending ones.
func (h *histogram) addSlowly(value, weight uint64) {
	switch n := len(h.pending); {
	case weight != 1:
		h.add(bin{value, value, weight})
		return
	case n >= mostPending:
		h.countPending()
	default:
		h.pending = slices.Grow(h.pending, min(max(3*n, 4), mostPending-n))
	}
	h.pending = append(h.pending, value)
}

func (h *histogram) countPending() {
	if h.count == 0 && len(h.pending) > mostBins { // choosing the size at once spares rebuilding again and again
		bins, ignored := binsFor(h.pending)
		h.rebuild(2<<bits.Len(uint(bins-1)), max(ignored, h.ignored))
	}
	for _, value := range h.pending {
		if h.count > 0 {
			if own := h.seek(value); own.weight-1 < math.MaxUint64-1 { // neither free nor full
				own.least, own.greatest, own.weight = min(own.least, value), max(own.greatest, value), own.weight+1
				continue
			}
		}
		h.add(bin{value, value, 1})
	}
	h.pending = h.pending[:0]
}

func (h *histogram) limit() int {
	if h.ignored == 0 {
		return mostBins
	}
	return wideBins
}

// widen joins bins when there are too many.
func (h *histogram) widen() {
	ignored := h.ignored + 1 // once bins are dense, one more bit joins many
	if h.ignored == 0 {
		_, ignored = binsFor(lists.Map(h.used(nil), func(b bin) uint64 { return b.least }))
	}
	h.rebuild(2*wideBins, ignored)
}

// binsFor returns the number of bins that some values need, and the bits that those ignore.
func binsFor(values []uint64) (bins int, ignored uint8) {
	order := column.SortedRows([]column.Column{column.VectorOf(values...)}, []column.SortKey{{}}, len(values))
	var joinedAt [65]int // how many neighbours agree once so many bits are ignored
	for i, row := range order[1:] {
		joinedAt[bits.Len64(values[row]^values[order[i]])]++
	}
	if bins = len(values) - joinedAt[0]; bins <= mostBins {
		return bins, 0
	}
	for bins > wideBins {
		ignored++
		bins -= joinedAt[ignored]
	}
	return bins, ignored
}

func (h *histogram) rebuild(slots int, ignored uint8) {
	old := binLists.Get().(*[]bin)
	defer binLists.Put(old)
	*old = h.used((*old)[:0])
	if clear(h.slots); slots != len(h.slots) {
		h.slots = make([]bin, slots)
	}
	h.count, h.ignored = 0, ignored
	h.addAll(*old, ignored)
}

var binLists = sync.Pool{New: func() any { return new([]bin) }}

func (h *histogram) addAll(bins []bin, ignored uint8) {
	if ignored > h.ignored {
		h.rebuild(min(len(h.slots), 2*wideBins), ignored)
	}
	for _, b := range bins {
		if b.weight != 0 {
			h.add(b)
		}
	}
}

func (h *histogram) Merge(other *histogram) {
	if other.count > h.count {
		*h, *other = *other, *h
	}
	h.addAll(other.slots, other.ignored)
	if h.pending = append(h.pending, other.pending...); len(h.pending) >= mostPending {
		h.countPending()
	}
}

func (h *histogram) size() int { return binBytes*len(h.slots) + 8*cap(h.pending) }

// used appends the bins in use.
func (h *histogram) used(bins []bin) []bin {
	count := len(bins)
	bins = slices.Grow(bins, h.count+1)[:count+h.count+1]
	for _, b := range h.slots {
		bins[count] = b
		count += int(min(b.weight, 1))
	}
	return bins[:count]
}

// sorted returns the bins in use, in order. It may use room.
func (h *histogram) sorted(room []bin) []bin {
	const fewBins = 64
	bins := h.used(room[:0])
	if len(bins) <= fewBins {
		slices.SortFunc(bins, func(a, b bin) int { return cmp.Compare(a.least, b.least) })
		return bins
	}
	leasts := eachCell(func(b bin) uint64 { return b.least })(bins)
	return lists.Map(column.SortedRows([]column.Column{leasts}, []column.SortKey{{}}, len(bins)), func(i uint32) bin { return bins[i] })
}

func (h *histogram) AppendTo(stored []byte) []byte {
	h.countPending()
	return append(append(stored, h.ignored), blob.Cast[byte](h.sorted(nil))...)
}

func (h *histogram) Absorb(stored []byte) bool {
	if len(stored)%binBytes != 1 || stored[0] >= 64 {
		return false
	}
	bins := make([]bin, len(stored)/binBytes)
	copy(blob.Cast[byte](bins), stored[1:])
	h.addAll(bins, stored[0])
	return true
}

// ranked returns the number of values, and the value of each rank, which lasts as long as room is left alone.
func (h *histogram) ranked(room *[]bin) (n float64, at func(rank float64) float64) {
	if h.count == 0 && len(h.pending) <= mostBins {
		return float64(len(h.pending)), func(rank float64) float64 {
			partial.TopK(h.pending, int(rank)+1)
			return unordered(h.pending[int(rank)])
		}
	}
	h.countPending()
	*room = h.sorted(*room)
	for _, b := range *room {
		n += float64(b.weight)
	}
	return n, func(rank float64) float64 { return valueAt(*room, rank) }
}

// valueAt returns the value of a rank, from 0, as if those of each bin were evenly spread.
func valueAt(bins []bin, rank float64) float64 {
	for len(bins) > 1 && rank >= float64(bins[0].weight) {
		rank, bins = rank-float64(bins[0].weight), bins[1:]
	}
	least, greatest, last := unordered(bins[0].least), unordered(bins[0].greatest), float64(bins[0].weight-1)
	switch {
	case rank == 0 || least == greatest:
		return least
	case rank >= last:
		return greatest
	}
	return least + float64((greatest-least)*(rank/last))
}
