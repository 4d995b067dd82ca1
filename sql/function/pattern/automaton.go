package pattern

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
)

// state is the start of a row of an automaton's table.
type state = uint16

const (
	rowWidth = 256
	// These three are never left.
	rejected, accepted, undecided state = 0, rowWidth, 2 * rowWidth

	maxStates       = 256
	maxInstructions = 1024

	// foreign stands for every byte from itself up, and leaves a text to the other engines.
	foreign = 0x7f
	// firstOfText is set in a byte that begins a text, which is then read from the start whatever the state.
	firstOfText = 0x80
)

// automaton decides whether an ASCII text matches by one lookup per byte.
type automaton struct {
	next  [maxStates * rowWidth]state
	final [maxStates]uint8 // by row, for a text that ends there: 1 if it matches, and 2 if that is undecided
	start state
	empty uint8 // final, for the empty text
}

// powerset builds an automaton whose states are sets of the instructions of a program.
type powerset struct {
	*syntax.Prog
	sets   [][]uint32 // by row
	states map[string]state
}

// newAutomaton returns nil if the expression needs too many states, or asserts anything but the ends of the text.
func newAutomaton(re *syntax.Regexp) *automaton {
	const ends = syntax.EmptyBeginText | syntax.EmptyEndText
	prog, err := syntax.Compile(re.Simplify())
	if err != nil || len(prog.Inst) > maxInstructions || slices.ContainsFunc(prog.Inst, func(i syntax.Inst) bool {
		return i.Op == syntax.InstEmptyWidth && syntax.EmptyOp(i.Arg)&^ends != 0
	}) {
		return nil
	}
	p, first := &powerset{Prog: prog, sets: make([][]uint32, 3), states: map[string]state{}}, []uint32{uint32(prog.Start)}
	a := &automaton{start: p.stateOf(p.closure(first, syntax.EmptyBeginText)), empty: p.matches(p.closure(first, ends))}
	a.final[accepted/rowWidth], a.final[undecided/rowWidth] = 1, 2
	alike := p.alikeBytes()
	for row := 0; row < len(p.sets); row++ {
		if len(p.sets) > maxStates {
			return nil
		}
		next := a.next[row*rowWidth:]
		if row*rowWidth <= int(undecided) {
			copy(next, slices.Repeat([]state{state(row * rowWidth)}, firstOfText))
			continue
		}
		for b, like := range alike {
			if next[b] = next[like]; b == like {
				next[b] = p.stateOf(p.closure(append(p.after(p.sets[row], rune(b)), first...), 0))
			}
		}
		next[foreign], a.final[row] = undecided, p.matches(p.closure(p.sets[row], syntax.EmptyEndText))
	}
	for row := range p.sets {
		copy(a.next[row*rowWidth+firstOfText:], a.next[a.start:][:firstOfText])
	}
	return a
}

// alikeBytes returns for each byte the first that every instruction treats the same.
func (p *powerset) alikeBytes() (alike [foreign]int) {
	all, firsts := make([]uint32, len(p.Inst)), map[string]int{}
	for pc := range all {
		all[pc] = uint32(pc)
	}
	for b := range alike {
		key := keyOf(slices.DeleteFunc(slices.Clone(all), func(pc uint32) bool { return !p.takes(pc, rune(b)) }))
		if _, seen := firsts[key]; !seen {
			firsts[key] = b
		}
		alike[b] = firsts[key]
	}
	return alike
}

func (p *powerset) takes(pc uint32, r rune) bool {
	return len(p.Inst[pc].Rune) > 0 && p.Inst[pc].MatchRune(r)
}

func (p *powerset) after(set []uint32, r rune) (next []uint32) {
	for _, pc := range set {
		if p.takes(pc, r) {
			next = append(next, p.Inst[pc].Out)
		}
	}
	return next
}

// closure returns the instructions that wait for a character or for the end, or that match, as
// reached from some others where the given assertions hold.
func (p *powerset) closure(from []uint32, holds syntax.EmptyOp) (set []uint32) {
	seen := make([]bool, len(p.Inst))
	for stack := slices.Clone(from); len(stack) > 0; {
		pc := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; seen[pc] {
			continue
		}
		seen[pc] = true
		switch i := &p.Inst[pc]; {
		case i.Op == syntax.InstAlt || i.Op == syntax.InstAltMatch:
			stack = append(stack, i.Out, i.Arg)
		case i.Op == syntax.InstCapture || i.Op == syntax.InstNop || i.Op == syntax.InstEmptyWidth && syntax.EmptyOp(i.Arg)&^holds == 0:
			stack = append(stack, i.Out)
		case i.Op != syntax.InstFail && (i.Op != syntax.InstEmptyWidth || syntax.EmptyOp(i.Arg) == syntax.EmptyEndText):
			set = append(set, pc)
		}
	}
	slices.Sort(set)
	return set
}

func (p *powerset) matches(set []uint32) uint8 {
	if slices.ContainsFunc(set, func(pc uint32) bool { return p.Inst[pc].Op == syntax.InstMatch }) {
		return 1
	}
	return 0
}

func (p *powerset) stateOf(set []uint32) state {
	if len(set) == 0 {
		return rejected
	} else if p.matches(set) == 1 {
		return accepted
	}
	key := keyOf(set)
	if _, known := p.states[key]; !known {
		p.states[key], p.sets = state(len(p.sets)*rowWidth), append(p.sets, set)
	}
	return p.states[key]
}

func keyOf(set []uint32) string {
	key, _ := binary.Append(nil, binary.LittleEndian, set) // integers always encode
	return string(key)
}
