package optimizer

import "searchd/sql/plan"

// idSet is a set of columns.
type idSet []uint64

func (s idSet) has(id plan.ID) bool { return int(id/64) < len(s) && s[id/64]>>(id%64)&1 == 1 }

func (s *idSet) add(id plan.ID) {
	for int(id/64) >= len(*s) {
		*s = append(*s, 0)
	}
	(*s)[id/64] |= 1 << (id % 64)
}

func (s idSet) remove(id plan.ID) {
	if s.has(id) {
		s[id/64] &^= 1 << (id % 64)
	}
}

func (s *idSet) addRefs(e plan.Expr) { plan.EachRef(e, func(r *plan.Ref) { s.add(r.ID) }) }

func (s *idSet) addReads(n plan.Node) { eachRead(n, s.addRefs, s.add) }
