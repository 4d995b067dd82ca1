package simd

import "golang.org/x/sys/cpu"

// accelerated returns the kernel sets that this CPU runs, fastest first. Every arm64 CPU has NEON.
func accelerated() []kernels {
	neon := kernels{
		name:             "NEON",
		dotsAndNorms:     [3]rowKernel{dotsAndNorms16NEON, dotsAndNorms32NEON, dotsAndNorms64NEON},
		squaredDistances: [3]rowKernel{squaredDistances16NEON, squaredDistances32NEON, squaredDistances64NEON},
		pack:             [4]func([]byte, int, []byte){pack8NEON, pack16NEON, pack32NEON, pack64NEON},
		unpack:           [4]func([]byte, [][]byte, int){unpack8NEON, unpack16NEON, unpack32NEON, unpack64NEON},
		scanNibbles:      scanNibblesNEON,
		scanBytes:        scanBytesNEON,
		scanWords:        scanWordsNEON,
		sumNibbleLookups: sumNibbleLookupsNEON,
		sumByteLookups:   sumByteLookupsNEON,
		nibbleDots:       nibbleDotsNEON,
		byteDots:         byteDotsNEON,
		rank:             rankAfter(nibbleDotsNEON),
		keepLeast:        keepLeastNEON,
		least:            leastOfAny,
		sift:             siftNEON,
		hadamard:         hadamardNEON,
		prefetch:         prefetchLines,
	}
	if !cpu.ARM64.HasASIMDDP {
		return []kernels{neon}
	}
	dotProd := neon
	dotProd.name = "NEON+DotProd"
	dotProd.nibbleDots, dotProd.byteDots, dotProd.rank = nibbleDotsDotProd, byteDotsDotProd, rankAfter(nibbleDotsDotProd)
	return []kernels{dotProd, neon}
}

func leastOfAny(values []float32) int {
	if len(values) < 4 {
		return portable.least(values)
	}
	return leastNEON(values)
}
