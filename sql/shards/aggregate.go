package shards

import (
	"slices"
	"strings"

	"searchd/engine/types"
	"searchd/sql/aggregate"
	"searchd/sql/plan"
)

// mergers gives the function that combines the shards' results of another. Plain results travel, and not
// states, whose bytes differ between programs.
var mergers = map[string]string{
	"count": "sum", "countIf": "sum", "sum": "sum", "sumIf": "sum", "min": "min", "max": "max", "any": "any",
	"groupBitAnd": "groupBitAnd", "groupBitOr": "groupBitOr", "groupBitXor": "groupBitXor",
}

// ignoresRepeats lists the functions that need each value of a group only once.
var ignoresRepeats = []string{"uniq", "uniqExact", "uniqCombined", "uniqCombined64", "uniqHLL12", "uniqTheta", "groupUniqArray"}

// split is an aggregation in two steps: the shards group their own rows, and merge groups theirs.
type split struct {
	rows
	fetched []plan.Column
	texts   []string // of fetched
	groupBy []string
	merge   *plan.Aggregate
	finish  *plan.Project
}

// aggregate returns what replaces n: itself unless all of it can be split.
func (r rows) aggregate(n *plan.Aggregate) plan.Node {
	s := &split{rows: r, merge: &plan.Aggregate{Input: r.node, Keys: n.Keys}}
	s.finish = &plan.Project{Input: s.merge}
	for _, key := range n.Keys {
		if !s.groupOn(key) {
			return n
		}
		s.finish.Assignments = append(s.finish.Assignments, plan.Pass(key))
	}
	for _, call := range n.Calls {
		result := s.call(call, n.Input.Outputs())
		if result == nil || !result.ResultType().Equal(call.Type) {
			return n
		}
		s.finish.Assignments = append(s.finish.Assignments, plan.Assignment{Column: call.Column, Expr: result})
	}
	if len(s.fetched) == 0 {
		return n
	}
	r.node.Columns = nil
	for i, c := range s.fetched {
		r.add(c, s.texts[i])
	}
	if r.closing = " GROUP BY " + strings.Join(s.groupBy, ", "); s.groupBy == nil {
		r.closing = " HAVING count() > 0" // the minimum of no rows is 0
	}
	return s.finish
}

func (s *split) groupOn(c plan.Column) bool {
	text, ok := s.print(*s.definition(c.ID))
	if ok && plan.Position(s.fetched, c.ID) < 0 {
		s.fetched, s.texts, s.groupBy = append(s.fetched, c), append(s.texts, text), append(s.groupBy, text)
	}
	return ok
}

// call returns the result of a call over the outputs of merge, or nil.
func (s *split) call(call plan.AggregateCall, inputs []plan.Column) plan.Expr {
	f := call.Function
	switch {
	case f.Distinct || slices.Contains(ignoresRepeats, f.Name):
		for _, id := range call.Args {
			if !s.groupOn(inputs[plan.Position(inputs, id)]) {
				return nil
			}
		}
		call.Column = s.plan.NewColumn(call.Name, call.Type)
		s.merge.Calls = append(s.merge.Calls, call)
		return &plan.Ref{Column: call.Column}
	case f.Name == "avg":
		if t := inputs[plan.Position(inputs, call.Args[0])].Type.NotNull(); !t.IsInteger() && !t.IsFloat() {
			return nil
		}
		sum, count := s.partial("sum", call.Args), s.partial("count", call.Args)
		if sum == nil || count == nil {
			return nil
		}
		mean, _ := plan.Apply("divide", sum, count)
		return mean
	case mergers[f.Name] != "" && len(f.Params) == 0:
		return s.partial(f.Name, call.Args)
	}
	return nil
}

func (s *split) partial(name string, ids []plan.ID) plan.Expr {
	args, ok := s.printAll(ids)
	var argTypes []*types.Type
	for _, id := range ids {
		argTypes = append(argTypes, (*s.definition(id)).ResultType())
	}
	own := resolve(name, argTypes...)
	if !ok || own == nil {
		return nil
	}
	merger := resolve(mergers[name], own.Type)
	if merger == nil {
		return nil
	}
	part, whole := s.plan.NewColumn(name, own.Type), s.plan.NewColumn(name, merger.Type)
	s.fetched, s.texts = append(s.fetched, part), append(s.texts, name+"("+strings.Join(args, ", ")+")")
	s.merge.Calls = append(s.merge.Calls, plan.AggregateCall{Column: whole, Function: merger, Args: []plan.ID{part.ID}})
	return &plan.Ref{Column: whole}
}

// resolve returns nil for types that the function does not take.
func resolve(name string, args ...*types.Type) *aggregate.Bound {
	f, _ := aggregate.Lookup(name)
	bound, _ := f.Resolve(nil, args, false)
	return bound
}
