package builtin

import (
	"slices"
	"strings"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

// definition is a function being declared.
type definition struct{ *function.Scalar }

// define declares a function. Its signature gives the name and the number and kinds of arguments,
// which are checked before bind is called, and opens the documentation:
//
//	substring(s String, offset Integer[, length Integer])
//	round(x Number[, digits const Integer])
//	concat(x, ...)                       any number more of the last
//	arraySum([lambda, ]a Array)          bind gets the lambda's values first
func define(signature string, bind function.Bind, doc string) definition {
	name, list, _ := strings.Cut(strings.TrimSuffix(signature, ")"), "(")
	f := &function.Scalar{Name: name, Doc: signature + ": " + doc}
	list, f.TakesLambda = strings.CutPrefix(list, "[lambda, ]")
	required, optional, _ := strings.Cut(strings.TrimSuffix(list, "]"), "[")
	parameters := parseParameters(required)
	f.MinArgs = len(parameters)
	parameters = append(parameters, parseParameters(optional)...)
	f.ZoneArg = 1 + slices.IndexFunc(parameters, func(p parameter) bool { return p.name == "zone" || p.name == "digitsOrZone" })
	switch f.MaxArgs = len(parameters); {
	case strings.Contains(list, "..."):
		f.MaxArgs = function.Variadic
	case f.TakesLambda:
		f.MaxArgs++
	}
	f.Bind = func(args []function.Arg) (*types.Type, function.Eval, error) {
		for i, arg := range args {
			if err := parameters[min(i, len(parameters)-1)].check(arg); err != nil {
				return nil, nil, err
			}
		}
		return bind(args)
	}
	return definition{f}
}

func (d definition) example(expr, want string) definition {
	d.Example = function.Example{SQL: "SELECT " + expr, Want: want}
	return d
}

func (d definition) alias(names ...string) definition { d.Aliases = names; return d }
func (d definition) anyCase() definition              { d.AnyCase = true; return d }
func (d definition) handlesNulls() definition         { d.HandlesNulls = true; return d }
func (d definition) exactTypes() definition           { d.ExactTypes = true; return d }
func (d definition) takesDynamic() definition         { d.TakesDynamic = true; return d }
func (d definition) volatile() definition             { d.Volatile = true; return d }
func (d definition) canFail() definition              { d.CanFail = true; return d }

// classes are the kinds of argument that a signature may name. A parameter without one takes any.
var classes = map[string]func(*types.Type) bool{
	"":         func(*types.Type) bool { return true },
	"Integer":  (*types.Type).IsInteger,
	"Number":   (*types.Type).IsNumber,
	"Numeric":  (*types.Type).IsNumeric,
	"DateTime": hasClock,
	"String":   (*types.Type).IsString,
	"Time":     (*types.Type).IsTemporal,
	"Array":    func(t *types.Type) bool { return t.Kind == types.KindArray },
}

type parameter struct {
	name, class string
	constant    bool
}

func parseParameters(list string) (parameters []parameter) {
	for text := range strings.SplitSeq(list, ",") {
		if name, class, _ := strings.Cut(strings.TrimSpace(text), " "); name != "" && name != "..." {
			class, constant := strings.CutPrefix(class, "const ")
			if classes[class] == nil {
				panic("unknown class in the signature " + list)
			}
			parameters = append(parameters, parameter{name, class, constant})
		}
	}
	return parameters
}

func (p parameter) check(arg function.Arg) error {
	isNull := arg.Type.NotNull().Kind == types.KindNothing && p.class != "Array" && !p.constant
	switch {
	case !isNull && !classes[p.class](arg.Type.NotNull()):
		return errcode.IllegalTypeOfArgument.Errorf("the argument %s takes %s, not %s", p.name, p.class, arg.Type)
	case p.constant && (arg.Const == nil || arg.Type.IsNullable()):
		return errcode.IllegalColumn.Errorf("the argument %s must be a constant", p.name)
	}
	return nil
}

// returns is the Bind of a function that always has the same type and computation.
func returns(t *types.Type, eval function.Eval) function.Bind {
	return func([]function.Arg) (*types.Type, function.Eval, error) { return t, eval, nil }
}

// keepsType is the Bind of a function whose result has the type of its first argument.
func keepsType(eval function.Eval) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) { return args[0].Type, eval, nil }
}

// refuse is what a Bind returns for arguments whose types it does not take.
func refuse(args []function.Arg) (*types.Type, function.Eval, error) {
	var names []string
	for _, arg := range args[:min(len(args), 8)] {
		names = append(names, arg.Type.String())
	}
	return nil, nil, errcode.IllegalTypeOfArgument.Errorf("cannot take arguments of types (%s)", strings.Join(names, ", "))
}

func constantString(arg function.Arg) string { return string(textsOf(arg.Const).at(0)) }
func constantInt(arg function.Arg) int       { return int(countsOf(arg.Const, arg.Type).at(0)) }

// commonType is types.Common, but lets a constant UInt64 that fits in an Int64 meet negative numbers.
func commonType(args []function.Arg) (*types.Type, error) {
	list := make([]*types.Type, len(args))
	for i, arg := range args {
		list[i] = arg.Type
	}
	common, err := types.Common(list...)
	if err == nil {
		return common, nil
	}
	for i, arg := range args {
		if arg.Type.Kind == types.KindUInt64 && arg.Const != nil && convert.Numbers[int64](arg.Const)[0] >= 0 {
			list[i] = types.Int64
		}
	}
	if common, second := types.Common(list...); second == nil {
		return common, nil
	}
	return nil, err
}

// casting returns eval preceded by a cast of each argument to target(i), unless that is nil.
func casting(args []function.Arg, target func(i int) *types.Type, eval function.Eval) (_ function.Eval, err error) {
	casts := make([]convert.Func, len(args))
	for i, arg := range args {
		if to := target(i); to != nil && !to.Equal(arg.Type) {
			if casts[i], err = convert.New(arg.Type, to); err != nil {
				return nil, err
			}
		}
	}
	return func(in []column.Column, rows int) (_ column.Column, err error) {
		converted := make([]column.Column, len(in))
		for i, cast := range casts {
			if converted[i] = in[i]; cast != nil {
				if converted[i], err = cast(in[i]); err != nil {
					return nil, err
				}
			}
		}
		return eval(converted, rows)
	}, nil
}

// inCommonType is the Bind of a function that first casts all arguments to their common type.
func inCommonType(bind func(common *types.Type) (*types.Type, function.Eval)) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		common, err := commonType(args)
		if err != nil {
			return nil, nil, err
		}
		t, eval := bind(common)
		eval, err = casting(args, func(int) *types.Type { return common }, eval)
		return t, eval, err
	}
}

// converting is bind after a cast of each argument to what target gives for it, unless that is nil.
func converting(target func(i int, t *types.Type) *types.Type, bind function.Bind) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		converted := slices.Clone(args)
		for i, arg := range args {
			if to := target(i, arg.Type); to != nil && !to.Equal(arg.Type) {
				converted[i] = function.Arg{Type: to}
			}
		}
		t, eval, err := bind(converted)
		if err != nil {
			return nil, nil, err
		}
		eval, err = casting(args, func(i int) *types.Type { return converted[i].Type }, eval)
		return t, eval, err
	}
}

// castingFirst is bind after a cast of the first argument.
func castingFirst(to *types.Type, bind function.Bind) function.Bind {
	return converting(func(i int, _ *types.Type) *types.Type {
		if i > 0 {
			return nil
		}
		return to
	}, bind)
}

// asFloats is bind after a cast of decimals and wide integers to Float64.
func asFloats(bind function.Bind) function.Bind {
	return converting(func(_ int, t *types.Type) *types.Type {
		if t.IsDecimal() || t.IsWideInteger() {
			return types.Float64
		}
		return nil
	}, bind)
}
