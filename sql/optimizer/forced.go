package optimizer

import (
	"slices"

	"searchd/engine"
	"searchd/hnsw"
	"searchd/internal/errcode"
	"searchd/sql/nearest"
	"searchd/sql/plan"
	"searchd/sql/textsearch"
)

// requireForcedIndexes refuses a plan that reads a table without a key or index that the settings of its SELECT insist on.
func requireForcedIndexes(q *plan.Query) (err error) {
	plan.AnyNode(q.Root, func(n plan.Node) bool {
		if scan := plan.ScanOf(n); scan != nil {
			var ranker plan.Ranker
			if ranked, ok := n.(*plan.Ranked); ok {
				ranker = ranked.Ranker
			}
			err = checkForced(scan, ranker)
		}
		return err != nil
	})
	return err
}

func checkForced(scan *plan.Scan, ranker plan.Ranker) error {
	s, table := scan.Settings, scan.Table
	if s.ForcePrimaryKey && len(table.Schema.OrderBy) > 0 && !restricts(scan.Pruning, table.Schema) {
		return errcode.IndexNotUsed.Errorf("force_primary_key is set, and no condition restricts the primary key of %s", table.Name)
	}
	if !s.UseSkipIndexes || s.ForceDataSkippingIndices == "" {
		return nil
	}
	indexes := table.Schema.AllIndexes()
	for _, name := range engine.SplitIndexNames(s.ForceDataSkippingIndices) {
		i := slices.IndexFunc(indexes, func(index engine.IndexDef) bool { return index.Name == name })
		if i < 0 {
			return errcode.IndexNotUsed.Errorf("force_data_skipping_indices names %s, which table %s does not have", name, table.Name)
		}
		if !usesIndex(scan, ranker, indexes[i]) {
			return errcode.IndexNotUsed.Errorf("force_data_skipping_indices names %s, which this read of %s does not use", name, table.Name)
		}
	}
	return nil
}

func usesIndex(scan *plan.Scan, ranker plan.Ranker, index engine.IndexDef) bool {
	schema := scan.Table.Schema
	if skipped, ok := schema.SkippedBy(index); ok {
		return mentions(scan.Pruning, skipped.ID)
	}
	if search, ok := ranker.(*nearest.Search); ok {
		vectors := schema.Vector(search.Column.ID)
		if vectors != nil && slices.ContainsFunc(vectors.Graphs, func(g engine.VectorGraph) bool {
			return g.Name == index.Name && hnsw.Serves(g.Options.Metric, search.Ranking.Query.Metric)
		}) {
			return true
		}
	}
	return textsearch.Uses(scan, ranker, index.Name)
}

func mentions(c engine.Condition, id engine.ColumnID) bool {
	if c.Kind == engine.InRange || c.Kind == engine.InSet {
		return c.Column.ID == id
	}
	return slices.ContainsFunc(c.Children, func(child engine.Condition) bool { return mentions(child, id) })
}

// restricts reports whether every row that c admits is bound by the primary key.
func restricts(c engine.Condition, schema *engine.Schema) bool {
	switch c.Kind {
	case engine.KeepAll:
		return false
	case engine.And:
		return slices.ContainsFunc(c.Children, func(child engine.Condition) bool { return restricts(child, schema) })
	case engine.Or:
		return !slices.ContainsFunc(c.Children, func(child engine.Condition) bool { return !restricts(child, schema) })
	}
	for i := range schema.PrimaryKey {
		if schema.SortKey(i).ID == c.Column.ID {
			return true
		}
	}
	return false
}
