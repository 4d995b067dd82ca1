package textsearch

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/aggregate"
	"searchd/sql/plan"
	"searchd/sql/shards"
)

// searchOnShards has the shards compute each search of their text, since only their indexes know what it means.
func searchOnShards(q *plan.Query, n plan.Node) (err error) {
	for _, input := range n.Inputs() {
		if err := searchOnShards(q, *input); err != nil {
			return err
		}
	}
	moved := map[plan.Expr]plan.Expr{}
	move := plan.Substitution{Replace: func(e plan.Expr) plan.Expr {
		if _, tried := moved[e]; !tried && isSearch(e) && err == nil {
			moved[e], err = computeBelow(q, n, e.(*plan.Call))
		}
		return moved[e]
	}}
	eachExpr(n, func(e *plan.Expr) {
		if *e != nil {
			*e = move.Apply(*e)
		}
	})
	return err
}

// computeBelow makes an input of n yield a search. It returns nil if the text is not that of shards.
func computeBelow(q *plan.Query, n plan.Node, search *plan.Call) (plan.Expr, error) {
	for _, input := range n.Inputs() {
		if !plan.ReadsOnly(search, nil) && plan.ReadsOnly(search, (*input).Outputs()) {
			return computeIn(q, *input, search)
		}
	}
	return nil, nil
}

func computeIn(q *plan.Query, n plan.Node, search *plan.Call) (result plan.Expr, err error) {
	if leaf, ok := shards.LeafOf(q, n); ok {
		return computeOnShards(q, leaf, search)
	}
	if !isSmall(search) {
		return nil, nil
	}
	switch n := n.(type) {
	case *plan.Project:
		if result, err = computeBelow(q, n, written(search, n.Outputs(), n).(*plan.Call)); result != nil {
			result = &plan.Ref{Column: n.Yield(q, "", result)}
		}
	case *plan.Aggregate: // what follows from its keys makes no more groups
		result, err = computeBelow(q, n, search)
		if ref, ok := result.(*plan.Ref); ok && plan.Position(n.Keys, ref.ID) < 0 {
			n.Keys = append(n.Keys, ref.Column)
		} else if result == nil && err == nil {
			result, err = computePicked(q, n, search)
		}
	case *plan.Union:
		if shards.AreRead(n) {
			result = computeInUnion(q, n, search)
			err = searchOnShards(q, n)
		}
	case *plan.GroupingSets:
		if shards.AreRead(n) {
			err = cannotSend(search)
		}
	case *plan.Filter, *plan.Sort, *plan.Limit, *plan.LimitBy, *plan.Tail, *plan.Join, *plan.ArrayJoin, *plan.Window:
		result, err = computeBelow(q, n, search)
	}
	return result, err
}

// computePicked turns the search of a text that an aggregate picks into the pick of that row's search.
func computePicked(q *plan.Query, n *plan.Aggregate, search *plan.Call) (plan.Expr, error) {
	text, _ := search.Args[0].(*plan.Ref)
	at := slices.IndexFunc(n.Calls, func(c plan.AggregateCall) bool {
		return text != nil && c.ID == text.ID && slices.Contains(picking, c.Function.Name)
	})
	if at < 0 || !shards.AreRead(n) {
		return nil, nil
	}
	name, inputs := n.Calls[at].Function.Name, n.Input.Outputs()
	var args []plan.Column
	for _, id := range n.Calls[at].Args {
		args = append(args, inputs[plan.Position(inputs, id)])
	}
	each, err := plan.Apply(search.Function.Name, append([]plan.Expr{&plan.Ref{Column: args[0]}}, search.Args[1:]...)...)
	if err == nil {
		each, err = computeBelow(q, n, each.(*plan.Call))
	}
	if each == nil || err != nil {
		return nil, err
	}
	if args[0].Type.IsNullable() && !each.ResultType().IsNullable() { // the pick would not pass over the same rows
		return nil, cannotSend(search)
	}
	if byText, ok := map[string]string{"min": "argMin", "max": "argMax"}[name]; ok {
		name, args = byText, append(args, args[0])
	}
	args[0] = each.(*plan.Ref).Column
	var call plan.AggregateCall
	var argTypes []*types.Type
	for _, arg := range args {
		call.Args, argTypes = append(call.Args, arg.ID), append(argTypes, arg.Type)
	}
	f, _ := aggregate.Lookup(name)
	if call.Function, err = f.Resolve(nil, argTypes, false); err != nil {
		return nil, err
	}
	call.Column = q.NewColumn(name, call.Function.Type)
	n.Calls = append(n.Calls, call)
	return plan.Cast(&plan.Ref{Column: call.Column}, search.ResultType())
}

func computeOnShards(q *plan.Query, leaf shards.Leaf, search *plan.Call) (_ plan.Expr, err error) {
	var e plan.Expr = search
	if name := search.Function.Name; name == "bm25" || name == "bm25Statistics" {
		if e, err = jointStatistics(q, leaf, search); err == nil && name == "bm25" {
			e, err = plan.Apply("bm25With", slices.Insert(slices.Clone(search.Args), 2, e)...)
		}
		if err != nil {
			return nil, err
		}
	}
	if result := leaf.Compute(e); result != nil {
		return result, nil
	}
	return nil, cannotSend(search)
}

func cannotSend(search *plan.Call) error {
	return errcode.NotImplemented.Errorf("%s of a remote table's text runs on its shards, which cannot compute this argument", search.Function.Name)
}

// jointStatistics returns the sum of the shards' statistics, as a constant.
func jointStatistics(q *plan.Query, leaf shards.Leaf, search *plan.Call) (plan.Expr, error) {
	own, err := plan.Apply("bm25Statistics", search.Args...)
	if err != nil {
		return nil, err
	}
	answers, ok, err := leaf.Sample(contextOf(q), own)
	if !ok {
		return nil, cannotSend(search)
	}
	var sums []int64
	for _, answer := range answers {
		counts := column.Values[int64](column.Flatten(answer.Columns[0]).(*column.Array).Elems)
		if sums == nil {
			sums = make([]int64, len(counts))
		}
		if len(counts) != len(sums) {
			return nil, errcode.BadArguments.Errorf("the shards cut the query of bm25 into different terms: give them the same text index")
		}
		for i, n := range counts {
			sums[i] += n
		}
	}
	return &plan.Const{Type: types.Array(types.Int64), Value: column.ArrayOf(column.VectorOf(sums...))}, err
}
