package part

import (
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"searchd/engine/column"
	"searchd/internal/blob"
)

// The index of the unique key is a sorted list of hash<<32 | row, behind a Bloom filter that looks
// at one word a key. A match of hashes is confirmed on the key's columns.
const (
	keyEntriesPath = "keys/entries"
	keyFilterPath  = "keys/filter"
	keysPerWord    = 4
	keyBatch       = 8192 // keys that are confirmed at once
)

// Keys is a batch of unique keys, ready to be looked up in many parts.
type Keys struct {
	encoded *column.Strings
	hashes  []uint32
}

// NewKeys returns the keys whose values are the rows of columns.
func NewKeys(columns []column.Column) Keys {
	encoded := column.Keys(columns, columns[0].Len())
	hashes := make([]uint32, encoded.Len())
	for i := range hashes {
		hashes[i] = uint32(xxh3.Hash(encoded.At(i)) >> 32)
	}
	return Keys{encoded, hashes}
}

// Len returns the number of keys.
func (k Keys) Len() int { return len(k.hashes) }

// AddKeys adds the unique keys of the next rows to the part's key index.
func (w *Writer) AddKeys(keys Keys) {
	for _, hash := range keys.hashes {
		w.keys = append(w.keys, uint64(hash)<<32|uint64(len(w.keys)))
	}
}

func filterPlace(hash uint32, words int) (word int, mask uint64) {
	mixed := uint64(hash) * 0x9E3779B97F4A7C15
	return int(uint64(hash) * uint64(words) >> 32), 1<<(mixed>>58) | 1<<(mixed>>52&63) | 1<<(mixed>>46&63) | 1<<(mixed>>40&63)
}

func (w *Writer) writeKeyIndex() {
	entries := sortEntries(w.keys)
	filter := make([]uint64, len(entries)/keysPerWord+1)
	for _, entry := range entries {
		word, mask := filterPlace(uint32(entry>>32), len(filter))
		filter[word] |= mask
	}
	w.newStream(keyEntriesPath).out.add(blob.Cast[byte](entries))
	w.newStream(keyFilterPath).out.add(blob.Cast[byte](filter))
}

// sortEntries deals entries into buckets by their leading bits, which are uniform, and sorts each.
func sortEntries(entries []uint64) []uint64 {
	width := max(bits.Len(uint(len(entries)))-3, 0)
	ends := make([]uint32, 1<<width+1)
	for _, entry := range entries {
		ends[entry>>(64-width)+1]++
	}
	for i := 1; i < len(ends); i++ {
		ends[i] += ends[i-1]
	}
	sorted := make([]uint64, len(entries))
	for _, entry := range entries {
		end := &ends[entry>>(64-width)]
		sorted[*end] = entry
		*end++
	}
	start := uint32(0)
	for _, end := range ends {
		slices.Sort(sorted[start:end])
		start = end
	}
	return sorted
}

func (r *Reader) keyIndex() (entries, filter []uint64, err error) {
	o := opener{Reader: r}
	entryStream, filterStream := o.section(keyEntriesPath), o.section(keyFilterPath)
	if o.err != nil {
		return nil, nil, o.err
	}
	if entries, err = items[uint64](entryStream, 0, r.Rows()); err != nil {
		return nil, nil, err
	}
	filter, err = items[uint64](filterStream, 0, r.Rows()/keysPerWord+1)
	return entries, filter, err
}

// ReadKeys returns the unique keys of the given rows, which ascend. key lists the key's columns.
func (r *Reader) ReadKeys(key []ColumnRef, rows []uint32) (Keys, error) {
	columns, err := r.FetchAll(key, rows)
	if err != nil {
		return Keys{}, err
	}
	return NewKeys(columns), nil
}

// Find calls found with each of keys that the part holds, and its row. It leaves out the rows for
// which skip is true.
func (r *Reader) Find(key []ColumnRef, keys Keys, skip func(row uint32) bool, found func(i int, row uint32)) error {
	entries, filter, err := r.keyIndex()
	if err != nil {
		return err
	}
	var candidates []uint64 // row<<32 | place in keys
	for i, hash := range keys.hashes {
		if word, mask := filterPlace(hash, len(filter)); filter[word]&mask != mask {
			continue
		}
		at, _ := slices.BinarySearch(entries, uint64(hash)<<32)
		for ; at < len(entries) && uint32(entries[at]>>32) == hash; at++ {
			if !skip(uint32(entries[at])) {
				candidates = append(candidates, entries[at]<<32|uint64(i))
			}
		}
	}
	slices.Sort(candidates)
	for batch := range slices.Chunk(candidates, keyBatch) {
		rows := make([]uint32, len(batch))
		for i, candidate := range batch {
			rows[i] = uint32(candidate >> 32)
		}
		stored, err := r.ReadKeys(key, rows)
		if err != nil {
			return err
		}
		for i, candidate := range batch {
			if wanted := int(uint32(candidate)); string(stored.encoded.At(i)) == string(keys.encoded.At(wanted)) {
				found(wanted, rows[i])
			}
		}
	}
	return nil
}

// Repeats calls repeat with each row whose unique key an earlier row has, and a number that all
// rows with that key share: the first of them.
func (r *Reader) Repeats(key []ColumnRef, repeat func(first, row uint32)) error {
	entries, _, err := r.keyIndex()
	if err != nil {
		return err
	}
	var suspects []uint32
	for i, entry := range entries {
		if i > 0 && entries[i-1]>>32 == entry>>32 || i+1 < len(entries) && entries[i+1]>>32 == entry>>32 {
			suspects = append(suspects, uint32(entry))
		}
	}
	slices.Sort(suspects)
	firsts := map[string]uint32{}
	for rows := range slices.Chunk(suspects, keyBatch) {
		keys, err := r.ReadKeys(key, rows)
		if err != nil {
			return err
		}
		for i, row := range rows {
			if first, ok := firsts[string(keys.encoded.At(i))]; ok {
				repeat(first, row)
			} else {
				firsts[string(keys.encoded.At(i))] = row
			}
		}
	}
	return nil
}
