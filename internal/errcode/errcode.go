// Package errcode classifies errors by ClickHouse's codes, which clients branch on.
//
// A Code is itself an error, so errors.Is(err, errcode.UnknownTable) tests the class.
package errcode

import (
	"context"
	"errors"
	"fmt"
)

// Code is a class of failure, with ClickHouse's number and name for it.
type Code struct {
	Number int
	Name   string
}

func (c Code) Error() string { return c.Name }

// Errorf returns an error of this class. The format may wrap a cause with %w.
func (c Code) Errorf(format string, args ...any) error {
	return &classified{code: c, cause: fmt.Errorf(format, args...)}
}

// Of returns the outermost class in err's chain, or Unknown.
func Of(err error) Code {
	var known *classified
	switch {
	case errors.As(err, &known):
		return known.code
	case errors.Is(err, context.DeadlineExceeded):
		return TimeoutExceeded
	case errors.Is(err, context.Canceled):
		return QueryWasCancelled
	}
	return Unknown
}

type classified struct {
	code  Code
	cause error
}

func (e *classified) Error() string        { return e.cause.Error() }
func (e *classified) Unwrap() error        { return e.cause }
func (e *classified) Is(target error) bool { return target == error(e.code) }
