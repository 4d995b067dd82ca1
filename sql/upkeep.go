package sql

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"searchd/engine"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/ddl"
)

func (r *run) optimizeTable(ctx context.Context, table *engine.TableView, s *ast.Optimize) error {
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

// expire deletes the rows that are past the table's TTL.
func (r *run) expire(ctx context.Context, name engine.Name, schema *engine.Schema) error {
	if len(schema.TTL) == 0 {
		return nil
	}
	expired, err := ddl.Expired(schema)
	if err != nil {
		return err
	}
	return r.delete(ctx, name, expired)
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
			folded = e.upkeepRound(ctx, logger, folded)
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
		var err error
		next[t.Name] = min(folded[t.Name], rows[i])
		if binder.Folds(t.Schema) && rows[i] > 2*next[t.Name] {
			statement = &ast.Optimize{Table: name}
		} else if len(t.Schema.TTL) > 0 && rows[i] > 0 {
			expiry := &ast.Delete{Table: name}
			expiry.Where, err = ddl.Expired(t.Schema)
			statement = expiry
		}
		var summary Summary
		if statement != nil && err == nil {
			summary, err = e.NewSession("default").Execute(ctx, Request{Statement: statement}, nil)
		}
		if next[t.Name] = max(next[t.Name], int(summary.WrittenRows)); err != nil && ctx.Err() == nil {
			logger.Error("cannot expire or fold rows", "table", t.Name, "error", err)
		}
	}
	return next
}
