package vector

import (
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/part"
	"searchd/engine/types"
	"searchd/internal/distance"
	"searchd/internal/errcode"
	"searchd/qbit"
	"searchd/quant"
	"searchd/sql/function"
)

// planeMetric is one of the functions of (qbit, reference, bits[, dimensions]).
type planeMetric struct {
	metric    distance.Metric
	quantized bool
	alias     string
	want      string // for the example
}

var planeMetrics = []planeMetric{
	{distance.L2, false, "distanceL2Transposed", "5"},
	{distance.Cosine, false, "distanceCosineTransposed", "1"},
	{distance.Dot, false, "scalarProductTransposed", "0"},
	{distance.L2, true, "", "3.995235"},
	{distance.Cosine, true, "", "0.858702"},
	{distance.Dot, true, "", "0.019653"},
}

func (f planeMetric) name() string {
	if f.quantized {
		return f.metric.String() + "TransposedQuantized"
	}
	return f.metric.String() + "Transposed"
}

func transposed() (functions []*function.Scalar) {
	for _, f := range planeMetrics {
		declared := &function.Scalar{
			Name: f.name(), MinArgs: 3, MaxArgs: 4, CanFail: true, Bind: f.bind,
			Doc: f.name() + "(qbit, reference, bits[, dimensions]) is " + f.metric.String() +
				" from the leading bits, and the leading dimensions, of a QBit. Only those are read.",
			Example: function.Example{SQL: "SELECT round(" + f.name() + "([3, 0]::QBit(Int8, 2), [0, 4.0], 8), 6)", Want: f.want},
		}
		if f.quantized {
			declared.Doc += " The QBit holds codes of quantizeBFloat16ToInt8, and so does a reference of type Array(Int8)."
		} else {
			declared.Aliases = []string{f.alias}
		}
		functions = append(functions, declared)
	}
	return functions
}

// planeCall is a call of a planeMetric with checked arguments.
type planeCall struct {
	metric    distance.Metric
	shape     qbit.Shape
	precision qbit.Precision
	dims      int
}

func (f planeMetric) check(args []function.Arg) (*planeCall, error) {
	stored := args[0].Type
	switch {
	case stored.Kind != types.KindQBit:
		return nil, errcode.IllegalTypeOfArgument.Errorf("the first argument must be a QBit, not %s", stored)
	case f.quantized && stored.Elem.Kind != types.KindInt8:
		return nil, errcode.IllegalTypeOfArgument.Errorf("the first argument must be a QBit of Int8 codes, not %s", stored)
	case args[1].Type.Kind != types.KindArray || !args[1].Type.Elem.Plain().IsNumber():
		return nil, errcode.IllegalTypeOfArgument.Errorf("the reference must be an array of numbers, not %s", args[1].Type)
	}
	shape := part.ShapeOf(stored)
	bits, err := wholeConstant(args[2], "the number of bits")
	if err != nil {
		return nil, err
	}
	if bits < 1 || bits > int64(shape.Element.Bits()) {
		return nil, errcode.BadArguments.Errorf("%s has 1 to %d bits, not %d", stored, shape.Element.Bits(), bits)
	}
	dims := int64(shape.Dimension)
	if len(args) > 3 {
		if dims, err = wholeConstant(args[3], "the number of dimensions"); err != nil {
			return nil, err
		}
	}
	if dims < 1 || dims > int64(shape.Dimension) || dims%int64(shape.Stride) != 0 {
		return nil, errcode.BadArguments.Errorf("the dimensions read from %s must be a multiple of %d up to %d, not %d", stored, shape.Stride, shape.Dimension, dims)
	}
	call := &planeCall{f.metric, shape, qbit.Precision{Element: shape.Element, Bits: int(bits)}, int(dims)}
	if f.quantized {
		call.precision.Levels = &quant.Int8().Levels
	}
	if args[1].Const != nil {
		err = call.checkReference(operandOf(args[1].Const))
	}
	return call, err
}

func (c *planeCall) checkReference(references operand) error {
	if row := references.Offsets.FirstUneven(c.dims); row >= 0 {
		return errcode.BadArguments.Errorf("the reference has %d elements, but %d dimensions are read", references.Offsets.Length(row), c.dims)
	}
	return nil
}

// queries returns a function that gives each row's reference. Unlike ClickHouse it is not cast to the
// element type, which would turn 0.9 into 0 beside an Int8.
func (c *planeCall) queries(references operand) func(row int) *distance.Query {
	elems := references.Elems
	if codes, ok := elems.(*column.Vector[int8]); ok && c.precision.Levels != nil {
		elems = dequantize(codes)
	}
	if c.shape.Element != qbit.Float64 {
		elems = convert.Wrap(elems, types.Float32)
	}
	values := numbers[float64](operand{&column.Array{Offsets: references.Offsets, Elems: elems}, references.constant})
	return func(row int) *distance.Query {
		q := distance.NewQuery(c.metric, values(row))
		q.FiniteCosine = true
		return q
	}
}

func (f planeMetric) bind(args []function.Arg) (*types.Type, function.Eval, error) {
	call, err := f.check(args)
	return types.Float64, func(args []column.Column, rows int) (column.Column, error) {
		stored, references := operandOf(args[0]), operandOf(args[1])
		if err := call.checkReference(references); err != nil {
			return nil, err
		}
		results, meter, queries := make([]float64, rows), qbit.NewMeter(call.precision), call.queries(references)
		elements, q := stored.Elems.(column.Numbers).Bytes(), queries(0)
		for row := range results {
			if row > 0 && !references.constant {
				q = queries(row)
			}
			from, _ := stored.span(row)
			results[row] = meter.Distance(q, elements[from*call.shape.Element.Size():])
		}
		return column.VectorOf(results...), nil
	}, err
}
