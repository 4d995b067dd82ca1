package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"

	"searchd/engine/part"
	"searchd/internal/errcode"
	"searchd/internal/parallel"
)

// Restore verifies the files of a backup, and adds its databases, tables and functions in one commit. A table
// that exists must be declared alike, and be empty unless the backup's is.
func (db *DB) Restore(ctx context.Context, b *Backup, from BackupStore) error {
	tables := make([]*TableView, len(b.Tables))
	for i, listed := range b.Tables {
		tables[i] = newTableView(&tableIdentity{id: db.lastID.Add(1), name: listed.Name}, listed.Schema.Clone())
		if err := errors.Join(checkText(listed.Name), db.compile(tables[i].Schema)); err != nil {
			return fmt.Errorf("table %s: %w", listed.Name, err)
		}
	}
	db.lock()
	err := db.newDraft().restore(b, tables) // a trial, before anything is copied
	db.unlock()
	if err != nil {
		return err
	}
	defer func() {
		for _, t := range tables {
			releaseAll(t.Parts)
		}
	}()
	for i, t := range tables {
		if err := db.restoreParts(ctx, t, b.Tables[i].Parts, from); err != nil {
			return err
		}
	}
	if err := db.skipToCommit(b.Commit); err != nil {
		return err
	}
	return db.changeCatalog(func(d *draft) error { return errors.Join(context.Cause(ctx), d.restore(b, tables)) })
}

// skipToCommit makes every later write newer than the rows of a backup, which keep the numbers of their commits.
func (db *DB) skipToCommit(commit uint64) error {
	if commit > math.MaxInt64 {
		return errcode.BackupDamaged.Errorf("the backup is of commit %d, which cannot be", commit)
	}
	db.lock()
	defer db.unlock()
	d := db.newDraft()
	if d.commit >= commit {
		return nil
	}
	d.commit = commit
	return db.persist(d, func() error { return db.appendToLog(d) })
}

func (d *draft) restore(b *Backup, tables []*TableView) error {
	for name, definition := range b.Databases {
		switch err := d.addDatabase(name, true); {
		case err == nil:
			d.defineDatabase(name, definition)
		case !errors.Is(err, errUnchanged):
			return err
		case d.definitions[name] != definition:
			return errcode.CannotRestoreDatabase.Errorf("database %s exists, with another engine", name)
		}
	}
	for i, t := range tables {
		isOwned := func(other *TableView) bool { return other.Name == Name{HiddenDatabase, t.Schema.Detached} }
		if err := d.restoreTable(t, len(b.Tables[i].Parts) > 0 || t.Schema.Detached != "" && slices.ContainsFunc(tables, isOwned)); err != nil {
			return err
		}
	}
	serials := map[string]uint64{}
	maps.Copy(serials, d.serials)
	for series, next := range b.Serials {
		serials[series] = max(serials[series], next)
	}
	d.serials = serials
	for name, definition := range b.Functions {
		d.functions = withEntry(d.functions, name, definition)
	}
	return nil
}

func (d *draft) restoreTable(t *TableView, hasRows bool) error {
	const advice = "drop it first, or restore it AS another name"
	if old := d.tables[t.Name]; old != nil {
		detached := d.tables[Name{HiddenDatabase, old.Schema.Detached}]
		switch {
		case old.Schema.declaration() != t.Schema.declaration():
			return errcode.CannotRestoreTable.Errorf("table %s exists, with another definition; %s", t.Name, advice)
		case !hasRows:
			return nil
		case !old.IsEmpty() || detached != nil && !detached.IsEmpty():
			return errcode.CannotRestoreTable.Errorf("table %s exists, and has rows; %s", t.Name, advice)
		}
	}
	return d.addTable(t, OrReplace)
}

// declaration returns the schema as text, without what depends on the table's history.
func (s *Schema) declaration() string {
	c := s.withoutIDs()
	c.Detached = ""
	text, _ := json.Marshal([]any{c, c.typeNames()}) // as the manifest does with every schema
	return string(text)
}

// restoreParts gives t its parts. After an error, no file is left but those of the parts that it has.
func (db *DB) restoreParts(ctx context.Context, t *TableView, parts []backupPart, from BackupStore) (err error) {
	var files []*backupFile
	var names []string
	records := make([]partRecord, len(parts))
	for i, p := range parts {
		records[i] = partRecord{ID: db.lastID.Add(1), Commit: p.Commit, Deleted: p.Deleted, Deferred: p.Deferred, Indexes: map[string]string{}}
		for _, f := range p.Files {
			stem := fileName(records[i].ID)
			name := stem + f.Suffix
			if f.Index != "" {
				name = db.newIndexName(stem)
				records[i].Indexes[f.Index] = name
			}
			if !strings.HasPrefix(name, stem+".") || !ownFile.MatchString(name) || strings.HasSuffix(name, ".log") || !fs.ValidPath(f.Path) {
				return errcode.BackupDamaged.Errorf("the backup lists a file %q of a kind or at a place that no backup has", f.Path)
			}
			files, names = append(files, f), append(names, name)
		}
	}
	defer func() {
		for i := 0; err != nil && i < len(names); i++ {
			_ = db.store.Remove(names[i]) // what stays behind is swept up at the next start
		}
	}()
	err = parallel.For(ctx, backupTransfers, len(files), func(_, i int) error { return db.restoreFile(ctx, from, files[i], names[i]) })
	for i := 0; err == nil && i < len(records); i++ {
		var reader *part.Reader
		if reader, err = db.openStored(records[i].ID); err == nil {
			err = db.addPart(t, records[i], reader, func(name string) (*part.File, error) { return part.OpenFile(db.store, name) })
		}
	}
	return err
}

func (db *DB) restoreFile(ctx context.Context, from BackupStore, f *backupFile, name string) error {
	content, err := from.Open(ctx, f.Path)
	if err != nil {
		return err
	}
	defer content.Close()
	file, err := db.store.Create(name)
	if err != nil {
		return err
	}
	// Writes of this size let the kernel cache the file in huge pages, as it does a part that was written here.
	_, err = io.CopyBuffer(file, io.LimitReader(content, f.Size+1), make([]byte, max(1, min(f.Size, 2<<20))))
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	err = part.CheckFile(ctx, db.store, name, f.Checksum)
	if errors.Is(err, errcode.ChecksumDoesntMatch) || errors.Is(err, errcode.CorruptedData) {
		return errcode.BackupDamaged.Errorf("file %s of the backup is damaged: it does not match its checksum", f.Path)
	} else if err != nil {
		return fmt.Errorf("file %s of the backup: %w", f.Path, err)
	}
	return nil
}
