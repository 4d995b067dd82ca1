package aggregate

import (
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/lanes"
)

// bindExtreme binds min or max. Numbers and times get loops of their own.
func bindExtreme(greatest bool) binding {
	return func(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
		t := args[0]
		wrap := func(c column.Flat) column.Flat { return convert.Wrap(c, t) }
		switch {
		case t.IsFloat():
			return t, extremeRules[float64](greatest, func(c column.Flat) column.Flat {
				return narrow(c.(*column.Vector[float64]), t)
			}).newStates, nil
		case t.IsUnsigned():
			return t, extremeRules[uint64](greatest, wrap).newStates, nil
		case t.Width() > 0 && !t.IsEnum(): // the default of an Enum need not be 0
			return t, extremeRules[int64](greatest, wrap).newStates, nil
		}
		return t, newChoice(t, t, choiceRule{greatest: greatest}), t.CheckComparable("min or max")
	}
}

type extreme[T column.Number] struct {
	value T
	seen  uint64 // 0 or 1
}

// offer takes x if it is better. NaN wins only over nothing.
func (e *extreme[T]) offer(x T, greatest bool) {
	if greatest && x > e.value || !greatest && x < e.value || e.seen == 0 || e.value != e.value {
		*e = extreme[T]{x, 1}
	}
}

// contenders returns some of the values, among which are the least and the greatest.
func contenders[T column.Number](values []T) []T {
	switch integers := any(values).(type) {
	case []uint64:
		least, greatest := lanes.Bounds(integers)
		return []T{T(least), T(greatest)}[:min(2, len(values))]
	case []int64:
		least, greatest := lanes.Bounds(integers)
		return []T{T(least), T(greatest)}[:min(2, len(values))]
	}
	return values
}

func extremeRules[T column.Number](greatest bool, narrow func(column.Flat) column.Flat) cellRules[extreme[T]] {
	values := eachCell(func(e extreme[T]) T { return e.value })
	return cellRules[extreme[T]]{
		add: func(cells []extreme[T], b Batch) {
			values := convert.Numbers[T](b.Args.Columns[0])
			if b.GroupCount == 1 {
				values = contenders(values)
			}
			for row, x := range values {
				cells[b.Groups[row]].offer(x, greatest)
			}
		},
		merge: func(into *extreme[T], from extreme[T]) {
			if from.seen != 0 {
				into.offer(from.value, greatest)
			}
		},
		result: func(cells []extreme[T]) column.Flat { return narrow(values(cells)) },
	}
}
