package binder

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/aggregate"
	"searchd/sql/ast"
	"searchd/sql/plan"
	"searchd/sql/window"
)

// windowStep computes the functions that share a partition and an order. Its inputs are the keys of
// the one, those of the other, and then the arguments of each call.
type windowStep struct {
	deferred
	partition int // how many keys it has
	order     []column.SortKey
	calls     []plan.WindowCall // whose Args have their length, but no IDs yet
}

func (s *scope) windowCall(c *ast.Call) (plan.Expr, error) {
	w, err := s.wholeWindow(c.Over, len(s.namedWindows))
	if err != nil {
		return nil, err
	}
	step, err := s.windowStep(w)
	if err != nil {
		return nil, err
	}
	frame, err := s.windowFrame(w.Frame)
	if err == nil {
		err = frame.Check(typesOf(step.inputs[step.partition:step.anyType]))
	}
	if err != nil {
		return nil, err
	}
	bound, params, args, err := s.windowFunction(c)
	if err != nil {
		return nil, err
	}
	sig := signature{form: windowForm, text: fmt.Sprintf("%s %t %d %v %p", bound.Name, c.Distinct, len(params), frame, step), operands: append(params, args...)}
	return s.once(sig, func() (plan.Expr, error) {
		step.inputs = append(step.inputs, args...)
		for _, input := range step.inputs {
			if err := s.refuseWindows(input, "another window function"); err != nil {
				return nil, err
			}
		}
		result := s.query.NewColumn(bound.Name, bound.Type)
		step.window, step.results = bound.Name, append(step.results, result)
		step.calls = append(step.calls, plan.WindowCall{Column: result, Function: bound, Args: make([]plan.ID, len(args)), Frame: frame})
		return &plan.Ref{Column: result}, s.postpone(&step.deferred)
	})
}

func (s *scope) windowFunction(c *ast.Call) (bound *window.Bound, params, args []plan.Expr, err error) {
	name := aggregateName(c)
	if f, ok := window.Lookup(name); ok && !c.Distinct && len(c.Params) == 0 {
		if args, err = s.args(c.Args); err == nil {
			bound, err = f.Resolve(plan.Args(args))
		}
		return bound, nil, args, err
	}
	f, ok := aggregate.Lookup(name)
	if !ok {
		return nil, nil, nil, errcode.UnknownAggregateFunction.Errorf("%s is neither a window function nor an aggregate", name)
	}
	folding, params, args, err := s.resolveAggregate(f, c)
	if err != nil {
		return nil, nil, nil, err
	}
	return window.Aggregate(folding, typesOf(args)), params, args, nil
}

// wholeWindow adds to w what it inherits from one of the first definitions of the WINDOW clause.
func (s *scope) wholeWindow(w *ast.Window, visible int) (*ast.Window, error) {
	if w.Base == "" {
		return w, nil
	}
	i := slices.IndexFunc(s.namedWindows[:visible], func(named ast.NamedWindow) bool { return named.Name == w.Base })
	if i < 0 {
		return nil, errcode.BadArguments.Errorf("the window %s is not defined", w.Base)
	}
	base, err := s.wholeWindow(s.namedWindows[i].Window, i)
	if err != nil {
		return nil, err
	}
	if w.PartitionBy != nil || w.OrderBy != nil && base.OrderBy != nil || base.Frame != nil && (w.Frame != nil || w.OrderBy != nil) {
		return nil, errcode.BadArguments.Errorf("a window that extends %s may only add an order or a frame that it lacks", w.Base)
	}
	return &ast.Window{PartitionBy: base.PartitionBy, OrderBy: slices.Concat(base.OrderBy, w.OrderBy), Frame: cmp.Or(w.Frame, base.Frame)}, nil
}

// windowStep returns the step for the keys of w, making it the first time.
func (s *scope) windowStep(w *ast.Window) (*windowStep, error) {
	keys, err := s.args(w.PartitionBy)
	if err != nil {
		return nil, err
	}
	step := &windowStep{partition: len(keys)}
	for _, order := range w.OrderBy {
		key, err := s.expr(order.Expr)
		if err != nil {
			return nil, err
		}
		keys, step.order = append(keys, key), append(step.order, direction(order))
	}
	for _, known := range s.windows {
		if slices.Equal(known.order, step.order) && slices.Equal(known.inputs[:known.anyType], keys) {
			return known, nil
		}
	}
	step.deferred = deferred{what: "a window function", inputs: keys, anyType: len(keys)}
	step.place = func(input plan.Node) (plan.Node, error) { return s.windowNode(input, step), nil }
	s.windows = append(s.windows, step)
	return step, checkSortable(keys)
}

func (s *scope) windowNode(input plan.Node, step *windowStep) plan.Node {
	project := extend(input)
	ids := s.yieldEach(project, step.inputs)
	node := &plan.Window{Unary: plan.Unary{Input: project}, Partition: ids[:step.partition:step.partition], Calls: step.calls}
	for i, order := range step.order {
		node.Order = append(node.Order, plan.SortKey{ID: ids[step.partition+i], SortKey: order})
	}
	ids = ids[step.anyType:]
	for _, call := range node.Calls {
		ids = ids[copy(call.Args, ids):]
	}
	return node
}

func (s *scope) windowFrame(f *ast.Frame) (frame window.Frame, err error) {
	if f == nil {
		return window.DefaultFrame(), nil
	}
	if f.Start.Side == ast.Following && f.Start.Offset == nil || f.End.Side == ast.Preceding && f.End.Offset == nil {
		return frame, errcode.BadArguments.Errorf("a window frame can neither start at UNBOUNDED FOLLOWING nor end at UNBOUNDED PRECEDING")
	}
	frame.Unit = map[ast.FrameUnit]window.Unit{ast.Range: window.Range, ast.Rows: window.Rows, ast.Groups: window.Groups}[f.Unit]
	if frame.Start, err = s.frameEdge(f.Start); err == nil {
		frame.End, err = s.frameEdge(f.End)
	}
	return frame, err
}

func (s *scope) frameEdge(b ast.FrameBound) (window.Edge, error) {
	if b.Offset == nil {
		return window.Edge{Unbounded: b.Side != ast.CurrentRow}, nil
	}
	c, err := s.constant(b.Offset, "the offset of a window frame")
	if err != nil {
		return window.Edge{}, err
	}
	offset := numberOf(c)
	if !(offset >= 0 && offset < math.MaxInt32) {
		return window.Edge{}, errcode.BadArguments.Errorf("the offset of a window frame must be a number from 0 to %d", math.MaxInt32-1)
	}
	if b.Side == ast.Preceding {
		offset = -offset
	}
	return window.Edge{Offset: offset}, nil
}

// numberOf returns the value of c, or NaN if it is no number.
func numberOf(c *plan.Const) float64 {
	if c.Type.NotNull().IsNumber() {
		if value, err := convert.Column(c.Value, c.Type, types.Float64); err == nil {
			return column.Values[float64](value)[0]
		}
	}
	return math.NaN()
}

func typesOf(exprs []plan.Expr) []*types.Type {
	each := make([]*types.Type, len(exprs))
	for i, e := range exprs {
		each[i] = e.ResultType()
	}
	return each
}
