package openapi_test

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"searchd/api/apitest"
)

const pair = `"v": {"type": "vector", "dimensions": 2, "metric": "l2", ` + plain + `}`

func littleEndian(values ...float32) string {
	raw, _ := binary.Append(nil, binary.LittleEndian, values)
	return string(raw)
}

func encoded(values ...float32) string {
	return `"` + base64.StdEncoding.EncodeToString([]byte(littleEndian(values...))) + `"`
}

func npy(rows int, values ...float32) string {
	header := fmt.Sprintf("%-117s\n", fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, 2), }", rows))
	return "\x93NUMPY\x01\x00\x76\x00" + header + littleEndian(values...)
}

func TestDocumentsRoundTrip(t *testing.T) {
	s := withFields(t, `"i": {"type": "int64"}, "f": {"type": "float64"}, "b": {"type": "bool"}, "at": {"type": "datetime"},
		"k": {"type": "keyword"}, "t": {"type": "text"}, "list": {"type": "uint64", "array": true}, `+pair)
	for id, document := range []string{
		`{"id":0,"i":"-9007199254740993","f":0.1,"b":true,"at":"2024-02-03T04:05:06.789Z","k":"é\"","t":"a\nb","list":[1,"18446744073709551615"],"v":[0.1,-2]}`,
		`{"id":1,"i":0,"f":0,"b":false,"at":"1969-12-31T23:59:59.5Z","k":"","t":"","list":[],"v":[0,0]}`,
		`{"id":2,"list":[],"v":[1,2]}`,
	} {
		s.Expect(200, `{"upserted":1}`, upsert, `{"documents": [`+document+`]}`)
		apitest.Equal(t, s.Must(get+fmt.Sprint(id), ""), document)
	}
	s.Must(upsert, `{"documents": [{"id": "0", "k": null, "list": null, "v": `+encoded(3, 4)+`}]}`)
	apitest.Equal(t, s.Must(get+"0", ""), `{"id":0,"list":[],"v":[3,4]}`)
	s.SQL(`INSERT INTO c (id, k, v) VALUES (9, 'a\xFF', [1, 1])`)
	s.Expect(200, "\"a\uFFFD\"", get+"9", "")

	s.Expect(200, `{"deleted":1}`, "DELETE"+path+"/documents/0", "")
	s.Expect(200, `{"deleted":0}`, "DELETE"+path+"/documents/0", "")
	s.Expect(404, "no document", get+"0", "")
	s.Expect(400, "", get+"x", "")
}

// columnar returns one document as a Parquet file, an Arrow file and an Arrow stream.
func columnar(t *testing.T) (parquet, file, stream string) {
	schema := arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Uint32}, {Name: "v", Type: arrow.ListOf(arrow.PrimitiveTypes.Float64)}}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"id": 1, "v": [0.5, 2]}]`))
	if err != nil {
		t.Fatal(err)
	}
	var out [3]strings.Builder
	parquetWriter, parquetErr := pqarrow.NewFileWriter(schema, &out[0], nil, pqarrow.DefaultWriterProps())
	fileWriter, fileErr := ipc.NewFileWriter(&out[1], ipc.WithSchema(schema))
	streamWriter := ipc.NewWriter(&out[2], ipc.WithSchema(schema))
	if err := errors.Join(parquetErr, fileErr, parquetWriter.Write(record), parquetWriter.Close(),
		fileWriter.Write(record), fileWriter.Close(), streamWriter.Write(record), streamWriter.Close()); err != nil {
		t.Fatal(err)
	}
	return out[0].String(), out[1].String(), out[2].String()
}

func TestEveryFormat(t *testing.T) {
	s := withFields(t, pair)
	parquet, arrowFile, arrowStream := columnar(t)
	for _, c := range []struct{ mediaType, query, body string }{
		{ndjson, "", `{"id": 1, "v": [0.5, 2]}`},
		{"text/csv", "", `1,"[0.5,2]"`},
		{"text/csv; charset=utf-8", "", "v,id\n\"[0.5,2]\",1\n"},
		{"application/vnd.apache.parquet", "", parquet},
		{"application/vnd.apache.arrow.file", "", arrowFile},
		{"application/vnd.apache.arrow.stream", "", arrowStream},
		{"application/x-npy", "?first_id=1", npy(1, 0.5, 2)},
		{"application/x-fvecs", "?first_id=1", "\x02\x00\x00\x00" + littleEndian(0.5, 2)},
	} {
		s.SQL("TRUNCATE TABLE c")
		s.Expect(200, `"upserted":1`, upsert+c.query, c.body, content, c.mediaType)
		apitest.Equal(t, s.SQL("SELECT * FROM c"), "1\t[0.5,2]")
	}
	s.Expect(415, "image/png", upsert, "x", content, "image/png")
}

func TestABadDocumentStoresNothing(t *testing.T) {
	for _, vector := range []string{pair, `"v": {"type": "vector", "dimensions": 2, "storage": "qbit", "keep_original": false}`} {
		s := withFields(t, vector)
		for document, field := range map[string]string{
			`{"v": [1, 2]}`:                                           "id",
			`{"id": null, "v": [1, 2]}`:                               "id",
			`{"id": -1, "v": [1, 2]}`:                                 "id",
			`{"id": 1.5, "v": [1, 2]}`:                                "id",
			`{"id": 18446744073709551617, "v": [1, 2]}`:               "id",
			`{"id": 2}`:                                               "v",
			`{"id": 2, "v": []}`:                                      "v",
			`{"id": 2, "v": [1, 2, 3]}`:                               "v",
			`{"id": 2, "v": [1, null]}`:                               "v",
			`{"id": 2, "v": [1, 1e39]}`:                               "v",
			`{"id": 2, "v": ` + encoded(1, float32(math.NaN())) + `}`: "v",
		} {
			s.Expect(400, `"field":"`+field+`","row":2`, upsert, `{"documents": [{"id": 1, "v": [1, 2]}, `+document+`]}`)
		}
		s.Expect(400, "colour", upsert, `{"documents": [{"id": 1, "v": [1, 2], "colour": 1}]}`)
		s.Expect(400, `"field":"filter"`, upsert, `{"documents": [{"id": 1, "v": [1, 2]}], "filter": {}}`)
		s.Expect(400, `"field":"replace.x"`, upsert, `{"documents": [{"id": 1, "v": [1, 2]}], "replace": {"x": 1}}`)
		s.Expect(400, "", upsert, `{"documents": [{"id": 1, "v": [1, 2]}`)
		s.Expect(400, `"field":"v","row":2`, upsert, "1,\"[1,2]\"\n2,\"[1,x]\"\n", content, "text/csv")
		s.Expect(400, `"field":"v","row":100001`, upsert, strings.Repeat(`{"id":1,"v":[1,2]}`+"\n", 100_000)+`{"id":1}`, content, ndjson)
		s.Expect(400, "", upsert+"?first_id=0", npy(2, 1, 2, 3), content, "application/x-npy")
		s.Expect(400, `"field":"first_id"`, upsert, npy(1, 1, 2), content, "application/x-npy")
		s.Expect(400, `"field":"first_id"`, upsert+"?first_id=18446744073709551615", npy(2, 1, 2, 3, 4), content, "application/x-npy")
		apitest.Equal(t, s.SQL("SELECT count() FROM c"), "0")
	}
}

func TestConcurrentUploadsAreNumberedApart(t *testing.T) {
	s := withFields(t, pair)
	s.Expect(200, `"first_id":10`, upsert+"?first_id=10", npy(1, 1, 2), content, "application/x-npy")
	var uploads sync.WaitGroup
	for range 8 {
		uploads.Go(func() { s.Expect(200, "", upsert+"?first_id=auto", npy(2, 1, 2, 3, 4), content, "application/x-npy") })
	}
	uploads.Wait()
	apitest.Equal(t, s.SQL("SELECT count(), min(id), max(id) FROM c"), "17\t10\t26")
}

func TestReplaceAndDeleteByFilter(t *testing.T) {
	s := withFields(t, `"page": {"type": "keyword"}`)
	s.Must(upsert, `{"documents": [{"id": 1, "page": "a"}, {"id": 2, "page": "a"}, {"id": 3, "page": "b"}, {"id": 4}]}`)
	s.Must(upsert, `{"documents": [{"id": 2, "page": "a"}, {"id": 5, "page": "a"}], "replace": {"page": "a"}}`)
	apitest.Equal(t, ids(s, `{}`), "2 3 4 5")
	s.Must(upsert+"?replace="+url.QueryEscape(`{"page": "b"}`), "6,b", content, "text/csv")
	apitest.Equal(t, ids(s, `{}`), "2 4 5 6")
	s.Expect(400, "every document", "POST"+path+"/documents/delete", `{"filter": {}}`)
	s.Expect(400, "every document", "POST"+path+"/documents/delete", `{}`)
	s.Expect(200, `{"deleted":2}`, "POST"+path+"/documents/delete", `{"filter": {"not": {"page": "a"}}}`)
	s.Must(upsert, `{"replace": {"id": 2}, "documents": []}`)
	apitest.Equal(t, ids(s, `{}`), "5")
}

func TestLargeIntegersStayExact(t *testing.T) {
	for _, quote := range []string{``, `"`} {
		s := withFields(t, pair)
		low, next, top := quote+"9007199254740992"+quote, quote+"9007199254740993"+quote, quote+"18446744073709551615"+quote
		s.Must(upsert, fmt.Sprintf(`{"documents": [{"id": %s, "v": [0, 0]}, {"id": %s, "v": [1, 0]}, {"id": %s, "v": [2, 0]}]}`, low, next, top))
		apitest.Equal(t, s.Must(get+"9007199254740992", ""), `{"id":9007199254740992,"v":[0,0]}`)
		apitest.Equal(t, s.Must(get+"9007199254740993", ""), `{"id":"9007199254740993","v":[1,0]}`)
		apitest.Equal(t, ids(s, `{"filter": {"id": {"gt": `+low+`, "lt": `+top+`}}}`), `"9007199254740993"`)
		apitest.Equal(t, ids(s, `{"like": `+top+`, "limit": 1}`), `"18446744073709551615"`)
		s.Expect(400, "filter.id.gt", search, `{"filter": {"id": {"gt": 18446744073709551617}}}`)
		s.Expect(400, "", get+"18446744073709551617", "")
		s.Must("DELETE"+path+"/documents/9007199254740993", "")
		s.Must("POST"+path+"/delete", `{"filter": {"id": {"in": [`+top+`]}}}`)
		apitest.Equal(t, ids(s, `{}`), "9007199254740992")
	}
}
