package ast

// ExplainKind says what EXPLAIN shows.
type ExplainKind uint8

// The kinds of Explain.
const (
	ExplainPlan ExplainKind = iota
	ExplainAST
	ExplainSyntax
	ExplainQueryTree
	ExplainPipeline
	ExplainEstimate
	ExplainWhatIf
	ExplainAnalyze
)

// ExplainKinds has the keywords of each kind.
var ExplainKinds = [...]string{"PLAN", "AST", "SYNTAX", "QUERY TREE", "PIPELINE", "ESTIMATE", "WHATIF", "ANALYZE"}

// Explain is EXPLAIN.
type Explain struct {
	Kind      ExplainKind
	Options   []Setting
	Statement Statement
	Output
}

func (s *Explain) print(p *printer) {
	p.text("EXPLAIN " + ExplainKinds[s.Kind])
	p.settings(" ", s.Options)
	p.clause(" ", s.Statement)
	s.printTo(p)
}

// CreateHypothetical is CREATE HYPOTHETICAL INDEX.
type CreateHypothetical struct {
	IfNotExists bool
	Table       TableName
	Index       IndexDef
	Output
}

func (s *CreateHypothetical) print(p *printer) {
	p.text("CREATE HYPOTHETICAL INDEX ")
	p.textIf(s.IfNotExists, "IF NOT EXISTS ")
	p.name(s.Index.Name)
	p.table(" ON ", s.Table)
	p.indexBody(s.Index)
	s.printTo(p)
}

// DropHypothetical is DROP HYPOTHETICAL INDEX, or with All, DROP ALL HYPOTHETICAL INDEXES.
type DropHypothetical struct {
	All, IfExists bool
	Name          string
	Table         TableName
	Output
}

func (s *DropHypothetical) print(p *printer) {
	if s.All {
		p.text("DROP ALL HYPOTHETICAL INDEXES")
	} else {
		p.text("DROP HYPOTHETICAL INDEX ")
		p.textIf(s.IfExists, "IF EXISTS ")
		p.name(s.Name)
		p.table(" ON ", s.Table)
	}
	s.printTo(p)
}
