package hnsw

import (
	"context"
	"io"
	"math/rand/v2"
	"slices"

	"searchd/internal/bitmap"
	"searchd/internal/parallel"
	"searchd/quant"
)

// Build writes the graph of codes, which are those of quant.GraphCodec. If the rows came from a merge,
// earlier may hold the graphs of its inputs. The result does not depend on the number of threads.
func Build(ctx context.Context, dst io.Writer, codes *quant.CascadeCodes, o Options, earlier []Earlier, threads int) error {
	b := newBuilder(codes, o, threads)
	order := b.adopt(earlier)
	random := rand.New(rand.NewPCG(uint64(b.rows()), 0))
	waiting := order[b.linked:]
	random.Shuffle(len(waiting), func(i, j int) { waiting[i], waiting[j] = waiting[j], waiting[i] })

	queries := sampleQueries(b.rows())
	held := holdBack(waiting, queries, b.rows()/rowsPerQuery)

	// Rows are linked in random order, so the graph at any moment is a layer over a sample of them.
	for _, size := range layerSizes(b.linked, b.rows()) {
		if size == b.rows() && len(b.layers) > 0 {
			if err := b.measureWithout(ctx, order, held, queries); err != nil {
				return err
			}
		}
		if err := b.growTo(ctx, order, size); err != nil {
			return err
		}
		b.keepLayer(order[:size])
	}
	return b.write(dst)
}

// growingPitch is the links that a row has room for during a build.
func (o Options) growingPitch() int { return o.Degree + o.Degree/2 }

// BuildBytes returns about the most memory that Build holds.
func (o Options) BuildBytes(rows int) int {
	const otherWords = 4 // a row's count of links, and its place in a few lists
	return 4 * rows * (o.growingPitch() + otherWords)
}

// holdBack moves up to most of the queries, which are ascending, to the end of the rows. It returns how many.
func holdBack(rows, queries []uint32, most int) (held int) {
	for i := len(rows) - 1; i >= 0 && held < most; i-- {
		if _, isQuery := slices.BinarySearch(queries, rows[i]); isQuery {
			held++
			rows[i], rows[len(rows)-held] = rows[len(rows)-held], rows[i]
		}
	}
	return held
}

// measureWithout links all rows but the last few, and measures recall on the graph as it then stands.
func (b *builder) measureWithout(ctx context.Context, order []uint32, held int, queries []uint32) error {
	if err := b.growTo(ctx, order, len(order)-held); err != nil {
		return err
	}
	linked := bitmap.New(b.rows())
	for _, row := range order[:b.linked] {
		linked.Add(row)
	}
	trial := &Graph{options: b.options, codes: b.codes, layers: append(slices.Clip(b.layers), b.growing)}
	err := trial.measure(ctx, queries, linked, len(b.linkers))
	b.recall = trial.recall
	return err
}

// layerSizes returns the rows of each layer that is still to be made.
func layerSizes(linked, rows int) (sizes []int) {
	const thinning = 64
	for size := rows; size > 1 && linked == 0; size /= thinning {
		sizes = append(sizes, size)
	}
	if linked == 0 {
		sizes = append(sizes, 1)
	}
	slices.Reverse(sizes)
	if len(sizes) < 2 {
		sizes = append(sizes, rows)
	}
	return sizes
}

type builder struct {
	*Graph
	// growing has room for more links than the degree, so that a row's links are seldom chosen anew.
	growing layer
	counts  []uint16
	linked  int // how many rows are in it
	linkers []*linker
}

func newBuilder(codes *quant.CascadeCodes, o Options, threads int) *builder {
	b := &builder{Graph: &Graph{options: o, codes: codes}}
	b.growing.pitch = o.growingPitch()
	b.growing.links, b.counts = make([]uint32, b.rows()*b.growing.pitch), make([]uint16, b.rows())
	for row := range uint32(b.rows()) {
		b.setLinks(row, nil)
	}
	for range threads {
		b.linkers = append(b.linkers, &linker{builder: b, ranker: codes.NewRanker(o.Metric)})
	}
	return b
}

func (b *builder) links(row uint32) []uint32 { return b.growing.linksOf(row)[:b.counts[row]] }

func (b *builder) setLinks(row uint32, links []uint32) {
	all := b.growing.linksOf(row)
	b.counts[row] = uint16(copy(all, links))
	for i := len(links); i < len(all); i++ {
		all[i] = row
	}
}

// each calls do for every row, in parallel.
func (b *builder) each(ctx context.Context, rows []uint32, do func(l *linker, row uint32)) error {
	const taskRows = 32
	return parallel.For(ctx, len(b.linkers), (len(rows)+taskRows-1)/taskRows, func(worker, task int) error {
		for _, row := range rows[task*taskRows : min((task+1)*taskRows, len(rows))] {
			do(b.linkers[worker], row)
		}
		return nil
	})
}

// growTo links rows in batches, which need no locks: first every new row finds its links in the graph as it
// stands, and then each thread adds the links back from its own share of the old rows. At the end no row
// has more links than the degree.
func (b *builder) growTo(ctx context.Context, order []uint32, size int) error {
	const batchShare, maxBatch = 64, 4096 // rows of one batch cannot find each other, so it is kept small
	for b.linked = max(b.linked, 1); b.linked < size; {
		batch := order[b.linked:min(b.linked+min(b.linked/batchShare+1, maxBatch), size)]
		layers := append(slices.Clip(b.layers), b.growing)
		if err := b.each(ctx, batch, func(l *linker, row uint32) { l.link(row, layers) }); err != nil {
			return err
		}
		shares := min(len(b.linkers), len(batch))
		err := parallel.For(ctx, shares, shares, func(worker, share int) error {
			for _, row := range batch {
				for _, old := range b.links(row) {
					if int(old/64)%shares == share {
						b.linkers[worker].linkBack(old, row)
					}
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		b.linked += len(batch)
	}
	return b.each(ctx, order[:size], func(l *linker, row uint32) {
		if len(b.links(row)) > b.options.Degree {
			l.relink(row, b.links(row))
		}
	})
}

// keepLayer adds the graph as it stands to the layers.
func (b *builder) keepLayer(rows []uint32) {
	degree := b.options.Degree
	rows = slices.Sorted(slices.Values(rows))
	kept := layer{rows: rows, pitch: degree}
	if len(rows) == b.rows() && len(b.layers) > 0 {
		kept.rows, kept.links = nil, b.growing.links[:0] // the last layer closes up in place
	}
	for _, row := range rows {
		kept.links = append(kept.links, b.growing.linksOf(row)[:degree]...)
	}
	b.layers = append(b.layers, kept)
}
