package quant

import (
	"context"
	"io"
	"math"

	"github.com/viterin/vek/vek32"

	"searchd/internal/parallel"
	"searchd/internal/simd"
)

// encodeRows is the rows that one task encodes: whole tiles of every kind.
const encodeRows = 256

// waveRows is the rows whose records are held before they are written.
const waveRows = 32 * encodeRows

// encodeAll calls an encoder for each run of rows, in parallel, and writes to dst, in order, the pitch
// bytes of record that it makes of each row. Records start out as zeros.
func encodeAll(ctx context.Context, dst io.Writer, rows, pitch, threads int, newEncoder func() func(records []byte, from, to int) error) error {
	encoders := make([]func([]byte, int, int) error, threads)
	wave := make([]byte, min(rows, waveRows)*pitch)
	for start := 0; start < rows; start += waveRows {
		count := min(rows-start, waveRows)
		clear(wave)
		err := parallel.For(ctx, threads, (count+encodeRows-1)/encodeRows, func(worker, task int) error {
			if encoders[worker] == nil {
				encoders[worker] = newEncoder()
			}
			from, to := task*encodeRows, min((task+1)*encodeRows, count)
			return encoders[worker](wave[from*pitch:to*pitch], start+from, start+to)
		})
		if err == nil {
			_, err = dst.Write(wave[:count*pitch])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// paddedRows rounds up to whole tiles of every kind.
func paddedRows(rows int) int { return roundUp(rows, simd.ByteTileRows) }

func roundUp(n, step int) int { return (n + step - 1) / step * step }

// SampleRows returns up to n distinct rows, spread over a part with no regular step.
func SampleRows(rows, n int) []uint32 {
	sample := make([]uint32, min(rows, n))
	for i := range sample {
		from, to := i*rows/len(sample), (i+1)*rows/len(sample)
		_, jitter := math.Modf(float64(i) * math.Phi)
		sample[i] = uint32(from + int(jitter*float64(to-from)))
	}
	return sample
}

// quantizeQuery sets codes to values in 8 bits, and leaves in values what the rounding loses, in steps.
// It returns the step and the codes' sum. room holds as many as values.
func quantizeQuery(codes []int8, values, room []float32) (step, sum float64) {
	size := max(vek32.Max(values), -vek32.Min(values), 1e-20) / 127
	vek32.MulNumber_Inplace(values, 1/size)
	rounded := vek32.Round_Into(room, values)
	codes = codes[:len(rounded)]
	for i, x := range rounded {
		codes[i] = int8(int32(x))
	}
	vek32.Sub_Inplace(values, rounded)
	return float64(size), float64(vek32.Sum(rounded))
}

// lostLength returns at least the length of what quantizeQuery left.
func lostLength(step float64, lost []float32) float64 {
	return 1.001 * step * float64(vek32.Norm(lost))
}
