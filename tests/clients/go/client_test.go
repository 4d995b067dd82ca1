package clients_test

import (
	"context"
	"crypto/rand"
	"math/big"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/ext"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func fails(t *testing.T, err error, with string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), with) {
		t.Errorf("got %v, want an error with %s", err, with)
	}
}

// newDatabase returns the options that reach a new database of the server at SEARCHD_PORT.
func newDatabase(t *testing.T) *clickhouse.Options {
	o := clickhouse.Options{Protocol: clickhouse.HTTP, Addr: []string{"127.0.0.1:" + os.Getenv("SEARCHD_PORT")}}
	name := "test_" + rand.Text()
	check(t, open(t, new(o)).Exec(t.Context(), "CREATE DATABASE "+name))
	o.Auth.Database = name
	return &o
}

func open(t *testing.T, o *clickhouse.Options) clickhouse.Conn {
	conn, err := clickhouse.Open(o)
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

type document struct {
	ID     uint64            `ch:"id"`
	Kind   string            `ch:"kind"`
	Note   *string           `ch:"note"`
	Vector []float32         `ch:"vector"`
	Labels map[string]string `ch:"labels"`
	Wide   *big.Int          `ch:"wide"`
	Seen   time.Time         `ch:"seen"`
}

func TestBatchesUnderEachCompression(t *testing.T) {
	for _, method := range []clickhouse.CompressionMethod{
		clickhouse.CompressionNone, clickhouse.CompressionLZ4, clickhouse.CompressionZSTD,
		clickhouse.CompressionGZIP, clickhouse.CompressionDeflate, clickhouse.CompressionBrotli,
	} {
		t.Run(method.String(), func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			options := newDatabase(t)
			options.Compression = &clickhouse.Compression{Method: method, Level: 1}
			conn := open(t, options)
			check(t, conn.Ping(ctx))
			check(t, conn.Exec(ctx, `CREATE TABLE t (id UInt64, kind LowCardinality(String), note Nullable(String),
				vector Array(Float32), labels Map(String, String), wide Int128, seen DateTime64(3, 'UTC')) ORDER BY id`))
			batch, err := conn.PrepareBatch(ctx, "INSERT INTO t")
			check(t, err)
			sent := make([]document, 3000)
			for i := range sent {
				sent[i] = document{
					ID: uint64(i), Kind: "abc"[:i%3], Note: []*string{nil, new("x")}[i%2], Vector: []float32{float32(i), 1},
					Labels: map[string]string{"k": "v"}, Wide: big.NewInt(int64(-1 - i)), Seen: time.UnixMilli(1_700_000_000_123).UTC(),
				}
				check(t, batch.AppendStruct(&sent[i]))
			}
			check(t, batch.Send())
			var got []document
			check(t, conn.Select(ctx, &got, "SELECT * FROM t ORDER BY id"))
			equal(t, got, sent)
			var nearest uint64
			check(t, conn.QueryRow(ctx, "SELECT id FROM t ORDER BY L2Distance(vector, ?) LIMIT 1", []float32{7.25, 1}).Scan(&nearest))
			equal(t, nearest, uint64(7))
			fails(t, conn.Exec(ctx, "DROP TABLE missing"), "missing")
		})
	}
}

func TestJSONAndDynamic(t *testing.T) {
	for flattened := range 2 {
		options := newDatabase(t)
		options.Settings = clickhouse.Settings{"output_format_native_use_flattened_dynamic_and_json_serialization": flattened}
		checkJSONAndDynamic(t, open(t, options))
	}
}

func checkJSONAndDynamic(t *testing.T, conn clickhouse.Conn) {
	ctx := t.Context()
	check(t, conn.Exec(ctx, "CREATE TABLE t (j JSON(n UInt8), d Dynamic, v Variant(Int64, String)) ORDER BY tuple()"))
	batch, err := conn.PrepareBatch(ctx, "INSERT INTO t")
	check(t, err)
	j := clickhouse.NewJSON()
	j.SetValueAtPath("n", uint8(1))
	j.SetValueAtPath("a.b", "x")
	check(t, batch.Append(j, clickhouse.NewDynamicWithType(int64(5), "Int64"), "text"))
	check(t, batch.Send())
	var (
		got clickhouse.JSON
		d   clickhouse.Dynamic
		v   clickhouse.Variant
	)
	check(t, conn.QueryRow(ctx, "SELECT * FROM t").Scan(&got, &d, &v))
	text, err := got.MarshalJSON()
	check(t, err)
	equal(t, []any{string(text), d.Any(), v.Any()}, []any{`{"a":{"b":"x"},"n":1}`, int64(5), "text"})
}

func TestDatabaseSQL(t *testing.T) {
	db := clickhouse.OpenDB(newDatabase(t))
	defer db.Close()
	var sum uint64
	check(t, db.QueryRowContext(t.Context(), "SELECT sum(number) FROM numbers({n:UInt8})", clickhouse.Named("n", "5")).Scan(&sum))
	equal(t, sum, uint64(10))
}

func TestExternalTable(t *testing.T) {
	table, err := ext.NewTable("ids", ext.Column("id", "UInt8"))
	check(t, err)
	check(t, table.Append(uint8(4)))
	var id uint8
	ctx := clickhouse.Context(t.Context(), clickhouse.WithExternalTable(table))
	check(t, open(t, newDatabase(t)).QueryRow(ctx, "SELECT id FROM ids").Scan(&id))
	equal(t, id, uint8(4))
}

func TestErrorAmidTheRows(t *testing.T) {
	var got []struct{ N, Q int64 }
	const query = "SELECT toInt64(number) AS N, toInt64(intDiv(1, 900000 - N)) AS Q FROM numbers(1000000)"
	fails(t, open(t, newDatabase(t)).Select(t.Context(), &got, query), "division")
}
