package column

import (
	"bytes"

	"searchd/internal/blob"
)

// Spans is a run of items for each row. Mask turns a row into its place in Starts and Ends: all ones, or zero for a constant.
type Spans struct {
	Items        []byte
	Starts, Ends []int
	Mask         int
}

// JoinSpans lays the sources' runs end to end, row by row. An item takes width bytes, and offsets count items.
func JoinSpans(a *Arena, rows, width int, sources []Spans) (Offsets, []byte) {
	const short = 32 // a copy of a fixed size needs no call, and no branch on the length
	offsets := Make[int](a, rows+1)
	clear(offsets)
	for _, s := range sources {
		end := 0
		for row := range rows {
			end += s.Ends[row&s.Mask] - s.Starts[row&s.Mask]
			offsets[row+1] += end
		}
	}
	for i := range sources {
		if s := &sources[i]; len(s.Items) < 2*short {
			s.Items = append(s.Items[:len(s.Items):len(s.Items)], make([]byte, short)...)
		}
	}
	joined, at := blob.Cast[byte](Make[uint64](a, (offsets[rows]*width+short)/8+1)), 0
	for row := range rows {
		for i := range sources {
			s := &sources[i]
			from, to := s.Starts[row&s.Mask]*width, s.Ends[row&s.Mask]*width
			if to-from <= short && from+short <= len(s.Items) {
				piece := [short]byte(s.Items[from:])
				*(*[short]byte)(joined[at:]) = piece
			} else {
				copy(joined[at:], s.Items[from:to])
			}
			at += to - from
		}
	}
	return offsets, joined[:at:at]
}

// Repeated returns all rows of s, over and over.
func (s *Strings) Repeated(times int) *Strings {
	offsets := make(Offsets, s.Len()*times+1)
	for i, end := range s.Offsets[1:] {
		for at := i + 1; at < len(offsets); at, end = at+s.Len(), end+len(s.Data) {
			offsets[at] = end
		}
	}
	return &Strings{Offsets: offsets, Data: bytes.Repeat(s.Data, times)}
}
