package system

import (
	"strings"
	"time"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/parser"
)

// Process is a statement or a REST request, running or ended.
type Process struct {
	ID, User, Database string
	Text               string // as it was sent: Query is the form to show
	Started            time.Time
	Elapsed            time.Duration
	Work
	ErrorCode errcode.Code // zero unless it failed
	Error     string
}

// Work is what a Process has done so far.
type Work struct {
	ReadRows, ReadBytes       int64
	WrittenRows, WrittenBytes int64
	ResultRows, PeakMemory    int64
}

// Add counts other as well.
func (w *Work) Add(other Work) {
	w.ReadRows += other.ReadRows
	w.ReadBytes += other.ReadBytes
	w.WrittenRows += other.WrittenRows
	w.WrittenBytes += other.WrittenBytes
	w.ResultRows += other.ResultRows
	w.PeakMemory = max(w.PeakMemory, other.PeakMemory)
}

// Query returns the text without its secrets.
func (p Process) Query() string { return parser.MaskSecrets(strings.TrimSpace(p.Text)) }

func activityFields(own ...field[Process]) []field[Process] {
	return append([]field[Process]{
		text("query_id", func(p Process) string { return p.ID }),
		text("initial_query_id", func(p Process) string { return p.ID }),
		text("user", func(p Process) string { return p.User }),
		text("current_database", func(p Process) string { return p.Database }),
		text("query", Process.Query),
		count("read_rows", func(p Process) int { return int(p.ReadRows) }),
		count("read_bytes", func(p Process) int { return int(p.ReadBytes) }),
	}, own...)
}

func number[T uint32 | int32 | int64 | float64](name string, t *types.Type, get func(Process) T) field[Process] {
	return field[Process]{types.Field{Name: name, Type: t}, func(dst column.Flat, p Process) { dst.Append(column.VectorOf(get(p))) }}
}

var processFields = activityFields(
	number("elapsed", types.Float64, func(p Process) float64 { return p.Elapsed.Seconds() }),
	number("peak_memory_usage", types.Int64, func(p Process) int64 { return p.PeakMemory }),
)

func listProcesses(c Context) ([]Process, error) { return c.Activity.Running(), nil }

var queryLogFields = activityFields(
	text("type", func(p Process) string {
		if p.Error != "" {
			return "ExceptionWhileProcessing"
		}
		return "QueryFinish"
	}),
	number("event_time", types.DateTime, func(p Process) uint32 { return uint32(p.Started.Add(p.Elapsed).Unix()) }),
	number("query_start_time", types.DateTime, func(p Process) uint32 { return uint32(p.Started.Unix()) }),
	count("query_duration_ms", func(p Process) int { return int(p.Elapsed.Milliseconds()) }),
	count("query_duration_microseconds", func(p Process) int { return int(p.Elapsed.Microseconds()) }),
	count("written_rows", func(p Process) int { return int(p.WrittenRows) }),
	count("written_bytes", func(p Process) int { return int(p.WrittenBytes) }),
	count("result_rows", func(p Process) int { return int(p.ResultRows) }),
	count("memory_usage", func(p Process) int { return int(p.PeakMemory) }),
	number("exception_code", types.Int32, func(p Process) int32 { return int32(p.ErrorCode.Number) }),
	text("exception", func(p Process) string { return p.Error }),
)

func listQueryLog(c Context) ([]Process, error) { return c.Activity.Ended(), nil }

// Activity is what the server is doing and has lately done, as far as one user may see it.
type Activity interface {
	Running() []Process
	Ended() []Process // oldest first
}
