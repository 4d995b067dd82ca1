package iceberg

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sources/scan"
)

// maxDeleteBytes bounds the deletes of one partition, which are held in memory.
const maxDeleteBytes = 2 << 30

// deletes is the content of the delete files of one partition, or of those that apply to all.
type deletes struct {
	positions  map[string][]position // by the path of a data file
	equalities map[string]*equality  // by the columns that they compare
	bytes      int
}

type position struct{ row, sequence int64 }

// equality deletes the rows that have certain values, and are older than the delete.
type equality struct {
	places []int
	latest map[string]int64 // the sequence number of each key
	newest int64
}

// fileDeletes is what applies to one data file.
type fileDeletes struct {
	sequence   int64
	rows       []int64 // ascending
	equalities []*equality
}

// planDeletes returns a function that gives the deletes of a data file. It reads those of a partition once, when first asked.
func (t *Table) planDeletes(ctx context.Context, files []*liveFile) func(*liveFile) (fileDeletes, error) {
	const everywhere = ""
	groups := map[string][]*liveFile{}
	for _, f := range files {
		partitioned := slices.ContainsFunc(t.metadata.partitionFields(f.spec), func(p partitionField) bool { return p.Transform != "void" })
		if f.Content == equalityDeletes && !partitioned {
			groups[everywhere] = append(groups[everywhere], f)
		} else if f.Content != rows {
			groups[f.partition()] = append(groups[f.partition()], f)
		}
	}
	loaders := map[string]func() (*deletes, error){}
	for partition, group := range groups {
		loaders[partition] = sync.OnceValues(func() (*deletes, error) { return t.readDeletes(ctx, group) })
	}
	return func(f *liveFile) (own fileDeletes, _ error) {
		own.sequence = f.sequence
		for _, partition := range []string{everywhere, f.partition()} {
			if load := loaders[partition]; load != nil {
				all, err := load()
				if err != nil {
					return own, err
				}
				own.add(all, f.Path)
			}
		}
		return own, nil
	}
}

func (d *fileDeletes) add(all *deletes, path string) {
	for _, p := range all.positions[path] {
		if p.sequence >= d.sequence {
			d.rows = append(d.rows, p.row)
		}
	}
	slices.Sort(d.rows)
	for _, e := range all.equalities {
		if e.newest > d.sequence {
			d.equalities = append(d.equalities, e)
		}
	}
}

func (t *Table) readDeletes(ctx context.Context, files []*liveFile) (*deletes, error) {
	d := &deletes{positions: map[string][]position{}, equalities: map[string]*equality{}}
	pieces := scan.Files(ctx, len(files), func(i int) ([]scan.Part, error) {
		f := files[i]
		p, _, err := t.open(ctx, f)
		if err != nil {
			return nil, err
		}
		take := d.addEqualities
		if f.Content == positionDeletes {
			p.Table, p.Columns, take = []types.Field{{Name: "file_path", Type: types.String}, {Name: "pos", Type: types.Int64}}, []int{0, 1}, d.addPositions
		} else if p.Columns, err = t.placesOf(f.EqualityIDs); err != nil {
			return nil, err
		}
		p.Finish = func(block column.Block, _ int64) (column.Block, error) {
			if take(block, p.Columns, f.sequence); d.bytes > maxDeleteBytes {
				return block, errcode.LimitExceeded.Errorf("the deletes of one partition take more than %d GiB; compact the table", maxDeleteBytes>>30)
			}
			return block, nil
		}
		return p.Parts(ctx)
	})
	for piece, err := range pieces {
		if err == nil {
			err = piece(func(column.Block) error { return nil })
		}
		if err != nil {
			return nil, err
		}
	}
	return d, nil
}

func (t *Table) placesOf(ids []int) (places []int, _ error) {
	for _, id := range ids {
		places = append(places, slices.Index(t.ids, id))
	}
	if len(places) == 0 || slices.Contains(places, -1) {
		return nil, errcode.NotImplemented.Errorf("a delete file compares the fields %v, and only top-level ones are supported", ids)
	}
	return places, nil
}

func (d *deletes) addPositions(block column.Block, _ []int, sequence int64) {
	paths := column.Flatten(block.Columns[0]).(*column.Strings)
	for i, row := range column.Values[int64](block.Columns[1]) {
		path := string(paths.At(i))
		d.positions[path] = append(d.positions[path], position{row, sequence})
	}
	d.bytes += 16 * block.Rows
}

func (d *deletes) addEqualities(block column.Block, places []int, sequence int64) {
	const entryBytes = 48
	e := d.equalities[fmt.Sprint(places)]
	if e == nil {
		e = &equality{places: places, latest: map[string]int64{}}
		d.equalities[fmt.Sprint(places)] = e
	}
	keys := column.Keys(block.Columns, block.Rows)
	for row := range block.Rows {
		e.latest[string(keys.At(row))] = max(e.latest[string(keys.At(row))], sequence)
	}
	e.newest, d.bytes = max(e.newest, sequence), d.bytes+len(keys.Data)+entryBytes*block.Rows
}

// withCompared returns the places of some columns, followed by those of the others that the deletes need.
func (d *fileDeletes) withCompared(places []int) []int {
	places = slices.Clip(places)
	for _, e := range d.equalities {
		for _, place := range e.places {
			if !slices.Contains(places, place) {
				places = append(places, place)
			}
		}
	}
	return places
}

// live returns the rows that are not deleted, of a block that starts at a row of the file. It may return nil for all.
func (d *fileDeletes) live(block column.Block, places []int, first int64) []uint32 {
	from, _ := slices.BinarySearch(d.rows, first)
	to, _ := slices.BinarySearch(d.rows, first+int64(block.Rows))
	if from == to && len(d.equalities) == 0 {
		return nil
	}
	deleted := make([]uint8, block.Rows)
	for _, row := range d.rows[from:to] {
		deleted[row-first] = 1
	}
	for _, e := range d.equalities {
		compared := make([]column.Column, len(e.places))
		for i, place := range e.places {
			compared[i] = block.Columns[slices.Index(places, place)]
		}
		keys := column.Keys(compared, block.Rows)
		for row := range deleted {
			if e.latest[string(keys.At(row))] > d.sequence {
				deleted[row] = 1
			}
		}
	}
	return append([]uint32{}, column.RowsWith(deleted, 0)...)
}
