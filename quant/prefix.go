package quant

import (
	"context"
	"slices"

	"searchd/internal/bf16"
	"searchd/internal/blob"
	"searchd/internal/section"
	"searchd/internal/simd"
	"searchd/internal/topk"
)

// prefixCodes is the leading dimensions of each row's direction: as BFloat16, or as bytes around 128
// with a scale. The sections are the codes, and then those of measured.
type prefixCodes struct {
	measured
	Codec
	codes []byte
}

const byteZero = 128

func buildPrefix(ctx context.Context, w *section.Writer, codec Codec, v Vectors, threads int) error {
	c := &prefixCodes{measured: newMeasured(v), Codec: codec}
	pitch := codec.CodeBytes(v.Dims)
	err := encodeAll(ctx, w, v.Rows, pitch, threads, func() func([]byte, int, int) error {
		units, unit, missed := v.unitReader(), make([]float32, v.Dims), make([]float32, v.Dims)
		return func(records []byte, from, to int) (err error) {
			for row := from; row < to && err == nil; row++ {
				c.norms[row], err = units.read(unit, row)
				step := c.encode(records[(row-from)*pitch:], missed, unit)
				c.scales[row], c.errors[row] = stretch(unit, missed)
				c.scales[row] *= step
			}
			return err
		}
	})
	if err != nil {
		return err
	}
	w.End()
	return c.write(ctx, w, threads, func(missed, unit []float32) { c.encode(make([]byte, pitch), missed, unit) })
}

// encode writes the code of a direction, and what that misses of it.
func (c *prefixCodes) encode(code []byte, missed, unit []float32) (scale float32) {
	copy(missed, unit)
	lead := missed[:c.Width]
	if c.Bits == 16 {
		halves := blob.Cast[bf16.Value](code)
		for i, x := range lead {
			halves[i] = bf16.From(x)
			lead[i] -= halves[i].Float32()
		}
		return 1
	}
	signed := blob.Cast[int8](code)
	b := scratches.Get().(*scratch)
	defer scratches.Put(b)
	b.floats = slices.Grow(b.floats[:0], c.Width)
	step, _ := quantizeQuery(signed, lead, b.floats)
	for i := range lead {
		lead[i] *= float32(step)
		code[i] += byteZero
	}
	return float32(step)
}

func openPrefix(r *section.Reader, codec Codec, v Vectors) Codes {
	codes := section.Take[byte](r, v.Rows*codec.CodeBytes(v.Dims))
	return &prefixCodes{openMeasured(r, v), codec, codes[:cap(codes)]}
}

// RowBytes implements Codes.
func (c *prefixCodes) RowBytes(*Query) int { return c.CodeBytes(c.vectors.Dims) + 3*4 }

// AppendCode implements Codes.
func (c *prefixCodes) AppendCode(dst []byte, row int) []byte {
	pitch := c.CodeBytes(c.vectors.Dims)
	return append(dst, c.codes[row*pitch:][:pitch]...)
}

// Source implements Codes.
func (c *prefixCodes) Source(q *Query) topk.Source {
	exact := c.vectors.Source(q.Query)
	if !q.Bounded() {
		return exact
	}
	s := &measuredSearch{Scorer: exact, codes: &c.measured, estimator: c.estimator(q), rowBytes: c.RowBytes(q)}
	if c.Bits == 16 {
		s.estimator.Step = 1 / q.Norm()
		s.estimate = func(b *scratch, e *simd.Estimates, from, to int) {
			pairs := b.room[:2*(to-from)]
			simd.DotsAndNorms(pairs, blob.Cast[bf16.Value](c.codes)[from*c.Width:], q.Values[:c.Width], simd.ScanAhead)
			for i := range to - from {
				e.Sums[i] = float32(pairs[2*i])
			}
		}
		return s
	}
	query := make([]int8, roundUp(c.Width, simd.LineBytes))
	lead := q.direction(c.vectors.Dims)[:c.Width]
	step, sum := quantizeQuery(query, lead, make([]float32, c.Width))
	s.estimator.Step, s.estimator.Base = step, -step*sum*byteZero
	s.estimator.Slack += s.estimator.Spread * lostLength(step, lead) * longestStretch * q.Norm()
	s.estimate = func(_ *scratch, e *simd.Estimates, from, to int) {
		rows := firstRows[:to-from]
		simd.ByteDots(e.Sums, c.codes[from*c.Width:], c.Width, rows, rows[min(len(rows), rowsAhead):], query)
	}
	return s
}

var firstRows = SampleRows(topk.MaxSpan, topk.MaxSpan)
