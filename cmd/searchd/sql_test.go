package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"searchd/api/apitest"
)

// piped runs searchd sql on an input, and returns its output and its complaints.
func piped(t *testing.T, input string, args ...string) (output, failure string) {
	t.Helper()
	var complaints strings.Builder
	cmd := command(t, nil, append([]string{"sql"}, args...)...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaints
	printed, err := cmd.Output()
	if (err != nil) != (complaints.Len() > 0) {
		t.Errorf("%q ended in %v, and said %q", args, err, complaints.String())
	}
	return string(printed), complaints.String()
}

func TestScripts(t *testing.T) {
	for _, target := range [][]string{{"--url", apitest.Start(t).URL}, {"--data", t.TempDir()}} {
		for _, c := range []struct{ input, query, output, failure string }{
			{input: "CREATE DATABASE d; USE d;; -- a ; comment\nCREATE TABLE t (s String) ORDER BY s; INSERT INTO t VALUES ('a;b');SELECT * FROM t", output: "a;b\n"},
			{input: "it's\nb;\n", query: "INSERT INTO d.t FORMAT TSV;"},
			{input: "SELECT 1; INSERT INTO d.t FORMAT TSV\n;\nc';\n", output: "1\n"},
			{input: "unread", query: "INSERT INTO d.t VALUES ('\\e'); SELECT * FROM d.t ORDER BY s FORMAT TSVRaw", output: "\x1b\n;\na;b\nb;\nc';\nit's\n"},
			{input: "INSERT INTO d.t FORMAT CSV", failure: "has no rows"},
			{input: "CREATE TEMPORARY TABLE f (format Int8, values Int8); INSERT INTO f (format, values) VALUES (1, 2); SELECT * FROM f", output: "1\t2\n"},
			{query: "SELECT {p:String}", output: "a=b;c\n"},
			{query: "SELECT 1; SELECT absent; SELECT 3", output: "1\n", failure: "statement 2: unknown"},
			{query: "SELECT 'open", failure: "the quote is not closed"},
			{input: "-- nothing"},
		} {
			output, failure := piped(t, c.input, append(target, "--param", "p=a=b;c", "-q", c.query)...)
			if output != c.output || !strings.Contains(strings.ToLower(failure), c.failure) || (failure == "") != (c.failure == "") {
				t.Errorf("%q with %q printed %q and %q", c.query, c.input, output, failure)
			}
		}
	}
	expect(t, false, "cannot be used together", "sql", "--data", t.TempDir(), "--url", apitest.Start(t).URL)
}

const failsLate = "SELECT intDiv(number, 900000 - number) + 100000 FROM numbers(1000000)"

func TestLateFailureStaysOutOfTheData(t *testing.T) {
	output, failure := piped(t, failsLate+" SETTINGS max_threads = 1", "--data", t.TempDir())
	if len(output) < 1<<20 || strings.Trim(output, "0123456789\n") != "" || !strings.HasSuffix(failure, "(ILLEGAL_DIVISION)\n") {
		t.Errorf("%d bytes, then %q", len(output), failure)
	}
}

func TestIntoOutfile(t *testing.T) {
	s, folder := apitest.Start(t), t.TempDir()
	for _, c := range []struct{ query, clause, failure, content string }{
		{query: failsLate, failure: "ILLEGAL_DIVISION"},
		{query: "SELECT 1, 'a'", content: "1,\"a\"\n"},
		{query: "SELECT 2", failure: "exists", content: "1,\"a\"\n"},
		{query: "SELECT 2, 3", clause: "APPEND FORMAT TSV", content: "1,\"a\"\n2\t3\n"},
		{query: "SELECT 4", clause: "TRUNCATE", content: "4\n"},
		{query: failsLate, clause: "APPEND", failure: "ILLEGAL_DIVISION", content: "4\n"},
		{query: failsLate, clause: "TRUNCATE", failure: "ILLEGAL_DIVISION", content: "4\n"},
	} {
		path := filepath.Join(folder, "rows.csv")
		_, failure := piped(t, c.query+" INTO OUTFILE '"+path+"' "+c.clause, "--url", s.URL)
		content, _ := os.ReadFile(path)
		files, _ := os.ReadDir(folder)
		if string(content) != c.content || !strings.Contains(failure, c.failure) || len(files) != min(len(content), 1) {
			t.Errorf("%s %s left %.50q among %v: %s", c.query, c.clause, content, files, failure)
		}
	}
	for _, name := range []string{"a.parquet", "a.jsonl.gz", "a.jsonl.zst", "a.jsonl.lz4", "a.jsonl.xz"} {
		path := filepath.Join(folder, name)
		piped(t, "SELECT number AS id FROM numbers(3) INTO OUTFILE '"+path+"'", "--url", s.URL)
		expect(t, true, "3 rows", "load", "--url", s.URL, "back", path)
	}
}
