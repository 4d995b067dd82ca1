package qbit

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"searchd/internal/bf16"
	"searchd/internal/blob"
	"searchd/internal/distance"
	"searchd/internal/errcode"
	"searchd/internal/topk"
	"searchd/internal/vectortest"
)

func elementsOf(values []float32, element Element) []byte {
	codes, halves := make([]int8, len(values)), make([]bf16.Value, len(values))
	for i, x := range values {
		codes[i], halves[i] = int8(max(-128, min(40*x, 127))), bf16.From(x)
	}
	return [][]byte{blob.Cast[byte](codes), blob.Cast[byte](halves), blob.Cast[byte](values), blob.Cast[byte](vectortest.Widen(values))}[element]
}

func store(t testing.TB, s Shape, elements []byte) *Reader {
	var stored bytes.Buffer
	w := NewWriter(&stored, s)
	for piece := range slices.Chunk(elements, 2100*s.rowBytes()) {
		if _, err := w.Write(piece); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	r, err := Open(blob.Bytes(stored.Bytes()), s, len(elements)/s.rowBytes())
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func randomShape(random *rand.Rand) Shape {
	strides := [][2]int{{1, 1}, {5, 5}, {32, 32}, {70, 70}, {24, 8}, {128, 64}}[random.IntN(6)]
	return Shape{Element(random.IntN(4)), strides[0], strides[1]}
}

func TestReadGivesTheLeadingBitsAndDimensions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range uint64(40) {
		s, rows := randomShape(random), 1+random.IntN(4500)
		elements := elementsOf(vectortest.Make("uniform", rows, s.Dimension, trial), s.Element)
		r := store(t, s, elements)
		p := Portion{1 + random.IntN(s.Element.Bits()), s.Stride * (1 + random.IntN(s.groups()))}
		if trial%2 == 0 {
			p = Portion{}
		}
		want, size := slices.Clone(elements), s.Element.Size()
		for i := range want {
			if known := s.resolve(p).Bits - 8*(size-1-i%size); i/size%s.Dimension >= s.resolve(p).Dims {
				want[i] = 0
			} else {
				want[i] &^= 0xFF >> max(known, 0)
			}
		}
		from := random.IntN(rows)
		got := bytes.Repeat([]byte{0xAA}, (rows-from)*s.rowBytes())
		if err := r.Read(got, from, rows, p); err != nil || !bytes.Equal(got, want[from*s.rowBytes():]) {
			t.Fatalf("%+v of %+v from row %d of %d is wrong: %v", p, s, from, rows, err)
		}
		if err := r.Fetch(got, []uint32{uint32(rows - 1)}, p); err != nil || !bytes.HasSuffix(want, got[:s.rowBytes()]) {
			t.Fatalf("%+v of the last row of %+v is wrong: %v", p, s, err)
		}
	}
}

func TestSearchEqualsMeasuringEveryRow(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var curved Levels
	for code := range curved {
		x := float32(int8(code)) + 0.4
		curved[code] = bf16.From(x/100 + x*x*x/1e6)
	}
	for trial := range uint64(120) {
		s, rows := randomShape(random), 1+random.IntN(2600)
		data := vectortest.Shapes[random.IntN(len(vectortest.Shapes))]
		values := vectortest.Make(data, rows+1, s.Dimension, trial)
		elements := elementsOf(values[s.Dimension:], s.Element)
		if s.Element == Float64 && data == "hostile" {
			blob.Cast[float64](elements)[0] = 1e100
		}
		r := store(t, s, elements)
		for range 8 {
			p := Precision{Element: s.Element, Bits: 1 + random.IntN(1+random.IntN(s.Element.Bits()))}
			if s.Element == Int8 && random.IntN(2) == 0 {
				p.Levels = &curved
			}
			q := distance.NewQuery(distance.Metric(random.IntN(4)), vectortest.Widen(values[:s.Stride*(1+random.IntN(s.groups()))]))
			q.FiniteCosine = true
			scores, meter := make([]float64, rows), NewMeter(p)
			for row := range scores {
				scores[row] = q.Metric.Score(meter.Distance(q, elements[row*s.rowBytes():]))
			}
			k, allowed := 1+random.IntN(20), vectortest.Allow(rows, []float64{1, 0.5, 0.01}[random.IntN(3)], trial)
			part := topk.Part{Source: r.Source(NewQuery(q, s, p)), Rows: rows, Allowed: allowed}
			got, _, err := topk.Search(t.Context(), []topk.Part{part}, topk.Options{K: k})
			if want := vectortest.Best(scores, allowed, k); err != nil || !vectortest.Same(got, want) {
				t.Fatalf("%v at %d bits of %s %+v: %v\n got %v\nwant %v", q.Metric, p.Bits, data, s, err, got, want)
			}
		}
	}
}

func TestSearchReadsOnlyWhatItAsksFor(t *testing.T) {
	const rows = 4096
	s := Shape{BFloat16, 128, 32}
	values := vectortest.Make("clustered", rows, s.Dimension, 3)
	r := store(t, s, elementsOf(values, s.Element))
	for _, p := range []Portion{{1, 128}, {10, 32}, {16, 64}} {
		q := NewQuery(distance.NewQuery(distance.Cosine, vectortest.Widen(values[:p.Dims])), s, Precision{Element: s.Element, Bits: p.Bits})
		_, stats, err := topk.Search(t.Context(), []topk.Part{{Source: r.Source(q), Rows: rows}}, topk.Options{K: 10})
		if most := rows * p.Bits * p.Dims / 8; err != nil || stats.Bytes == 0 || stats.Bytes > most || stats.Rescored > rows/10 {
			t.Errorf("%+v: %+v, want at most %d bytes and few rows rescored: %v", p, stats, most, err)
		}
	}
}

func TestOpenRefusesAnotherSize(t *testing.T) {
	if _, err := Open(make(blob.Bytes, 100), Shape{Int8, 8, 8}, 20); !errors.Is(err, errcode.CorruptedData) {
		t.Errorf("got %v, want a corruption error", err)
	}
}
