package remote_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

const (
	definition = `CREATE TABLE t (id UInt64, g LowCardinality(String), n Nullable(Int32), price Decimal(9, 2), at DateTime, tags Array(UInt8),
		body String, v Array(Float32), INDEX words body TYPE text(tokenizer = words('english'))) ORDER BY id`
	// The words are spread unevenly, so that no shard's own statistics are those of all.
	rows = `SELECT number, ['a', 'b''', 'c\\'][1 + cityHash64(number, 1) % 3], if(number % 7 = 0, NULL, toInt32(cityHash64(number, 2) % 100) - 30),
		number % 1000 / 4, toDateTime('2024-01-01 00:00:00') + number * 3000, range(number % 4),
		arrayStringConcat(arrayMap(i -> ['running', 'dogs', 'cats', 'red', 'hats', 'the', 'jumped'][1 + cityHash64(number, i) % (3 + intDiv(number, 700))], range(number % 9)), ' '),
		arrayMap(i -> toFloat32(cityHash64(number, i, 3) % 1000 / 1000), range(16)) FROM numbers(3000)`
)

// newCluster returns a node with all rows in t, and as the table r the same rows on three shards and an empty one.
func newCluster(t *testing.T) (whole node, shards []node) {
	var addresses []string
	for _, share := range []string{"number < 200", "number >= 200 AND number < 1500", "number >= 1500", "0"} {
		shard := newNode(t)
		shard.run(definition)
		shard.run("INSERT INTO t " + rows + " WHERE " + share)
		shards, addresses = append(shards, shard), append(addresses, shard.address)
	}
	whole = newNode(t)
	whole.run(definition)
	whole.run("INSERT INTO t " + rows)
	whole.run("CREATE TABLE r ENGINE = R" + at(addresses...)[1:])
	return whole, shards
}

func randomQuery(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	words := func() string {
		return pick("'dog'", "'run hat'", "'+cat -red'", `'"red hat" jump*'`, "'nothing'", "'the'")
	}
	condition := func() string {
		return pick("1", "id < 150", "id > 5000", fmt.Sprint("id % 11 = ", random.IntN(11)), "n > 10", "n IS NULL", "g = 'b'''", `g IN ('a', 'c\\')`,
			"n NOT IN (1, -2, 3)", "(id, g) IN ((1, 'a'), (2, 'a'), (3, 'a'))", "price >= 100.25", "at < '2024-02-01'", "toDate(at + INTERVAL 1 DAY) = '2024-01-20'", "has(tags, 2)",
			"arrayExists(x -> x > 1, tags)", "body LIKE '%cats%'", "textMatch(body, "+words()+")", "hasAnyTokens(body, 'dog')", "bm25(body, "+words()+") > 0.3",
			"id IN (SELECT number * 3 FROM numbers(500))", "n != 0 AND intDiv(100, n) > 2", "if(id % 2, n, NULL) < 5", "tags = [0, 1]")
	}
	from := " FROM $ WHERE (" + condition() + ") " + pick("AND", "AND", "OR") + " (" + condition() + ")"
	aggregate := func() string {
		return pick("count()", "count(n)", "sum(n)", "sum(price)", "min(id)", "max(n)", "min(body)", "max(at)", "avg(n)", "avg(id)", "avg(price)", "countIf(n > 0)",
			"sumIf(id, n > 0)", "minIf(id, n > 60)", "uniqExact(n)", "count(DISTINCT g)", "sum(DISTINCT n)", "groupBitOr(id)", "medianExact(id)", "sum(1)", "sum(id + 1)",
			"round(max(bm25(body, "+words()+")), 9)")
	}
	key, limit := pick("g", "n", "id % 5", "toYYYYMM(at)", "tags", "'one'", "textMatch(body, 'dog')"), fmt.Sprintf(" LIMIT %d, %d", random.IntN(3), random.IntN(12))
	vector := fmt.Sprintf("(SELECT v FROM t WHERE id = %d)", random.IntN(3000))
	return pick(
		"SELECT *"+from+" ORDER BY id",
		"SELECT "+aggregate()+", "+aggregate()+from,
		"SELECT "+key+" AS k, "+aggregate()+", "+aggregate()+from+" GROUP BY k "+pick("", "", "WITH TOTALS", "WITH ROLLUP", "HAVING count() > 3")+" ORDER BY ALL",
		"SELECT DISTINCT "+key+from+" ORDER BY 1",
		"SELECT id, n"+from+" ORDER BY n "+pick("", "DESC", "NULLS FIRST")+", id"+limit,
		"SELECT g"+from+" ORDER BY g DESC LIMIT 3 WITH TIES",
		"SELECT count() FROM (SELECT id"+from+limit+")",
		"SELECT g, id"+from+" ORDER BY id DESC LIMIT 2 BY g",
		"SELECT id, round(d, 4) FROM (SELECT id, "+pick("L2Distance", "cosineDistance")+"(v, "+vector+") AS d"+from+" ORDER BY d, id"+limit+")",
		"SELECT id, bm25(body, "+words()+") AS score, snippet(body, 'dog')"+from+" ORDER BY score DESC, id"+limit,
		"SELECT x.id, bm25(x.body, "+words()+") AS score FROM (SELECT *"+from+") AS x JOIN numbers(900) AS y ON x.id = y.number ORDER BY score DESC, x.id"+limit,
		"SELECT g, snippet("+pick("argMax(body, id)", "max(body)")+", 'run dog')"+from+" GROUP BY g ORDER BY g",
		"SELECT snippet(body, 'run') AS s, textMatch(body, 'dog') FROM (SELECT body"+from+" UNION ALL SELECT body FROM t WHERE id < 9) ORDER BY s",
		"WITH w AS (SELECT id, n"+from+") SELECT count(), sum(b.id) FROM (SELECT id FROM w WHERE id < 99) AS a FULL JOIN (SELECT id FROM w WHERE n > 5) AS b ON a.id = b.id",
		"SELECT number, (SELECT max(id) FROM (SELECT id, n"+from+") WHERE n "+pick("=", "<")+" number) FROM numbers(4) ORDER BY number",
		"SELECT id, sum(n) OVER (ORDER BY id)"+from+" ORDER BY id DESC"+limit,
		"SELECT id, tag FROM (SELECT *"+from+") ARRAY JOIN tags AS tag ORDER BY id, tag"+limit,
		"SELECT * FROM rrf((SELECT id"+from+" ORDER BY L2Distance(v, "+vector+"), id LIMIT 9), (SELECT id"+from+" ORDER BY bm25(body, 'dog') DESC, id LIMIT 9)) ORDER BY key",
		"SELECT snippet(body, 'run') AS s, count()"+from+" GROUP BY body ORDER BY s",
	) + pick("", "", "", "", " SETTINGS query_plan_push_to_shards = 0", " SETTINGS query_plan_enable_optimizations = 0")
}

func TestShardsAnswerAsOneTable(t *testing.T) {
	whole, _ := newCluster(t)
	random := rand.New(rand.NewPCG(8, 1))
	for range 400 {
		query := randomQuery(random)
		want := whole.run(strings.ReplaceAll(query, "$", "t"))
		if got, err := whole.try(strings.ReplaceAll(query, "$", "r")); got != want || err != nil {
			t.Errorf("%s\n got %.200s (%v)\nwant %.200s", query, got, err, want)
		}
	}
}

func TestShardsSendFewRows(t *testing.T) {
	whole, shards := newCluster(t)
	for query, most := range map[string]int{
		"SELECT id, g FROM r WHERE n > 0 ORDER BY cosineDistance(v, (SELECT v FROM t WHERE id = 1)) LIMIT 10":                  10,
		"SELECT id, snippet(body, 'dog') FROM r WHERE textMatch(body, 'dog hat') ORDER BY bm25(body, 'dog hat') DESC LIMIT 10": 10 + 1, // and its statistics
		"SELECT g, count(), avg(n), max(at) FROM r WHERE at > '2024-01-02' GROUP BY g":                                         3,
		"SELECT count() FROM r":                1,
		"SELECT uniqExact(g) FROM r":           3,
		"SELECT DISTINCT g FROM r":             3,
		"SELECT body FROM r WHERE id IN (1,2)": 2,
		"SELECT id FROM r LIMIT 4":             4,
	} {
		const sentRows = "SELECT sum(result_rows) FROM system.query_log WHERE query LIKE 'SELECT%_shard_%' AND query_id LIKE '%/remote-%'"
		before := make([]int, len(shards))
		for i, shard := range shards {
			before[i] = must(strconv.Atoi(shard.run(sentRows)))
			shard.sent.Store(0)
		}
		whole.run(query)
		total := 0
		for i, shard := range shards {
			moved := must(strconv.Atoi(shard.run(sentRows))) - before[i]
			if total += moved; moved > most || shard.sent.Load() > 2000 {
				t.Errorf("%s: shard %d sent %d rows in %d bytes, want at most %d rows", query, i, moved, shard.sent.Load(), most)
			}
		}
		if total < most {
			t.Errorf("%s: only %d rows were counted", query, total)
		}
	}
}

func TestShardsSearchTheirIndexes(t *testing.T) {
	whole, shards := newCluster(t)
	for query, step := range map[string]string{
		"SELECT id FROM r WHERE textMatch(body, 'dog') ORDER BY bm25(body, 'dog') DESC LIMIT 5": "Method: text index",
		"SELECT id FROM r ORDER BY cosineDistance(v, (SELECT v FROM t WHERE id = 1)) LIMIT 5":   "Method:",
	} {
		_, sent, _ := strings.Cut(whole.run("EXPLAIN "+query+" FORMAT TSVRaw"), "Each shard runs: ")
		if plan := shards[1].run("EXPLAIN " + sent); !strings.Contains(plan, step) {
			t.Errorf("%s\n%s", sent, plan)
		}
	}
}
