package binder

import (
	"regexp"
	"slices"
	"strings"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/parser"
	"searchd/sql/plan"
)

// ParseQuery parses a query that a schema holds as text.
func ParseQuery(sql string) (*ast.Query, error) {
	statement, err := parser.Parse(sql)
	if query, ok := statement.(*ast.Query); ok || err != nil {
		return query, err
	}
	return nil, errcode.CorruptedData.Errorf("a view holds a statement that is not a SELECT")
}

// inline binds a query that is no part of the statement, in the environment as change leaves it.
// Its plan becomes part of the statement's, so that filters and searches reach its tables.
func (s *scope) inline(query *ast.Query, change func(*Env)) (relation, error) {
	outer, env := s.env, *s.env
	change(&env)
	s.env = &env
	defer func() { s.env = outer }()
	return s.apart().union(query, s.query)
}

func (s *scope) view(table *engine.TableView, params map[string]string) (relation, error) {
	query, err := ParseQuery(table.Schema.View.Query)
	if err != nil {
		return relation{}, err
	}
	r, err := s.inline(query, func(env *Env) {
		env.Database, env.Params, env.Temporary, env.Attached = table.Schema.View.Database, params, nil, nil
	})
	if err != nil || len(table.Schema.Columns) == 0 {
		return r, err
	}
	for _, c := range table.Schema.Columns {
		if r.find(c.Name) == nil {
			return relation{}, errcode.UnknownIdentifier.Errorf("the query of view %s does not give its column %s", table.Name, c.Name)
		}
	}
	return s.conform(r, table.Schema.Fields())
}

// find returns the column of a name, or nil.
func (r relation) find(name string) plan.Expr {
	if i := slices.IndexFunc(r.columns, func(c sourceColumn) bool { return c.name == name }); i >= 0 {
		return r.columns[i].expr
	}
	return nil
}

// conform returns a Project of exactly these fields. Those that r lacks hold their type's default.
func (s *scope) conform(r relation, fields []types.Field) (relation, error) {
	project, columns := &plan.Project{Input: r.node}, s.newColumns(fields)
	for _, c := range columns {
		e := r.find(c.Name)
		if e == nil {
			e = &plan.Const{Type: c.Type, Value: column.Flatten(column.Defaults(c.Type, 1))}
		}
		e, err := plan.Cast(e, c.Type)
		if err != nil {
			return relation{}, errcode.Of(err).Errorf("column %s: %w", ast.QuoteIdent(c.Name), err)
		}
		project.Assignments = append(project.Assignments, plan.Assignment{Column: c, Expr: e})
	}
	return relation{project, sourceColumns(columns, qualifier{})}, nil
}

// storedFunction reads merge(...) or a view with parameters. It reports whether f is one of those.
func (s *scope) storedFunction(f *ast.TableFunction) (r relation, ok bool, err error) {
	if s.env.Snapshot == nil {
		return relation{}, false, nil
	}
	name := ast.TableName{Name: f.Call.Name}
	if name.Name == "merge" {
		var args [2]string
		if args, err = TableArguments(s.env, f.Call); err == nil {
			r, err = s.merge(args[0], args[1], nil, s.settings.Final)
		}
		return r.called(qualifier{alias: f.Alias}), true, err
	}
	table, missing := s.storedTable(name)
	if database, rest, dotted := strings.Cut(name.Name, "."); missing != nil && dotted {
		name = ast.TableName{Database: database, Name: rest}
		table, missing = s.storedTable(name)
	}
	if ok = missing == nil && len(table.Schema.Columns) == 0; ok {
		var params map[string]string
		if params, err = s.viewParameters(f.Call); err == nil {
			r, err = s.view(table, params)
		}
	}
	return r.called(qualifier{table: name.Name, alias: f.Alias}), ok, err
}

func (s *scope) viewParameters(call *ast.Call) (map[string]string, error) {
	params := map[string]string{}
	for _, arg := range call.Args {
		var name *ast.Ident
		pair, ok := arg.(*ast.Call)
		if ok && pair.Name == "equals" && len(pair.Args) == 2 {
			name, _ = pair.Args[0].(*ast.Ident)
		}
		if name == nil {
			return nil, errcode.BadArguments.Errorf("view %s takes arguments of the form name = value", call.Name)
		}
		value, err := s.constant(pair.Args[1], "a parameter of a view")
		if err != nil {
			return nil, err
		}
		params[name.Parts[0]] = string(text.NewPrinter(value.Type, value.Value, text.Escaped)(nil, 0))
	}
	return params, nil
}

// TableArguments reads the ([database,] name) of an Alias or a Merge. Each is a bare name or a constant.
func TableArguments(env *Env, call *ast.Call) ([2]string, error) {
	var words []string
	for _, arg := range call.Args {
		if id, ok := arg.(*ast.Ident); ok {
			words = append(words, id.Parts...)
			continue
		}
		value, err := Constant(env, arg)
		if err != nil {
			return [2]string{}, err
		}
		words = append(words, string(text.NewPrinter(value.Type, value.Value, text.Raw)(nil, 0)))
	}
	switch len(words) {
	case 1:
		return [2]string{env.Database, words[0]}, nil
	case 2:
		return [2]string(words), nil
	}
	return [2]string{}, errcode.NumberOfArgumentsDoesntMatch.Errorf("%s takes one argument, or a database and one more", call.Name)
}

// merge reads the tables whose names match as one. self is the Merge table, or nil for the function.
func (s *scope) merge(database, pattern string, self *engine.TableView, final bool) (relation, error) {
	defer s.ascend()
	if err := s.descend(); err != nil {
		return relation{}, err
	}
	members, err := s.mergeMembers(database, pattern, self, final)
	if err != nil {
		return relation{}, err
	}
	var fields []types.Field
	if self != nil {
		fields = self.Schema.Fields()
	} else if fields, err = commonFields(members); err != nil {
		return relation{}, err
	}
	visible := len(fields)
	for _, name := range []string{"_database", "_table"} {
		if !slices.ContainsFunc(fields, func(f types.Field) bool { return f.Name == name }) {
			fields = append(fields, types.Field{Name: name, Type: types.String})
		}
	}
	r, err := s.uniteMembers(members, fields)
	for i := visible; i < len(r.columns); i++ {
		r.columns[i].hidden = true
	}
	return r, err
}

func (s *scope) uniteMembers(members []relation, fields []types.Field) (relation, error) {
	switch len(members) {
	case 0:
		return s.conform(relation{node: s.numbers(0, 0, qualifier{}).node}, fields)
	case 1:
		return s.conform(members[0], fields)
	}
	union := &plan.Union{Columns: s.newColumns(fields)}
	for _, member := range members {
		branch, err := s.conform(member, fields)
		if err != nil {
			return relation{}, err
		}
		union.Branches = append(union.Branches, branch.node)
	}
	return relation{union, sourceColumns(union.Columns, qualifier{})}, nil
}

func (s *scope) mergeMembers(database, pattern string, self *engine.TableView, final bool) (members []relation, err error) {
	matcher, err := regexp.Compile(pattern)
	if err != nil {
		return nil, errcode.CannotCompileRegexp.Errorf("the tables of a Merge: %w", err)
	}
	tables, err := s.env.Snapshot.Tables(database)
	if err != nil {
		return nil, err
	}
	for _, named := range tables {
		if named == self || database == engine.HiddenDatabase || !matcher.MatchString(named.Name.Table) {
			continue
		}
		table, err := s.env.Snapshot.Resolve(named.Name)
		if err != nil {
			return nil, err
		}
		r, err := s.read(table, final)
		if err != nil {
			return nil, err
		}
		for name, value := range map[string]string{"_database": database, "_table": named.Name.Table} {
			r.columns = append(r.columns, sourceColumn{name: name, hidden: true, expr: &plan.Const{Type: types.String, Value: column.StringsOf(value)}})
		}
		members = append(members, r)
	}
	return members, nil
}

// commonFields returns every column of the relations, each with a type that holds all its values.
func commonFields(members []relation) (fields []types.Field, err error) {
	if len(members) == 0 {
		return nil, errcode.CannotExtractTableStructure.Errorf("no table matches the regular expression, so the columns are not known")
	}
	typesOf := map[string][]*types.Type{}
	for _, member := range members {
		for _, c := range member.columns {
			if c.hidden {
				continue
			}
			if typesOf[c.name] == nil {
				fields = append(fields, types.Field{Name: c.name})
			}
			typesOf[c.name] = append(typesOf[c.name], c.expr.ResultType())
		}
	}
	for i := 0; i < len(fields) && err == nil; i++ {
		fields[i].Type, err = types.CommonOrVariant(typesOf[fields[i].Name]...)
	}
	return fields, err
}
