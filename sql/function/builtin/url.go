package builtin

import (
	"bytes"
	"encoding/hex"
	"math"

	"golang.org/x/net/publicsuffix"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
)

// These find the parts of a URL by their delimiters, and neither validate nor decode it.
func urlFunctions() []definition {
	const sample = "('https://www.a.co.uk:81/b/c?x=1#f')"
	part := func(name string, cut func(url []byte) []byte, doc, want string) definition {
		return define(name+"(url String)", mapTexts(cut), doc).example(name+sample, want)
	}
	without := func(name string, find func(url []byte) (from, to int), doc, want string) definition {
		return define(name+"(url String)", rewriting(func(dst, url []byte) []byte {
			from, to := find(url)
			return append(append(dst, url[:from]...), url[to:]...)
		}), doc).example(name+sample, want)
	}
	list := []definition{
		part("protocol", urlScheme, "The scheme.", "https"),
		part("netloc", urlAuthority, "The user, host and port.", "www.a.co.uk:81"),
		part("path", func(url []byte) []byte { path := urlPath(url); return path[:queryOrFragmentBytes.span(path, false)] }, "The path.", "/b/c"),
		part("pathFull", urlPath, "The path, query and fragment.", "/b/c?x=1#f"),
		part("queryString", func(url []byte) []byte { from, to := queryBounds(url); return url[min(from+1, to):to] }, "The query, without its ?.", "x=1"),
		part("fragment", func(url []byte) []byte { _, fragment, _ := bytes.Cut(url, []byte("#")); return fragment }, "The fragment, without its #.", "f"),
		part("queryStringAndFragment", func(url []byte) []byte {
			return bytes.TrimPrefix(url[queryOrFragmentBytes.span(url, false):], []byte("?"))
		}, "The query and fragment.", "x=1#f"),
		part("cutFragment", func(url []byte) []byte { rest, _, _ := bytes.Cut(url, []byte("#")); return rest }, "The URL without its fragment.", "https://www.a.co.uk:81/b/c?x=1"),
		part("cutQueryStringAndFragment", func(url []byte) []byte { return url[:queryOrFragmentBytes.span(url, false)] }, "The URL without its query and fragment.", "https://www.a.co.uk:81/b/c"),
		without("cutQueryString", queryBounds, "The URL without its query.", "https://www.a.co.uk:81/b/c#f"),
		without("cutWWW", wwwBounds, "The URL without www. at the start of a host that follows //.", "https://a.co.uk:81/b/c?x=1#f"),
		define("URLHierarchy(url String)", listing(hierarchy(true)), "The URL cut after each /, ? and # that follows the host.").example("URLHierarchy('http://a.b/c/d')[2]", "http://a.b/c/"),
		define("URLPathHierarchy(url String)", listing(hierarchy(false)), "URLHierarchy without the scheme and host.").example("URLPathHierarchy('http://a.b/c/d')[1]", "/c/"),
		define("encodeURLComponent(s String)", rewriting(percentEncode("%20")), "s percent-encoded.").example("encodeURLComponent('a b/')", "a%20b%2F"),
		define("encodeURLFormComponent(s String)", rewriting(percentEncode("+")), "encodeURLComponent, with + for a space.").example("encodeURLFormComponent('a b')", "a+b"),
		define("decodeURLComponent(s String)", rewriting(percentDecode('+')), "s percent-decoded. A malformed escape stays.").example("decodeURLComponent('a%20b+%')", "a b+%"),
		define("decodeURLFormComponent(s String)", rewriting(percentDecode(' ')), "decodeURLComponent, where + is a space.").example("decodeURLFormComponent('a+b')", "a b"),
	}
	for _, form := range []struct {
		suffix, note string
		bounds       func(url []byte) (from, to int)
	}{{"", "", hostBounds}, {"RFC", " It allows any user, password and IPv6 address.", strictHostBounds}} {
		ofHost := func(name string, cut func(host []byte) []byte, doc, want string) definition {
			return part(name+form.suffix, func(url []byte) []byte { from, to := form.bounds(url); return cut(url[from:to]) }, doc+form.note, want)
		}
		list = append(list,
			ofHost("domain", func(host []byte) []byte { return host }, "The host, if it has a dot.", "www.a.co.uk"),
			ofHost("domainWithoutWWW", withoutWWW, "The host without a leading www.", "a.co.uk"),
			ofHost("topLevelDomain", topLevelDomain, "The last label of the host.", "uk"),
			ofHost("firstSignificantSubdomain", func(host []byte) []byte {
				label, _, _ := bytes.Cut(registeredDomain(withoutWWW(host)), []byte("."))
				return label
			}, "The label before the public suffix.", "a"),
			ofHost("cutToFirstSignificantSubdomain", func(host []byte) []byte { return registeredDomain(withoutWWW(host)) }, "The host from the label before the public suffix.", "a.co.uk"),
			ofHost("cutToFirstSignificantSubdomainWithWWW", registeredDomain, "cutToFirstSignificantSubdomain, where that label may be www.", "a.co.uk"),
			define("port"+form.suffix+"(url String[, otherwise const Integer])", bindPort(form.bounds), "The port, or else the given number or 0."+form.note).example("port"+form.suffix+sample, "81"))
	}
	return list
}

const unsafeInHost = " \t<>%{}|\\^~[];=&"

var (
	schemeBytes          = byteSetOf(asciiLetters + asciiDigits + "+-.")
	unreservedBytes      = byteSetOf(asciiLetters + asciiDigits + "-._~")
	queryOrFragmentBytes = byteSetOf("?#")
	authorityEnds        = byteSetOf("/?#")
	hostStops            = byteSetOf(":/?#@" + unsafeInHost)
)

func urlScheme(url []byte) []byte {
	if n := schemeBytes.span(url, true); n > 0 && letterBytes[url[0]] && n+3 < len(url) && url[n] == ':' {
		return url[:n]
	}
	return nil
}

// authorityStart returns where the user or host begins: after // or a scheme and ://, or else at 0.
func authorityStart(url []byte) int {
	if bytes.HasPrefix(url, []byte("//")) {
		return len("//")
	}
	if n := schemeBytes.span(url, true); n > 0 && bytes.HasPrefix(url[n:], []byte("://")) {
		return n + len("://")
	}
	return 0
}

func urlAuthority(url []byte) []byte {
	url = url[authorityStart(url):]
	return url[:authorityEnds.span(url, false)]
}

// afterUser returns the host and port, and where they start.
func afterUser(url []byte) (from int, host []byte) {
	authority := urlAuthority(url)
	user := bytes.LastIndexByte(authority, '@') + 1
	return authorityStart(url) + user, authority[user:]
}

func hostBounds(url []byte) (from, to int) { return hostAt(url, authorityStart(url)) }

func hostAt(url []byte, from int) (_, to int) {
	for to = from + hostStops.span(url[from:], false); to < len(url) && url[to] == '@'; to = from + hostStops.span(url[from:], false) {
		from = to + 1
	}
	if dot := bytes.LastIndexByte(url[from:to], '.'); dot < 0 || from+dot+1 == to || to < len(url) && url[to] != ':' && !authorityEnds[url[to]] {
		return 0, 0
	}
	return from, to
}

func strictHostBounds(url []byte) (from, to int) {
	from, host := afterUser(url)
	if end := bytes.IndexByte(host, ']'); end > 0 && url[from] == '[' {
		return from + 1, from + end
	}
	return hostAt(url, from)
}

func withoutWWW(host []byte) []byte { return bytes.TrimPrefix(host, []byte("www.")) }

func wwwBounds(url []byte) (from, to int) {
	from, host := afterUser(url)
	if from == 0 {
		return 0, 0
	}
	return from, from + len(host) - len(withoutWWW(host))
}

func topLevelDomain(host []byte) []byte {
	if dot := bytes.LastIndexByte(host, '.'); dot >= 0 && dot+1 < len(host) && host[dot+1] > '9' {
		return host[dot+1:]
	}
	return nil
}

// registeredDomain returns the last two labels of a host, or three if those two are a public suffix.
func registeredDomain(host []byte) []byte {
	second := bytes.LastIndexByte(host[:max(bytes.LastIndexByte(host, '.'), 0)], '.')
	if second < 0 {
		return host
	}
	lastTwo := string(host[second+1:])
	if suffix, _ := publicsuffix.PublicSuffix(lastTwo); suffix == lastTwo {
		second = bytes.LastIndexByte(host[:second], '.')
	}
	return host[second+1:]
}

func bindPort(hostOf func(url []byte) (from, to int)) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		otherwise := uint16(0)
		if len(args) == 2 {
			otherwise = uint16(constantInt(args[1]))
		}
		return measuring(types.UInt16, func(url []byte) uint16 {
			_, end := hostOf(url)
			digits, found := bytes.CutPrefix(bytes.TrimPrefix(url[end:], []byte("]")), []byte(":"))
			port := 0
			for _, digit := range digits[:authorityEnds.span(digits, false)] {
				if port = port*10 + int(digit-'0'); !digitBytes[digit] || port > math.MaxUint16 {
					return otherwise
				}
			}
			if end == 0 || !found {
				return otherwise
			}
			return uint16(port)
		})(args)
	}
}

// urlPath returns the URL from the first slash that does not belong to a first pair of them.
func urlPath(url []byte) []byte {
	url = url[slashBytes.span(url, false):]
	if rest, ok := bytes.CutPrefix(url, []byte("//")); ok {
		return rest[slashBytes.span(rest, false):]
	}
	return url
}

var slashBytes = byteSetOf("/")

// queryBounds includes the question mark.
func queryBounds(url []byte) (from, to int) {
	if from = bytes.IndexByte(url, '?'); from < 0 {
		return 0, 0
	}
	query, _, _ := bytes.Cut(url[from:], []byte("#"))
	return from, from + len(query)
}

func hierarchy(withHost bool) func(levels *column.Strings, url []byte) {
	return func(levels *column.Strings, url []byte) {
		from, to := 0, len(url)
		if start := authorityStart(url); start > len("//") {
			to = start + len(urlAuthority(url))
		}
		if !withHost {
			from = to
		} else if len(url) > 0 {
			to = min(to+1, len(url))
			levels.Add(url[:to])
		}
		for to += authorityEnds.span(url[to:], true); to < len(url) && levels.Size() <= maxResultBytes; to += authorityEnds.span(url[to:], true) {
			to = min(to+authorityEnds.span(url[to:], false)+1, len(url))
			levels.Add(url[from:to])
		}
	}
}

func percentEncode(space string) func(dst, s []byte) []byte {
	const digits = "0123456789ABCDEF"
	return func(dst, s []byte) []byte {
		for _, b := range s {
			switch {
			case unreservedBytes[b]:
				dst = append(dst, b)
			case b == ' ':
				dst = append(dst, space...)
			default:
				dst = append(dst, '%', digits[b>>4], digits[b&15])
			}
		}
		return dst
	}
}

func percentDecode(plus byte) func(dst, s []byte) []byte {
	return func(dst, s []byte) []byte {
		for i := 0; i < len(s); i++ {
			b := [1]byte{s[i]}
			if b[0] == '+' {
				b[0] = plus
			} else if b[0] == '%' && i+2 < len(s) {
				if _, err := hex.Decode(b[:], s[i+1:i+3]); err == nil {
					i += 2
				}
			}
			dst = append(dst, b[0])
		}
		return dst
	}
}
