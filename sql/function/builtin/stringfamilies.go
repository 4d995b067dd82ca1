package builtin

import "slices"

// stringFamilies lists the functions of strings, arrays, maps and tuples.
func stringFamilies() []definition {
	return slices.Concat(
		stringFunctions(), matchFunctions(),
		arrayFunctions(), arraySearchFunctions(), lambdaFunctions(), tupleFunctions(),
	)
}
