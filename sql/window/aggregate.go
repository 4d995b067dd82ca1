package window

import (
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/aggregate"
)

// Aggregate returns an aggregate function, resolved for args, as one computed over each row's frame.
func Aggregate(f *aggregate.Bound, args []*types.Type) *Bound {
	compute := running(f, args)
	if compute == nil {
		compute = func(in Input) (column.Column, error) { return eachFrame(f, in, in.spans(in.Frame)) }
	}
	return &Bound{f.Name, f.Type, compute}
}

// batchRows is how many rows an aggregate function is given at once.
const batchRows = 8192

// eachFrame makes a group of each distinct frame.
func eachFrame(f *aggregate.Bound, in Input, all spans) (column.Column, error) {
	frames, numbers := all.distinct()
	results := column.New(f.Type)
	for first := 0; first < len(frames.from); {
		states, count := f.NewStates(), 0
		var rows, groups []uint32
		for ; first+count < len(frames.from) && len(rows) < batchRows; count++ {
			for row := frames.from[first+count]; row < frames.to[first+count]; row++ {
				rows, groups = append(rows, row), append(groups, uint32(count))
			}
		}
		if len(rows) > 0 {
			states.Add(aggregate.Batch{Args: in.Args.Take(rows), Groups: groups, GroupCount: count})
		}
		values, err := aggregate.Merge{States: []aggregate.States{states}, Groups: count, Spread: inTurn}.Finish()
		if err != nil {
			return nil, err
		}
		results.Append(values)
		if err := in.Watch(results.Size()); err != nil {
			return nil, err
		}
		first += count
	}
	return column.Pick(results, numbers), nil
}

// distinct returns the frames without repeats, and the place among them of each row's.
func (s spans) distinct() (frames spans, numbers []uint32) {
	numbers = make([]uint32, len(s.from))
	for row, from := range s.from {
		if row == 0 || from != s.from[row-1] || s.to[row] != s.to[row-1] {
			frames.from, frames.to = append(frames.from, from), append(frames.to, s.to[row])
		}
		numbers[row] = uint32(len(frames.from) - 1)
	}
	return frames, numbers
}

func inTurn(tasks int, do func(task int)) error {
	for task := range tasks {
		do(task)
	}
	return nil
}
