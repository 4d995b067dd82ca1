package sql_test

import (
	"context"
	"iter"
	"testing"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/engine/vfs"
	"searchd/internal/errcode"
	"searchd/sql"
	"searchd/sql/external"
)

// faulty is an outside table whose pieces all panic.
type faulty struct{}

func (faulty) Describe(context.Context) (external.Description, error) {
	return external.Description{Columns: []types.Field{{Name: "n", Type: types.UInt64}}}, nil
}

func (faulty) Read(context.Context, external.Request) iter.Seq2[external.Piece, error] {
	return func(yield func(external.Piece, error) bool) {
		for more := true; more; {
			more = yield(func(func(column.Block) error) error { panic("a fault") }, nil)
		}
	}
}

func TestAPanicFailsOneStatement(t *testing.T) {
	source := external.Source{Function: "faulty", Open: func(external.Call) (external.Table, error) { return faulty{}, nil }}
	s := open(t, vfs.NewMem(), sql.Options{Sources: external.Sources{source}}).NewSession("default")
	run(t, s, "CREATE TABLE t ORDER BY n AS SELECT 1 AS n", "SET enable_streaming_queries = 1")
	for _, layout := range []string{"HASHED()", "CACHE(SIZE_IN_CELLS 9)"} {
		run(t, s, "CREATE OR REPLACE DICTIONARY d (n UInt64, v UInt64) PRIMARY KEY n SOURCE(CLICKHOUSE(QUERY 'SELECT n, n AS v FROM faulty()')) LAYOUT("+layout+")")
		for _, query := range []string{"SELECT * FROM faulty()", "SELECT dictHas(d, 1)", "SELECT dictHas(d, n) FROM t STREAM"} {
			expectError(t, s, query, errcode.LogicalError)
		}
	}
	if err := s.Run(t.Context(), "SELECT n FROM t STREAM", writerFunc(func(string) { panic("a fault") })); errcode.Of(err) != errcode.LogicalError {
		t.Errorf("a panic in the output of a stream gives %v", err)
	}
	expect(t, s, "SELECT n FROM t STREAM LIMIT 1", "1")
}
