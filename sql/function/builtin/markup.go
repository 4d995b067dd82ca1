package builtin

import (
	"bytes"
	"html"
	"strings"
)

func markupFunctions() []definition {
	escapes := strings.NewReplacer("<", "&lt;", ">", "&gt;", "&", "&amp;", `"`, "&quot;", "'", "&apos;")
	return []definition{
		define("encodeXMLComponent(s String)", rewriting(func(dst, s []byte) []byte { return append(dst, escapes.Replace(string(s))...) }), "s as text that is safe in XML.").
			example("encodeXMLComponent('a < b')", "a &lt; b"),
		define("decodeXMLComponent(s String)", rewriting(decodeEntities(isXMLEntity)), "s with XML's five entities and numeric references resolved.").example("decodeXMLComponent('&lt;&#65;')", "<A"),
		define("decodeHTMLComponent(s String)", rewriting(decodeEntities(func([]byte) bool { return true })), "s with HTML's entities resolved.").example("decodeHTMLComponent('&eacute;')", "é"),
		define("extractTextFromHTML(s String)", rewriting(appendHTMLText), "s without tags, comments, scripts and styles, and with single spaces between words. Entities stay.").
			example("extractTextFromHTML('<p>One <b>two</b></p><script>x()</script>')", "One two"),
	}
}

var entityBytes = byteSetOf(asciiLetters + asciiDigits + "#")

func isXMLEntity(name []byte) bool {
	switch string(name) {
	case "lt", "gt", "amp", "quot", "apos":
		return true
	}
	return bytes.HasPrefix(name, []byte("#"))
}

// decodeEntities resolves the known entities that end in a semicolon.
func decodeEntities(known func(name []byte) bool) func(dst, s []byte) []byte {
	return func(dst, s []byte) []byte {
		for i := bytes.IndexByte(s, '&'); i >= 0; i = bytes.IndexByte(s, '&') {
			end := i + 1 + entityBytes.span(s[i+1:], true)
			if end < len(s) && s[end] == ';' && known(s[i+1:end]) {
				// The library also resolves a known prefix of an unknown name, which leaves the semicolon.
				if decoded := html.UnescapeString(string(s[i : end+1])); decoded == ";" || !strings.HasSuffix(decoded, ";") {
					dst, s = append(append(dst, s[:i]...), decoded...), s[end+1:]
					continue
				}
			}
			dst, s = append(dst, s[:end]...), s[end:]
		}
		return append(dst, s...)
	}
}

var htmlWordEnds = byteSetOf(asciiSpaces + "<")

func appendHTMLText(dst, s []byte) []byte {
	start := len(dst)
	for s = s[spaceBytes.span(s, true):]; len(s) > 0; s = s[spaceBytes.span(s, true):] {
		if rest, ok := bytes.CutPrefix(s, []byte("<![CDATA[")); ok {
			var data []byte
			data, s, _ = bytes.Cut(rest, []byte("]]>"))
			dst = append(dst, data...)
			continue
		}
		if s[0] == '<' {
			s = skipMarkup(s)
			continue
		}
		n := htmlWordEnds.span(s, false)
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		dst, s = append(dst, s[:n]...), s[n:]
	}
	return dst
}

// skipMarkup returns what follows the comment, script, style or tag that s starts with.
func skipMarkup(s []byte) []byte {
	if rest, ok := bytes.CutPrefix(s, []byte("<!--")); ok {
		_, rest, _ = bytes.Cut(rest, []byte("-->"))
		return rest
	}
	name := s[1 : 1+wordBytes.span(s[1:], true)]
	tag, s, _ := bytes.Cut(s, []byte(">"))
	if !bytes.EqualFold(name, []byte("script")) && !bytes.EqualFold(name, []byte("style")) || bytes.HasSuffix(tag, []byte("/")) {
		return s
	}
	for len(s) > 0 {
		_, s, _ = bytes.Cut(s, []byte("</"))
		if s = s[spaceBytes.span(s, true):]; bytes.EqualFold(s[:wordBytes.span(s, true)], name) {
			_, s, _ = bytes.Cut(s, []byte(">"))
			break
		}
	}
	return s
}
