package executor

import (
	"slices"

	"searchd/engine/column"
	"searchd/internal/bitmap"
	"searchd/internal/lists"
	"searchd/sql/plan"
)

// joiner holds one side of a join, the built one, which all workers probe with the rows of the other.
// Pairs come out in order of their probing row and then their built one. Built rows that are kept
// without a match come last.
type joiner struct {
	probing, building joinSide
	swapped           bool      // the left side is the built one
	condition         *computer // may be nil
	keepProbing       bool      // rows without a match
	keepBuilt         bool
	firstOnly, anti   bool
	marking           bool // no pairs come out, only built rows: those with a match, unless keepBuilt
	numbered          bool // blocks get a last column, the built row
	eager             bool // repeated values are copied

	built   column.Block
	padding uint32 // a last row of built, outside the indexes, which holds defaults
	lookups []lookup
	closest *closest      // may be nil
	used    bitmap.Bitmap // the built rows that have matched, if that matters
}

// joinSide is an input of a join, or its share in one bucket.
type joinSide struct {
	columns []plan.Column
	offer   func(consumer) error
}

func (e *Execution) join(n *plan.Join, next consumer) error {
	sides := lists.Map(n.Inputs(), func(input *plan.Node) joinSide {
		return joinSide{(*input).Outputs(), func(next consumer) error { return e.feed(*input, next) }}
	})
	if n.BuildsLeft() {
		slices.Reverse(sides)
	}
	return e.joinSides(n, sides[0], sides[1], 0, next)
}

// joinSides joins rows that have been dealt into buckets so many times.
func (e *Execution) joinSides(n *plan.Join, probing, building joinSide, deals int, next consumer) error {
	j, err := e.newJoiner(n, probing, building)
	if err != nil {
		return err
	}
	memory := e.newAccount()
	defer memory.release()
	onDisk := e.newBuckets(building.columns, j.lookups[0].built, deals)
	defer onDisk.close()
	if j.built, err = e.gatherBuilt(building, memory, e.joinThreshold(n, deals), onDisk); err != nil {
		return err
	}
	if onDisk.used() {
		return e.joinBuckets(n, j, onDisk, next)
	}
	if err := e.buildJoin(j, n, memory); err != nil || j.padding == 0 && !j.keepProbing {
		return err
	}
	if deals == 0 {
		withdraw, err := e.shareKeys(n, j, memory)
		defer withdraw()
		if err != nil {
			return err
		}
	}
	return e.probeAll(j, next)
}

func (e *Execution) newJoiner(n *plan.Join, probing, building joinSide) (j *joiner, err error) {
	j = &joiner{probing: probing, building: building, swapped: n.BuildsLeft(), eager: !e.settings.LazyReplication}
	j.keepProbing, j.keepBuilt = !n.DropsUnmatched(!j.swapped), !n.DropsUnmatched(j.swapped)
	if j.marking = n.BuildLeft && n.Strictness != plan.All; !j.marking {
		j.firstOnly, j.anti = n.Strictness != plan.All, n.Strictness == plan.Anti
	}
	j.numbered = n.Kind == plan.InnerJoin && n.Strictness == plan.Any
	if n.Condition != nil {
		if j.condition, err = e.newComputer([]plan.Expr{n.Condition}, n.Outputs()); err != nil {
			return nil, err
		}
	}
	j.lookups, err = j.newLookups(n)
	return j, err
}

func (e *Execution) probeAll(j *joiner, next consumer) error {
	paired := next
	switch {
	case j.marking:
		paired = func(s stream) error { return e.driveBorrowing(s, nil) }
	case j.numbered:
		paired = e.eachBuiltRowOnce(j, next)
	}
	if j.keepBuilt || j.marking {
		j.used = bitmap.New(int(j.padding))
	}
	matchers := newPerWorker(e, j.newMatcher)
	err := j.probing.offer(func(s stream) error {
		if len(j.lookups[0].probing.places) == 0 {
			s = s.startingWith(e.blockRows() / j.built.Rows)
		}
		return paired(s.throughPassing(func(t *task, b column.Block, push pusher) error {
			return j.probe(t, matchers.of(t.worker), b, push)
		}))
	})
	if err != nil || j.used == nil {
		return err
	}
	if j.keepBuilt {
		j.used.Invert(int(j.padding))
	}
	return next(e.builtRows(j, rowsOf(j.used)))
}

// eachBuiltRowOnce drops the pairs whose built row an earlier pair has had.
func (e *Execution) eachBuiltRowOnce(j *joiner, next consumer) consumer {
	taken := make([]bool, j.padding)
	return func(s stream) error {
		return next(e.inOrder(s, func(b column.Block) (column.Block, error) {
			var rows []uint32
			last := len(b.Columns) - 1
			for row, built := range column.Values[uint32](b.Columns[last]) {
				if !taken[built] {
					taken[built], rows = true, append(rows, uint32(row))
				}
			}
			b.Columns = b.Columns[:last]
			return keep(b, rows), nil
		}))
	}
}

// builtRows returns some built rows, beside the other side's defaults.
func (e *Execution) builtRows(j *joiner, rows []uint32) stream {
	return rowStream(len(rows), e.rowsThatFit(j.built.Rows, j.built.FlatSize()), func(from, to int) (column.Block, error) {
		return j.beside(nil, defaultsOf(j.probing.columns, to-from).Columns, rows[from:to]), nil
	})
}
