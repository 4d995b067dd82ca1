package builtin

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/sql/function"
)

// The answers of each family are checked against ClickHouse's in sql/testdata/functions.

func call(f *function.Scalar, args []function.Arg, in []column.Column, rows int) ([]string, error) {
	bound, err := f.Resolve(args)
	if err != nil {
		return nil, err
	}
	result, err := bound.Eval(in, rows)
	if err != nil {
		return nil, err
	}
	printRow, texts := text.NewPrinter(bound.Type, result, text.Quoted), make([]string, result.Len())
	for row := range texts {
		texts[row] = string(printRow(nil, row))
	}
	return texts, nil
}

func TestEveryNameFindsItsFunction(t *testing.T) {
	for _, f := range Registry().All() {
		for _, name := range append([]string{f.Name}, f.Aliases...) {
			if found, _ := Registry().Lookup(name); found != f || f.Example.Want == "" {
				t.Errorf("%s is declared twice, or has no example", name)
			}
		}
	}
}

const sampleRows = 3

type sample struct {
	kind   *types.Type
	values column.Flat
}

func samples(t *testing.T) (list []sample) {
	for _, spec := range [][1 + sampleRows]string{
		{"UInt8", "1", "2", "0"}, {"Int8", "-128", "-1", "3"}, {"UInt64", "2", "18446744073709551615", "0"},
		{"Int64", "-9223372036854775808", "9223372036854775807", "1"}, {"Bool", "true", "false", "true"},
		{"Float64", "0.5", "nan", "-inf"}, {"BFloat16", "1.5", "-2", "0"}, {"Nullable(UInt8)", "NULL", "3", "0"},
		{"Nullable(Nothing)", "NULL", "NULL", "NULL"}, {"String", "'UTC'", "''", "'Int8'"}, {"FixedString(2)", "'1'", "'ab'", "''"},
		{"LowCardinality(Nullable(String))", "'1'", "NULL", "'%'"}, {"Date", "'2024-02-29'", "'1970-01-01'", "'2149-06-06'"},
		{"DateTime64(9)", "'2024-02-29 10:00:00.5'", "'1960-01-01 00:00:00'", "'1970-01-01 00:00:00'"},
		{"Array(UInt8)", "[2,1,2]", "[]", "[0]"}, {"Array(Float32)", "[1,2]", "[0,0]", "[nan,-1]"}, {"Array(Nothing)", "[]", "[]", "[]"},
		{"Array(Nullable(String))", "['a',NULL]", "[]", "['1']"}, {"Array(Array(Int8))", "[[1],[]]", "[[2]]", "[]"},
		{"Decimal(9, 2)", "-1.25", "0", "9999999.99"}, {"Decimal(38, 10)", "1.5", "-9999999999999999999999999999", "0"},
		{"Int128", "-1", "170141183460469231731687303715884105727", "0"}, {"Date32", "'1900-01-01'", "'2024-02-29'", "'2299-12-31'"},
		{"DateTime('Europe/Paris')", "'2024-03-31 03:00:00'", "'1970-01-01 01:00:00'", "'2106-01-01 00:00:00'"}, {"IntervalMonth", "1", "-3", "0"},
		{"UUID", "'" + sampleUUID + "'", "'" + sampleUUID + "'", "'00000000-0000-0000-0000-000000000000'"}, {"IPv4", "'192.0.2.1'", "'0.0.0.0'", "'255.255.255.255'"},
		{"IPv6", "'::1'", "'::ffff:192.0.2.1'", "'2001:db8::'"}, {"Enum8('a' = 1, 'b' = -2)", "'a'", "'b'", "'a'"}, {"Map(String, UInt8)", "{'a':1}", "{}", "{'':0,'b':2}"},
		{"QBit(Float32, 2)", "[1,2]", "[0,0]", "[-1,3]"}, {"Tuple(UInt8, Nullable(String))", "(1,'a')", "(1,NULL)", "(0,'')"},
	} {
		kind, err := types.Parse(spec[0])
		if err != nil {
			t.Fatal(err)
		}
		s := sample{kind, column.New(kind)}
		for _, row := range spec[1:] {
			if err := text.NewParser(kind, text.Quoted)(s.values, []byte(row)); err != nil {
				t.Fatal(spec[0], err)
			}
		}
		list = append(list, s)
	}
	return list
}

// TestFormsAgree calls every function on all sorts of arguments. Nothing may panic, and a block of
// columns, constants and picked rows must give what its rows give one at a time.
func TestFormsAgree(t *testing.T) {
	r, pool := rand.New(rand.NewPCG(1, 2)), samples(t)
	for _, f := range Registry().All() {
		if f.Volatile || f.Name == "now" || f.Name == "now64" || f.Name == "randConstant" || f.MaxArgs == 0 {
			continue
		}
		t.Run(f.Name, func(t *testing.T) {
			for range 600 {
				count := f.MinArgs + r.IntN(min(f.MaxArgs-f.MinArgs, 2)+1)
				args, in := make([]function.Arg, count), make([]column.Column, count)
				for i := range args {
					args[i], in[i] = randomArgument(r, pool[r.IntN(len(pool))])
				}
				checkRowByRow(t, f, args, in)
			}
		})
	}
}

func randomArgument(r *rand.Rand, s sample) (function.Arg, column.Column) {
	switch row := r.IntN(sampleRows); r.IntN(3) {
	case 0:
		value := column.Flatten(s.values.Slice(row, row+1))
		return function.Arg{Type: s.kind, Const: value}, column.Constant(value, sampleRows)
	case 1:
		return function.Arg{Type: s.kind}, column.Pick(s.values, []uint32{uint32(row), 0, uint32(row)})
	}
	return function.Arg{Type: s.kind}, s.values
}

func checkRowByRow(t *testing.T, f *function.Scalar, args []function.Arg, in []column.Column) {
	if _, err := f.Resolve(args); err != nil {
		return
	}
	got, blockErr := call(f, args, in, sampleRows)
	var want []string
	for row := range sampleRows {
		single := make([]column.Column, len(in))
		for i, c := range in {
			single[i] = column.Flatten(c.Slice(row, row+1))
		}
		texts, err := call(f, args, single, 1)
		if err != nil {
			want = nil
			break
		}
		want = append(want, texts...)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("over %v a block gives %v, %v and its rows give %v", args, got, blockErr, want)
	}
}

func TestNumbersCompareExactly(t *testing.T) {
	type number struct {
		function.Arg
		exact *big.Float
	}
	var list []number
	for _, x := range []int64{math.MinInt64, -1, 0, 255, 1<<24 + 1, 1<<53 + 1, math.MaxInt64} {
		list = append(list, number{function.Arg{Type: types.Int64, Const: column.VectorOf(x)}, new(big.Float).SetInt64(x)})
	}
	for _, x := range []uint64{0, 1 << 53, 1<<63 - 1, 1 << 63, math.MaxUint64} {
		list = append(list, number{function.Arg{Type: types.UInt64, Const: column.VectorOf(x)}, new(big.Float).SetUint64(x)})
	}
	for _, x := range []float64{-1 << 63, -1, 0.1, 255, 1 << 24, 1 << 53, 1 << 63, 1 << 64, math.Inf(1)} {
		for _, kind := range []*types.Type{types.Int8, types.UInt32, types.BFloat16, types.Float32, types.Float64} {
			value := convert.Wrap(column.VectorOf(x), kind)
			list = append(list, number{function.Arg{Type: kind, Const: value}, big.NewFloat(convert.Numbers[float64](value)[0])})
		}
	}
	for name, orders := range map[string][]int{
		"less": {-1}, "equals": {0}, "greater": {1}, "lessOrEquals": {-1, 0}, "greaterOrEquals": {0, 1}, "notEquals": {-1, 1},
	} {
		f, _ := Registry().Lookup(name)
		for _, a := range list {
			for _, b := range list {
				for _, args := range [][]function.Arg{{{Type: a.Type}, {Type: b.Type}}, {a.Arg, {Type: b.Type}}} {
					got, err := call(f, args, []column.Column{a.Const, b.Const}, 1)
					if err != nil || (got[0] == "1") != slices.Contains(orders, a.exact.Cmp(b.exact)) {
						t.Fatalf("%s(%v of %s, %v of %s) = %v, %v", name, a.exact, a.Type, b.exact, b.Type, got, err)
					}
				}
			}
		}
	}
}

func BenchmarkColumnAndConstant(b *testing.B) {
	const rows = 1 << 16
	ids := eachRow(rows, func(int) uint32 { return rand.Uint32N(100) })
	args := []function.Arg{{Type: types.UInt32}, {Type: types.UInt8, Const: column.VectorOf[uint8](50)}}
	for _, name := range []string{"plus", "modulo", "less", "equals", "and", "cityHash64"} {
		b.Run(name, func(b *testing.B) {
			f, _ := Registry().Lookup(name)
			bound, _ := f.Resolve(args)
			for b.Loop() {
				if _, err := bound.Eval([]column.Column{ids, column.Constant(args[1].Const, rows)}, rows); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
