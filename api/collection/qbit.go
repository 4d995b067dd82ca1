package collection

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"searchd/engine/types"
	"searchd/sql/ast"
)

const float32Array ast.Type = "Array(Float32)"

const (
	maxGroups = 256
	// The suffixes of the columns derived from a field with qbit storage.
	planesSuffix, normSuffix = "_qbit", "_norm"
)

var elementTypes = map[string]*types.Type{"int8": types.Int8, "bfloat16": types.BFloat16, "float32": types.Float32, "float64": types.Float64}

// completeQBit is completeArray for qbit storage.
func (v *VectorSpec) completeQBit(unused *VectorSpec) error {
	v.Element, v.Stride = cmp.Or(v.Element, "int8"), cmp.Or(v.Stride, v.Dimensions)
	v.Quantization, v.Index, v.KeepOriginal = none, none, cmp.Or(v.KeepOriginal, new(true))
	unused.Element, unused.Stride, unused.KeepOriginal = "", 0, nil
	for _, option := range []*string{&unused.Quantization, &unused.Index} {
		if *option == none {
			*option = ""
		}
	}
	if elementTypes[v.Element] == nil {
		return invalid("element", "expected int8, bfloat16, float32 or float64, found %q", v.Element)
	}
	if v.Stride == v.Dimensions {
		v.Stride = 0
	} else if v.Stride < 0 || v.Stride%8 != 0 || v.Dimensions%v.Stride != 0 || v.Dimensions/v.Stride > maxGroups {
		return invalid("stride", "must be a multiple of 8 that divides %d into at most %d groups", v.Dimensions, maxGroups)
	}
	return nil
}

func (v VectorSpec) stride() int { return cmp.Or(v.Stride, v.Dimensions) }

// paddedStride returns the stored width of a group: for int8, the next that randomHadamardTransform takes.
func (v VectorSpec) paddedStride() int {
	width := uint(v.stride())
	for v.Element == "int8" && width>>bits.TrailingZeros(width) > 63 {
		width = width/8*8 + 8
	}
	return int(width)
}

// planesType returns the type of the QBit column.
func (v VectorSpec) planesType() *types.Type {
	width := v.paddedStride()
	return &types.Type{Kind: types.KindQBit, Elem: elementTypes[v.Element], Length: v.Dimensions / v.stride() * width, Stride: width}
}

// qbitColumns returns the columns of a field with qbit storage. The first has the field's name.
func (v VectorSpec) qbitColumns(name string, comment *string) []ast.ColumnDef {
	derived := []ast.ColumnDef{{Name: name + planesSuffix, Type: ast.Type(v.planesType().String())}}
	if v.Element == "int8" {
		derived = append(derived, ast.ColumnDef{Name: name + normSuffix, Type: "Float32"})
	}
	if !*v.KeepOriginal {
		derived[0].Name, derived[0].Comment = name, comment
		return derived
	}
	for i, e := range v.derive(ast.NewIdent(name)) {
		derived[i].Default = e
	}
	return slices.Insert(derived, 0, ast.ColumnDef{Name: name, Type: float32Array, Comment: comment})
}

// derive returns the planes of a vector and, for int8, its norm. The Int8 quantizer expects unit
// variance, so the codes hold only the direction: rotated, then scaled to the length sqrt(dimensions).
func (v VectorSpec) derive(vector ast.Expr) []ast.Expr {
	stored := ast.Type(v.planesType().String())
	if v.Element != "int8" {
		return []ast.Expr{ast.NewCast(vector, stored)}
	}
	norm := ast.NewCall("L2Norm", vector)
	scale := ast.NewCall("divide", ast.NewCall("sqrt", number(v.planesType().Length)), norm)
	scaled := ast.NewCast(ast.NewCall("multiply", v.rotate(vector, v.Dimensions), scale), "Array(BFloat16)")
	return []ast.Expr{ast.NewCast(ast.NewCall("quantizeBFloat16ToInt8", scaled), stored), norm}
}

// rotate returns the leading dimensions of a vector, rotated a group at a time so that prefixes stay prefixes.
func (v VectorSpec) rotate(vector ast.Expr, dimensions int) ast.Expr {
	var groups []ast.Expr
	for from := 0; from < dimensions; from += v.stride() {
		group := vector
		if v.Stride != 0 {
			group = ast.NewCall("arraySlice", vector, number(from+1), number(v.Stride))
		}
		if padding := v.paddedStride() - v.stride(); padding > 0 {
			group = ast.NewCall("arrayConcat", group, ast.NewCast(&ast.NumberArray{Ints: make([]int64, padding)}, float32Array))
		}
		groups = append(groups, ast.NewCall("randomHadamardTransform", group))
	}
	if len(groups) == 1 {
		return groups[0]
	}
	return ast.NewCall("arrayConcat", groups...)
}

// planes says where a field's bit planes are.
type planes struct {
	column string
	typ    *types.Type
	norm   string // the column of norms, if the planes hold the codes of derive
}

// reference is what a search measures from.
type reference struct {
	values []float64
	// rotated is set if the values are a stored row's decoded codes, which stand for a vector of length norm.
	rotated bool
	norm    float64
}

func (r reference) literal(dimensions int) ast.Expr {
	return ast.NewCast(&ast.NumberArray{Floats: r.values[:dimensions]}, float32Array)
}

func (r reference) length() float64 {
	if r.rotated {
		return r.norm
	}
	sum := 0.0
	for _, x := range r.values {
		sum += x * x
	}
	return math.Sqrt(sum)
}

// estimate returns the metric's value from the leading bits and dimensions of a field's planes.
func (f *Field) estimate(metric string, r reference, bitCount, dimensions int) ast.Expr {
	stored := dimensions / f.stride() * f.planes.typ.Stride
	transposed := func(function string, vector ast.Expr) *ast.Call {
		call := ast.NewCall(function, ast.NewIdent(f.planes.column), vector, number(bitCount))
		if dimensions < f.Dimensions {
			call.Args = append(call.Args, number(stored))
		}
		return call
	}
	if f.planes.norm == "" {
		return transposed(distanceFunctions[metric]+"Transposed", &ast.NumberArray{Floats: r.values[:dimensions]})
	}
	var vector ast.Expr
	if r.rotated {
		vector = r.literal(stored)
	} else {
		vector = f.rotate(r.literal(dimensions), dimensions)
	}
	// The codes give the angle, whatever the query's scale, and the norms give the rest.
	angle := transposed("cosineDistanceTransposedQuantized", vector)
	norm, length := ast.NewIdent(f.planes.norm), r.length()
	switch metric {
	case "dot": // |a||b|cos
		return ast.NewCall("multiply", ast.NewCall("multiply", norm, ast.NewFloat(length)), ast.NewCall("minus", number(1), angle))
	case "l2": // sqrt((|a|-|b|)^2 + 2|a||b|(1-cos))
		gap := ast.NewCall("minus", norm, ast.NewFloat(length))
		across := ast.NewCall("multiply", ast.NewCall("multiply", norm, ast.NewFloat(2*length)), ast.NewCall("abs", angle))
		return ast.NewCall("sqrt", ast.NewCall("plus", ast.NewCall("multiply", gap, gap), across))
	}
	return angle
}
