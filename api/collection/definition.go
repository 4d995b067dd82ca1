package collection

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"searchd/api/jsonscan"
	"searchd/engine"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/textindex/tokenize"
)

// The types of field that need more than a column type.
const (
	JSON    = "json"
	Keyword = "keyword"
	Text    = "text"
	Vector  = "vector"
)

// Definition declares a collection.
type Definition struct {
	Key    string `json:"key,omitempty" doc:"The field that identifies a document; id by default."`
	Fields Fields `json:"fields" doc:"The fields by name, in the order of the table's columns."`
}

// FieldSpec declares a field.
type FieldSpec struct {
	Type     string `json:"type" enum:"uint64,int64,float64,bool,datetime,keyword,text,json,vector,other" doc:"other is a column made in SQL that has no REST type."`
	Array    bool   `json:"array,omitempty" doc:"Holds any number of values."`
	Language string `json:"language,omitempty" doc:"Stems the words of a text field, such as english."`
	VectorSpec
}

// Fields is a JSON object of fields that keeps their order.
type Fields []NamedField

// NamedField is one member of Fields.
type NamedField struct {
	Name string
	FieldSpec
}

// UnmarshalJSON implements json.Unmarshaler.
func (f *Fields) UnmarshalJSON(text []byte) error {
	return jsonscan.At("fields", jsonscan.Read(text, func(s *jsonscan.Scanner) error {
		return s.Object(func(name string) error {
			*f = append(*f, NamedField{Name: name})
			return s.Decode(&(*f)[len(*f)-1].FieldSpec)
		})
	}))
}

// MarshalJSON implements json.Marshaler.
func (f Fields) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(f))
	for i, field := range f {
		member, err := json.Marshal(map[string]FieldSpec{field.Name: field.FieldSpec})
		if err != nil {
			return nil, err
		}
		members[i] = member[1 : len(member)-1]
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}

var columnTypes = map[string]ast.Type{
	"uint64": "UInt64", "int64": "Int64", "float64": "Float64", "bool": "Bool",
	"datetime": "DateTime64(6, 'UTC')", Keyword: "String", Text: "String", JSON: "JSON",
}

func invalid(path, format string, args ...any) error {
	return jsonscan.At(path, errcode.BadArguments.Errorf(format, args...))
}

// complete checks d and returns it with every default spelled out.
func (d Definition) complete() (Definition, error) {
	d = Definition{cmp.Or(d.Key, "id"), slices.Clone(d.Fields)}
	for i := range d.Fields {
		if d.Fields[i].Name == "" {
			return d, invalid("fields", "a field needs a name")
		}
		if err := d.Fields[i].complete(); err != nil {
			return d, jsonscan.At("fields."+d.Fields[i].Name, err)
		}
	}
	i := slices.IndexFunc(d.Fields, func(f NamedField) bool { return f.Name == d.Key })
	if i < 0 {
		return d, invalid("key", "the key %q is not among the fields", d.Key)
	}
	if key := d.Fields[i]; key.Array || !slices.Contains([]string{"uint64", "int64", Keyword}, key.Type) {
		return d, invalid("key", "the key %q must be one uint64, int64 or keyword", d.Key)
	}
	return d, nil
}

func (f *FieldSpec) complete() error {
	switch {
	case f.Type == JSON && f.Array:
		return invalid("array", "a json field holds one object")
	case f.Language != "" && f.Type != Text:
		return invalid("language", "only a text field has this option")
	case f.Type == Vector && f.Array:
		return invalid("array", "a vector field holds one vector")
	case f.Type == Vector:
		return f.VectorSpec.complete()
	case columnTypes[f.Type] == "":
		return invalid("type", "a field cannot be created with the type %q", f.Type)
	case f.VectorSpec != VectorSpec{}:
		return invalid(f.firstOption(), "only a vector field has this option")
	}
	_, err := tokenize.New("words", tokenize.Parameters{Language: f.Language})
	return jsonscan.At("language", err)
}

// statement returns the CREATE TABLE of a complete definition.
func (d Definition) statement(name engine.Name) *ast.CreateTable {
	key := ast.NewIdent(d.Key)
	create := &ast.CreateTable{Table: tableName(name), Engine: ast.NewCall("MergeTree"), OrderBy: key, UniqueKey: key}
	for _, f := range d.Fields {
		if f.Type == Vector {
			f.declare(create, f.Name)
			continue
		}
		column := ast.ColumnDef{Name: f.Name, Type: columnTypes[f.Type]}
		if f.Array {
			column.Type = "Array(" + column.Type + ")"
		} else if f.Name != d.Key && f.Type != JSON {
			column.Type = "Nullable(" + column.Type + ")"
		}
		if f.Type == Text || f.Type == "float64" && f.Array { // else they would read back as keyword and vector
			column.Comment = note(FieldSpec{Type: f.Type})
		}
		if f.Type == Text {
			create.Indexes = append(create.Indexes, textIndexOf(f))
		}
		create.Columns = append(create.Columns, column)
	}
	return create
}

func tableName(name engine.Name) ast.TableName {
	return ast.TableName{Database: name.Database, Name: name.Table}
}
