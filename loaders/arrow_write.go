package loaders

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/blob"
	"searchd/internal/errcode"
)

// RecordWriter is a library's writer of Arrow's record batches.
type RecordWriter interface {
	Write(arrow.RecordBatch) error
	Close() error
}

// records encodes each block as a record batch.
type records struct {
	header []types.Field
	open   func(*output, *arrow.Schema) (RecordWriter, error)
	schema *arrow.Schema
	writer RecordWriter
}

func writeRecords(open func(*output, *arrow.Schema) (RecordWriter, error)) func([]types.Field, WriteOptions) encoder {
	return func(header []types.Field, _ WriteOptions) encoder { return &records{header: header, open: open} }
}

func openArrowFile(out *output, s *arrow.Schema) (RecordWriter, error) {
	return ipc.NewFileWriter(out, ipc.WithSchema(s))
}

func openArrowStream(out *output, s *arrow.Schema) (RecordWriter, error) {
	return ipc.NewWriter(out, ipc.WithSchema(s)), nil
}

// NewRecordWriter returns a writer that hands its blocks to a library, which was opened with their ArrowSchema.
func NewRecordWriter(to RecordWriter, header []types.Field) Writer {
	open := func(*output, *arrow.Schema) (RecordWriter, error) { return to, nil }
	return &writer{encoder: &records{header: header, open: open}, out: output{dst: io.Discard}}
}

// ArrowSchema returns the schema under which some columns are written.
func ArrowSchema(header []types.Field) *arrow.Schema {
	fields := make([]arrow.Field, len(header))
	for i, field := range header {
		fields[i] = arrowField(field.Name, field.Type, toArrow(field.Type, column.New(field.Type)))
	}
	return arrow.NewSchema(fields, nil)
}

func (r *records) begin(out *output) {
	r.schema = ArrowSchema(r.header)
	r.writer, out.err = r.open(out, r.schema)
}

func (r *records) block(out *output, block column.Block) {
	switch {
	case out.err != nil || block.Rows == 0:
	case block.FlatSize() > 4*blockBytes && block.Rows > 1: // keeps well within Arrow's 32-bit offsets
		r.block(out, block.Slice(0, block.Rows/2))
		r.block(out, block.Slice(block.Rows/2, block.Rows))
	case block.FlatSize() > maxBatchBytes/4:
		out.err = errcode.LimitExceeded.Errorf("a row of Arrow or Parquet output is limited to %d MiB", maxBatchBytes/4>>20)
	default:
		arrays := make([]arrow.Array, len(r.header))
		for i, field := range r.header {
			arrays[i] = array.MakeFromData(toArrow(field.Type, fromZero(field.Type, column.Flatten(block.Columns[i]))))
		}
		out.err = r.writer.Write(array.NewRecordBatch(r.schema, arrays, int64(block.Rows)))
	}
}

// fromZero returns a column with offsets that start at 0. The usual ones share their values with c.
func fromZero(t *types.Type, c column.Flat) column.Flat {
	shifted := func(offsets column.Offsets) column.Offsets {
		result := make(column.Offsets, len(offsets))
		for i, offset := range offsets {
			result[i] = offset - offsets[0]
		}
		return result
	}
	switch c := c.(type) {
	case column.Numbers:
		return c
	case *column.Strings:
		return &column.Strings{Offsets: shifted(c.Offsets), Data: c.Data[c.Offsets[0]:c.Offsets[c.Len()]]}
	case *column.Array:
		if _, ok := c.Elems.(column.Numbers); ok {
			return &column.Array{Offsets: shifted(c.Offsets), Elems: column.Flatten(c.Elems.Slice(c.Offsets[0], c.Offsets[c.Len()]))}
		}
	}
	fresh := column.New(t)
	fresh.Append(c)
	return fresh
}

func (r *records) end(out *output, _ Statistics) {
	if out.err == nil {
		out.err = r.writer.Close()
	}
}

func arrowField(name string, t *types.Type, data arrow.ArrayData) arrow.Field {
	return arrow.Field{Name: name, Type: data.DataType(), Nullable: t.IsNullable()}
}

// arrowData puts together an array without nulls.
func arrowData(t arrow.DataType, rows int, children []arrow.ArrayData, buffers ...[]byte) *array.Data {
	all := []*memory.Buffer{nil}
	for _, b := range buffers {
		all = append(all, memory.NewBufferBytes(b))
	}
	return array.NewData(t, rows, all, children, 0, 0)
}

// toArrow converts a column whose offsets start at 0. A type that Arrow lacks becomes its text.
func toArrow(t *types.Type, c column.Column) *array.Data {
	t, rows := t.Plain(), c.Len()
	if n, ok := c.(*column.Nullable); ok {
		data := toArrow(t.Elem, n.Values)
		buffers := slices.Concat([]*memory.Buffer{memory.NewBufferBytes(bitmap(n.Nulls, false))}, data.Buffers()[1:])
		return array.NewData(data.DataType(), rows, buffers, data.Children(), len(column.RowsWith(n.Nulls, 1)), 0)
	}
	switch {
	case t.Kind == types.KindBool:
		return arrowData(arrow.FixedWidthTypes.Boolean, rows, nil, bitmap(column.Values[uint8](c), true))
	case t.Kind == types.KindBFloat16:
		return arrowData(arrow.PrimitiveTypes.Float32, rows, nil, blob.Cast[byte](widened[float32](convert.Floats(c, t), 1)))
	case t.IsTemporal():
		return timesToArrow(t, c)
	case t.IsDecimal():
		return decimalsToArrow(t, c)
	case t.Kind == types.KindTuple:
		var fields []arrow.Field
		var children []arrow.ArrayData
		for i, field := range t.Fields {
			children = append(children, toArrow(field.Type, c.(*column.Tuple).Fields[i]))
			fields = append(fields, arrowField(cmp.Or(field.Name, strconv.Itoa(i+1)), field.Type, children[i]))
		}
		return arrowData(arrow.StructOf(fields...), rows, children)
	case t.Layout() == types.KindArray:
		return listsToArrow(t, c.(*column.Array))
	case arrowPrimitives[t.Kind] != nil:
		return arrowData(arrowPrimitives[t.Kind], rows, nil, c.(column.Numbers).Bytes())
	}
	return textToArrow(t, c)
}

var arrowPrimitives = map[types.Kind]arrow.DataType{
	types.KindUInt8: arrow.PrimitiveTypes.Uint8, types.KindUInt16: arrow.PrimitiveTypes.Uint16,
	types.KindUInt32: arrow.PrimitiveTypes.Uint32, types.KindUInt64: arrow.PrimitiveTypes.Uint64,
	types.KindInt8: arrow.PrimitiveTypes.Int8, types.KindInt16: arrow.PrimitiveTypes.Int16,
	types.KindInt32: arrow.PrimitiveTypes.Int32, types.KindInt64: arrow.PrimitiveTypes.Int64,
	types.KindFloat32: arrow.PrimitiveTypes.Float32, types.KindFloat64: arrow.PrimitiveTypes.Float64,
}

// bitmap has a bit set for each flag that is as wanted.
func bitmap(flags []uint8, want bool) []byte {
	bits := make([]byte, (len(flags)+7)/8)
	for i, flag := range flags {
		bitutil.SetBitTo(bits, i, (flag != 0) == want)
	}
	return bits
}

func widened[To column.Number, From column.Number | int](values []From, factor To) []To {
	result := make([]To, len(values))
	for i, v := range values {
		result[i] = To(v) * factor
	}
	return result
}

func offsets32(offsets column.Offsets) []byte { return blob.Cast[byte](widened[int32](offsets, 1)) }

func textToArrow(t *types.Type, c column.Column) *array.Data {
	values, ok := c.(*column.Strings)
	if !ok || t.IsDynamic() {
		values = textsOf(t, c)
	}
	var to arrow.DataType = arrow.BinaryTypes.String
	if t.Kind == types.KindFixedString || t.Kind == types.KindAggregateFunction {
		to = arrow.BinaryTypes.Binary
	}
	return arrowData(to, c.Len(), nil, offsets32(values.Offsets), values.Data)
}

func listsToArrow(t *types.Type, c *column.Array) *array.Data {
	elems := toArrow(t.Elem, c.Elems)
	var to arrow.DataType = arrow.ListOfField(arrowField("item", t.Elem, elems))
	if t.Kind == types.KindMap {
		entries := arrow.MapOf(elems.Children()[0].DataType(), elems.Children()[1].DataType())
		entries.SetItemNullable(t.Value().IsNullable())
		to, elems = entries, arrowData(entries.Elem(), elems.Len(), elems.Children())
	}
	return arrowData(to, c.Len(), []arrow.ArrayData{elems}, offsets32(c.Offsets))
}

func timesToArrow(t *types.Type, c column.Column) *array.Data {
	var ticks []int64
	unit := (t.Scale + 2) / 3
	switch t.Kind {
	case types.KindDate:
		return arrowData(arrow.FixedWidthTypes.Date32, c.Len(), nil, blob.Cast[byte](widened[int32](column.Values[uint16](c), 1)))
	case types.KindDate32:
		return arrowData(arrow.FixedWidthTypes.Date32, c.Len(), nil, c.(column.Numbers).Bytes())
	case types.KindDateTime:
		ticks = widened[int64](column.Values[uint32](c), 1)
	default:
		ticks = widened(column.Values[int64](c), int64(math.Pow10(3*unit-t.Scale)))
	}
	return arrowData(&arrow.TimestampType{Unit: arrow.TimeUnit(unit), TimeZone: t.Location().String()}, c.Len(), nil, blob.Cast[byte](ticks))
}

// decimalsToArrow writes each number as two or four words, the least significant first.
func decimalsToArrow(t *types.Type, c column.Column) *array.Data {
	var to arrow.DataType = &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	var words []int64
	switch c := c.(type) {
	case *column.Vector[int32]:
		words = signExtended(c.Values)
	case *column.Vector[int64]:
		words = signExtended(c.Values)
	case *column.Tuple:
		width := len(c.Fields)
		if words = make([]int64, width*c.Len()); width > 2 {
			to = &arrow.Decimal256Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
		}
		for i, field := range c.Fields {
			for row, word := range blob.Cast[int64](field.(column.Numbers).Bytes()) {
				words[row*width+width-1-i] = word
			}
		}
	}
	return arrowData(to, c.Len(), nil, blob.Cast[byte](words))
}

func signExtended[T int32 | int64](values []T) []int64 {
	words := make([]int64, 0, 2*len(values))
	for _, v := range values {
		words = append(words, int64(v), int64(v)>>63)
	}
	return words
}
