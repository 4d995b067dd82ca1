package sqltest

import (
	"fmt"
	"strings"
)

// Indexed declares tables with every kind of index, for tests of faults: docs, which has a unique key, and
// two materialized views that it feeds.
var Indexed = []string{
	`CREATE TABLE docs (id UInt64, version UInt64, tag String, body String, v Array(Float32),
		INDEX tags tag TYPE bloom_filter, INDEX versions version TYPE minmax,
		INDEX words body TYPE text(tokenizer = splitByNonAlpha), INDEX near v TYPE vector_similarity('hnsw', 'L2Distance', 8))
		ORDER BY id UNIQUE KEY (id)`,
	"CREATE TABLE history (version UInt64, n UInt64) ORDER BY version",
	"CREATE MATERIALIZED VIEW to_history TO history AS SELECT version, count() AS n FROM docs GROUP BY version",
	"CREATE MATERIALIZED VIEW totals ENGINE = SummingMergeTree ORDER BY k AS SELECT version % 3 AS k, count() AS n FROM docs GROUP BY k",
}

// Upsert returns a statement that writes n rows of docs, from an id on.
func Upsert(from, n, version int) string {
	return fmt.Sprintf(`INSERT INTO docs (id, version, tag, body, v) SELECT number, %d AS version, concat('t', toString((number + version) %% 50)),
		concat('w', toString(number %% 7), ' x', toString((number + version) %% 11)),
		arrayMap(i -> cityHash64(number, version, i) %% 10000 / 100, range(8)) FROM numbers(%d, %d)`, version, from, n)
}

// Disagreement returns what the indexes of docs answer otherwise than a scan, or nothing. ask runs a query.
func Disagreement(ask func(string) string) string {
	const rows = "SELECT count(), sum(cityHash64(id, version)) FROM docs WHERE "
	for indexed, scanned := range map[string]string{
		rows + "tag = 't7'":           rows + "concat(tag, '') = 't7'",
		rows + "version < 4":          rows + "toString(version) IN ('0', '1', '2', '3')",
		rows + "hasToken(body, 'x3')": rows + "endsWith(concat(body, ''), ' x3')",
		"SELECT count() FROM docs":    "SELECT uniqExact(id) FROM docs",
	} {
		if got, want := ask(indexed), ask(scanned); got != want {
			return fmt.Sprintf("%s gives %s, and a scan %s", indexed, got, want)
		}
	}
	// A graph may miss some of the nearest, but what it finds must be live rows at their true distances.
	const distances = "SELECT id, round(L2Distance(v, [50, 50, 50, 50, 50, 50, 50, 50]), 1) FROM docs ORDER BY L2Distance(v, [50, 50, 50, 50, 50, 50, 50, 50]) "
	found, nearest := lines(ask(distances+"LIMIT 10")), "\n"+ask(distances+"+ 0 * id LIMIT 40")+"\n"
	if len(found) != min(10, len(lines(strings.TrimSpace(nearest)))) {
		return fmt.Sprintf("a search finds %v, and a scan %s", found, nearest)
	}
	for _, row := range found {
		if !strings.Contains(nearest, "\n"+row+"\n") {
			return fmt.Sprintf("a search finds %s, and a scan %s", row, nearest)
		}
	}
	return ""
}
