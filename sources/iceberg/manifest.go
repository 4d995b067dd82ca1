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

type manifest struct {
	Path     string `avro:"manifest_path"`
	Length   int64  `avro:"manifest_length"`
	Spec     int    `avro:"partition_spec_id"`
	Sequence int64  `avro:"sequence_number"`
}

type manifestEntry struct {
	Status   int      `avro:"status"`
	Sequence *int64   `avro:"sequence_number"`
	File     dataFile `avro:"data_file"`
}

type dataFile struct {
	Content     int            `avro:"content"`
	Path        string         `avro:"file_path"`
	Format      string         `avro:"file_format"`
	Partition   map[string]any `avro:"partition"`
	Size        int64          `avro:"file_size_in_bytes"`
	Lower       []bound        `avro:"lower_bounds"`
	Upper       []bound        `avro:"upper_bounds"`
	EqualityIDs []int          `avro:"equality_ids"`
}

type bound struct {
	ID    int    `avro:"key"`
	Value []byte `avro:"value"`
}

// liveFile is a file of the current snapshot.
type liveFile struct {
	dataFile
	spec     int
	sequence int64 // of the commit that its content dates from
}

// partition is equal for the files of one partition.
func (f *liveFile) partition() string { return fmt.Sprintf("%d %q", f.spec, f.Partition) }

func readAvro[T any](ctx context.Context, o store.Object, what string) (records []T, _ error) {
	content, err := o.ReadAll(ctx, maxMetadataBytes)
	if err != nil {
		return nil, store.About(o, err)
	}
	reader, err := ocf.NewReader(bytes.NewReader(content))
	if err != nil {
		return nil, store.About(o, damaged(what, err))
	}
	defer reader.Close()
	for {
		var record T
		if err := reader.Decode(&record); err == io.EOF { //nolint:errorlint // a wrapped one is a file that was cut short
			return records, nil
		} else if err != nil {
			return nil, store.About(o, damaged(what, err))
		}
		if records = append(records, record); len(records) > store.MaxFiles {
			return nil, store.About(o, errcode.LimitExceeded.Errorf("%s has more than %d entries", what, store.MaxFiles))
		}
	}
}

// liveFiles returns the data files that keep accepts, and all the delete files.
func (t *Table) liveFiles(ctx context.Context, keep func(*dataFile) bool) ([]*liveFile, error) {
	list, err := t.object(t.snapshot.ManifestList, -1)
	if err == nil {
		list, err = list.Store.Stat(ctx, list.Path)
	}
	if err != nil {
		return nil, store.About(store.Web{}.Show(t.snapshot.ManifestList), err)
	}
	manifests, err := readAvro[manifest](ctx, list, "the manifest list")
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

func (t *Table) filesOf(ctx context.Context, m manifest, keep func(*dataFile) bool) (files []*liveFile, _ error) {
	const deleted = 2
	o, err := t.object(m.Path, m.Length)
	if err != nil {
		return nil, err
	}
	entries, err := readAvro[manifestEntry](ctx, o, "the manifest")
	for _, e := range entries {
		switch {
		case e.Status == deleted || e.File.Content == rows && !keep(&e.File):
			continue
		case strings.EqualFold(e.File.Format, "puffin"):
			return nil, errcode.NotImplemented.Errorf("the table has deletion vectors, which are not supported")
		case !strings.EqualFold(e.File.Format, "parquet"):
			return nil, errcode.NotImplemented.Errorf("the table has files in %.20s, and only Parquet is supported", e.File.Format)
		case e.File.Content < rows || e.File.Content > equalityDeletes:
			return nil, store.About(o, damaged("the manifest", "a file holds neither rows nor deletes"))
		case e.Sequence == nil:
			e.Sequence = &m.Sequence
		}
		e.File.Lower, e.File.Upper = nil, nil
		files = append(files, &liveFile{e.File, m.Spec, *e.Sequence})
	}
	return files, err
}

// extremes returns bounds on the values of a field as two rows, or nil.
func (f *dataFile) extremes(id int, t *types.Type) column.Flat {
	var ends [2][]byte
	for side, bounds := range [][]bound{f.Lower, f.Upper} {
		i := slices.IndexFunc(bounds, func(b bound) bool { return b.ID == id })
		if i < 0 {
			return nil
		}
		ends[side] = bounds[i].Value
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
