package vfs

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestDirAndMemBehaveAlike(t *testing.T) {
	for name, fs := range map[string]FS{"dir": must(OpenDir(t.TempDir() + "/a/b")), "mem": NewMem()} {
		t.Run(name, func(t *testing.T) {
			defer fs.Close()
			f := must(fs.CreateLog("f"))
			must(f.Write([]byte("contents")))
			must(0, errors.Join(f.Sync(), f.Close(), fs.SwapManifest(nil, []byte("one"))))
			if _, err := fs.Create("f"); err == nil {
				t.Error("a file was created twice")
			}
			if fs.SwapManifest([]byte("stale"), []byte("two")) == nil || string(must(fs.Manifest())) != "one" {
				t.Error("a stale swap went through")
			}
			mapping, log := must(fs.Open("f")), must(fs.ReadLog("f"))
			defer mapping.Close()
			must(0, fs.Remove("f"))
			if mapping.Prefetch(0, 8); string(mapping.Bytes()) != "contents" || string(log) != "contents" {
				t.Errorf("read %q and %q", mapping.Bytes(), log)
			}
			if names := must(fs.List()); !slices.Equal(names, []string{ManifestName}) {
				t.Errorf("files are %v", names)
			}
		})
	}
}

func TestAFolderHasOneOwner(t *testing.T) {
	path := t.TempDir()
	first := must(OpenDir(path))
	if _, err := OpenDir(path); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Errorf("the second owner got %v", err)
	}
	first.Close()
	must(OpenDir(path)).Close()
}

func TestACrashKeepsOnlyWhatWasSynced(t *testing.T) {
	fs := NewMem()
	log := must(fs.CreateLog("log"))
	must(log.Write([]byte("kept")))
	must(0, log.Sync())
	must(log.Write([]byte(" lost")))
	must(0, must(fs.Create("nameless")).Sync())
	left := fs.Crash(nil)
	if names, data := must(left.List()), must(left.ReadLog("log")); len(names) != 1 || string(data) != "kept" {
		t.Errorf("left %v with %q", names, data)
	}
}

func TestTheReserveGrowsAndShrinks(t *testing.T) {
	path := t.TempDir()
	dir := must(OpenDir(path))
	defer dir.Close()
	for _, size := range []int{100, 5000, 5000, 0} {
		must(0, dir.Reserve(size))
		if got := must(os.Stat(filepath.Join(path, reserveName))).Size(); got != int64(size) {
			t.Errorf("the reserve has %d bytes, want %d", got, size)
		}
	}
}
