package binder

import (
	"searchd/sql/function"
	"searchd/sql/plan"
)

// functionArgs is plan.Args under the settings of the query.
func (s *scope) functionArgs(exprs []plan.Expr) []function.Arg {
	args := plan.Args(exprs)
	for i := range args {
		args[i].GeneralPatterns = !s.settings.CompileRegularExpressions
	}
	return args
}
