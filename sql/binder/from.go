package binder

import (
	"cmp"
	"math"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
)

// relation is a plan and the names of its columns.
type relation struct {
	node    plan.Node
	columns []sourceColumn
}

func (s *scope) from(source ast.Source) (relation, error) {
	switch source := source.(type) {
	case *ast.Table:
		return s.filteredTable(source)
	case *ast.TableFunction:
		if r, ok, err := s.storedFunction(source); ok {
			return r, err
		}
		return s.tableFunction(source)
	case *ast.DerivedTable:
		result, err := s.renamedQuery(source.Query, source.Columns, s.query)
		return result.called(qualifier{alias: source.Alias}), err
	case *ast.Join:
		return s.join(source)
	case *ast.ArrayJoin:
		return s.arrayJoin(source)
	}
	return s.systemTable("one", "")
}

func (r relation) called(name qualifier) relation {
	for i := range r.columns {
		r.columns[i].source = &name
	}
	return r
}

// findWithQuery returns the WITH query that a name means, and the scope that declared it.
func (s *scope) findWithQuery(name ast.TableName) (*withQuery, *scope) {
	for owner := s; owner != nil && name.Database == ""; owner = owner.parent {
		if table := owner.withQuery(name.Name); table != nil {
			return table, owner
		}
	}
	return nil, nil
}

func (s *scope) storedTable(name ast.TableName) (*engine.TableView, error) {
	if s.env.Snapshot == nil {
		return nil, errcode.NotImplemented.Errorf("reading the table %s is not supported in this expression", name.Name)
	}
	return s.env.Snapshot.Resolve(s.env.Locate(name, s.env.Database))
}

func (s *scope) hasTable(name ast.TableName) bool {
	if with, _ := s.findWithQuery(name); with != nil || name.Database == "system" {
		return true
	}
	if _, ok := s.env.Attached[name.Name]; ok && name.Database == "" {
		return true
	}
	_, err := s.storedTable(name)
	return err == nil
}

func (s *scope) isStored(t *ast.Table) bool {
	with, _ := s.findWithQuery(t.TableName)
	_, attached := s.env.Attached[t.Name]
	_, err := s.storedTable(t.TableName)
	return with == nil && !attached && err == nil
}

func (s *scope) table(t *ast.Table) (relation, error) {
	if t.Stream != nil && !s.isStored(t) {
		return relation{}, errcode.NotImplemented.Errorf("STREAM is not supported on %s, which is not a stored table", t.Name)
	}
	if with, owner := s.findWithQuery(t.TableName); with != nil {
		result, err := owner.withTable(with, s.query)
		return result.called(qualifier{table: t.Name, alias: t.Alias}), err
	}
	if cmp.Or(t.Database, s.env.Database) == "system" {
		return s.systemTable(t.Name, t.Alias)
	}
	return s.stored(t)
}

func (s *scope) scan(table *engine.TableView, alias string) (*plan.Scan, []sourceColumn) {
	defs := table.Schema.Columns
	scan := &plan.Scan{Table: table, Columns: make([]plan.StoredColumn, len(defs)), Settings: s.settings}
	columns := make([]plan.Column, len(defs))
	for i := range defs {
		columns[i] = s.query.NewColumn(defs[i].Name, defs[i].Type)
		scan.Columns[i] = plan.StoredColumn{Column: columns[i], Source: defs[i].Ref()}
	}
	scan.BindKeys = storedKeys(table.Schema, columns, s.query)
	return scan, s.withCodes(scan, sourceColumns(columns, qualifier{table.Name.Database, table.Name.Table, alias}))
}

func (s *scope) systemTable(name, alias string) (relation, error) {
	source := qualifier{"system", name, alias}
	header := []types.Field{{Name: "dummy", Type: types.UInt8}}
	block := column.Block{Columns: []column.Column{column.VectorOf[uint8](0)}, Rows: 1}
	switch {
	case name == "numbers" || name == "numbers_mt":
		return s.numbers(0, math.MaxUint64, source), nil
	case name == "one":
	case s.env.System == nil:
		return relation{}, errcode.NotImplemented.Errorf("reading system.%s is not supported in this expression", name)
	default:
		var err error
		if header, block, err = s.env.System(name); err != nil {
			return relation{}, err
		}
	}
	return s.prepared("system."+name, header, block).called(source), nil
}

func (s *scope) numbers(start, count uint64, source qualifier) relation {
	node := &plan.Numbers{Column: s.query.NewColumn("number", types.UInt64), Start: start, Count: count}
	return relation{node, sourceColumns(node.Outputs(), source)}
}

func (s *scope) tableFunction(f *ast.TableFunction) (relation, error) {
	if f.Call.Name == "rrf" {
		return s.rrf(f)
	}
	result, err := s.generated(f.Call)
	return result.called(qualifier{alias: f.Alias}), err
}
