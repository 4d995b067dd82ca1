package executor

import (
	"slices"

	"searchd/engine/column"
	"searchd/internal/errcode"
	"searchd/internal/lists"
	"searchd/sql/plan"
)

func sourcesOf(input plan.Node, derived []plan.Derived) (selection, error) {
	return selectColumns(input.Outputs(), lists.Map(derived, func(c plan.Derived) plan.ID { return c.From }))
}

func (e *Execution) arrayJoin(n *plan.ArrayJoin, next consumer) error {
	arrays, err := sourcesOf(n.Input, n.Elements)
	if err != nil {
		return err
	}
	return e.feed(n.Input, pipePassing(func(t *task, b column.Block, push pusher) error {
		owners, elements, err := unnest(n, flatten(arrays.of(b)))
		if err != nil || len(owners) == 0 {
			return err
		}
		rows := e.rowsThatFit(1, b.FlatSize()/b.Rows+elements.FlatSize()/elements.Rows)
		for from := 0; from < len(owners); from += rows {
			to := min(from+rows, len(owners))
			repeated := pick(b, owners[from:to])
			repeated.Columns = append(repeated.Columns, slice(elements, from, to).Columns...)
			if err := t.yield(repeated, push); err != nil {
				return err
			}
		}
		return nil
	}, next))
}

// unnest returns the elements of arrays, and the row that each belongs to.
func unnest(n *plan.ArrayJoin, arrays column.Block) (owners []uint32, elements column.Block, err error) {
	offsets := arrays.Columns[0].(*column.Array).Offsets
	for _, c := range arrays.Columns {
		if !slices.Equal(offsets, c.(*column.Array).Offsets) {
			return nil, elements, errcode.SizesOfArraysDontMatch.Errorf("the arrays of an ARRAY JOIN differ in length")
		}
		elements.Columns = append(elements.Columns, c.(*column.Array).Elems)
	}
	if !n.Left {
		elements.Rows = offsets[arrays.Rows]
		return offsets.Owners(column.ArenaOf(arrays.Columns...)), elements, nil
	}
	var places []uint32 // of the real elements, if defaults lie between them
	owners = make([]uint32, 0, offsets[arrays.Rows])
	for row := range arrays.Rows {
		length := offsets.Length(row)
		for range length {
			places = append(places, uint32(len(owners)))
			owners = append(owners, uint32(row))
		}
		if length == 0 {
			owners = append(owners, uint32(row))
		}
	}
	if elements.Rows = len(owners); elements.Rows > offsets[arrays.Rows] {
		for i, c := range elements.Columns {
			elements.Columns[i] = column.Spread(c, n.Elements[i].Type, places, elements.Rows)
		}
	}
	return owners, elements, nil
}
