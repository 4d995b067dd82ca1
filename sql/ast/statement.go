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

// Object is the kind of thing that a statement names, in the words of SQL. The zero value is a table.
type Object string

// The kinds of Object.
const (
	TemporaryTable   Object = "TEMPORARY TABLE"
	View             Object = "VIEW"
	MaterializedView Object = "MATERIALIZED VIEW"
)

// CreateTable is CREATE TABLE or CREATE VIEW.
type CreateTable struct {
	Object        Object
	Table         TableName
	OrReplace     bool
	IfNotExists   bool
	Columns       []ColumnDef
	Indexes       []IndexDef
	Constraints   []Constraint
	To            *TableName // where a materialized view writes
	PartitionBy   Expr
	Descending    []bool // for each part of OrderBy; nil if none is
	TTL           []TTLRule
	Populate      bool  // a materialized view starts with the rows of its query
	Empty         bool  // a table takes only the columns of its query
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

// Constraint is CONSTRAINT name CHECK condition.
type Constraint struct {
	Name  string
	Check Expr
}

// TTLRule deletes a row at a time, if it passes Where, which may be nil.
type TTLRule struct{ At, Where Expr }

// Partition is PARTITION value or PARTITION ID 'id'. With neither, it is PARTITION ALL.
type Partition struct {
	Value Expr
	ID    bool
}

// Rename is RENAME TABLE or EXCHANGE TABLES.
type Rename struct {
	Pairs    [][2]TableName
	Exchange bool
	Output
}

// Kill is KILL QUERY.
type Kill struct {
	Where Expr // over system.processes
	Test  bool // only list them
	Output
}

// ColumnDef declares a column. `T NULL` arrives as the type Nullable(T).
type ColumnDef struct {
	Name    string
	Type    Type // "" when it follows from Default, or when ALTER leaves it alone
	Default Expr
	Kind    string // MATERIALIZED, ALIAS or EPHEMERAL in place of DEFAULT
	Comment *string
	Codecs  []*Call // ZSTD and ZSTD() are the same call
	TTL     Expr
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
	Name           string
	IfNotExists    bool
	Engine         *Call // nil for an ordinary database
	EngineSettings []Setting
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
	Object   Object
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
	Function   *Call    // in place of Table
	Columns    []string // nil for all
	Except     []string // left out of all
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
	Table       TableName
	Partition   *Partition
	Final       bool
	Deduplicate bool
	By          []string // the columns that make rows duplicates; nil for all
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

// ShowFilter is the [NOT] [I]LIKE 'pattern' and LIMIT of a SHOW statement.
type ShowFilter struct {
	Function string // "like", "notLike", "ilike", "notILike", or "" for no pattern
	Pattern  string
	Where    Expr // in place of a pattern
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
	Object Object
	Table  TableName
	Output
}

// Alter is ALTER TABLE, and the statements that mean one: UPDATE, CREATE INDEX and DROP INDEX.
type Alter struct {
	Table    TableName
	Commands []AlterCommand
	Output
}

// AlterKind says what an AlterCommand does.
type AlterKind uint8

// The kinds of AlterCommand, with the fields that each uses.
const (
	AddColumn         AlterKind = iota // Column, First, After
	DropColumn                         // Column.Name
	ModifyColumn                       // the parts of Column that are set; COMMENT COLUMN too
	RemoveCodec                        // Column.Name
	AddIndex                           // Index, First, After
	DropIndex                          // Index.Name
	MaterializeIndex                   // Index.Name
	ClearIndex                         // Index.Name
	DeleteWhere                        // Where, Partition
	UpdateWhere                        // Assignments, Where, Partition
	RemoveDefault                      // Column.Name, and in Column.Kind the word after REMOVE
	RenameColumn                       // Column.Name, Text
	ClearColumn                        // Column.Name, Partition
	MaterializeColumn                  // Column.Name, Partition
	AddConstraint                      // Constraint
	DropConstraint                     // Constraint.Name
	ModifyComment                      // Text
	ModifySettings                     // Settings; a nil value resets one
	ModifyQuery                        // Query
	ModifyOrderBy                      // Key
	ModifyTTL                          // TTL, which is nil for REMOVE TTL
	MaterializeTTL
	MaterializeStatistics
	DropPartition    // Partition
	DetachPartition  // Partition
	AttachPartition  // Partition, and Table if it is copied from one
	ReplacePartition // Partition, Table
	MovePartition    // Partition, Table
	DropDetached     // Partition
	DropPart         // Text
)

// Assignment is column = value in an UPDATE.
type Assignment struct {
	Column string
	Value  Expr
}

// AlterCommand is one change made by ALTER TABLE.
type AlterCommand struct {
	Kind    AlterKind
	Guarded bool // IF EXISTS, or IF NOT EXISTS when adding
	Column  ColumnDef
	Index   IndexDef
	First   bool
	After   string
	Where   Expr

	Assignments []Assignment
	Partition   *Partition
	Constraint  Constraint
	Text        string
	Settings    []Setting
	Query       *Query
	Key         Expr
	TTL         []TTLRule
	Table       *TableName
}
