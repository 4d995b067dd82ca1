package aggregate

import (
	"math/rand/v2"
	"unsafe"

	"searchd/engine/column"
	"searchd/engine/types"
)

// sketch is a summary of bounded size, of a group's values. Its zero value has seen none.
type sketch[S any] interface {
	*S
	// Merge takes in another, which it may use up.
	Merge(other *S)
	size() int
	AppendTo(stored []byte) []byte
	// Absorb takes in what AppendTo made, and reports whether that is sound.
	Absorb(stored []byte) bool
}

// sketches holds a sketch for each group.
type sketches[S any, P sketch[S]] struct {
	add    func(all []S, b Batch) (grown int)
	result func(all []S) (column.Flat, error)

	all     []S
	bytes   int
	damaged bool
}

// secretFactor spreads the keys of a sketch's table over its slots, in a way that no one can foresee. No result depends on it.
var secretFactor = rand.Uint64() | 1

func (s *sketches[S, P]) Add(b Batch) {
	s.all = extend(s.all, b.GroupCount)
	s.bytes += s.add(s.all, b)
}

func (s *sketches[S, P]) Size() int { return s.bytes + cap(s.all)*int(unsafe.Sizeof(*new(S))) }

func (s *sketches[S, P]) merged(m Merge) ([]S, error) {
	for _, states := range m.States {
		if states.(*sketches[S, P]).damaged {
			return nil, errDamagedState
		}
	}
	if m.Numbers == nil {
		return extend(s.all, m.Groups), nil
	}
	const shares = 16
	merged := make([]S, m.Groups)
	return merged, m.Spread(shares, func(share int) {
		for i, states := range m.States {
			own := states.(*sketches[S, P]).all
			for group, final := range m.Numbers[i][:len(own)] {
				if int(final)%shares == share {
					P(&merged[final]).Merge(&own[group])
				}
			}
		}
	})
}

func (s *sketches[S, P]) finish(m Merge) (column.Flat, error) {
	all, err := s.merged(m)
	if err != nil {
		return nil, err
	}
	return s.result(all)
}

func (s *sketches[S, P]) summaryTypes() []*types.Type { return []*types.Type{types.String} }

func (s *sketches[S, P]) summarize(m Merge) (Batch, error) {
	all, err := s.merged(m)
	stored, groups := column.StringsOf(), []uint32{}
	for group := range all {
		if own := P(&all[group]); own.size() > 0 {
			stored.Data, groups = own.AppendTo(stored.Data), append(groups, uint32(group))
			stored.EndRow()
		}
	}
	return Batch{Args: blockOf(stored), Groups: groups, GroupCount: m.Groups}, err
}

func (s *sketches[S, P]) absorb(b Batch) {
	s.all = extend(s.all, b.GroupCount)
	stored := column.Flatten(b.Args.Columns[0]).(*column.Strings)
	for row, group := range b.Groups {
		own := P(&s.all[group])
		s.bytes -= own.size()
		s.damaged = !own.Absorb(stored.At(row)) || s.damaged
		s.bytes += own.size()
	}
}
