package aggregate

import (
	"math"
	"testing"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/lists"
)

// throughStates returns the result for some values, both directly and by merging three stored states, and the largest of those.
func throughStates(t *testing.T, name string, values []uint64) (direct, merged column.Flat, stateBytes int) {
	t.Helper()
	reduced := func(b *Bound, c column.Column, groups []uint32, count int) column.Flat {
		result, err := b.Reduce(blockOf(c), groups, count)
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	input, state := column.VectorOf(values...), mustResolve(t, name+"State", types.UInt64)
	states := reduced(state, input, lists.Map(lists.Sequence(len(values)), func(row uint32) uint32 { return row % 3 }), 3).(*column.Strings)
	direct = reduced(mustResolve(t, name, types.UInt64), input, Zeros(len(values)), 1)
	return direct, reduced(mustResolve(t, name+"Merge", state.Type), states, Zeros(3), 1), states.Offsets.Length(0)
}

func TestSketchesAreExactWhileSmallAndThenBounded(t *testing.T) {
	for _, n := range []int{4000, 50_000, 400_001} {
		values := lists.Map(lists.Sequence(n), func(i uint32) uint64 { return 1.7e9 + uint64(i)*7919%uint64(n) })
		for name, c := range map[string]struct {
			want, tolerance float64
			exactUpTo       int
		}{
			"uniq":         {float64(n), 0.015 * float64(n), mostExact},
			"uniqCombined": {float64(n), 0.015 * float64(n), fewExact},
			"median":       {1.7e9 + float64(n-1)/2, float64(n) / 2000, mostBins},
		} {
			direct, merged, bytes := throughStates(t, name, values)
			got := convert.Numbers[float64](direct)[0]
			if n <= c.exactUpTo && got != c.want || math.Abs(got-c.want) > c.tolerance {
				t.Errorf("%s of %d values is %v, want %v", name, n, got, c.want)
			}
			if other := convert.Numbers[float64](merged)[0]; other != got || bytes > 256<<10 {
				t.Errorf("%s of %d values is %v, but %v from states of %d bytes", name, n, got, other, bytes)
			}
		}
	}
}

func TestTopKFindsALateValueAmongManyRareOnes(t *testing.T) {
	values := lists.Map(lists.Sequence(200_000), func(i uint32) uint64 {
		if i > 150_000 && i%50 == 0 {
			return 7
		}
		return 100 + uint64(i)
	})
	direct, merged, bytes := throughStates(t, "topK", values)
	for _, top := range []column.Flat{direct, merged} {
		if first := column.Values[uint64](top.(*column.Array).Elems)[0]; first != 7 || bytes > 64<<10 {
			t.Errorf("the most frequent is %d, and a state takes %d bytes", first, bytes)
		}
	}
}
