package binder

import (
	"cmp"
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/parser"
	"searchd/sql/plan"
)

// Tables says how a statement sees stored tables.
type Tables struct {
	// Temporary maps the names of a session's temporary tables to their names in engine.HiddenDatabase.
	Temporary map[string]string
	// Attached hide even those.
	Attached map[string]Attachment
	// Virtual offers columns such as _partition_id. They cost a little, so they are left out until
	// a statement turns out to need them.
	Virtual bool
	// Raw reads rows as they are stored, whatever the setting final says.
	Raw bool
	// Inserted, if set, is what a materialized view reads in place of its source.
	Inserted *Inserted
	// Serials is nil where counters may not change.
	Serials Serials
	// Outside is nil where tables may not be read.
	Outside Outside
}

// Inserted is a block of all the columns of a table.
type Inserted struct {
	Table engine.Name
	Block column.Block
}

// AddressColumn is the virtual column that holds a row's plan.Scan.Address.
const AddressColumn = "_address"

// Locate returns the full name of a table. A temporary table hides one in the database.
func (t *Tables) Locate(name ast.TableName, database string) engine.Name {
	if hidden, ok := t.Temporary[name.Name]; ok && name.Database == "" {
		return engine.Name{Database: engine.HiddenDatabase, Table: hidden}
	}
	return engine.Name{Database: cmp.Or(name.Database, database), Table: name.Name}
}

// stored reads a table or a view by its name.
func (s *scope) stored(t *ast.Table) (relation, error) {
	name := qualifier{cmp.Or(t.Database, s.env.Database), t.Name, t.Alias}
	if a, ok := s.env.Attached[t.Name]; ok && t.Database == "" {
		return s.attached(a, name)
	}
	if IsInformationSchema(name.database) {
		r, err := s.informationSchema(t.Name)
		return r.called(name), err
	}
	if s.env.Outside != nil && s.env.Snapshot != nil {
		if listed, err := s.env.Outside.InCatalog(s.env.Locate(t.TableName, s.env.Database)); listed != nil || err != nil {
			r, err := s.external(listed, err)
			return r.called(name), err
		}
	}
	table, err := s.storedTable(t.TableName)
	if err != nil {
		return relation{}, err
	}
	if t.Stream != nil {
		r, err := s.external(s.env.Outside.Stream(table, t.Stream))
		return r.called(name), err
	}
	// In a table with a unique key FINAL asks for nothing, as a commit hides the rows that it replaces.
	if schema := table.Schema; t.Final && schema.HasRows() && !Folds(schema) && schema.Engine.Name != engine.ReplacingEngine && len(schema.UniqueKey) == 0 {
		return relation{}, errcode.IllegalFinal.Errorf("the engine of table %s does not support FINAL", t.Name)
	}
	r, err := s.read(table, t.Final || s.settings.Final && !s.env.Raw)
	if len(r.columns) > 0 {
		*r.columns[0].source = name // all the columns share it
	}
	return r, err
}

// read returns a relation whose columns share a qualifier of their own.
func (s *scope) read(table *engine.TableView, final bool) (r relation, err error) {
	switch schema := table.Schema; {
	case schema.Engine.Name == engine.ViewEngine:
		r, err = s.view(table, nil)
	case schema.External:
		r, err = s.external(s.env.Outside.Engine(table))
	case schema.Engine.Name == engine.MergeEngine:
		r, err = s.merge(schema.Engine.Args[0], schema.Engine.Args[1], table, final)
	case s.env.Inserted != nil && s.env.Inserted.Table == table.Name:
		scan, _ := s.scan(table, "")
		source := plan.NewSource("inserted rows", scan.Outputs()[:len(schema.Columns)], s.env.Inserted.Block)
		source.InPlaceOf = scan
		r, err = s.withComputed(table, relation{source, sourceColumns(source.Columns, qualifier{})})
	case final && differsWhenFinal(schema):
		r, err = s.final(table)
	default:
		scan, columns := s.scan(table, "")
		return s.withComputed(table, relation{scan, columns})
	}
	return r.called(qualifier{}), err
}

func (s *scope) newColumns(fields []types.Field) []plan.Column {
	columns := make([]plan.Column, len(fields))
	for i, field := range fields {
		columns[i] = s.query.NewColumn(field.Name, field.Type)
	}
	return columns
}

// apart returns a scope that sees none of the names of s.
func (s *scope) apart() *scope {
	root := s.child(s.query)
	root.parent, root.domain = nil, nil
	return root
}

// withComputed takes all the stored columns of a table, in order, and applies their kinds.
func (s *scope) withComputed(table *engine.TableView, r relation) (relation, error) {
	defs := table.Schema.Columns
	if !s.env.Virtual && !slices.ContainsFunc(defs, func(c engine.ColumnDef) bool { return c.Kind != engine.Ordinary }) {
		return r, nil
	}
	all, source := r.columns, r.columns[0].source
	var computed []ast.With
	r.columns = nil
	for i, def := range defs {
		switch def.Kind {
		case engine.Alias:
			e, err := parser.ParseExpr(def.Default)
			if err != nil {
				return relation{}, err
			}
			computed = append(computed, ast.With{Name: def.Name, Expr: ast.NewCast(e, ast.Type(def.Type.String()))})
		case engine.Ephemeral:
		default:
			all[i].hidden = def.Kind == engine.Materialized && !s.settings.AsteriskIncludeMaterialized
			r.columns = append(r.columns, all[i])
		}
	}
	if scan, ok := r.node.(*plan.Scan); ok && s.env.Virtual {
		virtual, err := s.addVirtual(&r, scan)
		if err != nil {
			return relation{}, err
		}
		computed = append(computed, virtual...)
	}
	first := len(r.columns)
	r, err := s.compute(r, computed)
	for i := range r.columns {
		if r.columns[i].source = source; i >= first {
			r.columns[i].hidden = !s.settings.AsteriskIncludeAlias || table.Schema.Column(r.columns[i].name) == nil
		}
	}
	return r, err
}

// compute adds to a relation the columns of some expressions, which may use each other.
func (s *scope) compute(r relation, list []ast.With) (relation, error) {
	if len(list) == 0 {
		return r, nil
	}
	row, project := s.apart(), &plan.Project{Input: r.node}
	row.columns = r.columns
	if err := row.declareWith(list, false); err != nil {
		return relation{}, err
	}
	for _, c := range r.node.Outputs() {
		project.Assignments = append(project.Assignments, plan.Pass(c))
	}
	for _, with := range list {
		e, err := row.rowExpr(ast.NewIdent(with.Name), "a computed column")
		if err != nil {
			return relation{}, err
		}
		c := s.query.NewColumn(with.Name, e.ResultType())
		project.Assignments = append(project.Assignments, plan.Assignment{Column: c, Expr: e})
		r.columns = append(r.columns, sourceColumns([]plan.Column{c}, qualifier{})...)
	}
	return relation{project, r.columns}, nil
}

// addVirtual gives r the virtual columns that a scan reads, and returns those that follow from them.
func (s *scope) addVirtual(r *relation, scan *plan.Scan) ([]ast.With, error) {
	table, commit := scan.Table, s.query.NewColumn("_block_number", types.UInt64)
	if scan.Address == nil {
		scan.Address = new(s.query.NewColumn(AddressColumn, types.UInt64))
	}
	scan.Columns = append(scan.Columns, plan.StoredColumn{Column: commit, Source: part.Commits()})
	for _, c := range sourceColumns([]plan.Column{commit, *scan.Address}, qualifier{}) {
		if c.hidden = true; table.Schema.Column(c.name) == nil {
			r.columns = append(r.columns, c)
		}
	}
	key, err := ParseAll(table.Schema.PartitionBy)
	if err != nil {
		return nil, err
	}
	address, perPart, parts := ast.NewIdent(AddressColumn), ast.NewUint(1<<32), ast.NewCall("array", ast.NewString(""))
	for _, p := range table.Parts {
		parts.Args = append(parts.Args, ast.NewString(p.Name()))
	}
	return slices.DeleteFunc([]ast.With{
		{Name: "_part", Expr: ast.NewCall("arrayElement", parts, ast.NewCall("plus", ast.NewCall("intDiv", address, perPart), ast.NewUint(2)))},
		{Name: "_part_index", Expr: ast.NewCall("intDiv", address, perPart)},
		{Name: "_row_exists", Expr: ast.NewUint(1)},
		{Name: "_part_offset", Expr: ast.NewCall("modulo", address, perPart)},
		{Name: "_partition_id", Expr: PartitionID(table.Schema, key)},
		{Name: "_partition_value", Expr: ast.NewCall("tuple", key...)},
		{Name: "_table", Expr: ast.NewString(table.Name.Table)},
		{Name: "_database", Expr: ast.NewString(table.Name.Database)},
	}, func(w ast.With) bool {
		return table.Schema.Column(w.Name) != nil || len(key) == 0 && w.Name == "_partition_value"
	}), nil
}

// ParseAll parses expressions that a schema holds as text.
func ParseAll(texts []string) (exprs []ast.Expr, err error) {
	exprs = make([]ast.Expr, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		exprs[i], err = parser.ParseExpr(texts[i])
	}
	return exprs, err
}

// PartitionID returns the expression that names a partition, given those of the parts of its key.
func PartitionID(schema *engine.Schema, key []ast.Expr) ast.Expr {
	id := ast.NewCall("concat", ast.NewString(""))
	for i, e := range key {
		switch t := schema.PartitionKey(i).Type.Plain().NotNull(); {
		case t.IsDate():
			e = ast.NewCall("toYYYYMMDD", e)
		case t.Kind == types.KindDateTime || t.Kind == types.KindBool:
			e = ast.NewCall("toUInt32", e)
		case !t.IsInteger():
			e = ast.NewCall("lower", ast.NewCall("hex", ast.NewCall("toString", e)))
		}
		if i > 0 {
			id.Args = append(id.Args, ast.NewString("-"))
		}
		id.Args = append(id.Args, ast.NewCall("ifNull", ast.NewCall("toString", e), ast.NewString("null")))
	}
	if len(key) == 0 {
		return ast.NewString("all")
	}
	return ast.NewCast(id, "String")
}
