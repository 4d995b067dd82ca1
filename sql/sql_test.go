package sql_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/engine/vfs"
	"searchd/internal/errcode"
	"searchd/sql"
	"searchd/sql/aggregate"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/function"
	"searchd/sql/function/builtin"
	"searchd/sql/parser"
	"searchd/sql/sqltest"
	"searchd/sql/window"
)

func open(t testing.TB, fs vfs.FS, o sql.Options) *sql.Engine {
	t.Helper()
	e, err := sql.Open(fs, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { e.Close() })
	return e
}

func newSession(t testing.TB) *sql.Session {
	return open(t, vfs.NewMem(), sql.Options{}).NewSession("default")
}

// run executes statements that must succeed, and returns what they print.
func run(t testing.TB, s *sql.Session, statements ...string) string {
	t.Helper()
	var out strings.Builder
	for _, statement := range statements {
		if err := s.Run(t.Context(), statement, &out); err != nil {
			t.Fatalf("%.300s: %v", statement, err)
		}
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func expect(t *testing.T, s *sql.Session, statement, want string) {
	t.Helper()
	if got := run(t, s, statement); got != want {
		t.Errorf("%s\n got %s\nwant %s", statement, got, want)
	}
}

type discard struct{}

func (discard) Start([]types.Field) error { return nil }
func (discard) Write(column.Block) error  { return nil }

func execute(t *testing.T, s *sql.Session, text string, request sql.Request) (sql.Summary, error) {
	t.Helper()
	var err error
	if err = request.Read(strings.NewReader(text), nil, 0); err != nil {
		t.Fatal(err)
	}
	return s.Execute(t.Context(), request, discard{})
}

func connect(t *testing.T) func(string) sqltest.Answer {
	s := newSession(t)
	return func(statement string) sqltest.Answer {
		var out strings.Builder
		if err := s.Run(t.Context(), statement, &out); err != nil {
			return sqltest.Answer{ErrorName: errcode.Of(err).Name, ErrorMessage: err.Error()}
		}
		return sqltest.Answer{Output: out.String()}
	}
}

func TestScripts(t *testing.T) { sqltest.Walk(t, "testdata", connect) }

func TestFunctionExamples(t *testing.T) {
	s := newSession(t)
	check := func(name, doc string, example function.Example) {
		t.Run(name, func(t *testing.T) {
			if doc == "" {
				t.Error("the function has no description")
			}
			expect(t, s, example.SQL, example.Want)
		})
	}
	for _, f := range append(builtin.Registry().All(), binder.Forms()...) {
		check(f.Name, f.Doc, f.Example)
	}
	for _, f := range window.All() {
		check(f.Name, f.Doc, f.Example)
	}
	for _, f := range aggregate.All() {
		check(f.Name, f.Doc, f.Example)
	}
	for _, c := range aggregate.Combinators() {
		check(c.Suffix, c.Doc, c.Example)
	}
}

func TestDefinitionSurvivesShowCreateAndRestart(t *testing.T) {
	const create = "CREATE TABLE default.`odd table`\n(\n" +
		"    `id` UInt64,\n    `from` String DEFAULT concat('n\\'', toString(id + 1)) COMMENT 'a\\nb' CODEC(ZSTD(3)),\n" +
		"    `v` QBit(Float32, 16, 8)\n)\nENGINE = MergeTree\nPRIMARY KEY `from`\n" +
		"ORDER BY (`from`, id % 7)\nUNIQUE KEY id\nSETTINGS index_granularity = 64\nCOMMENT 'c'"
	fs := vfs.NewMem()
	first := open(t, fs, sql.Options{})
	run(t, first.NewSession("default"), create, "INSERT INTO `odd table` (id) VALUES (1)")
	s := open(t, fs.Crash(nil), sql.Options{}).NewSession("default")
	expect(t, s, "SHOW CREATE `odd table` FORMAT TSVRaw", create)
	run(t, s, "INSERT INTO `odd table` (id) VALUES (1), (2)", "OPTIMIZE TABLE `odd table` FINAL")
	expect(t, s, "SELECT id, `from` FROM `odd table` ORDER BY id FORMAT TSVRaw", "1\tn'2\n2\tn'3")
}

func TestIndexStatements(t *testing.T) {
	kind := engine.IndexKind{Types: []string{"note"}, Plan: func(*engine.Schema) ([]engine.IndexFile, error) { return nil, nil }}
	s := open(t, vfs.NewMem(), sql.Options{Storage: engine.Options{IndexKinds: []engine.IndexKind{kind}}}).NewSession("default")
	run(t, s, "CREATE TABLE t (a UInt8, b UInt8, INDEX i a + 1 TYPE note('x', 2) GRANULARITY 4) ORDER BY tuple()",
		"ALTER TABLE t ADD INDEX j b TYPE note FIRST, MATERIALIZE INDEX j, CLEAR INDEX i, CLEAR INDEX IF EXISTS k",
		"CREATE TABLE u AS t", "ALTER TABLE t DROP INDEX j")
	expect(t, s, "SELECT table, name, expr, type_full, granularity FROM system.data_skipping_indices FORMAT TSVRaw",
		"t\ti\ta + 1\tnote('x', 2)\t4\nu\tj\tb\tnote\t1\nu\ti\ta + 1\tnote('x', 2)\t4")
	for _, change := range []string{"ADD INDEX i b TYPE note", "DROP INDEX j", "MATERIALIZE INDEX j", "DROP COLUMN a"} {
		if err := s.Run(t.Context(), "ALTER TABLE t "+change, io.Discard); err == nil {
			t.Errorf("%s was accepted", change)
		}
	}
}

func TestReadonlyRequestChangesNothing(t *testing.T) {
	s := newSession(t)
	run(t, s, "CREATE TABLE t (a UInt8) ORDER BY a", "INSERT INTO t VALUES (1)")
	for _, level := range []string{"1", "2"} {
		for _, text := range []string{
			"INSERT INTO t VALUES (2)", "INSERT INTO t SETTINGS readonly = 0 VALUES (2)", "DELETE FROM t WHERE 1", "TRUNCATE t",
			"DROP TABLE t", "ALTER TABLE t ADD COLUMN b UInt8", "OPTIMIZE TABLE t", "CREATE DATABASE d", "SET readonly = 0",
		} {
			if _, err := execute(t, s, text, sql.Request{Settings: [][2]string{{"readonly", level}}}); !errors.Is(err, errcode.Readonly) {
				t.Errorf("%s under readonly = %s: %v", text, level, err)
			}
		}
	}
	expect(t, s, "SELECT * FROM t", "1")
}

func TestInsertReplacesInOneCommit(t *testing.T) {
	s := newSession(t)
	run(t, s, "CREATE TABLE t (doc UInt8, chunk String) ORDER BY doc", "INSERT INTO t VALUES (1, 'a'), (1, 'b'), (2, 'c')")
	replace, err := parser.ParseExpr("doc = {doc:UInt8}")
	if err != nil {
		t.Fatal(err)
	}
	request := sql.Request{Replace: func() ast.Expr { return replace }, Params: map[string]string{"doc": "1"}}
	if _, err := execute(t, s, "INSERT INTO t VALUES (1, 'd'), ('x', 'e')", request); err == nil {
		t.Error("a bad row was accepted")
	}
	expect(t, s, "SELECT chunk FROM t ORDER BY chunk", "a\nb\nc")
	summary, err := execute(t, s, "INSERT INTO t VALUES (1, 'd')", request)
	if err != nil || summary.WrittenRows != 1 || summary.DeletedRows != 2 {
		t.Errorf("summary = %+v, %v; want 1 row written and 2 deleted", summary, err)
	}
	expect(t, s, "SELECT chunk FROM t ORDER BY chunk", "c\nd")
}

func TestLargeInsertIsAllOrNothing(t *testing.T) {
	s := newSession(t)
	run(t, s, "CREATE TABLE t (a UInt64, s String, n DEFAULT length(s)) ORDER BY a")
	insert := "INSERT INTO t (a, s) FORMAT CSV\n" + strings.Repeat("7,twelve bytes\n", 200_000)
	if err := s.Run(t.Context(), insert+"x,y\n", io.Discard); err == nil || !strings.Contains(err.Error(), "200001") {
		t.Errorf("a bad last row gave %v", err)
	}
	var request sql.Request
	err := request.Read(strings.NewReader(insert), nil, 100)
	if err != nil {
		t.Fatal(err)
	}
	request.Data = io.MultiReader(request.Data, iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := s.Execute(t.Context(), request, discard{}); err == nil {
		t.Error("an upload that broke off was accepted")
	}
	run(t, s, insert)
	expect(t, s, "SELECT count(), sum(n) FROM t", "200000\t2400000")
}

func TestReadStatementLimit(t *testing.T) {
	for text, fits := range map[string]bool{
		"SELECT 1234567890123456789012345678":           true,
		"SELECT 12345678901234567890123456789":          false,
		"SELECT 'a string that the limit cuts in two'":  false,
		"INSERT INTO t VALUES (1), (2), (3), (4), (5)":  true,
		"INSERT INTO a_long_name FORMAT JSONEachRow {}": false,
	} {
		err := new(sql.Request).Read(strings.NewReader(text), nil, 35)
		if (err == nil) != fits || err != nil && !strings.Contains(err.Error(), "max_query_size") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func BenchmarkSmallSearch(b *testing.B) {
	s := newSession(b)
	run(b, s, "CREATE TABLE t (id UInt64, v Array(Float32)) ORDER BY id",
		"INSERT INTO t SELECT number, arrayMap(i -> sin(i * number), range(1536)) FROM numbers(100)")
	search := "SELECT id FROM t ORDER BY cosineDistance(v, " + run(b, s, "SELECT arrayMap(i -> cos(i) / 30, range(1536))") + ") LIMIT 10"
	b.ReportAllocs()
	for b.Loop() {
		if err := s.Run(b.Context(), search, io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}
