package main

import (
	"fmt"
	"slices"
	"strings"
)

// vector is a register of width bytes.
type vector int

const width = 16

// shape divides a vector into lanes.
type shape string

const (
	b8  shape = "B8" // the low half only
	b16 shape = "B16"
	h4  shape = "H4" // the low half only
	h8  shape = "H8"
	s4  shape = "S4"
	d2  shape = "D2"
)

func (v vector) as(s shape) string { return fmt.Sprintf("V%d.%s", v, s) }
func (v vector) word(i int) string { return fmt.Sprintf("V%d.S[%d]", v, i) }

// list names consecutive vectors.
func list(vs []vector, s shape) string {
	names := make([]string, len(vs))
	for i, v := range vs {
		names[i] = v.as(s)
	}
	return "[" + strings.Join(names, ", ") + "]"
}

func (u *unit) take() vector { return u.takeRun(1)[0] }

// takeRun returns n consecutive vectors, as table lookups and interleaved loads need.
func (u *unit) takeRun(n int) []vector {
	for first := range len(u.busy) - n + 1 {
		if !slices.Contains(u.busy[first:first+n], true) {
			run := make([]vector, n)
			for i := range run {
				run[i], u.busy[first+i] = vector(first+i), true
			}
			return run
		}
	}
	panic("out of vector registers")
}

func (u *unit) release(vs ...vector) {
	for _, v := range vs {
		u.busy[v] = false
	}
}

// lanewise writes an instruction whose operands all have one shape.
func (u *unit) lanewise(name string, s shape, vs ...vector) {
	operands := make([]string, len(vs))
	for i, v := range vs {
		operands[i] = v.as(s)
	}
	u.op(name, operands...)
}

func (u *unit) shift(name string, s shape, to, from vector, bits int) {
	u.op(name, to.as(s), from.as(s), immediate(bits))
}

// filled returns a vector of one byte.
func (u *unit) filled(b int) vector {
	v := u.take()
	u.op("VMOVI", v.as(b16), immediate(b))
	return v
}

func (u *unit) zeros(n int) []vector {
	vs := make([]vector, n)
	for i := range vs {
		vs[i] = u.filled(0)
	}
	return vs
}

// constant returns a vector of two 64-bit halves.
func (u *unit) constant(low, high uint64) vector {
	v := u.take()
	u.emit("VMOVQ $%#x, $%#x, V%d", low, high, v)
	return v
}

// load reads n consecutive vectors.
func (u *unit) load(from register, offset, n int) []vector {
	vs := u.takeRun(n)
	for i := 0; i+1 < n; i += 2 {
		u.emit("FLDPQ %d(%v), (F%d, F%d)", offset+i*width, from, vs[i], vs[i+1])
	}
	if n%2 == 1 {
		u.emit("FMOVQ %d(%v), F%d", offset+(n-1)*width, from, vs[n-1])
	}
	return vs
}

// deal reads n vectors, dealing lanes to each in turn, and advances from.
func (u *unit) deal(from register, n int, s shape) []vector {
	vs := u.takeRun(n)
	u.emit("VLD%d.P %d(%v), %s", n, n*width, from, list(vs, s))
	return vs
}

// store writes vs and releases them.
func (u *unit) store(to register, vs ...vector) {
	for i := 0; i+1 < len(vs); i += 2 {
		u.emit("FSTPQ (F%d, F%d), %d(%v)", vs[i], vs[i+1], i*width, to)
	}
	if last := len(vs) - 1; last%2 == 0 {
		u.emit("FMOVQ F%d, %d(%v)", vs[last], last*width, to)
	}
	u.release(vs...)
}

// addTo adds vs to the float32s at out, releases them, and advances out.
func (u *unit) addTo(out register, vs ...vector) {
	sums := u.load(out, 0, len(vs))
	for i, v := range vs {
		u.encode(fadd, sums[i], sums[i], v)
	}
	u.release(vs...)
	u.store(out, sums...)
	u.advance(out, len(vs)*width)
}

// total adds a power of two of float vectors into the first, and releases the others.
func (u *unit) total(add encoding, vs []vector) vector {
	for half := len(vs) / 2; half > 0; half /= 2 {
		for i := range half {
			u.encode(add, vs[i], vs[i], vs[half+i])
		}
	}
	u.release(vs[1:]...)
	return vs[0]
}

// permute replaces a and b with the two results of VZIP, VUZP or VTRN.
func (u *unit) permute(name string, s shape, a, b vector) (first, second vector) {
	first = u.take()
	u.lanewise(name+"1", s, first, a, b)
	u.lanewise(name+"2", s, b, a, b)
	u.release(a)
	return first, b
}

// unzip sorts the lanes of vs, taken as one array, into the even ones and then the odd ones.
func (u *unit) unzip(s shape, vs []vector) []vector {
	sorted, half := make([]vector, len(vs)), len(vs)/2
	for i := range half {
		sorted[i], sorted[half+i] = u.permute("VUZP", s, vs[2*i], vs[2*i+1])
	}
	return sorted
}

// zip undoes unzip.
func (u *unit) zip(s shape, vs []vector) []vector {
	merged, half := make([]vector, len(vs)), len(vs)/2
	for i := range half {
		merged[2*i], merged[2*i+1] = u.permute("VZIP", s, vs[i], vs[half+i])
	}
	return merged
}
