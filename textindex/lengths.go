package textindex

import (
	"searchd/internal/bitmap"
	"searchd/internal/blob"
	"searchd/internal/packed"
	"searchd/textindex/query"
)

// lengths holds each row's number of tokens, in as few whole bytes as the longest needs.
type lengths struct {
	data []byte
	size int
	rows int
	norm query.Norm // of these rows; blocks' costs assume it
}

func newLengths(data []byte, rows int, f footer) lengths {
	return lengths{data, int(f.lengthBytes), rows, query.NewNorm(int64(f.filledRows), int64(f.tokens))}
}

// of returns, in dst, the lengths of some rows.
func (l *lengths) of(rows, dst []uint32) []uint32 {
	switch l.size {
	case 1:
		return gather(l.data, rows, dst)
	case 2:
		return gather(blob.Cast[uint16](l.data), rows, dst)
	}
	return gather(blob.Cast[uint32](l.data), rows, dst)
}

func gather[T uint8 | uint16 | uint32](values []T, rows, dst []uint32) []uint32 {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = uint32(values[row])
	}
	return dst
}

// each visits the rows of a set with their lengths.
func (l *lengths) each(set bitmap.Bitmap, visit func(row, length uint32)) {
	var rows, found packed.Block
	for from := 0; from < l.rows; from += blockRows {
		for i, length := range l.of(set.AppendRows(rows[:0], from, min(from+blockRows, l.rows)), found[:]) {
			visit(rows[i], length)
		}
	}
}
