package vector

import (
	"github.com/viterin/vek"
	"github.com/viterin/vek/vek32"

	"searchd/engine/types"
	"searchd/internal/distance"
	"searchd/qbit"
	"searchd/sql/function"
)

// Ranking is a call that measures a column against a constant, in the terms that a search takes.
type Ranking struct {
	Arg       int // the column's place among the arguments
	Query     *distance.Query
	Precision qbit.Precision // for a QBit

	element  *types.Type // of the constant, if that is measured against as it is
	narrowed []float32
	widened  []float64
}

// Aim puts another vector in place of the constant, and reports whether it could.
func (r *Ranking) Aim(values []float64) bool {
	switch {
	case r.element == nil || len(values) != len(r.Query.Values):
		return false
	case r.element.Kind == types.KindFloat32:
		if r.narrowed == nil {
			r.narrowed, r.widened = make([]float32, len(values)), make([]float64, len(values))
		}
		values = vek.FromFloat32_Into(r.widened, vek32.FromFloat64_Into(r.narrowed, values))
	case r.element.Kind != types.KindFloat64:
		return false
	}
	single := r.Query.Single
	r.Query = distance.NewQuery(r.Query.Metric, values)
	r.Query.Single = single
	return true
}

// RankingOf returns what a call of the named function ranks by, if a search can compute it.
func RankingOf(name string, args []function.Arg) (*Ranking, bool) {
	for _, arg := range args {
		if arg.Type.IsNullable() {
			return nil, false
		}
	}
	for _, m := range []distance.Metric{distance.L2, distance.L2Squared, distance.Cosine, distance.Dot} {
		if name == m.String() {
			return plainRanking(m, args)
		}
	}
	for _, f := range planeMetrics {
		if name == f.name() && args[0].Const == nil && args[1].Const != nil {
			if call, err := f.check(args); err == nil {
				return &Ranking{Query: call.queries(operandOf(args[1].Const))(0), Precision: call.precision}, true
			}
		}
	}
	return nil, false
}

func plainRanking(m distance.Metric, args []function.Arg) (*Ranking, bool) {
	stored := 0
	if args[0].Const != nil {
		stored = 1
	}
	t, reference := args[stored].Type, args[1-stored].Const
	result, err := metricType(m, args)
	if err != nil || reference == nil || t.Kind != types.KindArray || !t.Elem.IsFloat() {
		return nil, false
	}
	q := distance.NewQuery(m, numbers[float64](operandOf(reference))(0))
	q.Single = result.Kind == types.KindFloat32
	return &Ranking{Arg: stored, Query: q, element: args[1-stored].Type.Elem}, true
}
