package openapi

import (
	"bytes"
	"net/http"
	"runtime"
	"slices"
	"sync/atomic"

	"searchd/api/collection"
	"searchd/api/jsonscan"
	"searchd/internal/errcode"
	"searchd/internal/parallel"
)

const maxBatch = 10_000

// Batch is several searches of one collection.
type Batch struct {
	Searches []collection.Search `json:"searches" nullable:"false" maxItems:"10000"`
}

// BatchResult holds the result of each search, in order.
type BatchResult struct {
	Results []collection.SearchResult `json:"results" nullable:"false"`
}

func (h *Handler) search(c *call, in *collection.Collection) error {
	q := h.searches.Get().(*collection.Search)
	defer h.searches.Put(q)
	return h.withJSON(c, func(body []byte) error {
		if err := jsonscan.Read(body, q.Read); err != nil {
			return err
		}
		return c.sendAppended(func(dst []byte) ([]byte, error) {
			return h.catalog.AppendSearch(c.r.Context(), c.user, in, q, false, dst)
		})
	})
}

func (h *Handler) searchBatch(c *call, in *collection.Collection) error {
	return h.withJSON(c, func(body []byte) error {
		var b Batch
		if err := b.read(body); err != nil {
			return err
		}
		results := make([][]byte, len(b.Searches))
		var size atomic.Int64
		err := parallel.For(c.r.Context(), runtime.GOMAXPROCS(0), len(results), func(_, i int) (err error) {
			results[i], err = h.catalog.AppendSearch(c.r.Context(), c.user, in, &b.Searches[i], len(results) > 1, make([]byte, 0, 1024))
			if size.Add(int64(len(results[i]))) > collection.MaxAnswerSize {
				return collection.ErrAnswerTooLarge
			}
			return jsonscan.At("searches", jsonscan.AtIndex(i, err))
		})
		if err == nil {
			c.send(http.StatusOK, slices.Concat([]byte(`{"results":[`), bytes.Join(results, []byte(",")), []byte("]}")))
		}
		return err
	})
}

func (b *Batch) read(body []byte) error {
	err := readObject(body, func(s *jsonscan.Scanner, key string) error {
		if key != "searches" {
			return jsonscan.ErrUnknownField
		}
		b.Searches = []collection.Search{}
		dimensions := 0 // of the search before, which the next most likely shares
		return s.Array(func() error {
			if len(b.Searches) == maxBatch {
				return errcode.LimitExceeded.Errorf("a batch may have at most %d searches", maxBatch)
			}
			q := collection.Search{Vector: make(collection.Embedding, 0, dimensions)}
			err := q.Read(s)
			b.Searches, dimensions = append(b.Searches, q), len(q.Vector)
			return err
		})
	})
	if err == nil && b.Searches == nil {
		return jsonscan.At("searches", errcode.BadArguments.Errorf("is missing"))
	}
	return err
}
