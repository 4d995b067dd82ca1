// Package vectortest makes seeded vectors of awkward shapes for tests, and ranks them by brute force.
package vectortest

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"searchd/internal/bitmap"
	"searchd/internal/topk"
)

// Shapes names the distributions that Make knows.
var Shapes = []string{"clustered", "uniform", "skewed", "duplicated", "far", "hostile"}

// Make returns rows of vectors, end to end. Any of them serves as a query for the others.
func Make(shape string, rows, dims int, seed uint64) []float32 {
	random := rand.New(rand.NewPCG(seed, uint64(dims)))
	const clusters, latent = 24, 8
	normals := func(n int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = random.NormFloat64()
		}
		return values
	}
	centres, axes := normals(clusters*dims), normals(latent*dims)
	var vectors []float32
	for range rows {
		centre, noise, weights := centres[random.IntN(clusters)*dims:], normals(dims), normals(latent)
		size := math.Exp(weights[0])
		if shape == "hostile" {
			size = []float64{0, 1e-30, 1e-14, 1, 1, 1, 1, 1e14, 1e30}[random.IntN(9)]
		}
		for dim, x := range noise {
			switch shape {
			case "clustered":
				x = centre[dim] + 0.2*x
				for i, weight := range weights {
					x += 0.3 * weight * axes[i*dims+dim]
				}
			case "uniform":
				x = random.Float64()
			case "skewed":
				x *= size / float64(1+dim*dim)
			case "duplicated":
				x = centre[dim]
			case "far":
				x += 1000
			default:
				x *= size
			}
			vectors = append(vectors, float32(x))
		}
	}
	return vectors
}

// Widen returns values as float64.
func Widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, x := range values {
		wide[i] = float64(x)
	}
	return wide
}

// Allow returns a set that holds about the given share of rows; nil for all of them.
func Allow(rows int, share float64, seed uint64) bitmap.Bitmap {
	if share == 1 {
		return nil
	}
	allowed, random := bitmap.New(rows), rand.New(rand.NewPCG(seed, 0))
	for row := range uint32(rows) {
		if random.Float64() < share {
			allowed.Add(row)
		}
	}
	return allowed
}

// Best returns the k allowed rows of least score, with NaN last and ties in order of row.
func Best(scores []float64, allowed bitmap.Bitmap, k int) (hits []topk.Hit) {
	for row, score := range scores {
		if allowed == nil || allowed.Has(uint32(row)) {
			hits = append(hits, topk.Hit{Row: uint32(row), Score: score})
		}
	}
	slices.SortStableFunc(hits, func(a, b topk.Hit) int { return cmp.Compare(-b.Score, -a.Score) })
	return hits[:min(k, len(hits))]
}

// Same reports whether two lists hold the same rows and scores.
func Same(a, b []topk.Hit) bool {
	return slices.EqualFunc(a, b, func(x, y topk.Hit) bool { return x.Row == y.Row && cmp.Compare(x.Score, y.Score) == 0 })
}

// Recall returns the share of want that got holds.
func Recall(got, want []topk.Hit) float64 {
	found := 0
	for _, hit := range want {
		if slices.ContainsFunc(got, func(h topk.Hit) bool { return h.Row == hit.Row }) {
			found++
		}
	}
	return float64(found) / float64(len(want))
}
