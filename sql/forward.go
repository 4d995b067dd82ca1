package sql

import (
	"context"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/ast"
	"searchd/sql/external"
)

// forward sends an INSERT to another server. The rows are read under that one's columns, whose
// defaults fill the cells that a row omits. declared has columns if the table was created here.
func (o outside) forward(ctx context.Context, table external.Forwarding, declared *engine.Schema, s *ast.Insert) (err error) {
	schema := &engine.Schema{Engine: declared.Engine}
	if schema.Columns, err = table.Definitions(ctx); err != nil {
		return err
	}
	if len(declared.Columns) == 0 {
		declared = schema
	}
	if s, err = withColumns(s, declared, o.Input); err != nil {
		return err
	}
	places, err := columnPositions(schema, s.Columns)
	if err != nil {
		return err
	}
	return o.write(ctx, listedColumns{table, places}, schema, func(to *sink) error { return o.appendRows(ctx, to, s) })
}

// listedColumns writes only some of the columns that it is given.
type listedColumns struct {
	external.Forwarding
	places []int
}

func (l listedColumns) Write(ctx context.Context, columns []types.Field, fill external.Piece) error {
	return l.Forwarding.Write(ctx, atPlaces(columns, l.places), func(push func(column.Block) error) error {
		return fill(func(b column.Block) error {
			return push(column.Block{Columns: atPlaces(b.Columns, l.places), Rows: b.Rows})
		})
	})
}

func atPlaces[T any](all []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = all[place]
	}
	return picked
}
