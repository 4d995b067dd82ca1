package main

import (
	"context"
	"fmt"
	"time"

	"github.com/viterin/vek"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/engine/vfs"
	"searchd/internal/bitmap"
	"searchd/internal/distance"
	"searchd/internal/topk"
	"searchd/sql/function/vector"
	"searchd/sql/nearest"
	"searchd/sql/settings"
)

var table = engine.Name{Database: "default", Table: "vectors"}

// buildSearchd searches a stored part as the server does, from mapped and checksummed files. The build
// is timed from the stored vectors, and memory counts those vectors too, since rescoring reads them.
func buildSearchd(data *dataset, kind, folder string) index {
	ctx := context.Background()
	db := check(engine.Open(check(vfs.OpenDir(folder)), engine.Options{NoBackground: true}))
	if _, err := db.Snapshot().Table(table); err != nil {
		load(db, data)
	}
	metric := map[string]distance.Metric{"cosine": distance.Cosine, "l2": distance.L2}[data.metric]
	dims, start := fmt.Sprint(data.dims), time.Now()
	must(db.Alter(ctx, table, func(s *engine.Schema) error {
		s.Columns[0].Codec = []engine.Call{{Name: "Quantized", Args: []string{"'cascade'", dims}}}
		if kind == "hnsw" && s.Indexes == nil {
			call := engine.Call{Name: "vector_similarity", Args: []string{"'hnsw'", "'" + metric.String() + "'", dims}}
			s.Indexes = []engine.IndexDef{{Name: "graph", Expr: "v", Type: call}}
		}
		return nil
	}))
	must(db.Materialize(ctx, table))
	built, view := index{built: time.Since(start)}, check(db.Snapshot().Table(table))
	built.bytes = view.Parts[0].Bytes()
	for _, file := range view.Schema.IndexFiles() {
		built.bytes += view.Parts[0].IndexFileBytes(file.ID)
	}

	vectors, _ := view.Parts[0].Vectors(view.Schema.Columns[0].Ref(), data.dims)
	check(vectors.Data.Range(0, vectors.Data.Size())) // checksums are verified once, on first touch

	targets := []float64{0.85, 0.9, 0.92, 0.95, 0.97, 0.98, 0.99}
	if kind == "exact" {
		targets = []float64{1}
	}
	widened := make([]float64, data.dims)
	for _, target := range targets {
		options := settings.Default().Vector
		options.VectorSearchRecall, options.VectorSearchUseQuantizedCodes, options.UseSkipIndexes = target, true, kind == "hnsw"
		built.settings = append(built.settings, setting{fmt.Sprint("recall=", target), func(query []float32, k int) ([]uint32, int) {
			ranking := &vector.Ranking{Query: distance.NewQuery(metric, vek.FromFloat32_Into(widened, query))}
			search := nearest.Search{Table: view, Column: view.Schema.Columns[0].Ref(), Ranking: ranking, Settings: &options}
			hits, stats, err := search.Rank(ctx, make([]bitmap.Bitmap, 1), topk.Options{K: k})
			must(err)
			ids := make([]uint32, len(hits))
			for i, hit := range hits {
				ids[i] = hit.Row
			}
			return ids, stats.Bytes
		}})
	}
	return built
}

// load makes one part whose rows are in the data set's order.
func load(db *engine.DB, data *dataset) {
	schema := &engine.Schema{Columns: []engine.ColumnDef{{Name: "v", Type: types.Array(types.Float32)}}}
	must(db.CreateTable(table, schema, engine.FailIfExists))
	w, rows := check(db.NewWrite(context.Background(), table, engine.WriteOptions{})), len(data.base)/data.dims
	vectors := &column.Array{Offsets: column.EvenOffsets(rows, data.dims), Elems: column.VectorOf(data.base...)}
	must(w.Append(column.Block{Columns: []column.Column{vectors}, Rows: rows}))
	check(w.Commit())
	must(db.Optimize(context.Background(), table, true))
}
