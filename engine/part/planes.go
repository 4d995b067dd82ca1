package part

import (
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/qbit"
)

// ShapeOf returns the shape of a QBit type.
func ShapeOf(t *types.Type) qbit.Shape {
	shape := qbit.Shape{Dimension: t.Length, Stride: t.Stride}
	if shape.Stride == 0 {
		shape.Stride = t.Length
	}
	switch t.Elem.Kind {
	case types.KindInt8:
		shape.Element = qbit.Int8
	case types.KindBFloat16:
		shape.Element = qbit.BFloat16
	case types.KindFloat32:
		shape.Element = qbit.Float32
	default:
		shape.Element = qbit.Float64
	}
	return shape
}

type planeEncoder struct {
	writer *Writer
	path   string
	t      *types.Type
	planes *qbit.Writer
	rows   int
}

func newPlaneEncoder(w *Writer, path string, t *types.Type) *planeEncoder {
	return &planeEncoder{writer: w, path: path, t: t, planes: qbit.NewWriter(&w.newStream(path+"/planes").out, ShapeOf(t))}
}

func (e *planeEncoder) append(c column.Column) error {
	array := column.Flatten(c).(*column.Array)
	if row := array.Offsets.FirstUneven(e.t.Length); row >= 0 {
		return errcode.SizesOfArraysDontMatch.Errorf("a value of %s cannot have %d elements", e.t, array.Offsets.Length(row))
	}
	e.rows += array.Len()
	_, err := e.planes.Write(array.Elems.(column.Numbers).Bytes())
	return err
}

func (e *planeEncoder) finish() error {
	e.writer.directory.Numbers[e.path+"/vectors"] = e.rows
	return e.planes.Close()
}

type planeDecoder struct {
	t      *types.Type
	planes *qbit.Reader
}

func newPlaneDecoder(o *opener, path string, t *types.Type) *planeDecoder {
	d, stored := &planeDecoder{t: t}, o.section(path+"/planes")
	if o.err == nil {
		d.planes, o.err = qbit.Open(stored, ShapeOf(t), o.directory.Numbers[path+"/vectors"])
	}
	return d
}

func (d *planeDecoder) read(ranges []RowRange, how reading) (column.Column, error) {
	count := countRows(ranges)
	elems := column.New(d.t.Elem).(column.Numbers)
	array := &column.Array{Offsets: column.EvenOffsets(count, d.t.Length), Elems: elems}
	dst := elems.Extend(count * d.t.Length)
	if len(ranges) == 1 {
		return array, d.planes.Read(dst, ranges[0].From, ranges[0].To, how.portion)
	}
	rows := make([]uint32, 0, count)
	for _, r := range ranges {
		for row := r.From; row < r.To; row++ {
			rows = append(rows, uint32(row))
		}
	}
	return array, d.planes.Fetch(dst, rows, how.portion)
}
