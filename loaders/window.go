package loaders

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"searchd/internal/errcode"
)

// errIncomplete is how a step asks for more text.
var errIncomplete = errors.New("incomplete")

// step reads something at the start of b and returns its length. Unless b is final, more may follow.
type step func(b []byte, final bool) (int, error)

// window is the part of a text that is in memory. Parsers work on it in place.
type window struct {
	src     io.Reader // nil if the text belongs to another window
	buf     []byte
	pos     int
	line    int64 // of pos
	final   bool  // buf ends where the text does
	holding bool  // keep what was read, for a rewind
}

func newWindow(in *input) *window {
	w := &window{src: in, line: 1}
	if mark, _ := in.Peek(1); len(mark) > 0 && mark[0] >= 0xEF { // only then is there a reason to copy all the text
		w.src = transform.NewReader(in, unicode.BOMOverride(transform.Nop))
	}
	return w
}

// run repeats a step over more and more text until it has enough, and moves past what it read.
func (w *window) run(read step) error {
	for {
		n, err := read(w.buf[w.pos:], w.final)
		if err == nil {
			w.advance(n)
			return nil
		}
		if !errors.Is(err, errIncomplete) {
			return err
		}
		if err := w.fill(); err != nil {
			return err
		}
	}
}

func (w *window) advance(n int) {
	if n == 0 {
		return
	}
	passed := w.buf[w.pos : w.pos+n]
	lines := bytes.Count(passed, []byte{'\n'})
	if lines == 0 && passed[n-1] == '\r' && !bytes.HasPrefix(w.buf[w.pos+n:], []byte{'\n'}) {
		lines = 1
	}
	w.pos, w.line = w.pos+n, w.line+int64(lines)
}

// fill reads until the buffer is full. The buffer doubles, so that retries take linear time in all.
func (w *window) fill() error {
	const smallest, usual = 2 << 10, 1 << 20
	if w.src == nil {
		return io.ErrNoProgress
	}
	if len(w.buf)-w.pos >= maxRowBytes {
		return errcode.LimitExceeded.Errorf("the row is longer than %d MiB, or lacks a closing quote or bracket", maxRowBytes>>20)
	}
	kept := w.buf
	if !w.holding {
		kept, w.pos = w.buf[w.pos:], 0
	}
	buf := w.buf[:cap(w.buf)]
	if len(buf) < usual || len(kept) > len(buf)/2 {
		buf = make([]byte, min(max(2*len(buf), smallest), w.pos+maxRowBytes))
	}
	return w.refill(buf, kept)
}

// hold reads until some more than size bytes lie ahead, or the text ends.
func (w *window) hold(size int) error {
	size += size / 16
	if w.final || len(w.buf)-w.pos >= size {
		return nil
	}
	kept := w.buf[w.pos:]
	if w.pos = 0; cap(w.buf) < size {
		return w.refill(make([]byte, size), kept)
	}
	return w.refill(w.buf[:size], kept)
}

// refill makes buf the window, with the kept text at its start.
func (w *window) refill(buf, kept []byte) error {
	size := copy(buf, kept)
	n, err := io.ReadFull(w.src, buf[size:])
	w.buf = buf[:size+n]
	if w.final = err == io.EOF || err == io.ErrUnexpectedEOF; w.final { // a wrapped one is the source's failure
		return nil
	}
	return err
}

// skip moves past whatever gap measures and returns the next byte, or io.EOF.
func (w *window) skip(gap func(b []byte, final bool) int) (byte, error) {
	for {
		n := gap(w.buf[w.pos:], w.final)
		w.advance(n)
		switch rest := w.buf[w.pos:]; {
		case len(rest) > 0 && (w.final || len(rest) > 1 && !opensComment(rest)):
			return rest[0], nil
		case w.final:
			return 0, io.EOF
		case w.holding && w.pos > maxRowBytes:
			return 0, errcode.LimitExceeded.Errorf("the input starts with over %d MiB of nothing", maxRowBytes>>20)
		}
		if err := w.fill(); err != nil {
			return 0, err
		}
	}
}

// skipLines moves past n lines, or to the end.
func (w *window) skipLines(n int64) (err error) {
	for ; n > 0 && err == nil && (!w.final || w.pos < len(w.buf)); n-- {
		err = w.run(func(b []byte, final bool) (int, error) {
			_, length, err := firstLine(b, final, false)
			return length, err
		})
	}
	return err
}

// lookAhead calls visit until it fails or has passed enough rows or bytes for a sample, and then goes back.
func (w *window) lookAhead(rows int, visit func() error) error {
	const sampleBytes = 4 << 20
	pos, line := w.pos, w.line
	w.holding = true
	defer func() { w.pos, w.line, w.holding = pos, line, false }()
	for row := int64(1); row <= int64(rows) && w.pos-pos < sampleBytes; row++ {
		if err := visit(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return w.locate(err, row)
		}
	}
	return nil
}

// observeRows looks ahead at each row that seek finds.
func (w *window) observeRows(rows int, seek func() error, observe step) error {
	return w.lookAhead(rows, func() error {
		if err := seek(); err != nil {
			return err
		}
		return w.run(observe)
	})
}

// locate makes err the fault of the row that comes next.
func (w *window) locate(err error, row int64) error {
	var located *RowError
	if !errors.As(err, &located) {
		located = &RowError{Err: err}
	}
	located.Row, located.Line = row, w.line
	return located
}
