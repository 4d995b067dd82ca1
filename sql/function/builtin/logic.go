package builtin

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/lanes"
	"searchd/sql/function"
)

func logicFunctions() []definition {
	return []definition{
		define("and(a Number, b Number, ...)", bindConnective(0), "0 if any argument is 0, else NULL if any is NULL, else 1.").
			example("1 AND 2, NULL AND 0, NULL AND 1", "1\t0\t\\N").handlesNulls(),
		define("or(a Number, b Number, ...)", bindConnective(1), "1 if any argument is true, else NULL if any is NULL, else 0.").
			example("0 OR 0, NULL OR 1, NULL OR 0", "0\t1\t\\N").handlesNulls(),
		define("not(x Number)", bindParity(1), "1 if x is 0, else 0.").example("NOT 5", "0").anyCase(),
		define("xor(a Number, b Number, ...)", bindParity(0), "1 if an odd number of arguments are true.").example("xor(1, 2, 3)", "1"),
	}
}

func logicType(args []function.Arg) *types.Type {
	t := types.UInt8
	if slices.ContainsFunc(args, func(arg function.Arg) bool { return arg.Type.NotNull().Kind == types.KindBool }) {
		t = types.Bool
	}
	if slices.ContainsFunc(args, func(arg function.Arg) bool { return arg.Type.IsNullable() }) {
		return types.Nullable(t)
	}
	return t
}

// rowsAre flags the rows of a number that are true (1) or false (0), and so not NULL.
func rowsAre(truth uint8, c column.Column) (flags, nulls []uint8) {
	values, nulls := column.SplitNulls(c)
	flags = convert.Truth(values)
	if truth == 0 {
		lanes.Within(flags, flags, 0, 0, 1)
	}
	for i, null := range nulls {
		flags[i] &^= null
	}
	return flags, nulls
}

// bindConnective is AND or OR, by the truth value that decides it.
func bindConnective(decisive uint8) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		t := logicType(args)
		if t.IsNullable() && !slices.ContainsFunc(args, func(arg function.Arg) bool { return arg.Type.Kind == types.KindBool }) {
			t = types.Nullable(types.UInt8) // as in ClickHouse, a Nullable(Bool) does not make the result a Bool
		}
		return t, func(in []column.Column, rows int) (column.Column, error) {
			decided, anyNull := rowsAre(decisive, in[0])
			for _, arg := range in[1:] {
				flags, nulls := rowsAre(decisive, arg)
				lanes.Or(decided, flags)
				anyNull = column.EitherNull(anyNull, nulls)
			}
			var result column.Column = column.VectorIn(column.ArenaOf(in...), decided)
			if t.IsNullable() {
				unknown := make([]uint8, rows)
				for i, null := range anyNull {
					unknown[i] = null &^ decided[i]
				}
				result = column.WithNulls(result, unknown)
			}
			lanes.Within(decided, decided, 1, 1, decisive)
			return result, nil
		}, nil
	}
}

func bindParity(start uint8) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		return logicType(args), func(in []column.Column, rows int) (column.Column, error) {
			parity := slices.Repeat([]uint8{start}, rows)
			for _, arg := range in {
				for i, flag := range convert.Truth(arg) {
					parity[i] ^= flag
				}
			}
			return column.VectorOf(parity...), nil
		}, nil
	}
}
