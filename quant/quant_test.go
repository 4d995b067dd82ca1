package quant

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/viterin/vek/vek32"

	"searchd/internal/bitmap"
	"searchd/internal/blob"
	"searchd/internal/distance"
	"searchd/internal/errcode"
	"searchd/internal/topk"
	"searchd/internal/vectortest"
	"searchd/qbit"
)

func vectorsOf(values []float32, dims int) Vectors {
	return Vectors{blob.Bytes(blob.Cast[byte](values)), qbit.Float32, len(values) / dims, dims}
}

func build(t *testing.T, codec Codec, v Vectors) (Codes, []byte) {
	var file bytes.Buffer
	if err := codec.Build(t.Context(), &file, v, 2); err != nil {
		t.Fatal(err)
	}
	codes, err := codec.Open(blob.Bytes(file.Bytes()), v)
	if err != nil {
		t.Fatal(err)
	}
	return codes, file.Bytes()
}

// searchAndTruth returns what the codes find, and what measuring every row does.
func searchAndTruth(t *testing.T, codes Codes, values []float32, q *Query, allowed bitmap.Bitmap, k int) (got, want []topk.Hit, _ topk.Stats) {
	rows := len(values) / len(q.Values)
	scores := distance.Measure(q.Query, make([]float64, distance.Room*rows), values)
	for i, d := range scores {
		scores[i] = q.Metric.Score(d)
	}
	got, stats, err := topk.Search(t.Context(), []topk.Part{{Source: codes.Source(q), Rows: rows, Allowed: allowed}}, topk.Options{K: k})
	if err != nil {
		t.Fatal(err)
	}
	return got, vectortest.Best(scores, allowed, k), stats
}

func TestExactSearchEqualsBruteForce(t *testing.T) {
	const queries = 12
	random := rand.New(rand.NewPCG(1, 1))
	for _, shape := range vectortest.Shapes {
		for _, dims := range []int{1, 2, 3, 32, 100} {
			rows := 1 + random.IntN(1200)
			values := vectortest.Make(shape, rows+queries/2, dims, 7)
			stored := values[queries/2*dims:] // half the queries are rows of the table
			for _, codec := range []Codec{
				GraphCodec, {Cascade, 1 + random.IntN(8), 0}, {Prefix, 8 << random.IntN(2), 1 + dims/2}, {Product, 1 + random.IntN(9), 1 + (dims+1)%2},
			} {
				codes, _ := build(t, codec, vectorsOf(stored, dims))
				if code := codes.AppendCode(nil, rows-1); len(code) != codec.CodeBytes(dims) {
					t.Fatalf("%v: a code has %d bytes, want %d", codec, len(code), codec.CodeBytes(dims))
				}
				for i := range min(queries, rows) {
					q := &Query{Query: distance.NewQuery(distance.Metric(i%4), vectortest.Widen(values[i*dims:][:dims])), Recall: 1}
					q.Single = random.IntN(2) == 0
					allowed := vectortest.Allow(rows, []float64{1, 0.5, 0.02}[i%3], 5)
					if got, want, _ := searchAndTruth(t, codes, stored, q, allowed, 1+random.IntN(30)); !vectortest.Same(got, want) {
						t.Fatalf("%v by %v on %d x %d %s rows:\n got %v\nwant %v", codec, q.Metric, rows, dims, shape, got, want)
					}
				}
			}
		}
	}
}

func TestRecallMeetsItsTarget(t *testing.T) {
	const rows, dims, queries = 3000, 96, 100
	values := vectortest.Make("clustered", rows+queries, dims, 11)
	stored := values[queries*dims:]
	for _, codec := range []Codec{GraphCodec, {Cascade, 1, 0}, {Cascade, 2, 0}, {Cascade, 8, 0}, {Prefix, 8, 64}, {Prefix, 16, 64}, {Product, 6, 24}} {
		codes, _ := build(t, codec, vectorsOf(stored, dims))
		for _, target := range []float64{0.9, 0.99} {
			for _, metric := range []distance.Metric{distance.L2, distance.Cosine, distance.Dot} {
				recall, rescored := 0.0, 0
				for query := range slices.Chunk(values[:queries*dims], dims) {
					got, want, stats := searchAndTruth(t, codes, stored, &Query{Query: distance.NewQuery(metric, vectortest.Widen(query)), Recall: target, K: 10}, nil, 10)
					recall, rescored = recall+vectortest.Recall(got, want)/queries, rescored+stats.Rescored
				}
				if recall < target || rescored/queries > rows/5 {
					t.Errorf("%v by %v at %v: recall %.3f, with %d rows rescored", codec, metric, target, recall, rescored/queries)
				}
			}
		}
	}
}

func TestRotationKeepsLengthsAndSpreadsASpike(t *testing.T) {
	for dims := 32; dims <= 1056; dims += 32 {
		for _, spike := range []int{0, dims / 2, dims - 1} {
			x := make([]float32, dims)
			x[spike] = 1
			newRotation(dims).apply(x)
			if norm, peak := vek32.Norm(x), vek32.Max(vek32.Abs(x))*float32(math.Sqrt(float64(dims))); math.Abs(float64(norm)-1) > 1e-6 || peak > 5 {
				t.Errorf("axis %d of %d: norm %v, largest element %v deviations", spike, dims, norm, peak)
			}
		}
	}
}

func TestOpenRefusesOtherFiles(t *testing.T) {
	v := vectorsOf(vectortest.Make("uniform", 50, 8, 1), 8)
	_, file := build(t, GraphCodec, v)
	newer := slices.Clone(file)
	newer[4]++
	for want, data := range map[errcode.Code][]byte{errcode.CorruptedData: file[:len(file)-64], errcode.UnknownFormatVersion: newer} {
		if _, err := GraphCodec.Open(blob.Bytes(data), v); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestInt8Levels(t *testing.T) {
	levels := lloydMaxLevels()
	for i, want := range map[int]float64{128: 0.00491977, 200: 0.79047101, 255: 3.94331723, 0: -3.94331723} {
		if math.Abs(levels[i]-want) > 1e-8 {
			t.Errorf("level %d = %v, want %v", i, levels[i], want)
		}
	}
}
