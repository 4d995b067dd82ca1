package engine

import "maps"

// TakeSerials durably advances a named counter by n, and returns its value before. A new one begins at start.
func (db *DB) TakeSerials(series string, start uint64, n int) (first uint64, err error) {
	err = db.changeCatalog(func(d *draft) error {
		var known bool
		if first, known = d.serials[series]; !known {
			first = start
		}
		serials := map[string]uint64{}
		maps.Copy(serials, d.serials)
		serials[series], d.serials = first+uint64(n), serials
		return checkText(series)
	})
	return first, err
}
