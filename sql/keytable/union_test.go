package keytable

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"searchd/engine/column"
	"searchd/engine/types"
)

func TestRecentKeysUniteInOrderOfFirstAppearance(t *testing.T) {
	const blocks, rows = 40, 5000
	keyTypes := []*types.Type{types.UInt64, types.String, types.Int32}
	for _, distinct := range []int{3, 20_000, 1 << 30} {
		r, table, want := rand.New(rand.NewPCG(5, 6)), NewRecent(keyTypes), map[int]uint32{}
		var pieces []column.Block
		var local, wanted []uint32
		for range blocks {
			wide, text, narrow := column.VectorOf[uint64](), column.StringsOf(), column.VectorOf[int32]()
			for range rows {
				key := r.IntN(distinct)
				if _, ok := want[key]; !ok {
					want[key] = uint32(len(want))
				}
				wide.Values, narrow.Values, wanted = append(wide.Values, uint64(key%50)<<40), append(narrow.Values, int32(-key/350)), append(wanted, want[key])
				text.Add(fmt.Append(nil, key/50%7))
			}
			b := column.Block{Columns: []column.Column{wide, text, narrow}, Rows: rows}
			numbers, fresh := table.Insert(b)
			local, pieces = append(local, numbers...), append(pieces, b.Take(fresh))
		}
		if table.Len() > 5*len(want) {
			t.Errorf("%d keys have %d numbers", len(want), table.Len())
		}
		union, err := Unite(keyTypes, pieces, true, serially)
		if err != nil || union.Keys != len(want) {
			t.Fatalf("found %d keys of %d: %v", union.Keys, len(want), err)
		}
		numbers, _ := union.Number(serially)
		for row, number := range local {
			if numbers[number] != wanted[row] {
				t.Fatalf("of %d keys, row %d has number %d, want %d", len(want), row, numbers[number], wanted[row])
			}
		}
	}
}
