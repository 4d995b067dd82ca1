package ast_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"searchd/sql/ast"
	"searchd/sql/parser"
)

// FuzzQuoting builds a tree from any text, as REST does, and checks that printing keeps the text in its place.
func FuzzQuoting(f *testing.F) {
	for _, seed := range []string{"a", "select", "NULL", "inf", "1a", "a.b", "a`b", "'", `\`, "\x00\xff\n", "{a:Identifier}", "é", "$a$"} {
		f.Add(seed, 0.1)
	}
	f.Fuzz(func(t *testing.T, text string, number float64) {
		if text == "" || math.IsNaN(number) {
			t.Skip("a name cannot be empty, and NaN equals nothing")
		}
		want := ast.NewQuery(&ast.Select{
			Columns: []ast.Expr{
				ast.NewIdent(text), ast.NewIdent(text, text), &ast.Aliased{Expr: ast.NewString(text), Name: text},
				ast.NewCall("negate", ast.NewFloat(number)), &ast.NumberArray{Floats: []float64{number}},
			},
			From: &ast.Table{TableName: ast.TableName{Database: text, Name: text}, Alias: text},
		})
		if got, err := parser.Parse(ast.Format(want)); err != nil || !reflect.DeepEqual(got, ast.Statement(want)) {
			t.Fatalf("%s did not parse back: %v", ast.Format(want), err)
		}
	})
}

func TestWalk(t *testing.T) {
	e, err := parser.ParseExpr("f(a)(x -> b AS c, skipped(d), (SELECT e))")
	if err != nil {
		t.Fatal(err)
	}
	var seen []string
	ast.Walk(e, func(e ast.Expr) bool {
		if id, ok := e.(*ast.Ident); ok {
			seen = append(seen, id.Parts...)
		}
		call, ok := e.(*ast.Call)
		return !ok || call.Name != "skipped"
	})
	if want := []string{"a", "b"}; !slices.Equal(seen, want) {
		t.Errorf("saw %v, want %v", seen, want)
	}
}
