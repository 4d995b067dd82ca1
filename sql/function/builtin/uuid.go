package builtin

import (
	"encoding/binary"
	"slices"

	"github.com/google/uuid"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/engine/wide"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func uuidFunctions() []definition {
	const sample, digits = "'" + sampleUUID + "'", "0F8FAD5BD9CB469FA16570867728950E"
	return []definition{
		define("generateUUIDv4([ignored])", generateUUIDs(uuid.NewRandom), "A random UUID for each row.").
			example("substring(toString(generateUUIDv4()), 15, 1)", "4").volatile().exactTypes(),
		define("generateUUIDv7([ignored])", generateUUIDs(uuid.NewV7), "A random UUID for each row, which begins with the time.").
			example("substring(toString(generateUUIDv7()), 15, 1)", "7").volatile().exactTypes(),
		define("UUIDToNum(id[, variant const Integer])", castingFirst(types.UUID, bindUUIDBytes),
			"The 16 bytes of a UUID or of its text. In variant 2, Microsoft's, the first three groups are little-endian.").
			example("hex(UUIDStringToNum("+sample+"))", digits).alias("UUIDStringToNum").canFail(),
		define("UUIDNumToString(bytes String[, variant const Integer])", fromSixteenBytes(types.UUID, bindUUIDText), "The opposite of UUIDToNum.").
			example("UUIDNumToString(toFixedString(unhex('"+digits+"'), 16))", sampleUUID),
		define("UUIDv7ToDateTime(id[, zone const String])", castingFirst(types.UUID, bindUUIDTime), "The time in a UUID of version 7, or 1970 for another.").
			example("UUIDv7ToDateTime(toUUID('018f0000-0000-7000-8000-000000000000'))", "2024-04-21 09:32:31.104").canFail(),
	}
}

// wordOrder gives the fields of a UUID or IPv6 column that hold the first eight bytes and the last.
func wordOrder(t *types.Type) [2]int {
	if t.Kind == types.KindUUID {
		return [2]int{1, 0}
	}
	return [2]int{0, 1}
}

// networkBytes returns the bytes of a UUID or an address in the order of its text.
func networkBytes(c column.Column, t *types.Type) *column.Strings {
	if t.Kind == types.KindIPv4 {
		x := convert.Numbers[uint32](c)
		return eachText(len(x), func(dst []byte, row int) []byte { return binary.BigEndian.AppendUint32(dst, x[row]) })
	}
	words := column.Flatten(c).(*column.Tuple)
	first, last := wide.Word(words, wordOrder(t)[0]), wide.Word(words, wordOrder(t)[1])
	return eachText(len(first), func(dst []byte, row int) []byte {
		return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, first[row]), last[row])
	})
}

// fromNetworkBytes undoes networkBytes for rows of 16 bytes.
func fromNetworkBytes(data []byte, t *types.Type) column.Flat {
	words := &column.Tuple{Fields: make([]column.Flat, 2)}
	for half, field := range wordOrder(t) {
		words.Fields[field] = eachRow(len(data)/16, func(row int) uint64 { return binary.BigEndian.Uint64(data[16*row+8*half:]) })
	}
	return words
}

// inVariant is eval after the bytes of a UUID are moved to or from the order that args[1] may name.
func inVariant(args []function.Arg, eval function.Eval) (function.Eval, error) {
	switch variant := optionalInt(args, 1, 1); variant {
	case 1:
		return eval, nil
	case 2:
		return func(in []column.Column, rows int) (column.Column, error) {
			data := networkBytes(in[0], types.UUID).Data
			for id := range slices.Chunk(data, 16) {
				slices.Reverse(id[:4])
				slices.Reverse(id[4:6])
				slices.Reverse(id[6:8])
			}
			return eval([]column.Column{fromNetworkBytes(data, types.UUID)}, rows)
		}, nil
	default:
		return nil, errcode.BadArguments.Errorf("the variant of a UUID is 1 or 2, not %d", variant)
	}
}

func bindUUIDBytes(args []function.Arg) (*types.Type, function.Eval, error) {
	eval, err := inVariant(args, func(in []column.Column, _ int) (column.Column, error) { return networkBytes(in[0], types.UUID), nil })
	return types.FixedString(16), eval, err
}

func bindUUIDText(args []function.Arg) (*types.Type, function.Eval, error) {
	eval, err := inVariant(args, func(in []column.Column, _ int) (column.Column, error) {
		return convert.Column(in[0], types.UUID, types.String)
	})
	return types.String, eval, err
}

// fromSixteenBytes is bind for a first argument of type t, which may also come as a FixedString(16).
func fromSixteenBytes(t *types.Type, bind function.Bind) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		if args[0].Type.Equal(t) {
			return bind(args)
		}
		if !args[0].Type.Equal(types.FixedString(16)) {
			return refuse(args)
		}
		result, eval, err := bind(append([]function.Arg{{Type: t}}, args[1:]...))
		return result, func(in []column.Column, rows int) (column.Column, error) {
			value := fromNetworkBytes(column.Flatten(in[0]).(*column.Strings).Data, t)
			return eval(append([]column.Column{value}, in[1:]...), rows)
		}, err
	}
}

func generateUUIDs(next func() (uuid.UUID, error)) function.Bind {
	return returns(types.UUID, func(_ []column.Column, rows int) (column.Column, error) {
		data := make([]byte, 0, 16*rows)
		for range rows {
			id, err := next()
			if err != nil {
				return nil, err
			}
			data = append(data, id[:]...)
		}
		return fromNetworkBytes(data, types.UUID), nil
	})
}

func bindUUIDTime(args []function.Arg) (*types.Type, function.Eval, error) {
	zone, err := zoneOf(args, 1)
	return dateTime64In(zone, 3), func(in []column.Column, rows int) (column.Column, error) {
		first := wide.Word(column.Flatten(in[0]).(*column.Tuple), wordOrder(types.UUID)[0])
		return eachRow(rows, func(row int) int64 { return int64(first[row]>>16) * int64(flag(first[row]>>12&15 == 7)) }), nil
	}, err
}
