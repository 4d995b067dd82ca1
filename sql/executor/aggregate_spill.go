package executor

import (
	"errors"
	"slices"

	"searchd/engine/column"
	"searchd/internal/lists"
	"searchd/sql/plan"
)

// maxGroupDeals is how often rows are dealt into buckets. One that is still too large has few groups with large states.
const maxGroupDeals = 3

var errTooManyGroups = errors.New("the groups do not fit in memory")

// inBuckets reads the rows of a again, into buckets that share no group, and aggregates each apart.
func (a *aggregation) inBuckets(next consumer) error {
	columns := a.columnsRead()
	ids := lists.Map(columns, func(c plan.Column) plan.ID { return c.ID })
	read, err := selectColumns(a.input, ids)
	if err != nil {
		return err
	}
	keys, err := selectColumns(columns, ids[:len(a.Keys)])
	if err != nil {
		return err
	}
	dealt := a.e.newBuckets(columns, keys, a.deals)
	defer dealt.close()
	err = a.rows(func(s stream) error {
		return a.e.driveBorrowing(s, func(t *task, b column.Block) error { return dealt.add(piece{read.of(b), t.position}) })
	})
	for bucket := 0; bucket < bucketCount && err == nil; bucket++ {
		part := &aggregation{Aggregate: a.Aggregate, e: a.e, input: columns, deals: a.deals + 1, rows: dealt.bucket(bucket)}
		if part.deals < maxGroupDeals {
			part.threshold = a.threshold
		}
		if len(dealt.pieces[bucket]) > 0 {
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
