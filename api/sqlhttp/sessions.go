package sqlhttp

import (
	"maps"
	"sync"
	"time"

	"searchd/internal/errcode"
	"searchd/sql"
)

const (
	maxSessions           = 10_000
	maxSessionIDLength    = 256
	defaultSessionTimeout = time.Minute
	maxSessionTimeout     = time.Hour
)

// sessions keeps the state of SET and USE between the requests that share a session_id.
type sessions struct {
	mu   sync.Mutex
	open map[sessionKey]*keptSession
}

type sessionKey struct{ user, id string }

type keptSession struct {
	session *sql.Session
	inUse   bool
	expires time.Time
}

func (k *keptSession) expired(now time.Time) bool { return !k.inUse && now.After(k.expires) }

// acquire returns the session for the caller's sole use. If there is none it starts with fresh, unless mustExist.
func (s *sessions) acquire(key sessionKey, fresh *sql.Session, mustExist bool) (*sql.Session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	switch kept := s.open[key]; {
	case kept != nil && kept.inUse:
		return nil, errcode.SessionIsLocked.Errorf("session %s is in use by another request", key.id)
	case kept != nil && !kept.expired(now):
		kept.inUse = true
		return kept.session, nil
	case mustExist:
		return nil, errcode.SessionNotFound.Errorf("session %s does not exist", key.id)
	}
	if len(s.open) >= maxSessions {
		maps.DeleteFunc(s.open, func(_ sessionKey, kept *keptSession) bool { return kept.expired(now) })
	}
	if len(s.open) >= maxSessions {
		return nil, errcode.TooManySimultaneousQueries.Errorf("there are already %d sessions", maxSessions)
	}
	s.open[key] = &keptSession{session: fresh, inUse: true}
	return fresh, nil
}

// release keeps an acquired session for the given time, or ends it if that is zero.
func (s *sessions) release(key sessionKey, keep time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if keep == 0 {
		delete(s.open, key)
		return
	}
	s.open[key].inUse, s.open[key].expires = false, time.Now().Add(keep)
}
