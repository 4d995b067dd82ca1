"""USearch's graph, with its default parameters."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from usearch.index import Index

from exact import Vectors
from peers import Setting, Sweep, beams
from resources import CORES


def hnsw(base: Vectors, metric: str, _: Path) -> Sweep:
    """Builds the graph; the library picks the element type that suits the CPU."""
    index = Index(ndim=base.shape[1], metric={"cosine": "cos", "l2": "l2sq"}[metric])
    index.add(np.arange(len(base)), base, threads=len(CORES))

    def sweep(k: int) -> Iterator[Setting]:
        for beam in beams(k):
            index.expansion_search = beam
            config = f"{index.dtype.name.lower()} expansion={beam}"
            yield Setting(config, lambda queries: index.search(queries, k, threads=1).keys)

    return sweep
