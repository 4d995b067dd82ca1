package builtin

import (
	"bytes"
	"encoding/base32"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math/bits"
	"strconv"

	"github.com/mr-tron/base58"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/engine/wide"
	"searchd/internal/errcode"
	"searchd/internal/lanes"
	"searchd/sql/function"
)

func encodingFunctions() []definition {
	list := []definition{
		define("hex(x)", bindDigits(2, lanes.Hex), "Two hexadecimal digits per byte: of an integer from its highest that is not zero, of a string or float as stored.").
			example("hex(256), hex('ab')", "0100\t6162").anyCase(),
		define("bin(x)", bindDigits(8, spellBinary), "As hex, with eight binary digits per byte.").example("bin(5)", "00000101").anyCase(),
		define("unhex(s String)", decoder(appendUnhex, false), "The bytes that hexadecimal digits spell.").example("unhex('6162')", "ab").anyCase().canFail(),
		define("unbin(s String)", decoder(appendUnbin, false), "The bytes that binary digits spell.").example("unbin('01100001')", "a").anyCase().canFail(),
		define("toStringCutToZero(s String)", mapTexts(func(s []byte) []byte { head, _, _ := bytes.Cut(s, []byte{0}); return head }), "s up to its first zero byte.").
			example("toStringCutToZero(toFixedString('a', 3))", "a"),
		define("char(code Number, ...)", returns(types.String, evalChar), "The string with the given bytes.").example("char(104, 105)", "hi").anyCase(),
	}
	list = append(list, codecFunctions("32", base32.StdEncoding.AppendEncode, appendUnbase32, "MFRA====")...)
	list = append(list, codecFunctions("58", appendBase58, appendUnbase58, "8Qq")...)
	list = append(list, codecFunctions("64URL", base64.RawURLEncoding.AppendEncode, appendUnbase64URL, "YWI")...)
	standard := codecFunctions("64", base64.StdEncoding.AppendEncode, base64.StdEncoding.AppendDecode, "YWI=")
	return append(list, standard[0].alias("TO_BASE64").anyCase(), standard[1].alias("FROM_BASE64").anyCase(), standard[2])
}

// codecFunctions declares an encoder and two decoders. The sample is what 'ab' becomes.
func codecFunctions(base string, encode func(dst, src []byte) []byte, decode func(dst, src []byte) ([]byte, error), sample string) []definition {
	encoder := returns(types.String, func(in []column.Column, rows int) (column.Column, error) {
		s := textsOf(in[0])
		for row := 0; base == "58" && row < rows; row++ {
			if s.length(row) > base58Limit {
				return nil, errcode.TooLargeStringSize.Errorf("Base58 takes at most %d bytes, not %d", base58Limit, s.length(row))
			}
		}
		return column.BuildStrings(column.ArenaOf(in...), rows, func(dst []byte, row int) []byte {
			if s.length(row) == 0 {
				return dst
			}
			return encode(dst, s.at(row))
		}), checkStringSize(1.6 * float64(s.total(rows)))
	})
	return []definition{
		define("base"+base+"Encode(s String)", encoder, "s in Base"+base+".").example("base"+base+"Encode('ab')", sample),
		define("base"+base+"Decode(s String)", decoder(decode, false), "The bytes that Base"+base+" spells.").example("base"+base+"Decode('"+sample+"')", "ab").canFail(),
		define("tryBase"+base+"Decode(s String)", decoder(decode, true), "The bytes that Base"+base+" spells, or none.").example("length(tryBase"+base+"Decode('*'))", "0"),
	}
}

// base58Limit bounds a conversion whose time is quadratic.
const base58Limit = 10_000

func appendBase58(dst, src []byte) []byte { return append(dst, base58.Encode(src)...) }

func appendUnbase58(dst, src []byte) ([]byte, error) {
	if len(src) == 0 {
		return dst, nil
	}
	if len(src) > 2*base58Limit {
		return dst, errors.New("too long for Base58")
	}
	decoded, err := base58.Decode(string(src))
	return append(dst, decoded...), err
}

func appendUnbase32(dst, src []byte) ([]byte, error) {
	return base32.StdEncoding.AppendDecode(dst, bytes.ToUpper(src))
}

func appendUnbase64URL(dst, src []byte) ([]byte, error) {
	return base64.RawURLEncoding.AppendDecode(dst, bytes.TrimRight(src, "="))
}

// appendUnbin reads the digits as if zeros came first to fill a byte.
func appendUnbin(dst, digits []byte) ([]byte, error) {
	for n := (len(digits)+7)%8 + 1; len(digits) > 0; digits, n = digits[n:], 8 {
		b, err := strconv.ParseUint(string(digits[:n]), 2, 8)
		if err != nil {
			return dst, errors.New("not binary digits")
		}
		dst = append(dst, byte(b))
	}
	return dst, nil
}

func evalChar(in []column.Column, rows int) (column.Column, error) {
	data := make([]byte, len(in)*rows)
	for i, arg := range in {
		codes := numbersOf[uint8](arg)
		for row := range rows {
			data[row*len(in)+i] = codes.at(row)
		}
	}
	return &column.Strings{Offsets: column.EvenOffsets(rows, len(in)), Data: data}, nil
}

// bindDigits spells each byte with so many digits.
func bindDigits(digits int, spell func(dst, src []byte)) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		t := args[0].Type
		if !t.IsString() && t.Bytes() == 0 {
			return refuse(args)
		}
		return types.String, func(in []column.Column, rows int) (column.Column, error) {
			raw, arena := spelledBytes(in[0], t), column.ArenaOf(in...)
			if err := checkStringSize(float64(len(raw.Data) * digits)); err != nil {
				return nil, err
			}
			offsets, data := column.Make[int](arena, rows+1), column.Make[byte](arena, len(raw.Data)*digits)
			for i := range offsets {
				offsets[i] = raw.Offsets[i] * digits
			}
			spell(data, raw.Data)
			return column.StringsIn(arena, offsets, data), nil
		}, nil
	}
}

func spellBinary(dst, src []byte) {
	for i := range dst {
		dst[i] = '0' + src[i/8]>>(7-i%8)&1
	}
}

// significantBytes returns the bytes of each word from its highest that is not zero, and at least one.
func significantBytes(arena *column.Arena, words []uint64) *column.Strings {
	offsets, data, end := column.Make[int](arena, len(words)+1), column.Make[byte](arena, 8*len(words)), 0
	offsets[0] = 0
	for row, x := range words {
		unused := bits.LeadingZeros64(x|1) / 8
		binary.BigEndian.PutUint64(data[end:], x<<(8*unused))
		end += 8 - unused
		offsets[row+1] = end
	}
	return column.StringsIn(arena, offsets, data[:end])
}

// spelledBytes returns the bytes that hex shows.
func spelledBytes(c column.Column, t *types.Type) *column.Strings {
	switch {
	case t.IsInteger() || t.Kind == types.KindDate || t.Kind == types.KindDateTime:
		return significantBytes(column.ArenaOf(c), convert.Bits(c))
	case t.Kind == types.KindUUID || t.Kind == types.KindIPv4:
		return networkBytes(c, t)
	case t.IsWideInteger():
		x := wide.Load(c, t)
		return eachText(len(x), func(dst []byte, row int) []byte {
			all := x[row].Bytes32()
			return append(dst, all[32-min(max(x[row].ByteLen(), 1), t.Bytes()):]...)
		})
	}
	return rawBytes(c, t)
}

// decoder gives an empty string for bad input if it is lenient.
func decoder(decode func(dst, src []byte) ([]byte, error), lenient bool) function.Bind {
	return returns(types.String, func(in []column.Column, rows int) (column.Column, error) {
		s, decoded := textsOf(in[0]), column.StringsOf()
		for row := range rows {
			if longer, err := decode(decoded.Data, s.at(row)); err == nil {
				decoded.Data = longer
			} else if !lenient {
				return nil, errcode.IncorrectData.Errorf("cannot decode %.100q: %w", s.at(row), err)
			}
			decoded.EndRow()
		}
		return decoded, nil
	})
}

// appendUnhex reads an odd number of digits as if a zero came first.
func appendUnhex(dst, digits []byte) ([]byte, error) {
	if len(digits)%2 == 1 {
		digits = append([]byte{'0'}, digits...)
	}
	return hex.AppendDecode(dst, digits)
}
