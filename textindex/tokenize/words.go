package tokenize

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/segment"
)

// wordScratch is what the words tokenizer keeps between texts.
type wordScratch struct {
	normalizer
	segments [][]byte
	types    []int
	run      []int // the start of each character in the current run of an unspaced script
}

// splitWords cuts ASCII itself, and gives the segmenter each stretch between spaces that holds
// anything else. No word runs over a space.
func (r *Row) splitWords(t *Tokenizer, text []byte) {
	if r.words == nil || r.words.language != t.language {
		r.words = &wordScratch{normalizer: newNormalizer(t), segments: [][]byte{}, types: []int{}}
	}
	for at := 0; at < len(text); {
		from := at + asciiPrefix(text[at:])
		to := from
		for to < len(text) && classes[text[to]]&space == 0 {
			to++
		}
		for from < to && from > at && classes[text[from-1]]&space == 0 {
			from--
		}
		r.asciiWords(text[:from], at)
		r.unicodeWords(text[:to], from)
		at = to
	}
}

func asciiPrefix(text []byte) int {
	for i, b := range text {
		if b >= utf8.RuneSelf {
			return i
		}
	}
	return len(text)
}

func (r *Row) asciiWords(text []byte, at int) {
	lowered := r.bytes[r.base+at : r.base+len(text)]
	for i, b := range lowered {
		lowered[i] = b | classes[b]&letter<<5
	}
	for at < len(text) {
		if classes[text[at]]&wordByte == 0 {
			at++
			continue
		}
		end, seen := endOfWord(text, at, joinsDigits|groupsDigits)
		switch {
		case seen == underscore:
		case r.words.stem == nil:
			r.add(at, end)
		default:
			r.addWord(r.bytes[r.base:], at, end)
		}
		at = end
	}
}

func (r *Row) addWord(text []byte, start, end int) {
	r.AddToken(r.words.normalize(text[start:end]), start, end)
}

// unicodeWords treats a byte that is not UTF-8 as a space, since the segmenter would stop there.
func (r *Row) unicodeWords(text []byte, at int) {
	for at < len(text) {
		valid := bytes.IndexRune(text[at:], utf8.RuneError)
		if valid < 0 {
			valid = len(text) - at
		}
		r.segment(text[:at+valid], at)
		at += valid + 1
	}
}

func (r *Row) segment(text []byte, at int) {
	w := r.words
	// The segmenter has a rule for every valid character, and so no error to give.
	w.segments, w.types, _, _ = segment.SegmentWordsDirect(text[at:], w.segments[:0], w.types[:0])
	for _, word := range w.segments {
		if first, _ := utf8.DecodeRune(word); isUnspaced(first) {
			for i, c := range string(word) {
				if !unicode.IsMark(c) && c != 'ﾞ' && c != 'ﾟ' {
					w.run = append(w.run, at+i)
				}
			}
		} else {
			r.endRun(text, at)
			if bytes.ContainsFunc(word, isAlphanumeric) {
				r.addWord(text, at, at+len(word))
			}
		}
		at += len(word)
	}
	r.endRun(text, at)
}

// endRun adds each two neighbouring characters of the run as a token, or its only character.
func (r *Row) endRun(text []byte, end int) {
	run := append(r.words.run, end)
	if len(run) == 2 {
		r.addWord(text, run[0], end)
	}
	for i := 2; i < len(run); i++ {
		r.addWord(text, run[i-2], run[i])
	}
	r.words.run = run[:0]
}

func isAlphanumeric(c rune) bool { return unicode.IsLetter(c) || unicode.IsNumber(c) }

// isUnspaced reports whether a letter is of a script whose words only a dictionary could find.
func isUnspaced(c rune) bool {
	return c >= 0xe00 && !unicode.IsDigit(c) && isAlphanumeric(c) && (c == 'ー' || c == 'ｰ' ||
		unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}
