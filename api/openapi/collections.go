package openapi

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"searchd/api/collection"
	"searchd/api/jsonscan"
	"searchd/internal/errcode"
)

// CollectionList is every collection.
type CollectionList struct {
	Collections []collection.Info `json:"collections" nullable:"false"`
}

func (h *Handler) listCollections(c *call) error {
	list, err := h.catalog.List()
	if err != nil {
		return err
	}
	return c.sendValue(http.StatusOK, CollectionList{list})
}

func (h *Handler) getCollection(c *call) error { return h.sendInfo(c, http.StatusOK) }

func (h *Handler) sendInfo(c *call, status int) error {
	info, err := h.catalog.Info(c.name)
	if err != nil {
		return err
	}
	return c.sendValue(status, info)
}

func (h *Handler) createCollection(c *call) error {
	var d collection.Definition
	if err := h.withJSON(c, func(body []byte) error { return h.readDefinition(body, &d) }); err != nil {
		return err
	}
	switch created, err := h.catalog.Create(c.r.Context(), c.user, c.name, d); {
	case err != nil:
		return err
	case created:
		return h.sendInfo(c, http.StatusCreated)
	}
	return h.sendInfo(c, http.StatusOK)
}

const maxDefinitionSize = 1 << 20

// readDefinition checks a definition against its published schema, then decodes it.
func (h *Handler) readDefinition(body []byte, d *collection.Definition) error {
	if len(body) > maxDefinitionSize {
		return errcode.LimitExceeded.Errorf("a definition may have at most %d bytes", maxDefinitionSize)
	}
	var value any
	if err := json.Unmarshal(body, &value); err != nil {
		return errcode.BadArguments.Errorf("the body is not JSON: %w", err)
	}
	schemas, result := h.spec.Components.Schemas, &huma.ValidateResult{}
	huma.Validate(schemas, schemas.Map()["Definition"], huma.NewPathBuffer(nil, 0), huma.ModeWriteToServer, value, result)
	if detail, ok := errors.AsType[*huma.ErrorDetail](errors.Join(result.Errors...)); ok {
		if detail.Location == "" {
			return errcode.BadArguments.Errorf("%s", detail.Message)
		}
		return jsonscan.At(detail.Location, errcode.BadArguments.Errorf("%s", detail.Message))
	}
	return jsonscan.Read(body, func(s *jsonscan.Scanner) error { return s.Decode(d) })
}

func (h *Handler) deleteCollection(c *call) error {
	err := h.catalog.Drop(c.r.Context(), c.user, c.name)
	if err == nil {
		c.w.WriteHeader(http.StatusNoContent)
	}
	return err
}
