package sources_test

import (
	"os"
	"path/filepath"
	"testing"

	"searchd/internal/errcode"
)

func TestBackupsStayInTheirOwnFolder(t *testing.T) {
	s := newServer(t)
	s.run("CREATE TABLE t ORDER BY n AS SELECT number AS n FROM numbers(100)")
	s.run("BACKUP TABLE t TO File('nightly/1/')")
	s.run("RESTORE TABLE t AS u FROM Disk('backups', 'nightly/1')")
	s.expect("SELECT sum(n) FROM u", "4950")
	s.refuse("BACKUP TABLE t TO File('nightly/1')", errcode.BackupAlreadyExists, "already")
	s.refuse("RESTORE TABLE t AS v FROM File('nightly/2')", errcode.BackupNotFound, "nightly/2")
	s.refuse("BACKUP TABLE t TO File('b.zip')", errcode.NotImplemented, "archive")
	s.refuse("BACKUP TABLE t TO File('b*')", errcode.BadArguments, "one folder")
	s.refuse("SELECT * FROM file('../backups/nightly/1/.backup', 'LineAsString')", errcode.AccessDenied, "user_files")

	outside := t.TempDir()
	if err := os.Symlink(outside, filepath.Join(s.files, "..", "backups", "link")); err != nil {
		t.Fatal(err)
	}
	s.refuse("BACKUP TABLE t TO File('../b')", errcode.AccessDenied, "backups")
	s.refuse("BACKUP TABLE t TO File('"+outside+"')", errcode.AccessDenied, "backups")
	s.refuse("BACKUP TABLE t TO File('link/b')", errcode.CannotOpenFile, "escapes")
	if entries, _ := os.ReadDir(outside); len(entries) > 0 {
		t.Errorf("a backup left %v outside its folder", entries)
	}
}
