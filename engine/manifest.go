package engine

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"

	"searchd/engine/vfs"
	"searchd/internal/bitmap"
	"searchd/internal/errcode"
)

// The manifest is one line with the format version and a CRC-32 of the rest, which is JSON.
const (
	manifestHeader  = "searchd manifest %d %x\n"
	manifestVersion = 2
)

// manifest is a state without its parts in memory.
type manifest struct {
	Commit      uint64
	FirstLog    uint64 // earlier logs hold no rows that are not in parts
	LastID      uint64
	Databases   []string
	Tables      []tableRecord
	Serials     map[string]uint64 `json:",omitempty"`
	Definitions map[string]string `json:",omitempty"`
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
	m := manifest{Commit: s.commit, FirstLog: firstLog, LastID: db.lastID.Load(), Databases: s.databases, Serials: s.serials, Definitions: s.definitions}
	for _, t := range s.tables {
		table := tableRecord{ID: t.identity.id, Name: t.Name, Schema: t.Schema, EmptiedAt: t.emptiedAt}
		for _, c := range t.Schema.Columns {
			table.Types = append(table.Types, c.Type.String())
		}
		for _, p := range t.Parts {
			if !p.InMemory() {
				record := p.record()
				record.Deleted = encodeMarks(p.Deleted)
				table.Parts = append(table.Parts, record)
			}
		}
		m.Tables = append(m.Tables, table)
	}
	body, err := json.Marshal(m)
	return append(fmt.Appendf(nil, manifestHeader, manifestVersion, crc32.ChecksumIEEE(body)), body...), err
}

func decodeManifest(data []byte) (*manifest, error) {
	var version, sum uint32
	body := data[bytes.IndexByte(data, '\n')+1:]
	_, err := fmt.Sscanf(string(data[:len(data)-len(body)]), manifestHeader, &version, &sum)
	switch {
	case version != 0 && version != manifestVersion:
		return nil, errcode.UnknownFormatVersion.Errorf("file %s has format version %d, and this searchd reads version %d", vfs.ManifestName, version, manifestVersion)
	case err != nil || crc32.ChecksumIEEE(body) != sum:
		return nil, errcode.ChecksumDoesntMatch.Errorf("file %s is damaged: it does not match its checksum", vfs.ManifestName)
	}
	m := &manifest{}
	if err := json.Unmarshal(body, m); err != nil {
		return nil, errcode.CorruptedData.Errorf("file %s is damaged: %w", vfs.ManifestName, err)
	}
	return m, nil
}

// markBytes is the size of one word of a bitmap, stored after its number.
const markBytes = 4 + 8

// encodeMarks stores the words of a bitmap that are not zero.
func encodeMarks(rows bitmap.Bitmap) (encoded []byte) {
	for i, word := range rows {
		if word != 0 {
			encoded = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(encoded, uint32(i)), word)
		}
	}
	return encoded
}

func (p *PartView) applyMarks(encoded []byte) error {
	for ; len(encoded) >= markBytes; encoded = encoded[markBytes:] {
		word := int(binary.LittleEndian.Uint32(encoded))
		if word*64 >= p.Rows() {
			return errcode.CorruptedData.Errorf("delete marks lie outside part %s", p.Name())
		}
		p.markWord(word, binary.LittleEndian.Uint64(encoded[4:]))
	}
	return nil
}
