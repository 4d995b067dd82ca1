package textindex

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"

	"searchd/internal/bitmap"
	"searchd/internal/blob"
	"searchd/internal/packed"
	"searchd/textindex/query"
)

// slack covers the rounding of bounds, which add in another order than scores do.
const slack = 1 - 1e-9

// Search offers top those of the part's allowed matching rows that may be among the best.
//
// It is MAXSCORE, a clause at a time. The clause that can add the most goes first, over the whole
// part, which lifts the floor early; the next is read only if the clauses left could reach the
// floor without the first, and so on. If there are Must clauses, the rarest is the only one read.
func (r *Reader) Search(ctx context.Context, scorer *query.Scorer, allowed bitmap.Bitmap, part int32, top *Top) error {
	return r.search(ctx, func(s *searcher) error {
		k := &s.ranker
		if possible, err := k.prepare(s, scorer); !possible {
			return err
		}
		p := &k.pass
		p.ranker, p.allowed, p.part, p.top = k, allowed, part, top
		// A cost shrinks by no more than the norm has since the index was built.
		p.costScale = min(1, float64(k.norm/s.lengths.norm))
		requires := p.order()
		if !requires && len(p.ordered) > prunedClauses {
			return p.rankEveryRow()
		}
		for i := range p.ordered {
			p.run(i)
			if err := s.cancelled(); err != nil || requires {
				return err
			}
		}
		return nil
	})
}

// pass ranks the rows of one clause, the lead, that no earlier clause has.
type pass struct {
	*ranker
	allowed   bitmap.Bitmap
	part      int32
	top       *Top
	costScale float64
	ordered   []*operand // the clauses that score

	lead           *operand
	earlier, later []*operand
	rest           float64 // the sum of the later ceilings
	required       []*list // besides the lead's first

	pending  [2 * blockRows]uint32
	ceilings [blockRows]float64
	hits     []Hit
}

// bound returns the most that a clause adds to the rows of a block of its first list.
func (p *pass) bound(o *operand, cost float32) float64 {
	if o.sloppy != nil { // it may occur more often than its rarest token
		return o.weight
	}
	return o.weight / (1 + float64(cost)*p.costScale)
}

// leastCost compares costs as integers, which they may be since none is negative.
func leastCost(costs []float32) float32 {
	return math.Float32frombits(slices.Min(blob.Cast[uint32](costs)))
}

// order sorts the clauses, and reports whether the first is a Must.
func (p *pass) order() (requires bool) {
	p.ordered = p.ordered[:0]
	for _, o := range p.clauses {
		if o.role != query.MustNot {
			o.ceiling = p.bound(o, leastCost(o.lead().costs))
			p.ordered = append(p.ordered, o)
		}
	}
	slices.SortFunc(p.ordered, func(a, b *operand) int { return cmp.Compare(b.ceiling, a.ceiling) })
	rarest := -1
	for i, o := range p.ordered {
		if o.role == query.Must && (rarest < 0 || o.lead().count < p.ordered[rarest].lead().count) {
			rarest = i
		}
	}
	if rarest > 0 {
		lead := p.ordered[rarest]
		copy(p.ordered[1:], p.ordered[:rarest])
		p.ordered[0] = lead
	}
	return rarest >= 0
}

func (p *pass) floor() float64 { return p.top.Floor() * slack }

func (p *pass) run(lead int) {
	p.earlier, p.lead, p.later = p.ordered[:lead], p.ordered[lead], p.ordered[lead+1:]
	p.rest, p.required = 0, append(p.required[:0], p.lead.lists[1:]...)
	for _, o := range p.later {
		if p.rest, o.block = p.rest+o.ceiling, 0; o.role == query.Must {
			p.required = append(p.required, o.lists...)
		}
	}
	pending := p.pending[:0]
	for block, cost := range p.lead.lead().costs {
		need := p.floor() - p.rest
		if need > p.lead.ceiling {
			break
		}
		bound := p.bound(p.lead, cost)
		if need <= bound && p.floor() > 0 {
			need += p.shortfall(block)
		}
		if need > bound {
			continue
		}
		rows := p.promising(pending[len(pending):], block, need)
		rows = p.intersect(keepMembers(rows, p.allowed), p.required)
		if pending = pending[:len(pending)+len(rows)]; len(pending) >= blockRows/4 {
			p.rank(pending[:min(len(pending), blockRows)])
			p.rank(pending[min(len(pending), blockRows):])
			pending = pending[:0]
		}
	}
	p.rank(pending)
}

// shortfall returns how far the later clauses must stay below their ceilings within one of the
// lead's blocks. A list that spans it with many blocks would come too near to be worth reading.
func (p *pass) shortfall(block int) (sum float64) {
	lead := p.lead.lead()
	for _, o := range p.later {
		l := o.lead()
		if l.count > 16*lead.count {
			continue
		}
		for block > 0 && o.block < len(l.lasts)-1 && l.lasts[o.block] <= lead.lasts[block-1] {
			o.block++
		}
		first := o.block
		for o.block < len(l.lasts)-1 && l.lasts[o.block] < lead.lasts[block] {
			o.block++
		}
		sum += o.ceiling - p.bound(o, leastCost(l.costs[first:o.block+1]))
	}
	return sum
}

// promising appends the rows of one of the lead's blocks to which it may add need.
func (p *pass) promising(dst []uint32, block int, need float64) []uint32 {
	l := p.lead.lead()
	rows := l.decode(block)
	// A row of the mean length gets 0.45 of the weight from one occurrence. If that is enough, the
	// other lists will drop more rows for less.
	if need <= 0 || p.lead.sloppy != nil || need < 0.45*p.lead.weight && len(p.required) > 0 {
		return append(dst, rows...)
	}
	// Solving the score for the length leaves a line in the frequency. The margin covers float32's rounding.
	const margin = 1 + 1e-5
	slope := (p.lead.weight/need - 1) / float64(p.norm) * margin
	start := slope - p.norm.Damping(0)/float64(p.norm)/margin
	l.extras(block, &p.frequency)
	p.lengths.of(rows, p.places[:])
	for half, kept := range packed.Below(&p.places, &p.frequency, float32(slope), float32(start)) {
		for kept &= ^uint64(0) >> max(64*(half+1)-len(rows), 0); kept != 0; kept &= kept - 1 {
			dst = append(dst, rows[64*half+bits.TrailingZeros64(kept)])
		}
	}
	return dst
}

// rank offers the best of at most a block of the lead's rows.
func (p *pass) rank(rows []uint32) {
	if floor := p.floor(); floor > 0 && len(p.later) > 0 && len(rows) > 0 {
		rows = p.prune(rows, floor)
	}
	for _, o := range p.earlier {
		p.frequencies(o, rows, p.frequency[:], false)
		n := 0
		for i, row := range rows {
			rows[n] = row
			n += one(p.frequency[i] == 0)
		}
		rows = rows[:n]
	}
	if p.lead.role == query.Should && p.lead.kind == query.Phrase && len(p.ordered) > 1 {
		rows = append(rows[:0], slices.Compact(p.occurrences(p.lead, rows))...) // the others belong to a later pass
	}
	if len(rows) == 0 {
		return
	}
	p.hits = p.hits[:0]
	floor := p.top.Floor()
	for i, score := range p.score(rows, true) {
		if score >= floor && score > 0 {
			p.hits = append(p.hits, Hit{p.part, rows[i], score})
		}
	}
	if len(p.hits) > 0 {
		p.top.Add(p.hits...)
	}
}

// prune drops the rows that cannot reach the floor. Each row starts with the later clauses'
// ceilings, and these give way to what they really add: the cheapest news first.
func (p *pass) prune(rows []uint32, floor float64) []uint32 {
	ceilings, damping, frequency := &p.ceilings, &p.damping, &p.frequency
	p.dampings(rows)
	p.frequencies(p.lead, rows, frequency[:], true)
	for i := range rows {
		ceilings[i] = p.rest + query.Score(p.lead.weight, frequency[i], damping[i])
	}
	for _, o := range p.later {
		if members := o.lead().members; members != nil && o.role == query.Should {
			loss := [2]float64{o.ceiling, 0}
			for i, row := range rows {
				ceilings[i] -= loss[members[row/64]>>(row%64)&1]
			}
		}
	}
	for _, o := range p.later {
		if rows = p.keepAbove(rows, floor); len(rows) == 0 {
			return rows
		}
		p.frequencies(o, rows, frequency[:], o.role == query.Must)
		held, members := [2]float64{0, o.ceiling}, o.lead().members
		for i, row := range rows {
			present := uint64(1)
			if members != nil {
				present = members[row/64] >> (row % 64) & 1
			}
			ceilings[i] += query.Score(o.weight, frequency[i], damping[i]) - held[present&1]
		}
	}
	return p.keepAbove(rows, floor)
}

func (p *pass) keepAbove(rows []uint32, floor float64) []uint32 {
	n := 0
	for i, ceiling := range p.ceilings[:len(rows)] {
		at := uint(n) % packed.BlockSize
		rows[n], p.ceilings[at], p.damping[at] = rows[i], ceiling, p.damping[i]
		n += one(ceiling >= floor)
	}
	return rows[:n]
}
