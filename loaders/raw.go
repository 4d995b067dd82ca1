package loaders

import (
	"io"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

const rawBLOB = "RawBLOB"

var rawFormat = &Format{
	Name: rawBLOB, Doc: "The bytes of the values with nothing between them. On input, everything is one string.",
	ContentType: octetStream, verbatim: true, read: readRaw,
	write: func(header []types.Field, _ WriteOptions) encoder { return rawEncoder{header: header} },
}

func readRaw(in *input, o ReadOptions) (Reader, error) {
	header, err := onlyColumn(rawBLOB, o, types.Field{Name: "raw_blob", Type: types.String})
	return &batchReader{header: header, targets: []int{0}, next: func() (batch, error) {
		data, err := io.ReadAll(io.LimitReader(in, maxBatchBytes+1))
		switch {
		case err != nil:
		case len(data) == 0:
			err = io.EOF
		case len(data) > maxBatchBytes:
			err = errcode.LimitExceeded.Errorf("an input in %s is limited to %d MiB", rawBLOB, maxBatchBytes>>20)
		}
		return batch{[]values{valuesOf(&column.Strings{Offsets: column.Offsets{0, len(data)}, Data: data}, types.String)}, 1}, err
	}}, err
}

type rawEncoder struct {
	discard
	header []types.Field
}

func (e rawEncoder) block(out *output, block column.Block) {
	writers := make([]spanWriter, len(block.Columns))
	for i, c := range block.Columns {
		data, nulls := column.SplitNulls(c)
		flat, t := column.Flatten(data), e.header[i].Type.NotNull()
		if !isScalar(t) {
			out.err = unsupportedIn(rawBLOB, t)
			return
		} else if t.IsString() {
			t = types.FixedString(1) // which has no length before it
		}
		write := scalarWriter(flat, t)
		writers[i] = func(dst []byte, row, end int) []byte {
			if nulls != nil && nulls[row] != 0 {
				return dst
			}
			return write(dst, row, end)
		}
	}
	writeRows(out, block, writers)
}
