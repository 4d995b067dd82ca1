package ddl

import (
	"searchd/engine"
	"searchd/internal/errcode"
	"searchd/sql/ast"
)

// HypotheticalIndex returns the declaration of a skip index that is only to be tried out.
func HypotheticalIndex(index ast.IndexDef) (engine.IndexDef, error) {
	def := newIndex(index)
	if !def.OnlySkips() {
		return def, errcode.NotImplemented.Errorf("a hypothetical index of type %s is not supported", def.Type.Name)
	}
	return def, nil
}
