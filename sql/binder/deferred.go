package binder

import (
	"cmp"
	"slices"

	"searchd/internal/errcode"
	"searchd/sql/plan"
)

// deferred is a part of an expression that takes a step of the plan: arrayJoin, a window function or a
// correlated subquery. Expressions read its results by Ref, and it is placed when one first needs them.
type deferred struct {
	what    string // for messages
	results []plan.Column
	inputs  []plan.Expr
	anyType int // how many of the first inputs may change their type without changing the results'
	// place adds the step to input, over which inputs can be computed.
	place  func(input plan.Node) (plan.Node, error)
	placed bool

	aggregate, window string // a function of each kind that the results depend on, or ""
}

// postpone registers d, or the inputs and results that it has gained.
func (s *scope) postpone(d *deferred) error {
	for _, input := range d.inputs {
		if s.readsParameter(input) {
			return errcode.BadArguments.Errorf("%s cannot read a lambda's parameter", d.what)
		}
		d.aggregate, d.window = cmp.Or(d.aggregate, s.findAggregate(input)), cmp.Or(d.window, s.findWindow(input))
	}
	if s.deferredOf == nil {
		s.deferredOf = map[plan.ID]*deferred{}
	}
	for _, result := range d.results {
		s.deferredOf[result.ID] = d
	}
	if !slices.Contains(s.deferred, d) {
		s.deferred = append(s.deferred, d)
	}
	if len(s.deferred) > maxJoins {
		return errcode.LimitExceeded.Errorf("a SELECT may have at most %d windows, arrayJoins and correlated subqueries", maxJoins)
	}
	return nil
}

// needs returns the steps that exprs read and that are not placed yet.
func (s *scope) needs(exprs ...plan.Expr) (steps []*deferred) {
	if len(s.deferred) == 0 {
		return nil
	}
	for _, e := range exprs {
		plan.EachRef(e, func(r *plan.Ref) {
			if d := s.deferredOf[r.ID]; d != nil && !d.placed && !slices.Contains(steps, d) {
				steps = append(steps, d)
			}
		})
	}
	return steps
}

// provide adds to node the steps without which exprs cannot be computed.
func (s *scope) provide(node plan.Node, exprs ...plan.Expr) (plan.Node, error) {
	return s.placeEach(node, s.needs(exprs...))
}

func (s *scope) placeEach(node plan.Node, steps []*deferred) (_ plan.Node, err error) {
	for _, d := range steps {
		if d.placed {
			continue
		}
		d.placed = true
		if node, err = s.provide(node, d.inputs...); err == nil {
			node, err = d.place(node)
		}
		if err != nil {
			return nil, err
		}
	}
	return node, nil
}

// refuseDeferred fails if e needs a step where there is no room for one.
func (s *scope) refuseDeferred(e plan.Expr, place string) error {
	if steps := s.needs(e); len(steps) > 0 {
		return errcode.NotImplemented.Errorf("%s is not supported in %s", steps[0].what, place)
	}
	return nil
}

// findWindow returns the name of a window function that e depends on, or "".
func (s *scope) findWindow(e plan.Expr) (name string) {
	if len(s.deferred) > 0 {
		plan.Contains(e, func(e plan.Expr) bool {
			if ref, ok := e.(*plan.Ref); ok && s.deferredOf[ref.ID] != nil {
				name = s.deferredOf[ref.ID].window
			}
			return name != ""
		})
	}
	return name
}

// extend returns a step that passes the columns of input through, to which more can be added.
func extend(input plan.Node) *plan.Project {
	project := &plan.Project{Input: input}
	for _, c := range input.Outputs() {
		project.Assignments = append(project.Assignments, plan.Pass(c))
	}
	return project
}

// yieldEach makes project yield exprs, and returns their columns.
func (s *scope) yieldEach(project *plan.Project, exprs []plan.Expr) []plan.ID {
	ids := make([]plan.ID, len(exprs))
	for i, e := range exprs {
		ids[i] = project.Yield(s.query, "", e).ID
	}
	return ids
}
