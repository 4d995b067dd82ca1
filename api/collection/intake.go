package collection

import (
	"bytes"
	"math"
	"math/big"
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/loaders"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/eval"
	"searchd/sql/plan"
)

// intake is the loaders.Reader between an upload and its INSERT. It holds rows to the rules of a
// collection, encodes the vectors whose originals are not kept, and numbers rows that have no key.
type intake struct {
	collection *Collection
	source     loaders.Reader
	fields     []*Field
	wanted     []types.Field   // what source gives, one for each field
	encoders   []*eval.Program // for each field that has only codes, else nil
	nextID     *big.Int        // nil unless the rows are numbered
	replace    ast.Expr        // known only at the end, since it may follow the documents
	rows       int             // read before the current block
	omitted    [][]uint8
}

func newIntake(c *Collection, fields []*Field) (in *intake, err error) {
	in = &intake{collection: c, fields: fields, encoders: make([]*eval.Program, len(fields))}
	for i, f := range fields {
		in.wanted = append(in.wanted, types.Field{Name: f.Name, Type: f.uploadedType()})
		if f.hasOnlyCodes() {
			if in.encoders[i], err = f.encoder(); err != nil {
				return nil, err
			}
		}
	}
	return in, nil
}

// encoder compiles what would be the DEFAULT expressions if there were an original column to derive from.
func (f *Field) encoder() (*eval.Program, error) {
	q := &plan.Query{}
	input := []plan.Column{q.NewColumn(f.Name, f.uploadedType())}
	exprs, err := binder.Exprs(&binder.Env{}, f.derive(ast.NewIdent(f.Name)), input, q)
	if err != nil {
		return nil, err
	}
	return eval.Compile(exprs, input)
}

// Header lists the fields, then the norm of each that is encoded, then the key if it is numbered.
func (in *intake) Header() (header []types.Field) {
	for _, f := range in.fields {
		header = append(header, types.Field{Name: f.Name, Type: f.Column.Type})
	}
	for _, f := range in.fields {
		if f.hasOnlyCodes() {
			header = append(header, types.Field{Name: f.planes.norm, Type: types.Float32})
		}
	}
	if in.nextID != nil {
		header = append(header, types.Field{Name: in.collection.Key.Name, Type: in.collection.Key.element()})
	}
	return header
}

func (in *intake) Omitted() [][]uint8 { return in.omitted }

func (in *intake) Close() error { return in.source.Close() }

func (in *intake) Next() (column.Block, error) {
	block, err := in.source.Next()
	if err != nil {
		return block, err
	}
	in.omitted = make([][]uint8, len(in.fields))
	copy(in.omitted, in.source.Omitted())
	for i, f := range in.fields {
		if row, err := in.check(f, block.Columns, i); err != nil {
			return block, &loaders.RowError{Row: int64(in.rows + row + 1), Column: f.Name, Err: err}
		}
		if in.encoders[i] != nil {
			encoded, err := in.encoders[i].Run(column.Block{Columns: block.Columns[i : i+1], Rows: block.Rows})
			if err != nil {
				return block, err
			}
			block.Columns = append(block.Columns, encoded[1])
			block.Columns[i] = encoded[0]
		}
	}
	if in.nextID != nil {
		ids, err := in.numbers(block.Rows)
		if err != nil {
			return block, err
		}
		block.Columns = append(block.Columns, ids)
	}
	in.omitted = append(in.omitted, make([][]uint8, len(block.Columns)-len(in.omitted))...)
	in.rows += block.Rows
	return block, nil
}

// check returns the first row at which a field's column breaks a rule, and why.
func (in *intake) check(f *Field, columns []column.Column, i int) (int, error) {
	omitted := in.omitted[i]
	if row := bytes.IndexByte(omitted, 1); row >= 0 && in.collection.requires(f) {
		return row, errcode.IncorrectData.Errorf("the field is required")
	}
	if f.Type != Vector {
		return 0, nil
	}
	vectors := column.Flatten(columns[i]).(*column.Array)
	for row := range vectors.Len() {
		switch length := vectors.Offsets.Length(row); {
		case omitted != nil && omitted[row] != 0:
		case f.Dimensions != 0 && length != f.Dimensions:
			return row, errcode.IncorrectData.Errorf("the vector has %d dimensions, not %d", length, f.Dimensions)
		case length == 0:
			return row, errcode.IncorrectData.Errorf("the vector is empty")
		}
	}
	if at := firstNotFinite(vectors.Elems); at >= 0 {
		after, _ := slices.BinarySearch(vectors.Offsets, at+1)
		return after - 1, errcode.IncorrectData.Errorf("the vector holds NaN or an infinity")
	}
	if f.planes != nil && !f.hasOriginal() && !f.hasOnlyCodes() {
		columns[i] = padOmitted(vectors, f.Column.Type, omitted)
	}
	return 0, nil
}

// padOmitted gives the absent rows of a QBit the length that its type promises.
func padOmitted(vectors *column.Array, t *types.Type, omitted []uint8) column.Column {
	if bytes.IndexByte(omitted, 1) < 0 {
		return vectors
	}
	present := column.RowsWith(omitted, 0)
	return column.Spread(vectors.Take(present), t, present, len(omitted))
}

func firstNotFinite(elements column.Column) int {
	if wide, ok := elements.(*column.Vector[float64]); ok {
		return slices.IndexFunc(wide.Values, func(x float64) bool { return !(math.Abs(x) <= math.MaxFloat64) })
	}
	const exponent = 0x7f800000
	for i, x := range convert.Numbers[float32](elements) {
		if math.Float32bits(x)&exponent == exponent {
			return i
		}
	}
	return -1
}

// numbers returns the keys of the next rows.
func (in *intake) numbers(rows int) (column.Column, error) {
	key := in.collection.Key
	first := new(big.Int).Set(in.nextID)
	last := new(big.Int).Sub(in.nextID.Add(first, big.NewInt(int64(rows))), big.NewInt(1))
	if _, err := key.constant(last.String()); err != nil && rows > 0 {
		return nil, invalid("first_id", "the rows' numbers pass the largest %s", key.element())
	}
	start := first.Uint64()
	if first.Sign() < 0 {
		start = uint64(first.Int64()) // wraps back when it is converted
	}
	ids := make([]uint64, rows)
	for i := range ids {
		ids[i] = start + uint64(i)
	}
	return convert.Column(column.VectorOf(ids...), types.UInt64, key.element())
}
