package keytable

import (
	"math"
	"math/bits"
	"sync"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/lists"
)

const (
	leastChunkRows = 1 << 11
	mostChunkRows  = 1 << 16
	partitionRows  = 1 << 13
	mostPartitions = 1 << 9
)

// None stands for no row.
const None = math.MaxUint32

// Spread calls do for the tasks 0 to tasks-1, on as many goroutines as it likes.
type Spread func(tasks int, do func(task int)) error

// UnionBytesPerRow is about what Unite needs for each row that may repeat.
const UnionBytesPerRow = 20

// Union is the rows of some blocks of keys, with those that repeat an earlier one marked.
type Union struct {
	Chunks []Chunk
	Keys   int // distinct ones

	earlier []uint32 // for each row, one more than the first with its key, or 0 if that is itself
}

// Chunk is a run of the rows.
type Chunk struct {
	column.Block
	Fresh []uint32 // the rows that bring a new key, or nil if all do
	First int      // the number of the first such key

	start    int // the rows before it
	repeated []uint32
}

// Keys returns the number of new keys.
func (c *Chunk) Keys() int { return c.Rows - len(c.repeated) }

// Unite finds the distinct keys of flat blocks, which it keeps. If repeats is false they are known to differ.
func Unite(keyTypes []*types.Type, blocks []column.Block, repeats bool, spread Spread) (*Union, error) {
	u, rows := &Union{Chunks: chunksOf(keyTypes, blocks)}, 0
	for i := range u.Chunks {
		u.Chunks[i].start, rows = rows, rows+u.Chunks[i].Rows
	}
	if rows >= None {
		return nil, errcode.TooManyRows.Errorf("cannot hold %d rows in memory at once", rows)
	}
	if repeats {
		u.earlier = make([]uint32, rows)
		if err := u.match(newLayout(keyTypes), spread); err != nil {
			return nil, err
		}
	}
	for i := range u.Chunks {
		u.Chunks[i].First, u.Keys = u.Keys, u.Keys+u.Chunks[i].Keys()
	}
	return u, nil
}

// chunksOf joins small blocks and cuts large ones.
func chunksOf(keyTypes []*types.Type, blocks []column.Block) (chunks []Chunk) {
	for len(blocks) > 0 {
		b, count := blocks[0], 1
		for ; count < len(blocks) && b.Rows < leastChunkRows; count++ {
			b.Rows += blocks[count].Rows
		}
		if pieces := make([]column.Column, count); count > 1 {
			b.Columns = make([]column.Column, len(keyTypes))
			for i, t := range keyTypes {
				for j := range pieces {
					pieces[j] = blocks[j].Columns[i]
				}
				b.Columns[i] = column.Concat(t, pieces)
			}
		}
		for ; b.Rows > mostChunkRows; b = b.Slice(mostChunkRows, b.Rows) {
			chunks = append(chunks, Chunk{Block: b.Slice(0, mostChunkRows)})
		}
		chunks, blocks = append(chunks, Chunk{Block: b}), blocks[count:]
	}
	return chunks
}

// dealt is a chunk's hashes and rows in order of partition, and then of row.
type dealt struct {
	keys
	rows   []uint16
	starts []int32
}

func (d *dealt) deal(l layout, b column.Block, partitions int) {
	scratch := column.NewArena()
	defer scratch.Release()
	k := keys{arena: scratch}
	k.encode(l, b.Columns, b.Rows)
	hashes, rows, starts := make([]uint64, b.Rows), make([]uint16, b.Rows), make([]int32, partitions+2)
	shift := uint(64 - bits.TrailingZeros(uint(partitions)))
	for _, hash := range k.hashes {
		starts[hash>>shift+2]++
	}
	for p := 2; p < len(starts); p++ {
		starts[p] += starts[p-1]
	}
	for row, hash := range k.hashes {
		at := starts[hash>>shift+1]
		hashes[at], rows[at], starts[hash>>shift+1] = hash, uint16(row), at+1
	}
	*d = dealt{keys{hashes: hashes, stride: k.stride, words: k.words, texts: k.texts}, rows, starts}
}

// match fills in which rows repeat. It works on one partition of the hashes at a time, which fits in cache.
func (u *Union) match(l layout, spread Spread) error {
	partitions, chunks := min(1<<bits.Len(uint(len(u.earlier)/partitionRows)), mostPartitions), make([]dealt, len(u.Chunks))
	if err := spread(len(chunks), func(c int) { chunks[c].deal(l, u.Chunks[c].Block, partitions) }); err != nil {
		return err
	}
	if err := spread(partitions, func(p int) { u.matchPartition(chunks, p) }); err != nil {
		return err
	}
	return spread(len(chunks), func(c int) { u.Chunks[c].divide(u.earlier) })
}

// place is a row of a chunk.
type place struct {
	hash  uint64
	chunk uint32
	row   uint32
}

// matching is the scratch memory for one partition.
type matching struct {
	slots  []uint32 // one more than an index in places, or 0
	places []place
	pairs  [][2]uint32 // a place, and the first with its hash
}

var matchings = sync.Pool{New: func() any { return new(matching) }}

func (u *Union) matchPartition(chunks []dealt, partition int) {
	m := matchings.Get().(*matching)
	defer matchings.Put(m)
	places := m.places[:0]
	for c := range chunks {
		d := &chunks[c]
		for at := d.starts[partition]; at < d.starts[partition+1]; at++ {
			places = append(places, place{d.hashes[at], uint32(c), uint32(d.rows[at])})
		}
	}
	slots := lists.Resize(m.slots, 4<<bits.Len(uint(len(places))))
	m.places, m.slots = places, slots
	// Keys are compared after all hashes, so that their cache misses overlap. If two differ, it is done again with care.
	for _, careful := range []bool{false, true} {
		clear(slots)
		pairs, mask := m.pairs[:0], uint64(len(slots)-1)
		for i, p := range places {
			at := p.hash & mask
			for slots[at] != 0 && (places[slots[at]-1].hash != p.hash || careful && !sameKey(chunks, p, places[slots[at]-1])) {
				at = (at + 1) & mask
			}
			if first := slots[at]; first != 0 {
				pairs = append(pairs, [2]uint32{uint32(i), first - 1})
			} else {
				slots[at] = uint32(i + 1)
			}
		}
		if m.pairs = pairs; careful || len(pairs) == 0 || chunks[0].stride == 1 || m.confirm(chunks) {
			break
		}
	}
	rowOf := func(p place) uint32 { return uint32(u.Chunks[p.chunk].start) + p.row }
	for _, pair := range m.pairs {
		u.earlier[rowOf(places[pair[0]])] = rowOf(places[pair[1]]) + 1
	}
}

func sameKey(chunks []dealt, a, b place) bool {
	return chunks[a.chunk].equal(int(a.row), &chunks[b.chunk].keys, int(b.row))
}

// confirm reports whether all pairs have equal keys.
func (m *matching) confirm(chunks []dealt) bool {
	const run = 64
	for from := 0; from < len(m.pairs); from += run {
		pairs := m.pairs[from:min(from+run, len(m.pairs))]
		for t := range chunks[0].texts {
			var texts [2 * run][]byte
			for i, pair := range pairs {
				a, b := m.places[pair[0]], m.places[pair[1]]
				texts[2*i], texts[2*i+1] = chunks[a.chunk].texts[t].at(int(a.row)), chunks[b.chunk].texts[t].at(int(b.row))
			}
			touchTexts(texts[:2*len(pairs)])
		}
		for _, pair := range pairs {
			if !sameKey(chunks, m.places[pair[0]], m.places[pair[1]]) {
				return false
			}
		}
	}
	return true
}

// touchTexts loads the ends of each, which brings them into cache together.
//
//go:noinline
func touchTexts(texts [][]byte) (sum byte) {
	for _, text := range texts {
		if len(text) > 0 {
			sum += text[0] + text[len(text)-1]
		}
	}
	return sum
}

// divide lists the fresh rows and the repeated ones.
func (c *Chunk) divide(earlier []uint32) {
	rows, fresh, repeated := make([]uint32, c.Rows), 0, c.Rows-1
	for row, first := range earlier[c.start:][:c.Rows] {
		repeats := int(min(first, 1))
		rows[fresh], rows[repeated] = uint32(row), uint32(row)
		fresh, repeated = fresh+1-repeats, repeated-repeats
	}
	if fresh < c.Rows {
		c.Fresh, c.repeated = rows[:fresh], rows[fresh:]
	}
}

// Number returns the number of each row's key, in order of first appearance, or nil if no key was
// said to repeat. It may be called once.
func (u *Union) Number(spread Spread) ([]uint32, error) {
	numbers := u.earlier
	if u.earlier = nil; numbers == nil {
		return nil, nil
	}
	err := spread(len(u.Chunks), func(i int) {
		c := &u.Chunks[i]
		for row := 0; c.Fresh == nil && row < c.Rows; row++ {
			numbers[c.start+row] = uint32(c.First + row)
		}
		for n, row := range c.Fresh {
			numbers[c.start+int(row)] = uint32(c.First + n)
		}
	})
	if err != nil {
		return nil, err
	}
	return numbers, spread(len(u.Chunks), func(i int) {
		own := numbers[u.Chunks[i].start:]
		for _, row := range u.Chunks[i].repeated {
			own[row] = numbers[own[row]-1]
		}
	})
}
