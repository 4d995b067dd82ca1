package collection

import (
	"encoding/base64"
	"math"
	"slices"
	"strconv"

	"github.com/viterin/vek"

	"searchd/api/jsonscan"
	"searchd/internal/blob"
	"searchd/internal/errcode"
)

const (
	defaultLimit = 10
	// maxWindow bounds offset plus limit.
	maxWindow = 100_000
)

// Embedding is a query vector.
type Embedding []float64

// Search is a search request. Read decodes it; the tags only document it.
type Search struct {
	Vector      Embedding  `json:"vector,omitempty" doc:"Numbers, or base64 of little-endian float32. Without vector, like or text, the hits are in key order."`
	Like        *ID        `json:"like,omitempty" doc:"Searches with this document's vector."`
	VectorField string     `json:"vector_field,omitempty" doc:"Picks among several vector fields."`
	Metric      string     `json:"metric,omitempty" enum:"cosine,l2,dot" doc:"The field's own by default."`
	Recall      float64    `json:"recall,omitempty" exclusiveMinimum:"0" maximum:"1" doc:"The share of true neighbours to aim for; 0.99 by default, and 1 is exact."`
	Graph       *bool      `json:"graph,omitempty" doc:"false scans, using neither the graph nor any other index."`
	Bits        int        `json:"bits,omitempty" minimum:"1" maximum:"64" doc:"The leading bits of qbit storage to read."`
	Dimensions  int        `json:"dimensions,omitempty" minimum:"1" doc:"The leading dimensions of qbit storage to read."`
	Rescore     *bool      `json:"rescore,omitempty" doc:"Ranks a shortlist from qbit storage by true distance; on if the original is kept."`
	Text        *string    `json:"text,omitempty" doc:"Words, \"a phrase\", +must, -not, prefix* or fuzzy~1, ranked by BM25. With vector or like, the two rankings are fused."`
	TextFields  []string   `json:"text_fields,omitempty" doc:"The fields to search, each as name or name^weight; all text fields by default."`
	Fusion      *Fusion    `json:"fusion,omitempty"`
	Filter      Filter     `json:"filter,omitempty"`
	Where       string     `json:"where,omitempty" doc:"A SQL condition, without subqueries."`
	Params      Params     `json:"params,omitempty" doc:"The values of the {name:Type} parameters in where."`
	Limit       int        `json:"limit,omitempty" minimum:"0" maximum:"100000" default:"10"`
	Offset      int        `json:"offset,omitempty" minimum:"0" maximum:"100000"`
	Select      []string   `json:"select,omitempty" doc:"The fields to return; by default all but the key and vectors."`
	Explain     bool       `json:"explain,omitempty" doc:"Adds the equivalent SQL and its plan."`
	GroupBy     string     `json:"group_by,omitempty" doc:"Keeps the best hit for each value of this field."`
	Facets      []string   `json:"facets,omitempty" doc:"Counts the documents that have each value of these fields."`
	FacetLimit  int        `json:"facet_limit,omitempty" minimum:"1" maximum:"10000" default:"10" doc:"How many of the commonest values each facet lists."`
	Highlight   *Highlight `json:"highlight,omitempty"`

	decoded []byte // room for a vector that comes as base64
}

// Read replaces q with the search that comes next, reusing the memory of its vector. The filter stays in the scanner's text.
func (q *Search) Read(s *jsonscan.Scanner) error {
	*q = Search{Vector: q.Vector[:0], decoded: q.decoded, Limit: defaultLimit, FacetLimit: defaultFacetLimit}
	if err := s.Object(func(key string) error { return q.readField(s, key) }); err != nil {
		return err
	}
	if q.Offset+q.Limit > maxWindow {
		return invalid("limit", "offset plus limit may be at most %d", maxWindow)
	}
	return nil
}

func (q *Search) readField(s *jsonscan.Scanner, key string) (err error) {
	switch key {
	case "vector":
		return s.Optional(func() error { return q.readVector(s) })
	case "like":
		return s.Optional(func() error {
			id, err := readScalar(s)
			q.Like = new(ID(id))
			return err
		})
	case "vector_field":
		return s.Decode(&q.VectorField)
	case "metric":
		if err = s.Decode(&q.Metric); err == nil && q.Metric != "" && distanceFunctions[q.Metric] == "" {
			err = errcode.BadArguments.Errorf("expected cosine, l2 or dot, found %q", q.Metric)
		}
	case "recall":
		return s.Optional(func() error {
			if err := s.Decode(&q.Recall); err != nil || q.Recall <= 0 || q.Recall > 1 {
				return errcode.BadArguments.Errorf("expected a number above 0 and at most 1")
			}
			return nil
		})
	case "bits":
		return readCount(s, &q.Bits, 1, 64)
	case "dimensions":
		return readCount(s, &q.Dimensions, 1, math.MaxInt32)
	case "graph":
		return s.Decode(&q.Graph)
	case "rescore":
		return s.Decode(&q.Rescore)
	case "filter":
		if !s.Null() {
			q.Filter = s.Raw()
		}
	case "where":
		return s.Decode(&q.Where)
	case "params":
		return s.Optional(func() error { return q.Params.read(s) })
	case "limit":
		return readCount(s, &q.Limit, 0, maxWindow)
	case "offset":
		return readCount(s, &q.Offset, 0, maxWindow)
	case "select":
		return q.readSelect(s)
	case "explain":
		return s.Decode(&q.Explain)
	case "text":
		return s.Decode(&q.Text)
	case "text_fields":
		return s.Decode(&q.TextFields)
	case "fusion":
		return s.Optional(func() error {
			q.Fusion = new(defaultFusion)
			return q.Fusion.read(s)
		})
	case "highlight":
		return q.readHighlight(s)
	case "group_by":
		return s.Decode(&q.GroupBy)
	case "facets":
		return s.Decode(&q.Facets)
	case "facet_limit":
		return readCount(s, &q.FacetLimit, 1, maxFacetLimit)
	default:
		return jsonscan.ErrUnknownField
	}
	return err
}

// readSelect keeps an empty list apart from none.
func (q *Search) readSelect(s *jsonscan.Scanner) error {
	if s.Null() {
		return nil
	}
	q.Select = []string{}
	return s.Array(func() error {
		name, err := s.String()
		q.Select = append(q.Select, name)
		return err
	})
}

func readCount(s *jsonscan.Scanner, into *int, least, most int) error {
	if s.Null() {
		return nil
	}
	value, err := readScalar(s)
	if err == nil {
		*into, err = strconv.Atoi(value)
	}
	if err != nil || *into < least || *into > most {
		return errcode.BadArguments.Errorf("expected a whole number from %d to %d", least, most)
	}
	return nil
}

func (q *Search) readVector(s *jsonscan.Scanner) (err error) {
	v := &q.Vector
	if s.Peek() == '"' {
		err = q.readBase64(s)
	} else {
		*v, err = jsonscan.Floats(s, *v)
	}
	if err != nil {
		return err
	}
	if len(*v) == 0 {
		return errcode.BadArguments.Errorf("the vector is empty")
	}
	if vek.Norm(*v) < math.MaxFloat32 {
		return nil
	}
	for i, x := range *v {
		if !(math.Abs(x) <= math.MaxFloat32) {
			return jsonscan.AtIndex(i, errcode.BadArguments.Errorf("%v is not a finite float32", x))
		}
	}
	return nil
}

func (q *Search) readBase64(s *jsonscan.Scanner) error {
	encoded, err := s.Bytes()
	if err != nil {
		return err
	}
	if q.decoded, err = base64.StdEncoding.AppendDecode(q.decoded[:0], encoded); err != nil || len(q.decoded)%4 != 0 {
		return errcode.BadArguments.Errorf("a string must be base64 of little-endian float32")
	}
	floats := blob.Cast[float32](q.decoded)
	q.Vector = vek.FromFloat32_Into(slices.Grow(q.Vector, len(floats))[:len(floats)], floats)
	return nil
}
