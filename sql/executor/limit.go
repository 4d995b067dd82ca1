package executor

import (
	"errors"

	"searchd/engine/column"
	"searchd/sql/keytable"
	"searchd/sql/plan"
)

// limiter passes on a window of rows. As an error, it ends its input once the window has passed.
type limiter struct {
	skip, wanted uint64
	ties         ordering
	last         column.Block // the keys of the last row of the window, if ties matter
}

func (*limiter) Error() string { return "the limit has been reached" }

func (e *Execution) limit(n *plan.Limit, next consumer) error {
	ties, err := newOrdering(n.Outputs(), n.Ties)
	if err != nil || n.Count == 0 {
		return err
	}
	l := &limiter{skip: n.Offset, wanted: n.Count, ties: ties}
	err = e.feed(n.Input, func(s stream) error {
		if l.skip < firstTaskRows && l.wanted < firstTaskRows && len(n.Ties) == 0 {
			s = s.startingWith(int(l.skip + l.wanted))
		}
		return next(e.inOrder(s, l.pass))
	})
	if errors.Is(err, l) {
		return nil
	}
	return err
}

func (l *limiter) pass(b column.Block) (column.Block, error) {
	from := min(l.skip, uint64(b.Rows))
	count := min(l.wanted, uint64(b.Rows)-from)
	l.skip, l.wanted = l.skip-from, l.wanted-count
	to := int(from + count)
	if l.wanted > 0 {
		return slice(b, int(from), to), nil
	}
	if len(l.ties.directions) == 0 {
		return slice(b, int(from), to), l
	}
	keys := l.ties.of(b)
	if count > 0 {
		l.last = keys.Slice(to-1, to)
	}
	for compare := l.ties.compare(keys, l.last); to < b.Rows; to++ {
		if compare(to, 0) != 0 {
			return slice(b, int(from), to), l
		}
	}
	return slice(b, int(from), to), nil
}

func (e *Execution) tail(n *plan.Tail, next consumer) error {
	memory := e.newAccount()
	defer memory.release()
	var blocks []column.Block
	rows, needed := uint64(0), n.Offset+min(n.Count, plan.NoLimit-n.Offset)
	err := e.feed(n.Input, e.oneByOne(func(b column.Block) error {
		blocks, rows = append(blocks, b), rows+uint64(b.Rows)
		bytes := b.FlatSize()
		for len(blocks) > 0 && rows-uint64(blocks[0].Rows) >= needed {
			rows, bytes = rows-uint64(blocks[0].Rows), bytes-blocks[0].FlatSize()
			blocks[0], blocks = column.Block{}, blocks[1:]
		}
		return memory.charge(bytes)
	}))
	if err != nil {
		return err
	}
	all, err := e.concat(typesOf(n.Outputs()), blocks)
	if err != nil {
		return err
	}
	return next(e.blockStream(all.Slice(int(rows-min(rows, needed)), int(rows-min(rows, n.Offset)))))
}

// maxSievedKeys is how many keys a worker remembers in order to drop rows ahead of its turn.
const maxSievedKeys = 1 << 16

func (e *Execution) limitBy(n *plan.LimitBy, next consumer) error {
	keys, err := selectColumns(n.Outputs(), n.Keys)
	if err != nil {
		return err
	}
	memory := e.newAccount()
	defer memory.release()
	newCounter := func(from uint64) *keyCounter {
		return &keyCounter{keys: keys, table: keytable.New(keys.types), from: from, to: n.End(), memory: memory}
	}
	// What is past the limit among one worker's rows is past it among all. With few keys that is
	// nearly everything, and the step that runs in order has little left to do.
	sieves := newPerWorker(e, func() *keyCounter { return newCounter(0) })
	sieve := func(t *task, b column.Block, push pusher) (err error) {
		if t.number > 0 && len(sieves.values) > 1 && sieves.of(t.worker).table.Len() < maxSievedKeys {
			if b, err = sieves.of(t.worker).pass(b); err != nil || b.Rows == 0 {
				return err
			}
		}
		return push(b)
	}
	counter := newCounter(n.Offset)
	return e.feed(n.Input, func(s stream) error {
		if n.Marked != nil {
			s = e.dropSeenEntries(s, n.Marked, keys.places[0])
		}
		return next(e.inOrder(s.through(sieve), counter.pass))
	})
}

// keyCounter passes on the rows that are number from to to-1 among those with their key.
type keyCounter struct {
	keys     selection
	table    *keytable.Table
	counts   []uint64
	from, to uint64
	memory   *account
	charged  int
}

func (c *keyCounter) pass(b column.Block) (column.Block, error) {
	numbers, fresh := c.table.Insert(c.keys.of(b))
	c.counts = append(c.counts, make([]uint64, len(fresh))...)
	if err := c.memory.resize(&c.charged, c.table.Size()+8*cap(c.counts)); err != nil {
		return column.Block{}, err
	}
	var rows []uint32
	for row, number := range numbers {
		if count := c.counts[number]; count < c.to {
			if c.counts[number]++; count >= c.from {
				rows = append(rows, uint32(row))
			}
		}
	}
	return keep(b, rows), nil
}
