package sql_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"searchd/engine/vfs"
	"searchd/sql"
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
