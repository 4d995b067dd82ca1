package web_test

import (
	"net/http"
	"strings"
	"testing"

	"searchd/api/access"
	"searchd/api/apitest"
)

func TestPagesHaveAStrictPolicy(t *testing.T) {
	s := apitest.Start(t)
	seen := map[string]bool{}
	for _, line := range []string{"GET /play", "GET /docs"} {
		policy := s.Expect(http.StatusOK, "assets/app.js", line, "").Header.Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") || seen[policy] {
			t.Errorf("%s has a lax policy, or repeats a nonce: %s", line, policy)
		}
		seen[policy] = true
	}
	s.Expect(http.StatusMethodNotAllowed, "POST is not served", "POST /play", "")
	s.Expect(http.StatusForbidden, "address bar", "GET /play", "", "Sec-Fetch-Site", "cross-site")
}

func TestAssetsAreRevalidated(t *testing.T) {
	s := apitest.Start(t)
	header := s.Expect(http.StatusOK, "", "GET /assets/app.js", "").Header
	apitest.Equal(t, strings.Contains(header.Get("Content-Type"), "javascript"), true)
	s.Expect(http.StatusNotModified, "", "GET /assets/app.js", "", "If-None-Match", header.Get("ETag"))
	s.Expect(http.StatusOK, "", "GET /assets/app.css", "", "If-None-Match", header.Get("ETag"))
	s.Expect(http.StatusNotFound, "", "GET /assets/absent.js", "")
}

func TestABrowserIsAskedUntilThePasswordIsRight(t *testing.T) {
	s := apitest.Start(t, access.Account{Name: `"ann"`, Password: "right", ReadOnly: true})
	for _, line := range []string{"GET /play", "GET /docs", "GET /assets/app.js"} {
		for _, headers := range [][]string{nil, {"Authorization", "Bearer wrong"}} {
			answer := s.Expect(http.StatusUnauthorized, "password", line, "", headers...)
			apitest.Equal(t, answer.Header.Get("WWW-Authenticate"), `Basic realm="searchd"`)
		}
	}
	s.Expect(http.StatusOK, `data-user="&#34;ann&#34;" data-read-only="true"`, "GET /play", "", "Authorization", "Bearer right")
}
