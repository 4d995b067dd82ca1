package ddl

import (
	"searchd/engine"
	"searchd/engine/column"
	"searchd/internal/errcode"
	"searchd/sql/ast"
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
	for _, rule := range schema.TTL {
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

// Expired returns the condition that the rows past a table's TTL meet.
func Expired(schema *engine.Schema) (ast.Expr, error) {
	text := "false"
	for _, rule := range schema.TTL {
		// As in ClickHouse, a time of zero never comes.
		if text += " OR (" + rule.At + ") <= now() AND toInt64(" + rule.At + ") != 0"; rule.Where != "" {
			text += " AND (" + rule.Where + ")"
		}
	}
	return parser.ParseExpr(text)
}
