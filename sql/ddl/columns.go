package ddl

import (
	"cmp"
	"slices"
	"strings"

	"searchd/engine"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/parser"
)

// newColumns is newColumn, but that a Nested column becomes an array for each of its fields.
func newColumns(c ast.ColumnDef) (defs []engine.ColumnDef, err error) {
	def, err := newColumn(c)
	if err != nil || def.Type == nil || !def.Type.Nested {
		return []engine.ColumnDef{def}, err
	}
	for _, field := range def.Type.Elem.Fields {
		defs = append(defs, engine.ColumnDef{Name: def.Name + "." + field.Name, Type: types.Array(field.Type), Codec: def.Codec, Comment: def.Comment, TTL: def.TTL})
	}
	return defs, nil
}

func columnAt(schema *engine.Schema, name string) int {
	return slices.IndexFunc(schema.Columns, func(c engine.ColumnDef) bool { return c.Name == name })
}

func noColumn(name string) error {
	return errcode.NoSuchColumnInTable.Errorf("the table has no column %s", ast.QuoteIdent(name))
}

func columnExists(name string) error {
	return errcode.DuplicateColumn.Errorf("the table already has a column %s", ast.QuoteIdent(name))
}

// InKey reports whether the sorting key, the partition key or a version depends on a column.
func InKey(schema *engine.Schema, name string) bool {
	return binder.Reads(schema.OrderBy, name) || binder.Reads(schema.PartitionBy, name) ||
		schema.Engine.Name == engine.ReplacingEngine && slices.Index(schema.Engine.Args, name) == 0
}

func addColumn(schema *engine.Schema, c ast.AlterCommand) error {
	defs, err := newColumns(c.Column)
	switch {
	case err != nil:
		return err
	case columnAt(schema, defs[0].Name) < 0:
		return placeColumns(schema, c, len(schema.Columns), defs...)
	case c.Guarded:
		return nil
	}
	return columnExists(defs[0].Name)
}

// placeColumns inserts defs where the command says, or else at the given place.
func placeColumns(schema *engine.Schema, c ast.AlterCommand, at int, defs ...engine.ColumnDef) error {
	if c.First || c.After != "" {
		if at = columnAt(schema, c.After) + 1; at == 0 && !c.First {
			return noColumn(c.After)
		}
	}
	schema.Columns = slices.Insert(schema.Columns, at, defs...)
	return nil
}

func changeColumn(schema *engine.Schema, c ast.AlterCommand) error {
	at := columnAt(schema, c.Column.Name)
	isField := func(def engine.ColumnDef) bool { return strings.HasPrefix(def.Name, c.Column.Name+".") }
	switch {
	case at < 0 && c.Kind == ast.DropColumn && slices.ContainsFunc(schema.Columns, isField): // a whole Nested column
		var err error
		for err == nil && slices.ContainsFunc(schema.Columns, isField) {
			err = dropColumn(schema, slices.IndexFunc(schema.Columns, isField))
		}
		return err
	case at < 0 && c.Guarded:
		return nil
	case at < 0:
		return noColumn(c.Column.Name)
	}
	switch def := &schema.Columns[at]; c.Kind {
	case ast.DropColumn:
		return dropColumn(schema, at)
	case ast.RenameColumn:
		return renameColumn(schema, def, c.Text)
	case ast.ModifyColumn:
		return modifyColumn(schema, at, c)
	case ast.RemoveCodec:
		def.Codec = nil
	case ast.RemoveDefault:
		if c.Column.Kind == "TTL" && def.TTL != "" {
			def.TTL = ""
			break
		}
		if def.Default == "" || cmp.Or(string(def.Kind), "DEFAULT") != c.Column.Kind {
			return errcode.BadArguments.Errorf("column %s has no %s to remove", ast.QuoteIdent(def.Name), c.Column.Kind)
		}
		def.Default, def.Kind = "", engine.Ordinary
	}
	return nil
}

func modifyColumn(schema *engine.Schema, at int, c ast.AlterCommand) error {
	def := schema.Columns[at]
	change, err := newColumn(c.Column)
	if err != nil {
		return err
	}
	if to := change.Type; to != nil {
		sameValues := to.Plain().Equal(def.Type.Plain()) || to.IsEnum() && def.Type.IsEnum()
		if !sameValues && (InKey(schema, def.Name) || slices.Contains(schema.UniqueKey, def.Name)) {
			return errcode.AlterOfColumnIsForbidden.Errorf("cannot change the type of column %s: a key uses it", ast.QuoteIdent(def.Name))
		}
		def.Type = to
	}
	if c.Column.Default != nil || c.Column.Kind != "" {
		def.Default, def.Kind = change.Default, change.Kind
	}
	if c.Column.Comment != nil {
		def.Comment = change.Comment
	}
	if c.Column.Codecs != nil {
		def.Codec = change.Codec
	}
	def.TTL = cmp.Or(change.TTL, def.TTL)
	schema.Columns = slices.Delete(schema.Columns, at, at+1)
	return placeColumns(schema, c, at, def)
}

// rowExpressions returns the places of a schema's expressions, other than its keys.
func rowExpressions(schema *engine.Schema) (texts []*string) {
	for i := range schema.Columns {
		texts = append(texts, &schema.Columns[i].Default, &schema.Columns[i].TTL)
	}
	for i := range schema.Indexes {
		texts = append(texts, &schema.Indexes[i].Expr)
		for k, arg := range schema.Indexes[i].Type.Args {
			if strings.HasPrefix(arg, "preprocessor") || strings.HasPrefix(arg, "postprocessor") {
				texts = append(texts, &schema.Indexes[i].Type.Args[k])
			}
		}
	}
	for i := range schema.Constraints {
		texts = append(texts, &schema.Constraints[i].Check)
	}
	for i := range schema.TTL {
		texts = append(texts, &schema.TTL[i].At, &schema.TTL[i].Where)
	}
	return slices.DeleteFunc(texts, func(text *string) bool { return *text == "" })
}

// Used reports whether a default, an index, a constraint or a TTL reads a column.
func Used(schema *engine.Schema, name string) bool {
	return slices.ContainsFunc(rowExpressions(schema), func(text *string) bool { return binder.Reads([]string{*text}, name) })
}

func dropColumn(schema *engine.Schema, at int) error {
	name := schema.Columns[at].Name
	schema.Columns = slices.Delete(schema.Columns, at, at+1)
	if slices.Contains(schema.UniqueKey, name) || InKey(schema, name) || Used(schema, name) {
		return errcode.IllegalColumn.Errorf("cannot drop column %s: a key, an index, a default, a constraint or a TTL uses it", ast.QuoteIdent(name))
	}
	return nil
}

func renameColumn(schema *engine.Schema, def *engine.ColumnDef, to string) error {
	from := def.Name
	if columnAt(schema, to) >= 0 {
		return columnExists(to)
	}
	if InKey(schema, from) || slices.Contains(schema.UniqueKey, from) || schema.HasRows() && slices.Contains(schema.Engine.Args, from) {
		return errcode.AlterOfColumnIsForbidden.Errorf("cannot rename column %s: a key or the engine uses it", ast.QuoteIdent(from))
	}
	def.Name = to
	for _, text := range rowExpressions(schema) {
		e, err := parser.ParseExpr(*text)
		if err != nil {
			return err
		}
		binder.EachUse(e, from, func(id *ast.Ident) {
			if strings.Join(id.Parts, ".") == from {
				id.Parts = id.Parts[:1]
			}
			id.Parts[0] = to
		})
		*text = ast.Format(e)
	}
	return nil
}
