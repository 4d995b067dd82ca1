package sources

import (
	"context"
	"errors"
	"fmt"
	"io"

	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/loaders"
	"searchd/sources/store"
	"searchd/sql/external"
)

func (f *files) Declared() []types.Field { return f.call.Columns }

// Write makes the whole file on disk before any of it is sent, so a query that fails has sent nothing.
func (f *files) Write(ctx context.Context, columns []types.Field, fill external.Piece) error {
	name := f.store.Show(f.path)
	if store.IsPattern(f.store, f.path) {
		return errcode.BadArguments.Errorf("%s is a pattern, and only one file can be written to", name)
	}
	content, err := store.Spool(f.call.Read.TempDir, func(dst io.Writer) error { return f.encode(dst, name, columns, fill) })
	if err != nil {
		return err
	}
	defer content.Close()
	setting, replace := f.truncation()
	if err = f.store.Put(ctx, f.path, content.SectionReader, replace); errors.Is(err, errcode.FileAlreadyExists) {
		err = fmt.Errorf("%w; to replace it, set %s = 1", err, setting)
	}
	return store.About(name, err)
}

func (f *files) encode(dst io.Writer, name string, columns []types.Field, fill external.Piece) error {
	format, err := f.formatOf(name)
	if err != nil {
		return err
	}
	compression, err := loaders.CompressionOf(f.compression, name)
	if err != nil {
		return err
	}
	compressed, err := compression.NewWriter(dst)
	if err != nil {
		return err
	}
	writer, err := loaders.NewWriter(format, compressed, columns, f.call.Write)
	if err == nil {
		err = fill(writer.Write)
	}
	if err == nil {
		err = writer.Close(loaders.Statistics{})
	}
	if err != nil {
		return err
	}
	return compressed.Close()
}

// truncation returns the setting that lets a write replace a file in this store, and its value.
func (f *files) truncation() (string, bool) {
	switch s := f.call.Settings; f.store.(type) {
	case *store.S3:
		return "s3_truncate_on_insert", s.TruncateS3
	case *store.Azure:
		return "azure_truncate_on_insert", s.TruncateAzure
	case store.HDFS:
		return "hdfs_truncate_on_insert", s.TruncateHDFS
	default:
		return "engine_file_truncate_on_insert", s.TruncateFile
	}
}
