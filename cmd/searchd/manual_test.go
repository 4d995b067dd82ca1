package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"searchd/demo"
	"searchd/sql/parser"
)

var (
	fenced        = regexp.MustCompile("(?ms)^ *```(sql|sh)( external)?\n(.*?)^ *```")
	manualAddress = regexp.MustCompile(`(http://)?(localhost|127\.0\.0\.1):8123`)
	otherAddress  = regexp.MustCompile(`(?i)\w://|\b(remote|mysql|postgresql|arrowflight)\w*\(`)
	sessionChange = regexp.MustCompile(`(?m)^(SET|USE) [^;]*;`)
	parameter     = regexp.MustCompile(`\{(\w+):([^}]+)\}`)
)

// TestManual runs the sql and sh blocks of each page in order, on a server with the demo. A block marked
// external needs an outside service or changes the machine, and is only parsed.
func TestManual(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	seed := t.TempDir()
	if _, err := serve(t, nil, "--demo", "--data", seed).stop(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	for _, path := range append(pages, "../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if blocks := fenced.FindAllStringSubmatch(string(text), -1); blocks != nil {
			t.Run(filepath.Base(path), func(t *testing.T) {
				t.Parallel()
				r := newReader(t, seed)
				for _, block := range blocks {
					if err := r.try(block[1], block[3], block[2] != ""); err != nil {
						t.Errorf("%v\n%s\n%.2000s", err, block[3], &r.complaints)
					}
					r.complaints.Reset()
				}
			})
		}
	}
}

// reader is someone who tries the examples of one page.
type reader struct {
	t          *testing.T
	url        string
	shell      *interp.Runner
	session    string // the page's SET and USE statements so far
	complaints bytes.Buffer
}

func newReader(t *testing.T, seed string) *reader {
	data, folder := t.TempDir(), t.TempDir()
	if err := os.CopyFS(data, os.DirFS(seed)); err != nil {
		t.Fatal(err)
	}
	// It stands for the reader's own vectors.
	if err := os.WriteFile(filepath.Join(folder, "vectors.parquet"), demo.Parquet, 0o600); err != nil {
		t.Fatal(err)
	}
	r := &reader{t: t, url: serve(t, []string{"SEARCHD_LOG_LEVEL=warn"}, "--data", data).URL}
	var err error
	r.shell, err = interp.New(interp.Dir(folder), interp.Params("-e", "-o", "pipefail"), interp.StdIO(nil, nil, &r.complaints),
		interp.Env(expand.ListEnviron("PATH="+os.Getenv("PATH"), "SEARCHD_URL="+r.url)), interp.ExecHandlers(r.commands))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *reader) try(language, code string, external bool) error {
	if external && language == "sql" {
		return parseStatements(code)
	}
	if !external && otherAddress.MatchString(manualAddress.ReplaceAllString(code, "")) {
		return fmt.Errorf("an example that reaches another server must be marked ```%s external", language)
	}
	if code = manualAddress.ReplaceAllString(code, r.url); language == "sql" {
		script := r.session + code
		r.session += strings.Join(sessionChange.FindAllString(code, -1), "")
		code = "searchd sql" + sampleParameters(script) + " <<'END_OF_SQL'\n" + script + "END_OF_SQL\n"
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(code), "")
	if err != nil || external {
		return err
	}
	return r.shell.Run(r.t.Context(), script)
}

func parseStatements(script string) error {
	start, empty := 0, true
	for t := range parser.Tokens(script + "\n;") {
		if !t.Is(";") {
			empty = false
			continue
		}
		if _, err := parser.Parse(script[min(start, len(script)):min(t.Start, len(script))]); err != nil && !empty {
			return err
		}
		start, empty = t.End, true
	}
	return nil
}

// sampleParameters returns flags for the parameters that a script leaves to the reader: a text, or a vector like the demo's.
func sampleParameters(script string) (flags string) {
	for _, match := range parameter.FindAllStringSubmatch(script, -1) {
		switch name, kind := match[1], match[2]; {
		case strings.Contains(script, "param_"+name):
		case kind == "String":
			flags += " --param " + name + "=bird"
		case kind == "Array(Float32)":
			flags += " --param '" + name + "=[1" + strings.Repeat(",0", 383) + "]'"
		}
	}
	return flags
}

// commands supplies searchd and curl, so that the test needs only Go.
func (r *reader) commands(next interp.ExecHandlerFunc) interp.ExecHandlerFunc {
	return func(ctx context.Context, args []string) error {
		switch line := strings.Join(args, " "); {
		case strings.HasPrefix(line, "go run ./cmd/searchd "):
			return r.searchd(interp.HandlerCtx(ctx), args[3:])
		case line == "go test ./...": // which is running
			return nil
		case args[0] == "searchd":
			return r.searchd(interp.HandlerCtx(ctx), args[1:])
		case args[0] == "curl":
			return curl(interp.HandlerCtx(ctx), r.url, args[1:])
		}
		return next(ctx, args)
	}
}

// searchd runs a command. A server is put on a free port, and stopped once it has started.
func (r *reader) searchd(shell interp.HandlerContext, args []string) error {
	var env []string
	for name, variable := range shell.Env.Each {
		if variable.Exported {
			env = append(env, name+"="+variable.String())
		}
	}
	cmd := command(r.t, env, args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = shell.Dir, shell.Stdin, shell.Stderr
	if args[0] != "serve" {
		cmd.Stdout = shell.Stdout
		return cmd.Run()
	}
	cmd.Args = append(cmd.Args, "--listen", "127.0.0.1:0")
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	if bufio.NewScanner(output).Scan() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
	}
	return cmd.Wait()
}
