package collection

import (
	"context"
	"errors"

	"searchd/api/access"
	"searchd/api/jsonscan"
	"searchd/engine/column"
	"searchd/internal/errcode"
	"searchd/sql"
	"searchd/sql/ast"
)

// ErrNoDocument is the cause of the error for an id that no document has.
var ErrNoDocument = errors.New("there is no document")

// fetch calls read with the one-row block of a document's columns.
func (r *reader) fetch(id ID, columns []ast.Expr, read blocks) error {
	where, err := r.c.identifies(id)
	if err != nil {
		return err
	}
	query := ast.NewQuery(&ast.Select{Columns: columns, From: r.c.table(), Where: where, Limit: number(1)})
	summary, err := r.session.Execute(r.ctx, sql.Request{Statement: query, Snapshot: r.snapshot}, read)
	if err == nil && summary.ResultRows == 0 {
		return errcode.BadArguments.Errorf("%w with the id %q", ErrNoDocument, id)
	}
	return err
}

// AppendDocument appends a document as a JSON object, in the form that an upload takes.
func (k *Catalog) AppendDocument(ctx context.Context, user access.User, c *Collection, id ID, dst []byte) ([]byte, error) {
	var fields []*Field
	for _, f := range c.Fields {
		if !f.hasOnlyCodes() {
			fields = append(fields, f)
		}
	}
	r := reader{ctx: ctx, c: c, session: k.session(user)}
	err := r.fetch(id, idents(fields), func(block column.Block) error {
		dst = objectPrinter(fields, block.Columns)(dst, 0)
		return nil
	})
	return dst, err
}

// Delete removes a document, and returns how many rows that was.
func (k *Catalog) Delete(ctx context.Context, user access.User, c *Collection, id ID) (int64, error) {
	where, err := c.identifies(id)
	if err != nil {
		return 0, err
	}
	return k.deleteWhere(ctx, user, c, where)
}

// DeleteMatching removes the documents that match a filter, and returns their number.
func (k *Catalog) DeleteMatching(ctx context.Context, user access.User, c *Collection, filter Filter) (int64, error) {
	where, err := c.condition(filter)
	if err != nil {
		return 0, jsonscan.At("filter", err)
	}
	if where == nil {
		return 0, invalid("filter", "is missing or empty, which would delete every document")
	}
	return k.deleteWhere(ctx, user, c, where)
}

func (k *Catalog) deleteWhere(ctx context.Context, user access.User, c *Collection, where ast.Expr) (int64, error) {
	summary, err := k.execute(ctx, user, sql.Request{Statement: &ast.Delete{Table: tableName(c.Name), Where: where}}, nil)
	return summary.DeletedRows, err
}
