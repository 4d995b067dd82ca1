package text

import (
	"encoding/binary"
	"net/netip"
	"strconv"

	"github.com/google/uuid"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/engine/wide"
	"searchd/internal/errcode"
)

func isIdentifier(t *types.Type) bool {
	return t.Kind == types.KindUUID || t.Kind == types.KindIPv4 || t.Kind == types.KindIPv6
}

func joinWords(first, last uint64) (b [16]byte) {
	binary.BigEndian.PutUint64(b[:], first)
	binary.BigEndian.PutUint64(b[8:], last)
	return b
}

func splitWords(b [16]byte) (first, last uint64) {
	return binary.BigEndian.Uint64(b[:]), binary.BigEndian.Uint64(b[8:])
}

func identifierPrinter(t *types.Type, c column.Column) Printer {
	if t.Kind == types.KindIPv4 {
		values := column.Values[uint32](c)
		return func(dst []byte, row int) []byte { return appendIPv4(dst, values[row]) }
	}
	high, low := wide.Word(c.(*column.Tuple), 0), wide.Word(c.(*column.Tuple), 1)
	if t.Kind == types.KindUUID {
		return func(dst []byte, row int) []byte {
			return appendUUID(dst, low[row], high[row])
		}
	}
	return func(dst []byte, row int) []byte {
		if high[row] == 0 && low[row]>>32 == 0 && low[row]>>16 != 0 { // the old way to embed IPv4, which ClickHouse keeps
			return appendIPv4(append(dst, "::"...), uint32(low[row]))
		}
		return netip.AddrFrom16(joinWords(high[row], low[row])).AppendTo(dst)
	}
}

func appendIPv4(dst []byte, x uint32) []byte {
	return netip.AddrFrom4([4]byte{byte(x >> 24), byte(x >> 16), byte(x >> 8), byte(x)}).AppendTo(dst)
}

func identifierParser(t *types.Type) Parser {
	switch t.Kind {
	case types.KindIPv4:
		return vectorParser(parseIPv4)
	case types.KindIPv6:
		return wideParser(func(field []byte) (wide.Int, error) {
			address, err := netip.ParseAddr(string(field))
			if err != nil || address.Zone() != "" {
				return wide.Int{}, cannotRead(errcode.CannotParseIPv6, field, t)
			}
			first, last := splitWords(address.As16())
			return wide.Int{last, first}, nil
		})
	}
	return wideParser(func(field []byte) (wide.Int, error) {
		id, err := uuid.ParseBytes(field)
		if err != nil || len(field) > 36 {
			return wide.Int{}, cannotRead(errcode.CannotParseUUID, field, t)
		}
		first, last := splitWords(id)
		return wide.Int{first, last}, nil
	})
}

// parseIPv4 takes leading zeros, as ClickHouse does and netip does not.
func parseIPv4(field []byte) (address uint32, _ error) {
	rest := field
	for octet := range 4 {
		value, n, _ := scanDigits(rest)
		if n == 0 || n > 3 || value > 255 || octet < 3 && !at(rest, n, '.') || octet == 3 && n < len(rest) {
			return 0, cannotRead(errcode.CannotParseIPv4, field, types.IPv4)
		}
		address, rest = address<<8|uint32(value), rest[min(n+1, len(rest)):]
	}
	return address, nil
}

func enumPrinter(t *types.Type, c column.Column, s Style) Printer {
	if t.Kind == types.KindEnum8 {
		return memberPrinter(t, column.Values[int8](c), s)
	}
	return memberPrinter(t, column.Values[int16](c), s)
}

func memberPrinter[T int8 | int16](t *types.Type, values []T, s Style) Printer {
	return func(dst []byte, row int) []byte {
		i, ok := t.MemberIndex(int(values[row]))
		if !ok {
			return strconv.AppendInt(dst, int64(values[row]), 10)
		}
		return AppendString(dst, []byte(t.Members[i].Name), s)
	}
}

// enumParser reads the name of a member or, failing that, its number.
func (d dialect) enumParser(t *types.Type) Parser {
	values := make(map[string]int, len(t.Members))
	for _, member := range t.Members {
		values[member.Name] = member.Value
	}
	return wideParser(func(field []byte) (wide.Int, error) {
		if d.style == Escaped {
			field = Unescape(field)
		}
		value, ok := values[string(field)]
		if !ok {
			var err error
			value, err = strconv.Atoi(string(field))
			if _, ok = t.MemberIndex(value); !ok || err != nil {
				return wide.Int{}, errcode.UnknownElementOfEnum.Errorf("%s is not in %.300s", Excerpt(field), t)
			}
		}
		return wide.FromInt64(int64(value)), nil
	})
}
