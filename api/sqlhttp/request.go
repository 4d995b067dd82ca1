package sqlhttp

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"searchd/internal/errcode"
	"searchd/sql/binder"
)

// request is what the URL and the headers ask for.
type request struct {
	query, queryID   string
	database, format string
	params           map[string]string
	settings         [][2]string
	attached         map[string]binder.Attachment
	waitForEnd       bool

	compress, decompress bool
	protocolVersion      uint64

	sessionID                  string
	sessionTimeout             time.Duration
	sessionCheck, closeSession bool
}

func readRequest(r *http.Request, query url.Values) (*request, error) {
	q := &request{sessionTimeout: defaultSessionTimeout}
	for name, values := range query {
		if err := q.set(name, values[len(values)-1]); err != nil {
			return nil, err
		}
	}
	q.database = cmp.Or(r.Header.Get("X-Clickhouse-Database"), q.database)
	q.format = cmp.Or(r.Header.Get("X-Clickhouse-Format"), q.format)
	q.queryID = cmp.Or(q.queryID, r.Header.Get("X-Clickhouse-Query-Id"))
	return q, nil
}

func (q *request) set(name, value string) (err error) {
	switch name {
	case "query":
		q.query = value
	case "query_id":
		q.queryID = value
	case "database":
		q.database = value
	case "default_format":
		q.format = value
	case "wait_end_of_query":
		q.waitForEnd, err = flag(name, value)
	case "session_id":
		if q.sessionID = strings.Clone(value); len(value) > maxSessionIDLength {
			err = errcode.BadArguments.Errorf("session_id is longer than %d bytes", maxSessionIDLength)
		}
	case "session_timeout":
		seconds, parseErr := strconv.ParseUint(value, 10, 16)
		if q.sessionTimeout = time.Duration(seconds) * time.Second; parseErr != nil || q.sessionTimeout > maxSessionTimeout {
			err = errcode.BadArguments.Errorf("session_timeout must be at most %.0f whole seconds, not %q", maxSessionTimeout.Seconds(), value)
		}
	case "session_check":
		q.sessionCheck, err = flag(name, value)
	case "close_session":
		q.closeSession, err = flag(name, value)
	case "compress":
		q.compress, err = flag(name, value)
	case "decompress":
		q.decompress, err = flag(name, value)
	case "client_protocol_version":
		if q.protocolVersion, err = strconv.ParseUint(value, 10, 64); err != nil {
			err = errcode.BadArguments.Errorf("%s must be a whole number, not %q", name, value)
		}
	case "role":
		err = errcode.NotImplemented.Errorf("the parameter role is not supported")
	case "user", "password", "quota_key", "buffer_size", "stacktrace":
	default:
		if param, ok := strings.CutPrefix(name, "param_"); !ok {
			q.settings = append(q.settings, [2]string{name, value})
		} else if q.params == nil {
			q.params = map[string]string{param: value}
		} else {
			q.params[param] = value
		}
	}
	return err
}

func flag(name, value string) (bool, error) {
	on, err := strconv.ParseBool(value)
	if err != nil {
		return false, errcode.BadArguments.Errorf("%s must be 0 or 1, not %q", name, value)
	}
	return on, nil
}
