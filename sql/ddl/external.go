package ddl

import (
	"searchd/engine"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
)

// NewExternalSchema is NewSchema for a table whose rows live outside. The arguments of call are constants.
func NewExternalSchema(s *ast.CreateTable, call *ast.Call, selected []types.Field) (*engine.Schema, error) {
	if s.PartitionBy != nil || s.OrderBy != nil || s.PrimaryKey != nil || s.UniqueKey != nil || len(s.TTL)+len(s.Indexes)+len(s.TableSettings) > 0 {
		return nil, errcode.NotImplemented.Errorf("the engine %s does not support keys, partitions, indexes, TTL or table settings", call.Name)
	}
	plain := *s
	plain.Engine = nil
	schema, err := NewSchema(&plain, selected)
	if err != nil {
		return nil, err
	}
	schema.Engine, schema.External = engine.Call{Name: call.Name, Args: formatAll(call.Args)}, true
	return schema, nil
}

// ExternalEngine returns the call that NewExternalSchema was given.
func ExternalEngine(schema *engine.Schema) (*ast.Call, error) {
	var r reader
	call := r.call(schema.Engine)
	return call, r.err
}
