package optimizer

import (
	"slices"
	"strings"

	"searchd/engine/column"
	"searchd/engine/dynamic"
	"searchd/engine/types"
	"searchd/sql/plan"
)

// narrowJSONReads reads only some paths of a JSON column, if every use of it is a subcolumn.
func narrowJSONReads(q *plan.Query) error {
	if !readsJSON(q.Root) {
		return nil
	}
	needs := pathNeeds{}
	for _, c := range q.Root.Outputs() {
		needs.addWhole(c.ID)
	}
	needs.narrow(q.Root)
	return nil
}

func readsJSON(n plan.Node) bool {
	isJSON := func(c plan.StoredColumn) bool { return c.Type.Kind == types.KindJSON }
	switch n := n.(type) {
	case *plan.Scan:
		return slices.ContainsFunc(n.Columns, isJSON) || slices.ContainsFunc(n.FilterColumns, isJSON)
	case *plan.Fetch:
		if slices.ContainsFunc(n.Columns, isJSON) {
			return true
		}
	}
	return slices.ContainsFunc(n.Inputs(), func(input *plan.Node) bool { return readsJSON(*input) })
}

// pathNeeds lists the paths of each column that later steps use. An empty one stands for all.
type pathNeeds map[plan.ID][]string

func (p pathNeeds) addWhole(id plan.ID) { p[id] = append(p[id], "") }

func (p pathNeeds) narrow(n plan.Node) {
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
				p[ref.ID] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p[ref.ID], p[a.ID]))))
			} else {
				p.addUses(a.Expr)
			}
		}
	default:
		eachRead(n, p.addUses, p.addWhole)
	}
	for _, input := range n.Inputs() {
		p.narrow(*input)
	}
}

func (p pathNeeds) applyTo(columns []plan.StoredColumn) {
	for i, c := range columns {
		if c.Type.Kind == types.KindJSON && !slices.Contains(p[c.ID], "") {
			columns[i].Source.Paths = strings.Join(p[c.ID], "")
		}
	}
}

func (p pathNeeds) addUses(e plan.Expr) {
	call, ok := e.(*plan.Call)
	if !ok {
		plan.EachRef(e, func(ref *plan.Ref) { p.addWhole(ref.ID) })
		return
	}
	if call.Function.Name == "getSubcolumn" {
		ref, isRef := call.Args[0].(*plan.Ref)
		if name, isConst := call.Args[len(call.Args)-1].(*plan.Const); isRef && isConst {
			p[ref.ID] = append(p[ref.ID], dynamic.PathsFor(string(name.Value.(*column.Strings).At(0))))
			return
		}
	}
	for _, arg := range call.Args {
		p.addUses(arg)
	}
}
