package text

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"searchd/engine/column"
	"searchd/engine/types"
)

func TestQuickPrintersAgreeWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	same := func(got, want []byte) {
		if string(got) != string(want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	for i := range 300_000 {
		v := random.Uint64() >> (i % 64)
		same(appendUint(nil, v), strconv.AppendUint(nil, v, 10))
		same(appendInt(nil, -int64(v)), strconv.AppendInt(nil, -int64(v), 10))
		f := math.Float32frombits(random.Uint32()>>(i%23)<<(i%23)&0x807FFFFF | uint32(105+random.IntN(25))<<23)
		same(appendFloat32(nil, f, Raw), AppendFloat(nil, float64(f), 32, Raw))
		when, layout := time.Unix(int64(v%4e11)-7e10, 0).UTC(), []string{time.DateOnly, time.DateTime}[i%2]
		same(appendTime(nil, when, layout), when.AppendFormat(nil, layout))
	}
}

func TestNextSpecial(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		b := make([]byte, random.IntN(30))
		for i := range b {
			b[i] = byte(random.IntN(256)) | byte(random.IntN(4))<<5
		}
		for _, mask := range []uint64{0, highBits} {
			want := slices.IndexFunc(append(b, 0), func(c byte) bool { return c < ' ' || c == '\\' || c == '"' || c == '/' || mask != 0 && c > 127 })
			if got := nextSpecial(b, 0, '"', '/', mask); got != want {
				t.Fatalf("%q: got %d, want %d", b, got, want)
			}
		}
	}
}

func TestJSONLengthPassesOverLongArrays(t *testing.T) {
	for _, member := range []string{`1`, `"]"`, `[2]`, `{"a": []}`} {
		for before := 0; before < 700; before += 17 {
			value := "[" + strings.Repeat("1,", before) + member + strings.Repeat(",1", 600) + "]"
			if got := JSONLength([]byte(value + strings.Repeat(",1", 600))); got != len(value) {
				t.Fatalf("%s after %d numbers: got %d, want %d", member, before, got, len(value))
			}
		}
	}
}

func TestShortcutsAgreeWithScanners(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, seeds := range map[string][]string{
		"UInt8": {"255"}, "Int8": {"-128"}, "UInt64": {"18446744073709551615"}, "Int64": {"-9223372036854775808"}, "Nullable(Float32)": {"-1.5e3"},
		"Decimal(5, 2)": {"-999.99"}, "Decimal(18, 18)": {"0.123456789012345678"}, "Date": {`"2024-02-29"`, "'2149-06-06'"},
		"DateTime": {`"2106-02-07 06:28:15"`, "'1970-01-01T00:00:00'"}, "String": {`"a\/b\u00e9\ud83d\ude00 long enough\""`, `'it\'s \x41\\'`},
		"Array(Array(UInt16))": {"[[1, 22],[]]"}, "Array(String)": {`["a","b"]`, "['a', '']"}, "Array(Float64)": {"[1.5, 2]"},
	} {
		typ, _ := types.Parse(name)
		taken := 0
		for i := range 6000 {
			b, style := []byte(seeds[i/2%len(seeds)]), []Style{Quoted, JSON}[i%2]
			for range random.IntN(3) {
				const alphabet = `0123456789019-.,:'"\[] eu`
				place := random.IntN(len(b))
				b = slices.Replace(b, place, place+random.IntN(2), alphabet[random.IntN(len(alphabet))])
			}
			got, want := column.New(typ), column.New(typ)
			n := NewShortcut(typ, style)(got, b)
			if n == 0 && got.Size() == want.Size() {
				continue
			}
			taken++
			length, err := NewScanner(typ, style)(want, b)
			if err != nil || n != length || string(NewPrinter(typ, got, Raw)(nil, 0)) != string(NewPrinter(typ, want, Raw)(nil, 0)) {
				t.Fatalf("%s as %s: the shortcut takes %d bytes, and the scanner %d, %v", b, name, n, length, err)
			}
		}
		if taken < 500 {
			t.Errorf("the shortcut of %s took only %d values", name, taken)
		}
	}
}
