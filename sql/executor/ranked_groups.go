package executor

import (
	"cmp"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/bitmap"
	"searchd/internal/topk"
	"searchd/sql/keytable"
	"searchd/sql/plan"
)

// rowsPerHit is about how many rows' keys can be read in the time that it takes to find and fetch one hit.
const rowsPerHit = 200

// searchByGroup finds the hits that a LIMIT BY keeps, however few or uneven its groups are. Each round
// searches only the groups that are not full yet.
func (e *Execution) searchByGroup(n *plan.Widening) error {
	ranked, memory := n.Ranked, e.newAccount()
	defer memory.release()
	allowed, err := e.matchingRows(ranked.Scan)
	if err != nil {
		return err
	}
	groupOf, groups, err := e.numberGroups(ranked.Scan, n.Keys, memory)
	if err != nil {
		return err
	}
	counts, worst, end := make([]uint64, groups), make([]float64, groups), n.By.End()
	ranked.Hits = []topk.Hit{}
	for k, yielded := 2*n.Enough, 0; ; k *= 2 {
		hits, err := e.rank(ranked, allowed, k)
		if err != nil {
			return err
		}
		for _, hit := range hits {
			group := groupOf[hit.Part][hit.Row]
			if counts[group] < end {
				if counts[group]++; counts[group] > n.By.Offset {
					yielded++
				}
				worst[group] = hit.Score
			}
			if cmp.Compare(hit.Score, worst[group]) == 0 { // a further sort key may prefer a tie
				ranked.Hits = append(ranked.Hits, hit)
			}
		}
		if yielded >= n.Enough || len(hits) < k {
			slices.SortFunc(ranked.Hits, topk.Compare)
			return nil
		}
		for part, groups := range groupOf {
			if allowed[part] == nil {
				allowed[part] = bitmap.Full(len(groups))
			}
			for row, group := range groups {
				if counts[group] >= end {
					allowed[part].Remove(uint32(row))
				}
			}
		}
		for _, hit := range hits {
			allowed[hit.Part].Remove(hit.Row)
		}
	}
}

// numberGroups returns a number for the keys of each live row, by part, and a bound on the numbers.
func (e *Execution) numberGroups(of *plan.Scan, keys []plan.StoredColumn, memory *account) (groupOf [][]uint32, groups int, err error) {
	const rowBytes, groupBytes = 4, 16
	for _, p := range of.Table.Parts {
		if err := memory.charge(rowBytes * p.Rows()); err != nil {
			return nil, 0, err
		}
		groupOf = append(groupOf, make([]uint32, p.Rows()))
	}
	var keyTypes []*types.Type
	for _, key := range keys {
		keyTypes = append(keyTypes, key.Type)
	}
	table, charged := keytable.New(keyTypes), 0
	scan := &plan.Scan{Table: of.Table, Columns: keys, Address: &plan.Column{Type: types.UInt64}, Settings: of.Settings}
	err = e.scan(scan, e.oneByOne(func(b column.Block) error {
		numbers, _ := table.Insert(column.Block{Columns: b.Columns[:len(keys)], Rows: b.Rows})
		for i, address := range column.Values[uint64](b.Columns[len(keys)]) {
			groupOf[address>>32][uint32(address)] = numbers[i]
		}
		return memory.resize(&charged, table.Size()+groupBytes*table.Len())
	}))
	return groupOf, table.Len() + 1, err
}
