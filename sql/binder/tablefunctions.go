package binder

import (
	"slices"
	"strings"

	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
)

// foreignTableFunctions are ClickHouse's, and are refused as unsupported rather than unknown.
var foreignTableFunctions = strings.Fields(`azureBlobStorage cluster deltaLake file gcs generateRandom
	iceberg input mysql null postgresql remote remoteSecure s3 url`)

// generated binds the table functions that make rows of their arguments alone.
func (s *scope) generated(call *ast.Call) (relation, error) {
	name, args := call.Name, call.Args
	if err := s.declareAliases(call); err != nil {
		return relation{}, err
	}
	if s.env.Outside != nil && s.env.Outside.HasFunction(name) {
		return s.externalFunction(call)
	}
	switch strings.ToLower(name) {
	case "numbers", "numbers_mt":
		return s.numbersFunction(args)
	case "generate_series", "generateseries":
		return s.series(args)
	case "zeros", "zeros_mt":
		return s.zeros(args)
	case "values":
		return s.values(args)
	case "format":
		return s.formatted(args)
	case "view":
		if len(args) == 1 {
			if sub, ok := args[0].(*ast.Subquery); ok {
				return s.union(sub.Query, s.query)
			}
		}
		return relation{}, errcode.BadArguments.Errorf("the table function view takes one SELECT")
	}
	if slices.ContainsFunc(foreignTableFunctions, func(known string) bool { return strings.EqualFold(known, name) }) {
		return relation{}, errcode.NotImplemented.Errorf("the table function %s is not supported", name)
	}
	return relation{}, errcode.UnknownFunction.Errorf("unknown table function %s", name)
}

func relationOf(node plan.Node) relation {
	return relation{node: node, columns: sourceColumns(node.Outputs(), qualifier{})}
}
