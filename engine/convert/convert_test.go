package convert

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
)

func mustParse(t testing.TB, name string) *types.Type {
	t.Helper()
	parsed, err := types.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// columnOf reads rows written as SQL literals, with semicolons between them.
func columnOf(t *testing.T, kind *types.Type, rows string) column.Flat {
	t.Helper()
	c := column.New(kind)
	for row := range strings.SplitSeq(rows, ";") {
		if err := text.NewParser(kind, text.Quoted)(c, []byte(row)); err != nil {
			t.Fatal(err)
		}
	}
	return c
}

func TestConversions(t *testing.T) {
	run := func(plan func(from, to *types.Type) (Func, error)) func(from, to, rows, want string) {
		return func(fromName, toName, rows, want string) {
			t.Helper()
			from, to := mustParse(t, fromName), mustParse(t, toName)
			got := "refused"
			if cast, err := plan(from, to); err == nil {
				got = outcome(cast, columnOf(t, from, rows), to)
			}
			if got != want {
				t.Errorf("%s as %s of %s = %s, want %s", from, to, rows, got, want)
			}
		}
	}
	cast, exact, orNull := run(New), run(NewExact), run(NewOrNull)

	cast("Int8", "UInt128", "-1", "340282366920938463463374607431768211455")
	cast("DateTime64(3)", "Int128", "'1970-01-01 00:00:02.500'", "2")
	cast("Int256", "Float64", "-100000000000000000000000", "-1e23")
	cast("Decimal(9, 2)", "Decimal(38, 1)", "-2.75", "-2.7")
	cast("Decimal(9, 1)", "Int8", "1;300", "row 1")
	cast("Float64", "Decimal(18, 2)", "1.15", "1.14")
	exact("Float64", "Decimal(18, 2)", "1.15", "1.15")
	cast("UInt8", "Enum('a' = 1)", "1;7", "row 1")
	cast("Enum('a' = 1)", "Enum('a' = 2)", "'a'", "refused")
	cast("UUID", "UInt128", "'00000000-0000-0001-0000-000000000002'", "18446744073709551618")
	cast("Tuple(Array(UInt8), Array(UInt8))", "Map(String, Int8)", "([1],[2])", "{'1':2}")
	cast("Dynamic", "Nullable(Int8)", "1;'2';NULL;'x'", "1;2;NULL;NULL")
	cast("Dynamic", "Int8", "NULL;1;[1]", "row 2")
	cast("Dynamic", "Variant(Int64, String)", "NULL;1;'a'", "NULL;1;'a'")
	cast("Nullable(UInt8)", "Dynamic", "NULL;1", "NULL;1")
	cast("Map(String, UInt8)", "JSON", "{'b':1,'a':2}", `'{"a":2,"b":1}'`)
	run(NewAccurate)("Int64", "Nullable(UInt128)", "1;-1;2", "1;NULL;2")
	cast("Float64", "UInt8", "300.7;-1.5", "44;255")
	cast("Float32", "Int8", "1;nan", "row 1")
	cast("Int8", "UInt64", "-1", "18446744073709551615")
	cast("Float64", "Bool", "0.5;0", "true;false")
	cast("Array(Float64)", "Array(BFloat16)", "[1.999,259];[]", "[1.9921875,258];[]")
	cast("Array(Float64)", "QBit(Int8, 2)", "[2.9,200]", "[2,-56]")
	cast("Array(Int8)", "QBit(Int8, 2)", "[1,2];[]", "row 1")
	cast("QBit(Int8, 2)", "QBit(Int8, 3)", "[1,2]", "refused")
	cast("Array(Nullable(Int8))", "Array(Int8)", "[1,2];[];[NULL]", "row 2")
	cast("String", "Nullable(UInt8)", "'1';'x';'300'", "1;NULL;NULL")
	cast("String", "FixedString(2)", "'a';'abc'", "row 1")
	cast("String", "FixedString(16000000)", strings.Repeat("'';", 100)+"''", "row 67")
	cast("FixedString(2)", "String", "'a'", "'a'")
	cast("Tuple(a Int8, b Int8)", "Tuple(b String, a Int8)", "(1,2)", "('2',1)")
	cast("DateTime('Asia/Tokyo')", "Date", "'2020-01-01 01:00:00'", "'2020-01-01'")
	cast("Date", "DateTime('Asia/Tokyo')", "'2020-01-01'", "'2020-01-01 00:00:00'")
	cast("Float64", "DateTime64(1)", "-1.5;100", "'1969-12-31 23:59:58.5';'1970-01-01 00:01:40.0'")
	cast("Int64", "Date", "-1;20000;86400", "'1970-01-01';'2024-10-04';'1970-01-02'")
	cast("Array(Int8)", "Int8", "[1]", "refused")

	exact("Int64", "UInt8", "255;256", "row 1")
	exact("Int64", "UInt64", "0;-1", "row 1")
	exact("Float64", "Int32", "2;2.5", "row 1")
	exact("Nullable(String)", "Nullable(UInt8)", "NULL;'1'", "NULL;1")
	exact("Nullable(String)", "Nullable(UInt8)", "NULL;'1';'x'", "row 2")
	exact("DateTime64(3)", "DateTime", "'2020-01-01 00:00:00.5';'1960-01-01 00:00:00'", "row 1")
	exact("DateTime64(3)", "Date", "'1969-12-31 23:00:00'", "row 0")
	exact("DateTime64(0)", "DateTime64(9)", "'2290-01-01 00:00:00'", "row 0")
	exact("Int64", "DateTime64(3)", "1700000000;1700000000000", "row 1")

	orNull("String", "Nullable(Float32)", "'0.5';''", "0.5;NULL")
	orNull("Int8", "Float32", "1", "refused")
}

func outcome(cast Func, c column.Column, to *types.Type) string {
	converted, err := cast(c)
	if failure := (*RowError)(nil); errors.As(err, &failure) {
		return fmt.Sprint("row ", failure.Row)
	}
	var rows []string
	for row := range converted.Len() {
		rows = append(rows, string(text.NewPrinter(to, converted, text.Quoted)(nil, row)))
	}
	return strings.Join(rows, ";")
}

func TestUnusedValuesDoNotFail(t *testing.T) {
	cast, _ := New(types.String, types.Int8)
	values := column.StringsOf("x", "7")
	if got := outcome(cast, column.Pick(values, []uint32{1, 1}), types.Int8); got != "7;7" {
		t.Errorf("got %s", got)
	}
	if got := outcome(cast, column.Pick(values, []uint32{1, 1, 0}), types.Int8); got != "row 2" {
		t.Errorf("got %s", got)
	}
}

func TestFloatsOfEveryLength(t *testing.T) {
	for n := range 70 {
		doubles := make([]float64, n)
		for i := range doubles {
			doubles[i] = math.Sqrt(float64(i))
		}
		singles := Numbers[float32](column.VectorOf(doubles...))
		for i, back := range Numbers[float64](column.VectorOf(singles...)) {
			if singles[i] != float32(doubles[i]) || back != float64(singles[i]) {
				t.Fatalf("%v of %d became %v, then %v", doubles[i], n, singles[i], back)
			}
		}
	}
}

func TestVectorsAreNotCopiedIntoQBit(t *testing.T) {
	vector := column.ArrayOf(column.VectorOf[float32](1, 2))
	got, err := Column(vector, types.Array(types.Float32), mustParse(t, "QBit(Float32, 2)"))
	if err != nil || got.(*column.Array).Elems != vector.Elems {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestFit(t *testing.T) {
	check := func(fromName, toName, rows string, want ...uint8) {
		t.Helper()
		from := mustParse(t, fromName)
		if _, got, err := Fit(columnOf(t, from, rows), from, mustParse(t, toName)); err != nil || !slices.Equal(got, want) {
			t.Errorf("misfits of %s in %s = %v, %v, want %v", rows, toName, got, err, want)
		}
	}
	check("Nullable(Float64)", "UInt8", "1;1.5;-1;256;NULL;nan", 0, 1, 1, 1, 1, 1)
	check("Int64", "Float64", "9007199254740992;9007199254740993", 0, 1)
	check("Float64", "UInt64", "18446744073709551616;9223372036854775808", 1, 0)
	check("Float64", "Float32", "0.5;0.1;inf", 0, 1, 0)
	check("UInt8", "Bool", "1;2", 0, 1)
	check("DateTime", "Date", "'2020-01-01 00:00:00';'2020-01-01 00:00:01'", 0, 1)
	check("Tuple(Array(Int16), String)", "Tuple(Array(Int8), FixedString(1))", "([1],'a');([1,300],'a');([],'ab')", 0, 1, 1)
}

func BenchmarkVectors(b *testing.B) {
	const rows, dimension = 1000, 1536
	for _, pair := range [][2]*types.Type{{types.Float64, types.Float32}, {types.Float64, types.BFloat16}, {types.Float32, types.BFloat16}} {
		b.Run(fmt.Sprint(pair), func(b *testing.B) {
			vectors := &column.Array{Offsets: column.EvenOffsets(rows, dimension), Elems: column.Flatten(column.Defaults(pair[0], rows*dimension))}
			cast, _ := New(types.Array(pair[0]), types.Array(pair[1]))
			b.SetBytes(int64(vectors.Size()))
			for b.Loop() {
				if _, err := cast(vectors); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
