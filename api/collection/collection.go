// Package collection shows tables as collections of documents, and turns requests about them into syntax trees.
//
// A table is the only record of its collection. What a column's type, codec and index cannot say, such
// as that a String is text, is noted as JSON in the column's comment.
package collection

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"searchd/engine"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/suggest"
	"searchd/sql/ast"
)

// Collection is what follows from one version of a table's schema. It is immutable.
type Collection struct {
	Name   engine.Name
	Fields []*Field
	Key    *Field // nil if no single column identifies a row

	schema   *engine.Schema
	order    []*Field // breaks ties between hits
	vectors  []*Field
	texts    []*Field
	returned []*Field // what a search selects by default
	alias    string   // a name that no column has
}

// Field is one field of a collection.
type Field struct {
	NamedField
	Column *engine.ColumnDef

	label  []byte  // the name as a JSON key, with its colon
	planes *planes // of a vector field with qbit storage
}

const notePrefix = "searchd:"

func note(spec FieldSpec) *string {
	text, _ := json.Marshal(spec) // plain fields always encode
	return new(notePrefix + string(text))
}

// noteOf returns what note wrote in a comment, or nothing if it is any other comment.
func noteOf(c *engine.ColumnDef) (spec FieldSpec) {
	if text, ok := strings.CutPrefix(c.Comment, notePrefix); !ok || json.Unmarshal([]byte(text), &spec) != nil {
		return FieldSpec{}
	}
	return spec
}

func describe(name engine.Name, schema *engine.Schema) *Collection {
	c := &Collection{Name: name, schema: schema, alias: "_value"}
	for schema.Column(c.alias) != nil {
		c.alias = "_" + c.alias
	}
	derived := map[string]bool{}
	for i := range schema.Columns {
		f := newField(schema, &schema.Columns[i])
		c.Fields = append(c.Fields, f)
		if f.planes != nil {
			derived[f.planes.norm] = true
			derived[f.Name+planesSuffix] = derived[f.Name+planesSuffix] || f.hasOriginal()
		}
	}
	c.Fields = slices.DeleteFunc(c.Fields, func(f *Field) bool { return derived[f.Name] })
	c.findKey()
	for _, f := range c.Fields {
		if f.Type == Text {
			c.texts = append(c.texts, f)
		}
		if f.Type == Vector {
			c.vectors = append(c.vectors, f)
		} else if f != c.Key {
			c.returned = append(c.returned, f)
		}
	}
	return c
}

func (c *Collection) findKey() {
	for _, name := range c.schema.UniqueKey {
		if f, err := c.Field(name); err == nil {
			c.order = append(c.order, f)
		}
	}
	if len(c.schema.UniqueKey) == 0 {
		for i, expr := range c.schema.OrderBy {
			at := slices.IndexFunc(c.Fields, func(f *Field) bool { return ast.QuoteIdent(f.Name) == expr })
			if at >= 0 {
				c.order = append(c.order, c.Fields[at])
			}
			if at >= 0 && i == 0 {
				c.Key = c.Fields[at]
			}
		}
	} else if len(c.order) == 1 {
		c.Key = c.order[0]
	}
}

// hasUniqueKey reports whether the fields of order are sure to tell rows apart.
func (c *Collection) hasUniqueKey() bool {
	return len(c.order) > 0 && len(c.order) == len(c.schema.UniqueKey)
}

func newField(schema *engine.Schema, column *engine.ColumnDef) *Field {
	f, noted, t := &Field{NamedField: NamedField{Name: column.Name}, Column: column}, noteOf(column), column.Type
	f.label, _ = json.Marshal(f.Name) // a string always encodes
	f.label = append(f.label, ':')
	if t.Kind == types.KindQBit || t.Kind == types.KindArray && t.Elem.IsFloat() && noted.Type != "float64" {
		f.Type = Vector
		f.readVector(schema, noted.VectorSpec)
		return f
	}
	f.Array = t.Kind == types.KindArray
	if f.Type = TypeOf(f.element()); f.Type == JSON && f.Array {
		f.Type = "other"
	} else if f.Type == Keyword {
		if noted.Type == Text {
			f.Type = Text
		}
		f.readTextIndex(schema.Indexes)
	}
	return f
}

// TypeOf returns the type of field that holds single values of t, or "other".
func TypeOf(t *types.Type) string {
	switch t = t.NotNull(); {
	case t.Kind == types.KindBool:
		return "bool"
	case t.Kind == types.KindJSON:
		return JSON
	case t.IsUnsigned():
		return "uint64"
	case t.IsInteger():
		return "int64"
	case t.IsFloat():
		return "float64"
	case t.IsTemporal():
		return "datetime"
	case t.IsString():
		return Keyword
	}
	return "other"
}

func (f *Field) readVector(schema *engine.Schema, noted VectorSpec) {
	if noted.Storage == "qbit" && noted.complete() == nil && f.adoptPlanes(schema, noted) {
		return
	}
	f.Metric = "cosine"
	if distanceFunctions[noted.Metric] != "" {
		f.Metric = noted.Metric
	}
	t := f.Column.Type
	if t.Kind != types.KindQBit {
		f.Storage, f.Dimensions = "array", max(noted.Dimensions, 0)
		f.readCodec(f.Column.Codec)
		f.readIndex(schema.Indexes, f.Name)
		return
	}
	f.Storage, f.Dimensions, f.Element, f.KeepOriginal = "qbit", t.Length, strings.ToLower(t.Elem.String()), new(false)
	f.Quantization, f.Index, f.planes = none, none, &planes{column: f.Name, typ: t}
	if t.Stride != t.Length {
		f.Stride = t.Stride
	}
}

// adoptPlanes takes a note of qbit storage at its word, if the columns that it implies are all there.
func (f *Field) adoptPlanes(schema *engine.Schema, spec VectorSpec) bool {
	p := &planes{typ: spec.planesType()}
	for _, want := range spec.qbitColumns(f.Name, nil) {
		column := schema.Column(want.Name)
		if column == nil || ast.Type(column.Type.String()) != want.Type {
			return false
		}
		if column.Type.Kind == types.KindQBit {
			p.column = want.Name
		} else if want.Name != f.Name {
			p.norm = want.Name
		}
	}
	f.VectorSpec, f.planes = spec, p
	return true
}

// element returns the type of one of the field's values.
func (f *Field) element() *types.Type {
	if f.Array {
		return f.Column.Type.Elem.NotNull()
	}
	return f.Column.Type.NotNull()
}

// hasOriginal reports whether a vector field's own column is an array.
func (f *Field) hasOriginal() bool { return f.Column.Type.Kind == types.KindArray }

// hasOnlyCodes reports whether the field's own column holds rotated codes in place of the vectors.
func (f *Field) hasOnlyCodes() bool {
	return f.planes != nil && f.planes.norm != "" && !f.hasOriginal()
}

// Field returns the field of that name.
func (c *Collection) Field(name string) (*Field, error) {
	for _, f := range c.Fields {
		if f.Name == name {
			return f, nil
		}
	}
	return nil, errcode.NoSuchColumnInTable.Errorf("the collection has no field %q%s", name, suggest.Hint(name, namesOf(c.Fields)))
}

// fieldsNamed returns the distinct fields that find gives for some names.
func fieldsNamed(names []string, find func(name string) (*Field, error)) (fields []*Field, err error) {
	for _, name := range names {
		f, err := find(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(fields, f) {
			fields = append(fields, f)
		}
	}
	return fields, nil
}

func namesOf(fields []*Field) (names []string) {
	for _, f := range fields {
		names = append(names, f.Name)
	}
	return names
}

// vectorField returns the vector field of that name or, without a name, the only one.
func (c *Collection) vectorField(name string) (*Field, error) {
	for _, f := range c.vectors {
		if f.Name == name || name == "" && len(c.vectors) == 1 {
			return f, nil
		}
	}
	if len(c.vectors) == 0 {
		return nil, errcode.BadArguments.Errorf("the collection has no vector field")
	}
	return nil, invalid("vector_field", "must be one of %s", strings.Join(namesOf(c.vectors), ", "))
}

// Definition returns the collection's key and fields, with every default spelled out.
func (c *Collection) Definition() (d Definition) {
	if c.Key != nil {
		d.Key = c.Key.Name
	}
	for _, f := range c.Fields {
		d.Fields = append(d.Fields, f.NamedField)
	}
	return d
}

func (c *Collection) table() *ast.Table { return &ast.Table{TableName: tableName(c.Name)} }

const defaultDatabase = "default"

// ParseName reads "name" or "database.name".
func ParseName(name string) engine.Name {
	if database, table, ok := strings.Cut(name, "."); ok {
		return engine.Name{Database: cmp.Or(database, defaultDatabase), Table: table}
	}
	return engine.Name{Database: defaultDatabase, Table: name}
}

// FormatName returns the shortest text that ParseName reads as name.
func FormatName(name engine.Name) string {
	if ParseName(name.Table) == name {
		return name.Table
	}
	return name.String()
}
