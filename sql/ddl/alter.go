package ddl

import (
	"slices"

	"searchd/engine"
	"searchd/internal/errcode"
	"searchd/sql/ast"
)

// Alter applies to schema those of the commands that change it, and checks the result.
func Alter(schema *engine.Schema, commands []ast.AlterCommand) (err error) {
	for _, c := range commands {
		switch c.Kind {
		case ast.AddColumn:
			err = addColumn(schema, c)
		case ast.DropColumn, ast.ModifyColumn, ast.RemoveCodec, ast.RemoveDefault, ast.RenameColumn, ast.MaterializeColumn:
			err = changeColumn(schema, c)
		case ast.AddIndex:
			err = addIndex(schema, c)
		case ast.DropIndex, ast.MaterializeIndex, ast.ClearIndex:
			err = changeIndex(schema, c)
		case ast.AddConstraint, ast.DropConstraint:
			err = changeConstraint(schema, c)
		case ast.ModifyComment:
			schema.Comment = c.Text
		case ast.ModifySettings:
			err = setSettings(schema, c.Settings)
		case ast.ModifyTTL:
			schema.TTL = newTTL(c.TTL)
		case ast.ModifyOrderBy:
			err = extendSortingKey(schema, formatAll(ast.KeyParts(c.Key)))
		}
		if err != nil {
			return err
		}
	}
	return complete(schema)
}

// extendSortingKey allows only a longer key, as a shorter one could make distinct rows the same.
func extendSortingKey(schema *engine.Schema, key []string) error {
	n := len(schema.OrderBy)
	if len(key) < n || !slices.Equal(key[:n], schema.OrderBy) {
		return errcode.BadArguments.Errorf("MODIFY ORDER BY can only add to the end of the sorting key")
	}
	if schema.OrderBy = key; schema.Descending != nil {
		schema.Descending = append(schema.Descending, make([]bool, len(key)-n)...)
	}
	return nil
}

func changeConstraint(schema *engine.Schema, c ast.AlterCommand) error {
	name := c.Constraint.Name
	at := slices.IndexFunc(schema.Constraints, func(other engine.Constraint) bool { return other.Name == name })
	switch adding := c.Kind == ast.AddConstraint; {
	case adding && at < 0:
		schema.Constraints = append(schema.Constraints, engine.Constraint{Name: name, Check: ast.Format(c.Constraint.Check)})
	case !adding && at >= 0:
		schema.Constraints = slices.Delete(schema.Constraints, at, at+1)
	case c.Guarded:
	case adding:
		return errcode.IllegalColumn.Errorf("the table already has a constraint %s", ast.QuoteIdent(name))
	default:
		return errcode.BadArguments.Errorf("the table has no constraint %s", ast.QuoteIdent(name))
	}
	return nil
}

// IndexAt returns the place of the named index in schema.Indexes, or -1.
func IndexAt(schema *engine.Schema, name string) int {
	return slices.IndexFunc(schema.Indexes, func(index engine.IndexDef) bool { return index.Name == name })
}

func noIndex(name string) error {
	return errcode.BadArguments.Errorf("the table has no index %s", ast.QuoteIdent(name))
}

func addIndex(schema *engine.Schema, c ast.AlterCommand) error {
	if IndexAt(schema, c.Index.Name) >= 0 {
		if c.Guarded {
			return nil
		}
		return errcode.IllegalColumn.Errorf("the table already has an index %s", ast.QuoteIdent(c.Index.Name))
	}
	at := len(schema.Indexes)
	if c.First || c.After != "" {
		if at = IndexAt(schema, c.After) + 1; at == 0 && !c.First {
			return noIndex(c.After)
		}
	}
	schema.Indexes = slices.Insert(schema.Indexes, at, newIndex(c.Index))
	return nil
}

func changeIndex(schema *engine.Schema, c ast.AlterCommand) error {
	at := IndexAt(schema, c.Index.Name)
	if at < 0 && !c.Guarded {
		return noIndex(c.Index.Name)
	}
	if at >= 0 && c.Kind == ast.DropIndex {
		schema.Indexes = slices.Delete(schema.Indexes, at, at+1)
	}
	return nil
}
