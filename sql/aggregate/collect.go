package aggregate

import (
	"math"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

var collections = []*Function{
	{
		Name: "groupArray", Aliases: []string{"array_agg"}, minArgs: 1, maxArgs: 1, takesParameter: true,
		Doc:     "groupArray(x) is an array of the values, in the order of the input. groupArray(n)(x) keeps the first n.",
		Example: function.Example{SQL: "SELECT groupArray(number) FROM numbers(3)", Want: "[0,1,2]"},
		bind:    bindGroupArray,
	},
	{
		Name: "groupUniqArray", minArgs: 1, maxArgs: 1, takesParameter: true, distinct: true,
		Doc:     "groupUniqArray(x) is an array of the distinct values. groupUniqArray(n)(x) keeps n of them.",
		Example: function.Example{SQL: "SELECT groupUniqArray(number % 2) FROM numbers(5)", Want: "[0,1]"},
		bind:    bindGroupArray,
	},
}

func bindGroupArray(param function.Arg, args []*types.Type) (*types.Type, func() States, error) {
	limit := 0
	if param.Type != nil {
		size := convert.Numbers[float64](param.Const)[0]
		if !param.Type.IsInteger() || size < 1 {
			return nil, nil, errcode.BadArguments.Errorf("the size must be a positive integer")
		}
		limit = int(min(size, math.MaxUint32))
	}
	return types.Array(args[0]), newCollector(args[0], limit, func(all *column.Array) column.Flat { return all }), nil
}

// collector gathers the values of each group, and makes its result from all of them.
type collector struct {
	journal
	limit  int   // of values per group, or 0
	counts []int // per group, if there is a limit
	result func(*column.Array) column.Flat
}

func newCollector(t *types.Type, limit int, result func(*column.Array) column.Flat) func() States {
	return func() States {
		return &collector{journal: journal{types: []*types.Type{t}}, limit: limit, result: result}
	}
}

func (c *collector) Add(b Batch) {
	if b = c.withinLimit(b); b.Args.Rows > 0 {
		c.journal.Add(b)
	}
}

func (c *collector) withinLimit(b Batch) Batch {
	if c.limit == 0 {
		return b
	}
	c.counts = extend(c.counts, b.GroupCount)
	var rows []uint32
	for row, group := range b.Groups {
		if c.counts[group]++; c.counts[group] <= c.limit {
			rows = append(rows, uint32(row))
		}
	}
	return b.take(rows)
}

func (c *collector) Size() int { return c.journal.Size() + 8*cap(c.counts) }

func (c *collector) finish(m Merge) (column.Flat, error) {
	c.counts = nil
	all := c.withinLimit(c.replay(m))
	values := all.Args.Columns[0]
	if m.Groups == 1 {
		return c.result(column.ArrayOf(column.Flatten(values))), nil
	}
	// A counting sort, in which offsets[group+1] moves from the start of the group to its end.
	offsets := make(column.Offsets, m.Groups+2)
	for _, group := range all.Groups {
		offsets[group+2]++
	}
	for i := 2; i < len(offsets); i++ {
		offsets[i] += offsets[i-1]
	}
	rows := make([]uint32, all.Args.Rows)
	for row, group := range all.Groups {
		rows[offsets[group+1]] = uint32(row)
		offsets[group+1]++
	}
	return c.result(&column.Array{Offsets: offsets[:m.Groups+1], Elems: column.Flatten(values.Take(rows))}), nil
}
