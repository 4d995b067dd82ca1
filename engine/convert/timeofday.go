package convert

import (
	"searchd/engine/column"
	"searchd/engine/types"
)

// timeOfDay converts to or from a Time or Time64, by way of its seconds.
func (p planner) timeOfDay(from, to *types.Type) (step, error) {
	switch {
	case from.IsTimeOfDay():
		return p.plan(from.Seconds(), to)
	case from.IsTemporal():
		return func(c column.Flat) (column.Flat, error) {
			ticks, perSecond := make([]int64, c.Len()), to.TicksPerSecond()
			for row, stored := range Numbers[int64](c) {
				moment := Time(stored, from)
				hour, minute, second := moment.Clock()
				ticks[row] = int64(3600*hour+60*minute+second)*perSecond + int64(moment.Nanosecond())/(1e9/perSecond)
			}
			return Wrap(column.VectorOf(ticks...), to), nil
		}, nil
	case !from.IsNumeric():
		return nil, mismatch(from, to)
	}
	seconds := types.DecimalOfWidth(8, to.Scale)
	scaled, err := p.plan(from, seconds)
	return scaled.then(func(c column.Flat) (column.Flat, error) {
		ticks, most := make([]int64, c.Len()), (types.MaxTimeSeconds+1)*to.TicksPerSecond()-1
		for row, x := range Numbers[int64](c) {
			if ticks[row] = min(max(x, -most), most); p.exact && ticks[row] != x {
				return nil, overflow(c, row, seconds, to)
			}
		}
		return Wrap(column.VectorOf(ticks...), to), nil
	}), err
}
