package simd

import "unsafe"

// Factors end each record, so that a row's estimate costs no further cache miss.
type Factors struct{ Scale, Error, Along, Norm float32 }

// FactorBytes is the size of Factors.
const FactorBytes = 16

// FactorsBefore returns the factors of the record that ends at that offset.
func FactorsBefore(records []byte, end int) *Factors {
	return (*Factors)(unsafe.Pointer((*[FactorBytes]byte)(records[end-FactorBytes:])))
}

// Ranking estimates distances from records of 4-bit codes. With sum as NibbleDots gives it,
//
//	dot      = Along*along + scale*(Step*sum + Base)
//	distance = Offset + PerDot*dot + norm*(PerDotAndNorm*dot + PerSquaredNorm*norm)
type Ranking struct {
	Step, Base, Along                             float32
	Offset, PerDot, PerDotAndNorm, PerSquaredNorm float32

	records []byte
	query   []int8
	pitch   int
	lastRow uint32
}

// RankRows is the most rows that are ranked in one call.
const RankRows = 64

// NewRanking returns the ranking of at least one record by a query that is laid out as for NibbleDots.
func NewRanking(records []byte, rows, pitch int, query []int8) Ranking {
	span := len(query) / 2
	_, _, _ = records[(rows-1)*pitch+max(span, pitch)-1], records[pitch-FactorBytes], query[span+(span-1)|(LineBytes-1)]
	return Ranking{records: records, query: query, pitch: pitch, lastRow: uint32(rows - 1)}
}

type rankKernel func(r *Ranking, distances *[RankRows]float32, rows, ahead []uint32, cutoff float32) uint64

// Rank sets the distance of each of the rows, and bit i of near if that of rows[i] is below cutoff. It may write
// the other distances too. A row past the last counts as the last. The records of ahead are brought into the cache.
func (r *Ranking) Rank(distances *[RankRows]float32, rows, ahead []uint32, cutoff float32) (near uint64) {
	_ = distances[:len(rows)]
	return active.rank(r, distances, rows, ahead, cutoff) & (1<<len(rows) - 1)
}

// rankAfter returns the rankKernel that goes on from a kernel's sums.
func rankAfter(nibbleDots recordKernel) rankKernel {
	return func(r *Ranking, distances *[RankRows]float32, rows, ahead []uint32, cutoff float32) (near uint64) {
		known := (*[RankRows]uint32)(unsafe.Pointer(distances)) // each is read before its sum replaces it
		for i, row := range rows {
			known[i] = min(row, r.lastRow)
		}
		nibbleDots(distances[:len(rows)], r.records, r.pitch, known[:len(rows)], ahead, r.query)
		for i, row := range rows {
			f := FactorsBefore(r.records, int(min(row, r.lastRow)+1)*r.pitch)
			dot := r.Along*f.Along + f.Scale*(r.Step*distances[i]+r.Base)
			distances[i] = r.Offset + r.PerDot*dot + f.Norm*(r.PerDotAndNorm*dot+r.PerSquaredNorm*f.Norm)
			if distances[i] < cutoff {
				near |= 1 << i
			}
		}
		return near
	}
}
