package hnsw

import (
	"bytes"
	"slices"
	"testing"

	"searchd/internal/bitmap"
	"searchd/internal/blob"
	"searchd/internal/distance"
	"searchd/internal/topk"
	"searchd/internal/vectortest"
	"searchd/qbit"
	"searchd/quant"
)

const dims, queries = 48, 200

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func build(t *testing.T, values []float32, metric distance.Metric, threads int, earlier ...Earlier) (*Graph, []byte) {
	v := quant.Vectors{Data: blob.Bytes(blob.Cast[byte](values)), Element: qbit.Float32, Rows: len(values) / dims, Dims: dims}
	var codesFile, graphFile bytes.Buffer
	must(t, quant.GraphCodec.Build(t.Context(), &codesFile, v, threads))
	codes, err := quant.GraphCodec.Open(blob.Bytes(codesFile.Bytes()), v)
	must(t, err)
	o := Options{metric, 12, 32}
	must(t, Build(t.Context(), &graphFile, codes.(*quant.CascadeCodes), o, earlier, threads))
	g, err := Open(blob.Bytes(graphFile.Bytes()), codes.(*quant.CascadeCodes), o)
	must(t, err)
	return g, graphFile.Bytes()
}

// checkRecall requires the target of the searches, and returns how many of them walked.
func checkRecall(t *testing.T, g *Graph, asked []float32, k int, target float64, allowedFor func(nearest []topk.Hit) bitmap.Bitmap) (walked int) {
	t.Helper()
	var recall float64
	for query := range slices.Chunk(asked, dims) {
		q := distance.NewQuery(g.options.Metric, vectortest.Widen(query))
		search := func(source topk.Source, allowed bitmap.Bitmap, k int) []topk.Hit {
			parts := []topk.Part{{Source: source, Rows: g.rows(), Allowed: allowed}}
			hits, _, err := topk.Search(t.Context(), parts, topk.Options{K: k})
			if must(t, err); parts[0].Walked {
				walked++
			}
			return hits
		}
		exact := g.codes.Vectors().Source(q)
		allowed := allowedFor(search(exact, nil, 40))
		got, want := search(g.Source(&quant.Query{Query: q, Recall: target}, 0), allowed, k), search(exact, allowed, k)
		if len(got) != len(want) {
			t.Fatalf("%d hits, want %d", len(got), len(want))
		}
		recall += vectortest.Recall(got, want) / queries
	}
	if recall < target {
		t.Errorf("recall at k = %d by %v is %.3f, below %v", k, g.options.Metric, recall, target)
	}
	return walked
}

func everyRow([]topk.Hit) bitmap.Bitmap { return nil }

func TestRecallMeetsItsTarget(t *testing.T) {
	const rows = 12000
	values := vectortest.Make("clustered", rows+queries, dims, 1)
	asked := values[:queries*dims]
	for _, metric := range []distance.Metric{distance.L2, distance.Cosine, distance.Dot} {
		g, _ := build(t, values[queries*dims:], metric, 2)
		if walked := checkRecall(t, g, asked, 10, 0.9, everyRow); walked < queries/2 {
			t.Errorf("by %v, only %d searches walked", metric, walked)
		}
		checkRecall(t, g, asked, 1, 0.95, everyRow)
		if metric != distance.Cosine {
			continue
		}
		checkRecall(t, g, asked, 20, 0.99, everyRow)
		for _, share := range []float64{0.9, 0.5, 0.001} {
			allowed := vectortest.Allow(rows, share, 2)
			checkRecall(t, g, asked, 10, 0.9, func([]topk.Hit) bitmap.Bitmap { return allowed })
		}
		checkRecall(t, g, asked, 10, 0.9, func(nearest []topk.Hit) bitmap.Bitmap {
			allowed, deleted := bitmap.Full(rows), bitmap.New(rows)
			for _, hit := range nearest {
				deleted.Add(hit.Row)
			}
			allowed.Subtract(deleted)
			return allowed
		})
	}
}

func TestAwkwardDataMeetsTheTargetToo(t *testing.T) {
	for _, shape := range vectortest.Shapes[1:] {
		values := vectortest.Make(shape, 1500+queries, dims, 2)
		g, _ := build(t, values[queries*dims:], distance.L2, 2)
		checkRecall(t, g, values[:queries*dims], 5, 0.9, everyRow)
	}
}

func TestMergeKeepsAnEarlierGraph(t *testing.T) {
	const before, after = 5000, 12000
	values := vectortest.Make("clustered", after+queries, dims, 3)
	merged := values[queries*dims:]
	var old []float32
	var newRows []uint32
	for row := range before {
		old, newRows = append(old, merged[2*row*dims:][:dims]...), append(newRows, uint32(2*row))
		if row%50 == 0 {
			newRows[row] = Gone
		}
	}
	earlier, _ := build(t, old, distance.Cosine, 2)
	g, _ := build(t, merged, distance.Cosine, 2, Earlier{earlier, newRows})
	if sparse := g.layers[len(g.layers)-2].rows; slices.ContainsFunc(sparse, func(row uint32) bool { return row%2 == 1 }) {
		t.Error("the upper layers were built anew")
	}
	if walked := checkRecall(t, g, values[:queries*dims], 10, 0.9, everyRow); walked < queries/2 {
		t.Errorf("only %d searches walked", walked)
	}
}

func TestBuildDoesNotDependOnThreads(t *testing.T) {
	for _, rows := range []int{1, 2, 33, 2000} {
		values := vectortest.Make("clustered", rows, dims, 4)
		_, alone := build(t, values, distance.L2, 1)
		if _, together := build(t, values, distance.L2, 3); !bytes.Equal(alone, together) {
			t.Errorf("the graphs of %d rows differ", rows)
		}
	}
}
