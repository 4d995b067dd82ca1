// Package engine stores tables: it alone publishes, merges and deletes their parts.
//
// All that is known at one commit is an immutable state, which a Snapshot holds by reference count.
// A change is made to a draft of the next state, made durable, and only then published. Writes become
// durable through the log, and everything else through the manifest. docs/storage.md has the whole picture.
//
// Locks are taken in this order: DB.altering, DB.checkpointing, a table's memory lock, a table's
// gate (several in gateOrder), DB.turn, store.lending, DB.jobs.
package engine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/engine/vfs"
	"searchd/internal/errcode"
	"searchd/internal/memory"
)

// DefaultDatabase always exists.
const DefaultDatabase = "default"

// HiddenDatabase always exists too, but is never listed. It is for tables that SQL reaches by other names.
const HiddenDatabase = "\x00"

// Compiler evaluates the SQL that a schema holds as text.
type Compiler interface {
	// CompileKey returns a function that computes exprs over blocks of the given columns, and their
	// types. The function must be safe for concurrent use.
	CompileKey(exprs []string, columns []types.Field) (func(column.Block) ([]column.Column, error), []*types.Type, error)
}

// Options tune a DB. The zero value of each is its default.
type Options struct {
	Compiler   Compiler // needed only for sorting keys that are not bare column names
	Logger     *slog.Logger
	IndexKinds []IndexKind // beside the built-in ones
	// Memory is charged for building indexes. It may be nil.
	Memory *memory.Pool
	// NoBackground leaves merges and index builds to Optimize and Materialize.
	NoBackground bool

	LogWriteBytes int           // a smaller write goes to the log, and a larger one to parts; 4 MiB
	SortBytes     int           // how much of an insert is sorted at once; 64 MiB
	FlushBytes    int           // logged rows are written to parts once they are this large; 32 MiB
	FlushInterval time.Duration // or this old; 10 s
	IndexDelay    time.Duration // how long a new part waits for a merge before it is indexed; 1 s
	MaxPartRows   int           // 2 Mi
	MaxPartBytes  int           // 4 GiB
}

func (o Options) withDefaults() Options {
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	o.IndexKinds = append(builtinIndexKinds(), o.IndexKinds...)
	o.LogWriteBytes = cmp.Or(o.LogWriteBytes, 4<<20)
	o.SortBytes = cmp.Or(o.SortBytes, 64<<20)
	o.FlushBytes = cmp.Or(o.FlushBytes, 32<<20)
	o.FlushInterval = cmp.Or(o.FlushInterval, 10*time.Second)
	o.IndexDelay = cmp.Or(o.IndexDelay, time.Second)
	o.MaxPartRows = cmp.Or(o.MaxPartRows, 2<<20)
	o.MaxPartBytes = cmp.Or(o.MaxPartBytes, 4<<30)
	return o
}

var errClosed = errcode.Aborted.Errorf("the storage engine is shut down")

// DB is an open data folder. It is safe for concurrent use.
type DB struct {
	options Options
	store   *store
	current atomic.Pointer[state]
	lastID  atomic.Uint64 // of tables, parts, index files and logs

	turn    chan struct{} // holds a token while the next state is being made
	journal journal       // guarded by turn
	queue   writeQueue
	backlog backlog

	altering, checkpointing sync.Mutex
	jobs                    jobs
	alarms                  alarms

	lifetime context.Context // ends when Close begins
	stop     context.CancelFunc
	close    func() error
}

// Open recovers the state of a data folder, or starts a new one. It takes fs over: Close closes it,
// and so does a failure.
func Open(fs vfs.FS, o Options) (*DB, error) {
	db := &DB{options: o.withDefaults(), store: &store{FS: fs}, turn: make(chan struct{}, 1), alarms: newAlarms()}
	db.jobs.claimed = map[*storedPart]*job{}
	db.lifetime, db.stop = context.WithCancel(inBackground(context.Background()))
	db.close = sync.OnceValue(db.shutDown)
	db.publish(&state{})
	if err := db.recover(); err != nil {
		db.stop()
		return nil, errors.Join(err, db.abandon())
	}
	if !o.NoBackground {
		db.startBackground()
	}
	return db, nil
}

// Close cancels merges and index builds, writes logged rows to parts, and gives up the folder.
// Writes that have not committed fail. Snapshots stay readable until they are released.
func (db *DB) Close() error { return db.close() }

func (db *DB) shutDown() error {
	db.lock()
	db.stop()
	db.unlock()
	db.jobs.wait()
	db.store.waitForTasks()
	err := db.checkpoint(context.Background(), 0)
	if errcode.Of(err) == errcode.NotEnoughSpace { // nothing is lost: the next start reads the log
		db.options.Logger.Warn("the disk is full, so recent rows stay in the log", "error", err)
		err = nil
	}
	return errors.Join(err, db.abandon())
}

// abandon lets go of everything, and changes nothing more in the folder.
func (db *DB) abandon() error {
	db.lock()
	defer db.unlock()
	err := errors.Join(db.journal.closeLog(), db.store.Close())
	db.journal.releaseDoubtful()
	db.publish(&state{closed: true})
	return err
}

func (db *DB) lock()   { db.turn <- struct{}{} }
func (db *DB) unlock() { <-db.turn }

// store is the data folder, with the goroutines that work in it. Once closed it refuses to create
// or remove files, for the folder may have another owner.
type store struct {
	vfs.FS
	access sync.RWMutex
	closed bool

	lending sync.RWMutex // held alone while the reserve is lent

	starting sync.Mutex
	stopping bool
	tasks    sync.WaitGroup
}

func (s *store) Create(name string) (vfs.File, error) {
	s.access.RLock()
	defer s.access.RUnlock()
	if s.closed {
		return nil, errClosed
	}
	f, err := s.FS.Create(name)
	return yieldingFile{f, &s.lending}, err
}

func (s *store) Remove(name string) error {
	s.access.RLock()
	defer s.access.RUnlock()
	if s.closed {
		return errClosed
	}
	return s.FS.Remove(name)
}

func (s *store) Close() error {
	s.access.Lock()
	defer s.access.Unlock()
	s.closed = true
	return s.FS.Close()
}

// spawn runs task on a goroutine that Close waits for, or on this one if it is too late for that.
func (s *store) spawn(task func()) {
	s.starting.Lock()
	late := s.stopping
	if !late {
		s.tasks.Go(task)
	}
	s.starting.Unlock()
	if late {
		task()
	}
}

func (s *store) waitForTasks() {
	s.starting.Lock()
	s.stopping = true
	s.starting.Unlock()
	s.tasks.Wait()
}
