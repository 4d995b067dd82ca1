package explain

import (
	"fmt"
	"strings"

	"searchd/sql/plan"
)

// rowsPerThread is about how many rows a leaf needs to keep one more thread at work.
const rowsPerThread = 16384

// Pipeline returns the processors of each step, last first, with the most threads that run each at once.
func Pipeline(q *plan.Query, threads int) []string {
	lines, _ := newPrinter(Options{}).describe(q.Root).pipeline("", threads)
	return lines
}

type processor struct {
	name    string
	threads int
}

// pipeline also returns how many threads carry the step's rows on.
func (s *step) pipeline(indent string, threads int) (lines []string, width int) {
	processors := s.processors(1)
	var below []string
	width = 1
	for _, input := range s.inputs {
		own, inputWidth := input.pipeline(indent+strings.Repeat("  ", len(processors)), threads)
		below, width = append(below, own...), max(width, inputWidth)
	}
	if len(s.inputs) == 0 {
		width = leafWidth(s.node, threads)
	}
	lines, processors = []string{indent + "(" + s.kind() + ")"}, s.processors(width)
	for i, p := range processors {
		if p.threads > 1 {
			p.name += fmt.Sprint(" × ", p.threads)
		}
		lines = append(lines, indent+strings.Repeat("  ", i)+p.name)
	}
	return append(lines, below...), s.widthAfter(width)
}

func (s *step) kind() string {
	kind, _, _ := strings.Cut(s.title, " ")
	return kind
}

func leafWidth(n plan.Node, threads int) int {
	rows := uint64(threads) * rowsPerThread
	if scan := plan.ScanOf(n); scan != nil {
		rows = uint64(extentOf(scan.Table, scan.Pruning).rows)
	} else if numbers, ok := n.(*plan.Numbers); ok {
		rows = numbers.Count
	} else if source, ok := n.(*plan.Source); ok && source.Next == nil {
		rows = uint64(source.Block.Rows)
	}
	return int(min(uint64(threads), 1+rows/rowsPerThread))
}

func (s *step) widthAfter(width int) int {
	few := false
	switch n := s.node.(type) {
	case *plan.Aggregate:
		few = len(n.Keys) == 0
	case *plan.Sort:
		few = n.Top > 0 && n.Top < rowsPerThread
	case *plan.Limit:
		few = n.Count < rowsPerThread
	case *plan.Ranked:
		few = n.K < rowsPerThread
	}
	if few {
		return 1
	}
	return width
}

func (s *step) processors(width int) []processor {
	switch n := s.node.(type) {
	case *plan.Scan:
		return []processor{{"MergeTreeSelect", width}}
	case *plan.Numbers, *plan.Source:
		return []processor{{"Source", width}}
	case *plan.Aggregate:
		return []processor{{"MergingAggregatedTransform", s.widthAfter(width)}, {"AggregatingTransform", width}}
	case *plan.Sort:
		if n.Top > 0 {
			return []processor{{"MergeSortingTransform", 1}, {"PartialSortingTransform", width}}
		}
	case *plan.Join:
		return []processor{{"JoiningTransform", width}, {"FillingJoinSide", width}}
	case *plan.LimitBy:
		return []processor{{"LimitByTransform", 1}, {"PartialLimitByTransform", width}}
	case *plan.Limit, *plan.Tail, *plan.Fill:
		return []processor{{s.kind(), 1}}
	}
	return []processor{{s.kind() + "Transform", width}}
}
