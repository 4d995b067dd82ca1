package builtin

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/engine/wide"
	"searchd/internal/blob"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func reinterpretFunctions() []definition {
	list := []definition{
		define("reinterpret(x, type const String)", bindReinterpret, "The little-endian bytes of a number, string or array of numbers, as another of those.").
			example("reinterpret(unhex('0000803F000000C0'), 'Array(Float32)')", "[1,-2]").canFail(),
		define("reinterpretAsFixedString(x)", bindAsFixedString, "All the bytes of a number.").example("hex(reinterpretAsFixedString(toUInt16(97)))", "6100"),
		define("reinterpretAsString(x)", reinterpretAs(types.String), "The bytes of x; of a number, without trailing zeros.").
			example("reinterpretAsString(toUInt32(97))", "a"),
	}
	for _, t := range append(numberTypes(), types.Date, types.DateTime, types.UUID) {
		if name := t.String(); t != types.BFloat16 {
			list = append(list, define("reinterpretAs"+name+"(x)", reinterpretAs(t), "The first bytes of x, padded with zeros, as "+name+".").
				example("hex(reinterpretAsString(reinterpretAs"+name+"('a')))", "61"))
		}
	}
	return list
}

func bindReinterpret(args []function.Arg) (*types.Type, function.Eval, error) {
	to, err := namedTarget(1)(args)
	if err != nil {
		return nil, nil, err
	}
	return reinterpretAs(to)(args[:1])
}

func bindAsFixedString(args []function.Arg) (*types.Type, function.Eval, error) {
	if t := args[0].Type; t.Bytes() > 0 || t.Kind == types.KindFixedString {
		return reinterpretAs(types.FixedString(t.Bytes() + t.Length))(args)
	}
	return refuse(args)
}

func hasRawBytes(t *types.Type) bool {
	return t.Kind != types.KindLowCardinality && t.Bytes() > 0 || t.IsString() || t.Kind == types.KindArray && t.Elem.Width() > 0
}

// rawBytes views each row of a type that hasRawBytes as a string.
func rawBytes(c column.Column, t *types.Type) *column.Strings {
	switch c := column.Flatten(c).(type) {
	case column.Numbers:
		return &column.Strings{Offsets: column.EvenOffsets(c.Len(), t.Width()), Data: c.Bytes()}
	case *column.Tuple:
		if t.Kind == types.KindIPv6 {
			return networkBytes(c, t)
		}
		return &column.Strings{Offsets: column.EvenOffsets(c.Len(), t.Bytes()), Data: blob.Cast[byte](interleaveWords(c))}
	case *column.Array:
		offsets := make(column.Offsets, len(c.Offsets))
		for i, offset := range c.Offsets {
			offsets[i] = offset * t.Elem.Width()
		}
		return &column.Strings{Offsets: offsets, Data: c.Elems.(column.Numbers).Bytes()}
	default:
		return c.(*column.Strings)
	}
}

// interleaveWords lays the words of each row together, the least significant first.
func interleaveWords(c *column.Tuple) []uint64 {
	count := len(c.Fields)
	words := make([]uint64, count*c.Len())
	for field := range c.Fields {
		for row, word := range wide.Word(c, field) {
			words[row*count+count-1-field] = word
		}
	}
	return words
}

func reinterpretAs(to *types.Type) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		from := args[0].Type
		if !hasRawBytes(from) || !hasRawBytes(to) {
			return nil, nil, errcode.IllegalTypeOfArgument.Errorf("cannot reinterpret %s as %s", from, to)
		}
		return to, func(in []column.Column, rows int) (column.Column, error) {
			if words, ok := in[0].(*column.Tuple); ok && from.Bytes() == to.Bytes() && from.Kind != types.KindIPv6 && to.Kind != types.KindIPv6 {
				return &column.Tuple{Fields: slices.Concat([]column.Flat{convert.Wrap(words.Fields[0], to.Fields[0].Type)}, words.Fields[1:])}, nil
			}
			raw := rawBytes(in[0], from)
			switch {
			case to.Kind == types.KindArray:
				return bytesAsArrays(raw, to.Elem)
			case to.Kind == types.KindString && from.Bytes() > 0:
				return eachText(rows, func(dst []byte, row int) []byte { return append(dst, unpad(raw.At(row))...) }), nil
			case to.Kind == types.KindString:
				return raw, nil
			}
			return bytesAsFixed(raw, to)
		}, nil
	}
}

func bytesAsArrays(raw *column.Strings, elem *types.Type) (column.Column, error) {
	offsets, width := make(column.Offsets, len(raw.Offsets)), elem.Width()
	for row := range raw.Len() {
		if n := raw.Offsets.Length(row); n%width != 0 {
			return nil, errcode.BadArguments.Errorf("cannot reinterpret %d bytes as an array of %s", n, elem)
		}
		offsets[row+1] = raw.Offsets[row+1] / width
	}
	elems := column.New(elem).(column.Numbers)
	copy(elems.Extend(len(raw.Data)/width), raw.Data) // a string need not be aligned
	return &column.Array{Offsets: offsets, Elems: elems}, nil
}

func bytesAsFixed(raw *column.Strings, to *types.Type) (column.Column, error) {
	if err := checkStringSize(float64(to.Length * raw.Len())); err != nil {
		return nil, err
	}
	if to.Layout() == types.KindTuple {
		return eachWide(to, raw.Len(), func(z *wide.Int, row int) {
			var padded [32]byte
			if copy(padded[:to.Bytes()], raw.At(row)); to.Kind == types.KindIPv6 {
				slices.Reverse(padded[:to.Bytes()])
			}
			copy(blob.Cast[byte](z[:]), padded[:])
		}), nil
	}
	result := column.New(to)
	column.AppendDefaults(result, to, raw.Len())
	slots := rawBytes(result, to)
	for row := range raw.Len() {
		copy(slots.At(row), raw.At(row))
	}
	return result, nil
}
