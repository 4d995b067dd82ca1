package openapi_test

import (
	"flag"
	"log/slog"
	"os"
	"testing"

	"searchd/api/apitest"
	"searchd/api/openapi"
)

var update = flag.Bool("update", false, "rewrite openapi.yaml")

func TestCommittedSpecIsCurrent(t *testing.T) {
	current, err := openapi.New(nil, 0, slog.Default()).Spec().YAML()
	if err == nil && *update {
		err = os.WriteFile("openapi.yaml", current, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if committed, _ := os.ReadFile("openapi.yaml"); string(committed) != string(current) {
		t.Error("openapi.yaml is out of date: run go test ./api/openapi -run Spec -update")
	}
}

func TestRouting(t *testing.T) {
	s := apitest.Start(t)
	s.Expect(200, `"/v1/collections/{name}/search"`, "GET /openapi.json", "")
	a := s.Expect(404, `"status":404`, "GET /v1/nothing", "")
	apitest.Equal(t, a.Header.Get("Content-Type"), "application/problem+json")
	apitest.Equal(t, s.Expect(405, "", "GET /v1/collections/c/search", "").Header.Get("Allow"), "POST")
	s.Expect(400, `"field":"limit"`, "GET /v1/collections?limit=1", "")
}
