package loaders

import (
	"slices"

	"github.com/apache/arrow-go/v18/parquet/file"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/loaders/pages"
)

// flatStrings reads a column of strings straight from its pages. It returns nil if some chunk has an unusual encoding.
func flatStrings(source *file.Reader, leaf int) parquetColumn {
	meta, t := source.MetaData(), types.Nullable(types.String)
	plain, ok := pages.PlainOf(meta.Schema.Column(leaf), types.String)
	for i := 0; i < meta.NumRowGroups() && ok; i++ {
		chunk, err := meta.RowGroup(i).ColumnChunk(leaf)
		ok = err == nil && pages.IsFlat(chunk.Encodings())
	}
	if !ok {
		return nil
	}
	var reader *pages.FlatReader
	group, left := -1, 0
	return func(rows int) (values, error) {
		var pieces []column.Column
		for rows > 0 && (left > 0 || group+1 < meta.NumRowGroups()) {
			if left <= 0 {
				group++
				chunk, err := source.RowGroup(group).GetColumnPageReader(leaf)
				if err == nil {
					reader, err = pages.NewFlatReader(chunk, meta.Schema.Column(leaf), plain, t)
				}
				if left = int(meta.RowGroup(group).NumRows()); err != nil {
					return values{}, err
				}
				continue
			}
			piece, err := reader.Read(nil, min(rows, left))
			if err != nil {
				return values{}, err
			}
			checkAllocation(column.FlatSize(piece))
			pieces, rows, left = append(pieces, column.Flatten(piece)), rows-piece.Len(), left-piece.Len()
		}
		v := valuesOf(column.Concat(t, pieces), t)
		if !slices.Contains(v.nulls, 1) {
			v.nulls = nil
		}
		return v, nil
	}
}
