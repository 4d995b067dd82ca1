package executor

import (
	"slices"

	"searchd/engine/column"
	"searchd/internal/lists"
	"searchd/sql/plan"
)

func (e *Execution) fetch(n *plan.Fetch, next consumer) error {
	address, err := selectColumns(n.Input.Outputs(), []plan.ID{n.Address})
	if err != nil {
		return err
	}
	most := e.blockRows()
	for _, p := range n.Table.Parts {
		most = min(most, e.rowsToRead(p, n.Columns))
	}
	return e.feed(n.Input, pipe(func(t *task, b column.Block, push pusher) error {
		for from := 0; from < b.Rows; from += most {
			rows := slice(b, from, min(from+most, b.Rows))
			fetched, err := e.fetchColumns(n, rows.Columns[address.places[0]])
			if err != nil {
				return err
			}
			if err := t.yield(column.Block{Columns: slices.Concat(rows.Columns, fetched), Rows: rows.Rows}, push); err != nil {
				return err
			}
		}
		return nil
	}, next))
}

// fetchColumns reads each distinct address once, in the order of storage, and then repeats and
// reorders the values to match.
func (e *Execution) fetchColumns(n *plan.Fetch, address column.Column) ([]column.Column, error) {
	addresses, places := column.Values[uint64](address), make([]uint32, address.Len())
	var parts []int
	var rows [][]uint32
	distinct, previous := uint32(0), uint64(0)
	for _, i := range column.SortedRows([]column.Column{address}, []column.SortKey{{}}, len(addresses)) {
		a := addresses[i]
		if distinct == 0 || a>>32 != previous>>32 {
			parts, rows = append(parts, int(a>>32)), append(rows, nil)
		}
		if distinct == 0 || a != previous {
			rows[len(rows)-1] = append(rows[len(rows)-1], uint32(a))
			distinct++
		}
		places[i], previous = distinct-1, a
	}
	sets := lists.Map(rows, func(rows []uint32) rowSet { return newRowSet(rows, 0) })
	fetched, pieces := make([]column.Column, len(n.Columns)), make([]column.Column, len(parts))
	for i, c := range n.Columns {
		for j, part := range parts {
			var err error
			if pieces[j], err = e.readSet(n.Table.Parts[part], c.Source, sets[j]); err != nil {
				return nil, err
			}
		}
		fetched[i] = column.Pick(column.Concat(c.Type, pieces), places)
	}
	return fetched, nil
}
