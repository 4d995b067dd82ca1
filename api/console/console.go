// Package console is the terminal client: it runs SQL from a prompt or a script, on the process's standard streams.
//
// It always speaks ClickHouse's HTTP protocol, to a server or to an engine in the same process.
package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"searchd/loaders"
)

// Options says how to run statements and show their results. All but Database are optional.
type Options struct {
	Database string
	Params   map[string]string
	Format   string // by default, a table on a terminal and TabSeparated elsewhere
	Time     bool   // print the footer after a script's statements too
	History  string // the file that keeps what is typed
}

// Console is a client of one server.
type Console struct {
	Options
	connection connection
	styled     bool
}

// Run runs a script. If that is empty it reads one from the standard input, or prompts if that is a terminal.
func Run(ctx context.Context, server Server, o Options, script string) error {
	c := &Console{
		Options: o, connection: connection{Server: server, database: o.Database, params: o.Params},
		styled: isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "",
	}
	defer c.connection.touch(ctx, true)
	var err error
	switch {
	case script != "" && !isTerminal(os.Stdin):
		err = c.runScript(ctx, script, os.Stdin)
	case script != "":
		err = c.runScript(ctx, script, nil)
	case isTerminal(os.Stdin):
		err = c.interact(ctx)
	default:
		var piped []byte
		if piped, err = io.ReadAll(os.Stdin); err == nil {
			err = c.runScript(ctx, string(piped), nil)
		}
	}
	if err != nil {
		return errors.New(strings.Map(loaders.Visible, err.Error())) // it may quote stored text
	}
	return nil
}

// runScript stops at the first failure. data, if not nil, is for the first INSERT that has no rows of its own.
func (c *Console) runScript(ctx context.Context, script string, data io.Reader) error {
	statements, err := split(script, c.Params)
	if err != nil {
		return err
	}
	c.connection.inSession = c.connection.inSession || len(statements) > 1
	for i, s := range statements {
		if s.wantsData {
			s.data, data = data, nil
		}
		switch err := c.run(ctx, s); {
		case err != nil && ctx.Err() != nil:
			return errors.New("cancelled")
		case err != nil && len(statements) > 1:
			return fmt.Errorf("statement %d: %w", i+1, err)
		case err != nil:
			return err
		}
	}
	return nil
}

func (c *Console) run(ctx context.Context, s statement) error {
	if s.wantsData && s.data == nil {
		return errors.New("the INSERT has no rows: write them after it, or give it with --query and pipe them in")
	}
	if s.outfile != nil {
		format, _ := loaders.FormatOfPath(s.outfile.path) // empty if the name does not tell
		return s.outfile.fill(func(file io.Writer) error { return c.execute(ctx, s, cmp.Or(format, c.Format, "TabSeparated"), file) })
	}
	switch {
	case s.vertical:
		return c.execute(ctx, s, "Vertical", os.Stdout)
	case isTerminal(os.Stdout):
		return c.execute(ctx, s, cmp.Or(c.Format, "PrettyCompact"), os.Stdout)
	}
	return c.execute(ctx, s, cmp.Or(c.Format, "TabSeparated"), os.Stdout)
}

func (c *Console) execute(ctx context.Context, s statement, format string, out io.Writer) error {
	started := time.Now()
	// The other end of a pipe may be writing to the same terminal.
	var line progressLine
	var report func(counts)
	if isTerminal(os.Stderr) && !isPipe(out) {
		report = line.report
	}
	defer line.end()
	a, err := c.connection.send(ctx, s, format, report)
	if err != nil {
		return err
	}
	defer a.close()
	switch {
	case out == os.Stdout && isTerminal(os.Stdout):
		line.end()
		err = c.show(a)
	case report != nil:
		err = a.copyTo(io.MultiWriter(out, &line))
	default:
		err = a.copyTo(out)
	}
	if line.end(); err == nil && c.Time {
		fmt.Fprintln(os.Stderr, c.style(dim, footer(a, time.Since(started))))
	}
	return err
}

func isPipe(w io.Writer) bool {
	info, err := os.Stdout.Stat()
	return w == os.Stdout && err == nil && info.Mode()&os.ModeNamedPipe != 0
}
