// Command generate writes the x86 kernels of package simd. Each is described once, for both AVX2
// and AVX-512, and its meaning is that of its portable twin.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const line = 64

func main() {
	Package("searchd/internal/simd/generate/signatures")
	for _, u := range []*unit{{name: "AVX2", width: 32}, {name: "AVX512", width: 64}} {
		for _, bits := range []int{16, 32, 64} {
			u.rowSums("dotsAndNorms", bits, 2, dotAndNorm)
			u.rowSums("squaredDistances", bits, 1, squaredGap)
		}
		u.scan("scanNibbles", 4)
		u.scan("scanBytes", 8)
		u.scan("scanWords", 16)
		u.sumNibbleLookups()
		u.sumByteLookups()
		u.recordDots("nibbleDots", 2, u.nibbleAdder)
		u.recordDots("byteDots", 1, func() addProducts { return u.addByteProducts })
		u.rank()
		u.keepLeast()
		u.sift()
		if u.wide() {
			u.least()
		} else {
			for size := 1; size <= 8; size *= 2 {
				u.pack(size)
				u.unpack(size)
			}
			u.hadamard()
		}
	}
	prefetchLines()
	Generate()
}

func base(name string) reg.Register   { return Load(Param(name).Base(), GP64()) }
func length(name string) reg.Register { return Load(Param(name).Len(), GP64()) }
func scalar(name string) reg.Register { return Load(Param(name), GP64()) }

func at(r reg.Register, offset int) Mem { return Mem{Base: r, Disp: offset} }

func copyOf(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

var labels int

// countDown runs body at least once, and takes step from count until none is left.
func countDown(count reg.Register, step int, body func()) {
	labels++
	label := fmt.Sprint("loop", labels)
	Label(label)
	body()
	SUBQ(U32(step), count)
	JG(LabelRef(label))
}

func advance(r reg.Register, bytes int) { ADDQ(U32(bytes), r) }

var constants = map[string]Mem{}

// constant returns 64 read-only bytes.
func constant(byteAt func(i int) byte) Mem {
	data := make([]byte, line)
	for i := range data {
		data[i] = byteAt(i)
	}
	if _, ok := constants[string(data)]; !ok {
		constants[string(data)] = ConstData(fmt.Sprint("constant", len(constants)), String(data))
	}
	return constants[string(data)]
}

// repeated returns a constant of one 32-bit word.
func repeated(word uint32) Mem {
	return constant(func(i int) byte { return byte(word >> (8 * (i % 4))) })
}

// prefetchRange asks for every line that the bytes from start touch.
func prefetchRange(start, bytes reg.Register) {
	PREFETCHT0(Mem{Base: start, Index: bytes, Scale: 1, Disp: -1})
	countDown(copyOf(bytes), line, func() {
		PREFETCHT0(at(start, 0))
		advance(start, line)
	})
}

func prefetchLines() {
	TEXT("prefetchLines", NOSPLIT, "func(b []byte)")
	Pragma("noescape")
	prefetchRange(base("b"), length("b"))
	RET()
}
