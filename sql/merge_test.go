package sql_test

import (
	"strings"
	"testing"
)

func TestSearchesKeepTheirIndexesBehindOtherNames(t *testing.T) {
	s := newSession(t)
	run(t, s,
		"CREATE TABLE part1 (id UInt8, s String, v Array(Float32), INDEX words s TYPE text(tokenizer = words)) ORDER BY id",
		"CREATE TABLE part2 AS part1",
		"INSERT INTO part1 VALUES (1, 'Red hat', [1, 0]), (2, 'blue', [0, 1])",
		"INSERT INTO part2 VALUES (3, 'green', [1, 1])",
		"CREATE TABLE whole ENGINE = Merge('^part')",
		"CREATE TABLE other ENGINE = Alias(part1)",
		"CREATE VIEW few AS SELECT * FROM whole WHERE id < 9")
	for table, scans := range map[string]int{"whole": 2, "other": 1, "few": 2} {
		for clauses, step := range map[string]string{
			"ORDER BY cosineDistance(v, [1, 0]) LIMIT 1": "Search (",
			"ORDER BY bm25(s, 'red') DESC LIMIT 1":       "Search (",
			"WHERE textMatch(s, 'red')":                  "Text index words",
		} {
			query := "SELECT id FROM " + table + " " + clauses
			if plan := run(t, s, "EXPLAIN "+query); strings.Count(plan, step) != scans {
				t.Errorf("%s\nwant %d of %q in\n%s", query, scans, step, plan)
			}
			expect(t, s, query, "1")
		}
	}
}

func TestColumnNamesAreText(t *testing.T) {
	expect(t, newSession(t), "SELECT length($x$\xff$x$) FORMAT TSVRawWithNames", "length('\uFFFD')\n1")
}
