package aggregate

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/keytable"
)

const (
	registerBits = 16
	registers    = 1 << registerBits
	maxRank      = 64 - registerBits + 1
)

// cardinality counts distinct hashes: in a set while they are few, and then by HyperLogLog.
// Which it ends as, and with what, does not depend on the order of the hashes.
type cardinality struct {
	slots []uint64 // 0 is free
	count int
	ranks *[registers]uint8
}

// estimatingDistinct returns states that are exact up to limit values.
func estimatingDistinct(args []*types.Type, limit int) func() States {
	return func() States {
		hasher := keytable.NewHasher(args)
		return &sketches[cardinality, *cardinality]{
			add: func(all []cardinality, b Batch) (grown int) {
				var last uint64
				lastGroup := ^uint32(0)
				hashes := hasher.Hashes(b.Args)
				for row, hash := range hashes {
					if row%touchedRows == 0 {
						touchSlots(all, b.Groups[row:], hashes[row:min(row+touchedRows, len(hashes))])
					}
					group := b.Groups[row]
					if c := &all[group]; c.ranks != nil {
						c.rank(hash)
					} else if hash != last || group != lastGroup {
						grown -= c.size()
						c.add(hash, limit)
						grown += c.size()
						last, lastGroup = hash, group
					}
				}
				return grown
			},
			result: func(all []cardinality) (column.Flat, error) {
				return eachCell(func(c cardinality) uint64 { return c.estimate(limit) })(all), nil
			},
		}
	}
}

const touchedRows = 64

// touchSlots loads the slots of some hashes ahead of their use, so that their cache misses overlap.
//
//go:noinline
func touchSlots(all []cardinality, groups []uint32, hashes []uint64) (sum uint64) {
	for row, hash := range hashes {
		if c := &all[groups[row]]; c.slots != nil {
			sum += c.slots[c.home(hash)]
		}
	}
	return sum
}

func (c *cardinality) home(hash uint64) uint64 {
	at, _ := bits.Mul64(hash*secretFactor, uint64(len(c.slots)))
	return at
}

// mostExact is the largest limit. Merges, which do not know theirs, keep sets up to it.
const mostExact = 1 << 16

func (c *cardinality) rank(hash uint64) {
	hash = max(hash, 1)
	register := &c.ranks[hash>>(64-registerBits)]
	*register = max(*register, uint8(bits.LeadingZeros64(hash<<registerBits|1<<(registerBits-1))+1))
}

func (c *cardinality) add(hash uint64, limit int) {
	if c.ranks != nil {
		c.rank(hash)
		return
	}
	if 2*c.count >= len(c.slots) {
		old := c.slots
		c.slots, c.count = make([]uint64, max(4, min(4*len(old), max(2*len(old), 1<<12)))), 0
		c.addAll(old, limit)
	}
	hash = max(hash, 1)
	at := c.home(hash)
	for ; c.slots[at] != 0; at = (at + 1) & uint64(len(c.slots)-1) {
		if c.slots[at] == hash {
			return
		}
	}
	c.slots[at] = hash
	if c.count++; c.count > limit {
		c.giveUpSet()
	}
}

func (c *cardinality) addAll(slots []uint64, limit int) {
	for _, hash := range slots {
		if hash != 0 {
			c.add(hash, limit)
		}
	}
}

func (c *cardinality) giveUpSet() {
	if slots := c.slots; c.ranks == nil {
		*c = cardinality{ranks: new([registers]uint8)}
		c.addAll(slots, 0)
	}
}

func (c *cardinality) addRanks(ranks []uint8) {
	c.giveUpSet()
	for i, rank := range ranks {
		c.ranks[i] = max(c.ranks[i], rank)
	}
}

func (c *cardinality) Merge(other *cardinality) {
	if other.size() > c.size() {
		*c, *other = *other, *c
	}
	// Hashes come in the order of their slots, and would crowd one end of a table that is too small for them all.
	if needed := 2 * (c.count + other.count); c.ranks == nil && other.count > 0 && needed > len(c.slots) {
		old := c.slots
		c.slots, c.count = make([]uint64, 1<<bits.Len(uint(needed))), 0
		c.addAll(old, mostExact)
	}
	if c.addAll(other.slots, mostExact); other.ranks != nil {
		c.addRanks(other.ranks[:])
	}
}

func (c *cardinality) size() int {
	if c.ranks != nil {
		return registers
	}
	return 8 * len(c.slots)
}

const (
	storedSet   = 0
	storedRanks = 1
)

func (c *cardinality) AppendTo(stored []byte) []byte {
	if c.ranks != nil {
		return append(append(stored, storedRanks), c.ranks[:]...)
	}
	stored = append(stored, storedSet)
	for _, hash := range slices.Sorted(slices.Values(c.slots))[len(c.slots)-c.count:] {
		stored = binary.LittleEndian.AppendUint64(stored, hash)
	}
	return stored
}

func (c *cardinality) Absorb(stored []byte) bool {
	switch {
	case len(stored) == 1+registers && stored[0] == storedRanks && slices.Max(stored) <= maxRank:
		c.addRanks(stored[1:])
	case len(stored)%8 == 1 && stored[0] == storedSet:
		for hash := range slices.Chunk(stored[1:], 8) {
			c.add(binary.LittleEndian.Uint64(hash), mostExact)
		}
	default:
		return false
	}
	return true
}

// estimate is Otmar Ertl's improved estimator, which needs no table of biases. Its term for full
// registers is left out, since no count comes near filling one.
func (c cardinality) estimate(limit int) uint64 {
	if c.ranks == nil && c.count <= limit {
		return uint64(c.count)
	}
	c.giveUpSet()
	var counts [maxRank + 1]float64
	for _, rank := range c.ranks {
		counts[rank]++
	}
	var sum float64
	for rank := maxRank; rank > 0; rank-- {
		sum = (sum + counts[rank]) / 2
	}
	empty := counts[0] / registers
	sum += registers * empty
	for weight := 1.0; empty > 0 && empty < 1; weight *= 2 {
		empty *= empty
		sum += registers * empty * weight
	}
	return max(uint64(math.Round(registers*registers/(2*math.Ln2)/sum)), uint64(limit)+1)
}
