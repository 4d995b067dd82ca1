package sql

import (
	"slices"
	"strings"

	"searchd/engine"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/ddl"
	"searchd/sql/explain"
	"searchd/sql/optimizer"
	"searchd/sql/plan"
	"searchd/sql/settings"
	"searchd/sql/system"
)

const maxHypotheticalIndexes = 1000

func (s *Session) hypotheticalAt(table engine.Name, name string) int {
	return slices.IndexFunc(s.hypothetical, func(i system.HypotheticalIndex) bool { return i.Table == table && i.Name == name })
}

func (r *run) createHypothetical(s *ast.CreateHypothetical) error {
	table, err := r.snapshot.Resolve(r.fullName(s.Table))
	if err != nil {
		return err
	}
	index, err := ddl.HypotheticalIndex(s.Index)
	switch exists := r.session.hypotheticalAt(table.Name, index.Name) >= 0; {
	case err != nil || exists && s.IfNotExists:
		return err
	case exists:
		return errcode.BadArguments.Errorf("table %s already has a hypothetical index %s", table.Name, ast.QuoteIdent(index.Name))
	case len(r.session.hypothetical) >= maxHypotheticalIndexes:
		return errcode.BadArguments.Errorf("a session may have at most %d hypothetical indexes", maxHypotheticalIndexes)
	}
	q := &plan.Query{}
	var columns []plan.Column
	for _, c := range table.Schema.Columns {
		columns = append(columns, q.NewColumn(c.Name, c.Type))
	}
	if _, err := binder.Exprs(&binder.Env{Settings: &r.settings}, []ast.Expr{s.Index.Expr}, columns, q); err != nil {
		return err
	}
	index.Name = strings.Clone(index.Name)
	r.session.hypothetical = append(slices.Clip(r.session.hypothetical), system.HypotheticalIndex{Table: table.Name, IndexDef: index})
	return nil
}

func (r *run) dropHypothetical(s *ast.DropHypothetical) error {
	if s.All {
		r.session.hypothetical = nil
		return nil
	}
	name := r.fullName(s.Table)
	if table, err := r.snapshot.Resolve(name); err == nil { // the index outlives a table that is dropped
		name = table.Name
	}
	if at := r.session.hypotheticalAt(name, s.Name); at >= 0 {
		r.session.hypothetical = slices.Concat(r.session.hypothetical[:at], r.session.hypothetical[at+1:])
	} else if !s.IfExists {
		return errcode.BadArguments.Errorf("table %s has no hypothetical index %s", name, ast.QuoteIdent(s.Name))
	}
	return nil
}

// trials returns the session's hypothetical indexes on the table of a scan.
func (r *run) trials(q *plan.Query, scan *plan.Scan) (trials []explain.Trial) {
	var filtered []plan.Column
	for _, c := range scan.FilterColumns {
		filtered = append(filtered, c.Column)
	}
	for _, index := range r.session.hypothetical {
		if index.Table != scan.Table.Name {
			continue
		}
		trial := explain.Trial{Index: index.IndexDef, Pruning: scan.Pruning}
		if trial.Column, trial.Skips = scan.Table.Schema.SkipColumn(ddl.Compiler{}, index.IndexDef); trial.Column.Derived != nil {
			// It does not bind unless the filter reads all of its columns, and then the filter cannot hold it.
			parsed, _ := binder.ParseAll([]string{index.Expr})
			bound, _ := binder.Exprs(&binder.Env{Settings: new(settings.Default())}, parsed, filtered, q)
			for _, e := range bound {
				trial.Pruning = optimizer.PruningWith(scan, plan.StoredExpr{Expr: e, Source: trial.Column})
			}
		}
		trials = append(trials, trial)
	}
	return trials
}
