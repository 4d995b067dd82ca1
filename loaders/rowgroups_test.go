package loaders

import (
	"bytes"
	"context"
	"io"
	"os"
	"testing"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// scanRowGroups reads every column of every row group.
func scanRowGroups(content []byte) (rows int, _ error) {
	src := bytes.NewReader(content)
	footer, err := ReadParquetFooter(io.NewSectionReader(src, 0, src.Size()))
	if err != nil {
		return 0, err
	}
	table, err := footer.Columns(Inference{AsClickHouse: true})
	if err != nil {
		return 0, err
	}
	wanted := make([]int, len(table))
	for i := range wanted {
		wanted[i] = i
	}
	groups, err := footer.Groups(table, wanted)
	for i := 0; i < len(groups) && err == nil; i++ {
		groups[i].Extremes(0)
		err = groups[i].Read(context.Background(), src, 1, false, func(b column.Block) error {
			rows += b.Rows
			return nil
		})
	}
	return rows, err
}

func FuzzRowGroups(f *testing.F) {
	var file bytes.Buffer
	header := []types.Field{{Name: "n", Type: types.Nullable(types.Int16)}, {Name: "s", Type: types.String}}
	numbers := column.WithNulls(column.VectorOf[int16](1, 2, 1), []uint8{0, 1, 0})
	w, _ := NewWriter("Parquet", &file, header, WriteOptions{})
	if w.Write(column.Block{Columns: []column.Column{numbers, column.StringsOf("a", "bc", "a")}, Rows: 3}) != nil || w.Close(Statistics{}) != nil {
		f.Fatal("cannot write the seed")
	}
	if rows, err := scanRowGroups(file.Bytes()); rows != 3 || err != nil {
		f.Fatal(rows, err)
	}
	for i := range file.Len() / 2 {
		damaged := bytes.Clone(file.Bytes())
		damaged[i] ^= 0x15
		f.Add(damaged)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		if _, err := scanRowGroups(content); err != nil && errcode.Of(err) == errcode.Unknown {
			t.Errorf("an error has no class: %v", err)
		}
	})
}

func BenchmarkRowGroups(b *testing.B) {
	content, err := os.ReadFile(os.Getenv("PARQUET_FILE"))
	if err != nil {
		b.Skip("set PARQUET_FILE")
	}
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		if _, err := scanRowGroups(content); err != nil {
			b.Fatal(err)
		}
	}
}
