package aggregate

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/lists"
	"searchd/sql/keytable"
)

// keyed divides each group by its first argument, and runs a function of the others over each division.
type keyed struct {
	keyType *types.Type
	inner   States
	result  func(grouped) (column.Flat, error)

	table  *keytable.Table
	keys   column.Flat // of each division
	groups []uint32    // of each division
}

// byKey makes its result from the keys of each group, in ascending order, beside the results of inner.
func byKey(key *types.Type, inner func() States, result func(grouped) (column.Flat, error)) func() States {
	return func() States { return newKeyed(key, inner(), result) }
}

func newKeyed(key *types.Type, inner States, result func(grouped) (column.Flat, error)) *keyed {
	return &keyed{key, inner, result, keytable.New([]*types.Type{key, types.UInt32}), column.New(key), nil}
}

// number returns the division of each row.
func (k *keyed) number(keys column.Column, groups []uint32) []uint32 {
	numbers, fresh := k.table.Insert(blockOf(keys, column.VectorOf(groups...)))
	if len(fresh) > 0 {
		k.keys.Append(keys.Take(fresh))
	}
	for _, row := range fresh {
		k.groups = append(k.groups, groups[row])
	}
	return numbers
}

func (k *keyed) divide(b Batch) Batch {
	b.Groups = k.number(b.Args.Columns[0], b.Groups)
	b.Args.Columns, b.GroupCount, b.Ungrouped = b.Args.Columns[1:], len(k.groups), false
	return b
}

func (k *keyed) Add(b Batch) { k.inner.Add(k.divide(b)) }

func (k *keyed) absorb(b Batch) { k.inner.absorb(k.divide(b)) }

func (k *keyed) Size() int { return k.inner.Size() + k.table.Size() + k.keys.Size() + 4*cap(k.groups) }

// merged returns the divisions of all workers, and the merge of their states.
func (k *keyed) merged(m Merge) (*keyed, Merge) {
	all, inner := k, m.of(func(s States) States { return s.(*keyed).inner })
	if m.Numbers != nil {
		all, inner.Numbers = newKeyed(k.keyType, nil, nil), make([][]uint32, len(m.States))
		for i, states := range m.States {
			if own := states.(*keyed); len(own.groups) > 0 {
				final := lists.Map(own.groups, func(group uint32) uint32 { return m.Numbers[i][group] })
				inner.Numbers[i] = slices.Clone(all.number(own.keys, final))
			}
		}
	}
	inner.Groups = len(all.groups)
	return all, inner
}

func (k *keyed) finish(m Merge) (column.Flat, error) {
	all, inner := k.merged(m)
	results, err := inner.Finish()
	if err != nil {
		return nil, err
	}
	divisions := byGroup(Batch{Args: blockOf(all.keys, results), Groups: all.groups, GroupCount: m.Groups})
	return k.result(divisions.sortedBy(0, column.SortKey{}))
}

func (k *keyed) summaryTypes() []*types.Type {
	return append([]*types.Type{k.keyType}, k.inner.summaryTypes()...)
}

func (k *keyed) summarize(m Merge) (Batch, error) {
	all, inner := k.merged(m)
	b, err := k.inner.summarize(inner)
	b.Args.Columns = append([]column.Column{all.keys.Take(b.Groups)}, b.Args.Columns...)
	b.Groups, b.GroupCount = lists.Map(b.Groups, func(division uint32) uint32 { return all.groups[division] }), m.Groups
	return b, err
}
