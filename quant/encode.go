package quant

import (
	"context"
	"io"
	"math"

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

// quantizeQuery sets codes to values in 8 bits. It returns their step, their sum, and the length of
// what the rounding loses.
func quantizeQuery(codes []int8, values []float32) (step, sum, lost float64) {
	var largest uint32 // the bits of a float's magnitude order as integers do
	for _, x := range values {
		largest = max(largest, math.Float32bits(x)&^(1<<31))
	}
	size := max(math.Float32frombits(largest), 1e-20) / 127
	perStep, total, squares := 1/size, int32(0), float32(0)
	codes = codes[:len(values)]
	for i, x := range values {
		steps := x * perStep
		code := int32(steps+128.5) - 128
		gap := steps - float32(code)
		codes[i], total, squares = int8(code), total+code, squares+gap*gap
	}
	return float64(size), float64(total), 1.001 * float64(size) * math.Sqrt(float64(squares))
}
