package text

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"searchd/engine/column"
	"searchd/engine/types"
)

func parseType(t testing.TB, name string) *types.Type {
	t.Helper()
	parsed, err := types.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// reprint returns the Quoted text of what parse makes of field, or the error.
func reprint(t *testing.T, typ *types.Type, parse Parser, field string) string {
	t.Helper()
	c := column.New(typ)
	if err := parse(c, []byte(field)); err != nil {
		if c.Len() != 0 || c.Size() != column.New(typ).Size() {
			t.Errorf("%s: %q failed but changed the column", typ, field)
		}
		return "error: " + err.Error()
	}
	return string(NewPrinter(typ, c, Quoted)(nil, 0))
}

func TestParse(t *testing.T) {
	check := func(name string, s Style, pairs ...string) {
		t.Helper()
		typ := parseType(t, name)
		for i := 0; i < len(pairs); i += 2 {
			got, want := reprint(t, typ, NewParser(typ, s), pairs[i]), pairs[i+1]
			if cause, fails := strings.CutPrefix(want, "!"); got != want && (!fails || !strings.Contains(got, cause)) {
				t.Errorf("%s: %q gives %s, want %s", name, pairs[i], got, want)
			}
		}
	}
	check("Int8", Raw, "-128", "-128", "+127", "127", "128", "!out of range", "-129", "!out of range", "3.0", "3", "3.5", "!cannot", "", "!cannot")
	check("UInt64", Raw, "18446744073709551615", "18446744073709551615", "18446744073709551617", "!out of range", "-1", "!out of range", "-0", "0")
	check("Int64", Raw, "-9223372036854775808", "-9223372036854775808", "9223372036854775808", "!out of range", "-9223372036854775809", "!out of range")
	check("Float64", Raw, "1e21", "1e21", "1e20", "100000000000000000000", "1.5e-7", "1.5e-7", "1e-6", "0.000001", "-0", "-0", "NaN", "nan", "-Infinity", "-inf", "1x", "!cannot")
	check("Float32", Raw, "1e-6", "0.000001", "0.1", "0.1", "150994944", "150994940", "1e21", "1e21")
	check("BFloat16", Raw, "0.1", "0.099609375")
	check("Bool", Raw, "Yes", "true", "0", "false", "2", "!cannot")
	check("String", Escaped, `a\tb\\\x41\%`, `'a\tb\\A\\%'`)
	check("String", Quoted, `'it''s \''`, `'it\'s \''`, `'open`, "!closing quote", `bare`, "!in quotes")
	check("String", JSON, `"\ud83d\ude00\u00e9\/"`, `'😀é/'`, `{"a":[1,"]"]}`, `'{"a":[1,"]"]}'`, `oops`, "!JSON value")
	check("FixedString(2)", Raw, "a", `'a\0'`, "abc", "!too long")
	check("Nullable(String)", Escaped, `\N`, "NULL", "NULL", "'NULL'")
	check("Date", Raw, "2024-1-2", "'2024-01-02'", "20240102", "'2024-01-02'", "2.1.2024", "'2024-01-02'", "Jan 2, 2024", "'2024-01-02'",
		"Tue, 02-Jan-2024", "'2024-01-02'", "1/13/2024", "'2024-01-13'", "13/1/2024", "'2024-01-13'", "2024-01-02T23:00:00-05:00", "'2024-01-02'",
		"01/02/2024", "!the day or the month", "2024-02-30", "!cannot", "1960-01-01", "!out of range")
	check("DateTime('Asia/Tokyo')", Raw, "2024-01-02 03:04:05", "'2024-01-02 03:04:05'", "2024-01-02T03:04:05.9+02:00", "'2024-01-02 10:04:05'",
		"0", "'1970-01-01 09:00:00'", "2024-01-02 12:30 AM", "'2024-01-02 00:30:00'", "2024-01-02 25:00:00", "!cannot")
	check("DateTime64(3)", Raw, "1969-12-31 23:59:59.5", "'1969-12-31 23:59:59.500'", "1700000000.1234", "'2023-11-14 22:13:20.123'", "1700000000123", "'2023-11-14 22:13:20.123'")
	check("Array(Float32)", Raw, "[1, 2.5]", "[1,2.5]", "[ 1.  -2e0 ]", "[1,-2]", "[]", "[]", "[1,nan]", "[1,nan]", "[1,5 2,5]", "!expected", "[1,NULL]", "!null", "[1", "!ends", "[1]x", "!unexpected")
	check("Array(Float32)", Quoted, "'[1 2]'", "[1,2]", "[1 -2]", "!expected")
	check("Array(Float64)", JSON, `"AACAPwAAAEA="`, "[1,2]", `"[1,2]"`, "[1,2]", `"AACA"`, "!base64")
	check("QBit(BFloat16, 2)", JSON, `"AACAPwAAAEA="`, "[1,2]", "[1]", "!has 1 elements")
	check("Tuple(a Int8, b Array(String))", JSON, `{"b":["x"]}`, "(0,['x'])", `[1,[]]`, "(1,[])", `{"a":1,"c":1}`, "!not in", `[1]`, "!needs 2")
}

func TestCastWrapsAndClamps(t *testing.T) {
	for _, c := range [][3]string{{"Int8", "300", "44"}, {"Date", "2020-02-31", "'2020-03-02'"}, {"Date", "1900-01-01", "'1970-01-01'"}} {
		typ := parseType(t, c[0])
		if got := reprint(t, typ, NewCastParser(typ), c[1]); got != c[2] {
			t.Errorf("%s as %s is %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

func TestStringsInEachStyle(t *testing.T) {
	for s, want := range map[Style]string{
		Escaped: `\t\0\'\\"/` + "\x01\u2028\xff",
		Quoted:  `'\t\0\'\\"/` + "\x01\u2028\xff'",
		CSV:     "\"\t\x00'\\\"\"/\x01\u2028\xff\"",
		JSON:    `"\t\u0000'\\\"\/\u0001\u2028` + "\uFFFD\"",
	} {
		if got := string(AppendString(nil, []byte("\t\x00'\\\"/\x01\u2028\xff"), s)); got != want {
			t.Errorf("style %d gives %q, want %q", s, got, want)
		}
	}
}

func TestFloatsReadBack(t *testing.T) {
	random, parse := rand.New(rand.NewPCG(1, 2)), NewParser(types.Float32, Raw)
	for range 20000 {
		want, got := math.Float32frombits(random.Uint32()), column.VectorOf[float32]()
		printed := AppendFloat(nil, float64(want), 32, Raw)
		if err := parse(got, printed); err != nil || got.Values[0] != want && !math.IsNaN(float64(want)) {
			t.Fatalf("%v printed as %s reads as %v, %v", want, printed, got.Values, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	names := []string{"Int16", "Float32", "String", "Date", "DateTime64(9)", "Array(Float32)", "Array(Array(Nullable(String)))", "Tuple(a UInt8, b String)"}
	for i, seed := range []string{"-12", "1e-7", `a\x41\`, "2 Jan 2024", "2024-01-02T03:04:05.6Z", "[1, 2]", `[['a''b',NULL],["\ud83d"]]`, `{"b":"\xff"}`} {
		f.Add(uint8(i), []byte(seed))
	}
	f.Fuzz(func(t *testing.T, pick uint8, field []byte) {
		typ := parseType(t, names[int(pick)%len(names)])
		for s := Raw; s <= JSON; s++ {
			c := column.New(typ)
			if got := reprint(t, typ, NewParser(typ, s), string(field)); NewParser(typ, s)(c, field) != nil {
				continue
			} else if again := reprint(t, typ, NewParser(typ, Quoted), got); again != got {
				t.Errorf("%q reads as %s, and that as %s", field, got, again)
			}
			if printed := NewPrinter(typ, c, JSON)(nil, 0); !json.Valid(printed) {
				t.Errorf("%q prints as invalid JSON %q", field, printed)
			}
		}
	})
}

func BenchmarkScanVector(b *testing.B) {
	typ := types.Array(types.Float32)
	field := []byte("[" + strings.Repeat("-0.012345678,", 767) + "0.5]")
	scan, dst := NewScanner(typ, JSON), column.New(typ)
	b.SetBytes(int64(len(field)))
	for b.Loop() {
		dst.Truncate(0)
		if _, err := scan(dst, field); err != nil {
			b.Fatal(err)
		}
	}
}
