package query

import (
	"errors"
	"fmt"
	"html"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"searchd/internal/errcode"
	"searchd/textindex/tokenize"
)

func tokenizer(name string, p tokenize.Parameters) *tokenize.Tokenizer {
	t, err := tokenize.New(name, p)
	if err != nil {
		panic(err)
	}
	return t
}

var (
	words    = tokenizer("words", tokenize.Parameters{})
	english  = tokenizer("words", tokenize.Parameters{Language: "english"})
	trigrams = tokenizer("ngrams", tokenize.Parameters{})
)

func rowOf(with *tokenize.Tokenizer, text string) *tokenize.Row {
	row := new(tokenize.Row)
	row.AddText(with, []byte(text))
	return row
}

func parse(t *testing.T, with *tokenize.Tokenizer, text string) Query {
	t.Helper()
	q, err := Parse(text, Analyzer{Tokenizer: with})
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func describe(q Query) string {
	var parts []string
	for _, c := range q {
		part := []string{"", "+", "-"}[c.Role] + []string{"", "phrase", "together", "prefix", "fuzzy"}[c.Kind] + fmt.Sprint(c.Tokens)
		if c.Distance > 0 {
			part += fmt.Sprint(c.Distance)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		``:                       ``,
		`Red hats`:               `[red] [hat]`,
		`+red -"top hat"~2 shoe`: `+[red] -phrase[top hat]2 [shoe]`,
		`“top hat” "one" ""`:     `phrase[top hat] [one]`,
		`"top hat`:               `[top] [hat]`,
		`5" nail 6" screw`:       `[5] [nail] [6] [screw]`,
		`hat* +running* wi-f*`:   `prefix[hat] +prefix[running run] [wi] prefix[f]`,
		`hat~ hat~1 hat~9 hat~0`: `fuzzy[hat]2 fuzzy[hat]1 fuzzy[hat]2 [hat]`,
		`wi-fi +wi-fi -wi-fi`:    `[wi] [fi] +phrase[wi fi] -phrase[wi fi]`,
		`a - b + * ~ (c) *d e~x`: `[a] [b] [c] [d] [e] [x]`,
		`"a b"~123456`:           `phrase[a b]1000`,
	} {
		if got := describe(parse(t, english, text)); got != want {
			t.Errorf("%s parses to %s, want %s", text, got, want)
		}
	}
	if _, err := Parse(strings.Repeat("a ", MaxTokens+1), Analyzer{Tokenizer: words}); !errors.Is(err, errcode.LimitExceeded) {
		t.Errorf("a long query gives %v", err)
	}
}

func TestParseAppliesProcessors(t *testing.T) {
	q, err := Parse(`"Lord of the Rings" the THE*`, Analyzer{
		Tokenizer: new(tokenize.Tokenizer),
		Before:    func(text string) (string, error) { return strings.ToLower(text), nil },
		After: func(tokens []string) ([]string, error) {
			return slices.DeleteFunc(tokens, func(s string) bool { return s == "of" || s == "the" }), nil
		},
	})
	if got := describe(q); err != nil || got != "phrase[lord rings] prefix[the]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestMatches(t *testing.T) {
	f := func(with *tokenize.Tokenizer, q, text string, want bool) {
		t.Helper()
		if got := NewMatcher(parse(t, with, q)).Matches(rowOf(with, text)); got != want {
			t.Errorf("%s on %q = %v", q, text, got)
		}
	}
	f(english, `"bank of america"`, "Banks of America", true)
	f(english, `"bank of america"`, "bank america", false)
	f(words, `"a b c"~1`, "a x b c", true)
	f(words, `"a b c"~1`, "a x b x c", false)
	f(words, `"a b"~1`, "b a", false)
	f(words, `"a b"~2`, "b a", true)
	f(words, `"a a"~3`, "a b", false)
	f(words, `"日経平均株価"`, "日経平均株価が上昇", true)
	f(words, `日経平均株価`, "日経平均株価が上昇", true)
	f(words, `-a`, "b", false)
	f(words, `+a b`, "a", true)
	f(words, `+a b`, "b", false)
	f(words, `a -b`, "a b", false)
	f(words, `form~1`, "from", true)
	f(english, `running*`, "runs", true)
	f(trigrams, `abcd`, "abcx xbcd", false)
	f(trigrams, `abcd`, "xabcdx", true)
}

// placesExist tries every way to give the phrase's tokens distinct positions.
func placesExist(text, phrase []string, slop int, chosen []int) bool {
	if len(chosen) == len(phrase) {
		starts := slices.Clone(chosen)
		for i := range starts {
			starts[i] -= i
		}
		return slices.Max(starts)-slices.Min(starts) <= slop
	}
	for at, token := range text {
		if token == phrase[len(chosen)] && !slices.Contains(chosen, at) && placesExist(text, phrase, slop, append(chosen, at)) {
			return true
		}
	}
	return false
}

func randomLetters(random *rand.Rand, n int) []string {
	letters := make([]string, n)
	for i := range letters {
		letters[i] = []string{"a", "b", "я"}[random.IntN(3)]
	}
	return letters
}

func TestSlopAgainstEveryPlacement(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 10_000 {
		text, phrase, slop := randomLetters(random, random.IntN(9)), randomLetters(random, 2+random.IntN(3)), random.IntN(5)
		got := NewMatcher(Query{{Must, Phrase, phrase, slop}}).Matches(rowOf(new(tokenize.Tokenizer), strings.Join(text, " ")))
		if got != placesExist(text, phrase, slop, nil) {
			t.Fatalf("%v~%d in %v = %v", phrase, slop, text, got)
		}
	}
}

func withinEdits(a, b []string, n int) bool {
	switch {
	case n < 0:
		return false
	case len(a) == 0 || len(b) == 0:
		return len(a)+len(b) <= n
	}
	return a[0] == b[0] && withinEdits(a[1:], b[1:], n) ||
		withinEdits(a[1:], b, n-1) || withinEdits(a, b[1:], n-1) || withinEdits(a[1:], b[1:], n-1) ||
		len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && withinEdits(a[2:], b[2:], n-1)
}

func TestFuzzyAgainstEveryEdit(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 20_000 {
		a, b, edits := randomLetters(random, 1+random.IntN(7)), randomLetters(random, 1+random.IntN(7)), 1+random.IntN(2)
		got, _ := NewPattern(Clause{Should, Fuzzy, []string{strings.Join(a, "")}, edits}).Test([]byte(strings.Join(b, "")))
		if got != withinEdits(a, b, edits) {
			t.Fatalf("%v~%d on %v = %v", a, edits, b, got)
		}
	}
}

func TestSubstring(t *testing.T) {
	for kind, want := range map[Kind]bool{Substring: false, SubstringAnyCase: true} {
		if got, _ := NewPattern(Clause{Kind: kind, Tokens: []string{"cAt"}}).Test([]byte("conCatenate")); got != want {
			t.Errorf("kind %d gives %v", kind, got)
		}
	}
}

func TestScoreIsLucenes(t *testing.T) {
	q := parse(t, words, `red "red hat" -blue`)
	matcher, stats := NewMatcher(q), NewStats(q)
	for _, text := range []string{"red shoe red hat", "hat", "blue hat red", ""} {
		matcher.AddStats(stats, rowOf(words, text))
	}
	red, hat, damping := math.Log(1+1.5/2.5), math.Log(1+0.5/3.5), 1.2*(0.25+0.75*4/(8.0/3))
	want, scorer := red*2/(2+damping)+(red+hat)/(1+damping), NewScorer(q, stats)
	if got := matcher.Score(rowOf(words, "red shoe red hat"), scorer); math.Abs(got-want) > 1e-12 {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := matcher.Score(rowOf(words, "blue hat red"), scorer); got != 0 {
		t.Errorf("an excluded row scores %v", got)
	}
}

func TestSnippet(t *testing.T) {
	f := func(q, text string, length int, want string) {
		t.Helper()
		if got := NewMatcher(parse(t, words, q)).AppendSnippet(nil, []byte(text), rowOf(words, text), length); string(got) != want {
			t.Errorf("%s in %q = %q, want %q", q, text, got, want)
		}
	}
	f(`"red hat"`, "red shoe, red hat", 99, "red shoe, <em>red</em> <em>hat</em>")
	f(`cat`, "concatenate a cat", 99, "concatenate a <em>cat</em>")
	f(`école`, "ÉCOLE", 5, "<em>ÉCOLE</em>")
	f(`b`, `<b>&"`, 99, "&lt;<em>b</em>&gt;&amp;&#34;")
	f(`平均株価`, "日経平均株価が上昇", 99, "日経<em>平均株価</em>が上昇")
	f(`cat dog`, "cat cat cat and then much later one cat and dog ran away from home", 21, "one <em>cat</em> and <em>dog</em> ran")
	f(`end`, "one two three four end", 12, "four <em>end</em>")
	f(`none`, "one two three", 9, "one two")
	f(`one -two`, "one two", 99, "one two")
	f(`extraordinary`, "an extraordinary day", 5, "<em>extra</em>")
	f(`a`, "a", 0, "")
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`+a -"b c"~2 d* e~1`, `"`, `-`, `~~*"~`, "\xff\"\x00\"~9", `“日経平均”~1 é*`} {
		f.Add(seed, "<a> b c dé e 日経平均\xff", uint8(9))
	}
	f.Fuzz(func(t *testing.T, search, text string, length uint8) {
		for _, with := range []*tokenize.Tokenizer{english, trigrams, tokenizer("sparseGrams", tokenize.Parameters{})} {
			q, err := Parse(search, Analyzer{Tokenizer: with})
			if err != nil && (len(search) < 100 || !errors.Is(err, errcode.LimitExceeded)) {
				t.Fatal(err)
			}
			marked := string(NewMatcher(q).AppendSnippet(nil, []byte(text), rowOf(with, text), int(length)))
			escaped := strings.NewReplacer("<em>", "", "</em>", "").Replace(marked)
			passage := html.UnescapeString(escaped)
			if strings.ContainsAny(escaped, `<>"'`) || !strings.Contains(text, passage) || utf8.ValidString(text) && utf8.RuneCountInString(passage) > int(length) {
				t.Fatalf("%v: the snippet is %q", with, marked)
			}
		}
	})
}
