// Package eval computes expressions over blocks of rows.
//
// Expressions compile to a graph in which each is one node, however often it is used. A frame holds
// the nodes' values for one set of rows. A branch that can fail is computed in a frame of only the
// rows that take it, and a lambda in frames whose rows are the elements of its arrays.
package eval

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/plan"
)

// Program is a list of compiled expressions. It is safe for concurrent use.
type Program struct {
	results []*node
	inputs  int // the first slots of a frame hold the input
	slots   int
	grows   bool
}

// node is a compiled expression. One that reads a column or a parameter has no compute.
type node struct {
	slot     int
	result   *types.Type // of a call or a lambda
	compute  func(*frame) (column.Column, error)
	args     []*node
	params   []*node // the parameters of enclosing lambdas that it reads
	canFail  bool
	volatile bool
}

// Compile prepares exprs for blocks that hold the input columns.
func Compile(exprs []plan.Expr, input []plan.Column) (*Program, error) {
	c := compiler{Program: &Program{inputs: len(input), slots: len(input)}, input: input}
	var err error
	if c.results, err = c.compileAll(exprs); err != nil {
		return nil, err
	}
	return c.Program, nil
}

// Grows reports whether the program makes strings or arrays, so that a row may take any amount of memory.
func (p *Program) Grows() bool { return p.grows }

// CanFail reports whether some values of the input are an error.
func (p *Program) CanFail() bool {
	return slices.ContainsFunc(p.results, func(n *node) bool { return n.canFail })
}

// Run returns the value of each expression.
func (p *Program) Run(block column.Block) ([]column.Column, error) { return p.RunWatched(block, nil) }

// Watch is told the size in bytes of each column that a run makes. Its error ends the run.
type Watch func(bytes int) error

// RunWatched is Run under a watch, which may be nil.
func (p *Program) RunWatched(block column.Block, watch Watch) ([]column.Column, error) {
	f := frame{values: make([]column.Column, p.slots), rows: block.Rows, watch: watch}
	copy(f.values[:p.inputs], block.Columns)
	return f.getAll(p.results)
}

type compiler struct {
	*Program
	input  []plan.Column
	params map[plan.ID]*node
	shared map[plan.Expr]*node
}

func (c *compiler) compileAll(exprs []plan.Expr) (nodes []*node, err error) {
	nodes = make([]*node, len(exprs))
	for i, e := range exprs {
		if nodes[i], err = c.compile(e); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func (c *compiler) compile(e plan.Expr) (n *node, err error) {
	if n, ok := c.shared[e]; ok {
		return n, nil
	}
	switch e := e.(type) {
	case *plan.Ref:
		return c.reference(e)
	case *plan.Const:
		n = c.newNode(nil)
		n.compute = func(f *frame) (column.Column, error) { return column.Constant(e.Value, f.rows), nil }
		return n, nil
	case *plan.Call:
		n, err = c.call(e)
	case *plan.Map:
		n, err = c.lambda(e)
	default:
		err = errcode.LogicalError.Errorf("cannot evaluate a %T", e)
	}
	if err != nil {
		return nil, err
	}
	if c.shared == nil {
		c.shared = map[plan.Expr]*node{}
	}
	c.shared[e], n.result = n, e.ResultType()
	c.grows = c.grows || n.result.NotNull().Width() == 0
	return n, nil
}

func (c *compiler) reference(ref *plan.Ref) (*node, error) {
	if param, ok := c.params[ref.ID]; ok {
		return param, nil
	}
	slot := plan.Position(c.input, ref.ID)
	if slot < 0 {
		return nil, errcode.LogicalError.Errorf("column %q (#%d) is not in the expression's input", ref.Name, ref.ID)
	}
	return &node{slot: slot}, nil
}

func (c *compiler) call(call *plan.Call) (*node, error) {
	args, err := c.compileAll(call.Args)
	if err != nil {
		return nil, err
	}
	n, function := c.newNode(args), call.Function
	arguments := (*frame).getAll
	if lazy := shortCircuit(function.Name); lazy != nil && n.canFail {
		arguments = lazy
	}
	n.canFail, n.volatile = n.canFail || function.CanFail, n.volatile || function.Volatile
	n.compute = func(f *frame) (column.Column, error) {
		values, err := arguments(f, args)
		if err != nil {
			return nil, err
		}
		return function.Eval(values, f.rows)
	}
	return n, nil
}

// newNode returns a node with a slot of its own, which inherits the traits of its arguments.
func (c *compiler) newNode(args []*node) *node {
	n := &node{slot: c.slots, args: args}
	c.slots++
	for _, arg := range args {
		n.canFail, n.volatile = n.canFail || arg.canFail, n.volatile || arg.volatile
		for _, param := range arg.params {
			if !slices.Contains(n.params, param) {
				n.params = append(n.params, param)
			}
		}
	}
	return n
}
