package sql

import (
	"log/slog"
	"strings"
	"testing"

	"searchd/engine/vfs"
	"searchd/sql/ast"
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

func TestRowsExpireByTheTTLThatTheTableHasThen(t *testing.T) {
	e, err := Open(vfs.NewMem(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	var out strings.Builder
	s := e.NewSession("default")
	run := func(statement string) {
		if err := s.Run(t.Context(), statement, &out); err != nil {
			t.Fatal(err)
		}
	}
	run("CREATE TABLE brief (d Date, n UInt8 TTL d) ORDER BY d TTL d + INTERVAL 1 DAY")
	run("CREATE TABLE kept ORDER BY d AS SELECT toDate('2001-01-01') AS d, 7 AS n")
	before := e.db.Snapshot()
	defer before.Release()
	run("EXCHANGE TABLES brief AND kept")
	expire := &ast.Alter{Table: ast.TableName{Name: "brief"}, Commands: []ast.AlterCommand{{Kind: ast.MaterializeTTL}}}
	if _, err := s.Execute(t.Context(), Request{Statement: expire, Snapshot: before}, nil); err != nil {
		t.Fatal(err)
	}
	if run("SELECT n FROM brief"); out.String() != "7\n" {
		t.Errorf("got %q", out.String())
	}
}
