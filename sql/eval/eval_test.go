package eval

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
	"searchd/sql/function/builtin"
	"searchd/sql/plan"
)

func ref(id plan.ID, t *types.Type) *plan.Ref { return &plan.Ref{Column: plan.Column{ID: id, Type: t}} }

func number(n int64) plan.Expr { return &plan.Const{Type: types.Int64, Value: column.VectorOf(n)} }

func call(name string, args ...plan.Expr) *plan.Call {
	scalar, _ := builtin.Registry().Lookup(name)
	bound, err := scalar.Resolve(plan.Args(args))
	if err != nil {
		panic(err)
	}
	return &plan.Call{Function: bound, Args: args}
}

func mapped(param *plan.Ref, array, body plan.Expr) plan.Expr {
	return &plan.Map{Params: []plan.Column{param.Column}, Arrays: []plan.Expr{array}, Body: body}
}

var (
	n, list = ref(1, types.Int64), ref(2, types.Array(types.Int64))
	x, y    = ref(3, types.Int64), ref(4, types.Int64)
)

func run(e plan.Expr, input ...column.Column) (column.Column, error) {
	program, err := Compile([]plan.Expr{e}, []plan.Column{n.Column, list.Column})
	if err != nil {
		return nil, err
	}
	results, err := program.Run(column.Block{Columns: input, Rows: input[0].Len()})
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

func TestSharedExpressionRunsOnce(t *testing.T) {
	calls := 0
	var e plan.Expr = &plan.Call{Args: []plan.Expr{n}, Function: &function.Bound{
		Type: types.Int64,
		Eval: func(args []column.Column, _ int) (column.Column, error) { calls++; return args[0], nil },
	}}
	for range 40 {
		e = call("plus", e, e)
	}
	got, err := run(e, column.VectorOf[int64](1))
	if err != nil || calls != 1 || column.Values[int64](got)[0] != 1<<40 {
		t.Errorf("got %v, %v after %d calls", got, err, calls)
	}
}

func TestShortCircuit(t *testing.T) {
	input := column.VectorOf[int64](0, 1, 2, 6)
	sixOver := func(e plan.Expr) plan.Expr { return call("intDiv", number(6), e) }
	is := func(e plan.Expr, value int64) plan.Expr { return call("equals", e, number(value)) }
	for name, c := range map[string]struct {
		expr plan.Expr
		want []int64
	}{
		"if":      {call("if", n, sixOver(n), number(-1)), []int64{-1, 6, 3, 1}},
		"no rows": {call("if", is(n, 9), call("intDiv", n, number(0)), n), []int64{0, 1, 2, 6}},
		"multiIf": {
			call("multiIf", is(n, 0), number(7), is(sixOver(n), 6), number(8), sixOver(call("minus", n, number(1)))),
			[]int64{7, 8, 6, 1},
		},
		"and": {call("and", n, is(sixOver(n), 3)), []int64{0, 0, 1, 0}},
		"or":  {call("or", is(n, 0), is(sixOver(n), 3)), []int64{1, 0, 1, 0}},
	} {
		got, err := run(call("toInt64", c.expr), input)
		if err != nil || !slices.Equal(column.Values[int64](got), c.want) {
			t.Errorf("%s: got %v, %v, want %v", name, got, err, c.want)
		}
	}
	if _, err := run(call("if", is(n, 0), sixOver(n), n), input); !errors.Is(err, errcode.IllegalDivision) {
		t.Errorf("a branch that is taken gave %v", err)
	}
}

func TestLambda(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	lists := column.New(list.Type).(*column.Array)
	var numbers, want []int64
	for row := range 3000 {
		elements := make([]int64, r.IntN(8))
		if row%1000 == 500 {
			elements = make([]int64, 3*maxElements/(1+row/100))
		}
		var sum int64
		for i := range elements {
			elements[i] = r.Int64N(100)
			sum += elements[i]
		}
		// A row without elements must not divide by its zero.
		numbers = append(numbers, int64(len(elements)))
		for _, element := range elements {
			want = append(want, element*sum+1000/numbers[row])
		}
		lists.Elems.Append(column.VectorOf(elements...))
		lists.EndRow()
	}
	inner := call("arraySum", mapped(y, list, call("multiply", x, y)))
	got, err := run(mapped(x, list, call("plus", inner, call("intDiv", number(1000), n))), column.VectorOf(numbers...), lists)
	if err != nil {
		t.Fatal(err)
	}
	if array := got.(*column.Array); !slices.Equal(array.Offsets, lists.Offsets) || !slices.Equal(column.Values[int64](array.Elems), want) {
		t.Error("the nested lambda's values are wrong")
	}
}

func TestLambdaOverLongAndUnequalArrays(t *testing.T) {
	elements := make([]int64, 2*maxElements+5)
	for i := range elements {
		elements[i] = int64(i)
	}
	lists := &column.Array{Offsets: column.Offsets{0, len(elements) - 2, len(elements)}, Elems: column.VectorOf(elements...)}
	got, err := run(mapped(x, list, call("plus", x, n)), column.VectorOf[int64](0, 1), lists)
	want := slices.Clone(elements)
	want[len(want)-2]++
	want[len(want)-1]++
	if err != nil || !slices.Equal(column.Values[int64](got.(*column.Array).Elems), want) {
		t.Errorf("a long row was mapped wrongly: %v", err)
	}
	pairs := &plan.Map{Params: []plan.Column{x.Column, y.Column}, Arrays: []plan.Expr{list, call("array", n, n)}, Body: x}
	if _, err := run(pairs, column.VectorOf[int64](0, 1), lists); !errors.Is(err, errcode.SizesOfArraysDontMatch) {
		t.Errorf("unequal arrays gave %v", err)
	}
}
