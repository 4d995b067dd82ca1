package engine

import (
	"math/rand/v2"
	"testing"

	"searchd/engine/column"
	"searchd/engine/types"
)

func TestDistinctValuesAreEstimatedWithinAFactorOfTwo(t *testing.T) {
	const rows = 2_000_000
	random := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]struct {
		value    func(row int) int
		distinct float64
	}{
		"unique":    {func(row int) int { return 7 * row }, rows},
		"clustered": {func(row int) int { return row / 4 * 100 }, rows / 4},
		"scattered": {func(int) int { return random.IntN(50_000) * 100 }, 50_000},
		"few":       {func(row int) int { return row % 25 * 100 }, 25},
		"constant":  {func(int) int { return 3 }, 1},
	} {
		var sample []int64
		for _, row := range sampledRows(rows, sampleRuns*sampleRunRows) {
			sample = append(sample, int64(c.value(row)))
		}
		if got := estimateDistinct(column.VectorOf(sample...), types.Int64, rows); got < c.distinct/2 || got > 2*c.distinct {
			t.Errorf("%s: %.0f distinct values, want about %.0f", name, got, c.distinct)
		}
	}
}
