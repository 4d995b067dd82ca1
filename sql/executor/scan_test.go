package executor

import (
	"slices"
	"testing"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/engine/vfs"
	"searchd/internal/bitmap"
	"searchd/internal/lists"
	"searchd/sql/plan"
)

// storedTable writes rows of (id, a, b) in three parts, deletes those whose a is 0, and returns the
// table and its live rows in the order of storage.
func storedTable(tb testing.TB, count int) (*engine.TableView, []row) {
	db := must(engine.Open(vfs.NewMem(), engine.Options{NoBackground: true}))
	name, schema := engine.Name{Database: "default", Table: "t"}, &engine.Schema{OrderBy: []string{"id"}, PrimaryKey: 1}
	for _, name := range []string{"id", "a", "b"} {
		schema.Columns = append(schema.Columns, engine.ColumnDef{Name: name, Type: types.Int64})
	}
	must(0, db.CreateTable(name, schema, engine.FailIfExists))
	rows := randomRows(7, count, 10, 100)
	for part := range slices.Chunk(rows, count/3+1) {
		w := must(db.NewWrite(tb.Context(), name, engine.WriteOptions{}))
		must(0, w.Append(blockOf(part, 3)))
		must(w.Commit())
	}
	w := must(db.NewWrite(tb.Context(), name, engine.WriteOptions{}))
	w.DeleteWhere(func(table *engine.TableView) ([]bitmap.Bitmap, error) {
		return newExecution(tb, 1, 1000).matchingRows(scanOf(table, call("not", ref(2)), 2))
	})
	must(w.Commit())
	snapshot := db.Snapshot()
	tb.Cleanup(func() {
		snapshot.Release()
		must(0, db.Close())
	})
	return must(snapshot.Table(name)), where(rows, func(r row) bool { return r[1] != 0 })
}

// stored returns columns of the table, whose IDs count from 1.
func stored(table *engine.TableView, ids ...plan.ID) []plan.StoredColumn {
	return lists.Map(ids, func(id plan.ID) plan.StoredColumn {
		return plan.StoredColumn{Column: int64Column(id), Source: table.Schema.Columns[id-1].Ref()}
	})
}

func scanOf(table *engine.TableView, filter plan.Expr, reads ...plan.ID) *plan.Scan {
	return &plan.Scan{Table: table, Columns: stored(table, 1, 2, 3), Filter: filter, FilterColumns: stored(table, reads...)}
}

func TestScan(t *testing.T) {
	table, live := storedTable(t, 3000)
	for _, c := range []struct {
		scan *plan.Scan
		want func(row) bool
	}{
		{scanOf(table, nil), func(row) bool { return true }},
		{scanOf(table, ref(3), 3), func(r row) bool { return r[2] != 0 }},
		{scanOf(table, call("less", ref(3), number(3)), 3), func(r row) bool { return r[2] < 3 }},
		{scanOf(table, call("intDiv", number(4), ref(2)), 2), func(r row) bool { return r[1] <= 4 }},
	} {
		want := where(live, c.want)
		expect(t, want, func() plan.Node { return c.scan })
		everyWay(t, func(t *testing.T, e *Execution) {
			var ids row
			for i, set := range must(e.matchingRows(c.scan)) {
				p := table.Parts[i]
				ids = append(ids, column.Values[int64](must(p.Fetch(c.scan.Columns[0].Source, rowsOf(set))))...)
			}
			if !slices.Equal(ids, lists.Map(want, func(r row) int64 { return r[0] })) {
				t.Error("the sets of matching rows are wrong")
			}
		})
	}
}

func TestScanReadsOnlyWhatItNeeds(t *testing.T) {
	table, _ := storedTable(t, 3000)
	cost := func(scan *plan.Scan) Stats {
		e := newExecution(t, 2, 1000)
		must(e.Collect(scan))
		return e.Stats()
	}
	condition := call("less", ref(1), number(5))
	all, filtered, pruned := scanOf(table, nil), scanOf(table, condition, 1), scanOf(table, condition, 1)
	pruned.Pruning = engine.Condition{Kind: engine.InRange, Column: all.Columns[0].Source, High: engine.Bound{Value: column.VectorOf[int64](5)}}
	if a, f, p := cost(all), cost(filtered), cost(pruned); a.ReadRows != 3000 || f.ReadBytes >= a.ReadBytes || p.ReadRows > 1001 {
		t.Errorf("reading everything costs %+v, a filter %+v, and with pruning %+v", a, f, p)
	}
}

func TestFetchKeepsOrderAndRepeats(t *testing.T) {
	table, live := storedTable(t, 900)
	var want []row
	for _, r := range slices.SortedStableFunc(slices.Values(live), func(a, b row) int { return int(a[2] - b[2]) }) {
		want = append(want, r[:1], r[:1])
	}
	expect(t, want, func() plan.Node {
		scan := &plan.Scan{Table: table, Columns: stored(table, 3), Address: &plan.Column{ID: 9, Type: types.UInt64}}
		sorted := &plan.Sort{Unary: plan.Unary{Input: scan}, Keys: []plan.SortKey{{ID: 3}}}
		twice := &plan.Join{Left: sorted, Right: limit(endless(8), 0, 2)}
		return project(&plan.Fetch{Input: twice, Table: table, Address: 9, Columns: stored(table, 1)}, 1, ref(1))
	})
}

func BenchmarkMatchingRows(b *testing.B) {
	table, _ := storedTable(b, 1<<20)
	scan := scanOf(table, call("less", ref(3), number(30)), 3)
	for b.Loop() {
		must(newExecution(b, 1, 65409).matchingRows(scan))
	}
}
