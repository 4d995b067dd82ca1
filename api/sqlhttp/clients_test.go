package sqlhttp_test

import (
	"io"
	"strings"
	"testing"

	"github.com/ClickHouse/ch-go/compress"

	"searchd/api/apitest"
)

func TestCompressedFrames(t *testing.T) {
	s := apitest.Start(t)
	for _, method := range []compress.Method{compress.LZ4, compress.ZSTD, compress.None} {
		w := compress.NewWriter(compress.LevelZero, method)
		if err := w.Compress([]byte("SELECT 42")); err != nil {
			t.Fatal(err)
		}
		frame := string(w.Data)
		apitest.Equal(t, s.Must("POST /?decompress=1", frame), "42")
		s.Expect(500, "CANNOT_READ_ALL_DATA", "POST /?decompress=1", frame+frame[:25])
		s.Expect(500, "CHECKSUM_DOESNT_MATCH", "POST /?decompress=1", frame[:len(frame)-1]+"?")
	}
	for query, want := range map[string]string{
		"SELECT 1": "1\n", "SELECT 'abc' FROM numbers(600000)": strings.Repeat("abc\n", 600000), "SELECT * FROM missing": "Code: 60.",
	} {
		got, _ := io.ReadAll(compress.NewReader(strings.NewReader(s.Try("POST /?compress=1", query).Body)))
		if !strings.HasPrefix(string(got), want) {
			t.Errorf("%s: got %.100q", query, got)
		}
	}
}

func TestMultipart(t *testing.T) {
	s := apitest.Start(t)
	const field, kind = "--x\r\nContent-Disposition: form-data; name=", "multipart/form-data; boundary=x"
	form := field + "query\r\n\r\nSELECT {n:UInt8} + 1\r\n" + field + "param_n\r\n\r\n4\r\n"
	apitest.Equal(t, s.Must("POST /", form+"--x--\r\n", "Content-Type", kind), "5")
	files := field + "ids; filename=a\r\n\r\n1\n3\n\r\n" + field + "names; filename=b\r\n\r\n1,one\n2,two\n3,three\r\n--x--\r\n"
	target := withQuery("POST", "SELECT groupArray(n.name), (SELECT sum(_1) FROM ids) FROM names AS n WHERE id IN ids") +
		"&ids_types=UInt8&names_format=CSV&names_structure=id+UInt8,name+String&readonly=1&session_id=a"
	apitest.Equal(t, s.Must(target, files, "Content-Type", kind), "['one','three']\t4")
	s.Expect(404, "UNKNOWN_TABLE", "POST /?session_id=a", "SELECT * FROM ids")
}

func TestProtocolVersionAndQueryID(t *testing.T) {
	s := apitest.Start(t)
	apitest.Equal(t, s.Try("POST /?default_format=Native&client_protocol_version=54460", "SELECT 1").Body,
		"\x01\x00\x02\xff\xff\xff\xff\x00\x01\x01\x011\x05UInt8\x00\x01")
	apitest.Equal(t, s.Must("POST /?query_id=mine", "SELECT query_id FROM system.processes"), "mine")
}
