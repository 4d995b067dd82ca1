package sql

import (
	"context"
	"maps"
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/ddl"
	"searchd/sql/plan"
)

// damageIn returns the damage of a table that q reads, whose other parts alone would give a wrong answer.
func damageIn(q *plan.Query) (damage error) {
	plan.AnyNode(q.Root, func(n plan.Node) bool {
		if scan, ok := n.(*plan.Scan); ok {
			damage = scan.Table.Damage()
		}
		return damage != nil
	})
	return damage
}

// findings are the rows that CHECK answers with.
type findings struct {
	databases, tables, parts, messages []string
	passed                             []uint8
}

func (f *findings) add(table engine.Name, part string, damage error) {
	passed, message := uint8(1), ""
	if damage != nil {
		passed, message = 0, damage.Error()
	}
	f.databases, f.tables, f.parts = append(f.databases, table.Database), append(f.tables, table.Table), append(f.parts, part)
	f.passed, f.messages = append(f.passed, passed), append(f.messages, message)
}

// check gives a row for each part, and for each damaged file that all tables share.
func (r *run) check(ctx context.Context, s *ast.Check) error {
	tables := allTables(r.snapshot)
	if s.Table.Name != "" {
		t, err := r.snapshot.Resolve(r.fullName(s.Table))
		if err != nil {
			return err
		}
		if tables = []*engine.TableView{t}; !t.Schema.HasRows() {
			return errcode.NotImplemented.Errorf("table %s cannot be checked, as its engine is %s", t.Name, ddl.EngineName(t.Schema))
		}
	}
	var found findings
	for _, t := range tables {
		parts, damaged := t.Parts, t.Damaged
		if detached, err := r.snapshot.Table(shelfOf(t.Schema)); err == nil {
			parts, damaged = slices.Concat(parts, detached.Parts), slices.Concat(damaged, detached.Damaged)
		}
		for _, p := range damaged {
			if s.Part == "" || s.Part == p.Name() {
				found.add(t.Name, p.Name(), p.Err)
			}
		}
		for _, p := range parts {
			if s.Part == "" || s.Part == p.Name() {
				found.add(t.Name, p.Name(), r.db.CheckPart(ctx, p))
			}
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
		}
	}
	if s.Part != "" && found.parts == nil {
		return errcode.BadArguments.Errorf("table %s has no part %s", tables[0].Name, ast.QuoteString(s.Part))
	}
	shared := r.db.CheckJournal()
	for _, name := range slices.Sorted(maps.Keys(shared)) {
		found.add(engine.Name{}, name, shared[name])
	}
	return r.answerCheck(found, s.Table.Name == "")
}

func (r *run) answerCheck(f findings, withTables bool) error {
	if r.settings.CheckQuerySingleValueResult {
		result := column.VectorOf(slices.Min(append(f.passed, 1)))
		return r.answer([]types.Field{{Name: "result", Type: types.UInt8}}, column.Block{Columns: []column.Column{result}, Rows: 1})
	}
	header := []types.Field{{Name: "database", Type: types.String}, {Name: "table", Type: types.String},
		{Name: "part_path", Type: types.String}, {Name: "is_passed", Type: types.UInt8}, {Name: "message", Type: types.String}}
	columns := []column.Column{column.StringsOf(f.databases...), column.StringsOf(f.tables...),
		column.StringsOf(f.parts...), column.VectorOf(f.passed...), column.StringsOf(f.messages...)}
	if !withTables {
		header, columns = header[2:], columns[2:]
	}
	return r.answer(header, column.Block{Columns: columns, Rows: len(f.parts)})
}
