package executor

import (
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/sql/keytable"
	"searchd/sql/plan"
)

const (
	// sliceBlocks is the size of a slice: its groups stay in cache, and setting up its steps costs little beside them.
	sliceBlocks = 4
	// A slice that is so many times too large, because one key has that many rows, runs alone.
	skewedSlice = 8
)

// tableSlice is the rows to which a Scan is confined.
type tableSlice struct {
	scan   *plan.Scan
	ranges []engine.PartRange
	inRuns *plan.Aggregate // if set, it gets the rows of each group one after another
	// Slices that memory may not hold side by side run one after another, each on all threads. The others lack these.
	after, done chan struct{}
}

// newTable spares the hashing where a slice brings the groups in turn.
func (a *aggregation) newTable() *keytable.Table {
	if a.e.slice != nil && a.e.slice.inRuns == a.Aggregate && a.deals == 0 {
		return keytable.NewRuns(a.keys.types)
	}
	return keytable.NewRecent(a.keys.types)
}

// keySlices makes a task of each slice, which runs all the steps within on its own worker.
func (e *Execution) keySlices(n *plan.KeySlices, next consumer) error {
	most := e.blockRows()
	for _, p := range n.Scan.Table.Parts {
		most = min(most, e.rowsToRead(p, n.Scan.Columns))
	}
	most = max(most*sliceBlocks, part.GranuleRows)
	wanted := most
	if n.Limited {
		wanted = part.GranuleRows
	}
	slicer, err := n.Scan.Table.NewSlicer(n.Scan.Pruning, n.Prefix, n.Reverse)
	if err != nil {
		return err
	}
	e.progress.expectedRows.Add(int64(slicer.Rows()))
	serial := *e.settings
	serial.MaxThreads = 1
	limit := e.memoryLimit()
	crowded := limit > 0 && limit < int64(e.threads())*skewedSlice*sliceBlocks*maxBlockBytes
	lastAlone := make(chan struct{})
	close(lastAlone)
	return next(stream{
		claim: func(t *task, _ int) (bool, error) {
			ranges, err := slicer.Next(wanted)
			t.from, t.to, t.slice, wanted = 0, 0, &tableSlice{scan: n.Scan, ranges: ranges}, min(2*wanted, most)
			for _, r := range ranges {
				t.to += r.Len()
			}
			if crowded || t.to >= skewedSlice*most {
				t.slice.after, t.slice.done = lastAlone, make(chan struct{})
				lastAlone = t.slice.done
			}
			return t.to > 0, err
		},
		run: func(t *task, push pusher) error {
			own := *e
			if own.slice = t.slice; t.slice.done != nil {
				defer close(t.slice.done)
				<-t.slice.after
			} else if own.settings = &serial; isOneRun(n.Scan.Table, t.slice.ranges) {
				t.slice.inRuns = n.ByPrefix
			}
			if err := t.made(0); err != nil {
				return err
			}
			return own.feed(n.Input, own.oneByOne(func(b column.Block) error { return t.yield(b, push) }))
		},
	})
}

func isOneRun(table *engine.TableView, ranges []engine.PartRange) bool {
	return len(table.Schema.PartitionBy) == 0 && ranges[0].Part == ranges[len(ranges)-1].Part
}

// scanSlice is the scan within a slice.
func (e *Execution) scanSlice(next consumer) error {
	n, ranges := e.slice.scan, slices.Clone(e.slice.ranges)
	s, err := e.newScanner(n)
	if err != nil {
		return err
	}
	for _, p := range n.Table.Parts {
		e.progress.narrow(p, nil) // the slices are counted together
	}
	return next(stream{run: s.read, claim: func(t *task, rows int) (bool, error) {
		if len(ranges) == 0 {
			return false, nil
		}
		r := &ranges[0]
		rows = min(rows, e.rowsToRead(n.Table.Parts[r.Part], n.FilterColumns))
		t.part, t.from, t.to = r.Part, r.From, min(r.To, r.From+rows)
		if r.From = t.to; r.Len() == 0 {
			ranges = ranges[1:]
		}
		return true, nil
	}})
}
