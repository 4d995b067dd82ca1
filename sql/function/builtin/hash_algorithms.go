package builtin

import (
	//nolint:gosec // halfMD5 is defined by it
	"encoding/binary"
	"math/bits"
)

func intHash(x uint64) uint64 {
	x ^= 0x4CF2D2BAAE6DA887
	x = (x ^ x>>33) * 0xFF51AFD7ED558CCD
	x = (x ^ x>>33) * 0xC4CEB9FE1A85EC53
	return x ^ x>>33
}

func intHash32(x uint64) uint32 {
	x ^= 0x75D9543DE018BF45
	x = ^x + x<<18
	x = (x ^ bits.RotateLeft64(x, -31)) * 21
	x = (x ^ bits.RotateLeft64(x, -11)) * 65
	return uint32(x ^ bits.RotateLeft64(x, -22))
}

const cityMultiplier = 0x9DDFEA08EB382D69

// combineHashes is CityHash's reduction of 128 bits to 64.
func combineHashes(low, high uint64) uint64 {
	a := (low ^ high) * cityMultiplier
	b := (high ^ a ^ a>>47) * cityMultiplier
	return (b ^ b>>47) * cityMultiplier
}

// combineFingerprints is FarmHash's reduction, which its Go library keeps to itself.
func combineFingerprints(low, high uint64) uint64 {
	a := (low ^ high) * cityMultiplier
	b := (high ^ a ^ a>>47) * cityMultiplier
	b = (b ^ b>>44) * cityMultiplier
	return (b ^ b>>41) * cityMultiplier
}

// paddedWord reads up to eight bytes as a little-endian number.
func paddedWord(s []byte) uint64 {
	var word [8]byte
	copy(word[:], s)
	return binary.LittleEndian.Uint64(word[:])
}

// sipHalves is SipHash-2-4 with a zero key, stopped before its last xor. No library has this variant.
func sipHalves(s []byte) (low, high uint64) {
	v0, v1, v2, v3 := uint64(0x736F6D6570736575), uint64(0x646F72616E646F6D), uint64(0x6C7967656E657261), uint64(0x7465646279746573)
	rounds := func(n int) {
		for range n {
			v0, v2 = v0+v1, v2+v3
			v1, v3 = bits.RotateLeft64(v1, 13)^v0, bits.RotateLeft64(v3, 16)^v2
			v0, v2 = bits.RotateLeft64(v0, 32)+v3, v2+v1
			v1, v3 = bits.RotateLeft64(v1, 17)^v2, bits.RotateLeft64(v3, 21)^v0
			v2 = bits.RotateLeft64(v2, 32)
		}
	}
	for at := 0; at <= len(s); at += 8 {
		word := paddedWord(s[at:])
		if at+8 > len(s) {
			word |= uint64(len(s)) << 56
		}
		v3 ^= word
		rounds(2)
		v0 ^= word
	}
	v2 ^= 0xFF
	rounds(4)
	return v0 ^ v1, v2 ^ v3
}

func murmur2(s []byte, seed uint32) uint32 {
	const m = 0x5BD1E995
	h := seed ^ uint32(len(s))
	for ; len(s) >= 4; s = s[4:] {
		k := binary.LittleEndian.Uint32(s) * m
		h = h*m ^ (k^k>>24)*m
	}
	if len(s) > 0 {
		h = (h ^ uint32(paddedWord(s))) * m
	}
	h = (h ^ h>>13) * m
	return h ^ h>>15
}

// murmur2Long is MurmurHash64A.
func murmur2Long(s []byte, seed uint64) uint64 {
	const m = 0xC6A4A7935BD1E995
	h := seed ^ uint64(len(s))*m
	for ; len(s) >= 8; s = s[8:] {
		k := binary.LittleEndian.Uint64(s) * m
		h = (h ^ (k^k>>47)*m) * m
	}
	if len(s) > 0 {
		h = (h ^ paddedWord(s)) * m
	}
	h = (h ^ h>>47) * m
	return h ^ h>>47
}
