package tokenize

import "math/bits"

// The classes of a byte.
const (
	letter = 1 << iota
	digit
	underscore
	high // part of a character outside ASCII
	joinsLetters
	joinsDigits
	groupsDigits // joins digits in words, but not in asciiCJK
	space

	wordByte = letter | digit | underscore
)

var classes = func() (classes [256]uint8) {
	for class, members := range map[uint8]string{
		letter: "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", digit: "0123456789", underscore: "_",
		joinsLetters: ".':", joinsDigits: ".'", groupsDigits: ",;", space: " \t\n\v\f\r",
	} {
		for _, b := range members {
			classes[b] |= class
		}
	}
	for b := 0x80; b < len(classes); b++ {
		classes[b] = high
	}
	return classes
}()

// IsSeparator reports whether a byte lies between the tokens of splitByNonAlpha.
func IsSeparator(b byte) bool { return classes[b]&(letter|digit|high) == 0 }

// splitByNonAlpha finds the edges of tokens in a mask of 64 bytes at a time, as a branch on each
// byte would be mispredicted once for every token.
func (r *Row) splitByNonAlpha(text []byte) {
	start, inside := 0, uint64(0)
	for at := 0; at <= len(text); at += 64 {
		var mask uint64
		chunk := text[at:min(at+64, len(text))]
		for i := len(chunk) - 1; i >= 0; i-- {
			mask = mask<<1 | (uint64(classes[chunk[i]]&(letter|digit|high))+0xff)>>8
		}
		for edges := mask ^ (mask<<1 | inside); edges != 0; edges &= edges - 1 {
			edge := at + bits.TrailingZeros64(edges)
			if inside ^= 1; inside == 0 {
				r.add(start, edge)
			}
			start = edge
		}
	}
}

func (r *Row) splitByString(t *Tokenizer, text []byte) {
	start := 0
	for at := 0; at < len(text); {
		if n := t.separatorAt(text[at:]); n > 0 {
			r.addUnlessEmpty(start, at)
			at += n
			start = at
		} else {
			at++
		}
	}
	r.addUnlessEmpty(start, len(text))
}

func (t *Tokenizer) separatorAt(text []byte) int {
	if t.opens[text[0]] {
		for _, s := range t.separators {
			if len(s) <= len(text) && string(text[:len(s)]) == s {
				return len(s)
			}
		}
	}
	return 0
}

func (r *Row) asciiCJK(text []byte) {
	for at := 0; at < len(text); {
		start := at
		switch class := classes[text[at]]; {
		case class&high != 0:
			if at += characterSize(text[at]); at <= len(text) {
				r.add(start, at)
			}
		case class&wordByte != 0:
			var seen uint8
			if at, seen = endOfWord(text, at, joinsDigits); seen != underscore {
				r.add(start, at)
			}
		default:
			at++
		}
	}
}

// endOfWord follows an ASCII word over the punctuation inside it, and returns the classes of its
// other bytes. digitJoiners is the punctuation that may stand between digits.
func endOfWord(text []byte, at int, digitJoiners uint8) (end int, seen uint8) {
	for ; at < len(text); at++ {
		class := classes[text[at]]
		if class&wordByte != 0 {
			seen |= class
			continue
		}
		if class&(joinsLetters|digitJoiners) == 0 || at+1 == len(text) {
			break
		}
		around := classes[text[at-1]] & classes[text[at+1]]
		if (around != letter || class&joinsLetters == 0) && (around != digit || class&digitJoiners == 0) {
			break
		}
	}
	return at, seen
}

// characterSize trusts the first byte of a character, as ClickHouse does.
func characterSize(first byte) int {
	if first < 0xc0 || first >= 0xf8 {
		return 1
	}
	return bits.LeadingZeros8(^first)
}
