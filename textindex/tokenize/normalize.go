package tokenize

import (
	"strings"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const (
	cachedWords = 1 << 16
	longestWord = 64 // in bytes; a longer one is neither stemmed nor cached
)

// normalizer turns a word into its token.
type normalizer struct {
	language string
	stem     stemmer
	fold     cases.Caser
	cache    map[string][]byte
}

func newNormalizer(t *Tokenizer) normalizer {
	return normalizer{t.language, t.stem, cases.Fold(), map[string][]byte{}}
}

func (n *normalizer) normalize(word []byte) []byte {
	if token, ok := n.cache[string(word)]; ok {
		return token
	}
	token := []byte(n.compute(string(word)))
	if len(n.cache) == cachedWords {
		clear(n.cache)
	}
	if len(word) <= longestWord {
		n.cache[string(word)] = token
	}
	return token
}

func (n *normalizer) compute(word string) string {
	word = strings.ReplaceAll(norm.NFKC.String(n.fold.String(norm.NFKC.String(word))), "’", "'")
	if n.language == "english" { // the other stemmers read accents
		word = withoutAccents(word)
	}
	if n.stem != nil && len(word) <= longestWord {
		env := snowballstem.NewEnv(word)
		n.stem(env)
		word = env.Current()
	}
	return withoutAccents(word)
}

// plainLetters covers the Latin letters that Unicode does not decompose.
var plainLetters = strings.NewReplacer("æ", "ae", "œ", "oe", "ø", "o", "đ", "d", "ð", "d", "ħ", "h", "ı", "i", "ł", "l", "þ", "th")

// optionalMarks are accents, and Hebrew and Arabic vowel points. Other scripts' marks spell the word.
var optionalMarks = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x300, Hi: 0x36f, Stride: 1}, {Lo: 0x591, Hi: 0x5c7, Stride: 1}, {Lo: 0x64b, Hi: 0x65f, Stride: 1},
}}

func withoutAccents(word string) string {
	if asciiPrefix([]byte(word)) == len(word) {
		return word
	}
	return plainLetters.Replace(norm.NFC.String(strings.Map(func(c rune) rune {
		if unicode.Is(optionalMarks, c) || unicode.In(c, unicode.Cf, unicode.Variation_Selector) {
			return -1
		}
		return c
	}, norm.NFD.String(word))))
}
