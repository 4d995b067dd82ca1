package keytable

import (
	"math"
	"math/bits"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
)

// None stands for no row.
const None = math.MaxUint32

// BytesPerRow is about what an Index holds for each row, beside long keys.
const BytesPerRow = 3 * slotSize

const (
	chunkShift       = 14 // rows are encoded in chunks of 1<<chunkShift
	maxPartitionBits = 8
)

// Spread calls do for the tasks 0 to tasks-1, on as many goroutines as it likes.
type Spread func(tasks int, do func(task int)) error

// Index finds the rows of a block by key. It is safe for concurrent use.
type Index struct {
	// Next holds, for each row, the next one with an equal key, or None.
	Next []uint32

	layout     layout
	partitions []slots // by the leading bits of the hash
	shift      uint
	stored     store
}

// Build indexes a block of fewer than None rows. The work is split by hash, so it needs no locks.
func Build(keyTypes []*types.Type, block column.Block, spread Spread) (*Index, error) {
	chunks := (block.Rows + 1<<chunkShift - 1) >> chunkShift
	partitionBits := min(bits.Len(uint(block.Rows>>chunkShift)), maxPartitionBits)
	x := &Index{
		Next:       make([]uint32, block.Rows),
		layout:     newLayout(keyTypes),
		partitions: make([]slots, 1<<partitionBits),
		shift:      uint(64 - partitionBits),
		stored:     store{make([]keys, chunks), chunkShift},
	}
	parted := make([]partedRows, chunks)
	err := spread(chunks, func(chunk int) {
		rows := block.Slice(chunk<<chunkShift, min((chunk+1)<<chunkShift, block.Rows))
		k := &x.stored.chunks[chunk]
		k.encode(x.layout, rows.Columns, rows.Rows)
		parted[chunk] = x.part(k.hashes)
	})
	if err != nil {
		return nil, err
	}
	return x, spread(len(x.partitions), func(partition int) { x.fill(partition, parted) })
}

// partedRows is the rows of one chunk, in order of partition and then of row.
type partedRows struct {
	rows   []uint16
	starts []int32
}

func (p partedRows) of(partition int) []uint16 {
	return p.rows[p.starts[partition]:p.starts[partition+1]]
}

func (x *Index) part(hashes []uint64) partedRows {
	p := partedRows{make([]uint16, len(hashes)), make([]int32, len(x.partitions)+1)}
	for _, hash := range hashes {
		p.starts[hash>>x.shift]++
	}
	for i := range x.partitions {
		p.starts[i+1] += p.starts[i]
	}
	for row, hash := range slices.Backward(hashes) {
		start := &p.starts[hash>>x.shift]
		*start--
		p.rows[*start] = uint16(row)
	}
	return p
}

// fill inserts the rows of one partition last to first, which leaves each chain in order.
func (x *Index) fill(partition int, parted []partedRows) {
	count := 0
	for _, p := range parted {
		count += len(p.of(partition))
	}
	s := newSlots(count)
	for chunk, p := range slices.Backward(parted) {
		k := &x.stored.chunks[chunk]
		for _, offset := range slices.Backward(p.of(partition)) {
			hash, row := k.hashes[offset], chunk<<chunkShift+int(offset)
			at := s.seek(hash, hash)
			if k.stride != 1 {
				at = s.confirm(at, k, int(offset), &x.stored)
			}
			x.Next[row], s[at] = s[at].entry-1, slot{hash, uint32(row + 1)}
		}
	}
	x.partitions[partition] = s
}

// Number returns for each row what Table.Insert would: its key's number, and the rows that bring one.
func (x *Index) Number() (numbers, fresh []uint32) {
	numbers = slices.Repeat([]uint32{None}, len(x.Next))
	for row, next := range x.Next {
		if numbers[row] == None {
			numbers[row], fresh = uint32(len(fresh)), append(fresh, uint32(row))
		}
		if next != None {
			numbers[next] = numbers[row]
		}
	}
	return numbers, fresh
}

// Finder is the scratch memory of one goroutine that searches an Index. The zero value is ready.
type Finder struct {
	block keys
	rows  []uint32
}

// Find returns the first row of x that has each key of block, or None. It is valid until the next call.
func (f *Finder) Find(x *Index, block column.Block) []uint32 {
	k := &f.block
	k.encode(x.layout, block.Columns, block.Rows)
	f.rows = resize(f.rows, block.Rows)
	for row, hash := range k.hashes {
		s := x.partitions[hash>>x.shift]
		at := s.seek(hash, hash)
		if k.stride != 1 {
			at = s.confirm(at, k, row, &x.stored)
		}
		f.rows[row] = s[at].entry - 1
	}
	return f.rows
}
