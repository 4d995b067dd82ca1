package ddl

import (
	"slices"
	"strings"

	"searchd/engine"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/parser"
)

// modernizeIndexes turns annoy(metric, trees) and usearch(metric, storage), which LangChain and
// LlamaIndex write, into vector_similarity. Those name no dimensions, but both declare a CHECK on the length.
func modernizeIndexes(schema *engine.Schema) error {
	for i := range schema.Indexes {
		index := &schema.Indexes[i]
		if index.Type.Name != "annoy" && index.Type.Name != "usearch" {
			continue
		}
		dimensions := checkedLength(schema, index.Expr)
		if dimensions == "" {
			return errcode.IncorrectData.Errorf("index %s: %s needs CONSTRAINT ... CHECK length(%s) = n, or write vector_similarity('hnsw', 'L2Distance', n)",
				ast.QuoteIdent(index.Name), index.Type.Name, index.Expr)
		}
		metric := "'L2Distance'"
		if args := index.Type.Args; len(args) > 0 && strings.HasPrefix(args[0], "'") {
			metric = args[0]
		}
		index.Type = engine.Call{Name: "vector_similarity", Args: []string{"'hnsw'", metric, dimensions}}
	}
	return nil
}

// checkedLength returns the n of a constraint length(vector) = n, or nothing.
func checkedLength(schema *engine.Schema, vector string) string {
	for _, constraint := range schema.Constraints {
		check, _ := parser.ParseExpr(constraint.Check)
		if equals, ok := check.(*ast.Call); ok && equals.Name == "equals" && len(equals.Args) == 2 {
			sides := formatAll(equals.Args)
			if at := slices.Index(sides, "length("+vector+")"); at >= 0 {
				return sides[1-at]
			}
		}
	}
	return ""
}
