package collection

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"searchd/sql/ast"
)

// way is one way of searching a vector field.
type way struct {
	name string
	Precisions
	withoutGraph bool
	needs        VectorSpec // those of the field's options that it relies on
}

var recallTargets = []float64{0.9, 0.95, defaultRecall}

// exactWay returns the most exact search that a field allows.
func (f *Field) exactWay() way {
	if !f.hasOriginal() {
		return way{needs: f.VectorSpec}
	}
	w := way{name: "exact", Precisions: Precisions{Recall: 1}, needs: f.withoutIndex()}
	if f.planes != nil {
		w.needs = VectorSpec{Dimensions: f.Dimensions, Metric: f.Metric, Storage: "array", Quantization: none, Index: none}
	} else if f.Quantization != none {
		w.name = f.codecName() + ", exact"
	}
	return w
}

func (v VectorSpec) withoutIndex() VectorSpec {
	v.Index, v.M, v.EfConstruction = none, 0, 0
	return v
}

func (v VectorSpec) codecName() string {
	switch v.Quantization {
	case "prefix":
		return fmt.Sprint("prefix ", v.PrefixDimensions)
	case "product":
		return fmt.Sprint("product ", v.Subspaces)
	}
	return v.Quantization
}

// ways lists the searches that a field allows as it is.
func (f *Field) ways() (ways []way) {
	if f.hasOriginal() {
		ways = append(ways, f.exactWay())
	}
	if f.planes != nil {
		return append(ways, f.planeWays()...)
	}
	atTargets := func(name string, w way) {
		for _, w.Recall = range recallTargets {
			w.name = fmt.Sprint(name, ", recall ", w.Recall)
			ways = append(ways, w)
		}
	}
	if f.Quantization != none {
		atTargets(f.codecName(), way{needs: f.withoutIndex(), withoutGraph: f.Index != none})
	}
	if f.Index != none {
		atTargets("graph", way{needs: f.VectorSpec})
	}
	return ways
}

// planeWays reads qbit storage at several precisions, of all dimensions and of a half, a quarter and an eighth.
func (f *Field) planeWays() (ways []way) {
	precisions := []int{8, 10, 12, 16, 24, 32, 64} // the first nine bits of a float are its sign and exponent
	if f.planeCount() == 8 {
		precisions = []int{1, 2, 3, 4, 6, 8}
	}
	for groups, halvings := f.Dimensions/f.stride(), 0; groups > 0 && halvings <= 3; groups, halvings = groups/2, halvings+1 {
		for _, bits := range precisions {
			if bits > f.planeCount() {
				break
			}
			w := way{name: fmt.Sprintf("qbit %s, bits %d", f.Element, bits), Precisions: Precisions{Bits: bits}, needs: f.VectorSpec}
			if halvings > 0 {
				w.Dimensions = groups * f.stride()
				w.name += fmt.Sprint(", dimensions ", w.Dimensions)
			}
			rescored := w
			w.Rescore, w.needs.KeepOriginal = new(false), new(false)
			if ways = append(ways, w); f.hasOriginal() {
				rescored.name += ", rescored"
				ways = append(ways, rescored)
			}
		}
	}
	return ways
}

// alternatives lists the kinds of field that could hold the same vectors.
func alternatives(dimensions int, metric string) []VectorSpec {
	specs := []VectorSpec{
		{Quantization: none, Index: none},
		{},
		{Quantization: "int8", Index: none},
		{Quantization: "turboquant", Index: none},
		{Quantization: "rabitq", Index: none},
		{Quantization: "prefix", PrefixDimensions: max(dimensions/4, 1), Index: none},
		{Quantization: "product", Subspaces: subspacesFor(dimensions), Index: none},
		{Storage: "qbit"},
		{Storage: "qbit", Element: "bfloat16"},
	}
	for i := range specs {
		specs[i].Dimensions, specs[i].Metric = dimensions, metric
	}
	return specs
}

// subspacesFor gives each subspace 8 dimensions, or as many below that as divide evenly.
func subspacesFor(dimensions int) int {
	width := 8
	for dimensions%width != 0 {
		width--
	}
	return dimensions / width
}

// declaration returns the columns and index that give a field of this name these options.
func (f *Field) declaration(spec VectorSpec) string {
	if f.planes != nil && !f.hasOriginal() && !f.hasOnlyCodes() {
		return ast.QuoteIdent(f.Name) + " " + f.Column.Type.String()
	}
	var create ast.CreateTable
	spec.declare(&create, f.Name)
	var items []string
	for _, c := range create.Columns {
		item := ast.QuoteIdent(c.Name) + " " + string(c.Type)
		if c.Default != nil {
			item += " DEFAULT " + ast.Format(c.Default)
		}
		if c.Comment != nil && spec.Storage == "qbit" { // it alone ties the columns together
			item += " COMMENT " + ast.Format(ast.NewString(*c.Comment))
		}
		for _, codec := range c.Codecs {
			item += " CODEC(" + ast.Format(codec) + ")"
		}
		items = append(items, item)
	}
	for _, index := range create.Indexes {
		items = append(items, fmt.Sprintf("INDEX %s %s TYPE %s", ast.QuoteIdent(index.Name), ast.Format(index.Expr), ast.Format(index.Type)))
	}
	return strings.Join(items, ", ")
}

// Choice is the trial that best serves one aim.
type Choice struct {
	Aim    string `json:"aim"`
	Sample bool   `json:"sample" doc:"Set if it was measured on the sample, and may need another field."`
	Trial  Trial  `json:"trial"`
}

func (r *RecallReport) choose() {
	byTime := func(a, b Trial) int { return cmp.Compare(a.Ms, b.Ms) }
	bySize := func(a, b Trial) int { return cmp.Or(cmp.Compare(a.BytesStored, b.BytesStored), byTime(a, b)) }
	r.Choices = []Choice{}
	best := func(m *Measurements, aim string, recall float64, order func(a, b Trial) int) {
		// One that only aims lower may have been lucky.
		good := slices.DeleteFunc(slices.Clone(m.Trials), func(t Trial) bool { return min(t.Recall, cmp.Or(t.Search.Recall, 1)) < recall })
		if len(good) > 0 {
			r.Choices = append(r.Choices, Choice{fmt.Sprint(aim, " at recall ", recall), m == r.Sample, slices.MinFunc(good, order)})
		}
	}
	best(&r.Current, "fastest", defaultRecall, byTime)
	best(&r.Current, "fastest", 0.95, byTime)
	if r.Sample != nil {
		best(r.Sample, "fastest", defaultRecall, byTime)
		best(r.Sample, "smallest", defaultRecall, bySize)
		best(r.Sample, "smallest", 0.95, bySize)
	}
}
