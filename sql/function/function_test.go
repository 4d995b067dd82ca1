package function

import (
	"errors"
	"slices"
	"testing"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// reciprocal returns a function that fails on zero, and counts the rows it is given.
func reciprocal(computed *int) *Scalar {
	eval := func(args []column.Column, rows int) (column.Column, error) {
		*computed += rows
		result := slices.Clone(column.Values[float64](args[0]))
		for i, x := range result {
			if x == 0 {
				return nil, errcode.IllegalDivision.Errorf("division by zero")
			}
			result[i] = 1 / x
		}
		return column.VectorOf(result...), nil
	}
	return &Scalar{Name: "reciprocal", Aliases: []string{"inverse"}, AnyCase: true, MinArgs: 1, MaxArgs: 1,
		Bind: func([]Arg) (*types.Type, Eval, error) { return types.Float64, eval, nil }}
}

func run(t *testing.T, kind *types.Type, c column.Column) (result column.Column, computed int, err error) {
	t.Helper()
	bound, err := reciprocal(&computed).Resolve([]Arg{{Type: kind}})
	if err != nil || !bound.Type.Equal(kind) {
		t.Fatalf("bound to %v, %v for %s", bound, err, kind)
	}
	result, err = bound.Eval([]column.Column{c}, c.Len())
	return result, computed, err
}

func TestRepeatedValuesAreComputedOnce(t *testing.T) {
	result, computed, err := run(t, types.Float64, column.Constant(column.VectorOf(2.0), 3))
	if err != nil || computed != 1 || !slices.Equal(column.Values[float64](result), []float64{0.5, 0.5, 0.5}) {
		t.Errorf("a constant gave %v, %v after %d rows", result, err, computed)
	}
	result, computed, err = run(t, types.LowCardinality(types.Float64), column.Pick(column.VectorOf(2.0, 4), []uint32{1, 0, 1}))
	if err != nil || computed != 2 || !slices.Equal(column.Values[float64](result), []float64{0.25, 0.5, 0.25}) {
		t.Errorf("a dictionary gave %v, %v after %d rows", result, err, computed)
	}
}

func TestOnlyVisibleValuesFail(t *testing.T) {
	values, nullable := column.VectorOf(0.0, 2), types.Nullable(types.Float64)
	if _, _, err := run(t, types.Float64, column.Pick(values, []uint32{1, 1})); err != nil {
		t.Errorf("an unused value failed: %v", err)
	}
	result, _, err := run(t, nullable, column.WithNulls(values, []uint8{1, 0}))
	if err != nil {
		t.Fatalf("a value under NULL failed: %v", err)
	}
	if inner, nulls := column.SplitNulls(result); !slices.Equal(nulls, []uint8{1, 0}) || column.Values[float64](inner)[1] != 0.5 {
		t.Errorf("got %v with NULL at %v", inner, nulls)
	}
	if _, _, err := run(t, nullable, column.WithNulls(values, []uint8{0, 1})); !errors.Is(err, errcode.IllegalDivision) {
		t.Errorf("a visible zero gave %v", err)
	}
}

func TestLookupAndArity(t *testing.T) {
	f, ok := NewRegistry([]*Scalar{reciprocal(new(int))}).Lookup("INVERSE")
	if !ok {
		t.Fatal("an alias in upper case was not found")
	}
	if _, err := f.Resolve(nil); !errors.Is(err, errcode.NumberOfArgumentsDoesntMatch) {
		t.Errorf("no arguments gave %v", err)
	}
}

func TestIn(t *testing.T) {
	probes := column.VectorOf[int32](1, 2, -5, 1<<20)
	for _, c := range []struct {
		set      []float64
		distinct int
		want     []uint8
	}{
		{nil, 0, []uint8{0, 0, 0, 0}},
		{[]float64{1, 1, 2.5}, 1, []uint8{1, 0, 0, 0}},
		{[]float64{-5, 1 << 20, 1<<32 + 2}, 2, []uint8{0, 0, 1, 1}},
	} {
		in, err := In(types.Int32, types.Float64, column.VectorOf(c.set...), false)
		if err != nil {
			t.Fatal(err)
		}
		got, err := in.Eval([]column.Column{probes}, probes.Len())
		if err != nil || !slices.Equal(column.Values[uint8](got), c.want) || in.Set.Values.Len() != c.distinct {
			t.Errorf("IN %v = %v, %v with the set %v", c.set, got, err, in.Set.Values)
		}
	}
}
