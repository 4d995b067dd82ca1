package sql

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"searchd/engine"
	"searchd/internal/errcode"
	"searchd/internal/parallel"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/ddl"
)

func (r *run) optimizeTable(ctx context.Context, table *engine.TableView, s *ast.Optimize) error {
	if table.MergesPaused() {
		return errcode.Aborted.Errorf("the merges of table %s are stopped; run SYSTEM START MERGES", table.Name)
	}
	if _, err := inPartition(table.Schema, s.Partition); err != nil {
		return err
	}
	err := r.expire(ctx, table.Name, table.Schema)
	if err == nil && (s.Deduplicate || binder.Folds(table.Schema)) {
		err = r.fold(ctx, table.Name, s)
	}
	if err != nil {
		return err
	}
	return r.db.Optimize(ctx, table.Name, s.Final)
}

func (r *run) system(s *ast.System) error {
	if s.Action == ast.ReloadDictionary || s.Action == ast.ReloadDictionaries {
		return outside{r}.reloadDictionaries(s.Table)
	}
	if s.Action != ast.StopMerges && s.Action != ast.StartMerges {
		return nil
	}
	pause := func(t *engine.TableView) error {
		r.db.PauseMerges(t, s.Action == ast.StopMerges)
		return nil
	}
	if s.Table.Name != "" {
		return r.onRows(s.Table, pause)
	}
	for _, t := range allTables(r.snapshot) {
		_ = pause(t)
	}
	return nil
}

// expire deletes the rows, and resets the values, that are past their TTL. schema only says which TTLs to look for.
func (r *run) expire(ctx context.Context, name engine.Name, schema *engine.Schema) (err error) {
	if len(schema.TTL) > 0 {
		err = r.delete(ctx, name, engine.WriteOptions{}, expiredRows)
	}
	for _, c := range schema.Columns {
		if c.TTL != "" && err == nil {
			err = r.update(ctx, name, staleValues(c.Name))
		}
	}
	return err
}

func expiredRows(schema *engine.Schema) ([]ast.AlterCommand, error) {
	if len(schema.TTL) == 0 {
		return nil, nil
	}
	expired, err := ddl.Expired(schema.TTL)
	return []ast.AlterCommand{{Kind: ast.DeleteWhere, Where: expired}}, err
}

func staleValues(column string) commandsFor {
	return func(schema *engine.Schema) ([]ast.AlterCommand, error) {
		c := schema.Column(column)
		if c == nil || c.TTL == "" {
			return nil, nil
		}
		stale, err := ddl.Stale(*c)
		return []ast.AlterCommand{{Kind: ast.MaterializeTTL, Column: ast.ColumnDef{Name: c.Name}, Where: stale}}, err
	}
}

// fold leaves one row for each key of each partition, by the table's engine, or else drops duplicates.
func (r *run) fold(ctx context.Context, name engine.Name, s *ast.Optimize) error {
	return r.holding(ctx, []engine.Name{name}, func(h *engine.Hold, tables []*engine.TableView) (err error) {
		schema := tables[0].Schema
		key, columns := slices.Concat(schema.PartitionBy, schema.OrderBy), binder.Kept(schema)
		rows := binder.SelectFrom(name, columns)
		if binder.Folds(schema) {
			rows, err = binder.FoldedRows(tables[0], key)
		} else {
			rows.LimitBy, err = oneOfEach(key, s.By, rows.Columns)
		}
		if err == nil {
			rows.Where, err = inPartition(schema, s.Partition)
		}
		if err != nil {
			return err
		}
		w := h.NewWrite(ctx, tables[0], r.writeOptions())
		defer w.Abort()
		w.DeleteWhere(r.matcher(rows.Where))
		return r.commit(w, r.copyRows(w, columnNames(columns), rows))
	})
}

// oneOfEach keeps a row for each value of the key and the named columns, or of all if none is named.
func oneOfEach(key, names []string, all []ast.Expr) (*ast.LimitBy, error) {
	if names == nil {
		return &ast.LimitBy{Limit: ast.NewUint(1), By: all}, nil
	}
	by, err := binder.ParseAll(key)
	for _, name := range names {
		by = append(by, ast.NewIdent(name))
	}
	return &ast.LimitBy{Limit: ast.NewUint(1), By: by}, err
}

const upkeepInterval = time.Minute

// keepUp applies TTLs and folds tables, which take SQL and so are beyond the storage engine's merges.
func (e *Engine) keepUp(ctx context.Context, logger *slog.Logger) {
	tick := time.NewTicker(upkeepInterval)
	defer tick.Stop()
	for folded := map[engine.Name]int{}; ; {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			if err := parallel.Guard(func() error { folded = e.upkeepRound(ctx, logger, folded); return nil }); err != nil {
				logger.Error("cannot expire or fold rows", "error", err)
			}
		}
	}
}

// upkeepRound takes and returns how many rows each table had when it was last folded. It is folded
// again at twice that, so the work stays in proportion to what is inserted.
func (e *Engine) upkeepRound(ctx context.Context, logger *slog.Logger, folded map[engine.Name]int) map[engine.Name]int {
	snapshot := e.db.Snapshot()
	tables := allTables(snapshot)
	rows := make([]int, len(tables))
	for i, t := range tables {
		rows[i] = t.Rows()
	}
	snapshot.Release()
	next := map[engine.Name]int{}
	for i, t := range tables {
		name := ast.TableName{Database: t.Name.Database, Name: t.Name.Table}
		var statement ast.Statement
		next[t.Name] = min(folded[t.Name], rows[i])
		switch {
		case t.MergesPaused():
			continue
		case binder.Folds(t.Schema) && rows[i] > 2*next[t.Name]:
			statement = &ast.Optimize{Table: name}
		case ddl.HasTTL(t.Schema) && rows[i] > 0:
			statement = &ast.Alter{Table: name, Commands: []ast.AlterCommand{{Kind: ast.MaterializeTTL}}}
		default:
			continue
		}
		summary, err := e.NewSession("default").Execute(ctx, Request{Statement: statement}, nil)
		if next[t.Name] = max(next[t.Name], int(summary.WrittenRows)); err != nil && ctx.Err() == nil {
			logger.Error("cannot expire or fold rows", "table", t.Name, "error", err)
		}
	}
	return next
}
