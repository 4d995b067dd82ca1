package httpbody

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func send(accepted string, body []byte) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil)
	r.Header.Set("Accept-Encoding", accepted)
	Send(w, r, http.StatusOK, body)
	return w
}

func receive(coding string, body []byte) ([]byte, error) {
	r := httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(body))
	r.Header.Set("Content-Encoding", coding)
	decoded, err := Open(httptest.NewRecorder(), r, 1<<20)
	if err != nil {
		return nil, err
	}
	defer decoded.Close()
	return io.ReadAll(decoded)
}

var large = []byte(strings.Repeat("0123456789", minCompressed))

func TestCodings(t *testing.T) {
	for _, c := range codings {
		packed := send(c.name, large).Body.Bytes()
		if got, err := receive(c.name, packed); err != nil || !bytes.Equal(got, large) || len(packed) >= len(large) {
			t.Errorf("%s: %d bytes came back from %d: %v", c.name, len(got), len(packed), err)
		}
		if _, err := receive(c.name, packed[:len(packed)/2]); err == nil {
			t.Errorf("%s: half a body was taken for a whole one", c.name)
		}
		if c.name == "br" || c.name == "deflate" {
			continue
		}
		if got, err := receive(c.name, bytes.Repeat(packed, 2)); err != nil || len(got) != 2*len(large) {
			t.Errorf("%s: two frames gave %d bytes: %v", c.name, len(got), err)
		}
	}
}

func TestChoiceOfCoding(t *testing.T) {
	for accepted, want := range map[string]string{"lz4,zstd,br,gzip": "zstd", "gzip, zstd;q=0": "gzip", "GZIP;q=0.5": "gzip", "snappy": "", "": ""} {
		if got := send(accepted, large).Header().Get("Content-Encoding"); got != want {
			t.Errorf("%q: got %q, want %q", accepted, got, want)
		}
	}
	if got := send("gzip", large[:100]).Header().Get("Content-Encoding"); got != "" {
		t.Errorf("a small answer was sent as %s", got)
	}
}
