package quant

import (
	"context"
	"math"
	"slices"

	"github.com/viterin/vek/vek32"

	"searchd/internal/blob"
	"searchd/internal/section"
	"searchd/internal/simd"
)

// bestSteps is, by number of bits, the spacing of evenly spaced levels that best fits a standard normal value.
var bestSteps = [...]float64{1: 1.596, 0.996, 0.586, 0.335, 0.188, 0.104, 0.0569, 0.0308}

// buildCascade streams the records, and holds the planes, which are a tenth of float32 vectors, until the end.
func buildCascade(ctx context.Context, w *section.Writer, codec Codec, v Vectors, threads int) error {
	c := &CascadeCodes{cascadeLayout: newCascadeLayout(codec.Bits, v.Dims), vectors: v}
	rows := paddedRows(v.Rows)
	c.rotation, c.alongs, c.norms = newRotation(c.dims), make([]float32, rows), make([]float32, rows)
	for range c.depth {
		c.stages = append(c.stages, stage{make([]byte, c.planeBytes(rows)), make([]float32, rows), make([]float32, rows)})
	}
	if err := c.findAxis(); err != nil {
		return err
	}
	section.Put(w, c.axis)

	longest := make([]float32, rows/encodeRows+1)
	err := encodeAll(ctx, w, v.Rows, c.pitch, threads, func() func([]byte, int, int) error {
		e := newCascadeEncoder(c)
		return func(records []byte, from, to int) error {
			err := e.encode(records, from, to)
			longest[from/encodeRows] = e.longest
			return err
		}
	})
	w.End()
	section.Put(w, c.alongs)
	section.Put(w, c.norms)
	for _, s := range c.stages {
		section.Put(w, s.plane)
		section.Put(w, s.scales)
		section.Put(w, s.errors)
	}
	section.Put(w, []float32{slices.Max(longest)})
	return err
}

func (c *CascadeCodes) findAxis() error {
	const sampled = 2048
	c.axis = make([]float32, c.dims)
	units, unit := c.vectors.unitReader(), make([]float32, c.dims)
	for _, row := range SampleRows(c.vectors.Rows, sampled) {
		if _, err := units.read(unit, int(row)); err != nil {
			return err
		}
		vek32.Add_Inplace(c.axis, unit)
	}
	if vek32.Norm(c.axis) < 1e-3 { // no direction stands out, and any will do
		c.axis[0] = 1
	}
	c.rotation.apply(c.axis)
	vek32.DivNumber_Inplace(c.axis, vek32.Norm(c.axis))
	return nil
}

// split takes x's component along the axis out of it, and returns that.
func (c *CascadeCodes) split(x, room []float32) (along float32) {
	along = vek32.Dot(x, c.axis)
	vek32.Sub_Inplace(x, vek32.MulNumber_Into(room, c.axis, along))
	return along
}

type cascadeEncoder struct {
	*CascadeCodes
	units        *unitReader
	rest, levels []float32
	length       float64 // of rest
	codes        []byte
	tile         []byte // eight planes of one tile
	longest      float32
}

func newCascadeEncoder(c *CascadeCodes) *cascadeEncoder {
	return &cascadeEncoder{
		CascadeCodes: c, units: c.vectors.unitReader(),
		rest: make([]float32, c.dims), levels: make([]float32, c.dims), codes: make([]byte, c.dims),
		tile: make([]byte, 8*c.planeBytes(simd.TileRows)),
	}
}

func (e *cascadeEncoder) encode(records []byte, from, to int) (err error) {
	tileBytes := e.planeBytes(simd.TileRows)
	for row := from; row < to; row++ {
		if e.norms[row], err = e.units.read(e.rest, row); err != nil {
			return err
		}
		e.rotation.apply(e.rest)
		e.alongs[row] = e.split(e.rest, e.levels) + 0*e.norms[row] // passes a NaN on to cosine, which reads no norm
		e.length = float64(vek32.Norm(e.rest))
		for depth, s := range e.stages {
			s.scales[row], s.errors[row] = e.quantize(depth+1, bestSteps[e.depth]*float64(int(1)<<(e.depth-1-depth)))
		}
		e.takeCodes(e.depth)
		simd.Pack(e.tile[row%simd.TileRows*4:], tileBytes, e.codes, 1)
		if (row+1)%simd.TileRows == 0 || row+1 == to {
			for depth, s := range e.stages {
				copy(s.plane[row/simd.TileRows*tileBytes:], e.tile[(8-e.depth+depth)*tileBytes:][:tileBytes])
			}
			clear(e.tile)
		}
		if e.pitch > 0 {
			e.writeRecord(records[(row-from)*e.pitch:][:e.pitch], row)
		}
	}
	return nil
}

func (e *cascadeEncoder) writeRecord(record []byte, row int) {
	f := simd.FactorsBefore(record, e.pitch)
	f.Along, f.Norm = e.alongs[row], e.norms[row]
	f.Scale, f.Error = e.quantize(e.bits, bestSteps[e.bits])
	e.longest = max(e.longest, vek32.Norm(e.levels))
	e.takeCodes(e.bits)
	copy(record, e.codes[:e.codeBytes])
	if e.codeBytes < e.dims {
		low := blob.Cast[uint64](record[:e.codeBytes])
		for i, high := range blob.Cast[uint64](e.codes[e.codeBytes:]) {
			low[i] |= high << 4
		}
	}
}

// quantize sets levels to the rest's codes, less their middle. It returns the scale under which the error is
// orthogonal to the rest, and the ratio of their lengths.
func (e *cascadeEncoder) quantize(bits int, step float64) (scale, relativeError float32) {
	const negligible = 1e-6 // within the slack for rounding
	edge := float32(middle(bits))
	perStep := math.Sqrt(float64(e.dims)) / (step * max(e.length, negligible))
	vek32.MulNumber_Into(e.levels, e.rest, float32(perStep))
	vek32.Floor_Inplace(e.levels)
	vek32.AddNumber_Inplace(e.levels, 0.5)
	vek32.MinimumNumber_Inplace(e.levels, edge)
	vek32.MaximumNumber_Inplace(e.levels, -edge)
	if e.length < negligible {
		return 0, 0
	}
	stretch := e.length / float64(vek32.Dot(e.rest, e.levels))
	squaredError := stretch*stretch*float64(vek32.Dot(e.levels, e.levels)) - 1
	return float32(stretch * e.length), float32(math.Sqrt(max(squaredError, 0) + 4e-6))
}

func (e *cascadeEncoder) takeCodes(bits int) {
	offset, codes := float32(middle(bits)), e.codes[:len(e.levels)]
	for i, level := range e.levels {
		codes[i] = byte(int32(level + offset))
	}
}
