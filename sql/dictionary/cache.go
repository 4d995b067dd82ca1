package dictionary

import (
	"bytes"
	"context"
	"sync"
	"time"

	"searchd/engine/column"
	"searchd/internal/memory"
	"searchd/loaders"
	"searchd/sql/blocks"
)

// cellFormat is how a cache keeps a row of attributes.
const cellFormat = "RowBinary"

// cache remembers the source's answers, those for missing keys too, and forgets the oldest first.
type cache struct {
	*Definition

	mu    sync.RWMutex
	cells map[string]*cell
	queue []*cell // oldest first, with some that cells has replaced
	bytes int     // in memory
	file  *ring   // nil if the values are in memory

	memory *memory.Pool // nil once it is released
}

type cell struct {
	key    string
	stored time.Time
	size   int // 0 if the source lacks the key
	value  []byte
	at     int64 // in the file
}

func newCache(_ context.Context, d *Definition) (_ Contents, err error) {
	c := &cache{Definition: d, cells: map[string]*cell{}, memory: d.Memory}
	if d.Layout.FileBytes > 0 {
		c.file, err = newRing(d.Layout)
	}
	return c, err
}

func (c *cache) Find(ctx context.Context, keys column.Block) (Found, error) {
	encoded := column.Keys(keys.Columns, keys.Rows)
	rowOf := map[string]uint32{}
	values, misses, err := c.recall(encoded, rowOf)
	if err != nil {
		return Found{}, err
	}
	if len(misses) > 0 {
		if err := c.fetch(ctx, keys.Take(misses), &values, rowOf); err != nil {
			return Found{}, err
		}
	}
	rows := make([]uint32, keys.Rows)
	for i := range rows {
		rows[i] = rowOf[string(encoded.At(i))]
	}
	return Found{values, rows}, nil
}

// recall returns the values that the cache has, whose rows it notes, and the first place of each key that it lacks.
func (c *cache) recall(keys *column.Strings, rowOf map[string]uint32) (values column.Block, misses []uint32, err error) {
	var data []byte
	hits, now := uint32(0), time.Now()
	c.mu.RLock()
	defer c.mu.RUnlock()
	for i := 0; i < keys.Len() && err == nil; i++ {
		if _, seen := rowOf[string(keys.At(i))]; seen {
			continue
		}
		switch found := c.cells[string(keys.At(i))]; {
		case found == nil || c.Lifetime > 0 && now.Sub(found.stored) >= c.Lifetime:
			rowOf[string(keys.At(i))], misses = 0, append(misses, uint32(i))
		case found.size > 0:
			hits++
			if rowOf[found.key] = hits; c.file != nil {
				data, err = c.file.appendRead(data, found.at, found.size)
			} else {
				data = append(data, found.value...)
			}
		}
	}
	if err != nil {
		return values, nil, err
	}
	attributes, err := blocks.Read(cellFormat, data, loaders.ReadOptions{Columns: c.Attributes})
	return c.afterDefaults(attributes), misses, err
}

// fetch asks the source for distinct keys, adds its answers to values, and remembers them.
func (c *cache) fetch(ctx context.Context, keys column.Block, values *column.Block, rowOf map[string]uint32) error {
	now := time.Now()
	rows, err := c.Source(ctx, &keys)
	if err != nil {
		return err
	}
	answered, attributes := c.split(rows)
	encoded, first := column.Keys(answered.Columns, rows.Rows), values.Rows
	for row := rows.Rows - 1; row >= 0; row-- { // so that the first of a key counts
		rowOf[string(encoded.At(row))] = uint32(first + row)
	}
	blocks.Append(values, attributes)

	var buffer bytes.Buffer
	writer, err := loaders.NewWriter(cellFormat, &buffer, c.Attributes, loaders.WriteOptions{})
	if err != nil {
		return err
	}
	asked := column.Keys(keys.Columns, keys.Rows)
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := max(0, keys.Rows-c.Layout.Cells); i < keys.Rows && err == nil; i++ {
		key := string(asked.At(i))
		if buffer.Reset(); rowOf[key] > 0 {
			err = writer.Write(values.Slice(int(rowOf[key]), int(rowOf[key])+1))
		}
		if err == nil {
			err = c.remember(&cell{key: key, stored: now, size: buffer.Len()}, buffer.Bytes())
		}
	}
	return err
}

func (c *cache) remember(fresh *cell, value []byte) error {
	if c.file == nil {
		fresh.value = bytes.Clone(value)
	} else if fresh.at = c.file.place(len(value)); fresh.at < 0 {
		return nil
	}
	for len(c.queue) > 0 && (c.isFull() || c.file != nil && c.file.overwrites(fresh.at, len(value), c.queue[0].at)) {
		oldest := c.queue[0]
		if c.queue[0], c.queue = nil, c.queue[1:]; c.cells[oldest.key] == oldest {
			delete(c.cells, oldest.key)
		}
		c.bytes -= oldest.bytes()
		c.memory.Give(int64(oldest.bytes()))
	}
	if c.file != nil {
		if err := c.file.write(fresh.at, value); err != nil {
			return err
		}
	}
	if c.memory.Take(int64(fresh.bytes())) != nil {
		c.memory.Give(int64(fresh.bytes()))
		return nil //nolint:nilerr // the key is fetched again when it is next asked for
	}
	c.cells[fresh.key], c.queue, c.bytes = fresh, append(c.queue, fresh), c.bytes+fresh.bytes()
	return nil
}

// isFull also keeps a cache to a share of the server's memory, or it would grow until no query could run.
func (c *cache) isFull() bool {
	share := c.Memory.Limit() / 4
	return len(c.queue) >= c.Layout.Cells || share > 0 && int64(c.bytes) >= share
}

func (c *cell) bytes() int {
	const overhead = 112 // the cell, and its places in the map and the queue
	return overhead + len(c.key) + len(c.value)
}

func (c *cache) size() (elements, bytes int) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return len(c.cells), c.bytes
}

func (c *cache) release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.memory.Give(int64(c.bytes))
	c.memory = nil
}
