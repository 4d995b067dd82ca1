package executor

import "searchd/sql/plan"

// maxJoinDeals is how often a join's rows are dealt. A bucket that is still too large has few keys.
const maxJoinDeals = 2

// joinThreshold returns the bytes past which a join deals its rows into buckets, or 0 for never.
func (e *Execution) joinThreshold(n *plan.Join, deals int) int64 {
	if len(n.LeftKeys) == 0 || len(n.Alternatives) > 0 || deals == maxJoinDeals {
		return 0
	}
	return e.spillThreshold(e.settings.MaxBytesBeforeExternalJoin, n)
}

// joinBuckets deals the probing side as the built one was dealt, and joins each pair of buckets apart.
func (e *Execution) joinBuckets(n *plan.Join, j *joiner, built *buckets, next consumer) error {
	probing := e.newBuckets(j.probing.columns, j.lookups[0].probing, built.deals)
	defer probing.close()
	err := j.probing.offer(probing.addAll)
	for i := 0; i < bucketCount && err == nil; i++ {
		err = e.joinSides(n, joinSide{j.probing.columns, probing.bucket(i)}, joinSide{j.building.columns, built.bucket(i)}, built.deals+1, next)
	}
	return err
}
