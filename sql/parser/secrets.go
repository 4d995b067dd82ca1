package parser

import (
	"regexp"
	"slices"
	"strings"

	"searchd/loaders"
)

// Hidden stands in place of a secret.
const Hidden = "[HIDDEN]"

// secretArguments tells, for each function or engine in lower case, whether an argument is a secret.
// It is given the value of that argument, after those before it.
var secretArguments = map[string]func(args []string) bool{
	"url": credentialsFrom(2), "s3": credentialsFrom(2), "gcs": credentialsFrom(2), "oss": credentialsFrom(2), "hdfs": credentialsFrom(2),
	"iceberg": credentialsFrom(2), "icebergs3": credentialsFrom(2), "iceberghdfs": credentialsFrom(2), "datalakecatalog": credentialsFrom(2),
	"azureblobstorage": credentialsFrom(4), "icebergazure": credentialsFrom(4),
	"remote": allFrom(3), "remotesecure": allFrom(3), "arrowflight": allFrom(3),
	// A statement is logged even if it is refused.
	"mysql": allFrom(1), "postgresql": allFrom(1), "mongodb": allFrom(1), "redis": allFrom(1), "deltalake": allFrom(1), "hudi": allFrom(1),
	"cosn": allFrom(1), "s3queue": allFrom(1), "s3cluster": allFrom(1), "urlcluster": allFrom(1), "icebergcluster": allFrom(1),
}

var secretSettings = []string{"catalog_credential", "auth_header"}

func allFrom(first int) func([]string) bool {
	return func(args []string) bool { return len(args) > first }
}

// credentialsFrom hides the arguments from one place up to the format, which follows all credentials.
func credentialsFrom(first int) func([]string) bool {
	return func(args []string) bool {
		return len(args) > first && !slices.ContainsFunc(args[first-1:], IsFormatArgument)
	}
}

// IsFormatArgument reports whether an argument of a table function names a format, and so ends its credentials.
func IsFormatArgument(arg string) bool { return arg == "auto" || loaders.IsFormatName(arg) }

// secretInAddress matches the password of a URL, and the keys in its query or in a connection string.
var secretInAddress = regexp.MustCompile(`(?i)(://[^/:@\s']*:)([^/\s']+)@|((?:^|[?&;'])[\w-]*(?:sig|signature|token|key|secret|password|credential)=)([^&;\s']+)`)

// MaskSecrets returns text with the passwords and keys of outside sources hidden. The text may be
// any that quotes SQL, may be cut short, and need not parse.
func MaskSecrets(text string) string {
	var masked strings.Builder
	done := 0
	for _, s := range secretSpans(text) {
		if s.start >= done {
			masked.WriteString(text[done:s.start] + s.mask)
		}
		done = max(done, s.end)
	}
	if done == 0 {
		return text
	}
	return masked.String() + text[done:]
}

// Secrets returns the values that MaskSecrets would hide.
func Secrets(text string) (values []string) {
	for _, s := range secretSpans(text) {
		if s.mask == Hidden {
			values = append(values, text[s.start:s.end])
			continue
		}
		for t := lex(text, token{end: s.start}); t.start < s.end; t = lex(text, t) {
			if t.kind == stringToken && t.text != "" && !lex(text, t).isSymbol("=") {
				values = append(values, t.text)
			}
		}
	}
	return values
}

// isSecretAt reports whether a token of text is hidden.
func isSecretAt(text string, t token) bool {
	return slices.ContainsFunc(secretSpans(text), func(s secretSpan) bool { return s.start < t.end && t.start < s.end })
}

type secretSpan struct {
	start, end int
	mask       string
}

// secretSpans looks for words and not for tokens, since prose may hold a quote that opens nothing.
func secretSpans(text string) (spans []secretSpan) {
	for at := 0; at < len(text); {
		start := span(text, at, func(c byte) bool { return !isWordByte(c) })
		at = span(text, start, isWordByte)
		name := strings.ToLower(text[start:at])
		isSecret, isSetting := secretArguments[name], slices.Contains(secretSettings, name)
		if isSecret == nil && !isSetting {
			continue
		}
		next := lex(text, token{end: at + span(text[at:], 0, func(c byte) bool { return c == '`' || c == '"' })})
		if isSetting && next.isSymbol("=") {
			value := readArgument(text, next)
			spans, at = append(spans, value.hidden()), value.end
		} else if !isSetting && next.isSymbol("(") {
			spans, at = appendSecretArguments(spans, text, next, isSecret)
		}
	}
	slices.SortStableFunc(spans, func(a, b secretSpan) int { return a.start - b.start })
	return spans
}

func appendSecretArguments(spans []secretSpan, text string, before token, isSecret func([]string) bool) (_ []secretSpan, end int) {
	const mostArguments = 16 // any beyond are hidden unread
	var values []string
	for {
		arg := readArgument(text, before)
		values = append(values, arg.value)
		if arg.start < arg.end && (arg.malformed || arg.hasHeaders || len(values) > mostArguments || isSecret(values)) {
			spans = append(spans, arg.hidden())
		}
		for _, match := range secretInAddress.FindAllStringSubmatchIndex(text[arg.start:arg.end], -1) {
			spans = append(spans, secretSpan{arg.start + max(match[4], match[8]), arg.start + max(match[5], match[9]), Hidden})
		}
		if before = arg.next; !before.isSymbol(",") {
			return spans, arg.end
		}
	}
}

// argument is the tokens up to a comma or a closing bracket.
type argument struct {
	start, end int
	value      string // if it is one token
	malformed  bool   // a quote or a comma is missing, so that nothing in it can be told from a secret
	hasHeaders bool
	next       token
}

func (a argument) hidden() secretSpan {
	if a.hasHeaders {
		return secretSpan{a.start, a.end, "headers('" + Hidden + "')"}
	}
	return secretSpan{a.start, a.end, "'" + Hidden + "'"}
}

func readArgument(text string, before token) argument {
	t := lex(text, before)
	a, depth := argument{start: t.start, end: t.start}, 0
	for ; t.kind != endToken && (depth > 0 || !t.isSymbol(",") && !t.isSymbol(")") && !t.isSymbol(";")); before, t = t, lex(text, t) {
		if t.isSymbol("(") || t.isSymbol("[") {
			depth++
		} else if t.isSymbol(")") || t.isSymbol("]") {
			depth--
		}
		if a.value = ""; t.start == a.start {
			a.value = t.text
		}
		a.malformed = a.malformed || t.kind == invalidToken || before.kind == stringToken && t.kind != symbolToken
		a.end, a.hasHeaders = t.end, a.hasHeaders || t.is("HEADERS")
	}
	a.next = t
	return a
}
