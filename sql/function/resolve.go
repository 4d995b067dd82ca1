package function

import (
	"fmt"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// Resolve binds f to the arguments of one call.
func (f *Scalar) Resolve(args []Arg) (*Bound, error) {
	if len(args) < f.MinArgs || len(args) > f.MaxArgs {
		return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("function %s takes %s, not %d", f.Name, f.arity(), len(args))
	}
	if f.dispatches(args) {
		return f.resolveDynamic(args)
	}
	t, eval, err := f.bindNullable(args)
	if err != nil {
		return nil, fmt.Errorf("function %s: %w", f.Name, err)
	}
	if !f.ExactTypes && hasOneDictionary(args) && t.CanBeLowCardinality() {
		t = types.LowCardinality(t)
	}
	canFail := f.CanFail || t.NotNull().IsDecimal() && !f.HandlesNulls // decimals overflow, and refuse to be divided by zero
	return &Bound{Name: f.Name, Type: t, Eval: overAnyForm(eval, t, f.Volatile), Volatile: f.Volatile, CanFail: canFail}, nil
}

func (f *Scalar) arity() string {
	switch {
	case f.MaxArgs == Variadic:
		return fmt.Sprintf("%d or more arguments", f.MinArgs)
	case f.MaxArgs > f.MinArgs:
		return fmt.Sprintf("%d to %d arguments", f.MinArgs, f.MaxArgs)
	case f.MaxArgs == 1:
		return "1 argument"
	}
	return fmt.Sprintf("%d arguments", f.MaxArgs)
}

// hasOneDictionary reports whether the only argument that is not a plain constant is LowCardinality.
func hasOneDictionary(args []Arg) bool {
	dictionaries, varying := 0, 0
	for _, arg := range args {
		if arg.Type.Kind == types.KindLowCardinality {
			dictionaries++
		} else if arg.Const == nil {
			return false
		}
		if arg.Const == nil {
			varying++
		}
	}
	return dictionaries > 0 && varying <= 1
}

func (f *Scalar) bindNullable(args []Arg) (*types.Type, Eval, error) {
	if f.ExactTypes {
		return f.Bind(args)
	}
	inner, nullable := slices.Clone(args), false
	for i, arg := range args {
		inner[i].Type = arg.Type.Plain()
		if f.HandlesNulls {
			continue
		}
		if arg.Type.NotNull().Kind == types.KindNothing {
			return arg.Type, Always(column.Defaults(arg.Type, 1)), nil
		}
		if arg.Type.IsNullable() {
			inner[i].Type, nullable = arg.Type.NotNull(), true
			if arg.Const != nil {
				inner[i].Const = arg.Const.(*column.Nullable).Values
			}
		}
	}
	t, eval, err := f.bindNames(inner)
	if err != nil || !nullable {
		return t, eval, err
	}
	if t.NotNull().CanBeNullable() {
		return types.Nullable(t), overNulls(eval, t), nil
	}
	return t, overNulls(eval, t), nil
}

// Always returns the Eval of a function whose result, one row, is known when it is bound.
func Always(value column.Column) Eval {
	return func(_ []column.Column, rows int) (column.Column, error) { return column.Constant(value, rows), nil }
}

// overNulls makes eval, whose result is t, give NULL for a NULL argument, or the default of a type
// that has no NULL. Leaving those rows out costs a copy, so it waits until eval has failed with them.
func overNulls(eval Eval, t *types.Type) Eval {
	nullable := t.NotNull().CanBeNullable()
	return func(args []column.Column, rows int) (column.Column, error) {
		values := make([]column.Column, len(args))
		var nulls []uint8
		for i, arg := range args {
			value, own := column.SplitNulls(arg)
			values[i], nulls = value, column.EitherNull(nulls, own)
		}
		result, err := eval(values, rows)
		if (err != nil || !nullable) && slices.Contains(nulls, 1) {
			result, err = evalRows(eval, t, column.Block{Columns: values, Rows: rows}, column.RowsWith(nulls, 0))
		}
		if err != nil || !nullable {
			return result, err
		}
		return column.WithNulls(result, nulls), nil
	}
}

// evalRows computes only the given rows, and leaves t's default in the rest.
func evalRows(eval Eval, t *types.Type, args column.Block, rows []uint32) (column.Column, error) {
	if len(rows) == 0 {
		return column.Defaults(t, args.Rows), nil
	}
	result, err := eval(args.Take(rows).Columns, len(rows))
	if err != nil {
		return nil, err
	}
	return column.Spread(result, t, rows, args.Rows), nil
}

// overAnyForm gives eval the forms that Bind promises it, and computes repeated values only once.
func overAnyForm(eval Eval, t *types.Type, volatile bool) Eval {
	return func(args []column.Column, rows int) (column.Column, error) {
		if rows == 0 {
			return column.New(t), nil
		}
		if !volatile {
			if result, err := evalDistinct(eval, args, rows); result != nil || err != nil {
				return result, err
			}
		}
		if slices.ContainsFunc(args, isPicked) {
			args = slices.Clone(args)
			for i, arg := range args {
				if isPicked(arg) {
					args[i] = column.Flatten(arg)
				}
			}
		}
		return eval(args, rows)
	}
}

func isPicked(c column.Column) bool {
	indexed, ok := c.(*column.Indexed)
	return ok && indexed.Indexes != nil
}

// evalDistinct runs eval on the values of the one Indexed argument that varies, or on one row if none
// does. It returns nothing if it declines, as after an error from a value that perhaps no row uses.
func evalDistinct(eval Eval, args []column.Column, rows int) (column.Column, error) {
	var pattern *column.Indexed
	for _, arg := range args {
		indexed, ok := arg.(*column.Indexed)
		switch {
		case !ok || indexed.Indexes != nil && (pattern != nil || indexed.Values.Len() > rows):
			return nil, nil
		case indexed.Indexes != nil:
			pattern = indexed
		}
	}
	count := 1
	if pattern != nil {
		count = pattern.Values.Len()
	}
	values := make([]column.Column, len(args))
	for i, arg := range args {
		if values[i] = arg.(*column.Indexed).Values; !isPicked(arg) {
			values[i] = column.Constant(values[i], count)
		}
	}
	result, err := eval(values, count)
	switch {
	case err != nil && pattern != nil:
		return nil, nil
	case err != nil:
		return nil, err
	case pattern == nil:
		return column.Constant(result, rows), nil
	}
	return column.Pick(result, pattern.Indexes), nil
}
