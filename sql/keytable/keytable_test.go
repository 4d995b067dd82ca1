package keytable

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/engine/wide"
)

func serially(tasks int, do func(int)) error {
	for task := range tasks {
		do(task)
	}
	return nil
}

// randomColumn has random values under its NULLs too.
func randomColumn(r *rand.Rand, t *types.Type, rows, distinct int) column.Flat {
	if t.IsNullable() {
		return &column.Nullable{
			Nulls:  column.Values[uint8](randomColumn(r, types.UInt8, rows, 2)),
			Values: randomColumn(r, t.Elem, rows, distinct),
		}
	}
	numbers, texts := make([]int64, rows), make([]string, rows)
	for i := range rows {
		numbers[i] = int64(r.IntN(distinct))
		texts[i] = strconv.Itoa(int(numbers[i]))
		if t.Kind != types.KindUInt8 {
			numbers[i] -= int64(distinct / 2)
		}
	}
	if t.IsString() {
		return column.StringsOf(texts...)
	}
	if t.IsWideInteger() {
		return wide.Store(wide.Load(column.VectorOf(numbers...), types.Int64), t)
	}
	return convert.Wrap(column.VectorOf(numbers...), t)
}

func TestAgainstMap(t *testing.T) {
	const rows = 40000
	r := rand.New(rand.NewPCG(1, 2))
	for _, keyTypes := range [][]*types.Type{
		{}, {types.UInt8}, {types.Int64}, {types.Int16, types.Float32, types.Int8}, {types.Nullable(types.Int32)},
		{types.Nullable(types.Int64), types.Int32, types.Float64}, {types.String}, {types.Nullable(types.String), types.Int16},
		{types.Int8, types.Nullable(types.Int128)},
	} {
		for _, distinct := range []int{3, 5000} {
			block := column.Block{Rows: rows}
			for _, keyType := range keyTypes {
				c := column.Column(randomColumn(r, keyType, rows, distinct))
				if distinct == 3 {
					c = column.Pick(c.Slice(0, 6), column.Values[uint32](convert.Wrap(randomColumn(r, types.UInt8, rows, 6), types.UInt32)))
				}
				block.Columns = append(block.Columns, c)
			}
			checkKeys(t, keyTypes, block)
		}
	}
}

func checkKeys(t *testing.T, keyTypes []*types.Type, block column.Block) {
	t.Helper()
	var numbers, fresh []uint32
	seen, encoded := map[string]uint32{}, column.Keys(block.Columns, block.Rows)
	for row := range block.Rows {
		key := string(encoded.At(row))
		if _, ok := seen[key]; !ok {
			seen[key], fresh = uint32(len(fresh)), append(fresh, uint32(row))
		}
		numbers = append(numbers, seen[key])
	}

	table := New(keyTypes)
	var gotNumbers, gotFresh []uint32
	for from := 0; from < block.Rows; from += 1000 {
		more, rows := table.Insert(block.Slice(from, from+1000))
		gotNumbers = append(gotNumbers, more...)
		for _, row := range rows {
			gotFresh = append(gotFresh, row+uint32(from))
		}
	}
	if !slices.Equal(gotNumbers, numbers) || !slices.Equal(gotFresh, fresh) {
		t.Errorf("%v: the table numbers keys wrongly", keyTypes)
	}

	union, err := Unite(keyTypes, []column.Block{block.Slice(0, 10).Clone(), block.Slice(10, block.Rows).Clone()}, true, serially)
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := union.Number(serially); !slices.Equal(got, numbers) {
		t.Errorf("%v: the union numbers keys wrongly", keyTypes)
	}
}

func BenchmarkInsert(b *testing.B) {
	for _, keyType := range []*types.Type{types.Int64, types.String} {
		for _, distinct := range []int{100, 1 << 20} {
			const rows = 1 << 20
			keys := column.Block{Columns: []column.Column{randomColumn(rand.New(rand.NewPCG(1, 2)), keyType, rows, distinct)}, Rows: rows}
			b.Run(keyType.String()+"/"+strconv.Itoa(distinct), func(b *testing.B) {
				for b.Loop() {
					table := New([]*types.Type{keyType})
					for from := 0; from < rows; from += 1 << 14 {
						table.Insert(keys.Slice(from, from+1<<14))
					}
				}
			})
		}
	}
}
