package sql_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"searchd/sql"
)

// newJoinedTables makes three tables, the largest big enough for its joins to be planned. Every key but id
// has about two rows to a value. Vectors hold small integers, so that distances are exact.
func newJoinedTables(t *testing.T) *sql.Session {
	s := newSession(t)
	for name, rows := range map[string]int{"big": 10_500, "mid": 700, "small": 30} {
		run(t, s, "CREATE TABLE "+name+` (id UInt32, k Int32, n Nullable(Int32), s String, w UInt64, g UInt8, tag LowCardinality(String),
			v Array(Float32), body String, INDEX words body TYPE text(tokenizer = words)) ORDER BY id`)
		for _, half := range []int{0, 1} {
			run(t, s, fmt.Sprintf(`INSERT INTO %s WITH cityHash64(number, '%[1]s') AS h, h %% %d AS key
				SELECT number, key, if(h %% 9 = 0, NULL, key), toString(key), cityHash64(key), h %% 7, concat('t', toString(h %% 11)),
				[h %% 101, h %% 103, h %% 107], concat(repeat('red ', h %% 4), repeat('box ', h %% 13)) FROM numbers(%[3]d) WHERE number %% 2 = %d`,
				name, rows/2, rows, half))
		}
	}
	run(t, s, "DELETE FROM big WHERE id % 50 = 7")
	return s
}

// joinQuery is a random query, as the oracle gets it and with its inner joins' conditions in WHERE.
func (w workload) joinQuery() (plain, commas string) {
	count := 2 + w.IntN(4)
	table := func() string { return w.pick("big", "big", "mid", "small") }
	earlier := func(i int) string { return fmt.Sprint("t", w.IntN(i)) }
	restriction := func(alias string) string {
		return w.pick(fmt.Sprintf("%s.g = %d", alias, w.IntN(7)), fmt.Sprintf("%s.k < %d", alias, w.IntN(400)),
			fmt.Sprintf("%s.id > %d", alias, w.IntN(20)), alias+".tag IN ('t1', 't2', '')", alias+".n IS NOT NULL", alias+".s LIKE '%1%'")
	}
	first := "FROM " + table() + " t0"
	plain, commas = first, first
	var moved []string
	where, onlyInner := []string{"1"}, w.IntN(3) == 0
	for i := 1; i < count; i++ {
		own := fmt.Sprint("t", i)
		on := strings.NewReplacer("a.", earlier(i)+".", "b.", own+".").Replace(w.pick(
			"a.k = b.k", "a.k = b.k", "a.id = b.id", "a.k = b.id", "a.id + 1 = b.id", "a.n = b.n", "a.n = b.k", "a.s = b.s", "a.w = b.w",
			"a.k = b.k AND a.g = b.g", "a.s = b.s AND a.tag = b.tag", "a.n <=> b.n AND a.id = b.id", "a.k = b.k AND a.n = b.k",
			"a.k = b.k AND (a.g = b.g OR a.id = b.id)", "a.k = b.k AND (a.s = b.s AND a.g = 1 OR a.s = b.s AND b.g > 3)"))
		on += w.pick("", "", "", " AND "+earlier(i)+".g != "+own+".g", " AND "+restriction(own), " AND "+restriction(earlier(i)))
		kind := w.pick("INNER", "INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "LEFT ANY", "LEFT SEMI", "LEFT ANTI")
		if i == 1 && w.IntN(5) == 0 { // these depend on the order of the left side
			kind = w.pick("INNER ANY", "RIGHT ANY", "RIGHT SEMI", "RIGHT ANTI")
		}
		source := w.pick(table(), table(), table(), table(), "(SELECT * FROM mid UNION ALL SELECT * FROM big)",
			"(SELECT k, min(id) AS id, max(n) AS n, max(s) AS s, max(w) AS w, min(g) AS g, min(tag) AS tag FROM big GROUP BY k)")
		if onlyInner {
			kind, commas, moved = "INNER", commas+", "+source+" "+own, append(moved, on)
		}
		plain += fmt.Sprintf(" %s JOIN %s %s ON %s", kind, source, own, on)
	}
	for range w.IntN(3) {
		a, b := earlier(count), earlier(count)
		where = append(where, w.pick(restriction(a), restriction(a),
			"("+restriction(a)+" AND "+restriction(b)+" OR "+restriction(a)+" AND "+restriction(b)+")",
			w.pick("", "NOT ")+"EXISTS (SELECT 1 FROM big x WHERE x.k = "+a+".k"+w.pick("", " AND x.g < 3", " AND x.g > "+b+".g")+")",
			a+".g < (SELECT avg(x.g) FROM big x WHERE x.k = "+b+".k)"))
	}
	a, b := earlier(count), earlier(count)
	distance := "L2SquaredDistance(t0.v, [50, 60, 70])"
	if strings.Contains(plain, "RIGHT") || strings.Contains(plain, "FULL") {
		distance = "arraySum(t0.v)" // the padding is no vector
	}
	query := w.pick(
		"SELECT count(), sum(cityHash64(t0.id, "+a+".s, "+b+".tag)), sum("+b+".n) %s",
		"SELECT "+a+".tag, count(), sum("+b+".id) %s GROUP BY ALL ORDER BY ALL",
		"SELECT count() %s",
		"SELECT "+distance+" AS d, "+a+".id %s ORDER BY d, 2 LIMIT 7",
		"SELECT round(bm25(t0.body, 'red'), 4), "+a+".id %s ORDER BY bm25(t0.body, 'red') DESC, 2 LIMIT 5 OFFSET 2",
	) + w.pick("", "", " SETTINGS join_use_nulls = 1")
	plain = fmt.Sprintf(query, plain+" WHERE "+strings.Join(where, " AND "))
	if !onlyInner {
		return plain, plain
	}
	return plain, fmt.Sprintf(query, commas+" WHERE "+strings.Join(append(moved, where...), " AND "))
}

var joinVariants = []string{
	"max_block_size = 333, max_threads = 5, parallel_hash_join_threshold = 0",
	"max_bytes_before_external_join = 100000, max_memory_usage = 1000000000, max_block_size = 4000",
	"query_plan_join_swap_table = 'true'",
	"query_plan_join_swap_table = 'false'",
	"query_plan_optimize_join_order_limit = 0",
	"query_plan_optimize_join_order_limit = 2",
	"query_plan_optimize_join_order_algorithm = 'greedy'",
	"query_plan_optimize_join_order_algorithm = 'dpsize'",
	"use_statistics = 0",
	"enable_join_runtime_filters = 0",
	"join_runtime_bloom_filter_bytes = 64, join_runtime_filter_exact_values_limit = 0",
	"enable_join_runtime_filters_index_analysis = 0",
	"use_join_disjunctions_push_down = 0",
	"optimize_extract_common_expressions = 0",
	"enable_lazy_columns_replication = 0",
}

func withSettings(query, settings string) string {
	if strings.Contains(query, " SETTINGS ") {
		return query + ", " + settings
	}
	return query + " SETTINGS " + settings
}

// TestJoinsDoNotDependOnTheirPlan holds joins that run as written against every way of planning them.
func TestJoinsDoNotDependOnTheirPlan(t *testing.T) {
	s, w := newJoinedTables(t), workload{rand.New(rand.NewPCG(6, 0))}
	for i := range 60 {
		plain, commas := w.joinQuery()
		want := run(t, s, withSettings(plain, "query_plan_enable_optimizations = 0, max_threads = 1"))
		for _, query := range []string{commas, withSettings(plain, joinVariants[i%len(joinVariants)]), withSettings(plain, w.pick(joinVariants...))} {
			if got := run(t, s, query); got != want {
				t.Fatalf("%s\n got %.1000s\nwant %.1000s", query, got, want)
			}
		}
	}
}
