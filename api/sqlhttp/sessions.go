package sqlhttp

import (
	"sync"
	"time"

	"searchd/internal/errcode"
	"searchd/internal/parallel"
	"searchd/sql"
)

const (
	maxSessions           = 10_000
	maxSessionIDLength    = 256
	defaultSessionTimeout = time.Minute
	maxSessionTimeout     = time.Hour
)

// sessions keeps SET, USE and temporary tables between the requests that share a session_id.
type sessions struct {
	mu   sync.Mutex
	open map[sessionKey]*keptSession
	end  func(*sql.Session)
}

type sessionKey struct{ user, id string }

type keptSession struct {
	session *sql.Session
	expiry  *time.Timer // nil while the session is in use
}

// acquire returns the session for the caller's sole use. If there is none it starts with fresh, unless mustExist.
func (s *sessions) acquire(key sessionKey, fresh *sql.Session, mustExist bool) (*sql.Session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch kept := s.open[key]; {
	case kept != nil && kept.expiry == nil:
		return nil, errcode.SessionIsLocked.Errorf("session %s is in use by another request", key.id)
	case kept != nil:
		kept.expiry.Stop()
		s.open[key] = &keptSession{session: kept.session} // a timer that has fired already finds its entry gone
		return kept.session, nil
	case mustExist:
		return nil, errcode.SessionNotFound.Errorf("session %s does not exist", key.id)
	case len(s.open) >= maxSessions:
		return nil, errcode.TooManySimultaneousQueries.Errorf("there are already %d sessions", maxSessions)
	}
	s.open[key] = &keptSession{session: fresh}
	return fresh, nil
}

// release keeps an acquired session for the given time, or ends it if that is zero.
func (s *sessions) release(key sessionKey, keep time.Duration) {
	s.mu.Lock()
	kept := s.open[key]
	if keep > 0 {
		kept.expiry = time.AfterFunc(keep, func() {
			_ = parallel.Guard(func() error { s.expire(key, kept); return nil }) // the next start sweeps up its tables
		})
	}
	s.mu.Unlock()
	if keep <= 0 {
		s.expire(key, kept)
	}
}

// expire ends a session, unless it has been acquired again.
func (s *sessions) expire(key sessionKey, kept *keptSession) {
	s.mu.Lock()
	current := s.open[key] == kept
	if current {
		delete(s.open, key)
	}
	s.mu.Unlock()
	if current {
		s.end(kept.session)
	}
}
