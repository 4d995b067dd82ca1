// Package sql runs statements in ClickHouse's dialect on a data folder.
//
// It is the way in to the stages below it: a statement is parsed (parser), given types (binder),
// rewritten (optimizer) and run (executor). An Engine is safe for concurrent use; a Session serves
// one statement at a time.
package sql

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"path/filepath"
	"sync"
	"time"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/engine/vfs"
	"searchd/internal/errcode"
	"searchd/internal/memory"
	"searchd/internal/parallel"
	"searchd/loaders"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/ddl"
	"searchd/sql/executor"
	"searchd/sql/external"
	"searchd/sql/function/builtin"
	"searchd/sql/settings"
	"searchd/sql/system"
	"searchd/sql/textsearch"
	"searchd/sql/udf"
)

// Version is the release of ClickHouse whose dialect this is, as version() reports it.
const Version = builtin.Version

// Options configures an Engine. The zero value is ready to use.
type Options struct {
	Logger  *slog.Logger
	TempDir string           // for spills, index builds and input that must be read out of order; the system's by default
	Sources external.Sources // of outside data
	Storage engine.Options   // its Compiler and Logger are filled in

	MaxQueries int // running at a time; DefaultMaxQueries if zero
	// Folder is the path of the data folder. FileLog and SSD caches need it for user_files, and drivers for functions.
	Folder string
	UDF    udf.Config
}

// Engine is an open data folder.
type Engine struct {
	db       *engine.DB
	folder   string
	tempDir  string
	memory   *memory.Pool
	sources  external.Sources
	activity activity

	userFiles    string
	functions    *functions
	dictionaries sync.Map // from the schema of each that is in use to its *dictionary.Dictionary
	claimed      sync.Map // the names of the offsets of each FileLog that is being read

	stopUpkeep context.CancelFunc
	upkeep     sync.WaitGroup
}

// Open opens the data in fs, which the Engine then owns.
func Open(fs vfs.FS, o Options) (*Engine, error) {
	o.Storage.Compiler, o.Storage.Logger = ddl.Compiler{}, o.Logger
	o.Storage.IndexKinds = append(o.Storage.IndexKinds, textsearch.Kind(o.TempDir))
	var userFiles, builds string
	if o.Folder != "" {
		userFiles, builds = filepath.Join(o.Folder, "user_files"), filepath.Join(o.Folder, "functions")
	}
	functions, err := newFunctions(o.UDF, builds)
	if err != nil {
		return nil, errors.Join(err, fs.Close())
	}
	db, err := engine.Open(fs, o.Storage)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	e := &Engine{db: db, folder: o.Folder, tempDir: o.TempDir, memory: o.Storage.Memory, sources: o.Sources, userFiles: userFiles, functions: functions, stopUpkeep: stop}
	logger := cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	e.activity.logger, e.activity.running = logger, map[*Process]struct{}{}
	e.activity.limit = cmp.Or(o.MaxQueries, DefaultMaxQueries)
	if e.sweepHidden(""); !o.Storage.NoBackground {
		e.upkeep.Go(func() { e.keepUp(ctx, logger) })
		e.upkeep.Go(func() { e.followLogs(ctx, logger) })
	}
	return e, nil
}

// Close stops background work and releases the folder.
func (e *Engine) Close() error {
	e.stopUpkeep()
	e.upkeep.Wait()
	e.functions.close()
	for schema := range e.dictionaries.Range {
		e.forgetDictionary(schema)
	}
	return e.db.Close()
}

// Storage returns the tables beneath the SQL.
func (e *Engine) Storage() *engine.DB { return e.db }

// Session is what USE and SET change. It is cheap to make.
type Session struct {
	User     string
	Database string
	Settings settings.Settings
	Params   map[string]string // from SET param_name; replaced, never changed in place

	engine       *Engine
	temporary    temporaryTables
	hypothetical []system.HypotheticalIndex // replaced, never changed in place
}

// NewSession returns a session in the default database, with the default settings.
func (e *Engine) NewSession(user string) *Session {
	return &Session{User: user, Database: "default", Settings: settings.Default(), engine: e}
}

// Request is one statement and what comes with it.
type Request struct {
	Statement ast.Statement
	Params    map[string]string // values as TabSeparated text
	Settings  [][2]string       // names and values, for this statement alone

	// ID, if set, lists the statement in system.processes, where KILL QUERY finds it, and then in
	// system.query_log. Text is what they show.
	ID, Text string

	// Data holds the rows of an INSERT, in the statement's format.
	Data io.Reader
	// Input gives the rows of an INSERT in place of Data, and the caller closes it. If the
	// statement lists no columns, the header of Input names them.
	Input loaders.Reader
	// Replace makes an INSERT also delete the earlier rows that match, in the same commit. It is
	// called once the rows are read, since a stream may give its condition last, and may return nil.
	Replace func() ast.Expr
	// Snapshot, if set, is read in place of the latest state, so that several queries see the same rows. The caller releases it.
	Snapshot *engine.Snapshot
	// Repeat, if set, makes a query one of a series.
	Repeat *Repeat
	// Attached are tables for this statement alone, by name.
	Attached map[string]binder.Attachment
	// Progress, if set, follows the statement.
	Progress *Progress
}

// Output receives the result of a statement. Start is not called if it has none, and a block is valid only during Write.
type Output interface {
	Start(header []types.Field) error
	Write(column.Block) error
}

// Summary says what a statement did.
type Summary struct {
	executor.Stats
	WrittenRows, WrittenBytes int64
	DeletedRows               int64
	Totals                    column.Block // the row of WITH TOTALS, if any
	ResultRows, ResultBytes   int64
	HasLimit                  bool // so RowsBeforeLimit was counted
	Elapsed                   time.Duration
}

// Execute runs a statement. A panic or a memory fault on the way is that statement's error.
func (s *Session) Execute(ctx context.Context, request Request, out Output) (_ Summary, err error) {
	if request.ID != "" {
		var process *Process
		state := system.Process{ID: request.ID, User: s.User, Database: s.Database, Text: request.Text}
		if ctx, process, err = s.engine.activity.begin(ctx, state, relievesLoad(request.Statement)); err != nil {
			return Summary{}, err
		}
		defer func() { process.End(err) }()
	}
	started := time.Now()
	r := &run{Request: request, session: s, secrets: &secrets{}, shared: &shared{}, db: s.engine.db, out: out}
	if r.settings, err = s.SettingsFor(request); err != nil {
		return Summary{}, err
	}
	if limit := r.settings.MaxExecutionTime; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit,
			errcode.TimeoutExceeded.Errorf("the statement ran longer than max_execution_time, %v", limit))
		defer cancel()
	}
	r.ctx, r.execution = ctx, s.engine.newExecution(ctx, &r.settings)
	defer r.execution.Close()
	request.Progress.follow(r.execution, started)
	if r.snapshot = request.Snapshot; r.snapshot == nil {
		r.snapshot = r.db.Snapshot()
		defer r.snapshot.Release()
	}

	defer r.credit()()
	err = r.secrets.hide(r.settleClaims(parallel.Guard(func() error { return r.execute(ctx) })))
	r.summary.Stats, r.summary.Elapsed = r.execution.Stats(), time.Since(started)
	return r.summary, err
}

func (e *Engine) newExecution(ctx context.Context, s *settings.Settings) *executor.Execution {
	execution := executor.New(ctx, s)
	execution.TempDir, execution.Pool = e.tempDir, e.memory
	return execution
}

// SettingsFor returns the settings that a request runs under: the session's, then the request's, then the statement's own.
func (s *Session) SettingsFor(request Request) (settings.Settings, error) {
	result := s.Settings
	err := result.Apply(request.Settings)
	for _, list := range ownSettings(request.Statement) {
		if err == nil {
			err = binder.ApplySettings(&result, list, s.paramsFor(request))
		}
	}
	return result, err
}

// ownSettings returns the SETTINGS clauses that govern a whole statement.
func ownSettings(statement ast.Statement) (lists [][]ast.Setting) {
	switch s := statement.(type) {
	case *ast.Query:
		if s == nil {
			return nil
		}
		for _, branch := range s.Selects {
			if len(branch.Settings) > 0 {
				lists = append(lists, branch.Settings)
			}
		}
	case *ast.Insert:
		lists = ownSettings(s.Select)
	case *ast.CreateTable:
		lists = ownSettings(s.AsSelect)
	case *ast.Explain:
		lists = ownSettings(s.Statement)
	}
	if list := statement.OutputClause().Settings; len(list) > 0 {
		lists = append(lists, list)
	}
	return lists
}

func (s *Session) paramsFor(request Request) map[string]string {
	if len(s.Params) == 0 {
		return request.Params
	}
	params := maps.Clone(s.Params)
	maps.Copy(params, request.Params)
	return params
}
