package collection

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"searchd/api/access"
	"searchd/api/jsonscan"
	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/internal/errcode"
	"searchd/sql"
	"searchd/sql/ast"
)

const (
	// MaxRecallQueries bounds the queries of a RecallRequest.
	MaxRecallQueries = 1000
	maxRecallK       = 500
	sampledQueries   = 100

	// Queries stop being added once they have taken this long: to find their true neighbours, and for one method.
	truthTime, trialTime = 20 * time.Second, 2 * time.Second
	maxRecallTime        = 5 * time.Minute
)

// RecallRequest asks how well each way of searching a vector field does. Read decodes it; the tags only document it.
type RecallRequest struct {
	Queries     []Embedding `json:"queries,omitempty" maxItems:"1000" doc:"By default, up to 100 random documents, none of which counts as its own neighbour."`
	Filter      Filter      `json:"filter,omitempty"`
	K           int         `json:"k,omitempty" minimum:"1" maximum:"500" default:"10" doc:"The neighbours of each query."`
	VectorField string      `json:"vector_field,omitempty" doc:"Picks among several vector fields."`
}

// Read replaces q with the request that comes next. The filter stays in the scanner's text.
func (q *RecallRequest) Read(s *jsonscan.Scanner) error {
	*q = RecallRequest{K: defaultLimit}
	return s.Object(func(key string) error {
		switch key {
		case "queries":
			return s.Optional(func() error { return s.Array(func() error { return q.readQuery(s) }) })
		case "filter":
			if !s.Null() {
				q.Filter = s.Raw()
			}
			return nil
		case "k":
			return readCount(s, &q.K, 1, maxRecallK)
		case "vector_field":
			return s.Decode(&q.VectorField)
		}
		return jsonscan.ErrUnknownField
	})
}

func (q *RecallRequest) readQuery(s *jsonscan.Scanner) error {
	if len(q.Queries) == MaxRecallQueries {
		return errcode.LimitExceeded.Errorf("there may be at most %d queries", MaxRecallQueries)
	}
	var search Search
	err := search.readVector(s)
	q.Queries = append(q.Queries, search.Vector)
	return err
}

// RecallReport compares the ways of searching a vector field.
type RecallReport struct {
	VectorField string       `json:"vector_field"`
	Metric      string       `json:"metric"`
	K           int          `json:"k"`
	Current     Measurements `json:"current" doc:"The collection as it is."`
	// Sample is nil if the field does not keep its vectors, or the queries took all of them.
	Sample  *Measurements `json:"sample,omitempty" doc:"What the field could have, measured on a private copy of some of the vectors. Its times compare only with each other."`
	Choices []Choice      `json:"choices" nullable:"false"`
}

// Measurements are the trials on one set of vectors.
type Measurements struct {
	Rows   int     `json:"rows" doc:"The documents that were searched."`
	Trials []Trial `json:"trials" nullable:"false"`
}

// Trial is how one way of storing and searching did.
type Trial struct {
	Name        string     `json:"name"`
	Recall      float64    `json:"recall" doc:"The mean share of the true neighbours that was found."`
	Ms          float64    `json:"ms" doc:"The median time of a search."`
	BytesRead   int64      `json:"bytes_read" doc:"By the mean search."`
	BytesStored int64      `json:"bytes_stored" doc:"For each row, of all that this way needs."`
	Method      string     `json:"method" doc:"What the last search reported in its stats."`
	Queries     int        `json:"queries" doc:"Fewer than were given, if they took long."`
	Field       FieldSpec  `json:"field" doc:"The definition of a field that is searched this way."`
	DDL         string     `json:"ddl" doc:"The same, as part of a CREATE TABLE."`
	Search      Precisions `json:"search" doc:"The options of such a search."`
}

// Precisions are the options of a search that trade recall for speed.
type Precisions struct {
	Recall     float64 `json:"recall,omitempty"`
	Bits       int     `json:"bits,omitempty"`
	Dimensions int     `json:"dimensions,omitempty"`
	Rescore    *bool   `json:"rescore,omitempty"`
}

// Recall measures a collection, and changes nothing in it. Calls take turns, which bounds their memory and keeps their times apart.
func (k *Catalog) Recall(ctx context.Context, user access.User, c *Collection, q *RecallRequest) (report RecallReport, err error) {
	if err := takeTurn(ctx, k.measuring); err != nil {
		return report, err
	}
	defer func() { <-k.measuring }()
	ctx, cancel := context.WithTimeoutCause(ctx, maxRecallTime, errcode.TimeoutExceeded.Errorf("measuring took longer than %v", maxRecallTime))
	defer cancel()
	b := &testbed{reader: reader{ctx: ctx, c: c, session: k.session(user)}, k: q.K}
	b.table, err = k.pin(&b.reader)
	defer b.snapshot.Release()
	if err == nil {
		err = b.prepare(q)
	}
	if err != nil {
		return report, err
	}
	report = RecallReport{VectorField: b.field.Name, Metric: b.field.Metric, K: q.K, Current: Measurements{Rows: b.rows}}
	if report.Current.Trials, err = b.run(b.field.ways()); err != nil {
		return report, err
	}
	if !b.field.hasOnlyCodes() {
		report.Sample, err = b.trySample()
	}
	report.choose()
	return report, err
}

// testbed is a vector field, and queries whose true neighbours in it are known.
type testbed struct {
	reader
	table  *engine.TableView
	field  *Field
	where  ast.Expr
	rows   int // that pass where
	k      int
	probes []probe
}

// probe is one query.
type probe struct {
	reference
	stored bool      // set if it is one of the rows
	key    []byte    // of that row
	truth  []float64 // the distances of its neighbours
}

func (b *testbed) prepare(q *RecallRequest) (err error) {
	if b.field, err = b.c.vectorField(q.VectorField); err != nil {
		return err
	}
	if b.where, err = b.c.condition(q.Filter); err != nil {
		return jsonscan.At("filter", err)
	}
	for i, vector := range q.Queries {
		if err := b.field.checkQuery(vector); err != nil {
			return jsonscan.At("queries", jsonscan.AtIndex(i, errors.Unwrap(err)))
		}
		b.probes = append(b.probes, probe{reference: reference{values: vector}})
	}
	count := &ast.Select{Columns: []ast.Expr{ast.NewCall("count")}, From: b.c.table(), Where: b.where}
	err = b.read(count, func(block column.Block) error {
		b.rows = int(column.Values[uint64](block.Columns[0])[0])
		return nil
	})
	if err == nil && b.rows == 0 {
		err = errcode.BadArguments.Errorf("there are no documents to measure: the collection is empty, or none passes the filter")
	}
	if err == nil && b.probes == nil {
		err = b.sampleProbes()
	}
	if err != nil {
		return err
	}
	return b.findTruth()
}

func (r *reader) read(s *ast.Select, each blocks) error {
	_, err := r.session.Execute(r.ctx, sql.Request{Statement: ast.NewQuery(s), Snapshot: r.snapshot}, each)
	return err
}

// findTruth drops the probes that there is no time for.
func (b *testbed) findTruth() error {
	exact, began := b.field.exactWay(), time.Now()
	for i := range b.probes {
		found, _, err := b.search(&b.probes[i], exact, true)
		if err != nil {
			return err
		}
		if b.probes[i].truth = found; time.Since(began) > truthTime {
			b.probes = b.probes[:i+1]
			break
		}
	}
	return nil
}

// search returns the distances of a probe's neighbours: the true ones if it is to verify them, else perhaps estimates.
func (b *testbed) search(p *probe, w way, verify bool) (distances []float64, stats Stats, err error) {
	q := &Search{Recall: w.Recall, Bits: w.Bits, Dimensions: w.Dimensions, Rescore: w.Rescore}
	session := *b.session
	r := &searchRun{reader: b.reader, q: q, where: b.where, vector: b.field, reference: p.reference}
	r.session, session.Settings.UseSkipIndexes = &session, !w.withoutGraph
	r.aimAtRecall()
	limit := b.k
	if p.stored {
		limit++
	}
	plan, err := r.planNearest(page{fields: b.c.order, limit: limit})
	if err != nil {
		return nil, stats, err
	}
	if s := plan.query.Selects[0]; verify && plan.estimated {
		s.Columns = append(s.Columns, b.field.measure(plan.metric, p.reference))
	}
	var rows gathered
	began := time.Now()
	if err := r.query(plan.query, rows.add); err != nil || rows.Rows == 0 {
		return nil, r.stats, err
	}
	r.stats.TookMs, r.stats.Estimated = milliseconds(time.Since(began)), plan.estimated
	keys, isSelfLeft := column.Keys(rows.Columns[:len(b.c.order)], rows.Rows), p.stored
	for row, value := range convert.Numbers[float64](rows.Columns[len(rows.Columns)-1]) {
		if isSelfLeft && bytes.Equal(keys.At(row), p.key) {
			isSelfLeft = false
		} else if len(distances) < b.k {
			distance, _ := measures(plan.metric, value)
			distances = append(distances, distance)
		}
	}
	return distances, r.stats, nil
}

// recallOf goes by distance, so that it makes no difference which of several equally near rows was found.
func recallOf(found, truth []float64) float64 {
	if len(truth) == 0 {
		return 1
	}
	const rounding = 1e-6
	last, right := truth[len(truth)-1], 0
	for _, distance := range found {
		if distance <= last+rounding*math.Abs(last) || math.IsNaN(last) {
			right++
		}
	}
	return float64(min(right, len(truth))) / float64(len(truth))
}

func (b *testbed) run(ways []way) (trials []Trial, _ error) {
	for _, w := range ways {
		trial, err := b.try(w)
		if err != nil {
			return nil, cmp.Or(context.Cause(b.ctx), err)
		}
		trials = append(trials, trial)
	}
	return trials, nil
}

func (b *testbed) try(w way) (Trial, error) {
	t := Trial{
		Name: w.name, Search: w.Precisions, Field: FieldSpec{Type: Vector, VectorSpec: w.needs},
		DDL: b.field.declaration(w.needs), BytesStored: b.storedBytes(w.needs),
	}
	var times []float64
	for began := time.Now(); len(times) == 0 || len(times) < len(b.probes) && time.Since(began) < trialTime; {
		p := &b.probes[len(times)]
		found, stats, err := b.search(p, w, false)
		if err == nil && stats.Estimated {
			found, _, err = b.search(p, w, true)
		}
		if err != nil {
			return t, err
		}
		times, t.Method = append(times, stats.TookMs), cmp.Or(stats.Method, "scan")
		t.Recall += recallOf(found, p.truth)
		t.BytesRead += stats.BytesRead
	}
	slices.Sort(times)
	t.Queries, t.Ms = len(times), times[len(times)/2]
	t.Recall, t.BytesRead = math.Round(1e4*t.Recall/float64(t.Queries))/1e4, t.BytesRead/int64(t.Queries)
	return t, nil
}

// storedBytes returns what a row takes in the columns and index files that some of the field's options call for.
func (b *testbed) storedBytes(needs VectorSpec) int64 {
	schema, id := b.table.Schema, b.field.Column.ID
	names := []string{b.field.Name}
	if p := b.field.planes; p != nil && needs.Storage == "qbit" {
		if names = []string{p.column, p.norm}; *needs.KeepOriginal {
			names = append(names, b.field.Name)
		}
	}
	var graphs []engine.VectorGraph
	if declared := schema.Vector(id); declared != nil && needs.Index != none {
		graphs = declared.Graphs
	}
	size, rows := 0, 0
	for _, part := range b.table.Parts {
		rows += part.Rows()
		for _, name := range names {
			if c := schema.Column(name); c != nil {
				size += part.StoredBytes(c.Ref(), part.Rows())
			}
		}
		for _, g := range graphs {
			size += part.IndexBytes(g.Name)
		}
		for _, file := range schema.IndexFiles() {
			if file.Column == id && file.Index == "" && needs.Quantization != none {
				size += part.IndexFileBytes(file.ID)
			}
		}
	}
	return int64(size / rows)
}
