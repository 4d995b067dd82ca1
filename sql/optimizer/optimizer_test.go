package optimizer_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/vfs"
	"searchd/sql"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/executor"
	"searchd/sql/optimizer"
	"searchd/sql/parser"
	"searchd/sql/plan"
	"searchd/sql/settings"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newEnv(t testing.TB) *binder.Env {
	e := must(sql.Open(vfs.NewMem(), sql.Options{}))
	for _, statement := range []string{
		"CREATE TABLE t (id UInt32, g UInt8, n Nullable(Int16), s String, v Array(Float32), q QBit(Float32, 16, 8)) ORDER BY id",
		`INSERT INTO t SELECT number, number % 7, nullIf(number % 5, 0), toString(number % 11),
			arrayMap(i -> sin(number * 16 + i), range(16)) AS v, v FROM numbers(1500)`,
		"DELETE FROM t WHERE id % 100 = 3",
	} {
		if err := e.NewSession("default").Run(t.Context(), statement, io.Discard); err != nil {
			t.Fatal(err)
		}
	}
	snapshot, byDefault := e.Storage().Snapshot(), settings.Default()
	t.Cleanup(func() {
		snapshot.Release()
		e.Close()
	})
	return &binder.Env{Snapshot: snapshot, Database: "default", Settings: &byDefault}
}

var queries = []string{
	"SELECT s, id + 1 FROM t WHERE id > 1100 AND g = 2 ORDER BY n DESC, id LIMIT 2, 5",
	"SELECT * FROM t ORDER BY -id LIMIT 2",
	"SELECT id, g + 1 AS k, k * 2 FROM t WHERE id < 30 ORDER BY k LIMIT 3 WITH TIES",
	"SELECT a FROM (SELECT id * 2 AS a, s FROM t ORDER BY s, id) WHERE a > 10 LIMIT 4",
	"SELECT id, round(d, 3) FROM (SELECT id, s, L2Norm(v) AS d FROM t) WHERE s != '1' ORDER BY d LIMIT 4",
	"SELECT id, s FROM t WHERE g = 1 ORDER BY L2Distance(v, range(16)) LIMIT 3",
	"SELECT id, q FROM t ORDER BY round(L2DistanceTransposed(q, range(8), 12, 8), 3), id LIMIT 3",
	"SELECT hex(w.34), hex(w.2) FROM (SELECT q AS w FROM t WHERE dotProductTransposed(q, range(16), 10) > 12) LIMIT 3",
	"SELECT hex(q.1), count() FROM t WHERE id < 4 GROUP BY q ORDER BY 1",
	"SELECT hex(q.3) FROM (SELECT id, q FROM t UNION ALL SELECT id + 1, q FROM t) WHERE id = 5",
	"SELECT count(), count() + 1 FROM t",
	"SELECT count(n) FROM (SELECT * FROM t)",
	"SELECT g FROM (SELECT g, sum(id) AS a, max(s) FROM t GROUP BY g) WHERE g > 2 AND a % 2 = 0 ORDER BY g",
	"SELECT * FROM (SELECT DISTINCT g, n FROM t) WHERE g = 1 ORDER BY n",
	"SELECT a.id, b.s FROM t a, t b, numbers(9) c WHERE a.id = b.id + 1 AND b.id = number AND a.g < b.n + 3 ORDER BY 1",
	"SELECT a.id, b.id FROM t a LEFT JOIN t b ON a.id = b.id * 2 AND b.g > 1 AND a.g > 1 WHERE a.id < 20 AND b.id != 5 ORDER BY 1",
	"SELECT a.id FROM t a JOIN (SELECT 1 AS g) b ON a.g = b.g WHERE intDiv(7, a.g) = 7 ORDER BY 1 LIMIT 3",
}

// Every rule leaves a well-formed plan, and no rule depends on another to keep the rows the same.
func TestRulesKeepPlansSoundAndRowsEqual(t *testing.T) {
	env := newEnv(t)
	for _, query := range queries {
		bind := func() *plan.Query { return must(binder.Query(env, must(parser.Parse(query)).(*ast.Query))) }
		want := rows(t, env, bind())
		if want == "" {
			t.Errorf("%s: no rows", query)
		}
		for skip := -1; skip < optimizer.RuleCount; skip++ {
			q := bind()
			err := optimizer.ApplyEach(q, skip, func(rule string) {
				verify(q.Root, func(problem string) { t.Fatalf("%s: after %q: %s", query, rule, problem) })
			})
			if got := rows(t, env, q); err != nil || got != want {
				t.Errorf("%s, without rule %d: %v\n got %s\nwant %s", query, skip, err, got, want)
			}
		}
	}
}

func rows(t *testing.T, env *binder.Env, q *plan.Query) string {
	block := must(executor.New(t.Context(), env.Settings).Collect(q.Root))
	var out []byte
	for row := range block.Rows {
		for i, field := range q.Header {
			out = append(text.NewPrinter(field.Type, column.Flatten(block.Columns[i]), text.Quoted)(out, row), ' ')
		}
	}
	return string(out)
}

// verify checks that each step reads only what its inputs yield, with the same types.
func verify(n plan.Node, fail func(string)) {
	var inputs []plan.Column
	for _, input := range n.Inputs() {
		verify(*input, fail)
		inputs = append(inputs, (*input).Outputs()...)
	}
	checkExpr := func(e plan.Expr) {
		plan.EachRef(e, func(r *plan.Ref) {
			if i := plan.Position(inputs, r.ID); i < 0 || !inputs[i].Type.Equal(r.Type) {
				fail(fmt.Sprintf("%T reads %v, which is not among %v", n, r.Column, inputs))
			}
		})
	}
	switch n := n.(type) {
	case *plan.Scan:
		for _, c := range n.FilterColumns {
			inputs = append(inputs, c.Column)
		}
		checkExpr(n.Filter)
	case *plan.Union:
		for _, branch := range n.Branches {
			if len(branch.Outputs()) != len(n.Columns) {
				fail("a branch of a union has other columns")
			}
		}
	}
	optimizer.EachRead(n, checkExpr, func(id plan.ID) {
		if plan.Position(inputs, id) < 0 {
			fail(fmt.Sprintf("%T reads column %d, which is not among %v", n, id, inputs))
		}
	})
	for i, c := range n.Outputs() {
		if plan.Position(n.Outputs(), c.ID) != i {
			fail(fmt.Sprintf("%T yields %v twice", n, c))
		}
	}
}

func BenchmarkBindAndOptimizeSearch(b *testing.B) {
	env := newEnv(b)
	query := must(parser.Parse("SELECT id, s, cosineDistance(v, [0.5" + strings.Repeat(", 0.25", 15) + "]) AS d FROM t ORDER BY d LIMIT 10"))
	b.ReportAllocs()
	for b.Loop() {
		if err := optimizer.Optimize(must(binder.Query(env, query.(*ast.Query))), env.Settings); err != nil {
			b.Fatal(err)
		}
	}
}
