package window

import (
	"math/rand/v2"
	"slices"
	"testing"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/aggregate"
)

// sample is three partitions of rows in order of key.
type sample struct {
	Layout
	partition, peers []int // the number of each row's
	keys             []int64
}

func newSample(r *rand.Rand, size int, descending bool) *sample {
	s := &sample{Layout: Layout{KeyType: types.Int64, Direction: column.SortKey{Descending: descending}}}
	for partition := range 3 {
		s.Partitions = append(s.Partitions, len(s.keys))
		key := r.Int64N(20) - 10
		for i := range 1 + r.IntN(size) {
			step := r.Int64N(3)
			if descending {
				step = -step
			}
			if key += step; i == 0 || step != 0 {
				s.Peers = append(s.Peers, len(s.keys))
			}
			s.keys, s.partition, s.peers = append(s.keys, key), append(s.partition, partition), append(s.peers, len(s.Peers))
		}
	}
	s.Partitions, s.Peers, s.Key = append(s.Partitions, len(s.keys)), append(s.Peers, len(s.keys)), column.VectorOf(s.keys...)
	return s
}

// frameOf tests every row against the definition of a frame.
func (s *sample) frameOf(f Frame, row int) (rows []uint32) {
	for other := range s.keys {
		distance := float64(s.keys[other] - s.keys[row])
		switch {
		case f.Unit == Rows:
			distance = float64(other - row)
		case f.Unit == Groups:
			distance = float64(s.peers[other] - s.peers[row])
		case s.Direction.Descending:
			distance = -distance
		}
		if s.partition[other] == s.partition[row] && (f.Start.Unbounded || distance >= f.Start.Offset) && (f.End.Unbounded || distance <= f.End.Offset) {
			rows = append(rows, uint32(other))
		}
	}
	return rows
}

func randomFrame(r *rand.Rand, reach int) Frame {
	start := r.IntN(2*reach) - reach
	return Frame{Unit(r.IntN(3)), Edge{float64(start), r.IntN(4) == 0}, Edge{float64(start + r.IntN(reach)), r.IntN(4) == 0}}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAggregatesSeeExactlyTheirFrames(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	value := types.Nullable(types.Int64)
	for name, args := range map[string][]*types.Type{
		"sum": {value}, "avg": {value}, "count": {value}, "min": {value}, "max": {value}, "groupArray": {value}, "uniqExact": {value},
		"any": {value}, "anyLast": {value}, "groupBitXor": {value}, "medianExact": {value},
		"argMax": {value, value}, "sumIf": {value, types.Nullable(types.UInt8)}, "countIf": {types.Nullable(types.UInt8)},
	} {
		f, _ := aggregate.Lookup(name)
		plain := must(f.Resolve(nil, args, false))
		for trial := range 40 {
			size := 12 + 500*(trial/36)
			s, frame := newSample(r, size, trial%2 == 0), randomFrame(r, size/2)
			in := Input{Layout: &s.Layout, Frame: frame, Args: randomArgs(r, args, len(s.keys)), Watch: func(int) error { return nil }}
			got := column.Flatten(must(Aggregate(plain, args).Compute(in)))
			for row := range s.keys {
				rows := s.frameOf(frame, row)
				want := must(plain.Reduce(in.Args.Take(rows), make([]uint32, len(rows)), 1))
				if column.Compare(got, want, column.SortKey{})(row, 0) != 0 {
					t.Fatalf("%s over %+v differs in row %d", name, frame, row)
				}
			}
		}
	}
}

func randomArgs(r *rand.Rand, args []*types.Type, rows int) column.Block {
	b := column.Block{Rows: rows}
	for _, t := range args {
		numbers, flags, nulls := make([]int64, rows), make([]uint8, rows), make([]uint8, rows)
		for row := range rows {
			numbers[row], flags[row], nulls[row] = r.Int64N(50)-20, uint8(r.IntN(3)), uint8(r.IntN(4)/3)
		}
		var values column.Column = column.VectorOf(numbers...)
		if t.NotNull().Kind == types.KindUInt8 {
			values = column.VectorOf(flags...)
		}
		b.Columns = append(b.Columns, column.WithNulls(values, nulls))
	}
	return b
}

func BenchmarkMovingSum(b *testing.B) {
	const rows = 1 << 16
	f, _ := aggregate.Lookup("sum")
	args := []*types.Type{types.Float64}
	in := Input{
		Layout: &Layout{Partitions: []int{0, rows}, Peers: []int{0, rows}}, Frame: Frame{Unit: Rows, Start: Edge{Offset: -100}},
		Args: column.Block{Columns: []column.Column{column.VectorOf(slices.Repeat([]float64{1}, rows)...)}, Rows: rows},
	}
	bound := Aggregate(must(f.Resolve(nil, args, false)), args)
	for b.Loop() {
		must(bound.Compute(in))
	}
}
