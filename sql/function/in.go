package function

import (
	"searchd/engine/column"
	"searchd/engine/types"
)

// Set is the right side of IN.
type Set struct {
	Type   *types.Type // that of the left side, without Nullable and LowCardinality
	Values column.Flat // distinct, in no order, and without NULL
}
