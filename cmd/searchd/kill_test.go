package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"searchd/sql/sqltest"
)

var kills = flag.Int("kills", 5, "how often TestKilledUnderMixedLoad kills the server")

// writer changes rows that are its own, and knows what they must be.
type writer struct {
	rng      *rand.Rand
	number   int
	mostRows int
	step     int
	held     holding
	pending  holding // what it holds if the statement that got no answer was applied
}

// holding is the version of each of a writer's rows, or 0, and how many rows it has inserted.
type holding struct {
	versions []int
	inserted int
}

const writerRows = 1_000_000 // between the first ids of two writers

func (w *writer) next() (statement string, after holding) {
	w.step++
	after = holding{append([]int(nil), w.held.versions...), w.held.inserted}
	n, version := 1+w.rng.IntN([]int{5, 200, w.mostRows}[w.rng.IntN(3)]), 10*w.step+w.number
	from := w.rng.IntN(w.mostRows - n + 1)
	first, kind := w.number*writerRows+from, w.rng.IntN(5)
	for i := from; i < from+n; i++ {
		if kind == 0 {
			after.versions[i] = 0
		} else if kind > 1 || after.versions[i] != 0 {
			after.versions[i] = version
		}
	}
	switch where := fmt.Sprintf(" WHERE id >= %d AND id < %d", first, first+n); kind {
	case 0:
		return "DELETE FROM docs" + where, after
	case 1:
		return fmt.Sprintf("UPDATE docs SET version = %d", version) + where, after
	}
	after.inserted += n
	return sqltest.Upsert(first, n, version), after
}

func (h holding) String() string {
	rows, sum := 0, 0
	for i, version := range h.versions {
		rows, sum = rows+min(1, version), sum+(i+1)*version
	}
	return fmt.Sprintf("%d\t%d\t%d", rows, sum, h.inserted)
}

// settle finds out whether the statement that was cut short was applied. Nothing else may have happened.
func (w *writer) settle(t *testing.T, s process) {
	got := s.SQL(fmt.Sprintf("SELECT count(), sum((id %% %d + 1) * version), (SELECT sum(n) FROM history WHERE version %% 10 = %d) FROM docs WHERE intDiv(id, %[1]d) = %[2]d", writerRows, w.number))
	if got != w.held.String() {
		if w.held = w.pending; got != w.pending.String() {
			t.Fatalf("after step %d, writer %d has %s, want %s or what it had before", w.step, w.number, got, w.pending)
		}
	}
}

// succeeds reports false once the server is gone. A statement that meets another's ALTER is to be tried again.
func succeeds(t *testing.T, s process, statement string) bool {
	for {
		switch a := s.Try("POST /", statement); {
		case a.Status == 200:
			return true
		case !strings.Contains(a.Body, "meanwhile"):
			if a.Body != "" {
				t.Errorf("%s: %s", statement, a.Body)
			}
			return false
		}
	}
}

func TestKilledUnderMixedLoad(t *testing.T) {
	data, rng := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	s := serve(t, nil, "--data", data)
	for _, statement := range sqltest.Indexed {
		s.SQL(statement)
	}
	var writers []*writer
	for i, rows := range []int{300, 1000, 9000} { // enough for a graph
		writers = append(writers, &writer{rng: rand.New(rand.NewPCG(uint64(i), 0)), number: i, mostRows: rows, held: holding{versions: make([]int, rows)}})
	}
	upkeep := []string{"OPTIMIZE TABLE docs", "OPTIMIZE TABLE docs FINAL", "OPTIMIZE TABLE totals", "ALTER TABLE docs CLEAR INDEX words", "ALTER TABLE docs MATERIALIZE INDEX words",
		"ALTER TABLE docs ADD COLUMN IF NOT EXISTS extra UInt64 DEFAULT id", "ALTER TABLE docs DROP COLUMN IF EXISTS extra",
		"CREATE OR REPLACE TABLE wide ORDER BY () AS SELECT sqrt(number) AS x FROM numbers(600000)", // too large for the log
		"SELECT count() FROM docs WHERE hasToken(body, 'x3')"}
	s.SQL(upkeep[7])
	for round := range *kills {
		var running sync.WaitGroup
		for _, w := range writers {
			running.Go(func() {
				for statement := ""; ; w.held = w.pending {
					if statement, w.pending = w.next(); !succeeds(t, s, statement) {
						return
					}
				}
			})
		}
		running.Go(func() {
			for chance := rand.New(rand.NewPCG(uint64(round), 2)); succeeds(t, s, upkeep[chance.IntN(len(upkeep))]); {
				time.Sleep(time.Millisecond)
			}
		})
		time.Sleep(time.Duration(rng.IntN(300)) * time.Millisecond)
		if _, err := s.stop(syscall.SIGKILL); err == nil || !strings.Contains(err.Error(), "killed") {
			t.Errorf("the server ended of its own accord: %v", err)
		}
		running.Wait()
		s = serve(t, nil, "--data", data)
		for _, w := range writers {
			w.settle(t, s)
		}
		whole := s.SQL("SELECT (SELECT sum(n) FROM totals) = (SELECT sum(n) FROM history), (SELECT count() FROM wide)")
		checked := s.SQL("CHECK ALL TABLES SETTINGS check_query_single_value_result = 1")
		if wrong := sqltest.Disagreement(s.SQL); wrong != "" || whole != "1\t600000" || checked != "1" {
			t.Fatalf("after kill %d: %s; views and rows %s; checked %s", round+1, wrong, whole, checked)
		}
	}
	t.Logf("%d kills among %d writes", *kills, writers[0].step+writers[1].step+writers[2].step)
}
