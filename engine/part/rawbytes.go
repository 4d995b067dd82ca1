package part

func rawBytesKey(id ColumnID) string { return columnPath(id) + "/raw_bytes" }

// RawBytes returns the size that a column had in memory, before it was encoded and compressed.
func (r *Reader) RawBytes(id ColumnID) int { return r.directory.Numbers[rawBytesKey(id)] }
