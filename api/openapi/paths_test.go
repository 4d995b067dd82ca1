package openapi_test

import (
	"testing"

	"searchd/api/apitest"
)

func TestJSONFields(t *testing.T) {
	s := withFields(t, `"meta": {"type": "json"}`)
	s.Must(upsert, `{"documents": [
		{"id": 1, "meta": {"kind": "a", "n": 3, "deep": {"on": true}, "it's [odd]": "x"}},
		{"id": 2, "meta": {"kind": "2024-01-01", "n": 3.5, "deep": {"on": false}}},
		{"id": 3, "meta": {"kind": ["a", "b"], "n": "3"}},
		{"id": 4, "meta": {"kind": [1, "b"], "n": 18446744073709551615, "deep": []}},
		{"id": 5}, {"id": 6, "meta": null}]}`)
	s.Expect(200, `{"id":3,"meta":{"kind":["a","b"],"n":"3"}}`, get+"3", "")
	s.Expect(200, `{"id":6,"meta":{}}`, get+"6", "")
	for filter, want := range map[string]string{
		`"meta.kind": "a"`:                        "1 3",
		`"meta.kind": {"ne": "a"}`:                "2 4 5 6",
		`"meta.kind": {"gte": "2024", "lt": "3"}`: "2",
		`"meta.kind": {"in": [1, "2024-01-01"]}`:  "2 4",
		`"meta.kind": {"contains": ["a", "b"]}`:   "3",
		`"meta.kind": null`:                       "5 6",
		`"meta.n": 3`:                             "1",
		`"meta.n": 3.0`:                           "1",
		`"meta.n": "3"`:                           "3",
		`"meta.n": {"gt": 3}`:                     "2 4",
		`"meta.n": 18446744073709551615`:          "4",
		`"meta.n": 18446744073709551614`:          "",
		`"meta.deep.on": false`:                   "2",
		`"meta.deep.on": 1`:                       "",
		`"meta.deep": {"exists": true}`:           "1 2",
		`"meta.it's [odd]": "x"`:                  "1",
		`"meta.nothing": "x"`:                     "",
		`"meta": {"exists": false}`:               "5 6",
	} {
		t.Run(filter, func(t *testing.T) {
			apitest.Equal(t, ids(apitest.Server{T: t, URL: s.URL}, `{"filter": {`+filter+`}}`), want)
		})
	}
	s.Expect(400, `"field":"filter.meta"`, search, `{"filter": {"meta": "a"}}`)
	s.Expect(400, `"field":"meta"`, upsert, `{"documents": [{"id": 7, "meta": 1}]}`)
	s.Expect(200, `{"deleted":2}`, "POST"+path+"/delete", `{"filter": {"meta.kind": "b"}}`)

	s.SQL("CREATE OR REPLACE TABLE c (id UInt64, meta JSON(n UInt64)) ORDER BY id")
	s.Must(upsert, `{"documents": [{"id": 1, "meta": {"n": 3}}, {"id": 2, "meta": {"n": 4}}]}`)
	apitest.Equal(t, ids(s, `{"filter": {"meta.n": {"exists": true, "lt": 4}}}`), "1")
}
