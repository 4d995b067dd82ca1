// Command inprocess measures the engines that are written in Go, and prints a JSON object per setting.
package main

import (
	"encoding/binary"
	"encoding/json"
	"flag"
	"log"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"time"

	"searchd/internal/blob"
)

const (
	truthDepth = 100
)

// dataset is a folder that datasets.py made.
type dataset struct {
	base, queries []float32
	truth         []int32
	dims          int
	metric        string
}

// setting is one way to search an index. search returns ids and the bytes read.
type setting struct {
	name   string
	search func(query []float32, k int) ([]uint32, int)
}

type index struct {
	settings []setting
	built    time.Duration
	bytes    int
}

type result struct {
	Engine  string  `json:"engine"`
	Config  string  `json:"config"`
	K       int     `json:"k"`
	Recall  float64 `json:"recall"`
	QPS     float64 `json:"qps"`
	P50     float64 `json:"p50_ms"`
	P99     float64 `json:"p99_ms"`
	Read    float64 `json:"bytes_read"`
	Build   float64 `json:"build_s"`
	Memory  int     `json:"memory_bytes"`
	Queries int     `json:"queries"`
}

func check[T any](value T, err error) T {
	must(err)
	return value
}

func must(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func main() {
	folder, metric := flag.String("data", "", "a data set's folder"), flag.String("metric", "cosine", "cosine or l2")
	engine, ks := flag.String("engine", "hnsw", "exact, cascade, hnsw or coder-hnsw"), flag.String("k", "10", "neighbours, separated by commas")
	store := flag.String("store", "", "a folder to keep searchd's table in, and to reuse it from")
	profile := flag.String("profile", "", "a file for a CPU profile of the searches")
	only := flag.String("only", "", "the one setting to run, such as recall=0.9")
	flag.Parse()
	data := dataset{
		base: readNpy[float32](*folder, "base"), queries: readNpy[float32](*folder, "queries"),
		truth: readNpy[int32](*folder, "truth"), metric: *metric,
	}
	data.dims = len(data.queries) / (len(data.truth) / truthDepth)
	if *store == "" {
		*store = check(os.MkdirTemp("", "searchd-bench"))
		defer os.RemoveAll(*store)
	}
	var built index
	if *engine == "coder-hnsw" {
		built = buildCoder(&data)
	} else {
		built = buildSearchd(&data, *engine, *store)
	}
	if *profile != "" {
		must(pprof.StartCPUProfile(check(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	if *only != "" {
		built.settings = slices.DeleteFunc(built.settings, func(s setting) bool { return s.name != *only })
	}
	var kList []int
	must(json.Unmarshal([]byte("["+*ks+"]"), &kList))
	for _, k := range kList {
		for _, s := range built.settings {
			r := data.measure(s, k)
			r.Engine, r.Build, r.Memory = *engine, built.built.Seconds(), built.bytes
			must(json.NewEncoder(os.Stdout).Encode(r))
		}
	}
}

// readNpy reads a little-endian array in version 1 of the format.
func readNpy[T any](folder, name string) []T {
	file := check(os.ReadFile(filepath.Join(folder, name+".npy")))
	return blob.Cast[T](file[10+int(binary.LittleEndian.Uint16(file[8:])):])
}

// measure paces itself as measure.py does: a warm-up, then up to three passes or about a second.
func (d *dataset) measure(s setting, k int) result {
	const warmUps, passes, enough = 50, 3, 200
	queries := slices.Collect(slices.Chunk(d.queries, d.dims))
	for _, query := range queries[max(0, len(queries)-warmUps):] {
		s.search(query, k)
	}
	r := result{Config: s.name, K: k}
	var latencies []float64
	var spent float64
	var answers [][]uint32
	for i := 0; i < passes*len(queries) && (spent < 1 || i < enough && spent < 2); i++ {
		start := time.Now()
		ids, read := s.search(queries[i%len(queries)], k)
		took := time.Since(start).Seconds()
		latencies, spent, r.Read = append(latencies, took), spent+took, r.Read+float64(read)
		if i < len(queries) {
			answers = append(answers, ids)
		}
	}
	for i, ids := range answers {
		for _, nearest := range d.truth[i*truthDepth:][:k] {
			if slices.Contains(ids, uint32(nearest)) {
				r.Recall++
			}
		}
	}
	slices.Sort(latencies)
	n := len(latencies)
	r.Queries, r.Recall, r.Read = len(answers), r.Recall/float64(k*len(answers)), r.Read/float64(n)
	r.QPS, r.P50, r.P99 = float64(n)/spent, 1e3*latencies[n/2], 1e3*latencies[n*99/100]
	return r
}
