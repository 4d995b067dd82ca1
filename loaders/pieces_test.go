package loaders

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// vectorsBeforeIDs returns a Parquet file of three row groups, whose large column is not their last.
func vectorsBeforeIDs(t *testing.T) []byte {
	const rows, dims = 1200, 256
	element := schema.NewFloat32Node("element", parquet.Repetitions.Required, -1)
	list := schema.MustGroup(schema.ListOfWithName("v", element, parquet.Repetitions.Required, -1))
	fields := schema.FieldList{list, schema.NewInt64Node("id", parquet.Repetitions.Required, -1)}
	var out bytes.Buffer
	options := parquet.NewWriterProperties(parquet.WithDictionaryDefault(false))
	w := file.NewParquetWriter(&out, schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1)), file.WithWriterProps(options))
	random := rand.New(rand.NewPCG(1, 2))
	for range 3 {
		floats, defined, repeated, ids := make([]float32, rows*dims), make([]int16, rows*dims), make([]int16, rows*dims), make([]int64, rows)
		for i := range floats {
			floats[i], defined[i], repeated[i], ids[i/dims] = float32(random.IntN(100)), 1, int16(min(i%dims, 1)), random.Int64()
		}
		group, err := w.AppendRowGroupChecked()
		if err != nil {
			t.Fatal(err)
		}
		vectors, err1 := group.NextColumn()
		_, err2 := vectors.(*file.Float32ColumnChunkWriter).WriteBatch(floats, defined, repeated)
		numbers, err3 := group.NextColumn()
		_, err4 := numbers.(*file.Int64ColumnChunkWriter).WriteBatch(ids, nil, nil)
		if err := errors.Join(err1, err2, err3, err4, group.Close()); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func inPieces(t testing.TB, file []byte) []byte {
	stream, length, err := ParquetInPieces(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
	if err != nil {
		t.Fatal(err)
	}
	sent, err := io.ReadAll(stream)
	if err != nil || int64(len(sent)) != length {
		t.Fatalf("%d bytes of %d: %v", len(sent), length, err)
	}
	return sent
}

func TestPiecesGiveTheSameRowsWithLittleSpooled(t *testing.T) {
	dense := randomVectors(3000, func(*rand.Rand) int { return 256 })
	for name, file := range map[string][]byte{
		"vectors first": vectorsBeforeIDs(t),
		"vectors last":  writeParquet(t, dense, parquet.WithDictionaryDefault(false), parquet.WithMaxRowGroupLength(1100)),
	} {
		o := into(t, "id Int64, v Array(Float32)")
		r, err := NewReader("Parquet", bytes.NewBuffer(inPieces(t, file)), o)
		if err != nil {
			t.Fatal(err)
		}
		spooled := &spoolWatcher{Reader: r}
		if got := show(spooled, nil); got != show(NewReader("Parquet", bytes.NewReader(file), o)) || strings.HasPrefix(got, "!") {
			t.Errorf("%s: the rows differ: %.100s", name, got)
		}
		if spooled.bytes == 0 || spooled.bytes > len(file)/10 {
			t.Errorf("%s: %d bytes of %d were spooled", name, spooled.bytes, len(file))
		}
	}
}

// spoolWatcher counts the bytes of the temporary file that are no holes.
type spoolWatcher struct {
	Reader
	bytes int
}

func (w *spoolWatcher) Close() error {
	content, err := io.ReadAll(w.Reader.(*inputReader).in.spool)
	w.bytes = len(content) - bytes.Count(content, []byte{0})
	return errors.Join(err, w.Reader.Close())
}

func TestFaultyPiecesAreErrors(t *testing.T) {
	sent, o := inPieces(t, vectorsBeforeIDs(t)), into(t, "id Int64")
	o.SkipUnknown = true
	pieces := func(numbers ...int64) io.Reader {
		stream, _ := binary.Append([]byte(piecesMagic), binary.LittleEndian, numbers)
		return bytes.NewBuffer(stream)
	}
	for want, stream := range map[string]io.Reader{
		"the line dropped": io.MultiReader(bytes.NewReader(sent[:len(sent)-100]), iotest.ErrReader(errors.New("the line dropped"))),
		"unexpected EOF":   bytes.NewBuffer(sent[:len(sent)/2]),
		"outside the file": pieces(100, 96, 8),
		"two pieces":       pieces(100, 0, 8, 0, 4, 8, 0),
		"shorter than":     pieces(append([]int64{100}, make([]int64, 2*17)...)...),
	} {
		if got := show(NewReader("Parquet", stream, o)); !strings.Contains(got, want) {
			t.Errorf("got %.100s, want an error with %q", got, want)
		}
	}
}

func FuzzPieces(f *testing.F) {
	for _, name := range []string{"scalars.parquet", "null_element.parquet"} {
		f.Add(inPieces(f, []byte(fixture(f, name)))[len(piecesMagic):])
	}
	o := ReadOptions{TempDir: f.TempDir(), MaxBytes: 1 << 20}
	f.Fuzz(func(t *testing.T, pieces []byte) {
		if got := show(NewReader("Parquet", bytes.NewBuffer(append([]byte(piecesMagic), pieces...)), o)); strings.Contains(got, "internal error") {
			t.Error(got)
		}
	})
}
