package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"searchd/engine/types"
	"searchd/hnsw"
	"searchd/internal/distance"
	"searchd/internal/errcode"
	"searchd/quant"
)

const (
	quantizedCodec  = "Quantized"
	similarityIndex = "vector_similarity"

	// MaxIndexedDimensions keeps the sums of the 8-bit kernels within 32 bits.
	MaxIndexedDimensions = 1 << 16
)

// arguments reads the literals of a Call, and remembers the first that is wrong.
type arguments struct {
	list []string
	err  error
}

func (a *arguments) fail(format string, args ...any) {
	if a.err == nil {
		a.err = fmt.Errorf(format, args...)
	}
}

func (a *arguments) next(name string) (literal string) {
	if len(a.list) == 0 {
		a.fail("%s is missing", name)
		return ""
	}
	literal, a.list = a.list[0], a.list[1:]
	return literal
}

func (a *arguments) word(name string, choices ...string) string {
	word := strings.Trim(a.next(name), "'")
	if !slices.Contains(choices, word) {
		a.fail("%s is '%s', not one of %s", name, word, strings.Join(choices, ", "))
	}
	return word
}

func (a *arguments) number(name string, least, most int) int {
	literal := a.next(name)
	n, err := strconv.Atoi(literal)
	if err != nil || n < least || n > most {
		a.fail("%s is %s, not a whole number from %d to %d", name, literal, least, most)
		return least
	}
	return n
}

// optional is number for an argument that may be left out.
func (a *arguments) optional(name string, least, most, otherwise int) int {
	if len(a.list) == 0 {
		return otherwise
	}
	return a.number(name, least, most)
}

func (a *arguments) end() error {
	if len(a.list) > 0 {
		a.fail("the argument %s is one too many", a.list[0])
	}
	return a.err
}

// parseQuantized reads the arguments of CODEC(Quantized(...)).
func parseQuantized(list []string) (codec quant.Codec, dims int, err error) {
	a := &arguments{list: list}
	method := a.word("the method", "cascade", "int8", "rabitq", "turboquant", "prefix", "mrl", "prefix_int8", "prefix_bf16", "product", "pq")
	dims = a.number("the number of dimensions", 1, MaxIndexedDimensions)
	switch method {
	case "cascade":
		codec.Bits = a.optional("the number of bits", 1, 8, quant.GraphCodec.Bits)
	case "int8", "rabitq", "turboquant":
		codec.Bits = map[string]int{"int8": 8, "rabitq": 1, "turboquant": 2}[method]
		a.optional("the third argument", 0, 0, 0) // ClickHouse's SHOW CREATE adds it
	case "product", "pq":
		codec = quant.Codec{Method: quant.Product, Bits: a.number("the number of bits", 1, 16), Width: a.number("the number of subspaces", 1, dims)}
		if dims%codec.Width != 0 {
			a.fail("%d subspaces do not divide %d dimensions", codec.Width, dims)
		}
	default:
		codec = quant.Codec{Method: quant.Prefix, Bits: 8, Width: a.number("the number of leading dimensions", 1, dims)}
		_, element, named := strings.Cut(method, "_")
		if !named {
			element = a.word("the element", "int8", "bf16")
		}
		if element == "bf16" {
			codec.Bits = 16
		}
	}
	return codec, dims, a.end()
}

// parseSimilarity reads the arguments of TYPE vector_similarity(...).
func parseSimilarity(list []string) (o hnsw.Options, dims int, err error) {
	a := &arguments{list: list}
	a.word("the method", "hnsw")
	metrics := map[string]distance.Metric{"L2Distance": distance.L2, "cosineDistance": distance.Cosine, "dotProduct": distance.Dot}
	o.Metric = metrics[a.word("the metric", "L2Distance", "cosineDistance", "dotProduct")]
	dims = a.number("the number of dimensions", 1, MaxIndexedDimensions)
	if len(a.list) > 0 {
		a.word("the storage", "f64", "f32", "f16", "bf16", "i8", "b1") // the walk is on codes, and distances are exact, whichever is named
		o.Degree, o.Beam = a.number("M", 0, 512), a.number("ef_construction", 0, 1<<14)
	}
	if o.Degree == 1 {
		a.fail("M cannot be 1")
	}
	o.Degree, o.Beam = cmp.Or(o.Degree, hnsw.DefaultDegree), cmp.Or(o.Beam, hnsw.DefaultBeam)
	return o, dims, a.end()
}

// declareVector returns the column's entry in s.vectors, adding it if need be.
func (s *Schema) declareVector(c *ColumnDef, dims int) (*VectorColumn, error) {
	if c.Type.Kind != types.KindArray || !c.Type.Elem.IsFloat() {
		return nil, errcode.IllegalColumn.Errorf("column %s is %s, not an array of Float32, Float64 or BFloat16", c.Name, c.Type)
	}
	if c.Kind == Alias || c.Kind == Ephemeral {
		return nil, errcode.IllegalColumn.Errorf("column %s is %s, so it has no stored vectors to search", c.Name, c.Kind)
	}
	v := s.Vector(c.ID)
	if v == nil {
		v = &VectorColumn{ref: c.Ref(), Dims: dims}
		s.vectors = append(s.vectors, v)
	}
	if v.Dims != dims {
		return nil, errcode.IncorrectData.Errorf("column %s is declared with both %d and %d dimensions", c.Name, v.Dims, dims)
	}
	return v, nil
}

func (s *Schema) declareCodecs() error {
	for i := range s.Columns {
		c := &s.Columns[i]
		if !slices.ContainsFunc(c.Codec, func(call Call) bool { return strings.EqualFold(call.Name, quantizedCodec) }) {
			continue
		}
		if len(c.Codec) > 1 {
			return errcode.BadArguments.Errorf("column %s: the codec Quantized cannot be chained with another", c.Name)
		}
		codec, dims, err := parseQuantized(c.Codec[0].Args)
		if err != nil {
			return errcode.IllegalCodecParameter.Errorf("column %s: in Quantized, %w", c.Name, err)
		}
		v, err := s.declareVector(c, dims)
		if err != nil {
			return err
		}
		v.Codec = &codec
	}
	return nil
}

func (s *Schema) declareGraphs() error {
	for _, index := range s.Indexes {
		if !strings.EqualFold(index.Type.Name, similarityIndex) {
			continue
		}
		options, dims, err := parseSimilarity(index.Type.Args)
		if err != nil {
			return errcode.IncorrectData.Errorf("index %s: in vector_similarity, %w", index.Name, err)
		}
		at := s.bareColumn(index.Expr)
		if at < 0 {
			return errcode.IllegalColumn.Errorf("index %s: %s is not a column", index.Name, index.Expr)
		}
		v, err := s.declareVector(&s.Columns[at], dims)
		if err != nil {
			return fmt.Errorf("index %s: %w", index.Name, err)
		}
		v.Graphs = append(v.Graphs, VectorGraph{Name: index.Name, Options: options, file: fmt.Sprint("graph/", index.ID)})
	}
	return nil
}
