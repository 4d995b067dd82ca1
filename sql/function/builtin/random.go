package builtin

import (
	"math/rand/v2"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func randomFunctions() []definition {
	return []definition{
		define("rand([ignored])", random(types.UInt32, rand.Uint32), "A random UInt32 for each row. Calls with different arguments are independent.").
			example("rand() % 10 < 10", "1").alias("rand32").anyCase().volatile().exactTypes(),
		define("rand64([ignored])", random(types.UInt64, rand.Uint64), "A random UInt64 for each row.").
			example("rand64(1) = rand64(2)", "0").volatile().exactTypes(),
		define("randCanonical([ignored])", random(types.Float64, rand.Float64), "A random Float64 from 0 up to 1 for each row.").
			example("randCanonical() < 1", "1").volatile().exactTypes(),
		define("randNormal(mean const Number, deviation const Number[, ignored])", bindRandNormal, "A normally distributed Float64 for each row.").
			example("round(randNormal(5, 0.001))", "5").volatile().exactTypes(),
	}
}

func random[T column.Number](t *types.Type, next func() T) function.Bind {
	return returns(t, func(_ []column.Column, rows int) (column.Column, error) {
		return eachRow(rows, func(int) T { return next() }), nil
	})
}

func bindRandNormal(args []function.Arg) (*types.Type, function.Eval, error) {
	mean, deviation := numbersOf[float64](args[0].Const).at(0), numbersOf[float64](args[1].Const).at(0)
	if deviation < 0 {
		return nil, nil, errcode.BadArguments.Errorf("the deviation cannot be negative: %v", deviation)
	}
	return random(types.Float64, func() float64 { return mean + deviation*rand.NormFloat64() })(args)
}
