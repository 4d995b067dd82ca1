package pattern

import (
	"math"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// maxSteps bounds a program, and so the depth to which running it recurses.
const maxSteps = 256

type operation uint8

const (
	opAccept operation = iota
	opLiteral
	opRun    // between least and most characters of a class
	opChoice // next, or else other
	opSave
	opAssert
)

// step is a node of a program. Steps form no cycle.
type step struct {
	op          operation
	next, other *step
	literal     []byte
	class       *class
	least, most int
	lazy        bool
	slot        int
	assertion   syntax.EmptyOp
	// starts has the bytes at which the rest of the program may match.
	starts [256]bool
}

type program struct {
	first    *step
	anchored bool
	straight []move // nil unless the program never has to go back
}

// class is a set of characters.
type class struct {
	bytes  [256]bool // those beyond ASCII are set only if all such characters belong
	ranges []rune    // sorted pairs; nil if bytes says it all
	whole  bool      // every character belongs
}

func newClass(ranges ...rune) *class {
	c := &class{whole: slices.Equal(ranges, []rune{0, unicode.MaxRune})}
	for i := 0; i < len(ranges); i += 2 {
		low, high := ranges[i], ranges[i+1]
		last := min(high, utf8.RuneSelf-1)
		if low <= utf8.RuneSelf && high == unicode.MaxRune {
			last = math.MaxUint8
		} else if high >= utf8.RuneSelf {
			c.ranges = ranges
		}
		for b := low; b <= last; b++ {
			c.bytes[b] = true
		}
	}
	return c
}

func letterClass(r rune, anyCase bool) *class {
	ranges := []rune{r, r}
	for other := unicode.SimpleFold(r); anyCase && other != r; other = unicode.SimpleFold(other) {
		ranges = append(ranges, other, other)
	}
	slices.Sort(ranges)
	return newClass(ranges...)
}

// classOf returns nil unless re matches exactly one character.
func classOf(re *syntax.Regexp) *class {
	switch {
	case re.Op == syntax.OpCharClass:
		return newClass(re.Rune...)
	case re.Op == syntax.OpAnyChar:
		return newClass(0, unicode.MaxRune)
	case re.Op == syntax.OpAnyCharNotNL:
		return newClass(0, '\n'-1, '\n'+1, unicode.MaxRune)
	case re.Op == syntax.OpLiteral && len(re.Rune) == 1:
		return letterClass(re.Rune[0], re.Flags&syntax.FoldCase != 0)
	}
	return nil
}

var assertions = map[syntax.Op]syntax.EmptyOp{
	syntax.OpBeginText: syntax.EmptyBeginText, syntax.OpEndText: syntax.EmptyEndText,
	syntax.OpBeginLine: syntax.EmptyBeginLine, syntax.OpEndLine: syntax.EmptyEndLine,
	syntax.OpWordBoundary: syntax.EmptyWordBoundary, syntax.OpNoWordBoundary: syntax.EmptyNoWordBoundary,
}

// compiler builds a program from its end. Its methods return nil for what is not simple.
type compiler struct{ steps int }

func compileProgram(re *syntax.Regexp) *program {
	accept := &step{op: opAccept}
	for b := range accept.starts {
		accept.starts[b] = true
	}
	first := new(compiler).compile(re, accept)
	if first == nil {
		return nil
	}
	return &program{first, first.assertion == syntax.EmptyBeginText, straighten(first, false)}
}

func (c *compiler) compile(re *syntax.Regexp, next *step) *step {
	if next == nil {
		return nil
	}
	if class := classOf(re); class != nil && !isPlainLiteral(re) {
		return c.add(&step{op: opRun, class: class, least: 1, most: 1, next: next})
	}
	switch re.Op {
	case syntax.OpEmptyMatch:
		return next
	case syntax.OpLiteral:
		return c.literal(re, next)
	case syntax.OpCapture:
		end := c.add(&step{op: opSave, slot: 2*re.Cap + 1, next: next})
		return c.add(&step{op: opSave, slot: 2 * re.Cap, next: c.compile(re.Sub[0], end)})
	case syntax.OpConcat:
		for _, sub := range slices.Backward(re.Sub) {
			next = c.compile(sub, next)
		}
		return next
	case syntax.OpAlternate:
		choice := c.compile(re.Sub[len(re.Sub)-1], next)
		for _, sub := range slices.Backward(re.Sub[:len(re.Sub)-1]) {
			choice = c.add(&step{op: opChoice, next: c.compile(sub, next), other: choice})
		}
		return choice
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		return c.repetition(re, next)
	}
	if assertion := assertions[re.Op]; assertion != 0 {
		return c.add(&step{op: opAssert, assertion: assertion, next: next})
	}
	return nil
}

func (c *compiler) literal(re *syntax.Regexp, next *step) *step {
	if isPlainLiteral(re) {
		return c.add(&step{op: opLiteral, literal: []byte(string(re.Rune)), next: next})
	}
	for i := len(re.Rune) - 1; i >= 0 && next != nil; i-- {
		next = c.add(&step{op: opRun, class: letterClass(re.Rune[i], re.Flags&syntax.FoldCase != 0), least: 1, most: 1, next: next})
	}
	return next
}

func (c *compiler) repetition(re *syntax.Regexp, next *step) *step {
	run := &step{op: opRun, class: classOf(re.Sub[0]), most: math.MaxInt, lazy: re.Flags&syntax.NonGreedy != 0, next: next}
	switch {
	case run.class == nil && re.Op == syntax.OpQuest && run.lazy:
		return c.add(&step{op: opChoice, next: next, other: c.compile(re.Sub[0], next)})
	case run.class == nil && re.Op == syntax.OpQuest:
		return c.add(&step{op: opChoice, next: c.compile(re.Sub[0], next), other: next})
	case run.class == nil:
		return nil
	case re.Op == syntax.OpPlus:
		run.least = 1
	case re.Op == syntax.OpQuest:
		run.most = 1
	case re.Op == syntax.OpRepeat:
		if run.least = re.Min; re.Max >= 0 {
			run.most = re.Max
		}
	}
	return c.add(run)
}

// add completes s with the bytes that it starts at.
func (c *compiler) add(s *step) *step {
	if c.steps++; c.steps > maxSteps || s.next == nil || s.op == opChoice && s.other == nil {
		return nil
	}
	for b := range s.starts {
		switch s.op {
		case opLiteral:
			s.starts[b] = s.literal[0] == byte(b)
		case opRun:
			s.starts[b] = s.class.bytes[b] || b >= utf8.RuneSelf && s.class.ranges != nil || s.least == 0 && s.next.starts[b]
		case opChoice:
			s.starts[b] = s.next.starts[b] || s.other.starts[b]
		default:
			s.starts[b] = s.next.starts[b] && s.assertion != syntax.EmptyEndText
		}
	}
	return s
}
