package ast

// System is a SYSTEM statement. Any action that has no constant asks for what is always so, such as an empty cache.
type System struct {
	Action string
	Table  TableName // empty for all
	Output
}

// The actions that change something.
const (
	StopMerges  = "STOP MERGES"
	StartMerges = "START MERGES"
)

func (s *System) print(p *printer) {
	if p.text("SYSTEM ", s.Action); s.Table.Name != "" {
		p.table(" ", s.Table)
	}
	s.printTo(p)
}
