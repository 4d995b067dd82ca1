package sql_test

import (
	"slices"
	"strings"
	"testing"

	"searchd/engine/vfs"
	"searchd/internal/errcode"
	"searchd/sql/sqltest"
)

// withDamage starts on a copy of a disk where one file has a bad footer.
func withDamage(t *testing.T, disk, backups *vfs.Mem, file string) folder {
	disk = disk.Crash(nil)
	flip(disk, file, 1)
	f := openFolder(t, disk, backups)
	t.Cleanup(f.close)
	return f
}

func TestADamagedPartStopsOnlyItsTable(t *testing.T) {
	backups := vfs.NewMem()
	start := filled(t, backups)
	start.ask("BACKUP TABLE docs TO File('b')")
	part := start.ask("SELECT _part FROM docs WHERE id = 0") // which has deletes in the log
	file, whole := part+".part", start.contents()
	f := withDamage(t, start.disk, backups, file)
	for _, statement := range []string{"SELECT count() FROM docs", "SELECT * FROM docs WHERE id = 270", "SELECT 1 IN (SELECT id FROM docs)",
		"SELECT count() FROM merge('default', '^do')", "SELECT count() FROM days JOIN docs ON n = id", "SELECT id FROM docs STREAM LIMIT 1 SETTINGS enable_streaming_queries = 1",
		"SELECT id FROM docs ORDER BY L2Distance(v, [1, 2, 3, 4, 5, 6, 7, 8]) LIMIT 1", sqltest.Upsert(0, 1, 9), "DELETE FROM docs WHERE id = 0",
		"UPDATE docs SET tag = '' WHERE 1", "ALTER TABLE docs ADD COLUMN more UInt8 DEFAULT 1", "OPTIMIZE TABLE docs", "BACKUP ALL TO File('c')"} {
		f.refuse(statement, errcode.CorruptedData, file)
	}
	expect(t, f.Session, "SELECT total_rows FROM system.tables WHERE name = 'docs'", `\N`)
	if found := f.ask("CHECK TABLE docs"); strings.Count(found, "\t0\t") != 1 || !strings.Contains(found, part+"\t0\tfile "+file) {
		t.Error(found)
	}
	f.refuse("RESTORE TABLE docs FROM File('b')", errcode.CannotRestoreTable, "has rows")
	f.ask("BACKUP ALL EXCEPT TABLES docs TO File('c')", "BACKUP ALL TO File('d') SETTINGS structure_only = 1",
		"INSERT INTO other VALUES (1, 1)", "OPTIMIZE TABLE other FINAL", "TRUNCATE TABLE other", "RENAME TABLE docs TO moved", "RENAME TABLE moved TO docs")
	f.close()
	flip(f.disk, file, 1)
	expectAfterCrash(t, f.disk.Crash(nil), []string{whole})

	for rows, remedy := range map[string][]string{
		"175": {"ALTER TABLE docs DROP PART '" + part + "'"},
		"0":   {"TRUNCATE TABLE docs"},
		"275": {"DROP TABLE docs", "RESTORE TABLE docs FROM File('b')"},
	} {
		f := withDamage(t, start.disk, backups, file)
		f.ask(remedy...)
		expect(t, f.Session, "SELECT count() FROM docs", rows)
		expectAfterCrash(t, f.disk.Crash(nil), []string{f.contents()})
		if f.close(); slices.ContainsFunc(names(t, f.disk), func(name string) bool { return strings.HasPrefix(name, part) }) {
			t.Errorf("%s left %v", remedy, names(t, f.disk))
		}
	}
}

func TestADamagedIndexFileCostsNoRows(t *testing.T) {
	start := filled(t, nil)
	for _, file := range names(t, start.disk) {
		if !strings.HasSuffix(file, ".index") {
			continue
		}
		f := withDamage(t, start.disk, nil, file)
		expect(t, f.Session, "SELECT sum(id) FROM docs", start.ask("SELECT sum(id) FROM docs"))
		for _, index := range []string{"tags", "versions", "words", "near"} {
			f.ask("ALTER TABLE docs CLEAR INDEX "+index, "ALTER TABLE docs MATERIALIZE INDEX "+index)
		}
		expect(t, f.Session, "CHECK ALL TABLES SETTINGS check_query_single_value_result = 1", "1")
		expectAfterCrash(t, f.disk.Crash(nil), []string{start.contents()})
	}
}

func TestADamagedPartOfADetachedPartitionIsKeptUntilDropped(t *testing.T) {
	start := emptyFolder(t, nil)
	start.ask("CREATE TABLE t (n UInt64) PARTITION BY n % 2 ORDER BY n", "INSERT INTO t SELECT number FROM numbers(5000)", "ALTER TABLE t DETACH PARTITION 0")
	part, _, _ := strings.Cut(strings.Split(start.ask("CHECK TABLE t"), "\n")[1], "\t")
	f := withDamage(t, start.disk, nil, part+".part")
	expect(t, f.Session, "SELECT count() FROM t", "2500")
	f.refuse("ALTER TABLE t ATTACH PARTITION 0", errcode.CorruptedData, part)
	f.ask("ALTER TABLE t DROP PART '" + part + "'")
	f.refuse("ALTER TABLE t DROP PART '"+part+"'", errcode.NoSuchDataPart, part)
	expect(t, f.Session, "CHECK TABLE t SETTINGS check_query_single_value_result = 1", "1")
}
