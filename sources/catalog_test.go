package sources_test

import (
	"io"
	"net/http"
	"testing"

	"searchd/engine/vfs"
	"searchd/internal/errcode"
)

func TestCatalogOutlivesARestart(t *testing.T) {
	answers := map[string]string{
		"/v1/config":              `{}`,
		"/v1/namespaces":          `{"namespaces": [["a"]]}`,
		"/v1/namespaces/a/tables": `{"identifiers": [{"name": "t"}]}`,
		"/v1/namespaces/a/tables/t": `{"metadata": {"format-version": 2, "schemas": [{"fields": [
			{"id": 1, "name": "price", "type": "decimal(9, 2)", "required": true}]}]}}`,
		"/v1/namespaces/a/tables/new": `{"metadata": {"format-version": 4}}`,
	}
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer hunter2" {
			_, _ = io.WriteString(w, answers[r.URL.Path])
		}
	})
	data := t.TempDir()
	start := func() server {
		folder, err := vfs.OpenDir(data)
		if err != nil {
			t.Fatal(err)
		}
		return newServerOn(t, folder, "127.0.0.1")
	}
	s, create := start(), "CREATE DATABASE d ENGINE = DataLakeCatalog('"+address+"') SETTINGS "
	s.refuse(create+"catalog_type = 'glue'", errcode.NotImplemented, "glue")
	s.refuse(create+"warehous = 'w'", errcode.UnknownSetting, "warehouse")
	s.run(create + "auth_header = 'Authorization: Bearer hunter2'")
	if err := s.db.Close(); err != nil {
		t.Fatal(err)
	}
	s = start()
	s.expect("SHOW TABLES FROM d", "a.t")
	s.expect("SHOW CREATE DATABASE d FORMAT TSVRaw", create+"auth_header = '[HIDDEN]'")
	s.expect("SELECT count(), toTypeName(any(price)) FROM d.`a.t`", "0 Decimal(9, 2)")
	s.refuse("SELECT * FROM d.`a.new`", errcode.UnknownFormatVersion, "version 4")
	s.run("DROP DATABASE d")
	s.run("CREATE DATABASE d")
	s.run("CREATE TABLE d.t (n UInt8) ORDER BY n")
}
