// Package dictionary looks up attributes by key, in rows that it loads whole or caches as they are asked for.
//
// It knows no SQL: rows come from a Source. A Dictionary is safe for concurrent use.
package dictionary

import (
	"context"
	"sync"
	"time"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/memory"
	"searchd/sql/blocks"
)

// Definition says what a dictionary holds, and how.
type Definition struct {
	Keys, Attributes []types.Field
	Defaults         column.Block // one row of attributes, for keys that are missing
	Layout           Layout
	Lifetime         time.Duration // 0 is for ever
	Source           Source
	Memory           *memory.Pool // is charged for the contents until they are replaced, or until Close
}

// Columns returns the keys and then the attributes.
func (d *Definition) Columns() []types.Field {
	return append(d.Keys[:len(d.Keys):len(d.Keys)], d.Attributes...)
}

// Source returns the Columns of the rows that have the given keys, or of all rows if keys is nil.
type Source func(ctx context.Context, keys *column.Block) (column.Block, error)

// Found answers a lookup. Row 0 of Values is the defaults, and Rows has the row of each key.
type Found struct {
	Values column.Block
	Rows   []uint32
}

// Contents is a dictionary from one load to the next.
type Contents interface {
	// Find takes flat columns of the types of the keys.
	Find(ctx context.Context, keys column.Block) (Found, error)
	size() (elements, bytes int)
	// release gives the memory back to the pool. Statements that hold the contents may go on using them.
	release()
}

// Status is how the loads of a dictionary went.
type Status struct {
	Loaded          time.Time // zero if never
	Failure         error     // of the last load
	Elements, Bytes int
}

// Dictionary loads its contents on first use, and again on the first use after their lifetime.
type Dictionary struct {
	Definition
	loading chan struct{} // holds a value during a load

	mu            sync.Mutex
	contents      Contents
	tried, loaded time.Time
	failure       error
	closed        bool
}

// New loads nothing yet.
func New(d Definition) *Dictionary {
	return &Dictionary{Definition: d, loading: make(chan struct{}, 1)}
}

// Contents returns what to look keys up in. While a reload runs, or if it fails, that is the old contents.
// A caller that is itself loading a dictionary must not wait for another's load, which may be waiting for it.
func (d *Dictionary) Contents(ctx context.Context, mayWait bool) (Contents, error) {
	contents, stale := d.current()
	if !stale {
		return contents, nil
	}
	select {
	case d.loading <- struct{}{}:
		defer func() { <-d.loading }()
	default:
		if contents != nil {
			return contents, nil
		}
		if mayWait {
			if err := d.wait(ctx); err != nil {
				return nil, err
			}
			defer func() { <-d.loading }()
		}
	}
	var err error
	if _, stale = d.current(); stale {
		err = d.load(ctx)
	}
	if contents, _ = d.current(); contents == nil {
		return nil, err
	}
	return contents, nil
}

// Reload loads the dictionary now, or empties its cache.
func (d *Dictionary) Reload(ctx context.Context) error {
	if err := d.wait(ctx); err != nil {
		return err
	}
	defer func() { <-d.loading }()
	return d.load(ctx)
}

func (d *Dictionary) wait(ctx context.Context) error {
	select {
	case d.loading <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (d *Dictionary) current() (_ Contents, stale bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	expires := d.Lifetime > 0 && d.Layout.Cells == 0 // a cache expires key by key
	return d.contents, d.contents == nil || expires && time.Since(d.tried) >= d.Lifetime
}

func (d *Dictionary) load(ctx context.Context) error {
	newContents := loadWhole
	if d.Layout.Cells > 0 {
		newContents = newCache
	}
	contents, err := newContents(ctx, &d.Definition)
	if err != nil && ctx.Err() != nil {
		return err // which says nothing of the source
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.tried, d.failure = time.Now(), err; err != nil {
		return err
	}
	if d.closed {
		contents.release()
	} else if d.contents != nil {
		d.contents.release()
	}
	d.contents, d.loaded = contents, d.tried
	return nil
}

// Close ends the charge for the contents, and for any that a statement loads later.
func (d *Dictionary) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.closed && d.contents != nil {
		d.contents.release()
	}
	d.closed = true
}

// Status does not wait for a load.
func (d *Dictionary) Status() Status {
	d.mu.Lock()
	s, contents := Status{Loaded: d.loaded, Failure: d.failure}, d.contents
	if d.mu.Unlock(); contents != nil {
		s.Elements, s.Bytes = contents.size()
	}
	return s
}

// Rows returns the Columns of a dictionary that is loaded whole, and those of the source of a cache.
func (d *Dictionary) Rows(ctx context.Context, contents Contents) (column.Block, error) {
	if w, ok := contents.(*whole); ok {
		return w.rows(), nil
	}
	return d.Source(ctx, nil)
}

// split returns the keys and the attributes of a block of Columns.
func (d *Definition) split(rows column.Block) (keys, attributes column.Block) {
	n := len(d.Keys)
	return column.Block{Columns: rows.Columns[:n], Rows: rows.Rows}, column.Block{Columns: rows.Columns[n:], Rows: rows.Rows}
}

// afterDefaults returns the Values of a Found.
func (d *Definition) afterDefaults(attributes column.Block) column.Block {
	values := blocks.Empty(d.Attributes)
	blocks.Append(&values, d.Defaults)
	blocks.Append(&values, attributes)
	return values
}
