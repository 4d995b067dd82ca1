package aggregate

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

// parameters are the constants in the first parentheses of f(parameters)(arguments).
type parameters []function.Arg

// number returns parameter i, or otherwise if there are not that many.
func (p parameters) number(i int, otherwise float64) (float64, error) {
	switch {
	case i >= len(p):
		return otherwise, nil
	case !p[i].Type.IsNumeric():
		return 0, errcode.BadArguments.Errorf("parameter %d must be a number, not %s", i+1, p[i].Type)
	}
	return convert.Floats(p[i].Const, p[i].Type)[0], nil
}

// count is number for a positive integer.
func (p parameters) count(i, otherwise int) (int, error) {
	n, err := p.number(i, float64(otherwise))
	if i < len(p) && (!p[i].Type.IsInteger() || n < 1) {
		return 0, errcode.BadArguments.Errorf("parameter %d must be a positive integer", i+1)
	}
	return int(min(n, math.MaxUint32)), err
}

// text returns parameter i, or the empty string if there are not that many.
func (p parameters) text(i int) (string, error) {
	switch {
	case i >= len(p):
		return "", nil
	case !p[i].Type.IsString():
		return "", errcode.BadArguments.Errorf("parameter %d must be a string, not %s", i+1, p[i].Type)
	}
	return string(p[i].Const.(*column.Strings).At(0)), nil
}

// spell returns a function's name and parameters as Parse reads them.
func (p parameters) spell(name string) (string, error) {
	if len(p) == 0 {
		return name, nil
	}
	literals := make([]string, len(p))
	for i, param := range p {
		// Inside an array, a string is quoted.
		printed, err := convert.Column(column.ArrayOf(param.Const), types.Array(param.Type), types.String)
		if err != nil {
			return "", err
		}
		list := column.Flatten(printed).(*column.Strings).At(0)
		literals[i] = string(list[1 : len(list)-1])
	}
	return name + "(" + strings.Join(literals, ", ") + ")", nil
}

var literalPattern = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.)*'|[^,\s]+`)

// Parse finds a function written with its parameters, which are numbers or strings: quantiles(0.5, 0.9).
func Parse(text string) (*Function, []function.Arg, error) {
	name, list, hasList := strings.Cut(text, "(")
	f, ok := Lookup(strings.TrimSpace(name))
	if !ok {
		return nil, nil, errcode.UnknownAggregateFunction.Errorf("unknown aggregate function %.200q", name)
	}
	list, closed := strings.CutSuffix(strings.TrimSpace(list), ")")
	if hasList && !closed {
		return nil, nil, errcode.BadArguments.Errorf("the parameters of %s lack a closing parenthesis", f.Name)
	}
	var params []function.Arg
	for _, literal := range literalPattern.FindAllString(list, -1) {
		param, err := parseLiteral(literal)
		if err != nil {
			return nil, nil, errcode.BadArguments.Errorf("the parameter %.200s of %s is neither a number nor a string", literal, f.Name)
		}
		params = append(params, param)
	}
	return f, params, nil
}

func parseLiteral(literal string) (function.Arg, error) {
	if literal[0] == '\'' {
		list, err := convert.Column(column.StringsOf("["+literal+"]"), types.String, types.Array(types.String))
		if err != nil {
			return function.Arg{}, err
		}
		return function.Arg{Type: types.String, Const: column.Flatten(list).(*column.Array).Elems}, nil
	}
	if n, err := strconv.ParseInt(literal, 10, 64); err == nil {
		return function.Arg{Type: types.Int64, Const: column.VectorOf(n)}, nil
	}
	x, err := strconv.ParseFloat(literal, 64)
	return function.Arg{Type: types.Float64, Const: column.VectorOf(x)}, err
}
