package bytepair

import (
	"encoding/binary"
	"slices"
	"sync"
	"unsafe"
)

const (
	sampleBytes = 512 // taken at a time
	maxSamples  = 1024
	// meetings is how often two tokens must meet in the samples to be joined.
	meetings = 5

	chainBits = 14
	pairBits  = 19
)

// A token of more than two bytes is looked up by the longest of these prefixes that it has.
const long, middle, short = 8, 4, 3

var prefixes = [...]int{long, middle, short}

// encoder is a vocabulary with the tables that find the longest token at a place. Token b is the byte b.
type encoder struct {
	vocabulary
	count   int
	entries [maxTokens]entry
	chains  [len(prefixes)][1 << chainBits]uint16 // by hash of prefix, its longest token or 0
	twos    [1 << 16]uint16                       // the token of two bytes, or 0
	met     [1 << pairBits]uint8                  // by hash of two tokens
}

type entry struct {
	words, masks [2]uint64
	next         uint16 // in its chain
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// Append appends the encoding of text, which has at most PageBytes.
func Append(dst, text []byte) []byte {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.learn(text)
	dst = append(dst, unsafe.Slice((*byte)(unsafe.Pointer(&e.vocabulary)), vocabularyBytes)...)
	marks := len(dst)
	dst = append(slices.Grow(dst, len(text)/2), make([]byte, 4*marksOf(len(text)))...)
	code, marked := 0, 0
	for at := 0; at < len(text); code++ {
		token, n := e.longest(text[at:])
		if marked < at+n {
			binary.LittleEndian.PutUint32(dst[marks:], uint32(code<<4|(marked-at)))
			marks, marked = marks+4, marked+markBytes
		}
		if at += n; code&1 == 0 {
			dst = append(dst, byte(token), byte(token>>8))
		} else {
			dst[len(dst)-1] |= byte(token << 4)
			dst = append(dst, byte(token>>4))
		}
	}
	binary.LittleEndian.PutUint32(dst[marks:], uint32(code<<4))
	return append(dst, make([]byte, padding)...)
}

// learn makes a new vocabulary from samples, which jump about so that all of the text has its say before that is full.
func (e *encoder) learn(text []byte) {
	*e = encoder{count: 256}
	for b := range e.count {
		e.tokens[b][0] = byte(b)
	}
	const stride = 5059 // a prime, and the golden share of a page's samples
	samples := len(text) / sampleBytes
	for i := 0; i < min(samples, maxSamples) && e.count < maxTokens; i++ {
		sample := text[i*stride%samples*sampleBytes:]
		previous, from := e.longest(sample)
		for begin := 0; from < sampleBytes-tokenBytes; {
			token, n := e.longest(sample[from:])
			met := &e.met[(uint32(previous)<<12|uint32(token))*0x9e3779b1>>(32-pairBits)]
			if *met++; *met >= meetings && from+n-begin <= tokenBytes && e.count < maxTokens {
				previous, *met = e.add(sample[begin:from+n]), 0
			} else {
				previous, begin = token, from
			}
			from += n
		}
	}
}

func (e *encoder) add(text []byte) uint16 {
	token, own := uint16(e.count), &e.entries[e.count]
	e.count++
	copy(e.tokens[token][:], text)
	e.lengths[token] = uint8(len(text) - 1)
	for w := range own.words {
		own.words[w], own.masks[w] = binary.LittleEndian.Uint64(e.tokens[token][8*w:]), 1<<(8*max(len(text)-8*w, 0))-1
	}
	link := &e.twos[uint16(own.words[0])]
	if level := slices.IndexFunc(prefixes[:], func(n int) bool { return n <= len(text) }); level >= 0 {
		link = &e.chains[level][chainOf(own.words[0], prefixes[level])]
		for *link != 0 && e.lengths[*link] > e.lengths[token] {
			link = &e.entries[*link].next
		}
	}
	own.next, *link = *link, token
	return token
}

func chainOf(word uint64, prefix int) uint64 {
	return word << ((64 - 8*prefix) & 63) * 0x9e3779b97f4a7c15 >> (64 - chainBits)
}

// longest returns the longest token that text begins with, and its length.
func (e *encoder) longest(text []byte) (uint16, int) {
	if len(text) < tokenBytes {
		return uint16(text[0]), 1
	}
	low, high := binary.LittleEndian.Uint64(text), binary.LittleEndian.Uint64(text[8:])
	heads := [...]uint16{e.chains[0][chainOf(low, long)], e.chains[1][chainOf(low, middle)], e.chains[2][chainOf(low, short)]}
	for _, token := range heads {
		for token != 0 {
			own := &e.entries[token%maxTokens]
			if (low&own.masks[0]^own.words[0])|(high&own.masks[1]^own.words[1]) == 0 {
				return token, int(e.lengths[token%maxTokens]) + 1
			}
			token = own.next
		}
	}
	if token := e.twos[uint16(low)]; token != 0 {
		return token, 2
	}
	return uint16(low & 0xff), 1
}
