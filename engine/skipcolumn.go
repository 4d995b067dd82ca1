package engine

import (
	"fmt"
	"slices"
	"strings"

	"searchd/engine/column"
	"searchd/engine/types"
)

// firstIndexID plus the id of a skip index is the id under which conditions speak of its expression.
const firstIndexID = firstKeyID + 1<<30

// indexedExpr derives the values of a skip index's expression from the columns of a part.
type indexedExpr struct {
	inputs  []ColumnRef
	compute func(column.Block) ([]column.Column, error)
}

// Derive implements Derivation.
func (x *indexedExpr) Derive(p PartView, rows []uint32) (column.Column, error) {
	inputs, err := p.FetchAll(x.inputs, rows)
	if err != nil {
		return nil, err
	}
	values, err := x.compute(column.Block{Columns: inputs, Rows: len(rows)})
	if err != nil {
		return nil, err
	}
	return values[0], nil
}

// String names the columns that the values depend on.
func (x *indexedExpr) String() string {
	var ids []string
	for _, input := range x.inputs {
		ids = append(ids, fmt.Sprint(input.ID))
	}
	return strings.Join(ids, "+")
}

// OnlySkips reports whether the index is of a type that only rules rows out.
func (i IndexDef) OnlySkips() bool { return slices.Contains(skipIndexTypes, i.Type.Name) }

// SkipColumn returns the stored or derived column whose conditions a skip index serves, if there is one.
// The index need not be the table's own.
func (s *Schema) SkipColumn(compiler Compiler, index IndexDef) (ColumnRef, bool) {
	if !slices.Contains(skipIndexTypes[:3], index.Type.Name) {
		return ColumnRef{}, false
	}
	if at := s.bareColumn(index.Expr); at >= 0 {
		return s.Columns[at].Ref(), true
	}
	x := &indexedExpr{}
	var fields []types.Field
	for _, c := range s.Columns {
		// This may take in more columns than are used, which costs only time.
		if (c.Kind == Ordinary || c.Kind == Materialized) && strings.Contains(index.Expr, c.Name) {
			x.inputs, fields = append(x.inputs, c.Ref()), append(fields, types.Field{Name: c.Name, Type: c.Type})
		}
	}
	if compiler == nil || len(fields) == 0 {
		return ColumnRef{}, false
	}
	compute, results, err := compiler.CompileKey([]string{index.Expr}, fields)
	if err != nil {
		return ColumnRef{}, false
	}
	x.compute = compute
	return ColumnRef{ID: firstIndexID + ColumnID(index.ID), Type: results[0], Derived: x}, true
}

// SkippedBy is SkipColumn for one of AllIndexes.
func (s *Schema) SkippedBy(index IndexDef) (ColumnRef, bool) {
	if i := slices.IndexFunc(s.skipFiles, func(f skipFile) bool { return f.index == index.Name }); i >= 0 {
		return s.skipFiles[i].column, true
	}
	return s.SkipColumn(nil, index)
}
