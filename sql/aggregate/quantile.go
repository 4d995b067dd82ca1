package aggregate

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/viterin/partial"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/engine/wide"
	"searchd/internal/bf16"
	"searchd/internal/errcode"
	"searchd/internal/lists"
	"searchd/sql/function"
)

// quantileMethod is one way to find a quantile.
type quantileMethod struct {
	suffix, meaning string
	want            string // at the level 0.25 of the numbers 0 to 3, whose weights are 1
	// place returns where the level lies among n > 0 sorted values. A fraction lies between two of them.
	place        func(level, n float64) float64
	interpolates bool
	float        *types.Type // of the result for numbers; nil if that has their own type
	weighted     bool        // a second argument says how many times a value counts
	seeded       bool        // a second argument would seed a sample
	timing       bool
}

func between(level, n float64) float64 { return level * (n - 1) }
func above(level, n float64) float64   { return math.Floor(level * n) }
func reached(level, n float64) float64 { return math.Ceil(level*n) - 1 }

func low(level, n float64) float64 {
	if level == 0.5 {
		return reached(level, n)
	}
	return above(level, n)
}

func quantiles() (list []*Function) {
	const (
		interpolated = "the value below which that share of the values lies, interpolated between its neighbours"
		picked       = "the value at that share of the way through the sorted values"
		reaching     = "the least value that, with those below it, makes up that share"
		milliseconds = picked + ", which are whole milliseconds up to 30000"
	)
	for _, m := range []quantileMethod{
		{meaning: interpolated, want: "0.75", place: between, interpolates: true, float: types.Float64},
		{suffix: "Deterministic", meaning: interpolated, want: "0.75", place: between, interpolates: true, float: types.Float64, seeded: true},
		{suffix: "Exact", meaning: picked, want: "1", place: above},
		{suffix: "ExactLow", meaning: picked + ", and the lower of two medians", want: "1", place: low},
		{suffix: "ExactHigh", meaning: picked + ", and the higher of two medians", want: "1", place: above},
		{suffix: "ExactInclusive", meaning: "a spreadsheet's PERCENTILE.INC", want: "0.75", place: between, interpolates: true, float: types.Float64},
		{
			suffix: "ExactExclusive", meaning: "a spreadsheet's PERCENTILE.EXC", want: "0.25", interpolates: true, float: types.Float64,
			place: func(level, n float64) float64 { return float64(level*(n+1)) - 1 },
		},
		{suffix: "ExactWeighted", meaning: reaching, want: "0", place: reached, weighted: true},
		{suffix: "ExactWeightedInterpolated", meaning: interpolated, want: "0.75", place: between, interpolates: true, float: types.Float64, weighted: true},
		{suffix: "Timing", meaning: milliseconds, want: "1", place: above, float: types.Float32, timing: true},
		{suffix: "TimingWeighted", meaning: milliseconds, want: "1", place: above, float: types.Float32, timing: true, weighted: true},
		{suffix: "TDigest", meaning: reaching, want: "0", place: reached, float: types.Float32},
		{suffix: "TDigestWeighted", meaning: reaching, want: "0", place: reached, float: types.Float32, weighted: true},
		{suffix: "BFloat16", meaning: reaching, want: "0", place: reached, float: types.Float64},
		{suffix: "BFloat16Weighted", meaning: reaching, want: "0", place: reached, float: types.Float64, weighted: true},
	} {
		list = append(list, m.declare()...)
	}
	return list
}

// declare returns the function of one level, and that of several.
func (m quantileMethod) declare() []*Function {
	one, many, count, args, sample := "quantile"+m.suffix, "quantiles"+m.suffix, 1, "(x)", "(0.25)(number)"
	if m.weighted || m.seeded {
		count, args, sample = 2, "(x, weight)", "(0.25)(number, 1)"
	}
	if m.seeded {
		args = "(x, seed)"
	}
	exactness := "It is exact: all values are kept."
	if m.estimates() {
		exactness = fmt.Sprintf("It is exact up to %d distinct values, and then estimated from %d bins.", mostBins, wideBins)
	}
	return []*Function{
		{
			Name: one, Aliases: []string{"median" + m.suffix}, minArgs: count, maxArgs: count, maxParams: 1,
			Doc:     one + "(level)" + args + " is " + m.meaning + ". The level is 0.5 unless given. " + exactness,
			Example: example(one+sample, 4, m.want),
			bind:    m.bind,
		},
		{
			Name: many, minArgs: count, maxArgs: count, minParams: 1, maxParams: function.Variadic,
			Doc:     many + "(level, ...)" + args + " is an array of " + one + " at each level.",
			Example: example(many+sample, 4, "["+m.want+"]"),
			bind: func(params parameters, args []*types.Type) (*types.Type, func() States, error) {
				t, newStates, err := m.bind(params, args)
				if err != nil {
					return nil, nil, err
				}
				return types.Array(t), then(newStates, func(all column.Flat) (column.Flat, error) {
					return &column.Array{Offsets: column.EvenOffsets(all.Len()/len(params), len(params)), Elems: all}, nil
				}), nil
			},
		},
	}
}

// bind returns states whose result has a row for each level of each group.
func (m quantileMethod) bind(params parameters, args []*types.Type) (*types.Type, func() States, error) {
	levels := make([]float64, max(len(params), 1))
	for i := range levels {
		level, err := params.number(i, 0.5)
		if err != nil {
			return nil, nil, err
		}
		if levels[i] = level; level < 0 || level > 1 || math.IsNaN(level) {
			return nil, nil, errcode.ParameterOutOfBound.Errorf("the level must be from 0 to 1, not %v", level)
		}
	}
	t, result := args[0], args[0]
	if err := wantNumbers(t); err != nil && !t.IsTemporal() {
		return nil, nil, err
	}
	if m.float != nil && !t.IsDecimal() && (!t.IsTemporal() || !m.keepsTimes()) {
		result = m.float
	}
	err := want("an integer", (*types.Type).IsInteger, args[1:]...)
	if m.estimates() && (result.IsFloat() || m.interpolates || t.Width() > 0 && t.Width() < 8) {
		return result, m.estimating(t, result, levels), err
	}
	return result, collecting(args, 0, func(all grouped) (column.Flat, error) {
		if t.IsFloat() || m.timing {
			values := unscaled(all.args[0], t)
			all = all.filter(func(row, _, _ int) bool { return values[row] >= 0 || !m.timing && values[row] < 0 })
		}
		if result.IsFloat() || m.interpolates {
			return narrow(m.floats(all, t, levels), result), nil
		}
		return m.values(all, t, levels), nil
	}), err
}

func (m quantileMethod) estimates() bool { return !strings.HasPrefix(m.suffix, "Exact") }

const maxTiming = 30000

// rankOf returns the rank, from 0, at or below a level of n values, and how far towards the next that lies.
func (m quantileMethod) rankOf(level, n float64) (rank, share float64) {
	return math.Modf(min(max(m.place(level, n), 0), n-1))
}

// The conversions forbid fused arithmetic, which would round differently from one CPU to another.
func interpolate(x, next, share float64) float64 { return float64(x*(1-share)) + float64(next*share) }

// keepsTimes reports whether the quantile of dates or times is one too, and not a float.
func (m quantileMethod) keepsTimes() bool {
	return !m.timing && !strings.HasSuffix(m.suffix, "clusive")
}

// locate calls found for each level of each group, with the rows on either side of its place and how far
// between them that lies. The rows are -1 if the group is empty.
func (m quantileMethod) locate(all grouped, levels []float64, found func(from, to, below, next int, share float64)) {
	var weights, totals []float64
	if m.weighted {
		weights = convert.Numbers[float64](all.args[1])
	}
	for group := range all.count() {
		from, to := all.offsets[group], all.offsets[group+1]
		n, rowOf := float64(to-from), func(rank float64) int { return from + int(rank) }
		if m.weighted {
			n, totals = 0, totals[:0]
			for _, weight := range weights[from:to] {
				n += max(weight, 0)
				totals = append(totals, n)
			}
			rowOf = func(rank float64) int { return min(from+sort.SearchFloat64s(totals, rank+1), to-1) }
		}
		for _, level := range levels {
			if n == 0 {
				found(from, to, -1, -1, 0)
				continue
			}
			rank, share := m.rankOf(level, n)
			found(from, to, rowOf(rank), rowOf(min(rank+1, n-1)), share)
		}
	}
}

// floats finds quantiles as floats. Without weights it selects them, which is faster than sorting.
func (m quantileMethod) floats(all grouped, t *types.Type, levels []float64) *column.Vector[float64] {
	if m.weighted {
		all = all.sortedBy(0, column.SortKey{})
	}
	values, results := slices.Clone(unscaled(all.args[0], t)), column.VectorOf[float64]()
	m.locate(all, levels, func(from, to, below, next int, share float64) {
		x := math.NaN()
		if below >= 0 {
			if !m.weighted {
				partial.TopK(values[from:to], below-from+1)
			}
			x = values[below]
		}
		if share > 0 {
			if m.weighted {
				to = next + 1
			}
			x = interpolate(x, slices.Min(values[next:to]), share)
		}
		if m.timing {
			x = min(math.Floor(x), maxTiming)
		}
		results.Values = append(results.Values, x)
	})
	return results
}

// values finds quantiles among values that a float may not hold.
func (m quantileMethod) values(all grouped, t *types.Type, levels []float64) column.Flat {
	if width := t.Width(); 0 < width && width < 8 {
		return narrow(m.floats(all, t, levels), t)
	}
	all = all.sortedBy(0, column.SortKey{})
	var rows []uint32
	m.locate(all, levels, func(_, _, row, _ int, _ float64) { rows = append(rows, uint32(row+1)) })
	return column.Flatten(column.Concat(t, []column.Column{column.Defaults(t, 1), all.args[0]}).Take(rows))
}

// unscaled returns numbers or times as they are stored, so that a Decimal is a whole number.
func unscaled(c column.Column, t *types.Type) []float64 {
	if t.Width() > 0 {
		return convert.Numbers[float64](c)
	}
	return convert.Floats(c, t.Underlying())
}

// narrow undoes unscaled. A type without NaN gets 0 for it.
func narrow(floats *column.Vector[float64], t *types.Type) column.Flat {
	switch t.Kind {
	case types.KindFloat64:
		return floats
	case types.KindFloat32:
		return column.VectorOf(convert.Numbers[float32](floats)...)
	case types.KindBFloat16:
		return eachCell(func(x float64) bf16.Value { return bf16.From(float32(x)) })(floats.Values)
	}
	return wide.Store(lists.Map(floats.Values, func(x float64) wide.Int {
		if math.IsNaN(x) {
			return wide.Int{}
		}
		return wide.FromFloat(x)
	}), t)
}
