package nearest

import (
	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/engine/types"
	"searchd/internal/distance"
	"searchd/internal/topk"
	"searchd/qbit"
	"searchd/quant"
	"searchd/sql/function/vector"
)

// decodingSource searches a column that does not lie in place: it is compressed, its rows differ in
// length, or it was added after the part was written. Only the allowed rows must fit the query.
type decodingSource struct {
	part    engine.PartView
	column  engine.ColumnRef
	ranking *vector.Ranking
}

// Sift implements topk.Source.
func (s *decodingSource) Sift(w *topk.Worker, from, to int) error {
	return s.Score(w, w.AppendAllowed(nil, from, to))
}

// Score implements topk.Scorer.
func (s *decodingSource) Score(w *topk.Worker, rows []uint32) error {
	fetched, err := s.part.Fetch(s.column, rows)
	if err != nil {
		return err
	}
	w.Bytes += s.part.StoredBytes(s.column, len(rows))
	q, vectors := s.ranking.Query, column.Flatten(fetched).(*column.Array)
	elements, element := vectors.Elems.(column.Numbers).Bytes(), part.ShapeOf(s.column.Type).Element
	if s.column.Type.Kind == types.KindQBit {
		meter := qbit.NewMeter(s.ranking.Precision)
		for i, row := range rows {
			w.Add(row, q.Metric.Score(meter.Distance(q, elements[vectors.Offsets[i]*element.Size():])))
		}
		return nil
	}
	if row := vectors.Offsets.FirstUneven(len(q.Values)); row >= 0 {
		return vector.LengthMismatch(vectors.Offsets.Length(row), len(q.Values))
	}
	for i, d := range quant.Measure(q, make([]float64, distance.Room*len(rows)), element, elements, 0) {
		w.Add(rows[i], q.Metric.Score(d))
	}
	return nil
}
