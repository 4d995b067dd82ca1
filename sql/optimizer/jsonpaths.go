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

// pathsFromMetadata answers distinctJSONPaths of a whole table from the lists that its parts keep.
func pathsFromMetadata(_ *plan.Query, n plan.Node) plan.Node {
	aggregate, ok := n.(*plan.Aggregate)
	if !ok || len(aggregate.Keys) > 0 || len(aggregate.Calls) == 0 {
		return n
	}
	block := column.Block{Rows: 1}
	for _, call := range aggregate.Calls {
		if call.Function.Name != "distinctJSONPaths" {
			return n
		}
		paths, ok := storedPaths(aggregate.Input, call.Args[0])
		if !ok {
			return n
		}
		block.Columns = append(block.Columns, column.ArrayOf(column.StringsOf(paths...)))
	}
	return plan.NewSource("JSON paths of parts", aggregate.Outputs(), block)
}

// storedPaths returns the paths of an output of n, if that is all the rows of a stored column.
func storedPaths(n plan.Node, id plan.ID) (paths []string, ok bool) {
	if project, ok := n.(*plan.Project); ok {
		for _, a := range project.Assignments {
			if ref, ok := a.Expr.(*plan.Ref); ok && a.ID == id {
				return storedPaths(project.Input, ref.ID)
			}
		}
		return storedPaths(project.Input, id)
	}
	scan, ok := n.(*plan.Scan)
	if !ok || scan.Filter != nil || len(scan.Table.Parts) == 0 {
		return nil, false
	}
	i := slices.IndexFunc(scan.Columns, func(c plan.StoredColumn) bool { return c.ID == id && c.Type.Kind == types.KindJSON })
	for _, p := range scan.Table.Parts {
		if i < 0 || p.Deleted != nil || p.ColumnBytes(scan.Columns[i].Source.ID) == 0 {
			return nil, false // the list has the paths of deleted rows, or the column is yet to be filled
		}
		more, err := p.JSONPaths(scan.Columns[i].Source)
		if err != nil {
			return nil, false // the scan reports it
		}
		paths = append(paths, more...)
	}
	slices.Sort(paths)
	return slices.Compact(paths), true
}
