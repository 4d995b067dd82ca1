package column

// Tuple is a column of tuples, one column per element. It has at least one.
type Tuple struct {
	Fields []Flat
}

// Len implements Column.
func (t *Tuple) Len() int { return t.Fields[0].Len() }

// Size implements Column.
func (t *Tuple) Size() (n int) {
	for _, field := range t.Fields {
		n += field.Size()
	}
	return n
}

// Slice implements Column.
func (t *Tuple) Slice(from, to int) Column {
	return &Tuple{mapEach(t.Fields, func(c Flat) Column { return c.Slice(from, to) })}
}

// Take implements Column.
func (t *Tuple) Take(rows []uint32) Column {
	return &Tuple{mapEach(t.Fields, func(c Flat) Column { return c.Take(rows) })}
}

// Append implements Flat.
func (t *Tuple) Append(src Column) {
	for i, field := range Flatten(src).(*Tuple).Fields {
		t.Fields[i].Append(field)
	}
}

// Truncate implements Flat.
func (t *Tuple) Truncate(n int) {
	for _, field := range t.Fields {
		field.Truncate(n)
	}
}

// Nullable is a column whose rows may be NULL. Under a NULL, Values holds any valid value.
type Nullable struct {
	Nulls  []uint8 // 1 for NULL, else 0
	Values Flat
}

// Len implements Column.
func (n *Nullable) Len() int { return len(n.Nulls) }

// Size implements Column.
func (n *Nullable) Size() int { return len(n.Nulls) + n.Values.Size() }

// Slice implements Column.
func (n *Nullable) Slice(from, to int) Column {
	return &Nullable{n.Nulls[from:to:to], n.Values.Slice(from, to).(Flat)}
}

// Take implements Column.
func (n *Nullable) Take(rows []uint32) Column {
	return &Nullable{take(ArenaOf(n), n.Nulls, rows), n.Values.Take(rows).(Flat)}
}

// Append implements Flat.
func (n *Nullable) Append(src Column) {
	more := Flatten(src).(*Nullable)
	n.Nulls = appendDoubling(n.Nulls, more.Nulls)
	n.Values.Append(more.Values)
}

// Truncate implements Flat.
func (n *Nullable) Truncate(rows int) {
	n.Nulls = n.Nulls[:rows]
	n.Values.Truncate(rows)
}
