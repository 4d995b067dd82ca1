package sql_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"searchd/sql/settings"
)

// keyedWorkload fills tables that have the same rows under different keys, and queries them in and against those orders.
type keyedWorkload struct{ workload }

var sortingKeys = []string{
	"ORDER BY (a, b)", "ORDER BY (a DESC, b)", "ORDER BY (tag, a DESC)", "ORDER BY (m, b) SETTINGS allow_nullable_key = 1", "ORDER BY (f DESC, m DESC) SETTINGS allow_nullable_key = 1",
	"PARTITION BY b % 3 ORDER BY a", "ORDER BY (intDiv(a, 7), s)", "ORDER BY s",
}

// The last expression fails for some rows.
const skipIndexes = `INDEX doubled a * 2 TYPE minmax, INDEX summed m + f TYPE minmax, INDEX backwards reverse(s) TYPE bloom_filter,
	INDEX failing intDiv(9, b) TYPE minmax`

func (w keyedWorkload) insert(rows int) string {
	return fmt.Sprintf(`INSERT INTO t WITH (number * number + %d) * 2654435761 %% 1000003 AS h
		SELECT number, h %% 1500 + %d, h %% 13, concat('t', toString(h %% 5)), if(h %% 7 = 0, NULL, h %% 900 - 450),
		if(h %% 501 = 0, nan, h %% 700 / 4), toString(h %% 2111) FROM numbers(%d, %d)`, w.IntN(1000), w.IntN(2)*w.IntN(2000), w.IntN(1e6), rows)
}

// query's answer is fixed by the order of storage, which the rules must keep where rows tie.
func (w keyedWorkload) query(key string) string {
	_, key, _ = strings.Cut(strings.Split(key, " SETTINGS")[0], "ORDER BY ")
	if strings.HasPrefix(key, "(") {
		key = key[1 : len(key)-1]
	}
	columns := strings.Split(strings.NewReplacer(" DESC", "", "a, 7", "a,7").Replace(key), ", ")
	switch w.IntN(5) {
	case 0:
		columns = columns[:1]
	case 1:
		columns = []string{w.pick("a", "m", "f", "s", "tag"), w.pick("id", "b")}
	case 2:
		columns = columns[len(columns)-1:]
	}
	keys, ordered := strings.Join(columns, ", "), ""
	for _, c := range columns {
		ordered += ", " + c + w.pick("", "", " DESC", " DESC", " NULLS FIRST", " DESC NULLS FIRST")
	}
	from := " FROM t WHERE " + w.pick("1", "1", "b = 4", "tag = 't2'", "a = 77", "id % 97 = 0", "a > 300 AND a <= 1200", "a IN (5, 900, 1400)", "f < 90",
		"m > 100", "a * 2 < 90", "m + f > 500", "reverse(s) IN ('21', '7')", "b > 0 AND intDiv(9, b) = 4", "match(s, '^1[0-4]+7$')", "s LIKE '_2%'")
	order, limit := " ORDER BY "+ordered[2:], fmt.Sprintf(" LIMIT %d OFFSET %d", 1+w.IntN([]int{5, 3000}[w.IntN(2)]), w.IntN(2)*w.IntN(50))
	return w.pick(
		"SELECT id, s"+from+order+limit,
		"SELECT id"+from+order+" LIMIT 7 WITH TIES",
		"SELECT id"+from+order,
		"SELECT id"+from+order+" LIMIT 2 BY "+columns[0]+limit,
		"SELECT DISTINCT "+keys+from+order+w.pick("", limit),
		"SELECT "+keys+", count(), any(id), groupArray(b)"+from+" GROUP BY "+keys+w.pick("", " HAVING count() > 1")+order+w.pick("", limit),
		"SELECT count(), sum(n * n) FROM (SELECT count() AS n"+from+" GROUP BY b, "+keys+")",
		"SELECT count() FROM (SELECT "+keys+from+" GROUP BY "+keys+limit+")",
		`SELECT extract(s, '^1([0-4]+)'), replaceRegexpOne(s, '^([12])([3-9]*)', '\\2-\\0\\\\.')`+from,
		"SELECT DISTINCT tag"+from,
		"SELECT count(), sum(u.id) FROM (SELECT a, count() AS n"+from+" GROUP BY a) AS g JOIN t AS u ON g.a = u.a WHERE n > 2 AND (u.b = 1 AND n < 9 OR u.b = 2 AND n > 4)",
	)
}

// TestEachRuleKeepsTheRows holds a run without the optimizer against one with all rules, and against
// runs with one rule's setting turned the other way.
func TestEachRuleKeepsTheRows(t *testing.T) {
	rule := regexp.MustCompile("^(optimize|use|query_plan|enable_join|enable_lazy|compile)_")
	switches := slices.DeleteFunc(settings.All(), func(d settings.Declaration) bool { return d.Type != "Bool" || !rule.MatchString(d.Name) })
	for seed, key := range sortingKeys {
		w, s := keyedWorkload{workload{rand.New(rand.NewPCG(uint64(seed), 1))}}, newSession(t)
		run(t, s, "CREATE TABLE t (id UInt32, a UInt16, b UInt8, tag LowCardinality(String), m Nullable(Int16), f Float32, s String, "+skipIndexes+") "+key,
			w.insert(6000), w.insert(2500), w.insert(30))
		for i := range 60 {
			if i == 40 {
				run(t, s, "DELETE FROM t WHERE id % 5 = 0 OR a < 20 OR tag = 't4'")
			}
			query, flipped := w.query(key), switches[(seed*60+i)%len(switches)]
			want := run(t, s, query+" SETTINGS query_plan_enable_optimizations = 0, max_threads = 1")
			for _, variant := range []string{"max_threads = 3, max_block_size = " + w.pick("300", "65409", "500, max_memory_usage = 100000000"), flipped.Name + " = " + map[string]string{"0": "1", "1": "0"}[flipped.Default]} {
				if got := run(t, s, query+" SETTINGS "+variant); got != want {
					t.Fatalf("%s: %s SETTINGS %s\n got %.300s\nwant %.300s", key, query, variant, got, want)
				}
			}
		}
	}
}

func TestLargeSlicesSortWithinTheMemoryLimit(t *testing.T) {
	s := newSession(t)
	run(t, s, "CREATE TABLE t ORDER BY shelf AS SELECT number % 8 AS shelf, cityHash64(number) AS h FROM numbers(400000)")
	const query = "SELECT h FROM t ORDER BY shelf, h SETTINGS "
	if run(t, s, query+"max_threads = 8, max_memory_usage = 5000000") != run(t, s, query+"optimize_read_in_order = 0") {
		t.Error("the rows differ")
	}
}

func TestALargeLimitSortsAsNoLimitDoes(t *testing.T) {
	s := newSession(t)
	const sorted = "SELECT number AS n FROM numbers(400000) ORDER BY cityHash64(n) % 1000"
	for _, settings := range []string{"max_threads = 2", "max_bytes_before_external_sort = 3000000"} {
		for _, rows := range []int{70000, 399999} {
			want := run(t, s, fmt.Sprintf("SELECT cityHash64(arraySlice(groupArray(n), 1, %d)) FROM (%s)", rows, sorted))
			expect(t, s, fmt.Sprintf("SELECT cityHash64(groupArray(n)) FROM (%s LIMIT %d) SETTINGS %s", sorted, rows, settings), want)
		}
	}
}
