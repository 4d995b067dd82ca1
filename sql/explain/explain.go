// Package explain prints a plan in the layout of ClickHouse's EXPLAIN.
package explain

import (
	"fmt"
	"strings"

	"searchd/internal/lists"
	"searchd/sql/plan"
	"searchd/sql/shards"
)

// Options are those of the EXPLAIN statement.
type Options struct {
	Indexes bool // show the parts and granules that each scan keeps
	Header  bool // show the columns that each step yields
	Legacy  bool // indent, and draw no lines
	Run     *Run // if set, show what each step cost
}

// Step is a kind of plan node, declared elsewhere, that describes itself.
type Step interface {
	// Explain returns a title and lines of detail. expr prints an expression over the step's inputs.
	Explain(expr func(plan.Expr) string) (title string, details []string)
}

// Plan returns the lines that describe q.
func Plan(q *plan.Query, options Options) []string {
	root := newPrinter(options).describe(q.Root)
	header := make([]string, len(q.Header))
	for i, field := range q.Header {
		header[i] = shortened(field.Name)
	}
	var lines []string
	if options.Run != nil {
		lines = options.Run.summary()
	}
	if options.Legacy {
		return root.appendIndented(lines, "")
	}
	return root.appendLines(append(lines, "Output: "+strings.Join(header, ", "), ""), "", "")
}

func newPrinter(options Options) *printer {
	return &printer{Options: options, names: map[plan.ID]string{}, readTypes: map[*plan.Scan]string{}}
}

type printer struct {
	Options
	names     map[plan.ID]string // of the columns met so far
	readTypes map[*plan.Scan]string
}

type step struct {
	node    plan.Node
	title   string
	details []string
	inputs  []*step
}

func (s *step) detail(format string, args ...any) {
	s.details = append(s.details, fmt.Sprintf(format, args...))
}

func (s *step) list(label string, items []string) {
	if len(items) > 0 {
		s.detail("%s: %s", label, strings.Join(items, ", "))
	}
}

// appendLines draws s, with first before its title and indent before its other lines.
func (s *step) appendLines(lines []string, first, indent string) []string {
	lines = append(lines, first+s.title)
	rail := "│  "
	if len(s.inputs) == 0 {
		rail = "   "
	}
	for _, detail := range s.details {
		lines = append(lines, indent+rail+detail)
	}
	for i, input := range s.inputs {
		if i < len(s.inputs)-1 {
			lines = input.appendLines(lines, indent+"├──", indent+"│  ")
		} else {
			lines = input.appendLines(lines, indent+"└──", indent+"   ")
		}
	}
	return lines
}

func (s *step) appendIndented(lines []string, indent string) []string {
	lines = append(lines, indent+s.title)
	for _, detail := range s.details {
		lines = append(lines, indent+detail)
	}
	for _, input := range s.inputs {
		lines = input.appendIndented(lines, indent+"  ")
	}
	return lines
}

func (p *printer) describe(n plan.Node) *step {
	s := &step{node: n}
	p.noteReadType(n)
	for _, input := range n.Inputs() {
		s.inputs = append(s.inputs, p.describe(*input))
	}
	switch n := n.(type) {
	case *plan.Project:
		if p.project(s, n); len(s.details) == 0 {
			return s.inputs[0] // it only picks columns
		}
	case *plan.Scan:
		p.scan(s, n)
	case *plan.Fetch:
		s.title = fmt.Sprintf("LazilyRead (%s)", n.Table.Name)
		s.list("Output", lists.Map(n.Columns, p.stored))
	case *plan.Source:
		s.title = fmt.Sprintf("ReadFromPreparedSource (%s)", n.Name)
	case *plan.External:
		s.title = fmt.Sprintf("ReadFromExternal (%s)", n.Name)
		s.list("Output", lists.Map(n.Columns, p.stored))
		if leaf, ok := shards.LeafOf(nil, n); ok {
			s.detail("Each shard runs: %s", leaf.Explain(n.Columns))
		}
	case *plan.Numbers:
		s.title = "ReadFromSystemNumbers"
	case *plan.Filter:
		s.title = "Filter"
		s.detail("Filter column: %s", p.expr(n.Condition))
	case *plan.Sort:
		p.sort(s, n)
	case *plan.Limit:
		s.title = "Limit"
		s.window(n.Offset, n.Count, n.Ties != nil)
	case *plan.LimitBy:
		s.title = "LimitBy"
		s.list("Keys", lists.Map(n.Keys, p.name))
		s.window(n.Offset, n.Count, false)
	case *plan.Aggregate:
		p.aggregate(s, n)
	case *plan.Union:
		s.title = "Union"
		for i, c := range n.Branches[0].Outputs() {
			if own := n.Columns[i]; own.Name == "" {
				p.names[own.ID] = p.name(c.ID)
			}
		}
	case Step:
		s.title, s.details = n.Explain(p.expr)
	default:
		s.title = kindOf(n)
	}
	for _, c := range n.Outputs() {
		if p.names[c.ID] == "" {
			p.names[c.ID] = shortened(c.Name)
		}
	}
	if p.Header {
		s.list("Header", lists.Map(n.Outputs(), func(c plan.Column) string { return p.name(c.ID) + " " + c.Type.String() }))
	}
	if scan := plan.ScanOf(n); scan != nil && p.Indexes {
		s.indexes(scan)
	}
	if p.Run != nil {
		p.Run.costs(s, n)
	}
	return s
}

func kindOf(n plan.Node) string { return strings.TrimPrefix(fmt.Sprintf("%T", n), "*plan.") }

func (p *printer) name(id plan.ID) string { return p.names[id] }

func (p *printer) project(s *step, n *plan.Project) {
	s.title = "Expression"
	for _, a := range n.Assignments {
		text := p.expr(a.Expr)
		switch _, renames := a.Expr.(*plan.Ref); {
		case renames:
			p.names[a.ID] = text
		case a.Name == "" || len(a.Name) > maxName || strings.ContainsAny(a.Name, "(['") || a.Name == text:
			p.names[a.ID] = shortened(text)
			s.detail("%s", text)
		default:
			p.names[a.ID] = a.Name
			s.detail("%s AS %s", text, a.Name)
		}
	}
}

func (s *step) window(offset, count uint64, ties bool) {
	switch {
	case ties:
		s.detail("Limit %d WITH TIES", count)
	case count != plan.NoLimit:
		s.detail("Limit %d", count)
	}
	if offset > 0 {
		s.detail("Offset %d", offset)
	}
}

func (p *printer) sort(s *step, n *plan.Sort) {
	s.title = "Sorting"
	s.list("Sort description", lists.Map(n.Keys, func(key plan.SortKey) string {
		order := " ASC"
		if key.Descending {
			order = " DESC"
		}
		if key.NullsFirst {
			order += " NULLS FIRST"
		}
		return p.name(key.ID) + order
	}))
	if n.Top > 0 {
		s.window(0, n.Top, n.WithTies)
	}
}

func (p *printer) aggregate(s *step, n *plan.Aggregate) {
	s.title = "Aggregating"
	s.list("Keys", lists.Map(n.Keys, func(key plan.Column) string { return p.name(key.ID) }))
	s.list("Aggregates", lists.Map(n.Calls, func(call plan.AggregateCall) string {
		args := strings.Join(lists.Map(call.Args, p.name), ", ")
		if call.Function.Distinct {
			args = "DISTINCT " + args
		}
		p.names[call.ID] = call.Function.Name + "(" + args + ")"
		return p.names[call.ID]
	}))
}
