package engine

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/engine/vfs"
)

// negation compiles any key to the negative of the second column.
type negation struct{}

func (negation) CompileKey([]string, []types.Field) (func(column.Block) ([]column.Column, error), []*types.Type, error) {
	return func(b column.Block) ([]column.Column, error) {
		values := slices.Clone(column.Values[float64](b.Columns[1]))
		for i := range values {
			values[i] = -values[i]
		}
		return []column.Column{column.VectorOf(values...)}, nil
	}, []*types.Type{types.Float64}, nil
}

// prunable returns one part sorted by (a, -b), whose c roughly follows a and may be NULL or NaN.
func prunable(t *testing.T, rng *rand.Rand) *TableView {
	const rows = 12_000
	db := openWithTable(t, vfs.NewMem(), Options{Compiler: negation{}, NoBackground: true}, &Schema{
		Columns: []ColumnDef{{Name: "a", Type: types.Float64}, {Name: "b", Type: types.Float64}, {Name: "c", Type: types.Nullable(types.Float64)}},
		OrderBy: []string{"`a`", "-b"},
	})
	a, b, c, nulls := make([]float64, rows), make([]float64, rows), make([]float64, rows), make([]uint8, rows)
	for i := range rows {
		a[i], b[i] = float64(rng.IntN(1+rng.IntN(8))), -float64(rng.IntN(12))
		if c[i] = a[i] + float64(rng.IntN(2)); rng.IntN(4000) == 0 {
			c[i], nulls[i] = math.NaN(), uint8(rng.IntN(2))
		}
	}
	w := must(db.NewWrite(ctx, table, WriteOptions{}))
	check(w.Append(column.Block{Columns: []column.Column{column.VectorOf(a...), column.VectorOf(b...), &column.Nullable{Nulls: nulls, Values: column.VectorOf(c...)}}, Rows: rows}))
	must(w.Commit())
	check(db.Optimize(ctx, table, true))
	s := db.Snapshot()
	t.Cleanup(s.Release)
	return must(s.Table(table))
}

// randomCondition returns a condition, and its meaning for each row of values.
func randomCondition(rng *rand.Rand, refs []ColumnRef, values [][]float64, depth int) (Condition, func(row int) bool) {
	if depth > 0 && rng.IntN(3) > 0 {
		left, inLeft := randomCondition(rng, refs, values, depth-1)
		right, inRight := randomCondition(rng, refs, values, depth-1)
		if rng.IntN(3) == 0 {
			return Condition{Kind: Or, Children: []Condition{left, right}}, func(row int) bool { return inLeft(row) || inRight(row) }
		}
		return Condition{Kind: And, Children: []Condition{left, right}}, func(row int) bool { return inLeft(row) && inRight(row) }
	}
	i, x, y := rng.IntN(len(refs)), float64(rng.IntN(12)-1), float64(rng.IntN(12)-1)
	if rng.IntN(3) == 0 {
		return Condition{Kind: InSet, Column: refs[i], Set: column.VectorOf(x, y, x)}, func(row int) bool { return values[i][row] == x || values[i][row] == y }
	}
	c := Condition{Kind: InRange, Column: refs[i], Low: Bound{column.VectorOf(x), rng.IntN(2) == 0}, High: Bound{column.VectorOf(y), rng.IntN(2) == 0}}
	switch rng.IntN(4) {
	case 0:
		c.Low, x = Bound{}, math.Inf(-1)
	case 1:
		c.High, y = Bound{}, math.Inf(1)
	}
	return c, func(row int) bool {
		v := values[i][row]
		return (v > x || v == x && !c.Low.Exclusive) && (v < y || v == y && !c.High.Exclusive)
	}
}

func floatsOf(v *TableView, ref ColumnRef) []float64 {
	c := must(v.Parts[0].Read(ref, 0, v.Rows()))
	if nullable, ok := c.(*column.Nullable); ok {
		c = nullable.Values // NaN under each NULL
	}
	return column.Values[float64](c)
}

func TestPruningKeepsEveryMatchingRow(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	v := prunable(t, rng)
	refs := []ColumnRef{v.Schema.SortKey(0), v.Schema.SortKey(1), v.Schema.Column("c").Ref()}
	values := [][]float64{floatsOf(v, refs[0]), floatsOf(v, refs[1]), floatsOf(v, refs[2])}
	for range 600 {
		c, holds := randomCondition(rng, refs, values, 2)
		exact := len(c.Children) == 0 && c.Column.ID == refs[0].ID
		kept, end := make([]bool, v.Rows()), -1
		for _, r := range v.Prune(0, c) {
			if r.From <= end || r.Len() <= 0 {
				t.Fatalf("range %v follows row %d", r, end)
			}
			for end = r.From; end < r.To; end++ {
				kept[end] = true
			}
		}
		for row := range kept {
			if holds(row) != kept[row] && (exact || holds(row)) {
				t.Fatalf("row %d: kept is %v under %+v", row, kept[row], c)
			}
		}
	}
}

func TestPruningUsesLaterKeysAndMarks(t *testing.T) {
	v := prunable(t, rand.New(rand.NewPCG(1, 1)))
	equals := func(ref ColumnRef, x float64) Condition {
		return Condition{Kind: InRange, Column: ref, Low: Bound{Value: column.VectorOf(x)}, High: Bound{Value: column.VectorOf(x)}}
	}
	b := floatsOf(v, v.Schema.SortKey(1))
	both := v.Prune(0, Condition{Kind: And, Children: []Condition{equals(v.Schema.SortKey(1), 3), equals(v.Schema.SortKey(0), 2)}})
	if len(both) != 1 || b[both[0].From] != 3 || b[both[0].To-1] != 3 {
		t.Errorf("both keys leave %v", both)
	}
	if marked := v.Prune(0, equals(v.Schema.Column("c").Ref(), 0)); len(marked) != 1 || marked[0].To > v.Rows()/2 {
		t.Errorf("marks leave %v", marked)
	}
}
