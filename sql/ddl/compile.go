package ddl

import (
	"cmp"
	"slices"
	"strings"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/aggregate"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/eval"
	"searchd/sql/function/builtin"
	"searchd/sql/parser"
	"searchd/sql/plan"
	"searchd/sql/settings"
)

// Compiler evaluates the expressions of keys for the engine.
type Compiler struct{}

// CompileKey implements engine.Compiler.
func (Compiler) CompileKey(exprs []string, columns []types.Field) (func(column.Block) ([]column.Column, error), []*types.Type, error) {
	r := newRow(columns)
	bound := make([]plan.Expr, len(exprs))
	results := make([]*types.Type, len(exprs))
	for i, text := range exprs {
		var err error
		if bound[i], err = r.bind(text, true); err != nil {
			return nil, nil, err
		}
		results[i] = bound[i].ResultType()
	}
	program, err := eval.Compile(bound, r.columns)
	if err != nil {
		return nil, nil, err
	}
	return program.Run, results, nil
}

// row binds stored expressions over the columns of a table.
type row struct {
	query   plan.Query
	env     binder.Env
	columns []plan.Column
}

func newRow(fields []types.Field) *row {
	r := &row{env: binder.Env{Settings: new(settings.Default())}}
	for _, field := range fields {
		if field.Type != nil {
			r.columns = append(r.columns, r.query.NewColumn(field.Name, field.Type))
		}
	}
	return r
}

// bind checks and binds an expression. One that must be repeatable has to give each row the same value for ever.
func (r *row) bind(text string, repeatable bool) (plan.Expr, error) {
	e, err := parser.ParseExpr(text)
	if err != nil {
		return nil, err
	}
	ast.Walk(e, func(e ast.Expr) bool {
		if what := r.outsideInput(e, repeatable); what != "" && err == nil {
			err = errcode.BadArguments.Errorf("the expression %s of a table definition cannot use %s", text, what)
		}
		return err == nil
	})
	if err != nil {
		return nil, err
	}
	bound, err := binder.Exprs(&r.env, []ast.Expr{e}, r.columns, &r.query)
	if err != nil {
		return nil, err
	}
	return bound[0], nil
}

// circumstantial are the functions that are constant within a query but not between queries.
var circumstantial = []string{"now", "now64", "randConstant", "UTCTimestamp", "uptime", "hostName", "today", "yesterday", "currentDatabase", "currentUser", "version", "timezone"}

// outsideInput names what e reads besides the row, if anything.
func (r *row) outsideInput(e ast.Expr, repeatable bool) string {
	switch e := e.(type) {
	case *ast.Subquery:
		return "a subquery"
	case *ast.Param:
		return "a query parameter"
	case *ast.Star:
		return "*"
	case *ast.Call:
		f, ok := builtin.Registry().Lookup(e.Name)
		if repeatable && (e.Name == binder.SerialFunction || ok && (f.Volatile || slices.Contains(circumstantial, f.Name))) {
			return "the function " + e.Name + ", whose value changes"
		}
		if (e.Name == "in" || e.Name == "notIn") && len(e.Args) == 2 {
			set, _ := ast.Unalias(e.Args[1])
			if id, ok := set.(*ast.Ident); ok && !slices.ContainsFunc(r.columns, func(c plan.Column) bool { return names(id, c.Name) }) {
				return "another table"
			}
		}
	}
	return ""
}

// names reports whether id means the column or a part of it.
func names(id *ast.Ident, columnName string) bool {
	return id.Parts[0] == columnName || strings.Join(id.Parts, ".") == columnName
}

// complete gives each column without a type that of its default, and checks every expression of the schema.
func complete(schema *engine.Schema) error {
	if err := modernizeIndexes(schema); err != nil {
		return err
	}
	if err := inferTypes(schema); err != nil {
		return err
	}
	if _, err := CompileDefaults(schema, "", "", nil); err != nil {
		return err
	}
	if _, err := CompileConstraints(schema); err != nil {
		return err
	}
	for _, c := range schema.Columns {
		if c.Type.Function != "" {
			if _, err := aggregate.Combiner(c.Type); err != nil {
				return inColumn(c.Name, err)
			}
		}
		if (c.Kind == engine.Alias || c.Kind == engine.Ephemeral) && (InKey(schema, c.Name) || slices.Contains(schema.UniqueKey, c.Name)) {
			return errcode.UnknownIdentifier.Errorf("a key cannot use the %s column %s", c.Kind, ast.QuoteIdent(c.Name))
		}
	}
	r := newRow(schema.Fields())
	for _, index := range schema.Indexes {
		if _, err := r.bind(index.Expr, true); err != nil {
			return errcode.Of(err).Errorf("index %s: %w", ast.QuoteIdent(index.Name), err)
		}
	}
	return cmp.Or(r.checkTTL(schema), checkEngineColumns(schema))
}

func inferTypes(schema *engine.Schema) error {
	order, err := defaultOrder(schema)
	if err != nil {
		return err
	}
	r := newRow(schema.Fields())
	for _, i := range order {
		if c := &schema.Columns[i]; c.Type == nil {
			bound, err := r.bind(c.Default, false)
			if err != nil {
				return inColumn(c.Name, err)
			}
			c.Type = bound.ResultType()
			r.columns = append(r.columns, r.query.NewColumn(c.Name, c.Type))
		}
	}
	return nil
}
