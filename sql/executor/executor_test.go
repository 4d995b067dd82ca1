package executor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/lists"
	"searchd/sql/function"
	"searchd/sql/plan"
)

func TestFilterUnionAndLimit(t *testing.T) {
	rows := randomRows(1, 2000, 4)
	want := slices.Concat(where(rows, func(r row) bool { return r[1] != 0 }), rows[5:900], rows)
	expect(t, want[700:len(want)-1000], func() plan.Node {
		branches := []plan.Node{filter(sourceOf(rows, 1, 2), ref(2)), limit(sourceOf(rows, 1, 2), 5, 895), sourceOf(rows, 1, 2)}
		return limit(&plan.Union{Branches: branches, Columns: branches[0].Outputs()}, 700, uint64(len(want)-1700))
	})
}

func TestLimitEndsAnEndlessInput(t *testing.T) {
	expect(t, []row{{1000}, {2000}}, func() plan.Node {
		return limit(filter(endless(1), call("not", call("modulo", ref(1), number(1000)))), 1, 2)
	})
	expect(t, []row{{0}}, func() plan.Node {
		pairs := &plan.Join{Left: endless(1), Right: limit(endless(2), 0, 5000)}
		return limit(project(pairs, 3, call("plus", ref(1), ref(2))), 0, 1)
	})
}

func TestErrorPastTheLimitIsIgnored(t *testing.T) {
	for range 50 {
		failing := project(endless(1), 2, call("intDiv", number(0), call("minus", ref(1), number(200))))
		if rows, err := flatRows(newExecution(t, 4, 1), limit(failing, 0, 200)); err != nil || len(rows) != 200 {
			t.Fatalf("got %d rows and %v", len(rows), err)
		}
	}
}

func TestSort(t *testing.T) {
	rows := randomRows(2, 3000, 40, 5)
	keys := []plan.SortKey{{ID: 2, SortKey: column.SortKey{Descending: true}}, {ID: 3}}
	compare := func(a, b row) int { return cmp.Or(cmp.Compare(b[1], a[1]), cmp.Compare(a[2], b[2])) }
	sorted := slices.SortedStableFunc(slices.Values(rows), compare)
	sort := func(top int, ties bool) plan.Node {
		return &plan.Sort{Unary: plan.Unary{Input: sourceOf(rows, 1, 2, 3)}, Keys: keys, Top: uint64(top), WithTies: ties}
	}
	expect(t, sorted, func() plan.Node { return sort(0, false) })
	expect(t, sorted, func() plan.Node { return sort(5000, true) })
	for _, top := range []int{1, 20, 1000} {
		expect(t, sorted[:top], func() plan.Node { return sort(top, false) })
		tied := where(sorted, func(r row) bool { return compare(r, sorted[top-1]) <= 0 })
		expect(t, tied, func() plan.Node { return sort(top, true) })
		expect(t, tied, func() plan.Node { return limit(sort(0, false), 0, uint64(top), keys...) })
	}
}

func TestLimitBy(t *testing.T) {
	rows, seen := randomRows(3, 3000, 30, 9), map[[2]int64]int{}
	want := where(rows, func(r row) bool {
		seen[[2]int64(r[1:])]++
		return seen[[2]int64(r[1:])] == 2 || seen[[2]int64(r[1:])] == 3
	})
	expect(t, want, func() plan.Node {
		return &plan.LimitBy{Unary: plan.Unary{Input: sourceOf(rows, 1, 2, 3)}, Keys: []plan.ID{2, 3}, Offset: 1, Count: 2}
	})
}

// summarize is the oracle of the calls in TestAggregate.
func summarize(group []row) row {
	ids, values := lists.Map(group, func(r row) int64 { return r[0] }), lists.Map(group, func(r row) int64 { return r[2] })
	var sum int64
	var distinct row
	for _, value := range values {
		if sum += value; !slices.Contains(distinct, value) {
			distinct = append(distinct, value)
		}
	}
	least, greatest := slices.Min(values), slices.Max(values)
	return slices.Concat(row{
		int64(len(group)), sum, sum / int64(len(group)), least, greatest, ids[0], ids[len(ids)-1],
		ids[slices.Index(values, least)], ids[slices.Index(values, greatest)],
		slices.Sorted(slices.Values(values))[len(values)/2], int64(len(distinct)),
	}, ids, distinct)
}

func TestAggregate(t *testing.T) {
	id, value := int64Column(1), int64Column(3)
	calls := []plan.AggregateCall{
		aggregated("count", false), aggregated("sum", false, value), aggregated("avg", false, value),
		aggregated("min", false, value), aggregated("max", false, value), aggregated("any", false, id),
		aggregated("anyLast", false, id), aggregated("argMin", false, id, value), aggregated("argMax", false, id, value),
		aggregated("quantileExact", false, value), aggregated("count", true, value),
		aggregated("groupArray", false, id), aggregated("groupUniqArray", false, value),
	}
	for _, groups := range []int64{7, 2000} {
		rows := randomRows(4, 3000, groups, 50)
		var want []row
		for _, r := range rows {
			if group := where(rows, func(other row) bool { return other[1] == r[1] }); group[0][0] == r[0] {
				want = append(want, append(row{r[1]}, summarize(group)...))
			}
		}
		expect(t, want, func() plan.Node {
			return &plan.Aggregate{Input: sourceOf(rows, 1, 2, 3), Keys: []plan.Column{int64Column(2)}, Calls: calls}
		})
		expect(t, []row{summarize(rows)}, func() plan.Node { return &plan.Aggregate{Input: sourceOf(rows, 1, 2, 3), Calls: calls} })
	}
	expect(t, nil, func() plan.Node {
		return &plan.Aggregate{Input: sourceOf(nil, 1, 2, 3), Keys: []plan.Column{int64Column(2)}, Calls: calls}
	})
}

func TestWideRowsMakeSmallBlocks(t *testing.T) {
	const rows, length = 3000, 1536
	for _, wide := range []plan.Expr{
		call("range", ref(1), call("plus", ref(1), number(length))),
		&plan.Const{Type: types.Array(types.Int64), Value: column.ArrayOf(column.VectorOf(make([]int64, length)...))},
	} {
		seen := 0
		err := newExecution(t, 3, 65409).Run(project(limit(endless(1), 0, rows), 2, wide), func(b column.Block) error {
			if seen += b.Rows; b.Rows*length*8 > 3*maxBlockBytes {
				t.Errorf("a block has %d rows", b.Rows)
			}
			return nil
		})
		if err != nil || seen != rows {
			t.Errorf("got %d rows and %v", seen, err)
		}
	}
}

func TestLimitsEndEndlessWork(t *testing.T) {
	all := plan.Unary{Input: endless(1)}
	accumulators := []plan.Node{
		&plan.Sort{Unary: all, Keys: []plan.SortKey{{ID: 1}}},
		&plan.Sort{Unary: all, Keys: []plan.SortKey{{ID: 1}}, Top: 1 << 40},
		&plan.LimitBy{Unary: all, Keys: []plan.ID{1}, Count: 1},
		&plan.Aggregate{Input: all.Input, Keys: []plan.Column{int64Column(1)}},
		&plan.Aggregate{Input: all.Input, Calls: []plan.AggregateCall{aggregated("uniq", false, int64Column(1))}},
		&plan.Aggregate{Input: all.Input, Calls: []plan.AggregateCall{aggregated("groupArray", false, int64Column(1))}},
		&plan.Join{Left: endless(2), Right: all.Input},
	}
	discard := func(column.Block) error { return nil }
	for _, n := range accumulators {
		for want, set := range map[error]func(*Execution){
			errcode.MemoryLimitExceeded: func(e *Execution) { e.settings.MaxMemoryUsage = 1 << 20 },
			errcode.TooManyRows:         func(e *Execution) { e.settings.MaxRowsToRead = 50000 },
			errcode.TimeoutExceeded:     func(e *Execution) { e.settings.MaxExecutionTime = time.Millisecond },
			context.Canceled: func(e *Execution) {
				var cancel func()
				e.ctx, cancel = context.WithCancel(e.ctx)
				time.AfterFunc(time.Millisecond, cancel)
			},
		} {
			e := newExecution(t, 3, 1000)
			set(e)
			if err := e.Run(n, discard); !errors.Is(err, want) {
				t.Errorf("%T: got %v, want %v", n, err, want)
			}
		}
	}
}

func TestPanicFailsTheStatement(t *testing.T) {
	broken := &plan.Call{Args: []plan.Expr{ref(1)}, Function: &function.Bound{
		Type: types.Int64,
		Eval: func(args []column.Column, _ int) (column.Column, error) {
			if slices.Contains(column.Values[int64](args[0]), 5000) {
				panic("broken")
			}
			return args[0], nil
		},
	}}
	everyWay(t, func(t *testing.T, e *Execution) {
		if _, err := flatRows(e, limit(project(endless(1), 2, broken), 0, 10000)); !errors.Is(err, errcode.LogicalError) {
			t.Errorf("got %v", err)
		}
	})
}

func BenchmarkOperators(b *testing.B) {
	const rows = 1 << 22
	count := &plan.Numbers{Column: plan.Column{ID: 1, Type: types.UInt64}, Count: rows}
	keys := func(id plan.ID, distinct int64) plan.Node {
		scattered := call("multiply", call("toInt64", &plan.Ref{Column: count.Column}), number(2654435761))
		return project(count, id, call("modulo", scattered, number(distinct)))
	}
	key := int64Column(2)
	sum := []plan.AggregateCall{aggregated("sum", false, key)}
	for name, n := range map[string]plan.Node{
		"sum":        &plan.Aggregate{Input: keys(2, 100), Calls: sum},
		"fewGroups":  &plan.Aggregate{Input: keys(2, 100), Keys: []plan.Column{key}, Calls: sum},
		"manyGroups": &plan.Aggregate{Input: keys(2, rows/4), Keys: []plan.Column{key}, Calls: sum},
		"sort":       &plan.Sort{Unary: plan.Unary{Input: keys(2, rows)}, Keys: []plan.SortKey{{ID: 2}}},
		"top":        &plan.Sort{Unary: plan.Unary{Input: keys(2, rows)}, Keys: []plan.SortKey{{ID: 2}}, Top: 10},
		"join":       &plan.Join{Left: keys(2, rows), Right: limit(keys(3, rows), 0, rows/8), JoinKeys: plan.JoinKeys{LeftKeys: []plan.ID{2}, RightKeys: []plan.ID{3}}},
		"tiny":       limit(&plan.Sort{Unary: plan.Unary{Input: limit(keys(2, 50), 0, 100)}, Keys: []plan.SortKey{{ID: 2}}, Top: 10}, 0, 10),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := newExecution(b, 0, 65409).Run(n, func(column.Block) error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
