package dictionary

import (
	"context"
	"math"
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/internal/errcode"
	"searchd/internal/memory"
)

// whole holds all the rows of a source, and one of three indexes from a key to its row of values.
// Of rows with the same key, the first counts.
type whole struct {
	keys, values column.Block
	memory       *memory.Pool

	array    []uint32
	integers map[uint64]uint32
	encoded  map[string]uint32
}

func loadWhole(ctx context.Context, d *Definition) (Contents, error) {
	rows, err := d.Source(ctx, nil)
	if err != nil {
		return nil, err
	}
	if rows.Rows >= math.MaxUint32 {
		return nil, errcode.TooManyRows.Errorf("a dictionary holds fewer than 2^32 rows")
	}
	keys, _ := d.split(rows)
	w := &whole{memory: d.Memory}
	var kept []uint32
	keep := func(row int) uint32 {
		kept = append(kept, uint32(row))
		return uint32(len(kept))
	}
	switch {
	case d.Layout.MaxFlatKey > 0:
		for row, key := range convert.Bits(keys.Columns[0]) {
			if key >= d.Layout.MaxFlatKey {
				return nil, errcode.ArgumentOutOfBound.Errorf("the keys of a FLAT dictionary must be from 0 to %d, and one is %d; use HASHED", d.Layout.MaxFlatKey-1, int64(key))
			}
			if w.array = append(w.array, make([]uint32, max(0, int(key)+1-len(w.array)))...); w.array[key] == 0 {
				w.array[key] = keep(row)
			}
		}
	case isSimple(d.Keys):
		w.integers = make(map[uint64]uint32, rows.Rows)
		for row, key := range convert.Bits(keys.Columns[0]) {
			if w.integers[key] == 0 {
				w.integers[key] = keep(row)
			}
		}
	default:
		w.encoded = make(map[string]uint32, rows.Rows)
		encoded := column.Keys(keys.Columns, keys.Rows)
		for row := range keys.Rows {
			if key := encoded.At(row); w.encoded[string(key)] == 0 {
				w.encoded[string(key)] = keep(row)
			}
		}
	}
	if len(kept) < rows.Rows {
		rows = rows.Take(kept)
	}
	keys, attributes := d.split(rows)
	w.keys, w.values = keys.Clone(), d.afterDefaults(attributes)
	_, bytes := w.size()
	if err := w.memory.Take(int64(bytes)); err != nil {
		w.release()
		return nil, err
	}
	return w, nil
}

func (w *whole) release() {
	_, bytes := w.size()
	w.memory.Give(int64(bytes))
}

func (w *whole) Find(_ context.Context, keys column.Block) (Found, error) {
	rows := make([]uint32, keys.Rows)
	switch {
	case w.encoded != nil:
		encoded := column.Keys(keys.Columns, keys.Rows)
		for i := range rows {
			rows[i] = w.encoded[string(encoded.At(i))]
		}
	case w.integers != nil:
		for i, key := range convert.Bits(keys.Columns[0]) {
			rows[i] = w.integers[key]
		}
	default:
		for i, key := range convert.Bits(keys.Columns[0]) {
			if key < uint64(len(w.array)) {
				rows[i] = w.array[key]
			}
		}
	}
	return Found{w.values, rows}, nil
}

func (w *whole) size() (elements, bytes int) {
	return w.keys.Rows, w.keys.Size() + w.values.Size() + 4*len(w.array) + 16*len(w.integers) + 32*len(w.encoded)
}

func (w *whole) rows() column.Block {
	return column.Block{Columns: slices.Concat(w.keys.Columns, w.values.Slice(1, w.values.Rows).Columns), Rows: w.keys.Rows}
}
