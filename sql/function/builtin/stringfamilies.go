package builtin

import "slices"

// stringFamilies lists the functions of strings, arrays, maps and tuples.
func stringFamilies() []definition {
	return slices.Concat(
		stringFunctions(), unicodeFunctions(), substringFunctions(), splitFunctions(), stringFormatFunctions(),
		stringSearchFunctions(), matchFunctions(), replaceFunctions(), similarityFunctions(), gramSimilarityFunctions(), markupFunctions(),
		urlFunctions(), keyValueFunctions(), jsonStringFunctions(), simpleJSONFunctions(),
		arrayFunctions(), arrayShapeFunctions(), arraySearchFunctions(), arraySetFunctions(),
		lambdaFunctions(), lambdaScanFunctions(), arrayReduceFunctions(), mapFunctions(), tupleFunctions(),
	)
}
