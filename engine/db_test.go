package engine

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/engine/types"
	"searchd/engine/vfs"
	"searchd/internal/errcode"
)

func TestBadDeclarationsAreRefused(t *testing.T) {
	db := openWithTable(t, vfs.NewMem(), Options{}, testSchema())
	create := func(edit func(*Schema)) error {
		s := testSchema()
		edit(s)
		return db.CreateTable(Name{DefaultDatabase, "other"}, s, FailIfExists)
	}
	alter := func(edit func(*Schema)) error {
		return db.Alter(ctx, table, func(s *Schema) error { edit(s); return nil })
	}
	for i, c := range []struct{ got, want error }{
		{db.CreateDatabase(DefaultDatabase, false), errcode.DatabaseAlreadyExists},
		{db.DropDatabase(DefaultDatabase, false), errcode.BadArguments},
		{db.DropDatabase("absent", true), nil},
		{db.CreateTable(table, testSchema(), FailIfExists), errcode.TableAlreadyExists},
		{db.CreateTable(Name{"absent", "t"}, testSchema(), OrReplace), errcode.UnknownDatabase},
		{db.DropTable(Name{DefaultDatabase, "absent"}, false), errcode.UnknownTable},
		{create(func(s *Schema) { s.Columns[1].Name = "id" }), errcode.DuplicateColumn},
		{create(func(s *Schema) { s.Columns[2].Name = "\xff" }), errcode.BadArguments},
		{create(func(s *Schema) { s.Columns[2].Codec = []Call{{Name: "Brotli"}} }), errcode.UnknownCodec},
		{create(func(s *Schema) { s.Columns[2].Codec = []Call{{"ZSTD", []string{"99"}}} }), errcode.IllegalCodecParameter},
		{create(func(s *Schema) { s.Indexes = []IndexDef{{Name: "i", Type: Call{Name: "rtree"}}} }), errcode.NotImplemented},
		{create(func(s *Schema) { s.UniqueKey = []string{"absent"} }), errcode.UnknownIdentifier},
		{create(func(s *Schema) { s.Columns[0].Type = types.Nullable(types.UInt64) }), errcode.DataTypeCannotBeUsedInKey},
		{create(func(s *Schema) { s.Columns[1].Type = types.Nullable(types.Int64) }), errcode.IllegalColumn},
		{alter(func(s *Schema) { s.OrderBy = []string{"id"} }), errcode.NotImplemented},
		{alter(func(s *Schema) { s.Columns[2].Type = types.UInt8 }), errcode.NotImplemented},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("case %d: %v, want %v", i, c.got, c.want)
		}
	}
}

func TestADroppedColumnDoesNotComeBack(t *testing.T) {
	fs := vfs.NewMem()
	db := openWithTable(t, fs, tiny(), testSchema())
	must(write(db, rowsUpTo(0, 100), nil))
	must(write(db, rowsUpTo(100, 103), nil))
	check(db.Alter(ctx, table, func(s *Schema) error {
		s.Columns[2] = ColumnDef{Name: "text", Type: types.String, Codec: []Call{{Name: "ZSTD"}}}
		return nil
	}))
	db = openWithTable(t, fs.Crash(nil), tiny(), testSchema())
	check(db.Optimize(ctx, table, true))
	inspect(db, func(v *TableView) bool {
		texts := must(v.Parts[0].Read(v.Schema.Column("text").Ref(), 0, 103)).(*column.Strings)
		commits := column.Values[uint64](must(v.Parts[0].Fetch(part.Commits(), []uint32{99, 100})))
		if len(texts.Data) > 0 || v.Schema.Version != 2 || !slices.Equal(commits, []uint64{1, 2}) {
			t.Errorf("texts %q, version %d, commits %v", texts.Data, v.Schema.Version, commits)
		}
		return true
	})
}

func TestATableIsReplacedOnlyByACommit(t *testing.T) {
	fs := vfs.NewMem()
	db := openWithTable(t, fs, tiny(), testSchema())
	must(write(db, rowsUpTo(0, 3), nil))
	stale := must(db.NewWrite(ctx, table, WriteOptions{}))
	check(stale.Append(blockOf(row{7, 7})))
	w := must(db.NewTableWrite(ctx, table, testSchema(), OrReplace, WriteOptions{}))
	check(w.Append(blockOf(rowsUpTo(10, 500)...)))
	expect(t, db, model{}.after(rowsUpTo(0, 3), nil))
	must(w.Commit())
	if _, err := stale.Commit(); !errors.Is(err, errcode.UnknownTable) {
		t.Errorf("a write to the old table: %v", err)
	}
	expectAfterCrash(t, fs.Crash(nil), tiny(), []model{model{}.after(rowsUpTo(10, 500), nil)})
}

func TestAnAbortedOrLateWriteLeavesNothing(t *testing.T) {
	path := t.TempDir()
	dir := must(vfs.OpenDir(path))
	db := openWithTable(t, dir, tiny(), testSchema())
	aborted := must(db.NewWrite(ctx, table, WriteOptions{}))
	check(aborted.Append(blockOf(rowsUpTo(0, 500)...)))
	aborted.Abort()
	eventually(t, "its files are gone", func() bool { return len(must(dir.List())) == 3 }) // the manifest, a log and the reserve
	must(write(db, rowsUpTo(0, 2), nil))
	late := must(db.NewWrite(ctx, table, WriteOptions{}))
	check(errors.Join(late.Append(blockOf(rowsUpTo(0, 500)...)), db.Close()))
	db = openWithTable(t, must(vfs.OpenDir(path)), tiny(), testSchema())
	if _, err := late.Commit(); !errors.Is(err, errcode.Aborted) {
		t.Errorf("a commit after Close: %v", err)
	}
	expect(t, db, model{0: 0, 1: 1})
}

func TestWaitingWritesShareASync(t *testing.T) {
	const writers = 10
	fs := vfs.NewMem()
	db := openWithTable(t, fs, Options{NoBackground: true}, testSchema())
	var syncs atomic.Int32
	fs.SetFault(func(op vfs.Op, _ string) error {
		if op == vfs.OpSync {
			syncs.Add(1)
		}
		return nil
	})
	var running sync.WaitGroup
	db.lock()
	for i := range writers {
		running.Go(func() { must(write(db, []row{{uint64(i % 5), 1}}, nil)) })
	}
	eventually(t, "all are waiting", func() bool {
		db.queue.Lock()
		defer db.queue.Unlock()
		return len(db.queue.waiting) == writers
	})
	db.unlock()
	if running.Wait(); syncs.Load() != 1 {
		t.Errorf("%d syncs", syncs.Load())
	}
	expectAfterCrash(t, fs.Crash(nil), Options{}, []model{{0: 1, 1: 1, 2: 1, 3: 1, 4: 1}})
}

func TestSmallWritesLeaveFewParts(t *testing.T) {
	db := openWithTable(t, vfs.NewMem(), Options{}, testSchema())
	for i := range 2000 {
		must(write(db, []row{{uint64(i % 700), int64(i)}}, nil))
		if n := inspect(db, partCount); n > maxMemoryParts {
			t.Fatalf("%d parts after %d writes", n, i+1)
		}
	}
}

func TestTheBackgroundMergesAndDropsDeletedRows(t *testing.T) {
	o := tiny()
	o.MaxPartRows = 0
	db := openWithTable(t, vfs.NewMem(), o, testSchema())
	for i := range 20 {
		must(write(db, rowsUpTo(100*i, 100*i+100), nil))
	}
	eventually(t, "parts are few", func() bool { return inspect(db, partCount) < minMergeInputs })
	must(write(db, nil, func(r row) bool { return r.id%2 == 0 }))
	eventually(t, "deleted rows are gone", func() bool {
		return inspect(db, func(v *TableView) bool {
			return !slices.ContainsFunc(v.Parts, func(p PartView) bool { return p.Deleted != nil })
		})
	})
	expect(t, db, model{}.after(rowsUpTo(0, 2000), nil).after(nil, func(r row) bool { return r.id%2 == 0 }))
}

func TestAMergeOfManyWindowsKeepsTheOrder(t *testing.T) {
	db := openWithTable(t, vfs.NewMem(), Options{NoBackground: true, LogWriteBytes: 1}, testSchema())
	rng, m := rand.New(rand.NewPCG(1, 1)), model{}
	for _, spread := range []int64{10, 1000, 1 << 40} {
		rows := make([]row, 3*maxBatchRows)
		for i := range rows {
			rows[i] = row{rng.Uint64N(200_000), rng.Int64N(spread)}
		}
		must(write(db, rows, nil))
		m = m.after(rows, nil)
	}
	check(db.Optimize(ctx, table, true))
	if expect(t, db, m); inspect(db, partCount) != 1 {
		t.Error("more than one part is left")
	}
}

func BenchmarkUpsertOneRow(b *testing.B) {
	db := openWithTable(b, must(vfs.OpenDir(b.TempDir())), Options{}, testSchema())
	b.SetParallelism(16)
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			must(write(db, []row{{rand.Uint64N(100_000), 1}}, nil))
		}
	})
}

func BenchmarkInsertVectors(b *testing.B) {
	const rows, length = 4096, 384
	schema := &Schema{Columns: []ColumnDef{{Name: "id", Type: types.UInt64}, {Name: "v", Type: types.Array(types.Float32)}}, OrderBy: []string{"id"}}
	db := openWithTable(b, must(vfs.OpenDir(b.TempDir())), Options{NoBackground: true}, schema)
	ids := make([]uint64, rows)
	vectors := &column.Array{Offsets: column.EvenOffsets(rows, length), Elems: column.VectorOf(make([]float32, rows*length)...)}
	b.SetBytes(50 * rows * length * 4)
	for b.Loop() {
		w := must(db.NewWrite(ctx, table, WriteOptions{}))
		for block := range 50 {
			for i := range ids {
				ids[i] = uint64(block*rows + i)
			}
			check(w.Append(column.Block{Columns: []column.Column{column.VectorOf(ids...), vectors}, Rows: rows}))
		}
		must(w.Commit())
		check(db.Truncate(table))
	}
}
