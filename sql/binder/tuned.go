package binder

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/sql/ast"
	"searchd/sql/function"
	"searchd/sql/function/builtin"
	"searchd/sql/plan"
	"searchd/sql/settings"
)

// tuned returns a call as the settings would have it, for the few functions that depend on one.
func (s *scope) tuned(f *function.Scalar, args []plan.Expr) (*function.Scalar, []plan.Expr) {
	switch {
	case f.Name == "toJSONString":
		style := text.JSON
		if s.settings.JSONQuote64BitIntegers {
			style = text.JSONQuoted64
		}
		return rebound(f, builtin.BindToJSONString(style|TextFlags(s.settings))), args
	case f.Name != "CAST" || len(args) != 2:
		return f, args
	}
	if s.settings.CastKeepNullable && args[0].ResultType().IsNullable() {
		args = slices.Clone(args)
		args[1] = s.changedType(args[1], func(t *types.Type) *types.Type {
			if t.NotNull().CanBeNullable() && t.NotNull().Kind != types.KindTuple {
				return types.Nullable(t)
			}
			return t
		})
	}
	if s.settings.InferDynamic {
		f = rebound(f, builtin.BindCast(convert.NewInferring))
	}
	return f, args
}

func rebound(f *function.Scalar, bind function.Bind) *function.Scalar {
	changed := *f
	changed.Bind = bind
	return &changed
}

// changedType leaves what is not the name of a type for CAST to refuse.
func (s *scope) changedType(name plan.Expr, change func(*types.Type) *types.Type) plan.Expr {
	if c, ok := name.(*plan.Const); ok && c.Type.IsString() {
		if t, err := types.Parse(string(c.Value.(*column.Strings).At(0))); err == nil {
			return s.literal(ast.NewString(change(t).String()))
		}
	}
	return name
}

// TextFlags returns how the settings would have values printed.
func TextFlags(s *settings.Settings) (flags text.Style) {
	for flag, isSet := range map[text.Style]bool{
		text.TrailingZeros: s.DecimalTrailingZeros, text.PlainSlashes: !s.JSONEscapeSlashes, text.QuotedDenormals: s.JSONQuoteDenormals,
		text.ISOTimes: s.DateTimeOutput == "iso", text.UnixTimes: s.DateTimeOutput == "unix_timestamp",
	} {
		if isSet {
			flags |= flag
		}
	}
	return flags
}
