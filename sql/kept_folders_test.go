package sql_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"searchd/engine/vfs"
	"searchd/sql/sqltest"
)

var keepFormat = flag.String("keep-format", "", "keep a folder of today's formats as testdata/folders/NAME.zip")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Each archive holds a data folder that was not shut down, a backup of it, and queries with the answers that they had.
func TestKeptFoldersOpenAndKeptBackupsRestore(t *testing.T) {
	if *keepFormat != "" {
		keepFolder(t, filepath.Join("testdata", "folders", *keepFormat+".zip"))
	}
	for _, entry := range must(os.ReadDir("testdata/folders")) {
		t.Run(entry.Name(), func(t *testing.T) {
			archive := must(zip.OpenReader(filepath.Join("testdata", "folders", entry.Name())))
			defer archive.Close()
			var answers map[string]string
			must(0, json.Unmarshal(must(fs.ReadFile(archive, "answers.json")), &answers))
			opened, restored := openFolder(t, unpack(archive, "data/"), nil), emptyFolder(t, unpack(archive, "backups/"))
			defer opened.close()
			restored.ask("RESTORE ALL FROM File('b')")
			for _, f := range []folder{opened, restored} {
				for _, statement := range []string{"CHECK ALL TABLES", "OPTIMIZE TABLE docs FINAL", "OPTIMIZE TABLE kinds FINAL"} {
					if out := f.ask(statement); strings.Contains(out, "\t0\t") {
						t.Error(out)
					}
					for query, want := range answers {
						expect(t, f.Session, query, want)
					}
				}
			}
		})
	}
}

func unpack(archive *zip.ReadCloser, prefix string) *vfs.Mem {
	disk := vfs.NewMem()
	for _, file := range archive.File {
		if name, ok := strings.CutPrefix(file.Name, prefix); ok {
			must(must(disk.Create(name)).Write(must(fs.ReadFile(archive, file.Name))))
		}
	}
	return disk
}

func keepFolder(t *testing.T, name string) {
	backups := vfs.NewMem()
	f := filled(t, backups)
	f.ask(`CREATE TABLE kinds (id UInt32, text String, tag LowCardinality(String), maybe Nullable(Int16), pairs Map(String, Date), doc JSON,
			packed String CODEC(ZSTD), bits QBit(Float32, 8), coded Array(Float32) CODEC(Quantized('cascade', 8))) ORDER BY id`,
		`INSERT INTO kinds SELECT number, concat('row ', toString(number), repeat(' of some words', number % 600)), toString(number % 5), nullIf(number % 4, 0),
			map('day', toDate(number)), concat('{"a": ', toString(number), '}'), toString(number), arrayMap(i -> toFloat32(i * number), range(8)) AS v, v FROM numbers(200)`,
		"CREATE TABLE line (id UInt32, v Array(Float32), INDEX near v TYPE vector_similarity('hnsw', 'L2Distance', 2)) ORDER BY id",
		"INSERT INTO line SELECT number, [number, 0] FROM numbers(8192)", "OPTIMIZE TABLE line FINAL",
		"CREATE TABLE wide ORDER BY () AS SELECT number % 4 / 2 AS x FROM numbers(270000)",
		sqltest.Upsert(90, 20, 5), "DELETE FROM docs WHERE id % 10 = 0", "BACKUP ALL TO File('b')")
	answers := map[string]string{}
	for _, query := range []string{
		"SELECT count(), sum(cityHash64(toString(tuple(*)))) FROM docs", "SELECT count(), sum(cityHash64(toString(tuple(*)))) FROM kinds",
		"SELECT sum(x) FROM wide", "SELECT sum(n) FROM totals", "SELECT sum(n) FROM days", nearestOnLine("id > 4000", 5),
		"SELECT sum(id) FROM docs WHERE hasToken(body, 'x3')", "SELECT sum(id) FROM docs WHERE tag = 't7'", "SELECT sum(id) FROM docs WHERE version = 2",
		"SELECT id FROM kinds ORDER BY L2Distance(coded, [0, 7, 14, 21, 28, 35, 42, 49]) LIMIT 1",
	} {
		answers[query] = f.ask(query)
	}
	var packed bytes.Buffer
	archive, kinds := zip.NewWriter(&packed), map[string]bool{}
	must(must(archive.Create("answers.json")).Write(must(json.MarshalIndent(answers, "", "\t"))))
	for prefix, disk := range map[string]*vfs.Mem{"data/": f.disk, "backups/": backups} {
		for _, name := range names(t, disk) {
			if data, err := disk.ReadLog(name); !errors.Is(err, fs.ErrNotExist) { // a merged part may go meanwhile
				must(must(archive.Create(prefix + name)).Write(data))
				kinds[path.Ext(name)] = true
			}
		}
	}
	if !kinds[".log"] || !kinds[".part"] || !kinds[".col"] || !kinds[".index"] {
		t.Fatalf("the folder lacks a kind of file: it has %v", kinds)
	}
	must(0, errors.Join(archive.Close(), os.MkdirAll(filepath.Dir(name), 0o750), os.WriteFile(name, packed.Bytes(), 0o600)))
}
