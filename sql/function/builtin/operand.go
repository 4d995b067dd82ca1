package builtin

import (
	"math"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// unpack returns the values of an argument, and a mask that turns a row into an index among them:
// all ones for a column and zero for a constant. One loop thus serves both, without a branch.
func unpack(c column.Column) (values column.Flat, mask int) {
	if value, ok := column.ConstantValue(c); ok {
		return value, 0
	}
	return column.Flatten(c), -1
}

// numbers is a numeric argument, read as T.
type numbers[T column.Number] struct {
	values []T
	mask   int
}

func numbersOf[T column.Number](c column.Column) numbers[T] {
	values, mask := unpack(c)
	return numbers[T]{convert.Numbers[T](values), mask}
}

func (n numbers[T]) at(row int) T { return n.values[row&n.mask] }

// countsOf reads lengths and positions, clamped so that adding a few cannot overflow.
func countsOf(c column.Column, t *types.Type) numbers[int64] {
	const limit = math.MaxInt64 / 8
	n := numbersOf[int64](c)
	if t.NotNull().Width() < 8 {
		return n
	}
	clamped, unsigned := make([]int64, len(n.values)), t.NotNull().IsUnsigned()
	for i, x := range n.values {
		if clamped[i] = min(max(x, -limit), limit); unsigned && x < 0 {
			clamped[i] = limit
		}
	}
	return numbers[int64]{clamped, n.mask}
}

// ragged is an argument whose rows have lengths.
type ragged struct {
	offsets column.Offsets
	mask    int
}

func (r ragged) span(row int) (from, to int) { return r.offsets[row&r.mask], r.offsets[row&r.mask+1] }
func (r ragged) length(row int) int          { return r.offsets.Length(row & r.mask) }

// spans returns the rows as parts of the bytes that hold their items.
func (r ragged) spans(items []byte) column.Spans {
	return column.Spans{Items: items, Starts: r.offsets[:len(r.offsets)-1], Ends: r.offsets[1:], Mask: r.mask}
}

// total returns the sum of the lengths of all rows.
func (r ragged) total(rows int) int {
	if r.mask == 0 {
		return rows * r.offsets[1]
	}
	return r.offsets[rows]
}

// texts is a String or FixedString argument.
type texts struct {
	ragged
	data []byte
}

func textsOf(c column.Column) texts {
	values, mask := unpack(c)
	s := values.(*column.Strings)
	return texts{ragged{s.Offsets, mask}, s.Data}
}

func (t texts) at(row int) []byte {
	from, to := t.span(row)
	return t.data[from:to]
}

// arrays is an Array or QBit argument.
type arrays struct {
	ragged
	elems column.Flat
}

func arraysOf(c column.Column) arrays {
	values, mask := unpack(c)
	a := values.(*column.Array)
	return arrays{ragged{a.Offsets, mask}, a.Elems}
}

// eachRow returns the column of f's results.
func eachRow[T column.Element](rows int, f func(row int) T) *column.Vector[T] {
	values := make([]T, rows)
	for row := range values {
		values[row] = f(row)
	}
	return column.VectorOf(values...)
}

// eachText returns the column of what write appends for each row.
func eachText(rows int, write func(dst []byte, row int) []byte) *column.Strings {
	return column.BuildStrings(nil, rows, write)
}

func flag(holds bool) uint8 {
	if holds {
		return 1
	}
	return 0
}

// pool lays the values of several arguments of one type end to end, so that one Take can mix them.
type pool struct {
	values       column.Flat
	bases, masks []int
}

func poolOf(t *types.Type, args []column.Column) pool {
	p := pool{values: column.New(t)}
	for _, arg := range args {
		values, mask := unpack(arg)
		p.bases, p.masks = append(p.bases, p.values.Len()), append(p.masks, mask)
		p.values.Append(values)
	}
	return p
}

func (p pool) index(arg, row int) uint32 { return uint32(p.bases[arg] + row&p.masks[arg]) }

// maxResultBytes bounds what a function that makes values grow may build for one block.
const maxResultBytes = 1 << 30

// checkStringSize takes a float, which a product of two counts cannot overflow.
func checkStringSize(bytes float64) error {
	if bytes > maxResultBytes {
		return errcode.TooLargeStringSize.Errorf("the strings of one block would take %.0f bytes, and the limit is %d", bytes, maxResultBytes)
	}
	return nil
}

// checkArraySize refuses to build count elements like those of sample, each of at least 8 bytes.
func checkArraySize(count float64, sample column.Column) error {
	if bytes := count * float64(max(8, sample.Size()/max(sample.Len(), 1))); bytes > maxResultBytes {
		return errcode.TooLargeArraySize.Errorf("the arrays of one block would take %.0f bytes, and the limit is %d", bytes, maxResultBytes)
	}
	return nil
}
