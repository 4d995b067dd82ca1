package builtin

import (
	"math"
	"sync"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/blob"
	"searchd/internal/lanes"
	"searchd/sql/function"
)

// Most blocks of times lie between two changes of their zone's offset. Plain arithmetic on whole columns then does.

// steadyOffset returns the offset of many whole seconds, if it has held from two days before the first until the last.
func (x *times) steadyOffset() (offset int64, steady bool) {
	const leastRows, margin = 64, 2 * secondsPerDay
	if x.perSecond != 1 || len(x.ticks.values) < leastRows {
		return 0, false
	}
	first, last := lanes.Bounds(x.ticks.values)
	if first < margin || last > 1<<42 {
		return 0, false
	}
	offset = x.offsetAt(first - margin)
	return offset, last < x.to
}

// divided returns the quotients or remainders of the seconds plus an offset.
func (x *times) divided(offset, divisor int64, remainder bool) []int64 {
	shifted := column.Make[int64](x.arena, len(x.ticks.values))
	lanes.Scale(shifted, x.ticks.values, 1, offset)
	return blob.Cast[int64](divideByConstant(x.arena, blob.Cast[uint64](shifted), uint64(divisor), remainder).Values)
}

// days returns the day of each row, in memory that the caller may change.
func (x *times) days(rows int) []int64 {
	if offset, steady := x.steadyOffset(); steady {
		return x.divided(offset, secondsPerDay, false)
	}
	days := column.Make[int64](x.arena, rows)
	for row := range days {
		if days[row] = x.ticks.at(row); x.perSecond > 0 {
			days[row] = x.moment(row).days()
		}
	}
	return days
}

// byTimeOfDay is general for a part that depends only on the offset and the time of day, and faster on large blocks.
func byTimeOfDay(from, t *types.Type, part datePart, general function.Eval) function.Eval {
	const leastRows = 4096 // that repay making a table
	var tables sync.Map    // by offset
	return func(in []column.Column, rows int) (column.Column, error) {
		if rows < leastRows {
			return general(in, rows)
		}
		x := timesOf(in[0], from)
		offset, steady := x.steadyOffset()
		if !steady {
			return general(in, rows)
		}
		table, ok := tables.Load(offset)
		if !ok {
			table = eachRow(secondsPerDay, func(local int) uint32 { return uint32(part(moment{unix: int64(local) - offset, local: int64(local)})) }).Values
			tables.Store(offset, table)
		}
		parts := convert.Numbers[uint32](column.VectorIn(x.arena, x.divided(offset, secondsPerDay, true)))
		lanes.LookUp(parts, table.([]uint32))
		return convert.Wrap(column.VectorIn(x.arena, parts), t), nil
	}
}

// flooring is roundTimes for n units.
func (u timeUnit) flooring(from, t *types.Type, n int64) function.Eval {
	general, step, local := roundTimes(from, t, u.floor(n)), n*(u.days*secondsPerDay+u.nanos/nanosPerSecond), u.days > 0 || u.name == "Hour"
	if t.Kind != types.KindDateTime || from.Kind != types.KindDateTime || step == 0 || local && n != 1 {
		return general
	}
	return func(in []column.Column, rows int) (column.Column, error) {
		x := timesOf(in[0], from)
		offset, steady := x.steadyOffset()
		if !steady {
			return general(in, rows)
		}
		excess := x.divided(offset*int64(flag(local)), step, true)
		lanes.ScaleAdd(excess, excess, -1, x.ticks.values)
		return convert.Wrap(column.VectorIn(x.arena, excess), t), nil
	}
}

// addByDay adds n units of a day or more to a DateTime in UTC, where all times of one day move alike.
func (u timeUnit) addByDay(x *times, n int64, rows int) column.Column {
	moved := x.byDay(rows, func(d epochDay) int64 {
		return u.add(x.clock, moment{unix: d.midnight(), local: d.midnight()}, n).unix - d.midnight()
	})
	for row, shift := range moved.Values {
		moved.Values[row] = min(max(x.ticks.at(row)+shift, 0), math.MaxUint32)
	}
	return convert.Wrap(moved, types.DateTime)
}
