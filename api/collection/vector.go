package collection

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"searchd/engine"
	"searchd/sql/ast"
)

const (
	maxDimensions = 65536
	none          = "none"
	indexSuffix   = "_index"
)

// VectorSpec holds the options of a vector field.
type VectorSpec struct {
	Dimensions int    `json:"dimensions,omitempty" minimum:"1" maximum:"65536" doc:"The length of every vector."`
	Metric     string `json:"metric,omitempty" enum:"cosine,l2,dot" doc:"cosine by default."`
	Storage    string `json:"storage,omitempty" enum:"array,qbit" doc:"array by default; qbit stores bit planes, so that each search picks its precision."`

	Quantization     string `json:"quantization,omitempty" enum:"none,cascade,int8,rabitq,turboquant,prefix,mrl,product,pq" doc:"The codes kept beside array storage; cascade by default."`
	Bits             int    `json:"bits,omitempty" minimum:"1" maximum:"16" doc:"Bits per dimension of cascade (4), or per subspace of product (8)."`
	PrefixDimensions int    `json:"prefix_dimensions,omitempty" minimum:"1" doc:"The leading dimensions that prefix keeps."`
	PrefixElement    string `json:"prefix_element,omitempty" enum:"int8,bf16" doc:"How prefix stores them; int8 by default."`
	Subspaces        int    `json:"subspaces,omitempty" minimum:"1" doc:"The subspaces of product; it divides dimensions."`

	Index          string `json:"index,omitempty" enum:"none,hnsw" doc:"The graph over array storage; hnsw by default."`
	M              int    `json:"m,omitempty" minimum:"2" doc:"The graph's links per vector."`
	EfConstruction int    `json:"ef_construction,omitempty" minimum:"1" doc:"The beam width with which the graph is built."`

	Element      string `json:"element,omitempty" enum:"int8,bfloat16,float32,float64" doc:"The element of qbit storage; int8 by default."`
	Stride       int    `json:"stride,omitempty" minimum:"8" doc:"Lets a search of qbit storage read any multiple of this many leading dimensions."`
	KeepOriginal *bool  `json:"keep_original,omitempty" doc:"Whether qbit storage also keeps the vectors as given; true by default."`
}

// distanceFunctions names each metric's function, which is also its name in an index.
var distanceFunctions = map[string]string{"cosine": "cosineDistance", "l2": "L2Distance", "dot": "dotProduct"}

var quantizationAliases = map[string]string{"mrl": "prefix", "pq": "product"}

// firstOption returns the JSON name of an option that is set.
func (v VectorSpec) firstOption() string {
	var set map[string]any
	text, _ := json.Marshal(v) // plain fields always encode
	_ = json.Unmarshal(text, &set)
	return slices.Min(slices.Collect(maps.Keys(set)))
}

func (v *VectorSpec) complete() error {
	v.Metric, v.Storage = cmp.Or(v.Metric, "cosine"), cmp.Or(v.Storage, "array")
	if v.Dimensions < 1 || v.Dimensions > maxDimensions {
		return invalid("dimensions", "a vector field needs from 1 to %d dimensions", maxDimensions)
	}
	if distanceFunctions[v.Metric] == "" {
		return invalid("metric", "expected cosine, l2 or dot, found %q", v.Metric)
	}
	unused := *v
	unused.Dimensions, unused.Metric, unused.Storage = 0, "", ""
	complete := v.completeArray
	if v.Storage == "qbit" {
		complete = v.completeQBit
	}
	if err := complete(&unused); err != nil {
		return err
	}
	if unused != (VectorSpec{}) {
		return invalid(unused.firstOption(), "does not apply with storage %s, quantization %s and index %s", v.Storage, v.Quantization, v.Index)
	}
	return nil
}

// completeArray fills in the options of array storage, and clears from unused those that it took.
func (v *VectorSpec) completeArray(unused *VectorSpec) error {
	v.Quantization = cmp.Or(quantizationAliases[v.Quantization], v.Quantization, "cascade")
	v.Index = cmp.Or(v.Index, "hnsw")
	unused.Quantization, unused.Index = "", ""
	if v.Index == "hnsw" {
		unused.M, unused.EfConstruction = 0, 0
	}
	switch v.Quantization {
	case "cascade":
		unused.Bits = 0
	case "prefix":
		v.PrefixElement = cmp.Or(v.PrefixElement, "int8")
		unused.PrefixDimensions, unused.PrefixElement = 0, ""
		if v.PrefixDimensions < 1 || v.PrefixDimensions > v.Dimensions {
			return invalid("prefix_dimensions", "prefix needs from 1 to %d", v.Dimensions)
		}
	case "product":
		v.Bits = cmp.Or(v.Bits, 8)
		unused.Bits, unused.Subspaces = 0, 0
		if v.Subspaces < 1 || v.Dimensions%v.Subspaces != 0 {
			return invalid("subspaces", "product needs a number that divides %d", v.Dimensions)
		}
	}
	return nil
}

// declare adds the columns and the index of a vector field.
func (v VectorSpec) declare(create *ast.CreateTable, name string) {
	// The note outlives a DROP INDEX, which must not change the metric.
	noted := FieldSpec{Type: Vector, VectorSpec: VectorSpec{Dimensions: v.Dimensions, Metric: v.Metric}}
	if v.Storage == "qbit" {
		noted.VectorSpec = v
		noted.Quantization, noted.Index = "", ""
		create.Columns = append(create.Columns, v.qbitColumns(name, note(noted))...)
		return
	}
	column := ast.ColumnDef{Name: name, Type: float32Array, Comment: note(noted)}
	if v.Quantization != none {
		column.Codecs = []*ast.Call{v.codec()}
	}
	create.Columns = append(create.Columns, column)
	if v.Index != none {
		index := ast.NewCall("vector_similarity", ast.NewString(v.Index), ast.NewString(distanceFunctions[v.Metric]), number(v.Dimensions))
		if v.M != 0 || v.EfConstruction != 0 {
			index.Args = append(index.Args, ast.NewString("bf16"), number(v.M), number(v.EfConstruction))
		}
		create.Indexes = append(create.Indexes, ast.IndexDef{Name: name + indexSuffix, Expr: ast.NewIdent(name), Type: index})
	}
}

func (v VectorSpec) codec() *ast.Call {
	codec := ast.NewCall("Quantized", ast.NewString(v.Quantization), number(v.Dimensions))
	switch {
	case v.Quantization == "prefix":
		codec.Args = append(codec.Args, number(v.PrefixDimensions), ast.NewString(v.PrefixElement))
	case v.Quantization == "product":
		codec.Args = append(codec.Args, number(v.Bits), number(v.Subspaces))
	case v.Bits != 0:
		codec.Args = append(codec.Args, number(v.Bits))
	}
	return codec
}

func number(n int) ast.Expr { return ast.NewInt(int64(n)) }

// readCodec sets the options that a column's codecs imply.
func (v *VectorSpec) readCodec(codecs []engine.Call) {
	v.Quantization = none
	for _, codec := range codecs {
		if !strings.EqualFold(codec.Name, "Quantized") {
			continue
		}
		method, element, _ := strings.Cut(textArgument(codec, 0), "_") // prefix_int8 is a stored form
		v.Quantization, v.Dimensions = cmp.Or(quantizationAliases[method], method), numberArgument(codec, 1)
		switch v.Quantization {
		case "cascade", "product":
			v.Bits, v.Subspaces = numberArgument(codec, 2), numberArgument(codec, 3)
		case "prefix":
			v.PrefixDimensions, v.PrefixElement = numberArgument(codec, 2), cmp.Or(element, textArgument(codec, 3))
		}
	}
}

// readIndex sets the options that the index on a column implies.
func (v *VectorSpec) readIndex(indexes []engine.IndexDef, name string) {
	v.Index = none
	for _, index := range indexes {
		if index.Type.Name != "vector_similarity" || index.Expr != ast.QuoteIdent(name) {
			continue
		}
		v.Index, v.Dimensions = textArgument(index.Type, 0), numberArgument(index.Type, 2)
		v.M, v.EfConstruction = numberArgument(index.Type, 4), numberArgument(index.Type, 5)
		for metric, function := range distanceFunctions {
			if function == textArgument(index.Type, 1) {
				v.Metric = metric
			}
		}
		return
	}
}

func textArgument(call engine.Call, i int) string {
	if i >= len(call.Args) {
		return ""
	}
	return strings.Trim(call.Args[i], "'")
}

func numberArgument(call engine.Call, i int) int {
	n, _ := strconv.Atoi(textArgument(call, i)) // an absent argument is 0
	return n
}
