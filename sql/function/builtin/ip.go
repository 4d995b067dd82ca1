package builtin

import (
	"net/netip"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/engine/wide"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func ipFunctions() []definition {
	parses := func(name string, s term) term { return apply("isNotNull", apply(name, s)) }
	list := []definition{
		define("IPv4NumToString(n)", castingFirst(types.IPv4, bindToString), "The text of an IPv4 address given as a number.").
			example("IPv4NumToString(16909060)", "1.2.3.4").alias("INET_NTOA").anyCase().canFail(),
		define("IPv6NumToString(bytes)", fromSixteenBytes(types.IPv6, bindToString), "The text of an IPv6 address given as 16 bytes.").
			example("IPv6NumToString(IPv6StringToNum('2001:db8::1'))", "2001:db8::1").alias("INET6_NTOA").anyCase(),
		define("IPv4ToIPv6(address)", composed(func(x []term) term { return x[0].as(types.IPv4).as(types.IPv6) }), "An IPv4 address as IPv6.").
			example("IPv4ToIPv6(toIPv4('1.2.3.4'))", "::ffff:1.2.3.4").canFail(),
		define("isIPv4String(s String)", composed(func(x []term) term { return parses("toIPv4OrNull", x[0]) }), "Whether s spells an IPv4 address.").
			example("isIPv4String('1.2.3.4')", "1"),
		define("isIPv6String(s String)", composed(func(x []term) term {
			return apply("and", parses("toIPv6OrNull", x[0]), apply("not", parses("toIPv4OrNull", x[0])))
		}), "Whether s spells an IPv6 address.").example("isIPv6String('1.2.3.4')", "0"),
		define("IPv4CIDRToRange(address, bits Integer)", castingFirst(types.IPv4, bindAddressRange), "The first and last address of a network.").
			example("IPv4CIDRToRange(toIPv4('1.2.3.4'), 16).2", "1.2.255.255").canFail(),
		define("IPv6CIDRToRange(address, bits Integer)", fromSixteenBytes(types.IPv6, bindAddressRange), "The first and last address of a network.").
			example("IPv6CIDRToRange(toIPv6('2001:db8::1'), 32).1", "2001:db8::"),
		define("isIPAddressInRange(address, network String)", castingFirst(types.String, returns(types.UInt8, evalInNetwork)),
			"Whether an address is in a network written as CIDR.").example("isIPAddressInRange('192.0.2.1', '192.0.2.0/24')", "1").canFail(),
	}
	for suffix, conversion := range map[string]onFailure{"": orError, "OrNull": orNull, "OrDefault": orZero} {
		four := define("IPv4StringToNum"+suffix+"(s String)", composed(func(x []term) term { return apply("toUInt32", apply("toIPv4"+string(conversion), x[0])) }),
			"The IPv4 address that s spells, as a number."+conversion.doc()).example("IPv4StringToNum"+suffix+"('1.2.3.4')", "16909060").canFail()
		six := define("IPv6StringToNum"+suffix+"(s String)", composed(func(x []term) term {
			return apply("reinterpret", apply("toIPv6"+string(conversion), x[0]), stringTerm("FixedString(16)"))
		}), "The IPv6 address that s spells, as 16 bytes."+conversion.doc()).example("hex(IPv6StringToNum"+suffix+"('1::'))", "00010000000000000000000000000000").canFail()
		if conversion == orError {
			four, six = four.alias("INET_ATON").anyCase(), six.alias("INET6_ATON").anyCase()
		}
		list = append(list, four, six)
	}
	return list
}

func bindAddressRange(args []function.Arg) (*types.Type, function.Eval, error) {
	t := args[0].Type
	return types.Tuple(types.Field{Type: t}, types.Field{Type: t}), func(in []column.Column, rows int) (column.Column, error) {
		addresses, prefixes, size := widesOf(in[0], t), countsOf(in[1], args[1].Type), int64(8*t.Bytes())
		host := func(z *wide.Int, row int) *wide.Int {
			return z.SubUint64(z.Lsh(z.SetOne(), uint(size-min(max(prefixes.at(row), 0), size))), 1)
		}
		return &column.Tuple{Fields: []column.Flat{
			eachWide(t, rows, func(z *wide.Int, row int) { z.And(addresses.at(row), z.Not(host(z, row))) }),
			eachWide(t, rows, func(z *wide.Int, row int) { z.Or(addresses.at(row), host(z, row)) }),
		}}, nil
	}, nil
}

func evalInNetwork(in []column.Column, rows int) (_ column.Column, err error) {
	addresses, networks, inside := textsOf(in[0]), textsOf(in[1]), make([]uint8, rows)
	var network netip.Prefix
	for row := range inside {
		if row == 0 || networks.mask != 0 {
			if network, err = netip.ParsePrefix(string(networks.at(row))); err != nil {
				return nil, errcode.CannotParseText.Errorf("%s is not a network such as 192.0.2.0/24", text.Excerpt(networks.at(row)))
			}
		}
		address, err := netip.ParseAddr(string(addresses.at(row)))
		if err != nil {
			return nil, errcode.CannotParseText.Errorf("%s is not an IP address", text.Excerpt(addresses.at(row)))
		}
		inside[row] = flag(network.Contains(address))
	}
	return column.VectorOf(inside...), nil
}
