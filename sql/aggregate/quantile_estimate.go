package aggregate

import (
	"math"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
)

// estimating returns states whose result is a float for each level of each group.
func (m quantileMethod) estimating(t, result *types.Type, levels []float64) func() States {
	add := func(all []histogram, b Batch) (grown int) {
		var weights []float64
		if m.weighted {
			weights = convert.Numbers[float64](b.Args.Columns[1])
		}
		values := unscaled(b.Args.Columns[0], t)
		for row, x := range values {
			weight := uint64(1)
			if m.weighted {
				weight = uint64(min(max(weights[row], 0), math.MaxInt64))
			}
			if weight == 0 || math.IsNaN(x) || m.timing && x < 0 {
				continue
			}
			if m.timing {
				x = min(math.Floor(x), maxTiming)
			}
			h, value := &all[b.Groups[row]], ordered(x)
			if weight == 1 && len(h.pending) < cap(h.pending) {
				h.pending = append(h.pending, value)
				continue
			}
			grown -= h.size()
			h.addSlowly(value, weight)
			grown += h.size()
		}
		return grown
	}
	finish := func(all []histogram) (column.Flat, error) {
		var bins []bin
		results := make([]float64, 0, len(all)*len(levels))
		for group := range all {
			n, at := all[group].ranked(&bins)
			for _, level := range levels {
				results = append(results, m.among(at, level, n))
			}
		}
		return narrow(column.VectorOf(results...), result), nil
	}
	return func() States { return &sketches[histogram, *histogram]{add: add, result: finish} }
}

// among returns a quantile of n values.
func (m quantileMethod) among(at func(rank float64) float64, level, n float64) float64 {
	if n == 0 {
		return math.NaN()
	}
	rank, share := m.rankOf(level, n)
	x := at(rank)
	if share > 0 {
		x = interpolate(x, at(rank+1), share)
	}
	if m.timing {
		x = math.Floor(x)
	}
	return x
}
