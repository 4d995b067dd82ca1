package loaders

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"

	"searchd/engine/column"
	"searchd/engine/dynamic"
	"searchd/engine/part"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

const native = "Native"

var nativeFormat = &Format{
	Name:        native,
	Doc:         "Blocks of binary columns, as ClickHouse's clients exchange them.",
	ContentType: octetStream,
	verbatim:    true,
	read:        readNative,
	write: func(header []types.Field, o WriteOptions) encoder {
		return &nativeEncoder{header: header, revision: o.ProtocolVersion, nativeOptions: nativeOptions{o.NativeJSONAsString, o.NativeFlattened}}
	},
}

// The protocol versions that changed a block, and the numbers that say how a column is laid out.
const (
	revisionWithZones          = 54337
	revisionWithSerializations = 54454

	dictionaryVersion = 1
	dictionaryInBlock = 0x600 // its low byte is the logarithm of an index's width
	variantBasic      = 0
	dynamicV1         = 1
	dynamicV2         = 2
	jsonV1            = 0
	jsonAsString      = 1
	jsonV2            = 2
	flattened         = 3 // a Dynamic or JSON in which every type and path has a column

	// sharedVariant is the alternative of every Dynamic that holds the types past its limit.
	sharedVariant = "SharedVariant"
	// jsonBlockRows bounds the cost of JSON, in which each path of a block takes a byte in every row.
	jsonBlockRows = 1024
)

type nativeOptions struct{ jsonAsString, flatten bool }

type nativeEncoder struct {
	header   []types.Field
	revision uint64
	nativeOptions
}

func (*nativeEncoder) begin(*output)           {}
func (*nativeEncoder) end(*output, Statistics) {}

func (e *nativeEncoder) block(out *output, block column.Block) {
	step := max(1, block.Rows/(block.FlatSize()/(4*blockBytes)+1))
	if slices.ContainsFunc(e.header, func(f types.Field) bool { return f.Type.Contains(types.KindJSON) }) {
		step = min(step, jsonBlockRows)
	}
	for from := 0; from < block.Rows && out.err == nil; from += step {
		e.piece(out, block.Slice(from, min(from+step, block.Rows)))
		out.flush(flushBytes)
	}
}

func (e *nativeEncoder) piece(out *output, block column.Block) {
	if e.revision > 0 {
		out.add("\x01\x00\x02\xff\xff\xff\xff\x00") // not an overflow, and in no bucket
	}
	out.buf = appendCount(appendCount(out.buf, len(e.header)), block.Rows)
	for i, field := range e.header {
		name := field.Type.String()
		if e.revision < revisionWithZones && strings.HasPrefix(name, "DateTime(") {
			name = "DateTime"
		}
		out.buf = appendSized(appendSized(out.buf, field.Name), name)
		if e.revision >= revisionWithSerializations {
			out.buf = append(out.buf, 0)
		}
		w, start := nativeColumn{data: out.buf, nativeOptions: e.nativeOptions}, len(out.buf)
		if x, ok := block.Columns[i].(*column.Indexed); ok && field.Type.Kind == types.KindLowCardinality && x.Values.Len() < len(x.Indexes) {
			w.dictionary(x.Values, x.Indexes, field.Type.NotNull())
		} else {
			w.write(column.Flatten(block.Columns[i]), field.Type)
		}
		out.buf, out.err = slices.Insert(w.data, start, w.prefix...), cmp.Or(out.err, w.err)
		out.flush(4 * flushBytes)
	}
}

// nativeColumn is one column being written. The prefixes of all the types in it precede all of its data.
type nativeColumn struct {
	prefix, data []byte
	nativeOptions
	err error
}

func appendWord(dst []byte, n int) []byte { return binary.LittleEndian.AppendUint64(dst, uint64(n)) }

func (w *nativeColumn) write(c column.Flat, t *types.Type) {
	switch t.Kind {
	case types.KindNothing:
		w.data = append(w.data, strings.Repeat("0", c.Len())...)
	case types.KindNullable:
		w.data = append(w.data, c.(*column.Nullable).Nulls...)
		w.write(c.(*column.Nullable).Values, t.Elem)
	case types.KindArray, types.KindMap:
		for _, end := range c.(*column.Array).Offsets[1:] {
			w.data = appendWord(w.data, end)
		}
		w.write(c.(*column.Array).Elems, t.Elem)
	case types.KindTuple:
		for i, field := range c.(*column.Tuple).Fields {
			w.write(field, t.Fields[i].Type)
		}
	case types.KindLowCardinality:
		w.dictionary(c, nil, t.NotNull())
	case types.KindQBit:
		w.planes(c.(*column.Array), t)
	case types.KindVariant:
		w.variant(c.(*column.Tuple), t)
	case types.KindDynamic:
		w.dynamic(c, t)
	case types.KindJSON:
		w.json(c.(*column.Tuple), t)
	default:
		if isScalar(t) {
			w.data = scalarWriter(c, t)(w.data, 0, c.Len())
		} else {
			w.err = unsupportedIn(native, t)
		}
	}
}

// dictionary writes the distinct values and an index for each row. The first is NULL, if c has room for that, then t's default.
// The rows are those of c, or else those that picks names.
func (w *nativeColumn) dictionary(c column.Flat, picks []uint32, t *types.Type) {
	if w.prefix = appendWord(w.prefix, dictionaryVersion); c.Len() == 0 {
		return
	}
	data, nulls := column.SplitNulls(c)
	keys := column.New(t)
	column.AppendDefaults(keys, t, 1+min(len(nulls), 1))
	places := map[string]int{string(column.Keys([]column.Column{keys}, keys.Len()).At(0)): keys.Len() - 1}
	encoded, indexes := column.Keys([]column.Column{data}, c.Len()), make([]int, c.Len())
	var firsts []uint32
	for row := range indexes {
		if nulls != nil && nulls[row] != 0 {
			continue
		}
		place, seen := places[string(encoded.At(row))]
		if !seen {
			place = keys.Len() + len(firsts)
			places[string(encoded.At(row))], firsts = place, append(firsts, uint32(row))
		}
		indexes[row] = place
	}
	keys.Append(data.Take(firsts))
	logWidth := slices.IndexFunc([]int{math.MaxUint8, math.MaxUint16, math.MaxInt}, func(most int) bool { return keys.Len() <= most })
	w.data = appendWord(appendWord(w.data, dictionaryInBlock|logWidth), keys.Len())
	w.write(keys, t)
	if picks != nil {
		places := indexes
		indexes = make([]int, len(picks))
		for row, pick := range picks {
			indexes[row] = places[pick]
		}
	}
	w.data = appendWord(w.data, len(indexes))
	for _, index := range indexes {
		w.data = appendWord(w.data, index)[:len(w.data)+1<<logWidth]
	}
}

func (w *nativeColumn) planes(c *column.Array, t *types.Type) {
	shape := part.ShapeOf(t)
	for plane := range t.Length / t.Stride * shape.Element.Bits() {
		w.data = shape.AppendPlane(w.data, c.Elems.(column.Numbers).Bytes(), plane)
	}
}

func (w *nativeColumn) variant(c *column.Tuple, t *types.Type) {
	w.prefix = appendWord(w.prefix, variantBasic)
	places := column.Values[uint8](c.Fields[0])
	for _, place := range places {
		w.data = append(w.data, place-1) // NULL wraps round to 255
	}
	for i, alternative := range t.Alternatives() {
		w.write(column.Flatten(c.Fields[i+1].Take(column.RowsWith(places, uint8(i+1)))), alternative)
	}
}

// dynamic writes a Variant of the types that occur, after their names.
func (w *nativeColumn) dynamic(c column.Flat, t *types.Type) {
	groups := dynamic.Split(c, t)
	if len(groups) >= nullVariant {
		w.err = errcode.LimitExceeded.Errorf("a block of Native holds at most %d types in a Dynamic", nullVariant-1)
		return
	}
	slices.SortFunc(groups, func(a, b dynamic.Group) int { return strings.Compare(a.Type.String(), b.Type.String()) })
	w.listing(dynamicV1, len(groups))
	discriminators := slices.Repeat([]byte{nullVariant}, c.Len())
	if w.flatten {
		discriminators = slices.Repeat([]byte{byte(len(groups))}, c.Len())
	}
	for i, group := range groups {
		name := group.Type.String()
		if w.prefix = appendSized(w.prefix, name); name > sharedVariant && !w.flatten {
			i++
		}
		for _, row := range group.Rows {
			discriminators[row] = byte(i)
		}
	}
	if w.data = append(w.data, discriminators...); !w.flatten {
		w.prefix = appendWord(w.prefix, variantBasic)
	}
	for _, group := range groups {
		w.write(group.Values, group.Type)
	}
}

// json writes the typed paths, a Dynamic for each other path, and an empty map of the paths left over.
func (w *nativeColumn) json(c *column.Tuple, t *types.Type) {
	if w.jsonAsString {
		w.prefix = appendWord(w.prefix, jsonAsString)
		w.write(textsOf(t, c), types.String)
		return
	}
	type occurrences struct{ rows, entries []uint32 }
	entries, found := dynamic.EntriesOf(c), map[string]*occurrences{}
	for row := range c.Len() {
		for entry := entries.Offsets[row]; entry < entries.Offsets[row+1]; entry++ {
			o := found[string(entries.Paths.At(entry))]
			if o == nil {
				o = &occurrences{}
				found[string(entries.Paths.At(entry))] = o
			}
			o.rows, o.entries = append(o.rows, uint32(row)), append(o.entries, uint32(entry))
		}
	}
	paths := slices.Sorted(maps.Keys(found))
	w.listing(jsonV1, len(paths))
	for _, path := range paths {
		w.prefix = appendSized(w.prefix, path)
	}
	for i, field := range t.TypedPaths() {
		w.write(c.Fields[i], field.Type)
	}
	for _, path := range paths {
		w.dynamic(column.Spread(entries.Cells.Take(found[path].entries), types.Dynamic, found[path].rows, c.Len()), types.Dynamic)
	}
	if !w.flatten {
		w.data = append(w.data, make([]byte, 8*c.Len())...)
	}
}

// listing starts a list of types or paths. In the first versions a limit precedes its length.
func (w *nativeColumn) listing(version, length int) {
	if w.flatten {
		w.prefix = appendCount(appendWord(w.prefix, flattened), length)
	} else {
		w.prefix = appendCount(appendCount(appendWord(w.prefix, version), length), length)
	}
}
