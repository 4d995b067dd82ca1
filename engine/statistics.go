package engine

import (
	"slices"
	"strings"
	"sync"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
)

const (
	// A sample is runs of consecutive rows, spread evenly. Runs show how a column's values cluster.
	sampleRuns, sampleRunRows = 128, 32
	// maxSampledBytes is the greatest stored size of a row in a column that is sampled.
	maxSampledBytes = 128
	// staleShare is how much of a table must be new or gone before it is sampled again.
	staleShare = 0.2

	defaultStatistics = "basic, uniq_v2"
)

// Statistics describes the values of a column, deleted ones included.
type Statistics struct {
	// Sample has one length in all columns of a table, and the same rows unless that changed in between.
	Sample   column.Flat
	Distinct float64
}

// tableStatistics is what has been learnt of a table since it last changed much.
type tableStatistics struct {
	parts   map[string]bool // by name, when it was begun
	rows    int
	schema  *Schema
	columns sync.Map // from ColumnID to *Statistics
}

func (s *Schema) statisticsKinds(t *types.Type) []string {
	kinds, set := s.Settings["auto_statistics_types"]
	if !set {
		kinds = defaultStatistics
	}
	if t = t.NotNull(); t.Bytes() == 0 && !t.IsString() {
		return nil
	}
	return SplitIndexNames(strings.ToLower(kinds))
}

// DescribeStatistics lists the kinds of statistics that the table asks for, for a column of a type.
func (s *Schema) DescribeStatistics(t *types.Type) string {
	kinds := s.statisticsKinds(t)
	for i := range kinds {
		kinds[i] += "(auto)"
	}
	return strings.Join(kinds, ",")
}

// Statistics returns those of a stored column, or nil if it has none. They are made when first asked
// for. What cannot be read has none, and is left for the reader of the rows to report.
func (t *TableView) Statistics(ref ColumnRef) *Statistics {
	statistics, _ := t.statisticsOf(ref)
	return statistics
}

// MaterializeStatistics samples all columns of a table afresh.
func (db *DB) MaterializeStatistics(name Name) error {
	snapshot := db.Snapshot()
	defer snapshot.Release()
	t, err := snapshot.Table(name)
	if err != nil || t.identity == nil {
		return err
	}
	t.identity.statistics.Store(nil)
	for i := 0; i < len(t.Schema.Columns) && err == nil; i++ {
		_, err = t.statisticsOf(t.Schema.Columns[i].Ref())
	}
	return err
}

func (t *TableView) statisticsOf(ref ColumnRef) (*Statistics, error) {
	rows, bytes := 0, 0
	for _, p := range t.Parts {
		rows, bytes = rows+p.Rows(), bytes+p.ColumnBytes(ref.ID)
	}
	if rows == 0 || t.identity == nil || ref.Derived != nil || bytes > maxSampledBytes*(rows+sampleRuns) || len(t.Schema.statisticsKinds(ref.Type)) == 0 {
		return nil, nil
	}
	known := t.identity.statistics.Load()
	if known == nil || known.isStale(t, rows) {
		known = &tableStatistics{parts: map[string]bool{}, rows: rows, schema: t.Schema}
		for _, p := range t.Parts {
			known.parts[p.Name()] = true
		}
		t.identity.statistics.Store(known)
	}
	if found, ok := known.columns.Load(ref.ID); ok {
		return found.(*Statistics), nil
	}
	sample, err := t.sample(ref, sampledRows(rows, min(known.rows, sampleRuns*sampleRunRows)))
	if err != nil {
		return nil, err
	}
	found := &Statistics{sample, estimateDistinct(sample, ref.Type, rows)}
	known.columns.Store(ref.ID, found)
	return found, nil
}

func (s *tableStatistics) isStale(t *TableView, rows int) bool {
	fresh := 0
	for _, p := range t.Parts {
		if !s.parts[p.Name()] {
			fresh += p.Rows()
		}
	}
	return s.schema != t.Schema || float64(max(fresh, s.rows-rows)) > staleShare*float64(s.rows)
}

// sampledRows chooses count of so many rows, in order.
func sampledRows(rows, count int) []int {
	chosen := make([]int, count)
	for i := range chosen {
		chosen[i] = min(i/sampleRunRows*sampleRunRows*rows/count+i%sampleRunRows, rows-1)
	}
	slices.Sort(chosen)
	return chosen
}

// sample copies some rows, which count through all parts.
func (t *TableView) sample(ref ColumnRef, wanted []int) (column.Flat, error) {
	sample, first := column.New(ref.Type), 0
	for _, p := range t.Parts {
		var own []uint32
		for ; len(wanted) > 0 && wanted[0] < first+p.Rows(); wanted = wanted[1:] {
			own = append(own, uint32(wanted[0]-first))
		}
		if first += p.Rows(); len(own) > 0 {
			values, err := p.Fetch(ref, own)
			if err != nil {
				return nil, err
			}
			sample.Append(column.Flatten(values))
		}
	}
	return sample, nil
}

// estimateDistinct counts equal neighbours as one row, and applies Chao and Lin's estimator for sampling
// without replacement to what is left.
func estimateDistinct(sample column.Flat, t *types.Type, rows int) float64 {
	keys, seen := column.Keys([]column.Column{sample}, sample.Len()), map[string]int{}
	var drawn, neighbours, changes float64
	for row := range keys.Len() {
		differs := row == 0 || string(keys.At(row)) != string(keys.At(row-1))
		if differs {
			seen[string(keys.At(row))]++
			drawn++
		}
		if row%sampleRunRows > 0 {
			if neighbours++; differs {
				changes++
			}
		}
	}
	var times [3]float64 // how many values were seen once, and twice
	for _, n := range seen {
		if n < len(times) {
			times[n]++
		}
	}
	distinct, population := float64(len(seen)), float64(rows)*changes/max(neighbours, 1)
	if sample.Len() < rows && drawn < population && times[1] > 0 {
		distinct += times[1] * times[1] / (2*times[2] + times[1]*drawn/(population-drawn))
	}
	if t.Plain().IsInteger() || t.Plain().IsDate() {
		values := convert.Numbers[float64](sample)
		distinct = min(distinct, slices.Max(values)-slices.Min(values)+1)
	}
	return distinct
}
