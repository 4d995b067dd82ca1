package openapi_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"searchd/api/access"
	"searchd/api/apitest"
	"searchd/api/collection"
)

const (
	recall  = "POST" + path + "/recall"
	scatter = "INSERT INTO c (id, v) SELECT number, arrayMap(i -> sin((i + 1) * (number + 1) * (i + number + 0.3)), range(16)) FROM numbers(%d)"
)

func trial(t *testing.T, m collection.Measurements, name string) collection.Trial {
	t.Helper()
	at := slices.IndexFunc(m.Trials, func(trial collection.Trial) bool { return trial.Name == name })
	if at < 0 {
		t.Fatalf("no %q among %+v", name, m.Trials)
	}
	return m.Trials[at]
}

func TestRecall(t *testing.T) {
	s := withFields(t, `"v": {"type": "vector", "dimensions": 16}`)
	s.Expect(400, "no documents", recall, "")
	s.SQL(fmt.Sprintf(scatter, 300))
	before := s.SQL("SELECT count() FROM system.tables")
	r := apitest.Decode[collection.RecallReport](t, s.Must(recall, `{"k": 1}`))
	apitest.Equal(t, s.SQL("SELECT count() FROM system.tables"), before)
	apitest.Equal(t, len(r.Current.Trials), 7)
	apitest.Equal(t, trial(t, r.Current, "cascade, exact").Recall, 1)
	apitest.Equal(t, r.Sample.Rows, 300-trial(t, r.Current, "graph, recall 0.9").Queries)
	exact, coarse := trial(t, *r.Sample, "exact"), trial(t, *r.Sample, "qbit int8, bits 1")
	if exact.Recall != 1 || coarse.Recall > 0.9 || coarse.BytesStored >= exact.BytesStored || coarse.BytesRead >= exact.BytesRead {
		t.Errorf("%+v and %+v", exact, coarse)
	}
	apitest.Equal(t, len(r.Choices), 5)

	for i, trial := range r.Sample.Trials { // whatever it advises can be had
		field, _ := json.Marshal(trial.Field)
		s.Must(fmt.Sprint("PUT", path, i), `{"fields": {"id": {"type": "uint64"}, "v": `+string(field)+`}}`)
		s.SQL(fmt.Sprintf("CREATE OR REPLACE TABLE c%d (id UInt64, %s) ORDER BY id", i, trial.DDL))
		search, _ := json.Marshal(struct {
			collection.Precisions
			Vector [16]float32 `json:"vector"`
		}{Precisions: trial.Search})
		s.Must(fmt.Sprint("POST", path, i, "/search"), string(search))
	}
	s.Expect(400, `"field":"queries[0]"`, recall, `{"queries": [[1, 2]]}`)
	s.Expect(400, `"field":"limit"`, recall, `{"limit": 1}`)
}

func TestQueriesDoNotFindThemselves(t *testing.T) {
	s := withFields(t, `"v": {"type": "vector", "dimensions": 16, "storage": "qbit", "stride": 8, "keep_original": false}`)
	s.Must("PUT"+path+"2", `{"fields": {"id": {"type": "uint64"}, "v": {"type": "vector", "dimensions": 16}}}`)
	s.SQL(fmt.Sprintf("INSERT INTO c2"+scatter[len("INSERT INTO c"):], 300))
	s.Must(upsert, s.SQL("SELECT * FROM c2 FORMAT JSONEachRow"), content, ndjson)
	r := apitest.Decode[collection.RecallReport](t, s.Must(recall, `{"k": 1}`))
	apitest.Equal(t, trial(t, r.Current, "qbit int8, bits 8").Recall, 1)
	if coarse := trial(t, r.Current, "qbit int8, bits 1, dimensions 8"); coarse.Recall > 0.5 || r.Sample != nil {
		t.Errorf("%+v, with the sample %+v", coarse, r.Sample)
	}
}

func TestRecallIsForReadersToo(t *testing.T) {
	s := apitest.Start(t, access.Account{Name: "w", Password: "w"}, access.Account{Name: "r", ReadOnly: true, Password: "r"})
	s.Must("PUT"+path, `{"fields": {"id": {"type": "uint64"}, `+pair+`}}`, "Authorization", "Bearer w")
	s.Must(upsert, `{"documents": [{"id": 1, "v": [1, 0]}, {"id": 2, "v": [0, 1]}]}`, "Authorization", "Bearer w")
	s.Expect(200, `"sample":{"rows":1,`, recall, `{"queries": [[1, 1]], "filter": {"id": 2}}`, "Authorization", "Bearer r")
}
