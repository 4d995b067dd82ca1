package distance

import (
	"math"

	"searchd/internal/simd"
	"searchd/internal/topk"
)

// Rounding is the slack, as a share of the norms, that covers float32 arithmetic over that many dimensions.
func Rounding(dims int) float64 { return 1e-5 + 2e-8*float64(dims) }

// Estimator says how one query's simd.Estimates relate to the truth, and so bounds scores.
//
// A row is its norm times a unit vector u. The query's dot product with u is taken to be at most
//
//	Along*along + Slack + Unit*(scale*(Step*sum + Base + Bias) + Spread*error*sqrt(room))
//
// A Spread of 1 is the Cauchy-Schwarz inequality, and holds for certain. A smaller one holds with some probability.
type Estimator struct {
	Query      *Query
	Along      float64 // the query's component along the rows' axis
	Unit       float64 // at least the length of the rest of the query
	Step, Base float64
	Bias       float64 // covers the rounding of the query in a kernel
	Spread     float64
	Slack      float64 // covers all other rounding
	NormSlack  float64 // the relative error of the rows' norms
	Shortfall  float64 // the share by which a straight-line distance, as measured, may be below the true one
	// Orthogonal says that what the codes miss is orthogonal to the row. Only the part of the query that is
	// not parallel to the row then meets it, so the nearer a row has to be, the tighter its bound.
	Orthogonal bool
}

// roomSlack keeps the room of a row that lies almost on the axis from rounding below zero.
const roomSlack = 1e-5

// sift marks, in a bit per row, the rows of whole tiles whose score may be limit or less.
func (e *Estimator) sift(s *Scratch, kept []uint16, rows *simd.Estimates, limit float64) {
	const rounding = 1e-6 // of the sieve's float32 terms, which may cancel, and of a Single score
	var need, perNorm, perInverse float64
	switch q := e.Query; q.Metric {
	case Cosine:
		need = (1 - limit) * q.Norm()
	case Dot:
		perInverse = -limit - rounding*math.Abs(limit)
	default:
		if q.Metric == L2 {
			limit = limit * limit / (1 - 2*e.Shortfall)
		}
		perNorm = 0.5 - e.NormSlack - rounding
		perInverse = (q.squaredNorm - limit - rounding*(q.squaredNorm+limit)) / 2
	}
	s.sieve = simd.Sieve{
		Need:           float32((need - e.Slack) / e.Unit),
		NeedPerNorm:    float32(perNorm / e.Unit),
		NeedPerInverse: float32(perInverse / e.Unit),
		Along:          float32(e.Along / e.Unit),
		Step:           float32(e.Step),
		Base:           float32(e.Base + e.Bias),
		Room:           1 + roomSlack,
		Spread:         float32(e.Spread),
	}
	if e.Orthogonal {
		s.sieve.Narrowing = 1
	}
	s.sieve.Sift(kept, rows)
}

// candidate returns the estimated and the least possible score of row i of the estimates.
func (e *Estimator) candidate(row uint32, rows *simd.Estimates, i int) topk.Candidate {
	along, norm, scale := float64(rows.Alongs[i]), float64(rows.Norms[i]), float64(rows.Scales[i])
	estimate := scale * (e.Step*float64(rows.Sums[i]) + e.Base)
	spread, room := e.Spread*float64(rows.Errors[i]), 1+roomSlack-along*along
	most := estimate + scale*e.Bias
	switch widened := 1 + spread*spread; {
	case !e.Orthogonal || most <= -spread*math.Sqrt(room):
		most += spread * math.Sqrt(room)
	case most*most < room || most < 0: // the largest v with v - spread*sqrt(room - v²) <= most
		most = (most + spread*math.Sqrt(room*widened-most*most)) / widened
	}
	return topk.Candidate{
		Row:      row,
		Estimate: e.score(e.Along*along+e.Unit*estimate, norm, 0),
		Least:    e.score(e.Along*along+e.Unit*most+e.Slack, norm, e.NormSlack+1e-6),
	}
}

// score returns the score of a row whose unit vector has that dot product with the query.
func (e *Estimator) score(dot, norm, normSlack float64) float64 {
	q := e.Query
	switch q.Metric {
	case Cosine:
		return 1 - dot/q.Norm() + 0*norm // a norm of NaN says that nothing is known
	case Dot:
		return -dot * norm
	}
	squared := (norm*norm+q.squaredNorm)*(1-2*normSlack) - 2*norm*dot
	if q.Metric == L2 {
		return math.Sqrt(max(squared, 0)) * (1 - e.Shortfall)
	}
	return squared
}
