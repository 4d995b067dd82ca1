package loaders

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"sync"

	"searchd/internal/errcode"
)

// A file that must be read out of order can be sent in pieces, in the order in which they are needed. It is
// then read as it arrives, and most of it never touches a temporary file.
//
// The stream is piecesMagic and the file's size, and then each piece's offset, length and bytes.
// The numbers are little-endian, of 64 bits.
const piecesMagic = "SDPIECE1"

const (
	// A read this long is of a page's body, which nobody reads twice. A shorter one fills a buffer, and may overlap another.
	minPassedBytes = 64 << 10
	spoolStepBytes = 256 << 10
)

// piece is a range of a file.
type piece struct{ Offset, Length int64 }

func (p piece) end() int64 { return p.Offset + p.Length }

// pieceReader is the file that a stream of pieces stands for.
type pieceReader struct {
	mutex    sync.Mutex
	stream   io.Reader
	size     int64
	coming   piece // what is left of the current one
	allowed  int64 // how many more may start, in spoolStepBytes; bytes received earn more
	spool    *os.File
	spooled  []piece // ascending
	transfer []byte
}

func openPieces(stream io.Reader, spool *os.File) (*io.SectionReader, error) {
	const freePieces = 16
	var head struct {
		Magic [len(piecesMagic)]byte
		Size  int64
	}
	if err := binary.Read(stream, binary.LittleEndian, &head); err != nil {
		return nil, mustGoOn(err)
	}
	r := &pieceReader{stream: stream, size: head.Size, allowed: freePieces * spoolStepBytes, spool: spool, transfer: make([]byte, spoolStepBytes)}
	return io.NewSectionReader(r, 0, max(head.Size, 0)), nil
}

func (r *pieceReader) ReadAt(p []byte, offset int64) (n int, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for n < len(p) && err == nil {
		var read int
		read, err = r.advance(p[n:], offset+int64(n))
		n += read
	}
	return n, mustGoOn(err)
}

// advance fills the start of p if those bytes are at hand, and otherwise takes a step towards them.
func (r *pieceReader) advance(p []byte, offset int64) (int, error) {
	i := r.firstEndingAfter(offset)
	ahead := offset - r.coming.Offset
	switch {
	case i < len(r.spooled) && r.spooled[i].Offset <= offset:
		return r.spool.ReadAt(p[:min(int64(len(p)), r.spooled[i].end()-offset)], offset)
	case r.coming.Length == 0:
		return 0, r.nextPiece()
	case ahead == 0 && len(p) >= minPassedBytes:
		return r.take(p)
	case ahead == 0:
		return 0, r.keep(int64(len(p)))
	case ahead > 0:
		return 0, r.keep(ahead)
	}
	return 0, r.keep(spoolStepBytes)
}

func (r *pieceReader) firstEndingAfter(offset int64) int {
	i, _ := slices.BinarySearchFunc(r.spooled, offset+1, func(p piece, end int64) int { return cmp.Compare(p.end(), end) })
	return i
}

func (r *pieceReader) nextPiece() error {
	if err := binary.Read(r.stream, binary.LittleEndian, &r.coming); err != nil {
		return err
	}
	next := r.firstEndingAfter(r.coming.Offset)
	switch r.allowed -= spoolStepBytes; {
	case r.coming.Offset < 0 || r.coming.Length < 0 || r.coming.Length > r.size-r.coming.Offset:
		return errors.New("a piece lies outside the file")
	case next < len(r.spooled) && r.spooled[next].Offset < r.coming.end():
		return errors.New("two pieces overlap")
	case r.allowed < 0:
		return errcode.LimitExceeded.Errorf("the pieces are shorter than %d KiB on average", spoolStepBytes>>10)
	}
	return nil
}

// take reads from the current piece.
func (r *pieceReader) take(p []byte) (int, error) {
	n, err := io.ReadFull(r.stream, p[:min(int64(len(p)), r.coming.Length)])
	r.coming = piece{r.coming.Offset + int64(n), r.coming.Length - int64(n)}
	r.allowed += int64(n)
	return n, err
}

// keep moves some bytes of the current piece to their place in the spool.
func (r *pieceReader) keep(most int64) error {
	offset := r.coming.Offset
	n, err := r.take(r.transfer[:min(most, spoolStepBytes)])
	if err != nil {
		return err
	}
	if _, err := r.spool.WriteAt(r.transfer[:n], offset); err != nil {
		return spoolError(err)
	}
	if i := r.firstEndingAfter(offset); i > 0 && r.spooled[i-1].end() == offset {
		r.spooled[i-1].Length += int64(n)
	} else {
		r.spooled = slices.Insert(r.spooled, i, piece{offset, int64(n)})
	}
	return nil
}
