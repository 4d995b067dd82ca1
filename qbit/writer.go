package qbit

import (
	"bytes"
	"io"
	"slices"

	"searchd/internal/blob"
	"searchd/internal/errcode"
	"searchd/internal/simd"
)

// Writer turns rows of elements into the stored form, a block at a time.
type Writer struct {
	dst     io.Writer
	shape   Shape
	pending []byte // rows short of a block
	planes  []byte
	summary []byte
}

// NewWriter returns a Writer to dst.
func NewWriter(dst io.Writer, s Shape) *Writer { return &Writer{dst: dst, shape: s} }

// Write takes whole rows of little-endian elements.
func (w *Writer) Write(elements []byte) (int, error) {
	if len(elements)%w.shape.rowBytes() != 0 {
		return 0, errcode.LogicalError.Errorf("%d bytes are not whole vectors of %d", len(elements), w.shape.rowBytes())
	}
	blockBytes := w.shape.blockRows() * w.shape.rowBytes()
	for rest := elements; len(rest) > 0; {
		block := rest[:min(len(rest), blockBytes-len(w.pending))]
		rest = rest[len(block):]
		if len(block) < blockBytes {
			if w.pending = append(w.pending, block...); len(w.pending) < blockBytes {
				break
			}
			block, w.pending = w.pending, w.pending[:0]
		}
		if err := w.writeBlock(block); err != nil {
			return 0, err
		}
	}
	return len(elements), nil
}

// Close writes the last block and the summaries.
func (w *Writer) Close() error {
	if len(w.pending) > 0 {
		if err := w.writeBlock(w.pending); err != nil {
			return err
		}
	}
	_, err := w.dst.Write(w.summary)
	return err
}

// writeBlock writes one group at a time, which bounds the buffer however much padding a small stride needs.
func (w *Writer) writeBlock(elements []byte) error {
	s := w.shape
	rows, size := len(elements)/s.rowBytes(), s.Element.Size()
	pitch := s.planePitch(rows)
	if len(w.planes) != pitch*s.Element.Bits() {
		w.planes = blob.Aligned(pitch * s.Element.Bits())
	}
	for group := range s.groups() {
		for row := range simd.Tiles(rows) * simd.TileRows {
			source := min(row, rows-1) // repeating the last row keeps constant planes constant
			simd.Pack(w.planes[s.rowOffset(row):], pitch, elements[source*s.rowBytes()+group*s.Stride*size:][:s.Stride*size], size)
		}
		for plane := range slices.Chunk(w.planes, pitch) {
			w.summary = append(w.summary, summarize(plane[:simd.Tiles(rows)*s.tileBytes()]))
		}
		if _, err := w.dst.Write(w.planes); err != nil {
			return err
		}
	}
	var outOfRange byte
	if s.Element == Float64 && slices.ContainsFunc(blob.Cast[uint64](elements), exceedsFloat32) {
		outOfRange = 1
	}
	w.summary = append(w.summary, outOfRange)
	return nil
}

func summarize(plane []byte) byte {
	switch uniform := bytes.Equal(plane[1:], plane[:len(plane)-1]); {
	case uniform && plane[0] == 0:
		return allZeros
	case uniform && plane[0] == 0xFF:
		return allOnes
	}
	return varying
}

// exceedsFloat32 reports whether a float64's exponent needs the three bits that a float32's lacks.
func exceedsFloat32(bits uint64) bool {
	exponent := bits >> 52 & 0x7FF
	return exponent != 0 && exponent>>7 != 0b0111 && exponent>>7 != 0b1000
}
