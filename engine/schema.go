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

// ColumnKind is what a column's Default means, in the words of SQL. The engine stores all kinds alike.
type ColumnKind string

// The kinds of column.
const (
	Ordinary     ColumnKind = ""
	Materialized ColumnKind = "MATERIALIZED" // always computed on insert
	Alias        ColumnKind = "ALIAS"        // computed when read
	Ephemeral    ColumnKind = "EPHEMERAL"    // an input of other defaults, never read
)

// Constraint is a condition that each inserted row must meet.
type Constraint struct{ Name, Check string }

// Expiry is a rule of a TTL, as SQL text: a row expires at a time, if it meets a condition or there is none.
type Expiry struct{ At, Where string }

// View is the query of a view.
type View struct {
	Query    string // SQL text
	Database string // of the tables that Query names without one
	Source   Name   `json:",omitzero"` // of a materialized view: the table whose inserts run Query
}

// ColumnDef declares a column.
type ColumnDef struct {
	ID      ColumnID // assigned by the engine; zero in a new column
	Name    string
	Type    *types.Type `json:"-"`
	Default string      `json:",omitempty"` // SQL text
	Kind    ColumnKind  `json:",omitempty"`
	Codec   []Call      `json:",omitempty"`
	Comment string      `json:",omitempty"`
	TTL     string      `json:",omitempty"` // SQL text: when a value goes back to its default

	Backfill []byte      `json:",omitempty"` // from SetBackfill: a part of one row
	absent   column.Flat // that row
}

// Ref returns what a reader of the whole column asks for.
func (c *ColumnDef) Ref() ColumnRef { return ColumnRef{ID: c.ID, Type: c.Type, Absent: c.absent} }

// HasStoredDefault reports whether the column has an expression whose values are kept.
func (c *ColumnDef) HasStoredDefault() bool {
	return c.Default != "" && (c.Kind == Ordinary || c.Kind == Materialized)
}

// IndexDef declares an index.
type IndexDef struct {
	ID          uint32 // assigned by the engine; zero in a new index
	Name        string
	Expr        string // SQL text
	Type        Call
	Granularity int
}

// The names of the table engines, other than MergeTree.
const (
	ReplacingEngine   = "ReplacingMergeTree"
	SummingEngine     = "SummingMergeTree"
	AggregatingEngine = "AggregatingMergeTree"
	NullEngine        = "Null"
	ViewEngine        = "View"
	MergeEngine       = "Merge" // its arguments are a database and a regular expression, without quotes
	AliasEngine       = "Alias"
)

// Schema declares a table. One that the engine hands out must not be changed.
type Schema struct {
	Columns    []ColumnDef
	OrderBy    []string // SQL text of each expression of the sorting key
	PrimaryKey int      // how many of them were declared the primary key; all of them serve pruning
	UniqueKey  []string // column names
	Indexes    []IndexDef
	Settings   map[string]string // values without quotes
	Comment    string

	PartitionBy []string `json:",omitempty"` // SQL text; a part is sorted by these before OrderBy
	Descending  []bool   `json:",omitempty"` // for each of OrderBy, or nil
	// Engine is empty for a MergeTree. In a ReplacingMergeTree the partition and sorting keys are the
	// unique key, and a first argument names the column whose greatest value wins.
	Engine Call `json:",omitzero"`

	// The engine only keeps these.
	Constraints []Constraint `json:",omitempty"`
	TTL         []Expiry     `json:",omitempty"`
	View        View         `json:",omitzero"`
	Target      Name         `json:",omitzero"`  // the table that holds this one's rows
	Detached    string       `json:",omitempty"` // the table of HiddenDatabase that holds detached partitions
	External    bool         `json:",omitempty"` // the rows live outside, and the arguments of Engine are SQL text

	Version int    // assigned by the engine; grows with each Alter
	LastID  uint32 // the engine's: the last id given to a column or an index

	stored      []part.Column    // the columns, then the sorting key's expressions
	sortKey     []int            // places in stored: the partition key, then the sorting key
	order       []column.SortKey // of sortKey
	uniqueKey   []ColumnRef
	uniqueAt    []int                                       // places in stored
	rank        *ColumnDef                                  // decides between rows of one unique key; nil if the last to arrive wins
	computeKeys func(column.Block) ([]column.Column, error) // nil if every key is a bare column
	files       []IndexFile
	vectors     []*VectorColumn
	skipFiles   []skipFile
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
func (s *Schema) SortKey(i int) ColumnRef { return s.keyColumn(len(s.PartitionBy) + i) }

// PartitionKey is SortKey for PartitionBy[i].
func (s *Schema) PartitionKey(i int) ColumnRef { return s.keyColumn(i) }

func (s *Schema) keyColumn(place int) ColumnRef { return s.stored[s.sortKey[place]].ColumnRef }

// HasRows reports whether the table holds rows of its own, unlike one that stands for other tables.
func (s *Schema) HasRows() bool {
	return s.Target == Name{} && !s.External && s.Engine.Name != ViewEngine && s.Engine.Name != MergeEngine
}

// IndexFiles returns the index files that the table's parts should have.
func (s *Schema) IndexFiles() []IndexFile { return s.files }

// Clone returns a copy of the declaration that may be changed freely.
func (s *Schema) Clone() *Schema {
	c := &Schema{
		Columns: slices.Clone(s.Columns), OrderBy: slices.Clone(s.OrderBy), PrimaryKey: s.PrimaryKey,
		UniqueKey: slices.Clone(s.UniqueKey), Indexes: slices.Clone(s.Indexes), Settings: map[string]string{},
		Comment: s.Comment, Version: s.Version, LastID: s.LastID,
		PartitionBy: slices.Clone(s.PartitionBy), Descending: slices.Clone(s.Descending), Engine: Call{s.Engine.Name, slices.Clone(s.Engine.Args)},
		Constraints: slices.Clone(s.Constraints), TTL: slices.Clone(s.TTL), View: s.View, Target: s.Target, Detached: s.Detached, External: s.External,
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
		refs[i] = s.keyColumn(i)
	}
	return refs
}
