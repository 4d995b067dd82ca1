package part

import (
	"bytes"
	"maps"
	"slices"
	"sort"
	"strconv"

	"searchd/engine/column"
	"searchd/engine/dynamic"
	"searchd/engine/types"
)

// documentEncoder stores a JSON column. The first paths that it meets, up to the type's limit, get streams of
// their own, which hold only the rows that have the path. The rest share a Map.
type documentEncoder struct {
	writer  *Writer
	path    string
	t       *types.Type
	codec   Codec
	typed   tupleEncoder
	shared  encoder
	numbers map[string]int // of every undeclared path, in order of arrival
	own     []*pathEncoder
	rows    int
}

type pathEncoder struct {
	rows    *integerEncoder[uint64]
	cells   encoder
	pending *column.Strings
	count   int
}

func ownPath(path string, number int) string { return path + "/paths/" + strconv.Itoa(number) }

func newDocumentEncoder(w *Writer, path string, t *types.Type, codec Codec) *documentEncoder {
	e := &documentEncoder{writer: w, path: path, t: t, codec: codec, numbers: map[string]int{}}
	for i, field := range t.TypedPaths() {
		e.typed = append(e.typed, w.newEncoder(path+"/"+strconv.Itoa(i), field.Type, codec))
	}
	e.shared = w.newEncoder(path+"/shared", t.Fields[len(e.typed)].Type, codec)
	return e
}

// encoderOf returns nil for a path that is shared.
func (e *documentEncoder) encoderOf(name []byte) *pathEncoder {
	number, known := e.numbers[string(name)]
	if !known {
		number = len(e.numbers)
		e.numbers[string(name)] = number
	}
	if number >= e.t.Options.MaxPaths {
		return nil
	}
	if !known {
		path := ownPath(e.path, number)
		e.own = append(e.own, &pathEncoder{
			rows: newIntegerEncoder[uint64](e.writer, path+"/rows", e.codec), cells: newStringEncoder(e.writer, path, e.codec), pending: column.StringsOf(),
		})
	}
	return e.own[number]
}

func (e *documentEncoder) append(c column.Column) error {
	documents := column.Flatten(c).(*column.Tuple)
	if err := e.typed.append(&column.Tuple{Fields: documents.Fields[:len(e.typed)]}); err != nil {
		return err
	}
	entries, shared := dynamic.EntriesOf(documents), dynamic.Entries{Offsets: column.Offsets{0}, Paths: column.StringsOf(), Cells: column.StringsOf()}
	for row := range documents.Len() {
		for i := entries.Offsets[row]; i < entries.Offsets[row+1]; i++ {
			if own := e.encoderOf(entries.Paths.At(i)); own != nil {
				own.rows.add(uint64(e.rows + row))
				own.pending.Add(entries.Cells.At(i))
			} else {
				shared.Paths.Add(entries.Paths.At(i))
				shared.Cells.Add(entries.Cells.At(i))
			}
		}
		shared.Offsets = append(shared.Offsets, shared.Paths.Len())
	}
	e.rows += documents.Len()
	for _, own := range e.own {
		if err := own.cells.append(own.pending); err != nil {
			return err
		}
		own.count += own.pending.Len()
		own.pending.Truncate(0)
	}
	return e.shared.append(shared.Column())
}

func (e *documentEncoder) finish() error {
	noted := e.writer.directory.Numbers
	noted[e.path+"/names"], noted[e.path+"/rows"] = len(e.numbers), e.rows
	for number, own := range e.own {
		noted[ownPath(e.path, number)] = own.count
		if err := finishAll(own.rows, own.cells); err != nil {
			return err
		}
	}
	names := newStringEncoder(e.writer, e.path+"/names", e.codec)
	byArrival := slices.SortedFunc(maps.Keys(e.numbers), func(a, b string) int { return e.numbers[a] - e.numbers[b] })
	if err := names.append(column.StringsOf(byArrival...)); err != nil {
		return err
	}
	return finishAll(names, e.typed, e.shared)
}

type documentDecoder struct {
	t      *types.Type
	typed  []decoder
	shared decoder
	own    []*pathDecoder // in order of name
	others []string       // the paths that share
}

type pathDecoder struct {
	name  string
	rows  *integerDecoder[uint64] // nil if every row has the path
	cells decoder
	count int
}

func newDocumentDecoder(o *opener, path string, t *types.Type) *documentDecoder {
	d, noted := &documentDecoder{t: t}, o.directory.Numbers
	for i, field := range t.TypedPaths() {
		d.typed = append(d.typed, o.decoder(path+"/"+strconv.Itoa(i), field.Type))
	}
	d.shared = o.decoder(path+"/shared", t.Fields[len(d.typed)].Type)
	list := o.decoder(path+"/names", types.String)
	if o.err != nil {
		return d
	}
	var names column.Flat
	names, o.err = readFlat(list, []RowRange{{0, noted[path+"/names"]}}, reading{})
	for number := 0; o.err == nil && number < names.Len(); number++ {
		name, stream := string(names.(*column.Strings).At(number)), ownPath(path, number)
		if noted[stream] == 0 {
			d.others = append(d.others, name)
			continue
		}
		own := &pathDecoder{name: name, cells: o.decoder(stream, types.Dynamic), count: noted[stream]}
		if own.count < noted[path+"/rows"] {
			own.rows = newIntegerDecoder[uint64](o, stream+"/rows")
		}
		d.own = append(d.own, own)
	}
	sort.Slice(d.own, func(i, j int) bool { return d.own[i].name < d.own[j].name })
	return d
}

func (d *documentDecoder) read(ranges []RowRange, _ reading) (column.Column, error) {
	return d.readPaths(ranges, dynamic.Needed(""))
}

// readPaths leaves out the paths that are not needed.
func (d *documentDecoder) readPaths(ranges []RowRange, needed func(path string) bool) (_ column.Column, err error) {
	fields, rows := make([]column.Flat, len(d.typed)), countRows(ranges)
	for i, path := range d.t.TypedPaths() {
		if !needed(path.Name) {
			fields[i] = column.New(path.Type)
			column.AppendDefaults(fields[i], path.Type, rows)
		} else if fields[i], err = readFlat(d.typed[i], ranges, reading{}); err != nil {
			return nil, err
		}
	}
	var pieces []pathPiece
	for _, own := range d.own {
		if needed(own.name) {
			piece, err := own.read(ranges)
			if err != nil {
				return nil, err
			}
			pieces = append(pieces, piece)
		}
	}
	entries := interleave(pieces, rows)
	if slices.ContainsFunc(d.others, needed) {
		shared, err := readFlat(d.shared, ranges, reading{})
		if err != nil {
			return nil, err
		}
		entries = mergeEntries(entries, dynamic.EntriesIn(shared.(*column.Array)))
	}
	return &column.Tuple{Fields: append(fields, entries.Column())}, nil
}

// pathPiece is the cells of one path, and the row of the result that each belongs to.
type pathPiece struct {
	name  string
	rows  []uint32
	cells *column.Strings
}

// fewRanges is how many ranges are cheaper to look up one by one than by reading all the row numbers between them.
const fewRanges = 16

func (d *pathDecoder) read(ranges []RowRange) (pathPiece, error) {
	piece, stored, base, batch := pathPiece{name: d.name}, make([]RowRange, 0, len(ranges)), 0, len(ranges)
	if batch <= fewRanges {
		batch = 1
	}
	for some := range slices.Chunk(ranges, batch) {
		first, present, err := d.rowsAround(some)
		if err != nil {
			return piece, err
		}
		for _, r := range some {
			found := r
			if d.rows != nil {
				from, _ := slices.BinarySearch(present, uint64(r.From))
				to, _ := slices.BinarySearch(present, uint64(r.To))
				found = RowRange{first + from, first + to}
			}
			for i := found.From; i < found.To; i++ {
				row := i
				if d.rows != nil {
					row = int(present[i-first])
				}
				piece.rows = append(piece.rows, uint32(base+row-r.From))
			}
			if base += r.Len(); found.Len() > 0 {
				stored = append(stored, found)
			}
		}
	}
	cells, err := readFlat(d.cells, stored, reading{})
	piece.cells, _ = cells.(*column.Strings)
	return piece, err
}

// rowsAround returns the rows that have the path, from the least of ranges to the greatest, and how many precede them.
func (d *pathDecoder) rowsAround(ranges []RowRange) (first int, present []uint64, err error) {
	if d.rows == nil {
		return 0, nil, nil
	}
	span := ranges[0]
	for _, r := range ranges {
		span = RowRange{min(span.From, r.From), max(span.To, r.To)}
	}
	preceding := func(row int) int {
		return sort.Search(d.count, func(i int) bool {
			if err == nil {
				present, err = d.rows.values(nil, []RowRange{{i, i + 1}}, 0)
			}
			return err != nil || int(present[0]) >= row
		})
	}
	found := RowRange{preceding(span.From), preceding(span.To)}
	if err != nil || found.Len() == 0 {
		return found.From, nil, err
	}
	present, err = d.rows.values(nil, []RowRange{found}, 0)
	return found.From, present, err
}

// interleave turns paths, which are in order, into rows.
func interleave(pieces []pathPiece, rows int) dynamic.Entries {
	offsets := make(column.Offsets, rows+1)
	for _, piece := range pieces {
		for _, row := range piece.rows {
			offsets[row+1]++
		}
	}
	for row := range rows {
		offsets[row+1] += offsets[row]
	}
	if len(pieces) == 1 {
		name, count := pieces[0].name, offsets[rows]
		paths := &column.Strings{Offsets: column.EvenOffsets(count, len(name)), Data: bytes.Repeat([]byte(name), count)}
		return dynamic.Entries{Offsets: offsets, Paths: paths, Cells: pieces[0].cells}
	}
	names, cells, next := column.StringsOf(), column.StringsOf(), slices.Clone(offsets)
	nameOf, cellOf := make([]uint32, offsets[rows]), make([]uint32, offsets[rows])
	for number, piece := range pieces {
		for i, row := range piece.rows {
			nameOf[next[row]], cellOf[next[row]] = uint32(number), uint32(cells.Len()+i)
			next[row]++
		}
		names.Add([]byte(piece.name))
		cells.Append(piece.cells)
	}
	return dynamic.Entries{Offsets: offsets, Paths: names.Take(nameOf).(*column.Strings), Cells: cells.Take(cellOf).(*column.Strings)}
}

// mergeEntries joins, row by row, two sets of entries that have no path in common.
func mergeEntries(a, b dynamic.Entries) dynamic.Entries {
	merged := dynamic.Entries{Offsets: make(column.Offsets, len(a.Offsets)), Paths: column.StringsOf(), Cells: column.StringsOf()}
	for row, i, j := 1, 0, 0; row < len(a.Offsets); row++ {
		for i < a.Offsets[row] || j < b.Offsets[row] {
			from, next := &b, &j
			if j == b.Offsets[row] || i < a.Offsets[row] && bytes.Compare(a.Paths.At(i), b.Paths.At(j)) < 0 {
				from, next = &a, &i
			}
			merged.Paths.Add(from.Paths.At(*next))
			merged.Cells.Add(from.Cells.At(*next))
			*next++
		}
		merged.Offsets[row] = i + j
	}
	return merged
}

// JSONPaths returns the paths that any row of a JSON column has, deleted or not, in order. It reads no values.
func (r *Reader) JSONPaths(ref ColumnRef) (paths []string, err error) {
	for _, path := range ref.Type.TypedPaths() {
		paths = append(paths, path.Name)
	}
	d, err := r.decoder(ref)
	if documents, ok := d.(*documentDecoder); ok {
		paths = append(paths, documents.others...)
		for _, own := range documents.own {
			paths = append(paths, own.name)
		}
	}
	slices.Sort(paths)
	return paths, err
}
