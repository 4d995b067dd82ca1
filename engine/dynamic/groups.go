package dynamic

import (
	"bytes"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// Group is the rows of a column that have one type. None of them is NULL.
type Group struct {
	Type   *types.Type
	Rows   []uint32 // ascending
	Values column.Flat
}

// Split returns a group for each type that some row of c has. A column of an ordinary type gives one at most.
func Split(c column.Column, t *types.Type) (groups []Group) {
	flat := column.Flatten(c)
	switch t.Kind {
	case types.KindDynamic:
		return splitCells(flat.(*column.Strings))
	case types.KindVariant:
		fields := flat.(*column.Tuple).Fields
		rows := make([][]uint32, len(fields))
		for row, place := range column.Values[uint8](fields[0]) {
			rows[place] = append(rows[place], uint32(row))
		}
		for place := 1; place < len(fields); place++ {
			groups = appendGroup(groups, t.Fields[place].Type, fields[place], rows[place])
		}
		return groups
	}
	if t.NotNull().Kind == types.KindNothing {
		return nil
	}
	nullable := column.WithNulls(flat, nil)
	return appendGroup(nil, t.NotNull(), nullable.Values, column.RowsWith(nullable.Nulls, 0))
}

func appendGroup(groups []Group, t *types.Type, c column.Flat, rows []uint32) []Group {
	if len(rows) == 0 {
		return groups
	}
	if len(rows) < c.Len() {
		c = c.Take(rows).(column.Flat)
	}
	return append(groups, Group{t, rows, c})
}

func splitCells(cells *column.Strings) (groups []Group) {
	var decoders []decoder
	var lastTag []byte
	places, place := map[string]int{}, 0
	for row := range cells.Len() {
		cell := cells.At(row)
		if len(cell) == 0 {
			continue
		}
		tag, value := cutTag(cell)
		if !bytes.Equal(tag, lastTag) {
			var known bool
			if place, known = places[string(tag)]; !known {
				t, _ := typeOf(tag) // Join lets in only the types whose names can be read back
				place, places[string(tag)] = len(groups), len(groups)
				groups = append(groups, Group{Type: t, Values: column.New(t)})
				decoders = append(decoders, newDecoder(groups[place].Values, t))
			}
			lastTag = tag
		}
		groups[place].Rows = append(groups[place].Rows, uint32(row))
		decoders[place](value)
	}
	return groups
}

// Join returns a Variant or Dynamic column of some groups, with NULL in the rows that none has. Several
// groups may have the same type.
func Join(groups []Group, rows int, t *types.Type) (column.Flat, error) {
	if t.Kind == types.KindVariant {
		return joinVariant(groups, rows, t)
	}
	tags, encoders := make([][]byte, len(groups)), make([]Encoder, len(groups))
	for i, group := range groups {
		tags[i], encoders[i] = AppendTag(nil, group.Type), NewEncoder(group.Values)
		if _, err := typeOf(tags[i]); err != nil {
			return nil, errcode.CannotConvertType.Errorf("a Dynamic cannot hold %.200s: %w", group.Type, err)
		}
	}
	cells := &column.Strings{Offsets: make(column.Offsets, 1, rows+1)}
	for _, at := range Locate(groups, rows) {
		if at.Group >= 0 {
			cells.Data = encoders[at.Group](append(cells.Data, tags[at.Group]...), int(at.Row))
		}
		cells.EndRow()
	}
	return cells, nil
}

func joinVariant(groups []Group, rows int, t *types.Type) (column.Flat, error) {
	places, byPlace := make([]uint8, rows), make([][]Group, len(t.Fields))
	for _, group := range groups {
		place := Place(t, group.Type)
		if place == 0 {
			return nil, errcode.CannotConvertType.Errorf("%s is not one of the types of %s", group.Type, t)
		}
		byPlace[place] = append(byPlace[place], group)
		for _, row := range group.Rows {
			places[row] = uint8(place)
		}
	}
	fields := []column.Flat{column.VectorOf(places...)}
	for place := 1; place < len(t.Fields); place++ {
		fields = append(fields, Merge(byPlace[place], rows, t.Fields[place].Type))
	}
	return &column.Tuple{Fields: fields}, nil
}

// Place returns the field of a Variant that holds values of t, or 0.
func Place(variant, t *types.Type) int {
	return 1 + slices.IndexFunc(variant.Fields[1:], func(f types.Field) bool { return f.Type.Plain().Equal(t.Plain()) })
}

// Merge returns the rows of groups whose values are all of type t, and its default in the other rows.
func Merge(groups []Group, rows int, t *types.Type) column.Flat {
	if len(groups) == 1 && len(groups[0].Rows) == rows {
		return groups[0].Values
	}
	values, sources := column.New(t), make([]uint32, rows)
	column.AppendDefaults(values, t, 1)
	for _, group := range groups {
		first := values.Len()
		for i, row := range group.Rows {
			sources[row] = uint32(first + i)
		}
		values.Append(group.Values)
	}
	return values.Take(sources).(column.Flat)
}

// Location is where a row went in a split. Group is -1 for NULL.
type Location struct{ Group, Row int32 }

// Locate returns the location of each row.
func Locate(groups []Group, rows int) []Location {
	locations := slices.Repeat([]Location{{Group: -1}}, rows)
	for g, group := range groups {
		for i, row := range group.Rows {
			locations[row] = Location{int32(g), int32(i)}
		}
	}
	return locations
}

// Nulls returns 1 for each NULL of a Variant or Dynamic column.
func Nulls(c column.Column) []uint8 {
	nulls := make([]uint8, c.Len())
	switch c := column.Flatten(c).(type) {
	case *column.Strings:
		for row := range nulls {
			nulls[row] = uint8(1 - min(c.Offsets.Length(row), 1))
		}
	case *column.Tuple:
		for row, place := range column.Values[uint8](c.Fields[0]) {
			nulls[row] = 1 - min(place, 1)
		}
	}
	return nulls
}

// TypeNames returns the name of the type of each row of a Dynamic column, which is None for NULL.
func TypeNames(cells *column.Strings) column.Column {
	names, codes, known := column.StringsOf("None"), make([]uint32, cells.Len()), map[string]uint32{}
	for row := range codes {
		if cell := cells.At(row); len(cell) > 0 {
			tag, _ := cutTag(cell)
			if codes[row] = known[string(tag)]; codes[row] == 0 {
				t, _ := typeOf(tag)
				codes[row], known[string(tag)] = uint32(names.Len()), uint32(names.Len())
				names.Add([]byte(t.String()))
			}
		}
	}
	return column.Pick(names, codes)
}

// element returns the rows of a Variant or Dynamic column that are of type want, and NULL or the default in the rest.
func element(c column.Flat, t, want *types.Type) column.Flat {
	var values column.Flat
	nulls := bytes.Repeat([]uint8{1}, c.Len())
	if t.Kind == types.KindVariant {
		fields, place := c.(*column.Tuple).Fields, Place(t, want)
		values = fields[place]
		for row, used := range column.Values[uint8](fields[0]) {
			if int(used) == place {
				nulls[row] = 0
			}
		}
	} else {
		values = column.New(want)
		tag, decode, cells := AppendTag(nil, want), newDecoder(values, want), c.(*column.Strings)
		for row := range nulls {
			if value, ok := bytes.CutPrefix(cells.At(row), tag); ok {
				decode(value)
				nulls[row] = 0
			} else {
				column.AppendDefaults(values, want, 1)
			}
		}
	}
	if !want.Plain().CanBeNullable() {
		return values
	}
	return &column.Nullable{Nulls: nulls, Values: values}
}
