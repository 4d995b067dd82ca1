package api

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"searchd/api/monitor"
)

// exchange is a ResponseWriter that remembers what the metrics and the log say of a request.
type exchange struct {
	http.ResponseWriter
	started time.Time
	status  int
	user    string
}

func (e *exchange) WriteHeader(status int) {
	e.status = status
	e.ResponseWriter.WriteHeader(status)
}

// Unwrap serves http.ResponseController.
func (e *exchange) Unwrap() http.ResponseWriter { return e.ResponseWriter }

// observe records an answered request. The URL's parameters, the headers and the body may hold secrets, and stay out of the log.
func (h *Handler) observe(e *exchange, r *http.Request, meter *monitor.Meter) {
	status, elapsed := cmp.Or(e.status, http.StatusOK), time.Since(e.started)
	meter.Record(status, elapsed)
	level := slog.LevelDebug
	if status >= http.StatusBadRequest {
		level = slog.LevelInfo
	}
	if h.logger.Enabled(r.Context(), level) {
		h.logger.Log(r.Context(), level, "request", "method", r.Method, "path", fmt.Sprintf("%.300s", r.URL.Path), "status", status,
			"user", e.user, "from", r.RemoteAddr, "seconds", elapsed.Seconds())
	}
}
