package console

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"searchd/loaders"
)

const (
	clearLine                = "\r\x1b[K"
	underline, endUnderline  = "\x1b[4m", "\x1b[24m"
	bold, dim, red, endStyle = "\x1b[1m", "\x1b[2m", "\x1b[31m", "\x1b[0m"
	green, yellow, cyan      = "\x1b[32m", "\x1b[33m", "\x1b[36m"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// underlineGroups marks the thousands, millions and so on of the digits that a number begins with.
func underlineGroups(number string) string {
	digits := len(number) - len(strings.TrimLeft(number, "0123456789"))
	if digits <= 4 {
		return number
	}
	var marked strings.Builder
	for i := range digits {
		if after := digits - 1 - i; after > 0 && after%3 == 0 {
			marked.WriteString(underline + number[i:i+1] + endUnderline)
		} else {
			marked.WriteByte(number[i])
		}
	}
	return marked.String() + number[digits:]
}

// longNumber matches a number that ends a cell of a table.
var longNumber = regexp.MustCompile(`(?m) -?\d{5,}(\.\d+)?( +│| *$)`)

// show writes a result to the terminal.
func (c *Console) show(a *answer) error {
	if a.isBinary() && !c.confirm("The format "+a.format()+" is binary, and is better written INTO OUTFILE or redirected. Show it anyway?") {
		return a.copyTo(io.Discard)
	}
	if format := a.format(); c.styled && (strings.HasPrefix(format, "Pretty") && !strings.Contains(format, "JSON") || format == "Vertical") {
		var table strings.Builder // these formats show few rows
		err := a.copyTo(&table)
		fmt.Print(longNumber.ReplaceAllStringFunc(strings.Map(loaders.Visible, table.String()), func(cell string) string {
			number := strings.TrimLeft(cell, " -")
			return cell[:len(cell)-len(number)] + underlineGroups(number)
		}))
		return err
	}
	w := transform.NewWriter(os.Stdout, runes.Map(loaders.Visible))
	defer w.Close()
	return a.copyTo(w)
}

// confirm asks on the controlling terminal, since the standard input may be a script. Any key but y is no.
func (*Console) confirm(question string) bool {
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return false
	}
	defer tty.Close()
	state, err := term.MakeRaw(int(tty.Fd()))
	if err != nil {
		return false
	}
	defer term.Restore(int(tty.Fd()), state) //nolint:errcheck // fails only if the terminal is gone
	fmt.Fprint(tty, strings.Map(loaders.Visible, question), " [y/N] ")
	defer fmt.Fprint(tty, "\r\n")
	var key [1]byte
	_, err = tty.Read(key[:])
	return err == nil && unicode.ToLower(rune(key[0])) == 'y'
}

func (c *Console) style(code, text string) string {
	if !c.styled {
		return text
	}
	return code + text + endStyle
}

func rows(n int64) string {
	if n == 1 {
		return "1 row"
	}
	return humanize.Comma(n) + " rows"
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

func (n counts) processed() string {
	perSecond := func(count int64) int64 { return int64(float64(count) / max(n.Elapsed, 1).Seconds()) }
	return fmt.Sprintf("%s, %s (%s/s, %s/s)", rows(n.ReadRows), size(n.ReadBytes), rows(perSecond(n.ReadRows)), size(perSecond(n.ReadBytes)))
}

func footer(a *answer, elapsed time.Duration) string {
	n, text := a.summary(), "Ok."
	if a.format() != "" {
		text = rows(n.ResultRows) + " in set."
	} else if n.WrittenRows > 0 {
		text = rows(n.WrittenRows) + " written."
	}
	text += fmt.Sprintf(" Elapsed: %.3f sec.", elapsed.Seconds())
	if n.ReadRows > 0 {
		text += " Processed " + n.processed() + "."
	}
	if n.Memory > 0 {
		text += " Peak memory: " + size(n.Memory) + "."
	}
	return text
}

// progressLine is the last line of the terminal while a statement runs.
type progressLine struct {
	mu       sync.Mutex // progress arrives on a goroutine of the HTTP client's, even after a cancellation
	ended    bool
	drawn    time.Time
	received int64
}

func (p *progressLine) report(n counts) {
	const barWidth = 20
	text := n.processed()
	if n.TotalRows > 0 {
		share := min(float64(n.ReadRows)/float64(n.TotalRows), 1)
		done := int(share * barWidth)
		text = fmt.Sprintf("%s%s %3.0f%%  %s", strings.Repeat("█", done), strings.Repeat("░", barWidth-done), 100*share, text)
	}
	p.draw(text)
}

// Write counts the bytes of a result that goes elsewhere than the terminal.
func (p *progressLine) Write(data []byte) (int, error) {
	p.received += int64(len(data))
	p.draw("Received " + size(p.received))
	return len(data), nil
}

func (p *progressLine) draw(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && !p.ended && time.Since(p.drawn) > 50*time.Millisecond {
		p.drawn = time.Now()
		fmt.Fprintf(os.Stderr, "%s%.*s", clearLine, max(width-1, 0), text)
	}
}

func (p *progressLine) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.ended && !p.drawn.IsZero() {
		fmt.Fprint(os.Stderr, clearLine)
	}
	p.ended = true
}
