package aggregate

import (
	"slices"

	"searchd/engine/column"
)

// skipper hides from a function the rows that hold a NULL or fail its condition.
type skipper struct {
	States
	conditional bool
	nulls       States // which groups have seen no row; nil if the result cannot be NULL
	kept        []uint32
}

func skipping(conditional, nullWhenEmpty bool, inner func() States) func() States {
	return func() States {
		s := &skipper{States: inner(), conditional: conditional}
		if nullWhenEmpty {
			s.nulls = emptiness.newStates()
		}
		return s
	}
}

var emptiness = cellRules[uint8]{
	add: func(seen []uint8, b Batch) {
		for _, group := range b.Groups {
			seen[group] = 1
		}
	},
	merge:  func(into *uint8, from uint8) { *into |= from },
	result: eachCell(func(seen uint8) uint8 { return 1 - seen }),
}

func (s *skipper) Add(b Batch) {
	args := slices.Clone(b.Args.Columns)
	var wanted, nulls []uint8
	for i, arg := range args {
		var own []uint8
		args[i], own = column.SplitNulls(arg)
		nulls = column.EitherNull(nulls, own)
	}
	if s.conditional {
		args, wanted = args[:len(args)-1], column.Values[uint8](args[len(args)-1])
	}
	b.Args.Columns = args
	if wanted != nil || slices.Contains(nulls, 1) {
		b = b.take(s.keep(b.Args.Rows, wanted, nulls))
	}
	if b.Args.Rows == 0 {
		return
	}
	s.States.Add(b)
	if s.nulls != nil {
		s.nulls.Add(b)
	}
}

// keep returns the rows that are wanted and not NULL. Either list may be nil.
func (s *skipper) keep(rows int, wanted, nulls []uint8) []uint32 {
	s.kept = extend(s.kept, rows)
	count := 0
	for row := range rows {
		step := 1
		if wanted != nil {
			step = int(min(wanted[row], 1))
		}
		if nulls != nil {
			step &^= int(nulls[row])
		}
		s.kept[count] = uint32(row)
		count += step
	}
	return s.kept[:count]
}

func (s *skipper) finish(m Merge) (column.Flat, error) {
	values, err := m.of(func(s States) States { return s.(*skipper).States }).Finish()
	if err != nil || s.nulls == nil {
		return values, err
	}
	nulls, err := m.of(func(s States) States { return s.(*skipper).nulls }).Finish()
	if err != nil {
		return nil, err
	}
	return &column.Nullable{Nulls: column.Values[uint8](nulls), Values: values}, nil
}
