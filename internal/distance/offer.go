package distance

import (
	"math/bits"
	"slices"

	"searchd/internal/bitmap"
	"searchd/internal/blob"
	"searchd/internal/simd"
	"searchd/internal/topk"
)

// Zeros and Ones stand for terms that a kind of estimate does not have. They must not be written to.
var (
	Zeros = make([]float32, topk.MaxSpan)
	Ones  = slices.Repeat([]float32{1}, topk.MaxSpan)
)

// Scratch is one goroutine's room for the estimates of up to topk.MaxSpan rows.
type Scratch struct {
	Rows []uint32

	estimates simd.Estimates
	sieve     simd.Sieve // which would escape from the stack
	kept      [topk.MaxSpan / simd.TileRows]uint16
	terms     [5][topk.MaxSpan + simd.TileRows]float32 // an uneven length keeps them off the same cache sets
	tiles     int                                      // that Sift filled
}

// Estimates returns room for that many rows, in whole tiles, with the Sums cleared.
func (s *Scratch) Estimates(rows int) *simd.Estimates {
	n, t := simd.Tiles(rows)*simd.TileRows, &s.terms
	s.estimates = simd.Estimates{Sums: t[0][:n], Scales: t[1][:n], Errors: t[2][:n], Alongs: t[3][:n], Norms: t[4][:n]}
	clear(s.estimates.Sums)
	return &s.estimates
}

// Sift marks in s the allowed rows from..to-1 that their estimates leave in reach, and counts them.
func (e *Estimator) Sift(w *topk.Worker, s *Scratch, estimates *simd.Estimates, from, to int) int {
	s.tiles = simd.Tiles(to - from)
	kept := s.kept[:s.tiles]
	e.sift(s, kept, estimates, w.Limit())
	w.Restrict(kept, from, to)
	clear(s.kept[s.tiles:][:-s.tiles&3])
	return s.marked().Count()
}

func (s *Scratch) marked() bitmap.Bitmap { return blob.Cast[uint64](s.kept[:(s.tiles+3)&^3]) }

// Kept returns, in s.Rows, the rows that Sift marked.
func (s *Scratch) Kept(from int) []uint32 {
	s.Rows = s.Rows[:0]
	for i, word := range s.marked() {
		for ; word != 0; word &= word - 1 {
			s.Rows = append(s.Rows, uint32(from+64*i+bits.TrailingZeros64(word)))
		}
	}
	return s.Rows
}

// OfferKept offers the rows that Sift marked.
func (e *Estimator) OfferKept(w *topk.Worker, s *Scratch, estimates *simd.Estimates, from int) error {
	w.Candidates = w.Candidates[:0]
	for _, row := range s.Kept(from) {
		w.Candidates = append(w.Candidates, e.candidate(row, estimates, int(row)-from))
	}
	return w.Offer(w.Candidates)
}

// OfferRange is Sift and then OfferKept.
func (e *Estimator) OfferRange(w *topk.Worker, s *Scratch, estimates *simd.Estimates, from, to int) error {
	if e.Sift(w, s, estimates, from, to) == 0 {
		return nil
	}
	return e.OfferKept(w, s, estimates, from)
}

// OfferRows offers those of the given rows that their estimates leave in reach.
func (e *Estimator) OfferRows(w *topk.Worker, s *Scratch, estimates *simd.Estimates, rows []uint32) error {
	kept := s.kept[:simd.Tiles(len(rows))]
	e.sift(s, kept, estimates, w.Limit())
	w.Candidates = w.Candidates[:0]
	for tile, mask := range kept {
		for ; mask != 0; mask &= mask - 1 {
			if i := tile*simd.TileRows + bits.TrailingZeros16(mask); i < len(rows) {
				w.Candidates = append(w.Candidates, e.candidate(rows[i], estimates, i))
			}
		}
	}
	return w.Offer(w.Candidates)
}
