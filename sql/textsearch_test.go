package sql_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"searchd/sql"
)

// newNotes returns a session with the table notes, whose rows are numbered from 1. Filler rows make sure that the index is built.
func newNotes(t *testing.T, index string, texts ...string) *sql.Session {
	s := newSession(t)
	run(t, s, "CREATE TABLE notes (id UInt32, s String, INDEX i s TYPE text("+index+")) ORDER BY id UNIQUE KEY (id)",
		fmt.Sprintf("INSERT INTO notes SELECT number + 1, ['%s'][number + 1] FROM numbers(40)", strings.Join(texts, "', '")))
	return s
}

// expectMatches checks a condition by index and by scan.
func expectMatches(t *testing.T, s *sql.Session, condition, want string) {
	t.Helper()
	for _, use := range []string{"0", "1"} {
		expect(t, s, "SELECT arraySort(groupArray(id)) FROM notes WHERE "+condition+" SETTINGS use_skip_indexes = "+use, want)
	}
}

func TestPredicateMeansTheSameEverywhere(t *testing.T) {
	s := newNotes(t, "tokenizer = splitByNonAlpha, preprocessor = lower(s)", "Quick", "quick", "slow")
	run(t, s, "CREATE MATERIALIZED VIEW quick ENGINE = Memory AS SELECT id FROM notes WHERE hasToken(s, 'quick')",
		"INSERT INTO notes SETTINGS materialize_skip_indexes_on_insert = 0 VALUES (50, 'QUICK')")
	expect(t, s, "SELECT * FROM quick", "50")
	run(t, s, "DROP VIEW quick")
	for _, query := range []string{
		"SELECT count() FROM notes WHERE hasAnyTokens(s, 'QUICK')",
		"SELECT count() FROM notes WHERE hasAllTokens(s, ['qUICK'])",
		"SELECT countIf(hasToken(s, 'QUICK')) FROM notes",
		"SELECT 41 - count() FROM notes WHERE hasPhrase(s, 'QUICK') = 0",
		"SELECT count() FROM (SELECT s AS body FROM notes LIMIT 100) WHERE hasAnyTokens(body, 'QUICK')",
		"SELECT count() FROM numbers(100) AS n JOIN notes ON n.number = notes.id WHERE hasAnyTokens(s, 'QUICK') OR number > 1000",
		"SELECT count() FROM notes WHERE hasAnyTokens(s, 'QUICK') SETTINGS use_skip_indexes = 0, query_plan_enable_optimizations = 0",
	} {
		expect(t, s, query, "3")
	}
	run(t, s, "ALTER TABLE notes RENAME COLUMN s TO body", "DELETE FROM notes WHERE hasToken(body, 'QUICK')")
	expect(t, s, "SELECT count() FROM notes", "38")
}

func TestPredicateKeepsItsMeaningInCopiesOfTheText(t *testing.T) {
	s := newNotes(t, "tokenizer = words", "Quick", "quick", "slow")
	run(t, s, "CREATE TABLE notes2 AS notes", "INSERT INTO notes2 VALUES (1, 'QUICK')",
		"CREATE TABLE sums (id UInt32, n UInt32, s String, INDEX i s TYPE text(tokenizer = words)) ENGINE = SummingMergeTree ORDER BY id",
		"INSERT INTO sums SELECT id, 1, s FROM notes",
		"CREATE TABLE tops (id UInt32, s SimpleAggregateFunction(max, String), INDEX i s TYPE text(tokenizer = words)) ENGINE = AggregatingMergeTree ORDER BY id",
		"INSERT INTO tops SELECT * FROM notes")
	for from, want := range map[string]string{
		"numbers(100) AS n LEFT JOIN notes ON n.number = notes.id": "2",
		"(SELECT s FROM notes GROUP BY s WITH ROLLUP)":             "2",
		"(SELECT s FROM notes GROUP BY GROUPING SETS ((s), (id)))": "2",
		"sums FINAL":      "2",
		"tops FINAL":      "2",
		"merge('^notes')": "3",
		"(SELECT s FROM notes UNION ALL SELECT 'QUICK')": "3",
	} {
		for _, nulls := range []string{"0", "1"} {
			expect(t, s, "SELECT count() FROM "+from+" WHERE hasToken(s, 'QUICK') SETTINGS join_use_nulls = "+nulls+", group_by_use_nulls = "+nulls, want)
		}
	}
	expect(t, s, "SELECT id FROM sums FINAL ORDER BY bm25(s, 'slow') DESC LIMIT 1", "3")
}

func TestIndexOfAnAlias(t *testing.T) {
	s := newSession(t)
	run(t, s, "CREATE TABLE notes (id UInt32, title String, s String ALIAS concat(head, ' Old'), head String ALIAS trim(title), INDEX i s TYPE text(tokenizer = words)) ORDER BY id",
		"INSERT INTO notes SELECT number, if(number = 7, 'Quick', 'slow') FROM numbers(40)", "OPTIMIZE TABLE notes FINAL")
	expectMatches(t, s, "hasAllTokens(s, 'QUICK old')", "[7]")
	run(t, s, "ALTER TABLE notes MODIFY COLUMN s String ALIAS concat(head, ' New')")
	expectMatches(t, s, "hasAllTokens(s, 'QUICK new')", "[7]")
	run(t, s, "OPTIMIZE TABLE notes FINAL")
	expectMatches(t, s, "hasAllTokens(s, 'QUICK new')", "[7]")
	expectMatches(t, s, "hasToken(s, 'old')", "[]")
}

func TestNegatedPredicateLeavesOutNull(t *testing.T) {
	s := newSession(t)
	run(t, s, "CREATE TABLE notes (id UInt32, s Nullable(String), INDEX i s TYPE text(tokenizer = words)) ORDER BY id",
		"INSERT INTO notes SELECT number, multiIf(number = 1, 'x', number = 2, 'y', NULL) FROM numbers(40)")
	expectMatches(t, s, "NOT hasToken(s, 'x')", "[2]")
	expectMatches(t, s, "NOT ifNull(textMatch(s, 'x'), 0) AND id < 4", "[0,2,3]")
}

func TestPhrases(t *testing.T) {
	s := newNotes(t, "tokenizer = words('english')", "bank of america", "Banks America", "a x b c", "a x b x c", "b a c", "日経平均株価が上昇")
	expectMatches(t, s, `textMatch(s, '"bank of america"')`, "[1]")
	expectMatches(t, s, `textMatch(s, '"a b c"~1')`, "[3]")
	expectMatches(t, s, `textMatch(s, '"a b c"~2')`, "[3,4,5]")
	expectMatches(t, s, "textMatch(s, '日経平均株価')", "[6]")
	expectMatches(t, s, `textMatch(s, '"banking of')`, "[1,2]")

	s = newNotes(t, "tokenizer = splitByNonAlpha, postprocessor = if(s = 'of', '', s)", "bank of america", "america bank")
	expectMatches(t, s, "hasPhrase(s, 'bank of america')", "[1]")

	s = newSession(t)
	run(t, s, "CREATE TABLE notes (id UInt32, s Array(String), INDEX i s TYPE text(tokenizer = words)) ORDER BY id",
		"INSERT INTO notes SELECT number, if(number = 7, ['new york'], ['new', 'york']) FROM numbers(40)")
	expectMatches(t, s, `textMatch(s, '"new york"~5000')`, "[7]")
}

func TestPlantedPhraseIsFoundAcrossBlocksAndParts(t *testing.T) {
	s := newNotes(t, "tokenizer = words")
	for part := range 4 {
		run(t, s, fmt.Sprintf(`INSERT INTO notes SELECT number, concat('w', toString(number %% 97), if(number %% 4000 = 0, ' the red hat', ' the hat red'))
			FROM numbers(%d, 50000)`, 100+50000*part))
	}
	expect(t, s, "SELECT count() FROM notes WHERE hasPhrase(s, 'the red hat')", "50")
	run(t, s, "OPTIMIZE TABLE notes FINAL")
	summary, err := execute(t, s, "SELECT count() FROM notes WHERE hasPhrase(s, 'the red hat')", sql.Request{})
	if err != nil || summary.ReadBytes > 100 {
		t.Errorf("a count read %d bytes: %v", summary.ReadBytes, err)
	}
	expect(t, s, "SELECT count() FROM notes WHERE hasPhrase(s, 'the red hat')", "50")
}

func TestSnippetMarksWhatMatched(t *testing.T) {
	s := newNotes(t, "tokenizer = words", "red shoe, red hat", "concatenate a <cat>", "ÉCOLE")
	expect(t, s, `SELECT snippet(s, '"red hat"') FROM notes WHERE id = 1`, "red shoe, <em>red</em> <em>hat</em>")
	expect(t, s, "SELECT snippet(s, 'cat école') FROM notes WHERE textMatch(s, 'cat école') ORDER BY id", "concatenate a &lt;<em>cat</em>&gt;\n<em>ÉCOLE</em>")
}

// seededText is SQL for a text of common and rare words, which depends on number alone.
const seededText = "arrayStringConcat(arrayMap(i -> concat('word', toString(cityHash64(number, i) % (1 + cityHash64(i, number) % 60))), range(1 + number % 13)), ' ')"

func TestScoresDoNotDependOnParts(t *testing.T) {
	const ranking = "SELECT id, bm25(s, 'word3 word20 \"word0 word1\" word4*') AS score FROM notes ORDER BY score DESC, id LIMIT 30"
	whole, pieces := newNotes(t, "tokenizer = words"), newNotes(t, "tokenizer = words", "word3 word3")
	run(t, whole, "INSERT INTO notes SELECT number, "+seededText+" FROM numbers(1000)")
	want := run(t, whole, ranking)
	run(t, pieces, "INSERT INTO notes SELECT number, 'word20 and more' FROM numbers(1500)")
	for part := range 10 {
		run(t, pieces, fmt.Sprintf("INSERT INTO notes SETTINGS materialize_skip_indexes_on_insert = %d SELECT number, %s FROM numbers(%d, 100)", min(part, 1), seededText, 100*part))
	}
	run(t, pieces, "DELETE FROM notes WHERE id >= 1000")
	expect(t, pieces, ranking, want)
	expect(t, pieces, ranking+" SETTINGS use_skip_indexes = 0", want)
	run(t, pieces, "OPTIMIZE TABLE notes FINAL")
	expect(t, pieces, ranking, want)
}

func TestIndexEqualsScan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for _, index := range []string{"tokenizer = words", "tokenizer = splitByNonAlpha, support_phrase_search = 0", "tokenizer = ngrams(5)"} {
		s := newNotes(t, index)
		for part := range 3 {
			run(t, s, fmt.Sprintf("INSERT INTO notes SETTINGS materialize_skip_indexes_on_insert = %d SELECT number + %d, %s FROM numbers(400)", min(part, 1), 300*part, seededText))
		}
		run(t, s, "DELETE FROM notes WHERE id % 9 = 0")
		for range 60 {
			a, b := fmt.Sprint("word", random.IntN(8)), fmt.Sprint("word", random.IntN(40))
			box := pick(a+" "+b, "+"+a+" +"+b, `"`+a+" "+b+`"`, `"`+b+" "+a+`"~2 `+b, a+" -"+b, b+"*", b+"~1")
			condition := pick("textMatch(s, '"+box+"')", "hasPhrase(s, '"+a+" "+b+"')", "hasAllTokens(s, '"+a+" "+b+"')", "hasToken(s, '"+b+"')",
				"s LIKE '%"+b+"%'", "s LIKE '% "+b+" "+a+"%'", "s ILIKE '%"+strings.ToUpper(b)+"%'", "s = '"+b+"'", "startsWith(s, '"+a+" word')")
			where := pick(condition, condition, "NOT "+condition, condition+" OR id % 50 = 1", condition+" AND id > 300", "1")
			query := pick("SELECT count() FROM notes WHERE "+where, "SELECT sum(id), countIf("+condition+") FROM notes WHERE "+where,
				"SELECT id, bm25(s, '"+box+"') AS score FROM notes WHERE "+where+" ORDER BY score DESC, id "+pick("LIMIT 10", "LIMIT 1 BY id % 5 LIMIT 4", "LIMIT 900"),
				"SELECT id, 2 * bm25(s, '"+box+"') + id / 1e6 AS score FROM notes WHERE "+where+" ORDER BY score DESC LIMIT 10")
			expect(t, s, query, run(t, s, query+" SETTINGS use_skip_indexes = 0"))
		}
	}
}

func TestTextFiltersAVectorSearchAndFusesWithIt(t *testing.T) {
	s := newSession(t)
	run(t, s, `CREATE TABLE t (id UInt32, s String, v Array(Float32), INDEX words s TYPE text(tokenizer = words),
		INDEX near v TYPE vector_similarity('hnsw', 'L2Distance', 2)) ORDER BY id`,
		"INSERT INTO t SELECT number, if(number % 300 = 2, repeat('Hat ', 1 + intDiv(number, 300)), 'shoe'), [number, 0] FROM numbers(1000)")
	expect(t, s, "SELECT id FROM t WHERE textMatch(s, 'hat') ORDER BY L2Distance(v, [0, 0]) LIMIT 10", "2\n302\n602\n902")
	expect(t, s, `SELECT key, ranks, round(score, 4) FROM rrf((SELECT id FROM t ORDER BY L2Distance(v, [0, 0]) LIMIT 3),
		(SELECT id FROM t WHERE textMatch(s, 'hat') ORDER BY bm25(s, 'hat') DESC LIMIT 4)) LIMIT 3`, "2\t[3,4]\t0.0315\n0\t[1,0]\t0.0164\n902\t[0,1]\t0.0164")
}
