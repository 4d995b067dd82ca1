package collection

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"searchd/api/access"
	"searchd/api/jsonscan"
	"searchd/engine"
	"searchd/engine/column"
	"searchd/internal/errcode"
	"searchd/sql"
	"searchd/sql/ast"
)

// MaxAnswerSize bounds the JSON of one search, and of one batch.
const MaxAnswerSize = 256 << 20

// ErrAnswerTooLarge is the error for passing MaxAnswerSize.
var ErrAnswerTooLarge = errcode.LimitExceeded.Errorf("the answer is larger than %d bytes: lower limit, or select fewer fields", MaxAnswerSize)

// SearchResult documents the JSON that AppendSearch writes.
type SearchResult struct {
	Hits    []Hit                   `json:"hits" nullable:"false"`
	Facets  map[string][]FacetCount `json:"facets,omitempty" doc:"The commonest values of each field that was asked for."`
	Stats   Stats                   `json:"stats"`
	Explain *Explanation            `json:"explain,omitempty"`
}

// Hit is one document found.
type Hit struct {
	ID         ID                `json:"id,omitempty" doc:"Absent if no single column is the table's key."`
	Distance   *float64          `json:"distance,omitempty" nullable:"true" doc:"Less is nearer: 1 - cos, the L2 distance, or minus the dot product. null where it is undefined."`
	Score      *float64          `json:"score,omitempty" nullable:"true" doc:"More is nearer: cos, 1 / (1 + distance), or the dot product. For text, BM25; for both, the fused score."`
	Fields     map[string]any    `json:"fields"`
	Highlights map[string]string `json:"highlights,omitempty" doc:"The best passage of each field: HTML-escaped, with the matches in <em>."`
}

// Stats says what a search cost.
type Stats struct {
	TookMs    float64 `json:"took_ms"`
	Method    string  `json:"method" doc:"How the hits were found; for a hybrid search, the methods of both halves."`
	RowsRead  int64   `json:"rows_read"`
	BytesRead int64   `json:"bytes_read"`
	Estimated bool    `json:"estimated,omitempty" doc:"Set if the distances are estimates from qbit storage."`
}

// Explanation is a search as SQL.
type Explanation struct {
	SQL  string   `json:"sql" doc:"The queries, separated by semicolons."`
	Plan []string `json:"plan" nullable:"false"`
}

// searchRun is one search, as its queries run.
type searchRun struct {
	reader
	q      *Search
	repeat *sql.Repeat // in a Series

	where       ast.Expr
	selected    []*Field
	highlighted []*Field
	group       []*Field // none, or one
	text        *textQuery
	vector      *Field
	reference   reference

	out        []byte
	start      int // of the answer in out
	stats      Stats
	queries    []ast.Statement // those that ran, if they are to be explained
	equivalent *ast.Query      // one that does the work of the first few, if there is one
}

// reader runs queries of one collection.
type reader struct {
	ctx      context.Context
	c        *Collection
	session  *sql.Session
	snapshot *engine.Snapshot // nil for the latest state
}

// pin makes all of the reader's queries see one state of its collection, until the snapshot is released.
func (k *Catalog) pin(r *reader) (*engine.TableView, error) {
	r.snapshot = k.db.Storage().Snapshot()
	table, err := r.snapshot.Table(r.c.Name)
	if err == nil {
		r.c = k.collectionOf(table)
	}
	return table, err
}

// AppendSearch runs a search and appends its SearchResult.
func (k *Catalog) AppendSearch(ctx context.Context, user access.User, c *Collection, q *Search, dst []byte) ([]byte, error) {
	r := &searchRun{reader: reader{ctx: ctx, c: c, session: k.session(user)}, q: q, out: dst, start: len(dst)}
	if q.Text != nil || q.Like != nil || q.Facets != nil {
		_, err := k.pin(&r.reader)
		defer r.snapshot.Release()
		if err != nil {
			return dst, err
		}
	}
	err := r.answer()
	return r.out, err
}

func (r *searchRun) answer() error {
	began := time.Now()
	if err := r.prepare(); err != nil {
		return err
	}
	r.out = append(r.out, `{"hits":[`...)
	if err := r.findHits(); err != nil {
		return err
	}
	if r.out = append(r.out, ']'); r.q.Facets != nil {
		if err := r.appendFacets(); err != nil {
			return err
		}
	}
	r.stats.TookMs, r.stats.Method = milliseconds(time.Since(began)), cmp.Or(r.stats.Method, "scan")
	if r.out = r.stats.appendTo(append(r.out, `,"stats":`...)); r.q.Explain {
		if err := r.appendExplanation(); err != nil {
			return err
		}
	}
	r.out = append(r.out, '}')
	return nil
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// prepare checks the search against the collection.
func (r *searchRun) prepare() (err error) {
	c, q := r.c, r.q
	if err = r.findReference(); err != nil {
		return err
	}
	if r.selected, err = c.selection(q.Select); err != nil {
		return jsonscan.At("select", err)
	}
	if r.where, err = c.searchCondition(q); err != nil {
		return err
	}
	if r.text, err = c.textQueryOf(q); err != nil {
		return err
	}
	if r.highlighted, err = c.highlighted(q.Highlight, r.text); err != nil {
		return err
	}
	if q.Fusion != nil && (r.text == nil || r.vector == nil) {
		return invalid("fusion", "needs text, and vector or like")
	}
	if q.GroupBy != "" {
		r.group, err = fieldsNamed([]string{q.GroupBy}, c.groupable)
	}
	r.aimAtRecall()
	return jsonscan.At("group_by", err)
}

func (r *searchRun) aimAtRecall() {
	r.session.Settings.VectorSearchRecall, r.session.Settings.VectorSearchUseQuantizedCodes = cmp.Or(r.q.Recall, defaultRecall), true
	if r.q.Graph != nil {
		r.session.Settings.UseSkipIndexes = *r.q.Graph
	}
}

func (r *searchRun) findHits() error {
	p := page{offset: r.q.Offset, limit: r.q.Limit}
	switch {
	case r.text != nil && r.vector != nil:
		return r.hybrid()
	case r.text != nil && (r.highlighted != nil || len(r.text.fields) > 1) && r.c.hasUniqueKey():
		// Many more rows may be ranked than the page has, so their texts wait.
		var hits gathered
		p.fields = r.c.order
		if err := r.query(r.planText(p).query, hits.add); err != nil {
			return err
		}
		return r.appendPage(hits.Block)
	}
	if p.fields, p.snippets = r.selected, r.snippets(); r.c.Key != nil {
		p.fields = slices.Concat(r.c.order[:1], r.selected)
	}
	plan, err := r.plan(p)
	if err != nil {
		return err
	}
	r.stats.Estimated = plan.estimated
	request := sql.Request{Statement: plan.query}
	if r.repeat != nil && r.vector != nil {
		request.Repeat, r.repeat.Vector = r.repeat, r.reference.values
	}
	return r.execute(request, func(block column.Block) error { return r.appendHits(plan.metric, block) })
}

// query runs one of the search's queries, and counts its cost.
func (r *searchRun) query(query *ast.Query, each blocks) error {
	return r.execute(sql.Request{Statement: query}, each)
}

func (r *searchRun) execute(request sql.Request, each blocks) error {
	request.Params, request.Snapshot = r.q.Params, r.snapshot
	summary, err := r.session.Execute(r.ctx, request, each)
	r.stats.RowsRead += summary.ReadRows
	r.stats.BytesRead += summary.ReadBytes
	if r.stats.Method == "" {
		r.stats.Method = summary.Method
	} else if summary.Method != "" {
		r.stats.Method += " and " + summary.Method
	}
	if r.q.Explain {
		r.queries = append(r.queries, request.Statement)
	}
	return err
}

func (r *searchRun) checkSize() error {
	if len(r.out)-r.start > MaxAnswerSize {
		return ErrAnswerTooLarge
	}
	return nil
}

func (s Stats) appendTo(dst []byte) []byte {
	dst = strconv.AppendFloat(append(dst, `{"took_ms":`...), s.TookMs, 'f', -1, 64)
	dst = strconv.AppendQuote(append(dst, `,"method":`...), s.Method)
	dst = strconv.AppendInt(append(dst, `,"rows_read":`...), s.RowsRead, 10)
	dst = strconv.AppendInt(append(dst, `,"bytes_read":`...), s.BytesRead, 10)
	if s.Estimated {
		dst = append(dst, `,"estimated":true`...)
	}
	return append(dst, '}')
}

func (r *searchRun) appendExplanation() error {
	var e Explanation
	var statements []string
	for _, query := range r.queries {
		statements = append(statements, ast.Format(query))
		request := sql.Request{Statement: &ast.Explain{Statement: query}, Params: r.q.Params, Snapshot: r.snapshot}
		_, err := r.session.Execute(r.ctx, request, blocks(func(block column.Block) error {
			lines := column.Flatten(block.Columns[0]).(*column.Strings)
			for row := range block.Rows {
				e.Plan = append(e.Plan, string(lines.At(row)))
			}
			return nil
		}))
		if err != nil {
			return err
		}
	}
	if r.equivalent != nil {
		statements = slices.Replace(statements, 0, 2, ast.Format(r.equivalent))
	}
	e.SQL = strings.Join(statements, ";\n")
	encoded, err := json.Marshal(e)
	r.out = append(append(r.out, `,"explain":`...), encoded...)
	return err
}

// findReference sets the vector field to search, if any, and what to measure from.
func (r *searchRun) findReference() (err error) {
	q := r.q
	switch hasVector := len(q.Vector) > 0; {
	case hasVector && q.Like != nil:
		return invalid("like", "cannot be given together with vector")
	case !hasVector && q.Like == nil:
		if option := q.unusedOption(); option != "" {
			err = invalid(option, "needs vector or like")
		}
		return err
	}
	if r.vector, err = r.c.vectorField(q.VectorField); err != nil {
		return err
	}
	if q.Like == nil {
		r.reference.values = q.Vector
		return r.vector.checkQuery(q.Vector)
	}
	err = r.fetch(*q.Like, r.vector.referenceColumns(), func(block column.Block) error {
		r.reference = r.vector.referenceAt(block.Columns, 0)
		return nil
	})
	if length := len(r.reference.values); err == nil && (length == 0 || length < r.vector.Dimensions) {
		err = errcode.BadArguments.Errorf("the document %q has a vector of %d dimensions", *q.Like, length)
	}
	return jsonscan.At("like", err)
}

// referenceColumns returns what referenceAt needs of a stored row.
func (f *Field) referenceColumns() []ast.Expr {
	var vector, norm ast.Expr = ast.NewIdent(f.Name), number(0)
	if f.hasOnlyCodes() {
		vector, norm = ast.NewCall("dequantizeInt8ToBFloat16", vector), ast.NewIdent(f.planes.norm)
	}
	return []ast.Expr{ast.NewCast(vector, "Array(Float64)"), ast.NewCast(norm, "Float64")}
}

func (f *Field) referenceAt(columns []column.Column, row int) reference {
	vector := column.Flatten(columns[0].Slice(row, row+1)).(*column.Array).At(0)
	return reference{slices.Clone(column.Values[float64](vector)), f.hasOnlyCodes(), column.Values[float64](columns[1].Slice(row, row+1))[0]}
}
