package simd

import (
	"encoding/binary"
	"math/bits"
)

// Pack slices one row of little-endian elements of 1, 2, 4 or 8 bytes into tiled planes, most
// significant first. The planes are pitch bytes apart, and planes starts at the row's first word.
func Pack(planes []byte, pitch int, elements []byte, size int) {
	kernel := active.pack[bits.TrailingZeros(uint(size))]
	_ = planes[(8*size-1)*pitch+(Lines(len(elements)/size)-1)*LineBytes+3]
	lines := len(elements) / (LineDims * size)
	if lines > 0 {
		kernel(planes, pitch, elements[:lines*LineDims*size])
	}
	if tail := elements[lines*LineDims*size:]; len(tail) > 0 {
		padded := make([]byte, LineDims*size)
		copy(padded, tail)
		kernel(planes[lines*LineBytes:], pitch, padded)
	}
}

// Unpack undoes Pack for the row whose first word is at offset in each plane. There is a plane for
// every bit of an element, and elements has room for whole lines.
func Unpack(elements []byte, planes [][]byte, offset int) {
	size := len(planes) / 8
	lines := len(elements) / (LineDims * size)
	_ = elements[LineDims*size-1]
	for _, plane := range planes {
		_ = plane[offset+(lines-1)*LineBytes+3]
	}
	active.unpack[bits.TrailingZeros(uint(size))](elements[:lines*LineDims*size], planes, offset)
}

func packGeneric(size int) func([]byte, int, []byte) {
	return func(planes []byte, pitch int, elements []byte) {
		for octet := range len(elements) / (8 * size) {
			for b := range size {
				var square uint64
				for j := range 8 {
					square |= uint64(elements[(8*octet+j)*size+b]) << (8 * j)
				}
				square = transposeBits(square)
				for bit := range 8 {
					planes[(8*(size-b)-1-bit)*pitch+octet/4*LineBytes+octet%4] = byte(square >> (8 * bit))
				}
			}
		}
	}
}

func unpackGeneric(elements []byte, planes [][]byte, offset int) {
	size := len(planes) / 8
	for octet := range len(elements) / (8 * size) {
		for b := range size {
			var square [8]byte
			for bit := range square {
				square[bit] = planes[8*(size-b)-1-bit][offset+octet/4*LineBytes+octet%4]
			}
			transposed := transposeBits(binary.LittleEndian.Uint64(square[:]))
			for j := range 8 {
				elements[(8*octet+j)*size+b] = byte(transposed >> (8 * j))
			}
		}
	}
}

// transposeBits mirrors a square of 8 bytes by 8 bits, swapping ever larger blocks across the diagonal.
func transposeBits(x uint64) uint64 {
	for step, mask := range [...]uint64{0x00AA00AA00AA00AA, 0x0000CCCC0000CCCC, 0x00000000F0F0F0F0} {
		distance := 7 << step
		swap := (x ^ x>>distance) & mask
		x ^= swap | swap<<distance
	}
	return x
}
