package executor

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/lists"
	"searchd/sql/aggregate"
	"searchd/sql/function/builtin"
	"searchd/sql/plan"
	"searchd/sql/settings"
)

// The oracles work on rows of Int64.
type row = []int64

// randomRows returns rows of their own number, and then values below each limit.
func randomRows(seed uint64, count int, limits ...int64) []row {
	r, rows := rand.New(rand.NewPCG(seed, 0)), make([]row, count)
	for i := range rows {
		rows[i] = append(row{int64(i)}, lists.Map(limits, r.Int64N)...)
	}
	return rows
}

func blockOf(rows []row, width int) column.Block {
	b := column.Block{Rows: len(rows)}
	for i := range width {
		b.Columns = append(b.Columns, column.VectorOf(lists.Map(rows, func(r row) int64 { return r[i] })...))
	}
	return b
}

func int64Column(id plan.ID) plan.Column { return plan.Column{ID: id, Type: types.Int64} }

func ref(id plan.ID) plan.Expr { return &plan.Ref{Column: int64Column(id)} }

func number(n int64) plan.Expr { return &plan.Const{Type: types.Int64, Value: column.VectorOf(n)} }

func call(name string, args ...plan.Expr) plan.Expr {
	scalar, _ := builtin.Registry().Lookup(name)
	return &plan.Call{Function: must(scalar.Resolve(plan.Args(args))), Args: args}
}

func aggregated(name string, distinct bool, args ...plan.Column) plan.AggregateCall {
	f, _ := aggregate.Lookup(name)
	bound := must(f.Resolve(nil, typesOf(args), distinct))
	return plan.AggregateCall{
		Column: plan.Column{ID: -1, Type: bound.Type}, Function: bound,
		Args: lists.Map(args, func(c plan.Column) plan.ID { return c.ID }),
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sourceOf yields rows in blocks of uneven sizes, under the given IDs.
func sourceOf(rows []row, ids ...plan.ID) plan.Node {
	return &plan.Source{Columns: lists.Map(ids, int64Column), Next: func() (column.Block, error) {
		if len(rows) == 0 {
			return column.Block{}, io.EOF
		}
		count := 1 + len(rows)/3
		b := blockOf(rows[:count], len(ids))
		rows = rows[count:]
		return b, nil
	}}
}

func endless(id plan.ID) plan.Node {
	count := &plan.Numbers{Column: plan.Column{ID: id, Type: types.UInt64}, Count: plan.NoLimit}
	return project(count, id, call("toInt64", &plan.Ref{Column: count.Column}))
}

func project(input plan.Node, id plan.ID, e plan.Expr) plan.Node {
	return &plan.Project{Input: input, Assignments: []plan.Assignment{{Column: plan.Column{ID: id, Type: e.ResultType()}, Expr: e}}}
}

func limit(input plan.Node, offset, count uint64, ties ...plan.SortKey) plan.Node {
	return &plan.Limit{Unary: plan.Unary{Input: input}, Offset: offset, Count: count, Ties: ties}
}

func filter(input plan.Node, condition plan.Expr) plan.Node {
	return &plan.Filter{Unary: plan.Unary{Input: input}, Condition: condition}
}

func newExecution(tb testing.TB, threads, blockSize int) *Execution {
	s := settings.Default()
	s.MaxThreads, s.MaxBlockSize = threads, blockSize
	return New(tb.Context(), &s)
}

// everyWay runs a test at several block sizes and numbers of threads.
func everyWay(t *testing.T, test func(*testing.T, *Execution)) {
	for _, threads := range []int{1, 2, 5} {
		for _, blockSize := range []int{3, 50, 65409} {
			t.Run(fmt.Sprint(threads, "x", blockSize), func(t *testing.T) { test(t, newExecution(t, threads, blockSize)) })
		}
	}
}

// flatRows returns the rows of n, with the elements of an array in its place.
func flatRows(e *Execution, n plan.Node) (rows []row, err error) {
	err = e.Run(n, func(b column.Block) error {
		b = flatten(b)
		for i := range b.Rows {
			var r row
			for _, c := range b.Columns {
				value := c.Slice(i, i+1)
				if array, ok := c.(*column.Array); ok {
					value = array.At(i)
				}
				r = append(r, convert.Numbers[int64](value)...)
			}
			rows = append(rows, r)
		}
		return nil
	})
	return rows, err
}

// expect checks the rows of a plan, which is built anew for each run.
func expect(t *testing.T, want []row, build func() plan.Node) {
	t.Helper()
	everyWay(t, func(t *testing.T, e *Execution) {
		got, err := flatRows(e, build())
		if err != nil {
			t.Fatal(err)
		}
		for i := range min(len(got), len(want)) {
			if !slices.Equal(got[i], want[i]) {
				t.Fatalf("row %d is %v, want %v", i, got[i], want[i])
			}
		}
		if len(got) != len(want) {
			t.Errorf("got %d rows, want %d", len(got), len(want))
		}
		if held := e.memory.Load(); held != 0 {
			t.Errorf("%d bytes are still charged", held)
		}
	})
}

func where(rows []row, keep func(row) bool) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !keep(r) })
}
