package sql_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"searchd/sql"
)

// workload writes random statements whose answers do not depend on the order in which rows are read.
type workload struct{ *rand.Rand }

const (
	createItems = `CREATE TABLE items (id UInt32, shelf LowCardinality(String), n Int16, m Nullable(Int8),
		v Array(Float32), q QBit(Float32, 16, 8) DEFAULT v) ORDER BY (shelf, n) UNIQUE KEY (id)`
	mostID = 20_000
)

func (w workload) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

// change upserts or deletes. Vectors hold small integers, so that distances are exact in any order of summing.
func (w workload) change() string {
	if w.IntN(4) == 0 {
		return "DELETE FROM items WHERE id % 3 = 0 AND " + w.condition(1)
	}
	return fmt.Sprintf(`INSERT INTO items (id, shelf, n, m, v) WITH (number * number + %d) * 2654435761 %% 1000003 AS h
		SELECT number, concat('s', toString(h %% 5)), h %% 1000 - 500, if(h %% 7 = 0, NULL, h %% 11 - 5),
		arrayMap(i -> intDiv(h, i + 1) %% 9 - 4, range(16)) FROM numbers(%d, %d)`,
		w.IntN(1000), w.IntN(mostID), 1+w.IntN([]int{10, 500, mostID}[w.IntN(3)]))
}

func (w workload) condition(depth int) string {
	if depth > 0 && w.IntN(3) > 0 {
		return w.pick("", "", "NOT ") + "(" + w.condition(depth-1) + w.pick(" AND ", " OR ") + w.condition(depth-1) + ")"
	}
	op := w.pick("=", "!=", "<", "<=", ">", ">=")
	return w.pick(
		fmt.Sprintf("id %s %d", op, w.IntN(2*mostID)),
		fmt.Sprintf("n %s %d%s", op, w.IntN(1200)-600, w.pick("", "", ".5", "000")),
		fmt.Sprintf("%d %s m", w.IntN(12)-6, op),
		fmt.Sprintf("shelf %s 's%d'", op, w.IntN(6)),
		fmt.Sprintf("n %s (%d, %d, 70000)", w.pick("IN", "NOT IN"), w.IntN(500), -w.IntN(500)),
		fmt.Sprintf("shelf IN ('s%d', 'none')", w.IntN(5)),
		"m IS "+w.pick("NULL", "NOT NULL"),
	)
}

func (w workload) query() string {
	from := "FROM items WHERE " + w.condition(2)
	limit := fmt.Sprintf(" LIMIT %d OFFSET %d", 1+w.IntN(20), w.IntN(2)*w.IntN(10))
	point := "[" + strings.Repeat(fmt.Sprintf("%d, %d, ", w.IntN(9)-4, w.IntN(9)-4), 7) + "1, 2]"
	return w.pick(
		"SELECT count(), sum(n), min(m), max(shelf) "+from,
		"SELECT shelf, m, count(), sum(id) "+from+" GROUP BY shelf, m HAVING count() > 1 ORDER BY shelf, m",
		"SELECT id, shelf, v, q "+from+" ORDER BY m"+w.pick("", " DESC", " NULLS FIRST")+", id"+limit,
		"SELECT n "+from+" ORDER BY n DESC LIMIT 5 WITH TIES",
		"SELECT DISTINCT shelf, m "+from+" ORDER BY ALL",
		"SELECT id, shelf "+from+" ORDER BY id LIMIT 2 BY shelf",
		"SELECT id FROM (SELECT * "+from+" ORDER BY id LIMIT 500) WHERE "+w.condition(1)+" ORDER BY id"+limit,
		"SELECT count(), sum(other) FROM items "+w.pick("INNER", "LEFT")+" JOIN (SELECT id + 1 AS next, n AS other "+from+
			") AS b ON id = next WHERE "+w.pick("other <= 0", "1")+" AND "+w.condition(1),
		"SELECT id, L2SquaredDistance(v, "+point+") AS d "+from+" ORDER BY d, id"+limit,
		"SELECT dotProduct(v, "+point+") AS d "+from+" ORDER BY d DESC"+limit,
		fmt.Sprintf("SELECT L2DistanceTransposed(q, %s, %s) AS d %s ORDER BY d%s", point, w.pick("9", "12", "32"), from, limit),
	)
}

// TestAnswersDoNotDependOnExecution holds a plain run of a workload against runs that may differ only in speed.
func TestAnswersDoNotDependOnExecution(t *testing.T) {
	for seed := range uint64(2) {
		w := workload{rand.New(rand.NewPCG(seed, 0))}
		plain := newSession(t)
		run(t, plain, "SET query_plan_enable_optimizations = 0, max_threads = 1", createItems)
		variants := map[string]*sql.Session{"defaults": newSession(t), "small blocks": newSession(t), "merged": newSession(t)}
		run(t, variants["small blocks"], "SET max_block_size = 333, max_threads = 5")
		for _, s := range variants {
			run(t, s, createItems)
		}
		for range 8 {
			statements := []string{w.change()}
			for range 8 {
				statements = append(statements, w.query())
			}
			for _, statement := range statements {
				want := run(t, plain, statement)
				for name, s := range variants {
					if got := run(t, s, statement); got != want {
						t.Fatalf("seed %d, %s: %s\n got %.1000s\nwant %.1000s", seed, name, statement, got, want)
					}
				}
			}
			run(t, variants["merged"], "OPTIMIZE TABLE items FINAL")
		}
	}
}
