package tokenize

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"searchd/internal/errcode"
)

func named(name string, p Parameters) *Tokenizer {
	t, err := New(name, p)
	if err != nil {
		panic(err)
	}
	return t
}

func numbers(n ...int) Parameters { return Parameters{Numbers: n} }

func everyTokenizer() []*Tokenizer {
	all := []*Tokenizer{named("words", Parameters{Language: "english"}), named("words", Parameters{Language: "russian"})}
	for _, name := range Names() {
		all = append(all, named(name, Parameters{}))
	}
	return all
}

func TestTokens(t *testing.T) {
	f := func(name string, p Parameters, text, want string) {
		t.Helper()
		if got := strings.Join(named(name, p).Strings(text), "|"); got != want {
			t.Errorf("%s cuts %q into %q, want %q", name, text, got, want)
		}
	}
	// These are ClickHouse's answers.
	none, long := Parameters{}, strings.Repeat("x", 64)
	f("splitByNonAlpha", none, "A_b, «река» 42", "A|b|«река»|42")
	f("splitByNonAlpha", none, long+" "+long[1:], long+"|"+long[1:])
	f("splitByString", none, " a,b  c", "a,b|c")
	f("splitByString", Parameters{Separators: []string{",", ", "}}, "a, b,", "a| b")
	f("ngrams", none, "éa b", "éa |a b")
	f("ngrams", numbers(1), "a\xffb\x80\xe2\x82", "a|\xff|b|\x80|\xe2\x82")
	f("array", none, "a b", "a b")
	f("unicodeWord", none, "a.b a.1 1.2 a:b 1:2 _a __ a._b 1,2 a'b a..b café", "a.b|a|1|1.2|a:b|1|2|_a|a|_b|1|2|a'b|a|b|caf|é")
	f("sparseGrams", none, "banananas", "ban|ana|nan|anan|ana|nan|anan|ana|nas|anas")
	f("sparseGrams", none, "северный", "сев|еве|вер|евер|ерн|еверн|рны|ный|рный")
	f("sparseGrams", numbers(4, 20, 6), "slow river bank", "w rive|w river |ow river |ow river ba|ow river bank")

	f("words", none, "Don’t stop: 3.14, 1,000 e-mail __", "don't|stop|3.14|1,000|e|mail")
	f("words", none, "«ÉCOLE» Straße Łódź ＡＢ ﬁn ΟΔΟΣ e\u0301 so\u00adft", "ecole|strasse|lodz|ab|fin|οδοσ|e|soft")
	f("words", none, "日経平均が、猫 ｶﾞｽ iPhoneを 한국어", "日経|経平|平均|均が|猫|ガス|iphone|を|한국|국어")
	f("words", none, "é\xffb \ufffd हिन्दी 🙂", "e|b|हिन्दी")
	f("words", Parameters{Language: "english"}, "The dog's Running résumés", "the|dog|run|resum")
	f("words", Parameters{Language: "russian"}, "Реки рекой", "рек|рек")
}

func TestBadParameters(t *testing.T) {
	for _, c := range []struct {
		name string
		Parameters
	}{
		{"Words", Parameters{}}, {"array", numbers(1)}, {"ngrams", numbers(0)}, {"ngrams", numbers(2, 3)},
		{"sparseGrams", numbers(2)}, {"sparseGrams", numbers(6, 4)}, {"sparseGrams", numbers(3, 5, 9)}, {"sparseGrams", numbers(3, 101)},
		{"splitByString", Parameters{Separators: []string{}}}, {"splitByString", Parameters{Separators: []string{""}}},
		{"words", Parameters{Language: "klingon"}},
	} {
		if _, err := New(c.name, c.Parameters); !errors.Is(err, errcode.BadArguments) {
			t.Errorf("%v gives %v", c, err)
		}
	}
}

func TestSparseNeedlesAreTheLongest(t *testing.T) {
	if got := named("sparseGrams", numbers(3, 4)).Needles("river"); !slices.Equal(got, []string{"riv", "iver"}) {
		t.Errorf("got %q", got)
	}
}

func randomText(random *rand.Rand, alphabet string, n int) string {
	letters, text := []rune(alphabet), make([]rune, n)
	for i := range text {
		text[i] = letters[random.IntN(len(letters))]
	}
	return string(text)
}

func TestASCIIPathEqualsSegmenter(t *testing.T) {
	var fast, slow Row
	words := named("words", Parameters{})
	same := func(text string) {
		fast.Reset()
		fast.AddText(words, []byte(text))
		slow.Reset()
		slow.AddText(words, nil)
		slow.unicodeWords([]byte(text), 0)
		if !slices.Equal(fast.Strings(), slow.Strings()) {
			t.Fatalf("%q gives %q, and %q by the segmenter", text, fast.Strings(), slow.Strings())
		}
	}
	for c := range rune(utf8.RuneSelf) {
		for _, before := range []string{"", "a", "1", "_", "a.", "1,"} {
			for _, after := range []string{"", "B", "2", "_", ".b", ",2"} {
				same(before + string(c) + after)
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		same(randomText(random, "aZ19_.,:;'\"- \n", 8))
		same(randomText(random, "aZ1_.'   é\u0301日本’", 10))
	}
}

func TestLikeTokensAreCertain(t *testing.T) {
	if got, _ := new(Tokenizer).LikeTokens(`%ab cd e_f g\%h ij`); !slices.Equal(got, []string{"cd", "g", "h", "ij"}) {
		t.Errorf("got %q", got)
	}
	random := rand.New(rand.NewPCG(2, 2))
	for _, tokenizer := range everyTokenizer() {
		for range 2000 {
			piece := func(n int) string { return randomText(random, "abB1.,' é日\u0301", random.IntN(n)) }
			first, second, start, end := piece(12), piece(12), piece(3), piece(3)
			text, pattern := start+first+piece(3)+second+end, first+"%"+second
			if start != "" {
				pattern = "%" + pattern
			}
			if end != "" {
				pattern += "%"
			}
			certain, _ := tokenizer.LikeTokens(pattern)
			for _, token := range certain {
				if !slices.Contains(tokenizer.Strings(text), token) {
					t.Fatalf("%v: %q matches %q without %q", tokenizer, text, pattern, token)
				}
			}
		}
	}
}

func FuzzTokenize(f *testing.F) {
	for _, seed := range []string{"", "a.b c", "é\xe2\x82", "日本語 ｶﾞ\u200d🇫🇷", "\xf0a \u0301_'"} {
		f.Add([]byte(seed))
	}
	tokenizers := everyTokenizer()
	f.Fuzz(func(t *testing.T, text []byte) {
		var row Row
		for _, tokenizer := range tokenizers {
			row.Reset()
			row.AddText(tokenizer, text)
			for i, token := range row.Tokens {
				source := text[token.Start:token.End:len(text)]
				if len(source) == 0 || len(row.Bytes(i)) == 0 || token.Position != i || tokenizer.kind != words && string(source) != string(row.Bytes(i)) {
					t.Fatalf("%v: token %d is %q, from %q", tokenizer, i, row.Bytes(i), source)
				}
			}
		}
	})
}

func BenchmarkAddText(b *testing.B) {
	text := []byte("Perform a shortest-path search on a positive, directed or undirected graph.")
	for _, tokenizer := range everyTokenizer() {
		b.Run(tokenizer.String(), func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(text)))
			for row := new(Row); b.Loop(); row.Reset() {
				row.AddText(tokenizer, text)
			}
		})
	}
}
