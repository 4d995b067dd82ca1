package binder

import (
	"hash/maphash"
	"slices"

	"searchd/sql/plan"
)

var seed = maphash.MakeSeed()

// signature says how an expression was made. Its operands were memoized before it, so they compare by pointer.
type signature struct {
	form     form
	text     string
	bits     uint64
	frame    *frame
	operands []plan.Expr
}

type form uint8

const (
	callForm form = iota
	aggregateForm
	windowForm
	castForm
	inForm
	lambdaForm
	paramForm
	subqueryForm
	intsForm
	floatsForm
	literalForm // plus the kind of literal
)

type memoEntry struct {
	signature
	expr plan.Expr
	next *memoEntry
}

// memo holds the expressions of one scope, by the hash of their signatures.
type memo map[uint64]*memoEntry

// once returns the expression that has a signature, making it the first time.
func (s *scope) once(sig signature, build func() (plan.Expr, error)) (plan.Expr, error) {
	hash := maphash.String(seed, sig.text) + maphash.Comparable(seed, sig.bits) + uint64(sig.form)
	for _, operand := range sig.operands {
		hash = hash*31 + maphash.Comparable(seed, operand)
	}
	for e := s.known[hash]; e != nil; e = e.next {
		if e.form == sig.form && e.text == sig.text && e.bits == sig.bits && e.frame == sig.frame && slices.Equal(e.operands, sig.operands) {
			return e.expr, nil
		}
	}
	e, err := build()
	if err != nil {
		return nil, err
	}
	if s.known == nil {
		s.known = memo{}
	}
	s.known[hash] = &memoEntry{sig, e, s.known[hash]}
	return e, nil
}
