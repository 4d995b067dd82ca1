"""hnswlib, one query at a time and through its batch call."""

from collections.abc import Iterator
from pathlib import Path

import hnswlib

from exact import Vectors
from peers import BUILD_BEAM, GRAPH_DEGREE, Setting, Sweep, beams
from resources import CORES


def hnsw(base: Vectors, metric: str, _: Path) -> Sweep:
    """Builds the graph."""
    index = hnswlib.Index({"cosine": "ip", "l2": "l2"}[metric], base.shape[1])
    index.init_index(len(base), M=GRAPH_DEGREE, ef_construction=BUILD_BEAM)
    index.add_items(base, num_threads=len(CORES))

    def sweep(k: int) -> Iterator[Setting]:
        for beam in beams(k):
            index.set_ef(beam)
            yield Setting(f"ef={beam}", lambda q: index.knn_query(q, k, 1)[0])
            yield Setting(f"ef={beam}", lambda q: index.knn_query(q, k, len(CORES))[0], batch=True)

    return sweep
