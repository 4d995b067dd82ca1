package optimizer

import (
	"strings"

	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/qbit"
	"searchd/sql/plan"
)

// narrowQBitReads reads only the leading planes and dimensions of a QBit, where every use of it
// says with constants how many it needs.
var narrowQBitReads = narrowing[qbit.Portion]{
	partial: portionUsed,
	both: func(a, b qbit.Portion) qbit.Portion {
		return qbit.Portion{Bits: max(a.Bits, b.Bits), Dims: max(a.Dims, b.Dims)}
	},
	apply: func(c *plan.StoredColumn, need qbit.Portion) {
		if t := c.Type.NotNull(); need.Bits < 8*t.Elem.Width() || need.Dims < t.Length {
			c.Source.Portion = need
		}
	},
}.run

func portionUsed(call *plan.Call, of *plan.Ref) (used qbit.Portion, known bool) {
	t, name := of.Type.NotNull(), call.Function.Name
	if t.Kind != types.KindQBit {
		return used, false
	}
	switch planes := 8 * t.Elem.Width(); {
	case name == "tupleElement":
		n := positive(call.Args[1]) - 1
		used = qbit.Portion{Bits: n%planes + 1, Dims: (n/planes + 1) * t.Stride}
	case strings.HasSuffix(name, "Transposed") || strings.HasSuffix(name, "TransposedQuantized"):
		if used = (qbit.Portion{Bits: positive(call.Args[2]), Dims: t.Length}); len(call.Args) > 3 {
			used.Dims = positive(call.Args[3])
		}
	}
	return used, used.Bits != 0 && used.Dims != 0
}

// positive returns the value of a positive integer constant, or 0.
func positive(e plan.Expr) int {
	if c, ok := e.(*plan.Const); ok && c.Type.IsInteger() {
		return max(0, int(convert.Numbers[int64](c.Value)[0]))
	}
	return 0
}
