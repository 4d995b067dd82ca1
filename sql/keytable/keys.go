package keytable

import (
	"bytes"
	"math/rand/v2"

	"github.com/zeebo/xxh3"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/blob"
	"searchd/internal/lanes"
	"searchd/internal/lists"
)

// seed keeps anyone from choosing keys that collide. No result depends on it.
var seed = rand.Uint64()

// layout says how the keys of some types are encoded: those of fixed width packed into words, and the rest as text.
type layout struct {
	words [][]field
	texts []int // columns
	seed  uint64
}

// field is the place of one column, or of one part of it, in a word.
type field struct {
	column       int
	part         int // a word of a value that is several wide, or one of the constants below
	width, shift int // in bytes
}

const (
	wholeValue = -1
	nullFlag   = -2
)

func newLayout(keyTypes []*types.Type) layout {
	l := layout{seed: seed}
	place := func(f field) {
		for w, fields := range l.words {
			last := fields[len(fields)-1]
			if f.shift = last.shift + last.width; f.shift+f.width <= 8 {
				l.words[w] = append(fields, f)
				return
			}
		}
		f.shift = 0
		l.words = append(l.words, []field{f})
	}
	for i, t := range keyTypes {
		size := t.NotNull().Bytes()
		if size == 0 {
			l.texts = append(l.texts, i)
			continue
		}
		if size <= 8 {
			place(field{column: i, part: wholeValue, width: size})
		}
		for word := 0; size > 8 && word < size/8; word++ {
			place(field{column: i, part: word, width: 8})
		}
		if t.IsNullable() {
			place(field{column: i, part: nullFlag, width: 1})
		}
	}
	return l
}

// keys is some encoded keys. The last word of each is not kept, since the hash and the rest tell it.
type keys struct {
	hashes []uint64
	stride int // words of a key that has no text, else 0. At 1 a key is wholly known by its hash.
	words  [][]uint64
	texts  []text

	arena *column.Arena // may hold the hashes and the scratch
	packs [][]uint64    // where words are packed
	spare [2][]uint64
}

// text is strings, which may be picked by indexes.
type text struct {
	values  *column.Strings
	indexes []uint32
}

func (t text) at(row int) []byte {
	if t.indexes != nil {
		row = int(t.indexes[row])
	}
	return t.values.At(row)
}

// newStored returns no keys, for keep to add to.
func newStored(l layout) keys {
	k := keys{words: make([][]uint64, max(len(l.words)-1, 0))}
	for range l.texts {
		k.texts = append(k.texts, text{values: column.StringsOf()})
	}
	return k
}

func (k *keys) room(s *[]uint64, n int) []uint64 {
	if cap(*s) < n {
		*s = column.Make[uint64](k.arena, n)
	}
	*s = (*s)[:n]
	return *s
}

// encode replaces k with the rows of columns, reusing its memory. It may share theirs.
func (k *keys) encode(l layout, columns []column.Column, rows int) {
	k.words, k.texts, k.stride = k.words[:0], k.texts[:0], 0
	if len(l.texts) == 0 {
		k.stride = max(len(l.words), 1)
	}
	if lanes.Fill(k.room(&k.hashes, rows), l.seed); rows == 0 {
		return
	}
	for _, c := range l.texts {
		k.texts = append(k.texts, k.mixText(columns[c], l.seed))
	}
	k.packs = lists.Resize(k.packs, len(l.words))
	for w, fields := range l.words {
		last := w == len(l.words)-1
		if !last && (len(fields) > 1 || fields[0].width < 8 || isNullable(columns[fields[0].column])) {
			k.packs[w] = lists.Resize(k.packs[w], rows) // they outlast the arena
		}
		word := k.pack(&k.packs[w], fields, columns)
		if lanes.Mix(k.hashes, word); !last {
			k.words = append(k.words, word)
		}
	}
}

func isNullable(c column.Column) bool {
	if indexed, ok := c.(*column.Indexed); ok {
		c = indexed.Values
	}
	_, ok := c.(*column.Nullable)
	return ok
}

// mixText adds a column to the hashes. Values that repeat are hashed once.
func (k *keys) mixText(c column.Column, seed uint64) (t text) {
	rows := c.Len()
	if indexed, ok := c.(*column.Indexed); ok {
		_, plain := indexed.Values.(*column.Strings)
		if c, t.indexes = indexed.Values, indexed.Indexes; t.indexes == nil {
			t.indexes = make([]uint32, rows)
		} else if !plain && c.Len() > rows {
			c, t.indexes = column.Flatten(indexed), nil
		}
	}
	if t.values, _ = c.(*column.Strings); t.values == nil {
		t.values = column.Keys([]column.Column{c}, c.Len())
	}
	hashes := k.room(&k.spare[0], rows)
	if t.indexes == nil || t.values.Len() > rows {
		for row := range hashes {
			hashes[row] = xxh3.HashSeed(t.at(row), seed)
		}
	} else {
		each := k.room(&k.spare[1], t.values.Len())
		for i := range each {
			each[i] = xxh3.HashSeed(t.values.At(i), seed)
		}
		for row, index := range t.indexes {
			hashes[row] = each[index]
		}
	}
	lanes.Mix(k.hashes, hashes)
	return t
}

// pack returns one word of each row: a column itself, or else in room. A value under a NULL counts as 0.
func (k *keys) pack(room *[]uint64, fields []field, columns []column.Column) (words []uint64) {
	rows := len(k.hashes)
	for i, f := range fields {
		values, nulls := column.SplitNulls(column.Flatten(columns[f.column]))
		if f.part == nullFlag {
			values, nulls = column.VectorOf(nulls...), nil
		} else if f.part >= 0 {
			values = values.(*column.Tuple).Fields[f.part]
		}
		raw, target := values.(column.Numbers).Bytes(), room
		if f.width == 8 && nulls == nil {
			return blob.Cast[uint64](raw)
		}
		if i > 0 {
			target = &k.spare[0]
		}
		own := k.room(target, rows)
		if widen(own, raw, f.width); len(raw) == 0 { // the flags of a column that came without any
			clear(own)
		}
		if nulls != nil {
			present := k.room(&k.spare[1], rows)
			lanes.Convert(present, nulls)
			lanes.Scale(present, present, ^uint64(0), 1)
			lanes.Multiply(own, own, present)
		}
		if i == 0 {
			words = own
		} else {
			lanes.ScaleAdd(words, own, 1<<(8*f.shift), words)
		}
	}
	return words
}

// widen pads values of width bytes with zeros.
func widen(dst []uint64, raw []byte, width int) {
	switch width {
	case 1:
		lanes.Convert(dst, raw)
	case 2:
		lanes.Convert(dst, blob.Cast[uint16](raw))
	case 4:
		lanes.Convert(dst, blob.Cast[uint32](raw))
	default:
		lanes.Convert(dst, blob.Cast[uint64](raw))
	}
}

// equal compares two keys that have the same hash.
func (k *keys) equal(row int, other *keys, otherRow int) bool {
	for w, words := range k.words {
		if words[row] != other.words[w][otherRow] {
			return false
		}
	}
	for i, t := range k.texts {
		if !bytes.Equal(t.at(row), other.texts[i].at(otherRow)) {
			return false
		}
	}
	return true
}

// keep appends what equal needs of one of other's keys.
func (k *keys) keep(other *keys, row int) {
	for w, words := range other.words {
		k.words[w] = append(k.words[w], words[row])
	}
	for i, t := range other.texts {
		k.texts[i].values.Add(t.at(row))
	}
}

// forget undoes every keep.
func (k *keys) forget() {
	for w, words := range k.words {
		k.words[w] = words[:0]
	}
	for _, t := range k.texts {
		t.values.Truncate(0)
	}
}

func (k *keys) size() int {
	size := 8 * cap(k.hashes)
	for _, words := range k.words {
		size += 8 * cap(words)
	}
	for _, t := range k.texts {
		size += t.values.Size()
	}
	return size
}

// Hasher gives keys hashes that are the same in every process, and so may be stored. Keys that fit
// in one word never collide.
type Hasher struct {
	layout layout
	block  keys
}

// NewHasher returns a Hasher for keys of the given types.
func NewHasher(keyTypes []*types.Type) *Hasher {
	h := &Hasher{layout: newLayout(keyTypes)}
	h.layout.seed = 0x736561726368640a
	return h
}

// Hashes returns the hash of each row. They are valid until the next call.
func (h *Hasher) Hashes(block column.Block) []uint64 {
	h.block.encode(h.layout, block.Columns, block.Rows)
	return h.block.hashes
}
