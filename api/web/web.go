// Package web serves the workspace (/play) and the reference (/docs).
//
// Both are one program, written in ui and built into bundle by "npm run build" there. The bundle is
// committed, so building searchd needs no Node. The pages use the same two APIs as any other client.
package web

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"

	"searchd/api/access"
	"searchd/api/httpbody"
	"searchd/internal/errcode"
)

var (
	//go:embed page.html bundle
	files embed.FS
	page  = template.Must(template.ParseFS(files, "page.html"))
)

const assetPrefix = "/assets/"

// policy admits only the bundle, and no markup made from strings. The nonce is for the editor's style sheet.
const policy = "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-%s'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// Serves reports whether a path is one of the pages or their files.
func Serves(path string) bool {
	return path == "/play" || path == "/docs" || strings.HasPrefix(path, assetPrefix)
}

// Pages answers the requests that Serves accepts.
type Pages struct{}

// Serve answers a request of a known user.
func (Pages) Serve(w http.ResponseWriter, r *http.Request, _ url.Values, user access.User) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, r.Method+" is not served at "+r.URL.Path, http.StatusMethodNotAllowed)
		return
	}
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if name, isAsset := strings.CutPrefix(r.URL.Path, assetPrefix); isAsset {
		sendAsset(w, r, name)
	} else {
		sendPage(w, r, user)
	}
}

func sendPage(w http.ResponseWriter, r *http.Request, user access.User) {
	values := struct {
		Nonce, User string // User is empty on a server without a password
		ReadOnly    bool
	}{Nonce: rand.Text(), ReadOnly: user.ReadOnly}
	if r.Header.Get("Authorization") != "" {
		values.User = user.Name
	}
	var body bytes.Buffer
	if err := page.Execute(&body, values); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", fmt.Sprintf(policy, values.Nonce))
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("Cache-Control", "no-store")
	httpbody.Send(w, r, http.StatusOK, body.Bytes())
}

func sendAsset(w http.ResponseWriter, r *http.Request, name string) {
	body, err := files.ReadFile("bundle/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	tag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(body))
	w.Header().Set("ETag", tag)
	w.Header().Set("Cache-Control", "private, no-cache")
	if r.Header.Get("If-None-Match") == tag {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
	httpbody.Send(w, r, http.StatusOK, body)
}

// Fail answers with an error that a person reads.
func (Pages) Fail(w http.ResponseWriter, _ *http.Request, err error) {
	switch errcode.Of(err) {
	case errcode.RequiredPassword, errcode.AuthenticationFailed:
		// After any other status, a browser keeps a mistyped password and never asks again.
		w.Header().Set("WWW-Authenticate", `Basic realm="searchd"`)
		http.Error(w, err.Error(), http.StatusUnauthorized)
	case errcode.AccessDenied:
		http.Error(w, err.Error()+"\n\nIf a link on another site led here, paste its address into the address bar.", http.StatusForbidden)
	default:
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}
