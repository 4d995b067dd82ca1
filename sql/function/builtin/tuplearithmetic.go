package builtin

import (
	"searchd/engine/types"
	"searchd/sql/function"
)

func tupleArithmeticFunctions() []definition {
	list := []definition{
		define("tupleNegate(t)", bindEachField("negate", 1), "-t, element by element.").example("tupleNegate((1, -2))", "(-1,2)"),
		define("tupleHammingDistance(a, b)", bindFieldSum("notEquals"), "The number of places at which two tuples differ.").
			example("tupleHammingDistance((1, 2), (1, 3))", "1"),
	}
	for _, f := range []struct {
		name, function, want string
		aliases              []string
	}{
		{"Plus", "plus", "(8,11)", []string{"vectorSum"}}, {"Minus", "minus", "(4,7)", []string{"vectorDifference"}},
		{"Multiply", "multiply", "(12,18)", nil}, {"Divide", "divide", "(3,4.5)", nil},
		{"IntDiv", "intDiv", "(3,4)", nil}, {"IntDivOrZero", "intDivOrZero", "(3,4)", nil}, {"Modulo", "modulo", "(0,1)", nil},
	} {
		list = append(list, define("tuple"+f.name+"(a, b, ...)", bindFolded(f.function), f.function+" of tuples from the left, element by element.").
			example("tuple"+f.name+"((6, 9), (2, 2))", f.want).alias(f.aliases...).canFail())
		if f.aliases == nil {
			list = append(list, define("tuple"+f.name+"ByNumber(t, n Numeric)", bindEachField(f.function, 1), f.function+" of each element and n.").
				example("tuple"+f.name+"ByNumber((6, 9), 2)", f.want).canFail())
		}
	}
	return list
}

// eachField applies a function to the elements at each place of the tuples among x, repeating the rest.
func eachField(name string, x []term) (results []term) {
	var operands [][]term
	for _, arg := range x {
		var fields []term
		if arg.Type.Kind == types.KindTuple {
			fields = arg.fields()
			results = make([]term, len(fields))
		}
		operands = append(operands, fields)
	}
	for i := range results {
		args := append([]term(nil), x...)
		for j, fields := range operands {
			if fields != nil {
				args[j] = fields[i]
			}
		}
		results[i] = apply(name, args...)
	}
	return results
}

// overTuples is composed for a formula whose first count arguments are tuples of one length.
func overTuples(count int, formula func(x []term) term) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		for _, arg := range args[:count] {
			if t := arg.Type; t.Kind != types.KindTuple || len(t.Fields) != len(args[0].Type.Fields) || len(t.Fields) == 0 {
				return refuse(args)
			}
		}
		return composed(formula)(args)
	}
}

func bindEachField(name string, tuples int) function.Bind {
	return overTuples(tuples, func(x []term) term { return apply("tuple", eachField(name, x)...) })
}

func bindFolded(name string) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		return overTuples(len(args), func(x []term) term {
			result := x[0]
			for i := 1; i < len(x) && result.err == nil; i++ {
				result = apply("tuple", eachField(name, []term{result, x[i]})...)
			}
			return result
		})(args)
	}
}

func bindFieldSum(name string) function.Bind {
	return overTuples(2, func(x []term) term { return fold("plus", eachField(name, x)) })
}

// bindTuples is an operator with a tuple on either side. The product of two is their dot product.
func (op operator) bindTuples(args []function.Arg) (*types.Type, function.Eval, error) {
	switch a, b := args[0].Type, args[1].Type; {
	case op == plus || op == minus:
		return bindEachField(string(op), 2)(args)
	case b.IsNumeric():
		return bindEachField(string(op), 1)(args)
	case op == multiply && a.IsNumeric():
		return composed(func(x []term) term { return apply("multiply", x[1], x[0]) })(args)
	case op == multiply:
		return bindFieldSum("multiply")(args)
	}
	return bindEachField(string(op), 2)(args)
}
