package optimizer

import (
	"math/bits"
	"slices"

	"searchd/sql/plan"
)

// relationSet has a bit for each of some relations of a joinGraph.
type relationSet uint64

const maxRelations = 64

func (s relationSet) covers(other relationSet) bool { return s&other == other }

func (s relationSet) first() int { return bits.TrailingZeros64(uint64(s)) }

func (s relationSet) count() int { return bits.OnesCount64(uint64(s)) }

// joinGraph is some joins that may run in any order, taken apart.
type joinGraph struct {
	*estimator
	relations  []relation
	owners     map[plan.ID]relationSet
	classes    [][]plan.ID // of columns that keys make equal
	conditions []joinCondition
	crossed    bool // the written order pairs some rows blindly
}

// relation is an input of the joins.
type relation struct {
	node       plan.Node
	neighbours relationSet // that share a class with it
	// outer, if set, is a left join of which this is the right side. It may run once needs are joined.
	outer *plan.Join
	needs relationSet
}

// joinCondition is one that is no key.
type joinCondition struct {
	plan.Expr
	reads relationSet
}

// canMove reports whether a join gives the same rows before or after the inner joins around it. pinned
// has the columns that those read, which must not be padded ones.
func canMove(n plan.Node, pinned idSet) bool {
	switch n := n.(type) {
	case *plan.Project:
		pinned = slices.Clone(pinned)
		for _, a := range n.Assignments {
			if _, ok := onlyColumn(a.Expr); !ok || plan.CanFail(a.Expr) || plan.IsVolatile(a.Expr) {
				return false
			}
		}
		pinComputed(n, &pinned)
		return canMove(n.Input, pinned)
	case *plan.Join:
		if plan.CanFail(n.Condition) || plan.IsVolatile(n.Condition) || len(n.Alternatives) > 0 || plan.HasTotals(n) {
			return false
		}
		return isInner(n) && len(n.NullSafe) == 0 || n.Kind == plan.LeftJoin && len(n.LeftKeys) > 0 &&
			!slices.ContainsFunc(n.Right.Outputs(), func(c plan.Column) bool { return pinned.has(c.ID) })
	}
	return false
}

func pinComputed(project *plan.Project, pinned *idSet) {
	for _, a := range project.Assignments {
		if !a.Passes() {
			pinned.addRefs(a.Expr)
		}
	}
}

// add takes apart the joins at a place, and returns their written order. It leaves them as they are,
// but for calling visit on the place of each relation. room is how many relations it may add.
func (g *joinGraph) add(place *plan.Node, pinned idSet, room int, visit func(*plan.Node)) *joinTree {
	if room < 2 || !canMove(*place, pinned) {
		visit(place)
		return g.addRelation(relation{node: *place})
	}
	pinned = slices.Clone(pinned)
	if project, ok := (*place).(*plan.Project); ok {
		pinComputed(project, &pinned)
		written := g.add(&project.Input, pinned, room, visit)
		g.computeEarly(project)
		return written
	}
	join := (*place).(*plan.Join)
	if !isInner(join) {
		left := g.add(&join.Left, pinned, room-1, visit)
		visit(&join.Right)
		var needs relationSet
		eachRead(join, func(e plan.Expr) { needs |= g.readBy(e) }, func(id plan.ID) { needs |= g.owners[id] })
		return &joinTree{left: left, right: g.addRelation(relation{node: join.Right, outer: join, needs: needs & left.all()})}
	}
	pinned.addReads(join)
	left := g.add(&join.Left, pinned, room-1, visit)
	right := g.add(&join.Right, pinned, room-left.all().count(), visit)
	for i, id := range join.LeftKeys {
		g.equate(id, join.RightKeys[i])
	}
	for _, e := range plan.Conjuncts(join.Condition) {
		g.conditions = append(g.conditions, joinCondition{e, g.readBy(e)})
	}
	g.crossed = g.crossed || len(join.LeftKeys) == 0
	return &joinTree{left: left, right: right}
}

func (g *joinGraph) addRelation(r relation) *joinTree {
	own := relationSet(1) << len(g.relations)
	g.relations = append(g.relations, r)
	for _, c := range r.node.Outputs() {
		g.owners[c.ID] = own
	}
	return &joinTree{set: own}
}

// computeEarly has each relation compute what a projection between joins makes of its columns.
func (g *joinGraph) computeEarly(project *plan.Project) {
	for _, a := range project.Assignments {
		if !a.Passes() {
			g.owners[a.ID] = g.readBy(a.Expr)
			r := &g.relations[g.owners[a.ID].first()]
			extended := passing(r.node, r.node.Outputs())
			extended.Assignments, r.node = append(extended.Assignments, a), extended
		}
	}
}

func (g *joinGraph) readBy(e plan.Expr) (set relationSet) {
	plan.EachRef(e, func(r *plan.Ref) { set |= g.owners[r.ID] })
	return set
}

// equate puts two columns in one class.
func (g *joinGraph) equate(a, b plan.ID) {
	merged := []plan.ID{a, b}
	g.classes = slices.DeleteFunc(g.classes, func(class []plan.ID) bool {
		overlaps := slices.Contains(class, a) || slices.Contains(class, b)
		if overlaps {
			merged = append(merged, class...)
		}
		return overlaps
	})
	slices.Sort(merged)
	merged = slices.Compact(merged)
	g.classes = append(g.classes, merged)
	owners := g.ownersOf(merged)
	for _, id := range merged {
		g.relations[g.owners[id].first()].neighbours |= owners
	}
}

func (g *joinGraph) ownersOf(ids []plan.ID) (set relationSet) {
	for _, id := range ids {
		set |= g.owners[id]
	}
	return set
}

// keysBetween returns the keys that make each class equal across two sets of relations.
func (g *joinGraph) keysBetween(left, right relationSet) (keys plan.JoinKeys) {
	var shared [][]plan.ID
	var weights [maxRelations]int
	for _, class := range g.classes {
		if owners := g.ownersOf(class); owners&left != 0 && owners&right != 0 {
			shared = append(shared, class)
			for _, id := range class {
				weights[g.owners[id].first()]++
			}
		}
	}
	within := func(class []plan.ID, set relationSet) []plan.ID {
		members := slices.DeleteFunc(slices.Clone(class), func(id plan.ID) bool { return g.owners[id]&set == 0 })
		if g.ownersOf(members).count() == 1 {
			return members
		}
		// An earlier join has made them equal. Keys from one table are the easier to estimate.
		return []plan.ID{slices.MaxFunc(members, func(a, b plan.ID) int { return weights[g.owners[a].first()] - weights[g.owners[b].first()] })}
	}
	for _, class := range shared {
		a, b := within(class, left), within(class, right)
		for _, id := range a {
			keys.LeftKeys, keys.RightKeys = append(keys.LeftKeys, id), append(keys.RightKeys, b[0])
		}
		for _, id := range b[1:] {
			keys.LeftKeys, keys.RightKeys = append(keys.LeftKeys, a[0]), append(keys.RightKeys, id)
		}
	}
	return keys
}

// outerJoinOf returns the relation that a set is, if that is the right side of a left join.
func (g *joinGraph) outerJoinOf(set relationSet) *relation {
	if r := &g.relations[set.first()]; set.count() == 1 && r.outer != nil {
		return r
	}
	return nil
}

// joinOf returns the join of two sets, without its inputs.
func (g *joinGraph) joinOf(left, right relationSet) (*plan.Join, error) {
	if r := g.outerJoinOf(right); r != nil {
		join := *r.outer
		return &join, nil
	}
	var conditions []plan.Expr
	for _, c := range g.conditions {
		// One that reads a single relation, or none, belongs to the first inner join that can test it.
		testedWithin := func(set relationSet) bool { return set.covers(c.reads) && g.innerCount(set) > 1 }
		if (left | right).covers(c.reads) && !testedWithin(left) && !testedWithin(right) {
			conditions = append(conditions, c.Expr)
		}
	}
	condition, err := plan.And(conditions)
	return &plan.Join{JoinKeys: g.keysBetween(left, right), Condition: condition}, err
}

func (g *joinGraph) innerCount(set relationSet) (n int) {
	for ; set != 0; set &= set - 1 {
		if g.relations[set.first()].outer == nil {
			n++
		}
	}
	return n
}

// canJoin reports whether two sets may be the sides of a join, and whether keys would tie them.
func (g *joinGraph) canJoin(left, right relationSet) (allowed, tied bool) {
	if g.outerJoinOf(left) != nil {
		return false, false
	}
	if r := g.outerJoinOf(right); r != nil {
		return left.covers(r.needs), left.covers(r.needs)
	}
	for ; left != 0 && !tied; left &= left - 1 {
		tied = g.relations[left.first()].neighbours&right != 0
	}
	return true, tied
}
