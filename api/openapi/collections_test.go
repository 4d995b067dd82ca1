package openapi_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"searchd/api/apitest"
	"searchd/api/collection"
)

// The requests about the collection that most tests use.
const (
	path    = " /v1/collections/c"
	upsert  = "POST" + path + "/documents"
	get     = "GET" + path + "/documents/"
	search  = "POST" + path + "/search"
	ndjson  = "application/x-ndjson"
	content = "Content-Type"
	plain   = `"quantization": "none", "index": "none"`
)

// withFields starts a server whose collection has a uint64 id and these fields.
func withFields(t testing.TB, fields string) apitest.Server {
	t.Helper()
	s := apitest.Start(t)
	s.Must("PUT"+path, `{"fields": {"id": {"type": "uint64"}, `+fields+`}}`)
	return s
}

func definitionOf(s apitest.Server) string {
	text, _ := json.Marshal(apitest.Decode[collection.Info](s.T, s.Must("GET"+path, "")).Definition)
	return string(text)
}

func TestLifeOfACollection(t *testing.T) {
	s := apitest.Start(t)
	const definition = `{"key": "k", "fields": {"k": {"type": "keyword"}, "v": {"type": "vector", "dimensions": 2, ` + plain + `}}}`
	s.Expect(404, "UNKNOWN_TABLE", "GET"+path, "")
	s.Expect(201, `"key":"k"`, "PUT"+path, definition)
	s.Must(upsert, `{"documents": [{"k": "a/b c%", "v": [1, 2]}, {"k": "delete", "v": [3, 4]}]}`)
	s.Expect(200, `"rows":2`, "PUT"+path, definition)
	s.Expect(409, "another definition", "PUT"+path, strings.Replace(definition, "2", "3", 1))
	s.Expect(200, `[1,2]`, get+"a%2Fb%20c%25", "")
	s.Expect(200, `[3,4]`, get+"delete", "")
	s.SQL("CREATE DATABASE d")
	s.Expect(201, `"name":"d.c"`, "PUT /v1/collections/d.c", definition)
	apitest.Equal(t, len(apitest.Decode[map[string][]collection.Info](t, s.Must("GET /v1/collections", ""))["collections"]), 2)
	s.Expect(204, "", "DELETE"+path, "")
	s.Expect(404, "", "DELETE"+path, "")
	apitest.Equal(t, s.SQL("SELECT count() FROM d.c"), "0")
}

func TestOptionsSurviveShowCreate(t *testing.T) {
	fields := []string{`{"type": "text"}`, `{"type": "text", "language": "german"}`, `{"type": "text", "array": true}`, `{"type": "float64", "array": true}`, `{"type": "datetime"}`, `{"type": "bool"}`, `{"type": "json"}`}
	for _, options := range []string{
		`"metric": "l2"`,
		`"metric": "dot", ` + plain,
		`"bits": 2, "m": 16, "ef_construction": 64`,
		`"quantization": "int8"`, `"quantization": "rabitq"`, `"quantization": "turboquant", "index": "none"`,
		`"quantization": "mrl", "prefix_dimensions": 8, "prefix_element": "bf16"`,
		`"quantization": "pq", "subspaces": 4`,
		`"storage": "qbit"`,
		`"storage": "qbit", "stride": 8, "keep_original": false, "metric": "l2"`,
		`"storage": "qbit", "element": "bfloat16", "stride": 8`,
		`"storage": "qbit", "element": "float32", "keep_original": false`,
	} {
		fields = append(fields, `{"type": "vector", "dimensions": 16, `+options+`}`)
	}
	for i, field := range fields {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			body := `{"fields": {"id": {"type": "int64"}, "odd 'name` + "`" + `": ` + field + `}}`
			s := apitest.Start(t)
			s.Must("PUT"+path, body)
			before, ddl := definitionOf(s), s.SQL("SHOW CREATE TABLE c FORMAT TabSeparatedRaw")
			s.SQL("DROP TABLE c")
			s.SQL(ddl)
			apitest.Equal(t, definitionOf(s), before)
			s.Expect(200, "", "PUT"+path, body)
			s.Expect(200, "", "PUT"+path, before)
		})
	}
}

func TestBadDefinitions(t *testing.T) {
	s := apitest.Start(t)
	for _, c := range []struct {
		status      int
		field, want string
	}{
		{400, `{"type": "vector"}`, "fields.f.dimensions"},
		{400, `{"type": "vector", "dimension": 2}`, `fields.f.dimension"`},
		{400, `{"type": "vector", "dimensions": 2, "metric": "l1"}`, "fields.f.metric"},
		{400, `{"type": "vector", "dimensions": 2, "element": "int8"}`, "fields.f.element"},
		{400, `{"type": "vector", "dimensions": 2, "storage": "qbit", "index": "hnsw"}`, "fields.f.index"},
		{400, `{"type": "vector", "dimensions": 20, "storage": "qbit", "stride": 8}`, "fields.f.stride"},
		{400, `{"type": "vector", "dimensions": 8, "quantization": "pq"}`, "fields.f.subspaces"},
		{400, `{"type": "keyword", "metric": "l2"}`, "fields.f.metric"},
		{400, `{"type": "string"}`, "fields.f.type"},
		{400, `{"type": "bool"}, "f": {"type": "bool"}`, "twice"},
		{400, `{"type": "json", "array": true}`, "fields.f.array"},
		{400, `{"type": "text", "language": "elvish"}`, "fields.f.language"},
		{400, `{"type": "keyword", "language": "english"}`, "fields.f.language"},
	} {
		s.Expect(c.status, c.want, "PUT"+path, `{"fields": {"id": {"type": "uint64"}, "f": `+c.field+`}}`)
	}
	s.Expect(400, `"field":"key"`, "PUT"+path, `{"fields": {"f": {"type": "bool"}}}`)
	s.Expect(400, `"field":"shards"`, "PUT"+path, `{"shards": 1, "fields": {"id": {"type": "uint64"}}}`)
	s.Expect(400, "not JSON", "PUT"+path, `{`)
	s.Expect(404, "", "GET"+path, "")
}

func TestTablesMadeInSQL(t *testing.T) {
	s := apitest.Start(t)
	s.SQL("CREATE TABLE c (n UInt32, day Date DEFAULT '2020-01-02', price Float32, v Array(Float64), _value String) ORDER BY (n, day)")
	s.Expect(200, `"key":"n"`, "GET"+path, "")
	s.Must(upsert, `{"documents": [{"n": 1, "price": 0.1, "v": [1, 0]}, {"n": 2, "v": [3, 4], "day": "2021-01-01"}]}`)
	s.Expect(200, `[{"id":2,"distance":0,"score":1,"fields":{"day":"2021-01-01","price":0,"_value":""}}]`, search, `{"vector": [3, 4], "metric": "l2", "limit": 1}`)
	apitest.Equal(t, ids(s, `{"filter": {"price": 0.1, "day": {"lt": "2020-06-01"}}}`), "1")
	s.Expect(400, "", search, `{"vector": [1, 2, 3]}`)
	s.SQL("ALTER TABLE c ADD COLUMN added UInt8")
	s.Expect(200, `"added":0`, get+"1", "")

	s.SQL("CREATE OR REPLACE TABLE c (q QBit(Float32, 2)) ORDER BY tuple()")
	s.Must(upsert, `{"documents": [{"q": [1, 0]}]}`)
	s.Expect(200, `[{"distance":0,"score":1,"fields":{"q":[1,0]}}]`, search, `{"vector": [2, 0], "select": ["q"]}`)
	s.Expect(400, "no id", get+"1", "")
}
