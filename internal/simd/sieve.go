package simd

import "math"

// Estimates describes rows as a norm times a unit vector. The unit vector has a known component
// along some axis, and the rest of it is estimated from codes.
type Estimates struct {
	Sums   []float32 // what a kernel made of the codes
	Scales []float32 // turns a row's sum into a dot product with the rest
	Errors []float32 // the length of what the codes miss, relative to the rest
	Alongs []float32 // the component along the axis
	Norms  []float32
}

// Sieve tests whether a row's dot product with a query can reach what it needs to:
//
//	need     = Need + NeedPerNorm*norm + NeedPerInverse/norm - Along*along
//	estimate = scale * (Step*sum + Base)
//	room     = Room - along² - Narrowing*max(need, 0)²
//
// The row is dropped if need exceeds estimate by more than Spread*error*sqrt(room). A NaN keeps it.
type Sieve struct {
	Need, NeedPerNorm, NeedPerInverse, Along float32
	Step, Base                               float32
	Room, Narrowing, Spread                  float32
}

// Sift sets bit r of kept[t] if row r of tile t passes.
func (s *Sieve) Sift(kept []uint16, rows *Estimates) {
	last := len(kept)*TileRows - 1
	_, _, _, _, _ = rows.Sums[last], rows.Scales[last], rows.Errors[last], rows.Alongs[last], rows.Norms[last]
	active.sift(kept, rows, s)
}

func siftGeneric(kept []uint16, rows *Estimates, s *Sieve) {
	clear(kept)
	for row := range len(kept) * TileRows {
		norm, along := rows.Norms[row], rows.Alongs[row]
		need := s.Need + s.NeedPerNorm*norm + s.NeedPerInverse/norm - s.Along*along
		gap := need - rows.Scales[row]*(s.Step*rows.Sums[row]+s.Base)
		reach, spread := max(need, 0), s.Spread*rows.Errors[row]
		room := s.Room - along*along - s.Narrowing*reach*reach
		if dropped := gap > 0 && gap*gap > spread*spread*room; !dropped {
			kept[row/TileRows] |= 1 << (row % TileRows)
		}
	}
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
