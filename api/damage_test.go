package api_test

import (
	"errors"
	"testing"

	"searchd/api"
	"searchd/api/access"
	"searchd/api/apitest"
	"searchd/engine/vfs"
	"searchd/sql"
)

func TestACollectionThatLostAPartGivesNoCountAndCanBeDeleted(t *testing.T) {
	disk := vfs.NewMem()
	guard, _ := access.NewGuard(nil)
	open := func() *sql.Engine {
		db, err := sql.Open(disk, sql.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return db
	}
	db := open()
	s := apitest.Serve(t, api.New(db, api.Options{Guard: guard}))
	s.SQL("CREATE TABLE t ORDER BY id AS SELECT 1 AS id")
	file := s.SQL("SELECT _part FROM t") + ".part"
	if err := errors.Join(db.Close(), disk.Remove(file)); err != nil {
		t.Fatal(err)
	}
	db = open()
	defer db.Close()
	s = apitest.Serve(t, api.New(db, api.Options{Guard: guard}))
	s.Expect(500, file, "GET /v1/collections/t", "")
	s.Expect(200, `"damage":"table default.t cannot be used`, "GET /v1/collections", "")
	s.Expect(200, `searchd_table_damaged_parts{database="default",table="t"} 1`, "GET /metrics", "")
	s.Expect(204, "", "DELETE /v1/collections/t", "")
}
