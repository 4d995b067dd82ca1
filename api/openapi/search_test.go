package openapi_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"searchd/api/apitest"
	"searchd/api/collection"
)

type result struct {
	Hits []struct {
		ID         json.RawMessage
		Distance   float64
		Score      float64
		Highlights map[string]string
	}
	Stats   collection.Stats
	Explain collection.Explanation
}

func (r result) ids() string {
	list := make([]string, len(r.Hits))
	for i, hit := range r.Hits {
		list[i] = string(hit.ID)
	}
	return strings.Join(list, " ")
}

func find(s apitest.Server, body string) result {
	s.T.Helper()
	return apitest.Decode[result](s.T, s.Must(search, body))
}

func ids(s apitest.Server, body string) string {
	s.T.Helper()
	return find(s, body).ids()
}

// line returns a collection of the points (id, 0), whose tenant is id / 100.
func line(t *testing.T, rows int) apitest.Server {
	s := withFields(t, `"tenant": {"type": "int64"}, "v": {"type": "vector", "dimensions": 2, "metric": "l2"}`)
	s.SQL(fmt.Sprintf("INSERT INTO c SELECT number, intDiv(number, 100), [number, 0] FROM numbers(%d)", rows))
	return s
}

func TestFiltersAndDeletionsLoseNoHits(t *testing.T) {
	s := line(t, 1000)
	apitest.Equal(t, ids(s, `{"vector": [0, 0], "filter": {"tenant": 7}}`), "700 701 702 703 704 705 706 707 708 709")
	apitest.Equal(t, ids(s, `{"vector": `+encoded(5.25, 0)+`, "limit": 3}`), "5 6 4")
	apitest.Equal(t, ids(s, `{"like": 500, "limit": 3}`), "500 499 501")
	s.Expect(200, `{"deleted":300}`, "POST"+path+"/documents/delete", `{"filter": {"id": {"lt": 300}}}`)
	s.Must(upsert, `{"documents": [{"id": 300, "v": [5000, 0]}]}`)
	s.Expect(200, `{"hits":[{"id":301,"distance":301,"score":0.0033112583,"fields":{"tenant":3}}],"stats":{"took_ms":`, search, `{"vector": [0, 0], "limit": 1, "recall": 1}`)
	s.Expect(200, `"fields":{}}`, search, `{"vector": [0, 0], "select": []}`)
	s.Expect(200, `"fields":{"v":[301,0],"id":301}}`, search, `{"vector": [0, 0], "select": ["v", "id", "v"]}`)
}

func TestPagesAreStable(t *testing.T) {
	s := withFields(t, pair)
	for _, residue := range []int{2, 0, 1} {
		s.SQL(fmt.Sprintf("INSERT INTO c SELECT number, [number %% 4, 0] FROM numbers(30) WHERE number %% 3 = %d", residue))
	}
	var pages []string
	for page := range 6 {
		pages = append(pages, ids(s, fmt.Sprintf(`{"vector": [0, 0], "limit": 5, "offset": %d}`, 5*page)))
	}
	apitest.Equal(t, pages[0], "0 4 8 12 16")
	apitest.Equal(t, strings.Join(pages, " "), ids(s, `{"vector": [0, 0], "limit": 30}`))
}

func TestMetrics(t *testing.T) {
	s := withFields(t, `"v": {"type": "vector", "dimensions": 2}`)
	s.Must(upsert, `{"documents": [{"id": 1, "v": [0, 0]}, {"id": 2, "v": [-1, 0]}, {"id": 3, "v": [2, 0]}]}`)
	s.Expect(200, `[{"id":3,"distance":0,"score":1,"fields":{}},{"id":2,"distance":2,"score":-1,"fields":{}},{"id":1,"distance":null,"score":null,"fields":{}}]`,
		search, `{"vector": [1, 0]}`)
	s.Expect(200, `[{"id":3,"distance":-2,"score":2,"fields":{}},{"id":1,"distance":0,"score":0,"fields":{}},{"id":2,"distance":1,"score":-1,"fields":{}}]`,
		search, `{"vector": [1, 0], "metric": "dot"}`)
}

func catalogue(t testing.TB) apitest.Server {
	s := withFields(t, `"lang": {"type": "keyword"}, "price": {"type": "int64"}, "sale": {"type": "bool"}, "at": {"type": "datetime"},
		"tags": {"type": "keyword", "array": true}, "sizes": {"type": "int64", "array": true}, `+pair)
	s.Must(upsert, `{"documents": [
		{"id": 1, "v": [1, 0], "lang": "en", "price": 5, "sale": true, "at": "2024-01-01T00:00:00Z", "tags": ["a", "b"], "sizes": [-1, 3]},
		{"id": 2, "v": [2, 0], "lang": "it's", "price": -10, "sale": false, "at": "2024-01-01T05:00:00+02:00", "tags": ["b"]},
		{"id": 3, "v": [3, 0], "lang": "", "price": 0},
		{"id": 4, "v": [4, 0]}]}`)
	return s
}

var filters = map[string]string{
	`{}`:                                     "1 2 3 4",
	`{"lang": "en"}`:                         "1",
	`{"lang": "it's"}`:                       "2",
	`{"lang": "' OR 1 = 1 --"}`:              "",
	`{"lang": null}`:                         "4",
	`{"lang": {"ne": "en"}}`:                 "2 3 4",
	`{"not": {"lang": "en"}}`:                "2 3 4",
	`{"not": {"not": {"price": {"lt": 1}}}}`: "2 3",
	`{"lang": {"exists": true}}`:             "1 2 3",
	`{"price": {"exists": false}}`:           "4",
	`{"lang": {"in": ["en", ""]}}`:           "1 3",
	`{"lang": {"in": []}}`:                   "",
	`{"lang": {"contains": "t'"}}`:           "2",
	`{"price": {"gte": -10, "lt": 4.5}}`:     "2 3",
	`{"price": {"in": [-10, "5"]}}`:          "1 2",
	`{"id": {"gt": -1, "lte": 2}}`:           "1 2",
	`{"sale": false}`:                        "2",
	`{"at": {"gt": "2024-01-01T02:59:59Z"}}`: "2",
	`{"at": "2024-01-01T03:00:00Z"}`:         "2",
	`{"tags": "b"}`:                          "1 2",
	`{"tags": {"contains": ["a", "b"]}}`:     "1",
	`{"tags": {"in": ["b", "z"]}}`:           "1 2",
	`{"tags": {"exists": false}}`:            "3 4",
	`{"sizes": {"contains": -1}}`:            "1",
	`{"sizes": {"gt": 2}}`:                   "1",
	`{"or": []}`:                             "",
	`{"or": [{"id": 4}, {"and": [{"tags": "b"}, {"sale": true}]}]}`: "1 4",
}

func TestFilters(t *testing.T) {
	s := catalogue(t)
	for filter, want := range filters {
		t.Run(filter, func(t *testing.T) {
			apitest.Equal(t, ids(apitest.Server{T: t, URL: s.URL}, `{"vector": [0, 0], "filter": `+filter+`}`), want)
		})
	}
	apitest.Equal(t, ids(s, `{"where": "lang = {l:String} OR has({ids:Array(UInt8)}, id)", "params": {"l": "it's", "ids": [1, 4]}, "filter": {"id": {"lt": 4}}}`), "1 2")
	apitest.Equal(t, ids(s, `{"where": "has({l:Array(String)}, lang) AND {tab:String} = '\\t\\\\'", "params": {"l": ["it's"], "tab": "\t\\"}}`), "2")
}

func TestBadSearches(t *testing.T) {
	s := catalogue(t)
	for body, field := range map[string]string{
		`{"vektor": [1, 2]}`:                              "vektor",
		`{"lang": "en"}`:                                  "lang",
		`{"filter": {"limit": 1}}`:                        "filter.limit",
		`{"filter": {"or": [{"lang": {"is": 1}}]}}`:       "filter.or[0].lang.is",
		`{"filter": {"price": "cheap"}}`:                  "filter.price",
		`{"filter": {"lang": ["en"]}}`:                    "filter.lang",
		`{"vector": [1, 2, 3]}`:                           "vector",
		`{"vector": []}`:                                  "vector",
		`{"vector": [1, null]}`:                           "vector",
		`{"vector": [1, 1e39]}`:                           "vector[1]",
		`{"vector": "!"}`:                                 "vector",
		`{"vector": [1, 2], "like": 1}`:                   "like",
		`{"vector": [1, 2], "bits": 4}`:                   "bits",
		`{"vector": [1, 2], "vector_field": "lang"}`:      "vector_field",
		`{"vector": [1, 2], "recall": 0}`:                 "recall",
		`{"metric": "l2"}`:                                "metric",
		`{"limit": -1}`:                                   "limit",
		`{"limit": 1, "limit": 2}`:                        "limit",
		`{"limit": 100000, "offset": 1}`:                  "limit",
		`{"select": ["nothing"]}`:                         "select",
		`{"where": "id IN (SELECT 1)"}`:                   "where",
		`{"text": "x"}`:                                   "text",
		`{"text_fields": ["lang"]}`:                       "text_fields",
		`{"text": "x", "text_fields": ["lang", "price"]}`: "text_fields[1]",
		`{"text": "x", "text_fields": ["lang^-1"]}`:       "text_fields[0]",
		`{"highlight": true}`:                             "highlight",
		`{"highlight": {"size": 1}}`:                      "highlight.size",
		`{"vector": [1, 2], "fusion": "rrf"}`:             "fusion",
		`{"fusion": {"method": "best"}}`:                  "fusion.method",
		`{"group_by": "v"}`:                               "group_by",
		`{"facets": ["nothing"]}`:                         "facets",
		`{"filter": {"price": {"match": "x"}}}`:           "filter.price.match",
		`{"where": "id IN c"}`:                            "where",
		`{"where": "('en' AS lang) = 'en'"}`:              "where",
		`{"where": "1) OR (1"}`:                           "where",
	} {
		s.Expect(400, `"field":"`+field+`"`, search, body)
	}
	s.Expect(400, "nested", search, `{"filter": `+strings.Repeat(`{"not": `, 100)+`{}`+strings.Repeat("}", 101))
	s.Expect(404, `"field":"like"`, search, `{"like": 99}`)
}

func TestBatch(t *testing.T) {
	s := catalogue(t)
	batch := apitest.Decode[struct{ Results []result }](t, s.Must(search+"/batch",
		`{"searches": [{"vector": [0, 0], "limit": 2}, {"like": 4, "limit": 1}, {"filter": {"sale": false}}]}`))
	apitest.Equal(t, fmt.Sprint(batch.Results[0].ids(), ",", batch.Results[1].ids(), ",", batch.Results[2].ids()), "1 2,4,2")
	s.Expect(200, `{"results":[]}`, search+"/batch", `{"searches": []}`)
	s.Expect(400, `"field":"searches[1].vector"`, search+"/batch", `{"searches": [{}, {"vector": [1]}]}`)
	s.Expect(400, `"field":"searches[1].k"`, search+"/batch", `{"searches": [{}, {"k": 1}, {}]}`)
	s.Expect(400, `"field":"searches"`, search+"/batch", `{}`)
	s.Expect(400, "at most 10000 searches", search+"/batch", `{"searches": [`+strings.Repeat("{},", 10_000)+"{}]}")
	s.Expect(400, "expected a comma or ]", search+"/batch", `{"searches": [{}, {"vector": [1, 2}]}`)
	s.Expect(400, `"field":"limit"`, search+"/batch", `{"searches": [], "limit": 1}`)
}

func TestABatchAnswersAsItsSearchesDoAlone(t *testing.T) {
	s, rng := catalogue(t), rand.New(rand.NewPCG(1, 1))
	s.SQL("CREATE TABLE wide (id UInt64, v Array(Float64), twice UInt64 ALIAS id * 2) ORDER BY id")
	s.SQL("INSERT INTO wide SELECT number, [sin(number), cos(3 * number)] FROM numbers(500)")
	s.SQL("CREATE TABLE planes (id UInt64, v QBit(Float32, 2)) ORDER BY id")
	s.SQL("INSERT INTO planes SELECT id, v FROM wide")
	shapes := []string{`"limit": 2`, `"limit": 2, "metric": "dot"`, `"offset": 1, "select": []`, `"where": "id % 2 = 0"`, `"where": "id % 2 = 1"`,
		`"where": "id > {n:UInt8}", "params": {"n": 1}`, `"where": "id > {n:UInt8}", "params": {"n": 2}`, `"group_by": "id", "limit": 3`}
	for _, path := range []string{search, "POST /v1/collections/wide/search", "POST /v1/collections/planes/search"} {
		var searches []string
		for _, shape := range shapes {
			for range 12 {
				from := []string{fmt.Sprintf(`"vector": [%v, %v], `, rng.NormFloat64(), rng.NormFloat64()), fmt.Sprintf(`"like": %d, `, 1+rng.IntN(4)), ""}[rng.IntN(5)/2]
				if from != "" || !strings.Contains(shape, "metric") {
					searches = append(searches, "{"+from+shape+"}")
				}
			}
		}
		type hits struct{ Hits json.RawMessage }
		batch := apitest.Decode[struct{ Results []hits }](t, s.Must(path+"/batch", `{"searches": [`+strings.Join(searches, ",")+`]}`))
		for i, alone := range searches {
			apitest.Equal(t, string(batch.Results[i].Hits), string(apitest.Decode[hits](t, s.Must(path, alone)).Hits))
		}
	}
}

func TestExplainedSQLFindsTheSameRows(t *testing.T) {
	s := catalogue(t)
	r := find(s, `{"vector": [3, 0], "filter": {"lang": {"ne": "en"}}, "select": [], "explain": true}`)
	apitest.Equal(t, r.ids(), "3 2 4")
	apitest.Equal(t, s.SQL(r.Explain.SQL), "3\t0\n2\t1\n4\t1")
	if len(r.Explain.Plan) == 0 || r.Stats.Method == "" || r.Stats.RowsRead == 0 || r.Stats.BytesRead == 0 {
		t.Errorf("%+v", r)
	}
}

func TestASearchMayDeclineTheGraph(t *testing.T) {
	s := catalogue(t)
	s.Expect(200, "use_skip_indexes = 0", search, `{"vector": [3, 0], "graph": false, "explain": true}`)
	apitest.Equal(t, find(s, `{"vector": [3, 0], "graph": false}`).ids(), find(s, `{"vector": [3, 0]}`).ids())
	s.Expect(400, `"field":"graph"`, search, `{"graph": false}`)
}

func FuzzSearch(f *testing.F) {
	for filter := range filters {
		f.Add(`{"vector": [0, 0], "filter": ` + filter + `}`)
	}
	f.Add(`{"like": 1, "where": "price > {p:Int8}", "params": {"p": 1}, "select": ["v"], "explain": true}`)
	f.Add(`{"like": 1, "text": "en", "text_fields": ["lang^2"], "fusion": "weighted", "highlight": true, "group_by": "sale", "facets": ["price"]}`)
	s := catalogue(f)
	f.Fuzz(func(t *testing.T, body string) {
		if a := s.Try(search, body); a.Err != nil || a.Status == http.StatusInternalServerError || !json.Valid([]byte(a.Body)) {
			t.Errorf("%s: %+v", body, a)
		}
	})
}
