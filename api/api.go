// Package api serves all of searchd on one HTTP handler: ClickHouse's protocol at /, and REST under /v1.
package api

import (
	"cmp"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"searchd/api/access"
	"searchd/api/monitor"
	"searchd/api/openapi"
	"searchd/api/sqlhttp"
	"searchd/api/web"
	"searchd/internal/errcode"
	"searchd/sql"
)

// DefaultMaxBodySize is the limit on a streamed request body unless Options sets another.
const DefaultMaxBodySize = 64 << 30

// Options configures a Handler. All but Guard are optional.
type Options struct {
	Guard       *access.Guard
	MaxBodySize int64 // bytes of a streamed body, as sent and once decompressed
	Logger      *slog.Logger
}

// Handler checks each request and hands it to the API that it is for.
type Handler struct {
	guard              *access.Guard
	logger             *slog.Logger
	sql, rest, monitor mounted
	pages              mounted
}

// mounted is an API with its metrics.
type mounted struct {
	endpoint
	meter *monitor.Meter
}

type endpoint interface {
	// Serve answers a request of a known user; query is its parsed URL query.
	Serve(w http.ResponseWriter, r *http.Request, query url.Values, user access.User)
	// Fail answers with an error in the API's own form.
	Fail(w http.ResponseWriter, r *http.Request, err error)
}

// New returns the handler that serves db.
func New(db *sql.Engine, o Options) *Handler {
	limit, logger := cmp.Or(o.MaxBodySize, DefaultMaxBodySize), cmp.Or(o.Logger, slog.Default())
	watcher := monitor.New(db)
	return &Handler{
		guard:   o.Guard,
		logger:  logger,
		sql:     mounted{sqlhttp.New(db, limit), watcher.NewMeter("sql")},
		rest:    mounted{openapi.New(db, limit, logger), watcher.NewMeter("rest")},
		monitor: mounted{watcher, watcher.NewMeter("monitor")},
		pages:   mounted{web.Pages{}, watcher.NewMeter("web")},
	}
}

// ServeHTTP implements http.Handler.
func (h *Handler) ServeHTTP(raw http.ResponseWriter, r *http.Request) {
	isProbe := r.URL.Path == "/ping" || r.URL.Path == "/healthz"
	target := h.rest
	if r.URL.Path == "/" {
		target = h.sql
	} else if isProbe || monitor.Serves(r.URL.Path) {
		target = h.monitor
	} else if web.Serves(r.URL.Path) {
		target = h.pages
	}
	w := &exchange{ResponseWriter: raw, started: time.Now()}
	defer h.observe(w, r, target.meter)
	if err := h.guard.CheckOrigin(r); err != nil {
		target.Fail(w, r, err)
		return
	}
	if isProbe {
		_, _ = io.WriteString(w, "Ok.\n")
		return
	}
	query, user, err := h.admit(r)
	if err != nil {
		if errcode.Of(err) == errcode.RequiredPassword {
			w.Header().Set("WWW-Authenticate", `Basic realm="searchd"`)
		}
		target.Fail(w, r, err)
		return
	}
	w.user = user.Name
	target.Serve(w, r, query, user)
}

func (h *Handler) admit(r *http.Request) (url.Values, access.User, error) {
	// A semicolon is no separator here: it often ends the SQL in a URL.
	query, err := url.ParseQuery(strings.ReplaceAll(r.URL.RawQuery, ";", "%3B"))
	if err != nil {
		return nil, access.User{}, errcode.BadArguments.Errorf("cannot read the URL's parameters: %w", err)
	}
	user, err := h.guard.Authenticate(r, query)
	return query, user, err
}
