package console

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"
)

// outfile is the target of INTO OUTFILE.
type outfile struct {
	path              string
	appends, replaces bool
}

// fill calls write with the file. If that fails, the file is left as it was.
func (o *outfile) fill(write func(io.Writer) error) error {
	compressed := func(file *os.File) error { return errors.Join(compress(file, o.path, write), file.Close()) }
	switch before, err := os.Stat(o.path); {
	case errors.Is(err, fs.ErrNotExist):
		file, err := os.OpenFile(o.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		if err = compressed(file); err != nil {
			os.Remove(o.path)
		}
		return err
	case err != nil:
		return err
	case !before.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", o.path)
	case o.appends:
		file, err := os.OpenFile(o.path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		if err = compressed(file); err != nil {
			err = errors.Join(err, os.Truncate(o.path, before.Size()))
		}
		return err
	case o.replaces:
		return replace(o.path, before.Mode(), compressed)
	}
	return fmt.Errorf("%s exists: write TRUNCATE or APPEND after its name", o.path)
}

func replace(path string, mode fs.FileMode, fillAndClose func(*os.File) error) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".searchd-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(file.Chmod(mode), fillAndClose(file)); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// compress calls write with a writer that compresses as the ending of path says.
func compress(dst io.Writer, path string, write func(io.Writer) error) (err error) {
	var w io.WriteCloser
	switch ending := strings.ToLower(filepath.Ext(path)); ending {
	case ".gz", ".gzip":
		w = gzip.NewWriter(dst)
	case ".zst", ".zstd":
		w, err = zstd.NewWriter(dst)
	case ".lz4":
		w = lz4.NewWriter(dst)
	case ".xz":
		w, err = xz.NewWriter(dst)
	case ".bz2", ".br", ".zip":
		err = fmt.Errorf("cannot write %s; use .gz, .zst, .lz4 or .xz", ending)
	default:
		return write(dst)
	}
	if err != nil {
		return err
	}
	return errors.Join(write(w), w.Close())
}
