package sql_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"searchd/engine/vfs"
	"searchd/internal/errcode"
	"searchd/sql"
)

// fillLine makes the table line: ids 0..n-1 at [id, 0], a hundred to a tenant.
func fillLine(t *testing.T, s *sql.Session, n int) {
	run(t, s, `CREATE TABLE line (id UInt32, tenant UInt32 DEFAULT intDiv(id, 100), v Array(Float32),
		INDEX near v TYPE vector_similarity('hnsw', 'L2Distance', 2)) ORDER BY id UNIQUE KEY (id)`,
		fmt.Sprintf("INSERT INTO line (id, v) SELECT number, [number, 0] FROM numbers(%d)", n))
}

func nearestOnLine(where string, k int) string {
	return fmt.Sprintf("SELECT groupArray(id) FROM (SELECT id FROM line WHERE %s ORDER BY L2Distance(v, [0, 0]) LIMIT %d)", where, k)
}

// seededVector is SQL for a vector near one of 40 centres, which depends on number alone.
func seededVector(dims int) string {
	return fmt.Sprintf("arrayMap(i -> cityHash64(number %% 40, i) %% 100 / 25 + cityHash64(number, i %% 6) %% 100 / 50 + cityHash64(i, number) %% 100 / 400 - 3, range(%d))", dims)
}

func sharedShare(got, want string) float64 {
	found, wanted := 0, strings.Split(want, "\n")
	for _, row := range strings.Split(got, "\n") {
		if slices.Contains(wanted, row) {
			found++
		}
	}
	return float64(found) / float64(len(wanted))
}

func TestFiltersAndDeletesNeverUseUpTheLimit(t *testing.T) {
	for _, rows := range []int{1000, 20000} { // the larger has a graph
		s := newSession(t)
		fillLine(t, s, rows)
		run(t, s, "OPTIMIZE TABLE line FINAL")
		expect(t, s, nearestOnLine("tenant = 7", 10), "[700,701,702,703,704,705,706,707,708,709]")
		expect(t, s, nearestOnLine("id % 333 = 1 AND id < 700", 10), "[1,334,667]")
		expect(t, s, "SELECT count() FROM line WHERE tenant = 7", "100")
		run(t, s, "DELETE FROM line WHERE tenant = 7", "DELETE FROM line WHERE id < 300")
		expect(t, s, "SELECT count() FROM line", fmt.Sprint(rows-400))
		expect(t, s, nearestOnLine("1", 10), "[300,301,302,303,304,305,306,307,308,309]")
	}
}

func TestSearchSeesOnlyTheNewestVersion(t *testing.T) {
	s := newSession(t)
	fillLine(t, s, 100)
	run(t, s, "INSERT INTO line (id, v) SELECT number, [1e6, 0] FROM numbers(3)")
	expect(t, s, nearestOnLine("1", 3), "[3,4,5]")
	expect(t, s, "SELECT count(), max(v[1]) FROM line WHERE id = 1", "1\t1000000")
}

func TestSearchesDuringUpsertsFindEachKeyOnce(t *testing.T) {
	e := open(t, vfs.NewMem(), sql.Options{})
	reader, writer := e.NewSession("default"), e.NewSession("default")
	fillLine(t, reader, 8)
	var writing sync.WaitGroup
	writing.Go(func() {
		for round := range 100 {
			upsert := fmt.Sprintf("INSERT INTO line (id, v) SELECT number, [number, %d] FROM numbers(8)", round)
			if err := writer.Run(t.Context(), upsert, new(strings.Builder)); err != nil {
				t.Error(err)
			}
		}
	})
	for range 200 {
		expect(t, reader, nearestOnLine("1", 20), "[0,1,2,3,4,5,6,7]")
	}
	writing.Wait()
}

func TestRecallOnStructurelessVectors(t *testing.T) {
	const vector = "arrayMap(i -> cityHash64(number, i) % 1000 / 500 - 1, range(16))"
	s := newSession(t)
	run(t, s, "CREATE TABLE t (id UInt32, v Array(Float32), INDEX near v TYPE vector_similarity('hnsw', 'cosineDistance', 16)) ORDER BY id",
		"INSERT INTO t SELECT number, "+vector+" FROM numbers(2000)", "OPTIMIZE TABLE t FINAL")
	for _, k := range []int{1, 10, 500} {
		var recall float64
		for i := range 20 {
			search := fmt.Sprintf("SELECT id FROM t ORDER BY cosineDistance(v, (SELECT %s FROM numbers(%d, 1))) LIMIT %d SETTINGS ", vector, 5000+i, k)
			recall += sharedShare(run(t, s, search+"hnsw_candidate_list_size_for_search = 40"), run(t, s, search+"query_plan_try_use_vector_search = 0")) / 20
		}
		if recall < 0.95 {
			t.Errorf("recall at k = %d is %v", k, recall)
		}
	}
}

func TestZeroVectorRanksLast(t *testing.T) {
	s := newSession(t)
	run(t, s, "CREATE TABLE t (id UInt32, v Array(Float32), INDEX near v TYPE vector_similarity('hnsw', 'cosineDistance', 2)) ORDER BY id",
		"INSERT INTO t SELECT number, [[0, 0], [-1, 0], [1, 0]][least(number + 1, 3)] FROM numbers(300)")
	for _, setting := range []string{"use_skip_indexes = 1", "use_skip_indexes = 0", "query_plan_try_use_vector_search = 0"} {
		expect(t, s, "SELECT id, cosineDistance(v, [1, 0]) AS d FROM t ORDER BY d LIMIT 5 OFFSET 297 SETTINGS "+setting, "299\t0\n1\t2\n0\tnan")
	}
}

func TestBadVectorsAreRefusedByRowAndColumn(t *testing.T) {
	s := newSession(t)
	fillLine(t, s, 1)
	for _, bad := range []string{"[nan, 1]", "[1, inf]", "[1]", "[1, NULL]"} {
		err := s.Run(t.Context(), "INSERT INTO line (id, v) VALUES (5, [1, 1]), (6, "+bad+")", new(strings.Builder))
		if err == nil || !strings.Contains(err.Error(), "row 2") || !strings.Contains(err.Error(), "column v") {
			t.Errorf("%s: got %v", bad, err)
		}
	}
	expect(t, s, "SELECT count() FROM line", "1")
}

func TestVectorIndexOfAnAliasIsRefused(t *testing.T) {
	create := "CREATE TABLE t (v Array(Float32), a Array(Float32) ALIAS v, INDEX i a TYPE vector_similarity('hnsw', 'L2Distance', 2)) ORDER BY ()"
	if err := newSession(t).Run(t.Context(), create, new(strings.Builder)); err == nil || !strings.Contains(err.Error(), "column a is ALIAS") {
		t.Errorf("got %v", err)
	}
}

func TestEachMethodGivesTheSameDistances(t *testing.T) {
	fs := vfs.NewMem()
	e := open(t, fs, sql.Options{})
	s := e.NewSession("default")
	run(t, s, "CREATE TABLE t (id UInt32, v Array(Float32)) ORDER BY id", "INSERT INTO t SELECT number, "+seededVector(64)+" FROM numbers(20000)")
	search := func(where string) string {
		return "SELECT id, L2Distance(v, (SELECT " + seededVector(64) + " FROM numbers(77777, 1))) AS d FROM t WHERE " + where + " ORDER BY d LIMIT 10"
	}
	check := func(where, method string, least float64) {
		t.Helper()
		if plan := run(t, s, "EXPLAIN "+search(where)); !strings.Contains(plan, "Method: "+method) {
			t.Errorf("want %s in\n%s", method, plan)
		}
		if share := sharedShare(run(t, s, search(where)), run(t, s, search(where)+" SETTINGS query_plan_try_use_vector_search = 0")); share < least {
			t.Errorf("%s shares %v of its rows and distances with a plain sort", method, share)
		}
	}
	check("1", "scan of vectors", 1)
	for _, codec := range []string{"'pq', 64, 4, 16", "'mrl', 64, 32, 'bf16'", "'rabitq', 64", "'cascade', 64"} {
		run(t, s, "ALTER TABLE t MODIFY COLUMN v CODEC(Quantized("+codec+"))", "OPTIMIZE TABLE t FINAL")
		check("1", "scan of codes", 1)
	}
	expect(t, s, "SELECT toTypeName(v.quantized), uniq(v.quantized) > 19000 FROM t GROUP BY 1", "FixedString(32)\t1")
	run(t, s, "ALTER TABLE t ADD INDEX near v TYPE vector_similarity('hnsw', 'L2Distance', 64)", "ALTER TABLE t MATERIALIZE INDEX near")
	if err := e.Close(); err != nil {
		t.Fatal(err)
	}
	s = open(t, fs, sql.Options{}).NewSession("default")
	run(t, s, "SET vector_search_recall = 0.9")
	check("1", "walk of codes", 0.8)
	check("id % 100 = 0", "fetch of codes", 0.8)
	check("id % 50 != 0", "walk of codes", 0.8)
	expect(t, s, "SELECT data_compressed_bytes > 0 FROM system.data_skipping_indices", "1")
	run(t, s, "ALTER TABLE t CLEAR INDEX near")
	check("1", "scan of codes", 0.8)
}

func TestSearchEqualsSortingEveryRow(t *testing.T) {
	s := newSession(t)
	run(t, s, `CREATE TABLE t (id UInt32, kind UInt8 DEFAULT id % 7, plain Array(Float32), wide Array(Float64) DEFAULT plain CODEC(ZSTD),
		coded Array(BFloat16) DEFAULT plain CODEC(Quantized('cascade', 16)), planes QBit(Float32, 16, 8) DEFAULT plain) ORDER BY id UNIQUE KEY (id)`)
	for batch := range 3 { // overlapping keys and repeated vectors
		run(t, s, fmt.Sprintf("INSERT INTO t (id, plain) SELECT number + %d, %s FROM numbers(700)", 500*batch, seededVector(16)))
	}
	run(t, s, "DELETE FROM t WHERE id % 11 = 0")
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for i := range 150 {
		call := pick("L2Distance(plain, q)", "cosineDistance(q, coded)", "L2SquaredDistance(wide, q)", "dotProduct(coded, q)",
			"cosineDistanceTransposed(planes, q, 11)", "L2DistanceTransposed(planes, arraySlice(q, 1, 8), 32, 8)")
		direction, bound := "", "d < 3"
		if strings.HasPrefix(call, "dot") {
			direction, bound = " DESC", "d >= 20"
		}
		query := fmt.Sprintf("WITH (SELECT %s FROM numbers(%d, 1)) AS q SELECT id, kind, %s AS d FROM t WHERE %s ORDER BY d%s%s",
			seededVector(16), 650+i, call, pick("1", "kind = 2", "id < 30", bound, "kind != 1 AND "+bound), direction,
			pick(", id LIMIT 7", ", id DESC LIMIT 3 OFFSET 4", ", id LIMIT 2 BY kind LIMIT 9", ", id LIMIT 1 BY kind LIMIT 20", ", id DESC LIMIT 2, 3 BY kind LIMIT 1, 90", ", kind, id LIMIT 3000", " LIMIT 5", " LIMIT 3 WITH TIES"))
		if plan := run(t, s, "EXPLAIN "+query); !strings.Contains(plan, "Search (") {
			t.Fatalf("%s is no search:\n%s", query, plan)
		}
		got, want := strings.Split(run(t, s, query), "\n"), strings.Split(run(t, s, query+" SETTINGS query_plan_try_use_vector_search = 0"), "\n")
		if !strings.Contains(query, ", id ") { // rows that tie may come in any order
			got, want = distancesOf(got), distancesOf(want)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%s\n got %q\nwant %q", query, got, want)
		}
	}
}

func distancesOf(rows []string) (distances []string) {
	for _, row := range rows {
		distances = append(distances, row[strings.LastIndex(row, "\t")+1:])
	}
	return distances
}

func TestOnlySearchedRowsMustFitTheQuery(t *testing.T) {
	s := newSession(t)
	run(t, s, "CREATE TABLE t (id UInt8, v Array(Float32)) ORDER BY id", "INSERT INTO t VALUES (1, [3, 4]), (2, []), (3, [0, 1])")
	expect(t, s, "SELECT id FROM t WHERE notEmpty(v) ORDER BY L2Distance(v, [0, 0]) LIMIT 5", "3\n1")
	if err := s.Run(t.Context(), "SELECT id FROM t ORDER BY L2Distance(v, [0, 0]) LIMIT 5", new(strings.Builder)); !errors.Is(err, errcode.SizesOfArraysDontMatch) {
		t.Errorf("got %v", err)
	}
}
