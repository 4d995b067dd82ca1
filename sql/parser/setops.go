package parser

import (
	"slices"

	"searchd/sql/ast"
)

var setOperators = [...]ast.SetOperator{
	ast.UnionAll, ast.UnionDistinct, ast.Union, ast.IntersectAll, ast.IntersectDistinct, ast.Intersect,
	ast.ExceptAll, ast.ExceptDistinct, ast.Except,
}

func (p *parser) query() *ast.Query { return p.setOperations(p.branch()) }

// setOperations reads the operators and branches that follow first, if there are any.
func (p *parser) setOperations(first *ast.Query) *ast.Query {
	if !p.at("UNION", "INTERSECT", "EXCEPT") {
		return first
	}
	branches := []*ast.Query{first}
	var operators []ast.SetOperator
	for {
		i := slices.IndexFunc(setOperators[:], func(op ast.SetOperator) bool { return p.accept(string(op)) })
		if i < 0 {
			return combine(branches, operators)
		}
		operators, branches = append(operators, setOperators[i]), append(branches, p.branch())
	}
}

// combine makes one query of several. A branch whose parentheses matter becomes a subquery.
func combine(branches []*ast.Query, operators []ast.SetOperator) *ast.Query {
	q := &ast.Query{}
	if slices.ContainsFunc(operators, func(op ast.SetOperator) bool { return op != ast.UnionAll }) {
		q.Operators = operators
	}
	for _, branch := range branches {
		if len(branch.Selects) == 1 || q.Operators == nil && branch.Operators == nil {
			q.Selects = append(q.Selects, branch.Selects...)
		} else {
			q.Selects = append(q.Selects, selectFrom(branch, &ast.Star{}))
		}
	}
	return q
}

func selectFrom(q *ast.Query, column ast.Expr) *ast.Select {
	return &ast.Select{Columns: []ast.Expr{column}, From: &ast.DerivedTable{Query: q}}
}

func (p *parser) branch() (q *ast.Query) {
	p.queryDepth++
	p.checkDepth(p.queryDepth, maxQueryDepth, "subqueries are")
	if p.accept("(") {
		q = p.query()
		p.expect(")")
	} else {
		q = ast.NewQuery(p.selectQuery())
	}
	p.queryDepth--
	return q
}

// quantified reads the rest of left op ANY (query) or left op ALL (query), which become what they do in ClickHouse.
func (p *parser) quantified(op *operator, left ast.Expr) ast.Expr {
	all := p.at("ALL")
	p.next()
	q, function, summary := p.enclosedQuery(), op.function, ""
	switch function {
	case "equals", "notEquals":
		if (function == "equals") == all {
			summary = "singleValueOrNull"
		}
		function = map[string]string{"equals": "in", "notEquals": "notIn"}[function]
	case "greater", "greaterOrEquals", "less", "lessOrEquals":
		if summary = "min"; (function[0] == 'g') == all {
			summary = "max"
		}
	default:
		p.unsupported(op.phrase + " with ANY or ALL")
	}
	if summary != "" {
		q = ast.NewQuery(selectFrom(q, ast.NewCall(summary, &ast.Star{})))
	}
	return ast.NewCall(function, left, &ast.Subquery{Query: q})
}
