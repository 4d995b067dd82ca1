package sql

import (
	"searchd/engine"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/external"
	"searchd/sql/parser"
)

// createCatalog makes a database whose tables are listed elsewhere, once that list has been read.
func (o outside) createCatalog(s *ast.CreateDatabase) (err error) {
	if s.IfNotExists && o.snapshot.HasDatabase(s.Name) {
		return nil
	}
	stored := &ast.CreateDatabase{Name: s.Name}
	if stored.Engine, err = binder.ExternalCall(o.env(), s.Engine); err != nil {
		return err
	}
	for _, setting := range s.EngineSettings {
		value, err := binder.ExternalCall(o.env(), ast.NewCall(setting.Name, setting.Value))
		if err != nil {
			return err
		}
		stored.EngineSettings = append(stored.EngineSettings, ast.Setting{Name: setting.Name, Value: value.Args[0]})
	}
	catalog, err := o.openCatalog(stored)
	if err == nil {
		_, err = catalog.Tables(o.ctx)
	}
	if err != nil {
		return err
	}
	return o.db.CreateExternalDatabase(s.Name, ast.Format(stored), s.IfNotExists)
}

func (o outside) openCatalog(s *ast.CreateDatabase) (external.Catalog, error) {
	source := o.sources().DatabaseEngine(s.Engine.Name)
	if source == nil {
		return nil, errcode.NotImplemented.Errorf("the database engine %s is not supported", s.Engine.Name)
	}
	call, err := o.newCall(s.Engine)
	if err != nil {
		return nil, err
	}
	o.secrets.note(s)
	call.Options = map[string]string{}
	for _, setting := range s.EngineSettings {
		value, ok := setting.Value.(*ast.Literal)
		if !ok {
			return nil, errcode.BadArguments.Errorf("the setting %s needs a string", setting.Name)
		}
		call.Options[setting.Name] = value.Str
	}
	return source.OpenCatalog(call)
}

// catalog returns nil for an ordinary database.
func (o outside) catalog(database string) (external.Catalog, error) {
	definition := o.snapshot.ExternalDatabase(database)
	if definition == "" {
		return nil, nil
	}
	statement, err := parser.Parse(definition)
	if err != nil {
		return nil, err
	}
	return o.openCatalog(statement.(*ast.CreateDatabase))
}

func (o outside) InCatalog(name engine.Name) (*binder.External, error) {
	catalog, err := o.catalog(name.Database)
	if catalog == nil || err != nil {
		return nil, err
	}
	table, err := catalog.Table(o.ctx, name.Table)
	return o.described(name.String(), table, err)
}

func (o outside) showCatalog(database string, filter ast.ShowFilter) error {
	catalog, err := o.catalog(database)
	if err != nil {
		return err
	}
	names, err := catalog.Tables(o.ctx)
	if err != nil {
		return err
	}
	list := ast.NewCall("array")
	for _, name := range names {
		list.Args = append(list.Args, ast.NewString(name))
	}
	name := &ast.Aliased{Expr: ast.NewCall("arrayJoin", ast.NewCast(list, "Array(String)")), Name: "name"}
	return o.showNamesIn(&ast.DerivedTable{Query: ast.NewQuery(&ast.Select{Columns: []ast.Expr{name}})}, ast.NewBool(true), filter)
}
