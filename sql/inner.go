package sql

import (
	"context"
	"iter"
	"sync"
	"time"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/parallel"
	"searchd/sql/ast"
	"searchd/sql/blocks"
	"searchd/sql/external"
)

// blockFunc is the Output of a query that the engine asks itself.
type blockFunc func(column.Block) error

func (blockFunc) Start([]types.Field) error        { return nil }
func (f blockFunc) Write(block column.Block) error { return f(block) }

// collect returns the whole result of a query whose header is known. It counts towards the server's memory while it grows.
func (s *Session) collect(ctx context.Context, request Request, header []types.Field) (column.Block, error) {
	all, held := blocks.Empty(header), int64(0)
	defer func() { s.engine.memory.Give(held) }()
	_, err := s.Execute(ctx, request, blockFunc(func(block column.Block) error {
		size := int64(block.FlatSize())
		held += size
		if err := s.engine.memory.Take(size); err != nil {
			return err
		}
		blocks.Append(&all, block)
		return nil
	}))
	return all, err
}

func tableNamed(name engine.Name) *ast.Table {
	return &ast.Table{TableName: ast.TableName{Database: name.Database, Name: name.Table}}
}

// producer is a table whose rows the engine makes. produce is given the places of the columns to push.
type producer struct {
	external.Description
	produce func(ctx context.Context, places []int, push func(column.Block) error) error
	endless bool
	log     engine.Name // of a FileLog
}

func (p *producer) Describe(context.Context) (external.Description, error) { return p.Description, nil }

func (p *producer) Read(ctx context.Context, request external.Request) iter.Seq2[external.Piece, error] {
	return func(yield func(external.Piece, error) bool) {
		if p.endless {
			p.readEndless(ctx, request.Columns, yield)
			return
		}
		yield(func(push func(column.Block) error) error { return p.produce(ctx, request.Columns, push) }, nil)
	}
}

// readEndless makes a piece of each block, since the rows of a piece are held until it ends. Empty
// pieces in between let a query notice that it has reached its limit.
func (p *producer) readEndless(ctx context.Context, places []int, yield func(external.Piece, error) bool) {
	ctx, cancel := context.WithCancelCause(ctx)
	var producing sync.WaitGroup
	defer producing.Wait()
	defer cancel(nil)
	made := make(chan column.Block)
	send := func(block column.Block) error {
		select {
		case made <- block:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	producing.Go(func() { cancel(parallel.Guard(func() error { return p.produce(ctx, places, send) })) })
	for more := true; more; {
		select {
		case block := <-made:
			more = yield(func(push func(column.Block) error) error { return push(block) }, nil)
		case <-time.After(streamInterval):
			more = yield(func(func(column.Block) error) error { return nil }, nil)
		case <-ctx.Done():
			yield(nil, context.Cause(ctx))
			return
		}
	}
}

// pushColumns pushes some columns of a block.
func pushColumns(block column.Block, places []int, push func(column.Block) error) error {
	if block.Rows == 0 {
		return nil
	}
	chosen := column.Block{Rows: block.Rows}
	for _, place := range places {
		chosen.Columns = append(chosen.Columns, block.Columns[place])
	}
	return push(chosen)
}
