package part

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/engine/vfs"
	"searchd/internal/errcode"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// randomColumn returns values whose spread and lengths change from call to call.
func randomColumn(rng *rand.Rand, t *types.Type, rows int) column.Flat {
	t = t.Plain()
	c, even := column.New(t), rng.IntN(2) == 0
	length := func() int {
		switch {
		case t.Length > 0:
			return t.Length
		case even:
			return 3
		}
		return rng.IntN(8)
	}
	switch c := c.(type) {
	case column.Numbers:
		base, shift := rng.Uint64(), 64-rng.IntN(8*t.Width()+1)
		for value := range slices.Chunk(c.Extend(rows), t.Width()) {
			copy(value, binary.LittleEndian.AppendUint64(nil, base+rng.Uint64()>>shift))
		}
	case *column.Strings:
		for range rows {
			c.Add(bytes.Repeat([]byte{byte(rng.IntN(20))}, length()))
		}
	case *column.Array:
		for row := range rows {
			c.Offsets = append(c.Offsets, c.Offsets[row]+length())
		}
		c.Elems = randomColumn(rng, t.Elem, c.Offsets[rows])
	case *column.Nullable:
		for range rows {
			c.Nulls = append(c.Nulls, uint8(rng.IntN(2)))
		}
		c.Values = randomColumn(rng, t.Elem, rows)
	case *column.Tuple:
		for i, field := range t.Fields {
			c.Fields[i] = randomColumn(rng, field.Type, rows)
		}
	}
	return c
}

func checkSame(t *testing.T, what string, got, want column.Column) {
	t.Helper()
	if got.Len() != want.Len() {
		t.Fatalf("%s: %d rows, want %d", what, got.Len(), want.Len())
	}
	a, b := column.Keys([]column.Column{got}, got.Len()), column.Keys([]column.Column{want}, want.Len())
	for row := range got.Len() {
		if !bytes.Equal(a.At(row), b.At(row)) {
			t.Fatalf("%s: row %d is %x, want %x", what, row, a.At(row), b.At(row))
		}
	}
}

// writeColumn makes a part of one column, and opens it afresh.
func writeColumn(store vfs.Store, c Column, pieces ...column.Flat) *Reader {
	w := NewWriter(store, "p", 1, []Column{c})
	for _, piece := range pieces {
		must(0, w.Append(0, piece))
	}
	written := must(w.Finish())
	if store == nil {
		return must(OpenImage("p", written.Image()))
	}
	return must(Open(store, "p"))
}

func TestEveryLayoutReadsBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, name := range []string{
		"UInt8", "UInt16", "UInt32", "UInt64", "Int8", "Int16", "Int32", "Int64", "BFloat16", "Float32", "Float64", "DateTime64(3)",
		"String", "FixedString(5)", "LowCardinality(String)", "LowCardinality(Nullable(String))", "LowCardinality(UInt32)",
		"Nullable(Int64)", "Nullable(String)", "Array(Float32)", "Array(Int8)", "Array(UInt64)", "Array(Array(Nullable(String)))",
		"Array(LowCardinality(String))", "Tuple(a Int32, b Array(Tuple(String, Float64)))",
		"QBit(Float32, 19)", "QBit(Int8, 16, 8)", "QBit(BFloat16, 8)", "Nullable(QBit(Float64, 3))",
	} {
		for i, codec := range []Codec{{}, {}, {Compression: None}, {Compression: S2}, {Zstd, 3}} {
			t.Run(fmt.Sprint(name, codec), func(t *testing.T) {
				var store vfs.Store
				if i > 0 {
					store = vfs.NewMem()
				}
				ref := ColumnRef{ID: 1, Type: must(types.Parse(name))}
				want, pieces := column.New(ref.Type), []column.Flat{}
				for _, rows := range []int{1 + rng.IntN(50), 0, rng.IntN(3000), rng.IntN(1100)} {
					pieces = append(pieces, randomColumn(rng, ref.Type, rows))
					want.Append(pieces[len(pieces)-1])
				}
				checkReads(t, rng, writeColumn(store, Column{ref, codec}, pieces...), ref, want)
			})
		}
	}
}

func checkReads(t *testing.T, rng *rand.Rand, r *Reader, ref ColumnRef, want column.Flat) {
	checkSame(t, "all", must(r.Read(ref, 0, r.Rows())), want)
	checkSame(t, "none", must(r.Fetch(ref, nil)), want.Slice(0, 0))
	checkSame(t, "the end", must(r.Read(ref, r.Rows(), r.Rows())), want.Slice(0, 0))
	for range 5 {
		from := rng.IntN(r.Rows())
		to := from + rng.IntN(r.Rows()-from+1)
		checkSame(t, "a range", must(r.Read(ref, from, to)), want.Slice(from, to))
		var rows []uint32
		for row, gap := from, 1+rng.IntN(40); row < to; row += rng.IntN(gap + 1) {
			rows = append(rows, uint32(row))
		}
		checkSame(t, "some rows", must(r.Fetch(ref, rows)), want.Take(rows))
	}
	marks := must(r.Marks(ref))
	if (marks != nil) != (hasMarks(ref.Type) && r.Rows() >= markedRows) {
		t.Fatalf("marks are %v", marks)
	}
	for g := 0; marks != nil && g*GranuleRows < r.Rows(); g++ {
		granule := want.Slice(g*GranuleRows, min(r.Rows(), (g+1)*GranuleRows))
		order := column.SortedRows([]column.Column{granule}, []column.SortKey{{}}, granule.Len())
		if compare := column.Compare(marks, granule, column.SortKey{}); compare(2*g, int(order[0])) != 0 || compare(2*g+1, int(order[len(order)-1])) != 0 {
			t.Fatalf("the marks of granule %d are not its extremes", g)
		}
	}
}

var vectorRef = ColumnRef{ID: 1, Type: types.Array(types.Float32)}

func vectors(rows, length int) *column.Array {
	values := make([]float32, rows*length)
	for i := range values {
		values[i] = float32(i)
	}
	return &column.Array{Offsets: column.EvenOffsets(rows, length), Elems: column.VectorOf(values...)}
}

func TestLargeVectorsLieInPlaceInTheirOwnFile(t *testing.T) {
	dir := must(vfs.OpenDir(t.TempDir()))
	defer dir.Close()
	want := vectors(5000, 384)
	r := writeColumn(dir, Column{ColumnRef: vectorRef}, want.Slice(0, 7).(column.Flat), want.Slice(7, 5000).(column.Flat))
	data, length, ok := r.Vectors(vectorRef)
	if !ok || length != 384 || len(r.Files()) != 2 || r.ColumnBytes(1) != want.Elems.Size() {
		t.Fatalf("length %d, ok %v, %d files, %d bytes", length, ok, len(r.Files()), r.ColumnBytes(1))
	}
	raw := must(data.Range(0, data.Size()))
	if uintptr(unsafe.Pointer(&raw[0]))%64 != 0 || !bytes.Equal(raw, want.Elems.(column.Numbers).Bytes()) {
		t.Error("the stream is not the aligned values")
	}
	if read := must(r.Read(vectorRef, 0, 10)).(*column.Array); &read.Elems.(column.Numbers).Bytes()[0] != &raw[0] {
		t.Error("Read copied the values")
	}
	if _, _, ok := writeColumn(nil, Column{ColumnRef: vectorRef}, vectors(2, 3), vectors(2, 4)).Vectors(vectorRef); ok {
		t.Error("rows of two lengths were offered as vectors")
	}
}

func TestAMissingColumnReadsAsDefaults(t *testing.T) {
	r := writeColumn(nil, Column{ColumnRef: vectorRef}, vectors(3, 2))
	checkSame(t, "added later", must(r.Read(ColumnRef{ID: 9, Type: types.String}, 1, 3)), column.StringsOf("", ""))
}

func readAll(r *Reader, err error) error {
	if err == nil {
		_, err = r.Read(vectorRef, 0, r.Rows())
	}
	return err
}

func TestAFlippedByteIsReportedByFile(t *testing.T) {
	fs := vfs.NewMem()
	writeColumn(fs, Column{ColumnRef: vectorRef}, vectors(1500, 384))
	for _, name := range must(fs.List()) {
		size := len(must(fs.Open(name)).Bytes())
		for _, at := range []int{0, size / 2, size - 21, size - 20, size - 10, size - 1} {
			flip := func(data []byte) []byte { data[at] ^= 4; return data }
			fs.Edit(name, flip)
			err := readAll(Open(fs, "p"))
			if !errors.Is(err, errcode.ChecksumDoesntMatch) && !errors.Is(err, errcode.CorruptedData) || !strings.Contains(err.Error(), name) {
				t.Errorf("byte %d of %s: %v", at, name, err)
			}
			fs.Edit(name, flip)
		}
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	image := bytes.Clone(writeColumn(nil, Column{ColumnRef: vectorRef}, vectors(1, 1)).Image())
	image[len(image)-8]++
	if _, err := OpenImage("p", image); !errors.Is(err, errcode.UnknownFormatVersion) || !strings.Contains(err.Error(), "version 2") {
		t.Error(err)
	}
}

func TestKeysWithOneHashAreToldApart(t *testing.T) {
	const rows = 300_000 // enough for some of their 32-bit hashes to be equal
	ref, ids := ColumnRef{ID: 1, Type: types.UInt64}, make([]uint64, 2*rows)
	for i := range ids {
		ids[i] = uint64(i)
	}
	ids[rows-1] = 5
	stored := column.VectorOf(ids[:rows]...)
	w := NewWriter(nil, "p", 1, []Column{{ColumnRef: ref}})
	must(0, w.Append(0, stored))
	w.AddKeys(NewKeys([]column.Column{stored}))
	r, found := must(w.Finish()), 0
	must(0, r.Find([]ColumnRef{ref}, NewKeys([]column.Column{column.VectorOf(ids...)}), func(uint32) bool { return false }, func(i int, row uint32) {
		if found++; ids[i] != ids[row] {
			t.Errorf("key %d was found in the row of %d", ids[i], ids[row])
		}
	}))
	var repeats [][2]uint32
	must(0, r.Repeats([]ColumnRef{ref}, func(first, row uint32) { repeats = append(repeats, [2]uint32{first, row}) }))
	if found != rows+2 || !slices.Equal(repeats, [][2]uint32{{5, rows - 1}}) {
		t.Errorf("found %d; repeats %v", found, repeats)
	}
}

func FuzzOpenImage(f *testing.F) {
	f.Add(writeColumn(nil, Column{ColumnRef: vectorRef}, vectors(2, 3), vectors(1, 1)).Image())
	f.Add([]byte(magic))
	f.Fuzz(func(t *testing.T, image []byte) {
		if err := readAll(OpenImage("p", image)); err != nil && errcode.Of(err) == errcode.Unknown {
			t.Errorf("an error without a class: %v", err)
		}
	})
}

func BenchmarkFetchTenRows(b *testing.B) {
	const rows = 100_000
	rng, id, text := rand.New(rand.NewPCG(1, 1)), ColumnRef{ID: 1, Type: types.UInt64}, ColumnRef{ID: 2, Type: types.String}
	texts := column.StringsOf()
	for range rows {
		for range 50 {
			texts.Data = fmt.Appendf(texts.Data, "w%d ", rng.IntN(1+rng.IntN(2000)))
		}
		texts.EndRow()
	}
	w := NewWriter(vfs.NewMem(), "p", 1, []Column{{ColumnRef: id}, {ColumnRef: text}})
	must(0, errors.Join(w.Append(0, randomColumn(rng, id.Type, rows)), w.Append(1, texts)))
	r, winners := must(w.Finish()), make([]uint32, 10)
	for b.Loop() {
		for i := range winners {
			winners[i] = uint32(i*rows/10 + rng.IntN(rows/10))
		}
		must(r.FetchAll([]ColumnRef{id, text}, winners))
	}
}

func BenchmarkReadIntegers(b *testing.B) {
	ref := ColumnRef{ID: 1, Type: types.UInt64}
	r := writeColumn(nil, Column{ColumnRef: ref}, randomColumn(rand.New(rand.NewPCG(1, 1)), ref.Type, 8192))
	b.SetBytes(8 * 8192)
	for b.Loop() {
		must(r.Read(ref, 0, 8192))
	}
}
