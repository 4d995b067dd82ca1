package aggregate

import (
	"slices"
	"unsafe"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/lists"
	"searchd/sql/keytable"
)

// Batch is some rows to aggregate. A function must copy what it keeps of them, and must not write to Groups.
type Batch struct {
	Args       column.Block
	Groups     []uint32 // of each row
	GroupCount int      // so far
	Ungrouped  bool     // there will never be a second group
	// Position is the place of the batch in the input. It never falls from one batch of a worker to
	// the next, and no two workers share one.
	Position int64
}

func (b Batch) take(rows []uint32) Batch {
	if len(rows) < b.Args.Rows {
		b.Groups = b.groupsOf(rows)
		b.Args = b.Args.Take(rows)
	}
	return b
}

// pick is take without copying the arguments.
func (b Batch) pick(rows []uint32) Batch {
	if len(rows) < b.Args.Rows {
		b.Groups = b.groupsOf(rows)
		b.Args = column.Block{Columns: lists.Map(b.Args.Columns, func(c column.Column) column.Column { return column.Pick(c, rows) }), Rows: len(rows)}
	}
	return b
}

func (b Batch) groupsOf(rows []uint32) []uint32 {
	if b.GroupCount == 1 {
		return b.Groups[:len(rows)]
	}
	return column.Values[uint32](column.TakeIn(column.ArenaOf(b.Args.Columns...), column.VectorOf(b.Groups...), rows))
}

var zeros [1 << 16]uint32

// Zeros returns the groups of so many rows that are all in the first.
func Zeros(rows int) []uint32 {
	if rows > len(zeros) {
		return make([]uint32, rows)
	}
	return zeros[:rows:rows]
}

// States is what one worker knows of each of its groups.
type States interface {
	// Add takes in a batch of at least one row.
	Add(Batch)
	// Size returns the bytes held.
	Size() int
	// finish returns the results of a merge of states like the receiver.
	finish(Merge) (column.Flat, error)

	// summarize is like finish, but returns rows that stand for all that each group has seen.
	summarize(Merge) (Batch, error)
	// summaryTypes returns the types of those rows.
	summaryTypes() []*types.Type
	// absorb is Add for those rows.
	absorb(Batch)
}

// Merge is the work of all workers on one function.
type Merge struct {
	States []States // at least one
	// Numbers holds the final number of each group of each States. Several of one States may share
	// it. It is nil for a lone States whose numbers are final.
	Numbers [][]uint32
	Groups  int
	Spread  keytable.Spread
}

// Finish returns the result of each group, and uses up the states.
func (m Merge) Finish() (column.Flat, error) { return m.States[0].finish(m) }

// of returns the merge of something that each of the states holds.
func (m Merge) of(inner func(States) States) Merge {
	m.States = slices.Clone(m.States)
	for i, s := range m.States {
		m.States[i] = inner(s)
	}
	return m
}

// alone returns the merge of states that need no merging.
func alone(s States, groups int) Merge {
	return Merge{States: []States{s}, Groups: groups, Spread: func(tasks int, do func(int)) error {
		for task := range tasks {
			do(task)
		}
		return nil
	}}
}

// reduce returns the results of fresh states for one batch, which may be empty.
func reduce(s States, all Batch) (column.Flat, error) {
	if all.Args.Rows > 0 {
		s.Add(all)
	}
	return alone(s, all.GroupCount).Finish()
}

// cellRules is a function whose state is one fixed-size C per group, which starts as zero.
// A C is stored as it lies in memory, so it holds only numbers, without padding.
type cellRules[C any] struct {
	add    func(cells []C, b Batch)
	merge  func(into *C, from C)
	result func(cells []C) column.Flat
}

func (r cellRules[C]) newStates() States { return &cells[C]{cellRules: r} }

type cells[C any] struct {
	cellRules[C]
	cells []C
}

func (s *cells[C]) Add(b Batch) {
	s.cells = extend(s.cells, b.GroupCount)
	s.add(s.cells, b)
}

func (s *cells[C]) width() int { return int(unsafe.Sizeof(*new(C))) }

func (s *cells[C]) Size() int { return cap(s.cells) * s.width() }

func (s *cells[C]) merged(m Merge) []C {
	if m.Numbers == nil {
		return extend(s.cells, m.Groups)
	}
	merged := make([]C, m.Groups)
	for i, states := range m.States {
		for group, cell := range states.(*cells[C]).cells {
			s.merge(&merged[m.Numbers[i][group]], cell)
		}
	}
	return merged
}

func (s *cells[C]) finish(m Merge) (column.Flat, error) { return s.result(s.merged(m)), nil }

func (s *cells[C]) bytesOf(cells []C) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(cells))), len(cells)*s.width())
}

func (s *cells[C]) summaryTypes() []*types.Type { return []*types.Type{types.FixedString(s.width())} }

func (s *cells[C]) summarize(m Merge) (Batch, error) {
	raw := &column.Strings{Offsets: column.EvenOffsets(m.Groups, s.width()), Data: s.bytesOf(s.merged(m))}
	return Batch{Args: blockOf(raw), Groups: lists.Sequence(m.Groups), GroupCount: m.Groups}, nil
}

func (s *cells[C]) absorb(b Batch) {
	s.cells = extend(s.cells, b.GroupCount)
	raw, cell := column.Flatten(b.Args.Columns[0]).(*column.Strings), make([]C, 1)
	for row, group := range b.Groups {
		copy(s.bytesOf(cell), raw.At(row))
		s.merge(&s.cells[group], cell[0])
	}
}

func blockOf(columns ...column.Column) column.Block {
	return column.Block{Columns: columns, Rows: columns[0].Len()}
}

// extend pads s with zeros to length n, doubling its capacity when it runs out.
func extend[T any](s []T, n int) []T {
	if n > cap(s) {
		s = slices.Grow(s, max(n-len(s), len(s)))
	}
	return s[:max(n, len(s))]
}

// eachCell makes a column of one number per cell.
func eachCell[C any, T column.Element](value func(C) T) func([]C) column.Flat {
	return func(cells []C) column.Flat {
		values := make([]T, len(cells))
		for i, cell := range cells {
			values[i] = value(cell)
		}
		return column.VectorOf(values...)
	}
}
