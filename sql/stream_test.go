package sql_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"searchd/engine/vfs"
	"searchd/internal/errcode"
	"searchd/sql"
)

// writerFunc passes on what a statement prints.
type writerFunc func(text string)

func (f writerFunc) Write(p []byte) (int, error) {
	f(string(p))
	return len(p), nil
}

func TestAStreamFollowsInserts(t *testing.T) {
	e := open(t, vfs.NewMem(), sql.Options{})
	s, writer := e.NewSession("default"), e.NewSession("default")
	run(t, s, "CREATE TABLE t (n UInt8) ORDER BY n", "INSERT INTO t VALUES (9)")
	expectError(t, s, "SELECT n FROM t STREAM", errcode.QueryNotAllowed)
	run(t, s, "SET enable_streaming_queries = 1, max_execution_time = 20")
	expectError(t, s, "SELECT count() FROM t STREAM", errcode.NotImplemented)
	expectError(t, s, "INSERT INTO t SELECT n FROM t STREAM", errcode.NotImplemented)
	got, next := "", 8
	err := s.Run(t.Context(), "SELECT * FROM t STREAM WHERE n > 0 LIMIT 3", writerFunc(func(text string) {
		if text != "" { // each row brings about the next
			run(t, writer, fmt.Sprintf("INSERT INTO t VALUES (0), (%d)", next), "OPTIMIZE TABLE t FINAL")
			got, next = got+text, next-1
		}
	}))
	if err != nil || got != "9\n8\n7\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCursorsSkipNoRow(t *testing.T) {
	for _, deletes := range []bool{false, true} {
		s, random := newSession(t), rand.New(rand.NewPCG(3, 4))
		run(t, s, "CREATE TABLE t (n UInt32) PARTITION BY n % 3 ORDER BY n % 5", "SET enable_streaming_queries = 1, max_execution_time = 20")
		seen, cursor, total := map[string]bool{}, map[string]string{}, 0
		for len(seen) < 100 {
			for len(seen)+7 > total {
				run(t, s, fmt.Sprintf("INSERT INTO t SELECT number FROM numbers(%d, 25)", total))
				total += 25
			}
			var entries []string
			for partition, at := range cursor {
				entries = append(entries, fmt.Sprintf("'%s': %s", partition, at))
			}
			query := fmt.Sprintf("SELECT n, _partition_id, _block_number, _block_offset FROM t STREAM CURSOR {%s} LIMIT %d", strings.Join(entries, ", "), 1+random.IntN(7))
			var last string
			for row := range strings.Lines(run(t, s, query)) {
				f := strings.Fields(row)
				if seen[f[0]] {
					t.Fatalf("row %s came twice", f[0])
				}
				last, seen[f[0]], cursor[f[1]] = f[0], true, fmt.Sprintf("{'block_number': %s, 'block_offset': %s}", f[2], f[3])
			}
			if deletes {
				run(t, s, "DELETE FROM t WHERE n = "+last)
			}
			if random.IntN(3) == 0 {
				run(t, s, "OPTIMIZE TABLE t FINAL")
			}
		}
		for n := range 100 {
			if !seen[fmt.Sprint(n)] {
				t.Errorf("row %d was skipped", n)
			}
		}
	}
}

func appendTo(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.WriteString(text); err != nil {
		t.Fatal(err)
	}
}

func TestFileLogDeliversEachRecordOnce(t *testing.T) {
	o := sql.Options{Folder: t.TempDir()}
	s, restart := restartable(t, o)
	path := filepath.Join(o.Folder, "user_files", "logs", "app.log")
	const stored = "SELECT arraySort(groupArray((n, at))) FROM kept"
	appendTo(t, path, "1\n\n2\n3")
	run(t, s, "CREATE TABLE log (n UInt32) ENGINE = FileLog('logs', 'CSV')",
		"CREATE MATERIALIZED VIEW kept ORDER BY n AS SELECT n, _offset AS at FROM log")
	eventually(t, s, stored, "[(1,0),(2,3)]")

	s = restart(o)
	appendTo(t, path, "0\n")
	if err := os.Rename(path, path+".1"); err != nil {
		t.Fatal(err)
	}
	appendTo(t, path, "4\n")
	eventually(t, s, stored, "[(1,0),(2,3),(4,0),(30,5)]")

	s = restart(o)
	if err := os.WriteFile(path, []byte("5\n6\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	eventually(t, s, stored, "[(1,0),(2,3),(4,0),(5,0),(6,2),(30,5)]")
	expectError(t, s, "SELECT * FROM log SETTINGS stream_like_engine_allow_direct_select = 1", errcode.QueryNotAllowed)
}

func TestSelectingFromAFileLog(t *testing.T) {
	o := sql.Options{Folder: t.TempDir()}
	s, _ := restartable(t, o)
	appendTo(t, filepath.Join(o.Folder, "user_files", "a.log"), "{\"n\": 1}\n{oops\n{\"n\": 2}\n")
	const create = "CREATE OR REPLACE TABLE log (n UInt32) ENGINE = FileLog('a.log', 'JSONEachRow')"
	expectError(t, s, strings.Replace(create, "a.log", "../a.log", 1), errcode.AccessDenied)
	run(t, s, create+" SETTINGS handle_error_mode = 'stream'")
	expectError(t, s, "SELECT * FROM log", errcode.QueryNotAllowed)
	run(t, s, "SET stream_like_engine_allow_direct_select = 1")
	expectError(t, s, "SELECT * FROM log SETTINGS readonly = 2", errcode.Readonly)
	expectError(t, s, "SELECT throwIf(n = 2) FROM log", errcode.FunctionThrowIfValueIsNonZero)
	expect(t, s, "SELECT n, _filename, _raw_record, _error IS NULL FROM log", "1\ta.log\t\\N\t1\n0\ta.log\t{oops\t0\n2\ta.log\t\\N\t1")
	expect(t, s, "SELECT count() FROM log", "0")
	if got := run(t, s, "SHOW CREATE log"); !strings.Contains(got, "handle_error_mode") {
		t.Error(got)
	}
}
