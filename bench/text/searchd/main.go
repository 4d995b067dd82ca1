// Command searchd runs package textindex for bench/text/run.py, whose README gives the protocol.
package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"searchd/internal/blob"
	"searchd/textindex"
	"searchd/textindex/query"
	"searchd/textindex/tokenize"
)

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: searchd PASSAGES QUERIES FOLDER SECONDS")
	}
	passages, err1 := os.ReadFile(os.Args[1])
	queries, err2 := os.ReadFile(os.Args[2])
	duration, err3 := time.ParseDuration(os.Args[4] + "s")
	if err := errors.Join(err1, err2, err3); err != nil {
		log.Fatal(err)
	}
	index, err := build(passages, filepath.Join(os.Args[3], "index"))
	if err == nil {
		err = measure(index, string(queries), duration)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func build(text []byte, path string) (*textindex.Reader, error) {
	start := time.Now()
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	passages := bytes.Split(bytes.TrimSuffix(bytes.ToLower(text), []byte("\n")), []byte("\n"))
	var tokenizer tokenize.Tokenizer
	var row tokenize.Row
	read := func(from, to int, add func(*tokenize.Row) error) (err error) {
		for i := from; i < to && err == nil; i++ {
			row.Reset()
			row.AddText(&tokenizer, passages[i])
			err = add(&row)
		}
		return err
	}
	err = textindex.Build(context.Background(), file, len(passages), textindex.Options{Positions: true}, read)
	if err = errors.Join(err, file.Sync()); err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	fmt.Println("index", time.Since(start).Seconds(), info.Size())
	data, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	return textindex.Open(blob.Bytes(data), len(passages))
}

func measure(index *textindex.Reader, queries string, duration time.Duration) error {
	out, lines := bufio.NewWriter(os.Stdout), strings.Split(strings.TrimSpace(queries), "\n")
	for start := time.Now(); ; {
		for number, line := range lines {
			words := strings.Fields(line)
			began := time.Now()
			found, best, err := run(index, words[0], words[1:])
			if err != nil {
				return err
			}
			fmt.Fprintln(out, "query", number, time.Since(began).Nanoseconds(), found, best)
		}
		if time.Since(start) >= duration {
			return out.Flush()
		}
	}
}

var kinds = map[string]func(...string) query.Query{"phrase": query.Exactly, "any": query.Any, "all": query.All}

// run returns the number of rows counted or ranked, and the best score.
func run(index *textindex.Reader, task string, words []string) (found int, best float64, err error) {
	ctx := context.Background()
	kind, action, _ := strings.Cut(task, "-")
	q := kinds[kind](words...)
	if action == "count" {
		found, err = index.Count(ctx, q, nil)
		return found, 0, err
	}
	stats, top := query.NewStats(q), textindex.NewTop(10, false)
	if err = index.AddStats(ctx, stats, q, nil, 0); err == nil {
		err = index.Search(ctx, query.NewScorer(q, stats), nil, 0, top)
	}
	hits := top.Hits()
	if len(hits) > 0 {
		best = hits[0].Score
	}
	return len(hits), best, err
}
