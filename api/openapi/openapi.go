// Package openapi serves the REST API, and describes it in openapi.yaml.
//
// huma derives the description from Go types and validates definitions against it. The bodies of
// searches and uploads bypass its decoder, which would take far longer than the search itself.
package openapi

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/go-chi/chi/v5"
	"github.com/google/uuid"

	"searchd/api/access"
	"searchd/api/collection"
	"searchd/api/httpbody"
	"searchd/api/jsonscan"
	"searchd/internal/errcode"
	"searchd/internal/parallel"
	"searchd/sql"
)

// maxJSONSize bounds a body other than an upload, which is held in memory whole.
const maxJSONSize = 64 << 20

// Handler serves the REST API.
type Handler struct {
	maxBodySize int64
	logger      *slog.Logger
	db          *sql.Engine
	catalog     *collection.Catalog
	router      *chi.Mux
	spec        *huma.OpenAPI
	searches    sync.Pool // of *collection.Search, for their vectors
}

// New returns the handler that serves db.
func New(db *sql.Engine, maxBodySize int64, logger *slog.Logger) *Handler {
	h := &Handler{maxBodySize: maxBodySize, logger: logger, db: db, catalog: collection.NewCatalog(db), router: chi.NewRouter(), spec: newSpec()}
	h.searches.New = func() any { return new(collection.Search) }
	adapter := humachi.NewAdapter(h.router)
	for _, route := range h.routes() {
		op := route.operation(h.spec.Components.Schemas)
		if !route.undocumented {
			h.spec.AddOperation(op)
		}
		adapter.Handle(op, h.dispatch(route))
	}
	h.router.NotFound(func(w http.ResponseWriter, r *http.Request) {
		sendProblem(w, r, Problem{Status: http.StatusNotFound, Detail: "nothing is served at " + r.URL.Path})
	})
	h.router.MethodNotAllowed(h.refuseMethod)
	return h
}

func (h *Handler) refuseMethod(w http.ResponseWriter, r *http.Request) {
	for _, method := range []string{http.MethodGet, http.MethodPut, http.MethodPost, http.MethodDelete} {
		if h.router.Match(chi.NewRouteContext(), method, r.URL.EscapedPath()) {
			w.Header().Add("Allow", method)
		}
	}
	sendProblem(w, r, Problem{Status: http.StatusMethodNotAllowed, Detail: r.Method + " is not served at " + r.URL.Path})
}

// Spec returns the description of the API.
func (h *Handler) Spec() *huma.OpenAPI { return h.spec }

// call is one request.
type call struct {
	w        http.ResponseWriter
	r        *http.Request
	query    url.Values
	user     access.User
	name, id string // from the path
}

type callKey struct{}

// Serve answers a request of a known user; query is its parsed URL query.
func (h *Handler) Serve(w http.ResponseWriter, r *http.Request, query url.Values, user access.User) {
	c := &call{w: w, r: r, query: query, user: user}
	h.router.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callKey{}, c)))
}

func (h *Handler) dispatch(route route) func(huma.Context) {
	return func(ctx huma.Context) {
		c := ctx.Context().Value(callKey{}).(*call)
		c.name, c.id = ctx.Param("name"), ctx.Param("id")
		err := route.admit(c)
		if err == nil {
			err = h.asProcess(c, route.handle)
		}
		if err != nil {
			h.Fail(c.w, c.r, err)
		}
	}
}

// asProcess lists a request in system.processes while it is handled, by its method and path.
func (h *Handler) asProcess(c *call, handle func(*call) error) (err error) {
	ctx, process, err := h.db.Begin(c.r.Context(), uuid.NewString(), c.user.Name, "default", c.r.Method+" "+c.r.URL.EscapedPath())
	if err != nil {
		return err
	}
	defer func() { process.End(err) }()
	c.r = c.r.WithContext(ctx)
	return parallel.Guard(func() error { return handle(c) })
}

func (r *route) admit(c *call) error {
	if r.writes && c.user.ReadOnly {
		return errcode.Readonly.Errorf("the user %s is read-only", c.user.Name)
	}
	for name := range c.query {
		if name != "user" && name != "password" && !slices.ContainsFunc(r.query, func(p parameter) bool { return p.name == name }) {
			return jsonscan.At(name, errcode.BadArguments.Errorf("unknown URL parameter"))
		}
	}
	return nil
}

// withJSON calls use with the whole body, which it must not keep.
func (h *Handler) withJSON(c *call, use func(body []byte) error) error {
	body, err := httpbody.Open(c.w, c.r, min(maxJSONSize, h.maxBodySize))
	if err != nil {
		return err
	}
	defer body.Close()
	buffer := httpbody.GetBuffer()
	defer httpbody.PutBuffer(buffer)
	if _, err := buffer.ReadFrom(body); err != nil {
		return err
	}
	return use(buffer.Bytes())
}

func (c *call) send(status int, body []byte) {
	c.w.Header().Set("Content-Type", "application/json")
	httpbody.Send(c.w, c.r, status, append(body, '\n'))
}

// sendAppended answers with the JSON that write appends to a pooled buffer.
func (c *call) sendAppended(write func(dst []byte) ([]byte, error)) error {
	buffer := httpbody.GetBuffer()
	defer httpbody.PutBuffer(buffer)
	buffer.Grow(16 << 10)
	body, err := write(buffer.AvailableBuffer())
	if err == nil {
		c.send(http.StatusOK, body)
	}
	return err
}

func (c *call) sendValue(status int, value any) error {
	body, err := json.Marshal(value)
	if err == nil {
		c.send(status, body)
	}
	return err
}
