package sql

import (
	"searchd/engine/column"
	"searchd/sql/ast"
	"searchd/sql/system"
)

// kill cancels the matching statements. In readonly mode those are only the user's own.
func (r *run) kill(s *ast.Kill) error {
	id, user := ast.NewIdent("query_id"), ast.NewIdent("user")
	where, status := ast.NewCall("and", s.Where, ast.NewCall("notEquals", id, ast.NewString(r.ID))), "waiting"
	if r.settings.Readonly != 0 {
		where.Args = append(where.Args, ast.NewCall("equals", user, ast.NewString(r.session.User)))
	}
	if s.Test {
		status = "unknown_status"
	}
	q, err := r.plan(ast.NewQuery(&ast.Select{
		Columns: []ast.Expr{&ast.Aliased{Expr: ast.NewString(status), Name: "kill_status"}, id, user, ast.NewIdent("query")},
		From:    &ast.Table{TableName: ast.TableName{Database: system.Database, Name: "processes"}},
		Where:   where,
	}))
	if err != nil {
		return err
	}
	found, err := r.execution.Collect(q.Root)
	if err != nil {
		return err
	}
	ids, users := column.Flatten(found.Columns[1]).(*column.Strings), column.Flatten(found.Columns[2]).(*column.Strings)
	for i := 0; i < found.Rows && !s.Test; i++ {
		r.session.engine.activity.cancel(string(ids.At(i)), string(users.At(i)))
	}
	return r.answer(q.Header, found)
}
