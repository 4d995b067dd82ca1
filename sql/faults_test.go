package sql_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"searchd/engine"
	"searchd/engine/vfs"
	"searchd/internal/errcode"
	"searchd/sql"
	"searchd/sql/sqltest"
)

var errDisk = errors.New("the disk failed")

// folder is an engine on a disk that a test may spoil. Its writes of 100 rows go straight to parts.
type folder struct {
	*sql.Session
	t      *testing.T
	disk   *vfs.Mem
	engine *sql.Engine
}

func folderOptions(backups *vfs.Mem) sql.Options {
	return sql.Options{Storage: engine.Options{NoBackground: true, LogWriteBytes: 5000}, Sources: backupsIn(backups)}
}

func openFolder(t *testing.T, disk, backups *vfs.Mem) folder {
	t.Helper()
	e, err := sql.Open(disk, folderOptions(backups))
	if err != nil {
		t.Fatal(err)
	}
	return folder{e.NewSession("default"), t, disk, e}
}

func (f folder) close() { _ = f.engine.Close() } // on a disk that fails, so does this

func (f folder) ask(statements ...string) string {
	f.t.Helper()
	return run(f.t, f.Session, statements...)
}

func (f folder) try(statement string) error { return f.Run(f.t.Context(), statement, io.Discard) }

// contents sums up the definition and the rows of every table, and checks the indexes of docs against a scan.
func (f folder) contents() string {
	f.t.Helper()
	var all []string
	for name := range strings.FieldsSeq(f.ask("SELECT concat(database, '.', name) FROM system.tables WHERE database IN ('default', 'copy') ORDER BY 1")) {
		rows := "SELECT count(), sum(cityHash64(toString(tuple(*)))) FROM " + name
		if strings.HasSuffix(name, ".totals") { // whose rows are folded at any time
			rows = "SELECT sum(n), sum(k * n) FROM " + name
		}
		if all = append(all, f.ask("SHOW CREATE "+name, rows)); name == "default.docs" {
			if wrong := sqltest.Disagreement(func(query string) string { return f.ask(query) }); wrong != "" {
				f.t.Fatal(wrong)
			}
		}
	}
	return strings.Join(all, "\n")
}

// filled returns a folder with parts on disk and in the log, and deleted rows in both.
func filled(t *testing.T, backups *vfs.Mem) folder {
	f := openFolder(t, vfs.NewMem(), backups)
	t.Cleanup(f.close)
	f.ask(sqltest.Indexed...)
	f.ask(sqltest.Upsert(0, 150, 1), sqltest.Upsert(100, 150, 2), sqltest.Upsert(240, 20, 3), sqltest.Upsert(255, 20, 4),
		"CREATE TABLE days (day UInt8, n UInt32) PARTITION BY day ORDER BY n", "CREATE TABLE other AS days",
		"INSERT INTO days SELECT number % 3, number FROM numbers(30)", "ALTER TABLE days DETACH PARTITION 0")
	return f
}

// Each call to the disk fails in turn, alone or with all that follow. A statement that fails has done nothing, though
// after a power cut it may have done all. One that succeeds outlasts a power cut.
func TestAFaultAtAnyCallLeavesAStatementWholeOrUndone(t *testing.T) {
	backups := vfs.NewMem()
	start := filled(t, backups)
	start.ask("BACKUP DATABASE default TO File('b')")
	before := start.contents()
	for i, statement := range []string{
		sqltest.Upsert(270, 20, 5),
		sqltest.Upsert(50, 300, 5),
		"DELETE FROM docs WHERE id % 3 = 0",
		"ALTER TABLE docs UPDATE body = concat('new ', body) WHERE id % 2 = 0",
		"ALTER TABLE docs ADD COLUMN extra UInt64 DEFAULT id * 2",
		"ALTER TABLE docs DROP INDEX words, ADD COLUMN note String DEFAULT 'none'",
		"ALTER TABLE docs CLEAR INDEX near",
		"ALTER TABLE days ATTACH PARTITION 0",
		"ALTER TABLE days MOVE PARTITION 1 TO TABLE other",
		"OPTIMIZE TABLE docs FINAL",
		"OPTIMIZE TABLE totals FINAL",
		"TRUNCATE TABLE docs",
		"DROP TABLE days, other, totals",
		"ALTER TABLE days DROP PARTITION 1",
		"EXCHANGE TABLES days AND other",
		"CREATE OR REPLACE TABLE other ORDER BY id AS SELECT id, body FROM docs",
		"CREATE MATERIALIZED VIEW late ORDER BY id POPULATE AS SELECT id FROM docs",
		"RESTORE TABLE docs AS copy.docs, TABLE days AS copy.days FROM File('b')",
	} {
		t.Run(fmt.Sprint(i, " ", statement[:12]), func(t *testing.T) { failEachCall(t, start.disk, backups, before, statement) })
	}
}

// Of these indexes, the graph and the trained codes are built after their part.
func TestAFaultAtAnyCallOfAnIndexBuildLosesNothing(t *testing.T) {
	start := openFolder(t, vfs.NewMem(), nil)
	defer start.close()
	start.ask(sqltest.Indexed[0], "SET materialize_skip_indexes_on_insert = 0", sqltest.Upsert(0, 8200, 1))
	for _, index := range []string{"near", "words", "tags"} {
		failEachCall(t, start.disk, nil, start.contents(), "ALTER TABLE docs MATERIALIZE INDEX "+index)
	}
}

func failEachCall(t *testing.T, start, backups *vfs.Mem, before, statement string) {
	whole := openFolder(t, start.Crash(nil), backups)
	whole.ask(statement)
	after := whole.contents()
	whole.close()
	for n, reached := 0, true; reached; n++ {
		f, calls := openFolder(t, start.Crash(nil), backups), 0
		f.disk.SetFault(func(op vfs.Op, _ string) error {
			if op == vfs.OpRemove {
				return nil // these come from other goroutines, at no fixed point
			}
			if calls++; calls == n/2+1 || calls > n/2 && n%2 == 1 {
				return errDisk
			}
			return nil
		})
		err := f.try(statement)
		f.disk.SetFault(nil)
		reached = calls > n/2
		allowed := []string{after}
		if err != nil {
			if allowed = []string{before, after}; !errors.Is(err, errDisk) {
				t.Fatalf("fault %d: %v", n, err)
			}
		}
		if got := f.contents(); got != allowed[0] {
			t.Fatalf("fault %d ended in %v, and left\n%s\nwant\n%s", n, err, got, allowed[0])
		}
		expectAfterCrash(t, f.disk.Crash(rand.New(rand.NewPCG(uint64(n), 0))), allowed)
		if err != nil && n%2 == 1 { // the disk has recovered
			f.ask(statement)
			expectAfterCrash(t, f.disk.Crash(nil), []string{after})
		}
		f.close()
	}
}

func expectAfterCrash(t *testing.T, disk *vfs.Mem, allowed []string) {
	t.Helper()
	f := openFolder(t, disk, nil)
	defer f.close()
	if got := f.contents(); !slices.Contains(allowed, got) {
		t.Fatalf("a power cut left\n%s\nwant one of\n%s", got, strings.Join(allowed, "\n\n"))
	}
}

func names(t *testing.T, disk *vfs.Mem) []string {
	all, err := disk.List()
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// storedNames leaves out the logs.
func storedNames(t *testing.T, disk *vfs.Mem) []string {
	return slices.DeleteFunc(names(t, disk), func(name string) bool { return strings.HasSuffix(name, ".log") })
}

func TestAFullDiskRefusesWritesAndServesReadsEvenAfterARestart(t *testing.T) {
	f := filled(t, nil)
	want := f.contents()
	for range 2 {
		f.disk.LeaveRoom(0)
		files := storedNames(t, f.disk)
		for _, write := range []string{sqltest.Upsert(0, 1, 9), sqltest.Upsert(0, 500, 9), "DELETE FROM docs WHERE id = 1", "OPTIMIZE TABLE docs FINAL", "CREATE TABLE more AS days"} {
			if err := f.try(write); errcode.Of(err) != errcode.NotEnoughSpace {
				t.Errorf("%s: %v", write, err)
			}
		}
		if got := storedNames(t, f.disk); f.contents() != want || !slices.Equal(got, files) {
			t.Errorf("refused writes changed the tables, or the files from %v to %v", files, got)
		}
		if err := f.engine.Close(); err != nil {
			t.Errorf("stopping on a full disk: %v", err)
		}
		f = openFolder(t, f.disk, nil)
	}
	defer f.close()
	f.disk.LeaveRoom(1 << 20)
	f.ask(sqltest.Upsert(0, 1, 9))
	expectAfterCrash(t, f.disk.Crash(nil), []string{f.contents()})
}

func TestAFullDiskCanBeFreed(t *testing.T) {
	start := filled(t, nil)
	start.ask("CREATE DATABASE copy", "CREATE TABLE copy.big (day UInt8, x Float64, INDEX i day TYPE bloom_filter) PARTITION BY day ORDER BY ()",
		"INSERT INTO copy.big SELECT 1, sqrt(number) FROM numbers(50000)", "INSERT INTO copy.big SELECT 2, sqrt(number) FROM numbers(50000)",
		"INSERT INTO copy.big VALUES (1, 1), (1, 2), (2, 3)")
	part := start.ask("SELECT _part FROM copy.big WHERE x = 100 AND day = 1")
	for _, statement := range []string{"DROP TABLE copy.big", "DROP DATABASE copy", "TRUNCATE TABLE copy.big", "ALTER TABLE copy.big DROP PARTITION 1",
		"ALTER TABLE copy.big DROP PART '" + part + "'", "ALTER TABLE copy.big DROP INDEX i"} {
		roomy := openFolder(t, start.disk.Crash(nil), nil)
		roomy.ask(statement)
		want := roomy.contents()
		roomy.close()
		for restarts := range 2 {
			f := openFolder(t, start.disk.Crash(nil), nil)
			f.disk.LeaveRoom(0)
			for range 3 {
				f.refuse(sqltest.Upsert(0, 1, 9), errcode.NotEnoughSpace, "no space")
				f.disk.LeaveRoom(0)
			}
			if restarts > 0 {
				f.close()
				f = openFolder(t, f.disk, nil)
			}
			f.ask(statement)
			expectAfterCrash(t, f.disk.Crash(nil), []string{want})
			f.close() // which waits for files to be deleted
			f = openFolder(t, f.disk, nil)
			f.ask("INSERT INTO days VALUES (1, 1)")
			f.close()
		}
	}
}

func TestAFaultAtAnyCallOfAStartLosesNothing(t *testing.T) {
	start := filled(t, nil)
	want := []string{start.contents()}
	for n, calls := 0, 1; calls > n-1; n++ {
		disk := start.disk.Crash(nil)
		calls = 0
		disk.SetFault(func(vfs.Op, string) error {
			if calls++; calls == n+1 {
				return errDisk
			}
			return nil
		})
		if e, err := sql.Open(disk, folderOptions(nil)); err == nil {
			_ = e.Close() // which may be what fails
		}
		disk.SetFault(nil)
		expectAfterCrash(t, disk.Crash(rand.New(rand.NewPCG(uint64(n), 0))), want)
	}
}

func flip(disk *vfs.Mem, name string, share float64) {
	disk.Edit(name, func(data []byte) []byte {
		data = bytes.Clone(data)
		data[int(share*float64(len(data)-1))] ^= 0x10
		return data
	})
}

func TestAFlippedByteIsNamedAndNeverServed(t *testing.T) {
	start := openFolder(t, vfs.NewMem(), nil)
	defer start.close()
	start.ask(sqltest.Indexed[0], sqltest.Upsert(0, 9000, 1), "ALTER TABLE docs MATERIALIZE INDEX near",
		"CREATE TABLE wide ORDER BY () AS SELECT sqrt(number) AS x FROM numbers(270000)", sqltest.Upsert(0, 20, 2))
	queries := []string{"SELECT sum(cityHash64(x)) FROM wide", "SELECT sum(cityHash64(toString(tuple(*)))) FROM docs", "SELECT sum(id) FROM docs WHERE hasToken(body, 'x3') AND tag = 't7'",
		"SELECT id FROM docs ORDER BY L2Distance(v, [1, 2, 3, 4, 5, 6, 7, 8]) LIMIT 5"}
	var answers []string
	for _, query := range queries {
		answers = append(answers, start.ask(query))
	}
	expect(t, start.Session, "CHECK ALL TABLES SETTINGS check_query_single_value_result = 1", "1")
	for _, name := range names(t, start.disk) {
		for _, share := range []float64{0, 0.3, 0.7, 0.99, 1} {
			disk := start.disk.Crash(nil)
			if strings.HasSuffix(name, ".log") { // whose last record is sealed, unless the power is cut right then
				data, _ := start.disk.ReadLog(name)
				disk.Edit(name, func([]byte) []byte { return data })
				share = min(share, 0.9)
			}
			flip(disk, name, share)
			e, err := sql.Open(disk, folderOptions(nil))
			if err != nil {
				if !strings.Contains(err.Error(), name) || name != vfs.ManifestName && !strings.HasSuffix(name, ".log") {
					t.Errorf("%s at %v: %v", name, share, err)
				}
				continue
			}
			s := e.NewSession("default")
			for i, query := range queries {
				var out strings.Builder
				if err := s.Run(t.Context(), query, &out); err != nil && !strings.Contains(err.Error(), name) || err == nil && strings.TrimSpace(out.String()) != answers[i] {
					t.Errorf("%s at %v: %s gives %s, %v", name, share, query, &out, err)
				}
			}
			if found := run(t, s, "CHECK ALL TABLES"); !strings.Contains(found, "\t0\tfile "+name) {
				t.Errorf("%s at %v: %s", name, share, found)
			}
			e.Close()
		}
	}
}

func TestCheckTableFindsDamageToFilesThatAreOpen(t *testing.T) {
	f := openFolder(t, vfs.NewMem(), nil)
	defer f.close()
	f.ask(sqltest.Indexed[0], sqltest.Upsert(0, 200, 1), sqltest.Upsert(0, 20, 2))
	f.contents()
	for _, name := range names(t, f.disk) {
		flip(f.disk, name, 0.5)
		if found := f.ask("CHECK TABLE docs"); strings.Count(found, "\t0\t") != 1 || !strings.Contains(found, "\t0\tfile "+name) {
			t.Errorf("%s: %s", name, found)
		}
		flip(f.disk, name, 0.5)
		expect(t, f.Session, "CHECK TABLE docs SETTINGS check_query_single_value_result = 1", "1")
	}
}
