package lanes

import (
	"bytes"
	"math/bits"
)

// Search finds texts in long runs of bytes. The zero value is ready.
type Search struct {
	found [2]uint64 // what the kernel stores
}

// Index is bytes.Index. It tests three bytes of the needle at once, so common letters do not slow it.
func (s *Search) Index(text, needle []byte) int {
	const longest = 64 // bounds the work on a false candidate
	from, last := 0, len(needle)-1
	for last > 0 && last < longest {
		wanted := uint64(needle[0]) | uint64(needle[last/2])<<8 | uint64(needle[last])<<16
		done := kernels.candidates.call(start(s.found[:]), start(text[from:]), nil, max(len(text)-last-from, 0), wanted, uint64(last))
		if done == 0 {
			break
		}
		from += done - int(s.found[0])
		if s.found[1] == 0 {
			break
		}
		for places := s.found[1]; places != 0; places &= places - 1 {
			if at := from + bits.TrailingZeros64(places); bytes.HasPrefix(text[at:], needle) {
				return at
			}
		}
		from += run
	}
	if at := bytes.Index(text[from:], needle); at >= 0 {
		return from + at
	}
	return -1
}
