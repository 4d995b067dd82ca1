package remote

import (
	"fmt"
	"strings"
	"testing"
)

func TestAddressPatterns(t *testing.T) {
	for pattern, want := range map[string]string{
		"a":                   "[[a:8123]]",
		"a:9000, b:9440,c:1":  "[[a:8123] [b:8443] [c:1]]",
		"a{08..10}":           "[[a08:8123] [a09:8123] [a10:8123]]",
		"{a,b}-{1|2}:7":       "[[a-1:7 a-2:7] [b-1:7 b-2:7]]",
		"a:1|b:2,[::1]:9000":  "[[a:1 b:2] [[::1]:8123]]",
		"":                    "must hold an address",
		"http://a":            "without a scheme",
		"me:secret@a":         "without a scheme",
		"a/b":                 "without a scheme",
		"a:x":                 "without a scheme",
		"a{1":                 "without a scheme",
		"a{1..99999999999}":   "more than 1000",
		"a{1..900}-{one|two}": "more than 1000",
	} {
		shards, err := shardsOf(pattern, false)
		if got := fmt.Sprint(shards, err); !strings.Contains(got, want) || strings.Contains(got, "secret") {
			t.Errorf("%s: got %.200s, want %s", pattern, got, want)
		}
	}
	if shards, _ := shardsOf("a,b:9440", true); fmt.Sprint(shards) != "[[a:8443] [b:8443]]" {
		t.Errorf("over TLS: got %v", shards)
	}
}
