package parser_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/parser"
)

// columnNames pairs expressions with the names that ClickHouse gives them, which spell out their trees.
var columnNames = [][2]string{
	{"a + 1 * -b - -2", "minus(plus(a, multiply(1, negate(b))), -2)"},
	{"NOT a = 1 OR b AND c AND d", "or(not(equals(a, 1)), and(b, c, d))"},
	{"(a AND b) AND c", "and(and(a, b), c)"},
	{"a || 'x' || b + 1", "concat(a, 'x', plus(b, 1))"},
	{"a DIV 2 MOD 3 % 4 / 5", "divide(modulo(modulo(intDiv(a, 2), 3), 4), 5)"},
	{"a BETWEEN 1 AND 2 AND b", "and(and(greaterOrEquals(a, 1), lessOrEquals(a, 2)), b)"},
	{"a not between 1 and 2", "or(less(a, 1), greater(a, 2))"},
	{"a + 1 IS NOT NULL", "isNotNull(plus(a, 1))"},
	{"a IS NOT TRUE", "isDistinctFrom(a, true)"},
	{"a <=> b", "isNotDistinctFrom(a, b)"},
	{"a NOT ILIKE 'x\\%'", `notILike(a, 'x\\%')`},
	{"a GLOBAL NOT IN (1, 2)", "notIn(a, (1, 2))"},
	{"a IN (1)", "in(a, 1)"},
	{"a = ANY (SELECT 1)", "in(a, (SELECT 1))"},
	{"EXISTS (SELECT 1)", "exists((SELECT 1))"},
	{"((SELECT 1) UNION ALL (SELECT 2))", "(SELECT 1 UNION ALL SELECT 2)"},
	{"a ? b : c ? d : e", "if(a, b, if(c, d, e))"},
	{"CASE a WHEN 1 THEN 2 END", "caseWithExpression(a, 1, 2, NULL)"},
	{"CASE WHEN a THEN 1 WHEN b THEN 2 ELSE 3 END", "multiIf(a, 1, b, 2, 3)"},
	{"cast(a AS QBit( Float32,8 ))", "CAST(a, 'QBit(Float32, 8)')"},
	{"CAST(a AS b, 'Int8')", "CAST(b, 'Int8')"},
	{"-a::Tuple(x Int8,`y z` Enum8('a'=-1))", "negate(CAST(a, 'Tuple(x Int8, `y z` Enum8(\\'a\\' = -1))'))"},
	{"-1.10::Decimal(9,2)", "CAST('-1.10', 'Decimal(9, 2)')"},
	{"f((x, y) -> x + y, x -> 1)", "f(lambda(tuple(x, y), plus(x, y)), lambda(tuple(x), 1))"},
	{"t.a.1.2[3].b", "tupleElement(arrayElement(tupleElement(tupleElement(t.a, 1), 2), 3), 'b')"},
	{"((), (1,), [], [[1], [a]])", "((), (1), [], [[1], [a]])"},
	{"INTERVAL 1 + 1 DAYS", "toIntervalDay(plus(1, 1))"},
	{"INTERVAL '-2 hour' + interval", "plus(toIntervalHour(-2), interval)"},
	{"quantile(0.5)(DISTINCT a)", "quantileDistinct(0.5)(a)"},
	{"COUNT(*)", "COUNT()"},
	{"count(*) FILTER (WHERE a)", "countIf(a)"},
	{"(1 AS b) + `c d`", "plus(b, c d)"},
	{"{v : Array( Float32 )}", "{v:Array(Float32)}"},
	{"substring(a FROM 1 FOR 2)", "substring(a, 1, 2)"},
	{"trim(LEADING 'x' FROM a)", "trimLeft(a, 'x')"},
	{"EXTRACT(DAY FROM DATE '2020-01-01')", "toDayOfMonth(toDate('2020-01-01'))"},
	{"position('a' IN b)", "position(b, 'a')"},
	{"(2_500_000, 0x10, 0b11, 010, 1e3, 0x1p2, .5, -0, -0., 1e-7, 1e21)", "(2500000, 16, 3, 10, 1000., 4., 0.5, 0, -0., 1e-7, 1e21)"},
	{"(-9223372036854775808, 18446744073709551616, -inf, NaN)", "(-9223372036854775808, 18446744073709552000., -inf, nan)"},
	{`('a''b\'\x41\n\q', x'4142', b'1000001', $t$'\$$t$, $$$$)`, `('a\'b\'A\n\\q', 'AB', 'A', '\'\\$', '')`},
	{"1 /* a /* b */ */ + -- c\n # d\n 2 // e", "plus(1, 2)"},
}

func TestExpressions(t *testing.T) {
	for _, c := range columnNames {
		e, err := parser.ParseExpr(c[0])
		if err != nil {
			t.Errorf("%s: %v", c[0], err)
		} else if got := ast.ColumnName(e); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

// statements pairs each statement with its canonical form, or with "" if it is canonical already.
var statements = [][2]string{
	{"WITH RECURSIVE r(a, b) AS (SELECT 1, 2) SELECT a FROM r INTERSECT SELECT 1 EXCEPT DISTINCT SELECT 2 UNION SELECT 3", ""},
	{"(SELECT 1 UNION ALL SELECT 2) EXCEPT SELECT 2", "SELECT * FROM (SELECT 1 UNION ALL SELECT 2) EXCEPT SELECT 2"},
	{"SELECT any(a) RESPECT NULLS OVER w, sum(a) OVER (w ORDER BY b ASC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 FOLLOWING) " +
		"FROM t WINDOW w AS (PARTITION BY c) QUALIFY d LIMIT -1 BY ALL", ""},
	{"SELECT a GROUP BY GROUPING SETS ((a, b), ()) WITH TOTALS ORDER BY a ASC WITH FILL FROM 1 TO 9 STEP 2 INTERPOLATE (b, c AS c + 1)", ""},
	{"from t select 1 group by cube(a, b)", "SELECT 1 FROM t GROUP BY a, b WITH CUBE"},
	{"SELECT 1 FROM a LEFT ARRAY JOIN x AS y, z ANTI RIGHT JOIN b USING (k) NATURAL FULL JOIN (SELECT 1) AS c(d) PASTE JOIN e", ""},
	{"SELECT t.COLUMNS('^a') EXCEPT STRICT (b) REPLACE (c + 1 AS c) APPLY (quantile(0.5)) APPLY (x -> x) APPLY (max)", ""},
	{"SELECT {'a': 1}, j.a.:Int64, j.^b.c, j.d[].e", "SELECT map('a', 1), j.a.`:\\`Int64\\``, j.`^\\`b\\``.c, j.`d[]`.e"},
	{"SELECT dateAdd(DAY, 1, d), date_diff(hh, a, b), f(x, y -> x, a)", "SELECT d + toIntervalDay(1), dateDiff('hour', a, b), f((x, y) -> x, a)"},
	{"WITH 1 AS a, q AS (SELECT 2) SELECT DISTINCT a AS b, t.*, * EXCEPT (c) FROM db.t AS u FINAL PREWHERE c WHERE d " +
		"GROUP BY e, f HAVING g ORDER BY f(x) AS d DESC NULLS FIRST, y ASC LIMIT 1 OFFSET 2 BY z LIMIT 3 WITH TIES " +
		"SETTINGS s = -1 UNION ALL SELECT 1 GROUP BY ALL ORDER BY ALL DESC FORMAT CSV SETTINGS r = 'x'", ""},
	{"select a b, from t x, numbers(3) join (select 1) y using a left outer join z on a=b limit 1, 2;;",
		"SELECT a AS b FROM t AS x CROSS JOIN numbers(3) INNER JOIN (SELECT 1) AS y USING (a) LEFT JOIN z ON a = b LIMIT 2 OFFSET 1"},
	{"SELECT DISTINCT ON (a) b FROM t OFFSET 1 ROW FETCH FIRST 2 ROWS ONLY", "SELECT b FROM t LIMIT 1 BY a LIMIT 2 OFFSET 1"},
	{"create or replace table t (id UInt64, s String null default 'a' codec(ZSTD(3)) comment 'c', index i (s, id) type set(3) " +
		"granularity 2,) engine MergeTree() order by (id, s) unique key (id) primary key id settings a=1 comment 'x' as select 1",
		"CREATE OR REPLACE TABLE t\n(\n    `id` UInt64,\n    `s` Nullable(String) DEFAULT 'a' COMMENT 'c' CODEC(ZSTD(3)),\n" +
			"    INDEX i (s, id) TYPE set(3) GRANULARITY 2\n)\nENGINE = MergeTree\nPRIMARY KEY id\nORDER BY (id, s)\n" +
			"UNIQUE KEY id\nSETTINGS a = 1\nCOMMENT 'x'\nAS SELECT 1"},
	{"CREATE TABLE IF NOT EXISTS a AS db.b\nORDER BY tuple()", ""},
	{"CREATE DATABASE IF NOT EXISTS d", ""},
	{"DROP DATABASE IF EXISTS d", ""},
	{"DROP TABLE a, d.b SYNC", "DROP TABLE a, d.b"},
	{"TRUNCATE t", "TRUNCATE TABLE t"},
	{"INSERT INTO t (a, b) SETTINGS s = 1 SELECT 1, 2", ""},
	{"insert table t values (1", "INSERT INTO t VALUES"},
	{"DELETE FROM t WHERE a IN (SELECT 1)", ""},
	{"OPTIMIZE TABLE t FINAL", ""},
	{"BACKUP TABLE a.b AS c, DATABASE x AS y EXCEPT TABLES p, q, TABLE d TO File('f') SETTINGS structure_only = 1, max_threads = 1", ""},
	{"RESTORE TABLE system.functions FROM File('f') SETTINGS create_function = 'if not exists'", ""},
	{"ALTER TABLE t DROP PART '000000007'", ""},
	{"ALTER TABLE t DROP DETACHED PARTITION 1", ""},
	{"RESTORE ALL EXCEPT DATABASES y, z EXCEPT TABLES a.b FROM Disk('backups', 'f')", ""},
	{"CHECK TABLE t PART 'p'", ""},
	{"CHECK ALL TABLES FORMAT JSON", ""},
	{"SET a = DEFAULT, b, param_v = [1,2], c = x", "SET a = DEFAULT, b = true, param_v = '[1, 2]', c = 'x'"},
	{"USE `my db`", ""},
	{"EXPLAIN a=1, b=2 SELECT 1 FORMAT JSON", "EXPLAIN PLAN a = 1, b = 2 SELECT 1 FORMAT JSON"},
	{"EXPLAIN AST DROP TABLE t", ""},
	{"SHOW TABLES FROM d NOT ILIKE 'a%' LIMIT 1", ""},
	{"SHOW DATABASES LIKE 'a'", ""},
	{"SHOW CREATE t", "SHOW CREATE TABLE t"},
	{"DESC SELECT 1", "DESCRIBE TABLE (SELECT 1)"},
	{"EXISTS DATABASE d", ""},
	{"ALTER TABLE t ADD COLUMN IF NOT EXISTS `a` Int8 AFTER b, DROP COLUMN `c`, MODIFY COLUMN `v` CODEC(Quantized('int8', 8)), " +
		"MODIFY COLUMN `v` REMOVE CODEC, ADD INDEX i a TYPE minmax FIRST, DROP INDEX IF EXISTS i, MATERIALIZE INDEX i, " +
		"CLEAR INDEX i, DELETE WHERE a SETTINGS mutations_sync = 2", ""},
	{"ALTER TABLE t COMMENT COLUMN a 'x'", "ALTER TABLE t MODIFY COLUMN `a` COMMENT 'x'"},
}

func TestStatements(t *testing.T) {
	for _, c := range statements {
		want := c[1]
		if want == "" {
			want = c[0]
		}
		s, err := parser.Parse(c[0])
		if err != nil {
			t.Errorf("%s: %v", c[0], err)
		} else if got := ast.Format(s); got != want {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, want)
		}
	}
}

func TestNumberArrays(t *testing.T) {
	array := func(text string, want ast.Type, printed string) {
		t.Helper()
		e, err := parser.ParseExpr(text)
		if err != nil {
			t.Fatal(err)
		}
		var got ast.Type
		if numbers, ok := e.(*ast.NumberArray); ok {
			got = numbers.ElementType()
		}
		if got != want || ast.Format(e) != printed {
			t.Errorf("%s = %s of %q, want %s of %q", text, ast.Format(e), got, printed, want)
		}
	}
	array("[ 1,255 ]", "UInt8", "[1, 255]")
	array("[256]", "UInt16", "[256]")
	array("[-128]", "Int8", "[-128]")
	array("[1, -1]", "Int16", "[1, -1]")
	array("[1, -200]", "Int16", "[1, -200]")
	array("[256, -200]", "Int32", "[256, -200]")
	array("[9007199254740993, -1]", "Int64", "[9007199254740993, -1]")
	array("[1, 2.5, 1e30]", "Float64", "[1., 2.5, 1e30]")
	array("[1e2]", "Float64", "[100.]")
	array("[1_000, /* ] */ - 2, inf,]", "Float64", "[1000., -2., inf]")
	array("[1, 2 + 3]", "", "[1, 2 + 3]")
	array("[18446744073709551615]", "", "array(18446744073709551615)")
}

func TestInsertStopsAtData(t *testing.T) {
	for head, data := range map[string]string{
		"INSERT INTO t VALUES":            " ('never closed",
		"INSERT INTO t (a) FORMAT TSV \n": "\t/* \n",
		"INSERT INTO t FORMAT CSV\r\n":    "\n1",
		"INSERT INTO t FORMAT JSON ":      "{a:Identifier}",
		"INSERT INTO t FORMAT Parquet":    "",
	} {
		s, err := parser.Parse(head + data)
		if err != nil || s.(*ast.Insert).DataOffset != len(head) {
			t.Errorf("%q: %+v, %v; want data at %d", head+data, s, err, len(head))
		}
	}
}

func TestNamesStayNames(t *testing.T) {
	const hostile = "a` FROM b; --\\'\n"
	s, err := parser.ParseWithNames("SELECT t.{n:Identifier} FROM {n:Identifier}", map[string]string{"n": hostile})
	if err != nil {
		t.Fatal(err)
	}
	if got := s.(*ast.Query).Selects[0].From.(*ast.Table).Name; got != hostile {
		t.Errorf("table = %q, want %q", got, hostile)
	}
	checkRoundTrip(t, s)
}

func TestErrors(t *testing.T) {
	refused := func(text string, code errcode.Code, message string) {
		t.Helper()
		if _, err := parser.Parse(text); !errors.Is(err, code) || !strings.Contains(err.Error(), message) {
			t.Errorf("%.60s: %v (%v); want %v with %q", text, err, errcode.Of(err), code, message)
		}
	}
	refused("", errcode.SyntaxError, "expected a statement")
	refused("SELECT 1 +", errcode.SyntaxError, "position 11 (line 1, column 11), at the end of the query: expected an expression")
	refused("SELECT\nf(a b)", errcode.SyntaxError, "(line 2, column 5), at 'b': expected ',' or ')'")
	refused("SELECT 'a", errcode.SyntaxError, "quote is not closed")
	refused("SELECT 1 /*", errcode.SyntaxError, "comment is not closed")
	refused("SELECT 1; SELECT 2", errcode.SyntaxError, "only one statement")
	refused("SELECT * FROM a JOIN b", errcode.SyntaxError, "ON or USING")
	refused("SELECT * FROM {t:Identifier}", errcode.UnknownQueryParameter, "t is not set")

	refused("SELECT 1 FROM a FULL SEMI JOIN b ON 1", errcode.SyntaxError, "LEFT or RIGHT")
	refused("SELECT 1 FROM t SAMPLE 0.1", errcode.NotImplemented, "SAMPLE")
	refused("WITH 1 AS x INSERT INTO t SELECT x", errcode.NotImplemented, "WITH ... INSERT")
	refused("SELECT j.@a FROM t", errcode.NotImplemented, "@")

	for _, nesting := range []string{"(", "[", "f(", "-", "NOT ", "x -> ", "(SELECT ", "1 + ", "a[1]+", "* FROM (SELECT ", "1 ? 1 : "} {
		refused("SELECT "+strings.Repeat(nesting+" ", 10_000)+"1", errcode.TooDeepAST, "nested")
	}
	refused("SELECT 1::"+strings.Repeat("Array(", 10_000), errcode.TooDeepAST, "nested")
	refused("SELECT 1"+strings.Repeat(" BETWEEN 1 AND 2", 50), errcode.TooDeepAST, "BETWEEN")
}

func checkRoundTrip(t *testing.T, s ast.Statement) {
	t.Helper()
	printed := ast.Format(s)
	again, err := parser.Parse(printed)
	if err != nil {
		t.Fatalf("%q: %v", printed, err)
	}
	if before, after := ast.Dump(s), ast.Dump(again); !slices.Equal(before, after) {
		t.Fatalf("%q changed from\n%s\nto\n%s", printed, strings.Join(before, "\n"), strings.Join(after, "\n"))
	}
}

func FuzzRoundTrip(f *testing.F) {
	for _, c := range columnNames {
		f.Add("SELECT " + c[0])
	}
	for _, c := range statements {
		f.Add(c[0])
	}
	f.Add("SELECT 1" + strings.Repeat("+1", 999))
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := parser.Parse(text); err == nil {
			checkRoundTrip(t, s)
		} else if errcode.Of(err) == errcode.Unknown {
			t.Fatalf("%q: unclassified error %v", text, err)
		}
	})
}

func BenchmarkSearch1536(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	vector := make([]string, 1536)
	for i := range vector {
		vector[i] = strconv.FormatFloat(float64(float32(r.NormFloat64()/39)), 'g', -1, 64)
	}
	text := "SELECT id FROM t ORDER BY cosineDistance(v, [" + strings.Join(vector, ", ") + "]) LIMIT 10"
	b.ReportAllocs()
	for b.Loop() {
		if _, err := parser.Parse(text); err != nil {
			b.Fatal(err)
		}
	}
}
