package lanes

import "golang.org/x/sys/cpu"

func init() {
	x := cpu.X86
	if !x.HasAVX2 || !x.HasPOPCNT {
		return
	}
	supported = append(supported, avx2())
	if x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VBMI && x.HasAVX512VBMI2 {
		supported = append(supported, avx512())
	}
	kernels = supported[len(supported)-1]
}

func avx512() kernelSet {
	return kernelSet{
		within:   bySize{1: within8, 2: within16, 4: within32, 8: within64},
		bounds:   bySize{1: bounds8, 2: bounds16, 4: bounds32, 8: bounds64},
		compress: bySize{1: compress8, 2: compress16, 4: compress32, 8: compress64},
		scale:    bySize{4: scale32, 8: scale64},
		scaleAdd: bySize{4: scaleAdd32, 8: scaleAdd64},
		multiply: bySize{4: multiply32, 8: multiply64},
		members:  bySize{4: members32, 8: members64},
		unsigned: [9]bySize{
			1: {2: widen8to16, 4: widen8to32, 8: widen8to64},
			2: {1: cut16to8, 4: widen16to32, 8: widen16to64},
			4: {1: cut32to8, 2: cut32to16, 8: widen32to64},
			8: {1: cut64to8, 2: cut64to16, 4: cut64to32},
		},
		signed: [9]bySize{
			1: {2: extend8to16, 4: extend8to32, 8: extend8to64},
			2: {1: cut16to8, 4: extend16to32, 8: extend16to64},
			4: {1: cut32to8, 2: cut32to16, 8: extend32to64},
			8: {1: cut64to8, 2: cut64to16, 4: cut64to32},
		},
		unpack: [9]bySize{4: {1: unpack32to8, 2: unpack32to16, 4: unpack32to32}, 8: {4: unpack64to32, 8: unpack64to64}},
		sum:    sum, sumGroups: sumGroups, nonZero: nonZero, mix: mix, lookUp: lookUp, quotients: quotients, candidates: candidates,
		onesCount: onesCount, hex: hex,
		bitwise: [...]kernel{And: andBits, Either: orBits, Xor: xorBits, ShiftLeft: shiftLeft, ShiftRight: shiftRight},
		floats:  [...]kernel{Add: addFloats, Subtract: subtractFloats, Times: multiplyFloats, Divide: divideFloats},
	}
}

// avx2 lacks members and lookUp, which would need gathers: those are slow on many of these CPUs.
func avx2() kernelSet {
	return kernelSet{
		within:   bySize{1: within8AVX2, 2: within16AVX2, 4: within32AVX2, 8: within64AVX2},
		bounds:   bySize{1: bounds8AVX2, 2: bounds16AVX2, 4: bounds32AVX2, 8: bounds64AVX2},
		compress: bySize{1: compress8AVX2, 2: compress16AVX2, 4: compress32AVX2, 8: compress64AVX2},
		scale:    bySize{4: scale32AVX2, 8: scale64AVX2},
		scaleAdd: bySize{4: scaleAdd32AVX2, 8: scaleAdd64AVX2},
		multiply: bySize{4: multiply32AVX2, 8: multiply64AVX2},
		unsigned: [9]bySize{
			1: {2: widen8to16AVX2, 4: widen8to32AVX2, 8: widen8to64AVX2},
			2: {1: cut16to8AVX2, 4: widen16to32AVX2, 8: widen16to64AVX2},
			4: {1: cut32to8AVX2, 2: cut32to16AVX2, 8: widen32to64AVX2},
			8: {1: cut64to8AVX2, 2: cut64to16AVX2, 4: cut64to32AVX2},
		},
		signed: [9]bySize{
			1: {2: extend8to16AVX2, 4: extend8to32AVX2, 8: extend8to64AVX2},
			2: {1: cut16to8AVX2, 4: extend16to32AVX2, 8: extend16to64AVX2},
			4: {1: cut32to8AVX2, 2: cut32to16AVX2, 8: extend32to64AVX2},
			8: {1: cut64to8AVX2, 2: cut64to16AVX2, 4: cut64to32AVX2},
		},
		unpack: [9]bySize{4: {1: unpack32to8AVX2, 2: unpack32to16AVX2, 4: unpack32to32AVX2}, 8: {4: unpack64to32AVX2, 8: unpack64to64AVX2}},
		sum:    sumAVX2, sumGroups: sumGroupsAVX2, nonZero: nonZeroAVX2, mix: mixAVX2, quotients: quotientsAVX2, candidates: candidatesAVX2,
		onesCount: onesCountAVX2, hex: hexAVX2,
		bitwise: [...]kernel{And: andBitsAVX2, Either: orBitsAVX2, Xor: xorBitsAVX2, ShiftLeft: shiftLeftAVX2, ShiftRight: shiftRightAVX2},
		floats:  [...]kernel{Add: addFloatsAVX2, Subtract: subtractFloatsAVX2, Times: multiplyFloatsAVX2, Divide: divideFloatsAVX2},
	}
}
