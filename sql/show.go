package sql

import (
	"cmp"
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/ddl"
	"searchd/sql/system"
)

// answerLines sends a result of one String column.
func (r *run) answerLines(name string, lines ...string) error {
	return r.answer([]types.Field{{Name: name, Type: types.String}},
		column.Block{Columns: []column.Column{column.StringsOf(masked(lines)...)}, Rows: len(lines)})
}

func (r *run) showTables(s *ast.ShowTables) error {
	database := cmp.Or(s.Database, r.session.Database)
	if err := r.checkDatabase(database); err != nil {
		return err
	}
	if r.snapshot.ExternalDatabase(database) != "" {
		return outside{r}.showCatalog(database, s.ShowFilter)
	}
	return r.showNames("tables", ast.NewCall("equals", ast.NewIdent("database"), ast.NewString(database)), s.ShowFilter)
}

// showNames lists the names in the rows of a system table that pass both conditions.
func (r *run) showNames(table string, where ast.Expr, filter ast.ShowFilter) error {
	return r.showNamesIn(&ast.Table{TableName: ast.TableName{Database: system.Database, Name: table}}, where, filter)
}

func (r *run) showNamesIn(from ast.Source, where ast.Expr, filter ast.ShowFilter) error {
	name := ast.NewIdent("name")
	if filter.Function != "" {
		where = ast.NewCall("and", where, ast.NewCall(filter.Function, name, ast.NewString(filter.Pattern)))
	} else if filter.Where != nil {
		where = ast.NewCall("and", where, filter.Where)
	}
	return r.query(ast.NewQuery(&ast.Select{
		Columns: []ast.Expr{name},
		From:    from,
		Where:   where,
		OrderBy: []ast.Order{{Expr: name}},
		Limit:   filter.Limit,
	}))
}

func (r *run) showCreate(name ast.TableName) error {
	if name.Name == "" {
		if err := r.checkDatabase(name.Database); err != nil {
			return err
		}
		return r.answerLines("statement", cmp.Or(r.snapshot.ExternalDatabase(name.Database), ast.Format(&ast.CreateDatabase{Name: name.Database})))
	}
	if r.fullName(name).Database == system.Database {
		return errcode.NotImplemented.Errorf("SHOW CREATE of a system table is not supported; use DESCRIBE")
	}
	table, err := r.snapshot.Table(r.fullName(name))
	if err != nil {
		return err
	}
	if s, err := dictionaryStatement(table); err == nil {
		return r.answerLines("statement", ast.Format(s))
	}
	definition, err := ddl.Definition(table)
	if err != nil {
		return err
	}
	if table.Name.Database == engine.HiddenDatabase {
		definition.Object, definition.Table = ast.TemporaryTable, name
	}
	return r.answerLines("statement", ast.Format(definition))
}

func (r *run) describe(source ast.Source) error {
	columns, err := r.columnsOf(source)
	if err != nil {
		return err
	}
	header, block := system.Describe(columns)
	if r.settings.DescribeCompactOutput {
		header, block.Columns = header[:2], block.Columns[:2]
	}
	return r.answer(header, block)
}

func (r *run) columnsOf(source ast.Source) ([]engine.ColumnDef, error) {
	if name, ok := source.(*ast.Table); ok && !isBuiltIn(r.fullName(name.TableName).Database) && r.snapshot.ExternalDatabase(r.fullName(name.TableName).Database) == "" {
		table, err := r.snapshot.Resolve(r.fullName(name.TableName))
		if err != nil {
			return nil, err
		}
		return table.Schema.Columns, nil
	}
	q, err := binder.Query(r.env(), selectAll(source))
	return ddl.Columns(headerOf(q)), err
}

func (r *run) exists(s *ast.Exists) error {
	name := s.Table
	var found bool
	switch full := r.fullName(name); {
	case name.Name == "":
		found = r.checkDatabase(name.Database) == nil
	case full.Database == system.Database:
		found = slices.Contains(system.Tables(), name.Name)
	case r.snapshot.ExternalDatabase(full.Database) != "":
		_, err := outside{r}.InCatalog(full)
		if found = err == nil; !found && errcode.Of(err) != errcode.UnknownTable {
			return err
		}
	default:
		_, err := r.find(full, s.Object)
		found = err == nil
	}
	result := column.VectorOf[uint8](0)
	if found {
		result.Values[0] = 1
	}
	return r.answer([]types.Field{{Name: "result", Type: types.UInt8}}, column.Block{Columns: []column.Column{result}, Rows: 1})
}
