package lanes

import "encoding/binary"

const (
	// Slack is the number of bytes that must be readable after packed values.
	Slack = run
	// MaxPackedBits is what one load holds at any bit offset. Wider values must take 64 bits.
	MaxPackedBits = 57
	// MaxSlope bounds the magnitude of Packing.Slope.
	MaxSlope = 1 << 54

	maxShortBits = 25 // what a lane of four bytes holds
)

// Packing describes values that are stored as their heights above a line, in Bits bits each, from
// the lowest bit of the first byte on.
type Packing struct {
	Base, Slope uint64
	Bits        uint
}

// At returns the value at a place, from the 8 bytes that begin with its first bit.
func (p Packing) At(place int, bytes []byte) uint64 {
	return p.Base + uint64(place)*p.Slope + binary.LittleEndian.Uint64(bytes)>>(uint(place)*p.Bits%8)&(1<<p.Bits-1)
}

// Unpack fills dst with the values from a place on. data begins with the byte that holds the first bit.
func Unpack[T Integer](dst []T, data []byte, p Packing, place int) {
	skipped := uint(place) * p.Bits / 8
	from := func(i int) []byte { return data[uint(place+i)*p.Bits/8-skipped:] }
	_ = from(len(dst))[Slack-1]
	i := 0
	for ; i < len(dst) && (place+i)%8 != 0; i++ {
		dst[i] = T(p.At(place+i, from(i)))
	}
	lane := 8
	if p.Bits <= maxShortBits && sizeOf[T]() < 8 {
		lane = 4
	}
	if p.Bits <= MaxPackedBits || p.Bits == 64 {
		base := p.Base + uint64(place+i)*p.Slope
		i += kernels.unpack[lane][sizeOf[T]()].call(start(dst[i:]), start(from(i)), &layouts[lane/8][p.Bits][0][0], len(dst)-i, p.Slope<<8|uint64(p.Bits), base)
	}
	for ; i < len(dst); i++ {
		dst[i] = T(p.At(place+i, from(i)))
	}
}

// layouts has, for lanes of 4 and of 8 bytes and each number of bits, four registers: the bytes that
// each lane takes, its shift, its mask and its number.
var layouts = func() (layouts [2][65][4][run]byte) {
	for kind, size := range []int{4, 8} {
		for width := range layouts[kind] {
			for lane := range run / size {
				bit := lane * width
				for r, word := range []uint64{uint64(bit/8)*0x0101010101010101 + 0x0706050403020100, uint64(bit % 8), 1<<width - 1, uint64(lane)} {
					for b := range size {
						layouts[kind][width][r][lane*size+b] = byte(word >> (8 * b))
					}
				}
			}
		}
	}
	return layouts
}()
