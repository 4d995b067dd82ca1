package sql

import (
	"context"
	"net/http"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/ddl"
	"searchd/sql/external"
	"searchd/sql/plan"
)

// outside opens the outside tables of a statement.
type outside struct{ *run }

func (o outside) sources() external.Sources { return o.session.engine.sources }

func (o outside) HasFunction(name string) bool { return o.sources().Function(name) != nil }

func (o outside) Function(call *ast.Call) (*binder.External, error) {
	table, err := o.open(o.sources().Function(call.Name), call, nil)
	return o.described(call.Name, table, err)
}

func (o outside) Engine(t *engine.TableView) (*binder.External, error) {
	open := func(t *engine.TableView) (external.Table, error) { return o.openStored(t.Schema) }
	if isDictionary(t) {
		open = o.dictionaryTable
	} else if isFileLog(t) {
		open = o.fileLogTable
	}
	table, err := open(t)
	return o.described(t.Name.String(), table, err)
}

func (o outside) described(name string, table external.Table, err error) (*binder.External, error) {
	if err != nil {
		return nil, err
	}
	description, err := table.Describe(o.ctx)
	return &binder.External{Name: name, Table: table, Description: description}, err
}

func checkPlainColumns(schema *engine.Schema) error {
	for _, c := range schema.Columns {
		if c.Default != "" || c.Kind != engine.Ordinary {
			return errcode.NotImplemented.Errorf("column %s: the engine %s does not support computed columns and defaults", ast.QuoteIdent(c.Name), schema.Engine.Name)
		}
	}
	return nil
}

func (o outside) openStored(schema *engine.Schema) (external.Table, error) {
	if schema.Engine.Name == dictionaryEngine || schema.Engine.Name == fileLogEngine {
		return nil, errcode.NotImplemented.Errorf("a table of the engine %s cannot be written to", schema.Engine.Name)
	}
	if err := checkPlainColumns(schema); err != nil {
		return nil, err
	}
	call, err := ddl.ExternalEngine(schema)
	if err != nil {
		return nil, err
	}
	var columns []types.Field
	if len(schema.Columns) > 0 {
		columns = schema.Fields()
	}
	return o.open(o.sources().Engine(call.Name), call, columns)
}

func (o outside) open(source *external.Source, call *ast.Call, columns []types.Field) (external.Table, error) {
	if source == nil {
		return nil, errcode.NotImplemented.Errorf("%s is not supported here", call.Name)
	}
	use, err := o.newCall(call)
	if err != nil {
		return nil, err
	}
	use.Columns = columns
	return source.Open(use)
}

// newCall reads arguments that binder.ExternalCall has reduced.
func (o outside) newCall(call *ast.Call) (use external.Call, err error) {
	o.secrets.note(call)
	s := &o.settings
	use = external.Call{Settings: s, QueryID: o.ID, Write: WriteOptions(s)}
	for _, arg := range call.Args {
		list, ok := arg.(*ast.Call)
		if !ok {
			use.Args = append(use.Args, arg.(*ast.Literal).Str)
		} else if use.Headers, err = headersOf(list); err != nil {
			return use, err
		}
	}
	use.Read, err = binder.ReadOptions(s)
	use.Read.TempDir = o.session.engine.tempDir
	return use, err
}

func headersOf(list *ast.Call) (http.Header, error) {
	headers := http.Header{}
	for _, arg := range list.Args {
		pair, ok := arg.(*ast.Call)
		if !ok || pair.Name != "equals" || len(pair.Args) != 2 {
			return nil, errcode.BadArguments.Errorf("headers takes arguments of the form 'name' = 'value'")
		}
		name, isName := pair.Args[0].(*ast.Literal)
		value, isValue := pair.Args[1].(*ast.Literal)
		if !isName || !isValue {
			return nil, errcode.BadArguments.Errorf("the name and the value of a header are strings")
		}
		headers.Add(name.Str, value.Str)
	}
	return headers, nil
}

// createTable makes a table of an outside engine. One without columns takes those of its query or its data.
func (o outside) createTable(ctx context.Context, name engine.Name, s *ast.CreateTable, mode engine.CreateMode) (err error) {
	var q *plan.Query
	if s.AsSelect != nil {
		if q, err = o.plan(s.AsSelect); err != nil {
			return err
		}
	}
	call, err := binder.ExternalCall(o.env(), s.Engine)
	if err != nil {
		return err
	}
	columns := headerOf(q)
	if len(s.Columns) == 0 && q == nil {
		table, err := o.open(o.sources().Engine(call.Name), call, nil)
		found, err := o.described(call.Name, table, err)
		if err != nil {
			return err
		}
		columns = found.Columns[:len(found.Columns)-found.Virtual]
	}
	schema, err := ddl.NewExternalSchema(s, call, columns)
	if err != nil {
		return err
	}
	table, err := o.openStored(schema)
	if err == nil && q != nil && !s.Empty {
		if _, missing := o.snapshot.Table(name); missing == nil && mode == engine.FailIfExists {
			return errcode.TableAlreadyExists.Errorf("table %s already exists", name)
		}
		if err = o.checkDatabase(name.Database); err == nil {
			err = o.write(ctx, table, schema, func(to *sink) error { return o.appendQuery(to, nil, q) })
		}
	}
	if err != nil {
		return err
	}
	return o.db.CreateTable(name, schema, mode)
}

// isExternal reports whether an INSERT goes to an outside table.
func (o outside) isExternal(s *ast.Insert) bool {
	if s.Function != nil {
		return true
	}
	t, err := o.snapshot.Resolve(o.fullName(s.Table))
	return err == nil && t.Schema.External
}

func (o outside) insert(ctx context.Context, s *ast.Insert) error {
	table, schema, err := o.destination(s)
	if err != nil {
		return err
	}
	if target, ok := table.(external.Forwarding); ok {
		return o.forward(ctx, target, schema, s)
	}
	if len(schema.Columns) == 0 {
		if s.Select == nil || s.Columns != nil || s.Except != nil {
			return errcode.CannotExtractTableStructure.Errorf("give %s a structure, or insert the result of a SELECT without listing columns", s.Function.Name)
		}
		q, err := o.plan(s.Select)
		if err != nil {
			return err
		}
		schema.Columns = ddl.Columns(q.Header)
		return o.write(ctx, table, schema, func(to *sink) error { return o.appendQuery(to, nil, q) })
	}
	if s, err = withColumns(s, schema, o.Input); err != nil {
		return err
	}
	return o.write(ctx, table, schema, func(to *sink) error { return o.appendRows(ctx, to, s) })
}

// destination returns the table of an INSERT, and a schema that has its columns if they are declared.
func (o outside) destination(s *ast.Insert) (external.Table, *engine.Schema, error) {
	if s.Function == nil {
		t, err := o.snapshot.Resolve(o.fullName(s.Table))
		if err != nil {
			return nil, nil, err
		}
		table, err := o.openStored(t.Schema)
		return table, t.Schema, err
	}
	call, err := binder.ExternalCall(o.env(), s.Function)
	if err != nil {
		return nil, nil, err
	}
	table, err := o.open(o.sources().Function(call.Name), call, nil)
	schema := &engine.Schema{Engine: engine.Call{Name: call.Name}}
	if writable, ok := table.(external.Writable); ok && err == nil {
		schema.Columns = ddl.Columns(writable.Declared())
	}
	return table, schema, err
}

func (o outside) write(ctx context.Context, table external.Table, schema *engine.Schema, fill func(*sink) error) error {
	writable, ok := table.(external.Writable)
	if !ok || o.Replace != nil {
		return errcode.NotImplemented.Errorf("writing to %s in this way is not supported", schema.Engine.Name)
	}
	constraints, err := ddl.CompileConstraints(schema)
	if err != nil {
		return err
	}
	to := &sink{constraints: constraints, external: &externalSink{schema: schema}}
	err = writable.Write(ctx, schema.Fields(), func(push func(column.Block) error) error {
		to.external.push = push
		return fill(to)
	})
	if err == nil {
		o.summary.WrittenRows = int64(to.rows)
	}
	return err
}

// externalSink is where a sink sends the rows of an outside table.
type externalSink struct {
	schema *engine.Schema
	push   func(column.Block) error
}
