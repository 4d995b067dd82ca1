package openapi_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"searchd/api/apitest"
	"searchd/api/collection"
)

func shop(t *testing.T) apitest.Server {
	s := withFields(t, `"tenant": {"type": "int64"}, "title": {"type": "text"}, "body": {"type": "text", "language": "english"},
		"tags": {"type": "keyword", "array": true}, `+pair)
	s.Must(upsert, `{"documents": [
		{"id": 1, "tenant": 1, "v": [1, 0], "title": "Shoes", "body": "a red shoe, <and> a red hat", "tags": ["a", "a", "b"]},
		{"id": 2, "tenant": 1, "v": [2, 0], "title": "Hat", "body": "running in the rain without one", "tags": ["b"]},
		{"id": 3, "tenant": 2, "v": [0, 0], "title": "Other", "body": "hat hat"},
		{"id": 4, "tenant": 1, "v": [4, 0], "title": "Scarf"},
		{"id": 5, "v": [5, 0], "body": "a blue hat, which is not red at all, for the winter"}]}`)
	return s
}

func TestTextSearch(t *testing.T) {
	s := shop(t)
	for body, want := range map[string]string{
		`"text": "hat", "text_fields": ["body"]`:                                   "3 1 5",
		`"text": "hat", "text_fields": ["body^3"], "offset": 1`:                    "1 5",
		`"text": "hat", "text_fields": ["title^10", "body"]`:                       "2 3 1 5",
		`"text": "hat", "text_fields": ["title", "body^10"], "limit": 2`:           "3 1",
		`"text": "\"red hat\""`:                                                    "1",
		`"text": "runs"`:                                                           "2",
		`"text": "shoe", "text_fields": ["title"]`:                                 "",
		`"text": "hat -red", "text_fields": ["body"]`:                              "3",
		`"text": "\"scarf') OR 1 --"`:                                              "4",
		`"text": ""`:                                                               "",
		`"text": "hat", "text_fields": ["body"], "filter": {"tenant": 1}`:          "1",
		`"text": "hat", "text_fields": ["title^10", "body"], "group_by": "tenant"`: "2 3 5",
		`"vector": [9, 0], "filter": {"body": {"match": "red"}}`:                   "5 1",
		`"vector": [9, 0], "filter": {"not": {"body": {"match": "hats"}}}`:         "4 2",
		`"vector": [9, 0], "group_by": "tenant"`:                                   "5 4 3",
		`"group_by": "tenant", "offset": 1`:                                        "3 5",
	} {
		t.Run(body, func(t *testing.T) { apitest.Equal(t, ids(apitest.Server{T: t, URL: s.URL}, "{"+body+"}"), want) })
	}
	plain, tripled := find(s, `{"text": "hat", "text_fields": ["body"]}`), find(s, `{"text": "hat", "text_fields": ["body^3"]}`)
	apitest.Equal(t, tripled.Hits[0].Score, 3*plain.Hits[0].Score)
	apitest.Equal(t, plain.Stats.Method+tripled.Stats.Method, "texttext")
	apitest.Equal(t, find(s, `{"text": "hat", "text_fields": ["body"], "group_by": "tenant"}`).Stats.Method, "text")
}

func TestHighlights(t *testing.T) {
	s := shop(t)
	const marked = "a red shoe, &lt;and&gt; a <em>red</em> <em>hat</em>"
	for _, more := range []string{``, `, "like": 1`} {
		hit := find(s, `{"text": "\"red hat\"", "highlight": true`+more+`}`).Hits[0]
		apitest.Equal(t, strings.ReplaceAll(hit.Highlights["body"], "red hat", "red</em> <em>hat"), marked)
		apitest.Equal(t, hit.Highlights["title"], "Shoes")
	}
	s.Expect(200, `"fields":{"tenant":1},"highlights":{"title":"<em>Scarf<\/em>"}}]`, search, `{"text": "scarf", "select": ["tenant"], "highlight": true}`)
	s.Expect(200, `"highlights":{"body":"<em>winter<\/em>"}`, search, `{"text": "winter", "highlight": {"fields": ["body"], "length": 6}}`)
	s.Expect(200, `"highlights":{}`, search, `{"text": "b", "text_fields": ["tags"], "highlight": true}`)
	s.Expect(501, `"field":"highlight.fields"`, search, `{"text": "b", "highlight": {"fields": ["tags"]}}`)
}

func TestFacets(t *testing.T) {
	s := shop(t)
	s.Expect(200, `"facets":{"tenant":[{"value":1,"count":3},{"value":2,"count":1}]}`, search, `{"facets": ["tenant"], "limit": 0}`)
	s.Expect(200, `"facets":{"tenant":[{"value":1,"count":2}],"title":[{"value":"Hat","count":1}]}`, search, `{"text": "hat", "facets": ["tenant", "title"], "facet_limit": 1}`)
	s.Expect(200, `"facets":{"tags":[{"value":"b","count":2},{"value":"a","count":1}]}`, search, `{"vector": [0, 0], "limit": 1, "facets": ["tags"]}`)
}

func TestFusion(t *testing.T) {
	s := shop(t)
	const both = `{"vector": [9, 0], "text": "hat", "text_fields": ["body"]` // 5 4 2 1 3, and 3 1 5
	r := find(s, both+`, "explain": true}`)
	apitest.Equal(t, r.ids(), "5 3 1 4 2")
	first, third := 61.0, 63.0
	apitest.Equal(t, r.Hits[0].Score, 1/first+1/third)
	fusing, _, _ := strings.Cut(r.Explain.SQL, ";\n")
	apitest.Equal(t, s.SQL("SELECT key FROM ("+fusing+")"), "5\n3\n1\n4\n2")
	apitest.Equal(t, ids(s, both+`, "fusion": {"vector": 0.01}, "select": []}`), "3 1 5 4 2")
	apitest.Equal(t, ids(s, both+`, "fusion": {"method": "weighted", "text": 0}}`), "5 4 2 1 3")
	apitest.Equal(t, ids(s, both+`, "fusion": "weighted", "limit": 2}`), "3 5")
	apitest.Equal(t, ids(s, both+`, "group_by": "tenant"}`), "3 5 4")
	apitest.Equal(t, ids(s, both+`, "offset": 7}`), "")
	apitest.Equal(t, ids(s, both+`, "filter": {"tenant": 9}}`), "")
	s.Expect(200, `"fields":{"title":"Other","v":[0,0]}}]`, search, both+`, "offset": 1, "limit": 1, "select": ["title", "v"]}`)
}

func TestOneFilterBindsEveryBranch(t *testing.T) {
	s := shop(t)
	const best = `{"vector": [0, 0], "text": "hat", "text_fields": ["body"], "facets": ["tenant"]`
	apitest.Equal(t, ids(s, best+`, "limit": 1}`), "3")
	for _, filter := range []string{`, "filter": {"tenant": 1}}`, `, "where": "tenant = {t:Int8}", "params": {"t": 1}}`} {
		apitest.Equal(t, ids(s, best+filter), "1 2 4")
		s.Expect(200, `"facets":{"tenant":[{"value":1,"count":3}]}`, search, best+filter)
	}
}

func TestTextAndHybridPagesAreStable(t *testing.T) {
	s := withFields(t, `"body": {"type": "text"}, `+pair)
	for _, residue := range []int{2, 0, 1} {
		s.SQL(fmt.Sprintf("INSERT INTO c SELECT number, ['x', 'x y', 'x x z'][number %% 5 %% 3 + 1], [number %% 4, 0] FROM numbers(300) WHERE number %% 3 = %d", residue))
	}
	for _, kind := range []string{``, `, "highlight": true`, `, "vector": [0, 0]`, `, "vector": [0, 0], "fusion": "weighted"`} {
		var pages []string
		for page := range 6 {
			pages = append(pages, ids(s, fmt.Sprintf(`{"text": "x", "limit": 5, "offset": %d%s}`, 5*page, kind)))
		}
		apitest.Equal(t, strings.Join(pages, " "), ids(s, `{"text": "x", "limit": 30`+kind+`}`))
		apitest.Equal(t, len(find(s, `{"text": "x", "limit": 250`+kind+`}`).Hits), 250)
	}
}

func TestHybridReadsOnlyItsPage(t *testing.T) {
	s := withFields(t, `"body": {"type": "text"}, `+pair)
	s.SQL("INSERT INTO c SELECT number, concat('w', toString(number % 1000)), [number, 0] FROM numbers(20000)")
	const hybrid = `{"text": "w7", "vector": [0, 0], "recall": 1`
	apitest.Equal(t, find(s, hybrid+`, "highlight": true}`).Stats.RowsRead-find(s, hybrid+`, "select": []}`).Stats.RowsRead, 10)
}

func TestHybridSeesOneState(t *testing.T) {
	s := shop(t)
	var writer sync.WaitGroup
	writer.Go(func() {
		for i := range 50 {
			a := s.Try(upsert, fmt.Sprintf(`{"documents": [{"id": %d, "v": [0, 0], "tenant": 3, "body": "hat"}], "replace": {"tenant": 3}}`, 10+i))
			apitest.Equal(t, a.Status, 200)
		}
	})
	for range 50 {
		if hits := len(find(s, `{"text": "hat", "vector": [0, 0], "filter": {"tenant": 3}}`).Hits); hits > 1 {
			t.Errorf("%d hits, where one document replaces another", hits)
		}
	}
	writer.Wait()
}

func TestHybridKeys(t *testing.T) {
	s := apitest.Start(t)
	const hybrid = `{"text": "cats", "vector": [1, 0], "select": ["n"]}`
	table := func(keys string) {
		s.SQL("CREATE OR REPLACE TABLE c (k String, n Int64, body String, v Array(Float32), INDEX i body TYPE text(tokenizer = words('english'))) " + keys)
		s.SQL(`INSERT INTO c VALUES ('it\'s\t', -1, 'dog', [1, 1]), ('it\'s\t', 9007199254740993, 'cat', [0, 1]), ('b', -1, 'cow', [1, 0])`)
	}
	table("ORDER BY (k, n)")
	s.Expect(200, `"body":{"type":"text","language":"english"}`, "GET"+path, "")
	apitest.Equal(t, ids(s, hybrid), `"it's\t" "b" "it's\t"`)
	s.Expect(200, `"fields":{"n":"9007199254740993"}},{"id":"b"`, search, hybrid)
	table("ORDER BY k")
	s.Expect(400, "unique", search, hybrid)
	table("ORDER BY tuple()")
	s.Expect(400, "no key", search, hybrid)
	s.Expect(200, `"highlights":{"body":"<em>cat<\/em>"}`, search, `{"text": "cats", "highlight": true}`)
}

func TestSmallPartsHaveNoGraph(t *testing.T) {
	s := withFields(t, `"body": {"type": "text"}, "v": {"type": "vector", "dimensions": 2, "quantization": "rabitq"}`)
	state := func(rows int) string {
		s.SQL(fmt.Sprintf("INSERT INTO c SELECT number, 'x', [sin(number), cos(number)] FROM numbers(%d)", rows))
		s.SQL("OPTIMIZE TABLE c FINAL")
		indexes := apitest.Decode[collection.Info](t, s.Must("GET"+path, "")).Indexes
		return fmt.Sprint(indexes[0].Rows, indexes[1].Rows, indexes[1].PendingRows)
	}
	apitest.Equal(t, state(500), "500 0 0")
	apitest.Equal(t, state(9000), "9000 9000 0")
	s.SQL("ALTER TABLE c CLEAR INDEX v_index")
	s.Expect(200, `"rows":0,"pending_rows":9000`, "GET"+path, "")
}
