package sql_test

import (
	"regexp"
	"strings"
	"testing"

	"searchd/engine/vfs"
	"searchd/sql"
)

func TestAnalyzeCountsEachStep(t *testing.T) {
	s := newSession(t)
	run(t, s, "CREATE TABLE t (id UInt32, body String, v Array(Float32), INDEX words body TYPE text(tokenizer = 'splitByNonAlpha')) ORDER BY id",
		"INSERT INTO t SELECT number, concat('w', toString(number % 100)), [number, 1] FROM numbers(50000)", "SET max_threads = 3")
	const timing = `time [0-9.]+ .?s \([0-9.]+%\) · parallelism [0-3]\.\d\d/[1-3]\n`
	for query, patterns := range map[string][]string{
		"SELECT id % 3 AS k, count() FROM t WHERE id >= 10000 AND id % 2 = 0 GROUP BY k": {
			`^Query summary:\n  Time: .*planning.*execution.*\n  Read: +40.00 thousand rows.*\n  Peak memory: `,
			`rows 20.00 thousand → 3 .*\n.*partial aggregation\): ` + timing + `.*final aggregation\): ` + timing,
			`Granules: 40/49\n.*rows 40.00 thousand → 20.00 thousand \(50.00%\).*\n.*` + timing,
		},
		"SELECT id FROM t WHERE hasToken(body, 'w7') ORDER BY L2Distance(v, [0, 0]), id LIMIT 4": {
			`Text index words: 500/50000 rows\n(?s:.*)rows 500 → 4 .*\n.*` + timing + `.*text index words, while planning`,
		},
		"SELECT id, count() FROM t GROUP BY id ORDER BY id DESC LIMIT 3":           {`Read: +1.02 thousand rows`, `InReverseOrder`},
		"SELECT id FROM t ORDER BY body DESC, id LIMIT 1 SETTINGS max_threads = 1": {`BestGranulesFirst`},
		"SELECT body FROM t ORDER BY id DESC LIMIT 3":                              {`Read: +848 rows`},
		"SELECT body FROM t GROUP BY body LIMIT 3":                                 {`Read: +3 rows`},
	} {
		got := run(t, s, "EXPLAIN ANALYZE "+query+" FORMAT TSVRaw") + "\n"
		for _, pattern := range patterns {
			if !regexp.MustCompile(pattern).MatchString(got) {
				t.Errorf("%s lacks %s:\n%s", query, pattern, got)
			}
		}
	}
}

func TestWhatIfForetellsTheRealIndex(t *testing.T) {
	const query = "SELECT count() FROM t WHERE visitor = 7919 AND id % 9000 < 3000 FORMAT TSVRaw"
	for index, want := range map[string]string{"(visitor) TYPE bloom_filter": "1", "(id % 9000) TYPE minmax": "10", "(id) TYPE set(0)": "20"} {
		s := newSession(t)
		run(t, s, "CREATE TABLE t (id UInt32, visitor UInt32) ORDER BY id", "CREATE HYPOTHETICAL INDEX i ON t "+index,
			"INSERT INTO t SELECT number, number * 7919 % 20011 FROM numbers(20000)")
		marks := regexp.MustCompile(`marks: +(\d+)`).FindAllStringSubmatch(run(t, s, "EXPLAIN WHATIF "+query), -1)
		run(t, s, "CREATE INDEX i ON t "+index, "ALTER TABLE t MATERIALIZE INDEX i")
		if got, built := marks[len(marks)-1][1], run(t, s, "EXPLAIN ESTIMATE "+query); got != want || !strings.HasSuffix(built, "\t"+want) {
			t.Errorf("%s: foretold %s granules, built %q, want %s", index, got, built, want)
		}
	}
}

func TestHypotheticalIndexesBelongToOneSession(t *testing.T) {
	e := open(t, vfs.NewMem(), sql.Options{})
	own, other := e.NewSession("default"), e.NewSession("default")
	run(t, own, "CREATE TABLE t (a UInt32) ORDER BY ()", "CREATE HYPOTHETICAL INDEX i ON t (a) TYPE set(0)")
	expect(t, own, "SELECT name FROM system.hypothetical_indexes", "i")
	expect(t, other, "SELECT name FROM system.hypothetical_indexes UNION ALL SELECT name FROM system.data_skipping_indices", "")
}
