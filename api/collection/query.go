package collection

import (
	"cmp"
	"math"
	"slices"

	"searchd/api/jsonscan"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
)

const (
	defaultRecall = 0.99
	// A shortlist has at least shortlistFactor times the rows asked for, and grows in steps of that
	// factor, so that neighbouring pages rank the same rows.
	minShortlist, shortlistFactor = 256, 4
)

// scored is the metric of a value that is a score as it stands.
const scored = "score"

// page is the columns and rows that a query is to give.
type page struct {
	fields        []*Field
	snippets      []ast.Expr
	offset, limit int
}

// searchPlan is a search as SQL. Its columns are those of its page, then the metric's value if there is one.
type searchPlan struct {
	query     *ast.Query
	metric    string // "" if the hits are in key order
	estimated bool
}

// selectFor returns the query of a page, in no order yet.
func (r *searchRun) selectFor(p page) *ast.Select {
	s := &ast.Select{From: r.c.table(), Where: r.where, Limit: number(p.limit), Columns: make([]ast.Expr, 0, len(p.fields)+len(p.snippets)+1)}
	for _, f := range p.fields {
		s.Columns = append(s.Columns, ast.NewIdent(f.Name))
	}
	if s.Columns = append(s.Columns, p.snippets...); p.offset > 0 {
		s.Offset = number(p.offset)
	}
	if r.group != nil {
		s.LimitBy = &ast.LimitBy{Limit: number(1), By: idents(r.group)}
	}
	return s
}

// plan returns the query of a search that has at most one ranking.
func (r *searchRun) plan(p page) (searchPlan, error) {
	switch {
	case r.vector != nil:
		return r.planNearest(p)
	case r.text != nil:
		return r.planText(p), nil
	}
	s := r.selectFor(p)
	if s.OrderBy = r.c.thenByKey(); len(s.Columns) == 0 {
		s.Columns = []ast.Expr{number(1)}
	}
	return searchPlan{query: ast.NewQuery(s)}, nil
}

func (r *searchRun) planText(p page) searchPlan {
	s := r.selectFor(p)
	score, order := r.text.score()
	s.Columns, s.Where = append(s.Columns, score), both(s.Where, r.text.condition())
	s.OrderBy = r.c.thenByKey(ast.Order{Expr: order, Desc: true})
	return searchPlan{query: ast.NewQuery(s), metric: scored}
}

func (r *searchRun) snippets() (list []ast.Expr) {
	for _, f := range r.highlighted {
		list = append(list, ast.NewCall("snippet", ast.NewIdent(f.Name), ast.NewString(r.text.query), number(r.q.Highlight.Length)))
	}
	return list
}

func idents(fields []*Field) []ast.Expr {
	list := make([]ast.Expr, len(fields))
	for i, f := range fields {
		list[i] = ast.NewIdent(f.Name)
	}
	return list
}

func (c *Collection) thenByKey(first ...ast.Order) []ast.Order {
	for _, f := range c.order {
		first = append(first, ast.Order{Expr: ast.NewIdent(f.Name)})
	}
	return first
}

func (c *Collection) selection(names []string) ([]*Field, error) {
	if names == nil {
		return c.returned, nil
	}
	return fieldsNamed(names, func(name string) (*Field, error) {
		f, err := c.Field(name)
		if err == nil && f.hasOnlyCodes() {
			err = errcode.BadArguments.Errorf("the field %q does not keep its original vectors", name)
		}
		return f, err
	})
}

func (c *Collection) searchCondition(q *Search) (ast.Expr, error) {
	filter, err := c.condition(q.Filter)
	if err != nil || q.Where == "" {
		return filter, jsonscan.At("filter", err)
	}
	where, err := c.parseWhere(q.Where)
	return both(filter, where), jsonscan.At("where", err)
}

// planNearest orders a page by distance.
func (r *searchRun) planNearest(p page) (searchPlan, error) {
	q, f, s := r.q, r.vector, r.selectFor(p)
	plan := searchPlan{query: ast.NewQuery(s), metric: cmp.Or(q.Metric, f.Metric)}
	usesPlanes, err := f.usesPlanes(q)
	if err != nil {
		return plan, err
	}
	var value ast.Expr
	descending := plan.metric == "dot"
	if !usesPlanes {
		value = f.measure(plan.metric, r.reference)
	} else {
		bitCount, dimensions := cmp.Or(q.Bits, f.planeCount()), cmp.Or(q.Dimensions, f.Dimensions)
		value = f.estimate(plan.metric, r.reference, bitCount, dimensions)
		if f.hasOriginal() && (q.Rescore == nil || *q.Rescore) {
			s.From, s.Where = r.shortlist(p, ast.Order{Expr: value, Desc: descending}), nil
			value = f.measure(plan.metric, r.reference)
		} else {
			plan.estimated = !f.isExactAt(bitCount, dimensions)
		}
	}
	s.Columns = append(s.Columns, &ast.Aliased{Expr: value, Name: r.c.alias})
	s.OrderBy = r.c.thenByKey(ast.Order{Expr: ast.NewIdent(r.c.alias), Desc: descending})
	if q.Explain { // the session has them already
		s.Settings = []ast.Setting{
			{Name: "vector_search_recall", Value: ast.NewFloat(r.session.Settings.VectorSearchRecall)},
			{Name: "vector_search_use_quantized_codes", Value: number(1)},
		}
		if !r.session.Settings.UseSkipIndexes {
			s.Settings = append(s.Settings, ast.Setting{Name: "use_skip_indexes", Value: number(0)})
		}
	}
	return plan, nil
}

// measure returns the metric's value, as exactly as the field holds its vectors.
func (f *Field) measure(metric string, r reference) ast.Expr {
	if !f.hasOriginal() {
		return f.estimate(metric, r, f.planeCount(), f.Dimensions)
	}
	vector := r.literal(len(r.values))
	if f.Column.Type.Elem.Kind == types.KindFloat64 {
		vector = &ast.NumberArray{Floats: r.values}
	}
	return ast.NewCall(distanceFunctions[metric], ast.NewIdent(f.Name), vector)
}

// shortlist returns the rows that are best by an estimate, with all that a page needs of them.
func (r *searchRun) shortlist(p page, estimate ast.Order) ast.Source {
	size := minShortlist
	for size < shortlistFactor*(p.offset+p.limit) {
		size *= shortlistFactor
	}
	needed := slices.Concat(p.fields, r.c.order, r.group, []*Field{r.vector})
	s := r.selectFor(page{fields: slices.DeleteFunc(slices.Clone(r.c.Fields), func(f *Field) bool { return !slices.Contains(needed, f) }), limit: size})
	if s.OrderBy = r.c.thenByKey(estimate); s.LimitBy != nil {
		s.LimitBy.Limit = number(shortlistFactor) // so that one group cannot fill the list
	}
	return &ast.DerivedTable{Query: ast.NewQuery(s)}
}

func (f *Field) planeCount() int { return 8 * f.planes.typ.Elem.Width() }

// isExactAt reports whether this much of the planes holds the vectors and the query unchanged.
func (f *Field) isExactAt(bitCount, dimensions int) bool {
	return f.planeCount() >= 32 && bitCount == f.planeCount() && dimensions == f.Dimensions
}

// usesPlanes checks the search's options against the field. Planes promise no recall, so a search that names one reads the originals.
func (f *Field) usesPlanes(q *Search) (bool, error) {
	switch {
	case f.planes == nil && q.Bits != 0:
		return false, invalid("bits", "needs a field with qbit storage")
	case f.planes == nil && q.Dimensions != 0:
		return false, invalid("dimensions", "needs a field with qbit storage")
	case f.planes == nil:
		return false, nil
	case q.Bits > f.planeCount():
		return false, invalid("bits", "the field has only %d", f.planeCount())
	case q.Dimensions > f.Dimensions || q.Dimensions%f.stride() != 0:
		return false, invalid("dimensions", "must be a multiple of the field's stride, %d, and at most %d", f.stride(), f.Dimensions)
	case q.Rescore != nil && *q.Rescore && !f.hasOriginal():
		return false, invalid("rescore", "the field does not keep its original vectors")
	case q.Recall == 0:
		return true, nil
	case q.Bits != 0 || q.Dimensions != 0:
		return false, invalid("recall", "cannot be promised together with bits or dimensions")
	case !f.hasOriginal() && !f.isExactAt(f.planeCount(), f.Dimensions):
		return false, invalid("recall", "cannot be promised by a field that does not keep its original vectors")
	}
	return !f.hasOriginal(), nil
}

// checkQuery refuses a vector that the field cannot be measured against.
func (f *Field) checkQuery(vector []float64) error {
	if f.Dimensions != 0 && len(vector) != f.Dimensions {
		return invalid("vector", "has %d dimensions, and the field %q has %d", len(vector), f.Name, f.Dimensions)
	}
	isInt8 := f.Element == "int8" && f.planes.norm == "" // made in SQL, which would cut the query to Int8
	if isInt8 && slices.ContainsFunc(vector, func(x float64) bool { return x != math.Trunc(x) || x < -128 || x > 127 }) {
		return invalid("vector", "the field %q is a plain QBit(Int8), so a query holds whole numbers from -128 to 127", f.Name)
	}
	return nil
}

// unusedOption names an option of q that only a vector search has.
func (q *Search) unusedOption() string {
	switch {
	case q.VectorField != "":
		return "vector_field"
	case q.Metric != "":
		return "metric"
	case q.Recall != 0:
		return "recall"
	case q.Graph != nil:
		return "graph"
	case q.Bits != 0:
		return "bits"
	case q.Dimensions != 0:
		return "dimensions"
	case q.Rescore != nil:
		return "rescore"
	}
	return ""
}
