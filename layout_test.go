package searchd_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers lists the top folders. A package may import its own folder and those after it.
var layers = []string{"bench", "cmd", "api", "demo", "sources", "sql", "loaders", "engine", "textindex", "hnsw", "quant", "qbit", "internal"}

func TestImportsPointDown(t *testing.T) {
	layerOf := func(path string) int { return slices.Index(layers, strings.Split(path, "/")[0]) }
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			name, _ := strconv.Unquote(spec.Path.Value)
			if ours, ok := strings.CutPrefix(name, "searchd/"); ok && (layerOf(path) < 0 || layerOf(ours) < layerOf(path)) {
				t.Errorf("%s imports %s, which is not below it", path, name)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
