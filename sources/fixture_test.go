package sources_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"searchd/engine/vfs"
	"searchd/internal/egress"
	"searchd/internal/errcode"
	"searchd/sources"
	"searchd/sql"
)

// server is an engine with the limits of a server that allows some hosts.
type server struct {
	*testing.T
	db      *sql.Engine
	session *sql.Session
	files   string // the folder user_files
}

func newServer(t *testing.T, allowed ...string) server {
	t.Helper()
	return newServerOn(t, vfs.NewMem(), allowed...)
}

func newServerOn(t *testing.T, folder vfs.FS, allowed ...string) server {
	t.Helper()
	data := t.TempDir()
	dialer, err := egress.Restricted(allowed)
	if err != nil {
		t.Fatal(err)
	}
	db, err := sql.Open(folder, sql.Options{Sources: sources.OnServer(data, dialer).All()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return server{t, db, db.NewSession("default"), filepath.Join(data, "user_files")}
}

func (s server) try(statement string) (string, error) {
	var out strings.Builder
	err := s.session.Run(s.Context(), statement, &out)
	return strings.TrimSpace(out.String()), err
}

func (s server) run(statement string) string {
	s.Helper()
	got, err := s.try(statement)
	if err != nil {
		s.Fatalf("%s: %v", statement, err)
	}
	return got
}

// expect takes the rows with a space between cells, and a semicolon between rows.
func (s server) expect(statement, want string) {
	s.Helper()
	if got := strings.NewReplacer("\t", " ", "\n", "; ").Replace(s.run(statement)); got != want {
		s.Errorf("%s\n got %.500s\nwant %.500s", statement, got, want)
	}
}

func (s server) refuse(statement string, code errcode.Code, words string) (message string) {
	s.Helper()
	_, err := s.try(statement)
	if !errors.Is(err, code) || !strings.Contains(err.Error(), words) {
		s.Fatalf("%s: got %s (%v), want %s (%s)", statement, errcode.Of(err), err, code, words)
	}
	return err.Error()
}

func (s server) save(name, content string) {
	s.Helper()
	path := filepath.Join(s.files, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		s.Fatal(err)
	}
}
