package executor

import (
	"slices"
	"sync"
	"sync/atomic"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/lists"
)

// tableBytesPerRow is about what a join's table adds to a built row.
const tableBytesPerRow = 32

// gatherBuilt returns the rows of a join's built side and a last one of defaults. If they take more
// than threshold bytes, which may be 0 for no limit, it moves them all to onDisk instead.
func (e *Execution) gatherBuilt(side joinSide, memory *account, threshold int64, onDisk *buckets) (column.Block, error) {
	held := newPerWorker(e, func() *[]piece { return new([]piece) })
	var needed atomic.Int64
	var keeper columnKeeper
	tooMuch := func(bytes int64) bool { return threshold > 0 && bytes > threshold }
	err := side.offer(func(s stream) error {
		return e.driveBorrowing(s, func(t *task, b column.Block) error {
			own := held.of(t.worker)
			if tooMuch(needed.Add(int64(b.FlatSize() + tableBytesPerRow*b.Rows))) {
				*own = append(*own, piece{b, t.position})
				return moveToDisk(own, onDisk)
			}
			*own = append(*own, piece{keeper.keep(b), t.position})
			return memory.charge(b.FlatSize() + pieceOverhead*(1+len(b.Columns)))
		})
	})
	if err != nil {
		return column.Block{}, err
	}
	var pieces []piece
	for _, own := range held.all() {
		pieces, *own = append(pieces, *own...), nil
	}
	if onDisk.used() {
		defer memory.release()
		return column.Block{}, moveToDisk(&pieces, onDisk)
	}
	slices.SortStableFunc(pieces, byPosition)
	return e.concatBuilt(side, lists.Map(pieces, func(p piece) column.Block { return p.Block }))
}

func moveToDisk(pieces *[]piece, onDisk *buckets) error {
	for _, p := range *pieces {
		if err := onDisk.add(p); err != nil {
			return err
		}
	}
	*pieces = nil
	return nil
}

// maxCodedValues is the most distinct strings in a built column that stays as codes.
const maxCodedValues = 256

// dictionaryOf returns the values of a column that is codes for a few strings, or nil.
func dictionaryOf(c column.Column) *column.Strings {
	if indexed, ok := c.(*column.Indexed); ok && indexed.Indexes != nil && indexed.Values.Len() <= maxCodedValues {
		values, _ := indexed.Values.(*column.Strings)
		return values
	}
	return nil
}

// columnKeeper copies borrowed columns. It is safe for concurrent use.
type columnKeeper struct {
	first sync.Map // from a place to the first dictionary seen there, and its copy
}

// keep flattens the columns of b, but for those that still have their first dictionary.
func (k *columnKeeper) keep(b column.Block) column.Block {
	type copied struct{ from, to *column.Strings }
	kept := column.Block{Columns: make([]column.Column, len(b.Columns)), Rows: b.Rows}
	for i, c := range b.Columns {
		values := dictionaryOf(c)
		if values == nil {
			kept.Columns[i] = column.Clone(c)
			continue
		}
		first, ok := k.first.Load(i)
		if !ok {
			first, _ = k.first.LoadOrStore(i, copied{values, column.Clone(values).(*column.Strings)})
		}
		if own := first.(copied); own.from == values {
			kept.Columns[i] = column.Pick(own.to, slices.Clone(c.(*column.Indexed).Indexes))
		} else {
			kept.Columns[i] = column.Clone(c)
		}
	}
	return kept
}

// concatBuilt puts blocks end to end, and adds the padding. A column whose blocks share a dictionary
// keeps it, so that the steps after the join compare and group it by its codes.
func (e *Execution) concatBuilt(side joinSide, blocks []column.Block) (column.Block, error) {
	columnTypes, padding := typesOf(side.columns), defaultsOf(side.columns, 1)
	dictionaries := make([]column.Flat, len(columnTypes))
	for i := 0; i < len(columnTypes) && len(blocks) > 0; i++ {
		shared := dictionaryOf(blocks[0].Columns[i])
		if shared == nil || slices.ContainsFunc(blocks, func(b column.Block) bool { return dictionaryOf(b.Columns[i]) != shared }) {
			continue
		}
		dictionaries[i] = column.Concat(columnTypes[i], []column.Column{shared, padding.Columns[i]})
		columnTypes[i], padding.Columns[i] = types.UInt32, column.VectorOf(uint32(shared.Len()))
		for _, b := range blocks {
			b.Columns[i] = column.VectorOf(b.Columns[i].(*column.Indexed).Indexes...)
		}
	}
	all, err := e.concat(columnTypes, append(blocks, padding))
	for i, values := range dictionaries {
		if values != nil && err == nil {
			all.Columns[i] = column.Pick(values, column.Values[uint32](all.Columns[i]))
		}
	}
	return all, err
}
