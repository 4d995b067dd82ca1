package openapi

import (
	"bytes"
	"cmp"
	"errors"
	"iter"
	"net/http"
	"sync"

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

// batch hands out the searches of a request as workers ask for them, so that one is decoded while others run.
type batch struct {
	mu      sync.Mutex
	next    func() (*jsonscan.Scanner, bool)
	err     error // of the request as a whole
	results [][]byte
	size    int
}

var errAbandoned = errors.New("the batch was abandoned")

// searchesIn yields a scanner that stands before each search. The search must be read before the next is asked for.
func (b *batch) searchesIn(body []byte) iter.Seq[*jsonscan.Scanner] {
	return func(yield func(*jsonscan.Scanner) bool) {
		err := jsonscan.At("searches", errcode.BadArguments.Errorf("is missing"))
		b.err = readObject(body, func(s *jsonscan.Scanner, key string) error {
			if key != "searches" {
				return jsonscan.ErrUnknownField
			}
			err = nil
			return s.Array(func() error {
				if len(b.results) == maxBatch {
					return errcode.LimitExceeded.Errorf("a batch may have at most %d searches", maxBatch)
				}
				if !yield(s) {
					return errAbandoned
				}
				return nil
			})
		})
		b.err = cmp.Or(b.err, err)
	}
}

// take reads the next search into q, and returns its number. After the last one, or any error, that is -1.
func (b *batch) take(q *collection.Search) (i int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err != nil {
		return -1
	}
	s, more := b.next()
	if !more {
		return -1
	}
	i, b.results = len(b.results), append(b.results, nil)
	if b.err = atSearch(i, q.Read(s)); b.err != nil {
		return -1
	}
	return i
}

func (b *batch) finish(i int, result []byte, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.results[i], b.size = result, b.size+len(result)
	if b.err = cmp.Or(b.err, atSearch(i, err)); b.err == nil && b.size > collection.MaxAnswerSize {
		b.err = collection.ErrAnswerTooLarge
	}
}

func atSearch(i int, err error) error { return jsonscan.At("searches", jsonscan.AtIndex(i, err)) }

func (h *Handler) searchBatch(c *call, in *collection.Collection) error {
	return h.withJSON(c, func(body []byte) error {
		var b batch
		var stop func()
		b.next, stop = iter.Pull(b.searchesIn(body))
		defer stop()
		workers := parallel.Cores()
		err := parallel.For(c.r.Context(), workers, workers, func(int, int) error {
			return h.catalog.RunSeries(c.r.Context(), c.user, in, func(s *collection.Series) { h.work(s, &b) })
		})
		if err = cmp.Or(b.err, err); err != nil {
			return err
		}
		answer := append(make([]byte, 0, b.size+len(b.results)+16), `{"results":[`...)
		for i, result := range b.results {
			if i > 0 {
				answer = append(answer, ',')
			}
			answer = append(answer, result...)
		}
		c.send(http.StatusOK, append(answer, "]}"...))
		return nil
	})
}

// work runs searches of a batch until there are none left.
func (h *Handler) work(s *collection.Series, b *batch) {
	q := h.searches.Get().(*collection.Search)
	defer h.searches.Put(q)
	var result []byte
	for i := b.take(q); i >= 0; i = b.take(q) {
		var err error
		result, err = s.AppendSearch(q, result[:0])
		b.finish(i, bytes.Clone(result), err)
	}
}
