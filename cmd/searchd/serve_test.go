package main

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"

	"searchd/api/apitest"
)

func TestTLS(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // its certificate is for 127.0.0.1
	donor.Close()
	private, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	cert := write(t, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})))
	key := write(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})))
	expect(t, false, "both a certificate and its key", "serve", "--listen", "127.0.0.1:0", "--tls-cert", cert)

	s := serve(t, nil, "--tls-cert", cert, "--tls-key", key)
	response, err := donor.Client().Get(s.URL + "/?query=SELECT+1")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	apitest.Equal(t, response.StatusCode, 200)
	expect(t, false, "certificate", "sql", "--url", s.URL, "-q", "SELECT 1")
	apitest.Server{T: t, URL: strings.Replace(s.URL, "https", "http", 1)}.Expect(400, "HTTPS", "GET /ping", "")
}

func TestLogsHoldNoSecrets(t *testing.T) {
	expect(t, false, "not debug, info", "serve", "--listen", "127.0.0.1:0", "--log-level", "loud")
	s := serve(t, []string{"SEARCHD_PASSWORD=SECRET"}, "--log-level", "debug", "--log-format", "json")
	s.Expect(403, "", "POST /?password=SECRETIVE", "SELECT 1")
	s.Expect(200, "", "POST /?password=SECRET&param_p=SECRET", "CREATE TABLE t ORDER BY () AS SELECT {p:String} AS s")
	s.Expect(200, "", "POST /", "INSERT INTO t VALUES ('SECRET')", "Authorization", "Bearer SECRET")
	s.Expect(404, "", "POST /?password=SECRET", "SELECT 1 FROM absent, s3('a', 'key', 'SECRET')")
	if _, err := s.stop(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	log, _ := os.ReadFile(s.log)
	for line := range strings.Lines(string(log)) {
		if !json.Valid([]byte(line)) || strings.Contains(line, "SECRET") {
			t.Errorf("the log has %s", line)
		}
	}
	for _, part := range []string{`"status":403`, `"query":"INSERT INTO t VALUES"`, `"code":"UNKNOWN_TABLE"`, `"msg":"stopped"`} {
		if !strings.Contains(string(log), part) {
			t.Errorf("no %s in %s", part, log)
		}
	}
}
