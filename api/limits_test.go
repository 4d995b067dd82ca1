package api_test

import (
	"context"
	"testing"

	"searchd/api"
	"searchd/api/access"
	"searchd/api/apitest"
	"searchd/engine/vfs"
	"searchd/sql"
)

func TestAFullServerRefusesAllButRelief(t *testing.T) {
	db, err := sql.Open(vfs.NewMem(), sql.Options{MaxQueries: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	guard, _ := access.NewGuard(nil)
	s := apitest.Serve(t, api.New(db, api.Options{Guard: guard}))
	ctx, process, err := db.Begin(t.Context(), "slow", "default", "default", "SELECT slowly")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"GET /?query=SELECT+1", "GET /v1/collections"} {
		apitest.Equal(t, s.Expect(503, "limit of 1 queries at a time", line, "").Header.Get("Retry-After"), "1")
	}
	s.Expect(200, "Ok.", "GET /ping", "")
	s.Expect(200, "SELECT slowly", "POST /", "SHOW PROCESSLIST")
	s.SQL("KILL QUERY WHERE query_id = 'slow'")
	apitest.Equal(t, ctx.Err(), context.Canceled)
	process.End(nil)
	apitest.Equal(t, s.SQL("SELECT 1"), "1")
}
