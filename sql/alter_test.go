package sql_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"searchd/engine/vfs"
	"searchd/sql"
	"searchd/sql/parser"
	"searchd/sql/sqltest"
)

func TestAConstantDefaultIsAddedWithoutCopyingAndActsAsIfCopied(t *testing.T) {
	const parts = "SELECT name FROM system.parts WHERE table = 'docs' ORDER BY name"
	for typeName, value := range map[string]string{
		"Int16": "-7", "Float64": "0.1 + 0.2", "String": "unhex('61ff')", "LowCardinality(String)": "'en'", "Nullable(String)": "'x'",
		"Nullable(UInt8)": "NULL", "Date": "'2024-02-29'", "Decimal(30, 2)": "1.25", "Enum8('a' = 1, 'b' = 2)": "'b'",
		"Array(String)": "['p', 'q']", "Map(String, UInt8)": "map('k', 1)", "Tuple(UInt8, String)": "(1, 'z')",
	} {
		backups := vfs.NewMem()
		f := filled(t, backups)
		before := f.ask(parts)
		f.ask(fmt.Sprintf("ALTER TABLE docs ADD COLUMN c %s DEFAULT %s", typeName, value))
		expect(t, f.Session, parts, before)

		cast := fmt.Sprintf("CAST(%s AS %s)", value, typeName)
		want := f.ask("SELECT " + cast + ", count() FROM docs")
		check := func(table string) {
			t.Helper()
			expect(t, f.Session, fmt.Sprintf("SELECT c, count() FROM %s WHERE id < 1000 AND c <=> %s GROUP BY c", table, cast), want)
		}
		check("docs")
		f.ask("ALTER TABLE docs MODIFY COLUMN c REMOVE DEFAULT", "ALTER TABLE docs UPDATE tag = 'new' WHERE id < 5",
			"BACKUP TABLE docs TO File('b')", "RESTORE TABLE docs AS restored FROM File('b')")
		f.close()
		f = openFolder(t, f.disk, backups)
		check("docs")
		check("restored")
		f.ask(sqltest.Upsert(1000, 5, 1), "OPTIMIZE TABLE docs FINAL")
		check("docs")
		expect(t, f.Session, "SELECT DISTINCT c FROM docs WHERE id >= 1000", f.ask(fmt.Sprintf("SELECT defaultValueOfArgumentType(%s)", cast)))
		f.close()
	}
}

func TestIndexesSeeAConstantDefault(t *testing.T) {
	f := filled(t, vfs.NewMem())
	rows := f.ask("SELECT count() FROM docs")
	f.ask("ALTER TABLE docs ADD COLUMN note String DEFAULT 'no note', ADD INDEX notes note TYPE text(tokenizer = splitByNonAlpha), ADD INDEX few note TYPE set(9)",
		"ALTER TABLE docs MATERIALIZE INDEX notes", "ALTER TABLE docs MATERIALIZE INDEX few")
	expect(t, f.Session, "SELECT count() FROM docs WHERE hasToken(note, 'note')", rows)
	expect(t, f.Session, "SELECT count() FROM docs WHERE note = 'no note'", rows)
	expect(t, f.Session, "SELECT min(note), max(note), uniqExact(note) FROM docs", "no note\tno note\t1")
}

func TestAnAlterThatCopiesKeepsThePartsAndTheirGraphs(t *testing.T) {
	f := emptyFolder(t, vfs.NewMem())
	const insert = "INSERT INTO t SELECT number * 2 + %d, 1, %s FROM numbers(%d, %d)"
	vector := seededVector(16)
	f.ask("CREATE TABLE t (id UInt32, n UInt8, v Array(Float32), INDEX near v TYPE vector_similarity('hnsw', 'L2Distance', 16)) ORDER BY id",
		fmt.Sprintf(insert, 1, vector, 0, 30000), fmt.Sprintf(insert, 0, vector, 20000, 12000), "ALTER TABLE t MATERIALIZE INDEX near",
		fmt.Sprintf(insert, 0, vector, 0, 3), "DELETE FROM t WHERE id % 51 = 7")
	const parts, rows = "SELECT rows - deleted_rows FROM system.parts WHERE table = 't' ORDER BY 1", "SELECT id, v[1] FROM t"
	hadParts, hadRows := f.ask(parts), f.ask(rows)
	f.ask("ALTER TABLE t ADD COLUMN twice UInt64 DEFAULT id * 2", "ALTER TABLE t MODIFY COLUMN n String")
	expect(t, f.Session, parts, hadParts)
	expect(t, f.Session, rows, hadRows)
	expect(t, f.Session, "SELECT countIf(twice != id * 2 OR n != '1') FROM t", "0")

	var recall float64
	for i := range 20 {
		search := fmt.Sprintf("SELECT id FROM t ORDER BY L2Distance(v, (SELECT %s FROM numbers(%d, 1))) LIMIT 10", vector, 90000+i)
		if plan := f.ask("EXPLAIN ANALYZE " + search); !strings.Contains(plan, "walk") {
			t.Fatal(plan)
		}
		recall += sharedShare(f.ask(search), f.ask(search+" SETTINGS query_plan_try_use_vector_search = 0")) / 20
	}
	if recall < 0.95 {
		t.Errorf("recall is %v", recall)
	}
}

// overtaken runs an INSERT of CSV rows, and the ALTERs once it has begun.
func overtaken(t *testing.T, s *sql.Session, rows string, alters ...string) error {
	t.Helper()
	statement, err := parser.Parse("INSERT INTO t (id, n) FORMAT CSV")
	if err != nil {
		t.Fatal(err)
	}
	body, sender := io.Pipe()
	ended := make(chan error)
	go func() {
		_, err := s.Execute(t.Context(), sql.Request{Statement: statement, Data: body}, discard{})
		ended <- err
	}()
	_, _ = io.WriteString(sender, rows)
	run(t, s, alters...)
	_ = sender.Close()
	return <-ended
}

func TestAnInsertOutlastsAnAlterThatCopies(t *testing.T) {
	for _, repeats := range []int{1, 300_000} { // in the log, and on disk
		f := emptyFolder(t, vfs.NewMem())
		f.ask("CREATE TABLE t (id UInt32, n String, size UInt8 ALIAS length(n)) ORDER BY id UNIQUE KEY id", "INSERT INTO t VALUES (1, '10'), (2, '20')",
			"CREATE MATERIALIZED VIEW seen ORDER BY id AS SELECT id, 1 AS one FROM t")
		err := overtaken(t, f.Session, strings.Repeat("3,0\n", repeats)+"2,21\n3,300\n",
			"ALTER TABLE t ADD COLUMN lang String DEFAULT 'en'", "ALTER TABLE t MODIFY COLUMN size UInt8 DEFAULT length(n)", "ALTER TABLE t RENAME COLUMN lang TO tongue",
			"ALTER TABLE t MODIFY COLUMN size REMOVE DEFAULT", "ALTER TABLE t MODIFY COLUMN n Int16, ADD COLUMN twice UInt64 DEFAULT id * 2")
		if err != nil {
			t.Fatal(err)
		}
		f.close()
		f = openFolder(t, f.disk, vfs.NewMem())
		expect(t, f.Session, "SELECT id, n + 1, size, tongue, twice FROM t ORDER BY id", "1\t11\t2\ten\t2\n2\t22\t2\ten\t4\n3\t301\t3\ten\t6")
		expect(t, f.Session, "SELECT count() FROM seen", fmt.Sprint(repeats+2))
	}
}

func TestAnInsertThatNoLongerFitsStoresNothing(t *testing.T) {
	s := newSession(t)
	run(t, s, "CREATE TABLE t (id UInt32, n String) ORDER BY id", "INSERT INTO t VALUES (1, '10')")
	if err := overtaken(t, s, "2,20\n3,many\n", "ALTER TABLE t MODIFY COLUMN n Int16"); err == nil || !strings.Contains(err.Error(), "many") {
		t.Errorf("got %v, want an error that names the value", err)
	}
	expect(t, s, "SELECT * FROM t", "1\t10")
}
