package optimizer

import (
	"slices"
	"strings"

	"searchd/sql/plan"
)

const (
	// The costs of a row that is held and of one that probes, against one that a join yields.
	buildCost, probeCost = 2, 0.25
	// worthwhileShare is the share of the written plan's cost that another must be under.
	worthwhileShare = 0.9
	// maxExhaustive is the most relations for which every order is tried.
	maxExhaustive = 14
)

// joinTree is an order of joins. A leaf has only its set.
type joinTree struct {
	left, right       *joinTree
	set               relationSet
	rows, width, cost float64
}

func (t *joinTree) all() relationSet {
	if t.set == 0 {
		t.set = t.left.all() | t.right.all()
	}
	return t.set
}

// orderJoins puts each group of joins in the order that looks cheapest.
func orderJoins(q *plan.Query) (err error) {
	if !hasJoin(q) {
		return nil
	}
	e := newEstimator(q)
	var visit func(*plan.Node)
	visit = func(place *plan.Node) {
		if _, ok := (*place).(*plan.Join); !ok || !canMove(*place, nil) || !isLarge(*place) {
			for _, input := range (*place).Inputs() {
				visit(input)
			}
			return
		}
		s := orderSearch{&joinGraph{estimator: e, owners: map[plan.ID]relationSet{}}, map[relationSet]float64{}}
		written := s.add(place, nil, maxRelations, visit)
		if best := s.improve(written, q); best != nil && err == nil {
			*place, err = s.assemble(best)
		}
	}
	visit(&q.Root)
	return err
}

// orderSearch looks for the cheapest tree of a graph.
type orderSearch struct {
	*joinGraph
	sizes map[relationSet]float64 // the first estimate of each, so that all orders agree
}

// orderAlgorithms return nil for a graph that they do not take.
var orderAlgorithms = map[string]func(orderSearch) *joinTree{
	"greedy": orderSearch.greedy, "dpsize": orderSearch.bySize, "dpsub": orderSearch.bySubset, "dphyp": orderSearch.bySubset,
}

// improve returns a better order than the written one, or nil.
func (s orderSearch) improve(written *joinTree, q *plan.Query) (best *joinTree) {
	algorithms := strings.FieldsSeq(strings.ReplaceAll(q.Settings.JoinOrderAlgorithms, ",", " "))
	switch n := len(s.relations); {
	case n < 3:
		return nil
	case n <= q.Settings.JoinOrderLimit:
		for name := range algorithms {
			if best = orderAlgorithms[name](s); best != nil {
				break
			}
		}
	case s.crossed: // a long FROM a, b, c would otherwise never end
		best = s.greedy()
	}
	if best == nil || best.cost >= worthwhileShare*s.priced(written).cost {
		return nil
	}
	return best
}

func (s orderSearch) leaf(i int) *joinTree {
	node := s.relations[i].node
	isCarried := func(id plan.ID) bool {
		return !slices.ContainsFunc(s.classes, func(class []plan.ID) bool { return slices.Contains(class, id) })
	}
	return &joinTree{set: 1 << i, rows: s.rows(node), width: widthOf(node, isCarried)}
}

func (s orderSearch) leaves() (trees []*joinTree) {
	for i := range s.relations {
		trees = append(trees, s.leaf(i))
	}
	return trees
}

func (s orderSearch) priced(t *joinTree) *joinTree {
	if t.left == nil {
		return s.leaf(t.set.first())
	}
	joined := s.join(s.priced(t.left), s.priced(t.right))
	return &joined
}

func (s orderSearch) join(left, right *joinTree) joinTree {
	set := left.set | right.set
	rows, known := s.sizes[set]
	if !known {
		join, _ := s.joinOf(left.set, right.set) // assemble reports the error
		rows = max(s.joinRows(join, left.rows, right.rows), 1)
		s.sizes[set] = rows
	}
	costOf := func(built, probing *joinTree) float64 {
		return buildCost*heldSize(built.rows, built.width) + probeCost*probing.rows
	}
	own := rows + min(costOf(left, right), costOf(right, left))
	return joinTree{left, right, set, rows, left.width + right.width, left.cost + right.cost + own}
}

// sides puts two trees in their written order, which has the right side of a left join last.
func (s orderSearch) sides(a, b *joinTree) (left, right *joinTree) {
	if s.outerJoinOf(a.set) != nil || s.outerJoinOf(b.set) == nil && b.set.first() < a.set.first() {
		return b, a
	}
	return a, b
}

// greedy joins the two trees that yield the fewest rows, until one is left. It pairs rows blindly only
// once no keys remain, and takes any graph.
func (s orderSearch) greedy() *joinTree {
	trees := s.leaves()
	for len(trees) > 1 {
		var best *joinTree
		bestTied := false
		for i, a := range trees {
			for _, b := range trees[i+1:] {
				left, right := s.sides(a, b)
				if allowed, tied := s.canJoin(left.set, right.set); allowed && (tied || !bestTied) {
					if joined := s.join(left, right); best == nil || tied && !bestTied || joined.rows < best.rows {
						best, bestTied = &joined, tied
					}
				}
			}
		}
		trees = append(slices.DeleteFunc(trees, func(t *joinTree) bool { return best.set.covers(t.set) }), best)
	}
	return trees[0]
}

// cheapest holds the best tree so far for each set of relations that keys tie together.
type cheapest []*joinTree

func (s orderSearch) newCheapest() cheapest {
	best := make(cheapest, 1<<len(s.relations))
	for _, leaf := range s.leaves() {
		best[leaf.set] = leaf
	}
	return best
}

// try joins two trees, either of which may be nil, and reports whether their set had none before.
func (s orderSearch) try(best cheapest, a, b *joinTree) (first bool) {
	if a == nil || b == nil {
		return false
	}
	left, right := s.sides(a, b)
	if _, tied := s.canJoin(left.set, right.set); !tied {
		return false
	}
	joined := s.join(left, right)
	if first = best[joined.set] == nil; first {
		best[joined.set] = &joinTree{}
	}
	if first || joined.cost < best[joined.set].cost {
		*best[joined.set] = joined
	}
	return first
}

// bySubset tries every way to split each set in two. It takes graphs that keys hold together.
func (s orderSearch) bySubset() *joinTree {
	if len(s.relations) > maxExhaustive {
		return nil
	}
	best := s.newCheapest()
	for set := range relationSet(len(best)) {
		rest := set & (set - 1) // the first relation stays on one side
		for half := rest; half != 0; half = (half - 1) & rest {
			s.try(best, best[set^half], best[half])
		}
	}
	return best[len(best)-1]
}

// bySize makes the trees of each size from pairs of smaller ones. It takes inner joins that keys hold together.
func (s orderSearch) bySize() *joinTree {
	n := len(s.relations)
	if n > maxExhaustive || s.innerCount(1<<n-1) < n {
		return nil
	}
	best, sets := s.newCheapest(), make([][]relationSet, n+1)
	for i := range n {
		sets[1] = append(sets[1], 1<<i)
	}
	for size := 2; size <= n; size++ {
		for smaller := 1; smaller <= size/2; smaller++ {
			for _, a := range sets[smaller] {
				for _, b := range sets[size-smaller] {
					if a&b == 0 && s.try(best, best[a], best[b]) {
						sets[size] = append(sets[size], a|b)
					}
				}
			}
		}
	}
	return best[len(best)-1]
}

func (s orderSearch) assemble(t *joinTree) (plan.Node, error) {
	if t.left == nil {
		return s.relations[t.set.first()].node, nil
	}
	join, err := s.joinOf(t.left.set, t.right.set)
	if err == nil {
		join.Left, err = s.assemble(t.left)
	}
	if err == nil {
		join.Right, err = s.assemble(t.right)
	}
	return join, err
}
