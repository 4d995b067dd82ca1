package engine

// StoredBytes estimates how many stored bytes it takes to read that many rows of a column.
// A derived one takes none, and the part would mistake it for its column of commits, whose ID is zero too.
func (p PartView) StoredBytes(ref ColumnRef, rows int) int {
	if ref.Derived != nil {
		return 0
	}
	return p.Reader.StoredBytes(ref, rows)
}
