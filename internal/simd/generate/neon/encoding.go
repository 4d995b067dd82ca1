package main

import "fmt"

// encoding is an instruction that Go's assembler lacks: its bits with every register zero, and its
// text as a disassembler prints it, which is written beside the word so that the two can be compared.
type encoding struct {
	bits uint32
	text string
}

var (
	fadd   = encoding{0x4E20D400, "fadd v%d.4s, v%d.4s, v%d.4s"}
	fsub   = encoding{0x4EA0D400, "fsub v%d.4s, v%d.4s, v%d.4s"}
	fmul   = encoding{0x6E20DC00, "fmul v%d.4s, v%d.4s, v%d.4s"}
	fdiv   = encoding{0x6E20FC00, "fdiv v%d.4s, v%d.4s, v%d.4s"}
	fmax   = encoding{0x4E20F400, "fmax v%d.4s, v%d.4s, v%d.4s"}
	fmin   = encoding{0x4EA0F400, "fmin v%d.4s, v%d.4s, v%d.4s"}
	fminv  = encoding{0x6EB0F800, "fminv s%d, v%d.4s"}
	fcmgt  = encoding{0x6EA0E400, "fcmgt v%d.4s, v%d.4s, v%d.4s"}
	scvtf  = encoding{0x4E21D800, "scvtf v%d.4s, v%d.4s"}
	fcvtl  = encoding{0x0E617800, "fcvtl v%d.2d, v%d.2s"}
	fcvtl2 = encoding{0x4E617800, "fcvtl2 v%d.2d, v%d.4s"}

	faddDoubles  = encoding{0x4E60D400, "fadd v%d.2d, v%d.2d, v%d.2d"}
	fsubDoubles  = encoding{0x4EE0D400, "fsub v%d.2d, v%d.2d, v%d.2d"}
	faddpDoubles = encoding{0x7E70D800, "faddp d%d, v%d.2d"}

	smull  = encoding{0x0E20C000, "smull v%d.8h, v%d.8b, v%d.8b"}
	smull2 = encoding{0x4E20C000, "smull2 v%d.8h, v%d.16b, v%d.16b"}
	sadalp = encoding{0x4E606800, "sadalp v%d.4s, v%d.8h"}
	uadalp = encoding{0x6E206800, "uadalp v%d.8h, v%d.16b"}
	uminv  = encoding{0x6EB1A800, "uminv s%d, v%d.4s"}
	sdot   = encoding{0x4E809400, "sdot v%d.4s, v%d.16b, v%d.16b"} // needs FEAT_DotProd
)

// fmlaByLane multiplies by one lane of its last operand.
func fmlaByLane(lane int) encoding {
	return encoding{0x4F801000 | uint32(lane&1<<21|lane>>1<<11), "fmla v%d.4s, v%d.4s, v%d.s" + fmt.Sprintf("[%d]", lane)}
}

func (u *unit) encode(e encoding, vs ...vector) {
	fields := [...]int{0, 5, 16} // Rd, Rn, Rm
	operands := make([]any, len(vs))
	for i, v := range vs {
		e.bits |= uint32(v) << fields[i]
		operands[i] = v
	}
	u.emit("WORD $0x%08x // %s", e.bits, fmt.Sprintf(e.text, operands...))
}
