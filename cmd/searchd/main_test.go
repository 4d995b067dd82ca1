package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"searchd/api/apitest"
)

const asCommand = "RUN_AS_SEARCHD"

// TestMain lets the tests run this binary as the command itself.
func TestMain(m *testing.M) {
	if os.Getenv(asCommand) == "" {
		os.Exit(m.Run())
	}
	main()
}

func command(t *testing.T, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SEARCHD_") })
	cmd.Env, cmd.Dir = slices.Concat(inherited, env, []string{asCommand + "=1"}), t.TempDir()
	return cmd
}

// expect runs a command to its end, and checks how it ends and what it prints.
func expect(t *testing.T, succeeds bool, prints string, args ...string) {
	t.Helper()
	if output, err := command(t, nil, args...).CombinedOutput(); (err == nil) != succeeds || !strings.Contains(string(output), prints) {
		t.Errorf("%q: %v, %s\nwant %s", args, err, output, prints)
	}
}

type process struct {
	apitest.Server
	cmd    *exec.Cmd
	output *bufio.Reader
	log    string // the path of its standard error
}

func serve(t *testing.T, env []string, args ...string) process {
	t.Helper()
	cmd := command(t, env, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd.Stderr = log
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test's context has killed it
	output := bufio.NewReader(stdout)
	line, err := output.ReadString('\n')
	if err != nil {
		logged, _ := os.ReadFile(log.Name())
		t.Fatalf("the server did not start: %v: %s", err, logged)
	}
	return process{apitest.Server{T: t, URL: strings.TrimSpace(line[strings.LastIndex(line, " "):])}, cmd, output, log.Name()}
}

// stop signals the server, and returns the rest of its output and how it ended.
func (p process) stop(signal syscall.Signal) (string, error) {
	if err := p.cmd.Process.Signal(signal); err != nil {
		return "", err
	}
	rest, _ := io.ReadAll(p.output)
	return string(rest), p.cmd.Wait()
}

func write(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFlagsVariablesAndFile(t *testing.T) {
	expect(t, true, "searchd ", "--version")
	expect(t, false, "needs a password", "serve", "--listen", "0.0.0.0:0")
	expect(t, false, "pasword", "serve", "--config", write(t, "c.yaml", "pasword: x"))

	data := t.TempDir()
	config := write(t, "c.yaml", "listen: nonsense\npassword: old\ndata: "+data+"\nusers: [{name: ann, password: look, read_only: true}]")
	s := serve(t, []string{"SEARCHD_PASSWORD=new", "SEARCHD_CONFIG=" + config, "SEARCHD_MAX_BODY_SIZE=100"})
	s.Expect(403, "", "POST /?password=old", "SELECT 1")
	s.Expect(200, "1", "POST /?password=new", "SELECT 1")
	s.Expect(413, "", "POST /?password=new", "SELECT 1"+strings.Repeat(" ", 100))
	s.Expect(500, "READONLY", "POST /?user=ann&password=look", "CREATE DATABASE d")
	expect(t, false, data, "serve", "--listen", "127.0.0.1:0", "--data", data)
}

func TestDemoRequestsAgree(t *testing.T) {
	data := t.TempDir()
	printed, err := serve(t, nil, "--data", data, "--demo").stop(syscall.SIGTERM)
	requests := regexp.MustCompile(`curl http://[^/ ]+/?(\S*) -d '(.*)'`).FindAllStringSubmatch(printed, -1)
	if err != nil || len(requests) != 4 {
		t.Fatalf("%v after printing %s", err, printed)
	}
	s := serve(t, nil, "--data", data, "--demo")
	var throughREST, throughSQL []string
	for _, id := range regexp.MustCompile(`"id":(\d+)`).FindAllStringSubmatch(s.Must("POST /"+requests[0][1], requests[0][2]), -1) {
		throughREST = append(throughREST, id[1])
	}
	for row := range strings.Lines(s.SQL(requests[1][2])) {
		throughSQL = append(throughSQL, strings.Fields(row)[0])
	}
	if len(throughREST) != 10 || !slices.Equal(throughREST, throughSQL) {
		t.Errorf("REST found %v, and SQL %v", throughREST, throughSQL)
	}
	s.Expect(200, "<em>", "POST /"+requests[2][1], requests[2][2])
	s.Expect(200, ` and text"`, "POST /"+requests[3][1], requests[3][2])
}

func TestRecall(t *testing.T) {
	s := apitest.Start(t)
	s.SQL("CREATE TABLE t (id UInt64, v Array(Float32)) ORDER BY id")
	s.SQL("INSERT INTO t SELECT number, [sin(number), cos(number * 3)] FROM numbers(200)")
	queries := filepath.Join(t.TempDir(), "queries.jsonl")
	if err := os.WriteFile(queries, []byte(`{"v": [1, 0.5]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	expect(t, true, "As it is, on 50 documents", "recall", "t", "--url", s.URL, "-k", "3", "--queries", queries, "--filter", `{"id": {"lt": 50}}`)
	expect(t, false, "not JSON", "recall", "t", "--url", s.URL, "--filter", "id < 50")
}

func TestLoad(t *testing.T) {
	s := apitest.Start(t)
	load := func(succeeds bool, prints string, args ...string) {
		t.Helper()
		expect(t, succeeds, prints, append([]string{"load", "--url", s.URL}, args...)...)
	}
	keyed := write(t, "a.jsonl", `{"id": 5, "body": "one two three four five", "lang": "en", "v": [0.5, 1]}`+"\n"+`{"id": 6, "v": [1, 0.5]}`)
	load(true, "a.jsonl: 2 rows\n", "c", keyed, "--metric", "l2")
	s.Expect(200, `"body":{"type":"text"},"lang":{"type":"keyword"},"v":{"type":"vector","dimensions":2,"metric":"l2"`, "GET /v1/collections/c", "")

	keyless := write(t, "b.fvecs", "\x02\x00\x00\x00\x00\x00\x80\x3f\x00\x00\x00\x40")
	load(true, "numbered from 8", "c", keyless, keyless)
	load(true, "numbered from 9", "c", write(t, "c.csv", "lang,v\nfr,\"[3,4]\"\n"))
	apitest.Equal(t, s.SQL("SELECT id, v FROM c WHERE id > 5 ORDER BY id"), "6\t[1,0.5]\n7\t[1,2]\n8\t[1,2]\n9\t[3,4]")
	load(true, "numbered from 0", "fresh", keyless)
	apitest.Equal(t, s.SQL("SELECT id, embedding FROM fresh"), "0\t[1,2]")

	s.SQL("CREATE TABLE made (n UInt8, v Array(Float32), twice UInt16 DEFAULT 2 * n) ORDER BY n")
	load(true, "1 rows", "made", write(t, "d.csv", "n,v\n4,\"[1,2]\"\n"))
	apitest.Equal(t, s.SQL("SELECT * FROM made"), "4\t[1,2]\t8")

	load(true, "Created sheet with id (int64), title (keyword)\n", "sheet", write(t, "f.tsv", "\tid\ttitle\r0\t7.0\t\"a \"\"hat\"\"\"\r"))
	apitest.Equal(t, s.SQL("SELECT * FROM sheet"), "7\ta \"hat\"")
	load(false, `"n/a" as Float64; to keep the column as text`, "spoiled", write(t, "g.csv", "id,x\n1,2\n2,n/a\n"))

	load(true, "embedding (vector), versions (keyword)", "quoted", write(t, "j.jsonl", `{"embedding": ["0.5", "1"], "versions": ["1.10"]}`))
	load(true, "embedding (vector), vector_model (keyword)", "spelled", write(t, "k.jsonl", `{"embedding": "[0.5, 1]", "vector_model": "small"}`))
	load(false, "row 1, column embedding: the field is required", "gap", write(t, "l.csv", "id,embedding\n1,\n2,[1 2]\n"))

	words, paths := write(t, "h.csv", "hat,red\nsock,blue\n"), write(t, "i.tsv", "id\tpath\n1\told\\new\n")
	load(false, "--no-header", "words", words)
	load(true, "2 rows", "words", words, "--no-header")
	load(true, "2 rows", "words", words)
	load(true, "1 rows", "named", words, "--header")
	load(true, "1 rows", "named", words)
	load(false, "--no-escapes", "paths", paths)
	load(true, "1 rows", "paths", paths, "--no-escapes")
	apitest.Equal(t, s.SQL("SELECT length(path) FROM paths"), "7")
	s.Expect(400, `"field":"header"`, "POST /v1/collections/paths/documents?header=maybe", "")

	bad := write(t, "e.jsonl", `{"id": 1, "embedding": [0.5, 1]}`+"\n"+`{"id": 2, "embedding": [0.5]}`)
	load(false, "row 2, column embedding", "failed", bad)
	load(false, "missing.csv", "failed", keyed, "missing.csv")
	s.Expect(404, "", "GET /v1/collections/failed", "")
}

func TestKilledInMidInsert(t *testing.T) {
	for _, rows := range []int{3, 40_000} {
		t.Run(fmt.Sprint(rows), func(t *testing.T) {
			data, acknowledged := t.TempDir(), []string{}
			s := serve(t, nil, "--data", data)
			s.SQL("CREATE TABLE t (batch String, n UInt32, v Array(Float32)) ORDER BY (batch, n)")
			for round := range 3 {
				acknowledged = append(acknowledged, insertUntilKilled(t, s, round, rows)...)
				s = serve(t, nil, "--data", data)
				stored := strings.Fields(s.SQL("SELECT DISTINCT batch FROM t"))
				for _, batch := range acknowledged {
					if !slices.Contains(stored, batch) {
						t.Errorf("batch %s was acknowledged and lost", batch)
					}
				}
				apitest.Equal(t, s.SQL(fmt.Sprintf("SELECT batch, count() FROM t GROUP BY batch HAVING count() != %d OR sum(v[1]) != sum(n)", rows)), "")
			}
		})
	}
}

// insertUntilKilled keeps several inserts running, kills the server among them, and returns the batches that it acknowledged.
func insertUntilKilled(t *testing.T, s process, round, rows int) (acknowledged []string) {
	const writers = 3
	done := make(chan string)
	var running sync.WaitGroup
	for writer := range writers {
		running.Go(func() {
			for i := 0; ; i++ {
				batch := fmt.Sprintf("%d-%d-%d", round, writer, i)
				insert := []byte("INSERT INTO t FORMAT TabSeparated\n")
				for n := range rows {
					insert = fmt.Appendf(insert, "%s\t%d\t[%[2]d,1,2,3,4,5,6,7,8,9,0,1,2,3,4,5,6,7,8,9,0,1,2,3,4,5,6,7,8,9,0,1]\n", batch, n)
				}
				if a := s.Try("POST /", string(insert)); a.Status != 200 {
					apitest.Equal(t, a.Body, "")
					return
				}
				done <- batch
			}
		})
	}
	go func() {
		running.Wait()
		close(done)
	}()
	for batch := range done {
		if acknowledged = append(acknowledged, batch); len(acknowledged) == 1+round+100/rows {
			if _, err := s.stop(syscall.SIGKILL); err == nil {
				t.Error("the server ended of its own accord")
			}
		}
	}
	return acknowledged
}
