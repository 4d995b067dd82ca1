package loaders

import (
	"encoding/binary"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

var npyFormat = &Format{
	Name:        "Npy",
	Doc:         "A NumPy array as one column: a vector for each row of two dimensions, or a number for each element of one.",
	ContentType: octetStream,
	extensions:  []string{".npy"},
	read:        readNpy,
}

var npyElements = map[string]*types.Type{
	"b1": types.Bool, "u1": types.UInt8, "u2": types.UInt16, "u4": types.UInt32, "u8": types.UInt64,
	"i1": types.Int8, "i2": types.Int16, "i4": types.Int32, "i8": types.Int64,
	"f2": types.Float32, "f4": types.Float32, "f8": types.Float64,
}

// The entries of the header, which is a Python dictionary.
var (
	npyDescr = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)(\w+)`)
	npyOrder = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
	digits   = regexp.MustCompile(`\d+`)
)

// npyArray is an array whose header has been read.
type npyArray struct {
	in        io.Reader
	elem      *types.Type
	width     int // of a stored element
	bigEndian bool
	left      int64 // rows
	dimension int   // 0 for rows that are numbers
}

func readNpy(in *input, o ReadOptions) (Reader, error) {
	header, err := readNpyHeader(in)
	if err != nil {
		return nil, err
	}
	a := &npyArray{in: in}
	if err := a.parseHeader(header); err != nil {
		return nil, err
	}
	t := a.elem
	if a.dimension > 0 {
		t = types.Array(t)
	}
	r, err := newVectorReader(t, o)
	if err != nil {
		return nil, err
	}
	if a.dimension == 0 && a.left > 0 && isVector(r.header[r.targets[0]].Type) {
		if err := checkDimension(a.left); err != nil {
			return nil, err
		}
		a.left, a.dimension = 1, int(a.left)
	}
	r.next = a.next
	return r, nil
}

func readNpyHeader(in io.Reader) (string, error) {
	const magic, maxHeaderBytes = "\x93NUMPY", 64 << 10
	var start [len(magic) + 2 + 4]byte
	if _, err := io.ReadFull(in, start[:10]); err != nil || !strings.HasPrefix(string(start[:]), magic) {
		return "", damaged("Npy", `it does not start with \x93NUMPY`)
	}
	switch major := start[len(magic)]; major {
	case 1:
	case 2, 3: // the length has four bytes
		if _, err := io.ReadFull(in, start[10:]); err != nil {
			return "", damaged("Npy", err)
		}
	default:
		return "", errcode.NotImplemented.Errorf("version %d of Npy is not supported", major)
	}
	size := binary.LittleEndian.Uint32(start[8:])
	if size > maxHeaderBytes {
		return "", errcode.LimitExceeded.Errorf("the Npy header has %d bytes, over the limit of %d", size, maxHeaderBytes)
	}
	header := make([]byte, size)
	if _, err := io.ReadFull(in, header); err != nil {
		return "", damaged("Npy", "it ends inside the header")
	}
	return string(header), nil
}

func (a *npyArray) parseHeader(header string) error {
	descr, order, shape := npyDescr.FindStringSubmatch(header), npyOrder.FindStringSubmatch(header), npyShape.FindStringSubmatch(header)
	if order == nil || shape == nil {
		return damaged("Npy", "the header lacks fortran_order or shape")
	}
	if descr == nil || npyElements[descr[2]] == nil {
		return errcode.NotImplemented.Errorf("only Npy arrays of floats and integers are supported, not %.100s", strings.TrimSpace(header))
	}
	a.elem, a.width, a.bigEndian = npyElements[descr[2]], int(descr[2][1]-'0'), descr[1] == ">"
	var sizes []int64
	for _, size := range digits.FindAllString(shape[1], -1) {
		n, err := strconv.ParseInt(size, 10, 64)
		if err != nil {
			return damaged("Npy", err)
		}
		sizes = append(sizes, n)
	}
	switch {
	case len(sizes) != 1 && len(sizes) != 2:
		return errcode.NotImplemented.Errorf("only Npy arrays of one or two dimensions are supported, not the shape (%.100s)", shape[1])
	case len(sizes) == 1:
		a.left = sizes[0]
		return nil
	case order[1] == "True" && slices.Min(sizes) > 1:
		return errcode.NotImplemented.Errorf("an Npy array in Fortran order is not supported: save numpy.ascontiguousarray of it")
	}
	a.left, a.dimension = sizes[0], int(sizes[1])
	return checkDimension(sizes[1])
}

func (a *npyArray) next() (batch, error) {
	if a.left == 0 {
		if _, err := io.ReadFull(a.in, make([]byte, 1)); err != nil {
			return batch{}, err
		}
		return batch{}, damaged("Npy", "more bytes follow the array")
	}
	rowBytes := max(a.dimension, 1) * a.width
	rows := int(min(a.left, int64(rowsPerBlock(rowBytes))))
	stored := a.elem
	if a.width != a.elem.Width() {
		stored = types.UInt16
	}
	numbers := column.New(stored).(column.Numbers)
	raw := numbers.Extend(rows * max(a.dimension, 1))
	if n, err := io.ReadFull(a.in, raw); err != nil {
		return batch{}, cutShort(n/rowBytes, fmt.Sprintf("with %d rows to go", a.left-int64(n/rowBytes)))
	}
	for i := 0; a.bigEndian && i < len(raw); i += a.width {
		slices.Reverse(raw[i : i+a.width])
	}
	if stored != a.elem {
		numbers = fromHalves(column.Values[uint16](numbers))
	} else if stored == types.Bool {
		numbers = column.VectorOf(convert.Truth(numbers)...)
	}
	a.left -= int64(rows)
	return vectorBatch(numbers, a.elem, rows, a.dimension), nil
}
