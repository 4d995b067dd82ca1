package engine

import (
	"searchd/engine/types"
	"searchd/engine/vfs"
	"searchd/internal/errcode"
)

var manifestFormat = jsonFormat{file: vfs.ManifestName, kind: "manifest", version: 2}

// manifest is a state without its parts in memory.
type manifest struct {
	Commit      uint64
	FirstLog    uint64 // earlier logs hold no rows that are not in parts
	LastID      uint64
	Databases   []string
	Tables      []tableRecord
	Serials     map[string]uint64 `json:",omitempty"`
	Definitions map[string]string `json:",omitempty"`
	Functions   map[string]string `json:",omitempty"`
}

type tableRecord struct {
	ID        uint64
	Name      Name
	Schema    *Schema
	Types     []string // of the schema's columns
	EmptiedAt uint64
	Parts     []partRecord
}

// partRecord describes a part, in the manifest or in the log.
type partRecord struct {
	ID       uint64 `json:",omitempty"`
	Commit   uint64
	Image    int               `json:",omitempty"` // bytes of a part that lies in the log
	Deleted  []byte            `json:",omitempty"`
	Indexes  map[string]string `json:",omitempty"` // file names by IndexFile.ID
	Deferred []string          `json:",omitempty"`
}

// record describes p, but for its delete marks.
func (p *PartView) record() partRecord {
	r := partRecord{ID: p.stored.id, Commit: p.stored.commit, Deferred: p.deferred}
	if p.InMemory() {
		r.Image = len(p.Image())
		return r
	}
	r.Indexes = map[string]string{}
	for _, index := range p.indexes {
		r.Indexes[index.id] = index.file.Name()
	}
	return r
}

func (db *DB) encodeManifest(s *state, firstLog uint64) ([]byte, error) {
	m := manifest{Commit: s.commit, FirstLog: firstLog, LastID: db.lastID.Load(), Databases: s.databases, Serials: s.serials, Definitions: s.definitions, Functions: s.functions}
	for _, t := range s.tables {
		table := tableRecord{ID: t.identity.id, Name: t.Name, Schema: t.Schema, Types: t.Schema.typeNames(), EmptiedAt: t.emptiedAt}
		for _, p := range t.Parts {
			if !p.InMemory() {
				record := p.record()
				record.Deleted = encodeMarks(p.Deleted)
				table.Parts = append(table.Parts, record)
			}
		}
		for _, p := range t.Damaged {
			table.Parts = append(table.Parts, p.record)
		}
		m.Tables = append(m.Tables, table)
	}
	return manifestFormat.encode(m)
}

func decodeManifest(data []byte) (*manifest, error) {
	m := &manifest{}
	return m, manifestFormat.decode(data, m)
}

// typeNames returns what JSON leaves out of a schema.
func (s *Schema) typeNames() (names []string) {
	for _, c := range s.Columns {
		names = append(names, c.Type.String())
	}
	return names
}

func (s *Schema) setTypes(names []string) (err error) {
	if s == nil || len(names) != len(s.Columns) {
		return errcode.CorruptedData.Errorf("its columns and their types do not agree")
	}
	for i := 0; i < len(names) && err == nil; i++ {
		s.Columns[i].Type, err = types.Parse(names[i])
	}
	return err
}
