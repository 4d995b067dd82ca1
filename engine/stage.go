package engine

import (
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
	key, order := s.sortKey(block), ascending(len(s.schema.sortKey))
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
		order = column.SortedRows(key.Columns, ascending(len(key.Columns)), key.Rows)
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
		s.open = &openPart{arrival: order}
		s.open.id, s.open.Writer = s.db.newPartWriter(store, s.schema, s.schema.stored)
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
	if len(s.schema.UniqueKey) > 0 {
		key := make([]column.Column, len(s.schema.UniqueKey))
		for i, name := range s.schema.UniqueKey {
			key[i] = block.Columns[s.schema.position(name)]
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

// dropRepeats leaves only the last to arrive of the rows of p that share a unique key.
func (s *stager) dropRepeats(p *PartView, arrival []uint32) error {
	arrived := func(row uint32) uint32 {
		if int(row) < len(arrival) {
			return arrival[row]
		}
		return row
	}
	latest := map[uint32]uint32{}
	return p.Repeats(s.schema.uniqueKey, func(first, row uint32) {
		rival, ok := latest[first]
		if !ok {
			rival = first
		}
		if arrived(rival) > arrived(row) {
			rival, row = row, rival
		}
		p.mark(rival)
		latest[first] = row
	})
}

// supersede deletes the rows of older whose unique keys are in p, and returns their number.
func (s *stager) supersede(older []PartView, p *PartView) (n int, err error) {
	if len(older) == 0 {
		return 0, nil
	}
	for rows := range p.liveBatches(maxBatchRows) {
		keys, err := p.ReadKeys(s.schema.uniqueKey, rows)
		if err == nil {
			err = findKeys(s.schema, older, keys, func(_ int, at Address) { n += older[at.Part].mark(at.Row) })
		}
		if err == nil {
			err = s.interrupted()
		}
		if err != nil {
			return 0, err
		}
	}
	return n, nil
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
