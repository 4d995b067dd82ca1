package sources_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"searchd/internal/errcode"
)

func TestFormatsAndCompressions(t *testing.T) {
	s := newServer(t)
	for _, name := range []string{"a.parquet", "a.parquet.gz", "a.arrow", "a.jsonl", "a.jsonl.gz", "a.jsonl.zst", "a.jsonl.xz", "a.jsonl.lz4"} {
		s.run(fmt.Sprintf("INSERT INTO FUNCTION file('%s') SELECT number AS n, toString(n) || 'x' AS s FROM numbers(1000)", name))
		s.expect(fmt.Sprintf("SELECT count(), sum(n), max(s) FROM url('file://%s')", name), "1000 499500 9x")
	}
	s.run("INSERT INTO FUNCTION file('plain', CSV, 'a UInt8, b String', 'gzip') VALUES (1, 'x')")
	s.expect("SELECT b, a FROM file('plain', 'CSV', 'a UInt8, b String')", "x 1")
	s.refuse("SELECT * FROM file('plain')", errcode.UnknownFormat, "name it after the address")
	s.refuse("SELECT * FROM file('plain', 'CVS')", errcode.UnknownFormat, "not the name of a format")
	s.refuse("SELECT * FROM file('plain', 'CSV', 'auto', 'br')", errcode.NotImplemented, "br")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	s := newServer(t)
	s.save("1.csv", "id,name\n1,a\n")
	s.save("2.CSV", "\ufeffName;ID\r\n\r\nb;2\r\n")
	s.save("3.csv", "")
	s.expect("SELECT *, _file FROM file('*')", "1 a 1.csv; 2 b 2.CSV")
	s.save("4.csv", "id,name\nx,c\n")
	s.refuse("SELECT * FROM file('*')", errcode.CannotParseText, "4.csv: row 1")
}

func TestGlobs(t *testing.T) {
	s := newServer(t)
	for _, name := range []string{"a08", "a09", "a10", "a9", "b.x", "d/a09", "d/e/a09"} {
		s.save(name, "1\n")
	}
	for pattern, want := range map[string]string{
		"a*": "a08; a09; a10; a9", "a?": "a9", "a{09..11}": "a09; a10", "a{9..10}": "a10; a9", "{a9,b.x,c}": "a9; b.x",
		"*/a09": "d/a09", "**/a09": "a09; d/a09; d/e/a09", "d/**": "d/a09; d/e/a09", "none/*": "", "b?x": "b.x",
	} {
		s.expect(fmt.Sprintf("SELECT _path FROM file('%s', CSV, 'n UInt8')", pattern), want)
	}
	s.save("a11", "damaged")
	s.expect("SELECT sum(n), sum(_size) FROM file('a*', CSV, 'n UInt8') WHERE _file < 'a11'", "3 6")
	s.refuse("SELECT * FROM file('none/*.csv')", errcode.CannotExtractTableStructure, "no data")
	s.refuse("SELECT * FROM file('none.csv')", errcode.FileDoesntExist, "none.csv")
	s.refuse("SELECT * FROM file('d', CSV)", errcode.CannotOpenFile, "/*")
	s.refuse("SELECT * FROM file('{1..1000}{1..999999999999}')", errcode.LimitExceeded, "braces")
}

func TestFilesStayInTheirFolder(t *testing.T) {
	s := newServer(t)
	s.save("inside.csv", "1\n")
	s.save("../outside.csv", "2\n")
	outside := filepath.Join(s.files, "../outside.csv")
	if err := os.Symlink(outside, filepath.Join(s.files, "link.csv")); err != nil {
		t.Fatal(err)
	}
	s.expect(fmt.Sprintf("SELECT * FROM file('%s/inside.csv')", s.files), "1")
	s.expect("SELECT * FROM file('*.csv')", "1")
	for _, path := range []string{"../outside.csv", outside, "../*.csv", "a/../../outside.csv"} {
		s.refuse(fmt.Sprintf("SELECT * FROM url('file://%s')", path), errcode.AccessDenied, "user_files")
	}
	s.refuse("SELECT * FROM file('link.csv')", errcode.CannotOpenFile, "escapes")
	s.refuse("INSERT INTO FUNCTION file('../new.csv') SELECT 1", errcode.AccessDenied, "user_files")
}

func TestWritesAreWholeOrAbsent(t *testing.T) {
	s := newServer(t)
	s.run("CREATE TABLE t (a UInt8, b String) ENGINE = URL('file://t.csv')")
	s.run("INSERT INTO t (b) VALUES ('x')")
	s.refuse("INSERT INTO t VALUES (1, 'y')", errcode.FileAlreadyExists, "engine_file_truncate_on_insert")
	s.run("SET engine_file_truncate_on_insert = 1")
	s.refuse("INSERT INTO t SELECT throwIf(number = 90000), '' FROM numbers(100000)", errcode.FunctionThrowIfValueIsNonZero, "")
	s.expect("SELECT * FROM t", "0 x")
	s.run("INSERT INTO t VALUES (1, 'y')")
	s.run("CREATE TABLE copy ENGINE = URL('file://copy.parquet') AS SELECT * FROM t")
	s.run("CREATE TABLE inferred ENGINE = URL('file://copy.parquet')")
	s.expect("SELECT * FROM inferred", "1 y")
	if entries, _ := os.ReadDir(s.files); len(entries) != 2 {
		t.Errorf("the folder holds %v", entries)
	}
	s.refuse("INSERT INTO FUNCTION file('*.csv') SELECT 1", errcode.BadArguments, "pattern")
	s.refuse("DELETE FROM t WHERE 1", errcode.NotImplemented, "URL")
	s.refuse("CREATE TABLE u (a UInt8 DEFAULT 1) ENGINE = URL('file://u.csv')", errcode.NotImplemented, "defaults")
	s.run("SET readonly = 1")
	s.refuse("INSERT INTO FUNCTION file('new.csv') SELECT 1", errcode.Readonly, "")
}

func TestNullsInParquetListsOfFloats(t *testing.T) {
	s := newServer(t)
	const rows = "(SELECT number AS n, arrayMap(i -> if((n + i) % 7 < 3, NULL, toFloat32(n + i)), range(n % 11)) AS holes, [toFloat32(n)] AS v FROM numbers(100000))"
	const digest = "SELECT sum(cityHash64(n, toString(holes))), any(toTypeName(holes)), any(toTypeName(v)) FROM "
	s.run("INSERT INTO FUNCTION file('a.parquet') SELECT * FROM " + rows)
	if got, want := s.run(digest+"file('a.parquet')"), s.run(digest+rows); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	s.refuse("SELECT * FROM file('a.parquet', Parquet, 'holes Array(Float32)')", errcode.CannotInsertNullInOrdinaryColumn, "holes")
}

func TestVectorsInTextFilesCanBeSearched(t *testing.T) {
	s := newServer(t)
	s.save("a.jsonl", `{"v": [3, 4.0], "holes": [0.5, null]}`)
	s.expect("SELECT L2Distance(v, [0, 0]), holes FROM file('a.jsonl')", "5 [0.5,NULL]")
}
