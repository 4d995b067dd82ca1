package collection

import (
	"context"
	"io"
	"math/big"
	"slices"

	"searchd/api/access"
	"searchd/api/jsonscan"
	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/loaders"
	"searchd/sql"
	"searchd/sql/ast"
)

// NextID is the FirstID that numbers rows from after the largest key.
const NextID = "auto"

// Upload is a stream of documents.
type Upload struct {
	Format      FileFormat
	Data        io.Reader
	MaxSize     int64  // of Data, once it is decompressed; 0 is no limit
	FirstID     string // if the rows have no key: the integer to number them from, or NextID
	VectorField string // the field that a format of vectors alone fills
	Replace     Filter
	Stated      loaders.Stated
}

// Written says what an upload did.
type Written struct {
	Upserted int64 `json:"upserted"`
	Deleted  int64 `json:"deleted,omitempty" doc:"The documents that replace matched."`
	FirstID  any   `json:"first_id,omitempty" doc:"The key of the first row, if the rows were numbered."`
}

// Upsert stores all of an upload's documents, or none.
func (k *Catalog) Upsert(ctx context.Context, user access.User, c *Collection, u Upload) (w Written, err error) {
	fields, err := c.uploadedFields(u)
	if err != nil {
		return w, err
	}
	in, err := newIntake(c, fields)
	if err != nil {
		return w, err
	}
	if u.FirstID == NextID {
		unlock, err := k.lockNumbering(ctx, c)
		if err != nil {
			return w, err
		}
		defer unlock()
	}
	if u.FirstID != "" {
		if in.nextID, err = k.firstID(ctx, user, c, u.FirstID); err != nil {
			return w, jsonscan.At("first_id", err)
		}
		if w.FirstID = in.nextID.String(); in.nextID.CmpAbs(big.NewInt(maxExactInteger)) <= 0 {
			w.FirstID = in.nextID.Int64()
		}
	}
	if err := in.open(u); err != nil {
		return w, err
	}
	defer in.Close()
	request := sql.Request{Statement: &ast.Insert{Table: tableName(c.Name)}, Input: in, Replace: func() ast.Expr { return in.replace }}
	summary, err := k.execute(ctx, user, request, nil)
	w.Upserted, w.Deleted = summary.WrittenRows, summary.DeletedRows
	return w, err
}

// open starts to read an upload.
func (in *intake) open(u Upload) (err error) {
	if err := in.setReplace(u.Replace); err != nil {
		return err
	}
	options := loaders.ReadOptions{Columns: in.wanted, MaxBytes: u.MaxSize, Handmade: true, Stated: u.Stated}
	if u.Format.Name != Envelope {
		in.source, err = loaders.NewReader(u.Format.Name, u.Data, options)
		return err
	}
	in.source, err = loaders.NewMemberReader(u.Data, "documents", func(key string, value []byte) error {
		if key != "replace" {
			return jsonscan.At(key, jsonscan.ErrUnknownField)
		}
		return in.setReplace(value)
	}, options)
	return err
}

func (in *intake) setReplace(filter Filter) (err error) {
	if filter == nil || string(filter) == "null" {
		return nil
	}
	if in.replace != nil {
		return invalid("replace", "given twice")
	}
	if in.replace, err = in.collection.condition(filter); in.replace == nil {
		in.replace = ast.NewBool(true)
	}
	return jsonscan.At("replace", err)
}

// uploadedFields returns the fields that the rows of an upload may hold.
func (c *Collection) uploadedFields(u Upload) ([]*Field, error) {
	numbered := u.FirstID != ""
	switch {
	case numbered && (c.Key == nil || !c.Key.element().IsInteger()):
		return nil, invalid("first_id", "needs a collection whose key is an integer")
	case !u.Format.VectorsOnly && u.VectorField != "":
		return nil, invalid("vector_field", "applies only to npy and fvecs")
	case !u.Format.VectorsOnly:
		return slices.DeleteFunc(slices.Clone(c.Fields), func(f *Field) bool { return numbered && f == c.Key }), nil
	}
	vector, err := c.vectorField(u.VectorField)
	if err != nil {
		return nil, err
	}
	for _, f := range c.Fields {
		switch {
		case f == vector || !c.requires(f) || f == c.Key && numbered:
		case f == c.Key:
			return nil, invalid("first_id", "is needed, since %s rows have no key", u.Format.Name)
		default:
			return nil, errcode.BadArguments.Errorf("%s rows hold one vector, and the collection also requires %q", u.Format.Name, f.Name)
		}
	}
	return []*Field{vector}, nil
}

// requires reports whether every document must have the field.
func (c *Collection) requires(f *Field) bool {
	return f.Column.Default == "" && (f == c.Key || f.Type == Vector || slices.Contains(c.schema.UniqueKey, f.Name))
}

// lockNumbering keeps two uploads from taking the same numbers.
func (k *Catalog) lockNumbering(ctx context.Context, c *Collection) (unlock func(), err error) {
	stored, _ := k.numbering.LoadOrStore(c.Name, make(chan struct{}, 1))
	turn := stored.(chan struct{})
	return func() { <-turn }, takeTurn(ctx, turn)
}

// takeTurn waits for room in turn. Receiving from it ends the turn.
func takeTurn(ctx context.Context, turn chan<- struct{}) error {
	select {
	case turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (k *Catalog) firstID(ctx context.Context, user access.User, c *Collection, given string) (*big.Int, error) {
	first := new(big.Int)
	if given != NextID {
		if _, err := c.Key.constant(given); err != nil {
			return nil, err
		}
		if _, ok := first.SetString(given, 10); !ok {
			return nil, errcode.BadArguments.Errorf("expected an integer or %s", NextID)
		}
		return first, nil
	}
	key := ast.NewIdent(c.Key.Name)
	largest := &ast.Select{Columns: []ast.Expr{key}, From: c.table(), OrderBy: []ast.Order{{Expr: key, Desc: true}}, Limit: number(1)}
	_, err := k.execute(ctx, user, sql.Request{Statement: ast.NewQuery(largest)}, func(block column.Block) error {
		if _, ok := first.SetString(string(text.NewPrinter(c.Key.Column.Type, block.Columns[0], text.Raw)(nil, 0)), 10); !ok {
			return errcode.BadArguments.Errorf("the largest key is not an integer")
		}
		first.Add(first, big.NewInt(1))
		return nil
	})
	return first, err
}

// uploadedType returns the type that a field's values are read as.
func (f *Field) uploadedType() *types.Type {
	switch {
	case f.hasOnlyCodes():
		return types.Array(types.Float32)
	case f.Type == Vector:
		return types.Array(f.Column.Type.Elem)
	}
	return f.Column.Type
}
