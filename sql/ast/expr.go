// Package ast is the syntax tree of ClickHouse's SQL dialect.
//
// Operators and special forms are calls, under ClickHouse's names: a + 1 is plus(a, 1), CASE is
// multiIf or caseWithExpression, x::T is CAST(x, 'T'), INTERVAL 1 DAY is toIntervalDay(1), and
// [a, b] and (a, b) are array(a, b) and tuple(a, b). AND and OR take any number of arguments.
//
// Format prints a tree as SQL that parses back to the same tree, whatever its names and strings
// hold. Trees are shared between queries, so nobody changes one after it is built.
package ast

// Node is any part of a tree that can be printed.
type Node interface{ print(p *printer) }

// Expr is one of *Ident, *Literal, *NumberArray, *Call, *Lambda, *Aliased, *Param, *Subquery and *Star.
type Expr interface {
	Node
	isExpr()
}

// Type is the text of a data type with normalised spacing, such as "QBit(Float32, 8)".
// It is printed as it stands, so it must come from the parser or from a type's own name.
type Type string

// Ident names a column, an alias or a table: a, t.a, db.t.a or a.size0.
type Ident struct{ Parts []string }

// LiteralKind says which field of a Literal holds its value.
type LiteralKind uint8

// The kinds of Literal.
const (
	NullLiteral   LiteralKind = iota
	BoolLiteral               // Uint is 0 or 1
	UintLiteral               // every integer from 0 to 2^64-1
	IntLiteral                // every negative integer down to -2^63
	FloatLiteral              // every other number, inf and nan
	StringLiteral             // any bytes
)

// Literal is a scalar constant.
type Literal struct {
	Kind  LiteralKind
	Uint  uint64
	Int   int64
	Float float64
	Str   string
}

// NumberArray is a non-empty array of number literals; exactly one of Floats and Ints is set.
// Arrays that fit neither, such as [] and [18446744073709551615], are calls of array.
type NumberArray struct {
	Floats []float64
	Ints   []int64
}

// Call applies a function, an aggregate or an operator. The name keeps the case it was written in.
type Call struct {
	Name     string
	Params   []Expr // the 0.9 of quantile(0.9)(x)
	Args     []Expr // count(*) has one *Star
	Distinct bool
	// RespectNulls makes first_value and its kin take a NULL like any other value.
	RespectNulls bool
	Over         *Window // of a window function
}

// Lambda is (x, y) -> body.
type Lambda struct {
	Params []string
	Body   Expr
}

// Aliased is expr AS name, which may stand wherever an expression may.
type Aliased struct {
	Expr Expr
	Name string
}

// Param is the placeholder {name:Type}.
type Param struct {
	Name string
	Type Type
}

// Subquery is a query in parentheses. EXISTS (q) is the call exists with one Subquery.
type Subquery struct{ Query *Query }

func (*Ident) isExpr()       {}
func (*Literal) isExpr()     {}
func (*NumberArray) isExpr() {}
func (*Call) isExpr()        {}
func (*Lambda) isExpr()      {}
func (*Aliased) isExpr()     {}
func (*Param) isExpr()       {}
func (*Subquery) isExpr()    {}
func (*Star) isExpr()        {}

// NewIdent returns the identifier with these parts.
func NewIdent(parts ...string) *Ident { return &Ident{Parts: parts} }

// NewCall returns name(args...).
func NewCall(name string, args ...Expr) *Call { return &Call{Name: name, Args: args} }

// NewCast returns CAST(e, 't').
func NewCast(e Expr, t Type) *Call { return NewCall("CAST", e, NewString(string(t))) }

// NewNull returns NULL.
func NewNull() *Literal { return &Literal{Kind: NullLiteral} }

// NewBool returns true or false.
func NewBool(v bool) *Literal {
	if v {
		return &Literal{Kind: BoolLiteral, Uint: 1}
	}
	return &Literal{Kind: BoolLiteral}
}

// NewUint returns the literal for v.
func NewUint(v uint64) *Literal { return &Literal{Kind: UintLiteral, Uint: v} }

// NewInt returns the literal for v, which is a UintLiteral unless v is negative.
func NewInt(v int64) *Literal {
	if v >= 0 {
		return NewUint(uint64(v))
	}
	return &Literal{Kind: IntLiteral, Int: v}
}

// NewFloat returns the literal for v.
func NewFloat(v float64) *Literal { return &Literal{Kind: FloatLiteral, Float: v} }

// NewString returns the literal for v.
func NewString(v string) *Literal { return &Literal{Kind: StringLiteral, Str: v} }

// Unalias returns e without its alias, and that alias or "".
func Unalias(e Expr) (Expr, string) {
	if a, ok := e.(*Aliased); ok {
		return a.Expr, a.Name
	}
	return e, ""
}

// Walk calls visit for e and, while visit returns true, for the expressions below it. It does not enter subqueries.
func Walk(e Expr, visit func(Expr) bool) {
	if e == nil || !visit(e) {
		return
	}
	switch e := e.(type) {
	case *Call:
		for _, param := range e.Params {
			Walk(param, visit)
		}
		for _, arg := range e.Args {
			Walk(arg, visit)
		}
		for _, key := range e.Over.Exprs() {
			Walk(key, visit)
		}
	case *Lambda:
		Walk(e.Body, visit)
	case *Aliased:
		Walk(e.Expr, visit)
	}
}
