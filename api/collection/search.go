package collection

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"strconv"

	"searchd/api/jsonscan"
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
	Vector      Embedding `json:"vector,omitempty" doc:"Numbers, or base64 of little-endian float32. Without vector or like, the hits are in key order."`
	Like        *ID       `json:"like,omitempty" doc:"Searches with this document's vector."`
	VectorField string    `json:"vector_field,omitempty" doc:"Picks among several vector fields."`
	Metric      string    `json:"metric,omitempty" enum:"cosine,l2,dot" doc:"The field's own by default."`
	Recall      float64   `json:"recall,omitempty" exclusiveMinimum:"0" maximum:"1" doc:"The share of true neighbours to aim for; 0.99 by default, and 1 is exact."`
	Bits        int       `json:"bits,omitempty" minimum:"1" maximum:"64" doc:"The leading bits of qbit storage to read."`
	Dimensions  int       `json:"dimensions,omitempty" minimum:"1" doc:"The leading dimensions of qbit storage to read."`
	Rescore     *bool     `json:"rescore,omitempty" doc:"Ranks a shortlist from qbit storage by true distance; on if the original is kept."`
	Filter      Filter    `json:"filter,omitempty"`
	Where       string    `json:"where,omitempty" doc:"A SQL condition, without subqueries."`
	Params      Params    `json:"params,omitempty" doc:"The values of the {name:Type} parameters in where."`
	Limit       int       `json:"limit,omitempty" minimum:"0" maximum:"100000" default:"10"`
	Offset      int       `json:"offset,omitempty" minimum:"0" maximum:"100000"`
	Select      []string  `json:"select,omitempty" doc:"The fields to return; by default all but the key and vectors."`
	Explain     bool      `json:"explain,omitempty" doc:"Adds the equivalent SQL and its plan."`
}

// Read replaces q with the search that comes next, reusing the memory of its vector. The filter stays in the scanner's text.
func (q *Search) Read(s *jsonscan.Scanner) error {
	*q = Search{Vector: q.Vector[:0], Limit: defaultLimit}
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
		return s.Optional(func() error { return q.Vector.read(s) })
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
		return s.Decode(&q.Select)
	case "explain":
		return s.Decode(&q.Explain)
	case "text", "text_fields", "fusion", "highlight":
		return unsupported("text search is")
	case "group_by", "facets":
		return unsupported(key + " is")
	default:
		return jsonscan.ErrUnknownField
	}
	return err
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

func (v *Embedding) read(s *jsonscan.Scanner) (err error) {
	if s.Peek() == '"' {
		err = v.readBase64(s)
	} else {
		*v, err = jsonscan.Floats(s, *v)
	}
	if err != nil {
		return err
	}
	if len(*v) == 0 {
		return errcode.BadArguments.Errorf("the vector is empty")
	}
	for i, x := range *v {
		if !(math.Abs(x) <= math.MaxFloat32) {
			return jsonscan.AtIndex(i, errcode.BadArguments.Errorf("%v is not a finite float32", x))
		}
	}
	return nil
}

func (v *Embedding) readBase64(s *jsonscan.Scanner) error {
	encoded, err := s.String()
	if err != nil {
		return err
	}
	raw, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(raw)%4 != 0 {
		return errcode.BadArguments.Errorf("a string must be base64 of little-endian float32")
	}
	for ; len(raw) > 0; raw = raw[4:] {
		*v = append(*v, float64(math.Float32frombits(binary.LittleEndian.Uint32(raw))))
	}
	return nil
}
