package executor

import (
	"slices"
	"sync/atomic"

	"searchd/engine/column"
	"searchd/internal/bitmap"
	"searchd/internal/lanes"
	"searchd/sql/jointable"
)

// beside returns columns of the probing side and rows of the built one, without copying their values.
func (j *joiner) beside(arena *column.Arena, probing []column.Column, rows []uint32) column.Block {
	left, right := probing, replicate(arena, j.built, rows)
	if j.swapped {
		left, right = right, left
	}
	return column.Block{Columns: slices.Concat(left, right), Rows: len(rows)}
}

// replicate is pick for the outputs of joins, whose columns share a few lists of indexes.
func replicate(arena *column.Arena, b column.Block, rows []uint32) []column.Column {
	// A function runs on all the values of a repeated column, so those that are not used are cut off.
	if len(rows) > 0 && len(b.Columns) > 0 {
		if least, greatest := lanes.Bounds(rows); 2*int(greatest-least) < min(len(rows), b.Rows) {
			shifted := column.Make[uint32](arena, len(rows))
			lanes.Scale(shifted, rows, 1, -least)
			b, rows = b.Slice(int(least), int(greatest)+1), shifted
		}
	}
	picked := make([]column.Column, len(b.Columns))
	for i, c := range b.Columns {
		switch indexed, ok := c.(*column.Indexed); {
		case !ok:
			picked[i] = column.PickIn(arena, c.(column.Flat), rows)
		case indexed.Indexes == nil:
			picked[i] = column.Constant(indexed.Values, len(rows))
		case i > 0 && sameIndexes(c, b.Columns[i-1]):
			picked[i] = picked[i-1].(*column.Indexed).WithValues(indexed.Values)
		default:
			picked[i] = column.PickIn(arena, indexed.Values, column.Values[uint32](column.TakeIn(arena, column.VectorOf(indexed.Indexes...), rows)))
		}
	}
	return picked
}

func sameIndexes(a, b column.Column) bool {
	x, ok := a.(*column.Indexed)
	y, also := b.(*column.Indexed)
	return ok && also && len(x.Indexes) > 0 && len(y.Indexes) > 0 && &x.Indexes[0] == &y.Indexes[0]
}

// pairing is the join of one probing block.
type pairing struct {
	*joiner
	task    *task
	block   column.Block
	arena   *column.Arena // of block, which the pairs share
	matched int           // the last row of block that had a match
}

func (j *joiner) probe(t *task, m *matcher, b column.Block, push pusher) error {
	p := pairing{joiner: j, task: t, block: b, arena: column.ArenaOf(b.Columns...), matched: -1}
	most := t.drive.e.rowsThatFit(1, b.FlatSize()/b.Rows+j.built.FlatSize()/j.built.Rows)
	firsts, certain := m.firsts(b), j.condition == nil
	switch {
	case certain && j.marking && m.table != nil:
		j.markChains(m.table, firsts)
		return nil
	case (certain && j.firstOnly || m.table != nil && m.table.Unique() && (certain || !j.keepProbing)) && most >= b.Rows/2:
		rows, matches := p.singlePairs(firsts)
		return p.emit(rows, matches, push)
	}
	rows, matches := p.room(min(most, b.Rows))
	for row, match := range firsts {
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
				rows, matches = p.room(most)
				if j.firstOnly && p.matched == row {
					break
				}
			}
			switch rows = append(rows, uint32(row)); {
			case match == noRow:
				matches, padded = append(matches, j.padding), false
			case j.firstOnly && certain:
				matches, match = append(matches, match), noRow
			case m.table != nil:
				for matches, match = m.table.AppendChain(matches, match, most); len(rows) < len(matches); {
					rows = append(rows, uint32(row))
				}
			default:
				matches, match = append(matches, match), m.advance(row, match)
			}
		}
	}
	return p.emit(rows, matches, push)
}

// room returns empty lists for so many pairs.
func (p *pairing) room(pairs int) (rows, matches []uint32) {
	return column.Make[uint32](p.arena, pairs)[:0], column.Make[uint32](p.arena, pairs)[:0]
}

// singlePairs pairs rows that have at most one partner each, without a branch on the data.
func (p *pairing) singlePairs(firsts []uint32) (rows, matches []uint32) {
	kept := bitmap.Full(len(firsts))
	if p.anti || !p.keepProbing {
		unmatched := column.Make[uint8](p.arena, len(firsts))
		lanes.Within(unmatched, firsts, noRow, noRow, 1)
		if kept = toBitmap(unmatched); !p.anti {
			kept.Invert(len(firsts))
		}
	}
	rows = column.RowsOf(p.arena, kept)
	matches = column.Make[uint32](p.arena, len(rows))
	if lanes.Compress(matches, firsts, kept); p.keepProbing {
		for i, match := range matches {
			matches[i] = min(match, p.padding)
		}
	}
	return rows, matches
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
		for _, row := range matches {
			p.mark(row)
		}
	}
	if p.marking {
		return nil
	}
	pairs := p.pair(rows, matches)
	if p.eager {
		pairs = flatten(pairs)
	}
	if p.numbered {
		pairs.Columns = append(pairs.Columns, column.VectorOf(matches...))
	}
	return p.task.yield(pairs, push)
}

// mark notes that a built row has a match, and reports whether that is news.
func (j *joiner) mark(row uint32) bool {
	bit := uint64(1) << (row % 64)
	if row >= j.padding || atomic.LoadUint64(&j.used[row/64])&bit != 0 {
		return false
	}
	atomic.OrUint64(&j.used[row/64], bit)
	return true
}

// markChains marks all built rows of each key. Whoever marked the first sees to the rest.
func (j *joiner) markChains(table *jointable.Table, firsts []uint32) {
	for _, row := range firsts {
		for j.mark(row) {
			row = table.After(row)
		}
	}
}

func (p *pairing) pair(rows, matches []uint32) column.Block {
	if isEveryRow(rows, p.block.Rows) {
		return p.beside(p.arena, p.block.Columns, matches)
	}
	return p.beside(p.arena, replicate(p.arena, p.block, rows), matches)
}

func isEveryRow(rows []uint32, count int) bool {
	if len(rows) != count {
		return false
	}
	for i, row := range rows {
		if int(row) != i {
			return false
		}
	}
	return true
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
