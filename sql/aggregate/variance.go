package aggregate

import (
	"math"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/sql/function"
)

var moments = []*Function{
	dispersion("varPop", []string{"VAR_POP"}, "the variance of a whole population", "0.6666666666666666",
		func(m moment) float64 { return m.variance(0) }),
	dispersion("varSamp", []string{"VAR_SAMP"}, "the unbiased estimate of variance from a sample", "1",
		func(m moment) float64 { return m.variance(1) }),
	dispersion("stddevPop", []string{"STDDEV_POP", "STD"}, "the square root of varPop(x)", "0.816496580927726",
		func(m moment) float64 { return math.Sqrt(m.variance(0)) }),
	dispersion("stddevSamp", []string{"STDDEV_SAMP", "STDDEV"}, "the square root of varSamp(x)", "1",
		func(m moment) float64 { return math.Sqrt(m.variance(1)) }),
}

func dispersion(name string, aliases []string, meaning, ofThree string, value func(moment) float64) *Function {
	return &Function{
		Name: name, Aliases: append(aliases, name+"Stable"), AnyCase: true, minArgs: 1, maxArgs: 1,
		Doc:     name + "(x) is " + meaning + ".",
		Example: function.Example{SQL: "SELECT " + name + "(number) FROM numbers(3)", Want: ofThree},
		bind: func(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
			result := floatFor(args...)
			rules := cellRules[moment]{add: addMoments(args[0]), merge: (*moment).merge, result: func(cells []moment) column.Flat {
				return narrow(eachCell(value)(cells).(*column.Vector[float64]), result)
			}}
			return result, rules.newStates, wantNumbers(args[0])
		},
	}
}

// moment sums the distances from a group's first value, so that a large mean does not swamp a small variance.
type moment struct {
	count, origin, sum, squares float64
}

func addMoments(t *types.Type) func([]moment, Batch) {
	return func(cells []moment, b Batch) {
		for row, x := range convert.Floats(b.Args.Columns[0], t) {
			cells[b.Groups[row]].add(x)
		}
	}
}

// add takes in x, and returns its distance from the origin.
func (m *moment) add(x float64) float64 {
	if m.count == 0 {
		m.origin = x
	}
	x -= m.origin
	m.count, m.sum, m.squares = m.count+1, m.sum+x, m.squares+x*x
	return x
}

func (m *moment) mean() float64 { return m.origin + m.sum/m.count }

func (m *moment) merge(other moment) {
	if m.count == 0 {
		*m = other
	} else if other.count > 0 {
		shift := other.origin - m.origin
		m.squares += other.squares + shift*(2*other.sum+shift*other.count)
		m.sum += other.sum + shift*other.count
		m.count += other.count
	}
}

func (m *moment) variance(lostDegrees float64) float64 {
	if m.count <= lostDegrees {
		return math.NaN()
	}
	return max(0, (m.squares-m.sum*m.sum/m.count)/(m.count-lostDegrees))
}
