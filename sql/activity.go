package sql

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"searchd/internal/errcode"
	"searchd/internal/parallel"
	"searchd/sql/ast"
	"searchd/sql/executor"
	"searchd/sql/system"
)

const (
	// DefaultMaxQueries is how many processes may run at a time unless Options says otherwise.
	DefaultMaxQueries = 1000

	queryLogRows = 10_000
	// loggedBytes is the most that the log keeps of a text, so that ending a statement costs one small copy.
	loggedBytes = 2048
)

// activity holds the processes that are running, and the last ones that have ended.
type activity struct {
	logger *slog.Logger
	limit  int // of running processes

	mu      sync.Mutex
	running map[*Process]struct{}
	log     []system.Process // a ring, in which the entry at ended%queryLogRows is the oldest
	ended   int
	total   system.Work
}

// Process is a row of system.processes. The statements that run under its context count as its work.
type Process struct {
	activity *activity
	cancel   context.CancelCauseFunc

	// These are guarded by the mutex of activity.
	state      system.Process
	executions []*executor.Execution
}

type processKey struct{}

// Begin lists a process until its End is called, and returns the context that KILL QUERY cancels.
// It fails at once if too many are running.
func (e *Engine) Begin(ctx context.Context, id, user, database, text string) (context.Context, *Process, error) {
	return e.activity.begin(ctx, system.Process{ID: id, User: user, Database: database, Text: text}, false)
}

func (a *activity) begin(ctx context.Context, state system.Process, isUrgent bool) (context.Context, *Process, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.running) >= a.limit && !isUrgent {
		return nil, nil, errcode.TooManySimultaneousQueries.Errorf("the server is at its limit of %d queries at a time: try again shortly", a.limit)
	}
	parallel.Enter()
	state.Started = time.Now()
	p := &Process{activity: a, state: state}
	ctx, p.cancel = context.WithCancelCause(ctx)
	a.running[p] = struct{}{}
	return context.WithValue(ctx, processKey{}, p), p, nil
}

// relievesLoad reports whether a statement is one that an operator needs most when the server is full.
func relievesLoad(statement ast.Statement) bool {
	switch s := statement.(type) {
	case *ast.Kill:
		return true
	case *ast.Query:
		if len(s.Selects) == 1 {
			table, ok := s.Selects[0].From.(*ast.Table)
			return ok && table.TableName == ast.TableName{Database: "system", Name: "processes"}
		}
	}
	return false
}

// End moves the process to system.query_log.
func (p *Process) End(err error) {
	a := p.activity
	p.cancel(nil)
	parallel.Leave()
	a.mu.Lock()
	entry := p.now()
	// The copies let go of the request, which these strings may be a part of.
	entry.ID, entry.Database, entry.Text = head(entry.ID), head(entry.Database), head(entry.Text)
	if err != nil {
		entry.ErrorCode, entry.Error = errcode.Of(err), head(err.Error())
	}
	delete(a.running, p)
	if len(a.log) < queryLogRows {
		a.log = append(a.log, entry)
	} else {
		a.log[a.ended%queryLogRows] = entry
	}
	a.ended++
	a.total.Add(entry.Work)
	a.mu.Unlock()

	if ctx := context.Background(); a.logger.Enabled(ctx, slog.LevelDebug) {
		a.logger.DebugContext(ctx, "query", "id", entry.ID, "user", entry.User, "query", entry.Query(), "seconds", entry.Elapsed.Seconds(),
			"read_rows", entry.ReadRows, "written_rows", entry.WrittenRows, "code", entry.ErrorCode.Name)
	}
}

func head(text string) string {
	if len(text) > loggedBytes {
		return strings.ToValidUTF8(text[:loggedBytes], "") + "…"
	}
	return strings.Clone(text)
}

func (p *Process) now() system.Process {
	state := p.state
	state.Elapsed = time.Since(state.Started)
	for _, execution := range p.executions {
		state.Add(Summary{Stats: execution.Stats()}.work())
	}
	return state
}

func (s Summary) work() system.Work {
	return system.Work{
		ReadRows: s.ReadRows, ReadBytes: s.ReadBytes, WrittenRows: s.WrittenRows, WrittenBytes: s.WrittenBytes,
		ResultRows: s.ResultRows, PeakMemory: s.PeakMemory,
	}
}

// credit makes the run's work that of the process of its context, if there is one. done is called once the summary is final.
func (r *run) credit() (done func()) {
	p, ok := r.ctx.Value(processKey{}).(*Process)
	if !ok {
		return func() {}
	}
	p.activity.mu.Lock()
	defer p.activity.mu.Unlock()
	p.executions = append(p.executions, r.execution)
	return func() {
		p.activity.mu.Lock()
		defer p.activity.mu.Unlock()
		p.executions = slices.DeleteFunc(p.executions, func(e *executor.Execution) bool { return e == r.execution })
		p.state.Add(r.summary.work())
	}
}

// State returns what the server is doing, and the sum of what it has done.
func (e *Engine) State() system.Server {
	e.activity.mu.Lock()
	defer e.activity.mu.Unlock()
	return system.Server{Running: len(e.activity.running), Done: e.activity.total, Memory: e.memory.Held(), Folder: e.folder}
}

func (a *activity) cancel(id, user string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for p := range a.running {
		if p.state.ID == id && p.state.User == user {
			p.cancel(errcode.QueryWasCancelled.Errorf("the statement was cancelled by KILL QUERY"))
		}
	}
}

// visibleActivity is the system.Activity of a session. A read-only one sees only what its own user does.
type visibleActivity struct{ *Session }

func (v visibleActivity) hides(p system.Process) bool {
	return v.Settings.Readonly != 0 && p.User != v.User
}

func (v visibleActivity) Running() (list []system.Process) {
	a := &v.engine.activity
	a.mu.Lock()
	defer a.mu.Unlock()
	for p := range a.running {
		list = append(list, p.now())
	}
	return slices.DeleteFunc(list, v.hides)
}

func (v visibleActivity) Ended() []system.Process {
	a := &v.engine.activity
	a.mu.Lock()
	defer a.mu.Unlock()
	oldest := a.ended % queryLogRows
	return slices.DeleteFunc(slices.Concat(a.log[oldest:], a.log[:oldest]), v.hides)
}
