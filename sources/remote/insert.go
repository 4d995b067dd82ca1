package remote

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"net/url"
	"slices"
	"strings"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/lists"
	"searchd/loaders"
	"searchd/sources/store"
	"searchd/sql/ast"
	"searchd/sql/ddl"
	"searchd/sql/external"
)

// extent is where a Native block lies in a file.
type extent struct{ start, size int64 }

// Write implements external.Writable. The rows wait in a file until all are known to be good, because
// ClickHouse keeps the first blocks of an INSERT that fails.
func (t *table) Write(ctx context.Context, columns []types.Field, fill external.Piece) error {
	split, err := t.splitter(columns)
	if err != nil {
		return err
	}
	shares := make([][]extent, len(t.shards))
	rows, err := store.Spool(t.call.Read.TempDir, func(file io.Writer) error {
		var end int64
		var buffer bytes.Buffer
		return fill(func(b column.Block) error {
			return split(b, func(shard int, share column.Block) error {
				if err := writeNative(&buffer, columns, share); err != nil {
					return err
				}
				size, err := buffer.WriteTo(file)
				shares[shard], end = append(shares[shard], extent{end, size}), end+size
				return err
			})
		})
	})
	if err != nil {
		return err
	}
	defer rows.Close()
	names := strings.Join(lists.Map(types.Names(columns), ast.QuoteIdent), ", ")
	return t.deliver(ctx, "INSERT INTO "+t.name+" ("+names+") FORMAT Native", rows, shares)
}

func writeNative(dst io.Writer, columns []types.Field, b column.Block) error {
	w, err := loaders.NewWriter("Native", dst, columns, loaders.WriteOptions{})
	if err == nil {
		err = w.Write(b)
	}
	if err != nil {
		return err
	}
	return w.Close(loaders.Statistics{})
}

// splitter returns a function that hands each shard its rows of a block, if it has any.
func (t *table) splitter(columns []types.Field) (func(b column.Block, give func(shard int, rows column.Block) error) error, error) {
	if len(t.shards) == 1 {
		return func(b column.Block, give func(int, column.Block) error) error { return give(0, b) }, nil
	}
	if t.call.Key == "" {
		return nil, errcode.StorageRequiresParameter.Errorf("an INSERT into several shards needs a sharding key, such as cityHash64(id), as the last argument of remote")
	}
	key, of, err := ddl.CompileVolatile(t.call.Key, columns)
	if err != nil { // the cause might quote a password that lacks its quotes
		return nil, errcode.Of(err).Errorf("the sharding key cannot be computed from the inserted columns: %s", strings.Join(types.Names(columns), ", "))
	}
	if of = of.Plain(); !of.IsInteger() || of.IsWideInteger() {
		return nil, errcode.TypeMismatch.Errorf("the sharding key must be an integer of at most 64 bits, not %s", of)
	}
	mask := uint64(math.MaxUint64)
	if of.Width() <= 4 { // so that a negative key goes where ClickHouse sends it
		mask = math.MaxUint32
	}
	return func(b column.Block, give func(int, column.Block) error) error {
		keys, err := key(b)
		if err != nil {
			return err
		}
		rows := make([][]uint32, len(t.shards))
		for row, key := range convert.Numbers[uint64](column.Flatten(keys[0])) {
			shard := (key & mask) % uint64(len(rows))
			rows[shard] = append(rows[shard], uint32(row))
		}
		for shard, own := range rows {
			if err == nil && len(own) > 0 {
				err = give(shard, b.Take(own))
			}
		}
		return err
	}, nil
}

// deliver sends each shard's blocks to all of its replicas. Servers cannot commit together, so
// each is first given no rows, which finds those that are down or would refuse the statement.
func (c *cluster) deliver(ctx context.Context, statement string, file io.ReaderAt, shares [][]extent) error {
	if addresses := slices.Concat(c.shards...); len(addresses) > 1 {
		for _, address := range addresses {
			if err := c.insert(ctx, address, statement, blocksAt(file, nil)); err != nil {
				return fmt.Errorf("no rows were sent: %w", err)
			}
		}
	}
	var stored []string
	for shard, replicas := range c.shards {
		if len(shares[shard]) == 0 && len(c.shards) > 1 {
			continue
		}
		for _, address := range replicas {
			err := c.insert(ctx, address, statement, blocksAt(file, shares[shard]))
			if errcode.Of(err) == errcode.NetworkError {
				err = errcode.NetworkError.Errorf("the INSERT was not confirmed: %w", err)
			}
			if err != nil && stored != nil {
				return fmt.Errorf("the INSERT stopped after its rows were stored at %s: %w", strings.Join(stored, ", "), err)
			} else if err != nil {
				return err
			}
			stored = append(stored, address)
		}
	}
	return nil
}

func (c *cluster) insert(ctx context.Context, address, statement string, rows sizedReader) error {
	response, err := c.post(ctx, address, url.Values{"query": {statement}, "wait_end_of_query": {"1"}}, rows)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// blocks reads some extents of a file, one after another.
type blocks struct {
	io.Reader
	size int64
}

func (b blocks) Size() int64 { return b.size }

func blocksAt(file io.ReaderAt, extents []extent) (b blocks) {
	var readers []io.Reader
	for _, e := range extents {
		readers, b.size = append(readers, io.NewSectionReader(file, e.start, e.size)), b.size+e.size
	}
	b.Reader = io.MultiReader(readers...)
	return b
}
