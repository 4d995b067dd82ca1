package sql

import (
	"slices"

	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
)

// confineZone keeps session_timezone for the writes that compute with the user's own expressions. What a
// table declares, such as its keys, partitions, views and TTL, must mean the same in every session.
func (r *run) confineZone() error {
	switch s := r.Statement.(type) {
	case *ast.Insert, *ast.Delete:
		return nil
	case *ast.CreateTable:
		if s.Object != ast.View && s.Object != ast.MaterializedView {
			return nil
		}
	case *ast.Alter:
		if !slices.ContainsFunc(s.Commands, func(c ast.AlterCommand) bool { return c.Where != nil }) {
			break
		}
		if r.settings.SessionTimezone != nil && slices.ContainsFunc(s.Commands, func(c ast.AlterCommand) bool { return c.Partition != nil }) {
			return errcode.NotImplemented.Errorf("under session_timezone a statement cannot have both WHERE and PARTITION")
		}
		return nil
	}
	r.settings.SessionTimezone = nil
	return nil
}

// inZone returns the type as which this session reads the values of a column. They are stored alike.
func (r *run) inZone(t *types.Type) *types.Type {
	if r.settings.SessionTimezone == nil {
		return t
	}
	return t.InZone(r.settings.SessionTimezone)
}
