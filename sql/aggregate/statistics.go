package aggregate

import (
	"math"
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/lists"
)

var statistics = []*Function{
	correlation("covarPop", []string{"COVAR_POP"}, "the covariance of a whole population", "1.25", func(p pairs) float64 { return p.covariance(0) }),
	correlation("covarSamp", []string{"COVAR_SAMP"}, "the unbiased estimate of covariance from a sample", "1.6666666666666667", func(p pairs) float64 { return p.covariance(1) }),
	correlation("corr", nil, "Pearson's correlation coefficient", "1", func(p pairs) float64 {
		return p.covariance(0) / math.Sqrt(p.x.variance(0)*p.y.variance(0))
	}),
	shape("skewPop", "the skewness of a whole population", "0", 3, 0),
	shape("skewSamp", "the skewness of a sample", "0", 3, 1),
	shape("kurtPop", "the kurtosis of a whole population", "1", 4, 0),
	shape("kurtSamp", "the kurtosis of a sample", "0.25", 4, 1),
	{
		Name: "simpleLinearRegression", minArgs: 2, maxArgs: 2,
		Doc:     "simpleLinearRegression(x, y) is the tuple (k, b) of the line y = k * x + b that fits best.",
		Example: example("simpleLinearRegression(number, 2 * number + 1)", 4, "(2,1)"),
		bind: func(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
			slope := func(p pairs) float64 { return p.covariance(0) / p.x.variance(0) }
			intercept := func(p pairs) float64 { return p.y.mean() - slope(p)*p.x.mean() }
			line := types.Tuple(types.Field{Name: "k", Type: types.Float64}, types.Field{Name: "b", Type: types.Float64})
			return line, pairRules(args, func(cells []pairs) column.Flat {
				return &column.Tuple{Fields: []column.Flat{eachCell(slope)(cells), eachCell(intercept)(cells)}}
			}).newStates, wantNumbers(args...)
		},
	},
	{
		Name: "avgWeighted", minArgs: 2, maxArgs: 2,
		Doc:     "avgWeighted(x, weight) is sum(x * weight) / sum(weight).",
		Example: example("avgWeighted(number, number)", 5, "3"),
		bind:    bindWeightedAverage,
	},
}

// pairs is the moments of two variables, and the sum of the products of their distances.
type pairs struct {
	x, y     moment
	products float64
}

func (p *pairs) merge(other pairs) {
	if p.x.count == 0 {
		*p = other
	} else if other.x.count > 0 {
		dx, dy := other.x.origin-p.x.origin, other.y.origin-p.y.origin
		p.products += other.products + dx*other.y.sum + dy*other.x.sum + dx*dy*other.x.count
		p.x.merge(other.x)
		p.y.merge(other.y)
	}
}

func (p *pairs) covariance(lostDegrees float64) float64 {
	if p.x.count <= lostDegrees {
		return math.NaN()
	}
	return (p.products - p.x.sum*p.y.sum/p.x.count) / (p.x.count - lostDegrees)
}

func pairRules(args []*types.Type, result func([]pairs) column.Flat) cellRules[pairs] {
	return cellRules[pairs]{merge: (*pairs).merge, result: result, add: func(cells []pairs, b Batch) {
		ys := convert.Floats(b.Args.Columns[1], args[1])
		for row, x := range convert.Floats(b.Args.Columns[0], args[0]) {
			p := &cells[b.Groups[row]]
			p.products += p.x.add(x) * p.y.add(ys[row])
		}
	}}
}

func correlation(name string, aliases []string, meaning, ofFour string, value func(pairs) float64) *Function {
	return &Function{
		Name: name, Aliases: append(aliases, name+"Stable"), AnyCase: true, minArgs: 2, maxArgs: 2,
		Doc:     name + "(x, y) is " + meaning + ".",
		Example: example(name+"(number, number)", 4, ofFour),
		bind: func(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
			result := floatFor(args...)
			return result, pairRules(args, func(cells []pairs) column.Flat {
				return narrow(column.VectorOf(lists.Map(cells, value)...), result)
			}).newStates, wantNumbers(args...)
		},
	}
}

// floatFor returns the type of a statistic of some arguments.
func floatFor(args ...*types.Type) *types.Type {
	if slices.ContainsFunc(args, func(t *types.Type) bool { return t.Kind != types.KindFloat32 }) {
		return types.Float64
	}
	return types.Float32
}

// higherMoment adds the third and fourth powers to a moment.
type higherMoment struct {
	moment
	cubes, fourths float64
}

// about returns the same sums, measured from another origin.
func (m higherMoment) about(origin float64) higherMoment {
	d := m.origin - origin
	return higherMoment{
		moment{m.count, origin, m.sum + d*m.count, m.squares + d*(2*m.sum+d*m.count)},
		m.cubes + d*(3*m.squares+d*(3*m.sum+d*m.count)),
		m.fourths + d*(4*m.cubes+d*(6*m.squares+d*(4*m.sum+d*m.count))),
	}
}

func (m *higherMoment) merge(other higherMoment) {
	if m.count == 0 {
		*m = other
	} else if other.count > 0 {
		other = other.about(m.origin)
		m.moment.merge(other.moment)
		m.cubes, m.fourths = m.cubes+other.cubes, m.fourths+other.fourths
	}
}

func shape(name, meaning, ofTwo string, power int, lostDegrees float64) *Function {
	value := func(m higherMoment) float64 {
		central := m.about(m.mean())
		sum := []float64{3: central.cubes, 4: central.fourths}[power]
		return sum / m.count / math.Pow(m.variance(lostDegrees), float64(power)/2)
	}
	return &Function{
		Name: name, minArgs: 1, maxArgs: 1,
		Doc:     name + "(x) is " + meaning + ".",
		Example: example(name+"(number)", 2, ofTwo),
		bind: func(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
			rules := cellRules[higherMoment]{
				add: func(cells []higherMoment, b Batch) {
					for row, x := range convert.Floats(b.Args.Columns[0], args[0]) {
						m := &cells[b.Groups[row]]
						d := m.add(x)
						m.cubes, m.fourths = m.cubes+d*d*d, m.fourths+d*d*d*d
					}
				},
				merge: (*higherMoment).merge,
				result: func(cells []higherMoment) column.Flat {
					return narrow(column.VectorOf(lists.Map(cells, value)...), floatFor(args...))
				},
			}
			return floatFor(args...), rules.newStates, wantNumbers(args...)
		},
	}
}

func bindWeightedAverage(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
	type fraction struct{ sum, weight float64 }
	merge := func(into *fraction, from fraction) {
		into.sum, into.weight = into.sum+from.sum, into.weight+from.weight
	}
	rules := cellRules[fraction]{
		add: func(cells []fraction, b Batch) {
			weights := convert.Floats(b.Args.Columns[1], args[1])
			for row, x := range convert.Floats(b.Args.Columns[0], args[0]) {
				merge(&cells[b.Groups[row]], fraction{x * weights[row], weights[row]})
			}
		},
		merge:  merge,
		result: eachCell(func(f fraction) float64 { return f.sum / f.weight }),
	}
	return types.Float64, rules.newStates, wantNumbers(args...)
}
