package aggregate

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

const maxConditions = 32

var events = []*Function{
	{
		Name: "windowFunnel", minArgs: 2, maxArgs: 1 + maxConditions, minParams: 1, maxParams: 4,
		Doc: "windowFunnel(window[, mode, ...])(time, condition, ...) is how many of the conditions held one after another " +
			"within the window. The modes are 'strict_order', 'strict_increase' and 'strict_deduplication'.",
		Example: example("windowFunnel(2)(number, number = 0, number = 2, number = 3)", 4, "2"),
		bind:    bindFunnel,
	},
	{
		Name: "retention", minArgs: 2, maxArgs: maxConditions,
		Doc:     "retention(first, condition, ...) is an array that says for each condition whether both it and the first held in some row.",
		Example: example("retention(number = 0, number = 1, number = 9)", 3, "[1,1,0]"),
		bind:    bindRetention,
	},
	{
		Name: "sequenceMatch", minArgs: 2, maxArgs: 1 + maxConditions, minParams: 1, maxParams: 1,
		Doc: "sequenceMatch(pattern)(time, condition, ...) is whether the events match a pattern made of (?N) for a condition, " +
			". for any event, .* for any run of them, and (?t<=N) and the like for the time between two.",
		Example: example("sequenceMatch('(?1)(?t>1)(?2)')(number, number = 0, number = 2)", 3, "1"),
		bind:    bindSequence(types.UInt8, 1),
	},
	{
		Name: "sequenceCount", minArgs: 2, maxArgs: 1 + maxConditions, minParams: 1, maxParams: 1, NeverNull: true,
		Doc:     "sequenceCount(pattern)(time, condition, ...) is the number of matches of sequenceMatch that do not overlap.",
		Example: example("sequenceCount('(?1)(?2)')(number, number % 2 = 0, number % 2 = 1)", 5, "2"),
		bind:    bindSequence(types.UInt64, math.MaxInt),
	},
	{
		Name: "deltaSum", minArgs: 1, maxArgs: 1, NeverNull: true,
		Doc:     "deltaSum(x) adds up the rises from each value to the next.",
		Example: example("deltaSum(number % 3)", 5, "3"),
		bind:    bindDeltaSum,
	},
	{
		Name: "deltaSumTimestamp", minArgs: 2, maxArgs: 2,
		Doc:     "deltaSumTimestamp(x, time) is deltaSum of the values in order of time.",
		Example: example("deltaSumTimestamp(number % 3, -number)", 5, "2"),
		bind:    bindDeltaSum,
	},
}

// conditionBits returns for each row a number whose bit i says whether condition i holds.
func conditionBits(conditions []column.Column, rows int) []uint32 {
	bits := make([]uint32, rows)
	for i, condition := range conditions {
		for row, holds := range convert.Truth(condition) {
			bits[row] |= uint32(min(holds, 1)) << i
		}
	}
	return bits
}

func bindRetention(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
	rules := cellRules[uint32]{
		add: func(cells []uint32, b Batch) {
			for row, bits := range conditionBits(b.Args.Columns, b.Args.Rows) {
				cells[b.Groups[row]] |= bits
			}
		},
		merge: func(into *uint32, from uint32) { *into |= from },
		result: func(cells []uint32) column.Flat {
			held := column.VectorOf[uint8]()
			for _, bits := range cells {
				for i := range args {
					held.Values = append(held.Values, uint8(bits&(bits>>i)&1))
				}
			}
			return &column.Array{Offsets: column.EvenOffsets(len(cells), len(args)), Elems: held}
		},
	}
	return types.Array(types.UInt8), rules.newStates, wantConditions(args...)
}

// history is the events of one group in order of time: when each was, and which conditions held.
type history struct {
	times []uint64
	held  []uint32
}

// bindHistory binds a function of (time, condition, ...). Unless keepsAll, rows in which no condition holds are dropped.
func bindHistory(args []*types.Type, result *types.Type, keepsAll bool, score func(history) int) (*types.Type, func() States, error) {
	isTime := func(t *types.Type) bool {
		return t.IsUnsigned() || t.Kind == types.KindDate || t.Kind == types.KindDateTime
	}
	if err := want("a Date, a DateTime or an unsigned integer", isTime, args[0]); err != nil {
		return nil, nil, err
	}
	pack := func(b Batch) (Batch, error) {
		held, rows := conditionBits(b.Args.Columns[1:], b.Args.Rows), []uint32{}
		for row, bits := range held {
			if bits != 0 || keepsAll {
				rows = append(rows, uint32(row))
			}
		}
		b.Args = blockOf(column.VectorOf(convert.Numbers[uint64](b.Args.Columns[0])...), column.VectorOf(held...))
		return b.take(rows), nil
	}
	return result, after(pack, collecting([]*types.Type{types.UInt64, types.UInt32}, 0, func(all grouped) (column.Flat, error) {
		all = all.sortedBy(0, column.SortKey{})
		times, held := column.Values[uint64](all.args[0]), column.Values[uint32](all.args[1])
		return convert.Wrap(perGroup(all, func(from, to int) uint64 { return uint64(score(history{times[from:to], held[from:to]})) }), result), nil
	})), wantConditions(args[1:]...)
}

type funnel struct {
	window                        uint64
	ordered, increasing, noRepeat bool
}

func bindFunnel(params parameters, args []*types.Type) (*types.Type, func() States, error) {
	window, err := params.number(0, 0)
	if err != nil {
		return nil, nil, err
	}
	f := funnel{window: convert.WrapFloat(window)}
	for i := 1; i < len(params); i++ {
		mode, err := params.text(i)
		if err != nil {
			return nil, nil, err
		}
		flag := map[string]*bool{"strict_order": &f.ordered, "strict_increase": &f.increasing, "strict_deduplication": &f.noRepeat}[mode]
		if flag == nil {
			return nil, nil, errcode.NotImplemented.Errorf("the mode %.100q is not supported", mode)
		}
		*flag = true
	}
	return bindHistory(args, types.UInt8, f.ordered, f.depth)
}

// funnelEvent is one condition that held. Its step is -1 for a row in which none did.
type funnelEvent struct {
	time uint64
	step int
}

// eventsOf puts the events of one moment in order of step.
func (f funnel) eventsOf(h history) (list []funnelEvent) {
	for row, held := range h.held {
		if held == 0 {
			list = append(list, funnelEvent{h.times[row], -1})
		}
		for ; held != 0; held &= held - 1 {
			list = append(list, funnelEvent{h.times[row], bits.TrailingZeros32(held)})
		}
	}
	slices.SortFunc(list, func(a, b funnelEvent) int { return cmp.Or(cmp.Compare(a.time, b.time), a.step-b.step) })
	return list
}

func (f funnel) depth(h history) (reached int) {
	var chains [maxConditions]struct{ start, last uint64 } // the latest that reaches each step
	for _, e := range f.eventsOf(h) {
		switch {
		case e.step == 0:
			chains[0].start, chains[0].last, reached = e.time, e.time, max(reached, 1)
		case reached == 0:
		case e.step < 0, f.ordered && e.step > reached, f.noRepeat && e.step < reached:
			return reached
		case e.step <= reached:
			if before := chains[e.step-1]; e.time-before.start <= f.window && (!f.increasing || before.last < e.time) {
				chains[e.step].start, chains[e.step].last, reached = before.start, e.time, max(reached, e.step+1)
			}
		}
	}
	return reached
}

func bindDeltaSum(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
	t := args[0]
	return t, collecting(args, 0, func(all grouped) (column.Flat, error) {
		if len(args) > 1 {
			all = all.sortedBy(1, column.SortKey{})
		}
		switch {
		case t.IsFloat():
			return narrow(rises[float64](all), t), nil
		case t.IsUnsigned():
			return convert.Wrap(rises[uint64](all), t), nil
		}
		return convert.Wrap(rises[int64](all), t), nil
	}), want("an integer or a float", (*types.Type).IsNumber, t)
}

func rises[T column.Number](all grouped) *column.Vector[T] {
	values := convert.Numbers[T](all.args[0])
	return perGroup(all, func(from, to int) (sum T) {
		for row := from + 1; row < to; row++ {
			if values[row] > values[row-1] {
				sum += values[row] - values[row-1]
			}
		}
		return sum
	})
}
