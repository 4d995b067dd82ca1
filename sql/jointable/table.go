// Package jointable finds the rows of a join's built side by key.
//
// All workers build one Table and all probe it, without locks. It refers to rows by number and holds no
// pointers. Integer keys that lie close together need no hashing: a bitmap of them gives each its
// rank, so keys that arrive in order are looked up in order. Other keys go into an open-addressed
// table of 8-byte slots. Floats compare by their bits.
package jointable

import (
	"math"
	"slices"
	"sync/atomic"

	"searchd/engine/column"
	"searchd/internal/lists"
)

// None stands for no row.
const None = math.MaxUint32

const chunkRows = 1 << 14

// Workers runs the tasks of a build and accounts for its memory.
type Workers struct {
	Count int
	// Spread calls do for the tasks 0 to tasks-1, on up to Count goroutines.
	Spread func(tasks int, do func(task int)) error
	// Charge is told of bytes before they are allocated. Its error ends the build.
	Charge func(bytes int) error
}

func (w Workers) eachChunk(rows int, do func(from, to int)) error {
	return w.Spread((rows+chunkRows-1)/chunkRows, func(chunk int) { do(chunk*chunkRows, min((chunk+1)*chunkRows, rows)) })
}

// Table is safe for concurrent use.
type Table struct {
	nullSafe []int
	packing  *packing // nil if keys are compared as text

	// One of these gives each distinct key a number, its group.
	ranked *ranked
	hashed *hashed

	firsts []uint32 // by group; nil if that is the row
	next   []uint32 // by row; nil if no key repeats
}

// Build indexes a flat block of fewer than None rows. A NULL matches nothing, but in the columns that
// nullSafe lists.
func Build(nullSafe []int, keys column.Block, w Workers) (*Table, error) {
	t := &Table{nullSafe: nullSafe}
	values, nulls := t.splitNulls(keys)
	if err := w.Charge(4 * keys.Rows); err != nil {
		return nil, err
	}
	groups := make([]uint32, keys.Rows)
	count, err := t.group(values, nulls, groups, w)
	if err != nil {
		return nil, err
	}
	return t, t.chain(groups, count, w)
}

// group sets the group of each row, or None, and returns a number that is above them all.
func (t *Table) group(keys column.Block, nulls []uint8, groups []uint32, w Workers) (count int, err error) {
	if t.packing = newPacking(keys); t.packing != nil && isDense(t.packing.span, keys.Rows) {
		t.ranked, count, err = rank(t.packing, keys, nulls, groups, w)
		return count, err
	}
	t.hashed, err = hash(t.packing, keys, nulls, groups, w)
	return keys.Rows, err
}

// chain links the rows of each group in order.
func (t *Table) chain(groups []uint32, count int, w Workers) error {
	var shuffled atomic.Bool
	err := w.eachChunk(len(groups), func(from, to int) {
		for row := from; row < to; row++ {
			if groups[row] != uint32(row) {
				shuffled.Store(true)
				return
			}
		}
	})
	if err != nil || !shuffled.Load() {
		return err
	}
	if err := w.Charge(4 * (count + len(groups))); err != nil {
		return err
	}
	firsts, next := slices.Repeat([]uint32{None}, count), make([]uint32, len(groups))
	var repeats atomic.Bool
	// Each task reads every row and links its own groups, so that none waits for another.
	tasks := min(w.Count, 1+count/(8*chunkRows))
	err = w.Spread(tasks, func(task int) {
		least := count * task / tasks
		own, linked := firsts[least:count*(task+1)/tasks], uint32(None)
		for row, group := range slices.Backward(groups) {
			if at := group - uint32(least); at < uint32(len(own)) {
				linked &= own[at]
				next[row], own[at] = own[at], uint32(row)
			}
		}
		if linked != None {
			repeats.Store(true)
		}
	})
	if t.firsts = firsts; repeats.Load() {
		t.next = next
	}
	return err
}

// splitNulls returns keys without the NULLs that match nothing, and flags the rows that had one.
func (t *Table) splitNulls(keys column.Block) (values column.Block, nulls []uint8) {
	values = column.Block{Columns: slices.Clone(keys.Columns), Rows: keys.Rows}
	for i, key := range keys.Columns {
		if !slices.Contains(t.nullSafe, i) {
			var own []uint8
			values.Columns[i], own = column.SplitNulls(key)
			nulls = column.EitherNull(nulls, own)
		}
	}
	return values, nulls
}

// Unique reports whether no two rows have one key.
func (t *Table) Unique() bool { return t.next == nil }

// After returns the next row with the key of one that was found, or None.
func (t *Table) After(row uint32) uint32 {
	if t.next == nil {
		return None
	}
	return t.next[row]
}

// AppendChain appends a row that was found and those after it, until there are most. It also returns the next, or None.
func (t *Table) AppendChain(rows []uint32, row uint32, most int) ([]uint32, uint32) {
	for ; row != None && len(rows) < most; row = t.After(row) {
		// Rows of one key often lie together, and a branch on that does not wait for each link to load.
		for rows = append(rows, row); len(rows) < most && t.After(row) == row+1; rows = append(rows, row) {
			row++
		}
	}
	return rows, row
}

// Finder is the scratch memory of one goroutine that searches a Table. The zero value is ready.
type Finder struct {
	words, hashes []uint64
	rows          []uint32
}

// Find returns the first row of t that has each of keys, or None. It is valid until the next call.
func (f *Finder) Find(t *Table, keys column.Block) []uint32 {
	if distinct, indexes := dictionaryOf(keys); indexes != nil {
		found := slices.Clone(f.Find(t, distinct))
		f.rows = lists.Resize(f.rows, keys.Rows)
		for row, index := range indexes {
			f.rows[row] = found[index]
		}
		return f.rows
	}
	values, nulls := t.splitNulls(keys)
	f.rows = lists.Resize(f.rows, keys.Rows)
	batch := t.packing.encode(values, &f.words)
	if t.ranked != nil {
		t.ranked.find(batch.words, f.rows)
	} else {
		f.hashes = batch.hashes(f.hashes)
		t.hashed.find(batch, f.hashes, f.rows)
	}
	if firsts := t.firsts; len(firsts) > 0 {
		for row, group := range f.rows {
			// None is the only group with all bits set, and stays so.
			f.rows[row] = firsts[min(group, uint32(len(firsts)-1))] | -uint32((uint64(group)+1)>>32)
		}
	}
	for row, null := range nulls {
		f.rows[row] |= -uint32(null)
	}
	return f.rows
}

// dictionaryOf returns the values and indexes of a lone key column, if it has far fewer values than rows.
func dictionaryOf(keys column.Block) (distinct column.Block, indexes []uint32) {
	if len(keys.Columns) == 1 {
		if c, ok := keys.Columns[0].(*column.Indexed); ok && 2*c.Values.Len() < keys.Rows {
			return column.Block{Columns: []column.Column{c.Values}, Rows: c.Values.Len()}, c.Indexes
		}
	}
	return distinct, nil
}
