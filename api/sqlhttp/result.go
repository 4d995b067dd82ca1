package sqlhttp

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/parallel"
	"searchd/loaders"
	"searchd/sql"
	"searchd/sql/settings"
)

const leastProgressInterval = 10 * time.Millisecond

// result is the sql.Output that prints a statement's rows, and its progress, into the response.
type result struct {
	out      *response
	settings settings.Settings
	format   string
	options  loaders.WriteOptions
	progress sql.Progress

	mu      sync.Mutex // reports of progress come from a timer
	writer  loaders.Writer
	ticker  *time.Timer
	stopped bool
}

func (q *request) execute(out *response, session *sql.Session, request sql.Request) (err error) {
	r := &result{out: out, format: cmp.Or(request.Statement.OutputClause().Format, q.format, "TabSeparated")}
	if r.settings, err = session.SettingsFor(request); err != nil {
		return err
	}
	r.options = sql.WriteOptions(&r.settings)
	r.options.ProtocolVersion = q.protocolVersion
	if out.waitForEnd = q.waitForEnd || r.settings.WaitEndOfQuery; !r.settings.HTTPCompression {
		out.r.Header.Del("Accept-Encoding")
	}
	ctx, cancel := context.WithCancel(out.r.Context())
	defer cancel()
	request.Progress, out.summary = &r.progress, r.progress.Summary
	format, _ := loaders.Lookup(r.format) // Start reports an unknown one
	inHeaders := r.settings.SendProgress && request.Data == nil
	if inBody := format != nil && format.ShowsProgress && !out.waitForEnd; inHeaders || inBody {
		r.tick(func() {
			if inBody && r.writer != nil {
				_ = r.writer.Progress(r.progress.Summary().Statistics()) // the next write fails too
				out.flush()
			} else if inHeaders {
				out.sendProgress(cancel)
			}
		})
	}
	summary, err := session.Execute(ctx, request, r)
	r.stop()
	out.summary = func() sql.Summary { return summary }
	statistics := summary.Statistics()
	if err != nil {
		if format == nil || !format.ShowsErrors || !r.settings.ExceptionInOutputFormat || r.writer == nil && r.Start(nil) != nil {
			return err
		}
		statistics.Exception = strings.TrimSuffix(exceptionText(err), "\n")
		out.markFailed(err)
	}
	if r.writer == nil {
		return nil
	}
	return r.writer.Close(statistics)
}

// tick calls report at intervals, between the writes of rows, until stop.
func (r *result) tick(report func()) {
	interval := max(time.Duration(r.settings.ProgressIntervalMillis)*time.Millisecond, leastProgressInterval)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ticker = time.AfterFunc(interval, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if !r.stopped && parallel.Guard(func() error { report(); return nil }) == nil {
			r.ticker.Reset(interval)
		}
	})
}

func (r *result) stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped = true; r.ticker != nil {
		r.ticker.Stop()
	}
}

func (r *result) Start(header []types.Field) error {
	format, err := loaders.Lookup(r.format)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.out.setHeader("Content-Type", format.ContentType)
	r.out.setHeader("X-ClickHouse-Format", format.Name)
	r.out.setHeader("X-Content-Type-Options", "nosniff")
	if zone := r.settings.SessionTimezone; zone != nil {
		r.out.setHeader("X-ClickHouse-Timezone", zone.String())
	}
	r.writer, err = loaders.NewWriter(format.Name, r.out, header, r.options)
	return err
}

func (r *result) Write(block column.Block) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.writer.Write(block)
}

// Flush implements sql.Flusher.
func (r *result) Flush() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.out.waitForEnd {
		r.out.flush()
	}
}
