// Package builtin holds the scalar functions of ClickHouse's dialect, one family to a file.
//
// A family is a list of declarations (see define). A function is written as a loop over operands,
// which read constants and columns alike, or is composed of other functions (see apply).
package builtin

import (
	"slices"
	"sync"

	"searchd/sql/aggregate"
	"searchd/sql/function"
	"searchd/sql/function/fulltext"
	"searchd/sql/function/vector"
)

var (
	registry      *function.Registry
	buildRegistry sync.Once
)

// Registry returns every scalar function.
func Registry() *function.Registry {
	buildRegistry.Do(func() {
		var scalars []*function.Scalar
		for _, d := range slices.Concat(numberFamilies(), stringFamilies(), dynamicFunctions()) {
			scalars = append(scalars, d.Scalar)
		}
		registry = function.NewRegistry(scalars, aggregate.Scalars(), vector.Functions(), fulltext.Functions())
	})
	return registry
}

// numberFamilies lists the functions of numbers, times and values of any type.
func numberFamilies() []definition {
	return slices.Concat(
		arithmeticFunctions(), comparisonFunctions(), logicFunctions(), conditionalFunctions(), nullFunctions(),
		conversionFunctions(), reinterpretFunctions(), mathFunctions(), roundingFunctions(), bitFunctions(),
		encodingFunctions(), randomFunctions(), hashFunctions(), otherFunctions(),
		digestFunctions(), displayFunctions(), uuidFunctions(), ipFunctions(),
		decimalFunctions(), divisionFunctions(), tupleArithmeticFunctions(), accurateFunctions(),
		timeOfDayFunctions(), dateFunctions(), datePartFunctions(), dateStartFunctions(), intervalFunctions(), dateMakeFunctions(), dateFormatFunctions(), dateParseFunctions(),
	)
}
