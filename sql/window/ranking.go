package window

import (
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

var rankings = []*Function{
	{
		Name:    "row_number",
		Doc:     "The number of the row within its partition, from 1.",
		Example: function.Example{SQL: "SELECT row_number() OVER (ORDER BY number DESC) FROM numbers(3) ORDER BY number LIMIT 1", Want: "3"},
		bind: ranking(types.UInt64, func(_ partition, values []uint64) {
			for i := range values {
				values[i] = uint64(i + 1)
			}
		}),
	},
	{
		Name:    "rank",
		Doc:     "The row_number of the first row that ties with this one.",
		Example: function.Example{SQL: "SELECT rank() OVER (ORDER BY number > 1) AS r FROM numbers(3) ORDER BY r DESC LIMIT 1", Want: "3"},
		bind:    ranking(types.UInt64, byPeers(func(p partition, run int) uint64 { return uint64(p.peers[run] - p.from + 1) })),
	},
	{
		Name: "dense_rank", Aliases: []string{"denseRank"},
		Doc:     "The rank of the row, without gaps after ties.",
		Example: function.Example{SQL: "SELECT dense_rank() OVER (ORDER BY number > 1) AS r FROM numbers(3) ORDER BY r DESC LIMIT 1", Want: "2"},
		bind:    ranking(types.UInt64, byPeers(func(_ partition, run int) uint64 { return uint64(run + 1) })),
	},
	{
		Name: "percent_rank", Aliases: []string{"percentRank"},
		Doc:     "The share of the partition's other rows that come before this one and its ties.",
		Example: function.Example{SQL: "SELECT percent_rank() OVER (ORDER BY number) FROM numbers(3) LIMIT 1, 1", Want: "0.5"},
		bind: ranking(types.Float64, byPeers(func(p partition, run int) float64 {
			return float64(p.peers[run]-p.from) / float64(max(p.to-p.from-1, 1))
		})),
	},
	{
		Name:    "cume_dist",
		Doc:     "The share of the partition's rows that come before this one or tie with it.",
		Example: function.Example{SQL: "SELECT cume_dist() OVER (ORDER BY number) FROM numbers(4) LIMIT 1", Want: "0.25"},
		bind: ranking(types.Float64, byPeers(func(p partition, run int) float64 {
			return float64(p.peers[run+1]-p.from) / float64(p.to-p.from)
		})),
	},
	{
		Name:    "ntile",
		Doc:     "ntile(n) is the number, from 1, of the row's bucket when its partition is cut into n of about one size.",
		Example: function.Example{SQL: "SELECT ntile(2) OVER (ORDER BY number) FROM numbers(5) LIMIT 3, 1", Want: "2"},
		minArgs: 1, maxArgs: 1, bind: bindNtile,
	},
}

// ranking makes a function of one that fills in the values of a partition.
func ranking[T uint64 | float64](t *types.Type, rank func(partition, []T)) func([]function.Arg) (*types.Type, Compute, error) {
	return func([]function.Arg) (*types.Type, Compute, error) {
		return t, func(in Input) (column.Column, error) {
			values := make([]T, in.rows())
			in.each(func(p partition) { rank(p, values[p.from:p.to]) })
			return column.VectorOf(values...), nil
		}, nil
	}
}

func byPeers[T any](value func(p partition, run int) T) func(partition, []T) {
	return func(p partition, values []T) {
		for run, to := range p.peers[1:] {
			fill(values[p.peers[run]-p.from:to-p.from], value(p, run))
		}
	}
}

func bindNtile(args []function.Arg) (*types.Type, Compute, error) {
	if args[0].Const == nil || !args[0].Type.IsInteger() || convert.Numbers[int64](args[0].Const)[0] <= 0 {
		return nil, nil, errcode.BadArguments.Errorf("the number of buckets must be a positive constant integer")
	}
	buckets := int(convert.Numbers[int64](args[0].Const)[0])
	return ranking(types.UInt64, func(_ partition, values []uint64) {
		size, larger := len(values)/buckets, len(values)%buckets
		for bucket := 0; len(values) > 0; bucket++ {
			count := size
			if bucket < larger {
				count++
			}
			fill(values[:count], uint64(bucket+1))
			values = values[count:]
		}
	})(nil)
}
