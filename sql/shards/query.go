// Package shards moves the work of a query to the servers that hold a table's rows.
//
// Each shard gets the same SELECT as text, so it may be any server of the dialect. What cannot be
// written so that it means the same there stays in the plan.
package shards

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/ast"
	"searchd/sql/external"
	"searchd/sql/plan"
	"searchd/sql/settings"
)

// Select is a statement for every shard.
type Select struct {
	Text     string
	Header   []types.Field
	Settings *settings.Settings
}

// Servers runs a Select, and returns the answer of each shard as a piece.
type Servers func(context.Context, Select) iter.Seq2[external.Piece, error]

// Query is what the shards of one use of a table are asked. A table embeds it, and so gains its Read.
type Query struct {
	servers  Servers
	from     string
	settings *settings.Settings

	outputs []output // by place
	where   []string
	// closing groups or limits the rows, after which no other clause can be added.
	closing string

	samples map[string][]column.Block // by the text of an expression
}

type output struct {
	text string
	of   *types.Type
}

// NewQuery returns the query of the table with a quoted name. It has no columns yet.
func NewQuery(servers Servers, from string, s *settings.Settings) *Query {
	return &Query{servers: servers, from: from, settings: s, samples: map[string][]column.Block{}}
}

// AddColumn declares the next column of the table, which the shards keep as the type stored.
func (q *Query) AddColumn(c types.Field, stored *types.Type) {
	text := ast.QuoteIdent(c.Name)
	if !stored.Equal(c.Type) {
		text = cast(text, c.Type)
	}
	q.outputs = append(q.outputs, output{text, c.Type})
}

// Read implements external.Table.
func (q *Query) Read(ctx context.Context, request external.Request) iter.Seq2[external.Piece, error] {
	return q.servers(ctx, q.selecting(request.Columns))
}

// Explain returns the statement that reads some columns.
func (q *Query) Explain(columns []plan.StoredColumn) string {
	places := make([]int, len(columns))
	for i, c := range columns {
		places[i] = int(c.Source.ID)
	}
	return q.selecting(places).Text
}

func (q *Query) selecting(places []int) Select {
	s := Select{Settings: q.settings}
	var list []string
	for _, place := range places {
		name := fmt.Sprint("_shard_column_", place)
		list, s.Header = append(list, q.outputs[place].text+" AS "+name), append(s.Header, types.Field{Name: name, Type: q.outputs[place].of})
	}
	if len(list) == 0 {
		list = []string{"0 AS " + Placeholder.Name}
	}
	s.Text = "SELECT " + strings.Join(list, ", ") + " FROM " + q.from
	if len(q.where) > 0 {
		s.Text += " WHERE " + strings.Join(q.where, " AND ")
	}
	s.Text += q.closing
	return s
}

// Placeholder is the column of a Select that has no Header, as when rows are only counted.
var Placeholder = types.Field{Name: "_shard_row", Type: types.UInt8}

func (q *Query) query() *Query { return q }

// Leaf is a step that reads shards.
type Leaf struct {
	*Query
	node *plan.External
	plan *plan.Query
}

// LeafOf returns n as a Leaf, if it reads shards.
func LeafOf(q *plan.Query, n plan.Node) (Leaf, bool) {
	if node, ok := n.(*plan.External); ok {
		if table, ok := node.Table.(interface{ query() *Query }); ok {
			table.query().settings = node.Settings
			return Leaf{table.query(), node, q}, true
		}
	}
	return Leaf{}, false
}

// AreRead reports whether n or a step under it reads shards.
func AreRead(n plan.Node) bool {
	return plan.AnyNode(n, func(n plan.Node) bool { _, ok := LeafOf(nil, n); return ok })
}

// Compute makes the shards yield an expression over the leaf's columns. It returns that column, or nil if they cannot.
func (l Leaf) Compute(e plan.Expr) *plan.Ref {
	if ref, ok := e.(*plan.Ref); ok {
		return ref
	}
	text, ok := l.print(e)
	if !ok {
		return nil
	}
	return &plan.Ref{Column: l.yield(text, e.ResultType())}
}

func (l Leaf) yield(text string, t *types.Type) plan.Column {
	if i := slices.IndexFunc(l.node.Columns, func(c plan.StoredColumn) bool { return l.outputs[c.Source.ID].text == text }); i >= 0 {
		return l.node.Columns[i].Column
	}
	name, _, _ := strings.Cut(text, "(")
	c := l.plan.NewColumn(name, t)
	l.add(c, text)
	return c
}

func (l Leaf) add(c plan.Column, text string) {
	source := engine.ColumnRef{ID: engine.ColumnID(len(l.outputs)), Type: c.Type}
	l.outputs, l.node.Columns = append(l.outputs, output{text, c.Type}), append(l.node.Columns, plan.StoredColumn{Column: c, Source: source})
}

// Sample returns the shards' answers to an expression that has one value for a whole table, of which an empty
// one gives none. They are asked once, so that all uses agree. It reports false if they cannot compute it.
func (l Leaf) Sample(ctx context.Context, e plan.Expr) (answers []column.Block, _ bool, _ error) {
	text, ok := l.print(e)
	if known, asked := l.samples[text]; asked || !ok {
		return known, ok, nil
	}
	sample := Query{servers: l.servers, from: l.from, settings: l.settings, outputs: []output{{text, e.ResultType()}}, closing: " LIMIT 1"}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for piece, err := range sample.Read(ctx, external.Request{Columns: []int{0}}) {
		if err == nil {
			err = piece(func(b column.Block) error { answers = append(answers, b); return nil })
		}
		if err != nil {
			return nil, true, err
		}
	}
	l.samples[text] = answers
	return answers, true, nil
}
