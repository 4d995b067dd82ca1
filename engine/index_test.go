package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"searchd/engine/column"
	"searchd/engine/vfs"
	"searchd/internal/blob"
	"searchd/internal/errcode"
)

// copies is a kind of index with two files that hold the column "value": one built with the part,
// and one built from that in the background.
type copies struct {
	reused  atomic.Int32  // background builds that had the sources of a merge
	stalled chan struct{} // if set, a background build reports here and then waits to be cancelled
}

func (k *copies) options(background bool) Options {
	o := tiny()
	o.NoBackground, o.IndexKinds = !background, []IndexKind{{Types: []string{"copy"}, Plan: k.plan}}
	return o
}

func (k *copies) plan(s *Schema) (files []IndexFile, _ error) {
	ref := s.Column("value").Ref()
	open := func(data blob.Reader, _ PartView) (any, error) {
		raw, err := data.Range(0, data.Size())
		return blob.Cast[int64](raw), err
	}
	for _, index := range s.Indexes {
		first := fmt.Sprint("first", index.Type.Args)
		files = append(files, IndexFile{
			ID: first, Index: index.Name, Column: ref.ID, Open: open,
			Check: func(values column.Column) (int, error) {
				if row := slices.Index(column.Values[int64](values), -1); row >= 0 {
					return row, errcode.IncorrectData.Errorf("it is negative")
				}
				return 0, nil
			},
			Build: func(_ context.Context, w io.Writer, p PartView, _ []Source) error {
				_, err := w.Write(must(p.Read(ref, 0, p.Rows())).(column.Numbers).Bytes())
				return err
			},
		}, IndexFile{
			ID: "second", Index: index.Name, Needs: []string{first}, Background: true, Open: open,
			Wanted: func(rows int, _ bool) bool { return rows >= 10 },
			Build: func(ctx context.Context, w io.Writer, p PartView, sources []Source) error {
				return k.buildSecond(ctx, w, must(p.Index(first)).([]int64), first, sources)
			},
		})
	}
	return files, nil
}

func (k *copies) buildSecond(ctx context.Context, w io.Writer, values []int64, first string, sources []Source) error {
	if k.stalled != nil {
		k.stalled <- struct{}{}
		<-ctx.Done()
		k.stalled <- struct{}{}
		return ctx.Err()
	}
	for _, source := range sources {
		old, _ := must(source.Part.Index(first)).([]int64)
		for row, value := range old {
			if to := source.NewRows[row]; (to == Dropped) != source.Part.isDeleted(uint32(row)) || to != Dropped && values[to] != value {
				return fmt.Errorf("the map of rows is wrong at %d", row)
			}
		}
	}
	k.reused.Add(int32(min(len(sources), 1)))
	_, err := w.Write(blob.Cast[byte](values))
	return err
}

func indexedSchema() *Schema {
	s := testSchema()
	s.Indexes = []IndexDef{{Name: "i", Expr: "value", Type: Call{Name: "copy"}}}
	return s
}

// indexFiles lists the files of each part, having checked their contents.
func indexFiles(t *TableView) string {
	var parts []string
	for _, p := range t.Parts {
		var ids []string
		for _, f := range t.Schema.IndexFiles() {
			if opened := must(p.Index(f.ID)); opened != nil {
				if !slices.EqualFunc(opened.([]int64), partRows(t, p), func(value int64, r row) bool { return value == r.value }) {
					panic("an index file disagrees with its part")
				}
				ids = append(ids, f.ID)
			}
		}
		if p.IndexBytes("i") != 8*p.Rows()*len(ids) {
			panic("the size of the index is wrong")
		}
		parts = append(parts, strings.Join(ids, "+"))
	}
	return strings.Join(parts, ",")
}

func TestIndexFilesFollowTheirTable(t *testing.T) {
	kind, fs := &copies{}, vfs.NewMem()
	db := openWithTable(t, fs, kind.options(false), indexedSchema())
	step := func(err error, want string) {
		t.Helper()
		if got := inspect(db, indexFiles); err != nil || got != want {
			t.Fatalf("files are %q, want %q; %v", got, want, err)
		}
		fs = fs.Crash(nil)
		db = openWithTable(t, fs, kind.options(false), indexedSchema())
		if got := inspect(db, indexFiles); got != want {
			t.Fatalf("after a crash, files are %q, want %q", got, want)
		}
	}
	alter := func(edit func(*Schema)) error {
		return db.Alter(ctx, table, func(s *Schema) error { edit(s); return nil })
	}
	must(write(db, rowsUpTo(0, 100), nil))
	must(write(db, rowsUpTo(98, 102), nil))
	step(nil, "first[],first[]")
	step(db.Materialize(ctx, table), "first[]+second,first[]")
	step(db.Optimize(ctx, table, true), "first[]+second")
	step(db.ClearIndex(ctx, table, "i"), "")
	step(db.runNext(db.pickIndexing), "")
	step(db.MaterializeIndex(ctx, table, "i"), "first[]+second")
	step(alter(func(s *Schema) { s.Indexes[0].Type.Args = []string{"2"} }), "")
	step(db.Optimize(ctx, table, true), "first[2]+second")
	w := must(db.NewWrite(ctx, table, WriteOptions{DeferredIndexes: []string{"i"}}))
	check(w.Append(blockOf(rowsUpTo(200, 215)...)))
	must(w.Commit())
	step(db.checkpoint(ctx, 0), "first[2]+second,")
	check(alter(func(s *Schema) { s.Settings["exclude_materialize_skip_indexes_on_merge"] = "j, i" }))
	step(db.Optimize(ctx, table, true), "")
	step(db.Materialize(ctx, table), "first[2]+second")
	step(alter(func(s *Schema) { s.Indexes = nil }), "")
	if names := strings.Join(must(fs.List()), " "); strings.Contains(names, "index") || kind.reused.Load() != 1 {
		t.Errorf("%d builds had sources, and files are %s", kind.reused.Load(), names)
	}
}

func TestRowsThatCannotBeIndexedAreRefused(t *testing.T) {
	db := openWithTable(t, vfs.NewMem(), new(copies).options(false), indexedSchema())
	rows := append(rowsUpTo(0, 300), row{300, -1})
	if _, err := write(db, rows, nil); !errors.Is(err, errcode.IncorrectData) || !strings.Contains(err.Error(), "row 301, column value") {
		t.Errorf("insert: %v", err)
	}
	expect(t, db, model{})
	check(db.CreateTable(table, testSchema(), OrReplace))
	must(write(db, rows, nil))
	if err := db.Alter(ctx, table, func(s *Schema) error { s.Indexes = indexedSchema().Indexes; return nil }); !errors.Is(err, errcode.IncorrectData) {
		t.Errorf("alter: %v", err)
	}
}

func TestBackgroundBuildsAreCancelledAndResumed(t *testing.T) {
	kind, fs := &copies{stalled: make(chan struct{}, 2)}, vfs.NewMem()
	db := openWithTable(t, fs, kind.options(true), indexedSchema())
	for _, interrupt := range []func() error{func() error { return db.Truncate(table) }, db.Close} {
		must(write(db, rowsUpTo(0, 100), nil))
		<-kind.stalled
		check(interrupt())
		<-kind.stalled
	}
	db = openWithTable(t, fs, new(copies).options(true), indexedSchema())
	eventually(t, "the index is built", func() bool { return inspect(db, indexFiles) == "first[]+second" })
}
