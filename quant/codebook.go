package quant

import (
	"context"

	"github.com/viterin/vek/vek32"
)

// codebook is a set of centroids.
type codebook struct {
	size        int
	coordinates []float32 // the first of every centroid, then the second, and so on
	offsets     []float32 // minus half of each centroid's squared norm; only while building
}

// trainCodebook runs k-means, starting from evenly spread points.
func trainCodebook(ctx context.Context, points [][]float32, size int) (codebook, error) {
	const rounds = 10
	dims := len(points[0])
	b := codebook{size, make([]float32, size*dims), make([]float32, size)}
	sums, counts, room := make([]float32, size*dims), make([]float32, size), make([]float32, size)
	add := func(centroid int, point []float32) {
		counts[centroid]++
		for dim, x := range point {
			sums[dim*size+centroid] += x
		}
	}
	for centroid, point := range SampleRows(len(points), size) {
		add(centroid, points[point])
	}
	b.moveTo(sums, counts)
	for round := 0; round < rounds && len(points) > size && ctx.Err() == nil; round++ {
		clear(sums)
		clear(counts)
		for _, point := range points {
			add(b.nearest(point, room), point)
		}
		b.moveTo(sums, counts)
	}
	return b, context.Cause(ctx)
}

// moveTo moves each centroid that has points to their mean.
func (b *codebook) moveTo(sums, counts []float32) {
	clear(b.offsets)
	for i, sum := range sums {
		if count := counts[i%b.size]; count > 0 {
			b.coordinates[i] = sum / count
		}
		b.offsets[i%b.size] -= b.coordinates[i] * b.coordinates[i] / 2
	}
}

// dots sets dst to the dot product of point with each centroid.
func (b *codebook) dots(dst, point []float32) {
	clear(dst)
	vek32.MatMul_Into(dst, point, b.coordinates, len(point))
}

func (b *codebook) nearest(point, room []float32) int {
	b.dots(room, point)
	vek32.Add_Inplace(room, b.offsets)
	return vek32.Find(room, vek32.Max(room))
}

// takeNearest returns the nearest centroid, and subtracts it from point.
func (b *codebook) takeNearest(point, room []float32) int {
	centroid := b.nearest(point, room)
	for dim := range point {
		point[dim] -= b.coordinates[dim*b.size+centroid]
	}
	return centroid
}
