package collection

import (
	"searchd/api/jsonscan"
	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
)

const defaultFacetLimit, maxFacetLimit = 10, 10_000

// FacetCount is the number of documents that have one value.
type FacetCount struct {
	Value any `json:"value"`
	Count int `json:"count"`
}

// groupable returns a field whose values can be told apart.
func (c *Collection) groupable(name string) (*Field, error) {
	f, err := c.Field(name)
	if err == nil && (f.Type == Vector || f.Type == JSON) {
		err = errcode.BadArguments.Errorf("documents cannot be grouped by the %s field %q", f.Type, name)
	}
	return f, err
}

// appendFacets counts the documents that could be hits. In a vector search that is all that pass the filter.
func (r *searchRun) appendFacets() error {
	fields, err := fieldsNamed(r.q.Facets, r.c.groupable)
	if err != nil {
		return jsonscan.At("facets", err)
	}
	where := r.where
	if r.text != nil && r.vector == nil {
		where = both(where, r.text.condition())
	}
	r.out = append(r.out, `,"facets":{`...)
	for _, f := range fields {
		r.out = append(append(separate(r.out), f.label...), '[')
		err := r.query(r.c.facetQuery(f, where, r.q.FacetLimit), func(block column.Block) error {
			values, _ := column.SplitNulls(column.Flatten(block.Columns[0]))
			value, count := newPrinter(f.element(), values), text.NewPrinter(types.UInt64, block.Columns[1], text.Raw)
			for row := range block.Rows {
				r.out = value(append(separate(r.out), `{"value":`...), row)
				r.out = append(count(append(r.out, `,"count":`...), row), '}')
			}
			return r.checkSize()
		})
		if err != nil {
			return err
		}
		r.out = append(r.out, ']')
	}
	r.out = append(r.out, '}')
	return nil
}

// facetQuery returns the commonest values of a field, with their counts. An array counts once for each value that it has.
func (c *Collection) facetQuery(f *Field, where ast.Expr, limit int) *ast.Query {
	var source ast.Expr = ast.NewIdent(f.Name)
	if f.Array {
		source = ast.NewCall("arrayJoin", ast.NewCall("arrayDistinct", source))
	}
	value, count := ast.NewIdent(c.alias), ast.NewCall("count")
	return ast.NewQuery(&ast.Select{
		Columns: []ast.Expr{&ast.Aliased{Expr: source, Name: c.alias}, count}, From: c.table(), Where: where,
		GroupBy: []ast.Expr{value}, Having: ast.NewCall("isNotNull", value),
		OrderBy: []ast.Order{{Expr: count, Desc: true}, {Expr: value}}, Limit: number(limit),
	})
}
