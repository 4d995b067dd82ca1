package loaders

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// Strings that look like the end of a row make the guesses at where pieces start go wrong.
func TestThreadsChangeNothing(t *testing.T) {
	const columns = "id UInt32, s String, n Nullable(Int8), a Array(String)"
	for _, tricky := range []string{"plain", `\n1,2\n}\n{),(]\n[`} {
		random := rand.New(rand.NewPCG(1, 2))
		var values strings.Builder
		for i := range 1500 {
			fmt.Fprintf(&values, "(%d,'%s%s',%s,['a'])", i, strings.Repeat("x", random.IntN(1800)), tricky, []string{"NULL", "-1"}[i%2])
		}
		header, block := readBlock(t, columns, values.String())
		for _, format := range []string{"CSV", "TSV", "TSKV", "JSONEachRow", "JSONCompact", "Values", "RowBinary", "Parquet"} {
			var texts [2]strings.Builder
			var results [2][2]string
			for i, threads := range []int{1, 0} {
				w, _ := NewWriter(format, &texts[i], header, WriteOptions{Threads: threads})
				if err := errors.Join(w.Write(block), w.Write(block), w.Write(block), w.Write(block), w.Write(block), w.Close(Statistics{})); err != nil {
					t.Fatal(err)
				}
				o, whole := into(t, columns), texts[i].String()
				o.Threads = threads
				results[i][0] = show(NewReader(format, strings.NewReader(whole), o))
				if format == "Parquet" {
					continue
				}
				last := max(strings.LastIndex(whole, "1499"), len(whole)-2000)
				results[i][1] = show(NewReader(format, strings.NewReader(whole[:last+1]+"?"+whole[last+1:]), o))
			}
			if texts[0].String() != texts[1].String() || results[0] != results[1] || results[0][0] != strings.Repeat(values.String(), 5) {
				t.Errorf("%s with %s: %.200q, and on all cores %.200q", format, tricky, results[0], results[1])
			}
		}
	}
}
