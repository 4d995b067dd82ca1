package vector

import (
	"math"
	"slices"

	"github.com/viterin/vek"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/sql/function"
)

var norms = slices.Concat(
	normAndNormalize("L1", fixedPower(1), "the sum of its elements' absolute values", "(1, -3)", "4", "(0.25,-0.75)"),
	normAndNormalize("L2", fixedPower(2), "its length", "(3, 4)", "5", "(0.6,0.8)"),
	normAndNormalize("Linf", fixedPower(math.Inf(1)), "its largest absolute element", "(1, -4)", "4", "(0.25,-1)"),
	normAndNormalize("Lp", nil, "the p-norm, where p is a second argument of at least 1", "(3, 4), 2", "5", "(0.6,0.8)"),
	[]*function.Scalar{{
		Name: "L2SquaredNorm", Aliases: []string{"normL2Squared"}, MinArgs: 1, MaxArgs: 1,
		Doc:     "The sum of the squares of a vector's elements.",
		Example: function.Example{SQL: "SELECT L2SquaredNorm([3, 4])", Want: "25"},
		Bind:    bindNorm(fixedPower(2), func(x []float64, _ float64) float64 { return vek.Dot(x, x) }),
	}},
)

// normAndNormalize declares a norm and the division by it. Without a power, the call gives one.
func normAndNormalize(name string, powerOf power, meaning, exampleArgs, wantNorm, wantNormalized string) []*function.Scalar {
	count := 1
	if powerOf == nil {
		count, powerOf = 2, givenPower
	}
	return []*function.Scalar{{
		Name: name + "Norm", Aliases: []string{"norm" + name}, MinArgs: count, MaxArgs: count, Bind: bindNorm(powerOf, norm),
		Doc:     "The " + name + " norm of a vector: " + meaning + ".",
		Example: function.Example{SQL: "SELECT " + name + "Norm(" + exampleArgs + ")", Want: wantNorm},
	}, {
		Name: name + "Normalize", Aliases: []string{"normalize" + name}, MinArgs: count, MaxArgs: count, Bind: bindNormalize(powerOf),
		Doc:     "A tuple or array divided by its " + name + " norm: " + meaning + ".",
		Example: function.Example{SQL: "SELECT " + name + "Normalize(" + exampleArgs + ")", Want: wantNormalized},
	}}
}

// norm returns the p-norm of x, which is not empty.
func norm(x []float64, p float64) (sum float64) {
	switch {
	case p == 1:
		return vek.ManhattanNorm(x)
	case p == 2:
		return vek.Norm(x)
	case math.IsInf(p, 1):
		return max(vek.Max(x), -vek.Min(x))
	}
	for _, element := range x {
		sum += math.Pow(math.Abs(element), p)
	}
	return math.Pow(sum, 1/p)
}

func bindNorm(powerOf power, reduce func(x []float64, p float64) float64) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		result, err := floatType(args[0])
		if err != nil {
			return nil, nil, err
		}
		p, err := powerOf(args)
		return result, func(args []column.Column, rows int) (column.Column, error) {
			results, vectors := make([]float64, rows), numbers[float64](operandOf(args[0]))
			for row := range results {
				if x := vectors(row); len(x) > 0 {
					results[row] = reduce(x, p)
				}
			}
			return floatResult(results, result), nil
		}, err
	}
}

func bindNormalize(powerOf power) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		element, err := floatType(args[0])
		if err != nil {
			return nil, nil, err
		}
		result, width := types.Array(element), len(args[0].Type.Fields)
		if width > 0 {
			result = types.Tuple(slices.Repeat([]types.Field{{Type: element}}, width)...)
		}
		p, err := powerOf(args)
		return result, func(args []column.Column, rows int) (column.Column, error) {
			vectors := operandOf(args[0])
			scaled := slices.Clone(convert.Numbers[float64](vectors.Elems))
			for row := range rows {
				if from, to := vectors.span(row); from < to {
					size := norm(scaled[from:to], p)
					for i := from; i < to; i++ {
						scaled[i] /= size
					}
				}
			}
			if width > 0 {
				return tupleOf(scaled, width), nil
			}
			return &column.Array{Offsets: vectors.Offsets, Elems: convert.Wrap(column.VectorOf(scaled...), element)}, nil
		}, err
	}
}

func tupleOf(elems []float64, width int) *column.Tuple {
	tuple := &column.Tuple{}
	for field := range width {
		values := make([]float64, len(elems)/width)
		for row := range values {
			values[row] = elems[row*width+field]
		}
		tuple.Fields = append(tuple.Fields, column.VectorOf(values...))
	}
	return tuple
}
