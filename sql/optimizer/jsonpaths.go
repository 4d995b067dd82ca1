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
var narrowJSONReads = narrowing[[]string]{
	partial: pathsUsed,
	both:    func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) },
	apply:   func(c *plan.StoredColumn, paths []string) { c.Source.Paths = strings.Join(paths, "") },
}.run

func pathsUsed(call *plan.Call, of *plan.Ref) ([]string, bool) {
	name, constant := call.Args[len(call.Args)-1].(*plan.Const)
	if call.Function.Name != "getSubcolumn" || of.Type.Kind != types.KindJSON || !constant {
		return nil, false
	}
	paths := dynamic.PathsFor(string(name.Value.(*column.Strings).At(0)))
	return []string{paths}, paths != ""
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
