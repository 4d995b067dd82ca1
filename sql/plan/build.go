package plan

import (
	"io"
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
func Conjuncts(e Expr) (conjuncts []Expr) {
	if e == nil {
		return nil
	}
	call, ok := e.(*Call)
	if !ok || call.Function.Name != "and" {
		return []Expr{e}
	}
	for _, arg := range call.Args {
		conjuncts = append(conjuncts, Conjuncts(arg)...)
	}
	return conjuncts
}

// And joins conditions in order. It returns nil for none.
func And(conjuncts []Expr) (Expr, error) {
	switch len(conjuncts) {
	case 0:
		return nil, nil
	case 1:
		return conjuncts[0], nil
	}
	and, _ := builtin.Registry().Lookup("and")
	bound, err := and.Resolve(Args(conjuncts))
	if err != nil {
		return nil, err
	}
	return &Call{bound, conjuncts}, nil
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

// AddConditions makes j pair only the rows that pass conjuncts too. Equalities between its two
// sides become keys, and the rest join Condition.
func (j *Join) AddConditions(q *Query, conjuncts []Expr) (err error) {
	rest := Conjuncts(j.Condition)
	left, right := j.Left.Outputs(), j.Right.Outputs()
	for _, conjunct := range conjuncts {
		a, b, ok := sides(conjunct, left, right)
		exact := false
		// A key is computed for every row, where an earlier condition may have guarded it.
		if ok && (len(rest) == 0 || !CanFail(conjunct)) {
			if exact, err = j.addKey(q, a, b); err != nil {
				return err
			}
		}
		if !exact {
			rest = append(rest, conjunct)
		}
	}
	j.Condition, err = And(rest)
	return err
}

// sides returns the operands of an equality between the two sides of a join, the left one first.
func sides(e Expr, left, right []Column) (a, b Expr, ok bool) {
	call, ok := e.(*Call)
	if !ok || call.Function.Name != "equals" || IsVolatile(e) {
		return nil, nil, false
	}
	if a, b = call.Args[0], call.Args[1]; !ReadsOnly(a, left) {
		a, b = b, a
	}
	return a, b, ReadsOnly(a, left) && ReadsOnly(b, right) && !ReadsOnly(a, nil) && !ReadsOnly(b, nil)
}

// addKey hashes on a = b if it can, and reports whether equal keys prove the equality.
func (j *Join) addKey(q *Query, a, b Expr) (exact bool, err error) {
	t, exact := keyType(a.ResultType(), b.ResultType())
	if t == nil {
		return false, nil
	}
	leftKey, err := keyColumn(q, &j.Left, a, t)
	if err != nil {
		return false, err
	}
	rightKey, err := keyColumn(q, &j.Right, b, t)
	j.LeftKeys, j.RightKeys = append(j.LeftKeys, leftKey), append(j.RightKeys, rightKey)
	return exact, err
}

// keyType returns a type in which equal values of a and b have equal keys, or nil.
func keyType(a, b *types.Type) (_ *types.Type, exact bool) {
	t, err := types.Common(a.Plain(), b.Plain())
	switch {
	case err == nil:
		return t, true
	case a.NotNull().IsInteger() && b.NotNull().IsInteger():
		t = types.UInt64
	case a.NotNull().IsNumber() && b.NotNull().IsNumber():
		t = types.Float64
	default:
		return nil, false
	}
	if a.IsNullable() || b.IsNullable() {
		t = types.Nullable(t)
	}
	return t, false
}

// keyColumn makes one side of a join yield e as a t.
func keyColumn(q *Query, side *Node, e Expr, t *types.Type) (ID, error) {
	e, err := Cast(e, t)
	if err != nil {
		return 0, err
	}
	if ref, ok := e.(*Ref); ok {
		return ref.ID, nil
	}
	project := &Project{Input: *side}
	for _, c := range project.Input.Outputs() {
		project.Assignments = append(project.Assignments, Pass(c))
	}
	*side = project
	return project.Yield(q, "", e).ID, nil
}

// NewSource returns a source of one block.
func NewSource(name string, columns []Column, block column.Block) *Source {
	return &Source{Name: name, Columns: columns, Next: func() (column.Block, error) {
		if block.Rows == 0 {
			return column.Block{}, io.EOF
		}
		first := block
		block = column.Block{}
		return first, nil
	}}
}
