package sql

import (
	"log/slog"
	"strings"
	"testing"

	"searchd/engine/vfs"
)

func TestUpkeepExpiresAndFoldsRows(t *testing.T) {
	e, err := Open(vfs.NewMem(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	var out strings.Builder
	run := func(statements ...string) {
		for _, statement := range statements {
			if err := e.NewSession("default").Run(t.Context(), statement, &out); err != nil {
				t.Fatal(err)
			}
		}
	}
	run("CREATE TABLE old (d Date, keep UInt8) ORDER BY d TTL d + INTERVAL 1 DAY WHERE NOT keep",
		"INSERT INTO old VALUES ('2001-01-01', 0), ('2002-01-01', 1), ('2100-01-01', 0)",
		"CREATE TABLE sums (k UInt8, n UInt32) ENGINE = SummingMergeTree ORDER BY k", "INSERT INTO sums VALUES (1, 2), (1, 3)")
	e.upkeepRound(t.Context(), slog.Default(), nil)
	run("SELECT toYear(d) FROM old ORDER BY d", "SELECT n FROM sums")
	if out.String() != "2002\n2100\n5\n" {
		t.Errorf("got %q", out.String())
	}
}
