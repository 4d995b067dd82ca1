package binder

import (
	"slices"

	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
)

// lambdaOf returns the lambda that e is or names, or nil.
func (s *scope) lambdaOf(e ast.Expr) *ast.Lambda {
	e, _ = ast.Unalias(e)
	if id, ok := e.(*ast.Ident); ok && len(id.Parts) == 1 {
		a := s.top.aliases[id.Parts[0]]
		if a == nil {
			a, _ = s.inherited(id.Parts[0])
		}
		if a != nil {
			e = a.expr
		}
	}
	lambda, _ := e.(*ast.Lambda)
	return lambda
}

// mapped binds the arguments of f(lambda, arrays...) as the array of the lambda's values and the first array.
func (s *scope) mapped(c *ast.Call) ([]plan.Expr, error) {
	var lambda *ast.Lambda
	if len(c.Args) > 1 {
		lambda = s.lambdaOf(c.Args[0])
	}
	if lambda == nil {
		return nil, errcode.BadArguments.Errorf("function %s takes a lambda and then arrays, as in %[1]s(x -> x > 1, [1, 2])", c.Name)
	}
	arrays, err := s.args(c.Args[1:])
	if err != nil {
		return nil, err
	}
	if len(arrays) != len(lambda.Params) {
		return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("function %s: the lambda has %d parameters for %d arrays",
			c.Name, len(lambda.Params), len(arrays))
	}
	for _, array := range arrays {
		if t := array.ResultType(); t.Kind != types.KindArray {
			return nil, errcode.IllegalTypeOfArgument.Errorf("function %s: a lambda runs over arrays, not %s", c.Name, t)
		}
	}
	// Its parameters are new columns at each binding, so only its text shows a lambda to be a repeat.
	elements := s.elements
	sig := signature{form: lambdaForm, text: ast.Format(lambda), frame: s.frame, operands: arrays}
	mapped, err := s.once(sig, func() (plan.Expr, error) { return s.bindLambda(lambda, arrays) })
	if err == nil && s.elements == elements {
		err = s.countUses(mapped, 1)
	}
	if err == nil && c.Name != "arrayMap" {
		err = s.countUses(arrays[0], 1)
	}
	return []plan.Expr{mapped, arrays[0]}, err
}

func (s *scope) bindLambda(lambda *ast.Lambda, arrays []plan.Expr) (plan.Expr, error) {
	mapped, inner := &plan.Map{Arrays: arrays}, &frame{outer: s.frame}
	for i, name := range lambda.Params {
		if slices.Contains(lambda.Params[:i], name) {
			return nil, errcode.BadArguments.Errorf("the lambda has two parameters named %s", name)
		}
		param := s.query.NewColumn(name, arrays[i].ResultType().Elem)
		mapped.Params, inner.params = append(mapped.Params, param), append(inner.params, plan.Ref{Column: param})
	}
	s.frame = inner
	err := s.declareAliases(lambda.Body)
	if err == nil {
		mapped.Body, err = s.expr(lambda.Body)
	}
	if s.frame = inner.outer; err != nil {
		return nil, err
	}
	return s.fold(mapped)
}

// readsParameter reports whether e depends on a parameter of an enclosing lambda.
func (s *scope) readsParameter(e plan.Expr) (found bool) {
	for f := s.frame; f != &s.top; f = f.outer {
		plan.EachRef(e, func(r *plan.Ref) {
			found = found || slices.ContainsFunc(f.params, func(p plan.Ref) bool { return p.ID == r.ID })
		})
	}
	return found
}
