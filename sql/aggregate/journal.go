package aggregate

import (
	"cmp"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/lanes"
	"searchd/internal/lists"
)

// journal keeps the rows that one worker has seen, for functions that need them all.
type journal struct {
	types   []*types.Type
	entries []Batch
	bytes   int
}

func (j *journal) Add(b Batch) {
	const overhead = 128
	if b.Args = b.Args.Clone(); b.GroupCount == 1 {
		b.Groups = Zeros(b.Args.Rows)
	} else {
		b.Groups = slices.Clone(b.Groups)
	}
	j.entries, j.bytes = append(j.entries, b), j.bytes+b.Args.Size()+4*len(b.Groups)+overhead
}

func (j *journal) Size() int { return j.bytes }

func (j *journal) summaryTypes() []*types.Type { return j.types }

func (j *journal) log() *journal { return j }

// inOrder returns the batches of all workers' journals in the order of the input, under their final groups.
func (j *journal) inOrder(m Merge) (batches []Batch) {
	for i, states := range m.States {
		for _, b := range states.(interface{ log() *journal }).log().entries {
			if m.Numbers != nil && m.Groups > 1 {
				if b.GroupCount == 1 {
					b.Groups = make([]uint32, b.Args.Rows)
				}
				lanes.LookUp(b.Groups, m.Numbers[i])
			} else if m.Groups == 1 {
				b.Groups = Zeros(b.Args.Rows)
			}
			batches = append(batches, b)
		}
	}
	slices.SortStableFunc(batches, func(a, b Batch) int { return cmp.Compare(a.Position, b.Position) })
	return batches
}

// replay is inOrder as one batch.
func (j *journal) replay(m Merge) Batch { return j.concat(j.inOrder(m), m.Groups) }

func (j *journal) concat(batches []Batch, groupCount int) Batch {
	groups := column.Concat(types.UInt32, lists.Map(batches, func(b Batch) column.Column { return column.VectorOf(b.Groups...) }))
	all := Batch{Args: column.Block{Rows: groups.Len()}, Groups: column.Values[uint32](groups), GroupCount: groupCount}
	for i, t := range j.types {
		all.Args.Columns = append(all.Args.Columns, column.Concat(t, lists.Map(batches, func(b Batch) column.Column { return b.Args.Columns[i] })))
	}
	return all
}
