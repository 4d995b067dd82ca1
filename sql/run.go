package sql

import (
	"context"
	"maps"
	"strings"
	"sync"
	"sync/atomic"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/executor"
	"searchd/sql/optimizer"
	"searchd/sql/plan"
	"searchd/sql/settings"
	"searchd/sql/system"
)

// run is the state of one statement.
type run struct {
	Request
	session   *Session
	db        *engine.DB
	snapshot  *engine.Snapshot
	settings  settings.Settings
	execution *executor.Execution
	ctx       context.Context
	out       Output
	summary   Summary
	secrets   *secrets
	shared    *shared
}

// shared is what the copies of a run, and its workers, have in common.
type shared struct {
	dictionaries sync.Map // from each that was read to its contents
	streaming    atomic.Bool

	sync.Mutex
	claims []*claim
}

func (r *run) execute(ctx context.Context) error {
	switch s := r.Statement.(type) {
	case *ast.Query:
		return r.query(s)
	case *ast.Explain:
		return r.explain(s)
	case *ast.CreateHypothetical:
		return r.createHypothetical(s)
	case *ast.DropHypothetical:
		return r.dropHypothetical(s)
	case *ast.ShowTables:
		return r.showTables(s)
	case *ast.ShowDatabases:
		return r.showNames("databases", ast.NewBool(true), s.ShowFilter)
	case *ast.ShowCreate:
		return r.showCreate(s.Table)
	case *ast.Describe:
		return r.describe(s.Source)
	case *ast.Exists:
		return r.exists(s)
	case *ast.Check:
		return r.check(ctx, s)
	case *ast.Kill:
		return r.kill(s)
	case *ast.Set:
		return r.set(s.Changes)
	case *ast.Use:
		return r.use(s.Database)
	}
	if r.settings.Readonly != 0 {
		return errcode.Readonly.Errorf("cannot change data or tables in readonly mode, which HTTP GET implies")
	}
	if err := r.confineZone(); err != nil {
		return err
	}
	return r.write(ctx)
}

func (r *run) env() *binder.Env {
	return &binder.Env{
		Snapshot: r.snapshot,
		Database: r.session.Database,
		Settings: &r.settings,
		Params:   r.session.paramsFor(r.Request),
		User:     r.session.User,
		Tables:   binder.Tables{Temporary: r.session.temporary, Attached: r.Attached, Serials: r.serials(), Outside: outside{r}},
		System: func(table string) ([]types.Field, column.Block, error) {
			return system.Read(table, system.Context{
				Snapshot: r.snapshot, Defined: outside{r}, Sources: r.session.engine.sources, Settings: &r.settings,
				Hypothetical: r.session.hypothetical, Activity: visibleActivity{r.session}, Server: r.session.engine.State, Merges: r.db.Merges,
			})
		},
		Subquery: func(q *plan.Query) (column.Block, error) {
			if err := r.checkStreams(q, false); err != nil {
				return column.Block{}, err
			}
			if err := r.optimize(q); err != nil {
				return column.Block{}, err
			}
			return r.execution.Collect(q.Root)
		},
	}
}

func (r *run) serials() binder.Serials {
	if r.settings.Readonly != 0 {
		return nil
	}
	return r.db
}

// bind tries again with virtual columns if a name is unknown without them.
func (r *run) bind(bind func(*binder.Env) (*plan.Query, error)) (*plan.Query, error) {
	q, err := bind(r.env())
	if err != nil && errcode.Of(err) == errcode.UnknownIdentifier {
		env := r.env()
		env.Virtual = true
		return bind(env)
	}
	return q, err
}

func (r *run) plan(query *ast.Query) (*plan.Query, error) { return r.planLimited(query, 0, 0) }

// planResult is plan for a query that the user wrote.
func (r *run) planResult(query *ast.Query) (*plan.Query, error) {
	return r.planLimited(query, r.settings.Offset, r.settings.Limit)
}

func (r *run) planLimited(query *ast.Query, offset, limit int64) (*plan.Query, error) {
	q, err := r.bind(func(env *binder.Env) (*plan.Query, error) { return binder.Query(env, query) })
	if err != nil {
		return nil, err
	}
	binder.LimitResult(q, uint64(offset), uint64(limit))
	_, isResult := r.Statement.(*ast.Query)
	if err := r.checkStreams(q, isResult); err != nil {
		return nil, err
	}
	return q, r.optimize(q)
}

func (r *run) optimize(q *plan.Query) error {
	if err := damageIn(q); err != nil {
		return err
	}
	q.Context = r.ctx
	return optimizer.Optimize(q, &r.settings)
}

func (r *run) query(query *ast.Query) error {
	q, err := r.Repeat.planFor(r, query)
	if err != nil {
		return err
	}
	if err := r.out.Start(q.Header); err != nil {
		return err
	}
	r.summary.HasLimit = r.execution.CountBeforeLimit(q.Root)
	if err = r.execution.Run(q.Root, r.emit); err == nil && q.HasTotals {
		r.summary.Totals, err = r.execution.Totals(q.Root)
	}
	return err
}

func (r *run) emit(block column.Block) error {
	r.summary.ResultRows += int64(block.Rows)
	r.summary.ResultBytes += int64(block.Size())
	if limit := r.settings.MaxResultRows; limit > 0 && r.summary.ResultRows > limit {
		return errcode.TooManyRowsOrBytes.Errorf("the result has more rows than max_result_rows, %d", limit)
	}
	if out, ok := r.out.(Flusher); ok && r.shared.streaming.Load() {
		defer out.Flush()
	}
	return r.out.Write(block)
}

// answer sends a whole result.
func (r *run) answer(header []types.Field, block column.Block) error {
	if err := r.out.Start(header); err != nil {
		return err
	}
	return r.emit(block)
}

func (r *run) set(changes []ast.Setting) error {
	params := map[string]string{}
	maps.Copy(params, r.session.Params)
	var others []ast.Setting
	for _, change := range changes {
		name, isParam := strings.CutPrefix(change.Name, "param_")
		switch value, isLiteral := change.Value.(*ast.Literal); {
		case !isParam:
			others = append(others, change)
		case !isLiteral:
			return errcode.BadQueryParameter.Errorf("the value of %s must be a literal", change.Name)
		case value.Kind == ast.StringLiteral:
			params[name] = value.Str
		case value.Kind == ast.NullLiteral:
			params[name] = `\N`
		default:
			params[name] = ast.Format(value)
		}
	}
	// The request's settings go first, because they may be readonly where the session's are not.
	for _, target := range []*settings.Settings{&r.settings, &r.session.Settings} {
		if err := binder.ApplySettings(target, others, r.session.paramsFor(r.Request)); err != nil {
			return err
		}
	}
	r.session.Params = params
	return nil
}

func (r *run) use(database string) error {
	if err := r.checkDatabase(database); err != nil {
		return err
	}
	r.session.Database = strings.Clone(database)
	return nil
}

func (r *run) checkDatabase(database string) error {
	if !isBuiltIn(database) && !r.snapshot.HasDatabase(database) {
		return errcode.UnknownDatabase.Errorf("database %s does not exist", ast.QuoteIdent(database))
	}
	return nil
}

func (r *run) fullName(table ast.TableName) engine.Name {
	return (&binder.Tables{Temporary: r.session.temporary}).Locate(table, r.session.Database)
}
