package sql

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"searchd/engine/column"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/system"
)

// processes lists the running statements that have an ID.
type processes struct {
	sync.Mutex
	running map[*system.Process]context.CancelCauseFunc
}

// enter lists a statement until leave is called, and returns the context that KILL QUERY cancels.
func (p *processes) enter(ctx context.Context, process *system.Process) (_ context.Context, leave func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	p.Lock()
	defer p.Unlock()
	if p.running == nil {
		p.running = map[*system.Process]context.CancelCauseFunc{}
	}
	p.running[process] = cancel
	return ctx, func() {
		p.Lock()
		defer p.Unlock()
		delete(p.running, process)
		cancel(nil)
	}
}

func (p *processes) list() []*system.Process {
	p.Lock()
	defer p.Unlock()
	return slices.Collect(maps.Keys(p.running))
}

func (p *processes) cancel(id, user string) {
	p.Lock()
	defer p.Unlock()
	for process, cancel := range p.running {
		if process.ID == id && process.User == user {
			cancel(errcode.QueryWasCancelled.Errorf("the statement was cancelled by KILL QUERY"))
		}
	}
}

func (r *run) process(started time.Time) *system.Process {
	return &system.Process{ID: r.ID, User: r.session.User, Database: r.session.Database, Text: r.Text, Statement: r.Statement, Started: started}
}

// kill cancels the matching statements. In readonly mode those are only the user's own.
func (r *run) kill(s *ast.Kill) error {
	id, user := ast.NewIdent("query_id"), ast.NewIdent("user")
	where, status := ast.NewCall("and", s.Where, ast.NewCall("notEquals", id, ast.NewString(r.ID))), "waiting"
	if r.settings.Readonly != 0 {
		where.Args = append(where.Args, ast.NewCall("equals", user, ast.NewString(r.session.User)))
	}
	if s.Test {
		status = "unknown_status"
	}
	q, err := r.plan(ast.NewQuery(&ast.Select{
		Columns: []ast.Expr{&ast.Aliased{Expr: ast.NewString(status), Name: "kill_status"}, id, user, ast.NewIdent("query")},
		From:    &ast.Table{TableName: ast.TableName{Database: system.Database, Name: "processes"}},
		Where:   where,
	}))
	if err != nil {
		return err
	}
	found, err := r.execution.Collect(q.Root)
	if err != nil {
		return err
	}
	ids, users := column.Flatten(found.Columns[1]).(*column.Strings), column.Flatten(found.Columns[2]).(*column.Strings)
	for i := 0; i < found.Rows && !s.Test; i++ {
		r.session.engine.processes.cancel(string(ids.At(i)), string(users.At(i)))
	}
	return r.answer(q.Header, found)
}
