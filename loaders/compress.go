package loaders

import (
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"

	"searchd/internal/errcode"
)

// Compression is a way to compress a whole file, by its usual ending. The zero value is none.
type Compression string

// CompressionOf reads a name such as gzip. For "auto" or no name, it goes by the ending of the file's.
func CompressionOf(name, file string) (Compression, error) {
	name = strings.ToLower(name)
	ending, byFile := "."+name, name == "" || name == "auto"
	if byFile {
		ending = strings.ToLower(path.Ext(file))
	}
	for _, c := range codecs {
		if slices.Contains(c.extensions, ending) {
			return Compression(c.extensions[0]), nil
		}
	}
	if byFile && ending != ".br" && ending != ".deflate" || name == "none" {
		return "", nil
	}
	return "", errcode.NotImplemented.Errorf("the compression %.20s is not supported; use gzip, zstd, xz, lz4 or bz2", ending[1:])
}

// NewWriter returns a writer to dst, which closing it does not close.
func (c Compression) NewWriter(dst io.Writer) (io.WriteCloser, error) {
	switch c {
	case "":
		return unclosed{dst}, nil
	case ".gz":
		return gzip.NewWriter(dst), nil
	case ".zst":
		return zstd.NewWriter(dst, zstd.WithEncoderConcurrency(1))
	case ".xz":
		return xz.NewWriter(dst)
	case ".lz4":
		return lz4.NewWriter(dst), nil
	}
	return nil, errcode.NotImplemented.Errorf("writing %s files is not supported", c)
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }
