package binder

import (
	"reflect"

	"searchd/internal/errcode"
	"searchd/sql/aggregate"
	"searchd/sql/ast"
	"searchd/sql/plan"
	"searchd/sql/settings"
)

// scope binds one SELECT.
type scope struct {
	*statement
	query    *plan.Query
	settings *settings.Settings
	parent   *scope
	tables   []*withQuery
	columns  []sourceColumn
	joins    int // in FROM

	top   frame
	frame *frame // where names are looked up first: top, or a lambda's
	// home is where a subquery looks up its outer names, if not here: in the scope that declared
	// the WITH expression being expanded.
	home      *scope
	expanding []*alias
	cycles    int  // how often a name skipped an alias that another alias had led back to
	guarded   bool // within an argument that may go uncomputed, like a branch of if

	known         memo
	aggregates    []aggregateCall
	aggregateOf   map[plan.Expr]*aggregate.Bound // by the Ref to its result
	deferred      []*deferred
	deferredOf    map[plan.ID]*deferred // by each of its results
	groupingCalls []aggregateCall
	namedWindows  []ast.NamedWindow
	windows       []*windowStep
	correlation   *correlation // while a correlated subquery may read the SELECT around it
	domain        *domain      // in place of that, in every SELECT of a dependent subquery
	selected      *ast.Select
}

// frame holds the names of a SELECT or of a lambda.
type frame struct {
	outer   *frame
	params  []plan.Ref
	values  map[string]plan.Expr // of the parameters of a lambda that is called on them
	aliases map[string]*alias
}

// alias is a name for an expression.
type alias struct {
	expr  ast.Expr
	frame *frame
	home  *scope // of one inherited from an outer WITH
	with  bool   // declared by WITH, and so visible in subqueries
	busy  bool   // being expanded
	bound plan.Expr
	size  int
}

func newRoot(env *Env, q *plan.Query) *scope {
	s := &scope{statement: &statement{env: env}, query: q, settings: env.Settings}
	if s.frame = &s.top; s.settings == nil {
		byDefault := settings.Default()
		s.settings = &byDefault
	}
	return s
}

func (s *scope) child(q *plan.Query) *scope {
	c := &scope{statement: s.statement, query: q, settings: s.settings, parent: s}
	if c.frame = &c.top; q == s.query {
		c.domain = s.domain
	}
	return c
}

// declareAliases adds the aliases born anywhere in e, outside lambdas, to the current frame.
func (s *scope) declareAliases(e ast.Expr) (err error) {
	ast.Walk(e, func(e ast.Expr) bool {
		if a, ok := e.(*ast.Aliased); ok && err == nil {
			err = s.declare(a.Name, a.Expr, false)
		}
		_, lambda := e.(*ast.Lambda)
		return !lambda
	})
	return err
}

func (s *scope) declare(name string, e ast.Expr, with bool) error {
	if earlier, ok := s.frame.aliases[name]; ok {
		if !reflect.DeepEqual(earlier.expr, e) {
			return errcode.MultipleExpressionsForAlias.Errorf("the alias %s names two different expressions", name)
		}
		return nil
	}
	s.frame.add(name, &alias{expr: e, with: with})
	return nil
}

func (f *frame) add(name string, a *alias) *alias {
	if f.aliases == nil {
		f.aliases = map[string]*alias{}
	}
	a.frame, f.aliases[name] = f, a
	return a
}

func (s *scope) declareWith(list []ast.With, recursive bool) error {
	for _, with := range list {
		if with.Query != nil {
			if s.withQuery(with.Name) != nil {
				return errcode.MultipleExpressionsForAlias.Errorf("WITH declares the query %s twice", with.Name)
			}
			s.tables = append(s.tables, &withQuery{With: with, recursive: recursive})
			continue
		}
		if err := s.declare(with.Name, with.Expr, true); err != nil {
			return err
		}
		if err := s.declareAliases(with.Expr); err != nil {
			return err
		}
	}
	return nil
}

func (s *scope) withQuery(name string) *withQuery {
	for _, table := range s.tables {
		if table.Name == name && !table.busy {
			return table
		}
	}
	return nil
}

// expand binds what a stands for. Inside it, its own name means the column that it hides.
func (s *scope) expand(a *alias) (plan.Expr, error) {
	if s.frame != a.frame { // in a lambda, whose parameters the alias may mention
		if bound, err := s.expandIn(a, s.frame); err == nil && s.readsParameter(bound) {
			return bound, nil
		}
	}
	if a.bound != nil {
		return a.bound, s.count(a.size)
	}
	elements, cycles := s.elements, s.cycles
	bound, err := s.expandIn(a, a.frame)
	// What a cycle of aliases means depends on where it is entered.
	if err == nil && s.cycles == cycles {
		if a.bound = bound; !isConst(bound) {
			a.size = s.elements - elements
		}
	}
	return bound, err
}

func (s *scope) expandIn(a *alias, f *frame) (plan.Expr, error) {
	frame, home := s.frame, s.home
	s.frame, s.home, s.expanding, a.busy = f, a.home, append(s.expanding, a), true
	bound, err := s.expr(a.expr)
	s.frame, s.home, s.expanding, a.busy = frame, home, s.expanding[:len(s.expanding)-1], false
	return bound, err
}

// forgetAliases drops what the aliases were bound to, once a join has changed the columns that they read.
func (s *scope) forgetAliases() {
	for _, a := range s.top.aliases {
		a.bound = nil
	}
}

// usable reports whether a name may mean a, which may be nil.
func (s *scope) usable(a *alias) bool {
	if a != nil && a.busy && s.expanding[len(s.expanding)-1] != a {
		s.cycles++
	}
	return a != nil && !a.busy
}

// inherited returns the alias that name has in an outer SELECT, and that SELECT. An alias of WITH is
// copied, to be bound over this SELECT's columns.
func (s *scope) inherited(name string) (*alias, *scope) {
	for outer := s.parent; outer != nil; outer = outer.parent {
		a := outer.top.aliases[name]
		switch {
		case a == nil || a.busy:
		case !a.with:
			return a, outer
		default:
			key := inheritedKey(name)
			if s.top.aliases[key] == nil {
				s.top.add(key, &alias{expr: a.expr, home: outer})
			}
			return s.top.aliases[key], s
		}
	}
	return nil, nil
}

// inheritedKey keeps a copied alias apart from the SELECT's own, which win over columns as it does not.
func inheritedKey(name string) string { return "\x00" + name }
