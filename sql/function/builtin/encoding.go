package builtin

import (
	"encoding/base64"
	"encoding/hex"
	"math/bits"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func encodingFunctions() []definition {
	return []definition{
		define("hex(x)", bindDigits(4), "Two hexadecimal digits per byte: of an integer from its highest that is not zero, of a string or float as stored.").
			example("hex(256), hex('ab')", "0100\t6162").anyCase(),
		define("bin(x)", bindDigits(1), "As hex, with eight binary digits per byte.").example("bin(5)", "00000101").anyCase(),
		define("unhex(s String)", decoder(appendUnhex), "The bytes that hexadecimal digits spell.").example("unhex('6162')", "ab").anyCase().canFail(),
		define("base64Encode(s String)", mapTexts(func(s []byte) []byte { return base64.StdEncoding.AppendEncode(nil, s) }), "s in Base64.").
			example("base64Encode('ab')", "YWI="),
		define("base64Decode(s String)", decoder(base64.StdEncoding.AppendDecode), "The bytes that Base64 spells.").
			example("reinterpret(base64Decode('AACAPw=='), 'Array(Float32)')", "[1]").canFail(),
	}
}

// bindDigits spells bytes with digits of the given number of bits.
func bindDigits(width int) function.Bind {
	spell := func(dst []byte, b byte) []byte {
		for shift := 8 - width; shift >= 0; shift -= width {
			dst = append(dst, "0123456789ABCDEF"[b>>shift&(1<<width-1)])
		}
		return dst
	}
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		t := args[0].Type
		if !t.IsString() && t.Width() == 0 {
			return refuse(args)
		}
		return types.String, func(in []column.Column, rows int) (column.Column, error) {
			if t.IsInteger() || t.Kind == types.KindDate || t.Kind == types.KindDateTime {
				x := convert.Bits(in[0])
				return eachText(rows, func(dst []byte, row int) []byte {
					for shift := (bits.Len64(x[row]|1) - 1) &^ 7; shift >= 0; shift -= 8 {
						dst = spell(dst, byte(x[row]>>shift))
					}
					return dst
				}), nil
			}
			raw := rawBytes(in[0], t)
			if err := checkStringSize(float64(len(raw.Data) * 8 / width)); err != nil {
				return nil, err
			}
			return eachText(rows, func(dst []byte, row int) []byte {
				for _, b := range raw.At(row) {
					dst = spell(dst, b)
				}
				return dst
			}), nil
		}, nil
	}
}

func decoder(decode func(dst, src []byte) ([]byte, error)) function.Bind {
	return returns(types.String, func(in []column.Column, rows int) (_ column.Column, err error) {
		s, decoded := textsOf(in[0]), column.StringsOf()
		for row := range rows {
			if decoded.Data, err = decode(decoded.Data, s.at(row)); err != nil {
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
