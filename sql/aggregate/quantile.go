package aggregate

import (
	"math"
	"slices"

	"github.com/viterin/partial"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/bf16"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

var quantiles = []*Function{
	{
		Name: "quantile", Aliases: []string{"median"}, minArgs: 1, maxArgs: 1, takesParameter: true,
		Doc: "quantile(level)(x) is the value below which that share of the values lies, interpolated between its " +
			"neighbours. The level is 0.5 unless given. All values are kept; none are sampled.",
		Example: function.Example{SQL: "SELECT quantile(0.25)(number) FROM numbers(4)", Want: "0.75"},
		bind: func(param function.Arg, args []*types.Type) (*types.Type, func() States, error) {
			return bindQuantile(param, args[0], false)
		},
	},
	{
		Name: "quantileExact", Aliases: []string{"medianExact"}, minArgs: 1, maxArgs: 1, takesParameter: true,
		Doc:     "quantileExact(level)(x) is the value at that share of the way through the sorted values.",
		Example: function.Example{SQL: "SELECT quantileExact(0.25)(number) FROM numbers(4)", Want: "1"},
		bind: func(param function.Arg, args []*types.Type) (*types.Type, func() States, error) {
			return bindQuantile(param, args[0], true)
		},
	},
}

func bindQuantile(param function.Arg, t *types.Type, exact bool) (*types.Type, func() States, error) {
	level := 0.5
	if param.Type != nil {
		level = convert.Numbers[float64](param.Const)[0]
	}
	if level < 0 || level > 1 || math.IsNaN(level) {
		return nil, nil, errcode.ParameterOutOfBound.Errorf("the level must be from 0 to 1, not %v", level)
	}
	if err := wantNumber(t); err != nil && !t.IsTemporal() {
		return nil, nil, err
	}
	result := t
	if !exact && !t.IsTemporal() {
		result = types.Float64
	}
	return result, newCollector(t, 0, func(all *column.Array) column.Flat {
		switch {
		case !exact:
			return narrow(eachGroup(all, level, interpolate), result)
		case t.IsFloat():
			return narrow(eachGroup(all, level, func(values []float64, level float64) float64 {
				if len(values) == 0 {
					return math.NaN()
				}
				return valueAt(values, level)
			}), result)
		case t.IsUnsigned():
			return convert.Wrap(eachGroup(all, level, valueAt[uint64]), result)
		}
		return convert.Wrap(eachGroup(all, level, valueAt[int64]), result)
	}), nil
}

// eachGroup applies pick to a copy of each group's values, without NaNs.
func eachGroup[T column.Number](all *column.Array, level float64, pick func([]T, float64) T) *column.Vector[T] {
	values, results := convert.Numbers[T](all.Elems), make([]T, all.Len())
	var own []T
	for group := range results {
		own = append(own[:0], values[all.Offsets[group]:all.Offsets[group+1]]...)
		results[group] = pick(slices.DeleteFunc(own, isNaN), level)
	}
	return column.VectorOf(results...)
}

func isNaN[T column.Number](x T) bool { return x != x }

func valueAt[T column.Number](values []T, level float64) T {
	if len(values) == 0 {
		return 0
	}
	rank := min(int(level*float64(len(values))), len(values)-1)
	partial.TopK(values, rank+1)
	return values[rank]
}

func interpolate(values []float64, level float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	place := level * float64(len(values)-1)
	below := int(place)
	partial.TopK(values, below+1)
	if place == float64(below) {
		return values[below]
	}
	// The conversions forbid fused arithmetic, which would round differently from one CPU to another.
	return float64(values[below]*(float64(below+1)-place)) + float64(slices.Min(values[below+1:])*(place-float64(below)))
}

// narrow returns floats as t, which is a float or a time. A time has no NaN, and gets 0.
func narrow(floats *column.Vector[float64], t *types.Type) column.Flat {
	switch t.Kind {
	case types.KindFloat64:
		return floats
	case types.KindFloat32:
		return column.VectorOf(convert.Numbers[float32](floats)...)
	case types.KindBFloat16:
		return eachCell(func(x float64) bf16.Value { return bf16.From(float32(x)) })(floats.Values)
	}
	return convert.Wrap(eachCell(func(x float64) int64 {
		if math.IsNaN(x) {
			return 0
		}
		return int64(x)
	})(floats.Values), t)
}
