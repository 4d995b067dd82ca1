package plan

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
	"searchd/sql/function/builtin"
)

// Args returns what a function may know of its arguments before execution.
func Args(exprs []Expr) []function.Arg {
	args := make([]function.Arg, len(exprs))
	for i, e := range exprs {
		args[i].Type = e.ResultType()
		if c, ok := e.(*Const); ok {
			args[i].Const = c.Value
		}
	}
	return args
}

// Cast returns e converted to a type.
func Cast(e Expr, to *types.Type) (Expr, error) {
	if e.ResultType().Equal(to) {
		return e, nil
	}
	cast, err := function.Cast(e.ResultType(), to)
	if err != nil {
		return nil, err
	}
	return &Call{cast, []Expr{e}}, nil
}

// Conjuncts returns the conditions that e joins with AND, in order; none if e is nil.
func Conjuncts(e Expr) []Expr { return operands("and", e) }

// Disjuncts returns the conditions that e joins with OR, in order.
func Disjuncts(e Expr) []Expr { return operands("or", e) }

func operands(name string, e Expr) (all []Expr) {
	if e == nil {
		return nil
	}
	call, ok := e.(*Call)
	if !ok || call.Function.Name != name {
		return []Expr{e}
	}
	for _, arg := range call.Args {
		all = append(all, operands(name, arg)...)
	}
	return all
}

// And joins conditions in order. It returns nil for none.
func And(conjuncts []Expr) (Expr, error) { return connect("and", conjuncts) }

// Or joins conditions in order. It returns nil for none.
func Or(disjuncts []Expr) (Expr, error) { return connect("or", disjuncts) }

func connect(name string, conditions []Expr) (Expr, error) {
	switch len(conditions) {
	case 0:
		return nil, nil
	case 1:
		return conditions[0], nil
	}
	return Apply(name, conditions...)
}

// Apply calls a built-in function, which must exist.
func Apply(name string, args ...Expr) (Expr, error) {
	scalar, _ := builtin.Registry().Lookup(name)
	bound, err := scalar.Resolve(Args(args))
	if err != nil {
		return nil, err
	}
	return &Call{bound, args}, nil
}

// Pass returns the assignment that passes a column through.
func Pass(c Column) Assignment { return Assignment{c, &Ref{c}} }

// Passes reports whether a only passes a column through.
func (a *Assignment) Passes() bool {
	ref, ok := a.Expr.(*Ref)
	return ok && ref.ID == a.ID
}

// Yield returns the column in which p yields e, adding it if need be.
func (p *Project) Yield(q *Query, name string, e Expr) Column {
	if i := slices.IndexFunc(p.Assignments, func(a Assignment) bool { return a.Expr == e }); i >= 0 {
		return p.Assignments[i].Column
	}
	ref, ok := e.(*Ref)
	if !ok {
		p.Assignments = append(p.Assignments, Assignment{q.NewColumn(name, e.ResultType()), e})
		return p.Assignments[len(p.Assignments)-1].Column
	}
	if !slices.ContainsFunc(p.Assignments, func(a Assignment) bool { return a.ID == ref.ID }) {
		p.Assignments = append(p.Assignments, Assignment{ref.Column, e})
	}
	return ref.Column
}

// NewSource returns a source of one block.
func NewSource(name string, columns []Column, block column.Block) *Source {
	return &Source{Name: name, Columns: columns, Block: block}
}
