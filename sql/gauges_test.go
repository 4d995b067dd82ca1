package sql_test

import (
	"testing"

	"searchd/sql"
)

func TestTheServerReportsItsDisk(t *testing.T) {
	s, _ := restartable(t, sql.Options{Folder: t.TempDir()})
	expect(t, s, "SELECT name, free_space BETWEEN 1 AND total_space FROM system.disks", "default\t1")
}
