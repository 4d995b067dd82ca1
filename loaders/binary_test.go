package loaders

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"searchd/engine/column"
)

func TestEveryKindOfListGivesTheSameRows(t *testing.T) {
	for name, format := range map[string]string{"vectors.parquet": "Parquet", "vectors.arrow": "Arrow", "vectors.arrows": "ArrowStream"} {
		for _, kind := range []string{"list", "large", "fixed"} {
			for _, elem := range []string{"half", "float", "double"} {
				for _, typ := range []string{"Array(Float32)", "QBit(BFloat16, 3)"} {
					o := into(t, kind+"_"+elem+" "+typ)
					o.SkipUnknown = true
					expect(t, format, o, fixture(t, name), "([0.5,-1,2])(_)([3,4,0.25])")
					if left, _ := os.ReadDir(o.TempDir); len(left) > 0 {
						t.Errorf("%s left %v behind", name, left)
					}
				}
			}
		}
	}
}

func TestParquetAndArrow(t *testing.T) {
	for ending, format := range map[string]string{".parquet": "Parquet", ".arrow": "Arrow"} {
		scalars := fixture(t, "scalars"+ending)
		expect(t, format, ReadOptions{},
			scalars, "(1,300,true,'é',NULL,'2024-01-02','2023-11-14 22:13:20.123',1.25,['a',NULL],(1,'k'),NULL)"+
				"(18446744073709551615,NULL,false,NULL,'b',NULL,NULL,NULL,[],(2,NULL),NULL)",
			scalars[:len(scalars)-20], "!the input is not "+format,
			"", "!the input is not "+format)
		expect(t, format, into(t, documents), scalars, `!unknown field "small"`, fixture(t, "null_element"+ending), "!row 3, column v:")
		for columns, want := range map[string]string{
			documents:     "(1,'é',_)(18446744073709551615,_,_)",
			"small UInt8": "!row 1, column small:",
			"id Int64":    "!row 2, column id:",
		} {
			o := into(t, columns)
			o.SkipUnknown = true
			expect(t, format, o, scalars, want)
		}
	}
}

func TestNullElementsWhereTheyFit(t *testing.T) {
	const want = "([1,2])(_)([3,NULL])"
	expect(t, "Parquet", ReadOptions{}, fixture(t, "null_element.parquet"), want)
	for ending, format := range map[string]string{".parquet": "Parquet", ".arrow": "Arrow"} {
		expect(t, format, into(t, "v Array(Nullable(Float64))"), fixture(t, "null_element"+ending), want)
	}
}

// One wrong byte in a length can make a library ask for more memory than there is, which ends the process.
func TestDamagedFilesAreErrors(t *testing.T) {
	for name, format := range map[string]string{"null_element.parquet": "Parquet", "null_element.arrow": "Arrow", "vectors.arrows": "ArrowStream"} {
		whole, refused := fixture(t, name), 0
		for i := range min(len(whole), 1200) {
			damaged := []byte(whole)
			damaged[i] = 0xF7
			got := show(NewReader(format, bytes.NewReader(damaged), ReadOptions{}))
			refused += int(flag(strings.HasPrefix(got, "!the ")))
		}
		if refused < 100 {
			t.Errorf("only %d damaged copies of %s were refused", refused, name)
		}
	}
}

func TestParquetSchemaLimits(t *testing.T) {
	file := func(elements int, element string) string {
		footer := string(binary.AppendUvarint([]byte("\x29\xfc"), uint64(elements))) + strings.Repeat(element, elements) + "\x00"
		return "PAR1" + string(binary.LittleEndian.AppendUint32([]byte(footer), uint32(len(footer)))) + "PAR1"
	}
	expect(t, "Parquet", ReadOptions{},
		file(1000, "\x55\x02\x00"), "!the input is nested more than 32 deep",
		file(20, "\x55\xfe\xff\xff\xff\x0f\x00"), "!the input has more than 10000 columns")
}

func writeParquet(t testing.TB, vectors [][]float32, options ...parquet.WriterProperty) []byte {
	t.Helper()
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Uint64}, {Name: "v", Type: arrow.ListOf(arrow.PrimitiveTypes.Float32), Nullable: true},
	}, nil)
	builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	lists := builder.Field(1).(*array.ListBuilder)
	for i, v := range vectors {
		builder.Field(0).(*array.Uint64Builder).Append(uint64(i))
		lists.Append(v != nil)
		lists.ValueBuilder().(*array.Float32Builder).AppendValues(v, nil)
	}
	var file bytes.Buffer
	w, err := pqarrow.NewFileWriter(schema, &file, parquet.NewWriterProperties(options...), pqarrow.DefaultWriterProps())
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(w.Write(builder.NewRecordBatch()), w.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func randomVectors(rows int, length func(*rand.Rand) int) [][]float32 {
	random, vectors := rand.New(rand.NewPCG(1, 2)), make([][]float32, rows)
	for i := range vectors {
		if n := length(random); n >= 0 {
			vectors[i] = make([]float32, n)
		}
		for j := range vectors[i] {
			vectors[i][j] = random.Float32()
		}
	}
	return vectors
}

func TestParquetPagesAndEncodings(t *testing.T) {
	vectors := randomVectors(1500, func(r *rand.Rand) int { return []int{-1, 0, 1, 7, 40}[r.IntN(5)] })
	var want strings.Builder
	for i, v := range vectors {
		printed := "_"
		if v != nil {
			printed = show(NewReader("TSV", strings.NewReader(fmt.Sprint(v)), into(t, "v Array(Float32)")))
		}
		fmt.Fprintf(&want, "(%d,%s)", i, strings.Trim(printed, "()"))
	}
	plain := parquet.WithDictionaryDefault(false)
	for _, options := range [][]parquet.WriterProperty{
		{plain}, {}, {parquet.WithDictionaryPageSizeLimit(2000)}, {parquet.WithMaxRowGroupLength(64)},
		{plain, parquet.WithEncoding(parquet.Encodings.ByteStreamSplit)},
		{parquet.WithDataPageVersion(parquet.DataPageV2), parquet.WithCompression(compress.Codecs.Snappy)},
	} {
		file := writeParquet(t, vectors, append(options, parquet.WithDataPageSize(500), parquet.WithBatchSize(50))...)
		expect(t, "Parquet", into(t, "id UInt64, v Array(Float32)"), string(file), want.String())
	}
}

func npy(descr, order, shape string, byteOrder binary.ByteOrder, elements any) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", descr, order, shape)
	data, _ := binary.Append(append([]byte("\x93NUMPY\x01\x00"), append([]byte{byte(len(header)), 0}, header...)...), byteOrder, elements)
	return string(data)
}

func TestNpy(t *testing.T) {
	const want = "(_,_,[0.5,-1,2])(_,_,[3,4,0.25])"
	floats, le := []float32{0.5, -1, 2, 3, 4, 0.25}, binary.LittleEndian
	whole := npy("<f4", "False", "2, 3", le, floats)
	expect(t, "Npy", into(t, documents),
		fixture(t, "half.npy"), want,
		whole, want,
		npy(">f8", "False", "2, 3", binary.BigEndian, []float64{0.5, -1, 2, 3, 4, 0.25}), want,
		npy("|i1", "False", "2,", le, []int8{-1, 2}), "(_,_,[-1,2])",
		npy("<f4", "True", "2, 3", le, floats), "!an Npy array in Fortran order",
		npy("<c8", "False", "1, 3", le, floats), "!only Npy arrays of floats and integers",
		npy("<f4", "False", "1, 2, 3", le, floats), "!only Npy arrays of one or two",
		npy("<f4", "False", "2, 99999999999", le, floats), "!the file states 99999999999 elements",
		npy("<f4", "False", "99999999999, 3", le, floats), "!row 3: the file is cut short",
		whole+"x", "!the input is not Npy")
	for n := range len(whole) {
		expect(t, "Npy", into(t, documents), whole[:n], "!")
	}
	expect(t, "Npy", ReadOptions{}, npy("<i8", "False", "2,", le, []int64{7, 8}), "(7)(8)")
	expect(t, "Npy", into(t, "a Array(Float32), n UInt8, b QBit(Float32, 3)"), whole, "!the file is one column without a name, which could go to any of a, b:")
}

func TestVecs(t *testing.T) {
	const one, two = "\x01\x00\x00\x00", "\x02\x00\x00\x00"
	expect(t, "Fvecs", into(t, documents),
		one+"\x00\x00\x80\x3f"+one+"\x00\x00\x00\x40", "(_,_,[1])(_,_,[2])",
		"", "",
		one+one+two+one+one, "!row 2: the vector has 2 elements, but the first has 1",
		one+one+one, "!row 2: the file is cut short",
		"\x01", "!row 1: the file is cut short",
		"\xff\xff\xff\x7f", "!row 1: the file states 2147483647 elements")
	expect(t, "Bvecs", ReadOptions{}, two+"\x07\xff", "([7,255])")
}

func TestHalves(t *testing.T) {
	got := column.Values[float32](fromHalves([]uint16{0x0001, 0x83FF, 0x3C00, 0x7BFF, 0xFC00}))
	if want := []float32{0x1p-24, -0x3FFp-24, 1, 65504, float32(math.Inf(-1))}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// The file has pyarrow's defaults: snappy, one row group, and a dictionary that soon overflows.
func BenchmarkParquetVectors(b *testing.B) {
	const rows, dimension = 50000, 384
	file := writeParquet(b, randomVectors(rows, func(*rand.Rand) int { return dimension }), parquet.WithCompression(compress.Codecs.Snappy))
	o := into(b, "id UInt64, v Array(Float32)")
	b.SetBytes(rows * dimension * 4)
	for b.Loop() {
		r, err := NewReader("Parquet", bytes.NewReader(file), o)
		for err == nil {
			_, err = r.Next()
		}
		if !errors.Is(err, io.EOF) {
			b.Fatal(err)
		}
		r.Close()
	}
}
