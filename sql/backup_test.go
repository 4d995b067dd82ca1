package sql_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"searchd/engine"
	"searchd/engine/vfs"
	"searchd/internal/errcode"
	"searchd/sql"
	"searchd/sql/external"
	"searchd/sql/sqltest"
	"searchd/sql/udf"
)

// backupsIn has File() keep backups on a disk that a test may spoil.
func backupsIn(disk *vfs.Mem) external.Sources {
	return external.Sources{{Function: "file", OpenBackup: func(call external.Call) (engine.BackupStore, error) {
		return memoryBackup{disk, call.Args[0] + "/"}, nil
	}}}
}

type memoryBackup struct {
	disk   *vfs.Mem
	prefix string
}

func (b memoryBackup) Put(_ context.Context, name string, content *io.SectionReader) error {
	file, err := b.disk.Create(b.prefix + name)
	if err == nil {
		_, err = io.Copy(file, content)
	}
	return err
}

func (b memoryBackup) Open(_ context.Context, name string) (io.ReadCloser, error) {
	data, err := b.disk.ReadLog(b.prefix + name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errcode.FileDoesntExist.Errorf("%s is missing", b.prefix+name)
	}
	return io.NopCloser(bytes.NewReader(data)), err
}

func (f folder) refuse(statement string, code errcode.Code, words string) {
	f.t.Helper()
	if err := f.try(statement); errcode.Of(err) != code || !strings.Contains(err.Error(), words) {
		f.t.Errorf("%s: got %s (%v), want %s (%s)", statement, errcode.Of(err), err, code, words)
	}
}

func emptyFolder(t *testing.T, backups *vfs.Mem) folder {
	f := openFolder(t, vfs.NewMem(), backups)
	t.Cleanup(f.close)
	return f
}

func TestARestoredServerCarriesOnAsTheFirstDoes(t *testing.T) {
	backups := vfs.NewMem()
	first, second := filled(t, backups), emptyFolder(t, backups)
	first.ask("SELECT generateSerialID('s') FROM numbers(5)", "BACKUP ALL TO Disk('backups', 'b')")
	second.ask("RESTORE ALL FROM File('b')")
	const indexBytes = "SELECT name, data_compressed_bytes FROM system.data_skipping_indices ORDER BY name"
	expect(t, second.Session, indexBytes, first.ask(indexBytes))
	for _, statement := range []string{"SELECT generateSerialID('s')", sqltest.Upsert(250, 30, 9), "ALTER TABLE days ATTACH PARTITION 0", "OPTIMIZE TABLE docs FINAL"} {
		expect(t, second.Session, statement, first.ask(statement))
		expectAfterCrash(t, second.disk.Crash(nil), []string{first.contents()})
	}
}

func TestViewsFollowADatabaseThatIsRestoredUnderAnotherName(t *testing.T) {
	f := emptyFolder(t, vfs.NewMem())
	f.ask("CREATE DATABASE a", "CREATE TABLE a.t (n UInt8) ORDER BY n", "CREATE TABLE a.twice AS a.t", "CREATE TABLE a.skipped AS a.t",
		"CREATE MATERIALIZED VIEW a.feed TO a.twice AS SELECT 2 * a.t.n AS n FROM a.t", "CREATE VIEW a.total AS SELECT sum(n), 'a.t' FROM a.twice",
		"INSERT INTO a.t VALUES (1)", "BACKUP DATABASE a EXCEPT TABLES skipped TO File('b')", "RESTORE DATABASE a AS `b c` FROM File('b')", "INSERT INTO `b c`.t VALUES (10)")
	expect(t, f.Session, "SELECT * FROM a.total", "2\ta.t")
	expect(t, f.Session, "SELECT * FROM `b c`.total", "22\ta.t")
	expect(t, f.Session, "SHOW TABLES FROM `b c`", "feed\nt\ntotal\ntwice")
}

func TestARestoreReplacesNoRowsAndNoDefinition(t *testing.T) {
	f := filled(t, vfs.NewMem())
	want := f.contents()
	f.ask("BACKUP TABLE docs, TABLE days TO File('b')", "TRUNCATE TABLE docs", "TRUNCATE TABLE days")
	f.refuse("RESTORE ALL FROM File('b')", errcode.CannotRestoreTable, "default.days exists, and has rows") // which are detached
	expect(t, f.Session, "SELECT count() FROM docs", "0")
	f.refuse("RESTORE TABLE docs AS other FROM File('b')", errcode.CannotRestoreTable, "another definition")
	f.refuse("RESTORE TABLE docs AS x, TABLE days AS x FROM File('b')", errcode.BadArguments, "both")
	f.refuse("RESTORE TABLE docs AS system.x FROM File('b')", errcode.AccessDenied, "system")
	f.refuse("RESTORE TABLE history FROM File('b')", errcode.UnknownTable, "not in the backup")
	f.refuse("RESTORE ALL FROM File('none')", errcode.BackupNotFound, "none")
	f.refuse("BACKUP TABLE days TO File('b')", errcode.BackupAlreadyExists, "already")
	f.refuse("BACKUP TABLE days TO Memory('b')", errcode.BackupEngineNotFound, "Memory")
	f.refuse("BACKUP TABLE days TO File('c') SETTINGS readonly = 1", errcode.Readonly, "readonly")
	f.refuse("BACKUP TABLE days TO File('c') SETTINGS base_backup = File('b')", errcode.NotImplemented, "base_backup")
	f.refuse("RESTORE TABLE days FROM File('b') SETTINGS allow_non_empty_tables = true", errcode.NotImplemented, "allow_non_empty_tables")
	f.ask("DROP TABLE days", "RESTORE ALL FROM File('b')", "RESTORE TABLE docs FROM File('b') SETTINGS structure_only = 1")
	if got := f.contents(); got != want {
		t.Errorf("restored\n%s\nwant\n%s", got, want)
	}
	f.ask("RESTORE TABLE docs AS bare FROM File('b') SETTINGS structure_only = true")
	expect(t, f.Session, "SELECT count() FROM bare", "0")
}

func TestADamagedBackupRestoresNothing(t *testing.T) {
	backups := vfs.NewMem()
	filled(t, backups).ask("BACKUP ALL TO File('b')")
	files := names(t, backups)
	contents := func(name string) []byte { data, _ := backups.ReadLog(name); return data }
	for _, name := range files {
		whole := contents(name)
		another := files[slices.IndexFunc(files, func(other string) bool { return other != "b/.backup" && !bytes.Equal(contents(other), whole) })]
		for how, damaged := range [][]byte{nil, whole[:len(whole)-1], append(bytes.Clone(whole), 0), contents(another), whole} {
			if backups.Edit(name, func([]byte) []byte { return damaged }); bytes.Equal(damaged, whole) {
				flip(backups, name, 0.5)
			}
			f := openFolder(t, vfs.NewMem(), backups)
			if err := f.try("RESTORE ALL FROM File('b')"); err == nil || !strings.Contains(err.Error(), strings.TrimPrefix(name, "b/")) || f.contents() != "" {
				t.Errorf("%s, damage %d: %v", name, how, err)
			}
			if f.close(); len(names(t, f.disk)) != 2 {
				t.Errorf("%s, damage %d: left %v", name, how, names(t, f.disk))
			}
		}
		backups.Edit(name, func([]byte) []byte { return whole })
	}
}

func TestABackupThatFailsIsNotThereAndCanBeMadeAgain(t *testing.T) {
	backups := vfs.NewMem()
	f, files := filled(t, backups), 0
	backups.SetFault(func(op vfs.Op, _ string) error {
		if op == vfs.OpCreate {
			if files++; files == 5 {
				return errDisk
			}
		}
		return nil
	})
	f.refuse("BACKUP ALL TO File('b')", errcode.Unknown, errDisk.Error())
	f.refuse("RESTORE ALL FROM File('b')", errcode.BackupNotFound, "")
	f.ask("BACKUP ALL TO File('b')", "RESTORE DATABASE default AS copy FROM File('b')")
}

func TestABackupOfLiveTablesIsOfOneCommit(t *testing.T) {
	f := emptyFolder(t, vfs.NewMem())
	f.ask(sqltest.Indexed...)
	var writing sync.WaitGroup
	defer writing.Wait()
	writing.Go(func() {
		s := f.engine.NewSession("default")
		for i := range 30 {
			if err := errors.Join(s.Run(t.Context(), sqltest.Upsert(200*i, 1+i%3*90, i), io.Discard), s.Run(t.Context(), "OPTIMIZE TABLE docs", io.Discard)); err != nil {
				t.Error(err)
			}
		}
	})
	for i := range 15 {
		f.ask(fmt.Sprintf("BACKUP DATABASE default AS d%d TO File('%[1]d')", i), fmt.Sprintf("RESTORE ALL FROM File('%d')", i))
		expect(t, f.Session, fmt.Sprintf("SELECT (SELECT count() FROM d%d.docs) = (SELECT sum(n) FROM d%[1]d.history)", i), "1")
	}
}

func TestFunctionsAndDictionariesComeWithWhatUsesThem(t *testing.T) {
	backups := vfs.NewMem()
	first := emptyFolder(t, backups)
	first.ask("CREATE FUNCTION inc AS x -> x + 1", "CREATE FUNCTION incAll AS a -> arrayMap(inc, a)", "CREATE FUNCTION half AS x -> x / 2", "CREATE FUNCTION unused AS x -> x",
		"CREATE DATABASE a", "CREATE TABLE a.t (n UInt64) ORDER BY n", "CREATE MATERIALIZED VIEW a.m ORDER BY () AS SELECT incAll([n]) AS next FROM a.t",
		"CREATE DICTIONARY a.d (n UInt64, h Float64) PRIMARY KEY n SOURCE(CLICKHOUSE(QUERY 'SELECT n, half(n) AS h FROM t')) LAYOUT(HASHED()) LIFETIME(0)",
		"CREATE VIEW a.v AS SELECT dictGet('a.d', 'h', toUInt64(8))",
		"BACKUP DATABASE a TO File('a')", "BACKUP ALL TO File('all')", "BACKUP TABLE system.functions, DICTIONARY a.d TO File('f')")
	const functions = "SELECT arraySort(groupArray(name)) FROM system.functions WHERE create_query != ''"
	for statement, want := range map[string]string{
		"ALL FROM File('a')":                                  "['half','inc','incAll']",
		"ALL FROM File('all')":                                "['half','inc','incAll','unused']",
		"TABLE system.functions FROM File('f')":               "['half','inc','incAll','unused']",
		"DICTIONARY a.d FROM File('f')":                       "['half']",
		"TABLE a.t FROM File('all')":                          "[]",
		"ALL EXCEPT TABLES system.functions FROM File('all')": "['half','inc','incAll']",
	} {
		f := emptyFolder(t, backups)
		f.ask("RESTORE " + statement)
		expect(t, f.Session, functions, want)
	}

	f := emptyFolder(t, backups)
	const restore = "RESTORE DATABASE a AS b FROM File('a')"
	f.ask("CREATE FUNCTION inc AS x -> x + 100")
	f.refuse(restore, errcode.FunctionAlreadyExists, "inc: it exists with another definition")
	expect(t, f.Session, functions, "['inc']")
	f.ask(restore+" SETTINGS create_function = 'if not exists'", "INSERT INTO b.t VALUES (8)", restore+" SETTINGS create_function = 'replace'", restore, "INSERT INTO b.t VALUES (8)")
	f.refuse(restore+" SETTINGS create_function = 'create'", errcode.FunctionAlreadyExists, "exists")
	expect(t, f.Session, "SELECT next FROM b.m ORDER BY next", "[9]\n[108]")
	expect(t, f.Session, "SELECT * FROM b.v", "4")
}

func TestARestoreHasTheDriverBuildItsFunctionAgain(t *testing.T) {
	p, backups := testProgram(t, "driver"), vfs.NewMem()
	open := func() (*sql.Session, string) {
		o := sql.Options{Folder: t.TempDir(), Sources: backupsIn(backups), UDF: udf.Config{Drivers: []udf.Driver{{Name: "Suffix", CreateCommand: p.Command, Env: p.Env}}}}
		s, _ := restartable(t, o)
		return s, filepath.Join(o.Folder, "functions")
	}
	first, _ := open()
	run(t, first, "CREATE FUNCTION shout ARGUMENTS (s String) RETURNS String ENGINE = Suffix() AS '!'", "CREATE VIEW v AS SELECT shout('a')", "BACKUP VIEW v TO File('b')")
	emptyFolder(t, backups).refuse("RESTORE ALL FROM File('b')", errcode.BadArguments, "no driver Suffix")
	second, builds := open()
	run(t, second, "CREATE VIEW v AS SELECT 1")
	expectError(t, second, "RESTORE ALL FROM File('b')", errcode.CannotRestoreTable)
	run(t, second, "DROP VIEW v", "RESTORE ALL FROM File('b')")
	expect(t, second, "SELECT * FROM v", "a!")
	if left := must(os.ReadDir(builds)); len(left) != 1 {
		t.Errorf("the builds are %v", left)
	}
}
