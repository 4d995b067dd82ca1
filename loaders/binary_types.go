package loaders

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// ClickHouse's binary encoding of types, which precedes each value of a Dynamic: a code, and then the parameters.
const (
	codeZonedDateTime   = 0x12
	codeDateTime64      = 0x13
	codeZonedDateTime64 = 0x14
	codeFixedString     = 0x16
	codeEnum8           = 0x17
	codeEnum16          = 0x18
	codeDecimal32       = 0x19 // the wider ones follow
	codeDecimal256      = 0x1c
	codeArray           = 0x1e
	codeTuple           = 0x1f
	codeNamedTuple      = 0x20
	codeInterval        = 0x22
	codeNullable        = 0x23
	codeLowCardinality  = 0x26
	codeMap             = 0x27
	codeVariant         = 0x2a
	codeDynamic         = 0x2b
	codeJSON            = 0x30
	codeQBit            = 0x36
)

// plainTypes have no parameters, and are indexed by their code.
var plainTypes = []*types.Type{
	types.Nothing, types.UInt8, types.UInt16, types.UInt32, types.UInt64, types.UInt128, types.UInt256,
	types.Int8, types.Int16, types.Int32, types.Int64, types.Int128, types.Int256, types.Float32, types.Float64,
	types.Date, types.Date32, types.DateTime,
	0x15: types.String, 0x1d: types.UUID, 0x28: types.IPv4, 0x29: types.IPv6, 0x2d: types.Bool, 0x31: types.BFloat16,
}

// typeEncoder writes types. err is set by one that has no encoding here.
type typeEncoder struct {
	buf []byte
	err error
}

func (e *typeEncoder) bytes(values ...int) {
	for _, v := range values {
		e.buf = append(e.buf, byte(v))
	}
}

func (e *typeEncoder) fields(fields []types.Field, named bool) {
	e.buf = appendCount(e.buf, len(fields))
	for _, field := range fields {
		if named {
			e.buf = appendSized(e.buf, field.Name)
		}
		e.add(field.Type)
	}
}

func (e *typeEncoder) add(t *types.Type) {
	switch {
	case t.Unit != "":
		e.bytes(codeInterval, slices.Index(types.Units(), t.Unit))
	case t.Kind == types.KindDateTime && t.Zone != nil:
		e.buf = appendSized(append(e.buf, codeZonedDateTime), t.Zone.String())
	case t.Kind == types.KindDateTime64 && t.Zone != nil:
		e.buf = appendSized(append(e.buf, codeZonedDateTime64, byte(t.Scale)), t.Zone.String())
	case t.Kind == types.KindTuple && t.Fields[0].Name != "":
		e.bytes(codeNamedTuple)
		e.fields(t.Fields, true)
	case t.IsEnum():
		e.buf = appendCount(append(e.buf, byte(codeEnum8+t.Width()-1)), len(t.Members))
		for _, member := range t.Members {
			e.buf = appendSized(e.buf, member.Name)
			e.bytes([]int{member.Value, member.Value >> 8}[:t.Width()]...)
		}
	default:
		e.addKind(t)
	}
}

func (e *typeEncoder) addKind(t *types.Type) {
	switch t.Kind {
	case types.KindDateTime64:
		e.bytes(codeDateTime64, t.Scale)
	case types.KindFixedString:
		e.buf = appendCount(append(e.buf, codeFixedString), t.Length)
	case types.KindDecimal:
		e.bytes(codeDecimal32+bits.TrailingZeros(uint(t.Bytes()/4)), t.Precision, t.Scale)
	case types.KindArray, types.KindNullable, types.KindLowCardinality:
		e.bytes(map[types.Kind]int{types.KindArray: codeArray, types.KindNullable: codeNullable, types.KindLowCardinality: codeLowCardinality}[t.Kind])
		e.add(t.Elem)
	case types.KindTuple:
		e.bytes(codeTuple)
		e.fields(t.Fields, false)
	case types.KindMap:
		e.bytes(codeMap)
		e.add(t.Key())
		e.add(t.Value())
	case types.KindVariant:
		e.bytes(codeVariant)
		e.fields(t.Fields[1:], false)
	case types.KindDynamic:
		e.bytes(codeDynamic, t.Options.MaxTypes)
	case types.KindJSON:
		e.buf = append(appendCount(append(e.buf, codeJSON, 0), t.Options.MaxPaths), byte(t.Options.MaxTypes))
		e.fields(t.TypedPaths(), true)
		for _, list := range [][]string{t.Options.Skip, t.Options.SkipPatterns} {
			e.buf = appendCount(e.buf, len(list))
			for _, item := range list {
				e.buf = appendSized(e.buf, item)
			}
		}
	case types.KindQBit:
		e.bytes(codeQBit)
		e.add(t.Elem)
		e.buf = appendCount(e.buf, t.Length)
	default:
		code := slices.IndexFunc(plainTypes, func(plain *types.Type) bool { return plain != nil && plain.Kind == t.Kind })
		if e.bytes(code); code < 0 {
			e.err = unsupportedIn(rowBinary, t)
		}
	}
}

// typeDecoder turns an encoded type into its name, so that types.Parse checks it. It stops reading at the first error.
type typeDecoder struct {
	*wire
	err         error
	depth, size int
}

// encodedType reads the type of a value of a Dynamic.
func (w *wire) encodedType() (*types.Type, error) {
	if code, err := w.in.Peek(1); err == nil && int(code[0]) < len(plainTypes) && plainTypes[code[0]] != nil {
		t := plainTypes[code[0]]
		_, err = w.byte()
		return t, err
	}
	d := typeDecoder{wire: w}
	name := d.next()
	if d.err != nil {
		return nil, d.err
	}
	return types.Parse(name)
}

// unlessFailed calls read if nothing has gone wrong yet.
func unlessFailed[T any](d *typeDecoder, read func() (T, error)) (value T) {
	if d.err == nil {
		value, d.err = read()
	}
	return value
}

func (d *typeDecoder) small() int  { return int(unlessFailed(d, d.byte)) }
func (d *typeDecoder) number() int { return unlessFailed(d, d.count) }

func (d *typeDecoder) quoted() string {
	return string(text.AppendString(nil, []byte(unlessFailed(d, d.name)), text.Quoted))
}

func (d *typeDecoder) identifier() string {
	return "`" + escapedName(unlessFailed(d, d.name), "`") + "`"
}

func (d *typeDecoder) field() string { return d.identifier() + " " + d.next() }

func (d *typeDecoder) list(item func() string) (items []string) {
	n := d.number()
	d.err = cmp.Or(d.err, checkColumnCount(n))
	for ; n > 0 && d.err == nil; n-- {
		items = append(items, item())
	}
	return items
}

func (d *typeDecoder) next() string {
	defer func() { d.depth-- }()
	if d.depth, d.size = d.depth+1, d.size+1; d.depth > maxNesting || d.size > maxColumns {
		d.err = cmp.Or(d.err, errcode.LimitExceeded.Errorf("a type is nested more than %d deep, or has more than %d parts", maxNesting, maxColumns))
	}
	code := d.small()
	if code < len(plainTypes) && plainTypes[code] != nil {
		return plainTypes[code].String()
	}
	family, args := d.parameters(code)
	if args == nil {
		return family
	}
	return family + "(" + strings.Join(args, ", ") + ")"
}

func (d *typeDecoder) parameters(code int) (family string, args []string) {
	switch code {
	case codeZonedDateTime:
		return "DateTime", []string{d.quoted()}
	case codeDateTime64:
		return "DateTime64", []string{strconv.Itoa(d.small())}
	case codeZonedDateTime64:
		return "DateTime64", []string{strconv.Itoa(d.small()), d.quoted()}
	case codeFixedString:
		return "FixedString", []string{strconv.Itoa(d.number())}
	case codeEnum8:
		return "Enum8", d.list(func() string { return fmt.Sprint(d.quoted(), " = ", int8(d.small())) })
	case codeEnum16:
		return "Enum16", d.list(func() string { return fmt.Sprint(d.quoted(), " = ", int16(d.small()|d.small()<<8)) })
	case codeDecimal32, codeDecimal32 + 1, codeDecimal32 + 2, codeDecimal256:
		return "Decimal", []string{strconv.Itoa(d.small()), strconv.Itoa(d.small())}
	case codeArray:
		return "Array", []string{d.next()}
	case codeNullable:
		return "Nullable", []string{d.next()}
	case codeLowCardinality:
		return "LowCardinality", []string{d.next()}
	case codeTuple:
		return "Tuple", d.list(d.next)
	case codeNamedTuple:
		return "Tuple", d.list(d.field)
	case codeMap:
		return "Map", []string{d.next(), d.next()}
	case codeVariant:
		return "Variant", d.list(d.next)
	case codeDynamic:
		return "Dynamic", []string{fmt.Sprint("max_types=", d.small())}
	case codeQBit:
		return "QBit", []string{d.next(), strconv.Itoa(d.number())}
	case codeInterval:
		if unit := d.small(); unit < len(types.Units()) {
			return "Interval" + types.Units()[unit], nil
		}
	case codeJSON:
		if d.small() == 0 {
			limits := []string{fmt.Sprint("max_dynamic_paths=", d.number()), fmt.Sprint("max_dynamic_types=", d.small())}
			return "JSON", slices.Concat(limits, d.list(d.field),
				d.list(func() string { return "SKIP " + d.identifier() }), d.list(func() string { return "SKIP REGEXP " + d.quoted() }))
		}
	}
	d.err = cmp.Or(d.err, errcode.NotImplemented.Errorf("the encoded type %#x is not supported", code))
	return "", nil
}
