package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"searchd/engine/vfs"
	"searchd/internal/errcode"
)

// randomStep does something to the table, and returns what it holds if that succeeded.
func randomStep(rng *rand.Rand, db *DB, m model) (model, error) {
	var rows []row
	var doomed func(row) bool
	switch n := rng.IntN(40); {
	case n == 0:
		return model{}, db.Truncate(table)
	case n < 3:
		return m, db.Optimize(ctx, table, n == 1)
	case n < 5:
		return m, db.checkpoint(ctx, 0)
	case n < 9:
		return m, db.mergeInMemory(inspect(db, func(t *TableView) *tableIdentity { return t.identity }), db.memoryPolicy().choose)
	case n < 12:
		return m, db.runNext(db.pickMerge)
	case n < 19:
		remainder := rng.Uint64N(7)
		doomed = func(r row) bool { return r.id%7 == remainder }
	}
	for range rng.IntN([]int{2, 4, 20, 400}[rng.IntN(4)]) {
		rows = append(rows, row{rng.Uint64N(500), rng.Int64N(2000) - 1000})
	}
	if rng.IntN(3) == 0 {
		slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.value, b.value) })
	}
	written, err := write(db, rows, doomed)
	next := m.after(rows, doomed)
	kept, appended := m.after(nil, doomed), model{}.after(rows, nil)
	if err == nil && (int(written.Deleted) != len(m)-len(kept) || int(written.Replaced) != len(kept)+len(appended)-len(next)) {
		panic(fmt.Sprintf("wrong counts: %+v", written))
	}
	return next, err
}

func TestRandomHistoriesMatchAMap(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng, fs, o, m := rand.New(rand.NewPCG(seed, 0)), vfs.NewMem(), tiny(), model{}
			o.NoBackground = seed%2 == 0
			db := openWithTable(t, fs, o, testSchema())
			for range 12 {
				held, heldModel := db.Snapshot(), m
				for range rng.IntN(30) {
					m = must(randomStep(rng, db, m))
					expect(t, db, m)
				}
				if rng.IntN(3) > 0 {
					fs = fs.Crash(rng)
				}
				check(db.Close())
				if !maps.Equal(contents(must(held.Table(table))), heldModel) {
					t.Fatal("a snapshot changed")
				}
				db = openWithTable(t, fs, o, testSchema())
				held.Release()
				expect(t, db, m)
			}
			check(errors.Join(db.DropTable(table, false), db.Close()))
			if names := must(fs.List()); len(names) != 2 {
				t.Errorf("an empty folder holds %v", names)
			}
		})
	}
}

var errDisk = errors.New("the disk failed")

// Each call to the disk fails in turn, alone or with the next few. A step that fails must have done
// nothing, unless the power is cut at once: then it may have done all.
func TestAFaultAtAnyCallLosesNothing(t *testing.T) {
	o := tiny()
	o.NoBackground = true
	for n, reached := 0, true; reached; n++ {
		rng, chance, fs, m, calls := rand.New(rand.NewPCG(3, 0)), rand.New(rand.NewPCG(uint64(n), 1)), vfs.NewMem(), model{}, 0
		db := openWithTable(t, fs, o, testSchema())
		fs.SetFault(func(op vfs.Op, _ string) error {
			if op == vfs.OpRemove {
				return nil // these come from other goroutines, at no fixed point
			}
			if calls++; calls > n && calls <= n+1+n%3*2 {
				return errDisk
			}
			return nil
		})
		var undecided []model
		for range 40 {
			next, err := randomStep(rng, db, m)
			if err == nil {
				if !maps.Equal(m, next) {
					undecided = nil
				}
				m = next
			} else if undecided = append(undecided, next); !errors.Is(err, errDisk) {
				t.Fatalf("fault %d: %v", n, err)
			}
			if err != nil {
				expect(t, db, m)
				expectAfterCrash(t, fs.Crash(chance), o, append(undecided, m))
			}
		}
		expectAfterCrash(t, fs.Crash(chance), o, append(undecided, m))
		db.Close()
		reached = calls > n
	}
}

func expectAfterCrash(t *testing.T, fs *vfs.Mem, o Options, allowed []model) {
	t.Helper()
	db := must(Open(fs, o))
	defer db.Close()
	got := inspect(db, contents)
	if !slices.ContainsFunc(allowed, func(m model) bool { return maps.Equal(m, got) }) {
		t.Fatalf("after a crash the table holds\n%v, want one of\n%v", got, allowed)
	}
}

func TestConcurrentUpsertsDeletesAndMerges(t *testing.T) {
	const writers, keys = 4, 40
	fs := vfs.NewMem()
	db := openWithTable(t, fs, tiny(), testSchema())
	must(write(db, rowsUpTo(0, keys), nil))
	models := make([]model, writers)
	var running sync.WaitGroup
	for w := range uint64(writers) {
		running.Go(func() {
			rng, own := rand.New(rand.NewPCG(w, 0)), 1000*(w+1)
			models[w] = model{}
			for step := range 150 {
				rows := []row{{rng.Uint64N(keys), rng.Int64N(100)}} // contended by all writers
				for range rng.IntN([]int{3, 3, 3, 80}[step%4]) {
					rows = append(rows, row{own + rng.Uint64N(100), rng.Int64N(100)})
				}
				var doomed func(row) bool
				if step%10 == 0 {
					doomed = func(r row) bool { return r.id/1000 == w+1 && r.value%2 == 0 }
				}
				must(write(db, rows, doomed))
				if models[w] = models[w].after(rows[1:], doomed); step%50 == 0 {
					check(db.Optimize(ctx, table, true))
				}
				if step%10 == 5 && len(inspect(db, contents).after(nil, func(r row) bool { return r.id >= keys })) != keys {
					t.Error("a contended key is missing")
				}
			}
		})
	}
	running.Wait()
	want := inspect(db, contents).after(nil, func(r row) bool { return r.id >= keys })
	for _, m := range models {
		maps.Copy(want, m)
	}
	expect(t, db, want)
	expectAfterCrash(t, fs.Crash(nil), tiny(), []model{want})
}

// damageAtStart returns what keeps a folder, or its table, from being used.
func damageAtStart(fs *vfs.Mem) error {
	db, err := Open(fs, Options{NoBackground: true})
	if err != nil {
		return err
	}
	defer func() { check(db.abandon()) }()
	_, err = db.current.Load().soundTable(table)
	return err
}

func TestDamagedFilesAreRefusedByName(t *testing.T) {
	fs := vfs.NewMem()
	db := openWithTable(t, fs, Options{NoBackground: true}, testSchema())
	must(write(db, rowsUpTo(0, 100), nil))
	check(db.Optimize(ctx, table, true))
	for i := range 3 {
		must(write(db, rowsUpTo(i, i+1), nil))
	}
	for _, name := range must(fs.List()) {
		damaged := fs.Crash(rand.New(rand.NewPCG(1, 1)))
		damaged.Edit(name, func(data []byte) []byte { data[len(data)/2] ^= 1; return data })
		before := must(damaged.List())
		if err := damageAtStart(damaged); !errors.Is(err, errcode.ChecksumDoesntMatch) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
		if after := must(damaged.List()); slices.ContainsFunc(before, func(name string) bool { return !slices.Contains(after, name) }) {
			t.Errorf("a start changed %v to %v", before, after)
		}
		check(damaged.Remove(name))
		if err := damageAtStart(damaged); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("without %s: %v", name, err)
		}
	}
}

func TestAManifestOfAnotherVersionIsRefused(t *testing.T) {
	for _, version := range []string{"1", "3"} {
		fs := vfs.NewMem()
		check(fs.SwapManifest(nil, []byte("searchd manifest "+version+" anything\n")))
		if _, err := Open(fs, Options{}); !errors.Is(err, errcode.UnknownFormatVersion) || !strings.Contains(err.Error(), "version "+version) {
			t.Error(err)
		}
	}
}

func FuzzDecoders(f *testing.F) {
	f.Add(must(new(DB).encodeManifest(&state{databases: []string{DefaultDatabase}}, 1)))
	f.Add([]byte("\x02\x00\x00\x00{}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, manifestErr := decodeManifest(data)
		_, _, recordErr := decodeLogRecord(data)
		for _, err := range []error{manifestErr, recordErr} {
			if err != nil && errcode.Of(err) == errcode.Unknown {
				t.Errorf("an error without a class: %v", err)
			}
		}
	})
}
