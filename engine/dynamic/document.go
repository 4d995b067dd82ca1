package dynamic

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"searchd/engine/column"
	"searchd/engine/types"
)

// Entries is the undeclared paths of a JSON column. Those of a row are in order, and no cell is NULL.
type Entries struct {
	Offsets      column.Offsets
	Paths, Cells *column.Strings
}

// EntriesOf returns the entries of a JSON column in place.
func EntriesOf(documents column.Flat) Entries {
	fields := documents.(*column.Tuple).Fields
	return EntriesIn(fields[len(fields)-1].(*column.Array))
}

// EntriesIn undoes Entries.Column.
func EntriesIn(c *column.Array) Entries {
	pairs := c.Elems.(*column.Tuple).Fields
	return Entries{c.Offsets, pairs[0].(*column.Strings), pairs[1].(*column.Strings)}
}

// Column returns the entries as a Map(String, Dynamic), which is the last field of a JSON column.
func (e Entries) Column() *column.Array {
	return &column.Array{Offsets: e.Offsets, Elems: &column.Tuple{Fields: []column.Flat{e.Paths, e.Cells}}}
}

// Filter returns the entries for which rename gives a path.
func (e Entries) Filter(rename func(path []byte) ([]byte, bool)) Entries {
	kept := Entries{make(column.Offsets, 1, len(e.Offsets)), column.StringsOf(), column.StringsOf()}
	for row := range len(e.Offsets) - 1 {
		for i := e.Offsets[row]; i < e.Offsets[row+1]; i++ {
			if path, ok := rename(e.Paths.At(i)); ok {
				kept.Paths.Add(path)
				kept.Cells.Add(e.Cells.At(i))
			}
		}
		kept.Offsets = append(kept.Offsets, kept.Paths.Len())
	}
	return kept
}

// find returns the Dynamic column of one path.
func (e Entries) find(path []byte) *column.Strings {
	cells := &column.Strings{Offsets: make(column.Offsets, 1, len(e.Offsets))}
	for row := range len(e.Offsets) - 1 {
		first := e.Offsets[row]
		if i, ok := sort.Find(e.Offsets.Length(row), func(i int) int { return bytes.Compare(path, e.Paths.At(first+i)) }); ok {
			cells.Data = append(cells.Data, e.Cells.At(first+i)...)
		}
		cells.EndRow()
	}
	return cells
}

// Walk visits the paths of one document of type t in order. An index below the number of typed paths is
// one of those; the entries are numbered after them.
func (e Entries) Walk(t *types.Type, row int, visit func(index int)) {
	typed, next := t.TypedPaths(), 0
	for i := e.Offsets[row]; i < e.Offsets[row+1]; i++ {
		for ; next < len(typed) && typed[next].Name < string(e.Paths.At(i)); next++ {
			visit(next)
		}
		visit(len(typed) + i)
	}
	for ; next < len(typed); next++ {
		visit(next)
	}
}

// AllPaths returns the paths, in the numbering of Walk.
func (e Entries) AllPaths(t *types.Type) *column.Strings {
	if len(t.TypedPaths()) == 0 {
		return e.Paths
	}
	paths := column.StringsOf()
	for _, path := range t.TypedPaths() {
		paths.Add([]byte(path.Name))
	}
	paths.Append(e.Paths)
	return paths
}

// PathsWithTypes returns a Map(String, String) from each path of a JSON column to the name of its type.
func PathsWithTypes(documents column.Flat, t *types.Type) *column.Array {
	e, names := EntriesOf(documents), column.StringsOf()
	for _, path := range t.TypedPaths() {
		names.Add([]byte(path.Type.String()))
	}
	names.Append(TypeNames(e.Cells))
	var order []uint32
	offsets := column.Offsets{0}
	for row := range documents.Len() {
		e.Walk(t, row, func(index int) { order = append(order, uint32(index)) })
		offsets = append(offsets, len(order))
	}
	pairs := &column.Tuple{Fields: []column.Flat{e.AllPaths(t), names}}
	return &column.Array{Offsets: offsets, Elems: pairs.Take(order).(column.Flat)}
}

// subObject selects the paths below one, as a JSON.
func subObject(t *types.Type, path string) (*types.Type, Selector) {
	prefix := path + "."
	var typed []types.Field
	var places []int
	for place, field := range t.TypedPaths() {
		if name, ok := strings.CutPrefix(field.Name, prefix); ok {
			typed, places = append(typed, types.Field{Name: name, Type: field.Type}), append(places, place)
		}
	}
	options := types.Options{MaxPaths: t.Options.MaxPaths, MaxTypes: t.Options.MaxTypes}
	return types.JSONOf(typed, options), func(c column.Flat) column.Flat {
		var fields []column.Flat
		for _, place := range places {
			fields = append(fields, c.(*column.Tuple).Fields[place])
		}
		below := EntriesOf(c).Filter(func(path []byte) ([]byte, bool) { return bytes.CutPrefix(path, []byte(prefix)) })
		return &column.Tuple{Fields: append(fields, below.Column())}
	}
}

// PathsFor returns what part.ColumnRef.Paths must list for a subcolumn of a JSON to be read.
func PathsFor(subcolumn string) string {
	path, _ := cutPath(splitSteps(strings.TrimPrefix(subcolumn, "^")))
	return strings.Join(path, ".") + "\x00"
}

// Needed returns the test of whether a path matters to a list that PathsFor made.
func Needed(list string) func(path string) bool {
	wanted := strings.Split(strings.TrimSuffix(list, "\x00"), "\x00")
	return func(path string) bool {
		return list == "" || strings.Contains(path, "\x00") ||
			slices.ContainsFunc(wanted, func(w string) bool { return Within(path, w) || Within(w, path) })
	}
}

// Within reports whether a path is the given one or lies below it.
func Within(path, outer string) bool {
	rest, ok := strings.CutPrefix(path, outer)
	return ok && (rest == "" || rest[0] == '.')
}
