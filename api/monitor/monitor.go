// Package monitor serves what an operator watches: Prometheus metrics, and Go's profiles.
package monitor

import (
	"fmt"
	"io"
	"net/http"
	"net/http/pprof"
	"net/url"
	"strings"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"searchd/api/access"
	"searchd/internal/errcode"
	"searchd/sql"
)

const (
	metricsPath  = "/metrics"
	profilesPath = "/debug/pprof/"
)

// Handler serves the paths that Serves accepts.
type Handler struct {
	db       *sql.Engine
	requests *metrics.Set
}

// New returns the handler that reports on db.
func New(db *sql.Engine) *Handler {
	metrics.ExposeMetadata(true)
	return &Handler{db: db, requests: metrics.NewSet()}
}

// Serves reports whether a path is the Handler's.
func Serves(path string) bool { return path == metricsPath || strings.HasPrefix(path, profilesPath) }

// Meter counts and times the requests of one API.
type Meter struct {
	byClass  [4]*metrics.Counter // of the status, from 2xx
	duration *metrics.PrometheusHistogram
}

// NewMeter adds the metrics that have this value of the label api.
func (h *Handler) NewMeter(api string) *Meter {
	m := &Meter{duration: h.requests.NewPrometheusHistogramExt(
		fmt.Sprintf("searchd_request_duration_seconds{api=%q}", api), metrics.ExponentialBuckets(50e-6, 2, 21))}
	for i := range m.byClass {
		m.byClass[i] = h.requests.NewCounter(fmt.Sprintf(`searchd_requests_total{api=%q,status="%dxx"}`, api, i+2))
	}
	return m
}

// Record counts a request that has been answered.
func (m *Meter) Record(status int, elapsed time.Duration) {
	m.byClass[max(status/100-2, 0)].Inc()
	m.duration.Update(elapsed.Seconds())
}

// Serve answers a request of a known user.
func (h *Handler) Serve(w http.ResponseWriter, r *http.Request, _ url.Values, user access.User) {
	switch profile := strings.TrimPrefix(r.URL.Path, profilesPath); {
	case r.URL.Path == metricsPath:
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		h.requests.WritePrometheus(w)
		h.writeWorkload(w)
		h.writeTables(w)
		metrics.WriteProcessMetrics(w)
	case user.ReadOnly:
		h.Fail(w, r, errcode.AccessDenied.Errorf("a read-only user cannot take profiles"))
	case profile == "profile":
		pprof.Profile(w, r)
	case profile == "trace":
		pprof.Trace(w, r)
	default:
		pprof.Index(w, r)
	}
}

// Fail answers a request that is refused.
func (*Handler) Fail(w http.ResponseWriter, _ *http.Request, err error) {
	status := http.StatusUnauthorized
	if errcode.Of(err) == errcode.AccessDenied {
		status = http.StatusForbidden
	}
	http.Error(w, err.Error(), status)
}

func (h *Handler) writeWorkload(w io.Writer) {
	state := h.db.State()
	done := state.Done
	metrics.WriteGaugeUint64(w, "searchd_running_queries", uint64(state.Running))
	metrics.WriteGaugeUint64(w, "searchd_tracked_memory_bytes", uint64(state.Memory))
	metrics.WriteCounterUint64(w, "searchd_read_rows_total", uint64(done.ReadRows))
	metrics.WriteCounterUint64(w, "searchd_read_bytes_total", uint64(done.ReadBytes))
	metrics.WriteCounterUint64(w, "searchd_written_rows_total", uint64(done.WrittenRows))
	metrics.WriteCounterUint64(w, "searchd_written_bytes_total", uint64(done.WrittenBytes))
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func label(value string) string { return labelEscapes.Replace(strings.ToValidUTF8(value, "\uFFFD")) }

func (h *Handler) writeTables(w io.Writer) {
	snapshot := h.db.Storage().Snapshot()
	defer snapshot.Release()
	gauges := metrics.NewSet()
	for _, database := range snapshot.Databases() {
		tables, _ := snapshot.Tables(database) // the snapshot has just listed it
		for _, table := range tables {
			bytes := 0
			for _, part := range table.Parts {
				bytes += part.BytesWithIndexes()
			}
			for name, value := range map[string]int{"rows": table.Rows(), "bytes": bytes, "parts": len(table.Parts), "damaged_parts": len(table.Damaged)} {
				series := fmt.Sprintf(`searchd_table_%s{database="%s",table="%s"}`, name, label(database), label(table.Name.Table))
				gauges.GetOrCreateGauge(series, nil).Set(float64(value))
			}
		}
	}
	gauges.WritePrometheus(w)
}
