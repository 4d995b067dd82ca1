package optimizer

import (
	"searchd/sql/plan"
	"searchd/sql/shards"
)

// pushToShards first drops what nothing reads, which might keep an aggregation from being split.
func pushToShards(q *plan.Query) error {
	if !shards.AreRead(q.Root) {
		return nil
	}
	if err := removeUnusedColumns(q); err != nil {
		return err
	}
	return shards.Push(q)
}
