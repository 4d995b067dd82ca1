package pattern

import "encoding/binary"

// A lookup waits for the one before it, so short texts are laid end to end and cut into lanes, which advance together.
const (
	lanes      = 8
	laneBytes  = 512
	chunkBytes = lanes * laneBytes
)

// chunk is some texts, and the state after each of their bytes.
type chunk struct {
	bytes  [chunkBytes + 8]byte
	states [chunkBytes]state
}

// fits tests one text, and asks other about one that it cannot decide.
func (a *automaton) fits(s []byte, other func([]byte) bool) bool {
	at := a.start
	for i := 0; i < len(s) && at > undecided; i++ {
		at = a.next[at+state(min(s[i], foreign))]
	}
	if len(s) == 0 || at == undecided {
		return other(s)
	}
	return a.final[at/rowWidth] == 1
}

// mark is Test.Mark for texts that are mostly short. It takes no branch that depends on their contents or lengths.
func (a *automaton) mark(data []byte, offsets []int, flags []uint8, other func([]byte) bool) {
	c := new(chunk)
	for len(flags) > 0 {
		base, rows := offsets[0], 0
		for rows < len(flags) && offsets[rows+1]-base <= chunkBytes {
			rows++
		}
		if rows == 0 {
			if rows = 1; a.fits(data[base:offsets[1]], other) {
				flags[0] = 1
			}
		} else {
			c.fill(data[base:offsets[rows]], offsets[:rows])
			a.walk(c)
			a.collect(c, data, offsets[:rows+1], flags[:rows], other)
		}
		offsets, flags = offsets[rows:], flags[rows:]
	}
}

func (c *chunk) fill(data []byte, starts []int) {
	for i, n := 0, copy(c.bytes[:], data); i < n; i += 8 {
		word := binary.LittleEndian.Uint64(c.bytes[i:])
		if high := word & highBits; high != 0 {
			binary.LittleEndian.PutUint64(c.bytes[i:], word&^high|high>>7*foreign)
		}
	}
	for _, start := range starts {
		c.bytes[start-starts[0]] |= firstOfText
	}
}

func (a *automaton) walk(c *chunk) {
	var s0, s1, s2, s3, s4, s5, s6, s7 state
	for i := range laneBytes {
		s0 = a.step(c, i, s0)
		s1 = a.step(c, i+laneBytes, s1)
		s2 = a.step(c, i+2*laneBytes, s2)
		s3 = a.step(c, i+3*laneBytes, s3)
		s4 = a.step(c, i+4*laneBytes, s4)
		s5 = a.step(c, i+5*laneBytes, s5)
		s6 = a.step(c, i+6*laneBytes, s6)
		s7 = a.step(c, i+7*laneBytes, s7)
	}
	// A lane that began within a text lacked its state until the next text began.
	for lane := laneBytes; lane < chunkBytes; lane += laneBytes {
		for i, at := lane, c.states[lane-1]; i < lane+laneBytes && c.bytes[i] < firstOfText; i++ {
			at = a.step(c, i, at)
		}
	}
}

func (a *automaton) step(c *chunk, i int, from state) state {
	to := a.next[from+state(c.bytes[i])]
	c.states[i] = to
	return to
}

func (a *automaton) collect(c *chunk, data []byte, offsets []int, flags []uint8, other func([]byte) bool) {
	for row := range flags {
		from, to := offsets[row], offsets[row+1]
		final := a.final[c.states[uint(to-offsets[0]-1)%chunkBytes]/rowWidth]
		if from == to {
			final = a.empty
		}
		if final > 1 {
			if final = 0; other(data[from:to]) {
				final = 1
			}
		}
		flags[row] |= final
	}
}
