package engine

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"searchd/engine/part"
	"searchd/engine/vfs"
	"searchd/engine/wal"
	"searchd/internal/errcode"
)

// ownFile matches the names of logs and of parts' files, and the ids in them.
var ownFile = regexp.MustCompile(`^(\d{9,18})\.(?:log|part|\d+\.col|(\d{9,18})\.index)$`)

// recovery rebuilds the last committed state from the manifest and the logs.
type recovery struct {
	*DB
	names    []string // of the files that ownFile matches
	manifest *manifest
	state    *state
	tables   map[uint64]*TableView // by id
	logged   map[uint64]int        // the place of each commit's part in its table
}

func (db *DB) recover() error {
	names, err := db.store.List()
	if err != nil {
		return err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !ownFile.MatchString(name) })
	m, err := db.loadManifest(names)
	if err != nil {
		return err
	}
	r := &recovery{DB: db, names: names, manifest: m, tables: map[uint64]*TableView{}, logged: map[uint64]int{}}
	r.state = &state{commit: m.Commit, databases: m.Databases, serials: m.Serials, definitions: m.Definitions, functions: m.Functions, tables: map[Name]*TableView{}}
	r.noteIDs()
	err = r.load()
	db.publish(r.state) // even if it is incomplete, so that abandon unmaps its files and deletes none
	for _, t := range r.tables {
		releaseAll(t.Parts)
	}
	if err != nil {
		return err
	}
	db.report("cannot write to the data folder", db.repair()) // reads need no room, and each write tries again
	r.sweep()
	db.report("cannot write to the data folder", db.fillReserve())
	for _, t := range r.tables {
		if err := db.mergeInMemory(t.identity, func(parts []PartView) []PartView { return parts }); err != nil {
			return err
		}
	}
	return nil
}

func (db *DB) loadManifest(names []string) (*manifest, error) {
	data, err := db.store.Manifest()
	switch {
	case err != nil:
		return nil, err
	case len(data) == 0 && len(names) > 0:
		return nil, errcode.CorruptedData.Errorf("the data folder holds file %s but no %s", names[0], vfs.ManifestName)
	case len(data) == 0:
		if err := db.swapManifest(&state{databases: []string{DefaultDatabase}}, 0); err != nil {
			return nil, err
		}
	default:
		db.journal.manifest = data
	}
	return decodeManifest(db.journal.manifest)
}

// noteIDs finds the logs, and makes sure that no id is given out twice.
func (r *recovery) noteIDs() {
	last := r.manifest.LastID
	for _, name := range r.names {
		ids := ownFile.FindStringSubmatch(name)
		id, _ := strconv.ParseUint(ids[1], 10, 64)
		indexID, _ := strconv.ParseUint(ids[2], 10, 64) // zero if there is none
		if last = max(last, id, indexID); strings.HasSuffix(name, ".log") && id >= r.manifest.FirstLog {
			r.journal.logs = append(r.journal.logs, id)
		}
	}
	slices.Sort(r.journal.logs)
	r.lastID.Store(last)
	r.journal.firstLog = r.manifest.FirstLog
}

func (r *recovery) load() error {
	for _, record := range r.manifest.Tables {
		if err := r.loadTable(record); err != nil {
			return fmt.Errorf("table %s: %w", record.Name, err)
		}
	}
	if first := r.manifest.FirstLog; first != 0 && !slices.Contains(r.journal.logs, first) {
		return errcode.CorruptedData.Errorf("file %s is missing", logName(first))
	}
	return r.replayLogs()
}

func (r *recovery) loadTable(record tableRecord) error {
	if err := record.Schema.setTypes(record.Types); err != nil {
		return err
	}
	if err := r.compile(record.Schema); err != nil {
		return err
	}
	t := newTableView(&tableIdentity{id: record.ID, name: record.Name}, record.Schema)
	t.emptiedAt, r.tables[record.ID], r.state.tables[t.Name] = record.EmptiedAt, t, t
	for _, p := range record.Parts {
		if err := r.loadPart(t, p, nil); err != nil {
			return err
		}
	}
	return nil
}

func (r *recovery) loadPart(t *TableView, record partRecord, image []byte) (err error) {
	var reader *part.Reader
	at := len(t.Parts)
	if record.ID == 0 {
		if reader, err = part.OpenImage("in the log", image); err != nil {
			return err
		}
		r.logged[record.Commit] = at
	} else if reader, err = r.openStored(record.ID); err != nil {
		r.setAside(t, record, err)
		return nil
	}
	if err := r.addPart(t, record, reader, r.openOrStandIn); err != nil {
		return err
	}
	r.journal.manifestInDoubt = r.journal.manifestInDoubt || len(t.Parts[at].indexes) < len(record.Indexes)
	return nil
}

// addPart adds a part to a table that is not published yet. Even after an error the caller must release the table's parts.
func (db *DB) addPart(t *TableView, record partRecord, reader *part.Reader, openIndex func(name string) (*part.File, error)) error {
	t.Parts = append(t.Parts, db.newPart(record.ID, reader, record.Deferred))
	p := &t.Parts[len(t.Parts)-1]
	p.setCommit(record.Commit)
	for i, f := range t.Schema.files {
		if name, ok := record.Indexes[f.ID]; ok && p.hasIndexes(f.Needs) {
			file, err := openIndex(name)
			if err != nil {
				return err
			}
			db.attachIndex(p, &t.Schema.files[i], file)
		}
	}
	return p.applyMarks(record.Deleted)
}

func (db *DB) readLog(id uint64) (*wal.Log, error) {
	data, err := db.store.ReadLog(logName(id))
	if err != nil {
		return nil, err
	}
	return wal.Parse(logName(id), data)
}

func (r *recovery) replayLogs() error {
	var logs []*wal.Log
	var names []string
	for _, id := range r.journal.logs {
		log, err := r.readLog(id)
		if err != nil {
			return err
		}
		if log != nil {
			logs, names = append(logs, log), append(names, logName(id))
		}
	}
	for i, log := range logs {
		needed, limit := r.manifest.Commit+1, uint64(math.MaxUint64)
		if i+1 < len(logs) {
			needed, limit = logs[i+1].FirstCommit, logs[i+1].FirstCommit
		}
		next, err := r.replayLog(log, limit)
		if err == nil && next < needed {
			err = errcode.CorruptedData.Errorf("it is damaged: commit %d is missing", next)
		}
		if err != nil {
			return fmt.Errorf("file %s: %w", names[i], err)
		}
	}
	return nil
}

// replayLog applies the commits before limit, and returns the one that should follow them.
func (r *recovery) replayLog(log *wal.Log, limit uint64) (next uint64, err error) {
	next = log.FirstCommit
	for _, payload := range log.Records {
		if next >= limit {
			break
		}
		record, images, err := decodeLogRecord(payload)
		if err != nil {
			return 0, err
		}
		r.journal.loggedSinceManifest += len(payload) - len(images)
		for _, change := range record.Tables {
			if images, err = r.replayChange(change, images, record.Last <= r.manifest.Commit); err != nil {
				return 0, err
			}
		}
		r.backlog.add(len(payload))
		next, r.state.commit = record.Last+1, max(r.state.commit, record.Last)
	}
	return next, nil
}

func decodeLogRecord(payload []byte) (record logRecord, images []byte, err error) {
	if len(payload) < 4 || int(binary.LittleEndian.Uint32(payload)) > len(payload)-4 {
		return record, nil, errcode.CorruptedData.Errorf("a record is cut short")
	}
	end := 4 + int(binary.LittleEndian.Uint32(payload))
	if err := json.Unmarshal(payload[4:end], &record); err != nil {
		return record, nil, errcode.CorruptedData.Errorf("a record cannot be read: %w", err)
	}
	return record, payload[end:], nil
}

// replayChange returns the images that follow the change's own. If the change is older than the
// manifest, what it did to parts on disk is there already.
func (r *recovery) replayChange(change tableChange, images []byte, inManifest bool) ([]byte, error) {
	t := r.tables[change.ID] // nil if it was dropped
	for _, record := range change.Parts {
		if record.Image < 0 || record.Image > len(images) {
			return nil, errcode.CorruptedData.Errorf("a record is cut short")
		}
		if t != nil && record.Commit > t.emptiedAt && (record.ID == 0 || !inManifest) {
			if err := r.loadPart(t, record, images[:record.Image]); err != nil {
				return nil, err
			}
		}
		images = images[record.Image:]
	}
	if t == nil {
		return images, nil
	}
	for _, at := range change.MemoryMarks {
		if place, ok := r.logged[at[0]]; ok { // otherwise the row has been flushed, with its mark
			for row := at[1]; row <= at[1]+at[2]; row++ {
				t.Parts[place].mark(uint32(row))
			}
		}
	}
	if len(change.Marks) == 0 || inManifest {
		return images, nil
	}
	for _, p := range t.Damaged {
		p.record.Deleted = append(p.record.Deleted, change.Marks[p.record.ID]...)
	}
	for i := range t.Parts {
		if err := t.Parts[i].applyMarks(change.Marks[t.Parts[i].stored.id]); err != nil {
			return nil, err
		}
	}
	return images, nil
}

// sweep deletes the files that an unfinished write, merge or deletion left behind.
func (r *recovery) sweep() {
	// The manifest may name index files that no kind asks for now, or not have outlived a power cut yet.
	if r.journal.manifestInDoubt || r.store.SyncNames() != nil {
		return
	}
	used := map[string]bool{}
	for _, id := range r.journal.logs {
		used[logName(id)] = true
	}
	for _, t := range r.tables {
		for _, p := range t.Parts {
			for _, f := range p.stored.files {
				used[f.Name()] = true
			}
			for _, index := range p.indexes {
				used[index.file.Name()] = true
			}
		}
		for _, p := range t.Damaged {
			for _, f := range p.files {
				used[f.Name()] = true
			}
		}
	}
	for _, name := range r.names {
		if !used[name] {
			r.report("cannot delete an unused file", r.store.Remove(name))
		}
	}
}
