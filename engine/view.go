package engine

import (
	"fmt"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"searchd/engine/part"
	"searchd/internal/bitmap"
)

// TableView is a table at one commit.
type TableView struct {
	Name   Name
	Schema *Schema
	Parts  []PartView
	// Damaged are the parts that Parts lacks. Whoever reads rows must ask Damage first.
	Damaged []*DamagedPart

	identity  *tableIdentity
	emptiedAt uint64        // the commit at the last Truncate; rows logged until then are void
	holders   *atomic.Int64 // states
}

// tableIdentity is what all versions of a table share.
type tableIdentity struct {
	mergesPaused atomic.Bool
	successor    atomic.Pointer[successor]

	id   uint64
	name Name // when the table was created or loaded; it may have been renamed since
	// gate is held shared by whoever adds, deletes or moves rows, and alone by a write that works
	// out what to delete before it takes its turn.
	gate   sync.RWMutex
	memory sync.Mutex // held while parts are merged in memory

	statistics atomic.Pointer[tableStatistics]
}

func newTableView(identity *tableIdentity, schema *Schema) *TableView {
	return &TableView{Name: identity.name, Schema: schema, identity: identity, holders: new(atomic.Int64)}
}

// Rows returns the number of live rows.
func (t *TableView) Rows() (n int) {
	for i := range t.Parts {
		n += t.Parts[i].LiveRows()
	}
	return n
}

// position returns the place of a part in Parts, or -1.
func (t *TableView) position(stored *storedPart) int {
	return slices.IndexFunc(t.Parts, func(p PartView) bool { return p.stored == stored })
}

func (t *TableView) partsWhere(keep func(*PartView) bool) (parts []PartView) {
	for i := range t.Parts {
		if keep(&t.Parts[i]) {
			parts = append(parts, t.Parts[i])
		}
	}
	return parts
}

// Address is the place of a row in a TableView.
type Address struct {
	Part int
	Row  uint32
}

// findKeys calls found for each of keys that has a live row in parts.
func findKeys(schema *Schema, parts []PartView, keys part.Keys, found func(i int, at Address)) error {
	for p := range parts {
		if parts[p].LiveRows() == 0 {
			continue
		}
		err := parts[p].Find(schema.uniqueKey, keys, parts[p].isDeleted, func(i int, row uint32) { found(i, Address{p, row}) })
		if err != nil {
			return err
		}
	}
	return nil
}

// PartView is a part at one commit.
type PartView struct {
	*part.Reader
	Deleted     bitmap.Bitmap // nil if none
	DeletedRows int

	stored   *storedPart
	indexes  []*storedIndex
	deferred []string // names of the indexes that are not to be built unasked
}

// storedPart is what all versions of a part share.
type storedPart struct {
	resource
	id      uint64   // names its files; zero in memory
	commit  uint64   // the oldest of its rows
	origins []origin // of each row, if it was merged in memory
	created time.Time
	// purgedBefore is the first commit whose deletes the merge that made the part did not see.
	purgedBefore uint64

	lineage  atomic.Pointer[[]Source] // the merge that made it, held until it is indexed
	flushing atomic.Bool
	failed   atomic.Pointer[time.Time] // when background work on it last failed
}

// origin is the address by which the log knows a row in memory: its commit, and its row in the
// part that the commit logged.
type origin struct{ commit, row uint64 }

const originBytes = 16

func (s *storedPart) origin(row uint32) origin {
	if s.origins == nil {
		return origin{s.commit, uint64(row)}
	}
	return s.origins[row]
}

func fileName(id uint64) string { return fmt.Sprintf("%09d", id) }

// newPart returns a view that holds the part once. An id of zero means that it is in memory.
func (db *DB) newPart(id uint64, reader *part.Reader, deferred []string) PartView {
	stored := &storedPart{id: id, created: time.Now()}
	if stored.holders.Store(1); id != 0 {
		stored.store, stored.files = db.store, reader.Files()
	}
	return PartView{Reader: reader, stored: stored, deferred: deferred}
}

func (p *PartView) setCommit(commit uint64) {
	p.stored.commit = commit
	p.SetCommit(commit)
}

// Name returns what the names of the part's files begin with.
func (p PartView) Name() string {
	if p.InMemory() {
		return fmt.Sprintf("memory_%d", p.stored.commit)
	}
	return fileName(p.stored.id)
}

// InMemory reports whether the part's rows are so far stored only in the log.
func (p PartView) InMemory() bool { return p.stored.id == 0 }

// LiveRows returns the number of rows that are not deleted.
func (p PartView) LiveRows() int { return p.Rows() - p.DeletedRows }

func (p *PartView) liveBytes() int { return p.Bytes() * p.LiveRows() / p.Rows() }

func (p *PartView) isDeleted(row uint32) bool { return p.Deleted != nil && p.Deleted.Has(row) }

// markWord deletes some of the 64 rows of one word, and returns how many of them were live. The
// caller must own Deleted.
func (p *PartView) markWord(word int, rows uint64) int {
	if rows == 0 {
		return 0
	}
	if p.Deleted == nil {
		p.Deleted = bitmap.New(p.Rows())
	}
	n := bits.OnesCount64(rows &^ p.Deleted[word])
	p.Deleted[word] |= rows
	p.DeletedRows += n
	return n
}

func (p *PartView) mark(row uint32) int { return p.markWord(int(row/64), 1<<(row%64)) }

// deletedSince returns the rows that are deleted in this version of the part and not in an earlier one.
func (p *PartView) deletedSince(earlier *PartView) bitmap.Bitmap {
	if p.DeletedRows == earlier.DeletedRows {
		return nil
	}
	rows := slices.Clone(p.Deleted)
	rows.Subtract(earlier.Deleted)
	return rows
}

// resource is files that are unmapped and deleted when their last holder lets go.
type resource struct {
	holders atomic.Int64
	store   *store // nil in memory
	files   []*part.File
}

func (r *resource) release() (last bool) {
	if last = r.holders.Add(-1) == 0; last && r.store != nil {
		r.store.spawn(func() { // deleting a large file takes too long for a query to wait
			for _, f := range r.files {
				_, _ = f.Close(), r.store.Remove(f.Name()) // what stays behind is swept up at the next start
			}
		})
	}
	return last
}

func (p *PartView) acquire() {
	p.stored.holders.Add(1)
	for _, index := range p.indexes {
		index.holders.Add(1)
	}
}

func (p *PartView) release() {
	if p.stored.release() {
		releaseSources(p.stored.takeLineage())
	}
	for _, index := range p.indexes {
		index.release()
	}
}

func acquireAll(parts []PartView) {
	for i := range parts {
		parts[i].acquire()
	}
}

func releaseAll(parts []PartView) {
	for i := range parts {
		parts[i].release()
	}
}
