package executor

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"os"
	"slices"
	"testing"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/plan"
)

// withLittleMemory checks the rows of a plan that needs the disk.
func withLittleMemory(t *testing.T, build func() plan.Node, check func([]row)) {
	t.Helper()
	for _, threads := range []int{1, 3} {
		e := newExecution(t, threads, 1000)
		e.settings.MaxMemoryUsage, e.TempDir = 600_000, t.TempDir()
		check(must(flatRows(e, build())))
		if left := must(os.ReadDir(e.TempDir)); len(left) > 0 || e.onDisk.Load() != 0 || e.memory.Load() != 0 {
			t.Errorf("%d files, %d bytes on disk and %d in memory are left", len(left), e.onDisk.Load(), e.memory.Load())
		}
		e.settings.MaxTemporaryData = 1000
		if _, err := flatRows(e, build()); !errors.Is(err, errcode.TooManyRowsOrBytes) {
			t.Errorf("got %v without room on disk", err)
		}
	}
}

func TestSortThroughDiskIsStable(t *testing.T) {
	rows := randomRows(1, 60_000, 300)
	want := slices.SortedStableFunc(slices.Values(rows), func(a, b row) int { return cmp.Compare(b[1], a[1]) })
	withLittleMemory(t, func() plan.Node {
		return &plan.Sort{Unary: plan.Unary{Input: sourceOf(rows, 1, 2)}, Keys: []plan.SortKey{{ID: 2, SortKey: column.SortKey{Descending: true}}}}
	}, func(got []row) {
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Error("the rows differ")
		}
	})
}

func TestGroupsThroughDiskKeepTheOrderOfTheirRows(t *testing.T) {
	rows, want := randomRows(2, 60_000, 40_000), map[int64]row{}
	for _, r := range rows {
		want[r[1]] = append(want[r[1]], r[0])
	}
	withLittleMemory(t, func() plan.Node {
		input := plan.NewSource("", []plan.Column{int64Column(1), int64Column(2)}, blockOf(rows, 2))
		return &plan.Aggregate{Input: input, Keys: input.Columns[1:], Calls: []plan.AggregateCall{aggregated("groupArray", false, int64Column(1))}}
	}, func(rows []row) {
		got := map[int64]row{}
		for _, r := range rows {
			got[r[0]] = r[1:]
		}
		if len(rows) != len(want) || !maps.EqualFunc(got, want, slices.Equal) {
			t.Error("the groups differ")
		}
	})
}

func TestNestedColumnsReadBackFromDisk(t *testing.T) {
	pairs := &column.Tuple{Fields: []column.Flat{
		column.StringsOf("a", "", "ccc"), column.WithNulls(column.VectorOf[int16](1, 2, 3), []uint8{0, 1, 0}),
	}}
	arrays := &column.Array{Offsets: column.Offsets{0, 1, 1, 3}, Elems: pairs}
	b := column.Block{Columns: []column.Column{arrays.Slice(1, 3)}, Rows: 2}
	file := must(newExecution(t, 1, 10).newSpillFile([]*types.Type{must(types.Parse("Array(Tuple(String, Nullable(Int16)))"))}))
	defer file.close()
	if got := must(file.read(must(file.write(b)))); !bytes.Equal(column.Keys(got.Columns, 2).Data, column.Keys(b.Columns, 2).Data) {
		t.Error("the rows differ")
	}
}

func TestTail(t *testing.T) {
	rows := randomRows(3, 200)
	for _, c := range []struct{ offset, count, from, to uint64 }{{0, 7, 193, 200}, {60, 70, 70, 140}, {5, plan.NoLimit, 0, 195}, {300, 1, 0, 0}, {0, 0, 0, 0}} {
		expect(t, rows[c.from:c.to], func() plan.Node {
			return &plan.Tail{Unary: plan.Unary{Input: sourceOf(rows, 1)}, Offset: c.offset, Count: c.count}
		})
	}
}
