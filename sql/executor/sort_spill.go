package executor

import (
	"slices"
	"sort"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/lists"
)

// blocksPerRun is about how many runs can be merged within the memory that one took to sort.
const blocksPerRun = 256

// sorter collects rows, and sorts them into a run on disk whenever they pass a threshold.
type sorter struct {
	e         *Execution
	order     ordering
	types     []*types.Type
	top       uint64 // if not 0, how many rows are needed
	threshold int64
	memory    *account

	blocks []column.Block
	file   *spillFile
	runs   []*run // in the order of the input
}

// run is sorted rows: some in memory, and then the rest on disk.
type run struct {
	head    column.Block
	rest    []spilled
	charged int
}

func (s *sorter) add(b column.Block) error {
	if err := s.memory.charge(b.Size() + pieceOverhead*(1+len(b.Columns)) + sortBytesPerRow*b.Rows); err != nil {
		return err
	}
	if s.blocks = append(s.blocks, b); s.threshold == 0 || s.memory.held.Load() < s.threshold {
		return nil
	}
	return s.spill()
}

// sorted returns the rows in memory and their order.
func (s *sorter) sorted() (all column.Block, rows []uint32, err error) {
	if all, err = s.e.concat(s.types, s.blocks); err != nil {
		return all, nil, err
	}
	s.blocks = nil
	rows, err = s.e.sortRows(s.order, s.order.of(all), s.top)
	return all, rows, err
}

func (s *sorter) spill() (err error) {
	if s.file == nil {
		if s.file, err = s.e.newSpillFile(s.types); err != nil {
			return err
		}
	}
	all, rows, err := s.sorted()
	if err != nil || all.Rows == 0 {
		return err
	}
	pieces := slices.Collect(slices.Chunk(rows, min(all.Rows/blocksPerRun+1, s.e.rowsThatFit(all.Rows, all.Size()))))
	r := &run{rest: make([]spilled, len(pieces))}
	s.runs = append(s.runs, r)
	defer s.memory.release()
	return s.e.spread(all.Rows, len(pieces), func(i int) (err error) {
		r.rest[i], err = s.file.write(all.Take(pieces[i]))
		return err
	})
}

// merged returns the rows of all runs. Each task takes the least of them, and sorts those.
func (s *sorter) merged() stream {
	return stream{
		claim: func(t *task, _ int) (more bool, err error) {
			if err := s.refill(); err != nil || len(s.runs) == 0 {
				return false, err
			}
			t.block, err = s.e.concat(s.types, s.takeLeast())
			t.from, t.to = 0, t.block.Rows
			return true, err
		},
		run: func(t *task, push pusher) error {
			rows := column.SortedRows(s.order.of(t.block).Columns, s.order.directions, t.block.Rows)
			return t.yieldBounded(t.block.Take(rows), push)
		},
	}
}

// refill gives each run a head, and drops those that have ended.
func (s *sorter) refill() (err error) {
	for _, r := range s.runs {
		if r.head.Rows > 0 || len(r.rest) == 0 {
			continue
		}
		if err := s.memory.resize(&r.charged, r.rest[0].bytes); err != nil {
			return err
		}
		if r.head, err = s.file.read(r.rest[0]); err != nil {
			return err
		}
		r.rest = r.rest[1:]
	}
	s.runs = slices.DeleteFunc(s.runs, func(r *run) bool { return r.head.Rows == 0 })
	return nil
}

// takeLeast takes from each head the rows up to the least of their last ones, where ties go by run.
func (s *sorter) takeLeast() []column.Block {
	keys, least := lists.Map(s.runs, func(r *run) column.Block { return s.order.of(r.head) }), 0
	for i, k := range keys {
		if s.order.compare(k, keys[least])(k.Rows-1, keys[least].Rows-1) < 0 {
			least = i
		}
	}
	taken := make([]column.Block, len(s.runs))
	for i, r := range s.runs {
		compare := s.order.compare(keys[i], keys[least])
		count := sort.Search(r.head.Rows, func(row int) bool {
			order := compare(row, keys[least].Rows-1)
			return order > 0 || order == 0 && i > least
		})
		if taken[i] = r.head.Slice(0, count); count > 0 {
			r.head = r.head.Slice(count, r.head.Rows)
		}
	}
	return taken
}
