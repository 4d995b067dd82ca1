// Package blocks gathers rows into one block of flat columns.
package blocks

import (
	"bytes"
	"io"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/loaders"
)

// Read returns the rows of data as one block of flat columns, those of o.Columns.
func Read(format string, data []byte, o loaders.ReadOptions) (column.Block, error) {
	all := Empty(o.Columns)
	reader, err := loaders.NewReader(format, bytes.NewReader(data), o)
	if err != nil {
		return all, err
	}
	defer reader.Close()
	for {
		block, err := reader.Next()
		if err == io.EOF { //nolint:errorlint // a wrapped one is input that was cut short
			return all, nil
		} else if err != nil {
			return all, err
		}
		Append(&all, block)
	}
}

// Empty returns a block without rows.
func Empty(header []types.Field) column.Block {
	b := column.Block{Columns: make([]column.Column, len(header))}
	for i, field := range header {
		b.Columns[i] = column.New(field.Type)
	}
	return b
}

// Append copies the rows of src to the end of a block that Empty began.
func Append(dst *column.Block, src column.Block) {
	for i, c := range dst.Columns {
		c.(column.Flat).Append(src.Columns[i])
	}
	dst.Rows += src.Rows
}
