package loaders

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

func vecsFormats() (family []*Format) {
	for _, kind := range []types.Field{{Name: "Fvecs", Type: types.Float32}, {Name: "Ivecs", Type: types.Int32}, {Name: "Bvecs", Type: types.UInt8}} {
		family = append(family, &Format{
			Name:        kind.Name,
			Doc:         "One column of vectors, each a 32-bit length and that many " + kind.Type.String() + " numbers, little-endian.",
			ContentType: octetStream,
			extensions:  []string{"." + strings.ToLower(kind.Name)},
			read: func(in *input, o ReadOptions) (Reader, error) {
				r, err := newVectorReader(types.Array(kind.Type), o)
				if err != nil {
					return nil, err
				}
				r.next = (&vecsFile{in: in, elem: kind.Type}).next
				return r, nil
			},
		})
	}
	return family
}

type vecsFile struct {
	in        *input
	elem      *types.Type
	dimension int64 // of the first vector
}

func (f *vecsFile) next() (batch, error) {
	if f.dimension == 0 {
		if head, _ := f.in.Peek(4); len(head) == 4 {
			f.dimension = int64(binary.LittleEndian.Uint32(head))
			if err := checkDimension(f.dimension); err != nil {
				return batch{}, &convert.RowError{Err: err}
			}
		}
	}
	dimension := int(f.dimension)
	rowBytes := dimension * f.elem.Width()
	numbers, room := column.New(f.elem).(column.Numbers), rowsPerBlock(max(rowBytes, 1))
	raw, rows := numbers.Extend(room*dimension), 0
	for head := make([]byte, 4); rows < room; rows++ {
		_, err := io.ReadFull(f.in, head)
		if errors.Is(err, io.EOF) {
			break
		}
		if length := int64(binary.LittleEndian.Uint32(head)); err == nil && length != f.dimension {
			return batch{}, &convert.RowError{Row: rows, Err: errcode.IncorrectData.Errorf("the vector has %d elements, but the first has %d", length, dimension)}
		} else if err == nil {
			_, err = io.ReadFull(f.in, raw[rows*rowBytes:][:rowBytes])
		}
		if err != nil {
			return batch{}, cutShort(rows, "inside this vector")
		}
	}
	if rows == 0 {
		return batch{}, io.EOF
	}
	numbers.Truncate(rows * dimension)
	return vectorBatch(numbers, f.elem, rows, dimension), nil
}

// newVectorReader finds the destination of a file that is one unnamed column of type t.
func newVectorReader(t *types.Type, o ReadOptions) (*batchReader, error) {
	if o.Columns == nil {
		o.Columns = []types.Field{{Name: "embedding", Type: t}}
	}
	candidates := o.Columns
	for _, test := range []func(*types.Type) bool{isVector, func(t *types.Type) bool { return t.Elem.IsFloat() || t.Kind == types.KindQBit }} {
		fitting := slices.DeleteFunc(slices.Clone(candidates), func(f types.Field) bool { return !test(f.Type) })
		if len(fitting) == 0 {
			break
		}
		candidates = fitting
	}
	if len(candidates) != 1 {
		return nil, errcode.IncorrectData.Errorf("the file is one column without a name, which could go to any of %s: name one, as in INSERT INTO t (column)", columnNames(candidates))
	}
	return &batchReader{header: o.Columns, targets: []int{slices.Index(o.Columns, candidates[0])}}, nil
}

func checkDimension(dimension int64) error {
	if dimension < 1 || dimension > maxDimension {
		return errcode.LimitExceeded.Errorf("the file states %d elements for a vector, which may have 1 to %d", dimension, maxDimension)
	}
	return nil
}

func rowsPerBlock(rowBytes int) int { return max(1, min(blockBytes/rowBytes, blockRows)) }

func cutShort(row int, where string) error {
	return &convert.RowError{Row: row, Err: errcode.CannotReadAllData.Errorf("the file is cut short: it ends %s", where)}
}

// vectorBatch makes rows of one dimension of the numbers, or leaves them as they are if that is 0.
func vectorBatch(numbers column.Flat, elem *types.Type, rows, dimension int) batch {
	v := values{data: numbers, typ: elem}
	if dimension > 0 {
		v = values{data: &column.Array{Offsets: column.EvenOffsets(rows, dimension), Elems: numbers}, typ: types.Array(elem)}
	}
	return batch{[]values{v}, rows}
}
