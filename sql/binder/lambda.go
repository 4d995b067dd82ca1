package binder

import (
	"slices"
	"strconv"

	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/function/builtin"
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

// lambdaArgument returns the first argument of c as a lambda, if it is one or names one or a function.
func (s *scope) lambdaArgument(c *ast.Call) *ast.Lambda {
	if len(c.Args) < 2 {
		return nil
	}
	if lambda := s.lambdaOf(c.Args[0]); lambda != nil {
		return lambda
	}
	if id, ok := c.Args[0].(*ast.Ident); ok && len(id.Parts) == 1 {
		if _, known := builtin.Registry().Lookup(id.Parts[0]); known || s.isUserFunction(id.Parts[0]) {
			if value, err := s.lookup(id.Parts); value == nil && err == nil {
				return lambdaCalling(id.Parts[0], nil, len(c.Args)-1)
			}
		}
	}
	return nil
}

// lambdaCalling returns the lambda that passes its n parameters to a function.
func lambdaCalling(function string, params []ast.Expr, n int) *ast.Lambda {
	call := &ast.Call{Name: function, Params: params}
	lambda := &ast.Lambda{Body: call}
	for i := range n {
		name := "_" + strconv.Itoa(i)
		lambda.Params, call.Args = append(lambda.Params, name), append(call.Args, ast.NewIdent(name))
	}
	return lambda
}

// namedLambda binds a call of something that is no function.
func (s *scope) namedLambda(c *ast.Call) (plan.Expr, error) {
	lambda := s.lambdaOf(ast.NewIdent(c.Name))
	if !c.IsPlain() {
		return nil, unknownFunction(c.Name)
	} else if lambda == nil {
		return s.definedCall(c)
	}
	args, err := s.args(c.Args)
	if err != nil {
		return nil, err
	}
	return s.callLambda(lambda, args)
}

// callLambda binds the body of a lambda whose parameters stand for args.
func (s *scope) callLambda(lambda *ast.Lambda, args []plan.Expr) (plan.Expr, error) {
	if len(args) != len(lambda.Params) {
		return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("the lambda has %d parameters for %d arguments", len(lambda.Params), len(args))
	}
	inner := &frame{outer: s.frame, values: map[string]plan.Expr{}}
	for i, name := range lambda.Params {
		inner.values[name] = args[i]
	}
	return s.body(lambda, inner)
}

func (s *scope) body(lambda *ast.Lambda, inner *frame) (plan.Expr, error) {
	s.frame = inner
	defer func() { s.frame = inner.outer }()
	if err := s.declareAliases(lambda.Body); err != nil {
		return nil, err
	}
	return s.expr(lambda.Body)
}

// mapped binds the arguments of f(lambda, arrays...) as the array of the lambda's values and the first array.
// Other arguments before the arrays stay between the two, and a map stands for its keys and its values.
func (s *scope) mapped(c *ast.Call) ([]plan.Expr, error) {
	lambda := s.lambdaArgument(c)
	if lambda == nil {
		return nil, errcode.BadArguments.Errorf("function %s takes a lambda and then arrays, as in %[1]s(x -> x > 1, [1, 2])", c.Name)
	}
	args, err := s.args(c.Args[1:])
	if err != nil {
		return nil, err
	}
	first := slices.IndexFunc(args, func(e plan.Expr) bool { k := e.ResultType().Kind; return k == types.KindArray || k == types.KindMap })
	if first < 0 || first > 0 && c.Name == "arrayMap" {
		return nil, errcode.IllegalTypeOfArgument.Errorf("function %s: a lambda runs over arrays, and gets none", c.Name)
	}
	arrays, err := s.lambdaInputs(args[first:], len(lambda.Params))
	if err != nil {
		return nil, errcode.Of(err).Errorf("function %s: %w", c.Name, err)
	}
	mapped, err := s.bindLambda(lambda, &plan.Map{Arrays: arrays})
	if err == nil && c.Name != "arrayMap" {
		err = s.countUses(args[first], 1)
	}
	return append([]plan.Expr{mapped}, args[:first+1]...), err
}

// lambdaInputs returns an array for each of a lambda's parameters. One map, or one array of tuples, may serve several.
func (s *scope) lambdaInputs(args []plan.Expr, params int) (arrays []plan.Expr, err error) {
	arrays = args
	switch t := args[0].ResultType(); {
	case len(args) > 1:
	case t.Kind == types.KindMap:
		arrays = make([]plan.Expr, 2)
		if arrays[0], err = s.apply("mapKeys", args[0]); err == nil {
			arrays[1], err = s.apply("mapValues", args[0])
		}
	case params > 1 && t.Elem.Kind == types.KindTuple:
		arrays = make([]plan.Expr, len(t.Elem.Fields))
		for i := 0; i < len(arrays) && err == nil; i++ {
			arrays[i], err = s.apply("tupleElement", args[0], s.literal(ast.NewUint(uint64(i+1))))
		}
	}
	if err != nil {
		return nil, err
	}
	if len(arrays) != params {
		return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("the lambda has %d parameters for %d arrays", params, len(arrays))
	}
	for _, array := range arrays {
		if t := array.ResultType(); t.Kind != types.KindArray {
			return nil, errcode.IllegalTypeOfArgument.Errorf("a lambda runs over arrays, not %s", t)
		}
	}
	if len(arrays) > len(args) {
		err = s.countUses(args[0], len(arrays))
	}
	return arrays, err
}

// arrayFold binds arrayFold((value, x...) -> body, arrays..., initial).
func (s *scope) arrayFold(c *ast.Call) (plan.Expr, error) {
	lambda := s.lambdaArgument(c)
	if lambda == nil {
		return nil, errcode.BadArguments.Errorf("function arrayFold takes a lambda, arrays and an initial value")
	}
	args, err := s.args(c.Args[1:])
	if err != nil {
		return nil, err
	}
	n := len(args) - 1
	if n < 1 || len(lambda.Params) != len(args) {
		return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("function arrayFold: the lambda takes the value so far and an element of each array")
	}
	if i := slices.IndexFunc(args[:n], func(e plan.Expr) bool { return e.ResultType().Kind != types.KindArray }); i >= 0 {
		return nil, errcode.IllegalTypeOfArgument.Errorf("function arrayFold runs over arrays, not %s", args[i].ResultType())
	}
	// The plan has the value so far as the last parameter.
	rotated := &ast.Lambda{Params: append(slices.Clone(lambda.Params[1:]), lambda.Params[0]), Body: lambda.Body}
	return s.bindLambda(rotated, &plan.Map{Arrays: args, Fold: true})
}

// bindLambda gives mapped its parameters and its body.
func (s *scope) bindLambda(lambda *ast.Lambda, mapped *plan.Map) (plan.Expr, error) {
	// Its parameters are new columns at each binding, so only its text shows a lambda to be a repeat.
	sig := signature{form: lambdaForm, text: ast.Format(lambda), frame: s.frame, operands: mapped.Arrays}
	if mapped.Fold {
		sig.bits = 1
	}
	elements := s.elements
	bound, err := s.once(sig, func() (plan.Expr, error) { return s.bindBody(lambda, mapped) })
	if err == nil && s.elements == elements {
		err = s.countUses(bound, 1)
	}
	return bound, err
}

func (s *scope) bindBody(lambda *ast.Lambda, mapped *plan.Map) (_ plan.Expr, err error) {
	inner, last := &frame{outer: s.frame}, len(lambda.Params)-1
	for i, name := range lambda.Params {
		if slices.Contains(lambda.Params[:i], name) {
			return nil, errcode.BadArguments.Errorf("the lambda has two parameters named %s", name)
		}
		t := mapped.Arrays[i].ResultType()
		if !mapped.Fold || i < last {
			t = t.Elem
		}
		param := s.query.NewColumn(name, t)
		mapped.Params, inner.params = append(mapped.Params, param), append(inner.params, plan.Ref{Column: param})
	}
	if mapped.Body, err = s.body(lambda, inner); err != nil {
		return nil, err
	}
	if got, want := mapped.Body.ResultType(), mapped.Params[last].Type; mapped.Fold && !got.Equal(want) {
		return nil, errcode.TypeMismatch.Errorf("function arrayFold: the lambda returns %s, but the initial value is %s", got, want)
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
