package optimizer

import (
	"searchd/engine/part"
	"searchd/sql/plan"
)

// readTopInOrder is skipForTop for a Sort that begins with the table's sorting key.
func readTopInOrder(q *plan.Query, n plan.Node) plan.Node {
	if sort, scan := topOfScan(n); scan != nil {
		if prefix, _ := sortedPrefix(sort, scan); prefix > 0 {
			return skipForTop(q, n)
		}
	}
	return n
}

// skipForTop has ORDER BY ... LIMIT read the most promising granules first, and none that cannot beat the rows it has.
func skipForTop(_ *plan.Query, n plan.Node) plan.Node {
	sort, scan := topOfScan(n)
	if scan == nil {
		return n
	}
	marked := &plan.Marked{Scan: scan}
	for i, key := range sort.Keys {
		stored, ok := storedAs(sort.Input, key.ID)
		// A missing value hides a granule's greatest. The granule is then read, whatever the keys before say.
		if !ok || i > 0 && key.Descending && mayBeMissing(stored.Type) {
			break
		}
		marked.Keys, sort.Marked = append(marked.Keys, stored), marked
	}
	return n
}

// topOfScan returns n as a Sort that keeps a small share of the rows of a Scan, or a nil Scan.
func topOfScan(n plan.Node) (*plan.Sort, *plan.Scan) {
	sort, ok := n.(*plan.Sort)
	if !ok || sort.Top == 0 || sort.Top > maxLateRows || sort.Marked != nil {
		return nil, nil
	}
	scan := scanUnder(sort.Input)
	if scan == nil || scan.Table.Rows() <= int(sort.Top)+part.GranuleRows {
		return nil, nil
	}
	return sort, scan
}
