package collection

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"time"

	"searchd/api/access"
	"searchd/api/jsonscan"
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
	Hits    []Hit        `json:"hits" nullable:"false"`
	Stats   Stats        `json:"stats"`
	Explain *Explanation `json:"explain,omitempty"`
}

// Hit is one document found.
type Hit struct {
	ID       ID             `json:"id,omitempty" doc:"Absent if no single column is the table's key."`
	Distance *float64       `json:"distance,omitempty" nullable:"true" doc:"Less is nearer: 1 - cos, the L2 distance, or minus the dot product. null where it is undefined."`
	Score    *float64       `json:"score,omitempty" nullable:"true" doc:"More is nearer: cos, 1 / (1 + distance), or the dot product."`
	Fields   map[string]any `json:"fields"`
}

// Stats says what a search cost.
type Stats struct {
	TookMs    float64 `json:"took_ms"`
	Method    string  `json:"method" doc:"How the neighbours were found."`
	RowsRead  int64   `json:"rows_read"`
	BytesRead int64   `json:"bytes_read"`
	Estimated bool    `json:"estimated,omitempty" doc:"Set if the distances are estimates from qbit storage."`
}

// Explanation is a search as SQL.
type Explanation struct {
	SQL  string   `json:"sql"`
	Plan []string `json:"plan" nullable:"false"`
}

// AppendSearch runs a search and appends its SearchResult. Under oneThread it leaves the other cores to other searches.
func (k *Catalog) AppendSearch(ctx context.Context, user access.User, c *Collection, q *Search, oneThread bool, dst []byte) ([]byte, error) {
	began, start := time.Now(), len(dst)
	f, r, err := k.referenceOf(ctx, user, c, q)
	if err != nil {
		return dst, err
	}
	p, err := c.planSearch(q, f, r)
	if err != nil {
		return dst, err
	}
	request := sql.Request{Statement: p.query, Params: q.Params}
	if oneThread {
		request.Settings = [][2]string{{"max_threads", "1"}}
	}
	dst = append(dst, `{"hits":[`...)
	summary, err := k.execute(ctx, user, request, func(block column.Block) error {
		if dst = c.appendHits(dst, &p, block); len(dst)-start > MaxAnswerSize {
			return ErrAnswerTooLarge
		}
		return nil
	})
	if err != nil {
		return dst, err
	}
	dst = Stats{
		TookMs: float64(time.Since(began).Microseconds()) / 1000, Method: cmp.Or(summary.Method, "scan"),
		RowsRead: summary.ReadRows, BytesRead: summary.ReadBytes, Estimated: p.estimated,
	}.appendTo(append(dst, `],"stats":`...))
	if q.Explain {
		dst, err = k.appendExplanation(ctx, user, request, append(dst, `,"explain":`...))
	}
	return append(dst, '}'), err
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

func (k *Catalog) appendExplanation(ctx context.Context, user access.User, request sql.Request, dst []byte) ([]byte, error) {
	e := Explanation{SQL: ast.Format(request.Statement)}
	request.Statement = &ast.Explain{Statement: request.Statement}
	_, err := k.execute(ctx, user, request, func(block column.Block) error {
		lines := column.Flatten(block.Columns[0]).(*column.Strings)
		for row := range block.Rows {
			e.Plan = append(e.Plan, string(lines.At(row)))
		}
		return nil
	})
	if err != nil {
		return dst, err
	}
	encoded, err := json.Marshal(e)
	return append(dst, encoded...), err
}

// referenceOf returns the field that q searches and what it measures from, or no field if it only filters.
func (k *Catalog) referenceOf(ctx context.Context, user access.User, c *Collection, q *Search) (f *Field, r reference, err error) {
	switch hasVector := len(q.Vector) > 0; {
	case hasVector && q.Like != nil:
		return nil, r, invalid("like", "cannot be given together with vector")
	case !hasVector && q.Like == nil:
		if option := q.unusedOption(); option != "" {
			err = invalid(option, "needs vector or like")
		}
		return nil, r, err
	}
	if f, err = c.vectorField(q.VectorField); err != nil {
		return nil, r, err
	}
	if q.Like == nil {
		return f, reference{values: q.Vector}, f.checkQuery(q.Vector)
	}
	r, err = k.storedReference(ctx, user, c, f, *q.Like)
	return f, r, jsonscan.At("like", err)
}

func (k *Catalog) storedReference(ctx context.Context, user access.User, c *Collection, f *Field, id ID) (r reference, err error) {
	var vector, norm ast.Expr = ast.NewIdent(f.Name), number(0)
	if r.rotated = f.hasOnlyCodes(); r.rotated {
		vector, norm = ast.NewCall("dequantizeInt8ToBFloat16", vector), ast.NewIdent(f.planes.norm)
	}
	columns := []ast.Expr{ast.NewCast(vector, "Array(Float64)"), ast.NewCast(norm, "Float64")}
	err = k.fetch(ctx, user, c, id, columns, func(block column.Block) error {
		r.values = append(r.values, column.Values[float64](column.Flatten(block.Columns[0]).(*column.Array).At(0))...)
		r.norm = column.Values[float64](block.Columns[1])[0]
		return nil
	})
	if err == nil && (len(r.values) == 0 || len(r.values) < f.Dimensions) {
		err = errcode.BadArguments.Errorf("the document %q has a vector of %d dimensions", id, len(r.values))
	}
	return r, err
}
