package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"searchd/engine/types"
	"searchd/internal/lists"
	"searchd/sql/plan"
)

// QueryTree returns the clauses of a bound query that is not yet optimized, with every name and type resolved.
// What appears again is shown by its id alone.
func QueryTree(q *plan.Query) []string {
	t := &tree{ids: map[any]int{}}
	t.query(0, q.Root, q.Header)
	return t.lines
}

type tree struct {
	lines []string
	ids   map[any]int
	scope
}

// scope says what the columns of one SELECT are.
type scope struct {
	computed map[plan.ID]any // an expression, or an applied
	sources  map[plan.ID]any
}

// applied is a call of an aggregate or window function.
type applied struct {
	name, kind string
	args       []plan.Expr
}

// clause is a place in a SELECT, in order of evaluation.
type clause int

const (
	where clause = iota
	groupBy
	having
	window
	distinct
	orderBy
	limitBy
	limit
	beyondClauses
)

func (t *tree) line(depth int, format string, args ...any) {
	t.lines = append(t.lines, strings.Repeat("  ", depth)+fmt.Sprintf(format, args...))
}

func (t *tree) id(of any) int {
	if _, known := t.ids[of]; !known {
		t.ids[of] = len(t.ids)
	}
	return t.ids[of]
}

// subquery is the identity of the query whose last step is a node.
type subquery struct{ plan.Node }

// clauseOf returns what n can be in a SELECT whose clauses from next on are taken.
func clauseOf(n plan.Node, next clause) (clause, bool) {
	own := beyondClauses
	switch n := n.(type) {
	case *plan.Limit:
		own = limit
	case *plan.LimitBy:
		if own = limitBy; n.Count == 1 && n.Offset == 0 && len(n.Keys) == len(n.Outputs()) {
			own = distinct
		}
	case *plan.Sort:
		own = orderBy
	case *plan.Window:
		return window, window <= next
	case *plan.Aggregate:
		own = groupBy
	case *plan.Filter:
		if _, grouped := n.Input.(*plan.Aggregate); grouped {
			own = having
		} else {
			own = where
		}
	}
	return own, own < next
}

// gather returns the clauses of the SELECT that ends in n, and what it reads from.
func (t *tree) gather(n plan.Node) (clauses map[clause]plan.Node, from plan.Node) {
	clauses = map[clause]plan.Node{}
	for next := beyondClauses; ; n = *n.Inputs()[0] {
		_, projects := n.(*plan.Project)
		if own, ok := clauseOf(n, next); ok {
			clauses[own], next = n, own
		} else if !projects {
			return clauses, n
		}
		switch n := n.(type) {
		case *plan.Project:
			for _, a := range n.Assignments {
				if !a.Passes() {
					t.computed[a.ID] = a.Expr
				}
			}
		case *plan.Aggregate:
			for _, call := range n.Calls {
				t.computed[call.ID] = &applied{call.Function.Name, "aggregate", refsTo(n.Input, call.Args)}
			}
		case *plan.Window:
			for _, call := range n.Calls {
				t.computed[call.ID] = &applied{call.Function.Name, "window", refsTo(n.Input, call.Args)}
			}
		}
	}
}

func isSubquery(n plan.Node) bool {
	_, projects := n.(*plan.Project)
	_, isClause := clauseOf(n, beyondClauses)
	return projects || isClause
}

// noteSources records where the columns of a FROM come from.
func (t *tree) noteSources(n plan.Node) {
	var source any = n
	if isSubquery(n) {
		source = subquery{n}
	} else if join, ok := n.(*plan.Join); ok {
		t.noteSources(join.Left)
		t.noteSources(join.Right)
		return
	}
	for _, c := range n.Outputs() {
		t.sources[c.ID] = source
	}
}

func (t *tree) query(depth int, root plan.Node, header []types.Field) {
	outer := t.scope
	t.scope = scope{map[plan.ID]any{}, map[plan.ID]any{}}
	defer func() { t.scope = outer }()
	clauses, from := t.gather(root)
	t.noteSources(from)
	if t.line(depth, "QUERY id: %d", t.id(subquery{root})); clauses[distinct] != nil {
		t.lines[len(t.lines)-1] += ", is_distinct: 1"
	}
	outputs := root.Outputs()
	t.line(depth+1, "PROJECTION COLUMNS")
	for i, c := range outputs {
		if header != nil {
			c.Name = header[i].Name
		}
		t.line(depth+2, "%s %s", nameOf(c), c.Type)
	}
	t.list(depth+1, "PROJECTION", lists.Map(outputs, refTo))
	t.line(depth+1, "JOIN TREE")
	t.from(depth+2, from)
	for _, own := range slices.Sorted(maps.Keys(clauses)) {
		t.clause(depth+1, own, clauses[own])
	}
}

func refTo(c plan.Column) plan.Expr { return &plan.Ref{Column: c} }

func refsTo(n plan.Node, ids []plan.ID) []plan.Expr {
	outputs := n.Outputs()
	return lists.Map(ids, func(id plan.ID) plan.Expr { return refTo(outputs[plan.Position(outputs, id)]) })
}

func (t *tree) clause(depth int, own clause, n plan.Node) {
	switch n := n.(type) {
	case *plan.Filter:
		t.line(depth, "%s", map[clause]string{where: "WHERE", having: "HAVING"}[own])
		t.expr(depth+1, n.Condition)
	case *plan.Aggregate:
		t.list(depth, "GROUP BY", lists.Map(n.Keys, refTo))
	case *plan.Sort:
		t.line(depth, "ORDER BY")
		for i, key := range n.Keys {
			t.line(depth+1, "SORT id: %d, sort_direction: %s", t.id(&n.Keys[i]), map[bool]string{false: "ASCENDING", true: "DESCENDING"}[key.Descending])
			t.expr(depth+2, refsTo(n, []plan.ID{key.ID})[0])
		}
	case *plan.LimitBy:
		if own == limitBy {
			t.list(depth, fmt.Sprintf("LIMIT %d OFFSET %d BY", n.Count, n.Offset), refsTo(n, n.Keys))
		}
	case *plan.Limit:
		if n.Count != plan.NoLimit {
			t.line(depth, "LIMIT %d", n.Count)
		}
		if n.Offset > 0 {
			t.line(depth, "OFFSET %d", n.Offset)
		}
	}
}

func (t *tree) from(depth int, n plan.Node) {
	if isSubquery(n) {
		t.query(depth, n, nil)
		return
	}
	switch n := n.(type) {
	case *plan.Scan:
		t.line(depth, "TABLE id: %d, table_name: %s", t.id(n), n.Table.Name)
	case *plan.Source:
		t.line(depth, "TABLE id: %d, table_name: %s", t.id(n), n.Name)
	case *plan.Numbers:
		t.line(depth, "TABLE_FUNCTION id: %d, table_function_name: numbers", t.id(n))
	case *plan.Join:
		t.join(depth, n)
	default:
		t.line(depth, "%s id: %d", strings.ToUpper(kindOf(n)), t.id(n))
		for _, input := range n.Inputs() {
			t.from(depth+1, *input)
		}
	}
}

func (t *tree) join(depth int, n *plan.Join) {
	t.line(depth, "JOIN id: %d, strictness: %s, kind: %s", t.id(n), strings.ToUpper(n.Strictness.String()), strings.ToUpper(n.Kind.String()))
	t.line(depth+1, "LEFT TABLE EXPRESSION")
	t.from(depth+2, n.Left)
	t.line(depth+1, "RIGHT TABLE EXPRESSION")
	t.from(depth+2, n.Right)
	for _, keys := range append([]plan.JoinKeys{n.JoinKeys}, n.Alternatives...) {
		t.list(depth+1, "LEFT KEYS", refsTo(n, keys.LeftKeys))
		t.list(depth+1, "RIGHT KEYS", refsTo(n, keys.RightKeys))
	}
	if n.Condition != nil {
		t.line(depth+1, "JOIN EXPRESSION")
		t.expr(depth+2, n.Condition)
	}
}
