package openapi

import (
	"net/http"

	"searchd/api/collection"
	"searchd/api/jsonscan"
)

func (h *Handler) search(c *call, in *collection.Collection) error {
	q := h.searches.Get().(*collection.Search)
	defer h.searches.Put(q)
	return h.withJSON(c, func(body []byte) error {
		if err := jsonscan.Read(body, q.Read); err != nil {
			return err
		}
		return c.sendAppended(func(dst []byte) ([]byte, error) {
			return h.catalog.AppendSearch(c.r.Context(), c.user, in, q, dst)
		})
	})
}

func (h *Handler) recall(c *call, in *collection.Collection) error {
	return h.withJSON(c, func(body []byte) error {
		var q collection.RecallRequest
		if len(body) == 0 {
			body = []byte("{}")
		}
		if err := jsonscan.Read(body, q.Read); err != nil {
			return err
		}
		report, err := h.catalog.Recall(c.r.Context(), c.user, in, &q)
		if err != nil {
			return err
		}
		return c.sendValue(http.StatusOK, report)
	})
}
