package iceberg

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"time"

	"searchd/engine/types"
	"searchd/internal/errcode"
)

// field is a column, or a part of a nested one. Its id stays the same whatever else changes.
type field struct {
	ID             int
	Name           string
	Required       bool
	Type           fieldType
	InitialDefault any `json:"initial-default"`
}

// fieldType is a primitive type, or a struct, list or map of some fields.
type fieldType struct {
	name   string
	fields []field
}

func (t *fieldType) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &t.name)
	}
	var nested struct {
		Type                string
		Fields              []field
		Element, Key, Value fieldType
		ElementID           int  `json:"element-id"`
		KeyID               int  `json:"key-id"`
		ValueID             int  `json:"value-id"`
		ElementRequired     bool `json:"element-required"`
		ValueRequired       bool `json:"value-required"`
	}
	err := json.Unmarshal(text, &nested)
	switch t.name, t.fields = nested.Type, nested.Fields; t.name {
	case "list":
		t.fields = []field{{ID: nested.ElementID, Name: "element", Required: nested.ElementRequired, Type: nested.Element}}
	case "map":
		t.fields = []field{
			{ID: nested.KeyID, Name: "key", Required: true, Type: nested.Key},
			{ID: nested.ValueID, Name: "value", Required: nested.ValueRequired, Type: nested.Value},
		}
	}
	return err
}

var primitives = map[string]*types.Type{
	"boolean": types.Bool, "int": types.Int32, "long": types.Int64, "float": types.Float32, "double": types.Float64,
	"date": types.Of(types.KindDate32), "time": types.Int64, "string": types.String, "binary": types.String, "uuid": types.Of(types.KindUUID),
	"timestamp": {Kind: types.KindDateTime64, Scale: 6}, "timestamptz": {Kind: types.KindDateTime64, Scale: 6, Zone: time.UTC},
	"timestamp_ns": {Kind: types.KindDateTime64, Scale: 9}, "timestamptz_ns": {Kind: types.KindDateTime64, Scale: 9, Zone: time.UTC},
}

var sized = regexp.MustCompile(`^(?:fixed\[(\d+)]|decimal\((\d+),(\d+)\))$`)

// column returns a field with ClickHouse's type for it.
func (f field) column() (_ types.Field, err error) {
	if f.InitialDefault != nil {
		return types.Field{}, errcode.NotImplemented.Errorf("field %s has an initial default, which is not supported", f.Name)
	}
	inner := make([]types.Field, len(f.Type.fields))
	for i := range inner {
		if inner[i], err = f.Type.fields[i].column(); err != nil {
			return types.Field{}, err
		}
	}
	t := primitives[f.Type.name]
	switch size := sized.FindStringSubmatch(strings.ReplaceAll(f.Type.name, " ", "")); {
	case t != nil:
	case f.Type.name == "struct" && len(inner) > 0:
		t = types.Tuple(inner...)
	case f.Type.name == "list" && len(inner) == 1:
		t = types.Array(inner[0].Type)
	case f.Type.name == "map" && len(inner) == 2:
		t = types.Map(inner[0].Type, inner[1].Type)
	case size != nil && size[1] != "":
		t, err = types.CheckedFixedString(number(size[1]))
	case size != nil:
		t, err = types.Decimal(number(size[2]), number(size[3]))
	default:
		err = errcode.NotImplemented.Errorf("field %s has the type %.40s, which is not supported", f.Name, f.Type.name)
	}
	if err == nil && !f.Required && len(inner) == 0 {
		t = types.Nullable(t)
	}
	return types.Field{Name: f.Name, Type: t}, err
}

// number reads digits, of which too many give the greatest int.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// addNames notes the name of each id among some fields, at every depth.
func addNames(names map[int]string, fields []field) {
	for _, f := range fields {
		names[f.ID] = f.Name
		addNames(names, f.Type.fields)
	}
}

// nameMapping gives ids to the fields of files that were written without them.
type nameMapping []struct {
	ID     int `json:"field-id"`
	Names  []string
	Fields nameMapping
}

// find returns the id at a path, or -1.
func (m nameMapping) find(path []string) int {
	for _, entry := range m {
		for _, name := range entry.Names {
			switch {
			case name != path[0] && (name != "element" || len(m) > 1): // writers have many names for an element
			case len(path) == 1:
				return entry.ID
			default:
				return entry.Fields.find(path[1:])
			}
		}
	}
	return -1
}
