package optimizer

import (
	"math"
	"strings"

	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/qbit"
	"searchd/sql/plan"
)

// narrowQBitReads reads only the leading planes and dimensions of a QBit, where every use of it
// says with constants how many it needs.
func narrowQBitReads(q *plan.Query) error {
	needs := portions{}
	for _, c := range q.Root.Outputs() {
		needs.addWhole(c)
	}
	needs.narrow(q.Root)
	return nil
}

// portions says how much of each column later steps use.
type portions map[plan.ID]qbit.Portion

var whole = qbit.Portion{Bits: math.MaxInt, Dims: math.MaxInt}

func (p portions) add(id plan.ID, more qbit.Portion) {
	if more != (qbit.Portion{}) {
		p[id] = qbit.Portion{Bits: max(p[id].Bits, more.Bits), Dims: max(p[id].Dims, more.Dims)}
	}
}

func (p portions) addWhole(c plan.Column) {
	if c.Type.NotNull().Kind == types.KindQBit {
		p[c.ID] = whole
	}
}

func (p portions) narrow(n plan.Node) {
	switch n := n.(type) {
	case *plan.Scan:
		p.addUses(n.Filter)
		p.applyTo(n.Columns)
		p.applyTo(n.FilterColumns)
	case *plan.Fetch:
		p.applyTo(n.Columns)
		for _, c := range n.Columns {
			delete(p, c.ID) // a Scan below may read less of the same column
		}
	case *plan.Project:
		for _, a := range n.Assignments {
			if ref, ok := a.Expr.(*plan.Ref); ok {
				p.add(ref.ID, p[a.ID])
			} else {
				p.addUses(a.Expr)
			}
		}
	case *plan.Union:
		for _, branch := range n.Branches {
			for i, c := range branch.Outputs() {
				p.add(c.ID, p[n.Columns[i].ID])
			}
		}
	default:
		eachRead(n, p.addUses, func(id plan.ID) { p[id] = whole })
	}
	for _, input := range n.Inputs() {
		p.narrow(*input)
	}
}

func (p portions) applyTo(columns []plan.StoredColumn) {
	for i, c := range columns {
		if t, need := c.Type.NotNull(), p[c.ID]; t.Kind == types.KindQBit && (need.Bits < 8*t.Elem.Width() || need.Dims < t.Length) {
			columns[i].Source.Portion = need
		}
	}
}

func (p portions) addUses(e plan.Expr) {
	var operands []plan.Expr
	switch e := e.(type) {
	case *plan.Ref:
		p.addWhole(e.Column)
	case *plan.Map:
		p.addUses(e.Body)
		operands = e.Arrays
	case *plan.Call:
		operands = e.Args
		if ref, used := portionUsed(e); ref != nil {
			p.add(ref.ID, used)
			operands = operands[1:]
		}
	}
	for _, operand := range operands {
		p.addUses(operand)
	}
}

// portionUsed returns the QBit column that is a call's first argument, if the call reads a known part of it.
func portionUsed(call *plan.Call) (*plan.Ref, qbit.Portion) {
	if len(call.Args) < 2 {
		return nil, whole
	}
	ref, ok := call.Args[0].(*plan.Ref)
	if !ok || ref.Type.NotNull().Kind != types.KindQBit {
		return nil, whole
	}
	t, name := ref.Type.NotNull(), call.Function.Name
	var used qbit.Portion
	switch planes := 8 * t.Elem.Width(); {
	case name == "tupleElement":
		n := positive(call.Args[1]) - 1
		used = qbit.Portion{Bits: n%planes + 1, Dims: (n/planes + 1) * t.Stride}
	case strings.HasSuffix(name, "Transposed") || strings.HasSuffix(name, "TransposedQuantized"):
		if used = (qbit.Portion{Bits: positive(call.Args[2]), Dims: t.Length}); len(call.Args) > 3 {
			used.Dims = positive(call.Args[3])
		}
	}
	if used.Bits == 0 || used.Dims == 0 {
		return nil, whole
	}
	return ref, used
}

// positive returns the value of a positive integer constant, or 0.
func positive(e plan.Expr) int {
	if c, ok := e.(*plan.Const); ok && c.Type.IsInteger() {
		return max(0, int(convert.Numbers[int64](c.Value)[0]))
	}
	return 0
}
