package pattern

import (
	"bytes"
	"math"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// workPerByte is how many steps a program may spend on each byte before the general engine takes over.
const workPerByte = 16

// search is one run of a program over a text.
type search struct {
	text  []byte
	match Match // nil if only the fact of a match is wanted
	work  int   // left to spend
}

// find is Regexp.Find, unless it gives up undecided.
func (p *program) find(text []byte, from int, m Match) (found, decided bool) {
	if p.straight != nil && p.anchored {
		return from == 0 && follow(p.straight, text, 0, m) >= 0, true
	}
	s := search{text, m, workPerByte * (len(text) - from + maxSteps)}
	for i := range m {
		m[i] = -1
	}
	for at := from; at <= len(text); at += characterWidth(text[at:]) {
		for !p.anchored && at < len(text) && !p.first.starts[text[at]] {
			at++
		}
		if p.straight != nil {
			end := follow(p.straight, text, at, m)
			if end >= 0 {
				return true, true
			}
			s.work -= ^end - at
		} else if s.run(p.first, at) {
			if m != nil {
				m[0] = at
			}
			return true, s.work >= 0
		}
		if p.anchored || s.work < 0 {
			break
		}
	}
	return false, s.work >= 0
}

func (s *search) mayStart(st *step, at int) bool { return at == len(s.text) || st.starts[s.text[at]] }

// run reports whether the steps from st on match at a position. If not, it leaves the groups as they were.
func (s *search) run(st *step, at int) bool {
	for ; s.work >= 0; st = st.next {
		switch s.work--; st.op {
		case opAccept:
			if s.match != nil {
				s.match[1] = at
			}
			return true
		case opLiteral:
			if !bytes.HasPrefix(s.text[at:], st.literal) {
				return false
			}
			at, s.work = at+len(st.literal), s.work-len(st.literal)/workPerByte
		case opRun:
			var count int
			if at, count = s.take(st.class, at, st.least); count < st.least {
				return false
			}
			if st.least < st.most {
				return s.repeat(st, at)
			}
		case opChoice:
			return s.mayStart(st.next, at) && s.run(st.next, at) || s.run(st.other, at)
		case opSave:
			if s.match != nil {
				return s.save(st, at)
			}
		case opAssert:
			if s.context(at)&st.assertion == 0 {
				return false
			}
		}
	}
	return false
}

func (s *search) save(st *step, at int) bool {
	s.match[st.slot] = at
	if s.run(st.next, at) {
		return true
	}
	s.match[st.slot] = -1
	return false
}

// context reads bytes as characters, since only ASCII makes words and lines.
func (s *search) context(at int) syntax.EmptyOp {
	before, after := rune(-1), rune(-1)
	if at > 0 {
		before = rune(s.text[at-1])
	}
	if at < len(s.text) {
		after = rune(s.text[at])
	}
	return syntax.EmptyOpContext(before, after)
}

// take passes over up to most characters of a class.
func (s *search) take(c *class, at, most int) (end, count int) {
	for ; count < most && at < len(s.text); count++ {
		b, width := s.text[at], 1
		belongs := c.bytes[b]
		if b >= utf8.RuneSelf {
			var r rune
			r, width = utf8.DecodeRune(s.text[at:])
			i, found := slices.BinarySearch(c.ranges, r)
			belongs = belongs || found || i%2 == 1
		}
		if !belongs {
			break
		}
		at += width
	}
	s.work -= count
	return at, count
}

// longest returns the end of the optional part of a run.
func (s *search) longest(st *step, at int) int {
	if st.most < math.MaxInt || st.class.ranges != nil {
		end, _ := s.take(st.class, at, st.most-st.least)
		return end
	}
	if st.class.whole {
		return len(s.text)
	}
	end, text, belongs := at, s.text, &st.class.bytes
	for end < len(text) && belongs[text[end]] {
		end++
	}
	s.work -= end - at
	return end
}

// repeat matches the optional part of a run and all that follows.
func (s *search) repeat(st *step, from int) bool {
	if st.lazy {
		for at, count := from, st.least; s.work >= 0; count++ {
			if s.mayStart(st.next, at) && s.run(st.next, at) {
				return true
			}
			var taken int
			if at, taken = s.take(st.class, at, 1); taken == 0 || count == st.most {
				break
			}
		}
		return false
	}
	for at := s.longest(st, from); s.work >= 0; s.work-- {
		if s.mayStart(st.next, at) && s.run(st.next, at) {
			return true
		}
		if at == from {
			break
		}
		if at--; s.text[at] >= utf8.RuneSelf {
			_, width := utf8.DecodeLastRune(s.text[from : at+1])
			at -= width - 1
		}
	}
	return false
}
