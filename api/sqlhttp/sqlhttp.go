// Package sqlhttp speaks ClickHouse's HTTP protocol: one statement a request, in the URL, the body or both.
package sqlhttp

import (
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/uuid"

	"searchd/api/access"
	"searchd/api/httpbody"
	"searchd/internal/errcode"
	"searchd/internal/parallel"
	"searchd/sql"
	"searchd/sql/ast"
)

// Handler runs the statements of requests.
type Handler struct {
	db          *sql.Engine
	maxBodySize int64
	sessions    sessions
}

// New returns the handler that serves db.
func New(db *sql.Engine, maxBodySize int64) *Handler {
	return &Handler{db: db, maxBodySize: maxBodySize, sessions: sessions{open: map[sessionKey]*keptSession{}, end: (*sql.Session).Close}}
}

// Serve answers a request of a known user; query is its parsed URL query.
func (h *Handler) Serve(w http.ResponseWriter, r *http.Request, query url.Values, user access.User) {
	out := &response{w: w, r: r, status: http.StatusOK, held: httpbody.GetBuffer()}
	defer out.release()
	switch err := parallel.Guard(func() error { return h.serve(out, query, user) }); {
	case err == nil:
		out.finish()
	case out.stream != nil:
		out.abort(err)
	default:
		out.fail(err)
	}
	if early, ok := out.w.(*earlyAnswer); ok {
		early.end()
	}
}

func (h *Handler) serve(out *response, query url.Values, user access.User) error {
	if m := out.r.Method; m != http.MethodPost && m != http.MethodGet && m != http.MethodHead {
		return errcode.NotImplemented.Errorf("statements are sent with GET or POST, not %s", m)
	}
	q, err := readRequest(out.r, query)
	if err != nil {
		return err
	}
	if out.r.Method != http.MethodPost && q.query == "" && out.r.ContentLength == 0 {
		_, err := io.WriteString(out, "Ok.\n")
		return err
	}
	sent, err := httpbody.Open(out.w, out.r, h.maxBodySize)
	if err != nil {
		return err
	}
	defer sent.Close()
	var body io.Reader = sent
	if kind := out.r.Header.Get("Content-Type"); strings.HasPrefix(strings.ToLower(kind), "multipart/") {
		body, err = http.NoBody, q.readForm(sent, kind)
	} else if q.decompress {
		body = httpbody.Unframe(sent, h.maxBodySize)
	}
	if out.compress = q.compress; err != nil {
		return err
	}
	return h.inSession(out, q, body, user)
}

func (h *Handler) inSession(out *response, q *request, body io.Reader, user access.User) (err error) {
	if q.queryID == "" {
		q.queryID = uuid.NewString()
	}
	out.setHeader("X-ClickHouse-Query-Id", q.queryID)
	out.setHeader("X-ClickHouse-Timezone", "UTC")

	session := h.db.NewSession(user.Name)
	session.Settings.Readonly = user.Readonly()
	if q.sessionID != "" {
		key := sessionKey{user.Name, q.sessionID}
		if session, err = h.sessions.acquire(key, session, q.sessionCheck); err != nil {
			return err
		}
		if q.closeSession {
			q.sessionTimeout = 0
		}
		defer h.sessions.release(key, q.sessionTimeout)
	} else {
		defer session.Close()
	}
	return h.run(out, q, body, session)
}

func (h *Handler) run(out *response, q *request, body io.Reader, session *sql.Session) error {
	request, err := q.statement(session, body, out.r.Method)
	if err != nil {
		return err
	}
	if before := session.Database; q.database != "" && q.database != before {
		if err := h.checkDatabase(q.database); err != nil {
			return err
		}
		session.Database = q.database
		if _, isUse := request.Statement.(*ast.Use); !isUse {
			defer func() { session.Database = before }()
		}
	}
	return q.execute(out, session, request)
}

// statement reads the statement, and leaves the data of an INSERT unread.
func (q *request) statement(session *sql.Session, body io.Reader, method string) (request sql.Request, err error) {
	request = sql.Request{Params: q.params, Settings: q.settings, Attached: q.attached, ID: q.queryID}
	settings := session.Settings
	if err := settings.Apply(q.settings); err != nil {
		return request, err
	}
	if method != http.MethodPost && settings.Readonly == 0 {
		request.Settings = append(request.Settings, [2]string{"readonly", "2"})
	}
	if q.query != "" {
		body = io.MultiReader(strings.NewReader(q.query), strings.NewReader("\n"), body)
	}
	names := q.params
	if len(session.Params) > 0 {
		names = maps.Clone(session.Params)
		maps.Copy(names, q.params)
	}
	err = request.Read(body, names, settings.MaxQuerySize)
	return request, err
}

func (h *Handler) checkDatabase(name string) error {
	snapshot := h.db.Storage().Snapshot()
	defer snapshot.Release()
	if name != "system" && !snapshot.HasDatabase(name) {
		return errcode.UnknownDatabase.Errorf("database %s does not exist", name)
	}
	return nil
}
