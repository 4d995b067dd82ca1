package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/engine/types"
	"searchd/engine/vfs"
	"searchd/internal/bitmap"
)

var (
	ctx   = context.Background()
	table = Name{DefaultDatabase, "t"}
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// tiny has a few dozen rows take the paths that millions would.
func tiny() Options {
	return Options{LogWriteBytes: 1000, SortBytes: 3000, FlushBytes: 20_000, MaxPartRows: 200, IndexDelay: time.Millisecond}
}

// testSchema is sorted by something other than its unique key, so that an upsert moves a row.
func testSchema() *Schema {
	return &Schema{
		Columns: []ColumnDef{{Name: "id", Type: types.UInt64}, {Name: "value", Type: types.Int64}, {Name: "text", Type: types.String}},
		OrderBy: []string{"value"}, UniqueKey: []string{"id"},
	}
}

func openWithTable(t testing.TB, fs vfs.FS, o Options, schema *Schema) *DB {
	db := must(Open(fs, o))
	t.Cleanup(func() { db.Close() })
	check(db.CreateTable(table, schema, IfNotExists))
	return db
}

type row struct {
	id    uint64
	value int64
}

func (r row) text() string { return strings.Repeat(fmt.Sprint(r.id, r.value), int(r.id%3)) }

func blockOf(rows ...row) column.Block {
	ids, values, texts := column.VectorOf[uint64](), column.VectorOf[int64](), column.StringsOf()
	for _, r := range rows {
		ids.Values, values.Values = append(ids.Values, r.id), append(values.Values, r.value)
		texts.Add([]byte(r.text()))
	}
	return column.Block{Columns: []column.Column{ids, values, texts}, Rows: len(rows)}
}

func rowsUpTo(from, to int) (rows []row) {
	for i := from; i < to; i++ {
		rows = append(rows, row{uint64(i), int64(i)})
	}
	return rows
}

// write commits rows, in blocks of 16, having deleted the rows that doomed accepts.
func write(db *DB, rows []row, doomed func(row) bool) (Written, error) {
	w, err := db.NewWrite(ctx, table, WriteOptions{})
	if err != nil {
		return Written{}, err
	}
	defer w.Abort()
	for ; len(rows) > 0; rows = rows[min(len(rows), 16):] {
		if err := w.Append(blockOf(rows[:min(len(rows), 16)]...)); err != nil {
			return Written{}, err
		}
	}
	if doomed != nil {
		w.DeleteWhere(func(t *TableView) (matched []bitmap.Bitmap, _ error) {
			for i, p := range t.Parts {
				matched = append(matched, bitmap.New(p.Rows()))
				for at, r := range partRows(t, p) {
					if doomed(r) {
						matched[i].Add(uint32(at))
					}
				}
			}
			return matched, nil
		})
	}
	return w.Commit()
}

// partRows reads all rows of a part, and checks that they are whole and in order.
func partRows(t *TableView, p PartView) (rows []row) {
	read := func(i int) column.Column { return must(p.Read(t.Schema.Columns[i].Ref(), 0, p.Rows())) }
	ids, values, texts := column.Values[uint64](read(0)), column.Values[int64](read(1)), column.Flatten(read(2)).(*column.Strings)
	for i := range ids {
		if rows = append(rows, row{ids[i], values[i]}); string(texts.At(i)) != rows[i].text() || i > 0 && values[i-1] > values[i] {
			panic(fmt.Sprintf("row %d of part %s is torn or out of order", i, p.Name()))
		}
	}
	return rows
}

// model is the value of each id.
type model map[uint64]int64

func (m model) after(rows []row, doomed func(row) bool) model {
	next := maps.Clone(m)
	maps.DeleteFunc(next, func(id uint64, value int64) bool { return doomed != nil && doomed(row{id, value}) })
	for _, r := range rows {
		next[r.id] = r.value
	}
	return next
}

// contents reads the live rows of a view, and checks that its key index finds each.
func contents(t *TableView) model {
	m := model{}
	var ids []uint64
	var addresses []Address
	for i, p := range t.Parts {
		for at, r := range partRows(t, p) {
			if !p.isDeleted(uint32(at)) {
				m[r.id], ids, addresses = r.value, append(ids, r.id), append(addresses, Address{i, uint32(at)})
			}
		}
	}
	if len(m) != len(ids) || len(m) != t.Rows() {
		panic(fmt.Sprintf("%d keys in %d rows, counted as %d", len(m), len(ids), t.Rows()))
	}
	addresses = append(addresses, Address{Part: -1})
	lookups := slices.Repeat([]Address{{Part: -1}}, len(addresses))
	keys := part.NewKeys([]column.Column{column.VectorOf(append(ids, 1<<60)...)})
	if err := findKeys(t.Schema, t.Parts, keys, func(i int, at Address) { lookups[i] = at }); err != nil {
		panic(err)
	}
	for i, found := range lookups {
		if found != addresses[i] {
			panic(fmt.Sprintf("the row at %v was looked up at %v", addresses[i], found))
		}
	}
	return m
}

func inspect[T any](db *DB, look func(*TableView) T) T {
	s := db.Snapshot()
	defer s.Release()
	return look(must(s.Table(table)))
}

func expect(t *testing.T, db *DB, want model) {
	t.Helper()
	if got := inspect(db, contents); !maps.Equal(got, want) {
		t.Fatalf("the table holds\n%v, want\n%v", got, want)
	}
}

func partCount(t *TableView) int { return len(t.Parts) }

// eventually waits for background work.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
