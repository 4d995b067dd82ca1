package vector

import (
	"math"

	"github.com/viterin/vek"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/bf16"
	"searchd/internal/distance"
	"searchd/internal/errcode"
	"searchd/internal/simd"
	"searchd/sql/function"
)

var distances = []*function.Scalar{
	metric(distance.L2, `The straight-line distance between two vectors. $$\sqrt{\sum_i (a_i - b_i)^2}$$`,
		"SELECT L2Distance([1, 1], [4, 5])", "5", "distanceL2"),
	metric(distance.L2Squared, `The square of L2Distance. $$\sum_i (a_i - b_i)^2$$`,
		"SELECT L2SquaredDistance([1, 1], [4, 5])", "25", "distanceL2Squared"),
	metric(distance.Cosine, `One minus the cosine of the angle between two vectors; nan if either is zero. $$1 - \frac{a \cdot b}{\|a\| \, \|b\|}$$`,
		"SELECT cosineDistance([2, 0], [0, 3])", "1", "distanceCosine"),
	metric(distance.Dot, `The sum of the products of two vectors' elements. Integers are summed in 64 bits. $$\sum_i a_i b_i$$`,
		"SELECT dotProduct([1, 2, 3], [4, 5, 6])", "32", "scalarProduct", "arrayDotProduct"),
	{
		Name: "L1Distance", Aliases: []string{"distanceL1"}, MinArgs: 2, MaxArgs: 2, CanFail: true, Bind: bindGaps(fixedPower(1)),
		Doc:     `The sum of the absolute differences between two vectors' elements. $$\sum_i |a_i - b_i|$$`,
		Example: function.Example{SQL: "SELECT L1Distance([1, 1], [4, 5])", Want: "7"},
	},
	{
		Name: "LinfDistance", Aliases: []string{"distanceLinf"}, MinArgs: 2, MaxArgs: 2, CanFail: true, Bind: bindGaps(fixedPower(math.Inf(1))),
		Doc:     `The largest absolute difference between two vectors' elements. $$\max_i |a_i - b_i|$$`,
		Example: function.Example{SQL: "SELECT LinfDistance([1, 1], [4, 5])", Want: "4"},
	},
	{
		Name: "LpDistance", Aliases: []string{"distanceLp"}, MinArgs: 3, MaxArgs: 3, CanFail: true, Bind: bindGaps(givenPower),
		Doc:     `LpDistance(a, b, p) is the p-norm of a - b, for a constant p of at least 1. $$\left(\sum_i |a_i - b_i|^p\right)^{1/p}$$`,
		Example: function.Example{SQL: "SELECT LpDistance([1, 1], [4, 5], 2)", Want: "5"},
	},
}

func metric(m distance.Metric, doc, sql, want string, aliases ...string) *function.Scalar {
	return &function.Scalar{
		Name: m.String(), Aliases: aliases, Doc: doc, Example: function.Example{SQL: sql, Want: want},
		MinArgs: 2, MaxArgs: 2, CanFail: true,
		Bind: func(args []function.Arg) (*types.Type, function.Eval, error) {
			result, err := metricType(m, args)
			return result, func(args []column.Column, rows int) (column.Column, error) {
				return evalMetric(m, result, operandOf(args[0]), operandOf(args[1]), rows)
			}, err
		},
	}
}

// floatType is Float32 if the vectors' elements all fit one and some are floats, and otherwise Float64.
func floatType(vectors ...function.Arg) (*types.Type, error) {
	anyFloat, allFit := false, true
	for _, arg := range vectors {
		element, err := elementOf(arg.Type)
		if err != nil {
			return nil, err
		}
		anyFloat = anyFloat || element.IsFloat()
		allFit = allFit && (element.Width() <= 2 || element.Kind == types.KindFloat32)
	}
	if anyFloat && allFit {
		return types.Float32, nil
	}
	return types.Float64, nil
}

func metricType(m distance.Metric, args []function.Arg) (*types.Type, error) {
	result, err := floatType(args...)
	if err != nil || m != distance.Dot {
		return result, err
	}
	a, _ := elementOf(args[0].Type)
	switch b, _ := elementOf(args[1].Type); {
	case a.IsInteger() && b.IsInteger():
		return types.Integer(!a.IsUnsigned() || !b.IsUnsigned(), 8), nil
	case a.Equal(b):
		return result, nil
	}
	return types.Float64, nil
}

func evalMetric(m distance.Metric, result *types.Type, a, b operand, rows int) (column.Column, error) {
	if err := checkLengths(a, b, rows); err != nil {
		return nil, err
	}
	if a.constant {
		a, b = b, a
	}
	if result.IsInteger() {
		return convert.Wrap(column.VectorOf(integerDots(a, b, rows)...), result), nil
	}
	var results []float64
	switch elems := a.Elems.(type) {
	case *column.Vector[bf16.Value]:
		results = measure(m, a, elems.Values, b, rows)
	case *column.Vector[float32]:
		results = measure(m, a, elems.Values, b, rows)
	default:
		results = measure(m, a, convert.Numbers[float64](elems), b, rows)
	}
	return floatResult(results, result), nil
}

func measure[T simd.Float](m distance.Metric, a operand, elems []T, b operand, rows int) []float64 {
	room, queries := make([]float64, distance.Room*rows), numbers[float64](b)
	if b.constant {
		return distance.Measure(distance.NewQuery(m, queries(0)), room, elems)
	}
	query := &distance.Query{Metric: m}
	for row := range rows { // each result overwrites only what the row before used as room
		from, to := a.span(row)
		if query.Values = queries(row); m == distance.Cosine { // no other needs the query's norm
			query = distance.NewQuery(m, query.Values)
		}
		distance.Measure(query, room[row:row+distance.Room], elems[from:to])
	}
	return room[:rows]
}

func integerDots(a, b operand, rows int) []int64 {
	dots, left, right := make([]int64, rows), numbers[int64](a), numbers[int64](b)
	for row := range dots {
		y := right(row)
		for i, x := range left(row) {
			dots[row] += x * y[i]
		}
	}
	return dots
}

// power gives the p of a p-norm from a call's arguments.
type power func(args []function.Arg) (float64, error)

func fixedPower(p float64) power { return func([]function.Arg) (float64, error) { return p, nil } }

func givenPower(args []function.Arg) (float64, error) {
	last := args[len(args)-1]
	if last.Const == nil || !last.Type.IsNumber() {
		return 0, errcode.IllegalTypeOfArgument.Errorf("p must be a constant number")
	}
	if p := convert.Numbers[float64](last.Const)[0]; p >= 1 && !math.IsInf(p, 1) {
		return p, nil
	}
	return 0, errcode.ArgumentOutOfBound.Errorf("p must be finite and at least 1")
}

// bindGaps binds the p-norm of the difference of two vectors.
func bindGaps(powerOf power) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		result, err := floatType(args[:2]...)
		if err != nil {
			return nil, nil, err
		}
		p, err := powerOf(args)
		return result, func(args []column.Column, rows int) (column.Column, error) {
			a, b := operandOf(args[0]), operandOf(args[1])
			if err := checkLengths(a, b, rows); err != nil {
				return nil, err
			}
			results, left, right := make([]float64, rows), numbers[float64](a), numbers[float64](b)
			var gaps []float64
			for row := range results {
				if gaps = append(gaps[:0], left(row)...); len(gaps) > 0 {
					vek.Sub_Inplace(gaps, right(row))
					results[row] = norm(gaps, p)
				}
			}
			return floatResult(results, result), nil
		}, err
	}
}
