// Package bytepair compresses a page of text so that any range of it can be read alone, and fast.
//
// A page learns up to 4096 tokens of 1 to 16 bytes, each by joining two that often meet.
// Decoding a token is one copy of 16 bytes. An encoded page is:
//
//	tokens   16 bytes each, and then each one's length less one
//	marks    for every 256 bytes of text, a uint32: the code that holds the first of them <<4 | its place in the token
//	codes    12 bits each, and padding
package bytepair

import (
	"encoding/binary"
	"unsafe"

	"searchd/internal/blob"
)

const (
	// PageBytes is the most text in a page.
	PageBytes = 4 << 20
	// Slack is the capacity that Decode needs, and overwrites, past the end of its result.
	Slack = 4 * tokenBytes

	maxTokens  = 1 << 12
	tokenBytes = 16
	markBytes  = 256
	padding    = 16
)

type vocabulary struct {
	tokens  [maxTokens][tokenBytes]byte
	lengths [maxTokens]uint8
}

const vocabularyBytes = int(unsafe.Sizeof(vocabulary{}))

// marksOf counts one mark for the end of the text too.
func marksOf(size int) int { return (size+markBytes-1)/markBytes + 1 }

// Page reads an encoded page.
type Page struct {
	vocabulary *vocabulary
	marks      []byte
	stored     blob.Reader
	codes      int // their offset in stored
}

// Open returns the page at an offset, which holds size bytes of text.
func Open(stored blob.Reader, offset, size int) (Page, error) {
	head, err := stored.Range(offset, vocabularyBytes+4*marksOf(size))
	if err != nil {
		return Page{}, err
	}
	return Page{(*vocabulary)(unsafe.Pointer(&head[0])), head[vocabularyBytes:], stored, offset + len(head)}, nil
}

// IsOpen reports whether p came from Open.
func (p *Page) IsOpen() bool { return p.vocabulary != nil }

// Decode fills dst, which is not empty, with the text from an offset. Damaged codes give wrong text, and no worse.
func (p *Page) Decode(dst []byte, offset int) error {
	mark := func(i int) int { return int(binary.LittleEndian.Uint32(p.marks[4*i:])) }
	first, last := mark(offset/markBytes), mark((offset+len(dst)-1)/markBytes+1)
	from := first >> 5 * 3 // where a pair of codes begins
	codes, err := p.stored.Range(p.codes+from, last>>4*3/2-from+padding)
	if err == nil {
		p.vocabulary.decode(dst[:len(dst)+Slack], codes, first>>4&1, first&15+offset%markBytes)
	}
	return err
}

// decode starts at a code, and leaves out the first bytes.
func (v *vocabulary) decode(dst, codes []byte, code, skip int) {
	const mask = maxTokens - 1
	length := func(token uint64) int { return int(v.lengths[token&mask]&15) + 1 }
	at := 0
	for ; at == 0 && code*3/2+2 <= len(codes); code++ {
		token := uint64(binary.LittleEndian.Uint16(codes[code*3/2:])) >> (code & 1 * 4)
		if n := length(token); skip < n {
			at = copy(dst, v.tokens[token&mask][skip:n])
		} else {
			skip -= n
		}
	}
	// The loop's conditions leave room for four whole tokens, so it checks no bounds.
	out, end, shift := unsafe.Pointer(&dst[0]), len(dst)-Slack, uint(code&1*4)
	for from := code * 3 / 2; at < end && from+8 <= len(codes); from += 6 {
		four := binary.LittleEndian.Uint64(codes[from:from+8]) >> shift
		*(*[tokenBytes]byte)(unsafe.Add(out, at)) = v.tokens[four&mask]
		at += length(four)
		*(*[tokenBytes]byte)(unsafe.Add(out, at)) = v.tokens[four>>12&mask]
		at += length(four >> 12)
		*(*[tokenBytes]byte)(unsafe.Add(out, at)) = v.tokens[four>>24&mask]
		at += length(four >> 24)
		*(*[tokenBytes]byte)(unsafe.Add(out, at)) = v.tokens[four>>36&mask]
		at += length(four >> 36)
	}
}
