package qbit

import (
	"bytes"

	"searchd/internal/blob"
	"searchd/internal/errcode"
	"searchd/internal/simd"
)

// Reader reads a stored column. It is safe for concurrent use.
type Reader struct {
	src       blob.Reader
	shape     Shape
	rows      int
	blockRows int
	summary   []byte
	runRows   int // the rows that are handled at once
}

// runBytes is how much of a plane is handled at once: the stand-ins for constant planes stay in the cache.
const runBytes = 8 << 10

var zeroRun, oneRun = blob.Aligned(runBytes), bytes.Repeat([]byte{0xFF}, runBytes)

// Open returns a Reader of what a Writer made of that many rows.
func Open(src blob.Reader, s Shape, rows int) (*Reader, error) {
	r := &Reader{src: src, shape: s, rows: rows, blockRows: s.blockRows(), runRows: max(1, runBytes/s.tileBytes()) * simd.TileRows}
	size, blocks := r.blockOffset(rows/r.blockRows), (rows+r.blockRows-1)/r.blockRows
	if rest := rows % r.blockRows; rest > 0 {
		size += s.planes() * s.planePitch(rest)
	}
	if want := size + blocks*s.summaryBytes(); src.Size() != want {
		return nil, errcode.CorruptedData.Errorf("the planes of %d vectors take %d bytes, not %d", rows, src.Size(), want)
	}
	var err error
	r.summary, err = src.Range(size, src.Size()-size)
	return r, err
}

func (r *Reader) blockOffset(block int) int {
	return block * r.shape.planes() * r.shape.planePitch(r.blockRows)
}

// run is whole tiles of one block, starting at row from. The rows from to on are padding or unwanted.
type run struct {
	from, to int
}

// runAt returns the longest run that holds row and ends by to.
func (r *Reader) runAt(row, to int) run {
	from := row / simd.TileRows * simd.TileRows
	return run{from, min(to, from+r.runRows, (from/r.blockRows+1)*r.blockRows)}
}

func (r *Reader) blockSummary(row int) []byte {
	size := r.shape.summaryBytes()
	return r.summary[row/r.blockRows*size:][:size]
}

// constantPlane returns a run of a plane whose bits are all the same.
func (r *Reader) constantPlane(state byte) []byte {
	plane := zeroRun
	if state == allOnes {
		plane = oneRun
	}
	if tile := r.shape.tileBytes(); tile > runBytes {
		return bytes.Repeat(plane[:1], tile)
	}
	return plane
}

// plane returns one plane of a group over a run, and how many stored bytes that is.
func (r *Reader) plane(at run, group, number int) (plane []byte, stored int, err error) {
	s := r.shape
	number += group * s.Element.Bits()
	if state := r.blockSummary(at.from)[number]; state != varying {
		return r.constantPlane(state), 0, nil
	}
	block := at.from / r.blockRows
	pitch := s.planePitch(min(r.blockRows, r.rows-block*r.blockRows))
	stored = simd.Tiles(at.to-at.from) * s.tileBytes()
	plane, err = r.src.Range(r.blockOffset(block)+number*pitch+s.rowOffset(at.from%r.blockRows), stored)
	return plane, stored, err
}

// Read fills dst with the elements of the rows from..to-1. What p leaves out reads as zero bits.
func (r *Reader) Read(dst []byte, from, to int, p Portion) error {
	return r.newDecoder(p).read(dst, from, to)
}

// Fetch is Read for the given rows.
func (r *Reader) Fetch(dst []byte, rows []uint32, p Portion) error {
	d := r.newDecoder(p)
	for i, row := range rows {
		if err := d.read(dst[i*r.shape.rowBytes():], int(row), int(row)+1); err != nil {
			return err
		}
	}
	return nil
}

// decoder holds the buffers for turning planes back into elements.
type decoder struct {
	*Reader
	portion Portion
	planes  [][]byte
	padded  []byte // one group of one row, in whole lines
}

func (r *Reader) newDecoder(p Portion) *decoder {
	s := r.shape
	d := &decoder{r, s.resolve(p), make([][]byte, s.Element.Bits()), nil}
	if s.Stride%simd.LineDims != 0 {
		d.padded = make([]byte, simd.Lines(s.Stride)*simd.LineDims*s.Element.Size())
	}
	for number := d.portion.Bits; number < len(d.planes); number++ {
		d.planes[number] = r.constantPlane(allZeros)
	}
	return d
}

func (d *decoder) read(dst []byte, from, to int) error {
	if from < 0 || to > d.rows {
		return errcode.LogicalError.Errorf("rows %d to %d lie outside a column of %d", from, to, d.rows)
	}
	for from < to {
		at := d.runAt(from, to)
		size := (at.to - from) * d.shape.rowBytes()
		if d.portion.Dims < d.shape.Dimension {
			clear(dst[:size])
		}
		for group := range d.portion.Dims / d.shape.Stride {
			if err := d.readGroup(dst, at, from, group); err != nil {
				return err
			}
		}
		dst, from = dst[size:], at.to
	}
	return nil
}

func (d *decoder) readGroup(dst []byte, at run, from, group int) (err error) {
	for number := range d.portion.Bits {
		if d.planes[number], _, err = d.plane(at, group, number); err != nil {
			return err
		}
	}
	s := d.shape
	groupBytes := s.Stride * s.Element.Size()
	for row := from; row < at.to; row++ {
		elements := dst[(row-from)*s.rowBytes()+group*groupBytes:][:groupBytes]
		if d.padded == nil {
			simd.Unpack(elements, d.planes, s.rowOffset(row-at.from))
		} else {
			simd.Unpack(d.padded, d.planes, s.rowOffset(row-at.from))
			copy(elements, d.padded)
		}
	}
	return nil
}
