package plan

import "slices"

// Contains reports whether match holds for e or any expression below it. It visits a shared
// expression once per use; the binder and the optimizer keep that count bounded.
func Contains(e Expr, match func(Expr) bool) bool {
	if e == nil {
		return false
	}
	if match(e) {
		return true
	}
	var operands []Expr
	switch e := e.(type) {
	case *Call:
		operands = e.Args
	case *Map:
		if Contains(e.Body, match) {
			return true
		}
		operands = e.Arrays
	}
	for _, operand := range operands {
		if Contains(operand, match) {
			return true
		}
	}
	return false
}

// IsVolatile reports whether e may give another value each time it is computed.
func IsVolatile(e Expr) bool {
	return Contains(e, func(e Expr) bool {
		call, ok := e.(*Call)
		return ok && call.Function.Volatile
	})
}

// CanFail reports whether some values make e an error.
func CanFail(e Expr) bool {
	return Contains(e, func(e Expr) bool {
		switch e := e.(type) {
		case *Call:
			return e.Function.CanFail
		case *Map:
			return len(e.Arrays) > 1
		}
		return false
	})
}

// EachRef calls visit for each use of an input column in e, which may be nil.
func EachRef(e Expr, visit func(*Ref)) { eachRef(e, nil, visit) }

func eachRef(e Expr, params []Column, visit func(*Ref)) {
	switch e := e.(type) {
	case *Ref:
		if Position(params, e.ID) < 0 {
			visit(e)
		}
	case *Call:
		for _, arg := range e.Args {
			eachRef(arg, params, visit)
		}
	case *Map:
		for _, array := range e.Arrays {
			eachRef(array, params, visit)
		}
		eachRef(e.Body, append(slices.Clip(params), e.Params...), visit)
	}
}

// ReadsOnly reports whether e reads nothing but the given columns.
func ReadsOnly(e Expr, columns []Column) bool {
	within := true
	EachRef(e, func(r *Ref) { within = within && Position(columns, r.ID) >= 0 })
	return within
}

// Position returns the index of a column, or -1.
func Position(columns []Column, id ID) int {
	for i := range columns {
		if columns[i].ID == id {
			return i
		}
	}
	return -1
}

// Substitution replaces parts of expressions. What was shared stays shared, across calls too.
type Substitution struct {
	// Replace returns what stands for an expression, or nil to look inside it.
	Replace func(Expr) Expr
	done    map[Expr]Expr
}

// Apply returns e with the replacements made.
func (s *Substitution) Apply(e Expr) Expr {
	if replaced := s.Replace(e); replaced != nil {
		return replaced
	}
	if known, ok := s.done[e]; ok {
		return known
	}
	var rebuilt Expr
	switch e := e.(type) {
	case *Call:
		if args, changed := s.applyEach(e.Args); changed {
			rebuilt = &Call{e.Function, args}
		}
	case *Map:
		arrays, changed := s.applyEach(e.Arrays)
		if body := s.Apply(e.Body); changed || body != e.Body {
			rebuilt = &Map{e.Params, arrays, body, e.Fold}
		}
	}
	if rebuilt == nil {
		return e
	}
	if s.done == nil {
		s.done = map[Expr]Expr{}
	}
	s.done[e] = rebuilt
	return rebuilt
}

func (s *Substitution) applyEach(exprs []Expr) (_ []Expr, changed bool) {
	for i, e := range exprs {
		if applied := s.Apply(e); applied != e {
			if !changed {
				exprs, changed = slices.Clone(exprs), true
			}
			exprs[i] = applied
		}
	}
	return exprs, changed
}

// AnyNode reports whether match holds for n or any step under it.
func AnyNode(n Node, match func(Node) bool) bool {
	return match(n) || slices.ContainsFunc(n.Inputs(), func(input *Node) bool { return AnyNode(*input, match) })
}

// IsOneShot reports whether n reads something that can be read only once.
func IsOneShot(n Node) bool {
	return AnyNode(n, func(n Node) bool {
		source, ok := n.(*Source)
		return ok && source.Next != nil
	})
}

// IsRepeatable reports whether running n again yields the same rows.
func IsRepeatable(n Node) bool {
	return !IsOneShot(n) && !AnyNode(n, func(n Node) bool {
		switch n := n.(type) {
		case *External:
			return true
		case *Scan:
			return IsVolatile(n.Filter)
		case *Filter:
			return IsVolatile(n.Condition)
		case *Join:
			return IsVolatile(n.Condition)
		case *Project:
			return slices.ContainsFunc(n.Assignments, func(a Assignment) bool { return IsVolatile(a.Expr) })
		}
		return false
	})
}
