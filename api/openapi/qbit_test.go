package openapi_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"searchd/api/apitest"
)

// withVectors stores vectors of many lengths, twice: in v with the given options, and in exact as they are.
func withVectors(t *testing.T, dimensions int, options string) (s apitest.Server, query string) {
	s = withFields(t, fmt.Sprintf(`"v": {"type": "vector", "dimensions": %d, "storage": "qbit", %s},
		"exact": {"type": "vector", "dimensions": %[1]d, `+plain+`}`, dimensions, options))
	random := rand.New(rand.NewPCG(1, 2))
	vector := func() string {
		values, scale := make([]float32, dimensions), 20+10*random.Float64()
		for i := range values {
			values[i] = float32(scale * (random.NormFloat64() + 0.3))
		}
		text, _ := json.Marshal(values)
		return string(text)
	}
	var documents strings.Builder
	for id := range 300 {
		fmt.Fprintf(&documents, `{"id": %d, "v": %s, "exact": %[2]s}`+"\n", id, vector())
	}
	s.Must(upsert, documents.String(), content, ndjson)
	return s, vector()
}

func shared(a, b result) (n int) {
	for id := range strings.FieldsSeq(a.ids()) {
		if slices.Contains(strings.Fields(b.ids()), id) {
			n++
		}
	}
	return n
}

func TestQBitStorageAgreesWithTheOriginals(t *testing.T) {
	for _, c := range []struct {
		dimensions int
		options    string
		canRescore bool
	}{
		{64, `"element": "int8"`, true},
		{64, `"stride": 16`, true},
		{67, `"element": "int8"`, true}, // randomHadamardTransform refuses this length
		{67, `"keep_original": false`, false},
		{64, `"element": "bfloat16", "stride": 32`, true},
		{64, `"element": "bfloat16", "keep_original": false`, false},
	} {
		t.Run(fmt.Sprint(c.dimensions, c.options), func(t *testing.T) {
			s, query := withVectors(t, c.dimensions, c.options)
			for _, metric := range []string{"cosine", "l2", "dot"} {
				for _, from := range []string{`"vector": ` + query, `"like": 7`} {
					in := func(field string) result {
						return find(s, `{"metric": "`+metric+`", `+from+`, "vector_field": `+field+`}`)
					}
					want, estimate := in(`"exact"`), in(`"v", "rescore": false`)
					if gap := math.Abs(estimate.Hits[1].Distance/want.Hits[1].Distance - 1); shared(want, estimate) < 8 || gap > 0.03 || !estimate.Stats.Estimated {
						t.Errorf("%s: estimated %s, off by %v; want %s", metric, estimate.ids(), gap, want.ids())
					}
					if !c.canRescore {
						continue
					}
					for _, options := range []string{`"v"`, `"v", "recall": 1`} {
						if got := in(options); got.ids() != want.ids() || got.Stats.Estimated || math.Abs(got.Hits[1].Distance/want.Hits[1].Distance-1) > 1e-5 {
							t.Errorf("%s of %s: got %+v, want %+v", metric, options, got, want)
						}
					}
				}
			}
		})
	}
}

func TestLeadingDimensionsOfRotatedCodesAreAPrefix(t *testing.T) {
	s, query := withVectors(t, 64, `"stride": 16`)
	in := func(options string) result {
		return find(s, `{"vector": `+query+`, "vector_field": "v", "rescore": false`+options+`}`)
	}
	prefix := in(`, "dimensions": 32`)
	want := strings.Fields(s.SQL("SELECT id FROM c ORDER BY cosineDistance(arraySlice(exact, 1, 32), arraySlice(" + query + ", 1, 32)) LIMIT 3"))
	for _, id := range want {
		if !slices.Contains(strings.Fields(prefix.ids()), id) {
			t.Errorf("got %s, want %v among them", prefix.ids(), want)
		}
	}
	if whole, coarse := in(""), in(`, "bits": 2`); prefix.Stats.BytesRead >= whole.Stats.BytesRead || coarse.Stats.BytesRead >= whole.Stats.BytesRead {
		t.Errorf("read %d bytes of a prefix and %d of two bits, against %d", prefix.Stats.BytesRead, coarse.Stats.BytesRead, whole.Stats.BytesRead)
	}
	for options, field := range map[string]string{`"bits": 9`: "bits", `"dimensions": 24`: "dimensions", `"bits": 1, "recall": 0.9`: "recall"} {
		s.Expect(400, `"field":"`+field+`"`, search, `{"like": 1, "vector_field": "v", `+options+`}`)
	}
}

func TestCodesAreNeverPassedOffAsVectors(t *testing.T) {
	s := withFields(t, `"v": {"type": "vector", "dimensions": 2, "storage": "qbit", "keep_original": false}`)
	s.Must(upsert, `{"documents": [{"id": 1, "v": [3, 4]}, {"id": 2, "v": [0, 0]}]}`)
	apitest.Equal(t, s.Must(get+"1", ""), `{"id":1}`)
	apitest.Equal(t, ids(s, `{"vector": [0, 0], "metric": "l2"}`), "2 1")
	s.Expect(400, `"field":"select"`, search, `{"select": ["v"]}`)
	s.Expect(400, `"field":"rescore"`, search, `{"like": 1, "rescore": true}`)
	s.Expect(400, `"field":"recall"`, search, `{"like": 1, "recall": 1}`)
}
