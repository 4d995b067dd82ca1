package textindex

import (
	"encoding/binary"
	"io"
	"math"
	"math/bits"

	"searchd/internal/errcode"
	"searchd/internal/packed"
	"searchd/internal/section"
)

// writer streams an index. It is given each key's rows and then the key, in the order of the keys.
type writer struct {
	encoder
	file   *section.Writer
	footer footer

	entries   []byte // of the dictionary block under way
	firstList int
	previous  []byte
	heads     []uint64
	blocks    []uint64
}

func newWriter(dst io.Writer, rowLengths []uint32, positions bool) *writer {
	w := &writer{file: format.NewWriter(dst, len(rowLengths))}
	for _, n := range rowLengths {
		w.footer.filledRows += uint64(min(n, 1))
		w.footer.tokens += uint64(n)
	}
	if positions {
		w.footer.positions = 1
	}
	size := 1 << bits.Len(uint(max(packed.Width(rowLengths)-1, 0)/8))
	w.footer.lengthBytes = uint64(size)
	data := packed.Append(make([]byte, 0, len(rowLengths)*size+packed.Slack), rowLengths, 8*size)
	lengths := newLengths(data, len(rowLengths), w.footer)
	w.encoder = encoder{lengths: &lengths, out: w.file}
	return w
}

// endKey names the rows added since the last key. A key without rows is left out.
func (w *writer) endKey(key []byte) error {
	count, size := w.finish()
	if count == 0 {
		return nil
	}
	if size > math.MaxUint32 {
		return errcode.LimitExceeded.Errorf("text index: the occurrences of one token take more than 4 GiB in one part")
	}
	if w.footer.keys%keysPerBlock == 0 {
		w.heads, w.firstList, w.previous = append(w.heads, headOf(key)), w.offset()-size, w.previous[:0]
	}
	shared := 0
	for shared < min(len(key), len(w.previous)) && key[shared] == w.previous[shared] {
		shared++
	}
	w.entries = append(appendVarints(w.entries, shared, len(key)-shared), key[shared:]...)
	w.entries = appendVarints(w.entries, count, size)
	w.previous = append(w.previous[:0], key...)
	if w.footer.keys++; w.footer.keys%keysPerBlock == 0 {
		w.writeEntries()
	}
	return nil
}

func appendVarints(dst []byte, a, b int) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(dst, uint64(a)), uint64(b))
}

func (w *writer) writeEntries() {
	w.blocks = append(w.blocks, uint64(w.offset()))
	w.buffer = append(binary.AppendUvarint(w.buffer, uint64(w.offset()-w.firstList)), w.entries...)
	w.entries, w.start = w.entries[:0], w.offset()
}

func (w *writer) close() error {
	if len(w.entries) > 0 {
		w.writeEntries()
	}
	w.drain(0)
	w.footer.bodyBytes = uint64(w.offset())
	w.file.End()
	section.Put(w.file, w.lengths.data)
	section.Put(w.file, w.heads)
	section.Put(w.file, w.blocks)
	section.Put(w.file, []footer{w.footer})
	return w.file.Close()
}
