// Command bandwidth prints how many gigabytes a second all cores together can read from memory.
//
// It is the best of several passes, by the fastest of two loops, over an array far larger than any cache.
package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"runtime"
	"time"

	"golang.org/x/sys/unix"

	"searchd/internal/blob"
	"searchd/internal/parallel"
	"searchd/internal/simd"
)

const (
	size, piece = 2 << 30, 2 << 20
	passes      = 4
	hugePages   = 14 // MADV_HUGEPAGE, where there is such a thing
)

func main() {
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		log.Fatal(err)
	}
	_ = unix.Madvise(memory, hugePages)
	for i := 0; i < size; i += 4096 {
		memory[i] = 1
	}
	query := make([]float64, 1024)
	loops := []func([]byte){
		func(b []byte) { _ = bytes.Count(b, []byte{2}) },
		func(b []byte) {
			simd.SquaredDistances(make([]float64, piece/8/len(query)), blob.Cast[float64](b), query, simd.ScanAhead)
		},
	}
	var best float64
	for pass := range passes * len(loops) {
		start := time.Now()
		err := parallel.For(context.Background(), runtime.GOMAXPROCS(0), size/piece, func(_, i int) error {
			loops[pass%len(loops)](memory[i*piece:][:piece])
			return nil
		})
		if err != nil {
			log.Fatal(err)
		}
		best = max(best, size/time.Since(start).Seconds()/1e9)
	}
	fmt.Printf("%.1f\n", best)
}
