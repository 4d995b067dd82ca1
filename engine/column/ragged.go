package column

import "slices"

// Offsets marks rows of varying length: row i spans o[i] to o[i+1]. It starts at 0 and ends at the
// length of what it marks.
type Offsets []int

// EvenOffsets returns the offsets of rows that all have the same length.
func EvenOffsets(rows, length int) Offsets { return Offsets{0}.appendEven(rows, length) }

// Length returns the length of one row.
func (o Offsets) Length(row int) int { return o[row+1] - o[row] }

// FirstUneven returns the first row that has another length, or -1.
func (o Offsets) FirstUneven(length int) int {
	for row := range len(o) - 1 {
		if o.Length(row) != length {
			return row
		}
	}
	return -1
}

// Owners returns the row of each item. It marks where rows begin and carries that on, which needs no branch.
func (o Offsets) Owners(a *Arena) []uint32 {
	owners, row := Make[uint32](a, o.end()+1), uint32(0)
	clear(owners)
	for row, start := range o {
		owners[start] = uint32(row)
	}
	for i, marked := range owners {
		row = max(row, marked)
		owners[i] = row
	}
	return owners[:o.end()]
}

func (o Offsets) end() int  { return o[len(o)-1] }
func (o Offsets) size() int { return 8 * len(o) }

func (o Offsets) appendEven(rows, length int) Offsets {
	end, had := o.end(), len(o)
	o = slices.Grow(o, rows)[:had+rows]
	for row, added := 0, o[had:]; row < len(added); row++ {
		end += length
		added[row] = end
	}
	return o
}

// appendRows adds the rows that src marks; src may start past 0.
func (o Offsets) appendRows(src Offsets) Offsets {
	shift := o.end() - src[0]
	o = appendDoubling(o, src[1:])
	for i := len(o) - len(src) + 1; i < len(o); i++ {
		o[i] += shift
	}
	return o
}

func (o Offsets) take(a *Arena, rows []uint32) Offsets {
	taken, end := Make[int](a, len(rows)+1), 0
	taken[0] = 0
	for i, row := range rows {
		end += o.Length(int(row))
		taken[i+1] = end
	}
	return taken
}

// copyRows copies the given rows of src, whose items are width bytes each, to dst.
func (o Offsets) copyRows(dst, src []byte, width int, rows []uint32) {
	const short = 32 // a copy of a fixed size needs no call, and no branch on the length
	at := 0
	for _, row := range rows {
		from, to := o[row]*width, o[row+1]*width
		if to-from <= short && from+short <= len(src) && at+short <= len(dst) {
			piece := [short]byte(src[from:])
			*(*[short]byte)(dst[at:]) = piece
		} else {
			copy(dst[at:], src[from:to])
		}
		at += to - from
	}
}

// Strings is a column of byte strings.
type Strings struct {
	Offsets Offsets
	Data    []byte
	arena   *Arena
}

// StringsOf returns a column of the given values.
func StringsOf(values ...string) *Strings {
	s := &Strings{Offsets: make(Offsets, 1, len(values)+1)}
	for _, value := range values {
		s.Data = append(s.Data, value...)
		s.EndRow()
	}
	return s
}

// BuildStrings returns the column of what write appends for each row. The first rows tell how much room to make.
func BuildStrings(a *Arena, rows int, write func(dst []byte, row int) []byte) *Strings {
	const sampled, mostRoom = 32, 4 << 20
	offsets := Make[int](a, rows+1)
	offsets[0] = 0
	var data []byte
	for row := range rows {
		if room := min(len(data)*rows/sampled*5/4, mostRoom); row == sampled && room > cap(data) {
			data = append(Make[byte](a, room)[:0], data...)
		}
		data = write(data, row)
		offsets[row+1] = len(data)
	}
	return StringsIn(a, offsets, data)
}

// At returns one row in place.
func (s *Strings) At(row int) []byte { return s.Data[s.Offsets[row]:s.Offsets[row+1]:s.Offsets[row+1]] }

// Add appends a copy of value as a row.
func (s *Strings) Add(value []byte) {
	s.Data = appendDoubling(s.Data, value)
	s.EndRow()
}

// EndRow makes a row of what was appended to Data since the last one.
func (s *Strings) EndRow() { s.Offsets = append(s.Offsets, len(s.Data)) }

// Len implements Column.
func (s *Strings) Len() int { return len(s.Offsets) - 1 }

// Size implements Column.
func (s *Strings) Size() int { return s.Offsets.size() + len(s.Data) }

// Slice implements Column.
func (s *Strings) Slice(from, to int) Column {
	return &Strings{Offsets{0}.appendRows(s.Offsets[from : to+1]), slices.Clip(s.Data[s.Offsets[from]:s.Offsets[to]]), s.arena}
}

// Take implements Column.
func (s *Strings) Take(rows []uint32) Column { return s.takeIn(s.arena, rows) }

func (s *Strings) takeIn(a *Arena, rows []uint32) Flat {
	taken := &Strings{Offsets: s.Offsets.take(a, rows), arena: a}
	taken.Data = Make[byte](a, taken.Offsets.end())
	s.Offsets.copyRows(taken.Data, s.Data, 1, rows)
	return taken
}

// takeRuns returns the strings, count in all, of some of the runs that runs marks. A run's bytes are copied at once.
func (s *Strings) takeRuns(runs Offsets, chosen []uint32, count int) *Strings {
	taken, n := Offsets(Make[int](s.arena, count+1)), 0
	taken[0] = 0
	for _, run := range chosen {
		ends := s.Offsets[runs[run] : runs[run+1]+1]
		shift := taken[n] - ends[0]
		for _, end := range ends[1:] {
			n++
			taken[n] = end + shift
		}
	}
	data := Make[byte](s.arena, taken.end())[:0]
	for _, run := range chosen {
		data = append(data, s.Data[s.Offsets[runs[run]]:s.Offsets[runs[run+1]]]...)
	}
	return &Strings{taken, data, s.arena}
}

// Append implements Flat.
func (s *Strings) Append(src Column) {
	more := Flatten(src).(*Strings)
	s.Offsets, s.Data = s.Offsets.appendRows(more.Offsets), appendDoubling(s.Data, more.Data)
}

// Truncate implements Flat.
func (s *Strings) Truncate(n int) { s.Offsets, s.Data = s.Offsets[:n+1], s.Data[:s.Offsets[n]] }

// Array is a column of arrays, whose elements lie end to end in Elems.
type Array struct {
	Offsets Offsets
	Elems   Flat
}

// ArrayOf returns a column of one array, without copying.
func ArrayOf(elems Flat) *Array { return &Array{Offsets{0, elems.Len()}, elems} }

// At returns the elements of one row in place.
func (a *Array) At(row int) Column { return a.Elems.Slice(a.Offsets[row], a.Offsets[row+1]) }

// EndRow makes a row of what was appended to Elems since the last one.
func (a *Array) EndRow() { a.Offsets = append(a.Offsets, a.Elems.Len()) }

// Len implements Column.
func (a *Array) Len() int { return len(a.Offsets) - 1 }

// Size implements Column.
func (a *Array) Size() int { return a.Offsets.size() + a.Elems.Size() }

// Slice implements Column.
func (a *Array) Slice(from, to int) Column {
	return &Array{Offsets{0}.appendRows(a.Offsets[from : to+1]), a.Elems.Slice(a.Offsets[from], a.Offsets[to]).(Flat)}
}

// Take implements Column.
func (a *Array) Take(rows []uint32) Column {
	offsets := a.Offsets.take(ArenaOf(a), rows)
	if numbers, ok := a.Elems.(Numbers); ok && numbers.Len() > 0 {
		taken := numbers.View(nil)
		a.Offsets.copyRows(taken.Extend(offsets.end()), numbers.Bytes(), numbers.Size()/numbers.Len(), rows)
		return &Array{offsets, taken}
	}
	if texts, ok := a.Elems.(*Strings); ok {
		return &Array{offsets, texts.takeRuns(a.Offsets, rows, offsets.end())}
	}
	elems := make([]uint32, 0, offsets.end())
	for _, row := range rows {
		for i := a.Offsets[row]; i < a.Offsets[row+1]; i++ {
			elems = append(elems, uint32(i))
		}
	}
	return &Array{offsets, a.Elems.Take(elems).(Flat)}
}

// Append implements Flat.
func (a *Array) Append(src Column) {
	more := Flatten(src).(*Array)
	a.Offsets = a.Offsets.appendRows(more.Offsets)
	a.Elems.Append(more.Elems)
}

// Truncate implements Flat.
func (a *Array) Truncate(n int) {
	a.Offsets = a.Offsets[:n+1]
	a.Elems.Truncate(a.Offsets[n])
}

// TakeSpans returns the rows bounds[0]..bounds[1]-1 of c, then bounds[2]..bounds[3]-1, and so on.
func TakeSpans(c Flat, bounds []int) Flat {
	spans := make([]uint32, len(bounds)/2)
	for i := range spans {
		spans[i] = uint32(2 * i)
	}
	return (&Array{bounds, c}).Take(spans).(*Array).Elems
}
