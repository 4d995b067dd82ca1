package sql_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"searchd/engine/vfs"
	"searchd/sql"
	"searchd/sql/dictionary"
)

// restartable opens a data folder, and returns a function that closes it and opens it again.
func restartable(t *testing.T, o sql.Options) (s *sql.Session, restart func(sql.Options) *sql.Session) {
	var e *sql.Engine
	restart = func(o sql.Options) *sql.Session {
		if e != nil {
			e.Close()
		}
		folder, err := vfs.OpenDir(o.Folder)
		if err != nil {
			t.Fatal(err)
		}
		e = open(t, folder, o)
		return e.NewSession("default")
	}
	return restart(o), restart
}

// eventually waits for a query to give an answer.
func eventually(t *testing.T, s *sql.Session, query, want string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); run(t, s, query) != want && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
	expect(t, s, query, want)
}

func TestEveryLayoutAgreesWithItsSource(t *testing.T) {
	o := sql.Options{Folder: t.TempDir()}
	s, restart := restartable(t, o)
	layouts := []string{"FLAT()", "HASHED()", "CACHE(SIZE_IN_CELLS 40)", "SSD_CACHE(PATH 'ssd')", "SSD_CACHE(PATH 'ssd' FILE_SIZE 700)", "SSD_CACHE(PATH 'ssd' FILE_SIZE 30)"}
	run(t, s, "CREATE TABLE source ORDER BY id AS SELECT number AS id, repeat('x', id % 40) AS text, range(id % 4) AS list FROM numbers(200) WHERE id % 3 != 0")
	for i, layout := range layouts {
		run(t, s, fmt.Sprintf("CREATE DICTIONARY d%d (id UInt64, text String DEFAULT 'none', list Array(UInt8)) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE source)) LAYOUT(%s)", i, layout))
	}
	s = restart(o)
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		keys := fmt.Sprintf("(SELECT cityHash64(number, %d) %% %d AS k FROM numbers(%d))", random.IntN(5), 1+random.IntN(250), 1+random.IntN(100))
		want := run(t, s, "SELECT if(k < 200 AND k % 3 != 0 AS has, repeat('x', k % 40), 'none'), range(if(has, k % 4, 0)), has FROM "+keys)
		for i := range layouts {
			expect(t, s, fmt.Sprintf("SELECT dictGet(d%d, 'text', k), dictGet(d%[1]d, 'list', k), dictHas(d%[1]d, k) FROM %s", i, keys), want)
		}
	}
	expect(t, s, "SELECT element_count FROM system.dictionaries WHERE name = 'd2'", "40")
	run(t, s, "SELECT dictHas(d2, 1), dictHas(d3, 1)", "TRUNCATE source")
	expect(t, s, "SELECT dictGet(d3, 'text', 1)", "x")
}

func TestDictionariesExpire(t *testing.T) {
	s := newSession(t)
	run(t, s, "CREATE TABLE source (id UInt64, v UInt8) ORDER BY id")
	for name, layout := range map[string]string{"whole": "HASHED()", "cached": "CACHE(SIZE_IN_CELLS 9)"} {
		run(t, s, fmt.Sprintf("CREATE DICTIONARY %s (id UInt64, v UInt8) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE source)) LIFETIME(1) LAYOUT(%s)", name, layout))
	}
	const query = "SELECT dictGet(whole, 'v', 1), dictGet(cached, 'v', 1)"
	expect(t, s, query, "0\t0")
	run(t, s, "INSERT INTO source VALUES (1, 7)")
	eventually(t, s, query, "7\t7")
}

func TestANullInADictionarysSourceNamesTheFix(t *testing.T) {
	s := newSession(t)
	run(t, s, "CREATE DICTIONARY d (n UInt64, v String) PRIMARY KEY n SOURCE(CLICKHOUSE(QUERY 'SELECT 1 AS n, nullIf(1, 1) AS v')) LAYOUT(HASHED())")
	if _, err := execute(t, s, "SELECT dictHas(d, 1)", sql.Request{}); err == nil || !strings.Contains(err.Error(), "declare the attribute Nullable") {
		t.Errorf("got %v", err)
	}
}

func TestDictionaryFunctionsAreDocumented(t *testing.T) {
	s := newSession(t)
	for _, f := range dictionary.Functions() {
		create, query, _ := strings.Cut(f.Example.SQL, ";")
		run(t, s, create)
		expect(t, s, query, f.Example.Want)
	}
	expect(t, s, "SELECT count() FROM system.functions JOIN system.documentation USING name WHERE name IN ('dictGet', 'dictHas')", "2")
}

func TestDictionariesKeepToTheServersMemory(t *testing.T) {
	s := sessionWithin(t, 16<<20)
	create := func(name string, rows int, layout string) {
		run(t, s, fmt.Sprintf(`CREATE OR REPLACE DICTIONARY %s (n UInt64, v UInt64) PRIMARY KEY n
			SOURCE(CLICKHOUSE(QUERY 'SELECT number AS n, n AS v FROM numbers(%d)')) LAYOUT(%s)`, name, rows, layout))
	}
	create("endless", 1e12, "HASHED()")
	expectOutOfMemory(t, s, "SELECT dictHas(endless, 1)")
	create("a", 300_000, "HASHED()")
	create("b", 300_000, "HASHED()")
	expect(t, s, "SELECT dictGet(a, 'v', 7)", "7")
	expectOutOfMemory(t, s, "SELECT dictGet(b, 'v', 7)")
	create("a", 10, "HASHED()")
	expect(t, s, "SELECT dictGet(b, 'v', 7)", "7")

	create("b", 200_000, "CACHE(SIZE_IN_CELLS 1000000)")
	expect(t, s, "SELECT sum(dictGet(b, 'v', number)) FROM numbers(200000)", "19999900000")
	expect(t, s, "SELECT bytes_allocated BETWEEN 4e6 AND 5e6 FROM system.dictionaries WHERE name = 'b'", "1")
	run(t, s, "SYSTEM RELOAD DICTIONARY a", "SYSTEM RELOAD DICTIONARY b")
}
