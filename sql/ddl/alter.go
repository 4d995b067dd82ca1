package ddl

import (
	"slices"

	"searchd/engine"
	"searchd/internal/errcode"
	"searchd/sql/ast"
)

// Alter applies to schema those of the commands that change it, and checks the result.
// hasRows says whether the table holds any rows.
func Alter(schema *engine.Schema, commands []ast.AlterCommand, hasRows bool) (err error) {
	for _, c := range commands {
		switch c.Kind {
		case ast.AddColumn:
			err = addColumn(schema, c, hasRows)
		case ast.DropColumn, ast.ModifyColumn, ast.RemoveCodec:
			err = changeColumn(schema, c)
		case ast.AddIndex:
			err = addIndex(schema, c)
		case ast.DropIndex, ast.MaterializeIndex, ast.ClearIndex:
			err = changeIndex(schema, c)
		}
		if err != nil {
			return err
		}
	}
	return complete(schema)
}

func columnAt(schema *engine.Schema, name string) int {
	return slices.IndexFunc(schema.Columns, func(c engine.ColumnDef) bool { return c.Name == name })
}

// IndexAt returns the place of the named index in schema.Indexes, or -1.
func IndexAt(schema *engine.Schema, name string) int {
	return slices.IndexFunc(schema.Indexes, func(index engine.IndexDef) bool { return index.Name == name })
}

func noColumn(name string) error {
	return errcode.NoSuchColumnInTable.Errorf("the table has no column %s", ast.QuoteIdent(name))
}

func noIndex(name string) error {
	return errcode.BadArguments.Errorf("the table has no index %s", ast.QuoteIdent(name))
}

func addColumn(schema *engine.Schema, c ast.AlterCommand, hasRows bool) error {
	switch exists := columnAt(schema, c.Column.Name) >= 0; {
	case exists && c.Guarded:
		return nil
	case exists:
		return errcode.DuplicateColumn.Errorf("the table already has a column %s", ast.QuoteIdent(c.Column.Name))
	case hasRows && c.Column.Default != nil:
		return errcode.NotImplemented.Errorf("ADD COLUMN with DEFAULT is not supported on a table that has rows; " +
			"add the column, then give it a default for new rows with MODIFY COLUMN")
	}
	def, err := newColumn(c.Column)
	if err != nil {
		return err
	}
	return placeColumn(schema, def, c, len(schema.Columns))
}

// placeColumn inserts def where the command says, or else at the given place.
func placeColumn(schema *engine.Schema, def engine.ColumnDef, c ast.AlterCommand, at int) error {
	if c.First || c.After != "" {
		if at = columnAt(schema, c.After) + 1; at == 0 && !c.First {
			return noColumn(c.After)
		}
	}
	schema.Columns = slices.Insert(schema.Columns, at, def)
	return nil
}

func changeColumn(schema *engine.Schema, c ast.AlterCommand) error {
	at := columnAt(schema, c.Column.Name)
	if at < 0 {
		if c.Guarded {
			return nil
		}
		return noColumn(c.Column.Name)
	}
	def := schema.Columns[at]
	change, err := newColumn(c.Column)
	switch {
	case err != nil:
		return err
	case change.Type != nil && !change.Type.Equal(def.Type):
		return errcode.NotImplemented.Errorf("changing the type of column %s is not supported", ast.QuoteIdent(def.Name))
	case c.Kind == ast.DropColumn:
		return dropColumn(schema, at)
	}
	if c.Column.Default != nil {
		def.Default = change.Default
	}
	if c.Column.Comment != nil {
		def.Comment = change.Comment
	}
	if c.Column.Codecs != nil || c.Kind == ast.RemoveCodec {
		def.Codec = change.Codec
	}
	schema.Columns = slices.Delete(schema.Columns, at, at+1)
	return placeColumn(schema, def, c, at)
}

func dropColumn(schema *engine.Schema, at int) error {
	name := schema.Columns[at].Name
	schema.Columns = slices.Delete(schema.Columns, at, at+1)
	users := slices.Clone(schema.OrderBy)
	for _, c := range schema.Columns {
		users = append(users, c.Default)
	}
	for _, index := range schema.Indexes {
		users = append(users, index.Expr)
	}
	if slices.Contains(schema.UniqueKey, name) || Reads(users, name) {
		return errcode.IllegalColumn.Errorf("cannot drop column %s: a key, an index or a default uses it", ast.QuoteIdent(name))
	}
	return nil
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
