package flight_test

import (
	"testing"

	arrowflight "github.com/apache/arrow-go/v18/arrow/flight"

	"searchd/api/flight"
)

// BenchmarkDoGet streams stored tables over loopback to Arrow's own Go client, which decodes every batch.
func BenchmarkDoGet(b *testing.B) {
	for _, table := range []struct{ name, rows string }{
		{"numbers", "number AS id, rand64(1) AS a, rand64(2) / 7 AS b, rand(3) AS c FROM numbers(8000000)"},
		{"vectors", "number AS id, arrayMap(i -> toFloat32(rand(i) / 4e9), range(384)) AS v FROM numbers(150000)"},
		{"strings", "number AS id, concat('https://example.com/', hex(rand64(1)), '/', hex(rand64(2))) AS url FROM numbers(3000000)"},
	} {
		b.Run(table.name, func(b *testing.B) {
			s := start(b, flight.Options{})
			s.expect("CREATE TABLE t ORDER BY id AS SELECT "+table.rows, "")
			s.expect("OPTIMIZE TABLE t FINAL", "")
			client := s.client()
			for b.Loop() {
				stream := &counting{stream: must(client.DoGet(b.Context(), &arrowflight.Ticket{Ticket: []byte("SELECT * FROM t")}))}
				reader := must(arrowflight.NewRecordReader(stream))
				var rows int64
				for reader.Next() {
					rows += reader.RecordBatch().NumRows()
				}
				if err := reader.Err(); err != nil || rows == 0 {
					b.Fatal(rows, err)
				}
				reader.Release()
				b.SetBytes(stream.bytes)
			}
		})
	}
}

// counting adds up the bytes of the columns in a stream.
type counting struct {
	stream arrowflight.DataStreamReader
	bytes  int64
}

func (c *counting) Recv() (*arrowflight.FlightData, error) {
	message, err := c.stream.Recv()
	c.bytes += int64(len(message.GetDataBody()))
	return message, err
}
