package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"searchd/engine/part"
	"searchd/engine/vfs"
	"searchd/internal/parallel"
)

// files returns the part's own files, by name, and then its index files.
func (p *PartView) files() []*part.File {
	files := slices.SortedFunc(slices.Values(p.Files()), func(a, b *part.File) int { return cmp.Compare(a.Name(), b.Name()) })
	for _, index := range p.indexes {
		files = append(files, index.file)
	}
	return files
}

// CheckPart verifies every byte of a part and its indexes, as queries see them and as the next start will.
// The error names each file that is damaged.
func (db *DB) CheckPart(ctx context.Context, p PartView) (damage error) {
	for _, f := range p.files() {
		damage = errors.Join(damage, parallel.Guard(func() error {
			if !p.InMemory() && f.Err() == nil {
				if err := part.CheckFile(ctx, db.store, f.Name(), f.Checksum()); err != nil {
					_ = parallel.Guard(func() error { return f.Verify(ctx) }) // so that queries stop trusting it
					return err
				}
			}
			return f.Verify(ctx)
		}))
	}
	return damage
}

// CheckJournal verifies the files that all tables share, and returns what is wrong with them by name.
func (db *DB) CheckJournal() map[string]error {
	db.lock()
	defer db.unlock()
	damage := map[string]error{}
	data, err := db.store.Manifest()
	if err == nil {
		_, err = decodeManifest(data)
	}
	if err != nil {
		damage[vfs.ManifestName] = err
		db.journal.manifestInDoubt = true // so the next commit writes it anew
	}
	for _, id := range db.journal.logs {
		if _, err := db.readLog(id); err != nil {
			damage[logName(id)] = err
			db.backlog.add(0) // so a checkpoint falls due, and replaces it
		}
	}
	return damage
}
