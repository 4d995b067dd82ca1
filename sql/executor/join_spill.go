package executor

import (
	"cmp"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"searchd/engine/column"
	"searchd/sql/plan"
)

const (
	joinBucketCount = 32
	// maxJoinDeals is how often a join's rows are dealt. A bucket that is still too large has few keys.
	maxJoinDeals = 2
)

// joinThreshold returns the bytes past which a join deals its rows into buckets, or 0 for never.
func (e *Execution) joinThreshold(n *plan.Join, deals int) int64 {
	if len(n.LeftKeys) == 0 || len(n.Alternatives) > 0 || deals == maxJoinDeals {
		return 0
	}
	return e.spillThreshold(e.settings.MaxBytesBeforeExternalJoin, n)
}

// joinBuckets holds one side of a join on disk, dealt by the hash of its keys. It is safe for concurrent use.
type joinBuckets struct {
	e     *Execution
	side  joinSide
	keys  selection
	deals int // before this one

	mutex   sync.Mutex
	file    *spillFile // nil until rows are added
	buckets [joinBucketCount][]spilledPiece
}

type spilledPiece struct {
	spilled
	position int64
}

func (e *Execution) newBuckets(side joinSide, keys selection, deals int) *joinBuckets {
	return &joinBuckets{e: e, side: side, keys: keys, deals: deals}
}

func (d *joinBuckets) used() bool { return d.file != nil }

func (d *joinBuckets) close() { d.file.close() }

func (d *joinBuckets) open() (err error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.file == nil {
		d.file, err = d.e.newSpillFile(typesOf(d.side.columns))
	}
	return err
}

func (d *joinBuckets) add(p piece) error {
	if err := d.open(); err != nil {
		return err
	}
	var dealt [joinBucketCount][]uint32
	keys := column.Keys(d.keys.of(p.Block).Columns, p.Rows)
	for row := range p.Rows {
		bucket := xxh3.HashSeed(keys.At(row), uint64(d.deals)) % joinBucketCount
		dealt[bucket] = append(dealt[bucket], uint32(row))
	}
	for bucket, rows := range dealt {
		if len(rows) == 0 {
			continue
		}
		place, err := d.file.write(p.Take(rows))
		if err != nil {
			return err
		}
		d.mutex.Lock()
		d.buckets[bucket] = append(d.buckets[bucket], spilledPiece{place, p.position})
		d.mutex.Unlock()
	}
	return nil
}

// bucket returns the rows of one bucket, in the order of the input.
func (d *joinBuckets) bucket(number int) joinSide {
	pieces := d.buckets[number]
	slices.SortStableFunc(pieces, func(a, b spilledPiece) int { return cmp.Compare(a.position, b.position) })
	return joinSide{d.side.columns, func(next consumer) error {
		return next(rowStream(len(pieces), 1, func(from, _ int) (column.Block, error) { return d.file.read(pieces[from].spilled) }))
	}}
}

// joinBuckets deals the probing side as the built one was dealt, and joins each pair of buckets apart.
func (e *Execution) joinBuckets(n *plan.Join, j *joiner, built *joinBuckets, next consumer) error {
	probing := e.newBuckets(j.probing, j.lookups[0].probing, built.deals)
	defer probing.close()
	err := j.probing.offer(func(s stream) error {
		return e.driveBorrowing(s, func(t *task, b column.Block) error { return probing.add(piece{b, t.position}) })
	})
	for bucket := 0; bucket < joinBucketCount && err == nil; bucket++ {
		err = e.joinSides(n, probing.bucket(bucket), built.bucket(bucket), built.deals+1, next)
	}
	return err
}
