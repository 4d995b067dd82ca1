package binder

import (
	"cmp"
	"slices"
	"strings"

	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
)

// arrayJoin binds the ARRAY JOIN clause. An element takes the place of its array unless it has an alias.
func (s *scope) arrayJoin(j *ast.ArrayJoin) (relation, error) {
	left, err := s.from(j.Left)
	if err != nil {
		return relation{}, err
	}
	s.columns = left.columns
	var arrays []unfolded
	for _, e := range j.Arrays {
		some, err := s.arraysOf(e)
		if err != nil {
			return relation{}, err
		}
		arrays = append(arrays, some...)
	}
	inputs, elements := make([]plan.Expr, len(arrays)), make([]plan.Column, len(arrays))
	for i, array := range arrays {
		if elements[i], err = s.elementOf(array.expr, array.name); err != nil {
			return relation{}, err
		}
		inputs[i] = array.expr
		s.offerElement(array, &plan.Ref{Column: elements[i]})
	}
	s.forgetAliases()
	node, err := s.provide(left.node, inputs...)
	if err != nil {
		return relation{}, err
	}
	return relation{s.unfold(node, inputs, elements, j.KeepEmpty), s.columns}, nil
}

// unfolded is an array of ARRAY JOIN, and the name of its elements.
type unfolded struct {
	item
	inPlace bool
}

// arraysOf binds one entry of ARRAY JOIN. The name of a Nested column stands for all its arrays.
func (s *scope) arraysOf(entry ast.Expr) (arrays []unfolded, _ error) {
	e, as := ast.Unalias(entry)
	name := s.columnName(e)
	_, named := e.(*ast.Ident)
	inPlace := named && (as == "" || as == name)
	for _, c := range s.columns {
		if rest, ok := strings.CutPrefix(c.name, name+"."); ok && named && !c.hidden && c.expr.ResultType().Kind == types.KindArray {
			arrays = append(arrays, unfolded{item{cmp.Or(as, name) + "." + rest, c.expr}, inPlace})
		}
	}
	if arrays != nil {
		return arrays, nil
	}
	if err := s.declareAliases(e); err != nil {
		return nil, err
	}
	array, err := s.rowExpr(e, "ARRAY JOIN")
	inPlace = inPlace && s.top.aliases[name] == nil // an alias goes on meaning the whole array
	return []unfolded{{item{cmp.Or(as, name), array}, inPlace}}, err
}

func (s *scope) offerElement(array unfolded, element plan.Expr) {
	if i := slices.IndexFunc(s.columns, func(c sourceColumn) bool { return c.expr == array.expr }); i >= 0 && array.inPlace {
		s.columns[i].expr = element
	} else {
		s.columns = slices.Insert(s.columns, 0, sourceColumn{name: array.name, source: &qualifier{}, expr: element, hidden: true})
	}
}

func (s *scope) elementOf(array plan.Expr, name string) (plan.Column, error) {
	t := array.ResultType()
	if t.Kind != types.KindArray && t.Kind != types.KindMap {
		return plan.Column{}, errcode.TypeMismatch.Errorf("only an array or a map can be unfolded into rows, not %s", t)
	}
	return s.query.NewColumn(name, t.Elem), nil
}

func (s *scope) unfold(input plan.Node, arrays []plan.Expr, elements []plan.Column, keepEmpty bool) plan.Node {
	project := extend(input)
	node := &plan.ArrayJoin{Unary: plan.Unary{Input: project}, Left: keepEmpty}
	for i, id := range s.yieldEach(project, arrays) {
		node.Elements = append(node.Elements, plan.Derived{Column: elements[i], From: id})
	}
	return node
}

// arrayJoinCall binds the function arrayJoin. The same call written twice unfolds once.
func (s *scope) arrayJoinCall(c *ast.Call) (plan.Expr, error) {
	args, err := s.args(c.Args)
	if err != nil {
		return nil, err
	}
	if len(args) != 1 {
		return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("function arrayJoin takes 1 argument, not %d", len(args))
	}
	return s.once(signature{form: callForm, text: c.Name, operands: args}, func() (plan.Expr, error) {
		element, err := s.elementOf(args[0], "arrayJoin")
		if err != nil {
			return nil, err
		}
		d := &deferred{what: "arrayJoin", results: []plan.Column{element}, inputs: slices.Clone(args)}
		d.place = func(input plan.Node) (plan.Node, error) { return s.unfold(input, d.inputs, d.results, false), nil }
		return &plan.Ref{Column: element}, s.postpone(d)
	})
}
