package ast

// Query is one SELECT, or several joined by set operators.
// As in ClickHouse, ORDER BY, LIMIT and SETTINGS belong to each SELECT, never to the union,
// and the WITH of the first SELECT is visible in the others.
type Query struct {
	Selects []*Select // at least one
	// Operators stand between the Selects. It is nil if all are UNION ALL. INTERSECT binds tightest.
	Operators []SetOperator
	Output
}

// SetOperator combines the rows of two queries. One without ALL or DISTINCT takes its mode from a setting.
type SetOperator string

// The set operators.
const (
	Union             SetOperator = "UNION"
	UnionAll          SetOperator = "UNION ALL"
	UnionDistinct     SetOperator = "UNION DISTINCT"
	Intersect         SetOperator = "INTERSECT"
	IntersectAll      SetOperator = "INTERSECT ALL"
	IntersectDistinct SetOperator = "INTERSECT DISTINCT"
	Except            SetOperator = "EXCEPT"
	ExceptAll         SetOperator = "EXCEPT ALL"
	ExceptDistinct    SetOperator = "EXCEPT DISTINCT"
)

// Operator returns the operator that follows Selects[i].
func (q *Query) Operator(i int) SetOperator {
	if q.Operators == nil {
		return UnionAll
	}
	return q.Operators[i]
}

// NewQuery returns the query made of s alone.
func NewQuery(s *Select) *Query { return &Query{Selects: []*Select{s}} }

// Select is one SELECT. Clauses that are absent are nil.
type Select struct {
	With         []With
	Recursive    bool // WITH RECURSIVE
	Distinct     bool
	Columns      []Expr
	From         Source
	Prewhere     Expr
	Where        Expr
	GroupBy      []Expr
	GroupByAll   bool
	GroupingSets [][]Expr
	Subtotals    Subtotals
	Totals       bool
	Having       Expr
	Windows      []NamedWindow
	Qualify      Expr
	OrderBy      []Order
	OrderByAll   *Order // ORDER BY ALL, with a nil Expr
	Interpolate  *Interpolate
	LimitBy      *LimitBy
	Limit        Expr
	Offset       Expr
	WithTies     bool
	Settings     []Setting
}

// Subtotals says which subsets of the keys of GROUP BY are grouped by as well.
type Subtotals string

// The kinds of Subtotals.
const (
	Rollup Subtotals = "ROLLUP"
	Cube   Subtotals = "CUBE"
)

// Fill is WITH FILL, any of whose parts may be nil.
type Fill struct{ From, To, Step, Staleness Expr }

// Interpolate says what the rows made by WITH FILL take from the row before. Without Columns, they repeat it.
type Interpolate struct{ Columns []Interpolated }

// Interpolated is `Name AS Expr`, or just the name if Expr is nil.
type Interpolated struct {
	Name string
	Expr Expr
}

// With is `Expr AS Name` or `Name AS (Query)`; exactly one of Expr and Query is set.
type With struct {
	Name    string
	Expr    Expr
	Query   *Query
	Columns []string // new names for those of Query
}

// Order is one key of ORDER BY. NULLs come last in either direction unless NullsFirst is set.
type Order struct {
	Expr       Expr
	Desc       bool
	NullsFirst bool
	Fill       *Fill
}

// LimitBy is LIMIT n [OFFSET m] BY keys.
type LimitBy struct {
	Limit  Expr
	Offset Expr
	By     []Expr // nil for ALL
}

// Setting is name = value, where the value is a *Literal or a *Param, or nil for DEFAULT.
type Setting struct {
	Name  string
	Value Expr
}

// Source is what FROM reads: a *Table, *TableFunction, *DerivedTable, *Join or *ArrayJoin.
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
	Alias  string
	Final  bool
	Stream *Stream
}

// TableFunction reads the result of a call such as numbers(10).
type TableFunction struct {
	Call  *Call
	Alias string
}

// DerivedTable reads a subquery.
type DerivedTable struct {
	Query   *Query
	Alias   string
	Columns []string // new names for those of Query
}

// JoinKind says which unmatched rows a join keeps.
type JoinKind uint8

// The kinds of Join. A comma is a CrossJoin.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	CrossJoin
	RightJoin
	FullJoin
	PasteJoin
)

// Strictness says how many partners a row of a join takes. It is "" if the query leaves that to a setting.
type Strictness string

// The kinds of Strictness.
const (
	AllMatches Strictness = "ALL"
	AnyMatch   Strictness = "ANY"
	Semi       Strictness = "SEMI"
	Anti       Strictness = "ANTI"
	AsOf       Strictness = "ASOF"
)

// ArrayJoin repeats each row of Left for the elements of Arrays, which go in step.
type ArrayJoin struct {
	Left      Source
	Arrays    []Expr
	KeepEmpty bool // LEFT ARRAY JOIN
}

// Join combines two sources. Chains lean left, so Right is never a *Join.
// A cross, paste or natural join has neither On nor Using; the others have one of them.
type Join struct {
	Kind        JoinKind
	Strictness  Strictness
	Natural     bool
	Left, Right Source
	On          Expr
	Using       []string
}

func (*Table) isSource()         {}
func (*TableFunction) isSource() {}
func (*DerivedTable) isSource()  {}
func (*Join) isSource()          {}
func (*ArrayJoin) isSource()     {}
