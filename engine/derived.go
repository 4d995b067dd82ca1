package engine

import (
	"bytes"
	"context"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/bitmap"
	"searchd/internal/blob"
	"searchd/internal/errcode"
	"searchd/quant"
)

// Derivation is the Derived of a ColumnRef: a column that is made from a part's index files rather than stored.
type Derivation interface {
	// Derive returns the values of some rows, which ascend. It is safe for concurrent use.
	Derive(p PartView, rows []uint32) (column.Column, error)
}

// Read returns the rows from..to-1 of a stored or derived column.
func (p PartView) Read(ref ColumnRef, from, to int) (column.Column, error) {
	if derived, ok := ref.Derived.(Derivation); ok {
		return derived.Derive(p, RowsBetween(from, to))
	}
	return p.Reader.Read(ref, from, to)
}

// Fetch returns some rows, which ascend, of a stored or derived column.
func (p PartView) Fetch(ref ColumnRef, rows []uint32) (column.Column, error) {
	if derived, ok := ref.Derived.(Derivation); ok {
		return derived.Derive(p, rows)
	}
	return p.Reader.Fetch(ref, rows)
}

// Live returns the rows that are not deleted, or nil if all are.
func (p PartView) Live() bitmap.Bitmap {
	if p.Deleted == nil {
		return nil
	}
	live := bitmap.Full(p.Rows())
	live.Subtract(p.Deleted)
	return live
}

// RowsBetween lists the rows from..to-1.
func RowsBetween(from, to int) []uint32 {
	rows := make([]uint32, to-from)
	for i := range rows {
		rows[i] = uint32(from + i)
	}
	return rows
}

// CodesRef returns the column of each row's code. The column must have a codec.
func (v *VectorColumn) CodesRef() ColumnRef {
	return ColumnRef{Type: types.FixedString(v.Codec.CodeBytes(v.Dims)), Derived: v}
}

// Derive implements Derivation.
func (v *VectorColumn) Derive(p PartView, rows []uint32) (column.Column, error) {
	codes, err := p.Codes(v)
	if codes == nil && err == nil {
		codes, err = v.buildCodes(p)
	}
	if err != nil {
		return nil, err
	}
	values := column.StringsOf()
	for _, row := range rows {
		values.Data = codes.AppendCode(values.Data, int(row))
		values.EndRow()
	}
	return values, nil
}

// buildCodes serves a part that is too small, or too new, to have its file.
func (v *VectorColumn) buildCodes(p PartView) (quant.Codes, error) {
	vectors, ok := p.Vectors(v.ref, v.Dims)
	if !ok {
		return nil, errcode.SizesOfArraysDontMatch.Errorf("some stored vectors have no code, since they do not have %d elements", v.Dims)
	}
	var file bytes.Buffer
	if err := v.Codec.Build(context.Background(), &file, vectors, 1); err != nil {
		return nil, err
	}
	return v.Codec.Open(blob.Bytes(file.Bytes()), vectors)
}
