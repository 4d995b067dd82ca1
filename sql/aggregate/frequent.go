package aggregate

import (
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/lists"
)

// tally is what a Misra-Gries summary knows of one value.
type tally struct {
	excess uint64 // its count, less what has been taken from all of its group since it came
	seen   uint64 // its count since it came
	taken  uint64 // over the values of a group, this adds up to all that has been taken from each
}

var tallying = cellRules[tally]{
	add: func(tallies []tally, b Batch) {
		var weights []uint64
		if len(b.Args.Columns) > 0 {
			weights = convert.Numbers[uint64](b.Args.Columns[0])
		}
		for row, group := range b.Groups {
			weight := uint64(1)
			if weights != nil {
				weight = weights[row]
			}
			tallies[group].excess += weight
			tallies[group].seen += weight
		}
	},
	merge: func(into *tally, from tally) {
		*into = tally{into.excess + from.excess, into.seen + from.seen, into.taken + from.taken}
	},
	result: func(tallies []tally) column.Flat {
		return &column.Tuple{Fields: []column.Flat{
			eachCell(func(t tally) uint64 { return t.excess })(tallies),
			eachCell(func(t tally) uint64 { return t.seen })(tallies),
			eachCell(func(t tally) uint64 { return t.taken })(tallies),
		}}
	},
}

// leastTallies is how many distinct values of a group are always counted exactly.
const leastTallies = 1024

// frequent counts the values of each group, and from time to time drops all but the most frequent.
type frequent struct {
	*keyed
	capacity int // of a group
	kept     int // by the last trim
}

// mostFrequent makes its result from each group's values, the most that each can have counted, and
// by how much that may be too high. The most frequent come first.
func mostFrequent(t *types.Type, capacity int, result func(grouped) (column.Flat, error)) func() States {
	return func() States {
		return &frequent{capacity: max(capacity, leastTallies), keyed: newKeyed(t, tallying.newStates(), func(all grouped) (column.Flat, error) {
			fields := all.args[1].(*column.Tuple).Fields
			counts, errors, taken := column.Values[uint64](fields[0]), column.Values[uint64](fields[1]), column.Values[uint64](fields[2])
			for group := range all.count() {
				from, to := all.offsets[group], all.offsets[group+1]
				for row, sum := from, total(taken[from:to]); row < to; row++ {
					counts[row] += sum
					errors[row] = counts[row] - errors[row]
				}
			}
			all.args = []column.Flat{all.args[0], fields[0], fields[1]}
			return result(all.sortedBy(1, column.SortKey{Descending: true}))
		})}
	}
}

func (f *frequent) Add(b Batch) {
	f.keyed.Add(b)
	f.trimIfLarge(b.GroupCount)
}

func (f *frequent) absorb(b Batch) {
	f.keyed.absorb(b)
	f.trimIfLarge(b.GroupCount)
}

func (f *frequent) trimIfLarge(groupCount int) {
	const slack = 1 << 15
	if len(f.groups) > 2*f.kept+slack {
		f.trim(groupCount)
	}
}

func (f *frequent) trim(groupCount int) {
	tallies := f.inner.(*cells[tally]).cells
	all := byGroup(Batch{Args: blockOf(column.VectorOf(lists.Sequence(len(tallies))...)), Groups: f.groups, GroupCount: groupCount})
	divisions, kept := column.Values[uint32](all.args[0]), []uint32{}
	for group := range groupCount {
		own := divisions[all.offsets[group]:all.offsets[group+1]]
		if len(own) > f.capacity {
			own = dropRare(tallies, own, f.capacity)
		}
		kept = append(kept, own...)
	}
	if f.kept = len(kept); len(kept) == len(tallies) {
		return
	}
	trimmed := newKeyed(f.keyType, &cells[tally]{tallying, lists.Map(kept, func(d uint32) tally { return tallies[d] })}, f.result)
	trimmed.number(f.keys.Take(kept), lists.Map(kept, func(d uint32) uint32 { return f.groups[d] }))
	f.keyed = trimmed
}

// dropRare returns the first divisions by excess, from each of which it takes the excess of the next.
func dropRare(tallies []tally, own []uint32, capacity int) []uint32 {
	excesses := eachCell(func(d uint32) uint64 { return tallies[d].excess })(own)
	own = lists.Map(column.SortedRows([]column.Column{excesses}, []column.SortKey{{Descending: true}}, len(own)), func(i uint32) uint32 { return own[i] })
	floor := tallies[own[capacity]].excess
	for _, d := range own[:capacity] {
		tallies[d].excess -= floor
	}
	first := &tallies[own[0]]
	first.taken += floor
	for _, d := range own[capacity:] {
		first.taken += tallies[d].taken
	}
	return own[:capacity]
}

func unwrapFrequent(m Merge) Merge { return m.of(func(s States) States { return s.(*frequent).keyed }) }

func (f *frequent) finish(m Merge) (column.Flat, error) { return unwrapFrequent(m).Finish() }

// summarize trims, so that a stored state is small.
func (f *frequent) summarize(m Merge) (Batch, error) {
	all, err := f.keyed.summarize(unwrapFrequent(m))
	if err != nil || all.Args.Rows <= f.capacity {
		return all, err
	}
	merged := &frequent{keyed: newKeyed(f.keyType, tallying.newStates(), nil), capacity: f.capacity}
	merged.keyed.absorb(all)
	merged.trim(m.Groups)
	return merged.keyed.summarize(alone(merged.keyed, m.Groups))
}
