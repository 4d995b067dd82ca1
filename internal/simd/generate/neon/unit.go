package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// unit gathers the assembly and its declarations, and hands out the registers of the current function.
type unit struct {
	text, stubs bytes.Buffer

	arguments         map[string]int // offsets from FP
	busy              [32]bool       // by vector register
	registers, labels int
}

// register is a general register.
type register int

// usableRegisters stops short of those that the linker (R16, R17), macOS (R18) and Go (R27 up) reserve.
const usableRegisters = 16

func (r register) String() string { return fmt.Sprint("R", int(r)) }

// function emits a leaf function. Every parameter is written with its own type, and a named result may follow an arrow.
func (u *unit) function(name, parameters string, body func()) {
	u.arguments, u.busy, u.registers, u.labels = map[string]int{}, [32]bool{}, 0, 0
	size := 0
	for parameter := range strings.SplitSeq(strings.Replace(parameters, " -> ", ", ", 1), ", ") {
		argument, kind, _ := strings.Cut(parameter, " ")
		u.arguments[argument] = size
		switch {
		case strings.HasPrefix(kind, "[]"), kind == "ScanQuery":
			size += sliceHeader
		case kind == "float32": // only ever last, so nothing needs aligning
			size += 4
		default:
			size += 8
		}
	}
	parameters = strings.Replace(parameters, " -> ", ") (", 1)
	fmt.Fprintf(&u.stubs, "\n//go:noescape\nfunc %s(%s)\n", name, parameters)
	fmt.Fprintf(&u.text, "\n// func %s(%s)\nTEXT ·%[1]s(SB), NOSPLIT, $0-%[3]d\n", name, parameters, size)
	body()
	u.emit("RET")
}

// emit writes one line in Go's own syntax and order.
func (u *unit) emit(format string, operands ...any) {
	fmt.Fprintf(&u.text, "\t%s\n", fmt.Sprintf(format, operands...))
}

// op writes an instruction whose operands come destination first.
func (u *unit) op(name string, operands ...string) {
	slices.Reverse(operands)
	u.emit("%s %s", name, strings.Join(operands, ", "))
}

// move returns a new register that holds source.
func (u *unit) move(source any) register {
	if u.registers == usableRegisters {
		panic("out of general registers")
	}
	r := register(u.registers)
	u.registers++
	u.emit("MOVD %v, %v", source, r)
	return r
}

func (u *unit) argument(name, part string, offset int) string {
	return fmt.Sprintf("%s%s+%d(FP)", name, part, u.arguments[name]+offset)
}

func (u *unit) base(name string) register   { return u.move(u.argument(name, "_base", 0)) }
func (u *unit) length(name string) register { return u.move(u.argument(name, "_len", 8)) }
func (u *unit) scalar(name string) register { return u.move(u.argument(name, "", 0)) }

func immediate(n int) string { return fmt.Sprint("$", n) }

func (u *unit) advance(r register, distance int) { u.emit("ADD $%d, %v", distance, r) }

func (u *unit) label(name string) { fmt.Fprintf(&u.text, "%s:\n", name) }

// countDown runs body at least once, and takes step from count until none is left. The general
// registers that body takes last only as long as the loop.
func (u *unit) countDown(count register, step int, body func()) {
	u.labels++
	label, held := fmt.Sprint("loop", u.labels), u.registers
	u.label(label)
	body()
	u.emit("SUBS $%d, %v", step, count)
	u.emit("BGT %s", label)
	u.registers = held
}

func (u *unit) prefetch(r register, offset int) { u.emit("PRFM %d(%v), PLDL1KEEP", offset, r) }

// prefetchRange asks for every line that size bytes from start touch. It overwrites start.
func (u *unit) prefetchRange(start, size register) {
	left := u.move(start)
	u.emit("AND $%d, %v", line-1, left)
	u.emit("ADD %v, %v", size, left)
	u.countDown(left, line, func() {
		u.prefetch(start, 0)
		u.advance(start, line)
	})
}
