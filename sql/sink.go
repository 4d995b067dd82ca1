package sql

import (
	"context"
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/ddl"
	"searchd/sql/plan"
)

// sink takes blocks of all the columns of a table.
type sink struct {
	name        engine.Name
	write       *engine.Write
	constraints ddl.Constraints
	views       []*feed
	rows        int
	external    *externalSink // in place of write
}

func newSink(name engine.Name, w *engine.Write) (*sink, error) {
	constraints, err := ddl.CompileConstraints(w.Schema())
	return &sink{name: name, write: w, constraints: constraints}, err
}

func (s *sink) schema() *engine.Schema {
	if s.external != nil {
		return s.external.schema
	}
	return s.write.Schema()
}

func (s *sink) append(block column.Block) error {
	if err := s.constraints.Check(block, s.rows); err != nil || block.Rows == 0 {
		return err
	}
	if s.rows += block.Rows; s.external != nil {
		return s.external.push(block)
	}
	for _, view := range s.views {
		if err := view.run(s.name, block); err != nil {
			return errcode.Of(err).Errorf("materialized view %s: %w", view.table.Name, err)
		}
	}
	if s.schema().Engine.Name == engine.NullEngine {
		return nil
	}
	stored := column.Block{Columns: slices.Clone(block.Columns), Rows: block.Rows}
	for i, c := range s.schema().Columns {
		if c.Kind == engine.Alias || c.Kind == engine.Ephemeral {
			stored.Columns[i] = column.Defaults(c.Type, block.Rows)
		}
	}
	return s.write.Append(stored)
}

// feed is a materialized view during one INSERT.
type feed struct {
	r      *run
	table  *engine.TableView
	query  *ast.Query
	target *sink
}

func (f *feed) run(source engine.Name, block column.Block) error {
	r := *f.r // the INSERT's own execution is in the middle of a query
	r.settings.SessionTimezone = nil
	r.execution = r.session.engine.newExecution(r.ctx, &r.settings)
	defer r.execution.Close()
	q, err := r.bind(func(env *binder.Env) (*plan.Query, error) {
		env.Database, env.Params, env.Temporary, env.Attached = f.table.Schema.View.Database, nil, nil, nil
		env.Inserted = &binder.Inserted{Table: source, Block: block}
		return binder.Query(env, f.query)
	})
	if err == nil {
		err = r.optimize(q)
	}
	if err != nil {
		return err
	}
	return r.appendQuery(f.target, types.Names(q.Header), q)
}

// sinks are the tables that one INSERT reaches, the one that it names first.
type sinks []*sink

// open returns the sink of a table, with those of all that it feeds. path is the tables that lead to it.
func (all *sinks) open(ctx context.Context, r *run, name engine.Name, path []engine.Name) (*sink, error) {
	table, err := r.snapshot.Resolve(name)
	switch {
	case err != nil:
		return nil, err
	case !table.Schema.HasRows():
		return nil, cannotWrite(table.Name, table.Schema)
	case slices.Contains(path, table.Name):
		return nil, errcode.BadArguments.Errorf("materialized views lead from table %s back to it", table.Name)
	}
	if i := slices.IndexFunc(*all, func(s *sink) bool { return s.name == table.Name }); i >= 0 {
		return (*all)[i], nil
	}
	options := r.writeOptions()
	options.Carry = r.carry
	w, err := r.db.NewWrite(ctx, table.Name, options)
	if err != nil {
		return nil, err
	}
	s, err := newSink(table.Name, w)
	*all = append(*all, s)
	for _, view := range r.snapshot.FedBy(table.Name) {
		f := &feed{r: r, table: view}
		if s.views = append(s.views, f); err == nil && w.Schema() != table.Schema {
			err = engine.ChangedMeanwhile(table.Name)
		}
		if err == nil {
			f.query, err = binder.ParseQuery(view.Schema.View.Query)
		}
		if err == nil {
			f.target, err = all.open(ctx, r, view.Name, append(path, table.Name))
		}
	}
	return s, err
}

func (all *sinks) abort() {
	for _, s := range *all {
		s.write.Abort()
	}
}

// fed returns the writes other than the first.
func (all *sinks) fed() (writes []*engine.Write) {
	for _, s := range (*all)[1:] {
		writes = append(writes, s.write)
	}
	return writes
}

func cannotWrite(name engine.Name, schema *engine.Schema) error {
	return errcode.NotImplemented.Errorf("table %s cannot be written to, as its engine is %s", name, ddl.EngineName(schema))
}
