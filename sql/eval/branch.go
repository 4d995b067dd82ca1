package eval

import (
	"searchd/engine/column"
)

// shortCircuit returns how a function's arguments are computed if some rows do not need them all, or nil.
func shortCircuit(function string) func(*frame, []*node) ([]column.Column, error) {
	switch function {
	case "if", "multiIf":
		return (*frame).getBranches
	case "and":
		return func(f *frame, args []*node) ([]column.Column, error) { return f.getUntil(args, falsehood) }
	case "or":
		return func(f *frame, args []*node) ([]column.Column, error) { return f.getUntil(args, Truth) }
	}
	return nil
}

// getBranches computes conditions and their values in turn, and then the value for the remaining rows.
func (f *frame) getBranches(args []*node) (values []column.Column, err error) {
	values = make([]column.Column, len(args))
	settled, last := make([]uint8, f.rows), len(args)-1
	for i := 0; i < last; i += 2 {
		if values[i], err = f.getExcept(args[i], settled); err != nil {
			return nil, err
		}
		passed := make([]uint8, f.rows) // the rows that do not take this branch
		for row, holds := range Truth(values[i]) {
			passed[row] = settled[row] | bit(holds == 0)
			settled[row] |= holds
		}
		if values[i+1], err = f.getExcept(args[i+1], passed); err != nil {
			return nil, err
		}
	}
	values[last], err = f.getExcept(args[last], settled)
	return values, err
}

// getUntil computes each argument for the rows that no earlier one has settled.
func (f *frame) getUntil(args []*node, settles func(column.Column) []uint8) (values []column.Column, err error) {
	values = make([]column.Column, len(args))
	settled := make([]uint8, f.rows)
	for i, arg := range args {
		if i > 0 {
			for row, now := range settles(values[i-1]) {
				settled[row] |= now
			}
		}
		if values[i], err = f.getExcept(arg, settled); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// getExcept computes n so that the marked rows cannot make it fail. They hold any valid value.
func (f *frame) getExcept(n *node, skipped []uint8) (column.Column, error) {
	if !n.canFail || f.known(n.slot) != nil {
		return f.get(n)
	}
	rows := column.RowsWith(skipped, 0)
	switch len(rows) {
	case f.rows:
		return f.get(n)
	case 0:
		return column.Defaults(n.result, f.rows), nil
	}
	branch := f.over(len(rows))
	branch.parent, branch.subset = f, rows
	value, err := branch.get(n)
	if err != nil {
		return nil, err
	}
	places := make([]uint32, f.rows)
	for place, row := range rows {
		places[row] = uint32(place)
	}
	return column.Pick(value, places), nil
}
