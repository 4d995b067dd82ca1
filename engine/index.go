package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync"

	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/engine/vfs"
	"searchd/internal/blob"
	"searchd/internal/parallel"
)

// IndexKind is a family of index files, and the codecs and index types that declare them.
type IndexKind struct {
	Codecs []string // such as Quantized
	Types  []string // such as vector_similarity
	// Plan validates the kind's declarations in a schema, and returns the files that they call for.
	// It is called for every schema.
	Plan func(*Schema) ([]IndexFile, error)
}

// IndexFile describes a file that parts keep beside their columns. Any part may lack it, so a
// reader must be able to do without.
type IndexFile struct {
	// ID is made of all that the contents depend on, such as the column's id and the parameters.
	// Files outlive an Alter if the new schema asks for the same ID, and are deleted if not.
	ID string
	// Index is the name of the IndexDef, by which the file can be deferred, cleared and
	// materialized. It is empty for a codec's file.
	Index string
	// Column is the column that Check is given.
	Column ColumnID
	// Needs lists the IDs of earlier files, which Build and Open may ask the part for. A part has
	// this file only while it has those.
	Needs []string
	// Background has the file built once the part is visible and no merge is about to replace it.
	// Otherwise it is built with the part. Parts in memory never get background files.
	Background bool
	// Inherits says that Build is quick if the part's sources have the file.
	Inherits bool

	// Detail is for the kind's own use, when it finds the file in Schema.IndexFiles.
	Detail any

	// Check, if set, returns the first of the values that cannot be indexed, and why.
	Check func(values column.Column) (row int, err error)
	// Wanted, if set, reports whether a part is worth the file.
	Wanted func(rows int, inMemory bool) bool
	// BuildBytes, if set, returns about the most memory that Build holds.
	BuildBytes func(p PartView) int
	// Build writes the file, for all rows of p, deleted or not. sources are the parts that p was
	// merged from, if they are still at hand.
	Build func(ctx context.Context, w io.Writer, p PartView, sources []Source) error
	// Open returns what PartView.Index hands out. It is called once, on first use.
	Open func(data blob.Reader, p PartView) (any, error)
}

// Source is one input of a merge.
type Source struct {
	Part    PartView
	NewRows []uint32 // for each row of Part, its row in the merged part, or Dropped
}

// Dropped stands for a row that was deleted before a merge began.
const Dropped = math.MaxUint32

func (s *storedPart) takeLineage() []Source {
	if sources := s.lineage.Swap(nil); sources != nil {
		return *sources
	}
	return nil
}

func releaseSources(sources []Source) {
	for i := range sources {
		sources[i].Part.release()
	}
}

// storedIndex is the index file of one part.
type storedIndex struct {
	resource
	id    string
	index string // IndexFile.Index
	file  *part.File
	open  func() (any, error)
}

// Index returns what the file's Open made of it, or nil if the part has no file of that ID.
func (p PartView) Index(id string) (any, error) {
	if index := p.findIndex(id); index != nil {
		return index.open()
	}
	return nil, nil
}

// BytesWithIndexes returns the size of all the part's files.
func (p PartView) BytesWithIndexes() int {
	n := p.Bytes()
	for _, index := range p.indexes {
		n += index.file.Size()
	}
	return n
}

// IndexBytes returns the size of the part's files for the index of that name.
func (p PartView) IndexBytes(name string) (n int) {
	for _, index := range p.indexes {
		if index.index == name {
			n += index.file.Size()
		}
	}
	return n
}

// IndexFileBytes returns the size of the part's index file of that ID, or 0.
func (p PartView) IndexFileBytes(id string) int {
	if index := p.findIndex(id); index != nil {
		return index.file.Size()
	}
	return 0
}

func (p *PartView) findIndex(id string) *storedIndex {
	for _, index := range p.indexes {
		if index.id == id {
			return index
		}
	}
	return nil
}

func (p *PartView) hasIndexes(ids []string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool { return p.findIndex(id) == nil })
}

func (p *PartView) defers(f *IndexFile) bool {
	return f.Index != "" && slices.Contains(p.deferred, f.Index)
}

// attachIndex gives p a file, which p then holds once.
func (db *DB) attachIndex(p *PartView, f *IndexFile, file *part.File) {
	owner := PartView{Reader: p.Reader, stored: p.stored, indexes: p.indexes}
	index := &storedIndex{id: f.ID, index: f.Index, file: file, open: sync.OnceValues(func() (any, error) {
		if err := file.Err(); err != nil {
			return nil, err
		}
		opened, err := f.Open(file, owner)
		if err != nil {
			return nil, fmt.Errorf("index file %s: %w", file.Name(), err)
		}
		return opened, nil
	})}
	if index.holders.Store(1); !p.InMemory() {
		index.store, index.files = db.store, []*part.File{file}
	}
	p.indexes = append(slices.Clip(p.indexes), index)
}

// keepIndexes leaves p with those of its index files that the schema asks for and keep accepts.
func (p *PartView) keepIndexes(schema *Schema, keep func(*IndexFile) bool) {
	had := *p
	p.indexes = nil
	for i := range schema.files {
		f := &schema.files[i]
		if index := had.findIndex(f.ID); index != nil && keep(f) && p.hasIndexes(f.Needs) {
			p.indexes = append(p.indexes, index)
		}
	}
}

func everyFile(*IndexFile) bool { return true }

// missingIndexes returns, in the order to build them, the files that p should have, lacks, and want accepts.
func (p *PartView) missingIndexes(schema *Schema, want func(*IndexFile) bool) (missing []*IndexFile) {
	unavailable := func(id string) bool {
		return p.findIndex(id) == nil && !slices.ContainsFunc(missing, func(f *IndexFile) bool { return f.ID == id })
	}
	for i := range schema.files {
		f := &schema.files[i]
		if p.findIndex(f.ID) == nil && want(f) && !slices.ContainsFunc(f.Needs, unavailable) &&
			(f.Wanted == nil || f.Wanted(p.Rows(), p.InMemory())) {
			missing = append(missing, f)
		}
	}
	return missing
}

// dueIndexes returns the missing files that are not deferred.
func (p *PartView) dueIndexes(schema *Schema) []*IndexFile {
	return p.missingIndexes(schema, func(f *IndexFile) bool { return !p.defers(f) })
}

// buildWithPart builds the files that a new part has before it is visible.
func (db *DB) buildWithPart(ctx context.Context, schema *Schema, p *PartView, sources []Source) error {
	for _, f := range p.missingIndexes(schema, func(f *IndexFile) bool { return !f.Background && !p.defers(f) }) {
		if err := db.buildIndex(ctx, p, f, sources); err != nil {
			return err
		}
	}
	return nil
}

func (db *DB) newIndexName(partName string) string {
	return partName + "." + fileName(db.lastID.Add(1)) + ".index"
}

func (db *DB) buildIndex(ctx context.Context, p *PartView, f *IndexFile, sources []Source) error {
	if f.BuildBytes != nil {
		bytes := int64(f.BuildBytes(*p))
		defer db.options.Memory.Give(bytes)
		if err := db.options.Memory.Take(bytes); err != nil {
			return fmt.Errorf("cannot build %s for %d rows: %w", cmp.Or(f.Index, "the vector codes"), p.Rows(), err)
		}
	}
	var store vfs.Store
	name := "in memory"
	if !p.InMemory() {
		store, name = db.store, db.newIndexName(p.Name())
	}
	out := part.NewFileWriter(store, name)
	defer out.Abort()
	if err := parallel.Guard(func() error { return f.Build(ctx, out, *p, sources) }); err != nil {
		return err
	}
	file, err := out.Finish()
	if err == nil {
		db.attachIndex(p, f, file)
	}
	return err
}

// deferredIndexes returns the names of all the schema's indexes, or of those that are listed.
func (s *Schema) deferredIndexes(all bool, listed []string) (names []string) {
	for _, index := range s.Indexes {
		if all || slices.Contains(listed, index.Name) {
			names = append(names, index.Name)
		}
	}
	return names
}

// deferredOn returns the indexes that the table's settings put off on an "insert" or a "merge".
func (s *Schema) deferredOn(event string) []string {
	if len(s.Indexes) == 0 {
		return nil
	}
	return s.deferredIndexes(!s.setting("materialize_skip_indexes_on_"+event, true),
		SplitIndexNames(s.Settings["exclude_materialize_skip_indexes_on_"+event]))
}

// SplitIndexNames reads the value of an exclude_materialize_skip_indexes setting.
func SplitIndexNames(list string) (names []string) {
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.Trim(name, " `\"'"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
