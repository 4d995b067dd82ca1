package loaders

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/parquet/metadata"
)

// largeChunkBytes is the size from which the order of reading matters.
const largeChunkBytes = 1 << 20

// ParquetInPieces returns a Parquet file as a stream of pieces, and that stream's length.
// The footer goes first. Columns are read side by side, so each row group's largest goes after its others.
func ParquetInPieces(file *io.SectionReader) (io.Reader, int64, error) {
	footer, err := readFooter(file, "PAR1")
	if err != nil { // it may be compressed as a whole
		return file, file.Size(), nil //nolint:nilerr // whoever reads it names any fault
	}
	meta, err := metadata.NewFileMetaData(footer, nil)
	if err != nil {
		return nil, 0, err
	}
	footerAt := file.Size() - int64(len(footer)) - 8
	pieces, sent := []piece{{footerAt, file.Size() - footerAt}}, int64(0)
	for group := range meta.NumRowGroups() {
		largest, end, err := largestChunk(meta.RowGroup(group))
		if err != nil {
			return nil, 0, err
		}
		if largest.Length >= largeChunkBytes && sent <= largest.Offset && largest.end() < end && end <= footerAt {
			pieces = append(pieces, piece{sent, largest.Offset - sent}, piece{largest.end(), end - largest.end()}, largest)
			sent = end
		}
	}
	pieces = append(pieces, piece{sent, footerAt - sent})

	head := binary.LittleEndian.AppendUint64([]byte(piecesMagic), uint64(file.Size()))
	parts, length := []io.Reader{bytes.NewReader(head)}, int64(len(head))
	for _, p := range pieces {
		head, _ := binary.Append(nil, binary.LittleEndian, p) // a piece has a fixed size
		parts = append(parts, bytes.NewReader(head), io.NewSectionReader(file, p.Offset, p.Length))
		length += int64(len(head)) + p.Length
	}
	return io.MultiReader(parts...), length, nil
}

// largestChunk returns a row group's largest column chunk, and where the group ends.
func largestChunk(group *metadata.RowGroupMetaData) (largest piece, end int64, err error) {
	for i := range group.NumColumns() {
		column, err := group.ColumnChunk(i)
		if err != nil {
			return largest, 0, err
		}
		chunk := piece{cmp.Or(column.DictionaryPageOffset(), column.DataPageOffset()), column.TotalCompressedSize()}
		largest = slices.MaxFunc([]piece{largest, chunk}, func(a, b piece) int { return cmp.Compare(a.Length, b.Length) })
		end = max(end, chunk.end())
	}
	return largest, end, nil
}
