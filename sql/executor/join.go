package executor

import (
	"slices"
	"sync/atomic"

	"searchd/engine/column"
	"searchd/internal/bitmap"
	"searchd/sql/plan"
)

// joiner holds one side of a join, the built one, which all workers probe with the rows of the other.
// Pairs come out in order of their probing row and then their built one. Built rows that are kept
// without a match come last.
type joiner struct {
	probing, building plan.Node
	swapped           bool      // the left side is the built one
	condition         *computer // may be nil
	keepProbing       bool      // rows without a match
	firstOnly, anti   bool
	numbered          bool // blocks get a last column, the built row

	built   column.Block
	padding uint32 // a last row of built, outside the indexes, which holds defaults
	lookups []lookup
	closest *closest      // may be nil
	used    bitmap.Bitmap // the built rows that have matched, if the others are kept
}

func (e *Execution) join(n *plan.Join, next consumer) (err error) {
	j, keepBuilt := newJoiner(n)
	if n.Condition != nil {
		if j.condition, err = e.newComputer([]plan.Expr{n.Condition}, n.Outputs()); err != nil {
			return err
		}
	}
	memory := e.newAccount()
	defer memory.release()
	if err := e.buildJoin(j, n, memory); err != nil || j.padding == 0 && !j.keepProbing {
		return err
	}
	if keepBuilt {
		j.used = bitmap.New(int(j.padding))
	}
	if j.numbered {
		next = e.eachBuiltRowOnce(j, next)
	}
	defer e.pruneProbe(j)()
	matchers := newPerWorker(e, j.newMatcher)
	err = e.feed(j.probing, func(s stream) error {
		if len(j.lookups[0].probing.places) == 0 {
			s = s.startingWith(e.blockRows() / j.built.Rows)
		}
		return next(s.through(func(t *task, b column.Block, push pusher) error {
			return j.probe(t, matchers.of(t.worker), b, push)
		}))
	})
	if err != nil || !keepBuilt {
		return err
	}
	return next(e.unusedRows(j))
}

func newJoiner(n *plan.Join) (j *joiner, keepBuilt bool) {
	j = &joiner{probing: n.Left, building: n.Right, keepProbing: n.Kind.KeepsLeft()}
	keepBuilt = n.Kind.KeepsRight()
	// Strictness speaks of the matches of one row, so that row must be the one that probes.
	if j.swapped = n.BuildLeft || n.Kind == plan.RightJoin && n.Strictness != plan.All; j.swapped {
		j.probing, j.building, j.keepProbing, keepBuilt = n.Right, n.Left, keepBuilt, j.keepProbing
	}
	j.keepProbing = j.keepProbing && n.Strictness != plan.Semi
	j.firstOnly, j.anti = n.Strictness != plan.All, n.Strictness == plan.Anti
	j.numbered = n.Kind == plan.InnerJoin && n.Strictness == plan.Any
	return j, keepBuilt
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

// unusedRows returns the built rows that had no match, beside the other side's defaults.
func (e *Execution) unusedRows(j *joiner) stream {
	rows := slices.DeleteFunc(allRows(int(j.padding)), func(row uint32) bool { return j.used[row/64]>>(row%64)&1 == 1 })
	outputs := j.probing.Outputs()
	return rowStream(len(rows), e.rowsThatFit(j.built.Rows, j.built.Size()), func(from, to int) (column.Block, error) {
		return j.beside(defaultsOf(outputs, to-from).Columns, rows[from:to]), nil
	})
}

// beside returns columns of the probing side and rows of the built one, without copying their values.
func (j *joiner) beside(probing []column.Column, rows []uint32) column.Block {
	left, right := probing, pick(j.built, rows).Columns
	if j.swapped {
		left, right = right, left
	}
	return column.Block{Columns: slices.Concat(left, right), Rows: len(rows)}
}

// pairing is the join of one probing block.
type pairing struct {
	*joiner
	task    *task
	block   column.Block
	matched int // the last row of block that had a match
}

func (j *joiner) probe(t *task, m *matcher, b column.Block, push pusher) error {
	p := pairing{joiner: j, task: t, block: b, matched: -1}
	most := t.drive.e.rowsThatFit(1, b.FlatSize()/b.Rows+j.built.Size()/j.built.Rows)
	rows, matches := make([]uint32, 0, min(most, b.Rows)), make([]uint32, 0, min(most, b.Rows))
	certain := j.condition == nil
	for row, match := range m.firsts(b) {
		if j.anti && certain && match != noRow {
			continue
		}
		// Under a condition, whether a row is unmatched is not known yet, so it always gets a last pair.
		padded := j.keepProbing && (match == noRow || !certain)
		for match != noRow || padded {
			if len(rows) == most {
				if err := p.emit(rows, matches, push); err != nil {
					return err
				}
				rows, matches = make([]uint32, 0, most), make([]uint32, 0, most)
				if j.firstOnly && p.matched == row {
					break
				}
			}
			switch rows = append(rows, uint32(row)); {
			case match == noRow:
				matches, padded = append(matches, j.padding), false
			case j.firstOnly && certain:
				matches, match = append(matches, match), noRow
			case m.next != nil:
				matches, match = append(matches, match), m.next[match]
			default:
				matches, match = append(matches, match), m.advance(row, match)
			}
		}
	}
	return p.emit(rows, matches, push)
}

func (p *pairing) emit(rows, matches []uint32, push pusher) (err error) {
	// Pairs count as work even if none passes, or a task could run long and never be stopped.
	if err := p.task.made(8 * len(rows)); err != nil {
		return err
	}
	if p.condition != nil {
		if rows, matches, err = p.passing(rows, matches); err != nil {
			return err
		}
	}
	if len(rows) == 0 {
		return nil
	}
	if p.used != nil {
		p.markUsed(matches)
	}
	pairs := p.pair(rows, matches)
	if p.numbered {
		pairs.Columns = append(pairs.Columns, column.VectorOf(matches...))
	}
	return p.task.yield(pairs, push)
}

func (j *joiner) markUsed(matches []uint32) {
	for _, row := range matches {
		if bit := uint64(1) << (row % 64); row != j.padding && atomic.LoadUint64(&j.used[row/64])&bit == 0 {
			atomic.OrUint64(&j.used[row/64], bit)
		}
	}
}

func (p *pairing) pair(rows, matches []uint32) column.Block {
	if isEveryRow(rows, p.block.Rows) {
		return p.beside(p.block.Columns, matches)
	}
	return p.beside(pick(p.block, rows).Columns, matches)
}

func isEveryRow(rows []uint32, count int) bool {
	for i, row := range rows {
		if int(row) != i {
			return false
		}
	}
	return len(rows) == count
}

// passing keeps the pairs that meet the condition and count, and the padding of rows that have none.
func (p *pairing) passing(rows, matches []uint32) (_, _ []uint32, err error) {
	realRows, realMatches := rows, matches
	if p.keepProbing {
		realRows, realMatches = nil, nil
		for i, match := range matches {
			if match != p.padding {
				realRows, realMatches = append(realRows, rows[i]), append(realMatches, match)
			}
		}
	}
	truth, err := p.condition.truth(p.task, p.pair(realRows, realMatches))
	if err != nil {
		return nil, nil, err
	}
	kept := 0
	for i, match := range matches {
		passes := int(rows[i]) != p.matched
		if match != p.padding {
			holds := truth[0] != 0
			if passes, truth = holds && !p.anti && (passes || !p.firstOnly), truth[1:]; holds {
				p.matched = int(rows[i])
			}
		}
		if passes {
			rows[kept], matches[kept] = rows[i], match
			kept++
		}
	}
	return rows[:kept], matches[:kept], nil
}
