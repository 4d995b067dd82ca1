package eval

import "searchd/engine/column"

// fold runs the body once for each position, over the rows whose arrays reach that far.
func (l *lambda) fold(f *frame) (column.Column, error) {
	last := len(l.arrays) - 1
	offsets, elements, err := zip(f, l.arrays[:last])
	if err != nil {
		return nil, err
	}
	captured, err := f.getAll(l.captured)
	if err != nil {
		return nil, err
	}
	soFar, err := f.get(l.arrays[last])
	if err != nil {
		return nil, err
	}
	rows, places := make([]uint32, f.rows), make([]uint32, f.rows) // places are those in finished
	for row := range rows {
		rows[row] = uint32(row)
	}
	finished := column.New(l.element)
	for position := 0; ; position++ {
		var going, ended, longer, at []uint32
		for i, row := range rows {
			if element := offsets[row] + position; element < offsets[row+1] {
				going, longer, at = append(going, uint32(i)), append(longer, row), append(at, uint32(element))
			} else {
				places[row], ended = uint32(finished.Len()+len(ended)), append(ended, uint32(i))
			}
		}
		if len(ended) > 0 {
			finished.Append(soFar.Take(ended))
			soFar = soFar.Take(going)
		}
		if rows = longer; len(rows) == 0 {
			return finished.Take(places), nil
		}
		inner := f.over(len(rows))
		inner.watch = nil // each value replaces the one before, so they do not add up
		for i, value := range elements {
			inner.values[l.params[i].slot] = value.Take(at)
		}
		for i, value := range captured {
			inner.values[l.captured[i].slot] = column.Pick(value, rows)
		}
		inner.values[l.params[last].slot] = soFar
		before := soFar.Size()
		if soFar, err = inner.get(l.body); err == nil && f.watch != nil {
			err = f.watch(max(soFar.Size()-before, 0))
		}
		if err != nil {
			return nil, err
		}
	}
}
