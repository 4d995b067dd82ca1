package sql

import (
	"cmp"
	"context"
	"slices"
	"time"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/ddl"
	"searchd/sql/dictionary"
	"searchd/sql/external"
	"searchd/sql/system"
)

// dictionaryEngine is that of the table that stands for a dictionary in the catalog. Its one argument is the
// CREATE statement, so a dictionary is stored, renamed and dropped as any table is.
const dictionaryEngine = "Dictionary"

func isDictionary(t *engine.TableView) bool {
	return t.Schema.External && t.Schema.Engine.Name == dictionaryEngine
}

func dictionaryStatement(t *engine.TableView) (*ast.CreateDictionary, error) {
	if !isDictionary(t) {
		return nil, errcode.BadArguments.Errorf("table %s is not a dictionary", t.Name)
	}
	call, err := ddl.ExternalEngine(t.Schema)
	if err != nil {
		return nil, err
	}
	s, err := parseAs[*ast.CreateDictionary](call.Args[0].(*ast.Literal).Str)
	if err == nil {
		s.Table = tableNamed(t.Name).TableName
	}
	return s, err
}

func (r *run) createDictionary(s *ast.CreateDictionary) error {
	name := new(binder.Tables).Locate(s.Table, r.session.Database)
	stored := *s
	stored.Table, stored.OrReplace, stored.IfNotExists, stored.Output = tableNamed(name).TableName, false, false, ast.Output{}
	if options := s.Source.Options; s.Source.Name == "CLICKHOUSE" && optionsOf(options)["DB"] == "" {
		stored.Source.Options = append(slices.Clone(options), ast.Setting{Name: "DB", Value: ast.NewString(name.Database)})
	}
	definition, err := r.session.engine.defineDictionary(&stored)
	if err = cmp.Or(checkChangeable(name.Database), err); err != nil {
		return err
	}
	mode := engine.FailIfExists
	if s.IfNotExists {
		mode = engine.IfNotExists
	} else if old, err := r.snapshot.Table(name); s.OrReplace && (err != nil || isDictionary(old)) {
		mode = engine.OrReplace
	}
	call := ast.NewCall(dictionaryEngine, ast.NewString(ast.Format(&stored)))
	schema, err := ddl.NewExternalSchema(&ast.CreateTable{Comment: s.Comment}, call, definition.Columns())
	if err != nil {
		return err
	}
	defer r.session.engine.forgetDictionaries() // so that this one has the memory of any that it follows
	return r.db.CreateTable(name, schema, mode)
}

func (e *Engine) defineDictionary(s *ast.CreateDictionary) (d dictionary.Definition, err error) {
	const century = 100 * 365 * 86400
	fields, err := fieldsOf(s.Columns)
	if err != nil {
		return d, err
	}
	for _, key := range s.PrimaryKey {
		i := slices.IndexFunc(fields, func(f types.Field) bool { return f.Name == key })
		if i < 0 || fields[i].Type.Plain().IsNullable() || fields[i].Type.Kind == types.KindTuple {
			return d, errcode.BadArguments.Errorf("the key %s must be a column of the dictionary, and neither Nullable nor a Tuple", ast.QuoteIdent(key))
		}
		d.Keys = append(d.Keys, types.Field{Name: key, Type: fields[i].Type.Plain()})
	}
	d.Defaults.Rows, d.Memory = 1, e.memory
	for i, field := range fields {
		if slices.Contains(s.PrimaryKey, field.Name) {
			continue
		}
		value := column.Defaults(field.Type, 1)
		if given := s.Columns[i].Default; given != nil {
			constant, err := binder.Constant(&binder.Env{}, ast.NewCast(given, s.Columns[i].Type))
			if err != nil {
				return d, err
			}
			value = constant.Value
		}
		d.Attributes = append(d.Attributes, types.Field{Name: field.Name, Type: field.Type.Plain()})
		d.Defaults.Columns = append(d.Defaults.Columns, value)
	}
	if d.Lifetime = time.Duration(min(s.MaxLifetime, century)) * time.Second; s.MinLifetime > s.MaxLifetime {
		return d, errcode.BadArguments.Errorf("the MIN of LIFETIME is above its MAX")
	}
	if d.Layout, err = dictionary.ParseLayout(s.Layout.Name, optionsOf(s.Layout.Options), d.Keys, e.userFiles); err != nil {
		return d, err
	}
	if d.Layout.Cells > 0 && len(d.Attributes) == 0 {
		return d, errcode.BadArguments.Errorf("a cache needs an attribute besides its key")
	}
	d.Source, err = e.dictionarySource(s, d.Keys, d.Columns())
	return d, err
}

// dictionary returns the dictionary of a table, loaded or not.
func (e *Engine) dictionary(t *engine.TableView) (*dictionary.Dictionary, error) {
	if d, ok := e.dictionaries.Load(t.Schema); ok {
		return d.(*dictionary.Dictionary), nil
	}
	s, err := dictionaryStatement(t)
	if err != nil {
		return nil, err
	}
	definition, err := e.defineDictionary(s)
	if err != nil {
		return nil, err
	}
	d, _ := e.dictionaries.LoadOrStore(t.Schema, dictionary.New(definition))
	return d.(*dictionary.Dictionary), nil
}

// forgetDictionaries frees those that are no longer among the tables.
func (e *Engine) forgetDictionaries() {
	var loaded []any
	for schema := range e.dictionaries.Range {
		loaded = append(loaded, schema)
	}
	snapshot := e.db.Snapshot()
	defer snapshot.Release()
	tables := allTables(snapshot)
	for _, schema := range loaded {
		if !slices.ContainsFunc(tables, func(t *engine.TableView) bool { return t.Schema == schema }) {
			e.forgetDictionary(schema)
		}
	}
}

func (e *Engine) forgetDictionary(schema any) {
	if d, ok := e.dictionaries.LoadAndDelete(schema); ok {
		d.(*dictionary.Dictionary).Close()
	}
}

// loadingKey is the key in a context of the dictionaries whose sources it is reading.
type loadingKey struct{}

// openDictionary returns a dictionary, and the context in which to read its source.
func (o outside) openDictionary(t *engine.TableView) (*dictionary.Dictionary, context.Context, error) {
	loading, _ := o.ctx.Value(loadingKey{}).([]engine.Name)
	if slices.Contains(loading, t.Name) {
		return nil, nil, errcode.BadArguments.Errorf("the source of dictionary %s leads back to it", t.Name)
	}
	d, err := o.session.engine.dictionary(t)
	return d, context.WithValue(o.ctx, loadingKey{}, append(slices.Clone(loading), t.Name)), err
}

// Dictionary implements binder.Defined. A statement keeps the contents that it first saw.
func (o outside) Dictionary(name engine.Name) (*binder.Dictionary, error) {
	t, err := o.snapshot.Table(name)
	if err != nil {
		return nil, errcode.BadArguments.Errorf("dictionary %s does not exist", name)
	}
	d, ctx, err := o.openDictionary(t)
	if err != nil {
		return nil, err
	}
	contents, seen := o.shared.dictionaries.Load(d)
	if !seen {
		if contents, err = d.Contents(ctx, o.ctx.Value(loadingKey{}) == nil); err != nil {
			return nil, errcode.Of(err).Errorf("dictionary %s: %w", name, err)
		}
		o.shared.dictionaries.Store(d, contents)
	}
	return &binder.Dictionary{Definition: &d.Definition, Contents: contents.(dictionary.Contents), Context: ctx}, nil
}

// dictionaryTable reads a dictionary in FROM.
func (o outside) dictionaryTable(t *engine.TableView) (external.Table, error) {
	d, err := o.session.engine.dictionary(t)
	if err != nil {
		return nil, err
	}
	produce := func(_ context.Context, places []int, push func(column.Block) error) error {
		open, err := o.Dictionary(t.Name)
		if err != nil {
			return err
		}
		rows, err := d.Rows(open.Context, open.Contents)
		if err != nil {
			return err
		}
		return pushColumns(rows, places, push)
	}
	return &producer{Description: external.Description{Columns: d.Columns()}, produce: produce}, nil
}

// reloadDictionaries reloads one dictionary or, for no name, all that have been used.
func (o outside) reloadDictionaries(name ast.TableName) error {
	tables := slices.DeleteFunc(allTables(o.snapshot), func(t *engine.TableView) bool { return !isDictionary(t) })
	if name.Name != "" {
		t, err := o.snapshot.Table(o.fullName(name))
		if err != nil {
			return err
		}
		tables = []*engine.TableView{t}
	}
	var first error
	for _, t := range tables {
		d, ctx, err := o.openDictionary(t)
		if err == nil && (name.Name != "" || d.Status() != dictionary.Status{}) {
			err = d.Reload(ctx)
		}
		if err != nil && first == nil {
			first = errcode.Of(err).Errorf("dictionary %s: %w", t.Name, err)
		}
	}
	return first
}

// Dictionaries implements system.Defined.
func (o outside) Dictionaries() (all []system.Dictionary, _ error) {
	for _, t := range slices.DeleteFunc(allTables(o.snapshot), func(t *engine.TableView) bool { return !isDictionary(t) }) {
		s, unread := dictionaryStatement(t)
		d, err := o.session.engine.dictionary(t)
		if err = cmp.Or(unread, err); err != nil {
			return nil, err
		}
		all = append(all, system.Dictionary{Statement: s, Definition: &d.Definition, Status: d.Status()})
	}
	return all, nil
}
