package sql_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"searchd/engine"
	"searchd/engine/vfs"
	"searchd/internal/errcode"
	"searchd/sql"
)

// smallParts has even small writes go to parts on disk, and only statements merge them.
var smallParts = sql.Options{Storage: engine.Options{NoBackground: true, LogWriteBytes: 400, SortBytes: 2000}}

// Each call to the disk fails in turn. A statement must then have done all of its work or none, in every table.
func TestStatementsAreAtomicUnderFaultsAndCrashes(t *testing.T) {
	setUp := []string{
		"CREATE TABLE t (id UInt32, v Int32) PARTITION BY id % 2 ORDER BY id DESC", "CREATE TABLE u AS t",
		"CREATE TABLE sums (k UInt8, v Int64) ENGINE = SummingMergeTree ORDER BY k",
		"CREATE MATERIALIZED VIEW mv TO sums AS SELECT id % 3 AS k, v FROM t",
	}
	steps := []string{
		"INSERT INTO t VALUES (1, 1), (2, 2)", "INSERT INTO t SELECT number + 3, number FROM numbers(90)",
		"ALTER TABLE t UPDATE v = v + 100 WHERE id < 9, DELETE WHERE v = 101", "ALTER TABLE t MOVE PARTITION 1 TO TABLE u",
		"EXCHANGE TABLES t AND u", "INSERT INTO t VALUES (7, 7)", "OPTIMIZE TABLE sums",
		"ALTER TABLE t MODIFY COLUMN v String, ADD COLUMN w UInt32 DEFAULT id * 2",
	}
	contents := func(s *sql.Session) string {
		return run(t, s, "SELECT * FROM t ORDER BY ALL", "SELECT 'u'", "SELECT * FROM u ORDER BY ALL", "SELECT * FROM sums ORDER BY ALL")
	}
	sound := open(t, vfs.NewMem(), smallParts).NewSession("default")
	run(t, sound, setUp...)
	states := []string{contents(sound)}
	for _, step := range steps {
		run(t, sound, step)
		states = append(states, contents(sound))
	}
	errDisk := errors.New("the disk failed")
	for n, failed := 1, true; failed; n++ {
		fs, calls, done := vfs.NewMem(), 0, 0
		s := open(t, fs, smallParts).NewSession("default")
		run(t, s, setUp...)
		fs.SetFault(func(op vfs.Op, _ string) error {
			if op != vfs.OpRemove { // these come from other goroutines
				if calls++; calls == n {
					return errDisk
				}
			}
			return nil
		})
		for done < len(steps) && s.Run(t.Context(), steps[done], io.Discard) == nil {
			done++
		}
		failed = calls >= n
		allowed := states[done:min(done+2, len(states))]
		crashed := open(t, fs.Crash(rand.New(rand.NewPCG(uint64(n), 0))), smallParts).NewSession("default")
		if !slices.Contains(allowed, contents(s)) || !slices.Contains(allowed, contents(crashed)) || !failed && done < len(steps) {
			t.Fatalf("fault %d, after %d steps:\n%s\nand after a crash:\n%s", n, done, contents(s), contents(crashed))
		}
	}
}

func TestReplacingKeepsTheGreatestVersion(t *testing.T) {
	random, fs := rand.New(rand.NewPCG(1, 2)), vfs.NewMem()
	s := open(t, fs, smallParts).NewSession("default")
	run(t, s, "CREATE TABLE t (id UInt8, version UInt16, serial UInt32) ENGINE = ReplacingMergeTree(version) PARTITION BY id % 3 ORDER BY id DESC",
		"CREATE TABLE history AS t ENGINE = Memory", "CREATE MATERIALIZED VIEW copy TO history AS SELECT * FROM t")
	for round, serial := 0, 0; round < 60; round++ {
		var rows []string
		for range 1 + random.IntN([]int{3, 600}[random.IntN(2)]) {
			serial++
			rows = append(rows, fmt.Sprintf("(%d, %d, %d)", random.IntN(200), round/2+random.IntN(6), serial))
		}
		run(t, s, "INSERT INTO t VALUES "+strings.Join(rows, ", "))
		switch random.IntN(8) {
		case 0:
			run(t, s, "OPTIMIZE TABLE t FINAL")
		case 1:
			fs = fs.Crash(random)
			s = open(t, fs, smallParts).NewSession("default")
		}
		expect(t, s, "SELECT * FROM t ORDER BY id", run(t, s, "SELECT * FROM history ORDER BY id, serial + version * 1e6 DESC LIMIT 1 BY id"))
	}
}

func TestKeysAndSkipIndexesNeverChangeAnAnswer(t *testing.T) {
	const rows = "SELECT number % 7 AS a, cityHash64(number) % 5000 AS b, toString(cityHash64(number, 1) % 9000) AS s, if(number % 5 = 0, NULL, number) AS n FROM numbers(20000)"
	s, random := newSession(t), rand.New(rand.NewPCG(3, 4))
	run(t, s, "CREATE TABLE plain ENGINE = Memory AS "+rows)
	for _, layout := range []string{"ORDER BY (a DESC, b)", "PARTITION BY a ORDER BY b", "PARTITION BY b % 4 ORDER BY (a, b DESC)"} {
		run(t, s, "CREATE OR REPLACE TABLE t (a UInt8, b UInt64, s LowCardinality(String), n Nullable(UInt64), INDEX i s TYPE bloom_filter, "+
			"INDEX j n TYPE set(0), INDEX k n TYPE minmax) "+layout+" AS "+rows, "INSERT INTO t SELECT * FROM t WHERE a = 3", "OPTIMIZE TABLE t FINAL DEDUPLICATE")
		for range 40 {
			x := random.IntN(5000)
			terms := []string{
				fmt.Sprint("a = ", x%7), fmt.Sprint("a > ", x%7), fmt.Sprint("b = ", x), fmt.Sprint("b < ", x), fmt.Sprintf("s IN ('%d', '7')", x),
				fmt.Sprintf("s = '%d'", x), fmt.Sprint("n = ", x), fmt.Sprint("n > ", 6*x), "n IS NULL",
			}
			where := " WHERE " + terms[random.IntN(len(terms))] + []string{" AND ", " OR "}[random.IntN(2)] + terms[random.IntN(len(terms))]
			expect(t, s, "SELECT count(), sum(b) FROM t"+where, run(t, s, "SELECT count(), sum(b) FROM plain"+where+" SETTINGS use_primary_key = 0"))
		}
	}
	if summary, err := execute(t, s, "SELECT sum(b) FROM t WHERE s = '4321'", sql.Request{}); err != nil || summary.ReadRows > 8000 {
		t.Errorf("with a Bloom filter, %d rows were read: %v", summary.ReadRows, err)
	}
}

func TestConcurrentUpdatesAndMovesLoseNothing(t *testing.T) {
	e := open(t, vfs.NewMem(), sql.Options{Storage: engine.Options{FlushBytes: 4000}})
	s := e.NewSession("default")
	run(t, s, "CREATE TABLE t (id UInt32, n UInt32) PARTITION BY id ORDER BY id", "CREATE TABLE u AS t", "INSERT INTO t VALUES (1, 0), (2, 0)",
		"CREATE TABLE source (id UInt32) ENGINE = Null", "CREATE MATERIALIZED VIEW a TO t AS SELECT id FROM source", "CREATE MATERIALIZED VIEW b TO u AS SELECT id FROM source")
	var running sync.WaitGroup
	for _, statement := range []string{
		"UPDATE t SET n = n + 1 WHERE id = 1", "UPDATE t SET n = n + 1 WHERE id = 1", "INSERT INTO source VALUES (3)",
		"ALTER TABLE t MOVE PARTITION 2 TO TABLE u", "ALTER TABLE u MOVE PARTITION 2 TO TABLE t",
	} {
		running.Go(func() {
			for range 50 {
				if err := e.NewSession("default").Run(t.Context(), statement, io.Discard); err != nil {
					t.Error(err)
				}
			}
		})
	}
	running.Wait()
	expect(t, s, "SELECT id, count(), sum(n) FROM merge('^[tu]$') GROUP BY id ORDER BY id", "1\t1\t100\n2\t1\t0\n3\t100\t0")
}

func TestDefinitionsSurviveARestartAndParseBack(t *testing.T) {
	fs := vfs.NewMem()
	e := open(t, fs, sql.Options{})
	s := e.NewSession("default")
	run(t, s, `CREATE TABLE a (id UInt64 DEFAULT generateSerialID('a', 5), d Date, e String EPHEMERAL, m UInt8 MATERIALIZED length(e), x ALIAS id + 1,
		n Nested(k UInt8, v String), CONSTRAINT c CHECK id > 0) ENGINE = ReplacingMergeTree(d) PARTITION BY toYear(d) ORDER BY (id DESC, m) TTL d + 1 WHERE m = 9`,
		"CREATE TABLE b ENGINE = Alias(a)", "CREATE TABLE c ENGINE = Merge('^a')", "CREATE VIEW d AS SELECT x FROM a WHERE id = {id:UInt64}",
		"CREATE MATERIALIZED VIEW e ENGINE = SummingMergeTree((x, y)) ORDER BY id AS SELECT id, x, m AS y FROM a",
		"CREATE MATERIALIZED VIEW f TO e AS SELECT id, x FROM a", "CREATE TEMPORARY TABLE scratch AS SELECT 1",
		"INSERT INTO b (d, e) VALUES ('2020-01-01', 'ab')", "ALTER TABLE a DETACH PARTITION 2020")
	const all = "SELECT create_table_query FROM system.tables WHERE database = 'default' ORDER BY name"
	before := run(t, s, all)
	s = open(t, fs.Crash(rand.New(rand.NewPCG(1, 1))), sql.Options{}).NewSession("default")
	run(t, s, "ALTER TABLE a ATTACH PARTITION ID '2020'", "INSERT INTO a (d) VALUES ('2021-01-01')")
	expect(t, s, "SELECT id, m, x FROM b ORDER BY id", "5\t2\t6\n6\t0\t7")
	expect(t, s, "SELECT * FROM d(id = 2 + 3)", "6")
	expect(t, s, "SELECT * FROM f FINAL ORDER BY id", "5\t12\t2\n6\t14\t0")
	fresh := newSession(t)
	for _, name := range strings.Fields("a b c d e f") {
		run(t, fresh, run(t, s, "SHOW CREATE TABLE "+name+" FORMAT TSVRaw"))
	}
	expect(t, fresh, all, before)
}

func TestTemporaryTablesBelongToTheirSession(t *testing.T) {
	e := open(t, vfs.NewMem(), sql.Options{})
	owner, other := e.NewSession("default"), e.NewSession("default")
	run(t, owner, "CREATE TABLE t ENGINE = Memory AS SELECT 1 AS n", "CREATE TEMPORARY TABLE t AS SELECT 2 AS n")
	expect(t, owner, "SELECT (SELECT n FROM t), (SELECT n FROM default.t)", "2\t1")
	expect(t, other, "SELECT n FROM t", "1")
	owner.Close()
	snapshot := e.Storage().Snapshot()
	defer snapshot.Release()
	if left, err := snapshot.Tables(engine.HiddenDatabase); err != nil || len(left) > 0 {
		t.Errorf("%d tables are left: %v", len(left), err)
	}
}

func TestSearchesKeepTheirFastPathThroughOtherNames(t *testing.T) {
	s := newSession(t)
	run(t, s, "CREATE TABLE t (id UInt32, v Array(Float32), twice ALIAS id * 2) ENGINE = ReplacingMergeTree ORDER BY id",
		"INSERT INTO t SELECT number, [number, 0] FROM numbers(100)", "CREATE TABLE t2 AS t", "INSERT INTO t2 VALUES (500, [99, 9])",
		"CREATE VIEW seen AS SELECT * FROM t WHERE id < 90", "CREATE TABLE other ENGINE = Alias(t)")
	for _, from := range []string{"t FINAL", "seen", "other", "merge('^t$')", "merge('^t')"} {
		search := "SELECT id FROM " + from + " ORDER BY L2Distance(v, [3.1, 0]) LIMIT 2"
		if expect(t, s, search, "3\n4"); !strings.Contains(run(t, s, "EXPLAIN "+search), "Search (") {
			t.Errorf("%s is no search:\n%s", search, run(t, s, "EXPLAIN "+search))
		}
	}
	if got := run(t, s, "EXPLAIN SELECT id FROM merge('^t') ORDER BY L2Distance(v, [3, 0]) LIMIT 2"); !strings.Contains(got, "Sort description: L2Distance ASC") {
		t.Errorf("the sort over the tables does not name its key:\n%s", got)
	}
	expect(t, s, "SELECT _table, id FROM merge('^t') WHERE id != 98 ORDER BY L2Distance(v, [99, 6]), id LIMIT 2 OFFSET 1", "t\t99\nt\t97")
}

func TestKillQuery(t *testing.T) {
	e := open(t, vfs.NewMem(), sql.Options{})
	ended := make(chan error)
	go func() {
		_, err := execute(t, e.NewSession("default"), "SELECT sum(number) FROM system.numbers", sql.Request{ID: "endless"})
		ended <- err
	}()
	s := e.NewSession("default")
	for killed := ""; killed == ""; {
		killed = run(t, s, "KILL QUERY WHERE query_id = 'endless'")
	}
	if err := <-ended; !errors.Is(err, errcode.QueryWasCancelled) {
		t.Errorf("got %v", err)
	}
	expect(t, s, "SHOW PROCESSLIST", "")
}

func TestStatementsThatWaitForAnAlterGoOnAfterIt(t *testing.T) {
	f := emptyFolder(t, nil)
	f.ask("CREATE TABLE t ORDER BY id AS SELECT number AS id, number AS n FROM numbers(5000)")
	var running sync.WaitGroup
	defer running.Wait()
	for _, statements := range [][]string{
		{"ALTER TABLE t MODIFY COLUMN n UInt32", "ALTER TABLE t MODIFY COLUMN n UInt64"},
		{"ALTER TABLE t ADD COLUMN more UInt8 DEFAULT id", "ALTER TABLE t DROP COLUMN more"},
		{"ALTER TABLE t ADD COLUMN same UInt8 DEFAULT 1", "ALTER TABLE t DROP COLUMN same"},
		{"ALTER TABLE t DETACH PARTITION ALL", "ALTER TABLE t ATTACH PARTITION ALL"},
		{"DELETE FROM t WHERE id = 1", "UPDATE t SET n = 1 WHERE id = 2", "TRUNCATE TABLE t"},
	} {
		running.Go(func() {
			s := f.engine.NewSession("default")
			for i := range 300 {
				if err := s.Run(t.Context(), statements[i%len(statements)], io.Discard); err != nil {
					t.Error(err)
				}
			}
		})
	}
}

func TestADetachedPartitionDoesNotLoseARenamedColumn(t *testing.T) {
	f := emptyFolder(t, nil)
	f.ask("CREATE TABLE t (p UInt8, a UInt8) PARTITION BY p ORDER BY ()", "INSERT INTO t VALUES (1, 7)", "ALTER TABLE t DETACH PARTITION 1", "ALTER TABLE t RENAME COLUMN a TO b")
	f.refuse("ALTER TABLE t ATTACH PARTITION 1", errcode.BadArguments, "have a column a")
	f.ask("ALTER TABLE t RENAME COLUMN b TO a", "ALTER TABLE t ATTACH PARTITION 1")
	expect(t, f.Session, "SELECT a FROM t", "7")
}
