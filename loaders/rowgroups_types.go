package loaders

import (
	"context"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"searchd/engine/column"
	"searchd/engine/types"
)

// exactType returns ClickHouse's type for a field, given that of typeOfArrow, which keeps to what a collection can hold.
func exactType(from arrow.DataType, t *types.Type) *types.Type {
	if t.IsNullable() {
		return types.Nullable(exactType(from, t.NotNull()))
	}
	switch from := from.(type) {
	case *arrow.MapType:
		return types.Map(exactType(from.KeyType(), t.Key()), exactType(from.ItemType(), t.Value()))
	case arrow.ExtensionType:
		if from.ExtensionName() == uuidExtension {
			return types.Of(types.KindUUID)
		}
		return exactType(from.StorageType(), t)
	case *arrow.DictionaryType:
		return exactType(from.ValueType, t)
	case arrow.ListLikeType:
		return types.Array(exactType(from.Elem(), t.Elem))
	case *arrow.StructType:
		fields := slices.Clone(t.Fields)
		for i := range fields {
			fields[i].Type = exactType(from.Field(i).Type, fields[i].Type)
		}
		return types.Tuple(fields...)
	case arrow.DecimalType:
		if decimal, err := types.Decimal(int(from.GetPrecision()), int(from.GetScale())); err == nil {
			return decimal
		}
	case *arrow.Date32Type:
		return types.Of(types.KindDate32)
	case *arrow.FixedSizeBinaryType:
		if fixed, err := types.CheckedFixedString(from.ByteWidth); err == nil {
			return fixed
		}
	case *arrow.TimestampType:
		return &types.Type{Kind: types.KindDateTime64, Scale: t.Scale, Zone: time.UTC}
	}
	return t
}

// Renamed returns the footer with other names for its fields, at every depth. The path of a field leaves out the
// repeated groups inside lists and maps, and its id is -1 if it has none. Nested fields are then matched by name alone.
func (f *ParquetFooter) Renamed(name func(path []string, id int) string) (*ParquetFooter, error) {
	return decoding("Parquet", func() (*ParquetFooter, error) {
		edited, err := f.meta.Subset(nil)
		if err != nil {
			return nil, err
		}
		elements := slices.Clone(edited.FileMetaData.Schema)
		next := 1
		var rename func(children int32, path []string)
		rename = func(children int32, path []string) {
			for range children {
				element, id, inner := *elements[next], -1, path
				if element.FieldID != nil {
					id = int(*element.FieldID)
				}
				if parquet.Repetition(element.GetRepetitionType()) != parquet.Repetitions.Repeated {
					inner = append(slices.Clip(path), element.Name)
					element.Name = name(inner, id)
				}
				elements[next], next = &element, next+1
				rename(element.GetNumChildren(), inner)
			}
		}
		rename(elements[0].GetNumChildren(), nil)
		edited.FileMetaData.Schema = elements
		serialized, err := edited.Serialize(context.Background())
		if err != nil {
			return nil, err
		}
		meta, err := metadata.NewFileMetaData(serialized, nil)
		if err != nil {
			return nil, err
		}
		meta.RowGroups, meta.NumRows = f.meta.RowGroups, f.meta.NumRows
		meta.SetSourceFileSize(f.size)
		manifest, err := pqarrow.NewSchemaManifest(meta.Schema, nil, &pqarrow.ArrowReadProperties{})
		if err != nil {
			return nil, err
		}
		return &ParquetFooter{size: f.size, meta: meta, fields: manifest.Fields, renamed: true}, nil
	})
}

// alignFields gives every tuple within c the fields of the one at its place in to, matched by name.
func alignFields(c column.Flat, from, to *types.Type) (column.Flat, *types.Type) {
	switch c := c.(type) {
	case *column.Array:
		if elem := to.Elem; to.Kind == types.KindArray || to.Kind == types.KindMap {
			if to.Kind == types.KindMap {
				elem = types.Tuple(types.Field{Name: "key", Type: to.Key()}, types.Field{Name: "value", Type: to.Value()})
			}
			elems, t := alignFields(c.Elems, from.Elem, elem)
			return &column.Array{Offsets: c.Offsets, Elems: elems}, types.Array(t)
		}
	case *column.Nullable:
		aligned, t := alignFields(c.Values, from.NotNull(), to)
		return &column.Nullable{Nulls: c.Nulls, Values: aligned}, types.Nullable(t)
	case *column.Tuple:
		if to = to.NotNull(); from.Kind != types.KindTuple || to.Kind != types.KindTuple {
			break
		}
		aligned, fields := &column.Tuple{}, slices.Clone(to.Fields)
		for i, field := range to.Fields {
			source := slices.IndexFunc(from.Fields, func(f types.Field) bool { return f.Name == field.Name })
			values := column.Flatten(column.Defaults(field.Type, c.Len()))
			if source >= 0 {
				values, fields[i].Type = alignFields(c.Fields[source], from.Fields[source].Type, field.Type)
			}
			aligned.Fields = append(aligned.Fields, values)
		}
		return aligned, types.Tuple(fields...)
	}
	return c, from
}
