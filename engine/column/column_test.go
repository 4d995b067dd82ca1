package column_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/text"
	"searchd/engine/types"
)

// fill appends n rows drawn from few values, so that there are ties.
func fill(r *rand.Rand, c column.Flat, t *types.Type, n int) {
	for range n {
		switch c := c.(type) {
		case column.Numbers:
			values := []float64{-300, -1, 0, 1, 2, 70000, math.Inf(1), math.NaN()}
			c.Append(convert.Wrap(column.VectorOf(values[r.IntN(len(values))]), t))
		case *column.Strings:
			c.Add([]byte("abc")[r.IntN(2) : 1+r.IntN(3)])
		case *column.Array:
			fill(r, c.Elems, t.Elem, r.IntN(3))
			c.EndRow()
		case *column.Nullable:
			fill(r, c.Values, t.Elem, 1)
			c.Nulls = append(c.Nulls, uint8(r.IntN(2)))
		case *column.Tuple:
			for i, field := range c.Fields {
				fill(r, field, t.Fields[i].Type, 1)
			}
		}
	}
}

// sample is a random column, beside the text of its rows as an oracle.
type sample struct {
	*testing.T
	random *rand.Rand
	kind   *types.Type
	column column.Column
	texts  []string
}

func (s sample) show(c column.Column) []string {
	printRow, texts := text.NewPrinter(s.kind, c, text.Quoted), make([]string, c.Len())
	for row := range texts {
		texts[row] = string(printRow(nil, row))
	}
	return texts
}

func (s sample) check(operation string, got column.Column, want []string) {
	s.Helper()
	if !slices.Equal(s.show(got), want) {
		s.Errorf("%s = %.5q, want %.5q", operation, s.show(got), want)
	}
}

func (s sample) someRows() (rows []uint32, texts []string) {
	for range s.column.Len() {
		row := s.random.IntN(s.column.Len())
		rows, texts = append(rows, uint32(row)), append(texts, s.texts[row])
	}
	return rows, texts
}

func eachSample(t *testing.T, rows int, test func(sample)) {
	for _, name := range []string{
		"UInt8", "Int16", "UInt64", "Int64", "BFloat16", "Float32", "Float64", "String", "Nullable(Float32)",
		"Array(Int32)", "Array(Array(Nullable(String)))", "Tuple(String, Array(String))",
	} {
		t.Run(name, func(t *testing.T) {
			kind, err := types.Parse(name)
			if err != nil {
				t.Fatal(err)
			}
			flat, r := column.New(kind), rand.New(rand.NewPCG(1, 2))
			fill(r, flat, kind, rows)
			s := sample{t, r, kind, flat, nil}
			s.texts = s.show(flat)
			test(s)

			picked, texts := s.someRows()
			test(sample{t, r, kind, column.Pick(flat, picked), texts})
			test(sample{t, r, kind, column.Constant(flat.Slice(0, 1), rows), slices.Repeat(s.texts[:1], rows)})
		})
	}
}

func TestMovingRows(t *testing.T) {
	eachSample(t, 20, func(s sample) {
		rows, texts := s.someRows()
		s.check("Take", s.column.Take(rows), texts)
		s.check("Slice", s.column.Slice(3, 17).Slice(2, 9), s.texts[5:12])
		s.check("TakeSpans", column.TakeSpans(column.Flatten(s.column), []int{9, 12, 4, 4, 0, 2}), slices.Concat(s.texts[9:12], s.texts[:2]))

		built := column.New(s.kind)
		built.Append(s.column.Slice(5, 15))
		built.Truncate(4)
		built.Append(s.column)
		s.check("Append", built, slices.Concat(s.texts[5:9], s.texts))

		zero := s.show(column.Defaults(s.kind, 1))[0]
		s.check("Spread", column.Spread(s.column.Slice(0, 2), s.kind, []uint32{1, 3}, 4), []string{zero, s.texts[0], zero, s.texts[1]})
	})
}

func TestKeysAreEqualWhenRowsAre(t *testing.T) {
	eachSample(t, 40, func(s sample) {
		keys, compare := column.Keys([]column.Column{s.column}, 40), column.Compare(s.column, s.column, column.SortKey{})
		for i, a := range s.texts {
			for j, b := range s.texts {
				if bytes.Equal(keys.At(i), keys.At(j)) != (a == b) || (compare(i, j) == 0) != (a == b) {
					s.Fatalf("keys or order of %s and %s disagree with their text", a, b)
				}
			}
		}
	})
}

func TestSortedRowsIsAStableSort(t *testing.T) {
	const rows = 600 // enough for the radix sort
	eachSample(t, rows, func(s sample) {
		shuffle, _ := s.someRows()
		columns := []column.Column{s.column, s.column.Take(shuffle)}
		for _, key := range []column.SortKey{{}, {Descending: true}, {NullsFirst: true}, {Descending: true, NullsFirst: true}} {
			keys := []column.SortKey{key, {}}
			compare, want := column.CompareAll(columns, columns, keys), column.RowsWith(make([]uint8, rows), 0)
			slices.SortStableFunc(want, func(a, b uint32) int { return compare(int(a), int(b)) })
			if !slices.Equal(column.SortedRows(columns, keys, rows), want) {
				s.Errorf("wrong order for %+v", key)
			}
		}
	})
}

func TestNaNAndNullSortOutsideTheOrder(t *testing.T) {
	c := &column.Nullable{Nulls: []uint8{1, 0, 0, 0}, Values: column.VectorOf(0, math.NaN(), 2, 1)}
	for key, want := range map[column.SortKey][]uint32{
		{}:                 {3, 2, 1, 0},
		{Descending: true}: {2, 3, 1, 0},
		{NullsFirst: true}: {0, 1, 3, 2},
	} {
		if got := column.SortedRows([]column.Column{c}, []column.SortKey{key}, 4); !slices.Equal(got, want) {
			t.Errorf("%+v gives %v, want %v", key, got, want)
		}
	}
}
