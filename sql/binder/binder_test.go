package binder_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/optimizer"
	"searchd/sql/parser"
	"searchd/sql/plan"
	"searchd/sql/settings"
)

func bind(t *testing.T, query string) (*plan.Query, error) {
	t.Helper()
	statement, err := parser.Parse(query)
	if err != nil {
		t.Fatal(err)
	}
	return binder.Query(&binder.Env{Params: map[string]string{"p": "7"}}, statement.(*ast.Query))
}

// chain repeats a format whose two verbs are a level and the one before it.
func chain(format string, levels int) string {
	var b strings.Builder
	for i := 1; i <= levels; i++ {
		fmt.Fprintf(&b, format, i, i-1)
	}
	return b.String()
}

func TestEqualExpressionsAreOnePointer(t *testing.T) {
	for _, e := range []string{
		"L2Distance([number, 1], [0.5, 1.5])", "arrayMap(x -> x + number, [1, 2])", "number IN (1, 2)", "number + {p:UInt8}",
	} {
		q, err := bind(t, "SELECT "+e+", "+e+" FROM numbers(1)")
		if err != nil {
			t.Fatal(err)
		}
		if a := q.Root.(*plan.Project).Assignments; a[0].Expr != a[1].Expr {
			t.Errorf("%s is bound twice", e)
		}
	}
}

func TestRefusals(t *testing.T) {
	check := func(query string, want errcode.Code, cause string) {
		t.Helper()
		if _, err := bind(t, query); !errors.Is(err, want) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.80s: got %v, want %v with %q", query, err, want, cause)
		}
	}
	check("SELECT numbr FROM numbers(1)", errcode.UnknownIdentifier, "did you mean number?")
	check("SELECT cosineDistanse([1], [1])", errcode.UnknownFunction, "did you mean cosineDistance?")
	check("SELECT a + 1 AS a", errcode.UnknownIdentifier, "in terms of itself")
	check("SELECT number, count() FROM numbers(1)", errcode.NotAnAggregate, "number")
	check("SELECT number FROM numbers(1) a, numbers(1) b, numbers(1) c", errcode.AmbiguousIdentifier, "table.number")
	check("SELECT number AS a0"+chain(", a%[2]d + a%[2]d AS a%[1]d", 12)+", arrayMap(x -> a12"+strings.Repeat(" + a12", 99)+", [1]) FROM numbers(1)",
		errcode.LimitExceeded, "elements")
	check("SELECT 1 LIMIT 1.5", errcode.InvalidLimitExpression, "not 1.5")
	check("SELECT 1 LIMIT 1.5", errcode.InvalidLimitExpression, "not 1.5")
	check("SELECT {p:Array(UInt8)}", errcode.BadQueryParameter, "p is not a valid")
	check("SELECT 1 ORDER BY CAST([1] AS QBit(Float32, 1))", errcode.IllegalColumn, "QBit")
	check("SELECT * FROM (SELECT 1 SETTINGS max_rows_to_read = 1)", errcode.NotImplemented, "outermost")
	check("SELECT number AS a0"+chain(", a%[2]d + a%[2]d AS a%[1]d", 60)+" FROM numbers(1)", errcode.LimitExceeded, "elements")
	check("WITH 1 AS a0"+chain(", a%[2]d + 1 AS a%[1]d", 3000)+" SELECT a3000", errcode.TooDeepAST, "nested")
	check("WITH q0 AS (SELECT 1)"+chain(", q%[1]d AS (SELECT 1 FROM q%[2]d a, q%[2]d b)", 60)+" SELECT * FROM q60", errcode.LimitExceeded, "SELECTs")
}

// Inlining every level would make an expression of 2^60 elements.
func TestDoublingSubqueriesStaySmall(t *testing.T) {
	q, err := bind(t, "WITH q0 AS (SELECT number AS a FROM numbers(1))"+
		chain(", q%[1]d AS (SELECT a + a AS a FROM q%[2]d)", 60)+" SELECT a FROM q60 WHERE a > 0")
	if err != nil {
		t.Fatal(err)
	}
	byDefault := settings.Default()
	if err := optimizer.Optimize(q, &byDefault); err != nil {
		t.Fatal(err)
	}
	if _, source := q.Root.(*plan.Project).Input.(*plan.Numbers); source {
		t.Error("every level was inlined")
	}
}
