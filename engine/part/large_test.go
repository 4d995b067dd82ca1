package part

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/engine/vfs"
)

// The rows are enough for several windows of repeats, and the text for more than one page of byte pairs.
func TestLargeColumnsReadBack(t *testing.T) {
	const rows = 100_000
	r := rand.New(rand.NewPCG(3, 4))
	texts := func(value func(row int) string) column.Flat {
		c := column.StringsOf()
		for row := range rows {
			c.Add([]byte(value(row)))
		}
		return c
	}
	falling := make([]int64, rows)
	for row := range falling {
		falling[row] = 1e6 - 37*int64(row) + r.Int64N(9)
	}
	for name, c := range map[string]column.Flat{
		"few":    texts(func(int) string { return fmt.Sprint(r.IntN(5)) }),
		"skewed": texts(func(int) string { return fmt.Sprintf("https://example.org/%x", r.IntN(1+r.IntN(9000))) }),
		"unique": texts(func(row int) string {
			return fmt.Sprintf("request %d of user %x took %d ms in all", row, r.Uint32(), r.IntN(99))
		}),
		"mixed": texts(func(row int) string { return strings.Repeat("long ", row%3/2*r.IntN(9)/8*200) }),
		"line":  column.VectorOf(falling...),
	} {
		ref := ColumnRef{ID: 1, Type: types.String}
		if name == "line" {
			ref.Type = types.Int64
		}
		w := NewWriter(vfs.NewMem(), "p", 0, []Column{{ColumnRef: ref}})
		for from := 0; from < rows; from += rows / 8 {
			if err := w.Append(0, c.Slice(from, from+rows/8)); err != nil {
				t.Fatal(err)
			}
		}
		reader, err := w.Finish()
		if err != nil {
			t.Fatal(err)
		}
		for _, gap := range []int{1, 2, 7, 100, 20_000} {
			var wanted []uint32
			for row := r.IntN(50); row < rows; row += 1 + r.IntN(gap) {
				wanted = append(wanted, uint32(row))
			}
			for some := range slices.Chunk(wanted, 5000) {
				ref.Arena = column.NewArena()
				got, err := reader.Fetch(ref, some)
				if gap == 1 {
					got, err = reader.Read(ref, int(some[0]), int(some[0])+len(some))
				}
				if err != nil || got.Len() != len(some) {
					t.Fatalf("%s with gaps up to %d: %v", name, gap, err)
				}
				compare := column.Compare(got, c, column.SortKey{})
				for i, row := range some {
					if compare(i, int(row)) != 0 {
						t.Fatalf("%s with gaps up to %d: row %d differs", name, gap, row)
					}
				}
				ref.Arena.Release()
			}
		}
	}
}
