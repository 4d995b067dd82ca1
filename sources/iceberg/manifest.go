package iceberg

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/twmb/avro/ocf"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sources/store"
)

// What a file holds.
const (
	rows = iota
	positionDeletes
	equalityDeletes
)

// record is an entry of a manifest or of their list. Which fields it has depends on the version and the writer.
type record = map[string]any

// integer returns 0 for a field that is absent.
func integer(value any) int64 {
	if narrow, ok := value.(int32); ok {
		return int64(narrow)
	}
	n, _ := value.(int64)
	return n
}

// optional returns the zero value for a field that is absent.
func optional[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

// liveFile is a file of the current snapshot.
type liveFile struct {
	Content     int64
	Path        string
	Size        int64
	Partition   record
	EqualityIDs []int
	spec        int
	sequence    int64 // of the commit that its content dates from
}

// partition is equal for the files of one partition.
func (f *liveFile) partition() string { return fmt.Sprintf("%d %#v", f.spec, f.Partition) }

func readAvro(ctx context.Context, o store.Object, what string, take func(record) error) error {
	content, err := o.ReadAll(ctx, maxMetadataBytes)
	if err != nil {
		return store.About(o, err)
	}
	reader, err := ocf.NewReader(bytes.NewReader(content))
	if err != nil {
		return store.About(o, damaged(what, err))
	}
	defer reader.Close()
	for range store.MaxFiles {
		var entry record
		if err := reader.Decode(&entry); err == io.EOF { //nolint:errorlint // a wrapped one is a file that was cut short
			return nil
		} else if err != nil {
			return store.About(o, damaged(what, err))
		}
		if err := take(entry); err != nil {
			return store.About(o, err)
		}
	}
	return store.About(o, errcode.LimitExceeded.Errorf("%s has %d entries or more", what, store.MaxFiles))
}

// liveFiles returns the data files that keep accepts, and all the delete files.
func (t *Table) liveFiles(ctx context.Context, keep func(file record) bool) ([]*liveFile, error) {
	list, err := t.object(t.snapshot.ManifestList, -1)
	if err == nil {
		list, err = list.Store.Stat(ctx, list.Path)
	}
	if err != nil {
		return nil, store.About(store.Web{}.Show(t.snapshot.ManifestList), err)
	}
	var manifests []record
	err = readAvro(ctx, list, "the manifest list", func(manifest record) error {
		manifests = append(manifests, manifest)
		return nil
	})
	if err != nil {
		return nil, err
	}
	files := make([][]*liveFile, len(manifests))
	err = store.Each(ctx, len(manifests), func(ctx context.Context, i int) (err error) {
		files[i], err = t.filesOf(ctx, manifests[i], keep)
		return err
	})
	return slices.Concat(files...), err
}

func (t *Table) filesOf(ctx context.Context, manifest record, keep func(record) bool) (files []*liveFile, _ error) {
	const deleted = 2
	o, err := t.object(optional[string](manifest["manifest_path"]), integer(manifest["manifest_length"]))
	if err != nil {
		return nil, err
	}
	err = readAvro(ctx, o, "the manifest", func(entry record) error {
		file := optional[record](entry["data_file"])
		f := &liveFile{
			Content: integer(file["content"]), Path: optional[string](file["file_path"]), Size: integer(file["file_size_in_bytes"]),
			Partition: optional[record](file["partition"]), spec: int(integer(manifest["partition_spec_id"])), sequence: integer(entry["sequence_number"]),
		}
		switch format := optional[string](file["file_format"]); {
		case integer(entry["status"]) == deleted || f.Content == rows && !keep(file):
			return nil
		case f.Path == "" || f.Content < rows || f.Content > equalityDeletes:
			return damaged("the manifest", "an entry names no file of rows or deletes")
		case strings.EqualFold(format, "puffin"):
			return errcode.NotImplemented.Errorf("the table has deletion vectors, which are not supported")
		case !strings.EqualFold(format, "parquet"):
			return errcode.NotImplemented.Errorf("the table has files in %.20s, and only Parquet is supported", format)
		case entry["sequence_number"] == nil:
			f.sequence = integer(manifest["sequence_number"])
		}
		for _, id := range optional[[]any](file["equality_ids"]) {
			f.EqualityIDs = append(f.EqualityIDs, int(integer(id)))
		}
		files = append(files, f)
		return nil
	})
	return files, err
}

// extremes returns bounds on the values of a field as two rows, or nil.
func extremes(file record, id int, t *types.Type) column.Flat {
	var ends [2][]byte
	for side, name := range []string{"lower_bounds", "upper_bounds"} {
		bounds := optional[[]any](file[name])
		i := slices.IndexFunc(bounds, func(b any) bool { return integer(optional[record](b)["key"]) == int64(id) })
		if i < 0 {
			return nil
		}
		ends[side] = optional[[]byte](optional[record](bounds[i])["value"])
	}
	low, high := ends[0], ends[1]
	switch t = t.NotNull(); {
	case t.Kind == types.KindString:
		return column.StringsOf(string(low), string(high))
	case t.IsDecimal() || len(low) != len(high) || t.Width() == 0:
		return nil
	case len(low) == t.Width():
		return column.New(t).(column.Numbers).View(slices.Concat(low, high))
	case len(low) == 4 && t.Kind == types.KindInt64: // written before the field was widened
		return column.VectorOf(int64(int32(binary.LittleEndian.Uint32(low))), int64(int32(binary.LittleEndian.Uint32(high))))
	case len(low) == 4 && t.Kind == types.KindFloat64:
		return column.VectorOf(float64(math.Float32frombits(binary.LittleEndian.Uint32(low))), float64(math.Float32frombits(binary.LittleEndian.Uint32(high))))
	}
	return nil
}
