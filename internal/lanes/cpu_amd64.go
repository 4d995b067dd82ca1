package lanes

import "golang.org/x/sys/cpu"

func init() {
	if x := cpu.X86; !x.HasAVX512F || !x.HasAVX512BW || !x.HasAVX512DQ || !x.HasAVX512VBMI || !x.HasAVX512VBMI2 {
		return
	}
	kernels = kernelSet{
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
		floats: [...]kernel{Add: addFloats, Subtract: subtractFloats, Times: multiplyFloats, Divide: divideFloats},
	}
}
