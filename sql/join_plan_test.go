package sql_test

import (
	"strings"
	"testing"
)

// Each rule shows in the plan, and its setting takes it out.
func TestJoinRulesFollowTheirSettings(t *testing.T) {
	s := newJoinedTables(t)
	const (
		star    = "SELECT count() FROM big a, big b, small c WHERE a.k = c.k AND b.id = c.id"
		chain   = "SELECT count() FROM big a JOIN big b ON a.k = b.k LEFT JOIN mid m ON m.id = b.id JOIN small c ON a.g = c.id WHERE c.s = 'none'"
		nearest = "SELECT big.id FROM big JOIN small ON big.k = small.k ORDER BY L2Distance(big.v, [1, 2, 3]) LIMIT 3"
	)
	for _, c := range []struct{ query, shows, off string }{
		{"SELECT count() FROM small JOIN big USING k", "Built side: left", "query_plan_join_swap_table = 'false'"},
		{"SELECT count() FROM big JOIN small USING k", "BuildRuntimeFilter", "enable_join_runtime_filters = 0"},
		{"SELECT count() FROM big a JOIN big b USING k WHERE a.id < 5 AND b.id > 5", "Built side: left", "use_statistics = 0"},
		{"SELECT count() FROM small WHERE NOT EXISTS (SELECT 1 FROM big WHERE big.k = small.k)", "left anti", "query_plan_filter_push_down = 0"},
		{"SELECT count() FROM mid a LEFT SEMI JOIN small b ON a.k = b.k WHERE b.k > 5", "Prewhere filter column: k > 5", "query_plan_filter_push_down = 0"},
		{"SELECT count() FROM mid a, small b WHERE a.g = 1 AND b.g > 2 OR a.g = 3 AND b.g < 4", "column: (g = 1) OR (g = 3)", "use_join_disjunctions_push_down = 0"},
		{"SELECT count() FROM mid a, small b WHERE a.k < b.k AND a.g > b.g OR a.k < b.k AND a.id > b.id", "(k < k) AND ((g", "optimize_extract_common_expressions = 0"},
		{"SELECT b.s FROM big a JOIN big b USING id ORDER BY L2Distance(a.v, [1, 2, 3]) LIMIT 3", "Built side: left", "query_plan_push_down_limit = 0"},
		{nearest, "runtimeFilter1(k)", "enable_join_runtime_filters = 0"},
		{nearest, "Search (default.big)", "query_plan_push_down_limit = 0"},
		{"SELECT big.id FROM big JOIN small USING k ORDER BY bm25(big.body, 'red') DESC LIMIT 3", "Search (default.big)", "query_plan_push_down_limit = 0"},
		{"SELECT id FROM big WHERE k IN (SELECT k FROM small) ORDER BY L2Distance(v, [1, 2, 3]) LIMIT 3", "Search (default.big)", "query_plan_push_down_limit = 0"},
		{"SELECT small.s FROM (" + nearest + ") AS best JOIN small USING id", "Search (default.big)", "query_plan_push_down_limit = 0"},
	} {
		if plan := run(t, s, "EXPLAIN "+c.query); !strings.Contains(plan, c.shows) {
			t.Errorf("%s lacks %q:\n%s", c.query, c.shows, plan)
		}
		if plan := run(t, s, "EXPLAIN "+withSettings(c.query, c.off)); strings.Contains(plan, c.shows) {
			t.Errorf("%s has %q under %s:\n%s", c.query, c.shows, c.off, plan)
		}
	}
	const algorithm = "query_plan_optimize_join_order_algorithm = "
	for _, c := range []struct {
		query, settings string
		reordered       bool
	}{
		{star, algorithm + "'greedy'", true}, {star, algorithm + "'dpsize'", true}, {star, algorithm + "'dpsub'", true},
		{chain, algorithm + "'dpsub'", true}, {chain, algorithm + "'dpsize'", false}, {chain, algorithm + "'dpsize,greedy'", true},
		{chain, "query_plan_optimize_join_order_limit = 3", false}, {star, "query_plan_optimize_join_order_limit = 2", true},
	} {
		written := run(t, s, "EXPLAIN "+withSettings(c.query, "query_plan_optimize_join_order_limit = 0"))
		if plan := run(t, s, "EXPLAIN "+withSettings(c.query, c.settings)); plan != written != c.reordered {
			t.Errorf("%s under %s: reordered is not %v:\n%s", c.query, c.settings, c.reordered, plan)
		}
	}
}

func TestBuiltKeysSkipGranules(t *testing.T) {
	s := newJoinedTables(t)
	// The key passes through an aggregation and another join on its way to both scans.
	const query = `SELECT count() FROM (SELECT id, max(a.g) FROM big a JOIN big b USING id GROUP BY id) AS x JOIN small USING id
		SETTINGS max_rows_to_read = 5000`
	expect(t, s, query, "29")
	if err := s.Run(t.Context(), query+", enable_join_runtime_filters_index_analysis = 0", new(strings.Builder)); err == nil {
		t.Error("no more rows are read without the rule")
	}
}

func TestJoinLargerThanMemory(t *testing.T) {
	const query = `SELECT count(), sum(length(text)) FROM numbers(150000) AS a
		FULL JOIN (SELECT number * 2 AS even, repeat('x', 50) AS text FROM numbers(100000)) AS b ON a.number = even
		SETTINGS max_memory_usage = 4000000, query_plan_join_swap_table = 'false'`
	s := newSession(t)
	expect(t, s, query, "175000\t5000000")
	if err := s.Run(t.Context(), query+", max_temporary_data_on_disk_size_for_query = 1000", new(strings.Builder)); err == nil {
		t.Error("the join did not use the disk")
	}
}

func TestStatisticsAreListed(t *testing.T) {
	s := newSession(t)
	const listed = "SELECT groupArray(statistics) FROM system.columns WHERE table = 't'"
	run(t, s, "CREATE TABLE t (id UInt32, v Array(Int8)) ORDER BY id", "INSERT INTO t VALUES (1, [])", "ALTER TABLE t MATERIALIZE STATISTICS ALL")
	expect(t, s, listed, "['basic(auto),uniq_v2(auto)','']")
	run(t, s, "ALTER TABLE t MODIFY SETTING auto_statistics_types = ''")
	expect(t, s, listed, "['','']")
}
