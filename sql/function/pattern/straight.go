package pattern

import (
	"math"
	"regexp/syntax"
	"unicode/utf8"
)

// move is a piece of a program that never goes back: a literal, then a run, and groups that begin or end around those.
type move struct {
	literal     []byte
	optional    bool // the literal is taken if it is there, which is a guess
	before      int  // the slot to save between the literal and the run, or 0
	run         *[256]bool
	rest        bool // the run takes all that is left
	least, most int
	after       int // the slot to save after the run, or 0
	atEnd       bool
}

// straighten returns the moves of a program, or nil if it has a choice, or a run that may have to give characters back.
// If it may guess, it takes the choice of a short literal or nothing: a match is then the right one, but a failure is in doubt.
func straighten(first *step, mayGuess bool) []move {
	if first.assertion == syntax.EmptyBeginText {
		first = first.next
	}
	moves := []move{}
	for s := first; s.op != opAccept; {
		var m move
		from := s
		if s.op == opLiteral {
			m.literal, s = s.literal, s.next
		} else if mayGuess && s.op == opChoice && s.next.op == opLiteral && s.next.next == s.other && len(s.next.literal) <= 8 {
			m.literal, m.optional, s = s.next.literal, true, s.other
		}
		if s.op == opSave {
			m.before, s = s.slot, s.next
		}
		if s.op == opRun && s.isFinal() {
			m.run, m.rest, m.least, m.most, s = &s.class.bytes, s.class.whole && s.most == math.MaxInt, s.least, s.most, s.next
		}
		if s.op == opSave {
			m.after, s = s.slot, s.next
		}
		if s.assertion == syntax.EmptyEndText {
			m.atEnd, s = true, s.next
		}
		if s == from {
			return nil
		}
		moves = append(moves, m)
	}
	return moves
}

// isFinal reports whether a run can count bytes for characters, and its longest match is the only one that can lead anywhere.
func (s *step) isFinal() bool {
	if wide := s.class.bytes[utf8.RuneSelf]; s.class.ranges != nil || wide && (s.least > 1 || s.most < math.MaxInt) {
		return false
	}
	next := s.next
	for next.op == opSave {
		next = next.next
	}
	overlaps := false
	for b, belongs := range s.class.bytes {
		overlaps = overlaps || belongs && next.starts[b]
	}
	return s.least == s.most || !s.lazy && next.op == opAccept || !overlaps
}

// follow returns the end of the match that starts at a position, and fills m unless that is nil. If there
// is none, it returns the complement of how far it got.
func follow(moves []move, text []byte, at int, m Match) int {
	start := at
	for i := range moves {
		move := &moves[i]
		if len(text)-at < len(move.literal) {
			return ^at
		}
		for _, b := range move.literal {
			if text[at] != b {
				return ^at
			}
			at++
		}
		from := at
		if belongs := move.run; move.rest {
			at = len(text)
		} else if belongs != nil {
			for within := text[:at+min(move.most, len(text)-at)]; at < len(within) && belongs[within[at]]; {
				at++
			}
		}
		if at-from < move.least || move.atEnd && at < len(text) {
			return ^at
		}
		if m != nil {
			m[move.before], m[move.after] = from, at
		}
	}
	if m != nil {
		m[0], m[1] = start, at
	}
	return at
}
