package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"

	"github.com/reeflective/readline"
	"github.com/reeflective/readline/inputrc"
	"golang.org/x/term"

	"searchd/loaders"
	"searchd/sql/parser"
)

const help = `A statement runs when it ends in ; or, to show its rows vertically, in \G.
Tab completes, Ctrl-R searches the history, Ctrl-C cancels, and Ctrl-D or exit leaves.

`

// commandOf returns the command that a line is, or "" if it is SQL.
func commandOf(line string) string {
	switch word := strings.ToLower(strings.Trim(line, "; \t\n")); word {
	case "exit", "quit", `\q`:
		return "exit"
	case "help", `\?`:
		return "help"
	}
	return ""
}

// isComplete reports whether Enter runs the text, rather than starting a line.
func (c *Console) isComplete(line []rune) bool {
	text := string(line)
	statements, err := split(text, c.Params)
	if err != nil || len(statements) == 0 || commandOf(text) != "" {
		return true
	}
	last := statements[len(statements)-1]
	return last.ended || last.hasRows && strings.HasSuffix(strings.TrimSpace(text), ";")
}

func (c *Console) interact(ctx context.Context) error {
	c.connection.inSession, c.Time = true, true
	if err := c.connection.begin(ctx); err != nil {
		return err
	}
	// From here Ctrl-C ends a statement, and not the program.
	signal.Reset(os.Interrupt)
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	names := &names{connection: &c.connection}
	editor := c.newEditor(ctx, names)
	fmt.Print(help)
	for {
		line, err := c.readLine(ctx, editor)
		switch {
		case errors.Is(err, readline.ErrInterrupt):
		case errors.Is(err, io.EOF) || commandOf(line) == "exit":
			return nil
		case err != nil:
			return err
		case commandOf(line) == "help":
			fmt.Print(help)
		case strings.TrimSpace(line) != "":
			running, stop := signal.NotifyContext(ctx, os.Interrupt)
			if err := c.runScript(running, strings.TrimSuffix(strings.TrimSpace(line), ";"), nil); err != nil {
				fmt.Fprintln(os.Stderr, clearLine+c.style(red, "Error: ")+strings.Map(loaders.Visible, err.Error()))
			}
			stop()
			names.forget()
			fmt.Println()
		}
	}
}

// readLine keeps the session alive while it waits, and gives the terminal back if ctx ends.
func (c *Console) readLine(ctx context.Context, editor *readline.Shell) (string, error) {
	stdin := int(os.Stdin.Fd())
	state, err := term.GetState(stdin)
	if err != nil {
		return "", err
	}
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = editor.Readline()
		done <- err
	}()
	for {
		select {
		case err := <-done:
			return line, err
		case <-ctx.Done():
			return "", errors.Join(context.Cause(ctx), term.Restore(stdin, state))
		case <-time.After(sessionTimeout / 2):
			c.connection.touch(ctx, false)
		}
	}
}

func (c *Console) newEditor(ctx context.Context, names *names) *readline.Shell {
	editor := readline.NewShell(inputrc.WithApp("searchd"))
	for name, value := range map[string]any{
		"enable-bracketed-paste": true, "completion-ignore-case": true, "menu-complete-display-prefix": true,
		"convert-meta": false, "input-meta": true, "output-meta": true, // so that text beyond ASCII can be typed
		"cursor-position-probe": false, // which loses the keys that are typed while it waits
		"comment-begin":         "--",
	} {
		editor.Config.Vars[name] = value
	}
	for keys, bind := range editor.Config.Binds["emacs"] {
		switch bind.Action { // so that the arrows move within a statement first
		case "previous-history":
			editor.Config.Binds["emacs"][keys] = inputrc.Bind{Action: "up-line-or-history"}
		case "next-history":
			editor.Config.Binds["emacs"][keys] = inputrc.Bind{Action: "down-line-or-history"}
		}
	}
	// The editor's own command moves on by a character's width, and so skips what follows a wide one.
	insert := editor.Keymap.Commands()["self-insert"]
	editor.Keymap.Register(map[string]func(){"self-insert": func() {
		following := editor.Line().Len() - editor.Cursor().Pos()
		insert()
		editor.Cursor().Set(editor.Line().Len() - following)
	}})
	editor.Prompt.Primary(func() string { return c.style(bold, "searchd> ") })
	editor.AcceptMultiline = c.isComplete
	editor.PasteTransformer = func(text string) string { return strings.Map(loaders.Visible, text) }
	editor.Completer = func(line []rune, cursor int) readline.Completions { return names.complete(ctx, string(line[:cursor])) }
	editor.SyntaxHighlighter = func(line []rune) string {
		// Without the probe the editor needs free rows below the text. Stepping down and up scrolls them in.
		const makeRoom = "\x1bD\x1bD\x1bM\x1bM"
		if !c.styled {
			return string(line) + makeRoom
		}
		return highlight(string(line)) + makeRoom
	}
	if c.History != "" {
		editor.History.Add("history", openHistory(c.History))
	}
	return editor
}

// history recalls lines as they were typed, and saves them without their secrets.
type history struct {
	readline.History
	file readline.History
}

func openHistory(path string) history {
	file, _ := readline.NewHistoryFromFile(path) // there is none at first, and a failure to write is shown
	h := history{readline.NewInMemoryHistory(), file}
	for i := range file.Len() {
		line, _ := file.GetLine(i)
		_, _ = h.History.Write(line)
	}
	return h
}

func (h history) Write(line string) (int, error) {
	const longestSaved = 10_000 // the file is not read past an entry of 64 KiB, once escaped
	n, err := h.History.Write(line)
	if len(line) <= longestSaved && err == nil {
		_, err = h.file.Write(parser.MaskSecrets(line))
	}
	return n, err
}

func highlight(text string) string {
	var out strings.Builder
	tokens := append(slices.Collect(parser.Tokens(text)), parser.Token{Start: len(text), End: len(text)})
	done := 0
	for i, t := range tokens {
		if between := text[done:t.Start]; strings.TrimSpace(between) != "" {
			out.WriteString(dim + between + endStyle)
		} else {
			out.WriteString(between)
		}
		switch piece := text[t.Start:t.End]; {
		case piece == "":
		case t.Kind == parser.Number:
			out.WriteString(green + underlineGroups(piece) + endStyle)
		case t.Kind == parser.String || t.Kind == parser.Invalid:
			out.WriteString(cyan + piece + endStyle)
		case t.Kind == parser.Word && slices.Contains(keywords, strings.ToUpper(piece)):
			out.WriteString(bold + piece + endStyle)
		case t.Kind == parser.Word && tokens[i+1].Is("("):
			out.WriteString(yellow + piece + endStyle)
		default:
			out.WriteString(piece)
		}
		done = t.End
	}
	return out.String()
}
