package part

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"searchd/engine/column"
	"searchd/engine/dynamic"
	"searchd/engine/text"
	"searchd/engine/types"
)

func randomDocuments(rng *rand.Rand, t *types.Type, rows int) column.Flat {
	c, parse := column.New(t), text.NewParser(t, text.Raw)
	for row := range rows {
		members := []string{fmt.Sprintf(`"all":%d`, row)}
		for i, key := range []string{"z", "n", "a.b", "a.c", "m", "late"} {
			if rng.IntN(1+i*i) == 0 && (key != "late" || row > rows/2) {
				members = append(members, fmt.Sprintf("%q:%s", key, []string{"1", `"7"`, "[2.5]", `[{"x":1}]`}[rng.IntN(min(i, 3)+1)]))
			}
		}
		if err := parse(c, []byte("{"+strings.Join(members, ",")+"}")); err != nil {
			panic(err)
		}
	}
	return c
}

func TestDocumentsReadBackWholeAndByPath(t *testing.T) {
	const rows = 3000
	rng := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"JSON", "JSON(n UInt8, max_dynamic_paths=3)", "JSON(max_dynamic_paths=0)"} {
		ref := ColumnRef{ID: 1, Type: must(types.Parse(name))}
		all, w := randomDocuments(rng, ref.Type, rows), NewWriter(nil, "p", 1, []Column{{ColumnRef: ref}})
		for from := 0; from < rows; from += 500 {
			if err := w.Append(0, all.Slice(from, from+500)); err != nil {
				t.Fatal(err)
			}
		}
		r := must(w.Finish())
		if got, want := must(r.JSONPaths(ref)), []string{"a.b", "a.c", "all", "late", "m", "n", "z"}; !slices.Equal(got, want) {
			t.Errorf("%s has the paths %v, want %v", name, got, want)
		}
		checkSame(t, name, must(r.Read(ref, 7, 2900)), all.Slice(7, 2900))
		for _, count := range []int{0, 5, 400} {
			picked := make([]uint32, count)
			for i := range picked {
				picked[i] = rng.Uint32N(rows)
			}
			checkSame(t, name, must(r.Fetch(ref, picked)), all.Take(picked))
			for _, path := range []string{"all", "late", "n", "^a", "a.c.:Int64", "m[].x", "none"} {
				narrow := ref
				narrow.Paths = dynamic.PathsFor(path)
				_, selector, err := dynamic.Subcolumn(ref.Type, path)
				if err != nil {
					t.Fatal(err)
				}
				checkSame(t, name+" "+path, selector(column.Flatten(must(r.Fetch(narrow, picked)))), selector(all.Take(picked).(column.Flat)))
			}
		}
	}
}
