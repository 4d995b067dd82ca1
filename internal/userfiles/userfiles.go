// Package userfiles confines the paths that statements name to one folder.
package userfiles

import (
	"os"
	"path/filepath"

	"searchd/internal/errcode"
)

// Open returns the folder, which no symbolic link leads out of, and path relative to it.
func Open(folder, path string) (_ *os.Root, relative string, err error) {
	if folder == "" {
		return nil, "", errcode.AccessDenied.Errorf("this server has no folder user_files")
	}
	if folder, err = filepath.Abs(folder); err != nil {
		return nil, "", err
	}
	if relative = filepath.Clean(path); filepath.IsAbs(path) {
		relative, err = filepath.Rel(folder, path)
	}
	if err != nil || !filepath.IsLocal(relative) {
		return nil, "", errcode.AccessDenied.Errorf("the path %s is outside the server's folder %s", path, filepath.Base(folder))
	}
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return nil, "", err
	}
	root, err := os.OpenRoot(folder)
	return root, relative, err
}
