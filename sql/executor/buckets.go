package executor

import (
	"cmp"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"searchd/engine/column"
	"searchd/sql/plan"
)

const bucketCount = 32

// buckets holds rows on disk, dealt by the hash of their keys. It is safe for concurrent use.
type buckets struct {
	e       *Execution
	columns []plan.Column
	keys    selection
	deals   int // before this one

	mutex  sync.Mutex
	file   *spillFile // nil until rows are added
	pieces [bucketCount][]spilledPiece
}

type spilledPiece struct {
	spilled
	position int64
}

func (e *Execution) newBuckets(columns []plan.Column, keys selection, deals int) *buckets {
	return &buckets{e: e, columns: columns, keys: keys, deals: deals}
}

func (d *buckets) used() bool { return d.file != nil }

func (d *buckets) close() { d.file.close() }

func (d *buckets) open() (err error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.file == nil {
		d.file, err = d.e.newSpillFile(typesOf(d.columns))
	}
	return err
}

// addAll is a consumer.
func (d *buckets) addAll(s stream) error {
	return d.e.driveBorrowing(s, func(t *task, b column.Block) error { return d.add(piece{b, t.position}) })
}

func (d *buckets) add(p piece) error {
	if err := d.open(); err != nil {
		return err
	}
	var dealt [bucketCount][]uint32
	keys := column.Keys(d.keys.of(p.Block).Columns, p.Rows)
	for row := range p.Rows {
		bucket := xxh3.HashSeed(keys.At(row), uint64(d.deals)) % bucketCount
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
		d.pieces[bucket] = append(d.pieces[bucket], spilledPiece{place, p.position})
		d.mutex.Unlock()
	}
	return nil
}

// bucket returns what offers the rows of one bucket, in the order of the input.
func (d *buckets) bucket(number int) func(consumer) error {
	pieces := d.pieces[number]
	slices.SortStableFunc(pieces, func(a, b spilledPiece) int { return cmp.Compare(a.position, b.position) })
	return func(next consumer) error {
		return next(rowStream(len(pieces), 1, func(from, _ int) (column.Block, error) { return d.file.read(pieces[from].spilled) }))
	}
}
