package distance

import (
	"math/bits"
	"slices"

	"searchd/internal/simd"
	"searchd/internal/topk"
)

// Zeros and Ones stand for terms that a kind of estimate does not have. They must not be written to.
var Zeros, Ones = make([]float32, topk.MaxSpan), slices.Repeat([]float32{1}, topk.MaxSpan)

// Scratch is one goroutine's room for the estimates of up to topk.MaxSpan rows.
type Scratch struct {
	Rows []uint32

	estimates simd.Estimates
	terms     [5][topk.MaxSpan + simd.TileRows]float32 // an uneven length keeps them off the same cache sets
	kept      [topk.MaxSpan / simd.TileRows]uint16
	places    []uint32
}

// Estimates returns room for that many rows, in whole tiles, with the Sums cleared.
func (s *Scratch) Estimates(rows int) *simd.Estimates {
	n, t := simd.Tiles(rows)*simd.TileRows, &s.terms
	s.estimates = simd.Estimates{Sums: t[0][:n], Scales: t[1][:n], Errors: t[2][:n], Alongs: t[3][:n], Norms: t[4][:n]}
	clear(s.estimates.Sums)
	return &s.estimates
}

func appendKept(rows []uint32, kept []uint16, first int) []uint32 {
	for tile, mask := range kept {
		for ; mask != 0; mask &= mask - 1 {
			rows = append(rows, uint32(first+tile*simd.TileRows+bits.TrailingZeros16(mask)))
		}
	}
	return rows
}

// KeepRange returns, in s.Rows, the allowed rows from..to-1 that their estimates leave in reach.
func (e *Estimator) KeepRange(w *topk.Worker, s *Scratch, estimates *simd.Estimates, from, to int) []uint32 {
	kept := s.kept[:simd.Tiles(to-from)]
	e.sift(kept, estimates, w.Limit())
	w.Restrict(kept, from, to)
	s.Rows = appendKept(s.Rows[:0], kept, from)
	return s.Rows
}

// OfferRange offers the rows that KeepRange keeps.
func (e *Estimator) OfferRange(w *topk.Worker, s *Scratch, estimates *simd.Estimates, from, to int) error {
	w.Candidates = w.Candidates[:0]
	for _, row := range e.KeepRange(w, s, estimates, from, to) {
		w.Candidates = append(w.Candidates, e.candidate(row, estimates, int(row)-from))
	}
	return w.Offer(w.Candidates)
}

// OfferRows offers those of the given rows that their estimates leave in reach.
func (e *Estimator) OfferRows(w *topk.Worker, s *Scratch, estimates *simd.Estimates, rows []uint32) error {
	kept := s.kept[:simd.Tiles(len(rows))]
	e.sift(kept, estimates, w.Limit())
	s.places, w.Candidates = appendKept(s.places[:0], kept, 0), w.Candidates[:0]
	for _, i := range s.places {
		if int(i) < len(rows) {
			w.Candidates = append(w.Candidates, e.candidate(rows[i], estimates, int(i)))
		}
	}
	return w.Offer(w.Candidates)
}
