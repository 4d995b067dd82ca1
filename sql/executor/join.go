package executor

import (
	"searchd/engine/column"
	"searchd/sql/keytable"
	"searchd/sql/plan"
)

// joiner holds the right side of a join, which all workers probe. Pairs come out in order of their
// left row and then their right one.
type joiner struct {
	leftKeys  selection
	condition *computer // may be nil
	keepLeft  bool

	right     column.Block
	unmatched uint32 // a last row of right, outside the index, which holds defaults
	index     *keytable.Index
}

func (e *Execution) join(n *plan.Join, next consumer) (err error) {
	j := &joiner{keepLeft: n.Kind == plan.LeftJoin}
	if j.leftKeys, err = selectColumns(n.Left.Outputs(), n.LeftKeys); err != nil {
		return err
	}
	if n.Condition != nil {
		if j.condition, err = e.newComputer([]plan.Expr{n.Condition}, n.Outputs()); err != nil {
			return err
		}
	}
	memory := e.newAccount()
	defer memory.release()
	if err := e.buildJoin(j, n, memory); err != nil || j.unmatched == 0 && !j.keepLeft {
		return err
	}
	finders := newPerWorker(e, func() *keytable.Finder { return &keytable.Finder{} })
	return e.feed(n.Left, func(s stream) error {
		if len(n.LeftKeys) == 0 {
			s = s.startingWith(e.blockRows() / j.right.Rows)
		}
		return next(s.through(func(t *task, b column.Block, push pusher) error {
			return j.probe(t, finders.of(t.worker), b, push)
		}))
	})
}

func (e *Execution) buildJoin(j *joiner, n *plan.Join, memory *account) error {
	outputs := n.Right.Outputs()
	keys, err := selectColumns(outputs, n.RightKeys)
	if err != nil {
		return err
	}
	defaults := each(outputs, func(c plan.Column) column.Column { return column.Defaults(c.Type, 1) })
	if j.right, err = e.gather(n.Right, memory, column.Block{Columns: defaults, Rows: 1}); err != nil {
		return err
	}
	j.unmatched = uint32(j.right.Rows - 1)
	j.index, err = e.index(keys, keys.of(j.right).Slice(0, j.right.Rows-1), memory)
	return err
}

// pairing is the join of one left block.
type pairing struct {
	*joiner
	task    *task
	left    column.Block
	matched int // the last left row that had a match
}

func (j *joiner) probe(t *task, finder *keytable.Finder, left column.Block, push pusher) error {
	keys := j.leftKeys.of(left)
	firsts := finder.Find(j.index, keys)
	for _, key := range keys.Columns {
		_, nulls := column.SplitNulls(key)
		for _, row := range trueRows(nulls) {
			firsts[row] = keytable.None
		}
	}
	p := pairing{joiner: j, task: t, left: left, matched: -1}
	most := t.drive.e.rowsThatFit(1, left.FlatSize()/left.Rows+j.right.Size()/j.right.Rows)
	lefts, rights := make([]uint32, 0, min(most, left.Rows)), make([]uint32, 0, min(most, left.Rows))
	for row, match := range firsts {
		// Under a condition, whether a row is unmatched is not known yet, so it always gets a last pair.
		padded := j.keepLeft && (match == keytable.None || j.condition != nil)
		for match != keytable.None || padded {
			if len(lefts) == most {
				if err := p.emit(lefts, rights, push); err != nil {
					return err
				}
				lefts, rights = make([]uint32, 0, most), make([]uint32, 0, most)
			}
			if lefts = append(lefts, uint32(row)); match == keytable.None {
				rights, padded = append(rights, j.unmatched), false
			} else {
				rights, match = append(rights, match), j.index.Next[match]
			}
		}
	}
	return p.emit(lefts, rights, push)
}

func (p *pairing) emit(lefts, rights []uint32, push pusher) (err error) {
	// Pairs count as work even if none passes, or a task could run long and never be stopped.
	if err := p.task.made(8 * len(lefts)); err != nil {
		return err
	}
	if p.condition != nil {
		if lefts, rights, err = p.passing(lefts, rights); err != nil {
			return err
		}
	}
	if len(lefts) == 0 {
		return nil
	}
	return p.task.yield(p.pair(lefts, rights), push)
}

// pair returns rows of both sides beside each other, without copying their values.
func (p *pairing) pair(lefts, rights []uint32) column.Block {
	columns := append(make([]column.Column, 0, len(p.left.Columns)+len(p.right.Columns)), p.left.Columns...)
	if !isEveryRow(lefts, p.left.Rows) {
		for i, c := range columns {
			columns[i] = column.Pick(c, lefts)
		}
	}
	for _, c := range p.right.Columns {
		columns = append(columns, column.Pick(c, rights))
	}
	return column.Block{Columns: columns, Rows: len(lefts)}
}

func isEveryRow(rows []uint32, count int) bool {
	for i, row := range rows {
		if int(row) != i {
			return false
		}
	}
	return len(rows) == count
}

// passing keeps the pairs that meet the condition, and the padding of left rows that have none.
func (p *pairing) passing(lefts, rights []uint32) (_, _ []uint32, err error) {
	realLefts, realRights := lefts, rights
	if p.keepLeft {
		realLefts, realRights = nil, nil
		for i, right := range rights {
			if right != p.unmatched {
				realLefts, realRights = append(realLefts, lefts[i]), append(realRights, right)
			}
		}
	}
	truth, err := p.condition.truth(p.task, p.pair(realLefts, realRights))
	if err != nil {
		return nil, nil, err
	}
	kept := 0
	for i, right := range rights {
		passes := int(lefts[i]) != p.matched
		if right != p.unmatched {
			if passes, truth = truth[0] != 0, truth[1:]; passes {
				p.matched = int(lefts[i])
			}
		}
		if passes {
			lefts[kept], rights[kept] = lefts[i], right
			kept++
		}
	}
	return lefts[:kept], rights[:kept], nil
}
