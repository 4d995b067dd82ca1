package loaders

import (
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"searchd/engine/types"
)

// allowNullFloats makes the floats of inferred arrays Nullable where the footer counts nulls among them. The schema
// alone would not do: most writers declare every element optional, and a vector must stay an array of plain floats.
func allowNullFloats(columns []types.Field, fields []pqarrow.SchemaField, meta *metadata.FileMetaData) {
	for i := range min(len(columns), len(fields)) {
		columns[i].Type = withNullFloats(columns[i].Type, fields[i], meta)
	}
}

func withNullFloats(t *types.Type, field pqarrow.SchemaField, meta *metadata.FileMetaData) *types.Type {
	switch {
	case t.Kind == types.KindArray && len(field.Children) == 1:
		return types.Array(withNullFloats(t.Elem, field.Children[0], meta))
	case t.Kind == types.KindTuple:
		allowNullFloats(t.Fields, field.Children, meta)
	case t.IsFloat() && len(field.Children) == 0 && field.Field.Nullable && countsNulls(meta, field.ColIndex):
		return types.Nullable(t)
	}
	return t
}

// countsNulls reports whether the statistics of an optional leaf show a null. Older writers count null and empty lists in.
func countsNulls(meta *metadata.FileMetaData, leaf int) bool {
	for _, group := range meta.RowGroups {
		if leaf >= len(group.Columns) || group.Columns[leaf].MetaData == nil {
			continue
		}
		chunk := group.Columns[leaf].MetaData
		if sizes := chunk.SizeStatistics; sizes != nil && len(sizes.DefinitionLevelHistogram) > 1 {
			if levels := sizes.DefinitionLevelHistogram; levels[len(levels)-2] > 0 {
				return true
			}
		} else if chunk.Statistics != nil && chunk.Statistics.GetNullCount() > 0 {
			return true
		}
	}
	return false
}
