package engine

import (
	"cmp"
	"context"
	"slices"

	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/engine/vfs"
)

// stager turns the rows of a write into sorted parts that nobody else can see yet.
//
// Rows that arrive in key order flow straight into the open part. Others are gathered and sorted,
// and each such batch begins a part.
type stager struct {
	db       *DB
	ctx      context.Context
	schema   *Schema
	deferred []string
	parts    []PartView // finished

	buffer     column.Block // its columns are Flat, and used again for each batch
	disordered bool         // the buffer cannot be appended to the open part as it is
	lastKey    []column.Column

	open *openPart
}

type openPart struct {
	*part.Writer
	id          uint64
	rows, bytes int
	arrival     []uint32 // in what order its first rows came, if they were sorted; the rest came in order
	keys        part.Keys
}

func (s *stager) interrupted() error {
	if s.db.lifetime.Err() != nil {
		return errClosed
	}
	return s.ctx.Err()
}

func (s *stager) sortKey(block column.Block) column.Block {
	key := column.Block{Columns: make([]column.Column, len(s.schema.sortKey)), Rows: block.Rows}
	for i, at := range s.schema.sortKey {
		key.Columns[i] = block.Columns[at]
	}
	return key
}

func ascending(n int) []column.SortKey { return make([]column.SortKey, n) }

// noteOrder finds out whether a block carries on the order of the rows before it.
func (s *stager) noteOrder(block column.Block) {
	if s.disordered || len(s.schema.sortKey) == 0 {
		return
	}
	key, order := s.sortKey(block), s.schema.order
	s.disordered = s.lastKey != nil && column.CompareAll(s.lastKey, key.Columns, order)(0, 0) > 0
	compare := column.CompareAll(key.Columns, key.Columns, order)
	for row := 1; row < block.Rows && !s.disordered; row++ {
		s.disordered = compare(row-1, row) > 0
	}
	s.lastKey = key.Take([]uint32{uint32(block.Rows - 1)}).Columns
}

// add takes rows with all their stored columns.
func (s *stager) add(block column.Block) error {
	o := &s.db.options
	if s.buffer.Rows+block.Rows > o.MaxPartRows {
		if err := s.drain(s.db.store); err != nil {
			return err
		}
	}
	if s.noteOrder(block); !s.disordered && s.buffer.Rows == 0 && (s.open != nil || block.Size() >= o.LogWriteBytes) {
		return s.write(s.db.store, block, nil)
	}
	for i, c := range block.Columns {
		if i == len(s.buffer.Columns) {
			s.buffer.Columns = append(s.buffer.Columns, column.New(s.schema.stored[i].Type))
		}
		s.buffer.Columns[i].(column.Flat).Append(c)
	}
	s.buffer.Rows += block.Rows
	if size := s.buffer.Size(); size >= o.SortBytes || !s.disordered && size >= o.LogWriteBytes {
		return s.drain(s.db.store)
	}
	return nil
}

// drain empties the buffer into a part.
func (s *stager) drain(store vfs.Store) error {
	if s.buffer.Rows == 0 {
		return nil
	}
	var order []uint32
	if s.disordered {
		if err := s.finishPart(); err != nil {
			return err
		}
		key := s.sortKey(s.buffer)
		order = column.SortedRows(key.Columns, s.schema.order, key.Rows)
		s.lastKey, s.disordered = key.Take(order[len(order)-1:]).Columns, false
	}
	err := s.write(store, s.buffer, order)
	for _, c := range s.buffer.Columns {
		c.(column.Flat).Truncate(0)
	}
	s.buffer.Rows = 0
	return err
}

// write appends a block to the open part. With an order, which sorts the block, no part may be open.
func (s *stager) write(store vfs.Store, block column.Block, order []uint32) error {
	o := &s.db.options
	if s.open != nil && (s.open.rows+block.Rows > o.MaxPartRows || s.open.bytes+block.Size() > o.MaxPartBytes) {
		if err := s.finishPart(); err != nil {
			return err
		}
	}
	if s.open == nil {
		id, w := s.db.newPartWriter(store, s.schema, s.schema.stored)
		s.open = &openPart{Writer: w, id: id, arrival: order}
	}
	s.open.rows, s.open.bytes = s.open.rows+block.Rows, s.open.bytes+block.Size()
	if order == nil {
		return s.writeSorted(block)
	}
	step := batchRows(block.Size(), block.Rows)
	if store == nil {
		step = block.Rows // so that keys holds all of them
	}
	for rows := range slices.Chunk(order, step) {
		if err := s.writeSorted(block.Take(rows)); err != nil {
			return err
		}
	}
	return nil
}

func (s *stager) writeSorted(block column.Block) error {
	for i, c := range block.Columns {
		if err := s.open.Append(i, c); err != nil {
			return err
		}
	}
	if len(s.schema.uniqueAt) > 0 {
		key := make([]column.Column, len(s.schema.uniqueAt))
		for i, at := range s.schema.uniqueAt {
			key[i] = block.Columns[at]
		}
		s.open.keys = part.NewKeys(key)
		s.open.AddKeys(s.open.keys)
	}
	return nil
}

// newPartWriter starts a part, in memory if store is nil, and returns its id.
func (db *DB) newPartWriter(store vfs.Store, schema *Schema, columns []part.Column) (uint64, *part.Writer) {
	if store == nil {
		return 0, part.NewWriter(nil, "in memory", schema.Version, columns)
	}
	id := db.lastID.Add(1)
	return id, part.NewWriter(store, fileName(id), schema.Version, columns)
}

func (s *stager) finishPart() error {
	open := s.open
	if open == nil {
		return nil
	}
	s.open = nil
	reader, err := open.Finish()
	if err != nil {
		return err
	}
	s.parts = append(s.parts, s.db.newPart(open.id, reader, s.deferred))
	earlier, p := s.parts[:len(s.parts)-1], &s.parts[len(s.parts)-1]
	if len(s.schema.uniqueKey) > 0 {
		if err := s.dropRepeats(p, open.arrival); err != nil {
			return err
		}
		if _, err := s.supersede(earlier, p); err != nil {
			return err
		}
	}
	return s.db.buildWithPart(s.ctx, s.schema, p, nil)
}

// dropRepeats leaves only one of the rows of p that share a unique key: of the highest rank, the last to arrive.
func (s *stager) dropRepeats(p *PartView, arrival []uint32) error {
	arrived := func(row uint32) uint32 {
		if int(row) < len(arrival) {
			return arrival[row]
		}
		return row
	}
	byRank := func(int, int) int { return 0 }
	if s.schema.rank != nil {
		ranks, err := p.Read(s.schema.rank.Ref(), 0, p.Rows())
		if err != nil {
			return err
		}
		ranks = column.Flatten(ranks)
		byRank = column.Compare(ranks, ranks, column.SortKey{})
	}
	latest := map[uint32]uint32{}
	return p.Repeats(s.schema.uniqueKey, func(first, row uint32) {
		rival, ok := latest[first]
		if !ok {
			rival = first
		}
		if cmp.Or(byRank(int(rival), int(row)), cmp.Compare(arrived(rival), arrived(row))) > 0 {
			rival, row = row, rival
		}
		p.mark(rival)
		latest[first] = row
	})
}

// supersede deletes the rows of older whose unique keys are in p, and returns their number. Where
// the older row has the higher rank, it deletes the row of p instead.
func (s *stager) supersede(older []PartView, p *PartView) (n int, err error) {
	if len(older) == 0 {
		return 0, nil
	}
	for rows := range p.liveBatches(maxBatchRows) {
		rivals := map[int][]rivalry{} // by part
		keys, err := p.ReadKeys(s.schema.uniqueKey, rows)
		if err == nil {
			err = findKeys(s.schema, older, keys, func(i int, at Address) { rivals[at.Part] = append(rivals[at.Part], rivalry{at.Row, rows[i]}) })
		}
		if err = cmp.Or(err, s.interrupted()); err != nil {
			return 0, err
		}
		for at, pairs := range rivals {
			replaced, err := s.settle(&older[at], p, pairs)
			if err != nil {
				return 0, err
			}
			n += replaced
		}
	}
	return n, nil
}

// rivalry is the rows of two parts that have one unique key.
type rivalry struct{ older, newer uint32 }

// settle deletes the loser of each pair, and returns how many were in older.
func (s *stager) settle(older, newer *PartView, pairs []rivalry) (n int, err error) {
	byRank := func(int, int) int { return 0 }
	if s.schema.rank != nil {
		theirs, olderErr := s.ranks(older, pairs, func(r rivalry) uint32 { return r.older })
		ours, newerErr := s.ranks(newer, pairs, func(r rivalry) uint32 { return r.newer })
		if err := cmp.Or(olderErr, newerErr); err != nil {
			return 0, err
		}
		byRank = column.Compare(theirs, ours, column.SortKey{})
	}
	for i, pair := range pairs {
		if byRank(i, i) > 0 {
			newer.mark(pair.newer)
		} else {
			n += older.mark(pair.older)
		}
	}
	return n, nil
}

// ranks reads the rank of one side of each pair.
func (s *stager) ranks(p *PartView, pairs []rivalry, side func(rivalry) uint32) (column.Column, error) {
	rows := make([]uint32, len(pairs))
	for i, pair := range pairs {
		rows[i] = side(pair)
	}
	sorted := slices.Sorted(slices.Values(rows))
	values, err := p.Fetch(s.schema.rank.Ref(), sorted)
	if err != nil {
		return nil, err
	}
	for i, row := range rows {
		at, _ := slices.BinarySearch(sorted, row)
		rows[i] = uint32(at)
	}
	return column.Flatten(values).Take(rows), nil
}

func (s *stager) fitsLog() bool {
	return s.open == nil && len(s.parts) == 0 && s.buffer.Size() < s.db.options.LogWriteBytes
}

// finishInMemory makes one part of a write that fits the log, and returns its unique keys.
func (s *stager) finishInMemory() (part.Keys, error) {
	if err := s.drain(nil); err != nil || s.open == nil {
		return part.Keys{}, err
	}
	keys := s.open.keys
	return keys, s.finishPart()
}

func (s *stager) finishOnDisk() error {
	if err := s.drain(s.db.store); err != nil {
		return err
	}
	return s.finishPart()
}

// discard lets go of the parts. Those that no commit took up are deleted.
func (s *stager) discard() {
	if s.open != nil {
		s.open.Abort()
	}
	releaseAll(s.parts)
	s.open, s.parts, s.buffer = nil, nil, column.Block{}
}
