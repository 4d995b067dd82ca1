// Package optimizer rewrites a plan into a cheaper one that yields the same rows.
//
// Each rule has a file, a name and a setting that turns it off. A rule may add or drop outputs of a
// step, since the root and each branch of a Union are a Project, which every rule leaves in place.
// Rules pass over the steps that they do not know.
package optimizer

import (
	"fmt"

	"searchd/sql/plan"
	"searchd/sql/settings"
	"searchd/sql/textsearch"
)

type rule struct {
	name    string
	enabled func(*settings.Settings) bool
	apply   func(*plan.Query) error
}

var merging = rule{"merge projections", func(s *settings.Settings) bool { return s.MergeExpressions }, everywhere(mergeProjections)}

var rules = []rule{
	{"push filters", func(s *settings.Settings) bool { return s.FilterPushDown }, pushFilters},
	{"derive pruning", func(s *settings.Settings) bool { return s.UsePrimaryKey }, everywhere(derivePruning)},
	{"push limits", func(s *settings.Settings) bool { return s.PushDownLimit }, everywhere(pushLimit)},
	merging,
	{"top of each branch", func(s *settings.Settings) bool { return s.PushDownLimit }, everywhere(topOfEachBranch)},
	{"sum before shifting", func(s *settings.Settings) bool { return s.SumBeforeShifting }, everywhere(sumBeforeShifting)},
	{"group by fewer keys", func(s *settings.Settings) bool { return s.GroupByFewerKeys }, everywhere(groupByFewerKeys)},
	{"work on shards", func(s *settings.Settings) bool { return s.PushToShards }, pushToShards},
	{"remove unused columns", func(s *settings.Settings) bool { return s.RemoveUnusedColumns }, removeUnusedColumns},
	{"search", func(s *settings.Settings) bool { return s.PushDownLimit }, everywhere(searchRanked)},
	{"use text indexes", func(s *settings.Settings) bool { return s.UseSkipIndexes }, useTextIndexes},
	{"order joins", func(s *settings.Settings) bool { return s.JoinOrderLimit > 0 }, orderJoins},
	{"search before joins", func(s *settings.Settings) bool { return s.PushDownLimit }, everywhere(searchBeforeJoins)},
	{"build the smaller side", func(s *settings.Settings) bool { return s.JoinSwapTable != "false" && s.JoinSwapTable != "0" }, buildSmallerSides},
	{"prune by built keys", func(s *settings.Settings) bool { return s.PruneByBuiltKeys && s.UsePrimaryKey }, everywhere(pruneByBuiltKeys)},
	{"runtime filters", func(s *settings.Settings) bool { return s.RuntimeFilters }, addRuntimeFilters},
	{"search with join filters", func(s *settings.Settings) bool { return s.PushDownLimit }, everywhere(searchWithJoinFilters)},
	{"narrow joined rows", func(s *settings.Settings) bool { return s.RemoveUnusedColumns }, narrowJoinInputs},
	{"count from metadata", func(s *settings.Settings) bool { return s.TrivialCount }, everywhere(countFromMetadata)},
	{"require forced indexes", func(*settings.Settings) bool { return true }, requireForcedIndexes}, // a subquery may force its own
	{"JSON paths from metadata", func(s *settings.Settings) bool { return s.PathsFromMetadata }, everywhere(pathsFromMetadata)},
	{"compute after sorting", func(s *settings.Settings) bool { return s.ComputeAfterSorting }, everywhere(computeAfterSorting)},
	merging,
	{"read late", func(s *settings.Settings) bool { return s.LazyMaterialization }, everywhere(readLate)},
	{"group as distinct", func(s *settings.Settings) bool { return s.TrivialGroupByLimit }, everywhere(groupAsDistinct)},
	{"distinct from dictionaries", func(s *settings.Settings) bool { return s.DistinctInOrder }, everywhere(distinctFromDictionaries)},
	{"read the top in key order", func(s *settings.Settings) bool { return s.ReadInOrder }, everywhere(readTopInOrder)},
	{"skip granules for the top", func(s *settings.Settings) bool { return s.SkipIndexesForTopK && s.UseSkipIndexes }, everywhere(skipForTop)},
	{"work in key order", func(s *settings.Settings) bool { return s.ReadInOrder || s.AggregationInOrder || s.DistinctInOrder }, workInKeyOrder},
	{"narrow QBit reads", func(s *settings.Settings) bool { return s.NarrowQBitReads }, narrowQBitReads},
	{"narrow JSON reads", func(s *settings.Settings) bool { return s.RemoveUnusedColumns }, narrowJSONReads},
}

// Optimize rewrites q in place.
func Optimize(q *plan.Query, s *settings.Settings) error {
	q.Settings = s
	if err := textsearch.Resolve(q); err != nil {
		return err
	}
	if !s.EnableOptimizations {
		return requireForcedIndexes(q)
	}
	for _, r := range rules {
		if !r.enabled(s) {
			continue
		}
		if err := r.apply(q); err != nil {
			return fmt.Errorf("optimizer rule %q: %w", r.name, err)
		}
	}
	return nil
}

// everywhere makes a rule of a rewrite of one step, which it applies to inputs first.
func everywhere(rewrite func(*plan.Query, plan.Node) plan.Node) func(*plan.Query) error {
	var visit func(*plan.Query, *plan.Node)
	visit = func(q *plan.Query, place *plan.Node) {
		for _, input := range (*place).Inputs() {
			visit(q, input)
		}
		*place = rewrite(q, *place)
	}
	return func(q *plan.Query) error {
		visit(q, &q.Root)
		return nil
	}
}
