package floatscan

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var number = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)

// check holds both widths against strconv, on text whose first length bytes are a number.
func check(t *testing.T, text string, length int) {
	t.Helper()
	want64, _ := strconv.ParseFloat(text[:length], 64)
	if got, n := Float64(text); n != length || math.Float64bits(got) != math.Float64bits(want64) {
		t.Fatalf("Float64(%q) = %v, %d; want %v, %d", text, got, n, want64, length)
	}
	want32, _ := strconv.ParseFloat(text[:length], 32)
	if got, n := Float32([]byte(text)); n != length || math.Float32bits(got) != math.Float32bits(float32(want32)) {
		t.Fatalf("Float32(%q) = %v, %d; want %v, %d", text, got, n, want32, length)
	}
}

func FuzzAgainstStrconv(f *testing.F) {
	for seed := range strings.FieldsSeq(`0 -0 -0.0e9 + - . -. .5 5. 1e 1e+ 1e-5x 1e999 -1e-999 4.9e-324 1e-45 1_0 inf
		9007199254740993 16777217 18446744073709551616 1.8446744073709551616 3.4028235e38 3.4028236e38
		1.7976931348623157e308 0.000000000000000000000000000012345 1e99999999999999999999 0.1234567é 0.12:4/`) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { check(t, text, len(number.FindString(text))) })
}

func TestRandomNumbers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		wide := math.Float64frombits(r.Uint64N(0x7FE << 52))
		narrow := math.Float32frombits(r.Uint32N(0xFE << 23))
		halfway := big.NewFloat(math.Nextafter(wide, math.Inf(1))).SetPrec(64)
		halfway.Add(halfway, big.NewFloat(wide)).Quo(halfway, big.NewFloat(2))
		for _, text := range []string{
			fmt.Sprint(wide), fmt.Sprint(narrow), fmt.Sprint(float64(float32(r.NormFloat64() / 30))),
			fmt.Sprintf("%de%d", r.Uint64()>>r.UintN(64), r.IntN(700)-350),
			strconv.FormatFloat(r.NormFloat64(), 'f', r.IntN(26), 64),
			strconv.FormatFloat((float64(narrow)+float64(math.Nextafter32(narrow, 0)))/2, 'e', 18, 64),
			halfway.Text('e', 18),
		} {
			check(t, text+", 1234567"[:r.IntN(10)], len(text))
		}
	}
}

func TestAppendList(t *testing.T) {
	list := func(text, rest string, want ...float64) {
		t.Helper()
		if got, n := AppendList([]float64(nil), text); !slices.Equal(got, want) || text[n:] != rest {
			t.Errorf("AppendList(%q) = %v, leaving %q; want %v, leaving %q", text, got, text[n:], want, rest)
		}
		if got, n := AppendList([]float32{7}, []byte(text)); len(got) != len(want)+1 || text[n:] != rest {
			t.Errorf("AppendList(%q) of float32 = %v, leaving %q", text, got, text[n:])
		}
	}
	list("", "")
	list(" ]", "]")
	list("1,-2.5 ,\n3e2 ]", "]", 1, -2.5, 300)
	list("1, 2,]", ",]", 1, 2)
	list("1,", ",", 1)
	list("1 2", "2", 1)
}

func BenchmarkAppendList1536(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, width := range []int{32, 64} {
		texts := make([]string, 64) // enough that the branch predictor cannot learn them
		for i := range texts {
			var text []byte
			for range 1536 {
				text = append(strconv.AppendFloat(text, float64(float32(r.NormFloat64()/39)), 'g', -1, width), ", "...)
			}
			texts[i] = string(text)
		}
		b.Run(fmt.Sprint("printedAsFloat", width), func(b *testing.B) {
			var list []float64
			for i := 0; b.Loop(); i++ {
				list, _ = AppendList(list[:0], texts[i%len(texts)])
			}
		})
	}
}
