package openapi

import (
	"net/http"
	"strconv"
	"strings"

	"searchd/api/collection"
	"searchd/api/httpbody"
	"searchd/api/jsonscan"
	"searchd/internal/errcode"
)

// Documents is an upload as one JSON object.
type Documents struct {
	Documents []map[string]any  `json:"documents" nullable:"false" doc:"Each has its key and its vectors; other fields may be absent."`
	Replace   collection.Filter `json:"replace,omitempty" doc:"The other documents to delete in the same commit."`
}

// Deletion says which documents to delete.
type Deletion struct {
	Filter collection.Filter `json:"filter"`
}

// Deleted counts the documents that were deleted.
type Deleted struct {
	Deleted int64 `json:"deleted"`
}

func (h *Handler) upsert(c *call, into *collection.Collection) (err error) {
	upload := collection.Upload{FirstID: c.query.Get("first_id"), VectorField: c.query.Get("vector_field"), MaxSize: h.maxBodySize}
	if c.query.Has("replace") {
		upload.Replace = collection.Filter(c.query.Get("replace"))
	}
	if upload.Stated.Header, err = c.optionalFlag("header"); err != nil {
		return err
	}
	if upload.Stated.Escapes, err = c.optionalFlag("escapes"); err != nil {
		return err
	}
	mediaType, _, _ := strings.Cut(strings.ToLower(c.r.Header.Get("Content-Type")), ";")
	if upload.Format, err = collection.FormatOf(strings.TrimSpace(mediaType)); err != nil {
		return err
	}
	body, err := httpbody.Open(c.w, c.r, h.maxBodySize)
	if err != nil {
		return err
	}
	defer body.Close()
	upload.Data = body
	written, err := h.catalog.Upsert(c.r.Context(), c.user, into, upload)
	if err != nil {
		return err
	}
	return c.sendValue(http.StatusOK, written)
}

// optionalFlag returns a parameter of the URL, or nil if it is absent.
func (c *call) optionalFlag(name string) (*bool, error) {
	if !c.query.Has(name) {
		return nil, nil
	}
	value, err := strconv.ParseBool(c.query.Get(name))
	if err != nil {
		return nil, jsonscan.At(name, errcode.BadArguments.Errorf("expected true or false"))
	}
	return &value, nil
}

// readObject calls member for each key of a body that is one object.
func readObject(body []byte, member func(s *jsonscan.Scanner, key string) error) error {
	return jsonscan.Read(body, func(s *jsonscan.Scanner) error {
		return s.Object(func(key string) error { return member(s, key) })
	})
}

func (h *Handler) getDocument(c *call, from *collection.Collection) error {
	return c.sendAppended(func(dst []byte) ([]byte, error) {
		return h.catalog.AppendDocument(c.r.Context(), c.user, from, collection.ID(c.id), dst)
	})
}

func (h *Handler) deleteDocument(c *call, from *collection.Collection) error {
	deleted, err := h.catalog.Delete(c.r.Context(), c.user, from, collection.ID(c.id))
	if err != nil {
		return err
	}
	return c.sendValue(http.StatusOK, Deleted{deleted})
}

func (h *Handler) deleteMatching(c *call, from *collection.Collection) error {
	return h.withJSON(c, func(body []byte) error {
		var d Deletion
		err := readObject(body, func(s *jsonscan.Scanner, key string) error {
			if key != "filter" {
				return jsonscan.ErrUnknownField
			}
			d.Filter = s.Raw()
			return nil
		})
		if err != nil {
			return err
		}
		deleted, err := h.catalog.DeleteMatching(c.r.Context(), c.user, from, d.Filter)
		if err != nil {
			return err
		}
		return c.sendValue(http.StatusOK, Deleted{deleted})
	})
}
