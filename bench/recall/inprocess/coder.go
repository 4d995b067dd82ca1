package main

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	coder "github.com/coder/hnsw"
)

func buildCoder(data *dataset) index {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	graph, start := coder.NewGraph[uint32](), time.Now()
	if data.metric == "l2" {
		graph.Distance = coder.EuclideanDistance
	}
	row := uint32(0)
	for vector := range slices.Chunk(data.base, data.dims) {
		graph.Add(coder.MakeNode(row, slices.Clone(vector)))
		row++
	}
	built := index{built: time.Since(start)}
	runtime.GC()
	runtime.ReadMemStats(&after)
	built.bytes = int(after.HeapAlloc - before.HeapAlloc)
	for _, beam := range []int{20, 200, 1000} {
		built.settings = append(built.settings, setting{fmt.Sprint("EfSearch=", beam), func(query []float32, k int) (ids []uint32, _ int) {
			graph.EfSearch = beam
			for _, node := range graph.Search(query, k) {
				ids = append(ids, node.Key)
			}
			return ids, 0
		}})
	}
	return built
}
