package explain

import (
	"context"
	"fmt"
	"slices"

	"searchd/engine"
	"searchd/internal/errcode"
	"searchd/sql/plan"
)

// Trial is a hypothetical index as it bears on one scan.
type Trial struct {
	Index   engine.IndexDef
	Skips   bool             // whether an index of its type and expression can
	Column  engine.ColumnRef // that it summarizes
	Pruning engine.Condition // of the scan, if the table had it
}

// WhatIf says how much each scan reads, and how much it would under each of its trials.
func WhatIf(ctx context.Context, q *plan.Query, trialsOf func(*plan.Query, *plan.Scan) []Trial) ([]string, error) {
	scans := scansUnder(q.Root)
	if len(scans) == 0 {
		return nil, errcode.BadArguments.Errorf("EXPLAIN WHATIF needs a query that reads rows of a stored table")
	}
	var r report
	for _, scan := range scans {
		baseline, trials := extentOf(scan.Table, scan.Pruning), trialsOf(q, scan)
		r.section("Baseline (after PK + partition + existing indexes):",
			"table", scan.Table.Name, "parts", baseline.parts, "marks", baseline.granules, "est_bytes", estimatedBytes(scan, baseline))
		if len(trials) == 0 {
			r.section("(none):", "status", "not_applicable", "reason", "The table has no hypothetical index; see CREATE HYPOTHETICAL INDEX.")
		}
		for _, trial := range trials {
			if err := r.try(ctx, scan, trial, baseline); err != nil {
				return nil, err
			}
		}
	}
	return r[:len(r)-1], nil
}

type report []string

// section takes names and values in turn.
func (r *report) section(title string, fields ...any) {
	*r = append(*r, title)
	for field := range slices.Chunk(fields, 2) {
		*r = append(*r, fmt.Sprintf("  %-13s%v", fmt.Sprint(field[0], ":"), field[1]))
	}
	*r = append(*r, "")
}

func (r *report) try(ctx context.Context, scan *plan.Scan, trial Trial, baseline extent) error {
	index := trial.Index
	title := fmt.Sprintf("With %s (%s, hypothetical):", index.Name, index.Type.Name)
	if !trial.Skips {
		r.section(title, "status", "not_applicable", "reason", "Only a minmax, set or bloom_filter index on stored columns skips granules.")
		return nil
	}
	if !slices.Contains(columnsOf(trial.Pruning), trial.Column.ID) {
		r.section(title, "status", "not_applicable", "reason", "The query has no condition that the index can test.")
		return nil
	}
	var left extent
	for i := range scan.Table.Parts {
		ranges, err := scan.Table.PruneWith(ctx, i, trial.Pruning, index, trial.Column)
		if err != nil {
			return err
		}
		left.add(ranges)
	}
	skipped := fmt.Sprintf("%.1f%%", 100*float64(baseline.granules-left.granules)/float64(max(baseline.granules, 1)))
	fields := []any{"status", "applicable", "marks", left.granules, "est_bytes", estimatedBytes(scan, left), "skip_ratio", skipped}
	if index.Type.Name == "minmax" && trial.Column.Derived == nil {
		fields = append(fields, "note", "Every column has min/max marks already, and the baseline counts them.")
	}
	r.section(title, fields...)
	return nil
}

// estimatedBytes takes the extent's share of the columns that the scan reads.
func estimatedBytes(scan *plan.Scan, e extent) string {
	counted, bytes, rows := map[engine.ColumnID]bool{}, 0, 0
	for _, p := range scan.Table.Parts {
		rows += p.Rows()
		clear(counted)
		for _, c := range slices.Concat(scan.Columns, scan.FilterColumns) {
			if !counted[c.Source.ID] {
				counted[c.Source.ID], bytes = true, bytes+p.StoredBytes(c.Source, p.Rows())
			}
		}
	}
	return binarySize(float64(bytes) * float64(e.rows) / float64(max(rows, 1)))
}
