package engine

import (
	"context"
	"slices"

	"searchd/internal/errcode"
)

// Optimize writes a table's logged rows to a part, and merges parts once. With final, it merges
// until the parts are as few as their size limit allows and hold no deleted rows, and returns when
// their index files are built. Rows that are written meanwhile may be left as they are.
func (db *DB) Optimize(ctx context.Context, name Name, final bool) error {
	old, err := db.flushedParts(ctx, name)
	if err != nil {
		return err
	}
	began, merged := db.current.Load().commit, false
	err = db.runJobs(ctx, name, func(t *TableView) *job {
		for _, group := range db.diskPolicy().pack(t.partsWhere(old)) {
			if (final || !merged) && (len(group) > 1 || group[0].DeletedRows > 0 && group[0].stored.purgedBefore <= began) {
				return newJob(t, group, nil)
			}
		}
		return nil
	}, &merged)
	if err != nil || !final {
		return err
	}
	return db.materialize(ctx, name, old, func(s *Schema, f *IndexFile) bool { return !slices.Contains(s.deferredOn("merge"), f.Index) })
}

// Materialize builds every index file that a table's parts lack, deferred or not.
func (db *DB) Materialize(ctx context.Context, name Name) error {
	old, err := db.flushedParts(ctx, name)
	if err != nil {
		return err
	}
	return db.materialize(ctx, name, old, func(*Schema, *IndexFile) bool { return true })
}

// MaterializeIndex builds the files of one index that a table's parts lack.
func (db *DB) MaterializeIndex(ctx context.Context, name Name, index string) error {
	old, err := db.flushedParts(ctx, name)
	if err != nil {
		return err
	}
	if err := db.current.Load().checkIndex(name, index); err != nil {
		return err
	}
	return db.materialize(ctx, name, old, func(_ *Schema, f *IndexFile) bool { return f.Index == index || f.Index == "" })
}

// ClearIndex deletes the files of one index. Parts get them again from a merge or MaterializeIndex.
func (db *DB) ClearIndex(ctx context.Context, name Name, index string) error {
	if _, err := db.flushedParts(ctx, name); err != nil {
		return err
	}
	return db.changeTable(name, func(d *draft, t *TableView) error {
		for i := range t.Parts {
			p := &t.Parts[i]
			p.keepIndexes(t.Schema, func(f *IndexFile) bool { return f.Index != index })
			p.deferred = union(p.deferred, []string{index})
		}
		return d.checkIndex(name, index)
	})
}

func (s *state) checkIndex(name Name, index string) error {
	t, err := s.table(name)
	if err == nil && !slices.ContainsFunc(t.Schema.Indexes, func(i IndexDef) bool { return i.Name == index }) {
		return errcode.BadArguments.Errorf("table %s has no index %s", name, index)
	}
	return err
}

// flushedParts puts a table's rows on disk, and returns a test for the parts that hold any of them.
func (db *DB) flushedParts(ctx context.Context, name Name) (func(*PartView) bool, error) {
	s := db.current.Load()
	t, err := s.soundTable(name)
	if err == nil && slices.ContainsFunc(t.Parts, PartView.InMemory) {
		err = db.checkpoint(ctx, 0)
	}
	return func(p *PartView) bool { return !p.InMemory() && p.stored.commit <= s.commit }, err
}

func (db *DB) materialize(ctx context.Context, name Name, among func(*PartView) bool, want func(*Schema, *IndexFile) bool) error {
	return db.runJobs(ctx, name, func(t *TableView) *job {
		for _, p := range t.partsWhere(among) {
			if files := p.missingIndexes(t.Schema, func(f *IndexFile) bool { return want(t.Schema, f) }); len(files) > 0 {
				return newJob(t, []PartView{p}, files)
			}
		}
		return nil
	}, new(bool))
}

// runJobs does the jobs that pick finds in a table until there are none, waiting for any that are
// in their way. It sets ran once it has done one.
func (db *DB) runJobs(ctx context.Context, name Name, pick func(*TableView) *job, ran *bool) error {
	for ctx.Err() == nil {
		j, rival, err := db.claim(ctx, func(s *state) (*job, error) {
			t, err := s.table(name)
			if err != nil {
				return nil, err
			}
			j := pick(t)
			if j != nil {
				j.asked = true
			}
			return j, nil
		})
		switch {
		case rival != nil:
			select {
			case <-rival.done:
			case <-ctx.Done():
			}
		case j == nil:
			return err
		default:
			if err := db.run(j); err != nil {
				return err
			}
			*ran = true
		}
	}
	return ctx.Err()
}
