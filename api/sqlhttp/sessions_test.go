package sqlhttp

import (
	"errors"
	"strconv"
	"testing"
	"time"

	"searchd/internal/errcode"
	"searchd/sql"
)

func TestSessionsAreExclusiveBoundedAndExpire(t *testing.T) {
	ended := make(chan *sql.Session, 1)
	s := sessions{open: map[sessionKey]*keptSession{}, end: func(session *sql.Session) { ended <- session }}
	expect := func(key sessionKey, mustExist bool, want error) {
		t.Helper()
		if _, err := s.acquire(key, &sql.Session{}, mustExist); !errors.Is(err, want) {
			t.Fatalf("%v: got %v, want %v", key, err, want)
		}
	}
	for i := range maxSessions {
		expect(sessionKey{"ann", strconv.Itoa(i)}, false, nil)
	}
	first, others := sessionKey{"ann", "0"}, sessionKey{"bob", "0"}
	expect(first, false, errcode.SessionIsLocked)
	s.release(first, time.Hour)
	expect(others, true, errcode.SessionNotFound)
	expect(others, false, errcode.TooManySimultaneousQueries)
	expect(first, true, nil)
	s.release(first, time.Nanosecond)
	<-ended
	expect(first, true, errcode.SessionNotFound)
	expect(others, false, nil)
}
