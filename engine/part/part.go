// Package part writes and reads the immutable, sorted pieces that a table is made of.
//
// A column is stored as named streams, by recursion over its layout:
//
//	integers   "/bits": frames of 1024 values, bit-packed above a line; "/frames": where each begins
//	floats     "/raw": the values, as in memory
//	String     "/ends": where each row ends, as integers; "/text": the bytes, in compressed blocks or pages
//	dictionary "/codes": integers; "/values": the values, as a column. A plain String has one too, which forgets
//	Array      "/ends", unless all rows have one length; "/elems": the elements, as a column
//	Tuple      "/0", "/1", ...: a column each
//	Nullable   "/nulls": integers; "/value": a column
//	QBit       "/planes": what package qbit writes
//	JSON       "/0", "/1", ...: the typed paths; "/names": the others; "/paths/N": the rows that have the
//	           Nth, and its cells; "/shared": a Map of those past max_dynamic_paths
//
// Beside them lie each granule's least and greatest value ("/marks") and the index of the unique key.
// Every stream is contiguous and starts on a 64-byte boundary. A large one has a file to itself; the
// rest share the main file, which ends with the directory of all. A part held in memory is its main
// file alone.
package part

import (
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/qbit"
)

// GranuleRows is the number of rows that share a pair of min/max marks.
const GranuleRows = 1024

// ColumnID names a column for as long as its table exists, whatever it is renamed to.
type ColumnID uint32

// ColumnRef says which column to read, and as what.
type ColumnRef struct {
	ID      ColumnID
	Type    *types.Type
	Portion qbit.Portion // of a QBit; the zero value is all of it
	// Paths, if not empty, lists the only paths of a JSON that are needed, each followed by a zero byte. Those
	// below them count too. The others may read as absent, or as their default.
	Paths   string
	Absent  column.Flat   // the value in a part that lacks the column; nil for the type's default
	Arena   *column.Arena // may hold what is read
	Derived any           // set by package engine for a column that it makes from a part's index files
}

// Commits returns the hidden column that holds the number of the commit that wrote each row.
func Commits() ColumnRef { return ColumnRef{Type: types.UInt64} }

// RowRange is the rows From..To-1.
type RowRange struct{ From, To int }

// Len returns the number of rows.
func (r RowRange) Len() int { return r.To - r.From }

// AppendRange adds next to ascending ranges, joining it to the last if they touch.
func AppendRange(ranges []RowRange, next RowRange) []RowRange {
	if next.To <= next.From {
		return ranges
	}
	if n := len(ranges); n > 0 && ranges[n-1].From <= next.From && next.From <= ranges[n-1].To {
		ranges[n-1].To = max(ranges[n-1].To, next.To)
		return ranges
	}
	return append(ranges, next)
}

func countRows(ranges []RowRange) (n int) {
	for _, r := range ranges {
		n += r.Len()
	}
	return n
}
