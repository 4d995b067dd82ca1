package pattern

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func randomExpression(r *rand.Rand, depth int) (source string) {
	for range 1 + r.IntN(4) {
		atom := pick(r, "a", "b", "ab", "é", "k", "1", ".", `\d`, `\w`, `\S`, "[^a]", "[a-é]", `\pL`, "(?-s:.)", "(?i:Ak)", `\x{FFFD}`, "^", "$", `\b`, `\B`, "(?m:^)", "(?m:$)")
		if depth > 0 && r.IntN(3) == 0 {
			atom = pick(r, "(", "(?:") + randomExpression(r, depth-1) + pick(r, "", "|", "|"+randomExpression(r, depth-1)) + ")"
		}
		source += atom + pick(r, "", "", "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{0,2}?", "{2,}")
	}
	return source
}

func randomText(r *rand.Rand) (text []byte) {
	for range r.IntN(9) {
		text = append(text, pick(r, "a", "a", "b", "ab", "é", "1", " ", "\n", "K", "\u212A", "\xff", "\xc3", "\xa9", "%")...)
	}
	return text
}

// checkAgainstLibrary compares the first match, and all of them if none is empty, with the standard library's.
func checkAgainstLibrary(t *testing.T, r *Regexp, text []byte) {
	m, all := r.NewMatch(), r.general.FindAllSubmatchIndex(text, -1)
	if got := r.Test().Fits(text); got != (all != nil) {
		t.Fatalf("%s fits %q: %v", r.general, text, got)
	}
	for i, from := 0, 0; ; i, from = i+1, m.Next(text) {
		found := r.Find(text, from, m)
		if found && i > 0 && m[0] == m[1] || !found && i == len(all) {
			return
		}
		if !found || i == len(all) || !slices.Equal(m, all[i]) {
			t.Fatalf("match %d of %s in %q is %v, %v, want one of %v", i, r.general, text, found, m, all)
		}
	}
}

func TestProgramsAgreeWithTheLibrary(t *testing.T) {
	r, programs := rand.New(rand.NewPCG(1, 2)), 0
	for range 2000 {
		compiled, err := (Compiler{}).Compile(randomExpression(r, 2))
		if err != nil {
			t.Fatal(err)
		}
		if compiled.program != nil {
			programs++
		}
		for range 20 {
			checkAgainstLibrary(t, compiled, randomText(r))
		}
	}
	if programs < 500 {
		t.Errorf("only %d expressions became programs", programs)
	}
}

func TestAutomataAgreeWithTheLibrary(t *testing.T) {
	r, automata := rand.New(rand.NewPCG(5, 6)), 0
	for range 400 {
		compiled, _ := Compiler{}.Compile(randomExpression(r, 2))
		if compiled.automaton() != nil {
			automata++
		}
		data, offsets, flags, long := []byte("before"), []int{6}, make([]uint8, 600), r.IntN(4) == 0
		for range flags {
			text := randomText(r)
			if r.IntN(3) > 0 {
				text = slices.DeleteFunc(text, func(b byte) bool { return b > foreign })
			}
			if r.IntN(300) == 0 || long && r.IntN(20) == 0 {
				text = append(bytes.Repeat([]byte(pick(r, "a", "b", "1")), r.IntN(5000)), text...)
			}
			data = append(data, text...)
			offsets = append(offsets, len(data))
		}
		compiled.Test().Mark(data, offsets, flags)
		for row, got := range flags {
			if text := data[offsets[row]:offsets[row+1]]; (got == 1) != compiled.general.Match(text) {
				t.Fatalf("%s in %.100q is %d", compiled.general, text, got)
			}
		}
	}
	if automata < 150 {
		t.Errorf("only %d expressions became automata", automata)
	}
}

func TestRewritersAgreeWithTheLibrary(t *testing.T) {
	r, rewriters := rand.New(rand.NewPCG(7, 8)), 0
	for range 600 {
		source := "^"
		for range 1 + r.IntN(3) {
			source += pick(r, "a", "ab", "é", "(a+)", "([^1 ]*)", `(\w{1,20})`, "[ab]{2}", `\d?`, "(1)", " ", "(.*)", "$", "aaaaaaaaaa", "(?:aa)?", "(?:ab)?")
		}
		compiled, _ := Compiler{}.Compile(source)
		group := r.IntN(compiled.Groups() + 1)
		w := compiled.Rewriter([]Piece{{[]byte("<"), group}, {[]byte(">"), NoGroup}, {nil, Rest}})
		if w == nil {
			continue
		}
		rewriters++
		data, offsets := []byte("before"), []int{6}
		for range 300 {
			data = append(append(data, strings.Repeat("a", r.IntN(2)*r.IntN(40))...), randomText(r)...)
			offsets = append(offsets, len(data))
		}
		out, ends := w.Rewrite(data, offsets)
		for row := range 300 {
			text := data[offsets[row]:offsets[row+1]]
			if got, want := out[ends[row]:ends[row+1]], compiled.general.ReplaceAll(text, fmt.Appendf(nil, "<${%d}>", group)); !bytes.Equal(got, want) {
				t.Fatalf("group %d of %s in %q makes %q, want %q", group, source, text, got, want)
			}
		}
	}
	if rewriters < 200 {
		t.Errorf("only %d expressions had rewriters", rewriters)
	}
}

func TestBacktrackingGivesWayToTheLibrary(t *testing.T) {
	r, _ := (Compiler{}).Compile(`(a*)a*a*a*a*b`)
	text := []byte(strings.Repeat("a", 5000) + " ab")
	if _, decided := r.program.find(text, 0, nil); decided {
		t.Error("the program did not give up")
	}
	checkAgainstLibrary(t, r, text)
}

func FuzzRegexp(f *testing.F) {
	f.Add(`^https?://(?:www\.)?([^/]+)/.*$`, []byte("http://www.a.b/c"))
	f.Add(`\b(\Qa`, []byte("a"))
	f.Fuzz(func(t *testing.T, source string, text []byte) {
		if r, err := (Compiler{}).Compile(source); err == nil {
			checkAgainstLibrary(t, r, text)
		}
	})
}

func TestLikeMarksTheRowsThatFit(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	translate := strings.NewReplacer(`\%`, "%", "%", ".*", "_", ".")
	for range 2000 {
		source, data, offsets, flags := "", []byte{}, []int{0}, make([]uint8, 20)
		for range r.IntN(6) {
			source += pick(r, "%", "%", "_", "a", "b", "é", `\%`)
		}
		for range flags {
			data = append(data, randomText(r)...)
			offsets = append(offsets, len(data))
		}
		test, err := (Compiler{}).Like(source)
		if err != nil {
			t.Fatal(err)
		}
		test.Mark(data, offsets, flags)
		oracle := regexp.MustCompile("(?s)^" + translate.Replace(source) + "$")
		for row, got := range flags {
			if text := data[offsets[row]:offsets[row+1]]; (got == 1) != oracle.Match(text) {
				t.Fatalf("%q LIKE %q is %d", text, source, got)
			}
		}
	}
}

func BenchmarkFind(b *testing.B) {
	text := bytes.Repeat([]byte("https://www.example.com/crate-042/bay7?id=41"), 2)
	for _, source := range []string{`^https?://(?:www\.)?([^/]+)/.*$`, `id=(\d+)`, `[a-z]+-[0-9]{3}`} {
		r, _ := (Compiler{}).Compile(source)
		b.Run(source, func(b *testing.B) {
			for m := r.NewMatch(); b.Loop(); {
				r.Find(text, 0, m)
			}
		})
	}
}
