package parser

import (
	"regexp"
	"strings"
)

const hidden = "[HIDDEN]"

var (
	// takesSecrets matches the table functions and engines whose arguments may be credentials.
	takesSecrets = regexp.MustCompile(`(?i)^(url|s3|gcs|oss|cosn|azure|iceberg|deltalake|hudi|datalake|mysql|postgresql|mongodb|redis|remote)(cluster|s3|azure|local|catalog|blobstorage|secure|queue)?$`)
	// urlSecrets matches a URL's user and password, and its parameters, which may be a signature.
	urlSecrets = regexp.MustCompile(`(://)[^/]*(@)|(?s)(\?)[^/=]*=.*`)
)

// MaskSecrets returns text without the credentials in it. The text need not parse, and may be cut short.
// Of the strings given to a function that takes secrets, only a leading location is left.
func MaskSecrets(text string) string {
	var masked strings.Builder
	var previous Token
	copied, depth, first := 0, 0, 0
	for t := range Tokens(text) {
		switch {
		case t.Is("(") && depth > 0:
			depth++
		case t.Is("(") && takesSecrets.MatchString(previous.Text):
			depth, first = 1, t.End
		case t.Is(")") && depth > 0:
			depth--
		case depth > 0 && (t.Kind == String || t.Kind == Invalid):
			shown := "'" + hidden + "'"
			if previous.End == first && t.Kind == String {
				shown = urlSecrets.ReplaceAllString(text[t.Start:t.End-1], "${1}${3}"+hidden+"${2}") + text[t.End-1:t.End]
			}
			masked.WriteString(text[copied:t.Start] + shown)
			copied = t.End
		}
		previous = t
	}
	return masked.String() + text[copied:]
}
