package sources_test

import (
	"strings"
	"testing"
)

// A scan of Parquet uses the memory of each block again, which nothing that a query keeps may notice.
func TestParquetAnswersAsATableDoes(t *testing.T) {
	s := newServer(t)
	s.run(`CREATE TABLE t ORDER BY id AS SELECT number AS id, toUInt16(intDiv(number, 1 + number % 3 * 11) % 300) AS small,
		toString(intDiv(number, 13) % 40) AS few, repeat(toString(cityHash64(number)), number % 6) AS many,
		if(number % 7 = 0, NULL, toString(number % 5000)) AS gaps, toDecimal64(number % 977, 2) AS price FROM numbers(70000)`)
	s.run("INSERT INTO FUNCTION file('t.parquet') SELECT * FROM t")
	for _, query := range []string{
		"SELECT sum(cityHash64(id, small, few, many, ifNull(gaps, 'none'))), sum(price) FROM @",
		"SELECT few, min(many), argMax(gaps, id), uniqExact(many), sum(small) FROM @ WHERE small != 3 GROUP BY few ORDER BY few",
		"SELECT sum(cityHash64(many, small, n)) FROM (SELECT many, small, count() AS n FROM @ GROUP BY many, small)",
		"SELECT cityHash64(arraySort(groupArray(many))) FROM @",
		"SELECT sum(cityHash64(a.many, b.many, b.few)) FROM @ AS a JOIN @ AS b ON a.id = b.id + 20000",
		"SELECT count() FROM @ WHERE many IN (SELECT many FROM @ WHERE small < 100)",
		"SELECT * FROM @ ORDER BY many DESC, id LIMIT 5",
	} {
		got, want := s.run(strings.ReplaceAll(query, "@", "file('t.parquet')")), s.run(strings.ReplaceAll(query, "@", "t"))
		if got != want {
			t.Errorf("%s\n got %.300s\nwant %.300s", query, got, want)
		}
	}
}
