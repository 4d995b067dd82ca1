package aggregate

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/blob"
)

const (
	mostBins = 8192 // is how many distinct values a histogram keeps exactly
	wideBins = 2048 // are enough for an estimate, and stay in cache
)

// histogram counts floats in bins. A bin holds those that agree but for their last bits, and as few
// bits are ignored as leave few enough bins. So the bins do not depend on the order of the values,
// and grow only as wide as their spread demands.
type histogram struct {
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

// touchBins loads the bins of some values. With no branch to mispredict, their cache misses overlap.
//
//go:noinline
func touchBins(all []histogram, values []float64, groups []uint32) (sum uint64) {
	for row, x := range values {
		if h := &all[groups[row]]; len(h.slots) > 0 {
			b := &h.slots[h.home(ordered(x))]
			sum += b.least + b.weight
		}
	}
	return sum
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
		h.rebuild(2*wideBins, h.bitsToIgnore())
	}
}

func (h *histogram) limit() int {
	if h.ignored == 0 {
		return mostBins
	}
	return wideBins
}

// bitsToIgnore returns a number of them, and no fewer would join two bins.
func (h *histogram) bitsToIgnore() uint8 {
	if h.ignored > 0 { // bins are dense by now, and one more bit joins many
		return h.ignored + 1
	}
	bins, closest := h.sorted(nil), uint64(math.MaxUint64)
	for i, b := range bins[1:] {
		closest = min(closest, b.least^bins[i].least)
	}
	return uint8(bits.Len64(closest))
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
}

func (h *histogram) size() int { return binBytes * len(h.slots) }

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
	return each(column.SortedRows([]column.Column{leasts}, []column.SortKey{{}}, len(bins)), func(i uint32) bin { return bins[i] })
}

func (h *histogram) AppendTo(stored []byte) []byte {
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

const touchedRows = 128

// estimating returns states whose result is a float for each level of each group.
func (m quantileMethod) estimating(t, result *types.Type, levels []float64) func() States {
	add := func(all []histogram, b Batch) (grown int) {
		var weights []float64
		if m.weighted {
			weights = convert.Numbers[float64](b.Args.Columns[1])
		}
		values := unscaled(b.Args.Columns[0], t)
		for row, x := range values {
			if row%touchedRows == 0 {
				touchBins(all, values[row:min(row+touchedRows, len(values))], b.Groups[row:])
			}
			weight := uint64(1)
			if m.weighted {
				weight = uint64(min(max(weights[row], 0), math.MaxInt64))
			}
			if weight == 0 || math.IsNaN(x) || m.timing && x < 0 {
				continue
			}
			if m.timing {
				x = min(math.Floor(x), maxTiming)
			}
			h, value := &all[b.Groups[row]], ordered(x)
			grown -= h.size()
			h.add(bin{value, value, weight})
			grown += h.size()
		}
		return grown
	}
	finish := func(all []histogram) (column.Flat, error) {
		var bins []bin
		results := make([]float64, 0, len(all)*len(levels))
		for group := range all {
			bins = all[group].sorted(bins)
			var n float64
			for _, b := range bins {
				n += float64(b.weight)
			}
			for _, level := range levels {
				results = append(results, m.among(bins, level, n))
			}
		}
		return narrow(column.VectorOf(results...), result), nil
	}
	return func() States { return &sketches[histogram, *histogram]{add: add, result: finish} }
}

// among returns a quantile of n values.
func (m quantileMethod) among(bins []bin, level, n float64) float64 {
	if n == 0 {
		return math.NaN()
	}
	rank, share := m.rankOf(level, n)
	x := valueAt(bins, rank)
	if share > 0 {
		x = interpolate(x, valueAt(bins, rank+1), share)
	}
	if m.timing {
		x = math.Floor(x)
	}
	return x
}
