package sql

import (
	"context"
	"slices"
	"time"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/external"
	"searchd/sql/plan"
)

// streamInterval is how often a stream looks for a new version of its table.
const streamInterval = 20 * time.Millisecond

// Flusher is an Output that holds rows back. Flush is called after each block of a stream.
type Flusher interface{ Flush() }

// positionFields place a row of a stream. The low half of _block_offset is the row's rank among those that one
// commit left in one partition, and the high half is how many those are, so that a cursor can allow for later deletes.
var positionFields = []types.Field{{Name: "_block_number", Type: types.UInt64}, {Name: "_partition_id", Type: types.String}, {Name: "_block_offset", Type: types.UInt64}}

// tableStream follows a table from commit to commit.
type tableStream struct {
	session *Session
	name    engine.Name
	schema  *engine.Schema
	columns []types.Field
	cursor  map[string]ast.Position
}

// Stream implements binder.Outside.
func (o outside) Stream(t *engine.TableView, clause *ast.Stream) (*binder.External, error) {
	switch {
	case !o.settings.StreamingQueries:
		return nil, errcode.QueryNotAllowed.Errorf("a query with STREAM does not end by itself; set enable_streaming_queries = 1 to allow it")
	case !t.Schema.HasRows() || binder.Folds(t.Schema):
		return nil, errcode.NotImplemented.Errorf("STREAM is not supported by the engine of table %s", t.Name)
	}
	s := &tableStream{session: o.session.engine.NewSession(o.session.User), name: t.Name, schema: t.Schema, cursor: map[string]ast.Position{}}
	own := &s.session.Settings
	own.MaxThreads, own.MaxMemoryUsage, own.MaxBytesBeforeExternalSort = o.settings.MaxThreads, o.settings.MaxMemoryUsage, o.settings.MaxBytesBeforeExternalSort
	for _, at := range clause.Cursor {
		s.cursor[at.Partition] = at
	}
	var hidden []types.Field
	for _, c := range t.Schema.Columns {
		switch field := (types.Field{Name: c.Name, Type: c.Type}); {
		case slices.ContainsFunc(positionFields, func(f types.Field) bool { return f.Name == c.Name }):
			return nil, errcode.NotImplemented.Errorf("STREAM is not supported by a table with a column %s", c.Name)
		case c.Kind == engine.Ordinary:
			s.columns = append(s.columns, field)
		case c.Kind != engine.Ephemeral:
			hidden = append(hidden, field)
		}
	}
	s.columns = append(s.columns, hidden...)
	description := external.Description{Columns: slices.Concat(s.columns, positionFields), Virtual: len(hidden) + len(positionFields)}
	o.shared.streaming.Store(true)
	return o.described("stream of "+t.Name.String(), &producer{Description: description, produce: s.follow, endless: true}, nil)
}

func (s *tableStream) follow(ctx context.Context, places []int, push func(column.Block) error) error {
	var seen *engine.TableView
	for next := uint64(0); ; {
		snapshot := s.session.engine.db.Snapshot()
		t, err := snapshot.Table(s.name)
		if err == nil && t.Schema != s.schema {
			err = errcode.Aborted.Errorf("table %s was altered or replaced during the stream", s.name)
		}
		if err == nil && t != seen {
			next, err = s.round(ctx, snapshot, next, places, push)
		}
		if snapshot.Release(); err == nil {
			seen, err = t, sleep(ctx, streamInterval)
		}
		if err != nil {
			return err
		}
	}
}

// round pushes the rows of the commits from first on, and returns the first that is yet to come.
func (s *tableStream) round(ctx context.Context, snapshot *engine.Snapshot, first uint64, places []int, push func(column.Block) error) (uint64, error) {
	group := identifiers(types.Names(positionFields[:2]))
	rows := ast.Select{From: tableNamed(s.name), Where: ast.NewCall("greaterOrEquals", group[0], ast.NewUint(first)), OrderBy: []ast.Order{{Expr: group[0]}, {Expr: group[1]}}}
	sizes := rows
	sizes.Columns, sizes.GroupBy = []ast.Expr{group[0], group[1], ast.NewCall("count")}, group
	groups, err := s.session.collect(ctx, Request{Statement: ast.NewQuery(&sizes), Snapshot: snapshot}, positionFields)
	if err != nil || groups.Rows == 0 {
		return first, err
	}
	keys, err := binder.ParseAll(s.schema.OrderBy)
	if err != nil {
		return first, err
	}
	for _, key := range append(keys, ast.NewIdent(binder.AddressColumn)) { // an order that merges keep
		rows.OrderBy = append(rows.OrderBy, ast.Order{Expr: key})
	}
	for place, c := range s.columns {
		if rows.Columns = append(rows.Columns, ast.NewUint(0)); slices.Contains(places, place) {
			rows.Columns[place] = ast.NewIdent(c.Name)
		}
	}
	rows.Columns = append(rows.Columns, group...)

	commits, counts := column.Values[uint64](groups.Columns[0]), column.Values[uint64](groups.Columns[2])
	var at int
	var rank, skipped uint64
	_, err = s.session.Execute(ctx, Request{Statement: ast.NewQuery(&rows), Snapshot: snapshot}, blockFunc(func(block column.Block) error {
		var kept []uint32
		var offsets []uint64
		for row := range uint32(block.Rows) {
			if rank == 0 {
				skipped = s.alreadySeen(string(groups.Columns[1].(*column.Strings).At(at)), commits[at], counts[at])
			}
			if rank >= skipped {
				kept, offsets = append(kept, row), append(offsets, counts[at]<<32|rank)
			}
			if rank++; rank == counts[at] {
				at, rank = at+1, 0
			}
		}
		block = block.Take(kept).Clone()
		block.Columns = append(block.Columns, column.VectorOf(offsets...))
		return pushColumns(block, places, push)
	}))
	return commits[len(commits)-1] + 1, err
}

// alreadySeen returns how many of the first rows of a commit the cursor has passed. Rows deleted
// since are taken to be among those, so that a row may come twice but is never skipped.
func (s *tableStream) alreadySeen(partition string, commit, rows uint64) uint64 {
	at, ok := s.cursor[partition]
	switch {
	case !ok || commit > at.Block:
		return 0
	case commit < at.Block:
		return rows
	}
	passed, deleted := uint64(uint32(at.Offset))+1, max(at.Offset>>32, rows)-rows
	return passed - min(passed, deleted)
}

// isEndless reports whether a node yields rows for ever, and refuses a step that would wait for their end.
func isEndless(node plan.Node) (endless bool, _ error) {
	for _, input := range node.Inputs() {
		own, err := isEndless(*input)
		if endless = endless || own; err != nil {
			return false, err
		}
	}
	switch node := node.(type) {
	case *plan.External:
		table, ok := node.Table.(*producer)
		return ok && table.endless, nil
	case *plan.Limit:
		return endless && node.Count == plan.NoLimit, nil
	case *plan.Project, *plan.Filter, *plan.ArrayJoin, *plan.LimitBy:
		return endless, nil
	}
	if endless {
		return false, errcode.NotImplemented.Errorf("a stream can be filtered, computed on and limited; to group, sort or join it, first give it a LIMIT in a subquery")
	}
	return false, nil
}

// checkStreams refuses a query that would wait for the end of a stream. Only a result may be endless.
func (r *run) checkStreams(q *plan.Query, isResult bool) error {
	if !r.shared.streaming.Load() {
		return nil
	}
	endless, err := isEndless(q.Root)
	if endless && !isResult {
		return errcode.NotImplemented.Errorf("a stream needs a LIMIT here, since it has no end")
	}
	return err
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
