package sql

import (
	"context"
	"io"
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/parallel"
	"searchd/loaders"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/parser"
	"searchd/sql/plan"
)

// readAheadBytes is the size of block from which reading the next one beside writing it is worth a goroutine.
const readAheadBytes = 256 << 10

func (r *run) insert(ctx context.Context, name engine.Name, s *ast.Insert) error {
	var all sinks
	defer all.abort()
	to, err := all.open(ctx, r, name, nil)
	if err != nil {
		return err
	}
	if s, err = withColumns(s, to.schema(), r.Input); err != nil {
		return err
	}
	if err = r.appendRows(ctx, to, s); err == nil && r.Replace != nil {
		if where := r.Replace(); where != nil {
			to.write.DeleteWhere(r.matcher(where))
		}
	}
	return r.commit(to.write, err, all.fed()...)
}

// withColumns returns s with the columns that it inserts spelled out and checked.
func withColumns(s *ast.Insert, schema *engine.Schema, input loaders.Reader) (*ast.Insert, error) {
	spelled := *s
	switch {
	case s.Columns != nil:
	case input != nil:
		spelled.Columns = types.Names(input.Header())
	default:
		spelled.Columns = slices.DeleteFunc(ordinaryColumns(schema), func(name string) bool { return slices.Contains(s.Except, name) })
	}
	for _, name := range spelled.Columns {
		switch c := schema.Column(name); {
		case c != nil && c.Kind == engine.Materialized:
			return nil, errcode.IllegalColumn.Errorf("cannot insert into the MATERIALIZED column %s", ast.QuoteIdent(name))
		case c != nil && c.Kind == engine.Alias:
			return nil, errcode.NoSuchColumnInTable.Errorf("cannot insert into the ALIAS column %s", ast.QuoteIdent(name))
		}
	}
	return &spelled, nil
}

func (r *run) appendRows(ctx context.Context, w *sink, s *ast.Insert) error {
	switch {
	case s.Select != nil:
		q, err := r.planResult(s.Select)
		if err != nil {
			return err
		}
		return r.appendQuery(w, s.Columns, q)
	case r.Input != nil:
		return r.appendInput(ctx, w, s.Columns, r.Input)
	case r.Data == nil:
		return errcode.BadArguments.Errorf("the INSERT has no data")
	}
	input, err := r.openData(w.schema(), s)
	if err != nil {
		return err
	}
	defer input.Close()
	return r.appendInput(ctx, w, s.Columns, input)
}

func (r *run) openData(schema *engine.Schema, s *ast.Insert) (loaders.Reader, error) {
	positions, err := columnPositions(schema, s.Columns)
	if err != nil {
		return nil, err
	}
	options, err := binder.ReadOptions(&r.settings)
	if err != nil {
		return nil, err
	}
	options.Evaluate, options.TempDir = r.evaluate, r.session.engine.tempDir
	for _, i := range positions {
		options.Columns = append(options.Columns, types.Field{Name: schema.Columns[i].Name, Type: r.inZone(schema.Columns[i].Type)})
	}
	return loaders.NewReader(s.DataFormat, r.Data, options)
}

// evaluate computes an expression in VALUES.
func (r *run) evaluate(text string, t *types.Type) (column.Column, error) {
	e, err := parser.ParseExpr(text)
	if err != nil {
		return nil, err
	}
	value, err := binder.Constant(r.env(), e)
	if err != nil {
		return nil, err
	}
	return convert.Column(value.Value, value.Type, t)
}

func (r *run) appendQuery(w *sink, names []string, q *plan.Query) error {
	newCast := convert.New
	if r.settings.InferDynamic && w.name != (engine.Name{}) { // not for rows that were stored before
		newCast = convert.NewInferring
	}
	shape, err := r.newShaper(w.schema(), names, q.Header, newCast)
	if err != nil {
		return err
	}
	return r.execution.Run(q.Root, func(block column.Block) error {
		if block, err = shape.apply(block, nil); err != nil {
			return err
		}
		return w.append(block)
	})
}

func (r *run) appendInput(ctx context.Context, w *sink, names []string, input loaders.Reader) error {
	shape, err := r.newShaper(w.schema(), names, input.Header(), convert.NewExact)
	if err != nil {
		return err
	}
	var current, next column.Block
	ended := false
	read := func() (err error) {
		if next, err = input.Next(); err == nil {
			next, err = shape.apply(next, input.Omitted())
		}
		if ended = err == io.EOF; ended { //nolint:errorlint // a wrapped one is input that was cut short
			return nil
		}
		return err
	}
	for err = read(); err == nil && !ended; {
		current = next
		workers := 1
		if current.Size() >= readAheadBytes && r.settings.MaxThreads != 1 {
			workers = 2
		}
		err = parallel.For(ctx, workers, 2, func(_, task int) error {
			if task == 0 {
				return w.append(current)
			}
			return read()
		})
	}
	return err
}
