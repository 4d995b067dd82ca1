package loaders

import (
	"errors"
	"io"
	"strings"
	"testing"

	"searchd/engine/column"
	"searchd/engine/types"
)

func readBlock(t testing.TB, columns, values string) ([]types.Field, column.Block) {
	t.Helper()
	r, err := NewReader("Values", strings.NewReader(values), into(t, columns))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	block, err := r.Next()
	if err != nil {
		t.Fatal(err)
	}
	return r.Header(), block
}

// written prints a block a row at a time, which must make no difference.
func written(t *testing.T, format string, header []types.Field, block column.Block, o WriteOptions) string {
	t.Helper()
	var out strings.Builder
	w, err := NewWriter(format, &out, header, o)
	if err != nil {
		t.Fatal(err)
	}
	for row := range block.Rows {
		err = errors.Join(err, w.Write(block.Slice(row, row+1)))
	}
	if err = errors.Join(err, w.Close(Statistics{})); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestOutputMatchesClickHouse(t *testing.T) {
	for _, c := range strings.Split(fixture(t, "outputs.txt"), "\n=== ")[1:] {
		title, want, _ := strings.Cut(c, "\n")
		parts := strings.Split(title, " | ")
		header, block := readBlock(t, parts[1], parts[2])
		if got := written(t, parts[0], header, block, WriteOptions{Look: Look{NameWidth: 24, TipThreshold: 1e6}}); got != want {
			t.Errorf("%s\ngot:\n%s\nwant:\n%s", title, got, want)
		}
	}
}

func TestWriteOptions(t *testing.T) {
	header, block := readBlock(t, "a UInt64, b Array(Int64), c Int32", "(1,[2],3)")
	o := WriteOptions{Delimiter: '|', Quote64BitIntegers: true}
	for format, want := range map[string]string{"CSV": `1|"[2]"|3`, "JSONEachRow": `{"a":"1","b":["2"],"c":3}`} {
		if got := written(t, format, header, block, o); got != want+"\n" {
			t.Errorf("%s gives %s, want %s", format, got, want)
		}
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	const columns = "s String, n Nullable(String), v QBit(Float32, 2), t Tuple(a Array(String), b DateTime64(3))"
	const rows = `(' a,"b\'; ','',[0.1,-2],(['"\\'],'1969-01-02 03:04:05.678'))('',NULL,[0,1e-7],([],'2024-01-02 00:00:00.000'))`
	header, block := readBlock(t, columns, rows)
	for _, f := range Formats() {
		if f.CanRead() && f.CanWrite() && f.Name != "LineAsString" && f.Name != "RawBLOB" {
			expect(t, f.Name, into(t, columns), written(t, f.Name, header, block, WriteOptions{}), rows)
		}
	}
}

func BenchmarkWriteTenRows(b *testing.B) {
	header, block := readBlock(b, "id UInt64, distance Float32", strings.Repeat("(123456,0.12345678)", 10))
	for _, format := range []string{"TabSeparated", "JSONEachRow", "JSON"} {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				w, _ := NewWriter(format, io.Discard, header, WriteOptions{})
				if err := errors.Join(w.Write(block), w.Close(Statistics{})); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestEveryTypeReadsBack(t *testing.T) {
	for _, c := range [][2]string{
		{"a Decimal(5, 2), b Decimal(18, 1), c Nullable(Decimal(38, 3)), d Decimal(60, 0)", "(-1.25,7.5,-12345678901234567890123.456,-3)(0,-1,NULL,4)"},
		{"u UUID, e Enum8('a' = 1, 'b' = 2), i IPv4, w Int128", "('0f8fad5b-d9cb-469f-a165-70867728950e','b','1.2.3.4',-5)"},
		{"d Date, o Date32, t DateTime, f DateTime64(1), b Bool", "('2024-01-02','1950-01-02','2024-01-02 03:04:05','2024-01-02 03:04:05.6',true)"},
		{"m Map(String, UInt8), l LowCardinality(Nullable(String)), h BFloat16", "({'k':1,'l':2},'x',1.5)({},NULL,0)"},
		{"a Array(Array(Nullable(Int8))), t Array(Tuple(s Nullable(String), l Array(UInt8)))", "([[1,NULL],[],[2]],[(NULL,[1,2]),('x',[])])([],[])([[]],[('y',[3])])"},
		{"n UInt8, j JSON", `(1,'{"a":{"b":1},"c":"x"}')`},
	} {
		header, block := readBlock(t, c[0], c[1])
		for _, f := range Formats() {
			if f.CanRead() && f.CanWrite() && f.Name != "LineAsString" && f.Name != "RawBLOB" {
				expect(t, f.Name, into(t, c[0]), written(t, f.Name, header, block, WriteOptions{}), c[1])
			}
		}
	}
}

func TestFractionsDoNotBecomeIntegers(t *testing.T) {
	header, block := readBlock(t, "x Decimal(15, 2), a Array(Decimal(5, 1))", "(1,[2])(3,[4.5])(6.25,[])")
	for _, format := range []string{"Parquet", "ArrowStream", "Native"} {
		expect(t, format, into(t, "x Int32, a Array(Int8)"),
			written(t, format, header, block.Slice(0, 1), WriteOptions{}), "(1,[2])",
			written(t, format, header, block.Slice(1, 2), WriteOptions{}), "!row 1, column a:",
			written(t, format, header, block.Slice(2, 3), WriteOptions{}), "!row 1, column x:")
	}
}
