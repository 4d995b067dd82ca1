package column

import (
	"bytes"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"searchd/internal/blob"
)

// Arena is memory for columns that all die at once. Using it again for each block keeps it in the
// CPU's cache, and spares the zeroing and the garbage collector. What is computed from a column in
// an arena may lie there too, so whoever keeps such a column must Clone it. Nil is the heap.
type Arena struct {
	memory []byte
	used   atomic.Int64
}

const (
	arenaBytes = 8 << 20 // what does not fit goes to the heap
	lineBytes  = 64
)

var arenas = sync.Pool{New: func() any { return new(Arena) }}

// NewArena returns an empty arena, which must be released.
func NewArena() *Arena { return arenas.Get().(*Arena) }

// Release ends the life of all that lies in a.
func (a *Arena) Release() {
	if needed := int(min(a.used.Swap(0), arenaBytes)); needed > len(a.memory) {
		a.memory = blob.Aligned(min(2*needed, arenaBytes))
	}
	arenas.Put(a)
}

// Make returns room for n values, which may hold anything.
func Make[T Element | int](a *Arena, n int) []T {
	if a != nil && n > 0 {
		size := (n*int(unsafe.Sizeof(T(0))) + lineBytes - 1) &^ (lineBytes - 1)
		if end := int(a.used.Add(int64(size))); end <= len(a.memory) {
			return blob.Cast[T](a.memory[end-size : end])[:n:n]
		}
	}
	return make([]T, n)
}

// VectorIn is VectorOf for values that lie in an arena.
func VectorIn[T Element](a *Arena, values []T) *Vector[T] { return &Vector[T]{values, a} }

// ViewIn is like.View for bytes that lie in an arena.
func ViewIn(a *Arena, like Numbers, raw []byte) Numbers { return like.viewIn(a, raw) }

// StringsIn returns a column of strings that lie in an arena.
func StringsIn(a *Arena, offsets Offsets, data []byte) *Strings { return &Strings{offsets, data, a} }

// PickIn is Pick for rows that lie in an arena.
func PickIn(a *Arena, values Flat, rows []uint32) *Indexed {
	if rows == nil {
		rows = []uint32{}
	}
	return &Indexed{values, rows, len(rows), a}
}

// ArenaOf returns the arena in which a result of some columns may lie.
func ArenaOf(columns ...Column) (a *Arena) {
	for _, c := range columns {
		switch c := c.(type) {
		case Numbers:
			a = c.home()
		case *Strings:
			a = c.arena
		case *Indexed:
			a = c.arena
		case *Nullable:
			a = ArenaOf(c.Values)
		case *Array:
			a = ArenaOf(c.Elems)
		}
		if a != nil {
			break
		}
	}
	return a
}

// Clone returns the rows of c in memory of their own.
func Clone(c Column) Flat {
	switch c := c.(type) {
	case *Indexed:
		switch c.Values.(type) {
		case Numbers, *Strings:
			return c.flattenIn(nil)
		}
		return Clone(Flatten(c))
	case Numbers:
		return c.clone()
	case *Strings:
		return &Strings{Offsets: slices.Clone(c.Offsets), Data: bytes.Clone(c.Data)}
	case *Array:
		return &Array{slices.Clone(c.Offsets), Clone(c.Elems)}
	case *Nullable:
		return &Nullable{bytes.Clone(c.Nulls), Clone(c.Values)}
	}
	return &Tuple{mapEach(c.(*Tuple).Fields, func(field Flat) Column { return Clone(field) })}
}

// Clone returns the rows of b, flat and in memory of their own.
func (b Block) Clone() Block {
	return Block{mapEach(b.Columns, func(c Column) Column { return Clone(c) }), b.Rows}
}

// TakeIn is c.Take(rows), in the given arena if c holds plain numbers or strings.
func TakeIn(a *Arena, c Column, rows []uint32) Column {
	switch c := c.(type) {
	case Numbers:
		return c.takeIn(a, rows)
	case *Strings:
		return c.takeIn(a, rows)
	}
	return c.Take(rows)
}

// Compress is TakeIn for ascending rows that are also given as a set, which is faster.
func Compress(a *Arena, c Column, rows []uint32, set []uint64) Column {
	switch c := c.(type) {
	case Numbers:
		return c.compress(a, set, len(rows))
	case *Indexed:
		if c.Indexes != nil {
			return PickIn(a, c.Values, compress(a, c.Indexes, set, len(rows)))
		}
	}
	return TakeIn(a, c, rows)
}
