package egress

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// rule allows a name or a network.
type rule struct {
	name    string
	network netip.Prefix
	port    uint16 // 0 for all
}

var hostName = regexp.MustCompile(`^[\w.-]+$`)

func parseRule(text string) (r rule, err error) {
	if r.network, err = netip.ParsePrefix(text); err == nil {
		return r, nil
	}
	host := text
	if name, digits, err := net.SplitHostPort(text); err == nil {
		if port, err := strconv.ParseUint(digits, 10, 16); err == nil && port > 0 {
			host, r.port = name, uint16(port)
		}
	}
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		r.network = netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen())
	} else if r.name = host; !hostName.MatchString(host) {
		return r, fmt.Errorf("cannot allow %q: it is not a host, a host:port or a network such as 10.0.0.0/8", text)
	}
	return r, nil
}

// permits reports whether host, which has resolved to an address, may be dialled.
func (d *Dialer) permits(host string, to netip.AddrPort) bool {
	address := to.Addr().Unmap().WithZone("")
	return d.unrestricted || isPublic(address) || slices.ContainsFunc(d.allowed, func(r rule) bool {
		return (r.port == 0 || r.port == to.Port()) && (r.network.Contains(address) || r.name != "" && strings.EqualFold(r.name, host))
	})
}

// reserved are the networks that netip takes for global, though they lead inside.
var reserved = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),    // shared, and home to Alibaba Cloud's metadata
	netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("::/96"),
	netip.MustParsePrefix("64:ff9b:1::/48"),
	netip.MustParsePrefix("2002::/16"), // 6to4
	netip.MustParsePrefix("fec0::/10"),
}

var nat64 = netip.MustParsePrefix("64:ff9b::/96")

func isPublic(address netip.Addr) bool {
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return address.IsGlobalUnicast() && !address.IsPrivate() &&
		!slices.ContainsFunc(reserved, func(network netip.Prefix) bool { return network.Contains(address) })
}
