package main

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"

	"searchd/api/apitest"
)

// terminal is a command in a pseudo-terminal, seen through a terminal emulator.
type terminal struct {
	t    *testing.T
	cmd  *exec.Cmd
	keys *os.File

	mu     sync.Mutex
	screen *vt.Emulator
	raw    strings.Builder
}

func inTerminal(t *testing.T, history string, args ...string) *terminal {
	const columns, lines = 140, 24
	cmd := command(t, []string{"TERM=xterm-256color", "NO_COLOR=", "INPUTRC=/dev/null", "SEARCHD_HISTORY=" + cmp.Or(history, filepath.Join(t.TempDir(), "history"))}, append([]string{"sql"}, args...)...)
	keys, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: columns, Rows: lines})
	if err != nil {
		t.Fatal(err)
	}
	term := &terminal{t: t, cmd: cmd, keys: keys, screen: vt.NewEmulator(columns, lines)}
	go io.Copy(keys, term.screen) //nolint:errcheck // the emulator's replies, until the test ends
	go io.Copy(term, keys)        //nolint:errcheck // likewise
	t.Cleanup(func() {
		_ = cmd.Wait()
		keys.Close()
	})
	return term
}

func (term *terminal) Write(p []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	term.raw.Write(p)
	return term.screen.Write(p)
}

func (term *terminal) shown() (screen, raw string) {
	term.mu.Lock()
	defer term.mu.Unlock()
	return strings.TrimSpace(term.screen.String()), term.raw.String()
}

// press types keys, and waits until the screen matches a pattern.
func (term *terminal) press(keys, pattern string) {
	term.t.Helper()
	_, _ = term.keys.WriteString(keys)
	wanted := regexp.MustCompile("(?s)" + pattern)
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		if screen, _ := term.shown(); wanted.MatchString(screen) {
			return
		} else if time.Now().After(deadline) {
			term.t.Fatalf("after %q, no %s in:\n%s", keys, pattern, screen)
		}
	}
}

// enter types keys, and waits for a pattern and then the next prompt.
func (term *terminal) enter(keys, pattern string) {
	term.t.Helper()
	term.press(keys, pattern+`.*\nsearchd>$`)
}

func (term *terminal) leave() {
	term.t.Helper()
	_, _ = term.keys.WriteString("\x04")
	if err := term.cmd.Wait(); err != nil {
		term.t.Error(err)
	}
}

const up, left, interrupt = "\x1b[A", "\x1b[D", "\x03"

func TestPromptEditing(t *testing.T) {
	history := filepath.Join(t.TempDir(), "history")
	term := inTerminal(t, history, "--data", t.TempDir())
	term.enter("", "Ctrl-C cancels")
	term.enter("CREATE TABLE harbours (tonnage UInt32) ORDER BY ();\r", `Ok\. Elapsed`)
	term.press("INSERT INTO harb\t", "INTO harbours$")
	term.enter(" VALUES (1234567);\r", "1 row written")

	term.press("SELECT max(tonn\t", `max\(tonnage$`)
	term.press(") AS a, ';\r", "';")
	term.press("' AS b\rFROM harbours", "FROM harbours$")
	term.press(up+"\x05, 'é語'"+left+left+"本x", `AS b, 'é本x語'`)
	term.enter("\x1b[B\x05;\r", `1234567 │ ; *↴│ é本x語 +│.*1 row in set\. Elapsed: [\d.]+ sec\. Processed 1 row`)

	term.press("SELECT 'abandoned'", "abandoned'$")
	term.enter(interrupt, "abandoned")
	term.enter("\x1b[200~SELECT 7654321 AS pasted;\n\tSELECT 2 AS next\\G\x1b[201~\r", `┌──pasted─┐.*Row 1:.*next: 2`)
	term.enter("SELECT * FROM absent, s3('a', 'key', 'SECRET');\r", "Error: .*absent")
	term.leave()
	_, raw := term.shown()
	for _, styled := range []string{"\x1b[1mSELECT\x1b[0m", "\x1b[32m\x1b[4m7\x1b[24m65\x1b[4m4\x1b[24m321", "│ \x1b[4m1\x1b[24m23\x1b[4m4\x1b[24m567 │"} {
		if !strings.Contains(raw, styled) {
			t.Errorf("the terminal never got %q", styled)
		}
	}

	term = inTerminal(t, history, "--data", t.TempDir())
	term.enter("", "")
	term.press(up, `'\[HIDDEN\]'\);$`)
	term.enter(interrupt, "HIDDEN")
	term.press("\x12CREATE", "CREATE TABLE harbours")
	if saved, err := os.ReadFile(history); err != nil || strings.Contains(string(saved), "SECRET") {
		t.Errorf("the history holds %s (%v)", saved, err)
	}
}

func TestPromptOnTheLastRow(t *testing.T) {
	term := inTerminal(t, "", "--data", t.TempDir())
	term.enter("", "")
	term.enter("SELECT * FROM numbers(30);\r", "30 rows in set")
	// The text reaches the right edge exactly, and then passes it.
	typed := "SELECT '" + strings.Repeat("x", 123)
	term.press(typed, `30 rows in set[^\n]*\n *\nsearchd> `+typed+"$")
	term.press("yz',\r2,\r3", `30 rows in set[^\n]*\n *\nsearchd> `+typed+`\nyz', *\n\W+2, *\n\W+3$`)
	term.press(" AS toStartOfM\t", `searchd> `+typed+`\nyz', *\n\W+2, *\n\W+3 AS toStartOfM.*toStartOfMonth`)
}

func TestPromptProgressAndCancel(t *testing.T) {
	for _, target := range [][]string{{"--url", apitest.Start(t).URL}, {"--data", t.TempDir()}} {
		term := inTerminal(t, "", target...)
		term.enter("", "")
		term.enter("SET param_kept = 'still here';\r", "Ok")
		term.press("SELECT sum(sipHash64(number)) FROM numbers(1000000000000);\r", `░ +0%  [\d,]+ rows, .*rows/s`)
		term.enter(interrupt, "Error: cancelled")
		term.enter("SELECT {kept:String}, (SELECT count() FROM system.processes);\r", `│ still here +│ +1 │`)
		term.leave()
	}
}

func TestStoredEscapesShowAsText(t *testing.T) {
	s := apitest.Start(t)
	s.SQL("CREATE TABLE t ORDER BY () AS SELECT '\\e]0;title\\a\\e[2J\u009b\\r\\x9b' AS `\\e[8mname`")
	term := inTerminal(t, "", "--url", s.URL)
	term.enter("", "")
	const shown = `␛\]0;title␇␛\[2J`
	term.enter("SELECT * FROM t;\r", `␛\[8mname.*`+shown)
	term.enter("SELECT * FROM t FORMAT TSVRaw;\r", `TSVRaw;.*`+shown)
	term.enter("SELECT CAST(* AS Int8) FROM t;\r", "Error: ")
	term.press("SELECT * FROM t FORMAT RowBinary;\r", `RowBinary is binary.*INTO OUTFILE.*\[y/N\]$`)
	term.enter("\r", `\[y/N\] *\n1 row in set`)
	term.press("SELECT * FROM t FORMAT Native;\r", `Native is binary.*\[y/N\]$`)
	term.enter("y", `Native is binary.*`+shown)
	term.leave()
	if _, raw := term.shown(); regexp.MustCompile("\x1b]0;|\x1b\\[2J|\x1b\\[8m|\u009b").MatchString(raw) {
		t.Errorf("stored text reached the terminal in %q", raw)
	}
}
