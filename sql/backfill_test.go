package sql_test

import (
	"fmt"
	"testing"

	"searchd/engine/vfs"
	"searchd/sql/sqltest"
)

func TestAConstantDefaultIsAddedWithoutCopyingAndActsAsIfCopied(t *testing.T) {
	const parts = "SELECT name FROM system.parts WHERE table = 'docs' ORDER BY name"
	for typeName, value := range map[string]string{
		"Int16": "-7", "Float64": "0.1 + 0.2", "String": "unhex('61ff')", "LowCardinality(String)": "'en'", "Nullable(String)": "'x'",
		"Nullable(UInt8)": "NULL", "Date": "'2024-02-29'", "Decimal(30, 2)": "1.25", "Enum8('a' = 1, 'b' = 2)": "'b'",
		"Array(String)": "['p', 'q']", "Map(String, UInt8)": "map('k', 1)", "Tuple(UInt8, String)": "(1, 'z')",
	} {
		backups := vfs.NewMem()
		f := filled(t, backups)
		before := f.ask(parts)
		f.ask(fmt.Sprintf("ALTER TABLE docs ADD COLUMN c %s DEFAULT %s", typeName, value))
		expect(t, f.Session, parts, before)

		cast := fmt.Sprintf("CAST(%s AS %s)", value, typeName)
		want := f.ask("SELECT " + cast + ", count() FROM docs")
		check := func(table string) {
			t.Helper()
			expect(t, f.Session, fmt.Sprintf("SELECT c, count() FROM %s WHERE id < 1000 AND c <=> %s GROUP BY c", table, cast), want)
		}
		check("docs")
		f.ask("ALTER TABLE docs MODIFY COLUMN c REMOVE DEFAULT", "ALTER TABLE docs UPDATE tag = 'new' WHERE id < 5",
			"BACKUP TABLE docs TO File('b')", "RESTORE TABLE docs AS restored FROM File('b')")
		f.close()
		f = openFolder(t, f.disk, backups)
		check("docs")
		check("restored")
		f.ask(sqltest.Upsert(1000, 5, 1), "OPTIMIZE TABLE docs FINAL")
		check("docs")
		expect(t, f.Session, "SELECT DISTINCT c FROM docs WHERE id >= 1000", f.ask(fmt.Sprintf("SELECT defaultValueOfArgumentType(%s)", cast)))
		f.close()
	}
}

func TestIndexesSeeAConstantDefault(t *testing.T) {
	f := filled(t, vfs.NewMem())
	rows := f.ask("SELECT count() FROM docs")
	f.ask("ALTER TABLE docs ADD COLUMN note String DEFAULT 'no note', ADD INDEX notes note TYPE text(tokenizer = splitByNonAlpha), ADD INDEX few note TYPE set(9)",
		"ALTER TABLE docs MATERIALIZE INDEX notes", "ALTER TABLE docs MATERIALIZE INDEX few")
	expect(t, f.Session, "SELECT count() FROM docs WHERE hasToken(note, 'note')", rows)
	expect(t, f.Session, "SELECT count() FROM docs WHERE note = 'no note'", rows)
	expect(t, f.Session, "SELECT min(note), max(note), uniqExact(note) FROM docs", "no note\tno note\t1")
}
