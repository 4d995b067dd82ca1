package sql

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"time"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/parallel"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/ddl"
	"searchd/sql/external"
	"searchd/sql/filelog"
)

const (
	fileLogEngine = "FileLog"
	errorMode     = "handle_error_mode"
	pollInterval  = 500 * time.Millisecond
)

// offsetFields are the columns of the hidden table that a FileLog owns. As rows of a table, its offsets are
// committed together with the rows that it delivers.
var offsetFields = []types.Field{{Name: "inode", Type: types.UInt64}, {Name: "bytes", Type: types.UInt64}, {Name: "checksum", Type: types.UInt64}}

func isFileLog(t *engine.TableView) bool {
	return t.Schema.External && t.Schema.Engine.Name == fileLogEngine
}

func (r *run) createFileLog(name engine.Name, s *ast.CreateTable, mode engine.CreateMode) error {
	call, err := binder.ExternalCall(r.env(), s.Engine)
	if err != nil {
		return err
	}
	if len(call.Args) != 2 || len(s.Columns) == 0 || s.AsSelect != nil {
		return errcode.BadArguments.Errorf("FileLog takes a path and a format, and needs a list of columns")
	}
	plain := *s
	plain.TableSettings = nil
	schema, err := ddl.NewExternalSchema(&plain, call, nil)
	if err != nil {
		return err
	}
	schema.Settings = map[string]string{}
	for setting, value := range optionsOf(s.TableSettings) {
		if setting != errorMode || value != "default" && value != "stream" {
			return errcode.BadArguments.Errorf("the one setting of FileLog is %s, which is 'default' or 'stream'", errorMode)
		}
		schema.Settings[setting] = ast.QuoteString(value)
	}
	log, err := r.session.engine.fileLog(schema)
	if err != nil {
		return err
	}
	if err := log.Check(); err != nil {
		return err
	}
	return r.db.CreateTable(name, schema, mode)
}

func (e *Engine) fileLog(schema *engine.Schema) (*filelog.Log, error) {
	call, err := ddl.ExternalEngine(schema)
	if err = cmp.Or(err, checkPlainColumns(schema)); err != nil {
		return nil, err
	}
	path, isPath := call.Args[0].(*ast.Literal)
	format, isFormat := call.Args[1].(*ast.Literal)
	if !isPath || !isFormat {
		return nil, errcode.BadArguments.Errorf("the path and the format of FileLog are strings")
	}
	return &filelog.Log{Root: e.userFiles, Path: path.Str, Format: format.Str, Columns: schema.Fields(), KeepErrors: schema.Settings[errorMode] == "'stream'"}, nil
}

// claim is records that one statement has taken from a FileLog. No other takes any until it ends.
type claim struct {
	filelog.Batch
	offsets engine.Name
}

// claimRecords returns the statement's claim on a FileLog, which Execute settles.
func (r *run) claimRecords(t *engine.TableView, log *filelog.Log) (*claim, error) {
	e := r.session.engine
	offsets, err := r.offsetsTable(t)
	if err != nil {
		return nil, err
	}
	r.shared.Lock()
	defer r.shared.Unlock()
	for _, c := range r.shared.claims {
		if c.offsets == offsets {
			return c, nil
		}
	}
	if _, taken := e.claimed.LoadOrStore(offsets, true); taken {
		return nil, errcode.TooManySimultaneousQueries.Errorf("another statement is reading %s", t.Name)
	}
	c := &claim{offsets: offsets}
	err = parallel.Guard(func() error { // or a panic would leave the log claimed for good
		from, err := r.storedOffsets(offsets)
		if err == nil {
			c.Batch, err = log.Read(from)
		}
		return err
	})
	if err != nil {
		e.claimed.Delete(offsets)
		return nil, err
	}
	r.shared.claims = append(r.shared.claims, c)
	return c, nil
}

// offsetsTable names the table of a FileLog's offsets. One that is new, or was restored without them, gets a name now.
func (r *run) offsetsTable(t *engine.TableView) (name engine.Name, err error) {
	if name = (engine.Name{Database: engine.HiddenDatabase, Table: t.Schema.Detached}); name.Table == "" {
		err = r.db.Alter(r.ctx, t.Name, func(schema *engine.Schema) error {
			name.Table = cmp.Or(schema.Detached, detachedPrefix+rand.Text())
			schema.Detached = name.Table
			return nil
		})
	}
	return name, err
}

func (r *run) storedOffsets(table engine.Name) (filelog.Offsets, error) {
	if _, missing := r.snapshot.Table(table); missing != nil {
		inode := ast.NewIdent("inode")
		schema, err := ddl.NewSchema(&ast.CreateTable{OrderBy: inode, UniqueKey: inode}, offsetFields)
		if err != nil {
			return nil, err
		}
		if err := r.db.CreateTable(table, schema, engine.IfNotExists); err != nil {
			return nil, err
		}
	}
	rows, err := r.session.engine.NewSession("default").collect(r.ctx, Request{Statement: selectAll(tableNamed(table))}, offsetFields)
	offsets := filelog.Offsets{}
	for i, inode := range column.Values[uint64](rows.Columns[0]) {
		offsets[inode] = filelog.Offset{Bytes: column.Values[uint64](rows.Columns[1])[i], Checksum: column.Values[uint64](rows.Columns[2])[i]}
	}
	return offsets, err
}

// commitClaim stores the offsets of a claim, in one commit with the writes.
func (r *run) commitClaim(c *claim, writes ...*engine.Write) error {
	var inodes, bytes, checksums []uint64
	for inode, offset := range c.Moved {
		inodes, bytes, checksums = append(inodes, inode), append(bytes, offset.Bytes), append(checksums, offset.Checksum)
	}
	w, err := r.db.NewWrite(r.ctx, c.offsets, engine.WriteOptions{})
	if err != nil {
		return err
	}
	defer w.Abort()
	err = w.Append(column.Block{Columns: []column.Column{column.VectorOf(inodes...), column.VectorOf(bytes...), column.VectorOf(checksums...)}, Rows: len(inodes)})
	if c.Moved = nil; err == nil {
		_, err = w.Commit(writes...)
	}
	return err
}

// settleClaims ends the claims of a statement. Their records count as delivered unless it failed.
func (r *run) settleClaims(err error) error {
	for _, c := range r.shared.claims {
		if err == nil && len(c.Moved) > 0 {
			err = parallel.Guard(func() error { return r.commitClaim(c) })
		}
		r.session.engine.claimed.Delete(c.offsets)
	}
	return err
}

// fileLogTable reads a FileLog in FROM.
func (o outside) fileLogTable(t *engine.TableView) (external.Table, error) {
	log, err := o.session.engine.fileLog(t.Schema)
	if err != nil {
		return nil, err
	}
	produce := func(_ context.Context, places []int, push func(column.Block) error) error {
		if err := o.checkConsumer(t.Name); err != nil {
			return err
		}
		c, err := o.claimRecords(t, log)
		if err != nil {
			return err
		}
		return pushColumns(c.Rows, places, push)
	}
	header := log.Header()
	return &producer{Description: external.Description{Columns: header, Virtual: len(header) - len(log.Columns)}, produce: produce, log: t.Name}, nil
}

// checkConsumer makes sure that the statement may take records from a FileLog.
func (r *run) checkConsumer(log engine.Name) error {
	switch s := r.Statement.(type) {
	case *delivery:
		if s.log == log {
			return nil
		}
	case *ast.Query:
		switch {
		case r.settings.Readonly != 0:
			return errcode.Readonly.Errorf("reading %s consumes its records, which is not allowed in readonly mode", log)
		case len(r.snapshot.FedBy(log)) > 0:
			return errcode.QueryNotAllowed.Errorf("the records of %s go to its materialized views", log)
		case !r.settings.DirectSelect:
			return errcode.QueryNotAllowed.Errorf("reading %s consumes its records; set stream_like_engine_allow_direct_select = 1 to allow that", log)
		}
		return nil
	}
	return errcode.QueryNotAllowed.Errorf("only a SELECT or its own materialized views may read %s", log)
}

// delivery is the statement that passes one batch of a FileLog to its materialized views.
type delivery struct {
	ast.System
	log   engine.Name
	moved bool
}

func (r *run) deliver(s *delivery) error {
	t, err := r.snapshot.Table(s.log)
	views := r.snapshot.FedBy(s.log)
	if err != nil || !isFileLog(t) || len(views) == 0 {
		return nil //nolint:nilerr // it was dropped meanwhile
	}
	log, err := r.session.engine.fileLog(t.Schema)
	if err != nil {
		return err
	}
	c, err := r.claimRecords(t, log)
	if err != nil || len(c.Moved) == 0 {
		return err
	}
	var all sinks
	defer all.abort()
	for _, view := range views {
		f := &feed{r: r, table: view}
		if f.query, err = binder.ParseQuery(view.Schema.View.Query); err == nil {
			f.target, err = all.open(r.ctx, r, view.Name, nil)
		}
		if err == nil && c.Rows.Rows > 0 {
			err = f.run(s.log, c.Rows)
		}
		if err != nil {
			return errcode.Of(err).Errorf("materialized view %s: %w", view.Name, err)
		}
	}
	s.moved = true
	return r.commitClaim(c, append(all.fed(), all[0].write)...)
}

// followLogs delivers the records of every FileLog that has materialized views.
func (e *Engine) followLogs(ctx context.Context, logger *slog.Logger) {
	failures := map[engine.Name]string{} // so that one that lasts is logged once
	for pause := pollInterval; sleep(ctx, pause) == nil; {
		pause = pollInterval
		err := parallel.Guard(func() error {
			if e.forgetDictionaries(); e.deliverRound(ctx, logger, failures) {
				pause = pollInterval / 50
			}
			return nil
		})
		if err != nil {
			logger.Error("cannot deliver the records of a FileLog", "error", err)
		}
	}
}

// deliverRound delivers a batch of each FileLog in turn, and reports whether any had one.
func (e *Engine) deliverRound(ctx context.Context, logger *slog.Logger, failures map[engine.Name]string) (moved bool) {
	snapshot := e.db.Snapshot()
	var logs []engine.Name
	for _, t := range allTables(snapshot) {
		if isFileLog(t) && len(snapshot.FedBy(t.Name)) > 0 {
			logs = append(logs, t.Name)
		}
	}
	snapshot.Release()
	for _, log := range logs {
		s := &delivery{log: log}
		switch _, err := e.NewSession("default").Execute(ctx, Request{Statement: s}, nil); {
		case err == nil:
			delete(failures, log)
			moved = moved || s.moved
		case ctx.Err() == nil && failures[log] != err.Error():
			failures[log] = err.Error()
			logger.Error("cannot deliver the records of a FileLog", "table", log.String(), "error", err)
		}
	}
	return moved
}
