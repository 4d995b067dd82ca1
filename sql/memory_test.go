package sql_test

import (
	"fmt"
	"testing"

	"searchd/engine"
	"searchd/engine/vfs"
	"searchd/internal/errcode"
	"searchd/internal/memory"
	"searchd/sql"
)

// sessionWithin returns a session of a server with that much memory, all of which must be free at the end.
func sessionWithin(t *testing.T, limit int64) *sql.Session {
	pool := memory.NewPool(limit)
	db, err := sql.Open(vfs.NewMem(), sql.Options{TempDir: t.TempDir(), Storage: engine.Options{Memory: pool, NoBackground: true}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if db.Close() != nil || pool.Take(limit) != nil || pool.Take(1) == nil {
			t.Error("the pool is not as it was at the start")
		}
	})
	return db.NewSession("default")
}

func TestIndexBuildsKeepToTheServersMemory(t *testing.T) {
	const rows, dims = 16_000, 384
	create := fmt.Sprintf(`CREATE TABLE t ORDER BY id AS SELECT number AS id,
		arrayMap(i -> toFloat32(cityHash64(number, i) %% 100), range(%d)) AS v FROM numbers(%d) SETTINGS max_block_size = 64`, dims, rows)
	index := fmt.Sprintf("ALTER TABLE t ADD INDEX near v TYPE vector_similarity('hnsw', 'L2Distance', %d, 'bf16', 4, 8)", dims)
	const nearest = "SELECT id FROM t ORDER BY L2Distance(v, (SELECT v FROM t WHERE id = 7)) LIMIT 1"

	quarter := sessionWithin(t, rows*dims*4/4)
	run(t, quarter, create, "OPTIMIZE TABLE t FINAL", index, "ALTER TABLE t MATERIALIZE INDEX near SETTINGS mutations_sync = 2")
	expect(t, quarter, "SELECT data_compressed_bytes > 0 FROM system.data_skipping_indices", "1")
	expect(t, quarter, nearest, "7")

	tiny := sessionWithin(t, rows*dims*4/10)
	run(t, tiny, create, "OPTIMIZE TABLE t FINAL", index)
	expectOutOfMemory(t, tiny, "ALTER TABLE t MATERIALIZE INDEX near SETTINGS mutations_sync = 2")
	expect(t, tiny, nearest, "7")
}

func TestQueriesKeepToTheServersMemory(t *testing.T) {
	s := sessionWithin(t, 16<<20)
	expect(t, s, "SELECT count() FROM (SELECT number FROM numbers(1500000) GROUP BY number HAVING count() = 1)", "1500000")
	expectOutOfMemory(t, s, "SELECT length(groupArray(number)) FROM numbers(5000000) SETTINGS max_memory_usage = 0")
}

func expectOutOfMemory(t *testing.T, s *sql.Session, statement string) {
	t.Helper()
	if _, err := execute(t, s, statement, sql.Request{}); errcode.Of(err) != errcode.MemoryLimitExceeded {
		t.Errorf("%s: %v", statement, err)
	}
}
