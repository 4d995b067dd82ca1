package openapi

import (
	"bytes"
	"cmp"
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

// searchesIn returns the text of each search of a batch, for the workers to decode.
func searchesIn(body []byte) (searches [][]byte, err error) {
	missing := jsonscan.At("searches", errcode.BadArguments.Errorf("is missing"))
	err = readObject(body, func(s *jsonscan.Scanner, key string) error {
		if key != "searches" {
			return jsonscan.ErrUnknownField
		}
		missing = nil
		return s.Array(func() error {
			if len(searches) == maxBatch {
				return errcode.BadArguments.Errorf("a batch may have at most %d searches", maxBatch)
			}
			searches = append(searches, s.Raw())
			return nil
		})
	})
	return searches, cmp.Or(err, missing)
}

func (h *Handler) searchBatch(c *call, in *collection.Collection) error {
	return h.withJSON(c, func(body []byte) error {
		searches, err := searchesIn(body)
		if err != nil {
			return err
		}
		results, size := make([][]byte, len(searches)), atomic.Int64{}
		err = h.catalog.WithSeries(c.r.Context(), c.user, in, parallel.Cores(), func(series []collection.Series) error {
			return parallel.For(c.r.Context(), len(series), len(searches), func(worker, i int) error {
				result, err := series[worker].Search(searches[i])
				if results[i] = bytes.Clone(result); size.Add(int64(len(result))) > collection.MaxAnswerSize {
					return collection.ErrAnswerTooLarge
				}
				return jsonscan.At("searches", jsonscan.AtIndex(i, err))
			})
		})
		if err != nil {
			return err
		}
		return c.sendAppended(func(answer []byte) ([]byte, error) {
			answer = append(slices.Grow(answer, int(size.Load())+len(results)+16), `{"results":[`...)
			for i, result := range results {
				if i > 0 {
					answer = append(answer, ',')
				}
				answer = append(answer, result...)
			}
			return append(answer, "]}"...), nil
		})
	})
}
