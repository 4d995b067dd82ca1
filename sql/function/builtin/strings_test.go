package builtin

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
)

func TestSwitchingCaseByWords(t *testing.T) {
	all := make([]byte, 259)
	for i := range all {
		all[i] = byte(i)
	}
	for _, first := range []byte("Aa") {
		for i, got := range appendSwitched(nil, all, first) {
			if isLetter := first <= all[i] && all[i] < first+26; got != all[i]^flag(isLetter)<<5 {
				t.Errorf("switching from %c turns %#x into %#x", first, all[i], got)
			}
		}
	}
}

func TestRunsOfElementsAreAligned(t *testing.T) {
	r, values := rand.New(rand.NewPCG(1, 2)), []uint32{0, 1, 1 << 8, 1 << 24}
	random := func(n int) []uint32 {
		return eachRow(r.IntN(n), func(int) uint32 { return values[r.IntN(len(values))] }).Values
	}
	for range 5000 {
		a, b, want := random(8), random(3), false
		for i := 0; i+len(b) <= len(a); i++ {
			want = want || slices.Equal(a[i:i+len(b)], b)
		}
		if got, _ := hasRun(a, b); got != flag(want) {
			t.Fatalf("hasRun(%v, %v) = %d", a, b, got)
		}
	}
}

// FuzzTextFunctions passes any bytes to every function that takes one string, or two.
func FuzzTextFunctions(f *testing.F) {
	for _, seed := range []string{
		"http://u:p@www.a.co.uk:80/b//c?d=1&&e#f?g=%4", "//[::1]:", "\xa9\xc3é\xf0\x9f", `{"a":[1,"\ud83d"],"b":"`,
		`<a><!--x--><![CDATA[y]]><script>z</ script>&#x;&amp`, `a:"b,c:d "e":`, "%5d{0}{",
	} {
		for cut := 0; cut <= len(seed); cut += 3 {
			f.Add([]byte(seed[:cut]), []byte("a"))
			f.Add([]byte(seed), []byte(seed[cut:]))
		}
	}
	functions := stringFamilies()
	f.Fuzz(func(t *testing.T, a, b []byte) {
		first, second := column.StringsOf(string(a), "", string(b)), column.StringsOf(string(b))
		args, in := []function.Arg{{Type: types.String}, {Type: types.String, Const: second}}, []column.Column{first, column.Constant(second, sampleRows)}
		for _, d := range functions {
			checkRowByRow(t, d.Scalar, args[:1], in[:1])
			checkRowByRow(t, d.Scalar, args, in)
		}
		if !bytes.Equal(first.At(0), a) {
			t.Error("a function wrote to its argument")
		}
	})
}

func BenchmarkTextFunctions(b *testing.B) {
	const rows = 1 << 14
	urls := eachText(rows, func(dst []byte, row int) []byte {
		return fmt.Appendf(dst, "https://www.Shop%d.example.com/cart/view.html?item=%d&q=red", row%100, row)
	})
	documents := eachText(rows, func(dst []byte, row int) []byte {
		return fmt.Appendf(dst, `{"id": %d, "tags": ["red", "hat"], "name": "crate-%d"}`, row, row)
	})
	for _, c := range []struct {
		name      string
		input     column.Column
		constants []string
	}{
		{"lower", urls, nil}, {"domain", urls, nil}, {"like", urls, []string{"%item=99%"}}, {"ilike", urls, []string{"%shop7.%"}},
		{"match", urls, []string{`item=\d{3}&`}}, {"replaceRegexpOne", urls, []string{`^https?://(?:www\.)?([^/]+)/.*$`, `\1`}},
		{"JSONExtractString", documents, []string{"name"}}, {"JSONExtractInt", documents, []string{"id"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			args, in := []function.Arg{{Type: types.String}}, []column.Column{c.input}
			for _, value := range c.constants {
				args, in = append(args, stringTerm(value).Arg), append(in, column.Constant(column.StringsOf(value), rows))
			}
			f, _ := Registry().Lookup(c.name)
			bound, _ := f.Resolve(args)
			for b.Loop() {
				if _, err := bound.Eval(in, rows); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
