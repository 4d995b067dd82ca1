package ast

// Query is one SELECT, or several joined by UNION ALL.
// As in ClickHouse, ORDER BY, LIMIT and SETTINGS belong to each SELECT, never to the union,
// and the WITH of the first SELECT is visible in the others.
type Query struct {
	Selects []*Select // at least one
	Output
}

// NewQuery returns the query made of s alone.
func NewQuery(s *Select) *Query { return &Query{Selects: []*Select{s}} }

// Select is one SELECT. Clauses that are absent are nil.
type Select struct {
	With       []With
	Distinct   bool
	Columns    []Expr
	From       Source
	Prewhere   Expr
	Where      Expr
	GroupBy    []Expr
	GroupByAll bool
	Having     Expr
	OrderBy    []Order
	OrderByAll *Order // ORDER BY ALL, with a nil Expr
	LimitBy    *LimitBy
	Limit      Expr
	Offset     Expr
	WithTies   bool
	Settings   []Setting
}

// With is `Expr AS Name` or `Name AS (Query)`; exactly one of Expr and Query is set.
type With struct {
	Name  string
	Expr  Expr
	Query *Query
}

// Order is one key of ORDER BY. NULLs come last in either direction unless NullsFirst is set.
type Order struct {
	Expr       Expr
	Desc       bool
	NullsFirst bool
}

// LimitBy is LIMIT n [OFFSET m] BY keys.
type LimitBy struct {
	Limit  Expr
	Offset Expr
	By     []Expr
}

// Setting is name = value, where the value is a *Literal or a *Param, or nil for DEFAULT.
type Setting struct {
	Name  string
	Value Expr
}

// Source is what FROM reads: a *Table, *TableFunction, *DerivedTable or *Join.
type Source interface {
	Node
	isSource()
}

// TableName is table or database.table.
type TableName struct {
	Database string // "" for the session's
	Name     string
}

// Table reads a stored table or a WITH query.
type Table struct {
	TableName
	Alias string
	Final bool
}

// TableFunction reads the result of a call such as numbers(10).
type TableFunction struct {
	Call  *Call
	Alias string
}

// DerivedTable reads a subquery.
type DerivedTable struct {
	Query *Query
	Alias string
}

// JoinKind says which unmatched rows a join keeps.
type JoinKind uint8

// The kinds of Join. A comma is a CrossJoin.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	CrossJoin
)

// Join combines two sources. Chains lean left, so Right is never a *Join.
// A cross join has neither On nor Using; the others have one of them.
type Join struct {
	Kind        JoinKind
	Left, Right Source
	On          Expr
	Using       []string
}

func (*Table) isSource()         {}
func (*TableFunction) isSource() {}
func (*DerivedTable) isSource()  {}
func (*Join) isSource()          {}
