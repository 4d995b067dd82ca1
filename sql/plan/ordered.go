package plan

import (
	"strings"

	"searchd/engine"
)

// Marked says that the leading keys of a step are stored columns of a Scan, with only projections and
// filters between the two. Their marks or dictionaries then tell which rows need not be read.
type Marked struct {
	Scan *Scan
	Keys []engine.ColumnRef
}

// KeySlices runs its input once for each slice of a Scan within, and yields the results in turn. The
// slices follow the table's sorting key, and rows that agree on its first Prefix columns share one.
type KeySlices struct {
	Unary
	Scan     *Scan
	Prefix   int
	Reverse  bool
	Limited  bool       // a later step may want only the first rows
	ByPrefix *Aggregate // if set, it groups the Scan's rows by nothing but a prefix of the key
}

// Explain describes the step.
func (k *KeySlices) Explain(func(Expr) string) (title string, details []string) {
	return "KeySlices", []string{"Keys: " + strings.Join(k.Scan.Table.Schema.OrderBy[:k.Prefix], ", ")}
}
