package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"searchd/internal/parallel"
)

// job is a merge of parts on disk, or the building of one part's index files. A part is in at most
// one job.
type job struct {
	table  *tableIdentity
	schema *Schema
	parts  []PartView
	files  []*IndexFile // to build; none in a merge
	asked  bool         // by a statement, so that it builds deferred files too

	started time.Time
	commit  uint64 // at which it was claimed
	ctx     context.Context
	cancel  context.CancelFunc
	done    chan struct{}
}

func newJob(t *TableView, parts []PartView, files []*IndexFile) *job {
	return &job{table: t.identity, schema: t.Schema, parts: parts, files: files, started: time.Now(), done: make(chan struct{})}
}

type jobs struct {
	sync.Mutex
	claimed map[*storedPart]*job
	running sync.WaitGroup
}

// wait returns when the jobs have ended. No more may start.
func (j *jobs) wait() {
	j.Lock()
	running := &j.running // whoever saw the DB open has registered by now
	j.Unlock()
	running.Wait()
}

// claim has pick choose a job from the latest state, and reserves its parts. If another job has one
// of them, it returns that job instead, as rival.
func (db *DB) claim(ctx context.Context, pick func(*state) (*job, error)) (claimed, rival *job, err error) {
	db.jobs.Lock()
	defer db.jobs.Unlock()
	if db.lifetime.Err() != nil {
		return nil, nil, errClosed
	}
	snapshot := db.Snapshot()
	defer snapshot.Release()
	j, err := pick(snapshot.state)
	if j == nil {
		return nil, nil, err
	}
	for _, p := range j.parts {
		if rival := db.jobs.claimed[p.stored]; rival != nil {
			if len(j.files) == 0 && len(rival.files) > 0 && !rival.asked {
				rival.cancel() // its part is about to be replaced
			}
			return nil, rival, nil
		}
	}
	for _, p := range j.parts {
		db.jobs.claimed[p.stored] = j
	}
	acquireAll(j.parts)
	j.commit = snapshot.state.commit
	j.ctx, j.cancel = context.WithCancel(ctx)
	db.jobs.running.Add(1)
	return j, nil, nil
}

// run does a claimed job. It is no error if the job was cancelled for being pointless.
func (db *DB) run(j *job) (err error) {
	stop := context.AfterFunc(db.lifetime, j.cancel)
	parallel.Enter()
	defer parallel.Leave()
	defer db.finish(j)
	defer stop()
	if len(j.files) > 0 {
		err = db.indexPart(j)
	} else {
		err = db.mergeOnDisk(j)
	}
	if err == nil || j.ctx.Err() != nil {
		return nil
	}
	now := time.Now()
	for _, p := range j.parts {
		p.stored.failed.Store(&now)
	}
	return err
}

func (db *DB) finish(j *job) {
	db.jobs.Lock()
	for _, p := range j.parts {
		delete(db.jobs.claimed, p.stored)
	}
	db.jobs.Unlock()
	j.cancel()
	releaseAll(j.parts)
	close(j.done)
	db.jobs.running.Done()
	db.alarms.partsChanged()
}

// cancelObsoleteJobs stops work on parts that are gone, and on index files that nobody wants.
func (db *DB) cancelObsoleteJobs() {
	db.jobs.Lock()
	defer db.jobs.Unlock()
	for stored, j := range db.jobs.claimed {
		t, err := db.current.Load().find(j.table)
		if err != nil || t.position(stored) < 0 || slices.ContainsFunc(j.files, func(f *IndexFile) bool { return !t.Schema.hasFile(f.ID) }) {
			j.cancel()
		}
	}
}

func (s *Schema) hasFile(id string) bool {
	return slices.ContainsFunc(s.files, func(f IndexFile) bool { return f.ID == id })
}

func (db *DB) mergeOnDisk(j *job) error {
	m, err := db.runMerge(j.ctx, db.store, j.schema, j.parts, j.schema.deferredOn("merge"))
	if err != nil {
		return err
	}
	defer releaseAll(m.output)
	for _, p := range m.output {
		if p.stored.purgedBefore = j.commit + 1; len(p.dueIndexes(j.schema)) > 0 {
			acquireAll(j.parts)
			sources := m.sources
			p.stored.lineage.Store(&sources)
		}
	}
	j.table.gate.RLock()
	defer j.table.gate.RUnlock()
	return db.change(func(d *draft) error {
		if !d.replace(j.table, m) {
			return errUnchanged
		}
		d.freesSpace = true
		return nil
	})
}

// indexPart builds the job's files, and publishes each as soon as it is done.
func (db *DB) indexPart(j *job) error {
	p := &j.parts[0]
	sources := p.stored.takeLineage()
	defer releaseSources(sources)
	for _, f := range j.files {
		if err := db.buildIndex(j.ctx, p, f, sources); err != nil {
			return err
		}
		if err := db.change(func(d *draft) error { return d.addIndex(j, f) }); err != nil {
			return err
		}
	}
	return nil
}

func (d *draft) addIndex(j *job, f *IndexFile) error {
	built := &j.parts[0]
	t, err := d.find(j.table)
	if err != nil || t.position(built.stored) < 0 {
		return errUnchanged
	}
	t = d.edit(t)
	p := &t.Parts[t.position(built.stored)]
	// What the file was built on may have been cleared meanwhile.
	if p.defers(f) && !j.asked || slices.ContainsFunc(f.Needs, func(id string) bool { return p.findIndex(id) != built.findIndex(id) }) {
		return errUnchanged
	}
	p.indexes = append(slices.Clip(p.indexes), built.findIndex(f.ID))
	p.keepIndexes(t.Schema, everyFile)
	p.deferred = slices.DeleteFunc(slices.Clone(p.deferred), func(name string) bool { return name == f.Index })
	return nil
}
