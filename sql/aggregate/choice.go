package aggregate

import (
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
)

var choices = []*Function{
	{
		Name: "min", AnyCase: true, minArgs: 1, maxArgs: 1,
		Doc:     "min(x) is the least value.",
		Example: function.Example{SQL: "SELECT min(number) FROM numbers(2, 3)", Want: "2"},
		bind:    bindExtreme(false),
	},
	{
		Name: "max", AnyCase: true, minArgs: 1, maxArgs: 1,
		Doc:     "max(x) is the greatest value.",
		Example: function.Example{SQL: "SELECT max(number) FROM numbers(2, 3)", Want: "4"},
		bind:    bindExtreme(true),
	},
	{
		Name: "any", Aliases: []string{"any_value", "first_value"}, minArgs: 1, maxArgs: 1,
		Doc:     "any(x) is the first value.",
		Example: function.Example{SQL: "SELECT any(number) FROM numbers(2, 3)", Want: "2"},
		bind:    choiceRule{}.bind,
	},
	{
		Name: "anyLast", Aliases: []string{"last_value"}, minArgs: 1, maxArgs: 1,
		Doc:     "anyLast(x) is the last value.",
		Example: function.Example{SQL: "SELECT anyLast(number) FROM numbers(2, 3)", Want: "4"},
		bind:    choiceRule{latest: true}.bind,
	},
	{
		Name: "any_respect_nulls", minArgs: 1, maxArgs: 1, seesNulls: true,
		Aliases: []string{"anyRespectNulls", "any_value_respect_nulls", "anyValueRespectNulls", "first_value_respect_nulls", "firstValueRespectNulls"},
		Doc:     "any_respect_nulls(x) is the first value, even if it is NULL.",
		Example: example("any_respect_nulls(nullIf(number, 0))", 3, `\N`),
		bind:    choiceRule{}.bind,
	},
	{
		Name: "anyLast_respect_nulls", minArgs: 1, maxArgs: 1, seesNulls: true,
		Aliases: []string{"anyLastRespectNulls", "last_value_respect_nulls", "lastValueRespectNulls"},
		Doc:     "anyLast_respect_nulls(x) is the last value, even if it is NULL.",
		Example: example("anyLast_respect_nulls(nullIf(number, 2))", 3, `\N`),
		bind:    choiceRule{latest: true}.bind,
	},
	{
		Name: "argMin", Aliases: []string{"min_by"}, minArgs: 2, maxArgs: 2,
		Doc:     "argMin(x, y) is the x of the first row with the least y.",
		Example: function.Example{SQL: "SELECT argMin(number, number % 3) FROM numbers(1, 6)", Want: "3"},
		bind:    choiceRule{}.bind,
	},
	{
		Name: "argMax", Aliases: []string{"max_by"}, minArgs: 2, maxArgs: 2,
		Doc:     "argMax(x, y) is the x of the first row with the greatest y.",
		Example: function.Example{SQL: "SELECT argMax(number, number % 3) FROM numbers(1, 6)", Want: "2"},
		bind:    choiceRule{greatest: true}.bind,
	},
}

// choiceRule says which row of a group wins: by its last argument if there is a key, and then by position.
type choiceRule struct {
	greatest, latest bool
}

func (r choiceRule) bind(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
	if len(args) == 1 {
		return args[0], newChoice(args[0], nil, r), nil
	}
	return args[0], newChoice(args[0], args[1], r), args[1].CheckComparable("the key")
}

// choice keeps one row of each group. Winners are appended to its columns, which are compacted once
// they hold mostly rows that have since lost.
type choice struct {
	choiceRule
	valueType, keyType *types.Type

	best         []uint32 // each group's row; 0, which holds defaults, if it has none
	values, keys column.Flat
	positions    []int64
	compacted    int // the size after the last compaction
}

func newChoice(value, key *types.Type, rule choiceRule) func() States {
	return func() States { return rule.newChoice(value, key) }
}

func (r choiceRule) newChoice(value, key *types.Type) *choice {
	c := &choice{choiceRule: r, valueType: value, keyType: key, values: column.New(value), positions: []int64{0}}
	column.AppendDefaults(c.values, value, 1)
	if key != nil {
		c.keys = column.New(key)
		column.AppendDefaults(c.keys, key, 1)
	}
	return c
}

func (c *choice) Add(b Batch) {
	c.best = extend(c.best, b.GroupCount)
	c.offer(b.Args.Columns[0], b.Args.Columns[len(b.Args.Columns)-1], b.Groups, nil, b.Position)
}

// offer lets rows challenge the best of their groups. They have the given positions, or all the later
// one if those are nil.
func (c *choice) offer(values, keys column.Column, groups []uint32, positions []int64, later int64) {
	var versusKept, versusOffered column.Comparator
	if c.keys != nil {
		if !c.keyType.IsString() {
			keys = column.Flatten(keys)
		}
		order := column.SortKey{Descending: c.greatest}
		versusKept, versusOffered = column.Compare(keys, c.keys, order), column.Compare(keys, keys, order)
	}
	kept := len(c.positions) // an offered row that leads is numbered from here
	positionOf := func(row int) int64 {
		if row < kept {
			return c.positions[row]
		}
		return positions[row-kept]
	}
	var changed []uint32
	for row, group := range groups {
		best, order := int(c.best[group]), 0
		switch {
		case best == 0:
			order = -1
		case c.keys == nil:
		case best < kept:
			order = versusKept(row, best)
		default:
			order = versusOffered(row, best-kept)
		}
		if order < 0 || order == 0 && c.latest == (positions == nil || positions[row] >= positionOf(best)) {
			if best < kept {
				changed = append(changed, group)
			}
			c.best[group] = uint32(kept + row)
		}
	}
	winners := make([]uint32, len(changed))
	for i, group := range changed {
		winners[i], c.best[group] = c.best[group]-uint32(kept), uint32(kept+i)
		if positions != nil {
			later = positions[winners[i]]
		}
		c.positions = append(c.positions, later)
	}
	c.values.Append(values.Take(winners))
	if c.keys != nil {
		c.keys.Append(keys.Take(winners))
	}
	const slack = 64 << 10
	if c.Size() > 2*c.compacted+slack {
		c.compact()
	}
}

// compact keeps the defaults and then the winners, in order of group, and returns those groups.
func (c *choice) compact() (groups []uint32) {
	rows := []uint32{0}
	for group, row := range c.best {
		if row != 0 {
			c.best[group] = uint32(len(rows))
			rows, groups = append(rows, row), append(groups, uint32(group))
		}
	}
	c.values, c.positions = column.Flatten(c.values.Take(rows)), column.Values[int64](column.VectorOf(c.positions...).Take(rows))
	if c.keys != nil {
		c.keys = column.Flatten(c.keys.Take(rows))
	}
	c.compacted = c.Size()
	return groups
}

func (c *choice) Size() int {
	size := 4*len(c.best) + 8*len(c.positions) + c.values.Size()
	if c.keys != nil {
		size += c.keys.Size()
	}
	return size
}

func (c *choice) merged(m Merge) *choice {
	if m.Numbers == nil {
		return c
	}
	merged := c.newChoice(c.valueType, c.keyType)
	merged.best = make([]uint32, m.Groups)
	for i, states := range m.States {
		merged.merge(states.(*choice), m.Numbers[i])
	}
	return merged
}

func (c *choice) finish(m Merge) (column.Flat, error) {
	c = c.merged(m)
	return column.Flatten(c.values.Take(extend(c.best, m.Groups))), nil
}

func (c *choice) summaryTypes() []*types.Type {
	if c.keys == nil {
		return []*types.Type{c.valueType}
	}
	return []*types.Type{c.valueType, c.keyType}
}

func (c *choice) summarize(m Merge) (Batch, error) {
	c = c.merged(m)
	groups := c.compact()
	winners := blockOf(c.values)
	if c.keys != nil {
		winners = blockOf(c.values, c.keys)
	}
	return Batch{Args: winners.Slice(1, winners.Rows), Groups: groups, GroupCount: m.Groups}, nil
}

func (c *choice) absorb(b Batch) { c.Add(b) }

func (c *choice) merge(other *choice, numbers []uint32) {
	groups := other.compact()
	for i, group := range groups {
		groups[i] = numbers[group]
	}
	var keys column.Column
	if c.keys != nil {
		keys = other.keys.Slice(1, len(groups)+1)
	}
	c.offer(other.values.Slice(1, len(groups)+1), keys, groups, other.positions[1:], 0)
}
