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

// searchPlan is a search as SQL. Its columns are the key if there is one, the selected fields, and
// the metric's value if there is one.
type searchPlan struct {
	query     *ast.Query
	selected  []*Field
	metric    string // "" if the hits are in key order
	estimated bool
}

// planSearch returns the query for q. If it has a vector field, r is what to measure from.
func (c *Collection) planSearch(q *Search, f *Field, r reference) (p searchPlan, err error) {
	if p.selected, err = c.selection(q.Select); err != nil {
		return p, jsonscan.At("select", err)
	}
	s := &ast.Select{From: c.table(), Limit: number(q.Limit)}
	p.query = ast.NewQuery(s)
	if q.Offset > 0 {
		s.Offset = number(q.Offset)
	}
	if s.Where, err = c.searchCondition(q); err != nil {
		return p, err
	}
	if c.Key != nil {
		s.Columns = append(s.Columns, ast.NewIdent(c.Key.Name))
	}
	s.Columns = append(s.Columns, idents(p.selected)...)
	if f != nil {
		p.metric = cmp.Or(q.Metric, f.Metric)
		return p, c.rank(&p, q, f, r)
	}
	if s.OrderBy = c.thenByKey(); len(s.Columns) == 0 {
		s.Columns = []ast.Expr{number(1)}
	}
	return p, nil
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

func (c *Collection) selection(names []string) (fields []*Field, err error) {
	if names == nil {
		return c.returned, nil
	}
	for _, name := range names {
		f, err := c.Field(name)
		if err != nil {
			return nil, err
		}
		if f.hasOnlyCodes() {
			return nil, errcode.BadArguments.Errorf("the field %q does not keep its original vectors", name)
		}
		if !slices.Contains(fields, f) {
			fields = append(fields, f)
		}
	}
	return fields, nil
}

func (c *Collection) searchCondition(q *Search) (ast.Expr, error) {
	filter, err := c.condition(q.Filter)
	if err != nil || q.Where == "" {
		return filter, jsonscan.At("filter", err)
	}
	where, err := c.parseWhere(q.Where)
	if err != nil || filter == nil {
		return where, jsonscan.At("where", err)
	}
	return ast.NewCall("and", filter, where), nil
}

// rank orders the plan's query by distance.
func (c *Collection) rank(p *searchPlan, q *Search, f *Field, r reference) error {
	s := p.query.Selects[0]
	usesPlanes, err := f.usesPlanes(q)
	if err != nil {
		return err
	}
	var value ast.Expr
	if f.hasOriginal() {
		vector := r.literal(len(r.values))
		if f.Column.Type.Elem.Kind == types.KindFloat64 {
			vector = &ast.NumberArray{Floats: r.values}
		}
		value = ast.NewCall(distanceFunctions[p.metric], ast.NewIdent(f.Name), vector)
	}
	descending := p.metric == "dot"
	if usesPlanes {
		bitCount, dimensions := cmp.Or(q.Bits, f.planeCount()), cmp.Or(q.Dimensions, f.Dimensions)
		estimate := f.estimate(p.metric, r, bitCount, dimensions)
		if value != nil && (q.Rescore == nil || *q.Rescore) {
			s.From, s.Where = c.shortlist(q, s.Where, ast.Order{Expr: estimate, Desc: descending}, append(slices.Clip(p.selected), f)), nil
		} else {
			value, p.estimated = estimate, !f.isExactAt(bitCount, dimensions)
		}
	}
	s.Columns = append(s.Columns, &ast.Aliased{Expr: value, Name: c.distance})
	s.OrderBy = c.thenByKey(ast.Order{Expr: ast.NewIdent(c.distance), Desc: descending})
	s.Settings = []ast.Setting{
		{Name: "vector_search_recall", Value: ast.NewFloat(cmp.Or(q.Recall, defaultRecall))},
		{Name: "vector_search_use_quantized_codes", Value: number(1)},
	}
	return nil
}

// shortlist returns the rows that are best by an estimate, with the key and the given fields.
func (c *Collection) shortlist(q *Search, where ast.Expr, estimate ast.Order, needed []*Field) ast.Source {
	size := minShortlist
	for size < shortlistFactor*(q.Offset+q.Limit) {
		size *= shortlistFactor
	}
	fields := slices.DeleteFunc(slices.Clone(c.Fields), func(f *Field) bool {
		return !slices.Contains(needed, f) && !slices.Contains(c.order, f)
	})
	return &ast.DerivedTable{Query: ast.NewQuery(&ast.Select{
		Columns: idents(fields), From: c.table(), Where: where, OrderBy: c.thenByKey(estimate), Limit: number(size),
	})}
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
	case q.Bits != 0:
		return "bits"
	case q.Dimensions != 0:
		return "dimensions"
	case q.Rescore != nil:
		return "rescore"
	}
	return ""
}
