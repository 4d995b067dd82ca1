package engine

import (
	"context"
	"iter"
	"slices"

	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/engine/vfs"
	"searchd/internal/parallel"
)

// Rows are copied in batches that stay in the processor's cache.
const (
	batchBytes   = 1 << 20
	maxBatchRows = 8192
)

// batchRows returns how many of some rows, which together are that many bytes, make a batch.
func batchRows(bytes, rows int) int { return max(1, min(maxBatchRows, batchBytes*rows/max(bytes, 1))) }

// liveRowsFrom returns up to n live rows, starting at from.
func (p *PartView) liveRowsFrom(from, n int) []uint32 {
	rows := make([]uint32, 0, min(n, p.Rows()-from))
	for row := uint32(from); int(row) < p.Rows() && len(rows) < n; row++ {
		if !p.isDeleted(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (p *PartView) liveBatches(n int) iter.Seq[[]uint32] {
	return func(yield func([]uint32) bool) {
		for rows := p.liveRowsFrom(0, n); len(rows) > 0 && yield(rows); {
			rows = p.liveRowsFrom(int(rows[len(rows)-1])+1, n)
		}
	}
}

// merge is the live rows of some parts, rewritten as one.
type merge struct {
	schema  *Schema
	sources []Source
	order   []sourceRow // of each new row
	output  []PartView  // one part, or none if no row was live
}

type sourceRow struct{ source, row uint32 }

// runMerge writes the merged part, in memory if store is nil. The caller must release the output.
func (db *DB) runMerge(ctx context.Context, store vfs.Store, schema *Schema, inputs []PartView, deferred []string) (*merge, error) {
	m := &merge{schema: schema, sources: make([]Source, len(inputs))}
	for i, p := range inputs {
		m.sources[i] = Source{p, slices.Repeat([]uint32{Dropped}, p.Rows())}
	}
	err := parallel.Guard(func() error {
		if err := m.sort(ctx); err != nil || len(m.order) == 0 {
			return err
		}
		columns := append(slices.Clip(schema.stored), part.Column{ColumnRef: part.Commits()})
		id, w := db.newPartWriter(store, schema, columns)
		defer w.Abort()
		reader, err := m.write(ctx, w, columns)
		if err == nil {
			m.output = []PartView{db.newPart(id, reader, deferred)}
		}
		return err
	})
	if err != nil || len(m.output) == 0 {
		return m, err
	}
	m.noteOrigins()
	// An index that cannot be built must not keep rows from being flushed or merged.
	if err := db.buildWithPart(ctx, schema, &m.output[0], m.sources); ctx.Err() == nil {
		db.report("cannot build an index", err)
	} else {
		releaseAll(m.output)
		return nil, ctx.Err()
	}
	return m, nil
}

func (m *merge) noteOrigins() {
	out := &m.output[0]
	out.stored.commit = m.sources[0].Part.stored.commit
	for _, source := range m.sources {
		out.stored.commit = min(out.stored.commit, source.Part.stored.commit)
	}
	if out.InMemory() {
		out.stored.origins = make([]origin, len(m.order))
		for i, from := range m.order {
			out.stored.origins[i] = m.sources[from.source].Part.stored.origin(from.row)
		}
	}
}

// sort works out the order of the new rows, a window of each source at a time.
func (m *merge) sort(ctx context.Context) error {
	total := 0
	for _, source := range m.sources {
		total += source.Part.LiveRows()
	}
	m.order = make([]sourceRow, 0, total)
	next := make([]int, len(m.sources)) // each source's first row that has no place yet
	for len(m.order) < total {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := m.sortWindow(next); err != nil {
			return err
		}
	}
	return nil
}

// sortWindow places rows until some source's window runs out, since its next row might come next.
func (m *merge) sortWindow(next []int) error {
	refs := m.schema.sortRefs()
	keys := make([]column.Column, len(refs))
	for i, ref := range refs {
		keys[i] = column.New(ref.Type)
	}
	var window []sourceRow
	last := make([]uint32, len(m.sources)) // of each window that the source outlasts
	for s := range m.sources {
		p := &m.sources[s].Part
		rows := p.liveRowsFrom(next[s], maxBatchRows)
		if last[s] = Dropped; len(rows) == maxBatchRows {
			last[s] = rows[len(rows)-1]
		}
		fetched, err := p.FetchAll(refs, rows)
		if err != nil {
			return err
		}
		for i, c := range fetched {
			keys[i].(column.Flat).Append(c)
		}
		for _, row := range rows {
			window = append(window, sourceRow{uint32(s), row})
		}
	}
	for _, i := range column.SortedRows(keys, m.schema.order, len(window)) {
		from := window[i]
		m.sources[from.source].NewRows[from.row] = uint32(len(m.order))
		m.order, next[from.source] = append(m.order, from), int(from.row)+1
		if from.row == last[from.source] {
			break
		}
	}
	return nil
}

func (m *merge) write(ctx context.Context, w *part.Writer, columns []part.Column) (*part.Reader, error) {
	for i, c := range columns {
		err := m.copy(ctx, []ColumnRef{c.ColumnRef}, func(batch []column.Column) error { return w.Append(i, batch[0]) })
		if err != nil {
			return nil, err
		}
	}
	if len(m.schema.uniqueKey) > 0 {
		err := m.copy(ctx, m.schema.uniqueKey, func(batch []column.Column) error {
			w.AddKeys(part.NewKeys(batch))
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return w.Finish()
}

// copy hands emit some columns in the new order, batch by batch. A batch starts small and follows the
// size that the rows turn out to have, which their stored size does not tell.
func (m *merge) copy(ctx context.Context, refs []ColumnRef, emit func([]column.Column) error) error {
	g := gatherer{sources: m.sources, refs: refs, rows: make([][]uint32, len(m.sources)), next: make([]uint32, len(m.sources))}
	for rest, step := m.order, 64; len(rest) > 0; {
		if err := ctx.Err(); err != nil {
			return err
		}
		n := min(step, len(rest))
		batch, err := g.gather(rest[:n])
		if err != nil {
			return err
		}
		if err := emit(batch); err != nil {
			return err
		}
		rest, step = rest[n:], min(4*n, batchRows(column.Block{Columns: batch}.Size(), n))
	}
	return nil
}

// gatherer reads rows from several sources: each source's in runs, and then shuffled together.
type gatherer struct {
	sources []Source
	refs    []ColumnRef
	rows    [][]uint32 // wanted of each source
	next    []uint32   // where each source's next row lies in joined
	joined  []column.Flat
}

func (g *gatherer) gather(order []sourceRow) ([]column.Column, error) {
	var used []uint32
	for _, from := range order {
		if len(g.rows[from.source]) == 0 {
			used = append(used, from.source)
		}
		g.rows[from.source] = append(g.rows[from.source], from.row)
	}
	for _, c := range g.joined {
		c.Truncate(0)
	}
	count := 0
	for _, s := range used {
		fetched, err := g.sources[s].Part.FetchAll(g.refs, g.rows[s])
		g.next[s], count, g.rows[s] = uint32(count), count+len(g.rows[s]), g.rows[s][:0]
		if err != nil || len(used) == 1 {
			for i, c := range fetched {
				fetched[i] = column.Flatten(c)
			}
			return fetched, err
		}
		for i, c := range fetched {
			if i == len(g.joined) {
				g.joined = append(g.joined, column.New(g.refs[i].Type))
			}
			g.joined[i].Append(c)
		}
	}
	shuffle := make([]uint32, len(order))
	for i, from := range order {
		shuffle[i] = g.next[from.source]
		g.next[from.source]++
	}
	batch := make([]column.Column, len(g.joined))
	for i, c := range g.joined {
		batch[i] = c.Take(shuffle)
	}
	return batch, nil
}

// replace puts a merge's output in place of its inputs, carrying over the deletes that landed since
// it began. It reports false, and changes nothing, if the inputs are gone.
func (d *draft) replace(table *tableIdentity, m *merge) bool {
	t, err := d.find(table)
	if err != nil {
		return false
	}
	inputs := make(map[*storedPart]*Source, len(m.sources))
	for i := range m.sources {
		inputs[m.sources[i].Part.stored] = &m.sources[i]
	}
	output, found := slices.Clone(m.output), 0
	var kept []PartView
	place := 0
	for _, p := range t.Parts {
		source := inputs[p.stored]
		if source == nil {
			kept = append(kept, p)
			continue
		}
		if found++; found == 1 {
			place = len(kept)
		}
		if late := p.deletedSince(&source.Part); late != nil {
			for _, row := range late.AppendRows(nil, 0, p.Rows()) {
				output[0].mark(source.NewRows[row])
			}
		}
	}
	if found < len(m.sources) {
		return false
	}
	for i := range output {
		output[i].keepIndexes(t.Schema, everyFile)
	}
	d.edit(t).Parts = slices.Insert(kept, place, output...)
	return true
}
