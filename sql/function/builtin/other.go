package builtin

import (
	"math"
	"os"
	"slices"
	"time"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

// Version is the release of ClickHouse whose dialect this is. Clients choose their behaviour by it.
const Version = "26.7.2.1"

func otherFunctions() []definition {
	return []definition{
		define("toTypeName(x)", bindTypeName, "The name of the type of x.").example("toTypeName([1, -1])", "Array(Int16)").exactTypes(),
		define("materialize(x)", keepsType(evalMaterialize), "x, no longer as a constant.").example("materialize(1)", "1").exactTypes().volatile(),
		define("ignore([x, ...])", returns(types.UInt8, function.Always(column.VectorOf[uint8](0))), "0, after computing the arguments.").
			example("ignore(1, 'a')", "0").exactTypes(),
		define("identity(x)", keepsType(firstArgument), "x, hidden from the optimizer.").example("identity(1)", "1").exactTypes(),
		define("indexHint([x, ...])", returns(types.UInt8, function.Always(column.VectorOf[uint8](1))), "1, whatever the arguments.").
			example("indexHint(1 > 2)", "1").exactTypes(),
		define("isConstant(x)", describing(func(x function.Arg) bool { return x.Const != nil }), "Whether x is known before the query runs.").
			example("isConstant(1 + 2)", "1").exactTypes(),
		define("blockSize()", returns(types.UInt64, evalBlockSize), "The number of rows that are computed together.").example("blockSize()", "1").volatile(),
		define("sleep(seconds const Number)", bindSleep(false), "0, after a pause of at most 3 seconds for each block of rows.").example("sleep(0)", "0").volatile().canFail(),
		define("sleepEachRow(seconds const Number)", bindSleep(true), "0, after a pause for each row, of at most 3 seconds in a block.").
			example("sleepEachRow(0)", "0").volatile().canFail(),
		define("throwIf(condition Number[, message const String])", bindThrowIf, "0, or an error if the condition is true.").
			example("throwIf(1 > 2, 'impossible')", "0").volatile().canFail(),
		define("version()", stringConstant(Version), "The release of ClickHouse whose dialect the server speaks.").example("version()", Version).anyCase(),
		define("hostName()", bindHostName, "The name of the machine that the server runs on.").example("hostName() != ''", "1").alias("hostname", "displayName"),
		define("revision()", returns(types.UInt32, function.Always(column.VectorOf[uint32](54513))), "The revision of the protocol that goes with version().").example("revision()", "54513"),
		define("uptime()", bindUptime(time.Now()), "The seconds since the server started.").example("toTypeName(uptime())", "UInt32"),
		define("timezone()", stringConstant("UTC"), "The zone of times whose type names none.").
			example("toDateTime(0, timezone())", "1970-01-01 00:00:00").alias("timeZone", "serverTimezone", "serverTimeZone"),
	}
}

func stringConstant(s string) function.Bind {
	return returns(types.String, function.Always(column.StringsOf(s)))
}

// describing is the Bind of a function that tells something of its argument without computing it.
func describing(holds func(function.Arg) bool) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		return types.UInt8, function.Always(column.VectorOf(flag(holds(args[0])))), nil
	}
}

func bindHostName(args []function.Arg) (*types.Type, function.Eval, error) {
	name, err := os.Hostname()
	if err != nil {
		return nil, nil, err
	}
	return stringConstant(name)(args)
}

func bindUptime(start time.Time) function.Bind {
	return func([]function.Arg) (*types.Type, function.Eval, error) {
		return types.UInt32, function.Always(column.VectorOf(uint32(time.Since(start).Seconds()))), nil
	}
}

func bindTypeName(args []function.Arg) (*types.Type, function.Eval, error) {
	return stringConstant(args[0].Type.String())(args)
}

func evalMaterialize(in []column.Column, _ int) (column.Column, error) {
	return column.Flatten(in[0]), nil
}

func evalBlockSize(_ []column.Column, rows int) (column.Column, error) {
	return column.Constant(column.VectorOf(uint64(rows)), rows), nil
}

// longestSleep, in seconds, is short because a query cannot be cancelled inside a function.
const longestSleep = 3

func bindSleep(eachRow bool) function.Bind {
	return returns(types.UInt8, func(in []column.Column, rows int) (column.Column, error) {
		seconds := numbersOf[float64](in[0]).at(0)
		if eachRow {
			seconds *= float64(rows)
		}
		if math.IsNaN(seconds) || seconds < 0 || seconds > longestSleep {
			return nil, errcode.BadArguments.Errorf("can sleep from 0 to %d seconds for one block, not %v", longestSleep, seconds)
		}
		time.Sleep(time.Duration(seconds * float64(time.Second)))
		return column.Defaults(types.UInt8, rows), nil
	})
}

func bindThrowIf(args []function.Arg) (*types.Type, function.Eval, error) {
	message := "the condition of throwIf is true"
	if len(args) == 2 {
		message = constantString(args[1])
	}
	return types.UInt8, func(in []column.Column, rows int) (column.Column, error) {
		if slices.Contains(convert.Truth(in[0]), 1) {
			return nil, errcode.FunctionThrowIfValueIsNonZero.Errorf("%s", message)
		}
		return column.Defaults(types.UInt8, rows), nil
	}, nil
}
