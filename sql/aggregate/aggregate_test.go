package aggregate

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
)

const (
	groups  = 40
	batches = 300
	workers = 3
)

// sample is rows of a Nullable(Int64) and a condition. Each worker numbers the groups differently.
type sample struct {
	groups      []uint32
	values      []int64
	nulls, when []uint8
}

func newSample() (s sample) {
	r := rand.New(rand.NewPCG(1, 2))
	for range batches * 50 {
		group := r.Uint32N(groups)
		s.groups, s.values = append(s.groups, group), append(s.values, 1e12+r.Int64N(300))
		s.nulls, s.when = append(s.nulls, uint8(r.IntN(2))), append(s.when, uint8(r.IntN(3)*int(min(group, 1))))
	}
	return s
}

// aggregate runs name+If over values, which stand in for those of the sample.
func (s sample) aggregate(t *testing.T, name string, distinct bool, valueType *types.Type, values column.Flat) column.Flat {
	t.Helper()
	f, _ := Lookup(name + "If")
	bound, err := f.Resolve(nil, []*types.Type{types.Nullable(valueType), types.UInt8}, distinct)
	if err != nil {
		t.Fatal(err)
	}
	m := Merge{Groups: groups, Spread: alone(nil, groups).Spread}
	for worker := range uint32(workers) {
		numbers := make([]uint32, groups)
		for group := range uint32(groups) {
			numbers[(group+worker)%groups] = group
		}
		m.States, m.Numbers = append(m.States, bound.NewStates()), append(m.Numbers, numbers)
	}
	args := column.Block{Columns: []column.Column{&column.Nullable{Nulls: s.nulls, Values: values}, column.VectorOf(s.when...)}}
	for batch, size := 0, len(s.groups)/batches; batch < batches; batch++ {
		own := slices.Clone(s.groups[batch*size:][:size])
		for i := range own {
			own[i] = (own[i] + uint32(batch%workers)) % groups
		}
		m.States[batch%workers].Add(Batch{args.Slice(batch*size, (batch+1)*size), own, groups, false, int64(batch)})
	}
	result, err := m.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// seen returns what a function should see of one group.
func (s sample) seen(group int, distinct bool) (values []float64) {
	for row, value := range s.values {
		if int(s.groups[row]) == group && s.nulls[row] == 0 && s.when[row] != 0 && (!distinct || !slices.Contains(values, float64(value))) {
			values = append(values, float64(value))
		}
	}
	return values
}

func variance(values []float64) (sum float64) {
	for _, a := range values {
		for _, b := range values {
			sum += (a - b) * (a - b)
		}
	}
	return sum / float64(2*len(values)*len(values))
}

func TestNumbersAgainstOracles(t *testing.T) {
	s := newSample()
	for name, oracle := range map[string]func([]float64) float64{
		"count": func(v []float64) float64 { return float64(len(v)) }, "sum": total[float64],
		"min": slices.Min[[]float64], "max": slices.Max[[]float64], "varPop": variance,
		"any":        func(v []float64) float64 { return v[0] },
		"stddevSamp": func(v []float64) float64 { return math.Sqrt(variance(v) * float64(len(v)) / float64(len(v)-1)) },
		"median": func(v []float64) float64 {
			slices.Sort(v)
			return (v[len(v)/2] + v[(len(v)-1)/2]) / 2
		},
	} {
		for _, distinct := range []bool{false, true} {
			values, nulls := column.SplitNulls(s.aggregate(t, name, distinct, types.Int64, column.VectorOf(s.values...)))
			if name != "count" && (nulls[0] != 1 || slices.Contains(nulls[1:], 1)) {
				t.Errorf("%s: only the group without rows should be NULL, not %v", name, nulls)
			}
			for i, got := range convert.Numbers[float64](values)[1:] {
				if want := oracle(s.seen(i+1, distinct)); math.Abs(got-want) > 1e-6 {
					t.Errorf("%s, distinct %v: group %d is %v, want %v", name, distinct, i+1, got, want)
				}
			}
		}
	}
}

func TestChoicesSurviveCompaction(t *testing.T) {
	s, texts := newSample(), column.StringsOf()
	for _, value := range s.values {
		texts.Add(append(strconv.AppendInt(nil, value, 10), make([]byte, 500)...))
	}
	for name, oracle := range map[string]func([]float64) float64{
		"max": slices.Max[[]float64], "anyLast": func(v []float64) float64 { return v[len(v)-1] },
	} {
		got := s.aggregate(t, name, false, types.String, texts).(*column.Nullable).Values.(*column.Strings)
		for group := 1; group < groups; group++ {
			if want := strconv.Itoa(int(oracle(s.seen(group, false)))); string(got.At(group)[:len(want)]) != want {
				t.Errorf("%s of group %d is %.13s, want %s", name, group, got.At(group), want)
			}
		}
	}
}
