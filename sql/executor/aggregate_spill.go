package executor

import (
	"errors"
	"hash/crc32"
	"slices"

	"searchd/engine/column"
	"searchd/sql/plan"
)

const (
	bucketBits = 6
	// maxDeals is how often rows are dealt into buckets. One that is still too large has few groups with large states.
	maxDeals = 2
)

var errTooManyGroups = errors.New("the groups do not fit in memory")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// dealer deals rows into buckets on disk by the hash of their keys, in the order of the input.
type dealer struct {
	*aggregation
	file    *spillFile
	shift   int // of the hash
	blocks  []column.Block
	buckets [1 << bucketBits][]spilled
}

// inBuckets reads the rows of a again, into buckets that share no group, and aggregates each apart.
func (a *aggregation) inBuckets(next consumer) (err error) {
	d := &dealer{aggregation: a, shift: bucketBits * a.deals}
	columns := a.columnsRead()
	read, err := selectColumns(a.input, each(columns, func(c plan.Column) plan.ID { return c.ID }))
	if err != nil {
		return err
	}
	if d.file, err = a.e.newSpillFile(read.types); err != nil {
		return err
	}
	defer d.file.close()
	if err = a.rows(a.e.oneByOne(func(b column.Block) error { return d.add(read.of(b)) })); err == nil {
		err = d.flush()
	}
	for _, bucket := range d.buckets {
		if err != nil {
			break
		}
		part := &aggregation{Aggregate: a.Aggregate, e: a.e, input: columns, deals: a.deals + 1, rows: func(next consumer) error {
			return next(rowStream(len(bucket), 1, func(from, _ int) (column.Block, error) { return d.file.read(bucket[from]) }))
		}}
		if part.deals < maxDeals {
			part.threshold = a.threshold
		}
		if len(bucket) > 0 {
			err = part.offer(next)
		}
	}
	return err
}

// columnsRead returns the keys, and then the other columns that are arguments.
func (a *aggregation) columnsRead() []plan.Column {
	columns := slices.Clone(a.Keys)
	for _, call := range a.Calls {
		for _, id := range call.Args {
			if plan.Position(columns, id) < 0 {
				columns = append(columns, a.input[plan.Position(a.input, id)])
			}
		}
	}
	return columns
}

func (d *dealer) add(b column.Block) error {
	d.blocks = append(d.blocks, b)
	if err := d.memory.charge(b.FlatSize()); err != nil || d.memory.held.Load() < min(d.threshold/2, maxBlockBytes<<bucketBits/4) {
		return err
	}
	return d.flush()
}

func (d *dealer) flush() error {
	defer d.memory.release()
	all, err := d.e.concat(d.file.types, d.blocks)
	if d.blocks = nil; err != nil {
		return err
	}
	var dealt [len(d.buckets)][]uint32
	keys := column.Keys(all.Columns[:len(d.Keys)], all.Rows)
	for row := range all.Rows {
		bucket := int(crc32.Checksum(keys.At(row), castagnoli)>>d.shift) % len(dealt)
		dealt[bucket] = append(dealt[bucket], uint32(row))
	}
	return d.e.spread(all.Rows, len(dealt), func(bucket int) error {
		for rows := range slices.Chunk(dealt[bucket], maxBlockRows) {
			place, err := d.file.write(all.Take(rows))
			if err != nil {
				return err
			}
			d.buckets[bucket] = append(d.buckets[bucket], place)
		}
		return nil
	})
}
