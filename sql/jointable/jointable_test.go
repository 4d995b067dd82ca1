package jointable

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"

	"searchd/engine/column"
)

var workers = Workers{
	Count:  3,
	Charge: func(int) error { return nil },
	Spread: func(tasks int, do func(int)) error {
		var all sync.WaitGroup
		for task := range tasks {
			all.Go(func() { do(task) })
		}
		all.Wait()
		return nil
	},
}

func mapped[T column.Element](draws []int, f func(int) T) column.Flat {
	values := make([]T, len(draws))
	for i, draw := range draws {
		values[i] = f(draw)
	}
	return column.VectorOf(values...)
}

var keyKinds = map[string]func(draws []int) column.Flat{
	"byte":  func(d []int) column.Flat { return mapped(d, func(x int) uint8 { return uint8(x) }) },
	"dense": func(d []int) column.Flat { return mapped(d, func(x int) int32 { return int32(3*x - 50) }) },
	"sparse": func(d []int) column.Flat {
		return mapped(d, func(x int) uint64 { return uint64(x) * 0x9e3779b97f4a7c15 })
	},
	"extreme": func(d []int) column.Flat {
		return mapped(d, func(x int) int64 { return math.MaxInt64 + int64(x) - 1 })
	},
	"text": func(d []int) column.Flat {
		c := column.StringsOf()
		for _, x := range d {
			c.Add([]byte(strconv.Itoa(x)))
		}
		return c
	},
	"nullable": func(d []int) column.Flat {
		nulls := column.Values[uint8](mapped(d, func(x int) uint8 { return uint8(1 - min(x%5, 1)) }))
		return &column.Nullable{Nulls: nulls, Values: mapped(d, func(x int) int32 { return int32(x / 2) })}
	},
}

func keysOf(kinds []string, draws []int) column.Block {
	b := column.Block{Rows: len(draws)}
	for _, kind := range kinds {
		b.Columns = append(b.Columns, keyKinds[kind](draws))
	}
	return b
}

func draw(random *rand.Rand, rows, below int) []int {
	draws := make([]int, rows)
	for i := range draws {
		draws[i] = random.IntN(below)
	}
	return draws
}

func TestTableAndFilterAgreeWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lists := [][]string{{"byte", "dense"}, {"dense", "dense"}, {"sparse", "dense"}, {"nullable", "text"}, {"nullable", "byte"}}
	for kind := range keyKinds {
		lists = append(lists, []string{kind})
	}
	slices.SortFunc(lists, slices.Compare)
	for _, kinds := range lists {
		for i, draws := range [][]int{nil, {5}, {1, 2, 3}, random.Perm(200), draw(random, 300, 40), draw(random, 40_000, 30_000)} {
			for _, nullSafe := range [][]int{nil, {0}} {
				t.Run(fmt.Sprint(kinds, i, nullSafe), func(t *testing.T) {
					check(t, keysOf(kinds, draws), keysOf(kinds, draw(random, 500, 2*len(draws)+9)), nullSafe)
				})
			}
		}
	}
}

func check(t *testing.T, built, probing column.Block, nullSafe []int) {
	rows, text := map[string][]uint32{}, column.Keys(built.Columns, built.Rows)
	_, nulls := column.SplitNulls(built.Columns[0])
	for row := range built.Rows {
		if key := string(text.At(row)); nulls == nil || nullSafe != nil || nulls[row] == 0 {
			rows[key] = append(rows[key], uint32(row))
		}
	}
	table, err := Build(nullSafe, built, workers)
	if err != nil {
		t.Fatal(err)
	}
	passes := NewFilter(built.Columns[0].(column.Flat), 1<<20).Test(probing.Columns[0])
	text = column.Keys(probing.Columns, probing.Rows)
	for row, match := range new(Finder).Find(table, probing) {
		var got []uint32
		for ; match != None; match = table.After(match) {
			got = append(got, match)
		}
		if want := rows[string(text.At(row))]; !slices.Equal(got, want) || want != nil && nullSafe == nil && passes[row] == 0 {
			t.Fatalf("row %d matches %v, want %v; the filter says %d", row, got, want, passes[row])
		}
	}
}

func TestFilterStopsMostStrangers(t *testing.T) {
	all := rand.New(rand.NewPCG(3, 4)).Perm(20_000)
	for _, kind := range []string{"dense", "sparse", "text"} {
		passes := NewFilter(keyKinds[kind](all[:10_000]), 1<<20).Test(keyKinds[kind](all[10_000:]))
		if passed := len(column.RowsWith(passes, 1)); passed > 300 {
			t.Errorf("%s: %d of 10000 strangers pass", kind, passed)
		}
	}
}
