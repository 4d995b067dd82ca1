package window

import (
	"cmp"
	"math"
	"sort"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// Unit is what the offsets of a frame count.
type Unit uint8

// The units of a frame.
const (
	Range  Unit = iota // the difference in the one ORDER BY key
	Rows               // rows
	Groups             // runs of rows that tie in the order
)

// Edge is one end of a frame. The zero value is CURRENT ROW.
type Edge struct {
	Offset    float64 // negative for PRECEDING, positive for FOLLOWING
	Unbounded bool    // the first row of the partition for a start, and its last for an end
}

// Frame says which rows of its partition a function sees from each row.
type Frame struct {
	Unit       Unit
	Start, End Edge
}

// DefaultFrame returns RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW.
func DefaultFrame() Frame { return Frame{Start: Edge{Unbounded: true}} }

func (e Edge) hasOffset() bool { return !e.Unbounded && e.Offset != 0 }

// Check refuses a frame that makes no sense for a window ordered by keys of the given types.
func (f Frame) Check(order []*types.Type) error {
	if !f.Start.Unbounded && !f.End.Unbounded && f.Start.Offset > f.End.Offset {
		return errcode.BadArguments.Errorf("the window frame starts after its end")
	}
	if !f.Start.hasOffset() && !f.End.hasOffset() {
		return nil
	}
	if f.Unit == Range {
		if len(order) != 1 {
			return errcode.BadArguments.Errorf("a RANGE frame with an offset needs exactly one ORDER BY key, not %d", len(order))
		}
		t := order[0].Plain().NotNull()
		if t.IsFloat() {
			return nil
		}
		if !t.IsInteger() && !t.IsDate() && t.Kind != types.KindDateTime {
			return errcode.NotImplemented.Errorf("a RANGE frame with an offset cannot be ordered by %s", order[0])
		}
	}
	if f.Start.Offset != math.Trunc(f.Start.Offset) || f.End.Offset != math.Trunc(f.End.Offset) {
		return errcode.BadArguments.Errorf("the offset of this window frame must be a whole number")
	}
	return nil
}

// Layout describes some whole partitions, whose rows are in order.
type Layout struct {
	// Partitions and Peers hold the first row of each partition, and of each run of rows that tie in
	// the order, and then the number of rows.
	Partitions, Peers []int
	// Key is the first ORDER BY key, if there is one.
	Key       column.Flat
	KeyType   *types.Type
	Direction column.SortKey
}

func (l *Layout) rows() int { return l.Partitions[len(l.Partitions)-1] }

// partition is the rows from..to-1, and the starts of their runs of peers followed by to.
type partition struct {
	from, to int
	peers    []int
}

func (l *Layout) each(visit func(partition)) {
	peers := l.Peers
	for i, to := range l.Partitions[1:] {
		count := 1
		for peers[count] < to {
			count++
		}
		visit(partition{l.Partitions[i], to, peers[:count+1]})
		peers = peers[count:]
	}
}

// spans holds each row's frame, the rows from..to-1. Neither end falls from one row to the next.
type spans struct {
	from, to []uint32
}

func (l *Layout) spans(f Frame) spans {
	s := spans{l.edges(f.Unit, f.Start, 0), l.edges(f.Unit, f.End, 1)}
	for row, from := range s.from {
		s.to[row] = max(s.to[row], from)
	}
	return s
}

// edges returns where an edge lies for each row. past is 0 for a start and 1 for an end.
func (l *Layout) edges(unit Unit, edge Edge, past int) []uint32 {
	edges := make([]uint32, l.rows())
	offset := int(max(-math.MaxUint32, min(edge.Offset, math.MaxUint32)))
	if unit == Range {
		offset = 0
	}
	l.each(func(p partition) {
		switch {
		case edge.Unbounded:
			fill(edges[p.from:p.to], uint32(p.from+past*(p.to-p.from)))
		case unit == Rows:
			for row := p.from; row < p.to; row++ {
				edges[row] = uint32(max(p.from, min(row+offset+past, p.to)))
			}
		default:
			for i, to := range p.peers[1:] {
				fill(edges[p.peers[i]:to], uint32(p.peers[max(0, min(i+offset+past, len(p.peers)-1))]))
			}
		}
	})
	if unit == Range && edge.hasOffset() {
		l.moveByValue(edges, edge.Offset, past)
	}
	return edges
}

// moveByValue places the edges of a RANGE frame. A row whose key is NULL or NaN keeps its peers.
func (l *Layout) moveByValue(edges []uint32, offset float64, past int) {
	compare, unordered := l.distances(offset)
	l.each(func(p partition) {
		from, to := p.from, p.to
		if l.Direction.NullsFirst {
			from += sort.Search(to-from, func(i int) bool { return !unordered(from + i) })
		} else {
			to = from + sort.Search(to-from, func(i int) bool { return unordered(from + i) })
		}
		for row, at := from, from; row < to; row++ {
			for at < to && compare(at, row) < past {
				at++
			}
			edges[row] = uint32(at)
		}
	})
}

// distances returns how the key of one row compares with that of another moved along by offset.
func (l *Layout) distances(offset float64) (compare column.Comparator, unordered func(row int) bool) {
	key, nulls := column.SplitNulls(l.Key)
	isNull := func(row int) bool { return nulls != nil && nulls[row] != 0 }
	t, sign := l.KeyType.Plain().NotNull(), 1
	if l.Direction.Descending {
		offset, sign = -offset, -1
	}
	if t.IsFloat() {
		values := convert.Numbers[float64](key)
		return func(at, row int) int { return sign * cmp.Compare(values[at], values[row]+offset) },
			func(row int) bool { return isNull(row) || math.IsNaN(values[row]) }
	}
	values, bias := convert.Numbers[uint64](key), uint64(1<<63)
	if t.IsUnsigned() {
		bias = 0
	}
	distance := uint64(min(math.Abs(offset), 1<<63))
	return func(at, row int) int {
		a, b := values[at]^bias, values[row]^bias
		switch {
		case offset > 0 && a < b:
			return -sign
		case offset > 0:
			return sign * cmp.Compare(a-b, distance)
		case a > b:
			return sign
		}
		return sign * cmp.Compare(distance, b-a)
	}, isNull
}

func fill[T any](values []T, value T) {
	for i := range values {
		values[i] = value
	}
}
