package sql

import (
	"context"
	"errors"
	"slices"

	"searchd/engine"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/ddl"
	"searchd/sql/plan"
)

func (r *run) create(ctx context.Context, s *ast.CreateTable) error {
	if s.Object == ast.TemporaryTable {
		return r.createTemporary(ctx, s)
	}
	name := new(binder.Tables).Locate(s.Table, r.session.Database)
	if err := checkChangeable(name.Database); err != nil {
		return err
	}
	return r.createTable(ctx, name, s)
}

func (r *run) createTable(ctx context.Context, name engine.Name, s *ast.CreateTable) error {
	mode := engine.FailIfExists
	if s.IfNotExists {
		if _, err := r.snapshot.Table(name); err == nil {
			return nil
		}
		mode = engine.IfNotExists
	} else if s.OrReplace {
		mode = engine.OrReplace
		defer r.session.engine.sweepHidden(detachedPrefix)
	}
	if s.Object == ast.View || s.Object == ast.MaterializedView {
		return r.createView(ctx, name, s, mode)
	}
	if s.AsTable != nil {
		model, err := r.snapshot.Resolve(r.fullName(*s.AsTable))
		if err != nil {
			return err
		}
		if s, err = ddl.Like(s, model); err != nil {
			return err
		}
	}
	if s.Engine != nil && s.Engine.Name == fileLogEngine {
		return r.createFileLog(name, s, mode)
	}
	if s.Engine != nil && r.session.engine.sources.Engine(s.Engine.Name) != nil {
		return outside{r}.createTable(ctx, name, s, mode)
	}
	if s.AsSelect != nil {
		return r.createFromQuery(ctx, name, s, mode)
	}
	schema, err := ddl.NewSchema(s, nil)
	if err == nil && (schema.Engine.Name == engine.MergeEngine || schema.Engine.Name == engine.AliasEngine) {
		err = r.link(name, schema, s.Engine)
	}
	if err != nil {
		return err
	}
	return r.db.CreateTable(name, schema, mode)
}

// link points an Alias or a Merge at its tables.
func (r *run) link(name engine.Name, schema *engine.Schema, call *ast.Call) error {
	env := r.env()
	env.Database = name.Database
	args, err := binder.TableArguments(env, call)
	if err != nil {
		return err
	}
	if call.Name == engine.AliasEngine {
		if schema.Target = (engine.Name{Database: args[0], Table: args[1]}); len(schema.Columns) > 0 || schema.Target == name {
			return errcode.BadArguments.Errorf("an Alias has no columns of its own, and needs another table for its target")
		}
		_, err = r.snapshot.Resolve(schema.Target)
		return err
	}
	schema.Engine.Args = args[:]
	q, err := binder.Query(env, selectAll(&ast.TableFunction{Call: ast.NewCall("merge", ast.NewString(args[0]), ast.NewString(args[1]))}))
	switch {
	case len(schema.Columns) > 0 && errors.Is(err, errcode.CannotExtractTableStructure):
		return nil // its tables may come later
	case len(schema.Columns) == 0 && err == nil:
		schema.Columns = ddl.Columns(q.Header)
	}
	return err
}

func selectAll(from ast.Source) *ast.Query {
	return ast.NewQuery(&ast.Select{Columns: []ast.Expr{&ast.Star{}}, From: from})
}

func (r *run) createFromQuery(ctx context.Context, name engine.Name, s *ast.CreateTable, mode engine.CreateMode) error {
	q, err := r.planResult(s.AsSelect)
	if err != nil {
		return err
	}
	schema, err := ddl.NewSchema(s, q.Header)
	switch {
	case err != nil:
		return err
	case schema.Engine.Name == engine.MergeEngine || schema.Engine.Name == engine.AliasEngine:
		return errcode.BadArguments.Errorf("a table of the engine %s cannot be created AS SELECT", schema.Engine.Name)
	case s.Empty || schema.Engine.Name == engine.NullEngine:
		return r.db.CreateTable(name, schema, mode)
	}
	return r.createFilled(ctx, name, schema, mode, nil, q)
}

// createFilled makes a table and its rows in one commit, so a failure leaves what was there before.
func (r *run) createFilled(ctx context.Context, name engine.Name, schema *engine.Schema, mode engine.CreateMode, names []string, q *plan.Query) error {
	w, err := r.db.NewTableWrite(ctx, name, schema, mode, r.writeOptions())
	if err != nil {
		return err
	}
	defer w.Abort()
	to, err := newSink(name, w)
	if err != nil {
		return err
	}
	return r.commit(w, r.appendQuery(to, names, q))
}

func (r *run) createView(ctx context.Context, name engine.Name, s *ast.CreateTable, mode engine.CreateMode) error {
	view, header, err := r.defineView(s.AsSelect, s.Object == ast.MaterializedView)
	if err != nil {
		return err
	}
	schema, err := ddl.NewSchema(s, header)
	if err != nil {
		return err
	}
	switch schema.View = view; {
	case s.Object == ast.View:
		schema.Engine.Name = engine.ViewEngine
	case s.To != nil && s.Populate:
		return errcode.SyntaxError.Errorf("a materialized view cannot have both TO and POPULATE")
	case s.To != nil:
		schema.Target = new(binder.Tables).Locate(*s.To, r.session.Database)
		err = r.checkTarget(name, schema, header)
	default:
		err = r.checkTarget(name, schema, header)
	}
	if err != nil {
		return err
	}
	if !s.Populate || schema.Engine.Name == engine.NullEngine {
		return r.db.CreateTable(name, schema, mode)
	}
	q, err := r.plan(s.AsSelect)
	if err != nil {
		return err
	}
	return r.createFilled(ctx, name, schema, mode, types.Names(header), q)
}

// defineView checks a view's query, and returns its columns. A view with parameters has none.
func (r *run) defineView(query *ast.Query, materialized bool) (view engine.View, header []types.Field, err error) {
	view = engine.View{Query: ast.Format(query), Database: r.session.Database}
	q, err := r.bind(func(env *binder.Env) (*plan.Query, error) {
		env.Params, env.Temporary, env.Attached = nil, nil, nil
		return binder.Query(env, query)
	})
	switch {
	case errors.Is(err, errcode.UnknownQueryParameter) && !materialized:
		return view, nil, nil
	case err != nil || !materialized:
		return view, headerOf(q), err
	}
	node := q.Root
	for len(node.Inputs()) > 0 {
		node = *node.Inputs()[0]
	}
	if leaf, ok := node.(*plan.External); ok {
		if table, ok := leaf.Table.(*producer); ok && table.log != (engine.Name{}) {
			view.Source = table.log
			return view, q.Header, nil
		}
	}
	scan, ok := node.(*plan.Scan)
	if !ok {
		return view, nil, errcode.IncorrectQuery.Errorf("the first thing that a materialized view reads must be a stored table")
	}
	view.Source = scan.Table.Name
	return view, q.Header, nil
}

func headerOf(q *plan.Query) []types.Field {
	if q == nil {
		return nil
	}
	return q.Header
}

// checkTarget makes sure that a materialized view can store what its query gives.
func (r *run) checkTarget(name engine.Name, view *engine.Schema, header []types.Field) error {
	schema := view
	if view.Target != (engine.Name{}) {
		target, err := r.snapshot.Resolve(view.Target)
		if err != nil {
			return err
		}
		name, schema = target.Name, target.Schema
	}
	if !schema.HasRows() || schema.Engine.Name == engine.AliasEngine {
		return cannotWrite(name, schema)
	}
	if r.feeds(name, view.View.Source, nil) {
		return errcode.BadArguments.Errorf("the materialized view would feed table %s, which it reads", view.View.Source)
	}
	_, err := r.newShaper(schema, types.Names(header), header, convert.New)
	return err
}

// feeds reports whether rows inserted into one table reach another.
func (r *run) feeds(from, to engine.Name, path []engine.Name) bool {
	return from == to || !slices.Contains(path, from) && slices.ContainsFunc(r.snapshot.FedBy(from), func(view *engine.TableView) bool {
		target, err := r.snapshot.Resolve(view.Name)
		return err == nil && r.feeds(target.Name, to, append(path, from))
	})
}
