package ast

// Statement is a *Query or a pointer to one of the statements in this file.
type Statement interface {
	Node
	// OutputClause returns the statement's trailing FORMAT and SETTINGS.
	OutputClause() *Output
}

// Output is the `FORMAT name SETTINGS ...` that may end a statement. It is empty in a subquery.
type Output struct {
	Format   string
	Settings []Setting
}

// OutputClause implements Statement.
func (o *Output) OutputClause() *Output { return o }

// CreateTable is CREATE TABLE.
type CreateTable struct {
	Table         TableName
	OrReplace     bool
	IfNotExists   bool
	Columns       []ColumnDef
	Indexes       []IndexDef
	Engine        *Call // nil for the default
	PrimaryKey    Expr  // keys of several columns, or of none, are calls of tuple
	OrderBy       Expr
	UniqueKey     Expr
	TableSettings []Setting
	Comment       string
	AsTable       *TableName // copy this table's structure
	AsSelect      *Query
	Output
}

// ColumnDef declares a column. `T NULL` arrives as the type Nullable(T).
type ColumnDef struct {
	Name    string
	Type    Type // "" when it follows from Default, or when ALTER leaves it alone
	Default Expr
	Comment *string
	Codecs  []*Call // ZSTD and ZSTD() are the same call
}

// IndexDef is INDEX name expr TYPE type(args) GRANULARITY n.
type IndexDef struct {
	Name        string
	Expr        Expr
	Type        *Call
	Granularity uint64 // 0 when not given
}

// CreateDatabase is CREATE DATABASE.
type CreateDatabase struct {
	Name        string
	IfNotExists bool
	Output
}

// DropDatabase is DROP DATABASE.
type DropDatabase struct {
	Name     string
	IfExists bool
	Output
}

// DropTable is DROP TABLE, of one table or several.
type DropTable struct {
	Tables   []TableName
	IfExists bool
	Output
}

// Truncate is TRUNCATE TABLE.
type Truncate struct {
	Table    TableName
	IfExists bool
	Output
}

// Insert is INSERT INTO. Its rows come from Select, or else follow the statement in DataFormat.
type Insert struct {
	Table      TableName
	Columns    []string // nil for all
	Select     *Query
	DataFormat string // "Values" for VALUES
	// DataOffset is where the rows begin in the parsed text. They are no part of the tree.
	DataOffset int
	Output
}

// Delete is DELETE FROM.
type Delete struct {
	Table TableName
	Where Expr
	Output
}

// Optimize is OPTIMIZE TABLE.
type Optimize struct {
	Table TableName
	Final bool
	Output
}

// Set is SET.
type Set struct {
	Changes []Setting
	Output
}

// Use is USE.
type Use struct {
	Database string
	Output
}

// ExplainKind says what EXPLAIN shows.
type ExplainKind uint8

// The kinds of Explain.
const (
	ExplainPlan ExplainKind = iota
	ExplainAST
)

// Explain is EXPLAIN.
type Explain struct {
	Kind      ExplainKind
	Options   []Setting
	Statement Statement
	Output
}

// ShowFilter is the [NOT] [I]LIKE 'pattern' and LIMIT of a SHOW statement.
type ShowFilter struct {
	Function string // "like", "notLike", "ilike", "notILike", or "" for no pattern
	Pattern  string
	Limit    Expr
}

// ShowTables is SHOW TABLES.
type ShowTables struct {
	Database string
	ShowFilter
	Output
}

// ShowDatabases is SHOW DATABASES.
type ShowDatabases struct {
	ShowFilter
	Output
}

// ShowCreate is SHOW CREATE TABLE, or SHOW CREATE DATABASE when Table.Name is empty.
type ShowCreate struct {
	Table TableName
	Output
}

// Describe is DESCRIBE of a table, a table function or a subquery.
type Describe struct {
	Source Source
	Output
}

// Exists is EXISTS TABLE, or EXISTS DATABASE when Table.Name is empty.
type Exists struct {
	Table TableName
	Output
}

// Alter is ALTER TABLE.
type Alter struct {
	Table    TableName
	Commands []AlterCommand
	Output
}

// AlterKind says what an AlterCommand does.
type AlterKind uint8

// The kinds of AlterCommand, with the fields that each uses.
const (
	AddColumn        AlterKind = iota // Column, First, After
	DropColumn                        // Column.Name
	ModifyColumn                      // the parts of Column that are set; COMMENT COLUMN too
	RemoveCodec                       // Column.Name
	AddIndex                          // Index, First, After
	DropIndex                         // Index.Name
	MaterializeIndex                  // Index.Name
	ClearIndex                        // Index.Name
	DeleteWhere                       // Where
)

// AlterCommand is one change made by ALTER TABLE.
type AlterCommand struct {
	Kind    AlterKind
	Guarded bool // IF EXISTS, or IF NOT EXISTS when adding
	Column  ColumnDef
	Index   IndexDef
	First   bool
	After   string
	Where   Expr
}
