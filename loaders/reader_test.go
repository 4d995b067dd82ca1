package loaders

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

const documents = "id UInt64, text String, v Array(Float32)"

// into returns the options for a destination such as "a UInt8, b String", or for inference if it is empty.
func into(t testing.TB, columns string) ReadOptions {
	t.Helper()
	if columns == "" {
		return ReadOptions{}
	}
	tuple, err := types.Parse("Tuple(" + columns + ")")
	if err != nil {
		t.Fatal(err)
	}
	return ReadOptions{Columns: tuple.Fields, TempDir: t.TempDir()}
}

// show prints all rows as (1,'a')(2,_), where _ is an omitted value, or else ! and the error.
func show(r Reader, err error) string {
	if err != nil {
		return "!" + err.Error()
	}
	defer r.Close()
	var out []byte
	for {
		block, err := r.Next()
		if errors.Is(err, io.EOF) {
			return string(out)
		} else if err != nil {
			return "!" + err.Error()
		}
		for row := range block.Rows {
			out = append(out, '(')
			for i, c := range block.Columns {
				if omitted := r.Omitted()[i]; omitted != nil && omitted[row] != 0 {
					out = append(out, "_,"...)
				} else {
					out = append(text.NewPrinter(r.Header()[i].Type, c, text.Quoted)(out, row), ',')
				}
			}
			out[len(out)-1] = ')'
		}
	}
}

// expect checks pairs of an input and its rows, or ! and the start of its error.
func expect(t *testing.T, format string, o ReadOptions, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		input, want := pairs[i], pairs[i+1]
		for _, src := range []io.Reader{strings.NewReader(input), iotest.HalfReader(strings.NewReader(input))} {
			if got := show(NewReader(format, src, o)); got != want && (!strings.HasPrefix(want, "!") || !strings.HasPrefix(got, want)) {
				t.Errorf("%s %.200q\n got %.300s\nwant %.300s", format, input, got, want)
				break
			}
		}
	}
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestCSV(t *testing.T) {
	expect(t, "CSV", into(t, documents),
		`1,a,"[0.1,0.2]"`, "(1,'a',[0.1,0.2])",
		"1,\"x,\"\"y\"\"\nz\",[]\n2,  pad  ,\n3,\"\",\\N\n,,\n", `(1,'x,"y"\nz',[])(2,'pad',_)(3,'',_)(_,_,_)`,
		"v,id\n[1],2\n", "(2,_,[1])",
		"id,text,v\nUInt64,String,Array(Float32)\n1,a,[]", "(1,'a',[])",
		"", "",
		"id,text,v\n1,\"a\nb\",[]\n2,b,[x]\n", `!row 2 (line 4), column v: cannot read "x" as Float32`,
		"1,a,[1,2]\n", "!row 1: expected 3 cells separated by ',', but found 4: a cell that contains",
		"1,a\n", "!row 1, column v: expected 3 cells",
		"1,\"a,[]\n", "!row 1: the cell \"a,[]\\n\" has no closing quote",
		"id,text,vec\n1,a,[]\n", `!unknown field "vec": the columns are id, text, v`,
		"id,text,ID\n1,a,1\n", `!the input has the column "ID" twice`,
		",id,text\n0,1,a\n", "!row 1 (line 2): cell 1 holds")
	expect(t, "CSV", into(t, "name String"), "Name\n\nb;c\n", "('Name')(_)('b;c')", "name\nb\n", "('b')")
	expect(t, "CSV", into(t, "id UInt8, t Tuple(a UInt8, b String)"), "1,2,x\n3,,\n", "(1,(2,'x'))(3,_)")
	skipping := into(t, documents)
	skipping.SkipUnknown = true
	expect(t, "CSVWithNames", skipping, "other,id\nx,1\n", "(1,_,_)", "a,b\n1,2\n", "!the input has none of the columns")
	expect(t, "CSVWithNamesAndTypes", skipping, "id\n1\n", "!the line after the names")
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	const want = "(1,'é',1.5,'2024-01-13',[1,2])(2,'b',1234.5,'2024-01-02',[3,4])"
	const clean = "id,full_name,score,day,v\n1,é,1.5,2024-01-13,\"[1,2]\"\n2,b,1234.5,2024-01-02,\"[3, 4]\"\n"
	utf16 := "\xff\xfe"
	for _, r := range clean {
		utf16 += string([]byte{byte(r), 0})
	}
	destination := into(t, "id UInt8, full_name String, score Float64, day Date, v Array(Float32)")
	for _, input := range []string{
		clean, "\uFEFF" + clean, utf16, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		strings.ReplaceAll(clean, "\n", "\n\n,,,,\n"), "Report\n\n" + clean, "Report,,,,\n" + clean, "Who,,What,,\n" + clean,
		"sep=;\n ID ;Full Name;Score;Day;V\n1;é;1,5;13.01.2024;[1, 2]\n2;b;1.234,5;2.1.2024;[3,4]\n",
		"id\tfull_name\tscore\tday\tv\t\n1\té\t1.5\t1/13/2024\t[1 2]\t\n2\tb\t\"1,234.5\"\tJan 2, 2024\t[ 3.  4.]\t\n",
	} {
		for _, format := range []string{"CSV", "CSVWithNames"} {
			expect(t, format, destination, input, want)
			expect(t, format, ReadOptions{}, input, want)
		}
	}
	expect(t, "CSV", into(t, "day Date"), "45306", "!row 1, column day: 45306 may count days")
	expect(t, "CSV", into(t, "id UInt8, x Float64"),
		"1;1,234\n", "!row 1, column x: the comma in",
		"1;1,234\n2;0,5\n3;1.234\n", "(1,1.234)(2,0.5)(3,1234)")
}

func TestTabSeparated(t *testing.T) {
	expect(t, "TSV", into(t, documents),
		"1\ta\\tb\\\nc\t[1]\r\n\n2\t\t[]\n3\t\\N\t[]", `(1,'a\tb\nc',[1])(2,'',[])(3,_,[])`,
		"1\t\"q\"\t[]\n", `(1,'"q"',[])`,
		"1\n", "!row 1, column text: expected 3 cells")
	expect(t, "TSVRaw", into(t, "s String"), "a\\t\\\n\n", `('a\\t\\')('')`)
	expect(t, "TSVWithNamesAndTypes", into(t, "a UInt8, b Nullable(String)"), "b\ta\nString\tUInt8\n\\N\t1\n", "(1,NULL)")
}

func TestJSONEachRow(t *testing.T) {
	expect(t, "JSONEachRow", into(t, documents),
		`{"id":9007199254740993,"v":[1, 2]} {"text":null,"id":"18446744073709551615","v":"AACAPw=="}`, "(9007199254740993,_,[1,2])(18446744073709551615,_,[1])",
		"[\n{\"id\":1},\n{}\n];\n", "(1,_,_)(_,_,_)",
		"[]", "",
		`{"id":18446744073709551617}`, `!row 1, column id: "18446744073709551617" is out of range for UInt64`,
		"{}\n\n{\"v\":[1,null]}", "!row 2 (line 3), column v: a null",
		`{"vec":[1]}`, `!row 1: unknown field "vec"`,
		`{"id":1,"id":2}`, "!row 1, column id: the key is repeated",
		`[{"id":1}`, "!row 2 (line 1): expected ']'",
		`[{"id":1}] {}`, "!expected the end of the input",
		`{"id":1`, "!row 1: expected ',' or '}'")
}

func TestMemberReader(t *testing.T) {
	for input, want := range map[string]string{
		`{"a": {"documents": 1}, "documents": [{"id": 1}, {"id": 2}], "b": 5}`: `(1)(2) a={"documents": 1} b=5`,
		`{"b": "x"}`:                         ` b="x"`,
		`{"documents": [], "documents": []}`: `!the key "documents" is repeated`,
		`{"documents": [{"id": 1}]`:          `!expected '}', but the text ends`,
		`{"documents": 3}`:                   `!expected '[' before "3}"`,
	} {
		others := ""
		got := show(NewMemberReader(strings.NewReader(input), "documents", func(key string, value []byte) error {
			others += fmt.Sprintf(" %s=%s", key, value)
			return nil
		}, into(t, "id UInt8")))
		if got += others; got != want {
			t.Errorf("%s gives %s, want %s", input, got, want)
		}
	}
}

func TestValues(t *testing.T) {
	o := into(t, "id UInt8, text String, v Array(Float32)")
	o.Evaluate = func(expr string, _ *types.Type) (column.Column, error) { return column.StringsOf("=" + expr), nil }
	expect(t, "Values", o,
		"(1, 'it''s; (a)', [1,2]), -- one\n/* two */ (2 /* ) */, NULL, '[3 4]',) (3, default, []); -- end", `(1,'it\'s; (a)',[1,2])(2,_,[3,4])(3,_,[])`,
		"(1, 'a' || f(',', [1, 2]), [])", `(1,'=\'a\' || f(\',\', [1, 2])',[])`,
		"(1, 'a', []), (256, 'a', [])", `!row 2 (line 1), column id: "256" is out of range`,
		"(1, 'a')", "!row 1: expected 3 values (id, text, v), but found 2",
		"(1, 'a', [], 4)", "!row 1: expected 3 values",
		"(1, 'a, [])", "!row 1, column text: a quote",
		"(1, 'a', []); SELECT 1", "!unexpected \"SELECT 1\" after the semicolon")
}

// Rows of every length put the end of the window at every place in a row.
func TestRowsAcrossWindowsAndBlocks(t *testing.T) {
	for format, row := range map[string]string{
		"CSV":         "%d,\"%s\"\"\",\"[1.25,-2]\"\r\n",
		"TSV":         "%d\t%s\"\t[1.25,-2]\n",
		"JSONEachRow": `{"id":%d,"text":"%s\"","v":[1.25,-2]}` + "\n",
		"Values":      `(%d,'%s"' /* c */,[1.25,-2]), -- c` + "\n",
	} {
		for shift := range 60 {
			rows := 100
			if shift == 0 {
				rows += blockRows
			}
			var input, want strings.Builder
			for i := range rows {
				padding := strings.Repeat("x", shift*int(flag(i == 0)))
				fmt.Fprintf(&input, row, i, padding)
				fmt.Fprintf(&want, `(%d,'%s"',[1.25,-2])`, i, padding)
			}
			expect(t, format, into(t, documents), input.String(), want.String())
			if shift > 0 {
				expect(t, format, ReadOptions{}, input.String(), want.String())
			}
		}
	}
}

func inferred(format, input string, o ReadOptions) ([]types.Field, error) {
	o.Columns = nil
	r, err := NewReader(format, strings.NewReader(input), o)
	if err != nil {
		return nil, err
	}
	return r.Header(), r.Close()
}

func TestInference(t *testing.T) {
	for _, c := range [][3]string{
		{"JSONEachRow", `{"id":1,"v":[1,2.5],"at":"2024-01-02T03:04:05Z"} {"id":18446744073709551615,"v":[0,0],"o":{"a":1},"at":"2024-01-02"}`,
			"id Nullable(UInt64); v Array(Float64); at Nullable(DateTime); o Nullable(String); "},
		{"CSV", "zip,n,ok,v\n007,-1,true,[1]\n100,,false,[1 2]\n", "zip Nullable(String); n Nullable(Int64); ok Nullable(Bool); v Array(Nullable(Int64)); "},
		{"CSV", "city,land\nOslo,Norway\n", "c1 Nullable(String); c2 Nullable(String); "},
		{"TSV", "k\tv\nUInt8\tDate\n1\t2024-01-02\n", "k UInt8; v Date; "},
		{"Values", "(1, ['a']), (2.5, [])", "c1 Nullable(Float64); c2 Array(Nullable(String)); "},
		{"Npy", fixture(t, "half.npy"), "embedding Array(Float32); "},
	} {
		header, err := inferred(c[0], c[1], ReadOptions{})
		got := ""
		for _, field := range header {
			got += fmt.Sprintf("%s %s; ", field.Name, field.Type)
		}
		if got != c[2] {
			t.Errorf("%s %q\n got %s %v\nwant %s", c[0], c[1], got, err, c[2])
		}
	}
	if _, err := inferred("CSV", "", ReadOptions{}); !errors.Is(err, errcode.CannotExtractTableStructure) {
		t.Errorf("an empty input gives %v", err)
	}
}

func TestCompressedInput(t *testing.T) {
	inputs := []string{fixture(t, "rows.csv.xz"), fixture(t, "rows.csv.bz2")}
	var buffer bytes.Buffer
	zstdWriter, _ := zstd.NewWriter(&buffer)
	for _, w := range []io.WriteCloser{gzip.NewWriter(&buffer), zstdWriter, lz4.NewWriter(&buffer)} {
		buffer.Reset()
		fmt.Fprintln(w, `1,a,"[0.5,2]"`)
		w.Close()
		inputs = append(inputs, buffer.String())
	}
	for _, input := range inputs {
		expect(t, "CSV", into(t, documents), input, "(1,'a',[0.5,2])", input[:len(input)-9], "!cannot")
	}
}

func TestLimits(t *testing.T) {
	o := into(t, documents)
	expect(t, "CSV", o, strings.Repeat(",", maxColumns), "!row 1: the input has more than 10000 columns")
	expect(t, "JSONEachRow", ReadOptions{}, `{"a":`+strings.Repeat("[", 99)+strings.Repeat("]", 99)+"}", "!row 1, column a: the input is nested")
	_, err := NewReader("JSONEachRow", strings.NewReader(`{"text":"`+strings.Repeat("x", maxRowBytes)), ReadOptions{})
	if !errors.Is(err, errcode.LimitExceeded) {
		t.Errorf("an endless row gives %v", err)
	}
	o.MaxBytes = 10000
	expect(t, "CSV", o, strings.Repeat("1,a,[]\n", 2000), "!the input is larger than the limit of 10000 bytes")
}

func TestNames(t *testing.T) {
	for name, want := range map[string]error{"tsvrawwithnames": nil, "CapnProto": errcode.NotImplemented, "CSW": errcode.UnknownFormat} {
		if _, err := Lookup(name); !errors.Is(err, want) {
			t.Errorf("Lookup(%s) gives %v, want %v", name, err, want)
		}
	}
	for path, want := range map[string]string{"a/b.CSV.gz": "CSV", "x.jsonl.zst": "JSONEachRow", "base.fvecs": "Fvecs", "x.gz": ""} {
		if got, err := FormatOfPath(path); got != want || (err == nil) != (want != "") {
			t.Errorf("FormatOfPath(%s) = %q, %v", path, got, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for format, seeds := range map[string][]string{
		"CSV": {"T\nid;v\n1;\"[1, 2]\"\n"}, "TSVWithNamesAndTypes": {"id\nUInt8\n1\n"}, "JSONEachRow": {`[{"id":1,"v":[1]}]`}, "Values": {"(1,'a',[1]); --"},
		"TSKV": {"id=1\tv=[1]\n"}, "JSONAsObject": {`[{"a":{"b":1}}]`}, "JSONCompactStringsEachRowWithNames": {`["id"] ["1"]`},
		"JSONCompact": {`{"meta":[{"name":"id","type":"UInt8"}],"data":[[1]]}`}, "JSONStringsEachRow": {`{"o":{"a":[1]}}`},
		"Parquet": {fixture(f, "null_element.parquet"), fixture(f, "scalars.parquet")},
		"Arrow":   {fixture(f, "scalars.arrow"), fixture(f, "vectors.arrows")},
		"Npy":     {fixture(f, "half.npy")}, "Fvecs": {"\x01\x00\x00\x00\x00\x00\x80\x3f"},
	} {
		for _, seed := range seeds {
			f.Add(format, []byte(seed))
		}
	}
	destinations := []ReadOptions{{}, into(f, documents), {Inference: Inference{AsClickHouse: true}, Tolerance: Tolerance{Share: 1}, CSVSkipLines: 1}}
	f.Fuzz(func(t *testing.T, format string, input []byte) {
		for _, o := range destinations {
			r, err := NewReader(format, bytes.NewReader(input), o)
			if err != nil {
				continue
			}
			block, _ := r.Next()
			for i, c := range block.Columns {
				if c.Len() != block.Rows || len(text.NewPrinter(r.Header()[i].Type, c, text.JSON)(nil, block.Rows-1)) == 0 {
					t.Errorf("column %d has %d rows of %d", i, c.Len(), block.Rows)
				}
			}
			r.Close()
		}
	})
}
