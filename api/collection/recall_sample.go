package collection

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"searchd/api/access"
	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/vfs"
	"searchd/sql"
	"searchd/sql/ast"
)

// A sample has at most this many vectors, and this many bytes of them.
const maxSampleRows, maxSampleBytes = 20_000, 32 << 20

// sample reads count random rows, or nearly, of the total that pass where. visit is given their vectors and keys.
func (b *testbed) sample(where ast.Expr, count, total int, visit func(r reference, key []byte)) error {
	if expected := float64(count) + 4*math.Sqrt(float64(count)) + 4; expected < float64(total) { // seldom falls short
		where = both(where, ast.NewCall("less", ast.NewCall("rand"), ast.NewFloat(expected/float64(total)*(1<<32))))
	}
	s := &ast.Select{
		Columns: slices.Concat(b.field.referenceColumns(), idents(b.c.order)), From: b.c.table(), Where: where,
		OrderBy: []ast.Order{{Expr: ast.NewCall("rand", number(1))}}, Limit: number(count),
	}
	return b.read(s, func(block column.Block) error {
		keys := column.Keys(block.Columns[2:], block.Rows)
		for row := range block.Rows {
			visit(b.field.referenceAt(block.Columns, row), keys.At(row))
		}
		return nil
	})
}

// sampleProbes takes queries from all rows, since real ones need not resemble the few that pass a filter.
func (b *testbed) sampleProbes() error {
	const rowsPerQuery = 5 // leaves most rows for the sample
	total := b.table.Rows()
	err := b.sample(nil, min(sampledQueries, 1+total/rowsPerQuery), total, func(r reference, key []byte) {
		b.probes = append(b.probes, probe{reference: r, stored: true, key: key})
	})
	if err == nil && b.probes == nil {
		return b.sampleProbes() // by chance, no row was drawn
	}
	return err
}

func appendFvec(dst []byte, vector []float64) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(vector)))
	for _, x := range vector {
		dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(x)))
	}
	return dst
}

// sampleVectors returns some of the vectors that pass the filter as an fvecs file, less those that serve as queries.
func (b *testbed) sampleVectors(dimensions int) (file []byte, rows int, err error) {
	queries := map[string]bool{}
	for _, p := range b.probes {
		queries[string(appendFvec(nil, p.values))] = p.stored
	}
	err = b.sample(b.where, min(maxSampleRows, maxSampleBytes/(4*dimensions)), b.rows, func(r reference, _ []byte) {
		if longer := appendFvec(file, r.values); !queries[string(longer[len(file):])] {
			file, rows = longer, rows+1
		}
	})
	return file, rows, err
}

// trySample measures every alternative to the field in an engine of its own, which lives in memory and holds one at a time.
func (b *testbed) trySample() (m *Measurements, err error) {
	dimensions := len(b.probes[0].values)
	if dimensions == 0 || dimensions > maxDimensions {
		return nil, nil
	}
	file, rows, err := b.sampleVectors(dimensions)
	if err != nil || rows == 0 {
		return nil, err
	}
	db, err := sql.Open(vfs.NewMem(), sql.Options{Storage: engine.Options{NoBackground: true}})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	private, copied := NewCatalog(db), &testbed{reader: reader{ctx: b.ctx}, k: b.k}
	for _, p := range b.probes {
		copied.probes = append(copied.probes, probe{reference: p.reference})
	}
	m = &Measurements{Rows: rows}
	for _, spec := range alternatives(dimensions, b.field.Metric) {
		trials, err := copied.tryField(private, NamedField{b.field.Name, FieldSpec{Type: Vector, VectorSpec: spec}}, file)
		if err != nil {
			return nil, err
		}
		for _, trial := range trials {
			if !slices.ContainsFunc(m.Trials, func(t Trial) bool { return t.Name == trial.Name }) {
				m.Trials = append(m.Trials, trial)
			}
		}
	}
	return m, nil
}

// tryField fills a collection that has one vector field, measures it, and drops it. The first one gives the true neighbours.
func (b *testbed) tryField(k *Catalog, f NamedField, fvecs []byte) (trials []Trial, err error) {
	const name = "sample"
	user, key := access.User{Name: access.DefaultUser}, NamedField{f.Name + "_id", FieldSpec{Type: "uint64"}}
	if _, err := k.Create(b.ctx, user, name, Definition{key.Name, Fields{key, f}}); err != nil {
		return nil, err
	}
	if b.c, err = k.Open(name); err != nil {
		return nil, err
	}
	upload := Upload{Format: FileFormat{Name: "Fvecs", VectorsOnly: true}, Data: bytes.NewReader(fvecs), FirstID: "0"}
	if _, err := k.Upsert(b.ctx, user, b.c, upload); err != nil {
		return nil, err
	}
	if err := k.db.Storage().Optimize(b.ctx, b.c.Name, true); err != nil {
		return nil, err
	}
	b.table, err = k.pin(&b.reader)
	defer b.snapshot.Release()
	if b.session, b.field = k.session(user), b.c.vectors[0]; err == nil && b.probes[0].truth == nil {
		err = b.findTruth()
	}
	if err == nil {
		trials, err = b.run(b.field.ways())
	}
	if err != nil {
		return nil, err
	}
	return trials, k.Drop(b.ctx, user, name)
}
