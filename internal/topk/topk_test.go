package topk_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"searchd/internal/topk"
	"searchd/internal/vectortest"
)

// noisy estimates its scores to within 2.
type noisy []float64

func (n noisy) Score(w *topk.Worker, rows []uint32) error {
	for _, row := range rows {
		w.Add(row, n[row])
	}
	return nil
}

func (n noisy) Sift(w *topk.Worker, from, to int) error {
	var offer []topk.Candidate
	for _, row := range w.AppendAllowed(nil, from, to) {
		estimate := n[row] + float64(row%5) - 2
		offer = append(offer, topk.Candidate{Row: row, Estimate: estimate, Least: estimate - 2})
	}
	return w.Offer(offer)
}

func TestSearchFindsTheBestOfAllPartsWithTheirTies(t *testing.T) {
	const partRows = 64 * 300
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range uint64(30) {
		scores, distinct := make([]float64, 3*partRows), 1+random.IntN(1<<random.IntN(16))
		for i := range scores {
			if scores[i] = float64(random.IntN(distinct)); random.IntN(20) == 0 {
				scores[i] = math.NaN()
			}
		}
		allowed := vectortest.Allow(len(scores), []float64{0.9, 0.0003}[trial%2], trial)
		var parts []topk.Part
		for from := 0; from < len(scores); from += partRows {
			parts = append(parts, topk.Part{Source: noisy(scores[from:]), Rows: partRows, Allowed: allowed[from/64:], RowBytes: 1000})
		}
		o := topk.Options{K: 1 + random.IntN(40), KeepTies: trial%3 == 0, Threads: 3}
		got, _, err := topk.Search(t.Context(), parts, o)
		for i := range got {
			got[i].Row += uint32(got[i].Part) * partRows
		}
		want := vectortest.Best(scores, allowed, len(scores))
		end := min(o.K, len(want))
		for o.KeepTies && end < len(want) && math.Float64bits(want[end].Score) == math.Float64bits(want[end-1].Score) {
			end++
		}
		if err != nil || !vectortest.Same(got, want[:end]) {
			t.Fatalf("%+v: %d hits, want %d: %v", o, len(got), end, err)
		}
	}
}
