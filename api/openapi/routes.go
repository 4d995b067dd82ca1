package openapi

import (
	"net/http"

	"searchd/api/collection"
)

// route is one operation. Its request and answer are values of the types that document its bodies.
type route struct {
	method, path    string
	id, summary     string
	query           []parameter
	request, answer any
	statuses        []int // of success; 200 if none
	writes          bool
	takesFiles      bool
	bodyIsOptional  bool
	undocumented    bool
	handle          func(*call) error
}

type parameter struct{ name, doc string }

func (h *Handler) routes() []route {
	const one = "/v1/collections/{name}"
	return []route{
		{method: http.MethodGet, path: "/openapi.json", undocumented: true, handle: h.describeAPI},
		{
			method: http.MethodGet, path: "/v1/collections", id: "listCollections", summary: "List the collections of every database",
			answer: CollectionList{}, handle: h.listCollections,
		},
		{
			method: http.MethodPut, path: one, id: "createCollection", summary: "Create a collection, unless it exists with this definition",
			request: collection.Definition{}, answer: collection.Info{}, statuses: []int{http.StatusOK, http.StatusCreated},
			writes: true, handle: h.createCollection,
		},
		{
			method: http.MethodGet, path: one, id: "getCollection", summary: "Get a collection's fields, size and indexes",
			answer: collection.Info{}, handle: h.getCollection,
		},
		{
			method: http.MethodDelete, path: one, id: "deleteCollection", summary: "Delete a collection",
			statuses: []int{http.StatusNoContent}, writes: true, handle: h.deleteCollection,
		},
		{
			method: http.MethodPost, path: one + "/documents", id: "upsertDocuments", summary: "Add or replace documents, all or none",
			query: []parameter{
				{"first_id", "Numbers rows that have no key, from this integer or, with auto, from after the largest key."},
				{"vector_field", "The field that an npy or fvecs file fills, if there are several."},
				{"header", "true or false: whether CSV or TSV has a row of names. By default it is recognised by the names."},
				{"escapes", "true or false: whether a backslash in TSV starts an escape. Needed only if the file leaves that unclear."},
				{"replace", "A filter as JSON: the documents to delete in the same commit."},
			},
			request: Documents{}, answer: collection.Written{}, takesFiles: true, writes: true, handle: h.in(h.upsert),
		},
		{
			method: http.MethodGet, path: one + "/documents/{id}", id: "getDocument", summary: "Get a document",
			answer: map[string]any{}, handle: h.in(h.getDocument),
		},
		{
			method: http.MethodDelete, path: one + "/documents/{id}", id: "deleteDocument", summary: "Delete a document, if it exists",
			answer: Deleted{}, writes: true, handle: h.in(h.deleteDocument),
		},
		{
			method: http.MethodPost, path: one + "/delete", id: "deleteDocuments", summary: "Delete the documents that match a filter",
			request: Deletion{}, answer: Deleted{}, writes: true, handle: h.in(h.deleteMatching),
		},
		{method: http.MethodPost, path: one + "/documents/delete", undocumented: true, writes: true, handle: h.in(h.deleteMatching)},
		{
			method: http.MethodPost, path: one + "/search", id: "search", summary: "Search a collection",
			request: collection.Search{}, answer: collection.SearchResult{}, handle: h.in(h.search),
		},
		{
			method: http.MethodPost, path: one + "/search/batch", id: "searchBatch", summary: "Run several searches in parallel",
			request: Batch{}, answer: BatchResult{}, handle: h.in(h.searchBatch),
		},
		{
			method: http.MethodPost, path: one + "/recall", id: "measureRecall", summary: "Compare the recall, speed and size of the ways to search a vector field",
			request: collection.RecallRequest{}, answer: collection.RecallReport{}, bodyIsOptional: true, handle: h.in(h.recall),
		},
	}
}

// in opens the collection that the path names.
func (h *Handler) in(handle func(*call, *collection.Collection) error) func(*call) error {
	return func(c *call) error {
		opened, err := h.catalog.Open(c.name)
		if err != nil {
			return err
		}
		return handle(c, opened)
	}
}
