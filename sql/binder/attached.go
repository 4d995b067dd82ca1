package binder

import "searchd/sql/ast"

// Attachment is rows that come with one statement, which reads them as a table.
type Attachment struct{ Format, Structure, Data string }

func (s *scope) attached(a Attachment, name qualifier) (relation, error) {
	r, err := s.formatted([]ast.Expr{ast.NewString(a.Format), ast.NewString(a.Structure), ast.NewString(a.Data)})
	return r.called(name), err
}
