package quant

import (
	"context"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/viterin/vek/vek32"

	"searchd/internal/parallel"
	"searchd/internal/section"
	"searchd/internal/simd"
	"searchd/internal/topk"
)

// productCodes cuts each row's direction into Width pieces, and names the nearest centroid of each.
// The sections are the codebooks and the codes, and then those of measured. Codes of up to 8 bits are
// tiled for simd.AddByteLookups; longer ones are two bytes each, row by row.
type productCodes struct {
	measured
	Codec
	books []codebook
	codes []byte
}

// centroids is the size of each codebook. A part has no use for more than it has rows.
func (c *productCodes) centroids() int { return min(1<<c.Bits, c.vectors.Rows) }

func (c *productCodes) pieceDims() int { return c.vectors.Dims / c.Width }

func (c *productCodes) piece(x []float32, i int) []float32 {
	return x[i*c.pieceDims():][:c.pieceDims()]
}

func buildProduct(ctx context.Context, w *section.Writer, codec Codec, v Vectors, threads int) error {
	c := &productCodes{measured: newMeasured(v), Codec: codec, books: make([]codebook, codec.Width)}
	if err := c.train(ctx, threads); err != nil {
		return err
	}
	for _, book := range c.books {
		section.Put(w, book.coordinates)
	}
	c.codes = make([]byte, paddedRows(v.Rows)*codec.CodeBytes(v.Dims))
	err := encodeAll(ctx, io.Discard, v.Rows, 0, threads, func() func([]byte, int, int) error {
		units, unit, missed, room := v.unitReader(), make([]float32, v.Dims), make([]float32, v.Dims), make([]float32, c.centroids())
		return func(_ []byte, from, to int) (err error) {
			for row := from; row < to && err == nil; row++ {
				c.norms[row], err = units.read(unit, row)
				copy(missed, unit)
				for i := range c.books {
					c.setCode(row, i, c.books[i].takeNearest(c.piece(missed, i), room))
				}
				c.scales[row], c.errors[row] = stretch(unit, missed)
			}
			return err
		}
	})
	if err != nil {
		return err
	}
	section.Put(w, c.codes)
	return c.write(ctx, w, threads, func(missed, unit []float32) {
		copy(missed, unit)
		room := make([]float32, c.centroids())
		for i := range c.books {
			c.books[i].takeNearest(c.piece(missed, i), room)
		}
	})
}

func (c Codec) trainingRows() int {
	const rowsPerCentroid, maxRows = 40, 1 << 16
	return min(rowsPerCentroid<<c.Bits, maxRows)
}

func (c *productCodes) train(ctx context.Context, threads int) error {
	v := c.vectors
	rows := SampleRows(v.Rows, c.trainingRows())
	sample, units := make([]float32, len(rows)*v.Dims), v.unitReader()
	for i, row := range rows {
		if _, err := units.read(sample[i*v.Dims:][:v.Dims], int(row)); err != nil {
			return err
		}
	}
	return parallel.For(ctx, threads, c.Width, func(_, i int) (err error) {
		var pieces [][]float32
		for unit := range slices.Chunk(sample, v.Dims) {
			pieces = append(pieces, c.piece(unit, i))
		}
		c.books[i], err = trainCodebook(ctx, pieces, c.centroids())
		return err
	})
}

func (c *productCodes) setCode(row, piece, code int) {
	if c.Bits <= 8 {
		c.codes[simd.BytePlace(row, c.Width)+piece*simd.LineBytes] = byte(code)
	} else {
		binary.LittleEndian.PutUint16(c.codes[2*(row*c.Width+piece):], uint16(code))
	}
}

func openProduct(r *section.Reader, codec Codec, v Vectors) Codes {
	c := &productCodes{measured: measured{vectors: v}, Codec: codec}
	for range c.Width {
		c.books = append(c.books, codebook{size: c.centroids(), coordinates: section.Take[float32](r, c.centroids()*c.pieceDims())})
	}
	c.codes = section.Take[byte](r, paddedRows(v.Rows)*codec.CodeBytes(v.Dims))
	c.measured = openMeasured(r, v)
	return c
}

// RowBytes implements Codes.
func (c *productCodes) RowBytes(*Query) int { return c.CodeBytes(c.vectors.Dims) + 3*4 }

// AppendCode implements Codes.
func (c *productCodes) AppendCode(dst []byte, row int) []byte {
	if c.Bits > 8 {
		return append(dst, c.codes[2*row*c.Width:][:2*c.Width]...)
	}
	for piece := range c.Width {
		dst = append(dst, c.codes[simd.BytePlace(row, c.Width)+piece*simd.LineBytes])
	}
	return dst
}

// Source implements Codes.
func (c *productCodes) Source(q *Query) topk.Source {
	exact := c.vectors.Source(q.Query)
	if !q.Bounded() {
		return exact
	}
	s := &measuredSearch{Scorer: exact, codes: &c.measured, estimator: c.estimator(q), rowBytes: c.RowBytes(q)}
	unit, size := q.direction(c.vectors.Dims), c.centroids()
	dots := make([]float32, c.Width*size)
	for i, book := range c.books {
		book.dots(dots[i*size:][:size], c.piece(unit, i))
	}
	if c.Bits > 8 {
		s.estimate = func(_ *scratch, e *simd.Estimates, from, to int) {
			for i := range to - from {
				for piece := range c.Width {
					e.Sums[i] += dots[piece*size+int(binary.LittleEndian.Uint16(c.codes[2*((from+i)*c.Width+piece):]))]
				}
			}
		}
		return s
	}
	tables := s.byteTables(dots, size, q.Recall == 1)
	s.estimate = func(_ *scratch, e *simd.Estimates, from, _ int) {
		simd.AddByteLookups(e.Sums, c.codes[from*c.Width:], tables)
	}
	return s
}

// byteTables rounds the dot products with each codebook to a table of bytes, all with one step.
func (s *measuredSearch) byteTables(dots []float32, size int, certain bool) []byte {
	widest := float32(1e-20)
	for book := range slices.Chunk(dots, size) {
		widest = max(widest, vek32.Max(book)-vek32.Min(book))
	}
	books, e := len(dots)/size, &s.estimator
	tables := make([]byte, 256*books)
	for i := range books {
		book := dots[i*size:][:size]
		lowest := vek32.Min(book)
		e.Base += float64(lowest)
		for code, dot := range book {
			tables[256*i+code] = byte(int32((dot-lowest)*(255/widest) + 0.5))
		}
	}
	e.Step = float64(widest) / 255
	if e.Bias = 0.501 * e.Step * float64(books); !certain {
		e.Bias /= math.Sqrt(float64(books)) // the roundings mostly cancel
	}
	return tables
}
