"""Qdrant Edge's graph over int8 codes, rescored, as Qdrant advises for speed with precision."""

from collections.abc import Iterator
from pathlib import Path

import qdrant_edge as qdrant

from exact import Vectors
from peers import BUILD_BEAM, GRAPH_DEGREE, Setting, Sweep, beams
from resources import CORES

UPSERT_ROWS = 1_000


def hnsw(base: Vectors, metric: str, folder: Path) -> Sweep:
    """Fills a shard and optimizes it into one indexed segment."""
    shard = qdrant.EdgeShard.create(str(folder), _config(base, metric))
    for start in range(0, len(base), UPSERT_ROWS):
        rows = enumerate(base[start : start + UPSERT_ROWS].tolist(), start)
        shard.update(qdrant.UpdateOperation.upsert_points([qdrant.Point(i, v) for i, v in rows]))
    shard.optimize()

    def sweep(k: int) -> Iterator[Setting]:
        def search(queries: Vectors) -> list[object]:
            query = qdrant.Query.Nearest(queries[0].tolist())
            return [hit.id for hit in shard.search(qdrant.SearchRequest(query, k, params=params))]

        rescoring = qdrant.QuantizationSearchParams(rescore=True, oversampling=1.5)
        for beam in beams(k):
            params = qdrant.SearchParams(hnsw_ef=beam, quantization=rescoring)
            yield Setting(f"int8 hnsw_ef={beam}", search)

    return sweep


def _config(base: Vectors, metric: str) -> qdrant.EdgeConfig:
    distance = qdrant.Distance.Dot if metric == "cosine" else qdrant.Distance.Euclid
    return qdrant.EdgeConfig(
        vectors=qdrant.EdgeVectorParams(base.shape[1], distance),
        hnsw_config=qdrant.HnswIndexConfig(
            GRAPH_DEGREE, BUILD_BEAM, full_scan_threshold=10, max_indexing_threads=len(CORES)
        ),
        quantization_config=qdrant.ScalarQuantizationConfig(
            qdrant.ScalarType.Int8, always_ram=True
        ),
        optimizers=qdrant.EdgeOptimizersConfig(
            default_segment_number=1, max_segment_size=base.nbytes // 512, indexing_threshold=1
        ),
        max_search_threads=1,
        wal_enabled=False,
    )
