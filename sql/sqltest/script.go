// Package sqltest runs scripts of SQL statements and their answers.
//
// A script is plain SQL. A statement ends at a line that ends in ';', and its answer follows:
//
//	--> one line of output, TabSeparated unless the statement names a format
//	--! ERROR_NAME   the statement must be refused
//	--~ 1e-4         from here on, numbers with a fraction may differ by this much
//
// A script expects a session of its own, in an empty database named test.
package sqltest

import (
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Case is one statement and what it must answer.
type Case struct {
	File      string
	Line      int
	SQL       string
	Want      []string
	WantError string
	Tolerance float64
}

// Answer is what a statement printed, or the name and text of its error.
type Answer struct {
	Output       string
	ErrorName    string
	ErrorMessage string
}

// Walk runs each .sql file under dir as a subtest. It calls connect once per file for a new
// session on an empty server, and sends the file's statements through the function returned.
func Walk(t *testing.T, dir string, connect func(t *testing.T) func(sql string) Answer) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err == nil && filepath.Ext(path) == ".sql" {
			t.Run(strings.TrimPrefix(path, dir+"/"), func(t *testing.T) { runScript(t, path, connect(t)) })
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func runScript(t *testing.T, path string, ask func(sql string) Answer) {
	setUp := []Case{{SQL: "CREATE DATABASE test"}, {SQL: "USE test"}}
	for _, c := range append(setUp, read(t, path)...) {
		if got := ask(c.SQL); !c.Accepts(got) {
			t.Errorf("%s:%d: %s\nwant %s%s\n got %s%s %s", c.File, c.Line, c.SQL,
				strings.Join(c.Want, "\n     "), c.WantError,
				strings.Join(lines(got.Output), "\n     "), got.ErrorName, got.ErrorMessage)
		}
	}
}

func read(t *testing.T, path string) (cases []Case) {
	script, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var pending []string
	var tolerance float64
	for i, line := range lines(string(script)) {
		marker, rest := line[:min(3, len(line))], line[min(4, len(line)):]
		switch {
		case (marker == "-->" || marker == "--!") && len(cases) == 0:
			t.Fatalf("%s:%d: an answer comes before any statement", path, i+1)
		case marker == "-->":
			cases[len(cases)-1].Want = append(cases[len(cases)-1].Want, rest)
		case marker == "--!":
			cases[len(cases)-1].WantError = rest
		case marker == "--~":
			if tolerance, err = strconv.ParseFloat(rest, 64); err != nil {
				t.Fatalf("%s:%d: %v", path, i+1, err)
			}
		case strings.HasPrefix(line, "--"):
		case strings.HasSuffix(line, ";"):
			sql := strings.TrimSpace(strings.Join(append(pending, line[:len(line)-1]), "\n"))
			cases, pending = append(cases, Case{File: path, Line: i + 1, SQL: sql, Tolerance: tolerance}), nil
		default:
			pending = append(pending, line)
		}
	}
	return cases
}

func lines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// exactErrors must match by name, because clients branch on them or because they are never a
// deliberate refusal. Any other refusal may stand for any other.
var exactErrors = []string{
	"SYNTAX_ERROR", "UNKNOWN_FUNCTION", "UNKNOWN_TABLE", "UNKNOWN_DATABASE", "UNKNOWN_IDENTIFIER", "UNKNOWN_SETTING",
	"UNKNOWN_TYPE", "TABLE_ALREADY_EXISTS", "NOT_IMPLEMENTED", "LOGICAL_ERROR",
}

// Accepts reports whether got is a right answer.
func (c Case) Accepts(got Answer) bool {
	switch {
	case c.WantError == "" || got.ErrorName == "":
		return c.WantError == got.ErrorName && slices.EqualFunc(c.Want, lines(got.Output), c.sameLine)
	case c.WantError == "NOT_IMPLEMENTED": // ClickHouse also says this of what is simply wrong
		return !slices.Contains([]string{"SYNTAX_ERROR", "UNKNOWN_FUNCTION", "LOGICAL_ERROR"}, got.ErrorName)
	}
	return c.WantError == got.ErrorName || !slices.Contains(exactErrors, c.WantError) && !slices.Contains(exactErrors, got.ErrorName)
}

var number = regexp.MustCompile(`-?\d+(\.\d+)?(e[-+]?\d+)?`)

func (c Case) sameLine(want, got string) bool {
	return want == got || c.Tolerance > 0 && slices.Equal(number.Split(want, -1), number.Split(got, -1)) &&
		slices.EqualFunc(number.FindAllString(want, -1), number.FindAllString(got, -1), c.sameNumber)
}

func (c Case) sameNumber(want, got string) bool {
	if !strings.ContainsAny(want+got, ".e") {
		return want == got
	}
	a, _ := strconv.ParseFloat(want, 64)
	b, _ := strconv.ParseFloat(got, 64)
	return math.Abs(a-b) <= c.Tolerance*max(1, math.Abs(a), math.Abs(b))
}
