package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/internal/bitmap"
	"searchd/internal/errcode"
)

// WriteOptions tune one write.
type WriteOptions struct {
	// These put off building indexes, until a merge or MaterializeIndex.
	DeferIndexes    bool     // all of them
	DeferredIndexes []string // by name
	// FreesSpace is for a write that only deletes long runs of rows. It commits on a full disk, and the
	// parts that it leaves without a live row go at once.
	FreesSpace bool
	// Carry lets a write that only adds rows outlast a rewrite of its table. It appends the rows of
	// the snapshot's table to a write of the new schema, as the rewrite did for the stored ones.
	Carry func(s *Snapshot, old *TableView, to *Write) error
}

// Written is what a commit did.
type Written struct {
	Rows, Bytes int64 // appended
	Deleted     int64 // rows that DeleteWhere matched
	Replaced    int64 // other rows of the table whose unique key was appended
}

// Write is rows to add to a table and rows to delete from it, all in one commit or not at all.
// It is for one goroutine at a time, and must end with Commit or Abort.
type Write struct {
	stager
	table     *tableIdentity
	create    func(*draft) error // set if the commit creates the table
	matches   []func(*TableView) ([]bitmap.Bitmap, error)
	held      bool // a Hold has the table's gate
	options   WriteOptions
	originals originals
	request   request
	written   Written
	err       error
}

var errWriteEnded = errcode.LogicalError.Errorf("the write has ended")

// NewWrite begins a write to a table.
func (db *DB) NewWrite(ctx context.Context, name Name, o WriteOptions) (*Write, error) {
	t, err := db.current.Load().soundTable(name)
	if err != nil {
		return nil, err
	}
	return db.newWrite(ctx, t, o), nil
}

func (db *DB) newWrite(ctx context.Context, t *TableView, o WriteOptions) *Write {
	deferred := union(t.Schema.deferredOn("insert"), t.Schema.deferredIndexes(o.DeferIndexes, o.DeferredIndexes))
	return &Write{stager: stager{db: db, ctx: ctx, schema: t.Schema, deferred: deferred}, table: t.identity, options: o}
}

// NewTableWrite begins a write whose commit creates the table, with the rows in it. If the table
// exists by then and mode is IfNotExists, the commit does nothing.
func (db *DB) NewTableWrite(ctx context.Context, name Name, schema *Schema, mode CreateMode, o WriteOptions) (*Write, error) {
	return db.newTableWrite(ctx, name, schema.withoutIDs(), mode, o)
}

func (db *DB) newTableWrite(ctx context.Context, name Name, schema *Schema, mode CreateMode, o WriteOptions) (*Write, error) {
	t, err := db.newTable(name, schema)
	if err != nil {
		return nil, err
	}
	if err := db.current.Load().checkCreate(name, mode); err != nil && !errors.Is(err, errUnchanged) {
		return nil, err
	}
	w := db.newWrite(ctx, t, o)
	w.create = func(d *draft) error {
		d.addParts(t, w.parts)
		return d.addTable(t, mode)
	}
	return w, nil
}

// Schema returns the table's schema when the write began, which blocks must follow.
func (w *Write) Schema() *Schema { return w.schema }

// Append adds rows: all columns, in the schema's order. It does not keep the block. After an error
// the write can only be aborted.
func (w *Write) Append(block column.Block) error {
	if w.err == nil && block.Rows > 0 {
		w.err = w.append(block)
	}
	return w.err
}

func (w *Write) append(block column.Block) error {
	if len(block.Columns) != len(w.schema.Columns) || slices.ContainsFunc(block.Columns, func(c column.Column) bool { return c.Len() != block.Rows }) {
		return errcode.NumberOfColumnsDoesntMatch.Errorf("table %s takes blocks of %d columns of one length", w.table.name, len(w.schema.Columns))
	}
	step := w.pieceRows(block)
	for from := 0; from < block.Rows; {
		piece, rows := block, min(step, block.Rows-from, w.originals.rowsLeft())
		if rows < block.Rows {
			piece = block.Slice(from, from+rows)
		}
		if err := w.appendPiece(piece); err != nil {
			return err
		}
		if err := w.copied(rows); err != nil {
			return err
		}
		from += rows
	}
	return nil
}

// pieceRows returns how many rows of a block to take at once, so that none overfills a part or the
// sort buffer by much, even with its constants spelled out.
func (w *Write) pieceRows(block column.Block) int {
	rowBytes := 1
	for _, c := range block.Columns {
		if indexed, ok := c.(*column.Indexed); ok {
			c = indexed.Values
		}
		rowBytes += c.Size() / c.Len()
	}
	return max(1, min(w.db.options.SortBytes/4/rowBytes, w.db.options.MaxPartRows/4))
}

func (w *Write) appendPiece(piece column.Block) error {
	if err := w.interrupted(); err != nil {
		return err
	}
	stored := column.Block{Columns: make([]column.Column, len(piece.Columns), len(w.schema.stored)), Rows: piece.Rows}
	for i, c := range piece.Columns {
		stored.Columns[i] = column.Flatten(c)
		for f := range w.schema.files {
			if err := w.schema.files[f].check(&w.schema.Columns[i], stored.Columns[i], w.written.Rows); err != nil {
				return err
			}
		}
	}
	w.written.Rows += int64(piece.Rows)
	w.written.Bytes += int64(stored.Size())
	if w.schema.computeKeys != nil {
		keys, err := w.schema.computeKeys(stored)
		if err != nil {
			return err
		}
		for _, key := range keys {
			stored.Columns = append(stored.Columns, column.Flatten(key))
		}
	}
	return w.add(stored)
}

// DeleteWhere has the commit delete rows that were in the table before it. Commit calls match, which
// returns a bitmap or nil for each of the view's parts; no other commit touches the table's rows meanwhile.
func (w *Write) DeleteWhere(match func(*TableView) ([]bitmap.Bitmap, error)) {
	w.matches = append(w.matches, match)
}

// Abort discards the write. It does nothing after Commit.
func (w *Write) Abort() {
	w.discard()
	w.err = errWriteEnded
}

// Commit makes the write durable and then visible, in one commit with the others, which must each be
// to a different table that exists. It ends them all, and reports on this one.
func (w *Write) Commit(others ...*Write) (Written, error) {
	all := append([]*Write{w}, others...)
	for _, each := range all {
		defer each.Abort()
	}
	for _, each := range all {
		if err := each.seal(); err != nil {
			return Written{}, err
		}
	}
	var err error
	if w.create != nil {
		err = w.db.changeCatalog(w.create)
	} else {
		err = w.db.commitFollowing(all)
	}
	if err != nil {
		return Written{}, err
	}
	if w.options.FreesSpace {
		w.db.report("cannot drop the parts that have no rows left", w.db.dropDeadParts(w.table)) // a merge will
	}
	return w.written, nil
}

// seal finishes the write's parts, and makes its request.
func (w *Write) seal() error {
	r := &w.request
	switch {
	case w.err != nil:
	case w.create == nil && w.fitsLog():
		r.bytes = int(w.written.Bytes + originBytes*w.written.Rows)
		r.keys, w.err = w.finishInMemory()
	default:
		w.err = w.finishOnDisk()
	}
	if r.table, r.parts = w.table, w.parts; w.replacesEarly() {
		r.keys = part.Keys{}
	}
	return cmp.Or(w.err, w.interrupted())
}

// replacesEarly reports whether the rows that the write replaces are to be found before its turn.
func (w *Write) replacesEarly() bool {
	return len(w.schema.uniqueKey) > 0 && len(w.parts) > 0 && (!w.parts[0].InMemory() || w.schema.rank != nil)
}

func (db *DB) commitWrites(writes []*Write) error {
	writes = slices.DeleteFunc(slices.Clone(writes), func(w *Write) bool { return len(w.parts)+len(w.matches) == 0 })
	slices.SortFunc(writes, func(a, b *Write) int { return gateOrder(a.table, b.table) })
	for i, w := range writes {
		if i > 0 && w.table == writes[i-1].table { // it was renamed as they began
			return ChangedMeanwhile(w.table.name)
		}
		if !w.held && !w.options.FreesSpace { // a checkpoint would wait for the gate
			if err := db.makeRoom(w.ctx, w.table); err != nil {
				return err
			}
		}
	}
	var tx transaction
	for _, w := range writes {
		deletes := len(w.matches) > 0 || w.replacesEarly()
		switch gate := &w.table.gate; {
		case w.held:
		case deletes:
			gate.Lock()
			defer gate.Unlock()
		default:
			gate.RLock()
			defer gate.RUnlock()
		}
		if deletes {
			if err := w.findDeletes(&w.request, w.replacesEarly()); err != nil {
				return err
			}
		}
		if len(w.parts)+len(w.request.deletes) > 0 {
			tx.requests = append(tx.requests, &w.request)
			tx.freesSpace = w.options.FreesSpace && len(writes) == 1
		}
	}
	if len(tx.requests) == 0 {
		return nil
	}
	err := db.submit(&tx)
	for _, w := range writes {
		w.written.Deleted = int64(w.request.deleted) - w.written.Replaced
		w.written.Replaced += int64(w.request.replaced)
		db.committed(&w.request)
	}
	return err
}

// findDeletes does the slow part of a commit before its turn. The caller holds the gate alone.
func (w *Write) findDeletes(r *request, byKey bool) error {
	snapshot := w.db.Snapshot()
	defer snapshot.Release()
	t, err := snapshot.state.find(w.table)
	if err != nil {
		return err
	}
	parts := slices.Clone(t.Parts) // with the rows to delete marked
	for i := range parts {
		parts[i].Deleted = slices.Clone(parts[i].Deleted)
	}
	for _, match := range w.matches {
		matched, err := match(t)
		if err != nil {
			return err
		}
		for i, rows := range matched {
			for word := range rows {
				parts[i].markWord(word, rows[word])
			}
		}
	}
	for i := 0; byKey && i < len(w.parts); i++ {
		replaced, err := w.supersede(parts, &w.parts[i])
		if err != nil {
			return err
		}
		w.written.Replaced += int64(replaced)
	}
	r.deletes = map[*storedPart]bitmap.Bitmap{}
	for i := range parts {
		if rows := parts[i].deletedSince(&t.Parts[i]); rows != nil {
			r.deletes[parts[i].stored] = rows
		}
	}
	return w.interrupted()
}
