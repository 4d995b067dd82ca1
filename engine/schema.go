package engine

import (
	"maps"
	"slices"
	"strings"

	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/engine/text"
	"searchd/engine/types"
)

// The names that readers share with package part.
type (
	// ColumnID names a column for as long as its table exists.
	ColumnID = part.ColumnID
	// ColumnRef says which column to read, and as what.
	ColumnRef = part.ColumnRef
	// RowRange is the rows From..To-1 of a part.
	RowRange = part.RowRange
)

// Name is the full name of a table.
type Name struct{ Database, Table string }

func (n Name) String() string { return n.Database + "." + n.Table }

// Call is a codec or an index type. Its arguments are SQL literals as text, such as "'int8'" and "64".
type Call struct {
	Name string
	Args []string `json:",omitempty"`
}

// ColumnDef declares a column.
type ColumnDef struct {
	ID      ColumnID // assigned by the engine; zero in a new column
	Name    string
	Type    *types.Type `json:"-"`
	Default string      `json:",omitempty"` // SQL text
	Codec   []Call      `json:",omitempty"`
	Comment string      `json:",omitempty"`
}

// Ref returns what a reader of the whole column asks for.
func (c *ColumnDef) Ref() ColumnRef { return ColumnRef{ID: c.ID, Type: c.Type} }

// IndexDef declares an index.
type IndexDef struct {
	ID          uint32 // assigned by the engine; zero in a new index
	Name        string
	Expr        string // SQL text
	Type        Call
	Granularity int
}

// Schema declares a table. One that the engine hands out must not be changed.
type Schema struct {
	Columns    []ColumnDef
	OrderBy    []string // SQL text of each expression of the sorting key
	PrimaryKey int      // how many of them were declared the primary key; all of them serve pruning
	UniqueKey  []string // column names
	Indexes    []IndexDef
	Settings   map[string]string // values without quotes
	Comment    string
	Version    int    // assigned by the engine; grows with each Alter
	LastID     uint32 // the engine's: the last id given to a column or an index

	stored      []part.Column // the columns, then the sorting key's expressions
	sortKey     []int         // places in stored
	uniqueKey   []ColumnRef
	computeKeys func(column.Block) ([]column.Column, error) // nil if every key is a bare column
	files       []IndexFile
	vectors     []*VectorColumn
}

// Column returns the column of that name, or nil.
func (s *Schema) Column(name string) *ColumnDef {
	if i := s.position(name); i >= 0 {
		return &s.Columns[i]
	}
	return nil
}

func (s *Schema) position(name string) int {
	return slices.IndexFunc(s.Columns, func(c ColumnDef) bool { return c.Name == name })
}

// bareColumn returns the position of the column that an expression is only the name of, or -1.
func (s *Schema) bareColumn(expr string) int {
	if name, n, err := text.Unquote([]byte(expr)); strings.HasPrefix(expr, "`") && err == nil && n == len(expr) {
		expr = string(name)
	}
	return s.position(expr)
}

// Fields returns the name and type of each column.
func (s *Schema) Fields() []types.Field {
	fields := make([]types.Field, len(s.Columns))
	for i, c := range s.Columns {
		fields[i] = types.Field{Name: c.Name, Type: c.Type}
	}
	return fields
}

// SortKey returns the stored column that holds the value of OrderBy[i]. It is a hidden one unless
// that expression is a bare name.
func (s *Schema) SortKey(i int) ColumnRef { return s.stored[s.sortKey[i]].ColumnRef }

// IndexFiles returns the index files that the table's parts should have.
func (s *Schema) IndexFiles() []IndexFile { return s.files }

// clone returns a copy of the declaration that may be changed freely.
func (s *Schema) clone() *Schema {
	c := &Schema{
		Columns: slices.Clone(s.Columns), OrderBy: slices.Clone(s.OrderBy), PrimaryKey: s.PrimaryKey,
		UniqueKey: slices.Clone(s.UniqueKey), Indexes: slices.Clone(s.Indexes), Settings: map[string]string{},
		Comment: s.Comment, Version: s.Version, LastID: s.LastID,
	}
	maps.Copy(c.Settings, s.Settings)
	for i := range c.Columns {
		codec := slices.Clone(c.Columns[i].Codec)
		for k := range codec {
			codec[k].Args = slices.Clone(codec[k].Args)
		}
		c.Columns[i].Codec = codec
	}
	for i := range c.Indexes {
		c.Indexes[i].Type.Args = slices.Clone(c.Indexes[i].Type.Args)
	}
	return c
}

func (s *Schema) sortRefs() []ColumnRef {
	refs := make([]ColumnRef, len(s.sortKey))
	for i := range refs {
		refs[i] = s.SortKey(i)
	}
	return refs
}
