package builtin

import "slices"

// stringFamilies lists the functions of strings, arrays, maps and tuples.
func stringFamilies() []definition {
	return slices.Concat(
		stringFunctions(), unicodeFunctions(), substringFunctions(), splitFunctions(), stringFormatFunctions(),
		stringSearchFunctions(), matchFunctions(), replaceFunctions(), similarityFunctions(), markupFunctions(),
		arrayFunctions(), arraySearchFunctions(), lambdaFunctions(), tupleFunctions(),
	)
}
