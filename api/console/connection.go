package console

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"net/url"
	"strconv"
	"strings"
	"time"

	"searchd/internal/errcode"
	"searchd/sql/ast"
)

const sessionTimeout = time.Hour

// Server is where statements go.
type Server struct {
	URL, Password string
	Transport     http.RoundTripper
}

// connection sends statements over ClickHouse's HTTP protocol.
type connection struct {
	Server
	database  string
	params    map[string]string
	inSession bool   // statements share USE, SET and temporary tables
	sessionID string // empty until the session has begun
}

// counts is a statement's progress, or its summary.
type counts struct {
	ReadRows    int64         `json:"read_rows,string"`
	ReadBytes   int64         `json:"read_bytes,string"`
	TotalRows   int64         `json:"total_rows_to_read,string"`
	WrittenRows int64         `json:"written_rows,string"`
	ResultRows  int64         `json:"result_rows,string"`
	Memory      int64         `json:"memory_usage,string"`
	Elapsed     time.Duration `json:"elapsed_ns,string"`
}

func parseCounts(header string) (c counts) {
	_ = json.Unmarshal([]byte(header), &c) // a proxy may have dropped it, and it is only for show
	return c
}

// refusal is an error of the server's.
type refusal struct {
	code int
	text string
}

func (r *refusal) Error() string { return r.text }

func isRefusal(err error, code errcode.Code) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.code == code.Number
}

// newRefusal takes the framing off "Code: 60. DB::Exception: cause. (NAME) (version 1)".
func newRefusal(code int, exception string) *refusal {
	if _, cause, ok := strings.Cut(exception, "DB::Exception: "); ok {
		exception = cause
	}
	if end := strings.LastIndex(exception, " (version "); end >= 0 {
		exception = exception[:end]
	}
	return &refusal{code, strings.TrimSpace(exception)}
}

// send runs a statement, and returns its answer if it has succeeded so far. progress may be nil.
func (c *connection) send(ctx context.Context, s statement, format string, progress func(counts)) (*answer, error) {
	query := url.Values{"default_format": {format}}
	for name, value := range c.params {
		query.Set("param_"+name, value)
	}
	if progress != nil {
		query.Set("send_progress_in_http_headers", "1")
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{Got1xxResponse: func(_ int, header textproto.MIMEHeader) error {
			progress(parseCounts(header.Get("X-ClickHouse-Progress")))
			return nil
		}})
	}
	if !c.inSession {
		query.Set("database", c.database)
		return c.post(ctx, query, s.body())
	}
	if err := c.begin(ctx); err != nil {
		return nil, err
	}
	maps.Copy(query, sessionQuery(c.sessionID))
	query.Set("session_check", "1")
	for {
		a, err := c.post(ctx, query, s.body())
		switch {
		case isRefusal(err, errcode.SessionNotFound):
			c.sessionID = ""
			return nil, errors.New("the statement was not run: the server has lost the session, and with it USE, SET and temporary tables")
		case !isRefusal(err, errcode.SessionIsLocked) || s.data != nil:
			return a, err
		}
		time.Sleep(50 * time.Millisecond) // a cancelled statement is still ending
	}
}

func sessionQuery(id string) url.Values {
	return url.Values{"session_id": {id}, "session_timeout": {fmt.Sprint(sessionTimeout.Seconds())}}
}

// begin starts the session, unless it has begun.
func (c *connection) begin(ctx context.Context) error {
	if c.sessionID != "" {
		return nil
	}
	id := rand.Text()
	_, err := c.fetch(ctx, sessionQuery(id), "USE "+ast.QuoteIdent(c.database))
	if err == nil {
		c.sessionID = id
	}
	return err
}

// touch renews the session, or ends it. A failure shows with the next statement, if there is one.
func (c *connection) touch(ctx context.Context, end bool) {
	if c.sessionID == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	query := sessionQuery(c.sessionID)
	query.Set("session_check", "1")
	query.Set("close_session", strconv.FormatBool(end))
	_, _ = c.fetch(ctx, query, "SELECT 1")
}

// fetch returns the whole answer to a small query.
func (c *connection) fetch(ctx context.Context, query url.Values, sql string) (string, error) {
	a, err := c.post(ctx, query, strings.NewReader(sql))
	if err != nil {
		return "", err
	}
	defer a.close()
	var text strings.Builder
	err = a.copyTo(&text)
	return text.String(), err
}

func (c *connection) post(ctx context.Context, query url.Values, body io.Reader) (*answer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(c.URL, "/")+"/?"+query.Encode(), body)
	if err != nil {
		return nil, errors.New("the server's URL is not valid: write it as http://host:port")
	}
	// Go's client would ask for gzip, which is slower than most networks.
	request.Header = http.Header{"Prefer": {"processing"}, "Te": {"trailers"}, "Accept-Encoding": {"identity"}}
	if c.Password != "" {
		request.Header.Set("Authorization", "Bearer "+c.Password)
	}
	response, err := (&http.Client{Transport: c.Transport}).Do(request) //nolint:bodyclose // the answer does
	if err != nil {
		return nil, fmt.Errorf("no answer from %s://%s: %w", request.URL.Scheme, request.URL.Host, errors.Unwrap(err))
	}
	a := &answer{response}
	if response.StatusCode == http.StatusOK {
		return a, nil
	}
	defer a.close()
	text, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // as much of it as arrives
	code, err := strconv.Atoi(response.Header.Get("X-ClickHouse-Exception-Code"))
	if err != nil {
		return nil, fmt.Errorf("the server answered %s: %.200s", response.Status, text)
	}
	return nil, newRefusal(code, string(text))
}

// answer is the result of a statement, on its way.
type answer struct{ response *http.Response }

func (a *answer) close() { a.response.Body.Close() }

// format is empty if the statement has no result.
func (a *answer) format() string { return a.response.Header.Get("X-ClickHouse-Format") }

func (a *answer) isBinary() bool {
	return a.response.Header.Get("Content-Type") == "application/octet-stream"
}

// summary is known once the body is read.
func (a *answer) summary() counts {
	const name = "X-ClickHouse-Summary"
	if late := a.response.Trailer.Get(name); late != "" {
		return parseCounts(late)
	}
	return parseCounts(a.response.Header.Get(name))
}

// copyTo writes the result. If an exception ends it, that is returned and not written.
func (a *answer) copyTo(w io.Writer) error {
	tag := a.response.Header.Get("X-ClickHouse-Exception-Tag")
	if tag == "" {
		_, err := io.Copy(w, a.response.Body)
		return err
	}
	mark := []byte("\r\n__exception__\r\n" + tag + "\r\n")
	buffer := make([]byte, 256<<10)
	for held := 0; ; {
		n, err := a.response.Body.Read(buffer[held:])
		data, exception, failed := bytes.Cut(buffer[:held+n], mark)
		if held = 0; !failed && err == nil {
			held = min(len(data), len(mark)-1) // which may be the start of a mark
		}
		if _, err := w.Write(data[:len(data)-held]); err != nil {
			return err
		}
		switch {
		case failed:
			rest, _ := io.ReadAll(a.response.Body) // the server breaks the connection on purpose
			return newRefusal(0, string(exception)+string(rest))
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("the answer broke off: %w", err)
		}
		copy(buffer, data[len(data)-held:])
	}
}
