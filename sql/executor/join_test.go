package executor

import (
	"fmt"
	"slices"
	"testing"

	"searchd/internal/lists"
	"searchd/sql/plan"
)

// joined is the nested-loop join of rows of three values.
func joined(left, right []row, kind plan.JoinKind, strictness plan.Strictness, on func(l, r row) bool) (rows []row) {
	padding, used := row{0, 0, 0}, map[int64]bool{}
	for _, l := range left {
		matches := where(right, func(r row) bool { return on(l, r) })
		if strictness == plan.Asof {
			slices.SortStableFunc(matches, func(a, b row) int { return int(b[2] - a[2]) })
		}
		switch {
		case len(matches) == 0 && kind.KeepsLeft() && strictness != plan.Semi:
			rows = append(rows, slices.Concat(l, padding))
		case len(matches) == 0 || strictness == plan.Anti || kind == plan.InnerJoin && strictness == plan.Any && used[matches[0][0]]:
			matches = nil
		case strictness != plan.All:
			matches = matches[:1]
		}
		for _, r := range matches {
			rows, used[r[0]] = append(rows, slices.Concat(l, r)), true
		}
	}
	for _, r := range where(right, func(r row) bool { return kind.KeepsRight() && !used[r[0]] }) {
		rows = append(rows, slices.Concat(padding, r))
	}
	return rows
}

type joinCondition struct {
	on    func(l, r row) bool
	exprs []plan.Expr
}

var (
	sameKey, earlier = call("equals", ref(2), ref(5)), call("less", ref(1), ref(4))
	eitherKey        = call("or", sameKey, call("equals", ref(6), ref(3)))
	joinConditions   = []joinCondition{
		{func(l, r row) bool { return l[1] == r[1] }, []plan.Expr{sameKey}},
		{func(l, r row) bool { return l[1] == r[1] && l[0] < r[0] }, []plan.Expr{sameKey, earlier}},
		{func(l, r row) bool { return l[0] < r[0] }, []plan.Expr{earlier}},
		{func(l, r row) bool { return l[1] == r[1] || l[2] == r[2] }, []plan.Expr{eitherKey}},
		{func(_, _ row) bool { return true }, nil},
	}
)

func joinOf(left, right []row, j plan.Join, conditions ...plan.Expr) func() plan.Node {
	return func() plan.Node {
		j := j
		j.Left, j.Right = sourceOf(left, 1, 2, 3), sourceOf(right, 4, 5, 6)
		must(0, j.AddConditions(&plan.Query{}, conditions))
		if j.Condition == eitherKey {
			must(0, j.AddAlternatives(&plan.Query{}, plan.Disjuncts(eitherKey)))
		}
		return &j
	}
}

func TestEveryKindOfJoin(t *testing.T) {
	left := randomRows(5, 70, 20, 40)
	mirror := map[plan.JoinKind]plan.JoinKind{plan.LeftJoin: plan.RightJoin, plan.RightJoin: plan.LeftJoin, plan.FullJoin: plan.FullJoin}
	for _, j := range []plan.Join{
		{}, {Kind: plan.LeftJoin}, {Kind: plan.RightJoin}, {Kind: plan.FullJoin}, {Strictness: plan.Any},
		{BuildLeft: true}, {Kind: plan.LeftJoin, BuildLeft: true}, {Kind: plan.FullJoin, BuildLeft: true},
		{Kind: plan.LeftJoin, Strictness: plan.Any}, {Kind: plan.LeftJoin, Strictness: plan.Semi}, {Kind: plan.LeftJoin, Strictness: plan.Anti},
		{Kind: plan.RightJoin, Strictness: plan.Any}, {Kind: plan.RightJoin, Strictness: plan.Semi}, {Kind: plan.RightJoin, Strictness: plan.Anti},
	} {
		for i, c := range joinConditions {
			for _, right := range [][]row{randomRows(6, 25, 24, 40), nil} {
				want := joined(left, right, j.Kind, j.Strictness, c.on)
				if j.BuildLeft || j.Kind == plan.RightJoin && j.Strictness != plan.All {
					want = joined(right, left, mirror[j.Kind], j.Strictness, func(r, l row) bool { return c.on(l, r) })
					want = lists.Map(want, func(r row) row { return slices.Concat(r[3:], r[:3]) })
				}
				t.Run(fmt.Sprint(j.Kind, j.Strictness, j.BuildLeft, i), func(t *testing.T) { expect(t, want, joinOf(left, right, j, c.exprs...)) })
			}
		}
	}
}

func TestAsofJoin(t *testing.T) {
	left, right := randomRows(7, 200, 6, 50), randomRows(8, 60, 5, 50)
	for _, kind := range []plan.JoinKind{plan.InnerJoin, plan.LeftJoin} {
		j := plan.Join{Kind: kind, Strictness: plan.Asof}
		want := joined(left, right, kind, plan.Asof, func(l, r row) bool { return l[1] == r[1] && l[2] >= r[2] })
		expect(t, want, joinOf(left, right, j, sameKey, call("greaterOrEquals", ref(3), ref(6))))
		want = joined(left, right, kind, plan.Asof, func(l, r row) bool { return l[2] > r[2] && l[1] != r[1] })
		expect(t, want, joinOf(left, right, j, call("less", ref(6), ref(3)), call("notEquals", ref(2), ref(5))))
	}
}

func TestIntersectAndExcept(t *testing.T) {
	values := func(rows []row) []row { return lists.Map(rows, func(r row) row { return r[1:] }) }
	left, right := values(randomRows(9, 300, 40)), values(randomRows(10, 150, 60))
	for _, except := range []bool{false, true} {
		unspent := slices.Clone(right)
		want := where(left, func(l row) bool {
			i := slices.IndexFunc(unspent, func(r row) bool { return r[0] == l[0] })
			if i >= 0 {
				unspent = slices.Delete(unspent, i, i+1)
			}
			return i >= 0 != except
		})
		expect(t, want, func() plan.Node {
			return &plan.Intersect{Left: sourceOf(left, 1), Right: sourceOf(right, 2), Except: except}
		})
	}
}
