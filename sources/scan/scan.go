// Package scan divides files into the pieces of a query, and keeps their bytes coming ahead of the work on them.
package scan

import (
	"context"
	"io"
	"iter"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/parallel"
	"searchd/loaders"
	"searchd/sources/store"
	"searchd/sql/external"
)

const (
	filesAhead = 16
	partsAhead = 4
	tailBytes  = 64 << 10 // that hold most footers
)

// Part is a piece whose input can be asked for early.
type Part struct {
	Prefetch func() // may be nil
	Piece    external.Piece
}

// Files yields the parts of each file in turn. It opens several at once, since that is mostly waiting.
func Files(ctx context.Context, count int, open func(file int) ([]Part, error)) iter.Seq2[external.Piece, error] {
	type opened struct {
		parts []Part
		err   error
	}
	return func(yield func(external.Piece, error) bool) {
		var opening []chan opened
		var ready []Part
		var failure error
		for next := 0; ; ready = ready[1:] {
			for len(ready) <= partsAhead && failure == nil && (next < count || len(opening) > 0) {
				for ; next < count && len(opening) < filesAhead; next++ {
					result, file := make(chan opened, 1), next
					opening = append(opening, result)
					go func() {
						var o opened
						o.err = parallel.Guard(func() (err error) {
							o.parts, err = open(file)
							return err
						})
						result <- o
					}()
				}
				o := <-opening[0]
				ready, opening = append(ready, o.parts...), opening[1:]
				if failure = o.err; ctx.Err() != nil {
					failure = context.Cause(ctx)
				}
			}
			if len(ready) == 0 {
				if failure != nil {
					yield(nil, failure)
				}
				return
			}
			for i := range min(len(ready), partsAhead+1) {
				if prefetch := ready[i].Prefetch; prefetch != nil {
					prefetch()
					ready[i].Prefetch = nil
				}
			}
			piece := ready[0].Piece
			if ready[0] = (Part{}); !yield(piece, nil) {
				return
			}
		}
	}
}

// Footer reads the footer of a Parquet file, mostly in one request.
func Footer(ctx context.Context, o store.Object) (*loaders.ParquetFooter, error) {
	tail := min(o.Size, tailBytes)
	src := store.NewRanges(ctx, o, store.Range{Offset: o.Size - tail, Length: tail})
	src.Keep()
	footer, err := loaders.ReadParquetFooter(io.NewSectionReader(src, 0, o.Size))
	return footer, store.About(o, src.Blame(err))
}

// Parquet is what a query needs of one Parquet file.
type Parquet struct {
	Object  store.Object
	Footer  *loaders.ParquetFooter
	Table   []types.Field
	Columns []int // places in Table
	Threads int   // that a row group may use; 0 for all
	Lends   bool  // see external.Request
	// Filter may also speak of places past the end of Table.
	Filter engine.Condition
	// Finish turns a block, which starts at a row of the file, into what the query gets.
	Finish func(block column.Block, first int64) (column.Block, error)
}

// Parts returns a part for each row group that the filter may need.
func (p Parquet) Parts(ctx context.Context) (parts []Part, _ error) {
	groups, err := p.Footer.Groups(p.Table, p.Columns)
	if err != nil {
		return nil, store.About(p.Object, err)
	}
	for _, group := range groups {
		if group.Rows == 0 || !p.Filter.Admits(func(c engine.ColumnRef) column.Flat {
			if int(c.ID) >= len(p.Table) {
				return nil
			}
			return group.Extremes(int(c.ID))
		}) {
			continue
		}
		ranges, err := group.Ranges()
		if err != nil {
			return nil, store.About(p.Object, err)
		}
		src := store.NewRanges(ctx, p.Object, ranges...)
		parts = append(parts, Part{src.Prefetch, Naming(p.Object, func(push func(column.Block) error) error {
			row := group.First
			return src.Blame(group.Read(ctx, src, p.Threads, p.Lends, func(block column.Block) (err error) {
				first := row
				row += int64(block.Rows)
				if block, err = p.Finish(block, first); err != nil {
					return err
				}
				return push(block)
			}))
		})})
	}
	return parts, nil
}

// Naming makes a piece name its file in its own errors. Those of push pass unchanged.
func Naming(o store.Object, piece external.Piece) external.Piece {
	return func(push func(column.Block) error) error {
		var refused error
		err := piece(func(block column.Block) error {
			refused = push(block)
			return refused
		})
		if refused != nil {
			return refused
		}
		return store.About(o, err)
	}
}
