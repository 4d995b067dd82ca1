// Package vector declares the SQL functions over vectors: distances and norms, their forms for QBit,
// the Int8 quantizer and the Hadamard rotation. It also says which calls a search can rank by.
package vector

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

// Functions returns the declarations.
func Functions() []*function.Scalar {
	return slices.Concat(distances, norms, transposed(), quantizer, []*function.Scalar{randomHadamardTransform})
}

// elementOf returns the type of the numbers in an array, or the common one in a tuple.
func elementOf(t *types.Type) (*types.Type, error) {
	switch {
	case t.Kind == types.KindArray && t.Elem.Plain().IsNumber():
		return t.Elem.Plain(), nil
	case t.Kind == types.KindTuple && !slices.ContainsFunc(t.Fields, func(f types.Field) bool { return !f.Type.Plain().IsNumber() }):
		return types.Float64, nil
	case t.Kind == types.KindQBit:
		return nil, errcode.IllegalTypeOfArgument.Errorf("%s needs a function such as cosineDistanceTransposed, or a cast to an array", t)
	}
	return nil, errcode.IllegalTypeOfArgument.Errorf("expected an array or tuple of numbers, not %s", t)
}

// operand is an argument as arrays. A constant has one, which stands for every row.
type operand struct {
	*column.Array
	constant bool
}

func operandOf(c column.Column) operand {
	values, constant := column.ConstantValue(c)
	if !constant {
		values = column.Flatten(c)
	}
	tuple, ok := values.(*column.Tuple)
	if !ok {
		return operand{values.(*column.Array), constant}
	}
	width := len(tuple.Fields)
	elems := make([]float64, width*tuple.Len())
	for i, field := range tuple.Fields {
		for row, x := range convert.Numbers[float64](field) {
			elems[row*width+i] = x
		}
	}
	return operand{&column.Array{Offsets: column.EvenOffsets(tuple.Len(), width), Elems: column.VectorOf(elems...)}, constant}
}

// span returns where a row's elements start and end.
func (o operand) span(row int) (from, to int) {
	if o.constant {
		row = 0
	}
	return o.Offsets[row], o.Offsets[row+1]
}

// numbers returns a function that gives each row's elements as T.
func numbers[T column.Number](o operand) func(row int) []T {
	all := convert.Numbers[T](o.Elems)
	return func(row int) []T {
		from, to := o.span(row)
		return all[from:to]
	}
}

func checkLengths(a, b operand, rows int) error {
	for row := range rows {
		aFrom, aTo := a.span(row)
		if bFrom, bTo := b.span(row); aTo-aFrom != bTo-bFrom {
			return LengthMismatch(aTo-aFrom, bTo-bFrom)
		}
	}
	return nil
}

// LengthMismatch is the error for measuring vectors of two lengths against each other.
func LengthMismatch(a, b int) error {
	return errcode.SizesOfArraysDontMatch.Errorf("the vectors have different lengths, %d and %d", a, b)
}

// wholeConstant returns an argument that must be a constant integer.
func wholeConstant(arg function.Arg, name string) (int64, error) {
	if arg.Const == nil || !arg.Type.IsInteger() {
		return 0, errcode.IllegalTypeOfArgument.Errorf("%s must be a constant integer", name)
	}
	return convert.Numbers[int64](arg.Const)[0], nil
}

// floatResult returns results as the column of a float type.
func floatResult(results []float64, t *types.Type) column.Column {
	return convert.Wrap(column.VectorOf(results...), t)
}
