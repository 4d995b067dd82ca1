package binder

import (
	"strings"

	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/suggest"
	"searchd/sql/aggregate"
	"searchd/sql/ast"
	"searchd/sql/function"
	"searchd/sql/function/builtin"
	"searchd/sql/plan"
	"searchd/sql/window"
)

// expr binds e. An aggregate becomes a Ref to the column that will hold its result.
func (s *scope) expr(e ast.Expr) (plan.Expr, error) {
	defer s.ascend()
	if err := s.descend(); err != nil {
		return nil, err
	}
	switch e := e.(type) {
	case *ast.Ident:
		return s.zoned(s.ident(e))
	case *ast.Literal:
		return s.literal(e), nil
	case *ast.NumberArray:
		return s.numberArray(e)
	case *ast.Call:
		return s.call(e)
	case *ast.Aliased:
		if a := s.frame.aliases[e.Name]; s.usable(a) {
			return s.expand(a)
		}
		return s.expr(e.Expr)
	case *ast.Param:
		return s.requireZone(s.once(signature{form: paramForm, text: e.Name + ":" + string(e.Type)}, func() (plan.Expr, error) {
			c, err := parameter(e, s.env.Params)
			if err != nil {
				return nil, err
			}
			return c, s.hold(c)
		}))
	case *ast.Subquery:
		return s.subquery(e.Query, asScalar)
	case *ast.Lambda:
		return nil, errcode.BadArguments.Errorf("a lambda may only be the first argument of a function such as arrayMap")
	}
	return nil, errcode.BadArguments.Errorf("%s may only stand in a select list or among a function's arguments", ast.Format(e))
}

// args binds the arguments of a call, with * written out.
func (s *scope) args(list []ast.Expr) ([]plan.Expr, error) {
	args := make([]plan.Expr, 0, len(list))
	for _, e := range list {
		items, ok, err := s.several(e)
		if !ok {
			var arg plan.Expr
			arg, err = s.expr(e)
			args = append(args, arg)
		}
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			args = append(args, item.expr)
		}
	}
	return args, nil
}

func (s *scope) call(c *ast.Call) (plan.Expr, error) {
	if c.Over != nil {
		return s.windowCall(c)
	}
	f, scalar := builtin.Registry().Lookup(c.Name)
	if !scalar {
		if f, ok := aggregate.Lookup(aggregateName(c)); ok {
			return s.aggregateCall(f, c)
		}
	}
	if scalar && !c.IsPlain() {
		return nil, errcode.BadArguments.Errorf("function %s is not an aggregate, and takes no DISTINCT, parameters or RESPECT NULLS", c.Name)
	}
	if e, err := s.specialForm(c); e != nil || err != nil {
		return e, err
	}
	switch {
	case !scalar:
		return s.namedLambda(c)
	case f.TakesLambda && s.lambdaArgument(c) != nil:
		mapped, err := s.mapped(c)
		if err != nil {
			return nil, err
		}
		return s.resolve(f, mapped)
	}
	guarded := s.guarded
	s.guarded = guarded || f.Name == "if" || f.Name == "multiIf" || f.Name == "and" || f.Name == "or"
	args, err := s.args(c.Args)
	if s.guarded = guarded; err != nil {
		return nil, err
	}
	if f.Name == "tupleElement" && len(args) == 2 && hasPaths(args[0].ResultType()) {
		return s.apply("getSubcolumn", args...)
	}
	return s.resolve(f, args)
}

// specialForm binds the calls that need more than the values of their arguments, and returns nil for others.
func (s *scope) specialForm(c *ast.Call) (plan.Expr, error) {
	switch c.Name {
	case "in", "globalIn":
		return s.in(c, false)
	case SerialFunction:
		return s.serialID(c)
	case "notIn", "globalNotIn":
		return s.in(c, true)
	case "arrayJoin", "unnest":
		return s.arrayJoinCall(c)
	case "arrayFold":
		return s.arrayFold(c)
	case "getSetting":
		return s.getSetting(c)
	case "grouping", "GROUPING":
		return s.groupingCall(c)
	case "untuple":
		return nil, errcode.BadArguments.Errorf("untuple may only stand in a select list or among a function's arguments")
	case "exists":
		if len(c.Args) == 1 {
			if sub, ok := c.Args[0].(*ast.Subquery); ok {
				return s.subquery(sub.Query, asExists)
			}
		}
		return nil, errcode.BadArguments.Errorf("EXISTS takes a subquery")
	case "arrayMap":
		mapped, err := s.mapped(c)
		if err != nil {
			return nil, err
		}
		return mapped[0], nil
	}
	if len(c.Args) == 0 {
		switch strings.ToLower(c.Name) {
		case "currentdatabase", "current_database", "database", "schema":
			return s.literal(ast.NewString(s.env.Database)), nil
		case "currentuser", "current_user", "session_user", "user":
			return s.literal(ast.NewString(s.env.User)), nil
		case "rownumberinallblocks":
			return s.call(ast.NewCall("toUInt64", ast.NewCall("minus", &ast.Call{Name: "row_number", Over: &ast.Window{}}, ast.NewUint(1))))
		}
	}
	return nil, nil
}

// apply calls a built-in function that the binder itself needs.
func (s *scope) apply(name string, args ...plan.Expr) (plan.Expr, error) {
	f, ok := builtin.Registry().Lookup(name)
	if !ok {
		return nil, unknownFunction(name)
	}
	return s.resolve(f, args)
}

func (s *scope) resolve(f *function.Scalar, args []plan.Expr) (plan.Expr, error) {
	if err := s.checkCompared(f.Name, args); err != nil {
		return nil, err
	}
	if f, args = s.tuned(f, args); s.settings.SessionTimezone != nil {
		return s.resolveInZone(f, args)
	}
	return s.resolveCall(f, args)
}

func (s *scope) resolveCall(f *function.Scalar, args []plan.Expr) (plan.Expr, error) {
	return s.once(signature{form: callForm, text: f.Name, operands: args}, func() (plan.Expr, error) {
		bound, err := f.Resolve(s.functionArgs(args))
		if err != nil {
			return nil, err
		}
		if bound.Name == "toTypeName" { // a constant, whatever its argument holds
			return s.literal(ast.NewString(args[0].ResultType().String())), nil
		}
		return s.fold(&plan.Call{Function: bound, Args: args})
	})
}

func (s *scope) cast(e plan.Expr, to *types.Type) (plan.Expr, error) {
	if e.ResultType().Equal(to) {
		return e, nil
	}
	return s.once(signature{form: castForm, text: to.String(), operands: []plan.Expr{e}}, func() (plan.Expr, error) {
		cast, err := plan.Cast(e, to)
		if err != nil {
			return nil, err
		}
		return s.fold(cast)
	})
}

func unknownFunction(name string) error {
	if _, ok := window.Lookup(name); ok {
		return errcode.BadArguments.Errorf("the window function %s needs OVER", name)
	}
	var known []string
	for _, f := range append(builtin.Registry().All(), Forms()...) {
		known = append(append(known, f.Name), f.Aliases...)
	}
	for _, f := range aggregate.All() {
		known = append(known, f.Name)
	}
	return errcode.UnknownFunction.Errorf("unknown function %s%s", name, suggest.Hint(name, known))
}
