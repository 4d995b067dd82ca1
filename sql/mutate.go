package sql

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/bitmap"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/ddl"
	"searchd/sql/plan"
)

// holding calls change with some tables that nobody else can write to meanwhile. Its queries read their rows as stored.
func (r *run) holding(ctx context.Context, names []engine.Name, change func(*engine.Hold, []*engine.TableView) error) error {
	h, err := r.db.Hold(ctx, names...)
	if err != nil {
		return err
	}
	defer h.Release()
	before := r.snapshot
	defer func() { r.snapshot = before }()
	r.snapshot, r.settings.Final = h.Snapshot, false
	tables := make([]*engine.TableView, len(names))
	for i, name := range names {
		if tables[i], err = h.Snapshot.Table(name); err != nil {
			return err
		}
	}
	return change(h, tables)
}

// copyRows appends rows that were stored before, so that constraints and materialized views have seen them.
func (r *run) copyRows(w *engine.Write, names []string, rows *ast.Select) error {
	q, err := r.plan(ast.NewQuery(rows))
	if err != nil {
		return err
	}
	return r.appendQuery(&sink{write: w}, names, q)
}

func columnNames(columns []engine.ColumnDef) []string {
	return types.Names((&engine.Schema{Columns: columns}).Fields())
}

// commandsFor returns what to do to a table, given its definition once no other statement can change its rows.
// One from before that may be outdated, or of another table that had the name.
type commandsFor func(*engine.Schema) ([]ast.AlterCommand, error)

func given(commands ...ast.AlterCommand) commandsFor {
	return func(*engine.Schema) ([]ast.AlterCommand, error) { return commands, nil }
}

// delete runs commands that only delete rows.
func (r *run) delete(ctx context.Context, name engine.Name, o engine.WriteOptions, choose commandsFor) error {
	w, err := r.db.NewWrite(ctx, name, o)
	if err != nil {
		return err
	}
	defer w.Abort()
	w.DeleteWhere(func(table *engine.TableView) ([]bitmap.Bitmap, error) {
		commands, err := choose(table.Schema)
		if len(commands) == 0 || err != nil {
			return nil, err
		}
		_, touched, err := conditions(table.Schema, commands)
		if err != nil {
			return nil, err
		}
		return r.matcher(touched)(table)
	})
	if err = r.commit(w, nil); errors.Is(err, engine.ErrTryAgain) { // an ALTER that it waited for made the table anew
		return r.delete(ctx, name, o, choose)
	}
	return err
}

// marks holds a bitmap or nil for each part of a table.
type marks []bitmap.Bitmap

func (m marks) add(table *engine.TableView, addresses column.Column) {
	for _, address := range column.Values[uint64](addresses) {
		part := address >> 32
		if m[part] == nil {
			m[part] = bitmap.New(table.Parts[part].Rows())
		}
		m[part].Add(uint32(address))
	}
}

// matcher returns the function that finds, in each part of a table, the rows that satisfy where.
func (r *run) matcher(where ast.Expr) func(*engine.TableView) ([]bitmap.Bitmap, error) {
	return func(table *engine.TableView) ([]bitmap.Bitmap, error) {
		q, err := r.bind(func(env *binder.Env) (*plan.Query, error) { return binder.Matching(env, table, where) })
		if err == nil {
			err = r.optimize(q)
		}
		if err != nil {
			return nil, err
		}
		matches := make(marks, len(table.Parts))
		return matches, r.execution.Run(q.Root, func(block column.Block) error {
			matches.add(table, block.Columns[0])
			return nil
		})
	}
}

// mutate runs commands that change or delete rows, each after the one before, in one commit.
func (r *run) mutate(ctx context.Context, name engine.Name, commands []ast.AlterCommand) error {
	if slices.ContainsFunc(commands, func(c ast.AlterCommand) bool { return c.Kind == ast.UpdateWhere || c.Kind == ast.ClearColumn }) {
		return r.update(ctx, name, given(commands...))
	}
	scattered := slices.ContainsFunc(commands, func(c ast.AlterCommand) bool { return c.Kind != ast.DropPartition })
	return r.delete(ctx, name, engine.WriteOptions{FreesSpace: !scattered}, given(commands...))
}

// conditions returns which rows each command is for, and which rows any is.
func conditions(schema *engine.Schema, commands []ast.AlterCommand) (each []ast.Expr, touched ast.Expr, err error) {
	for _, c := range commands {
		where, err := inPartition(schema, c.Partition)
		if err != nil {
			return nil, nil, err
		}
		if c.Partition == nil && c.Where != nil {
			where = c.Where
		} else if c.Where != nil {
			where = ast.NewCall("and", where, c.Where)
		}
		each = append(each, where)
	}
	if len(each) == 1 {
		return each, each[0], nil
	}
	return each, ast.NewCall("or", each...), nil
}

// update deletes the rows that the commands touch, and appends what becomes of them.
func (r *run) update(ctx context.Context, name engine.Name, choose commandsFor) error {
	return r.holding(ctx, []engine.Name{name}, func(h *engine.Hold, tables []*engine.TableView) error {
		table := tables[0]
		commands, err := choose(table.Schema)
		if len(commands) == 0 || err != nil {
			return err
		}
		names, err := carriedColumns(table.Schema, commands)
		if err != nil {
			return err
		}
		rows, err := updatedRows(table, commands, names)
		if err != nil {
			return err
		}
		q, err := r.plan(ast.NewQuery(rows))
		if err != nil {
			return err
		}
		w, n, old := h.NewWrite(ctx, table, r.writeOptions()), len(names), make(marks, len(table.Parts))
		defer w.Abort()
		shape, err := r.newShaper(table.Schema, names, q.Header[:n], convert.New)
		if err != nil {
			return err
		}
		to := &sink{write: w}
		w.DeleteWhere(func(*engine.TableView) ([]bitmap.Bitmap, error) { return old, nil })
		return r.commit(w, r.execution.Run(q.Root, func(block column.Block) error {
			old.add(table, block.Columns[n])
			live := column.RowsWith(column.Values[uint8](block.Columns[n+1]), 0)
			if block.Columns = block.Columns[:n]; len(live) < block.Rows {
				block = block.Take(live)
			}
			if block, err = shape.apply(block, nil); err != nil {
				return err
			}
			return to.append(block)
		}))
	})
}

// carriedColumns checks what the commands change, and returns the kept columns that are not to be computed afresh.
func carriedColumns(schema *engine.Schema, commands []ast.AlterCommand) ([]string, error) {
	var changed, afresh []string
	for _, c := range commands {
		for _, a := range c.Assignments {
			def := schema.Column(a.Column)
			if def != nil && def.Kind != engine.Ordinary {
				return nil, errcode.CannotUpdateColumn.Errorf("cannot update the %s column %s", def.Kind, ast.QuoteIdent(a.Column))
			}
			changed = append(changed, a.Column)
		}
		if name := c.Column.Name; name != "" && (schema.Column(name) != nil || !c.Guarded) {
			changed, afresh = append(changed, name), append(afresh, name)
		}
	}
	for i := 0; i < len(changed); i++ {
		name := changed[i]
		if schema.Column(name) == nil {
			return nil, errcode.NoSuchColumnInTable.Errorf("the table has no column %s", ast.QuoteIdent(name))
		}
		if ddl.InKey(schema, name) || slices.Contains(schema.UniqueKey, name) {
			return nil, errcode.CannotUpdateColumn.Errorf("cannot update column %s: a key uses it", ast.QuoteIdent(name))
		}
		for _, c := range schema.Columns {
			// What was computed from a value outlives its TTL.
			if commands[0].Kind != ast.MaterializeTTL && follows(schema, c, name) && !slices.Contains(changed, c.Name) {
				changed, afresh = append(changed, c.Name), append(afresh, c.Name)
			}
		}
	}
	return slices.DeleteFunc(columnNames(binder.Kept(schema)), func(name string) bool { return slices.Contains(afresh, name) }), nil
}

// follows reports whether c is to be computed again when another column changes. One that needs an EPHEMERAL value cannot be.
func follows(schema *engine.Schema, c engine.ColumnDef, changed string) bool {
	reads := func(name string) bool { return binder.Reads([]string{c.Default}, name) }
	return (c.Kind == engine.Materialized || c.Kind == engine.Alias) && reads(changed) &&
		!slices.ContainsFunc(schema.Columns, func(other engine.ColumnDef) bool { return other.Kind == engine.Ephemeral && reads(other.Name) })
}

const deletedColumn = "\x00deleted"

// updatedRows selects, of each row that a command touches: the named columns as they end up, its address, and whether it is deleted.
func updatedRows(table *engine.TableView, commands []ast.AlterCommand, names []string) (*ast.Select, error) {
	each, touched, err := conditions(table.Schema, commands)
	if err != nil {
		return nil, err
	}
	readable := slices.DeleteFunc(slices.Clone(table.Schema.Columns), func(c engine.ColumnDef) bool { return c.Kind == engine.Ephemeral })
	rows := binder.SelectFrom(table.Name, readable)
	rows.Where = touched
	rows.Columns = append(rows.Columns, ast.NewIdent(binder.AddressColumn), &ast.Aliased{Expr: ast.NewUint(0), Name: deletedColumn})
	all := append(columnNames(readable), binder.AddressColumn, deletedColumn)
	for i, c := range commands {
		values := map[string]ast.Expr{}
		for _, a := range c.Assignments {
			values[a.Column] = ast.NewCast(a.Value, ast.Type(table.Schema.Column(a.Column).Type.String()))
		}
		if c.Kind == ast.DeleteWhere || c.Kind == ast.DropPartition {
			values[deletedColumn] = ast.NewUint(1)
		}
		for name, value := range values {
			if len(commands) > 1 {
				values[name] = ast.NewCall("if", each[i], value, ast.NewIdent(name))
			}
		}
		rows = replaced(rows, all, values)
	}
	return replaced(rows, slices.Concat(names, all[len(readable):]), nil), nil
}

// replaced selects the named columns of rows, some with new values. Those get their names in a
// second step, so that each is computed from the row as it was.
func replaced(rows *ast.Select, names []string, values map[string]ast.Expr) *ast.Select {
	computed := &ast.Select{From: &ast.DerivedTable{Query: ast.NewQuery(rows)}}
	named := &ast.Select{From: &ast.DerivedTable{Query: ast.NewQuery(computed)}}
	for _, name := range names {
		interim := "\x00new " + name
		computed.Columns = append(computed.Columns, &ast.Aliased{Expr: cmp.Or(values[name], ast.Expr(ast.NewIdent(name))), Name: interim})
		named.Columns = append(named.Columns, &ast.Aliased{Expr: ast.NewIdent(interim), Name: name})
	}
	return named
}
