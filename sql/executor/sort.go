package executor

import (
	"cmp"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sort"

	"searchd/engine/column"
	"searchd/internal/lists"
	"searchd/sql/plan"
)

// ordering is the sort keys of a node's blocks.
type ordering struct {
	selection
	directions []column.SortKey
}

func newOrdering(columns []plan.Column, keys []plan.SortKey) (ordering, error) {
	selected, err := selectColumns(columns, lists.Map(keys, func(k plan.SortKey) plan.ID { return k.ID }))
	return ordering{selected, lists.Map(keys, func(k plan.SortKey) column.SortKey { return k.SortKey })}, err
}

// compare returns the comparator of two blocks of keys.
func (o ordering) compare(a, b column.Block) column.Comparator {
	return column.CompareAll(a.Columns, b.Columns, o.directions)
}

// stable breaks the ties of compare by row number.
func stable(compare column.Comparator) func(a, b uint32) int {
	return func(a, b uint32) int {
		if order := compare(int(a), int(b)); order != 0 {
			return order
		}
		return cmp.Compare(a, b)
	}
}

// sortBytesPerRow is what sorting needs beside the rows themselves.
const sortBytesPerRow = 12

func (e *Execution) sort(n *plan.Sort, next consumer) error {
	if sorted, err := e.inOrderAlready(n); err != nil {
		return err
	} else if sorted {
		return e.feed(n.Input, next)
	}
	order, err := newOrdering(n.Outputs(), n.Keys)
	if err != nil {
		return err
	}
	memory := e.newAccount()
	defer memory.release()
	s := &sorter{e: e, order: order, types: typesOf(n.Outputs()), memory: memory}
	defer func() { s.file.close() }()
	if !n.WithTies {
		s.top = n.Top
	}
	if n.Top > 0 && n.Top <= maxTop && len(n.Keys) > 0 {
		s.blocks = make([]column.Block, 1)
		s.blocks[0], err = e.gatherTop(n, order, memory)
	} else {
		s.threshold = e.spillThreshold(e.settings.MaxBytesBeforeExternalSort, n.Input)
		flat := func(_ *task, b column.Block, push pusher) error { return push(flatten(b)) }
		err = e.feed(n.Input, pipe(flat, e.oneByOne(s.add)))
	}
	if err != nil {
		return err
	}
	if s.file != nil {
		if err := s.spill(); err != nil {
			return err
		}
		return next(s.merged())
	}
	all, rows, err := s.sorted()
	if err != nil {
		return err
	}
	return next(rowStream(len(rows), e.rowsThatFit(all.Rows, all.Size()), func(from, to int) (column.Block, error) {
		return all.Take(rows[from:to]), nil
	}))
}

// maxTop is the most rows that are kept as the best so far. For more it is faster to sort all, which can use the disk.
const maxTop = 1 << 16

const (
	blocksPerBucket  = 2
	maxBuckets       = 256
	samplesPerBucket = 16
)

// sortRows returns the rows of keys in order. Many rows are first dealt into buckets between sampled
// bounds, which are then sorted apart. If top is not 0, rows after that many may be left out.
func (e *Execution) sortRows(order ordering, keys column.Block, top uint64) ([]uint32, error) {
	buckets := min(keys.Rows/(blocksPerBucket*e.blockRows()), maxBuckets)
	if buckets < 2 || len(keys.Columns) == 0 {
		return column.SortedRows(keys.Columns, order.directions, keys.Rows), nil
	}
	compare := stable(order.compare(keys, keys))
	bounds := sampleBounds(keys.Rows, buckets, compare)
	// Comparing is slow, so the ranks of the first key settle what they can.
	boundRanks := column.Ranks(keys.Columns[0].Take(bounds), order.directions[0])
	dealt := make([][][]uint32, buckets) // by run of input, then by bucket
	err := e.spread(keys.Rows, buckets, func(run int) error {
		own := make([][]uint32, buckets)
		from, to := keys.Rows*run/buckets, keys.Rows*(run+1)/buckets
		for i, rank := range column.Ranks(keys.Columns[0].Slice(from, to), order.directions[0]) {
			row, bucket := uint32(from+i), countBelow(boundRanks, rank)
			if tied := boundRanks[bucket:]; len(tied) > 0 && tied[0] == rank {
				bucket += sort.Search(len(tied), func(i int) bool { return tied[i] > rank || compare(row, bounds[bucket+i]) < 0 })
			}
			own[bucket] = append(own[bucket], row)
		}
		dealt[run] = own
		return nil
	})
	if err != nil {
		return nil, err
	}
	if top > 0 {
		buckets = bucketsHolding(top, dealt)
	}
	sorted := make([][]uint32, buckets)
	err = e.spread(keys.Rows, buckets, func(bucket int) error {
		rows := slices.Concat(lists.Map(dealt, func(own [][]uint32) []uint32 { return own[bucket] })...)
		sorted[bucket] = column.SortedRows(keys.Take(rows).Columns, order.directions, len(rows))
		for i, place := range sorted[bucket] {
			sorted[bucket][i] = rows[place]
		}
		return nil
	})
	return slices.Concat(sorted...), err
}

// bucketsHolding returns how many buckets it takes to hold the first rows.
func bucketsHolding(rows uint64, dealt [][][]uint32) (buckets int) {
	for held := uint64(0); held < rows && buckets < len(dealt); buckets++ {
		for _, own := range dealt {
			held += uint64(len(own[buckets]))
		}
	}
	return buckets
}

// countBelow is a binary search without a branch to mispredict.
func countBelow(sorted []uint64, rank uint64) int {
	count := 0
	for n := len(sorted); n > 0; n /= 2 {
		_, below := bits.Sub64(sorted[count+n/2], rank, 0)
		count += (n + 1) / 2 & -int(below)
	}
	return count
}

// sampleBounds returns the rows that divide all of them into buckets of about one size.
func sampleBounds(rows, buckets int, compare func(a, b uint32) int) []uint32 {
	samples := make([]uint32, buckets*samplesPerBucket)
	for i := range samples {
		samples[i] = rand.Uint32N(uint32(rows))
	}
	slices.SortFunc(samples, compare)
	bounds := make([]uint32, buckets-1)
	for i := range bounds {
		bounds[i] = samples[(i+1)*samplesPerBucket]
	}
	return bounds
}
