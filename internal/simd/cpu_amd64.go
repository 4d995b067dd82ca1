package simd

import "golang.org/x/sys/cpu"

// accelerated returns the kernel sets that this CPU runs, fastest first.
func accelerated() []kernels {
	x86 := &cpu.X86
	if !x86.HasAVX2 || !x86.HasFMA {
		return nil
	}
	avx2 := kernels{
		name:             "AVX2",
		dotsAndNorms:     [3]rowKernel{dotsAndNorms16AVX2, dotsAndNorms32AVX2, dotsAndNorms64AVX2},
		squaredDistances: [3]rowKernel{squaredDistances16AVX2, squaredDistances32AVX2, squaredDistances64AVX2},
		pack:             [4]func([]byte, int, []byte){pack8AVX2, pack16AVX2, pack32AVX2, pack64AVX2},
		unpack:           [4]func([]byte, [][]byte, int){unpack8AVX2, unpack16AVX2, unpack32AVX2, unpack64AVX2},
		scanNibbles:      scanNibblesAVX2,
		scanBytes:        scanBytesAVX2,
		scanWords:        scanWordsAVX2,
		sumNibbleLookups: sumNibbleLookupsAVX2,
		sumByteLookups:   sumByteLookupsAVX2,
		nibbleDots:       nibbleDotsAVX2,
		byteDots:         byteDotsAVX2,
		rank:             rankAVX2,
		keepLeast:        keepLeastAVX2,
		least:            portable.least,
		sift:             siftAVX2,
		hadamard:         hadamardAVX2,
		prefetch:         prefetchLines,
	}
	if !x86.HasAVX512F || !x86.HasAVX512BW || !x86.HasAVX512DQ || !x86.HasAVX512VL || !x86.HasAVX512VBMI || !x86.HasAVX512VNNI {
		return []kernels{avx2}
	}
	avx512 := avx2
	avx512.name = "AVX-512"
	avx512.dotsAndNorms = [3]rowKernel{dotsAndNorms16AVX512, dotsAndNorms32AVX512, dotsAndNorms64AVX512}
	avx512.squaredDistances = [3]rowKernel{squaredDistances16AVX512, squaredDistances32AVX512, squaredDistances64AVX512}
	avx512.sumNibbleLookups, avx512.sumByteLookups = sumNibbleLookupsAVX512, sumByteLookupsAVX512
	avx512.nibbleDots, avx512.byteDots, avx512.sift = nibbleDotsAVX512, byteDotsAVX512, siftAVX512
	avx512.rank, avx512.keepLeast, avx512.least = rankAVX512, keepLeastAVX512, leastAVX512
	if x86.HasAVX512BF16 {
		avx512.scanNibbles, avx512.scanBytes, avx512.scanWords = scanNibblesAVX512, scanBytesAVX512, scanWordsAVX512
	}
	return []kernels{avx512, avx2}
}
