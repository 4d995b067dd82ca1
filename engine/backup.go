package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"searchd/engine/part"
	"searchd/internal/errcode"
	"searchd/internal/parallel"
)

// A backup is copies of the files of parts, and a listing of them. That is written last, and so commits it.
var backupFormat = jsonFormat{file: ".backup", kind: "backup", version: 1}

const (
	backupTransfers = 4 // files that are copied at once
	maxListingBytes = 1 << 30
)

// BackupStore is the place of one backup. It is safe for concurrent use.
type BackupStore interface {
	// Put stores a whole file durably, or fails with errcode.FileAlreadyExists.
	Put(ctx context.Context, name string, content *io.SectionReader) error
	// Open fails with errcode.FileDoesntExist if there is no such file.
	Open(ctx context.Context, name string) (io.ReadCloser, error)
}

// Backup lists databases and tables at one commit. Before it is written or restored, any may be left out or renamed.
type Backup struct {
	Databases map[string]string // the definition of each, which only an external one has
	Tables    []BackupTable
	Commit    uint64
	Serials   map[string]uint64 `json:",omitempty"`
	Functions map[string]string `json:",omitempty"` // as for DefineFunction
}

// BackupTable is a table of a Backup. Its Schema is its own, and may be changed.
type BackupTable struct {
	Name   Name
	Schema *Schema
	Types  []string
	Parts  []backupPart
}

type backupPart struct {
	Commit   uint64
	Deleted  []byte   `json:",omitempty"`
	Deferred []string `json:",omitempty"`
	Files    []*backupFile

	damage error // which fails a backup that has the part
}

type backupFile struct {
	Path     string // in the backup
	Suffix   string `json:",omitempty"` // what follows the part's name in that of one of its own files
	Index    string `json:",omitempty"` // the IndexFile.ID of any other
	Size     int64
	Checksum uint32

	source *part.File // while it is backed up
}

// Backup lists all that the snapshot has, the hidden tables too. It can be written until the snapshot is released.
func (s *Snapshot) Backup() *Backup {
	b := &Backup{Databases: map[string]string{}, Commit: s.state.commit, Serials: s.state.serials, Functions: s.state.functions}
	for _, database := range s.state.databases {
		b.Databases[database] = s.state.definitions[database]
	}
	for _, t := range s.state.tables {
		table := BackupTable{Name: t.Name, Schema: t.Schema.Clone(), Types: t.Schema.typeNames()}
		for _, p := range t.partsWhere(func(p *PartView) bool { return p.LiveRows() > 0 }) {
			table.Parts = append(table.Parts, p.backup())
		}
		if err := t.Damage(); err != nil {
			table.Parts = append(table.Parts, backupPart{damage: err})
		}
		b.Tables = append(b.Tables, table)
	}
	return b
}

func (p *PartView) backup() backupPart {
	b, files := backupPart{Commit: p.stored.commit, Deleted: encodeMarks(p.Deleted), Deferred: p.deferred}, p.files()
	own := len(files) - len(p.indexes)
	for i, f := range files {
		file := &backupFile{source: f}
		switch {
		case i >= own:
			file.Index = p.indexes[i-own].id
		case p.InMemory():
			file.Suffix = ".part"
		default:
			file.Suffix = strings.TrimPrefix(f.Name(), p.Name())
		}
		b.Files = append(b.Files, file)
	}
	return b
}

// files returns each file once, though a table may be listed under two names.
func (b *Backup) files() (files []*backupFile) {
	seen := map[*backupFile]bool{}
	for _, t := range b.Tables {
		for _, p := range t.Parts {
			for _, f := range p.Files {
				if !seen[f] {
					seen[f], files = true, append(files, f)
				}
			}
		}
	}
	return files
}

// Write stores the backup, unless one is there. The files go to a folder named id, so that those of a
// backup that failed are not in the way.
func (b *Backup) Write(ctx context.Context, to BackupStore, id string) error {
	errExists := errcode.BackupAlreadyExists.Errorf("a backup is already there")
	if listing, err := to.Open(ctx, backupFormat.file); err == nil { // any other failure is for Put to report
		return errors.Join(errExists, listing.Close())
	}
	for _, t := range b.Tables {
		for _, p := range t.Parts {
			if p.damage != nil {
				return p.damage
			}
		}
	}
	files := b.files()
	err := parallel.For(ctx, backupTransfers, len(files), func(_, i int) error {
		f := files[i]
		if err := f.source.Verify(ctx); err != nil {
			return err
		}
		f.Path, f.Size, f.Checksum = path.Join(id, fileName(uint64(i))), int64(len(f.source.Stored())), f.source.Checksum()
		return to.Put(ctx, f.Path, sectionOf(f.source.Stored()))
	})
	if err != nil {
		return err
	}
	listing, err := backupFormat.encode(b)
	if err != nil {
		return err
	}
	if len(listing) > maxListingBytes {
		return errcode.LimitExceeded.Errorf("the listing of the backup is over the limit of 1 GiB; back up fewer tables at once")
	}
	if err = to.Put(ctx, backupFormat.file, sectionOf(listing)); errors.Is(err, errcode.FileAlreadyExists) {
		return errExists
	}
	return err
}

func sectionOf(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// ReadBackup returns the listing of a backup.
func ReadBackup(ctx context.Context, from BackupStore) (*Backup, error) {
	listing, err := from.Open(ctx, backupFormat.file)
	if errors.Is(err, errcode.FileDoesntExist) {
		return nil, errcode.BackupNotFound.Errorf("no finished backup is there: %w", err)
	} else if err != nil {
		return nil, err
	}
	defer listing.Close()
	data, err := io.ReadAll(io.LimitReader(listing, maxListingBytes))
	if err != nil {
		return nil, err
	}
	b := &Backup{}
	if err := backupFormat.decode(data, b); err != nil {
		return nil, err
	}
	for _, t := range b.Tables {
		if err := t.Schema.setTypes(t.Types); err != nil {
			return nil, fmt.Errorf("table %s: %w", t.Name, err)
		}
	}
	return b, nil
}
