package vector

import (
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/bf16"
	"searchd/internal/errcode"
	"searchd/quant"
	"searchd/sql/function"
)

var quantizer = []*function.Scalar{
	{
		Name: "quantizeBFloat16ToInt8", MinArgs: 1, MaxArgs: 1,
		Doc: "The nearest of 256 levels fitted to a standard normal distribution, for a float or each in an array or QBit. " +
			"Scale a rotated unit vector by the square root of its dimension first.",
		Example: function.Example{SQL: "SELECT quantizeBFloat16ToInt8([-1.5, 0.0625, 1])", Want: "[-108,6,86]"},
		Bind:    bindElementwise((*types.Type).IsFloat, "floats", types.Int8, quantize),
	},
	{
		Name: "dequantizeInt8ToBFloat16", MinArgs: 1, MaxArgs: 1,
		Doc:     "The level of a code of quantizeBFloat16ToInt8, or of each in an array or QBit.",
		Example: function.Example{SQL: "SELECT dequantizeInt8ToBFloat16(toInt8(63))", Want: "0.671875"},
		Bind:    bindElementwise(types.Int8.Equal, "Int8 codes", types.BFloat16, dequantize),
	},
}

func quantize(floats column.Column) column.Flat {
	codes := make([]int8, floats.Len())
	quant.Int8().Quantize(codes, column.Values[bf16.Value](convert.Wrap(floats, types.BFloat16)))
	return column.VectorOf(codes...)
}

func dequantize(codes column.Column) column.Flat {
	values := make([]bf16.Value, codes.Len())
	quant.Int8().Dequantize(values, column.Values[int8](codes))
	return column.VectorOf(values...)
}

// bindElementwise binds a function of a number, which also applies to each in an array or QBit.
func bindElementwise(accepts func(*types.Type) bool, expected string, to *types.Type, apply func(column.Column) column.Flat) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		t := args[0].Type
		if accepts(t) {
			return to, func(args []column.Column, _ int) (column.Column, error) { return apply(args[0]), nil }, nil
		}
		if t.Layout() != types.KindArray || !accepts(t.Elem) {
			return nil, nil, errcode.IllegalTypeOfArgument.Errorf("expected %s, alone or in an array or QBit, not %s", expected, t)
		}
		result := *t
		result.Elem = to
		return &result, func(args []column.Column, _ int) (column.Column, error) {
			vectors := operandOf(args[0])
			return &column.Array{Offsets: vectors.Offsets, Elems: apply(vectors.Elems)}, nil
		}, nil
	}
}
