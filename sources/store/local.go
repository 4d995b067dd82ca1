package store

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"strings"

	"searchd/internal/errcode"
	"searchd/internal/userfiles"
)

// unfinished starts the name of a file that is being written, which listings leave out.
const unfinished = ".searchd-unfinished-"

// Local is the files on this machine.
type Local struct {
	// Root, if set, is a folder that no path or symbolic link may lead out of.
	Root string
}

// folder is what Local needs of an os.Root.
type folder interface {
	OpenFile(name string, flag int, perm os.FileMode) (*os.File, error)
	Stat(name string) (os.FileInfo, error)
	MkdirAll(name string, perm os.FileMode) error
	Rename(from, to string) error
	Link(from, to string) error
	Remove(name string) error
}

type anywhere struct{}

func (anywhere) OpenFile(name string, flag int, perm os.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, perm)
}
func (anywhere) Stat(name string) (os.FileInfo, error)        { return os.Stat(name) }
func (anywhere) MkdirAll(name string, perm os.FileMode) error { return os.MkdirAll(name, perm) }
func (anywhere) Rename(from, to string) error                 { return os.Rename(from, to) }
func (anywhere) Link(from, to string) error                   { return os.Link(from, to) }
func (anywhere) Remove(name string) error                     { return os.Remove(name) }

// within calls use with the folder of a path, and its name there.
func (l Local) within(name string, use func(in folder, name string) error) error {
	if name = filepath.Clean(name); l.Root == "" {
		return fileError(use(anywhere{}, name))
	}
	root, name, err := userfiles.Open(l.Root, name)
	if err != nil {
		return fileError(err)
	}
	defer root.Close()
	return fileError(use(root, name))
}

// fileError drops the path, which the caller names.
func fileError(err error) error {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = inPath.Err
	}
	switch {
	case err == nil || errcode.Of(err) != errcode.Unknown:
		return err
	case errors.Is(err, fs.ErrNotExist):
		return errcode.FileDoesntExist.Errorf("there is no such file")
	case errors.Is(err, fs.ErrExist):
		return errExists()
	}
	return errcode.CannotOpenFile.Errorf("%v", err)
}

func objectOf(s Store, path string, info fs.FileInfo) (Object, error) {
	if !info.Mode().IsRegular() {
		return Object{}, errcode.CannotOpenFile.Errorf("it is not a regular file; to read a folder, end its path with /*")
	}
	return Object{Store: s, Path: path, Size: info.Size(), Modified: info.ModTime()}, nil
}

func checkUnchanged(o Object, info fs.FileInfo) error {
	if !o.Modified.IsZero() && (info.Size() != o.Size || !info.ModTime().Equal(o.Modified)) {
		return errChanged
	}
	return nil
}

// Show implements Store.
func (Local) Show(path string) string { return path }

// Stat implements Store.
func (l Local) Stat(_ context.Context, path string) (o Object, err error) {
	err = l.within(path, func(in folder, name string) error {
		info, err := in.Stat(name)
		if err == nil {
			o, err = objectOf(l, path, info)
		}
		return err
	})
	return o, err
}

// Open implements Store.
func (l Local) Open(_ context.Context, o Object, offset, _ int64) (io.ReadCloser, error) {
	var file *os.File
	err := l.within(o.Path, func(in folder, name string) error {
		info, err := in.Stat(name)
		if err != nil {
			return err
		}
		if _, err = objectOf(l, name, info); err == nil {
			file, err = in.OpenFile(name, os.O_RDONLY, 0)
		}
		if err != nil {
			return err
		}
		if info, err = file.Stat(); err == nil {
			_, err = file.Seek(offset, io.SeekStart)
		}
		if err == nil {
			err = checkUnchanged(o, info)
		}
		if err != nil {
			_ = file.Close()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return file, nil
}

// List implements Lister. It follows links to files, and not those to folders.
func (l Local) List(ctx context.Context, prefix string, deep bool) iter.Seq2[Object, error] {
	return walk(ctx, l, prefix, deep, func(dir string) (entries []fs.FileInfo, err error) {
		err = l.within(dir, func(in folder, name string) error {
			file, err := in.OpenFile(name+"/.", os.O_RDONLY, 0)
			if err != nil {
				return err
			}
			defer file.Close()
			entries, err = file.Readdir(0)
			return err
		})
		return entries, err
	})
}

// walk is List for a store that has folders.
func walk(ctx context.Context, s Store, prefix string, deep bool, read func(dir string) ([]fs.FileInfo, error)) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		top, _ := path.Split(prefix)
		for dirs := []string{top}; len(dirs) > 0; dirs = dirs[1:] {
			entries, err := read(dirs[0])
			if err = errors.Join(err, ctx.Err()); err != nil && !isMissing(err) {
				yield(Object{}, err)
				return
			}
			for _, info := range entries {
				name := dirs[0] + info.Name()
				o, err := objectOf(s, name, info)
				switch {
				case !strings.HasPrefix(name, prefix) || strings.HasPrefix(info.Name(), unfinished):
					continue
				case info.IsDir() && deep:
					dirs = append(dirs, name+"/")
				case info.Mode()&fs.ModeSymlink != 0:
					o, err = s.Stat(ctx, name)
				}
				if err == nil && !yield(o, nil) {
					return
				}
			}
		}
	}
}

// Put implements Store.
func (l Local) Put(_ context.Context, path string, content *io.SectionReader, replace bool) error {
	if l.Root != "" {
		if err := os.MkdirAll(l.Root, 0o750); err != nil {
			return fileError(err)
		}
	}
	return l.within(path, func(in folder, name string) error {
		if err := in.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		temporary := filepath.Join(filepath.Dir(name), unfinished+rand.Text())
		file, err := in.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		defer func() { _ = in.Remove(temporary) }() // it may have been renamed
		_, err = io.Copy(file, content)
		if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
			return err
		}
		if replace {
			err = in.Rename(temporary, name)
		} else {
			err = in.Link(temporary, name)
		}
		if err != nil {
			return err
		}
		return syncFolders(in, name)
	})
}

// syncFolders makes a file's name durable, with those of the folders that lead to it.
func syncFolders(in folder, name string) error {
	for dir := filepath.Dir(name); dir != name; name, dir = dir, filepath.Dir(dir) {
		file, err := in.OpenFile(dir, os.O_RDONLY, 0)
		if errors.Is(err, fs.ErrPermission) { // so it is not one that Put made
			return nil
		} else if err == nil {
			err = errors.Join(file.Sync(), file.Close())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
