package ddl

import (
	"cmp"
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/eval"
	"searchd/sql/parser"
	"searchd/sql/plan"
)

// Constraints checks blocks of all the columns of a table.
type Constraints struct {
	declared []engine.Constraint
	program  *eval.Program
}

// CompileConstraints prepares the constraints of a table for one INSERT.
func CompileConstraints(schema *engine.Schema) (c Constraints, err error) {
	if c.declared = schema.Constraints; len(c.declared) == 0 {
		return c, nil
	}
	r := newRow(schema.Fields())
	tests := make([]plan.Expr, len(c.declared))
	for i, constraint := range c.declared {
		if tests[i], err = r.bind("toUInt8(ifNull(not not ("+constraint.Check+"), 0))", false); err != nil {
			return c, errcode.Of(err).Errorf("constraint %s: %w", ast.QuoteIdent(constraint.Name), err)
		}
	}
	c.program, err = eval.Compile(tests, r.columns)
	return c, err
}

// Check fails if a row breaks a constraint. rowsBefore is how many rows came before the block.
func (c Constraints) Check(block column.Block, rowsBefore int) error {
	if c.program == nil || block.Rows == 0 {
		return nil
	}
	results, err := c.program.Run(block)
	for i, passed := range results {
		if failed := column.RowsWith(column.Values[uint8](passed), 0); len(failed) > 0 {
			return errcode.ViolatedConstraint.Errorf("row %d violates constraint %s, %s",
				rowsBefore+int(failed[0])+1, ast.QuoteIdent(c.declared[i].Name), c.declared[i].Check)
		}
	}
	return err
}

func newTTL(rules []ast.TTLRule) (list []engine.Expiry) {
	for _, rule := range rules {
		expiry := engine.Expiry{At: ast.Format(rule.At)}
		if rule.Where != nil {
			expiry.Where = ast.Format(rule.Where)
		}
		list = append(list, expiry)
	}
	return list
}

func (r *row) checkTTL(schema *engine.Schema) error {
	rules := slices.Clone(schema.TTL)
	for _, c := range schema.Columns {
		if c.TTL == "" {
			continue
		}
		if InKey(schema, c.Name) || slices.Contains(schema.UniqueKey, c.Name) || c.Kind == engine.Alias || c.Kind == engine.Ephemeral {
			return errcode.IllegalColumn.Errorf("column %s cannot have a TTL: a key uses it, or it is not stored", ast.QuoteIdent(c.Name))
		}
		if slices.ContainsFunc(schema.Columns, func(other engine.ColumnDef) bool {
			return other.Kind == engine.Ephemeral && binder.Reads([]string{c.Default, c.TTL}, other.Name)
		}) {
			return errcode.IllegalColumn.Errorf("the TTL and the default of column %s cannot read an EPHEMERAL column", ast.QuoteIdent(c.Name))
		}
		rules = append(rules, engine.Expiry{At: c.TTL})
	}
	for _, rule := range rules {
		at, err := r.bind(rule.At, true)
		if err == nil && !isTime(at.ResultType().Plain()) {
			err = errcode.BadTTLExpression.Errorf("%s is of type %s, and must be a date or a time", rule.At, at.ResultType())
		}
		if err == nil && rule.Where != "" {
			_, err = r.bind("not ("+rule.Where+")", false)
		}
		if err != nil {
			return errcode.Of(err).Errorf("TTL: %w", err)
		}
	}
	return nil
}

// HasTTL reports whether a table or one of its columns has a TTL.
func HasTTL(schema *engine.Schema) bool {
	return len(schema.TTL) > 0 || slices.ContainsFunc(schema.Columns, func(c engine.ColumnDef) bool { return c.TTL != "" })
}

// Stale returns the condition that a column's value is past its TTL, and not yet its default.
func Stale(c engine.ColumnDef) (ast.Expr, error) {
	typeName := ast.QuoteString(c.Type.String())
	value, reset := ast.QuoteIdent(c.Name), "CAST("+cmp.Or(c.Default, "defaultValueOfTypeName("+typeName+")")+", "+typeName+")"
	if c.Type.CheckComparable("") != nil || c.Type.Contains(types.KindJSON) || c.Type.Contains(types.KindQBit) {
		value, reset = "toString("+value+")", "toString("+reset+")"
	}
	return Expired([]engine.Expiry{{At: c.TTL, Where: value + " IS DISTINCT FROM " + reset}})
}

// Expired returns the condition that the rows past any of the rules meet.
func Expired(rules []engine.Expiry) (ast.Expr, error) {
	text := "false"
	for _, rule := range rules {
		// As in ClickHouse, a time of zero never comes.
		if text += " OR (" + rule.At + ") <= now() AND toInt64(" + rule.At + ") != 0"; rule.Where != "" {
			text += " AND (" + rule.Where + ")"
		}
	}
	return parser.ParseExpr(text)
}
